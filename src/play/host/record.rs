//! A hosted game's record: what the viewer shows at each step, since topseed doesn't know the
//! rules.
//!
//! It is stored as JSON objects with spaces between them, so that a part of it can still be read.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use topseed_agents::Notes;
use topseed_games::Picture;
use topseed_games::tokens::Snapshot;

use crate::model::{GameResult, MoveNote, read_notes};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RecordStep {
    /// None for chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    seat: Option<usize>,
    /// Empty for the position at the start.
    #[serde(rename = "move", skip_serializing_if = "String::is_empty")]
    token: String,
    /// The position after the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<String>,
}

/// A reply's `record` in its stored form, and a note for each move of a seat if any step has one.
/// What can't be shown is left out, and doesn't affect the result.
pub fn read(record: &Value, seats: usize) -> (Option<String>, Vec<MoveNote>) {
    let mut texts = Vec::new();
    let mut moves = Vec::new();
    let mut next_seat = 0;
    for written in record.as_array().into_iter().flatten() {
        let token = token(if written.is_object() { &written["move"] } else { written });
        let seat = match written.get("seat") {
            Some(seat) => seat.as_u64().map(|seat| seat as usize % seats),
            None => (!token.is_empty()).then_some(next_seat),
        };
        next_seat = seat.map_or(next_seat, |seat| (seat + 1) % seats);
        moves.extend(seat.filter(|_| !token.is_empty()).map(|seat| move_note(seat, written)));
        let picture = written["picture"].as_str().map(String::from);
        texts.extend(serde_json::to_string(&RecordStep { seat, token, picture }).ok());
    }
    if !moves.iter().any(MoveNote::is_said) {
        moves.clear();
    }
    ((!texts.is_empty()).then(|| texts.join(" ")), moves)
}

pub fn move_note(seat: usize, step: &Value) -> MoveNote {
    let mut notes = Notes::default();
    step.as_object().into_iter().for_each(|step| read_notes(step, &mut notes));
    MoveNote { ms: step["ms"].as_f64().filter(|ms| *ms >= 0.0), ..MoveNote::new(seat, notes) }
}

fn token(written: &Value) -> String {
    match written {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn steps(text: &str) -> impl Iterator<Item = RecordStep> {
    serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok)
}

/// What the viewer shows, from the start of the game.
pub fn shots(text: &str, game: &GameResult) -> Vec<Snapshot> {
    let mut steps = steps(text).peekable();
    let start = steps.next_if(|step| step.token.is_empty()).unwrap_or_default();
    let mut picture = String::new();
    let mut shots = Vec::new();
    for step in [start].into_iter().chain(steps) {
        picture = step.picture.unwrap_or(picture);
        let seat = step.seat.filter(|&seat| seat < game.seats.len());
        shots.push(Snapshot::new(step.token, seat, Picture::text(&picture)));
    }
    if let Some(last) = shots.last_mut() {
        last.scores = game.seats.iter().map(|seat| seat.score).collect();
    }
    shots
}

/// The game as plain text. `names` are by seat.
pub fn commentary(text: &str, names: &[String]) -> String {
    let mut lines = String::new();
    for RecordStep { seat, token, picture } in steps(text) {
        let _ = match seat.and_then(|seat| names.get(seat)) {
            _ if token.is_empty() => Ok(()),
            Some(name) => writeln!(lines, "{name} plays {token}"),
            None => writeln!(lines, "chance: {token}"),
        };
        if let Some(picture) = picture {
            let _ = writeln!(lines, "{}\n", picture.trim_end());
        }
    }
    lines
}
