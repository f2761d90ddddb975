//! The lowest and highest score of a task, for normalising. Forfeits don't set the lowest, or they
//! would widen the range and make the task count for less. They can set the highest, so that
//! forfeiting the best game doesn't raise the other scores.

use std::collections::BTreeMap;

use super::TaskScale;
use crate::model::scoring::mean;
use crate::model::{End, RankBy, Results, Roster, Score};
use crate::stats::RankOptions;

pub struct RangeScores {
    /// Each agent's mean on each solo deal or run, or by score every side's score.
    finished: Vec<f64>,
    /// By agent, the points of each game that it failed. None if the failure left none.
    failed: BTreeMap<String, Vec<Option<f64>>>,
}

impl RangeScores {
    pub fn new(results: &Results, roster: &Roster, options: &RankOptions) -> Self {
        let RankOptions { only, scoring, .. } = options;
        let is_ranked =
            |agent| only.is_empty() || only.iter().any(|name| name == roster.name(agent));
        let sign = if scoring.lower_is_better { -1.0 } else { 1.0 };
        let (mut finished, mut reached) = (Vec::new(), Vec::new());
        let mut failed = BTreeMap::<_, Vec<_>>::new();
        let mut fail =
            |agent, points| failed.entry(roster.name(agent).to_owned()).or_default().push(points);
        for (agent, games) in (0..).zip(&results.solo).filter(|&(agent, _)| is_ranked(agent)) {
            let all = games.scores.iter().enumerate().map(|(game, score)| (games.end(game), score));
            let has_score = |&(end, score): &(End, &Score)| {
                score.value.is_finite()
                    && scoring.failure_score != Some(score.value)
                    && match end {
                        End::Over => true,
                        End::Cap => sign * score.value >= 0.0,
                        // Where playing on loses points, 0 would be above any real score.
                        End::Forfeit(_) => sign * score.value > 0.0,
                    }
            };
            let is_forfeit = |(end, _): &(End, _)| matches!(end, End::Forfeit(_));
            let scored = all.clone().filter(has_score);
            finished.extend(means_by_deal(scored.clone().filter(|game| !is_forfeit(game))));
            if scored.clone().any(|game| is_forfeit(&game)) {
                reached.extend(means_by_deal(scored));
            }
            for game in all.filter(|game| !has_score(game) || is_forfeit(game)) {
                fail(agent, Some(game.1.value).filter(|_| has_score(&game)));
            }
        }
        let top = finished.iter().map(|score| sign * score).fold(f64::NEG_INFINITY, f64::max);
        finished.extend(reached.into_iter().filter(|score| sign * score > top));
        for game in results.versus.games().filter(|_| options.rank_by == Some(RankBy::Score)) {
            for side in (0..game.seats.len()).filter(|&side| is_ranked(game.seats[side].agent)) {
                match game.score(side) {
                    Some(score) => finished.push(score),
                    None => fail(game.seats[side].agent, None),
                }
            }
        }
        Self { finished, failed }
    }

    /// None unless two finished scores differ.
    pub fn range(&self, are_costs: bool) -> Option<TaskScale> {
        TaskScale::of(self.finished.iter().copied(), are_costs)
    }

    /// By agent, how far the range might have reached had it not failed, on the range's own scale. A
    /// lost score could have been of any size, but a cost no better than 0.
    pub fn wider_ranges(&self, are_costs: bool) -> BTreeMap<String, TaskScale> {
        let Some(range) = self.range(are_costs) else { return BTreeMap::new() };
        let best = if range.apply(0.0) >= 1.0 { range.apply(0.0) } else { f64::INFINITY };
        let wider = self.failed.iter().filter_map(|(agent, games)| {
            let ends = games.iter().map(|points| points.map_or(best, |points| range.apply(points)));
            Some((agent.clone(), TaskScale::of(ends.chain([0.0, 1.0]), false)?))
        });
        wider.collect()
    }
}

fn means_by_deal<'a>(games: impl Iterator<Item = (End, &'a Score)>) -> Vec<f64> {
    let mut scores: Vec<_> = games.map(|(_, score)| score).collect();
    scores.sort_by(|a, b| a.deal.cmp(&b.deal).then(a.value.total_cmp(&b.value)));
    let deals = scores.chunk_by(|a, b| a.has_deal() && a.deal == b.deal);
    deals.map(|own| mean(own.iter().map(|score| score.value))).collect()
}
