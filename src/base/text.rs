//! Text files as people save them: UTF-8, UTF-16 or Windows-1252 in, UTF-8 and `\n` out.
//!
//! Nothing here seeks or asks for a file's size, so a pipe reads like a file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::mem;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use eolify::{LF, ReadExt};
use flate2::read::MultiGzDecoder;

use crate::base::error::{Error, Result, bail};
use crate::base::limits::MEGABYTE;

pub fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| Error::io("read", path, &error))
}

/// Reads a whole small file. `what` names its kind, such as `a config`, if it is past the limit.
pub fn read(path: &Path, limit_bytes: usize, what: &str) -> Result<String> {
    let mut text = Vec::new();
    let mut source = decode(path, open(path)?)?.take(limit_bytes as u64 + 1);
    source.read_to_end(&mut text).map_err(|error| Error::io("read", path, &error))?;
    if text.len() > limit_bytes {
        let path = path.display();
        let megabytes = limit_bytes / MEGABYTE;
        bail!("{path}: the file is past the limit of {megabytes} MB for {what}; shorten it");
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// The text of `source`, which may be gzipped. `path` only names it in messages.
pub fn decode<'a>(path: &Path, source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let unreadable = |error| Error::io("read", path, &error);
    let mut bytes = peek(source).map_err(unreadable)?;
    if bytes.head.starts_with(&[0x1f, 0x8b]) {
        bytes = peek(MultiGzDecoder::new(bytes.whole)).map_err(unreadable)?;
    }
    let path = path.display();
    let text = match bytes.head[..] {
        [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => {
            bail!("{path}: this is a workbook or an archive; save it as CSV, or unpack it")
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd] | [0xfd, b'7', b'z', b'X'] => {
            bail!("{path}: the file is compressed; unpack it")
        }
        [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => {
            bail!("{path}: the file is in UTF-32; save it as UTF-8")
        }
        // No crate knows UTF-16 without its mark, but an ASCII first character gives it away.
        [0xff, 0xfe, ..] | [_, 0, ..] => transcode(bytes.whole, UTF_16LE),
        [0xfe, 0xff, ..] | [0, _, ..] => transcode(bytes.whole, UTF_16BE),
        _ => Box::new(Utf8OrWindows { source: BufReader::new(bytes.whole), is_ascii: true }),
    };
    Ok(Box::new(text.normalize_newlines(LF)))
}

fn transcode<'a>(source: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source))
}

/// A stream, and a copy of its first four bytes.
struct Peeked<'a> {
    head: Vec<u8>,
    whole: Box<dyn Read + 'a>,
}

fn peek<'a>(mut source: impl Read + 'a) -> io::Result<Peeked<'a>> {
    let mut head = Vec::new();
    source.by_ref().take(4).read_to_end(&mut head)?;
    Ok(Peeked { whole: Box::new(Cursor::new(head.clone()).chain(source)), head })
}

/// The two agree on ASCII, so the first other character decides, however late it comes.
struct Utf8OrWindows<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    is_ascii: bool,
}

impl Read for Utf8OrWindows<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_ascii {
            let ascii = Encoding::ascii_valid_up_to(self.source.fill_buf()?);
            if ascii > 0 {
                return self.source.by_ref().take(ascii as u64).read(buffer);
            }
            let rest = peek(mem::replace(&mut self.source, BufReader::new(Box::new(io::empty()))))?;
            let is_utf8 = Encoding::utf8_valid_up_to(&rest.head) > 0;
            let encoding = if is_utf8 { UTF_8 } else { WINDOWS_1252 };
            self.source = BufReader::new(transcode(rest.whole, encoding));
            self.is_ascii = false;
        }
        self.source.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read_saved(bytes: &[u8]) -> Result<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.path(), MEGABYTE, "a config")
    }

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn every_usual_encoding_and_line_end_gives_the_same_text() {
        for saved in [
            "\u{feff}café\n€5\n".into(),
            "café\r€5\r\n".into(),
            b"caf\xe9\r\n\x805\r\n".into(),
            utf16("\u{feff}café\r\n€5\r\n", u16::to_le_bytes),
            utf16("\u{feff}café\n€5\n", u16::to_be_bytes),
            utf16("café\r\n€5\r\n", u16::to_le_bytes),
            utf16("café\n€5\n", u16::to_be_bytes),
            [gzip(b"caf\xe9\n"), gzip(b"\x805\n")].concat(),
        ] {
            assert_eq!(read_saved(&saved).unwrap(), "café\n€5\n", "{saved:?}");
        }
    }

    #[test]
    fn the_first_accent_may_come_late_and_straddle_two_buffers() {
        for length in (1 << 16) - 4..(1 << 16) + 8 {
            let ascii = "a".repeat(length);
            for accent in ["é\n".as_bytes(), b"\xe9\n"] {
                let text = read_saved(&[ascii.as_bytes(), accent].concat()).unwrap();
                assert_eq!(&text[length..], "é\n");
            }
        }
    }

    #[test]
    fn a_file_may_reach_its_limit_but_not_pass_it() {
        assert_eq!(read_saved(&vec![b'a'; MEGABYTE]).unwrap().len(), MEGABYTE);
        let error = read_saved(&vec![b'a'; MEGABYTE + 1]).unwrap_err().to_string();
        assert!(error.contains("limit of 1 MB for a config"), "{error}");
    }

    #[test]
    fn a_workbook_is_named_for_what_it_is() {
        assert!(read_saved(b"PK\x03\x04").unwrap_err().to_string().contains("save it as CSV"));
    }
}
