//! Battle mode: the random effects of an attack.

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
pub struct BattleChance(AttackEffect);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AttackEffect {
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
const ATTACKS: [(AttackEffect, f64); 8] = [
    (AttackEffect::FillMine, 2.0),
    (AttackEffect::FillTheirs, 2.0),
    (AttackEffect::Corners, 4.0),
    (AttackEffect::Edges, 4.0),
    (AttackEffect::Swap, 7.0),
    (AttackEffect::Centre, 7.0),
    (AttackEffect::Scramble, 7.0),
    (AttackEffect::Wipe, 7.0),
];

impl BattleChance {
    /// The cells of a scramble need no words of their own.
    pub(super) fn in_words(self) -> &'static str {
        match self.0 {
            AttackEffect::FillMine => "the attack took every open cell",
            AttackEffect::FillTheirs => {
                "the attack backfired, and gave every open cell to the opponent"
            }
            AttackEffect::Corners => "the attack took the four corners",
            AttackEffect::Edges => "the attack took the four edges",
            AttackEffect::Swap => "the attack swapped the two sides' marks",
            AttackEffect::Centre => "the attack took the centre",
            AttackEffect::Scramble => "the attack scrambled the board",
            AttackEffect::Wipe => "the attack wiped the board",
            AttackEffect::Fill { .. } => "",
        }
    }
}

impl fmt::Display for BattleChance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            AttackEffect::FillMine => "fill-mine",
            AttackEffect::FillTheirs => "fill-theirs",
            AttackEffect::Corners => "corners",
            AttackEffect::Edges => "edges",
            AttackEffect::Swap => "swap",
            AttackEffect::Centre => "centre",
            AttackEffect::Scramble => "scramble",
            AttackEffect::Wipe => "wipe",
            AttackEffect::Fill { cell, owner } => {
                return write!(f, "{}@{cell}", notation::letter(owner.map(usize::from)));
            }
        })
    }
}

pub(super) fn outcomes(state: &State, out: &mut Vec<(BattleChance, f64)>) {
    match state.pending {
        Some(Pending::Attack) => {
            out.extend(ATTACKS.map(|(effect, weight)| (BattleChance(effect), weight / 40.0)));
        }
        Some(Pending::Scramble(cell)) => out.extend(
            [Some(0), Some(1), None]
                .map(|owner| (BattleChance(AttackEffect::Fill { cell, owner }), 1.0 / 3.0)),
        ),
        None => {}
    }
}

pub(super) fn resolve(state: &mut State, BattleChance(effect): BattleChance) {
    let State { mover: mine, waiter: theirs, .. } = *state;
    let take = |cells: u16| (mine | cells, theirs & !cells);
    (state.mover, state.waiter) = match effect {
        AttackEffect::FillMine => take(state.open()),
        AttackEffect::FillTheirs => (mine, theirs | state.open()),
        AttackEffect::Corners => take(CORNERS),
        AttackEffect::Edges => take(EDGES),
        AttackEffect::Centre => take(CENTRE),
        AttackEffect::Swap => (theirs, mine),
        AttackEffect::Scramble | AttackEffect::Wipe => (0, 0),
        AttackEffect::Fill { owner: None, .. } => (mine, theirs),
        AttackEffect::Fill { cell, owner: Some(seat) } if seat == state.seat => take(1 << cell),
        AttackEffect::Fill { cell, .. } => (mine, theirs | 1 << cell),
    };
    state.pending = match effect {
        AttackEffect::Scramble => Some(Pending::Scramble(0)),
        AttackEffect::Fill { cell: cell @ 0..8, .. } => Some(Pending::Scramble(cell + 1)),
        _ => None,
    };
    if state.pending.is_none() {
        state.pass();
    }
}
