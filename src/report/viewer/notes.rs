//! A game's move annotations, as JSON for `render/html/evals.js`.
//!
//! A move is `[seat, eval, depth, ms, note, counts]`, and ends at its last known value.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::format::clip;
use crate::model::{MoveNote, largest_swing};

/// What a move's figures take, at most about.
const BYTES_OF_A_MOVE: usize = 30;
const SHORTEST_NOTE: usize = 40;

#[derive(Default, Serialize)]
pub struct ReplayNotes {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Vec<Value>>,
    /// The index of the move at which an eval changed most.
    #[serde(skip_serializing_if = "Option::is_none")]
    swing: Option<usize>,
    /// Whether some notes are cut short, or left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    are_notes_cut: bool,
}

impl ReplayNotes {
    /// In about `allowance` bytes. Long notes are cut short before any move is left out.
    pub fn new(moves: &[MoveNote], allowance: usize) -> Self {
        if moves.iter().all(|note| !note.is_said() && note.ms.is_none()) {
            return Self::default();
        }
        let room = allowance.saturating_sub(BYTES_OF_A_MOVE * moves.len());
        let fits = |longest: usize| {
            moves.iter().map(|note| note.note.len().min(longest)).sum::<usize>() <= room
        };
        let mut longest = moves.iter().map(|note| note.note.len()).max().unwrap_or(0);
        let mut are_notes_cut = false;
        while longest > SHORTEST_NOTE && !fits(longest) {
            longest = longest * 3 / 4;
            are_notes_cut = true;
        }
        let mut bytes = 0;
        let notes = moves.iter().map(|note| compact(note, longest)).take_while(|note| {
            bytes += json!(note).to_string().len() + 1;
            bytes <= allowance
        });
        let notes: Vec<_> = notes.collect();
        Self {
            are_notes_cut: are_notes_cut || notes.len() < moves.len(),
            notes,
            swing: largest_swing(moves),
        }
    }
}

fn compact(
    MoveNote { seat, eval, depth, ms, note, counts }: &MoveNote,
    longest: usize,
) -> Vec<Value> {
    let rounded = |value: f64| format!("{value:.4e}").parse::<f64>().ok();
    let mut values = vec![
        json!(seat),
        json!(eval.and_then(rounded)),
        json!(depth),
        json!(ms.and_then(rounded)),
        json!((!note.is_empty()).then(|| clip(note, longest))),
        json!((!counts.is_empty()).then_some(counts)),
    ];
    while values.pop_if(|value| value.is_null()).is_some() {}
    values
}

#[test]
fn long_notes_are_cut_short_before_any_move_is_left_out() {
    let long =
        MoveNote { eval: Some(0.123_456_789), note: "x".repeat(5000), ..MoveNote::default() };
    let moves = vec![long; 20];
    assert!(!ReplayNotes::new(&moves, 200_000).are_notes_cut);
    let tight = ReplayNotes::new(&moves, 10_000);
    assert!(tight.are_notes_cut && json!(tight.notes).to_string().len() <= 10_001);
    assert_eq!((tight.notes.len(), &tight.notes[0][1]), (20, &json!(0.12346)));
}
