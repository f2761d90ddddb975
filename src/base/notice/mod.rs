//! Warnings, as data. A [`Notice`] has a code for scripts, a message, and an effect on a check's
//! verdict. All their messages are in this folder.

mod baseline;
mod check;
mod game;
mod history;
mod import;
mod ranking;
mod refusal;
mod suite;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub use self::baseline::BaselineNotice;
pub use self::check::{CheckNotice, EvidenceSource, ForfeitPrice};
pub use self::game::GameNotice;
pub use self::history::HistoryNotice;
pub use self::import::{ImportNotice, SkipReason};
pub use self::ranking::{AgentForfeits, HowToFinish, RankingNotice, RepeatedDeals, ZeroScores};
pub use self::refusal::Refusal;
pub use self::suite::SuiteNotice;
use super::format::one_line;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Baseline(BaselineNotice),
    Check(CheckNotice),
    Game(GameNotice),
    History(HistoryNotice),
    Import(ImportNotice),
    Ranking(RankingNotice),
    Suite(SuiteNotice),
    /// A notice about one of several tasks.
    OnTask(String, Box<Notice>),
    /// A notice of a game, which a run folder keeps in words.
    Stored(Warning),
}

/// What a notice does to a verdict, from the weakest effect to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Says how an inconclusive check could be settled.
    Advice,
    /// Changes nothing.
    Remark,
    /// Turns a pass into inconclusive. A fail stays a fail.
    WithholdsPass,
    /// Turns a pass and a fail into inconclusive.
    Voids,
    /// Fails the check, whatever its results.
    Fails,
}

impl Effect {
    pub fn strongest_of(notices: &[Notice]) -> Self {
        notices.iter().map(Notice::effect).max().unwrap_or(Self::Remark)
    }
}

impl Notice {
    /// The code of the notices of rows that were left out.
    pub const SKIPPED_ROWS: &str = "skipped-rows";

    /// Those that a run folder keeps, by code.
    pub fn stored(messages: &BTreeMap<String, String>) -> Vec<Self> {
        let messages = messages.clone().into_iter();
        messages.map(|(code, message)| Self::Stored(Warning { code, message })).collect()
    }

    /// A name for scripts, such as `forfeits`.
    pub fn code(&self) -> &str {
        match self {
            Self::Baseline(notice) => notice.code(),
            Self::Check(notice) => notice.code(),
            Self::Game(notice) => notice.code(),
            Self::History(notice) => notice.code(),
            Self::Import(notice) => notice.code(),
            Self::Ranking(notice) => notice.code(),
            Self::Suite(notice) => notice.code(),
            Self::OnTask(_, notice) => notice.code(),
            Self::Stored(warning) => &warning.code,
        }
    }

    pub fn effect(&self) -> Effect {
        match self {
            Self::Check(notice) => notice.effect(),
            // Stored by release 0.1.1, which may have taken a score that the solution printed itself.
            _ if self.code() == "two-scores" => Effect::WithholdsPass,
            _ if self.code() == GameNotice::ODD_WORKER => Effect::WithholdsPass,
            _ => Effect::Remark,
        }
    }

    /// Names the task that it is about, if there are several.
    pub fn on_task(self, task: Option<&str>) -> Self {
        match task {
            Some(task) => Self::OnTask(task.into(), Box::new(self)),
            None => self,
        }
    }
}

impl Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Baseline(notice) => notice.fmt(f),
            Self::Check(notice) => notice.fmt(f),
            Self::Game(notice) => notice.fmt(f),
            Self::History(notice) => notice.fmt(f),
            Self::Import(notice) => notice.fmt(f),
            Self::Ranking(notice) => notice.fmt(f),
            Self::Suite(notice) => notice.fmt(f),
            Self::OnTask(task, notice) => write!(f, "on {task}, {notice}"),
            Self::Stored(warning) => f.write_str(&warning.message),
        }
    }
}

impl From<BaselineNotice> for Notice {
    fn from(notice: BaselineNotice) -> Self {
        Self::Baseline(notice)
    }
}

impl From<CheckNotice> for Notice {
    fn from(notice: CheckNotice) -> Self {
        Self::Check(notice)
    }
}

impl From<GameNotice> for Notice {
    fn from(notice: GameNotice) -> Self {
        Self::Game(notice)
    }
}

impl From<ImportNotice> for Notice {
    fn from(notice: ImportNotice) -> Self {
        Self::Import(notice)
    }
}

impl From<RankingNotice> for Notice {
    fn from(notice: RankingNotice) -> Self {
        Self::Ranking(notice)
    }
}

/// A reason to doubt a ranking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// A name for scripts, such as `forfeits`.
    pub code: String,
    /// The cause and the remedy.
    pub message: String,
}

impl From<&Notice> for Warning {
    fn from(notice: &Notice) -> Self {
        Self {
            code: notice.code().into(),
            message: one_line(&super::paths::publishable(&notice.to_string())),
        }
    }
}
