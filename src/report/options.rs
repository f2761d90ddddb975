//! The user's options for a report.

use super::charts::Style;
use super::document;
use crate::stats::RankOptions;

#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub title: Option<String>,
    pub style: Style,
    /// The column that the games are sliced by.
    pub by: Option<String>,
    /// What the games were picked by, as given to `--where`.
    pub conditions: Vec<String>,
    /// The commands that reproduce the report, a line each.
    pub command: Option<String>,
    /// The ids of the games that the viewer shows first: a check's worst.
    pub exhibits: Vec<u64>,
    /// The verdict of the check that played the games, which the pages open with.
    pub verdict: Option<String>,
    pub rank: RankOptions,
}

impl ReportOptions {
    /// Such as ` where size < 19`, to follow the number of games.
    pub(super) fn selection(&self) -> String {
        match self.conditions.is_empty() {
            true => String::new(),
            false => format!(" where {}", document::title(&self.conditions.join(" and "))),
        }
    }
}
