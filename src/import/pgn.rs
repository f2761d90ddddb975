//! PGN, for any two-seat game, as the table whose headings are its tags. Moves are only hashed.

use std::hash::BuildHasher;
use std::io::Read;

use rustc_hash::FxBuildHasher;

use super::pairing::Clues;
use super::table::Feed;
use super::{Asked, Question, question, words};
use crate::base::lines::{Line, Lines};
use crate::base::notice::SkipReason;
use crate::base::pgn::{Lexer, MainLine, OpenComment, Piece, Word};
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

/// The column of each of [`TAGS`], once a game has had it.
type TagColumns = [Option<usize>; TAGS.len()];

pub fn read(text: Box<dyn Read + '_>, feed: &mut Feed) -> Asked<()> {
    let (mut lines, mut game) = (Lines::new(&feed.intake.file.path, text), PgnGame::default());
    let unclosed = |comment: OpenComment| Question::from(comment.error()).on_line(comment.line);
    let (mut lexer, mut columns) = (Lexer::default(), TagColumns::default());
    feed.head.is_pgn = true;
    (0..3).for_each(|tag| columns[tag] = feed.column(TAGS[tag]));
    while let Some(line) = lines.next()? {
        let mut rest = words::trim(line.text);
        while !rest.is_empty() {
            match lexer.next(&mut rest, line.number).map_err(unclosed)? {
                Some(Piece::Tag { name, value }) => {
                    game.tag(name, value, line, &mut columns, feed)?
                }
                Some(Piece::Movetext(moves)) => game.moves(moves),
                Some(Piece::Comment(text)) if text.trim_ascii_start().starts_with("book") => {
                    game.book = game.trace;
                }
                Some(Piece::Comment(_)) | None => {}
            }
        }
    }
    match lexer.open_comment() {
        Some(comment) if comment.holds_tags => Err(unclosed(comment)),
        _ => game.end(&columns, feed),
    }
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
    /// A hash of the moves up to the last that is marked `{book}`.
    book: Option<Trace>,
}

impl PgnGame {
    /// A tag starts a new game if it follows moves, or repeats where there are none.
    #[inline]
    fn tag(
        &mut self,
        name: &str,
        value: Option<&str>,
        line: Line,
        columns: &mut TagColumns,
        feed: &mut Feed,
    ) -> Asked<()> {
        let known = TAGS.iter().position(|&tag| tag == name);
        let known = known.or_else(|| TAGS.iter().position(|tag| tag.eq_ignore_ascii_case(name)));
        if value.is_none() && line.ended {
            let question = question!("can't read this tag; write it as [{name} \"...\"]");
            return known.map_or(Ok(()), |_| Err(question.on_line(line.number)));
        } else if self.has_moves || known.is_some_and(|tag| self.has_tags[tag]) {
            self.end(columns, feed)?;
        }
        self.line.get_or_insert(line.number);
        self.is_torn |= value.is_none();
        if let Some(tag) = known {
            (self.has_tags[tag], columns[tag]) =
                (true, columns[tag].or_else(|| feed.column(TAGS[tag])));
        }
        if let Some((at, value)) =
            known.map_or_else(|| feed.column(name), |tag| columns[tag]).zip(value)
        {
            // A backslash that escapes nothing stays.
            match value.bytes().any(|byte| byte == b'\\') {
                true => feed.cells[at] = value.replace("\\\"", "\"").replace("\\\\", "\\"),
                false => value.clone_into(&mut feed.cells[at]),
            }
        }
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

    fn end(&mut self, columns: &TagColumns, feed: &mut Feed) -> Asked<()> {
        let Self { line, is_torn, mut trace, mut book, .. } = std::mem::take(self);
        let Some(line) = line else { return Ok(()) };
        if is_torn {
            feed.intake.skip(SkipReason::Torn, line);
            return Ok(());
        }
        let [round, fen, opening] =
            [3, 4, 5].map(|tag| columns[tag].map_or("", |at| &feed.cells[at]));
        if !fen.is_empty() {
            trace.iter_mut().for_each(|trace| trace.extend(fen.as_bytes()));
            book.get_or_insert(Trace::EMPTY).extend(fen.as_bytes());
        }
        // `3.1` and `3.2` are games of round 3.
        let round = round[..round.bytes().take_while(u8::is_ascii_digit).count()].parse().ok();
        feed.row.clues = Clues { round, opening: book, name: FxBuildHasher.hash_one(opening) };
        feed.row.trace = trace;
        feed.add_cells(line)
    }
}
