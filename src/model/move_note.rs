//! The annotations of a recorded move: its eval, depth, time, note and counts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use topseed_agents::Notes;

use crate::base::secrets;

/// An eval of this size or more may be a proven win or loss, and not on the scale of the others.
pub const LEAST_MATE: f64 = 9_000.0;

/// The annotations of one move. A game has one for each move of a seat, in order. A book move's has
/// only its seat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MoveNote {
    pub seat: usize,
    /// From the mover's side, on its own scale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub counts: BTreeMap<String, f64>,
}

impl MoveNote {
    #[inline]
    pub fn new(seat: usize, notes: Notes) -> Self {
        let Notes { eval, depth, note, counts, .. } = notes;
        let note = if note.is_empty() { note } else { secrets::scrub(&note) };
        Self { seat, eval, depth, ms: None, note, counts: counts.into_iter().collect() }
    }

    /// Whether the agent said anything.
    pub fn is_said(&self) -> bool {
        self.eval.is_some()
            || self.depth.is_some()
            || !self.note.is_empty()
            || !self.counts.is_empty()
    }
}

/// Adds the `eval`, `depth`, `note` and `counts` of a bot's reply, or of a step of a host's record.
/// A value of another type is ignored, since a bot may mean something else by the same key.
pub fn read_notes(reply: &Map<String, Value>, notes: &mut Notes) {
    notes.eval = reply.get("eval").and_then(Value::as_f64);
    notes.depth = reply.get("depth").and_then(|depth| depth.as_u64()?.try_into().ok());
    match reply.get("note") {
        None | Some(Value::Null) => {}
        Some(Value::String(text)) => notes.add_note(text),
        Some(other) => notes.add_note(&other.to_string()),
    }
    for (name, amount) in reply.get("counts").and_then(Value::as_object).into_iter().flatten() {
        notes.add_count(name, amount.as_f64().unwrap_or(f64::NAN));
    }
}

/// The move whose eval differs most from its seat's previous eval: the game's turning point.
///
/// Each seat's evals are compressed on their own scale. So different agents can be compared, and a
/// step from a lost position to a forced mate counts for little.
pub fn largest_swing(moves: &[MoveNote]) -> Option<usize> {
    let seats = BTreeSet::from_iter(moves.iter().map(|note| note.seat));
    let is_solo = *seats.last()? == 0;
    let swings = seats.into_iter().flat_map(|seat| {
        let own = moves.iter().enumerate().filter(|(_, note)| note.seat == seat);
        let evals: Vec<_> = own.filter_map(|(index, note)| Some((index, note.eval?))).collect();
        let squash = squasher(&evals, is_solo);
        let swing =
            |pair: &[(usize, f64)]| (pair[1].0, (squash(pair[1].1) - squash(pair[0].1)).abs());
        evals.windows(2).map(swing).collect::<Vec<_>>()
    });
    let earliest_largest =
        |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0));
    swings.filter(|&(_, swing)| swing > 0.0).max_by(earliest_largest).map(|(index, _)| index)
}

/// A solo game is never decided, so its evals stay as they are.
fn squasher(evals: &[(usize, f64)], is_solo: bool) -> impl Fn(f64) -> f64 + use<> {
    /// In pawns, where there are mates.
    const CLEAR_LEAD: f64 = 2.0;
    let first = evals.first().map_or(0.0, |&(_, eval)| eval);
    let has_mates =
        first.abs() < LEAST_MATE && evals.iter().any(|(_, eval)| eval.abs() >= LEAST_MATE);
    let ordinary = evals.iter().filter(|(_, eval)| !has_mates || eval.abs() < LEAST_MATE);
    let widest = ordinary.map(|(_, eval)| (eval - first).abs()).fold(0.0, f64::max);
    let scale = (widest / 2.0).max(if has_mates { CLEAR_LEAD } else { f64::MIN_POSITIVE });
    move |eval| if is_solo { eval } else { ((eval - first) / scale).tanh() }
}

#[test]
fn the_turning_point_is_where_the_game_was_lost_and_not_the_mate() {
    let swing = |evals: &[f64]| {
        let of_move = |&eval: &f64| {
            [(0, Some(eval)), (1, None)].map(|(seat, eval)| MoveNote {
                seat,
                eval,
                ..MoveNote::default()
            })
        };
        largest_swing(&Vec::from_iter(evals.iter().flat_map(of_move))).map(|index| index / 2)
    };
    assert_eq!(swing(&[0.2, 0.4, 0.1, -3.0, -4.0, -5.0, -9.0, -12.0, -9994.0, -9996.0]), Some(3));
    assert_eq!(swing(&[0.2, 0.3, 0.1, -9998.0]), Some(3));
    assert_eq!(swing(&[0.5, 0.55, 0.5, 0.1, 0.05, 0.0]), Some(3));
    assert_eq!(swing(&[0.5, 0.5]), None);
}
