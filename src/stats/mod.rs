//! Results in, numbers out. Nothing here does I/O or knows a game.
//!
//! There are three rankings: [`rank_solo`], [`rank_by_wins`] and [`rank_by_score`]. The first and
//! the last rest on `means`, and the second on `ratings`. `sequential` has the tests of the gate.
//!
//! `docs/rankings.md` explains the methods. Agents are taken in the order of their names and games
//! in the order of their deals, so that even the last digit is the same however the rows came.

pub mod adaptive;
mod by_score;
mod by_wins;
mod cells;
mod comparisons;
mod cycles;
#[allow(dead_code)]
mod difference;
mod fit;
mod groups;
mod hessian;
mod intervals;
mod means;
mod places;
mod placing;
mod ratings;
mod repeats;
mod sandwich;
mod scatter;
mod seats;
pub mod sequential;
#[cfg(test)]
mod simulation;
mod solo;
mod standing;
pub mod suite;
mod symmetric;
mod tails;
#[cfg(test)]
pub mod tests;
pub mod trend;
mod zeros;

pub use by_score::{disagreement, rank_by_score};
pub use by_wins::rank_by_wins;
#[allow(unused_imports)]
pub use difference::{Difference, Estimate, LEVEL, Separation};
pub use intervals::{Interval, t_interval, t_quantile, wilson, z_for};
pub use seats::{FirstSeat, SeatAdvantage};
pub use solo::rank_solo;
pub use standing::{Bound, Kind, Pair, Record, Standing, TileRate};
pub use tails::is_heavy_tailed;
pub use zeros::Zeros;

/// Standings and what stands behind them. A `usize` here is an index into `standings`.
#[derive(Debug, Default)]
pub struct Ranking {
    pub games: u64,
    /// The most seats of any game.
    pub seats: usize,
    pub standings: Vec<Standing>,
    pub pairs: Vec<Pair>,
    /// Solo or by score: each standing's mean on each deal, in the order of the deals.
    pub observations: Vec<Vec<crate::model::Score>>,
    /// Each agent against the next one down, where they can be compared.
    pub steps: Vec<Option<Difference>>,
    /// Whether the first agent is separated from each one; none where they can't be compared.
    pub behind_leader: Vec<Option<bool>>,
    pub repeats: Vec<Repeat>,
    pub capped: u64,
    pub first_seat: Option<FirstSeat>,
    pub by_seat: Vec<SeatAdvantage>,
    /// The deals that pairings share, if they are few.
    pub few_deals: Option<usize>,
    pub cycles: cycles::Cycles,
    pub heavy_tails: Vec<usize>,
    /// Agents whose mean on every deal is the same.
    pub constant: Vec<usize>,
    /// Agents with scores that may stand for a wrong answer.
    pub zeros: Vec<(usize, Zeros)>,
    /// Two agents that the other of wins and score puts the other way round.
    pub disagreement: Option<[usize; 2]>,
}

/// An agent or a pairing that played the same few deals over and over.
#[derive(Debug)]
pub struct Repeat {
    pub agent: usize,
    pub opponent: Option<usize>,
    pub distinct: u64,
    pub deals: u64,
    pub games: u64,
}

impl Repeat {
    fn new(agent: usize, opponent: Option<usize>, repeats: &repeats::Repeats, games: u64) -> Self {
        let distinct = repeats.distinct as u64;
        Self { agent, opponent, distinct, deals: repeats.deals as u64, games }
    }
}
