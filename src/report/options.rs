//! What a user has asked of a report.

use super::charts::Style;
use crate::stats::RankOptions;

#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub title: Option<String>,
    pub style: Style,
    /// The column that the games are sliced by.
    pub by: Option<String>,
    /// The commands that reproduce the report, a line each.
    pub command: Option<String>,
    /// The ids of the games that the viewer shows first: a check's worst.
    pub exhibits: Vec<u64>,
    pub rank: RankOptions,
}
