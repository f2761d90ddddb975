//! A CSV file with one line for each game, appended as games finish and sorted at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use super::cells::CsvReader;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Replacement};
use crate::base::spreadsheet::to_cell;

/// A file that is being filled goes to the system in pieces of about this many lines.
const LINES_AT_ONCE: u32 = 4096;
/// The sort copies at most this much at a time.
const LONGEST_STRETCH: u32 = 1 << 20;

pub struct AppendCsv {
    path: PathBuf,
    writer: csv::Writer<ManualFlush>,
    /// Until [`commit`](Self::commit), the lines go to this file, beside the old one.
    replacement: Option<Replacement>,
    lines: u32,
    last_id: u64,
    is_sorted: bool,
}

/// A buffer that writes to its file only on `flush`, so that the caller decides which file is
/// written first.
struct ManualFlush {
    file: File,
    bytes: Vec<u8>,
}

impl Write for ManualFlush {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let written = self.file.write_all(&self.bytes);
        self.bytes.clear();
        written
    }
}

impl AppendCsv {
    /// Begins a file that takes the place of the one at `path` on [`commit`](Self::commit).
    pub fn replacing(path: PathBuf, headings: &[String]) -> Result<Self> {
        let (replacement, file) = Replacement::begin(&path)?;
        let mut writer = csv::Writer::from_writer(ManualFlush { file, bytes: Vec::new() });
        let headings = headings.iter().map(|heading| to_cell(heading).into_owned());
        writer.write_record(headings).map_err(|error| Error::io("write", &path, &error.into()))?;
        Ok(Self {
            path,
            writer,
            replacement: Some(replacement),
            lines: 0,
            last_id: 0,
            is_sorted: true,
        })
    }

    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        self.sync()?;
        self.replacement.take().map_or(Ok(()), Replacement::finish)
    }

    /// Adds the line of the game with this id.
    #[inline]
    pub fn append(&mut self, id: u64, line: &ByteRecord) -> Result<()> {
        self.is_sorted &= id >= self.last_id;
        self.last_id = id;
        self.lines += 1;
        self.writer.write_byte_record(line).map_err(|error| self.failed(&error.into()))?;
        if self.replacement.is_some() && self.lines.is_multiple_of(LINES_AT_ONCE) {
            self.flush()?;
        }
        Ok(())
    }

    /// Writes the new lines to the operating system, so that they survive a kill.
    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| self.failed(&error))
    }

    /// Syncs the lines to disk, so that they survive a power cut.
    pub fn sync(&self) -> Result<()> {
        self.writer.get_ref().file.sync_data().map_err(|error| self.failed(&error))
    }

    /// Whether nobody has removed or replaced the file.
    pub fn is_in_place(&self) -> bool {
        self.replacement.is_some() || files::is_at(&self.writer.get_ref().file, &self.path)
    }

    fn failed(&self, error: &io::Error) -> Error {
        Error::io("write", &self.path, error)
    }

    /// Leaves the lines in the order of their games' ids.
    pub fn close(mut self, id_of: impl FnMut(&ByteRecord) -> Option<u64>) -> Result<()> {
        self.flush()?;
        drop(self.writer);
        if self.is_sorted { Ok(()) } else { sort(&self.path, id_of) }
    }
}

/// Lines with consecutive ids, from `id` on.
struct ConsecutiveLines {
    id: u32,
    length: u32,
    offset: u64,
}

/// Sorts a file of any size: only an index of its stretches is held in memory.
fn sort(path: &Path, mut id_of: impl FnMut(&ByteRecord) -> Option<u64>) -> Result<()> {
    let mut reader = CsvReader::open(path)?;
    if reader.is_resaved {
        return Ok(());
    }
    let mut offset = reader.offset();
    let mut stretches = vec![ConsecutiveLines { id: 0, length: offset as u32, offset: 0 }];
    let mut line = ByteRecord::new();
    let mut next_id = 0;
    while reader.next(&mut line)? {
        let id = id_of(&line).ok_or_else(|| reader.damaged(&line, "it names no game"))? as u32;
        let length = (reader.offset() - offset) as u32;
        match stretches.last_mut() {
            Some(last) if id == next_id && last.length < LONGEST_STRETCH => last.length += length,
            _ => stretches.push(ConsecutiveLines { id, length, offset }),
        }
        offset = reader.offset();
        next_id = id + 1;
    }
    drop(reader);
    // The headings stay first.
    stretches[1..].sort_unstable_by_key(|stretch| stretch.id);
    files::replace_with(path, |out| {
        let mut source = File::open(path)?;
        let mut bytes = Vec::new();
        for stretch in &stretches {
            bytes.resize(stretch.length as usize, 0);
            source.seek(SeekFrom::Start(stretch.offset))?;
            source.read_exact(&mut bytes)?;
            out.write_all(&bytes)?;
        }
        Ok(())
    })
}
