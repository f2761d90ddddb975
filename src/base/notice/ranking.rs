//! Reasons to doubt a ranking, a suite or a history.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq)]
pub enum RankingNotice {}

impl RankingNotice {
    pub fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Display for RankingNotice {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
