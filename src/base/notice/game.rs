//! Notices about a game that another program played or took part in. Only the first of each code is
//! shown.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::base::format::short;

#[derive(Clone, Debug, PartialEq, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum GameNotice {
    /// A file of an agent, or else of the referee or host, was written to as a log is.
    ChangedFile { file: String, agent: Option<String> },
    /// A game has more metrics than the `limit`, and `first` is the first that is left out.
    DroppedMetrics { limit: usize, first: String },
    /// The referee says that it played another seed than the one that it was `given`, if any.
    IgnoredSeed { game: u64, printed: String, given: Option<String> },
    /// The referee printed several results for one game.
    ListOfGames,
    /// An agent's score or lead, or else the number of time losses, has these means on a worker and on the rest.
    /// If the rest are one `other` worker, either of the two may be the odd one.
    OddWorker {
        worker: String,
        other: Option<String>,
        agent: Option<String>,
        is_lead: bool,
        means: [f64; 2],
    },
}

impl GameNotice {
    /// The code of the notice that makes a run not reproducible.
    pub const CHANGED_FILE: &str = "changed-file";
    /// The code of the notice that keeps games out of a baseline and a history.
    pub const ODD_WORKER: &str = "odd-worker";

    pub fn code(&self) -> &'static str {
        self.into()
    }
}

impl Display for GameNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ChangedFile { file, agent } => write!(
                f,
                "The file {file} of {} changed during the run, and is taken for the program's own, \
                 such as a log. To have the run count as reproducible, remove that file before it.",
                agent.as_ref().map_or("the referee or host".into(), |name| format!("`{name}`"))
            ),
            Self::DroppedMetrics { limit, first } => write!(
                f,
                "A game has more metrics than the limit of {limit}, so `{first}` and those after it \
                 in the alphabet are left out. Report fewer."
            ),
            Self::IgnoredSeed { game, printed, given } => write!(
                f,
                "The referee printed seed={printed} in game {game}, but {}. So the games of a deal \
                 may be on different maps, and a rerun may differ. Pass {{seed}} in the form that it \
                 reads, such as -d seed={{seed}} or -seed {{seed}}.",
                match given {
                    Some(seed) => format!("it was given {seed}"),
                    None => "its command has no {seed}".into(),
                }
            ),
            Self::ListOfGames => f.write_str(
                "The referee prints a list of games. Each list counts as one game, with their mean \
                 result, and a fault in any of them forfeits it.",
            ),
            Self::OddWorker { worker, other, agent, is_lead, means } => {
                let lead = if *is_lead { "the lead of " } else { "" };
                let what = agent.as_deref().unwrap_or("the time losses in a game");
                let [there, elsewhere] = means.map(short);
                let (workers, culprit) = match other {
                    Some(other) => (format!("workers `{worker}` and `{other}`"), "Either"),
                    None => (format!("worker `{worker}` and the others"), "It"),
                };
                write!(
                    f,
                    "The {workers} give different results: {lead}{what} averaged {there} \
                     and {elsewhere}, which luck doesn't explain. {culprit} may be slower or busier, or \
                     have other libraries. Start again without the one that does."
                )
            }
        }
    }
}
