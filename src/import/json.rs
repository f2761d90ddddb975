//! The records of a JSON file, one at a time: a line each, or in an array of any length.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::words;
use crate::base::error::{Error, Result};
use crate::base::limits::LINE_BYTES;
use crate::base::lines::Lines;

/// Keys under which an object may hold the array.
const LIST_KEYS: [&str; 7] = ["games", "results", "records", "matches", "episodes", "rows", "data"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Lines { above: usize },
    Document,
}

impl Layout {
    /// The layout of a file whose JSON starts on `line`, if it does.
    pub fn starting_at(line: &str, above: usize) -> Option<Self> {
        let line = words::trim(line);
        let inside = line.strip_prefix(['{', '['])?.trim_start();
        if !inside.is_empty() && !inside.starts_with(['"', '{', '[', ']']) {
            return None;
        }
        match parse_line::<Map<String, Value>>(line) {
            Ok(record) if !record.iter().any(holds_records) => Some(Self::Lines { above }),
            _ => Some(Self::Document),
        }
    }
}

fn holds_records((key, value): (&String, &Value)) -> bool {
    LIST_KEYS.contains(&key.as_str()) && value[0].is_object()
}

/// Hands each record to `take`, with its line. Returns the last line if it was cut short.
pub fn read<T: DeserializeOwned>(
    path: &Path,
    text: Box<dyn Read + '_>,
    layout: Layout,
    take: &mut dyn FnMut(T, u64) -> Result<()>,
) -> Result<Option<u64>> {
    match layout {
        Layout::Lines { above } => read_lines(path, Lines::new(path, text), above, take),
        Layout::Document => read_document(path, text, take).map(|()| None),
    }
}

fn read_lines<T: DeserializeOwned>(
    path: &Path,
    mut lines: Lines,
    above: usize,
    take: &mut dyn FnMut(T, u64) -> Result<()>,
) -> Result<Option<u64>> {
    while let Some(line) = lines.next()? {
        let text = words::trim(line.text);
        let is_remark = ["#", "//", "```"].iter().any(|remark| text.starts_with(remark));
        if text.is_empty() || is_remark || line.number <= above as u64 {
            continue;
        }
        match parse_line(text) {
            Ok(record) => take(record, line.number)?,
            Err(error) if error.is_eof() && !line.ended => return Ok(Some(line.number)),
            Err(error) => return Err(malformed(path, line.number, &error)),
        }
    }
    Ok(None)
}

/// Python writes NaN, which is not JSON.
fn parse_line<T: DeserializeOwned>(line: &str) -> serde_json::Result<T> {
    serde_json::from_str(line).or_else(|_| {
        serde_json::from_str(&line.replace(": NaN", ": null").replace(":NaN", ":null"))
    })
}

fn read_document<T: DeserializeOwned>(
    path: &Path,
    text: Box<dyn Read + '_>,
    take: &mut dyn FnMut(T, u64) -> Result<()>,
) -> Result<()> {
    let progress = Progress::default();
    let mut source = Counted { text: BufReader::new(text), progress: &progress };
    let mut parser = serde_json::Deserializer::from_reader(&mut source);
    let mut records = Records { take, progress: &progress, refusal: None };
    while parser.end().is_err() {
        if let Err(error) = (&mut records).deserialize(&mut parser) {
            return Err(records
                .refusal
                .unwrap_or_else(|| malformed(path, progress.line(), &error)));
        }
    }
    Ok(())
}

fn malformed(path: &Path, line: u64, error: &serde_json::Error) -> Error {
    // The parser may have seen one line, so its own line number would mislead.
    let cause =
        error.to_string().replace(&format!(" at line {} column", error.line()), " at column");
    let fix = "write an object for each game, a line each or in an array, with null for NaN";
    Error::new(format!("{}:{line}: {cause}; {fix}", path.display()))
}

#[derive(Default)]
struct Progress {
    lines: Cell<u64>,
    bytes_of_record: Cell<usize>,
}

impl Progress {
    fn line(&self) -> u64 {
        self.lines.get() + 1
    }
}

/// The parser reads no further than it must, so this knows where it is.
struct Counted<'a, R> {
    text: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { lines, bytes_of_record } = self.progress;
        if bytes_of_record.get() > LINE_BYTES {
            return Err(io::Error::other("a record is past the limit of 1 MB"));
        }
        let length = self.text.read(buffer)?;
        let line_ends = buffer[..length].iter().filter(|&&byte| byte == b'\n').count();
        lines.set(lines.get() + line_ends as u64);
        bytes_of_record.set(bytes_of_record.get() + length);
        Ok(length)
    }
}

/// Visits an array of records, an object that holds such an array, or a record.
struct Records<'a, T> {
    take: &'a mut dyn FnMut(T, u64) -> Result<()>,
    progress: &'a Progress,
    /// The error of `take`, which serde could only pass on as text.
    refusal: Option<Error>,
}

impl<T> Records<'_, T> {
    fn hand_on<E: de::Error>(&mut self, record: T) -> Result<(), E> {
        self.progress.bytes_of_record.set(0);
        self.refusal = (self.take)(record, self.progress.line()).err();
        self.refusal.as_ref().map_or(Ok(()), |refusal| Err(E::custom(refusal)))
    }
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for &mut Records<'_, T> {
    /// The value, if it is a count and not the records, as under `games` it may be.
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for &mut Records<'_, T> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("records")
    }

    fn visit_u64<E>(self, count: u64) -> Result<Self::Value, E> {
        Ok(Some(count.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        while let Some(record) = array.next_element()? {
            self.hand_on(record)?;
        }
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut record = Map::new();
        let mut held_records = false;
        while let Some(key) = object.next_key::<String>()? {
            let value = match LIST_KEYS.contains(&key.as_str()) {
                true => object.next_value_seed(&mut *self)?,
                false => Some(object.next_value()?),
            };
            held_records |= value.is_none();
            record.extend(value.map(|value| (key, value)));
        }
        if !held_records {
            self.hand_on(T::deserialize(Value::Object(record)).map_err(de::Error::custom)?)?;
        }
        Ok(None)
    }
}

/// A value as a table's cell would hold it.
pub fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
