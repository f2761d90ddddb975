//! The syntax of PGN, for imported games and for opening books. It knows no game's rules.
//!
//! Text comes a line at a time, so a file of any size can be read. Comments have to be followed,
//! since one may span lines and quote another game's tags.

use memchr::{memchr2, memchr3};

use crate::base::error::Error;
use crate::base::limits::LINE_BYTES;

pub enum PgnPart<'a> {
    /// `[name "value"]`. The value still has its escapes, and is None if the tag is broken.
    Tag { name: &'a str, value: Option<&'a str> },
    /// The beginning of a comment, with the rest of its line.
    Comment(&'a str),
    /// Moves, up to the next comment or tag. [`MainLine`] reads them.
    Movetext(&'a str),
}

#[derive(Default)]
pub struct Lexer {
    comment: Option<OpenComment>,
}

/// A `{` whose `}` has not come yet.
#[derive(Clone, Copy)]
pub struct OpenComment {
    pub line: u64,
    pub holds_tags: bool,
    bytes: usize,
}

impl Lexer {
    /// Takes the next piece from the `rest` of the line with this number. It fails with a comment
    /// that has gone on for too long.
    #[inline]
    pub fn next<'a>(
        &mut self,
        rest: &mut &'a str,
        line: u64,
    ) -> Result<Option<PgnPart<'a>>, OpenComment> {
        if let Some(comment) = &mut self.comment {
            let after = comment.skip(rest)?;
            self.comment.take_if(|_| after.is_some());
            *rest = after.unwrap_or("");
        }
        let text = rest.trim_ascii_start();
        let (piece, after) = match text.as_bytes().first() {
            None | Some(b';' | b'%') => (None, ""),
            Some(b'[') => {
                let (name, after_name) = split_name(&text[1..]);
                let (value, after) = split_value(after_name).unzip();
                (Some(PgnPart::Tag { name, value }), after.unwrap_or(""))
            }
            Some(b'{') => {
                let bytes = usize::from(text.len() == 1);
                self.comment = Some(OpenComment { line, holds_tags: false, bytes });
                (Some(PgnPart::Comment(&text[1..])), &text[1..])
            }
            Some(_) => {
                // A tag follows moves on one line where files were joined without a line end.
                let end = memchr3(b'{', b';', b'[', text.as_bytes());
                let (moves, after) = text.split_at(end.unwrap_or(text.len()));
                (Some(PgnPart::Movetext(moves)), after)
            }
        };
        *rest = after;
        Ok(piece)
    }

    pub fn open_comment(&self) -> Option<OpenComment> {
        self.comment
    }
}

impl OpenComment {
    pub fn error(self) -> Error {
        Error::new(match self {
            Self { bytes, .. } if bytes > LINE_BYTES => {
                "this line's comment is past the limit of 1 MB; close it with `}`"
            }
            Self { holds_tags: true, .. } => {
                "this line's comment runs into the next game; close it with `}`"
            }
            _ => "this line's comment is never closed; close it with `}`",
        })
    }

    /// Returns what follows the comment, if it ends in `text`.
    fn skip<'a>(&mut self, text: &'a str) -> Result<Option<&'a str>, Self> {
        // Not on its first line, where the search could make one long line take quadratic time.
        self.holds_tags |= self.bytes > 0 && text.starts_with('[') && is_tag(text);
        let mut rest = text;
        while let Some(brace) = memchr2(b'{', b'}', rest.as_bytes()) {
            if rest.as_bytes()[brace] == b'}' {
                return Ok(Some(&rest[brace + 1..]));
            } else if self.holds_tags {
                // That is the next game's first comment, whose `}` would hide the game.
                return Err(*self);
            }
            rest = &rest[brace + 1..];
        }
        self.bytes += text.len() + 1;
        if self.bytes > LINE_BYTES { Err(*self) } else { Ok(None) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word<'a> {
    /// The `12` of `12.` or `12...`.
    Number(&'a str),
    /// Two dots or more, which say that the second player moves.
    Ellipsis,
    /// Without its `!` and `?`.
    Move(&'a str),
    Result(&'a str),
}

/// The words of a game's moves, without its variations and annotations.
#[derive(Default)]
pub struct MainLine {
    open_variations: usize,
}

impl MainLine {
    /// Takes the next word from the `rest` of some movetext.
    #[inline]
    pub fn next<'a>(&mut self, rest: &mut &'a str) -> Option<Word<'a>> {
        loop {
            let text = rest.trim_ascii_start();
            let bytes = text.as_bytes();
            let end_of =
                |is_part: fn(&u8) -> bool| 1 + bytes[1..].iter().take_while(|b| is_part(b)).count();
            let (length, word) = match *bytes.first()? {
                b'(' => {
                    self.open_variations += 1;
                    (1, None)
                }
                b')' => {
                    self.open_variations = self.open_variations.saturating_sub(1);
                    (1, None)
                }
                b'$' => (end_of(u8::is_ascii_digit), None),
                b'.' => {
                    let dots = end_of(|&byte| byte == b'.');
                    (dots, (dots > 1).then_some(Word::Ellipsis))
                }
                b'0'..=b'9' if bytes.get(end_of(u8::is_ascii_digit)) == Some(&b'.') => {
                    let digits = end_of(u8::is_ascii_digit);
                    (digits, Some(Word::Number(&text[..digits])))
                }
                _ => {
                    let end =
                        end_of(|b| !b.is_ascii_whitespace() && !matches!(b, b'(' | b')' | b'$'));
                    (end, move_or_result(&text[..end]))
                }
            };
            *rest = &text[length..];
            if word.is_some() && self.open_variations == 0 {
                return word;
            }
        }
    }

    #[cfg(feature = "chess")]
    pub fn is_in_variation(&self) -> bool {
        self.open_variations > 0
    }
}

/// None for an annotation, such as `+=`, `!?` or `e.p.`.
#[inline]
fn move_or_result(word: &str) -> Option<Word<'_>> {
    match word.trim_end_matches(['!', '?']) {
        result @ ("*" | "1-0" | "0-1" | "1/2-1/2" | "½-½") => Some(Word::Result(result)),
        "--" => Some(Word::Move(word)),
        "e.p." => None,
        word => word.bytes().any(|byte| byte.is_ascii_alphanumeric()).then_some(Word::Move(word)),
    }
}

pub fn is_tag(line: &str) -> bool {
    let line =
        line.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let tag = line.strip_prefix('[').map(split_name);
    tag.is_some_and(|(name, rest)| !name.is_empty() && split_value(rest).is_some())
}

/// Splits a tag's name from the text after its `[`.
fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    text.split_at(end.unwrap_or(text.len()))
}

/// Splits a tag's value from what follows its `]`. Not every tool escapes the quotes in a value.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start().strip_prefix('"')?;
    let mut bytes = text.bytes().enumerate();
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (end, b'"') => {
                if let Some(rest) = text[end + 1..].trim_ascii_start().strip_prefix(']') {
                    return Some((&text[..end], rest));
                }
            }
            _ => {}
        }
    }
}
