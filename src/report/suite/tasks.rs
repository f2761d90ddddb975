//! A suite's tasks, each ranked by itself and put on the common scale.

use super::records::SuiteRecords;
use super::scale::Normalize;
use crate::base::error::{Result, bail};
use crate::base::notice::Notice;
use crate::report::curves::{Curves, StepRankings};
use crate::report::{DealKind, Provenance, ReportOptions, SubsetRanking};
use crate::stats::Ranking;
use crate::stats::suite::{RangeScores, TaskScale, TaskScores};

pub struct TaskRankings {
    pub ranking: Ranking,
    /// The same with no anchor, if it has one. That moves its intervals, and must not move the suite's.
    pub unanchored: Option<Ranking>,
    pub range_scores: RangeScores,
    pub steps: StepRankings,
}

/// What a suite's report is made of.
pub struct Suite {
    pub(super) options: ReportOptions,
    /// Those of reading its files.
    pub notices: Vec<Notice>,
    pub(super) normalize: Normalize,
    pub(super) tasks: Vec<SuiteTask>,
    pub(super) records: SuiteRecords,
    pub slices: Vec<SubsetRanking>,
    /// The tasks of which no game has been played.
    pub unplayed: Vec<String>,
    /// How many tasks there will be.
    size: usize,
}

pub struct SuiteTask {
    pub part: SubsetRanking,
    pub scores: TaskScores,
    /// Its scores on the common scale that are its worst and its best.
    pub range: TaskScale,
    /// Whether each observation only says won, drawn or lost.
    pub has_only_outcomes: bool,
    /// The training step that it is ranked at.
    pub step: Option<f64>,
    pub curves: Curves,
    /// Its scores at each step of the curves.
    pub steps: Vec<(f64, TaskScores)>,
}

impl Suite {
    pub fn new(options: ReportOptions, normalize: Normalize, size: usize) -> Self {
        let (tasks, records, slices, unplayed, notices) = Default::default();
        Self { options, notices, normalize, tasks, records, slices, unplayed, size }
    }

    pub fn add(
        &mut self,
        name: &str,
        rankings: TaskRankings,
        provenance: &Provenance,
    ) -> Result<()> {
        let TaskRankings { ranking, unanchored, range_scores, steps } = rankings;
        let objective = ranking.objective;
        let values = ranking.observations.iter().flatten().map(|score| score.value);
        let has_only_outcomes = values.clone().all(|value| [-1.0, 0.0, 0.5, 1.0].contains(&value));
        let are_costs = objective.is_by_cost();
        let is_share = objective.is_by_wins() || objective.is_by_share();
        let range = match is_share {
            true => TaskScale::UNIT,
            false => range_scores
                .range(are_costs)
                .or(TaskScale::of(values, are_costs))
                .unwrap_or(TaskScale { zero: 0.0, one: 0.0 }),
        };
        let scale = self.normalize.scale(name, range, are_costs)?;
        let mut scores = TaskScores::new(unanchored.as_ref().unwrap_or(&ranking), scale);
        scores.has_runs = provenance.deals == DealKind::TrainingRun && objective.is_solo();
        if matches!(self.normalize, Normalize::Range) && !is_share && !has_only_outcomes {
            scores.wider_ranges = range_scores.wider_ranges(are_costs);
        }
        if !scores.is_finite() {
            bail!("its scores are too large to add up; scale them down");
        }
        let mut part =
            SubsetRanking { task: Some(name.into()), ..SubsetRanking::new(ranking, provenance) };
        // The page in its folder is of all its games.
        part.folder.take_if(|_| !self.options.conditions.is_empty());
        self.records.add(&part.summary);
        part.limit_pairs(self.size);
        self.tasks.push(SuiteTask {
            part,
            scores,
            range: TaskScale { zero: scale.apply(range.zero), one: scale.apply(range.one) },
            has_only_outcomes,
            step: provenance.step,
            curves: Curves::new(Some(name), &steps),
            steps: steps
                .rankings
                .iter()
                .map(|(step, ranking)| (*step, TaskScores::new(ranking, scale)))
                .collect(),
        });
        Ok(())
    }

    /// Whether the scores are costs that are not normalised.
    pub(super) fn has_raw_costs(&self) -> Result<bool> {
        let costs = self.tasks.iter().filter(|task| task.part.summary.ascending()).count();
        let is_raw = matches!(self.normalize, Normalize::None);
        if is_raw && (1..self.tasks.len()).contains(&costs) {
            bail!("--normalize none: only some of the tasks' scores are costs; use `range`");
        }
        Ok(is_raw && costs > 0)
    }
}
