//! Text files as people save them: any usual encoding and line end in, UTF-8 and `\n` out.
//!
//! Nothing here seeks or asks for a file's size, so a pipe reads like a file. The fall back to
//! Windows-1252 is made line by line, since a stream can't be judged whole before it is used.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memrchr2};

use crate::base::error::{Error, Result, bail};
use crate::base::limits::{LINE_BYTES, MEGABYTE};

/// How much is decoded at a time, and so about how far [`Lines::ahead`] sees.
const BLOCK_BYTES: usize = LINE_BYTES / 4;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Reads a whole small file. `what` names its kind, such as `a config`, if it is past the limit.
pub fn read(path: &Path, limit_bytes: usize, what: &str) -> Result<String> {
    let mut saved = Vec::new();
    read_up_to(limit_bytes.saturating_add(1), &mut open(path)?, &mut saved, path)?;
    if saved.len() > limit_bytes {
        let limit = match limit_bytes % MEGABYTE {
            0 => format!("{} MB", limit_bytes / MEGABYTE),
            _ => format!("{limit_bytes} bytes"),
        };
        bail!("{}: the file is past the limit of {limit} for {what}; shorten it", path.display());
    }
    let mut bytes = Vec::new();
    read_up_to(usize::MAX, &mut without_utf16(path, &saved[..])?, &mut bytes, path)?;
    let mut text = String::new();
    decode(&bytes, &mut text);
    Ok(text.trim_start_matches(BYTE_ORDER_MARK).to_owned())
}

pub fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| Error::io("read", path, &error))
}

/// One line, without its line end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// From 1.
    pub number: u64,
    /// False for a last line with no line end, which may have been cut short.
    pub ended: bool,
}

/// The lines of a file of any size, none longer than [`LINE_BYTES`].
pub struct Lines<'a> {
    path: &'a Path,
    source: Box<dyn Read + 'a>,
    exhausted: bool,
    /// The start of a line whose end has not been read yet.
    undecoded: Vec<u8>,
    block: String,
    offset: usize,
    number: u64,
}

impl<'a> Lines<'a> {
    /// `path` only names the source in messages.
    pub fn new(path: &'a Path, source: impl Read + 'a) -> Result<Self> {
        let source = without_utf16(path, source)?;
        let (undecoded, block) = Default::default();
        let mut lines =
            Self { path, source, exhausted: false, undecoded, block, offset: 0, number: 0 };
        lines.refill()?;
        Ok(lines)
    }

    /// Some of the whole lines that come next.
    pub fn ahead(&self) -> &str {
        self.block[self.offset..].trim_start_matches(BYTE_ORDER_MARK)
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        if self.offset == self.block.len() {
            self.refill()?;
            if self.block.is_empty() {
                return Ok(None);
            }
        }
        let rest = &self.block[self.offset..];
        let end = line_end(rest.as_bytes());
        self.offset += end.map_or(rest.len(), |end| end + 1);
        self.number += 1;
        let text = &rest[..end.unwrap_or(rest.len())];
        // Files joined end to end have marks in the middle.
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        Ok(Some(Line { text, number: self.number, ended: end.is_some() }))
    }

    fn refill(&mut self) -> Result<()> {
        self.block.clear();
        self.offset = 0;
        while self.block.is_empty() && !self.exhausted {
            let bytes = &mut self.undecoded;
            self.exhausted =
                read_up_to(BLOCK_BYTES, &mut self.source, bytes, self.path)? < BLOCK_BYTES;
            // Only the first line can be longer than a block.
            if memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()) > LINE_BYTES {
                bail!(
                    "{}:{}: the line is past the limit of 1 MB; shorten or remove it",
                    self.path.display(),
                    self.number + 1
                );
            }
            // A last CR may be the first half of a CRLF.
            let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
            let whole_lines = memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1);
            let length = if self.exhausted { bytes.len() } else { whole_lines };
            decode(&bytes[..length], &mut self.block);
            bytes.drain(..length);
        }
        Ok(())
    }
}

/// Most lines of results are so short that calling `memchr` costs more than searching them.
#[inline(always)]
fn line_end(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    let mut searched = 0;
    for &chunk in bytes.as_chunks::<16>().0.iter().take(2) {
        let zero_at_ends = u128::from_le_bytes(chunk) ^ (ONES * u128::from(b'\n'));
        let ends = zero_at_ends.wrapping_sub(ONES) & !zero_at_ends & (ONES << 7);
        if ends != 0 {
            return Some(searched + ends.trailing_zeros() as usize / 8);
        }
        searched += chunk.len();
    }
    memchr(b'\n', &bytes[searched..]).map(|end| searched + end)
}

fn read_up_to(
    count: usize,
    source: &mut dyn Read,
    bytes: &mut Vec<u8>,
    path: &Path,
) -> Result<usize> {
    source.take(count as u64).read_to_end(bytes).map_err(|error| Error::io("read", path, &error))
}

/// Turns UTF-16 into UTF-8, refuses what is plainly not text, and passes the rest through.
fn without_utf16<'a>(path: &Path, mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    read_up_to(1024, &mut source, &mut head, path)?;
    if let Some(problem) = unreadable(&head) {
        bail!("{}: {problem}", path.display());
    }
    let encoding = utf16(&head);
    let source = Cursor::new(head).chain(source);
    Ok(match encoding {
        Some(_) => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(source)),
        None => Box::new(source),
    })
}

fn unreadable(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Some("this is a workbook or an archive, not text; save it as CSV, or unpack it")
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', ..] => {
            Some("the file is compressed; unpack it")
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Some("the file is in UTF-32; save it as UTF-8")
        }
        _ => None,
    }
}

/// With no mark, UTF-16 shows in the zero that pads each ASCII character, always on one side.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |side| head.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let padded = |side: usize| zeros(side) > head.len() / 16 + 4 * zeros(1 - side);
    match head {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if padded(1) => Some(UTF_16LE),
        _ if padded(0) => Some(UTF_16BE),
        _ => None,
    }
}

/// Appends whole lines to `text`.
fn decode(mut bytes: &[u8], text: &mut String) {
    if memchr(b'\r', bytes).is_none()
        && let Ok(clean) = str::from_utf8(bytes)
    {
        return text.push_str(clean);
    }
    while !bytes.is_empty() {
        let (line, rest) = bytes.split_at(memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
        match str::from_utf8(line) {
            Ok(line) => text.push_str(line),
            Err(_) => text.push_str(&WINDOWS_1252.decode_without_bom_handling(line).0),
        }
        bytes = match rest {
            [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => return,
        };
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    fn read_saved(bytes: &[u8], limit: usize) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.path(), limit, "a config")
    }

    fn lines(source: impl Read) -> Result<Vec<String>> {
        let mut lines = Lines::new(Path::new("f"), source)?;
        let mut all = Vec::new();
        while let Some(line) = lines.next()? {
            all.push(line.text.to_owned());
        }
        Ok(all)
    }

    #[test]
    fn every_usual_encoding_and_line_end_gives_the_same_text() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for saved in [
            "\u{feff}café\n€5\n".into(),
            "café\r€5\r\n".into(),
            b"caf\xe9\r\n\x805\r\n".into(),
            b"caf\xc3\xa9\n\x805\n".into(),
            wide("\u{feff}café\r\n€5\r\n", u16::to_le_bytes),
            wide("\u{feff}café\n€5\n", u16::to_be_bytes),
            wide("café\r\n€5\r\n", u16::to_le_bytes),
            wide("café\n€5\n", u16::to_be_bytes),
        ] {
            assert_eq!(read_saved(&saved, 100).unwrap(), "café\n€5\n", "{saved:?}");
            assert_eq!(lines(&saved[..]).unwrap(), ["café", "€5"], "{saved:?}");
        }
    }

    #[test]
    fn a_file_may_reach_its_limit_but_not_pass_it() {
        assert_eq!(read_saved(&vec![b'a'; MEGABYTE], MEGABYTE).unwrap().len(), MEGABYTE);
        let error = read_saved(&vec![b'a'; MEGABYTE + 1], MEGABYTE).unwrap_err().to_string();
        assert!(error.contains("limit of 1 MB for a config"), "{error}");
    }

    #[test]
    fn an_endless_line_stops_at_the_limit() {
        let error = lines(b"one\n".chain(io::repeat(b'a'))).unwrap_err().to_string();
        assert!(error.starts_with("f:2: the line is past the limit of 1 MB"), "{error}");
        assert_eq!(lines(io::repeat(b'a').take(LINE_BYTES as u64)).unwrap().len(), 1);
    }

    #[test]
    fn a_line_end_or_a_character_may_straddle_two_blocks() {
        for length in BLOCK_BYTES - 6..=BLOCK_BYTES {
            let long = "a".repeat(length);
            assert_eq!(lines(format!("{long}\r\né\r\n").as_bytes()).unwrap(), [&long, "é"]);
        }
    }

    #[test]
    fn lines_of_every_short_length_end_where_they_should() {
        let expected: Vec<String> =
            (0..70).map(|n| "\u{b}Ê\t".chars().cycle().take(n).collect()).collect();
        assert_eq!(lines(expected.join("\n").as_bytes()).unwrap(), expected);
    }

    #[test]
    fn a_workbook_is_named_for_what_it_is() {
        assert!(lines(&b"PK\x03\x04"[..]).unwrap_err().to_string().contains("save it as CSV"));
    }
}
