//! What chance does to the board after an attack.

use std::fmt;

use super::{CENTRE, CORNERS, EDGES, State};
use crate::notation;

/// The chance event that is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pending {
    Attack,
    /// A scramble, with the next cell to fill.
    Scramble(u8),
}

/// The outcome of a chance event in battle mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome(Effect);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Effect {
    FillMine,
    FillTheirs,
    Corners,
    Edges,
    Swap,
    Centre,
    Scramble,
    Wipe,
    Fill { cell: u8, owner: Option<u8> },
}

/// Each attack with its weight out of 40.
const ATTACKS: [(Effect, f64); 8] = [
    (Effect::FillMine, 2.0),
    (Effect::FillTheirs, 2.0),
    (Effect::Corners, 4.0),
    (Effect::Edges, 4.0),
    (Effect::Swap, 7.0),
    (Effect::Centre, 7.0),
    (Effect::Scramble, 7.0),
    (Effect::Wipe, 7.0),
];

impl Outcome {
    /// The cells of a scramble need no words of their own.
    pub(super) fn in_words(self) -> &'static str {
        match self.0 {
            Effect::FillMine => "the attack took every open cell",
            Effect::FillTheirs => "the attack backfired, and gave every open cell to the opponent",
            Effect::Corners => "the attack took the four corners",
            Effect::Edges => "the attack took the four edges",
            Effect::Swap => "the attack swapped the two sides' marks",
            Effect::Centre => "the attack took the centre",
            Effect::Scramble => "the attack scrambled the board",
            Effect::Wipe => "the attack wiped the board",
            Effect::Fill { .. } => "",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Effect::FillMine => "fill-mine",
            Effect::FillTheirs => "fill-theirs",
            Effect::Corners => "corners",
            Effect::Edges => "edges",
            Effect::Swap => "swap",
            Effect::Centre => "centre",
            Effect::Scramble => "scramble",
            Effect::Wipe => "wipe",
            Effect::Fill { cell, owner } => {
                return write!(f, "{}@{cell}", notation::letter(owner.map(usize::from)));
            }
        })
    }
}

pub(super) fn outcomes(state: &State, out: &mut Vec<(Outcome, f64)>) {
    match state.pending {
        Some(Pending::Attack) => {
            out.extend(ATTACKS.map(|(effect, weight)| (Outcome(effect), weight / 40.0)));
        }
        Some(Pending::Scramble(cell)) => out.extend(
            [Some(0), Some(1), None]
                .map(|owner| (Outcome(Effect::Fill { cell, owner }), 1.0 / 3.0)),
        ),
        None => {}
    }
}

pub(super) fn resolve(state: &mut State, Outcome(effect): Outcome) {
    let State { mover: mine, waiter: theirs, .. } = *state;
    let take = |cells: u16| (mine | cells, theirs & !cells);
    (state.mover, state.waiter) = match effect {
        Effect::FillMine => take(state.open()),
        Effect::FillTheirs => (mine, theirs | state.open()),
        Effect::Corners => take(CORNERS),
        Effect::Edges => take(EDGES),
        Effect::Centre => take(CENTRE),
        Effect::Swap => (theirs, mine),
        Effect::Scramble | Effect::Wipe => (0, 0),
        Effect::Fill { owner: None, .. } => (mine, theirs),
        Effect::Fill { cell, owner: Some(seat) } if seat == state.seat => take(1 << cell),
        Effect::Fill { cell, .. } => (mine, theirs | 1 << cell),
    };
    state.pending = match effect {
        Effect::Scramble => Some(Pending::Scramble(0)),
        Effect::Fill { cell: cell @ 0..8, .. } => Some(Pending::Scramble(cell + 1)),
        _ => None,
    };
    if state.pending.is_none() {
        state.pass();
    }
}
