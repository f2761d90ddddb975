//! The types that every stage shares: games to be played, finished games, and what they are worth.
//!
//! Results are streamed, never collected, so that each consumer keeps only what it needs.

mod counts;
mod games_by_id;
mod move_note;
mod objective;
mod placement;
mod prices;
mod result;
mod roster;
pub mod schedule;
pub mod scoring;
mod tally;
mod trace;
mod variety;
mod workers;

pub use self::workers::WorkerTotals;
pub use counts::{Counts, SeatCount};
pub use games_by_id::GamesById;
pub use move_note::{LEAST_MATE, MoveNote, largest_swing, read_notes};
pub use objective::{Objective, RankBy, Scoring, ValueKind};
pub use prices::Prices;
pub use result::{AgentId, BySeat, Cause, End, GameResult, Measure, SeatResult, Seating};
pub use roster::Roster;
pub use scoring::points;
pub use tally::{
    Fingerprint, Metric, Results, Score, SoloGames, TalliedDeal, TalliedGame, TalliedSeat,
    VersusGames,
};
pub use trace::Trace;
pub use variety::{DistinctGames, VarietySource};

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
