//! CSV and its relatives: finding the headings, and reading the rows below them.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::mem;

use csv::{ReaderBuilder, StringRecord};
use serde_json::Value;

use super::columns::Columns;
use super::feed::Table;
use super::headings::{Headings, TableHead};
use super::numbers;
use super::row::Row;
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{LINE_BYTES, PREAMBLE_LINES};
use crate::import::intake::Intake;
use crate::import::role::Role;
use crate::import::words::trim;

const BUFFER_BYTES: usize = 8 << 10;

/// The headings of the table in a file's `start`. If another format begins after so many lines,
/// there are none unless they are above it, and say what the table holds.
pub fn find_head(start: &str, other_format: Option<usize>, intake: &Intake) -> Option<TableHead> {
    let lines = Vec::from_iter(start.lines().take(other_format.unwrap_or(PREAMBLE_LINES)));
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
    let (file, monitor) = (intake.file, monitor(start));
    let has_numbers = |row: &Row| row.cells().any(numbers::is_number);
    let mut likeliest = None;
    for (above, line) in lines.iter().enumerate() {
        // One column of scores has no separator.
        let separators = declared.into_iter().chain(*b",;\t|");
        for separator in separators.filter(|&byte| byte == b',' || line.as_bytes().contains(&byte))
        {
            let row = split(line, above, separator);
            let head = TableHead {
                file: file.clone(),
                row,
                separator: Some(separator),
                monitor: monitor.clone(),
            };
            let row = &head.row;
            let is_complete = Columns::propose(Headings::new(&head, intake.reading)).is_complete();
            let below = Vec::from_iter(
                lines[above + 1..].iter().take(3).map(|line| split(line, 0, separator)),
            );
            let is_table =
                below.iter().filter(|below| below.len() == row.len() && has_numbers(below)).count()
                    == 3;
            let is_text = !has_numbers(row) && !line.starts_with("#{");
            if is_complete
                || is_table && is_text && row.filled().count() > 2 && other_format.is_none()
            {
                return Some(head);
            }
            let has_role = row.cells().any(|cell| Role::headed(cell).is_some());
            let likeness = (
                row.len() > 1,
                is_text || has_role,
                row.filled().count() + usize::from(row.cell(0).is_empty() && is_table),
                has_role,
                Reverse(above),
            );
            if likeliest.as_ref().is_none_or(|(best, _)| likeness > *best) {
                likeliest = Some((likeness, head));
            }
        }
    }
    likeliest.map(|(_, head)| head).filter(|_| other_format.is_none())
}

/// The environment in the JSON comment that a log of Stable-Baselines3's `Monitor` starts with.
fn monitor(start: &str) -> Option<String> {
    let details: Value = serde_json::from_str(start.lines().next()?.strip_prefix('#')?).ok()?;
    details.get("t_start")?;
    Some(details["env_id"].as_str().filter(|&name| name != "None").unwrap_or("").into())
}

/// The row on a line that has so many lines above it.
fn split(line: &str, above: usize, separator: u8) -> Row {
    let mut row = Row::default();
    _ = Rows::new(line.as_bytes(), separator).next(&mut row);
    Row { line: above as u64 + 1, is_unended: false, ..row }
}

pub fn read(
    mut text: Box<dyn Read + '_>,
    start: &str,
    head: TableHead,
    intake: &mut Intake,
) -> Result<()> {
    let separator = head.separator.unwrap_or(b',');
    let above = Vec::from_iter(start.split_inclusive('\n').take(head.row.line as usize - 1));
    let skipped = text.read_exact(&mut vec![0; above.concat().len()]);
    skipped.map_err(|error| Error::io("read", intake.path, &error))?;
    let mut rows = Rows::new(text, separator);
    rows.lines_above = above.len() as u64;
    let mut table = Table::new(head);
    table.above = above.iter().enumerate().map(|(at, line)| split(line, at, separator)).collect();
    rows.read(&mut table.head.row, intake)?;
    let mut row = Row::default();
    while rows.read(&mut row, intake)? {
        if row.has_quotes && swallows_rows(&row, char::from(separator), table.head.row.len()) {
            let cause = "this line's quote is never closed, and hides the rows below";
            return Err(intake.at(row.line, Error::new(format!("{cause}; close or remove it"))));
        }
        table.add(&mut row, intake)?;
    }
    table.finish(intake)
}

/// After a stray quote, the `csv` crate takes the rows up to the next quote for one cell. Each of
/// their lines then has just the `width` of the table.
fn swallows_rows(row: &Row, separator: char, width: usize) -> bool {
    row.record.as_slice().contains('\n') && width > 1 && {
        let text = Vec::from_iter(&row.record).join(&separator.to_string());
        let is_row = |line: &&str| line.split(separator).count() == width;
        text.lines().filter(is_row).count() > 1.max(text.lines().count() / 2)
    }
}

/// The `csv` crate's records, each with its line and within the limit.
struct Rows<R> {
    reader: csv::Reader<Limited<R>>,
    separator: u8,
    lines_above: u64,
}

impl<R: Read> Rows<R> {
    fn new(text: R, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(Limited { text, bytes_of_row: 0, has_ended: false });
        Self { reader, separator, lines_above: 0 }
    }

    #[inline]
    fn read(&mut self, row: &mut Row, intake: &Intake) -> Result<bool> {
        self.next(row).map_err(|error| intake.at(row.line, error))
    }

    #[inline]
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        let before = self.reader.position().clone();
        row.line = self.lines_above + before.line();
        self.reader.get_mut().bytes_of_row = 0;
        match self.reader.read_record(&mut row.record) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(_) if self.reader.get_ref().is_past_limit() => {
                bail!("the row is past the limit of 1 MB; shorten it, or close its quote")
            }
            Err(error) => bail!("can't read on: {error}; check that the file is whole"),
        }
        let after = self.reader.position();
        let line_ends = after.line() - before.line();
        let unquoted_bytes = (row.record.as_slice().len() + row.len() - 1) as u64;
        row.is_unended = self.reader.get_ref().has_ended;
        row.has_quotes = after.byte() - before.byte() > unquoted_bytes + line_ends;
        if line_ends + u64::from(row.is_unended) > 1 {
            // The reader has passed empty lines, or the row has several.
            let text = row.record.as_slice();
            let inner = text.matches('\n').count() as u64;
            row.line += line_ends - inner - u64::from(!row.is_unended);
            row.has_quotes |= inner > 0;
            if row.is_unended && text.ends_with('\n') {
                bail!("this line's quote is never closed; close or remove it");
            }
        }
        if memchr::memchr(b'"', row.record.as_slice().as_bytes()).is_some() {
            row.record = join_padded_quotes(&row.record, char::from(self.separator))?;
        }
        Ok(true)
    }
}

/// The `csv` crate knows a quote only at the very start of a cell, and so splits `a, "b, c"` twice.
fn join_padded_quotes(record: &StringRecord, separator: char) -> Result<StringRecord> {
    let mut joined = StringRecord::new();
    let mut text = String::new();
    for cell in record {
        text.push_str(cell);
        match trim(&text).strip_prefix('"').filter(|_| !text.starts_with('"')) {
            Some(inside) if inside.matches('"').count() % 2 == 0 => text.push(separator),
            Some(inside) => {
                joined
                    .push_field(&inside.strip_suffix('"').unwrap_or(inside).replace("\"\"", "\""));
                text.clear();
            }
            None => joined.push_field(&mem::take(&mut text)),
        }
        if text.len() > BUFFER_BYTES {
            break;
        }
    }
    if !text.is_empty() {
        bail!("this line's quote is never closed; close it, and remove the space before it");
    }
    Ok(joined)
}

struct Limited<R> {
    text: R,
    bytes_of_row: usize,
    has_ended: bool,
}

impl<R> Limited<R> {
    fn is_past_limit(&self) -> bool {
        self.bytes_of_row > LINE_BYTES
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_past_limit() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.text.read(buffer)?;
        self.bytes_of_row += length;
        self.has_ended = length == 0;
        Ok(length)
    }
}
