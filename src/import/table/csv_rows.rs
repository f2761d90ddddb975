//! The rows of a CSV file, as people write them.

use std::io::{self, Read};
use std::mem;

use csv::{ReaderBuilder, StringRecord};

use super::row::Row;
use crate::base::error::{Result, bail};
use crate::base::limits::LINE_BYTES;
use crate::import::words::trim;

const BUFFER_BYTES: usize = 8 << 10;

/// The `csv` crate's records, each with its line and within the limit.
pub struct Rows<R> {
    reader: csv::Reader<Limited<R>>,
    separator: u8,
    pub lines_above: u64,
}

impl<R: Read> Rows<R> {
    pub fn new(text: R, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(Limited { text, bytes_of_row: 0, has_ended: false });
        Self { reader, separator, lines_above: 0 }
    }

    #[inline]
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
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
