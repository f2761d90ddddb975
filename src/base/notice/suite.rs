//! Notices about a suite's figures.

use std::fmt::{self, Display};

use super::Warning;
use crate::base::format::{list, plural};

#[derive(Clone, Debug, PartialEq)]
pub enum SuiteNotice {
    /// No game of these tasks has been played.
    Unplayed { tasks: Vec<String> },
    /// These `agents` did not play every task, so the overall standings leave out some `tasks`.
    UnsharedTasks { agents: Vec<String>, tasks: Vec<String> },
    /// These agents have one run, or one deal, of some task.
    SingleObservations { agents: Vec<String>, are_runs: bool },
    /// Each of these agents leads the one beside it only if its failed games would not have widened a range.
    UnknownRange { pairs: Vec<[String; 2]> },
    /// A `task` has this warning, and the `others` have one with the same code.
    OfTasks { task: String, warning: Warning, others: Vec<String> },
}

impl SuiteNotice {
    pub fn code(&self) -> &str {
        match self {
            Self::Unplayed { .. } => "incomplete",
            Self::UnsharedTasks { .. } => "unshared-tasks",
            Self::SingleObservations { .. } => "few-runs",
            Self::UnknownRange { .. } => "unknown-range",
            Self::OfTasks { warning, .. } => &warning.code,
        }
    }
}

impl Display for SuiteNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unplayed { tasks } => write!(
                f,
                "The suite is incomplete, with no game of {}. Finish it with --resume.",
                list(tasks)
            ),
            Self::UnsharedTasks { agents, tasks } => write!(
                f,
                "{} did not play every task, so the overall standings leave out {}. With --only, \
                 fewer agents are ranked on more tasks.",
                list(agents),
                list(tasks)
            ),
            Self::SingleObservations { agents, are_runs: true } => write!(
                f,
                "There is no overall interval or test for {}: one run of a task shows nothing of \
                 how runs differ. Add runs.",
                list(agents)
            ),
            Self::SingleObservations { agents, are_runs: false } => write!(
                f,
                "There is no overall interval or test for {}: one deal of a task can't show how \
                 much of a score is luck. Add deals, or if the tasks are inputs of one game, name their column \
                 with --column deal=HEADING.",
                list(agents)
            ),
            Self::UnknownRange { pairs } => write!(
                f,
                "The order of {} is unknown, so they share a rank. The first forfeited games whose true scores \
                 could have changed their tasks' ranges, and so its lead. Fix the forfeits, \
                 or give `report` each task's scale with --normalize FILE.",
                list(pairs.iter().map(|[a, b]| format!("{a} against {b}")))
            ),
            Self::OfTasks { task, warning, others } => {
                write!(f, "On {task}: {}", warning.message)?;
                if others.is_empty() {
                    return Ok(());
                }
                write!(
                    f,
                    " Likewise on {}: {}.",
                    plural(others.len() as u64, "more task"),
                    list(others)
                )
            }
        }
    }
}
