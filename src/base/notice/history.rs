//! Notices about a history file.

use std::fmt::{self, Display};

use strum::IntoStaticStr;

use crate::base::format::{list, plural};

#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum HistoryNotice {
    /// The `subject` lost an `amount` over so many `labels`, the first and last of which are `ends`.
    /// It `is_summed` if each step was measured against the version before.
    Drift { subject: String, amount: String, labels: u64, ends: [String; 2], is_summed: bool },
    /// These agents' opponents or settings changed.
    NotComparable { agents: Vec<String> },
}

impl HistoryNotice {
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

impl Display for HistoryNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drift { subject, amount, labels, ends: [from, to], is_summed } => write!(
                f,
                "{subject} has drifted: it lost {amount} over {}, from {from} to {to}; {}.",
                plural(*labels, "label"),
                match is_summed {
                    true => "that is the sum of the steps, each against the version before",
                    false => "no single step shows it",
                }
            ),
            Self::NotComparable { agents } => write!(
                f,
                "The opponents or settings changed for {}, so points on either side of a change \
                 are not joined or compared. To follow an agent, keep its opponents fixed.",
                list(agents)
            ),
        }
    }
}
