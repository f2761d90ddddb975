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
mod html;
mod latex;
mod lost_deals;
pub mod markdown;
mod overview;
mod parts;
mod rank;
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
mod text;
pub mod tuning;
mod units;
pub mod warnings;

use std::path::Path;

pub use about::{About, Sweep, SweepPoint};
pub use history::History;
pub use lost_deals::LostDeal;
pub use overview::Overview;
pub use parts::{Observations, Part};
pub use rank::check_anchor;
pub use replays::{Recording, Recordings};
pub use suite::{Normalize, Suite};
pub use summary::{Summary, Unranked};

pub use crate::base::notice::Warning;

use crate::base::error::Result;
use crate::base::files;
use crate::base::format::{count, plural};
use crate::base::names::{clip, one_line};
use crate::model::{Results, Roster};
use crate::store::report_files::{CHART_FOLDER, FILES};

/// A ranking, ready to print or to write into a folder.
#[derive(Debug)]
pub struct Report {
    summary: Summary,
    about: About,
    /// The names behind the agents of recorded games.
    roster: Roster,
}

impl Report {
    pub fn new(results: Results, roster: &Roster, about: About) -> Result<Self> {
        let (summary, _) = rank::summarise(results, roster, &about)?;
        Ok(Self { summary, about, roster: roster.clone() })
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn with_slices(mut self, slices: Vec<Part>) -> Self {
        self.summary.slices = slices;
        self
    }

    /// The deals that agents lost by most, for the caller to say where their games are.
    pub fn lost_deals(&mut self) -> &mut Vec<LostDeal> {
        &mut self.summary.worst_deals
    }

    /// The standings and the findings, without the warnings.
    pub fn text(&self) -> String {
        text::text(self)
    }

    /// Writes the standings, the reports and the charts, and removes charts that no longer apply.
    pub fn write(&self, dir: &Path, recorded: &Recordings) -> Result<()> {
        let [json, csv, tex, markdown, html] = FILES.map(|name| dir.join(name));
        files::create_folder(dir)?;
        files::replace_with(&json, |out| self.summary.write_json(out))?;
        files::replace_with(&csv, |out| self.summary.write_csv(out))?;
        let standings = tables::standings(&self.summary, usize::MAX);
        files::replace(&tex, latex::latex(&self.title(), &standings))?;
        let charts = self.charts();
        chart_files::write(&dir.join(CHART_FOLDER), &charts, &self.about.style)?;
        files::replace(&markdown, markdown::markdown(self, &charts))?;
        files::replace(&html, html::html(self, &charts, recorded)?)
    }

    fn charts(&self) -> Vec<charts::Chart> {
        if self.about.style.draws() { charts::standings::charts(self) } else { Vec::new() }
    }

    fn title(&self) -> String {
        let title = self.about.title.as_ref().or(self.about.game.as_ref());
        clip(&one_line(title.map_or("Results", String::as_str)), 300)
    }

    /// How much was played, such as `4 agents, 600 games`.
    fn extent(&self) -> String {
        let Summary { standings, games, missing, game, .. } = &self.summary;
        let game = game.as_ref().filter(|_| self.about.title.is_some());
        let game = game.map(|game| clip(&one_line(game), 300) + ", ").unwrap_or_default();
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

    /// A sentence for each agent that could not play.
    fn unranked(&self) -> impl Iterator<Item = String> {
        let sentence = |Unranked { agent, reason }: &Unranked| {
            format!("{agent} is not ranked: {}", clip(&one_line(reason), 400))
        };
        self.summary.unranked.iter().map(sentence)
    }
}
