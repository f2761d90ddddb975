//! Rankings of some of the games: a task's, a slice's, or those of one training step.

use rustc_hash::FxHashSet;

use super::checkpoints::Checkpoints;
use crate::base::error::Result;
use crate::model::{AgentId, RankBy, Results, Roster};
use crate::report::{StepRankings, TaskRankings};
use crate::stats::suite::RangeScores;
use crate::stats::{self, RankOptions, Ranking};

/// Ranks the agents that have games here. There is no ranking if none of them is wanted.
pub fn of_players(
    results: Results,
    roster: &Roster,
    options: &RankOptions,
) -> Result<Option<Ranking>> {
    let mut only: Vec<_> = players(&results).map(|id| roster.name(id).to_owned()).collect();
    only.retain(|name| options.only.is_empty() || options.only.contains(name));
    let is_solo = !results.solo.is_empty();
    if only.len() < if is_solo { 1 } else { 2 } {
        return Ok(None);
    }
    let is_rated = !is_solo && options.rank_by != Some(RankBy::Score);
    let anchor = options.anchor.clone().filter(|anchor| is_rated && only.contains(anchor));
    let options = RankOptions { only, anchor, keeps_observations: true, ..options.clone() };
    Ok(Some(stats::rank(results, roster, &options)?).filter(|ranking| ranking.games > 0))
}

/// What a suite needs of a task.
pub fn of_task(
    results: Results,
    checkpoints: Checkpoints,
    roster: &Roster,
    options: &RankOptions,
) -> Result<Option<TaskRankings>> {
    let range_scores = RangeScores::new(&results, roster, options);
    let copy = options.anchor.as_ref().map(|_| results.clone());
    let Some(ranking) = of_players(results, roster, options)? else { return Ok(None) };
    let unanchored = match copy.filter(|_| ranking.anchor.is_some()) {
        Some(results) => of_players(results, roster, &without_anchor(options))?,
        None => None,
    };
    let steps = of_steps(checkpoints, roster, options)?;
    Ok(Some(TaskRankings { ranking, unanchored, range_scores, steps }))
}

/// Each step is ranked as the last one is, so that a failure costs as much in a curve as in a table.
pub fn of_steps(
    checkpoints: Checkpoints,
    roster: &Roster,
    options: &RankOptions,
) -> Result<StepRankings> {
    // Early in training, a score of 0 is no sign of a wrong answer.
    let options = RankOptions { has_outside_scores: false, ..without_anchor(options) };
    let mut rankings = Vec::new();
    for (step, results) in checkpoints.results {
        let Some(mut ranking) = of_players(results, roster, &options)? else { continue };
        if !ranking.objective.is_by_wins() {
            ranking.pairs = Vec::new();
        }
        rankings.push((step, ranking));
    }
    Ok(StepRankings { rankings, are_grouped: checkpoints.are_grouped })
}

fn without_anchor(options: &RankOptions) -> RankOptions {
    RankOptions { anchor: None, ..options.clone() }
}

/// The agents that have games.
fn players(results: &Results) -> impl Iterator<Item = AgentId> {
    let solo = (0..).zip(&results.solo).filter(|(_, games)| !games.scores.is_empty());
    let seats = results.versus.games().flat_map(|game| game.seats);
    let agents = solo.map(|(agent, _)| agent).chain(seats.map(|seat| seat.agent));
    let mut seen = FxHashSet::default();
    agents.filter(move |&agent| seen.insert(agent))
}
