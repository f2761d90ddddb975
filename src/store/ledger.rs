//! A CSV file with one line for each game, appended as games finish and sorted at the end.
//!
//! A line counts only once its newline is on disk, so a torn one is never read as a result.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::names;
use crate::base::text;

/// Text as a CSV cell that every reader, and a spreadsheet, takes for that text.
pub fn cell(text: &str) -> String {
    let text = names::to_cell(text);
    let plain = text.trim() == text && !text.contains([',', ';', '"', '\'']);
    if plain { text.into_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// Undoes [`cell`], after the CSV reader has removed the quotes.
pub fn text_of(cell: &[u8]) -> &str {
    names::from_cell(str::from_utf8(cell).unwrap_or_default())
}

pub fn number<T: std::str::FromStr>(cell: &[u8]) -> Option<T> {
    str::from_utf8(cell).ok()?.parse().ok()
}

/// The whole lines of a ledger. A missing file has none.
pub struct Lines {
    path: PathBuf,
    reader: csv::Reader<Box<dyn Read>>,
    pub headings: Vec<String>,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let source: Box<dyn Read> = match path.exists() {
            true => Box::new(
                whole_lines(text::open(path)?).map_err(|error| Error::io("read", path, &error))?,
            ),
            false => Box::new(io::empty()),
        };
        let mut reader =
            csv::ReaderBuilder::new().buffer_capacity(1 << 16).flexible(true).from_reader(source);
        let headings =
            reader.byte_headers().map_err(|error| Error::io("read", path, &error.into()))?;
        let headings = headings.iter().map(|heading| text_of(heading).to_owned()).collect();
        Ok(Self { path: path.to_owned(), reader, headings })
    }

    /// The place of a column. A file with no lines has every column.
    pub fn column(&self, heading: &str) -> Result<usize> {
        let place = self.headings.iter().position(|known| known == heading);
        place.or(self.headings.is_empty().then_some(0)).ok_or_else(|| {
            Error::new(format!(
                "{}:1: the column `{heading}` is missing; restore the file",
                self.path.display()
            ))
        })
    }

    /// Reads the next line into `record`, and says whether there was one.
    #[inline]
    pub fn next(&mut self, record: &mut ByteRecord) -> Result<bool> {
        match self.reader.read_byte_record(record) {
            Ok(true) if record.len() != self.headings.len() => {
                Err(self.damaged(record, "it has the wrong number of cells"))
            }
            read => read.map_err(|error| Error::io("read", &self.path, &error.into())),
        }
    }

    pub fn damaged(&self, record: &ByteRecord, cause: &str) -> Error {
        let line = record.position().map_or(0, csv::Position::line);
        Error::new(format!(
            "{}:{line}: {cause}; remove the line, and --resume will play its game again",
            self.path.display()
        ))
    }
}

/// The file up to its last newline.
fn whole_lines(mut file: File) -> io::Result<io::Take<File>> {
    let (mut end, mut chunk) = (file.metadata()?.len(), Vec::new());
    while end > 0 {
        end = file.seek(SeekFrom::Start(end.saturating_sub(4096)))?;
        chunk.clear();
        (&file).take(4096).read_to_end(&mut chunk)?;
        if let Some(newline) = memchr::memrchr(b'\n', &chunk) {
            end += newline as u64 + 1;
            break;
        }
    }
    file.rewind()?;
    Ok(file.take(end))
}

/// Whether lines have come in the order of their games' ids.
#[derive(Clone, Copy, Default)]
struct Order {
    last: u64,
    broken: bool,
}

impl Order {
    #[inline]
    fn see(&mut self, id: u64) {
        *self = Self { last: id, broken: self.broken || id < self.last };
    }
}

/// Takes each line for a new ledger, with its game's id.
pub type Sink<'a> = dyn FnMut(u64, &[u8]) + 'a;

pub struct Ledger {
    path: PathBuf,
    file: File,
    pending: Vec<u8>,
    order: Order,
}

impl Ledger {
    /// Replaces the file with `headings` and the lines that `fill` gives, and opens it for more.
    pub fn rewrite(
        path: PathBuf,
        headings: &str,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<Self> {
        let (mut order, mut refusal) = (Order::default(), None);
        let replaced = files::replace_with(&path, |out| {
            let mut written = writeln!(out, "{headings}");
            let filled = fill(&mut |id, line| {
                order.see(id);
                if written.is_ok() {
                    written = out.write_all(line);
                }
            });
            refusal = filled.err();
            if refusal.is_some() { Err(io::ErrorKind::Other.into()) } else { written }
        });
        refusal.map_or(replaced, Err)?;
        let file = File::options()
            .append(true)
            .open(&path)
            .map_err(|error| Error::io("write", &path, &error))?;
        Ok(Self { path, file, pending: Vec::new(), order })
    }

    /// Where to write the line of a game, newline included.
    #[inline]
    pub fn line(&mut self, id: u64) -> &mut Vec<u8> {
        self.order.see(id);
        &mut self.pending
    }

    /// Hands the pending lines to the system, where they survive this process.
    pub fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written.map_err(|error| Error::io("write", &self.path, &error))
    }

    /// Asks the system to put them on disk, where they survive a power cut.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|error| Error::io("write", &self.path, &error))
    }

    /// Leaves the lines in id order. Only an index is held in memory, of runs of lines in order.
    pub fn close(mut self, mut id_of: impl FnMut(&[u8]) -> Option<u64>) -> Result<()> {
        self.flush()?;
        let Self { path, file, order, .. } = self;
        drop(file);
        if !order.broken {
            return Ok(());
        }
        let source = text::open(&path)?;
        files::replace_with(&path, move |out| {
            let (mut source, mut line) = (BufReader::with_capacity(1 << 16, source), Vec::new());
            let mut offset = source.read_until(b'\n', &mut line)? as u64;
            out.write_all(&line)?;
            let (mut runs, mut next_id) = (Vec::<Run>::new(), 0);
            loop {
                line.clear();
                let length @ 1.. = source.read_until(b'\n', &mut line)? else { break };
                let id = id_of(&line).ok_or(io::ErrorKind::InvalidData)? as u32;
                match runs.last_mut() {
                    Some(run) if id == next_id && run.length < 1 << 20 => {
                        run.length += length as u32
                    }
                    _ => runs.push(Run { id, length: length as u32, offset }),
                }
                (offset, next_id) = (offset + length as u64, id + 1);
            }
            runs.sort_unstable_by_key(|run| run.id);
            let mut source = source.into_inner();
            runs.iter().try_for_each(|run| {
                line.resize(run.length as usize, 0);
                source.seek(SeekFrom::Start(run.offset))?;
                source.read_exact(&mut line)?;
                out.write_all(&line)
            })
        })
    }
}

/// Lines with consecutive ids, from `id` on.
struct Run {
    id: u32,
    length: u32,
    offset: u64,
}
