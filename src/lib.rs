//! Seeded tournaments, rankings, charts and CI gates for game-playing agents.
//!
//! - Run a [`Tournament`] from code and read its [`Summary`].
//! - Gate a change in a test with a [`Check`].
//! - Implement [`Agent`], [`Evaluate`] or [`Game`], add it to a [`Registry`], and call [`Registry::main`] to get
//!   the whole command line for it.
//! - Verify a game's rules with [`conformance::check`].

mod base;
mod chess;
mod cli;
mod config;
#[doc(hidden)]
pub mod embed;
mod external;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod import;
mod jobs;
mod model;
mod play;
mod report;
mod stats;
mod store;
#[cfg(feature = "tui")]
mod tui;
mod versions;

pub use base::error::{Error, Result};
pub use jobs::check::{Check, Exhibit, Finding, Outcome, Verdict};
pub use jobs::{PlayedGame, Tournament};
pub use model::RankBy;
pub use play::registry::Registry;
pub use report::{Summary, Unranked, Warning};
pub use serde_json::{self, Value, json};
pub use stats::{
    Bound, CrossPlay, FirstSeat, Kind, Pair, Record, SeatAdvantage, Standing, TileRate,
};
pub use topseed_agents::{Agent, Clock, Context, Event, Fault, Notes, Number};
pub use topseed_games::{
    Cell, Evaluate, Evaluator, Frame, Game, Look, NoChance, OptionError, OptionValue, Options,
    PLAYOUT_LIMIT, Picture, Rng, Slide, Turn, conformance, payoff, tokens,
};

/// The built-in agents, for wrapping them in your own. Each is built from its game and [`Options`].
pub mod agents {
    pub use topseed_agents::{Greedy, Heuristic, Lookahead, Mcts, MonteCarlo, Random};
}

/// The built-in games, for writing agents that play them.
pub mod games {
    #[cfg(feature = "chess")]
    pub use topseed_games::chess;
    pub use topseed_games::{blocks, connect4, kuhn, pig, tictactoe, twenty48};
}
