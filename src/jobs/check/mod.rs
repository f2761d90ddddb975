//! The CI gate: did a change make an agent weaker?
//!
//! A [`Request`] becomes a list of trials. Each `trial` plays its games on every core and shows
//! them, in deal order, to one of the `judges`, which turn the numbers of `stats` into a
//! [`Finding`]. Judges and statistics do no I/O, so a simulation can drive the very code that
//! decides. `docs/ci.md` explains the methods.

mod baseline;
mod basis;
mod builder;
mod chart;
mod doubts;
pub mod export;
mod forfeits;
mod history;
mod judges;
mod margin;
mod recorder;
mod request;
mod results;
mod saving;
#[cfg(test)]
mod simulation;
mod suite;
mod trial;
mod update;
mod verdict;

pub use self::builder::Check;
pub use self::request::{Request, validate};
pub use self::saving::Saving;
pub use self::trial::{Progress, Watcher};
pub use self::verdict::{Exhibit, Finding, Outcome, Verdict};
