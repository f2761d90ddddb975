//! Decoding text files to UTF-8 with `\n` line ends. The encoding comes from a byte-order mark, or
//! is guessed by chardetng.
//!
//! Nothing here seeks or asks for a file's size, so a pipe reads like a file.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use eolify::{LF, ReadExt};
use flate2::read::MultiGzDecoder;

use crate::base::error::{Error, Result, bail};
use crate::base::limits::MEGABYTE;

/// Tells chardetng to prefer Windows-1252 where a few accents fit several encodings.
const WESTERN_DOMAIN: &[u8] = b"fr";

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
    text.shrink_to_fit();
    String::from_utf8(text).map_err(|error| Error::io("read", path, &io::Error::other(error)))
}

/// The text of `source`, which may be gzipped. `path` only names it in messages.
pub fn decode<'a>(path: &Path, source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let unreadable = |error| Error::io("read", path, &error);
    let (mut head, mut rest) = split_head(source).map_err(unreadable)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        let unpacked = MultiGzDecoder::new(Cursor::new(head).chain(rest));
        (head, rest) = split_head(unpacked).map_err(unreadable)?;
    }
    let path = path.display();
    match head[..] {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            bail!("{path}: this is a workbook or an archive; save it as CSV, or unpack it")
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', ..] => {
            bail!("{path}: the file is compressed; unpack it")
        }
        [1..0x80, 0, ..] | [0, 1..=0xff, ..] | [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            bail!("{path}: this is not text in a usual encoding; save it as UTF-8")
        }
        _ => {}
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head, false);
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)))
        .bom_override(true)
        .build(Cursor::new(head).chain(rest));
    Ok(Box::new(text.normalize_newlines(LF)))
}

/// A stream's first megabyte, and the rest of it.
fn split_head<'a>(mut source: impl Read + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut head = Vec::new();
    source.by_ref().take(MEGABYTE as u64).read_to_end(&mut head)?;
    Ok((head, Box::new(source)))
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
    fn a_few_characters_of_windows_1252_are_enough() {
        for text in ["a,b,½-½\n", "Muñoz,1\n", "é,1\n", "Ærø;Þór\n", "a – b\n", "1\u{a0}234\n"]
        {
            assert_eq!(read_saved(&encoding_rs::WINDOWS_1252.encode(text).0).unwrap(), text);
        }
    }

    #[test]
    fn utf_16_without_its_mark_is_refused_with_the_fix() {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let error = read_saved(&utf16("café\n", bytes)).unwrap_err().to_string();
            assert!(error.contains("save it as UTF-8"), "{error}");
        }
    }

    #[test]
    fn a_workbook_is_named_for_what_it_is() {
        assert!(read_saved(b"PK\x03\x04").unwrap_err().to_string().contains("save it as CSV"));
    }
}
