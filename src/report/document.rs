//! What `report.md` and `report.html` both say, in their order.

use super::tables::{self, Table};
use super::{Report, Warning, lost_deals, slices};
use crate::base::names::clip;

#[derive(Clone, Default)]
pub struct Document {
    pub title: String,
    /// How much was played.
    pub extent: String,
    pub warnings: Vec<Warning>,
    /// The tables above the findings and the charts.
    pub standings: Vec<Table>,
    pub findings: Vec<String>,
    /// The tables below them. Each is a section of the page.
    pub details: Vec<Table>,
    pub command: Option<String>,
}

/// The most rows of each kind that a format has room for.
pub struct Limits {
    pub standings: usize,
    pub details: usize,
    pub pairs: usize,
}

impl Document {
    pub fn of(report: &Report, limits: &Limits) -> Self {
        let summary = &report.summary;
        let unranked = report.unranked().take(limits.details);
        let mut details = slices::tables(&summary.slices, report.about.by.as_deref());
        details.extend(tables::metrics(summary, limits.details, true));
        details.extend(lost_deals::table(summary));
        details.extend(tables::pairs(summary, limits.pairs));
        Self {
            title: report.title(),
            extent: report.extent(),
            warnings: summary.warnings.iter().take(limits.details).cloned().collect(),
            standings: tables::standings(summary, limits.standings),
            findings: summary.findings.iter().cloned().chain(unranked).collect(),
            details,
            command: report.about.command.as_ref().map(|command| clip(command, 10_000)),
        }
    }
}
