//! CSV and its relatives: finding the headings, and reading the rows below them.

use std::io::{self, Read};
use std::mem;

use csv::{ReaderBuilder, StringRecord};

use super::columns::Columns;
use super::headings::Headings;
use super::row::Row;
use super::{STUDIED_ROWS, Table, monitor};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::LINE_BYTES;
use crate::import::Mapping;
use crate::import::format::PREAMBLE_LINES;
use crate::import::intake::Intake;
use crate::import::skips::Reason;
use crate::import::words::trim;

const BUFFER_BYTES: usize = 8 << 10;

/// A table's row of headings.
pub struct Header {
    /// The lines above it.
    preamble: String,
    separator: u8,
    columns: Columns,
}

impl Header {
    /// The header that follows so many lines of a file's `start`, if that line is one.
    pub fn find(start: &str, above: usize, mapping: &Mapping) -> Option<Self> {
        let mapping = monitor::mapping(start, mapping);
        let mut candidates = candidates(start, above, &mapping);
        candidates.find_map(|(separator, headings)| {
            Some(Self::new(start, above, separator, Columns::under(headings)?))
        })
    }

    /// The last resort, since almost any line could head a column for each agent.
    pub fn find_wide(start: &str, mapping: &Mapping) -> Result<Self> {
        let mut likeliest: Option<Headings> = None;
        for above in 0..start.lines().take(PREAMBLE_LINES).count() {
            for (separator, headings) in candidates(start, above, mapping) {
                if let Some(columns) = Columns::wide_under(headings.clone()) {
                    return Ok(Self::new(start, above, separator, columns));
                }
                if likeliest.as_ref().is_none_or(|best| headings.likeness() > best.likeness()) {
                    likeliest = Some(headings);
                }
            }
        }
        Err(likeliest.unwrap_or_default().refusal())
    }

    fn new(start: &str, above: usize, separator: u8, columns: Columns) -> Self {
        Self { preamble: start.split_inclusive('\n').take(above).collect(), separator, columns }
    }
}

/// A line as headings, with each separator that it may have.
fn candidates<'a>(
    start: &'a str,
    above: usize,
    mapping: &'a Mapping,
) -> impl Iterator<Item = (u8, Headings)> + 'a {
    let line = start.lines().nth(above).unwrap_or("");
    let declared = start.trim_start_matches('"').strip_prefix("sep=");
    let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
    let separators = declared.into_iter().chain(*b",;\t|");
    // One column of scores has no separator.
    let separators = separators.filter(|&byte| byte == b',' || line.as_bytes().contains(&byte));
    separators.filter_map(move |separator| {
        let mut row = Row::default();
        Rows::new(line.as_bytes(), separator).next(&mut row).ok().filter(|&found| found)?;
        row.line = above as u64 + 1;
        Some((separator, Headings::new(row, mapping)))
    })
}

pub fn read(mut text: Box<dyn Read + '_>, header: Header, intake: &mut Intake) -> Result<()> {
    let Header { preamble, separator, columns } = header;
    let skipped = text.read_exact(&mut vec![0; preamble.len()]);
    skipped.map_err(|error| Error::io("read", intake.path, &error))?;
    let mut rows = Rows::new(text, separator);
    rows.lines_above = preamble.lines().count() as u64;
    let mut row = Row::default();
    let mut sample = Vec::new();
    let mut sample_bytes = 0;
    while sample.len() <= STUDIED_ROWS
        && sample_bytes < LINE_BYTES
        && rows.read(&mut row, intake)?
    {
        sample_bytes += row.record.as_slice().len() + row.len();
        sample.push(row.clone());
    }
    let sample = sample.get(1..).unwrap_or_default();
    let mut table = Table::new(columns, sample, separator, intake)?;
    table.usual_task = monitor::environment(&preamble);
    // Sorting a sheet can move its headings down among the games.
    for (text, line) in preamble.lines().zip(1..) {
        if table.has_result(&Row::of(text.split(char::from(separator)), line)) {
            intake.skip(Reason::AboveHeadings, line);
        }
    }
    for row in sample {
        add(row, separator, &mut table, intake)?;
    }
    while rows.read(&mut row, intake)? {
        add(&row, separator, &mut table, intake)?;
    }
    table.finish(intake)
}

#[inline]
fn add(row: &Row, separator: u8, table: &mut Table, intake: &mut Intake) -> Result<()> {
    if row.has_quotes && swallows_games(row, char::from(separator), table) {
        let cause = "this line's quote is never closed, and hides the rows below";
        return Err(intake.at(row.line, Error::new(format!("{cause}; close or remove it"))));
    }
    table.add(row, intake)
}

/// After a stray quote, the `csv` crate takes the rows up to the next quote for one cell.
fn swallows_games(row: &Row, separator: char, table: &mut Table) -> bool {
    if !row.record.as_slice().contains('\n') {
        return false;
    }
    let text = Vec::from_iter(&row.record).join(&separator.to_string());
    let lines = text.lines().map(|line| Row::of(line.split(separator), row.line));
    lines.filter(|line| table.has_result(line)).count() > usize::from(table.has_result(row))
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
