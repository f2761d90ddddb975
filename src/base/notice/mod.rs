//! Doubts and warnings, as data. A [`Notice`] has a code for scripts and an effect on a verdict, and
//! becomes words only in this folder. Each source of notices has a file.

mod game;
mod history;
mod import;
mod ranking;
mod suite;

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub use self::game::GameNotice;
pub use self::history::HistoryNotice;
pub use self::import::ImportNotice;
pub use self::ranking::RankingNotice;
pub use self::suite::SuiteNotice;
use super::names::one_line;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Game(GameNotice),
    History(HistoryNotice),
    Import(ImportNotice),
    Ranking(RankingNotice),
    Suite(SuiteNotice),
}

impl Notice {
    /// A name for scripts, such as `forfeits`.
    pub fn code(&self) -> &str {
        match self {
            Self::Game(notice) => notice.code(),
            Self::History(notice) => notice.code(),
            Self::Import(notice) => notice.code(),
            Self::Ranking(notice) => notice.code(),
            Self::Suite(notice) => notice.code(),
        }
    }
}

impl Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Game(notice) => notice.fmt(f),
            Self::History(notice) => notice.fmt(f),
            Self::Import(notice) => notice.fmt(f),
            Self::Ranking(notice) => notice.fmt(f),
            Self::Suite(notice) => notice.fmt(f),
        }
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
        Self { code: notice.code().into(), message: one_line(&notice.to_string()) }
    }
}
