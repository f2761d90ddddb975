//! The report of a suite: each task's own standings, and a ranking over all the tasks.

mod charts;
mod curves;
mod findings;
mod page;
mod ranked;
mod records;
mod scale;
mod tasks;
mod warnings;

pub use self::scale::Normalize;
pub use self::tasks::{Suite, TaskRankings};
