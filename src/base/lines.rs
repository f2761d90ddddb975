//! The numbered lines of a [decoded](super::text::decode) file of any size.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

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
    line: String,
    number: u64,
}

impl<'a> Lines<'a> {
    /// `path` only names the source in messages.
    pub fn new(path: &'a Path, text: Box<dyn Read + 'a>) -> Self {
        Self { path, source: BufReader::new(text), line: String::new(), number: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.line.clear();
        self.number += 1;
        let mut limited = self.source.by_ref().take(LINE_BYTES as u64 + 1);
        let read = limited.read_line(&mut self.line);
        let ended = self.line.ends_with('\n');
        if limited.limit() == 0 && !ended {
            let place = format!("{}:{}", self.path.display(), self.number);
            bail!("{place}: the line is past the limit of 1 MB; shorten or remove it");
        }
        let length = read.map_err(|error| Error::io("read", self.path, &error))?;
        let text = &self.line[..length - usize::from(ended)];
        Ok((length > 0).then_some(Line { text, number: self.number, ended }))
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
