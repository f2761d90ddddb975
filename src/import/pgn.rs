//! PGN, for any two-seat game, as the table whose headings are its tags. Moves are only hashed.

use std::hash::BuildHasher;
use std::io::Read;

use rustc_hash::FxBuildHasher;

use super::pairing::PairingKeys;
use super::table::RowWriter;
use super::{Asked, ImportOptions, Question, question, words};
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
const RESULT: usize = 2;
/// The column of the result that ends the moves.
const MOVETEXT: &str = "Movetext";

pub fn read(text: Box<dyn Read + '_>, reading: &ImportOptions, rows: &mut RowWriter) -> Asked<()> {
    let path = rows.batch.head.file.path.clone();
    let (mut lines, mut game) = (Lines::new(&path, text), PgnGame::default());
    let unclosed = |comment: OpenComment| Question::from(comment.error()).on_line(comment.line);
    let mut lexer = Lexer::default();
    rows.batch.head.is_pgn = true;
    TAGS[..=RESULT].iter().for_each(|tag| _ = rows.column(tag));
    // This column is made only where it is needed, as nearly every file agrees with itself.
    if reading.columns().any(|name| name.eq_ignore_ascii_case(MOVETEXT)) {
        rows.column(MOVETEXT);
    }
    while let Some(line) = lines.next()? {
        let mut rest = words::trim(line.text);
        if let Some((tag, value)) = usual_tag(rest).filter(|_| lexer.open_comment().is_none()) {
            game.meet(Some(tag), line, rows)?;
            rows.cells[tag].push_str(value);
            continue;
        }
        while !rest.is_empty() {
            match lexer.next(&mut rest, line.number).map_err(unclosed)? {
                Some(PgnPart::Tag { name, value }) => game.tag(name, value, line, rows)?,
                Some(PgnPart::Movetext(moves)) => game.moves(moves, line.number, rows)?,
                Some(PgnPart::Comment(text)) if text.trim_ascii_start().starts_with("book") => {
                    game.clues.opening = game.trace;
                }
                Some(PgnPart::Comment(_)) | None => {}
            }
        }
    }
    match lexer.open_comment() {
        Some(comment) if comment.holds_tags => Err(unclosed(comment)),
        _ => game.end(rows),
    }
}

/// The short way through the tags that every game has, where they are written as usual.
#[inline]
fn usual_tag(line: &str) -> Option<(usize, &str)> {
    let line = line.strip_suffix("\"]")?;
    let (tag, value) = match line.as_bytes().get(1)? {
        b'W' => (0, line.strip_prefix("[White \"")?),
        b'B' => (1, line.strip_prefix("[Black \"")?),
        _ => (RESULT, line.strip_prefix("[Result \"")?),
    };
    value.bytes().all(|byte| byte != b'"' && byte != b'\\').then_some((tag, value))
}

#[derive(Default)]
struct PgnGame {
    /// Where it starts, once it has a tag.
    line: Option<u64>,
    has_tags: [bool; TAGS.len()],
    has_moves: bool,
    has_ended: bool,
    /// The result at the end of the moves, if it is not the tag's.
    other_result: Option<String>,
    is_torn: bool,
    main_line: MainLine,
    /// A hash of the moves. None until there is one.
    trace: Option<Trace>,
    /// The opening is a hash of the moves up to the last that is marked `{book}`.
    clues: PairingKeys,
    /// The column of its starting position, if it has one.
    fen: Option<usize>,
}

impl PgnGame {
    fn tag(
        &mut self,
        name: &str,
        value: Option<&str>,
        line: Line,
        rows: &mut RowWriter,
    ) -> Asked<()> {
        let known = TAGS.iter().position(|tag| tag.eq_ignore_ascii_case(name));
        if value.is_none() && line.ended {
            let question = question!("can't read this tag; write it as [{name} \"...\"]");
            return known.map_or(Ok(()), |_| Err(question.on_line(line.number)));
        }
        self.meet(known, line, rows)?;
        self.is_torn |= value.is_none();
        if let Some((at, value)) = rows.column(known.map_or(name, |tag| TAGS[tag])).zip(value) {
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
                true => rows.cells[at] = value.replace("\\\"", "\"").replace("\\\\", "\\"),
                false => value.clone_into(&mut rows.cells[at]),
            }
        }
        Ok(())
    }

    /// A tag starts a new game if it follows moves, or repeats where there are none.
    #[inline]
    fn meet(&mut self, known: Option<usize>, line: Line, rows: &mut RowWriter) -> Asked<()> {
        if self.has_moves || known.is_some_and(|tag| self.has_tags[tag]) {
            self.end(rows)?;
        }
        self.line.get_or_insert(line.number);
        known.inspect(|&tag| self.has_tags[tag] = true);
        Ok(())
    }

    fn moves(&mut self, mut text: &str, line: u64, rows: &mut RowWriter) -> Asked<()> {
        self.has_moves = true;
        while let Some(word) = self.main_line.next(&mut text) {
            match word {
                Word::Move(played) => {
                    let trace = self.trace.get_or_insert(Trace::EMPTY);
                    trace.extend(played.as_bytes());
                    trace.extend(b" ");
                }
                // The moves of another game, which has no tags.
                Word::Result(_) if self.has_ended => rows.skip(SkipReason::Nameless, line)?,
                Word::Result(result) if self.line.is_some() => {
                    self.has_ended = true;
                    if rows.cells[RESULT].is_empty() {
                        rows.cells[RESULT].push_str(result);
                    } else if rows.cells[RESULT] != result {
                        self.other_result = Some(result.into());
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn end(&mut self, rows: &mut RowWriter) -> Asked<()> {
        let Self { line, is_torn, mut trace, mut clues, fen, other_result, .. } =
            std::mem::take(self);
        let Some(line) = line else { return Ok(()) };
        if is_torn {
            return rows.skip(SkipReason::Torn, line);
        } else if let Some(fen) = fen.map(|at| rows.cells[at].as_bytes()) {
            trace.iter_mut().for_each(|trace| trace.extend(fen));
            clues.opening.get_or_insert(Trace::EMPTY).extend(fen);
        }
        if (other_result.is_some() || rows.batch.head.row.cell(RESULT + 1) == MOVETEXT)
            && let Some(at) = rows.column(MOVETEXT)
        {
            rows.cells[at] = other_result.unwrap_or_else(|| rows.cells[RESULT].clone());
        }
        (rows.row.clues, rows.row.trace) = (clues, trace);
        rows.add_cells(line)
    }
}
