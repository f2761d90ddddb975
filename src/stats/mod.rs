//! Results in, numbers out. Nothing here does I/O or knows a game.
//!
//! `docs/rankings.md` explains the methods. Agents are taken in the order of their names and games
//! in the order of their deals, so that even the last digit is the same however the rows came.

mod cells;
mod comparisons;
mod cycles;
mod fit;
mod groups;
mod intervals;
mod sandwich;
mod seats;
pub mod sequential;
mod solo;
mod standing;
#[cfg(test)]
pub mod tests;
mod versus;

pub use comparisons::Gap;
pub use intervals::{Interval, t_interval, t_quantile, wilson};
pub use solo::rank_solo;
pub use standing::{Bound, FirstSeat, Kind, Pair, Record, Standing, TileRate};
pub use versus::rank_versus;

/// Standings and what stands behind them. A `usize` here is an index into `standings`.
#[derive(Debug, Default)]
pub struct Ranking {
    pub games: u64,
    pub standings: Vec<Standing>,
    pub pairs: Vec<Pair>,
    /// Each agent against the next one down, where they can be compared.
    pub steps: Vec<Option<Gap>>,
    /// Whether the first agent is separated from each one; none where they can't be compared.
    pub behind_leader: Vec<Option<bool>>,
    pub repeats: Vec<Repeat>,
    pub capped: u64,
    pub first_seat: Option<FirstSeat>,
    /// The deals that pairings share, if they are too few for the intervals to allow for that.
    pub few_deals: Option<usize>,
    pub cycles: cycles::Cycles,
    /// Games that earned nothing in a relative ranking because their score was not positive.
    pub shareless: u64,
}

/// An agent or a pairing that played the same few games over and over.
#[derive(Debug)]
pub struct Repeat {
    pub agent: usize,
    pub opponent: Option<usize>,
    pub distinct: usize,
    pub games: u64,
}
