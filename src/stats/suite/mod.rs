//! Rankings over several tasks.
//!
//! Where every task has training runs, agents are ranked by the IQM of their runs' means, as in
//! Agarwal et al. 2021 and their rliable package. Otherwise they are ranked by the mean of their
//! tasks' scores, since the IQM of single wins and losses is 0 or 1 for almost anyone. Either way,
//! tasks weigh alike.

mod bootstrap;
mod chance;
mod range;
mod ranking;
mod runs;
mod sum;
mod task;
#[cfg(test)]
mod tests;

pub use self::range::RangeScores;
pub use self::ranking::{Statistic, SuitePair, SuiteRanking, SuiteStanding};
pub use self::runs::share_above_level;
pub use self::task::{TaskScale, TaskScores, shares_of_points};
