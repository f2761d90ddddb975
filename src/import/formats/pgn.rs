//! PGN, for any two-seat game, as the table whose headings are its tags. Moves are only hashed.

use super::*;
use crate::base::pgn::{Lexer, MainLine, OpenComment, PgnPart, Word};
use crate::model::Trace;

/// The tags that are known in any letter case, and come once in a game.
const TAGS: &str = "White Black Result FEN Round Opening Event PlyCount Deal Termination";
const RESULT: usize = 2;
const FEN: usize = 3;
/// The column of the result that ends the moves.
const MOVETEXT: &str = "Movetext";

pub fn read(mut lines: Lines, rows: &mut TableWriter) -> Asked<()> {
    let mut lexer = Lexer::default();
    let unclosed = |comment: OpenComment| Question::from(comment.error()).on_line(comment.line);
    rows.table.format = FileFormat::Pgn;
    TAGS.split(' ').take(RESULT + 1).for_each(|tag| rows.set_headed(tag, ""));
    let wants_movetext = rows.table.options.columns().any(|own| own.eq_ignore_ascii_case(MOVETEXT));
    let mut pgn = PgnReader { rows, game: PgnGame::default(), wants_movetext };
    while let Some(line) = lines.next()? {
        let mut rest = words::trim(line.text);
        if let Some((tag, value)) = usual_tag(rest).filter(|_| lexer.open_comment().is_none()) {
            pgn.meet(Some(tag), line)?;
            pgn.rows.set(tag, words::trim(value));
            continue;
        }
        while !rest.is_empty() {
            match lexer.next(&mut rest, line.number).map_err(unclosed)? {
                Some(PgnPart::Tag { name, value }) => pgn.tag(name, value, line)?,
                Some(PgnPart::Movetext(moves)) => pgn.moves(moves, line.number),
                Some(PgnPart::Comment(text)) if text.trim_ascii_start().starts_with("book") => {
                    pgn.game.book = pgn.game.trace;
                }
                Some(PgnPart::Comment(_)) | None => {}
            }
        }
    }
    match lexer.open_comment() {
        Some(comment) if comment.holds_tags => Err(unclosed(comment)),
        _ => pgn.end(),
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

struct PgnReader<'a, 'b> {
    rows: &'a mut TableWriter<'b>,
    game: PgnGame,
    /// Unless a flag names it, that column has only the results that are not the tag's.
    wants_movetext: bool,
}

#[derive(Default)]
struct PgnGame {
    /// Where it starts, once it has a tag.
    line: Option<u64>,
    has_tags: [bool; 10],
    has_moves: bool,
    has_ended: bool,
    main_line: MainLine,
    /// Hashes of the starting position, of the moves, and of those up to the last `{book}`.
    position: Option<Trace>,
    trace: Option<Trace>,
    book: Option<Trace>,
}

impl PgnReader<'_, '_> {
    fn tag(&mut self, name: &str, value: Option<&str>, line: Line) -> Asked<()> {
        let known = TAGS.split(' ').enumerate().find(|(_, tag)| tag.eq_ignore_ascii_case(name));
        let (known, heading) = known.unzip();
        if value.is_none() && line.ended {
            let question = question!("can't read this tag; write it as [{name} \"...\"]");
            return known.map_or(Ok(()), |_| Err(question.on_line(line.number)));
        }
        self.meet(known, line)?;
        self.rows.table.is_unended |= value.is_none();
        let (heading, value) = (heading.unwrap_or(name), value.unwrap_or_default());
        if known == Some(FEN) {
            self.game.position = Trace::from_cell(value.as_bytes());
        }
        // A backslash that escapes nothing stays.
        let plain = value.contains('\\').then(|| value.replace("\\\"", "\"").replace("\\\\", "\\"));
        self.rows.set_headed(heading, plain.as_deref().unwrap_or(value));
        Ok(())
    }

    /// A tag starts a new game if it follows moves, or repeats where there are none.
    #[inline]
    fn meet(&mut self, known: Option<usize>, line: Line) -> Asked<()> {
        if self.game.has_moves || known.is_some_and(|tag| self.game.has_tags[tag]) {
            self.end()?;
        }
        self.game.line.get_or_insert(line.number);
        known.inspect(|&tag| self.game.has_tags[tag] = true);
        Ok(())
    }

    fn result(&self) -> &str {
        self.rows.table.columns[RESULT].cell(self.rows.table.len())
    }

    fn moves(&mut self, mut text: &str, line: u64) {
        self.game.has_moves = true;
        while let Some(word) = self.game.main_line.next(&mut text) {
            match word {
                Word::Move(played) => {
                    let trace =
                        self.game.trace.get_or_insert(self.game.position.unwrap_or(Trace::EMPTY));
                    trace.extend(played.as_bytes());
                    trace.extend(b" ");
                }
                // The moves of another game, which has no tags.
                Word::Result(_) if self.game.has_ended => {
                    self.rows.table.skip(SkipReason::Nameless, line)
                }
                Word::Result(result) if self.game.line.is_some() => {
                    self.game.has_ended = true;
                    if self.result().is_empty() {
                        self.rows.set(RESULT, result);
                    }
                    // Moves have no way to end in a forfeit.
                    let is_forfeit = result == "*" && matches!(self.result(), "+/-" | "-/+");
                    if self.wants_movetext || self.result() != result && !is_forfeit {
                        self.rows.set_headed(MOVETEXT, result);
                    }
                }
                _ => {}
            }
        }
    }

    fn end(&mut self) -> Asked<()> {
        let PgnGame { line, has_ended, position, trace, book, .. } = std::mem::take(&mut self.game);
        let Some(line) = line else { return Ok(()) };
        if self.wants_movetext && !has_ended {
            let result = self.result().to_owned();
            self.rows.set_headed(MOVETEXT, &result);
        }
        for (heading, hash) in [("MoveHash", trace), ("BookHash", book.or(position))] {
            hash.inspect(|hash| self.rows.set_headed(heading, &hash.to_string()));
        }
        self.rows.end_record(line)
    }
}
