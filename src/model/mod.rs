//! What every stage after the runner works on: finished games, wherever they were played.
//!
//! Rows are streamed, never collected, so that each consumer keeps only what it needs.

mod roster;
mod row;
pub mod schedule;
mod tally;
mod variety;

pub use roster::Roster;
pub use row::{AgentId, Cause, End, Row, Trace, points};
pub use tally::{Dealt, Duel, Metric, Pairing, Results, Scores};
pub use variety::Variety;

/// How solo scores are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scoring {
    pub lower_is_better: bool,
    /// Each score counts as a share of the best on its deal.
    pub relative: bool,
}

impl Scoring {
    /// 1 where more is better, as it always is of a share; else -1.
    pub fn sign(self) -> f64 {
        if self.lower_is_better && !self.relative { -1.0 } else { 1.0 }
    }
}

/// What an agent spent on its moves, in total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub moves: u64,
    pub nanos: u64,
    /// Simulations, playouts or nodes.
    pub work: u64,
}

impl Effort {
    pub fn micros_per_move(self) -> f64 {
        self.nanos as f64 / 1e3 / self.moves.max(1) as f64
    }
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.work = self.work.saturating_add(other.work);
    }
}
