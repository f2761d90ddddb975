//! PGN, for any two-seat game: the tags are read, and the moves are only hashed.

mod tags;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::Read;

use rustc_hash::FxBuildHasher;

use self::tags::{Tag, unescape};
use super::condition::Fields;
use super::intake::{Game, Intake};
use super::pairing::Clues;
use super::role::Role;
use super::words::{self, is_any, shown};
use crate::base::error::{Error, Result, bail};
use crate::base::lines::{Line, Lines};
use crate::base::notice::SkipReason;
pub use crate::base::pgn::is_tag;
use crate::base::pgn::{Lexer, MainLine, Piece, Word};
use crate::model::{Cause, End, GameResult, Trace};

pub fn read(text: Box<dyn Read + '_>, intake: &mut Intake) -> Result<()> {
    let mut lines = Lines::new(intake.path, text);
    let mut reader = Reader {
        keeps_all_tags: intake.reading.columns().next().is_some(),
        path_fields: intake.file.fields.clone(),
        ..Reader::default()
    };
    reader.label_tags = [Role::Deal, Role::Task, Role::Run, Role::Step].map(|role| {
        let mut names = intake.file.fields.iter().map(|(name, _)| name.as_str());
        let given = intake.reading.mapping.heading(role);
        given.or(names.find(|name| Role::headed(name) == Some(role))).map(String::from)
    });
    intake.announce("PGN".into());
    while let Some(line) = lines.next()? {
        reader.line(line, intake)?;
    }
    match reader.lexer.open_comment() {
        Some(comment) if comment.holds_tags => Err(intake.at(comment.line, comment.error())),
        _ => reader.end_game(intake),
    }
}

const MOST_TAGS: usize = 100;

#[derive(Default)]
struct Reader {
    /// Where the current game starts, if there is one.
    start: Option<u64>,
    values: [String; Tag::COUNT],
    seen: [bool; Tag::COUNT],
    in_moves: bool,
    torn: bool,
    lexer: Lexer,
    /// Every tag's name and value, if a user has asked for any by name.
    all_tags: Vec<[String; 2]>,
    /// The same, from the file's path.
    path_fields: Vec<(String, String)>,
    /// The tags or parts of the path that give the deal, the task, the run and the step.
    label_tags: [Option<String>; 4],
    keeps_all_tags: bool,
    main_line: MainLine,
    /// A hash of the moves. None until there is one.
    trace: Option<Trace>,
    /// A hash of the moves up to the last that is marked `{book}`.
    book: Option<Trace>,
}

impl Reader {
    fn line(&mut self, line: Line, intake: &mut Intake) -> Result<()> {
        let mut rest = words::trim(line.text);
        if let Some((tag, value)) = tags::usual(rest)
            .filter(|_| self.lexer.open_comment().is_none() && !self.keeps_all_tags)
        {
            self.meet(Some(tag), line, intake)?;
            self.values[tag as usize].push_str(words::trim(value));
            return Ok(());
        }
        while !rest.is_empty() {
            let piece = self.lexer.next(&mut rest, line.number);
            match piece.map_err(|comment| intake.at(comment.line, comment.error()))? {
                Some(Piece::Tag { name, value }) => self.tag(name, value, line, intake)?,
                Some(Piece::Movetext(moves)) => self.moves(moves),
                Some(Piece::Comment(text)) if text.trim_ascii_start().starts_with("book") => {
                    self.book = self.trace;
                }
                Some(Piece::Comment(_)) | None => {}
            }
        }
        Ok(())
    }

    fn tag(
        &mut self,
        name: &str,
        value: Option<&str>,
        line: Line,
        intake: &mut Intake,
    ) -> Result<()> {
        let tag = Tag::named(name);
        if value.is_none() && line.ended {
            let Some(_) = tag else { return Ok(()) };
            let message = format!("can't read this tag; write it as [{name} \"...\"]");
            return Err(intake.at(line.number, Error::new(message)));
        }
        self.meet(tag, line, intake)?;
        let Some(value) = value else {
            self.torn = true;
            return Ok(());
        };
        if let Some(tag) = tag {
            unescape(words::trim(value), &mut self.values[tag as usize]);
        }
        if self.keeps_all_tags && self.all_tags.len() < MOST_TAGS {
            self.all_tags.push([name.to_owned(), words::trim(value).to_owned()]);
        }
        Ok(())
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

    fn moves(&mut self, mut text: &str) {
        self.in_moves = true;
        while let Some(word) = self.main_line.next(&mut text) {
            if let Word::Move(played) = word {
                let trace = self.trace.get_or_insert(Trace::EMPTY);
                trace.extend(played.as_bytes());
                trace.extend(b" ");
            }
        }
    }

    fn end_game(&mut self, intake: &mut Intake) -> Result<()> {
        match self.start.take() {
            Some(line) if self.torn => intake.skip_game(SkipReason::Torn, line),
            Some(line) if intake.admits(self) => self.add_game(line, intake)?,
            _ => {}
        }
        self.values.iter_mut().for_each(String::clear);
        self.all_tags.clear();
        self.seen = [false; Tag::COUNT];
        self.in_moves = false;
        self.main_line = MainLine::default();
        self.trace = None;
        self.book = None;
        Ok(())
    }

    fn add_game(&self, line: u64, intake: &mut Intake) -> Result<()> {
        let value = |tag: Tag| self.values[tag as usize].as_str();
        if [Tag::White, Tag::Black].into_iter().any(|seat| matches!(value(seat), "" | "?")) {
            intake.skip_game(SkipReason::Nameless, line);
            return Ok(());
        }
        let score = score(value(Tag::Result)).map_err(|error| intake.at(line, error))?;
        // A draw after a flag fell is nobody's loss.
        let cause = cause(value(Tag::Termination)).filter(|_| score != Some(0.5));
        let cause = cause.or(words::is_walkover(value(Tag::Result)).then_some(Cause::Crash));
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
            result.trace = self.trace;
            result.trace.iter_mut().for_each(|trace| trace.extend(value(Tag::Fen).as_bytes()));
        }
        let [deal, task, run, step] = self
            .label_tags
            .each_ref()
            .map(|name| name.as_ref().map(|name| self.named(name).unwrap_or("")));
        let game = Game {
            line,
            id: None,
            names: &[value(Tag::White), value(Tag::Black)],
            exact_names: false,
            deal: deal.unwrap_or(value(Tag::Deal)),
            task: task.unwrap_or(""),
            run: run.unwrap_or(""),
            step: step.and_then(words::number),
            clues,
            fields: self,
        };
        intake.add(&game, result.as_mut())
    }

    fn named(&self, name: &str) -> Option<&str> {
        let tag = self.all_tags.iter().find(|[known, _]| known.eq_ignore_ascii_case(name));
        let of_path =
            || self.path_fields.iter().find(|field| field.0 == name).map(|field| &field.1);
        tag.map(|[_, value]| value).or_else(of_path).map(String::as_str)
    }
}

impl Fields for Reader {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        self.named(name).map(Cow::from)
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
