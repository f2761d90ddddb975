//! The scores that give a task its range. Failures are left out, or they would squeeze the scale
//! and so make the task count for less. But points that were scored before a forfeit still set its
//! top, so that forfeiting the best game lifts no other.

use crate::model::{End, RankBy, Results, Roster, Score};
use crate::stats::RankOptions;

/// Each agent's mean on each solo deal or run, or by score every side's score.
pub fn finished_scores(results: &Results, roster: &Roster, options: &RankOptions) -> Vec<f64> {
    let RankOptions { only, scoring, .. } = options;
    let is_ranked = |agent| only.is_empty() || only.iter().any(|name| name == roster.name(agent));
    let is_cost = |score: f64| if scoring.lower_is_better { score > 0.0 } else { score < 0.0 };
    let (mut finished, mut reached) = (Vec::new(), Vec::new());
    for (_, games) in (0..).zip(&results.solo).filter(|&(agent, _)| is_ranked(agent)) {
        let all = games.scores.iter().enumerate().map(|(game, score)| (games.end(game), score));
        let scored = all.filter(|&(end, score)| {
            score.value.is_finite()
                && scoring.failure_score != Some(score.value)
                && (end == End::Over || !is_cost(score.value))
        });
        let is_forfeit = |(end, _): &(End, _)| matches!(end, End::Forfeit(_));
        finished.extend(means_by_deal(scored.clone().filter(|game| !is_forfeit(game))));
        if scored.clone().any(|game| is_forfeit(&game)) {
            reached.extend(means_by_deal(scored));
        }
    }
    let sign = if scoring.lower_is_better { -1.0 } else { 1.0 };
    let top = finished.iter().map(|score| sign * score).fold(f64::NEG_INFINITY, f64::max);
    finished.extend(reached.into_iter().filter(|score| sign * score > top));
    for game in results.versus.games().filter(|_| options.rank_by == Some(RankBy::Score)) {
        let sides = (0..game.seats.len()).filter(|&side| is_ranked(game.seats[side].agent));
        finished.extend(sides.filter_map(|side| game.score(side)));
    }
    finished
}

fn means_by_deal<'a>(games: impl Iterator<Item = (End, &'a Score)>) -> Vec<f64> {
    let mut scores: Vec<_> = games.map(|(_, score)| score).collect();
    scores.sort_by(|a, b| a.deal.cmp(&b.deal).then(a.value.total_cmp(&b.value)));
    let deals = scores.chunk_by(|a, b| a.has_deal() && a.deal == b.deal);
    deals.map(|own| own.iter().map(|score| score.value).sum::<f64>() / own.len() as f64).collect()
}
