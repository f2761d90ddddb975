//! The stages joined up: a config becomes a [`Setup`], is played into a folder, and is published.

mod builder;
pub mod check;
mod combine;
mod deal_features;
mod games;
pub mod history;
pub mod league;
mod lost_deals;
mod observer;
mod overlap;
pub mod publish;
pub mod recheck;
mod recordings;
pub mod replay;
mod run;
mod setup;
mod slices;
pub mod suite;
mod tasks;
pub mod tune;

pub use self::builder::Tournament;
pub use self::combine::{Wishes, combine};
pub use self::games::PlayedGame;
pub use self::lost_deals::input_of;
pub use self::observer::{Observer, StatusLine};
pub use self::run::{EndedRun, Run, RunOptions};
pub use self::setup::Setup;
pub use self::tasks::Ranked;
