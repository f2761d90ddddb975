//! The text panel beside the board.

use std::time::Duration;

use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use topseed_games::blocks::Piece;
use topseed_games::{Look, Picture, Turn};

use super::record::ThinkingTime;
use super::text::printable;
use super::{GameRecord, board};
use crate::base::format::{clip, count, duration, short};
use crate::play::Session;

/// A forfeit's note can hold a whole traceback.
const LONGEST_NOTICE: usize = 160;

/// The game after so many moves.
pub fn describe(
    record: &GameRecord,
    moves: usize,
    speed: Option<String>,
    picture: &Picture,
    notices: &[String],
) -> Vec<Line<'static>> {
    let (game, deal) = record.title.split_once(", ").unwrap_or((&record.title, ""));
    let mut lines = vec![printable(game).bold().into(), printable(deal).dim().into()];
    lines.push(Line::default());
    let step = record.step(moves);
    lines.extend(if record.names.len() > 2 {
        seats_in_brief(record, moves)
    } else {
        seats_in_full(record, moves, picture.look)
    });
    let total = record.ending.as_ref().filter(|_| moves < record.moves());
    let total = total.map_or(String::new(), |_| format!(" of {}", count(record.moves() as u64)));
    lines.push(fact("move", &(count(moves as u64) + &total)));
    if step.seat.is_some() {
        // Outside a solo game, chance is rare enough to be news.
        let told = if record.names.len() == 1 { 1 } else { step.seen.len().min(2) };
        let source = record.openings.source(moves as u32).map(|source| format!(" ({source})"));
        lines.push(fact("last", &(step.seen[..told].join(": ") + &source.unwrap_or_default())));
    }
    lines.extend(moves.checked_sub(1).into_iter().flat_map(|index| notes(record, index)));
    lines.extend(speed.map(|speed| fact("speed", &speed)));
    lines.extend(caption(picture));
    lines.push(Line::default());
    let notices = notices.iter().map(|notice| printable(&clip(notice, LONGEST_NOTICE)));
    lines.extend(notices.map(|notice| notice.bold().fg(Color::Yellow).into()));
    lines
}

fn fact(label: &str, value: &str) -> Line<'static> {
    Line::from(vec![printable(&format!("{label:<6}")).dim(), printable(value)])
}

/// Each seat with its piece and its times, and then the scores.
fn seats_in_full(record: &GameRecord, moves: usize, look: Look) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (seat, name) in record.names.iter().enumerate() {
        let piece = record.pieces[seat].as_ref().map(|cell| board::badge(look, cell));
        lines.push(piece.into_iter().chain([printable(&clip(name, 40)).bold()]).collect());
        lines.extend(times(record.step(moves).clocks[seat]));
    }
    lines.push(Line::default());
    lines.extend(scores(record.after(moves)).map(|scores| fact("score", &scores.join(" : "))));
    lines
}

/// A line for each seat, with its score, and then the times of the one that moved last.
fn seats_in_brief(record: &GameRecord, moves: usize) -> Vec<Line<'static>> {
    let scores = scores(record.after(moves));
    let mut lines = Vec::new();
    for (seat, name) in record.names.iter().enumerate() {
        let score = scores.as_ref().map_or(String::new(), |scores| format!(": {}", scores[seat]));
        let number = format!("{:<3}", seat + 1).dim();
        lines.push(Line::from(vec![number, printable(&clip(name, 16)).bold(), score.into()]));
    }
    lines.push(Line::default());
    let step = record.step(moves);
    lines.extend(step.seat.into_iter().flat_map(|seat| times(step.clocks[seat])));
    lines
}

/// Each seat's score, unless it says nothing or may not be seen.
fn scores(position: &dyn Session) -> Option<Vec<String>> {
    let scores = position.scores();
    // Most games of several seats score 0.5 or 0 each until they are decided.
    let is_undecided = scores.len() > 1
        && [0.5, 0.0].iter().any(|level| scores.iter().all(|score| score == level));
    let is_secret = position.is_veiled() && position.turn() != Turn::Over;
    (!is_undecided && !is_secret).then(|| scores.into_iter().map(short).collect())
}

/// What the agent said about a move.
fn notes(record: &GameRecord, index: usize) -> Vec<Line<'static>> {
    let Some(note) = record.notes.get(index) else { return Vec::new() };
    let mark = if record.largest_swing == Some(index) { " (largest swing)" } else { "" };
    let mut lines = Vec::from_iter(note.eval.map(|eval| fact("eval", &(short(eval) + mark))));
    lines.extend(note.depth.map(|depth| fact("depth", &depth.to_string())));
    lines.extend(
        note.counts.iter().map(|(name, &amount)| fact(&format!("{name} "), &short(amount))),
    );
    lines.extend((!note.note.is_empty()).then(|| fact("note", &clip(&note.note, LONGEST_NOTICE))));
    lines
}

fn times(clock: ThinkingTime) -> Vec<Line<'static>> {
    let words = |time: Duration| duration(time.as_secs_f64() * 1e6);
    let Some(mean) = clock.total.checked_div(clock.moves) else { return Vec::new() };
    vec![fact("time", &words(clock.last)), fact("mean", &words(mean))]
}

/// A picture with no cells shows its caption in place of the board.
fn caption(picture: &Picture) -> Vec<Line<'static>> {
    if picture.cells.is_empty() || picture.caption.is_empty() {
        return Vec::new();
    }
    if picture.look != Look::Blocks {
        return picture.caption.lines().map(|line| printable(line).into()).collect();
    }
    let (mut lines, mut next) = (Vec::new(), Vec::new());
    for part in picture.caption.split(", ") {
        match part.split_once(' ') {
            Some(("next", letter)) => next = preview(letter),
            Some((label @ ("piece" | "level" | "lines"), value)) => lines.push(fact(label, value)),
            _ => lines.push(printable(part).into()),
        }
    }
    [lines, next].concat()
}

/// The piece of this letter, lying flat.
fn preview(letter: &str) -> Vec<Line<'static>> {
    let piece = Piece::ALL.into_iter().find(|piece| piece.to_string() == letter);
    let is_flat = |squares: &[(usize, usize); 4]| squares.iter().all(|&(_, row)| row < 2);
    let squares = piece.and_then(|piece| (0..4).filter_map(|at| piece.squares(at)).find(is_flat));
    let colour = piece.map_or(Color::Reset, |piece| board::block_colour(piece as u8 + 1));
    let line = |row, label: &str| {
        let is_filled = |column| squares.is_some_and(|squares| squares.contains(&(column, row)));
        let drawn: String =
            (0..4).map(|column| if is_filled(column) { "██" } else { "  " }).collect();
        Line::from(vec![format!("{label:<6}").dim(), drawn.fg(colour)])
    };
    vec![Line::default(), line(1, "next"), line(0, "")]
}
