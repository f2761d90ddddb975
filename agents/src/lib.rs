//! The [`Agent`] trait and the built-in agents. This crate does no I/O and starts no threads.
//!
//! Each agent is built from a game and its [`Options`](topseed_games::Options), and a tournament
//! clones it for every game. The searches are written once and name no game.

mod agent;
mod budget;
mod clock;
mod context;
mod guesses;
mod heuristic;
mod judge;
mod lookahead;
mod mcts;
mod montecarlo;
mod notes;
mod simple;
mod teams;

pub use agent::{Agent, Cause, Event, Fault};
pub use clock::Clock;
pub use context::Context;
pub use heuristic::Heuristic;
pub use lookahead::Lookahead;
pub use mcts::Mcts;
pub use montecarlo::MonteCarlo;
pub use notes::{Notes, Number};
pub use simple::{Greedy, Random};

/// The starter bots that `topseed init` writes.
#[doc(hidden)]
pub mod starters {
    pub const PYTHON: &str = include_str!("../bots/bot.py");
    pub const JAVASCRIPT: &str = include_str!("../bots/bot.js");
}
