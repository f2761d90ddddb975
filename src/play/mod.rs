//! Turning scheduled games into results.
//!
//! An [`Arena`] plays one game: by a game's `rules`, or through a `referee`. The `driver` spreads a
//! scheduler's games over threads and hands the results to sinks, which never learn the arena.

mod arena;
pub mod driver;
mod referee;
pub mod registry;
pub mod rules;
pub mod seeds;

pub use self::arena::{Arena, Details, Played};
#[cfg(any(test, fuzzing))]
pub use self::referee::output::Report as RefereeReport;
pub use self::referee::{LOG_NAME as REFEREE_LOG, Referee};
pub use self::rules::{RulesArena, Session, commentary};
