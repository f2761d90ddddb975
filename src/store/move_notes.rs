//! The cells of `move-notes.csv` and `counts.csv`.
//!
//! A move is a JSON list, `[seat, eval, depth, ms, note, counts]`, that ends at its last known value.
//! A game's counts are a list of `[seat, name, total]`.

use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::Value;

use crate::model::{Counts, GameResult, MoveNote, SeatCount};

struct NoteAsList<'a>(&'a MoveNote);

impl Serialize for NoteAsList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let MoveNote { seat, eval, depth, ms, note, counts } = self.0;
        let mut list = serializer.serialize_seq(None)?;
        list.serialize_element(seat)?;
        if self.0.is_said() || ms.is_some() {
            list.serialize_element(eval)?;
            list.serialize_element(depth)?;
            list.serialize_element(ms)?;
        }
        if !note.is_empty() || !counts.is_empty() {
            list.serialize_element(note)?;
            list.serialize_element(counts)?;
        }
        list.end()
    }
}

/// None for a game without notes.
pub fn write(moves: &[MoveNote]) -> Option<String> {
    let moves: Vec<_> = moves.iter().map(NoteAsList).collect();
    (!moves.is_empty()).then(|| serde_json::to_string(&moves).ok())?
}

/// A cell that has been damaged has no notes.
pub fn read(cell: &str) -> Vec<MoveNote> {
    let moves: Vec<Value> = serde_json::from_str(cell).unwrap_or_default();
    let notes = moves.into_iter().map(serde_json::from_value::<MoveNote>);
    let notes = notes.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    if notes.iter().all(|note| note.seat < crate::base::limits::SEATS) { notes } else { Vec::new() }
}

/// Adds a game's counts to the totals of its agents. The standings of cross-play are of self-play alone.
pub(super) fn add_counts(totals: &mut [Counts], game: &GameResult, counts: &[SeatCount]) {
    if game.is_cross_play() {
        return;
    }
    for (seat, name, amount) in counts {
        if let Some(seat) = game.seats.get(*seat) {
            totals[usize::from(seat.agent)].add(name, *amount);
        }
    }
}
