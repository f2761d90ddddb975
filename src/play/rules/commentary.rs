//! Describing a game's moves and its result in words.

use std::borrow::Borrow;
use std::fmt::Write;

use serde::Serialize;
use topseed_games::Turn;

use super::Session;
use crate::base::format::{one_line, plural, short};
use crate::base::limits::NOTED_MOVES;
use crate::model::{End, GameResult, Measure, MoveNote, largest_swing};

/// The first moves of a game, which no agent chose: the book's, and then random ones.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Openings {
    pub book: u32,
    pub random: u32,
}

impl Openings {
    /// Where a move came from, if not from an agent. Moves count from 1.
    pub fn source(self, number: u32) -> Option<&'static str> {
        match number.checked_sub(self.book) {
            None | Some(0) => Some("book"),
            Some(later) => (later <= self.random).then_some("random"),
        }
    }
}

/// The lines on each token, with the board whenever a seat is to move or the game has ended. They
/// come one token at a time, since a long game's boards would not fit in memory.
pub fn moves<'a>(
    mut session: Box<dyn Session>,
    tokens: impl IntoIterator<Item = &'a str>,
    names: &[String],
    openings: Openings,
    notes: &[MoveNote],
) -> impl Iterator<Item = Result<String, String>> {
    let swing = largest_swing(notes);
    let mut moves = 0;
    let mut tokens = tokens.into_iter().peekable();
    std::iter::from_fn(move || {
        let token = tokens.next()?;
        let mut text = if session.is_position(token) {
            format!("from the book: {}", token.replace('_', " "))
        } else if let Turn::Seat(seat) = session.turn() {
            moves += 1;
            match openings.source(moves) {
                Some(source) => format!("{moves}. {source} opening: {token}"),
                None => {
                    let said = remarks(notes, moves as usize - 1, swing);
                    format!("{moves}. {} plays {token}{said}", names[seat])
                }
            }
        } else {
            format!("chance: {token}")
        };
        if let Err(cause) = session.apply(token) {
            return Some(Err(cause));
        }
        if session.turn() != Turn::Chance || tokens.peek().is_none() {
            let shot = session.still();
            let _ = write!(text, "\n{}", shot.picture);
            if let [score] = shot.scores[..] {
                let _ = writeln!(text, "score {score}");
            }
        }
        Some(Ok(text))
    })
}

/// What follows a move: its figures in brackets, and its note on lines of its own.
pub fn remarks(notes: &[MoveNote], index: usize, swing: Option<usize>) -> String {
    let Some(note) = notes.get(index).filter(|note| note.is_said()) else { return String::new() };
    let lines = note.note.lines().map(|line| format!("\n   | {}", one_line(line)));
    format!(" ({}){}", figures(note, swing == Some(index)), lines.collect::<String>())
}

/// A move's eval, depth and counts, on one line. Its time would make the text of equal games differ.
fn figures(note: &MoveNote, is_largest_swing: bool) -> String {
    let known = [
        note.eval.map(|eval| format!("eval {}", short(eval))),
        note.depth.map(|depth| format!("depth {depth}")),
    ];
    let counts =
        note.counts.iter().map(|(name, &amount)| format!("{} {}", one_line(name), short(amount)));
    let mark = is_largest_swing.then(|| "the largest swing".to_owned());
    Vec::from_iter(known.into_iter().flatten().chain(counts).chain(mark)).join(", ")
}

/// A note with only the seat for each move of a game.
pub fn bare_notes(mut session: Box<dyn Session>, tokens: &[&str]) -> Vec<MoveNote> {
    let turns = tokens.iter().map_while(|token| {
        let turn = Some(session.turn()).filter(|_| !session.is_position(token));
        session.apply(token).ok().map(|()| turn)
    });
    let note = |turn| {
        if let Some(Turn::Seat(seat)) = turn {
            Some(MoveNote { seat, ..MoveNote::default() })
        } else {
            None
        }
    };
    turns.filter_map(note).take(NOTED_MOVES).collect()
}

/// Each seat's name. One that several seats have gets the seat's number, from 1.
pub fn seat_names(agents: &[&str]) -> Vec<String> {
    let name = |(agent, number): (&&str, usize)| match agents.iter().filter(|a| *a == agent).count()
    {
        1 => agent.to_string(),
        _ => format!("{agent} {number}"),
    };
    agents.iter().zip(1..).map(name).collect()
}

/// Who plays, in seat order.
pub fn players(names: &[impl Borrow<str>]) -> String {
    names.join(if names.len() == 2 { " against " } else { ", " })
}

/// The result. `note` says why an agent forfeited.
pub fn ending(game: &GameResult, names: &[String], note: Option<String>) -> String {
    let result = match game.is_solo() || game.measure == Measure::Shared {
        true => format!("Final score {}", game.seats[0].score),
        false => winners(game, names) + &scores(game),
    };
    let how = match game.end() {
        End::Over => String::new(),
        End::Cap => ", stopped by max_moves".into(),
        End::Forfeit(cause) => {
            format!(": {}", note.unwrap_or_else(|| format!("a forfeit by {}", cause.name())))
        }
    };
    format!("{result} after {}{how}", plural(game.moves.unwrap_or(0).into(), "move"))
}

/// Whether a game has a result that its rules don't give it.
pub fn was_adjudicated(game: &GameResult, mut session: Box<dyn Session>, tokens: &[&str]) -> bool {
    game.end() == End::Over
        && tokens.iter().all(|token| session.apply(token).is_ok())
        && session.turn() != Turn::Over
}

fn winners(game: &GameResult, names: &[String]) -> String {
    let seats = 0..names.len();
    let best = seats.clone().map(|seat| game.value(seat)).fold(0.0, f64::max);
    let first = seats.filter(|&seat| game.value(seat) == best);
    match first.map(|seat| names[seat].as_str()).collect::<Vec<_>>()[..] {
        [winner] => format!("{winner} wins"),
        ref level if level.len() == names.len() => "A draw".into(),
        ref level => format!("{} share first place", level.join(", ")),
    }
}

fn scores(game: &GameResult) -> String {
    if !game.has_telling_scores() || game.end() != End::Over {
        return String::new();
    }
    let scores: Vec<_> = game.seats.iter().map(|seat| seat.score.to_string()).collect();
    format!(" ({})", scores.join(" : "))
}
