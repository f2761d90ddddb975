//! Notices about a stored baseline: what a check leaves out, and what the baseline can't show.

use std::fmt::{self, Display};

use strum::IntoStaticStr;

use crate::base::format::{count, list, plural};

#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum BaselineNotice {
    /// An opponent that the stored run lacks.
    NewOpponent { agent: String },
    /// Agents or tasks that only the stored run has.
    OnlyStored { names: Vec<String> },
    /// Tasks of a results file that not both agents played.
    UnsharedTasks { tasks: Vec<String> },
    /// Opponents whose files the stored run has no hashes of.
    Unhashed { agents: Vec<String> },
    /// The stored run has another number of `games` than the config.
    OtherGames { games: u64 },
    /// The stored run is missing games.
    Incomplete { missing: u64 },
    /// No change to this agent can be tested, for this `cause`.
    Untestable { agent: String, cause: String },
    /// Passing a harmless change within the `margin` would take more `games`.
    TooSmall { agents: Vec<String>, margin: String, games: u64 },
    /// No agent is named to be judged.
    RoundRobin,
    /// These agents' moves depend on a clock.
    NotReproducible { agents: Vec<String> },
    /// A check's games could not be saved.
    NotSaved { cause: String },
}

impl BaselineNotice {
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

impl Display for BaselineNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewOpponent { agent } => {
                write!(f, "the opponent {agent} is not in the stored run, so it was left out")
            }
            Self::OnlyStored { names } => {
                write!(f, "not checked, since only the stored run has them: {}", list(names))
            }
            Self::UnsharedTasks { tasks } => {
                write!(f, "not checked, since not both played them: {}", list(tasks))
            }
            Self::Unhashed { agents } => write!(
                f,
                "the stored run has no hashes of the files of {}, so a change there would be blamed \
                 on the candidate; store it again with --update",
                list(agents)
            ),
            Self::OtherGames { games } => write!(
                f,
                "`games` is {} in the stored run, and its deals are the ones played",
                count(*games)
            ),
            Self::Incomplete { missing } => write!(
                f,
                "the stored run lacks {}, whose deals were left out",
                plural(*missing, "game")
            ),
            Self::Untestable { agent, cause } => {
                write!(f, "a change to {agent} can't be tested: {cause}")
            }
            Self::TooSmall { agents, margin, games } => write!(
                f,
                "this baseline can show that nothing changed, or a large drop, but it is too small \
                 to pass a harmless change to {} with {margin}; `games` of about {} would do",
                list(agents),
                count(*games)
            ),
            Self::RoundRobin => f.write_str(
                "a round robin can only show that nothing changed; name the agents to judge in \
                 `gauntlet`",
            ),
            Self::NotReproducible { agents } => write!(
                f,
                "the games of {} depend on the clock, so they will never be unchanged, and another \
                 machine will shift their scores; use a fixed budget, such as simulations or depth",
                list(agents)
            ),
            Self::NotSaved { cause } => {
                write!(f, "the games were not saved: {cause}, with --out")
            }
        }
    }
}
