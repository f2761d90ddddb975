//! PGN, for any two-seat game, as the table whose headings are its tags. Moves are only hashed.

use std::hash::BuildHasher;
use std::io::Read;

use rustc_hash::FxBuildHasher;

use super::pairing::Clues;
use super::table::Feed;
use super::{Asked, Question, question, words};
use crate::base::lines::{Line, Lines};
use crate::base::notice::SkipReason;
use crate::base::pgn::{Lexer, MainLine, OpenComment, PgnPart, Word};
use crate::model::Trace;

/// The tags that are known in any letter case, and come once in a game.
const TAGS: [&str; 10] = [
    "White",
    "Black",
    "Result",
    "Round",
    "FEN",
    "Opening",
    "Event",
    "PlyCount",
    "Deal",
    "Termination",
];

pub fn read(text: Box<dyn Read + '_>, feed: &mut Feed) -> Asked<()> {
    let (mut lines, mut game) = (Lines::new(&feed.intake.file.path, text), PgnGame::default());
    let unclosed = |comment: OpenComment| Question::from(comment.error()).on_line(comment.line);
    let mut lexer = Lexer::default();
    feed.head.is_pgn = true;
    TAGS[..3].iter().for_each(|tag| _ = feed.column(tag));
    while let Some(line) = lines.next()? {
        let mut rest = words::trim(line.text);
        if let Some((tag, value)) = usual_tag(rest).filter(|_| lexer.open_comment().is_none()) {
            game.meet(Some(tag), line, feed)?;
            feed.cells[tag].push_str(value);
            continue;
        }
        while !rest.is_empty() {
            match lexer.next(&mut rest, line.number).map_err(unclosed)? {
                Some(PgnPart::Tag { name, value }) => game.tag(name, value, line, feed)?,
                Some(PgnPart::Movetext(moves)) => game.moves(moves),
                Some(PgnPart::Comment(text)) if text.trim_ascii_start().starts_with("book") => {
                    game.clues.opening = game.trace;
                }
                Some(PgnPart::Comment(_)) | None => {}
            }
        }
    }
    match lexer.open_comment() {
        Some(comment) if comment.holds_tags => Err(unclosed(comment)),
        _ => game.end(feed),
    }
}

/// The short way through the tags that every game has, where they are written as usual.
#[inline]
fn usual_tag(line: &str) -> Option<(usize, &str)> {
    let line = line.strip_suffix("\"]")?;
    let (tag, value) = match line.as_bytes().get(1)? {
        b'W' => (0, line.strip_prefix("[White \"")?),
        b'B' => (1, line.strip_prefix("[Black \"")?),
        _ => (2, line.strip_prefix("[Result \"")?),
    };
    value.bytes().all(|byte| byte != b'"' && byte != b'\\').then_some((tag, value))
}

#[derive(Default)]
struct PgnGame {
    /// Where it starts, once it has a tag.
    line: Option<u64>,
    has_tags: [bool; TAGS.len()],
    has_moves: bool,
    is_torn: bool,
    main_line: MainLine,
    /// A hash of the moves. None until there is one.
    trace: Option<Trace>,
    /// The opening is a hash of the moves up to the last that is marked `{book}`.
    clues: Clues,
    /// The column of its starting position, if it has one.
    fen: Option<usize>,
}

impl PgnGame {
    fn tag(&mut self, name: &str, value: Option<&str>, line: Line, feed: &mut Feed) -> Asked<()> {
        let known = TAGS.iter().position(|tag| tag.eq_ignore_ascii_case(name));
        if value.is_none() && line.ended {
            let question = question!("can't read this tag; write it as [{name} \"...\"]");
            return known.map_or(Ok(()), |_| Err(question.on_line(line.number)));
        }
        self.meet(known, line, feed)?;
        self.is_torn |= value.is_none();
        if let Some((at, value)) = feed.column(known.map_or(name, |tag| TAGS[tag])).zip(value) {
            // `3.1` and `3.2` are games of round 3.
            match known.map(|tag| TAGS[tag]) {
                Some("Round") => {
                    self.clues.round =
                        value.split('.').next().and_then(|own| own.trim().parse().ok())
                }
                Some("Opening") => self.clues.name = FxBuildHasher.hash_one(value),
                Some("FEN") => self.fen = Some(at).filter(|_| !value.is_empty()),
                _ => {}
            }
            // A backslash that escapes nothing stays.
            match value.contains('\\') {
                true => feed.cells[at] = value.replace("\\\"", "\"").replace("\\\\", "\\"),
                false => value.clone_into(&mut feed.cells[at]),
            }
        }
        Ok(())
    }

    /// A tag starts a new game if it follows moves, or repeats where there are none.
    #[inline]
    fn meet(&mut self, known: Option<usize>, line: Line, feed: &mut Feed) -> Asked<()> {
        if self.has_moves || known.is_some_and(|tag| self.has_tags[tag]) {
            self.end(feed)?;
        }
        self.line.get_or_insert(line.number);
        known.inspect(|&tag| self.has_tags[tag] = true);
        Ok(())
    }

    fn moves(&mut self, mut text: &str) {
        self.has_moves = true;
        while let Some(word) = self.main_line.next(&mut text) {
            if let Word::Move(played) = word {
                let trace = self.trace.get_or_insert(Trace::EMPTY);
                trace.extend(played.as_bytes());
                trace.extend(b" ");
            }
        }
    }

    fn end(&mut self, feed: &mut Feed) -> Asked<()> {
        let Self { line, is_torn, mut trace, mut clues, fen, .. } = std::mem::take(self);
        let Some(line) = line else { return Ok(()) };
        if is_torn {
            feed.intake.skip(SkipReason::Torn, line);
            return Ok(());
        } else if let Some(fen) = fen.map(|at| feed.cells[at].as_bytes()) {
            trace.iter_mut().for_each(|trace| trace.extend(fen));
            clues.opening.get_or_insert(Trace::EMPTY).extend(fen);
        }
        (feed.row.clues, feed.row.trace) = (clues, trace);
        feed.add_cells(line)
    }
}
