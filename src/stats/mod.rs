//! The statistics. Nothing here does I/O or knows a game.
//!
//! [`rank`] makes one of three rankings: `solo`, `by_wins` or `by_score`. The first and the last rest
//! on `means`, and the second on `ratings`. `sequential` has the tests of the gate.
//!
//! `docs/methods.md` explains the methods. Agents are taken in the order of their names and games
//! in the order of their deals, so that even the last digit is the same however the rows came.

pub mod adaptive;
mod by_score;
mod by_wins;
mod cells;
mod comparisons;
mod cross_play;
mod cycles;
mod difference;
mod fit;
mod groups;
mod hessian;
mod intervals;
mod least_squares;
mod means;
mod places;
mod placing;
mod rank;
mod ranking;
mod ratings;
mod repeats;
mod sample;
mod sandwich;
mod scatter;
mod seat_model;
mod seats;
pub mod sequential;
mod shared_scores;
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
mod uneven_deals;
mod uneven_tables;
mod worker_sample;
pub mod workers;
mod zeros;

pub use comparisons::is_always_listed;
pub use cross_play::CrossPlay;
pub use difference::{Difference, Estimate, LEVEL, Separation};
pub use intervals::{Interval, t_interval, t_quantile, wilson, z_for};
pub use rank::{RankOptions, rank};
pub use ranking::Ranking;
pub use seats::{FirstSeat, SeatAdvantage};
pub use shared_scores::SharedScores;
pub use standing::{Bound, Kind, Pair, Record, Standing, TileRate};
pub use tails::{is_heavy_tailed, is_skewed, widened_for_skew};
pub use zeros::ZeroScoreCounts;
