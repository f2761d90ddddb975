//! The numbered lines of a [decoded](super::text::decode) file of any size.

use std::io::{self, BufRead, BufReader, Read};
use std::mem;
use std::path::Path;
use std::string::FromUtf8Error;

use crate::base::error::{Error, Result, bail};
use crate::base::limits::LINE_BYTES;

/// One line, without its line end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// From 1.
    pub number: u64,
    /// False for a last line with no line end, which may have been cut short.
    pub ended: bool,
}

pub struct Lines<'a> {
    path: &'a Path,
    source: BufReader<Box<dyn Read + 'a>>,
    /// Some whole lines, and where the next of them starts.
    text: String,
    start: usize,
    number: u64,
}

impl<'a> Lines<'a> {
    /// `path` only names the source in messages.
    pub fn new(path: &'a Path, text: Box<dyn Read + 'a>) -> Self {
        Self { path, source: BufReader::new(text), text: String::new(), start: 0, number: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        if self.start == self.text.len() {
            self.read_more().map_err(|error| Error::io("read", self.path, &error))?;
        }
        let rest = &self.text[self.start..];
        let end = memchr::memchr(b'\n', rest.as_bytes());
        let (text, ended) = (&rest[..end.unwrap_or(rest.len())], end.is_some());
        self.start += text.len() + usize::from(ended);
        self.number += 1;
        if text.len() > LINE_BYTES {
            let place = format!("{}:{}", self.path.display(), self.number);
            bail!("{place}: the line is past the limit of 1 MB; shorten or remove it");
        }
        Ok((!rest.is_empty()).then_some(Line { text, number: self.number, ended }))
    }

    /// Checking many lines at once for UTF-8 is much quicker than checking each.
    fn read_more(&mut self) -> io::Result<()> {
        let mut bytes = mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.source.by_ref().take(1 << 16).read_to_end(&mut bytes)?;
        self.source.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)?;
        // Only a line past the limit can end within a character.
        let repaired = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
        (self.text, self.start) = (String::from_utf8(bytes).unwrap_or_else(repaired), 0);
        Ok(())
    }
}

#[test]
fn an_endless_line_stops_at_the_limit() {
    let longest = std::io::repeat(b'a').take(LINE_BYTES as u64);
    let text = longest.chain(&b"\n"[..]).chain(std::io::repeat(b'a'));
    let mut lines = Lines::new(Path::new("f"), Box::new(text));
    assert_eq!(lines.next().unwrap().unwrap().text.len(), LINE_BYTES);
    let error = lines.next().err().unwrap().to_string();
    assert!(error.starts_with("f:2: the line is past the limit of 1 MB"), "{error}");
}
