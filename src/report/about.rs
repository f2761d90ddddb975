//! What a report needs to know that the rows don't say.

use std::collections::BTreeMap;

use super::charts::Style;
use crate::model::{Effort, Luck, RankBy, Scoring};

/// Where results came from, and how to show them.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub game: Option<String>,
    /// Decides the kind of ranking when there are no rows.
    pub solo: bool,
    pub refereed: bool,
    /// Whether some of the games are from a file.
    pub imported: bool,
    /// Whether each deal is a training run.
    pub has_runs: bool,
    pub title: Option<String>,
    /// The agent whose rating is 0.
    pub anchor: Option<String>,
    /// Ranks only these agents, by the games among them.
    pub only: Vec<String>,
    /// The column that the games are sliced by.
    pub by: Option<String>,
    /// Whether each agent's share of the points on each deal is wanted, as in a suite.
    pub keeps_observations: bool,
    pub style: Style,
    pub scoring: Scoring,
    /// With several seats, wins unless this says otherwise.
    pub rank_by: Option<RankBy>,
    /// The user says that no seat has an advantage.
    pub seats_alike: bool,
    pub luck: Luck,
    pub effort: BTreeMap<String, Effort>,
    pub sweeps: Vec<Sweep>,
    /// By agent, each swept option with its value as it was written.
    pub swept: BTreeMap<String, Vec<(String, String)>>,
    /// The commands that reproduce the ranking, a line each.
    pub command: Option<String>,
    /// The run folder, as `topseed replay` takes it.
    pub folder: Option<String>,
    /// The command that finishes an incomplete run.
    pub resume: Option<String>,
    /// Games of the schedule that have no result.
    pub missing: u64,
    /// Agents on time budgets.
    pub clocked: Vec<String>,
    /// Sentences about rows that were left out.
    pub skipped: Vec<String>,
    /// Warnings that only the source could give, by code.
    pub warnings: BTreeMap<String, String>,
    /// Broken bots, each with the reason.
    pub unranked: Vec<(String, String)>,
}

impl About {
    /// Whether topseed itself played the moves, so that advice on its flags for that applies.
    pub(super) fn has_own_loop(&self) -> bool {
        !self.imported && !self.refereed
    }
}

/// Agents that differ in one option: one curve on a chart.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    pub name: String,
    pub option: String,
    pub points: Vec<SweepPoint>,
}

/// One agent of a [`Sweep`].
#[derive(Clone, Debug, Default)]
pub struct SweepPoint {
    pub agent: String,
    /// The option's value as it was written.
    pub label: String,
    /// The same as a number, if it is one.
    pub value: Option<f64>,
}
