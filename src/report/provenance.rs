//! Where a report's games came from, and what is known of them besides their results.

use std::collections::BTreeMap;

use super::DealInputs;
use crate::base::notice::{HowToFinish, Notice};
use crate::model::{Counts, Effort};
use crate::stats::RankOptions;

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub game: Option<String>,
    pub refereed: bool,
    /// Whether some of the games are from a file.
    pub imported: bool,
    pub deals: DealKind,
    /// The training step that the games are of.
    pub step: Option<f64>,
    pub effort: BTreeMap<String, Effort>,
    pub workers: crate::model::WorkerTotals,
    pub counts: BTreeMap<String, Counts>,
    pub inputs: DealInputs,
    /// Whether agents played on a clock.
    pub has_clocks: bool,
    pub sweeps: Vec<SweepCurve>,
    /// By agent, each swept option with its value as it was written.
    pub swept: BTreeMap<String, Vec<(String, String)>>,
    /// The run folder, as `topseed replay` takes it.
    pub folder: Option<String>,
    pub finish: HowToFinish,
    /// Games of the schedule that have no result.
    pub missing: u64,
    /// Agents on time budgets.
    pub clocked: Vec<String>,
    /// Those that only the source could give, such as of rows that were left out.
    pub notices: Vec<Notice>,
    /// Broken bots, each with the reason.
    pub unranked: Vec<(String, String)>,
}

/// What a deal stands for, such as an input file or a training run. Reports ask for more of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DealKind {
    /// A share of luck, of which there are always more.
    #[default]
    Luck,
    InputFile,
    TrainingRun,
}

impl Provenance {
    /// The options that were `asked` for, with what these games add to them.
    pub fn rank_options(&self, asked: &RankOptions) -> RankOptions {
        RankOptions {
            has_outside_scores: !self.has_own_loop(),
            excluded: self.unranked.iter().map(|(agent, _)| agent.clone()).collect(),
            is_incomplete: self.missing > 0,
            // Advice counts them, and the curve of a ladder needs them.
            keeps_observations: self.deals != DealKind::Luck
                || self.sweeps.iter().any(SweepCurve::is_ladder),
            ..asked.clone()
        }
    }

    /// Whether topseed ran the game loop itself, so that advice on flags such as `--openings`
    /// applies.
    pub(super) fn has_own_loop(&self) -> bool {
        !self.imported && !self.refereed
    }
}

/// Agents that differ in one option: one curve on a chart.
#[derive(Clone, Debug, Default)]
pub struct SweepCurve {
    pub name: String,
    pub option: String,
    pub points: Vec<SweepPoint>,
}

impl SweepCurve {
    /// Whether its agents are the checkpoints of one training.
    pub fn is_ladder(&self) -> bool {
        ["step", "checkpoint", "weights"].contains(&self.option.as_str())
    }
}

/// One agent of a [`SweepCurve`].
#[derive(Clone, Debug, Default)]
pub struct SweepPoint {
    pub agent: String,
    /// The option's value as it was written.
    pub label: String,
    /// The same as a number, if it is one.
    pub value: Option<f64>,
}
