//! A suite's tasks, each ranked by itself and put on the common scale.

use super::records::Records;
use super::scale::{self, Normalize};
use crate::base::error::{Result, bail};
use crate::model::{Results, Roster};
use crate::report::{About, Part};
use crate::stats::suite::{Scale, TaskScores};

/// What a suite's report is made of.
pub struct Suite {
    pub(super) about: About,
    pub(super) normalize: Normalize,
    pub(super) tasks: Vec<Task>,
    pub(super) records: Records,
    pub slices: Vec<Part>,
    /// The tasks of which no game has been played.
    pub unplayed: Vec<String>,
    /// How many tasks there will be.
    size: usize,
}

pub struct Task {
    pub part: Part,
    pub scores: TaskScores,
    /// Its scores on the common scale that are its worst and its best.
    pub range: Scale,
    /// Whether each observation only says won, drawn or lost.
    pub has_only_outcomes: bool,
}

impl Suite {
    pub fn new(about: About, normalize: Normalize, size: usize) -> Self {
        let (tasks, slices, unplayed) = Default::default();
        Self { about, normalize, tasks, records: Records::default(), slices, unplayed, size }
    }

    /// Ranks a task's games, and says whether any of them is among the agents that are wanted.
    pub fn add(
        &mut self,
        name: &str,
        results: Results,
        roster: &Roster,
        about: &About,
    ) -> Result<bool> {
        let finished = scale::finished_scores(&results, roster, about);
        let unanchored = about.anchor.as_ref().map(|_| results.clone());
        let Some((mut part, observations)) = Part::rank(results, roster, about)? else {
            return Ok(false);
        };
        // An anchor moves the ratings' intervals, and must not move the suite's.
        let about_field = About { anchor: None, ..about.clone() };
        let unanchored = unanchored.filter(|_| part.summary.anchor.is_some());
        let unanchored = unanchored
            .map(|results| Part::rank(results, roster, &about_field))
            .transpose()?
            .flatten();
        let (summary, observations) = match &unanchored {
            Some((part, observations)) => (&part.summary, observations.clone()),
            None => (&part.summary, observations),
        };

        let values = observations.iter().flatten().map(|score| score.value);
        let has_only_outcomes = values.clone().all(|value| [-1.0, 0.0, 0.5, 1.0].contains(&value));
        let are_costs = summary.ascending();
        let range = match summary.is_rated() || summary.relative {
            true => Scale::UNIT,
            false => Scale::of(finished, are_costs)
                .or(Scale::of(values, are_costs))
                .unwrap_or(Scale { zero: 0.0, one: 0.0 }),
        };
        let scale = self.normalize.scale(name, range, are_costs)?;
        let score = if summary.is_rated() { TaskScores::of_ratings } else { TaskScores::of_means };
        let mut scores = score(&summary.standings, &summary.pairs, observations, scale);
        scores.has_runs = about.has_runs && summary.seats == 1;
        if !scores.is_finite() {
            bail!("its scores are too large to add up; scale them down");
        }
        self.records.add(summary);
        part.task = Some(name.into());
        part.limit_pairs(self.size);
        let range = Scale { zero: scale.apply(range.zero), one: scale.apply(range.one) };
        self.tasks.push(Task { part, scores, range, has_only_outcomes });
        Ok(true)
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
