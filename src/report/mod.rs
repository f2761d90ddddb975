//! Turning rankings into tables, charts and pages.
//!
//! A [`Report`] is one ranking, and a [`CombinedReport`] a suite or a history. Each builds a `Document`,
//! which `render` turns into every format, so a run and another tool's file read the same.

#![cfg_attr(not(feature = "charts"), allow(dead_code))]

pub mod chart_files;
pub mod charts;
mod combined;
mod curves;
mod document;
mod history;
mod options;
mod provenance;
mod render;
mod standings;
mod subset;
mod suite;
mod summary;
mod summary_json;
#[cfg(test)]
mod tests;
pub mod tuning;
mod viewer;

pub use combined::CombinedReport;
pub use curves::StepRankings;
pub use history::History;
pub use options::ReportOptions;
pub use provenance::{DealKind, Provenance, SweepCurve, SweepPoint};
pub use render::markdown;
pub use standings::deal_table::{DealInputs, DealTable};
pub use suite::{Normalize, Suite, TaskRankings};
pub use summary::{LostDeal, SubsetRanking, Summary, Unranked};
pub use viewer::recordings::{Recording, Recordings};

pub use crate::base::notice::Warning;

use self::curves::Curves;
use self::standings::page;
use self::standings::summarise::summarise;
use self::tuning::TuningResult;
use self::viewer::replays;
use crate::base::error::Result;
use crate::base::format::{count, plural, short};
use crate::base::secrets;
use crate::model::{Prices, Roster};
use crate::stats::Ranking;
use crate::store::Folder;
use crate::store::report_files::DEALS;

/// A ranking, ready to print or to write into a folder.
#[derive(Debug)]
pub struct Report {
    summary: Summary,
    options: ReportOptions,
    provenance: Provenance,
    /// What forfeits counted as.
    prices: Prices,
    curves: Curves,
    deals: DealTable,
    /// The names behind the agents of recorded games.
    roster: Roster,
    /// The search that these games are the test of.
    tuning: Option<TuningResult>,
}

impl Report {
    pub fn new(
        ranking: Ranking,
        roster: &Roster,
        options: ReportOptions,
        mut provenance: Provenance,
    ) -> Self {
        provenance.game = provenance.game.as_deref().map(secrets::mask);
        let curves = Curves::of_ladders(&ranking, &provenance.sweeps).points;
        Self {
            prices: ranking.prices.clone(),
            summary: Summary { curves, ..summarise(ranking, &provenance) },
            options,
            provenance,
            curves: Curves::default(),
            deals: DealTable::default(),
            roster: roster.clone(),
            tuning: None,
        }
    }

    pub fn with_curves(mut self, task: Option<&str>, steps: &StepRankings) -> Self {
        self.curves = Curves::new(task, steps);
        self.summary.curves.clone_from(&self.curves.points);
        self
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub(crate) fn prices(&self) -> &Prices {
        &self.prices
    }

    pub fn with_slices(mut self, slices: Vec<SubsetRanking>) -> Self {
        self.summary.slices = slices;
        self
    }

    pub fn with_deals(self, deals: DealTable) -> Self {
        Self { deals, ..self }
    }

    pub fn with_tuning(self, tuning: TuningResult) -> Self {
        Self { tuning: Some(tuning), ..self }
    }

    /// The deals on which agents fell furthest behind, so that the caller can add where their games
    /// are.
    pub fn lost_deals(&mut self) -> &mut Vec<LostDeal> {
        &mut self.summary.worst_deals
    }

    /// The standings and the findings, without the warnings.
    pub fn text(&self) -> String {
        render::terminal::text(&page::outline(self))
    }

    /// Writes the standings, the reports and the charts, and removes charts that no longer apply.
    pub fn write(&self, dir: &Folder, recorded: &Recordings) -> Result<()> {
        let replays = |budget| replays::replays(self, recorded, budget);
        render::write(dir, &self.summary, &page::document(self), &replays)?;
        // A file of this name that the user has put there stays.
        if self.deals.is_empty() || dir.check_room([DEALS]).is_err() {
            return dir.remove(|name| name == DEALS);
        }
        dir.write(DEALS, |out| {
            self.deals.write_csv(&self.summary.standings, &self.provenance.inputs, out)
        })
    }

    fn title(&self) -> String {
        let title = self.options.title.as_ref().or(self.provenance.game.as_ref());
        document::title(title.map_or("Results", String::as_str))
    }

    /// How much was played, such as `4 agents, 600 games`.
    fn extent(&self) -> String {
        let Summary { standings, games, missing, game, .. } = &self.summary;
        let game = game.as_ref().filter(|_| self.options.title.is_some());
        let game = game.map(|game| document::title(game) + ", ").unwrap_or_default();
        let step = self
            .provenance
            .step
            .map(|step| format!(" at step {}", short(step)))
            .unwrap_or_default();
        let extent = format!(
            "{game}{}, {}{}{step}",
            plural(standings.len() as u64, "agent"),
            plural(*games, "game"),
            self.options.selection()
        );
        if *missing == 0 {
            extent
        } else {
            format!("{extent} (incomplete: {} missing)", count(*missing))
        }
    }
}
