//! The scores that give a task its range. Failures are left out, or they would squeeze the scale
//! and so make the task count for less.

use crate::model::{End, RankBy, Results, Roster, Score};
use crate::stats::RankOptions;

/// Each agent's mean on each solo deal or run, or by score every side's score.
pub fn finished_scores(results: &Results, roster: &Roster, options: &RankOptions) -> Vec<f64> {
    let RankOptions { only, scoring, .. } = options;
    let is_ranked = |agent| only.is_empty() || only.iter().any(|name| name == roster.name(agent));
    let is_cost = |score: f64| if scoring.lower_is_better { score > 0.0 } else { score < 0.0 };
    let mut finished = Vec::new();
    for (_, games) in (0..).zip(&results.solo).filter(|&(agent, _)| is_ranked(agent)) {
        let scores =
            games.scores.iter().enumerate().filter(|&(game, score)| match games.end(game) {
                End::Over => score.value.is_finite() && scoring.failure_score != Some(score.value),
                End::Cap => score.value.is_finite() && !is_cost(score.value),
                End::Forfeit(_) => false,
            });
        let mut scores: Vec<&Score> = scores.map(|(_, score)| score).collect();
        scores.sort_by(|a, b| a.deal.cmp(&b.deal).then(a.value.total_cmp(&b.value)));
        let deals = scores.chunk_by(|a, b| a.has_deal() && a.deal == b.deal);
        finished.extend(
            deals.map(|own| own.iter().map(|score| score.value).sum::<f64>() / own.len() as f64),
        );
    }
    for game in results.versus.games().filter(|_| options.rank_by == Some(RankBy::Score)) {
        let sides = (0..game.seats.len()).filter(|&side| is_ranked(game.seats[side].agent));
        finished.extend(sides.filter_map(|side| game.score(side)));
    }
    finished
}
