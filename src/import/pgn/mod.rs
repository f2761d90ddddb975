//! PGN, for any two-seat game: the tags are read, and the moves are only hashed.
//!
//! Comments have to be followed, since one may span lines and quote another game's tags.

mod moves;
mod tags;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::Read;

use memchr::{memchr2, memchr3};
use rustc_hash::FxBuildHasher;

use self::moves::Moves;
pub use self::tags::is_tag;
use self::tags::{Tag, split_name, split_value, unescape};
use super::intake::{Fields, Game, Intake};
use super::pairing::Clues;
use super::skips::Reason;
use super::words::{self, is_any, shown};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::LINE_BYTES;
use crate::base::lines::{Line, Lines};
use crate::model::{Cause, End, GameResult, Trace};

pub fn read(text: Box<dyn Read + '_>, intake: &mut Intake) -> Result<()> {
    let mut lines = Lines::new(intake.path, text);
    let mut reader =
        Reader { keeps_all_tags: intake.reading().columns().next().is_some(), ..Reader::default() };
    while let Some(line) = lines.next()? {
        reader.line(line, intake)?;
    }
    match &reader.comment {
        Some(comment) if comment.holds_tags => Err(intake.at(comment.line, never_closed())),
        _ => reader.end_game(intake),
    }
}

const MOST_TAGS: usize = 100;

fn never_closed() -> Error {
    Error::new("this line's comment runs into the next game; close it with `}`")
}

/// A `{` whose `}` has not come yet.
struct Comment {
    line: u64,
    bytes: usize,
    holds_tags: bool,
}

#[derive(Default)]
struct Reader {
    /// Where the current game starts, if there is one.
    start: Option<u64>,
    values: [String; Tag::COUNT],
    seen: [bool; Tag::COUNT],
    in_moves: bool,
    torn: bool,
    comment: Option<Comment>,
    /// Every tag's name and value, if a user has asked for any by name.
    all_tags: Vec<[String; 2]>,
    keeps_all_tags: bool,
    moves: Moves,
    /// A hash of the moves up to the last that is marked `{book}`.
    book: Option<Trace>,
}

impl Reader {
    fn line(&mut self, line: Line, intake: &mut Intake) -> Result<()> {
        let mut rest = words::trim(line.text);
        if let Some((tag, value)) =
            tags::usual(rest).filter(|_| self.comment.is_none() && !self.keeps_all_tags)
        {
            self.meet(Some(tag), line, intake)?;
            self.values[tag as usize].push_str(words::trim(value));
            return Ok(());
        }
        while !rest.is_empty() {
            rest = match (&mut self.comment, rest.as_bytes()[0]) {
                (Some(comment), _) => {
                    let after =
                        comment.skip(rest).map_err(|error| intake.at(comment.line, error))?;
                    self.comment.take_if(|_| after.is_some());
                    after.unwrap_or("")
                }
                (None, b'[') => self.tag(&rest[1..], line, intake)?,
                (None, b';' | b'%') => "",
                (None, b'{') => {
                    self.comment = Some(Comment { line: line.number, bytes: 0, holds_tags: false });
                    if rest[1..].trim_ascii_start().starts_with("book") {
                        self.book = self.moves.trace;
                    }
                    &rest[1..]
                }
                (None, _) => self.moves(rest),
            }
            .trim_ascii_start();
        }
        Ok(())
    }

    /// Reads a tag from after its `[`, and returns the rest of the line.
    fn tag<'a>(&mut self, text: &'a str, line: Line, intake: &mut Intake) -> Result<&'a str> {
        let (name, after_name) = split_name(text);
        let tag = Tag::named(name);
        let value = split_value(after_name);
        if value.is_none() && line.ended {
            let Some(_) = tag else { return Ok("") };
            let message = format!("can't read this tag; write it as [{name} \"...\"]");
            return Err(intake.at(line.number, Error::new(message)));
        }
        self.meet(tag, line, intake)?;
        let Some((value, rest)) = value else {
            self.torn = true;
            return Ok("");
        };
        if let Some(tag) = tag {
            unescape(words::trim(value), &mut self.values[tag as usize]);
        }
        if self.keeps_all_tags && self.all_tags.len() < MOST_TAGS {
            self.all_tags.push([name.to_owned(), words::trim(value).to_owned()]);
        }
        Ok(rest)
    }

    /// Notes a tag, which starts a new game if it follows moves, or repeats where there are none.
    #[inline]
    fn meet(&mut self, tag: Option<Tag>, line: Line, intake: &mut Intake) -> Result<()> {
        if self.in_moves || tag.is_some_and(|tag| self.seen[tag as usize]) {
            self.end_game(intake)?;
        }
        self.start.get_or_insert(line.number);
        if let Some(tag) = tag {
            self.seen[tag as usize] = true;
        }
        Ok(())
    }

    /// Reads moves, up to the next comment or game.
    fn moves<'a>(&mut self, text: &'a str) -> &'a str {
        self.in_moves = true;
        // A tag follows moves on one line where files were joined without a line end.
        let end = memchr3(b'{', b';', b'[', text.as_bytes());
        let (moves, rest) = text.split_at(end.unwrap_or(text.len()));
        self.moves.extend(moves);
        rest
    }

    fn end_game(&mut self, intake: &mut Intake) -> Result<()> {
        match self.start.take() {
            Some(line) if self.torn => intake.skip_game(Reason::Torn, line),
            Some(line) => self.add_game(line, intake)?,
            None => {}
        }
        self.values.iter_mut().for_each(String::clear);
        self.all_tags.clear();
        self.seen = [false; Tag::COUNT];
        self.in_moves = false;
        self.moves = Moves::default();
        self.book = None;
        Ok(())
    }

    fn add_game(&self, line: u64, intake: &mut Intake) -> Result<()> {
        let value = |tag: Tag| self.values[tag as usize].as_str();
        if [Tag::White, Tag::Black].into_iter().any(|seat| matches!(value(seat), "" | "?")) {
            intake.skip_game(Reason::Nameless, line);
            return Ok(());
        }
        let score = score(value(Tag::Result)).map_err(|error| intake.at(line, error))?;
        // A draw after a flag fell is nobody's loss.
        let cause = cause(value(Tag::Termination)).filter(|_| score != Some(0.5));
        let mut clues = Clues::default();
        if intake.wants_clues() {
            // `3.1` and `3.2` are games of round 3.
            clues.round = value(Tag::Round).split('.').next().and_then(|round| round.parse().ok());
            clues.name = FxBuildHasher.hash_one(value(Tag::Opening));
            clues.opening = self.book;
            if !value(Tag::Fen).is_empty() {
                clues.opening.get_or_insert(Trace::EMPTY).extend(value(Tag::Fen).as_bytes());
            }
        }
        let end = cause.map_or(End::Over, End::Forfeit);
        let mut result = score.map(|score| GameResult::stated([0, 1], score, end));
        if let Some(result) = &mut result {
            result.moves = value(Tag::PlyCount).parse().ok();
            result.trace = self.moves.trace;
            result.trace.iter_mut().for_each(|trace| trace.extend(value(Tag::Fen).as_bytes()));
        }
        let mapping = &intake.reading().mapping;
        let game = Game {
            line,
            id: None,
            names: &[value(Tag::White), value(Tag::Black)],
            exact_names: false,
            deal: mapping
                .heading("deal")
                .map_or(value(Tag::Deal), |name| self.named(name).unwrap_or("")),
            task: mapping.heading("task").and_then(|name| self.named(name)).unwrap_or(""),
            run: mapping.heading("run").and_then(|name| self.named(name)).unwrap_or(""),
            clues,
            fields: self,
        };
        intake.add(&game, result.as_mut())
    }

    fn named(&self, name: &str) -> Option<&str> {
        let tag = self.all_tags.iter().find(|[known, _]| known.eq_ignore_ascii_case(name));
        tag.map(|[_, value]| value.as_str())
    }
}

impl Fields for Reader {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        self.named(name).map(Cow::from)
    }
}

impl Comment {
    /// Returns what follows the comment, if it ends in `text`.
    fn skip<'a>(&mut self, text: &'a str) -> Result<Option<&'a str>> {
        self.holds_tags |= text.starts_with('[') && is_tag(text);
        let mut rest = text;
        while let Some(brace) = memchr2(b'{', b'}', rest.as_bytes()) {
            if rest.as_bytes()[brace] == b'}' {
                return Ok(Some(&rest[brace + 1..]));
            } else if self.holds_tags {
                // That is the next game's first comment, whose `}` would hide the game.
                return Err(never_closed());
            }
            rest = &rest[brace + 1..];
        }
        self.bytes += text.len() + 1;
        if self.bytes > LINE_BYTES {
            bail!("this line's comment is past the limit of 1 MB; close it with `}}`");
        }
        Ok(None)
    }
}

fn score(result: &str) -> Result<Option<f64>> {
    let points = words::points(result);
    if points.is_none() && !words::is_missing(result) {
        bail!("this game's result is {}; use 1-0, 0-1, 1/2-1/2 or *", shown(result));
    }
    Ok(points)
}

fn cause(termination: &str) -> Option<Cause> {
    const CAUSES: [(Cause, &[&str]); 3] = [
        (Cause::Timeout, &["time forfeit", "time", "timeout", "stalled connection", "stalled"]),
        (Cause::Illegal, &["illegal move", "rules infraction"]),
        (Cause::Crash, &["abandoned", "disconnect", "crash"]),
    ];
    if termination.is_empty() {
        return None;
    }
    CAUSES.iter().find(|(_, words)| is_any(termination, words)).map(|&(cause, _)| cause)
}
