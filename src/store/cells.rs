//! Reading the CSV files of a run folder.
//!
//! A line counts only once its newline is on disk, so a half-written one is never read as a result.
//! A file that a spreadsheet has saved counts as complete, whatever its line ends and its encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use crate::base::error::{Error, Result};
use crate::base::spreadsheet::from_cell;
use crate::base::text;

/// Undoes [`to_cell`].
pub fn text_of(cell: &[u8]) -> &str {
    from_cell(str::from_utf8(cell).unwrap_or_default())
}

pub fn number<T: std::str::FromStr>(cell: &[u8]) -> Option<T> {
    str::from_utf8(cell).ok()?.parse().ok()
}

/// The whole lines of a stored file. A missing file has none.
pub struct CsvReader {
    path: PathBuf,
    reader: csv::Reader<Box<dyn Read>>,
    pub headings: Vec<String>,
    /// A line may stop after so many cells, and the rest are then empty.
    pub fewest_cells: usize,
    /// What follows the last newline.
    pub torn_line: Vec<u8>,
    /// Whether another program has saved the file, so that offsets in its text mean nothing.
    pub is_resaved: bool,
}

impl CsvReader {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Self::of(path, Box::new(io::empty()));
        }
        let failed = |error: io::Error| Error::io("read", path, &error);
        if has_other_line_ends(path).map_err(failed)? {
            return Self::open_resaved(path);
        }
        let (lines, torn_line) = whole_lines(path).map_err(failed)?;
        Ok(Self { torn_line, ..Self::of(path, Box::new(lines))? })
    }

    pub fn open_resaved(path: &Path) -> Result<Self> {
        Ok(Self { is_resaved: true, ..Self::of(path, text::decode(path, text::open(path)?)?)? })
    }

    fn of(path: &Path, source: Box<dyn Read>) -> Result<Self> {
        let mut reader =
            csv::ReaderBuilder::new().buffer_capacity(1 << 16).flexible(true).from_reader(source);
        let headings = reader.byte_headers();
        let headings = headings.map_err(|error| Error::io("read", path, &error.into()))?;
        let heading = |cell| from_cell(&String::from_utf8_lossy(cell)).to_owned();
        let headings: Vec<_> = headings.iter().map(heading).collect();
        Ok(Self {
            path: path.to_owned(),
            reader,
            fewest_cells: headings.len(),
            headings,
            torn_line: Vec::new(),
            is_resaved: false,
        })
    }

    /// The place of a column. A file with no lines has every column.
    pub fn column(&self, heading: &str) -> Result<usize> {
        let place = self.headings.iter().position(|known| known == heading);
        place.or(self.headings.is_empty().then_some(0)).ok_or_else(|| {
            let cause = match self.headings[0].contains([';', '\t']) {
                true => "it was saved with `;` or tabs between its cells; save it with commas between them, and points in its numbers".into(),
                false => format!("the column `{heading}` is missing; restore the file"),
            };
            Error::new(format!("{}:1: {cause}", self.path.display()))
        })
    }

    /// Reads the next line into `record`, and says whether there was one.
    #[inline]
    pub fn next(&mut self, record: &mut ByteRecord) -> Result<bool> {
        loop {
            let read = self.reader.read_byte_record(record);
            if !read.map_err(|error| Error::io("read", &self.path, &error.into()))? {
                return Ok(false);
            }
            // A spreadsheet saves an empty row as commas.
            if record.as_slice().is_empty() {
                continue;
            }
            if !(self.fewest_cells..=self.headings.len()).contains(&record.len()) {
                return Err(self.damaged(record, "it has the wrong number of cells"));
            }
            (record.len()..self.headings.len()).for_each(|_| record.push_field(b""));
            return Ok(true);
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the next line starts in the file.
    pub fn offset(&self) -> u64 {
        self.reader.position().byte()
    }

    pub fn damaged(&self, record: &ByteRecord, cause: &str) -> Error {
        let line = record.position().map_or(0, csv::Position::line);
        Error::new(format!(
            "{}:{line}: {cause}; remove the line, and --resume will play its game again",
            self.path.display()
        ))
    }
}

/// Whether the first line ends otherwise than in topseed's `\n`, or is in UTF-16.
fn has_other_line_ends(path: &Path) -> io::Result<bool> {
    let mut line = Vec::new();
    BufReader::new(File::open(path)?).take(1 << 20).read_until(b'\n', &mut line)?;
    Ok(line.contains(&b'\r') || line.contains(&0))
}

/// The file up to its last newline, and the start of what follows.
fn whole_lines(path: &Path) -> io::Result<(io::Take<File>, Vec<u8>)> {
    let mut file = File::open(path)?;
    let mut end = file.metadata()?.len();
    let mut chunk = Vec::new();
    while end > 0 {
        let start = file.seek(SeekFrom::Start(end.saturating_sub(4096)))?;
        chunk.clear();
        (&file).take(end - start).read_to_end(&mut chunk)?;
        end = start;
        if let Some(newline) = chunk.iter().rposition(|&byte| byte == b'\n') {
            end += newline as u64 + 1;
            chunk.drain(..=newline);
            break;
        }
    }
    file.rewind()?;
    Ok((file.take(end), chunk))
}
