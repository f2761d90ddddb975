//! Whole jobs: a config becomes a [`Setup`], its games are played into a folder, and reports are
//! written.
//!
//! The jobs are `run`, `league`, `tune`, `check`, `bisect` and `train`, and `tournament` is a run from Rust
//! code. `publish` makes one run's reports, and `combine` ranks several folders or files together.

pub mod bisect;
pub mod check;
mod combine;
mod deal_features;
pub mod history;
mod isolation;
pub mod league;
mod lost_deals;
mod observer;
mod odd_worker;
pub mod publish;
pub mod recheck;
pub mod replay;
mod run;
mod setup;
pub mod suite;
mod tournament;
pub mod train;
pub mod tune;
pub mod worker;

pub use self::combine::{AnyReport, ReportRequest, combine};
pub use self::lost_deals::input_of;
pub use self::observer::{Observer, StatusLine};
pub use self::run::{EndedRun, RunOptions, RunRequest};
pub use self::setup::Setup;
pub use self::tournament::{PlayedGame, Tournament};
