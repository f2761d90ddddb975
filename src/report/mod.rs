//! Numbers in, tables, charts and pages out.
//!
//! A [`Report`] ranks once, into a [`Summary`]. Every output is a pure function of that, so a run,
//! a merged run and another tool's file all read the same.

#![cfg_attr(not(feature = "charts"), allow(dead_code))]

mod about;
pub mod chart_files;
pub mod charts;
mod document;
mod findings;
mod highlights;
mod history;
mod lost_deals;
mod overview;
mod parts;
mod rank;
mod ranking_page;
mod render;
mod replay_encoder;
mod replays;
mod seat_tables;
mod slices;
mod suite;
mod summary;
mod summary_json;
mod tables;
#[cfg(test)]
mod tests;
pub mod tuning;
mod units;
pub mod warnings;

pub use about::{About, Sweep, SweepPoint};
pub use history::History;
pub use lost_deals::LostDeal;
pub use overview::Overview;
pub use parts::{Observations, Part};
pub use rank::check_anchor;
pub use render::markdown;
pub use replays::{Recording, Recordings};
pub use suite::{Normalize, Suite};
pub use summary::{Summary, Unranked};

pub use crate::base::notice::Warning;

use self::tuning::TuningResult;
use crate::base::error::Result;
use crate::base::format::{count, plural};
use crate::model::{Results, Roster};
use crate::store::Folder;

/// A ranking, ready to print or to write into a folder.
#[derive(Debug)]
pub struct Report {
    summary: Summary,
    about: About,
    /// The names behind the agents of recorded games.
    roster: Roster,
    /// The search that these games are the test of.
    tuning: Option<TuningResult>,
}

impl Report {
    pub fn new(results: Results, roster: &Roster, about: About) -> Result<Self> {
        let (summary, _) = rank::summarise(results, roster, &about)?;
        Ok(Self { summary, about, roster: roster.clone(), tuning: None })
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn with_slices(mut self, slices: Vec<Part>) -> Self {
        self.summary.slices = slices;
        self
    }

    pub fn with_tuning(self, tuning: TuningResult) -> Self {
        Self { tuning: Some(tuning), ..self }
    }

    /// The deals that agents lost by most, for the caller to say where their games are.
    pub fn lost_deals(&mut self) -> &mut Vec<LostDeal> {
        &mut self.summary.worst_deals
    }

    /// The standings and the findings, without the warnings.
    pub fn text(&self) -> String {
        render::terminal::text(&ranking_page::outline(self))
    }

    /// Writes the standings, the reports and the charts, and removes charts that no longer apply.
    pub fn write(&self, dir: &Folder, recorded: &Recordings) -> Result<()> {
        let replays = |budget| replays::replays(self, recorded, budget);
        render::write(dir, &self.summary, &ranking_page::document(self), &replays)
    }

    fn title(&self) -> String {
        let title = self.about.title.as_ref().or(self.about.game.as_ref());
        document::title(title.map_or("Results", String::as_str))
    }

    /// How much was played, such as `4 agents, 600 games`.
    fn extent(&self) -> String {
        let Summary { standings, games, missing, game, .. } = &self.summary;
        let game = game.as_ref().filter(|_| self.about.title.is_some());
        let game = game.map(|game| document::title(game) + ", ").unwrap_or_default();
        let extent = format!(
            "{game}{}, {}",
            plural(standings.len() as u64, "agent"),
            plural(*games, "game")
        );
        if *missing == 0 {
            extent
        } else {
            format!("{extent} (incomplete: {} missing)", count(*missing))
        }
    }
}
