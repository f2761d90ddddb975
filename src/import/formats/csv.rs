//! CSV and its relatives, as people write them: finding the headings, and the rows below them.

use std::cmp::Reverse;
use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};
use serde_json::Value;

use crate::base::format::clip;
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::import::numbers::is_number;
use crate::import::words::trim;
use crate::import::{
    Asked, FileFormat, Reading, Role, TableWriter, TextColumn, TextTable, question,
};

const UNCLOSED: &str = "this line's quote is never closed";

/// The table in a file's `start`, with no rows yet. If another format begins after so many lines,
/// there is none unless its headings are above that, and say what it holds.
pub fn find_headings(start: &str, other: Option<usize>, blank: &TextTable) -> Option<TextTable> {
    let lines = Vec::from_iter(start.lines().take(other.unwrap_or(PREAMBLE_LINES)));
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
    let (mut tables, environment) = (Vec::new(), monitored(start));
    for (above, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("#{")) {
        // One column of scores has no separator.
        let is_used = |&byte: &u8| byte == b',' || line.as_bytes().contains(&byte);
        for separator in declared.into_iter().chain(*b",;\t|").filter(is_used) {
            let cells = split(line, separator);
            let is_like = |own: &Vec<String>| own.len() == cells.len() && has_number(own);
            let below = lines[above + 1..].iter().take(3).map(|line| split(line, separator));
            let has_rows = below.filter(is_like).count() == 3;
            let filled = cells.iter().filter(|cell| cell.contains(char::is_alphanumeric)).count();
            let (is_text, has_role) =
                (!has_number(&cells), cells.iter().any(|own| Role::headed(own).is_some()));
            let width = filled + usize::from(has_rows && cells[0].is_empty());
            let mut table = TextTable::new(&blank.file, &blank.options);
            (table.format, table.heading_line) = (FileFormat::Csv(separator), above as u64 + 1);
            table
                .columns
                .extend(cells.iter().zip(0..).map(|(own, at)| TextColumn::new(own, Some(at))));
            environment.iter().for_each(|name| read_as_monitor(&mut table, name));
            table.complete();
            let is_table = has_rows && is_text && filled > 2 && other.is_none();
            if is_table || Reading::propose(&table).is_complete() {
                return Some(table);
            }
            tables
                .push(((filled > 1, is_text || has_role, width, has_role, Reverse(above)), table));
        }
    }
    let likeliest = tables.into_iter().max_by_key(|(likeness, _)| *likeness);
    likeliest.map(|(_, table)| table).filter(|_| other.is_none())
}

fn has_number(cells: &[String]) -> bool {
    cells.iter().any(|cell| is_number(cell))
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

fn split(line: &str, separator: u8) -> Vec<String> {
    let mut row = CsvRow::default();
    _ = row.read(&mut records(line.as_bytes(), separator, 0));
    row.record.iter().map(|cell| trim(cell).into()).collect()
}

/// Writes the rows of the `table` that was found, with those above its headings.
pub fn read(
    mut text: impl Read,
    start: &str,
    table: TextTable,
    rows: &mut TableWriter,
) -> Asked<()> {
    let FileFormat::Csv(separator) = table.format else { return Ok(()) };
    let (width, reading) = (table.columns.len(), Reading::propose(&table));
    let headed = table.columns.iter().rposition(|own| !own.key.is_empty()).map_or(1, |at| at + 1);
    let names = reading[Role::Agent].iter().filter(|_| reading.is_own());
    let own_names = Vec::from_iter(names.filter_map(|column| column.place));
    let above = Vec::from_iter(start.split_inclusive('\n').take(table.heading_line as usize - 1));
    rows.table = table;
    for (cells, line) in above.iter().map(|line| split(line, separator)).zip(1..) {
        cells.iter().zip(0..width).for_each(|(cell, at)| rows.set(at, cell));
        rows.end_row(line, cells.len())?;
    }
    // This part is in memory.
    _ = text.read_exact(&mut vec![0; above.concat().len()]);
    let (mut records, mut row) = (records(text, separator, above.len()), CsvRow::default());
    row.read(&mut records)?;
    while row.read(&mut records)? {
        let CsvRow { record, line, has_quotes, is_unended } = &row;
        if *has_quotes && swallows_rows(record, separator.into(), width) {
            let question = question!("{UNCLOSED}, and hides the rows below; close or remove it");
            return Err(question.on_line(*line));
        }
        // In topseed's own results, a name may have outer spaces. They are kept, unless the row was
        // padded with spaces, which its second cell, a number, would show.
        let is_exact = || *has_quotes || record.get(1).is_some_and(|own| own == trim(own));
        for (cell, at) in record.iter().zip(0..width) {
            rows.set(at, if own_names.contains(&at) && is_exact() { cell } else { trim(cell) });
        }
        if record.len() > width {
            let extra = record.iter().skip(headed).map(trim).find(|cell| !cell.is_empty());
            rows.table.left_over.set(rows.table.rows.len(), &clip(extra.unwrap_or(""), 60));
        }
        rows.table.is_unended = *is_unended;
        rows.end_row(*line, record.len())?;
    }
    Ok(())
}

fn records<R: Read>(text: R, separator: u8, above: usize) -> csv::Reader<LimitedText<R>> {
    let source =
        LimitedText { text, separator, above: above as u64, bytes_of_row: 0, has_ended: false };
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

#[derive(Default)]
struct CsvRow {
    record: StringRecord,
    line: u64,
    has_quotes: bool,
    is_unended: bool,
}

impl CsvRow {
    /// Becomes the `csv` crate's next record, if there is one.
    #[inline]
    fn read(&mut self, records: &mut csv::Reader<LimitedText<impl Read>>) -> Asked<bool> {
        let (before, source) = (records.position().clone(), records.get_mut());
        (self.line, source.bytes_of_row) = (source.above + before.line(), 0);
        let read = records.read_record(&mut self.record);
        if !read.map_err(|error| question!("{error}").on_line(self.line))? {
            return Ok(false);
        }
        let (after, source, text) = (records.position(), records.get_ref(), self.record.as_slice());
        let (line_ends, bytes) = (after.line() - before.line(), after.byte() - before.byte());
        self.is_unended = source.has_ended;
        self.has_quotes = bytes >= (text.len() + self.record.len()) as u64 + line_ends;
        if line_ends + u64::from(self.is_unended) > 1 {
            // The reader has passed empty lines, or the row has several.
            let inner = text.matches('\n').count() as u64;
            self.line += line_ends - inner - u64::from(!self.is_unended);
            self.has_quotes |= inner > 0;
            if self.is_unended && text.ends_with('\n') {
                return Err(question!("{UNCLOSED}; close or remove it").on_line(self.line));
            }
        }
        if memchr::memchr(b'"', text.as_bytes()).is_some() {
            let unclosed = || question!("{UNCLOSED}; close it, and remove the space before it");
            let joined = join_padded_quotes(&self.record, source.separator.into());
            self.record = joined.ok_or_else(|| unclosed().on_line(self.line))?;
        }
        Ok(true)
    }
}

/// The `csv` crate knows a quote only at the very start of a cell, and so splits `a, "b, c"` twice.
fn join_padded_quotes(record: &StringRecord, separator: char) -> Option<StringRecord> {
    let (mut joined, mut text) = (StringRecord::new(), String::new());
    for cell in record {
        text.push_str(cell);
        match trim(&text).strip_prefix('"').filter(|_| !text.starts_with('"')) {
            Some(inside) if inside.matches('"').count() % 2 == 0 => {
                (text.len() < 10_000).then(|| text.push(separator))?;
                continue;
            }
            Some(inside) => {
                joined.push_field(&inside.strip_suffix('"').unwrap_or(inside).replace("\"\"", "\""))
            }
            None => joined.push_field(&text),
        }
        text.clear();
    }
    text.is_empty().then_some(joined)
}

/// After a stray quote, the `csv` crate takes the rows up to the next quote for one cell. Each of
/// their lines then has just the `width` of the table.
fn swallows_rows(record: &StringRecord, separator: char, width: usize) -> bool {
    record.as_slice().contains('\n') && width > 1 && {
        let text = Vec::from_iter(record).join(&separator.to_string());
        let whole = text.lines().filter(|line| line.split(separator).count() == width);
        whole.count() > 1.max(text.lines().count() / 2)
    }
}

/// Text that starts so many lines down a file, and whose rows are within the limit.
struct LimitedText<R> {
    text: R,
    separator: u8,
    above: u64,
    bytes_of_row: usize,
    has_ended: bool,
}

impl<R: Read> Read for LimitedText<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_of_row > LINE_BYTES {
            let cause = "the row is past the limit of 1 MB; shorten it, or close its quote";
            return Err(io::Error::other(cause));
        }
        let broken = |error| format!("can't read on: {error}; check that the file is whole");
        let length = self.text.read(buffer).map_err(|error| io::Error::other(broken(error)))?;
        self.bytes_of_row += length;
        self.has_ended = length == 0;
        Ok(length)
    }
}
