//! CSV and its relatives, as people write them: finding the headings, and the rows below them.

use std::cmp::Reverse;
use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};
use serde_json::Value;

use super::table::{Columns, RowWriter, TableHeader, TableRow, is_number};
use super::words::trim;
use super::{Asked, ImportOptions, InputFile, Role, question};
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};

const UNCLOSED: &str = "this line's quote is never closed";

/// The headings of the table in a file's `start`. If another format begins after so many lines,
/// there are none unless they are above it, and say what the table holds.
pub fn find_head(
    start: &str,
    other_format: Option<usize>,
    file: &InputFile,
    reading: &ImportOptions,
) -> Option<TableHeader> {
    let lines = Vec::from_iter(start.lines().take(other_format.unwrap_or(PREAMBLE_LINES)));
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
    let blank = TableHeader { file: file.clone(), monitor: monitor(start), ..Default::default() };
    let mut heads = Vec::new();
    for (above, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("#{")) {
        // One column of scores has no separator.
        let is_used = |&byte: &u8| byte == b',' || line.as_bytes().contains(&byte);
        for separator in declared.into_iter().chain(*b",;\t|").filter(is_used) {
            let row = split(line, above, separator);
            let is_like =
                |below: TableRow| below.len() == row.len() && below.cells().any(is_number);
            let below = lines[above + 1..].iter().take(3);
            let has_rows = below.filter(|line| is_like(split(line, 0, separator))).count() == 3;
            let filled = row.cells().filter(|cell| cell.contains(char::is_alphanumeric)).count();
            let is_text = !row.cells().any(is_number);
            let has_role = row.cells().any(|cell| Role::headed(cell).is_some());
            let width = filled + usize::from(has_rows && row.cell(0).is_empty());
            let head = TableHeader { row, ..blank.clone() };
            let is_table = has_rows && is_text && filled > 2 && other_format.is_none();
            if is_table || Columns::propose(&head, reading).is_complete() {
                return Some(head);
            }
            heads.push(((filled > 1, is_text || has_role, width, has_role, Reverse(above)), head));
        }
    }
    let likeliest = heads.into_iter().max_by_key(|(likeness, _)| *likeness);
    likeliest.map(|(_, head)| head).filter(|_| other_format.is_none())
}

/// The environment in the JSON comment that a log of Stable-Baselines3's `Monitor` starts with.
fn monitor(start: &str) -> Option<String> {
    let details: Value = serde_json::from_str(start.lines().next()?.strip_prefix('#')?).ok()?;
    details.get("t_start")?;
    Some(details["env_id"].as_str().filter(|&name| name != "None").unwrap_or("").into())
}

/// The row on a line that has so many lines above it.
fn split(line: &str, above: usize, separator: u8) -> TableRow {
    let mut row = TableRow::default();
    _ = next(&mut records(line.as_bytes(), separator, above), &mut row);
    TableRow { is_unended: false, ..row }
}

pub fn read(
    mut text: impl Read,
    start: &str,
    head: TableHeader,
    rows: &mut RowWriter,
) -> Asked<()> {
    let separator = head.row.separator.unwrap_or(b',');
    let above = Vec::from_iter(start.split_inclusive('\n').take(head.row.line as usize - 1));
    // This part is in memory.
    _ = text.read_exact(&mut vec![0; above.concat().len()]);
    let mut records = records(text, separator, above.len());
    let above = above.iter().enumerate().map(|(at, line)| split(line, at, separator)).collect();
    rows.batch.head = TableHeader { above, ..head };
    next(&mut records, &mut rows.batch.head.row)?;
    while next(&mut records, &mut rows.row)? {
        if rows.row.has_quotes && swallows_rows(&rows.row, separator, rows.batch.head.row.len()) {
            let question = question!("{UNCLOSED}, and hides the rows below; close or remove it");
            return Err(question.on_line(rows.row.line));
        }
        rows.add()?;
    }
    Ok(())
}

fn records<R: Read>(text: R, separator: u8, above: usize) -> csv::Reader<LimitedText<R>> {
    let source =
        LimitedText { text, separator, above: above as u64, bytes_of_row: 0, has_ended: false };
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

/// The `csv` crate's next record, with its line.
#[inline]
fn next(records: &mut csv::Reader<LimitedText<impl Read>>, row: &mut TableRow) -> Asked<bool> {
    let (before, source) = (records.position().clone(), records.get_mut());
    (row.line, row.separator) = (source.above + before.line(), Some(source.separator));
    source.bytes_of_row = 0;
    if !records
        .read_record(&mut row.record)
        .map_err(|error| question!("{error}").on_line(row.line))?
    {
        return Ok(false);
    }
    let (after, source, text) = (records.position(), records.get_ref(), row.record.as_slice());
    let line_ends = after.line() - before.line();
    row.is_unended = source.has_ended;
    row.has_quotes = after.byte() - before.byte() >= (text.len() + row.len()) as u64 + line_ends;
    if line_ends + u64::from(row.is_unended) > 1 {
        // The reader has passed empty lines, or the row has several.
        let inner = text.matches('\n').count() as u64;
        row.line += line_ends - inner - u64::from(!row.is_unended);
        row.has_quotes |= inner > 0;
        if row.is_unended && text.ends_with('\n') {
            return Err(question!("{UNCLOSED}; close or remove it").on_line(row.line));
        }
    }
    if memchr::memchr(b'"', text.as_bytes()).is_some() {
        let unclosed = || question!("{UNCLOSED}; close it, and remove the space before it");
        let joined = join_padded_quotes(&row.record, source.separator.into());
        row.record = joined.ok_or_else(|| unclosed().on_line(row.line))?;
    }
    Ok(true)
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
fn swallows_rows(row: &TableRow, separator: u8, width: usize) -> bool {
    row.record.as_slice().contains('\n') && width > 1 && {
        let text = Vec::from_iter(&row.record).join(&char::from(separator).to_string());
        let whole = text.lines().filter(|line| line.split(char::from(separator)).count() == width);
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
