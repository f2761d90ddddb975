//! The CI gate: did a change make an agent weaker?
//!
//! A [`CheckRequest`] becomes a list of trials. Each `trial` plays its games on every core and shows
//! them, in deal order, to one of the `judges`, which turn the numbers of `stats` into a
//! [`Finding`]. Judges and statistics do no I/O, so a simulation can drive the very code that
//! decides. Notices then qualify or overrule it, in `conclusion`. `docs/methods.md` explains the methods.

mod audit;
mod baseline;
mod builder;
mod chart;
mod conclusion;
pub mod export;
mod history;
mod judges;
mod margin;
mod recorder;
mod request;
mod results;
mod saving;
mod setups;
#[cfg(test)]
mod simulation;
mod suite;
mod trial;
mod update;
mod verdict;

pub use self::audit::{GAMES_FOR_A_GUESS, GameAudit};
pub use self::builder::Check;
pub use self::judges::{ComparedDeal, Comparison};
pub use self::request::{CheckRequest, comparison_of_duel, validate};
pub use self::saving::SaveOptions;
pub use self::setups::duel_setup;
pub use self::trial::{CheckWatcher, TestProgress};
pub use self::verdict::{Exhibit, Finding, Outcome, Verdict};
