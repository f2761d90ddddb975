//! Turning scheduled games into results.
//!
//! An [`Arena`] plays one game: `table` by a game's rules, `referee` through another program.
//! `pool` spreads the games over threads. Nothing after the runner knows which arena it was.

pub mod commentary;
mod game;
mod pace;
pub mod pool;
mod referee;
pub mod registry;
mod seat;
pub mod seeds;
mod session;
mod table;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(any(test, fuzzing))]
pub use self::referee::output::Report as RefereeReport;
pub use self::referee::{LOG_NAME as REFEREE_LOG, Referee};
#[cfg(feature = "tui")]
pub use self::session::Choice;
pub use self::session::Session;
pub use self::table::{GameInfo, Host, Maker, Table};
use crate::model::schedule::Fixture;
use crate::model::{Effort, GameResult};

/// A way to play games.
pub trait Arena: Send + Sync {
    fn seats(&self) -> usize;

    /// The metrics that every game has.
    fn metrics(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether an agent's moves depend on a clock.
    fn is_timed(&self, _agent: usize) -> bool {
        false
    }

    /// Makes sure that the agent in a seat can start that game, or says why it can't.
    fn prepare(&self, _fixture: &Fixture, _seat: usize) -> Result<(), String> {
        Ok(())
    }

    /// From now on, keeps what other programs print in this folder.
    fn log_to(&self, folder: &Path);

    /// Plays one game, and keeps its moves if `record`. None if `stop` cut it short.
    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Option<Played>;
}

/// What came of one game.
#[derive(Debug, Default)]
pub struct Played {
    pub row: GameResult,
    /// By seat.
    pub effort: [Effort; 2],
    /// Boxed, since most games have none.
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Default)]
pub struct Details {
    /// The game's tokens.
    pub record: Option<String>,
    /// A forfeit's cause and position, on one line.
    pub note: Option<String>,
    /// The names of the row's metrics, where they vary from game to game.
    pub metrics: Option<Vec<String>>,
    /// Why a referee gave no result. The row then holds only the game's identity.
    pub failure: Option<String>,
}

impl Played {
    /// Adds each seat's effort to its agent's total.
    #[inline]
    pub fn add_effort_to(&self, totals: &mut [Effort]) {
        for (agent, effort) in self.row.agents().zip(self.effort) {
            totals[usize::from(agent)] += effort;
        }
    }

    pub fn failure(&self) -> Option<&str> {
        self.details.as_ref()?.failure.as_deref()
    }

    pub fn note(&self) -> Option<&str> {
        self.details.as_ref()?.note.as_deref()
    }

    pub fn record(&self) -> Option<&str> {
        self.details.as_ref()?.record.as_deref()
    }

    pub fn metric_names(&self) -> Option<&[String]> {
        self.details.as_ref()?.metrics.as_deref()
    }
}

/// Whether a game in progress should be dropped. A signal counts before the pool has passed it on.
fn is_stopped(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed) || crate::base::interrupt::requested()
}
