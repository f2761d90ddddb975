//! Turning scheduled games into results.
//!
//! An [`Arena`] plays one game: by a game's `rules`, or through a `referee` or a `host`. The `driver`
//! spreads a scheduler's games over threads and hands the results to sinks, which never learn the
//! arena.

mod arena;
pub mod driver;
pub mod host;
mod played;
mod queue;
pub mod referee;
pub mod registry;
pub mod remote;
pub mod rules;
pub mod seeds;
mod switch;
mod team_guard;
mod teams;
pub mod watched;

pub use self::arena::{Arena, is_stopped};
pub use self::host::Host;
pub use self::played::{GameDetails, Played};
pub use self::queue::{GameQueue, NextGame, Ticket};
pub use self::referee::Referee;
pub use self::referee::retry::LOG_NAME as REFEREE_LOG;
pub use self::rules::{RulesArena, Session, commentary};
pub use self::switch::SwitchingArena;
pub use self::teams::with_teams;
