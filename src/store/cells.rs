//! Reading the CSV files of a run folder, and the form that text and numbers take in their cells.
//!
//! A line counts only once its newline is on disk, so a torn one is never read as a result.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use crate::base::error::{Error, Result};
use crate::base::names;

/// Writes cells as they are given. Format 1 quotes more than any of the crate's styles would, so
/// text must come through [`cell`].
pub fn writer<W: io::Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Never).from_writer(out)
}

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

/// The whole lines of a stored file. A missing file has none.
pub struct CsvReader {
    path: PathBuf,
    reader: csv::Reader<Box<dyn Read>>,
    pub headings: Vec<String>,
}

impl CsvReader {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |error: io::Error| Error::io("read", path, &error);
        let source: Box<dyn Read> = match path.exists() {
            true => Box::new(whole_lines(path).map_err(failed)?),
            false => Box::new(io::empty()),
        };
        let mut reader =
            csv::ReaderBuilder::new().buffer_capacity(1 << 16).flexible(true).from_reader(source);
        let headings = reader.byte_headers().map_err(|error| failed(error.into()))?;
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

/// The file up to its last newline.
fn whole_lines(path: &Path) -> io::Result<io::Take<File>> {
    let mut file = File::open(path)?;
    let mut end = file.metadata()?.len();
    let mut chunk = Vec::new();
    while end > 0 {
        end = file.seek(SeekFrom::Start(end.saturating_sub(4096)))?;
        chunk.clear();
        (&file).take(4096).read_to_end(&mut chunk)?;
        if let Some(newline) = chunk.iter().rposition(|&byte| byte == b'\n') {
            end += newline as u64 + 1;
            break;
        }
    }
    file.rewind()?;
    Ok(file.take(end))
}
