//! CSV and its relatives, as people write them: finding the headings, and the rows below them.
//!
//! The `csv` crate's parser gets one line at a time, so that a stray quote is found at its line and
//! can't hide the rows below it.

use std::cmp::Reverse;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use serde_json::Value;

use super::*;
use crate::import::numbers::is_number;
use crate::import::{Reading, TextColumn, TextTable};

/// The table in a file's `start`, with no rows yet. If another format begins after so many lines,
/// there is none unless its headings are above that, and say what it holds.
pub fn find_headings(start: &str, other: Option<usize>, blank: &TextTable) -> Option<TextTable> {
    let lines = Vec::from_iter(start.lines().take(other.unwrap_or(PREAMBLE_LINES)));
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.chars().next()).filter(char::is_ascii);
    let has_number = |cells: &[String]| cells.iter().any(|cell| is_number(cell));
    let (mut tables, environment) = (Vec::new(), monitored(start));
    for (above, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("#{")) {
        // One column of scores has no separator.
        let is_used = |&separator: &char| separator == ',' || line.contains(separator);
        for separator in declared.into_iter().chain(",;\t|".chars()).filter(is_used) {
            let headings = cells(line, separator);
            let mut table = TextTable::new(&blank.file, &blank.options);
            (table.format, table.heading_line) = (FileFormat::Csv(separator), above as u64 + 1);
            let columns = headings.iter().zip(0..).map(|(own, at)| TextColumn::new(own, Some(at)));
            table.columns.extend(columns);
            environment.iter().for_each(|name| read_as_monitor(&mut table, name));
            table.complete();
            let below = lines[above + 1..].iter().take(3).map(|line| cells(line, separator));
            let has_rows = below.filter(|own| own.len() == headings.len() && has_number(own));
            let (has_rows, is_text) = (has_rows.count() == 3, !has_number(&headings));
            let filled = headings.iter().filter(|own| own.contains(char::is_alphanumeric)).count();
            let is_table = has_rows && is_text && filled > 2 && other.is_none();
            let reading = Reading::propose(&table);
            if is_table || reading.is_complete() {
                return Some(table);
            }
            // `draw` may be a heading, but is far more often a result.
            let is_role = |own: &String| Role::headed(own).is_some() && !words::is_draw(own);
            let has_role = headings.iter().any(is_role) || is_text && reading.is_seated();
            let width = filled + usize::from(has_rows && headings[0].is_empty());
            let likeness = (filled > 1, is_text || has_role, width, has_role, Reverse(above));
            tables.push((likeness, table));
        }
    }
    let likeliest = tables.into_iter().max_by_key(|(likeness, _)| *likeness);
    likeliest.map(|(_, table)| table).filter(|_| other.is_none())
}

/// The environment in the JSON comment that a log of Stable-Baselines3's `Monitor` starts with.
fn monitored(start: &str) -> Option<String> {
    let details: Value = serde_json::from_str(start.lines().next()?.strip_prefix('#')?).ok()?;
    details.get("t_start")?;
    Some(details["env_id"].as_str().filter(|&name| name != "None").unwrap_or("").into())
}

fn read_as_monitor(table: &mut TextTable, environment: &str) {
    table.file.fields.push(("env_id".into(), environment.into()));
    for (role, heading) in [(Role::Task, "env_id"), (Role::Agent, ""), (Role::Score, "r")] {
        table.options.mapping.0.entry((role, None)).or_insert(heading.into());
    }
}

/// Writes the rows of the table whose headings were found, with those above the headings.
pub fn read(mut lines: Lines, separator: char, rows: &mut TableWriter) -> Asked<()> {
    let (columns, reading) = (&rows.table.columns, Reading::propose(&rows.table));
    let (width, headings) = (columns.len(), rows.table.heading_line);
    let headed = columns.iter().rposition(|own| !own.key.is_empty()).map_or(1, |at| at + 1);
    let names = reading[Role::Agent].iter().filter(|_| reading.is_own());
    let own_names = Vec::from_iter(names.filter_map(|column| column.place));
    let (mut splitter, mut row) = (CellSplitter::new(separator), CsvRow::default());
    let unclosed = |line| question!("this line's quote is never closed; close it").on_line(line);
    while let Some(Line { text, number, ended }) = lines.next()? {
        if number == headings || text.is_empty() && !splitter.is_in_quotes() {
            continue;
        }
        // In topseed's own results, a name may have outer spaces. They are kept, unless the row was
        // padded with spaces, which its second cell, a number, would show.
        let is_exact = || text.split(separator).nth(1).is_some_and(|own| own == trim(own));
        splitter.split(text, |cell| {
            let cell = if own_names.contains(&row.cells) && is_exact() { cell } else { trim(cell) };
            (row.cells < width).then(|| rows.set(row.cells, cell));
            row.is_overfull |= row.cells >= headed && !cell.is_empty();
            row.cells += 1;
        });
        row.start = number - row.lines;
        if row.lines > 0 || splitter.is_in_quotes() {
            (row.lines, row.bytes) = (row.lines + 1, row.bytes + text.len() + 1);
            row.whole_lines += u64::from(width > 1 && text.split(separator).count() == width);
        }
        if row.bytes > LINE_BYTES {
            let doubt = "the row is past the limit of 1 MB; shorten it, or close its quote";
            return Err(Question::new(doubt).on_line(row.start));
        } else if splitter.is_in_quotes() && number > headings && (ended || row.lines > 1) {
            continue;
        } else if row.whole_lines > 1.max(row.lines / 2) {
            return Err(unclosed(row.start));
        }
        rows.table.is_unended = !ended;
        let cells = if row.is_overfull { row.cells } else { row.cells.min(width) };
        rows.end_row(row.start, cells as i32 - width as i32)?;
        row = CsvRow::default();
        splitter.end_row();
    }
    if splitter.is_in_quotes() { Err(unclosed(row.start)) } else { Ok(()) }
}

/// What has been read of a row.
#[derive(Default)]
struct CsvRow {
    start: u64,
    cells: usize,
    /// Whether it has text to the right of the last heading.
    is_overfull: bool,
    /// Of a row with a line end in quotes. If most of its lines have just the table's width, they
    /// are rows that a stray quote has swallowed.
    bytes: usize,
    lines: u64,
    whole_lines: u64,
}

struct CellSplitter {
    separator: char,
    parser: Reader,
    /// A quoted cell that goes on in the next line.
    cell: Vec<u8>,
}

impl CellSplitter {
    fn new(separator: char) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator as u8).build();
        Self { separator, parser, cell: Vec::new() }
    }

    fn is_in_quotes(&self) -> bool {
        !self.cell.is_empty()
    }

    /// Hands on each cell that ends in a line.
    #[inline]
    fn split(&mut self, line: &str, mut take: impl FnMut(&str)) {
        if !self.is_in_quotes() && !line.contains('"') {
            return line.split([self.separator]).for_each(take);
        }
        let mut piece = [0; 256];
        for mut rest in [line.as_bytes(), b"\n"] {
            while !rest.is_empty() {
                // The parser knows no quote after a space, as in `a, "b, c"`.
                if self.cell.is_empty() {
                    let spaces = rest.iter().take_while(|&&byte| byte == b' ').count();
                    rest = &rest[if rest.get(spaces) == Some(&b'"') { spaces } else { 0 }..];
                }
                let (result, read, written) = self.parser.read_field(rest, &mut piece);
                self.cell.extend(&piece[..written]);
                rest = &rest[read..];
                if let ReadFieldResult::Field { .. } = result {
                    take(&String::from_utf8_lossy(&self.cell));
                    self.cell.clear();
                }
            }
        }
    }

    /// Drops a cell whose quote is still open.
    fn end_row(&mut self) {
        self.parser.reset();
        self.cell.clear();
    }
}

fn cells(line: &str, separator: char) -> Vec<String> {
    let (mut splitter, mut cells) = (CellSplitter::new(separator), Vec::new());
    splitter.split(line, |cell| cells.push(trim(cell).into()));
    let unclosed = String::from_utf8_lossy(&splitter.cell);
    cells.extend(splitter.is_in_quotes().then(|| trim(&unclosed).into()));
    cells
}
