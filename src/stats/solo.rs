//! Solo standings.

use super::intervals::wilson;
use super::means::Means;
use super::ranking::{Ranking, Repeat, rows};
use super::sample::{AgentSample, sorted_values, typical_size};
use super::standing::{Kind, Standing, TileRate};
use super::uneven_deals;
use super::zeros::ZeroScoreCounts;
use crate::model::scoring::mean;
use crate::model::{AgentId, Metric, Objective, Prices, RankBy, Roster, SoloGames, VarietySource};

/// The metric whose powers of two get rates.
const TILE_METRIC: &str = "max_tile";
const SPREAD: usize = 201;

/// Ranks `field`, which is in the order of the agents' names. `games` is by [`AgentId`].
pub fn rank_solo(
    mut games: Vec<SoloGames>,
    roster: &Roster,
    field: &[AgentId],
    objective: Objective,
    luck: VarietySource,
) -> Ranking {
    games.resize_with(roster.agents().len(), SoloGames::default);
    let mut all: Vec<_> =
        field.iter().map(|&id| std::mem::take(&mut games[usize::from(id)])).collect();
    let mut zeros = zeros(&all, objective);
    let prices = price(&mut all, objective);
    let scale = typical_size(all.iter().flat_map(|games| &games.scores).map(|score| score.value));
    let tiles = tiles_worth_a_rate(&all, roster);
    let forfeits = all.iter().map(|games| games.forfeited.len()).collect();
    let mut standings = Vec::new();
    let mut samples = Vec::new();
    for (&id, games) in field.iter().zip(all) {
        let mut standing = describe(roster.name(id), &games);
        let sample = AgentSample::new(games.scores, scale, luck);
        let worth = sample.distinct().max(1) as f64 / standing.games as f64;
        add_metrics(&mut standing, &games.metrics, &roster.metrics, &tiles, worth);
        standings.push(standing);
        samples.push(sample);
    }
    let mut repeats = repeats(&standings, &samples);
    let games = standings.iter().map(|standing| standing.games).sum();
    let capped = standings.iter().map(|standing| standing.capped).sum();
    let guesses_prices = prices.are_solo_guesses();
    let adjustment = uneven_deals::adjust(&samples);
    let (ranking, order) =
        Means { objective, luck, scale, samples, forfeits, guesses_prices, adjustment }
            .rank(standings);
    let row_of = rows(&order);
    repeats.iter_mut().for_each(|repeat| repeat.agent = row_of[repeat.agent]);
    repeats.sort_unstable_by_key(|repeat| repeat.agent);
    let zeros = order.iter().map(|&agent| std::mem::take(&mut zeros[agent])).collect();
    Ranking { games, capped, repeats, zeros, prices, ..ranking }
}

/// The figures that are of single games.
fn describe(name: &str, games: &SoloGames) -> Standing {
    let sorted = sorted_values(&games.scores);
    let n = sorted.len();
    let standing = Standing {
        kind: Kind::Solo,
        rank_by: RankBy::Score,
        agent: name.to_owned(),
        games: n as u64,
        capped: games.capped.len() as u64,
        ..Standing::default()
    };
    if n == 0 {
        return standing;
    }
    let middle = &sorted[n / 4..n - n / 4];
    let kept = n.min(SPREAD);
    Standing {
        median: finite(sorted[(n - 1) / 2].midpoint(sorted[n / 2])),
        iqm: finite(mean(middle)),
        min: finite(sorted[0]),
        max: finite(sorted[n - 1]),
        spread: (0..kept).map(|i| sorted[i * (n - 1) / (kept - 1).max(1)]).collect(),
        ..standing
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// By agent, not yet by row.
fn repeats(standings: &[Standing], samples: &[AgentSample]) -> Vec<Repeat> {
    let repeats = samples.iter().enumerate().filter_map(|(agent, sample)| {
        let repeats = sample.repeats.as_ref().filter(|repeats| repeats.is_notable())?;
        Some(Repeat::new(agent, None, repeats, standings[agent].games))
    });
    repeats.collect()
}

/// Each agent's scores that may stand for a wrong answer.
fn zeros(all: &[SoloGames], objective: Objective) -> Vec<ZeroScoreCounts> {
    let mut found = vec![ZeroScoreCounts::default(); all.len()];
    for (zeros, games) in found.iter_mut().zip(all) {
        for score in games.finished() {
            zeros.see(score.known_deal(), score.value, objective);
        }
    }
    found
}

/// Replaces each score with its value.
fn price(all: &mut [SoloGames], objective: Objective) -> Prices {
    let mut prices = Prices::new(objective);
    for games in all.iter() {
        for (game, score) in games.scores.iter().enumerate() {
            prices.see_score(score.known_deal(), score.value, games.end(game));
        }
    }
    for games in all {
        for game in 0..games.scores.len() {
            let score = games.scores[game];
            games.scores[game].value =
                prices.value_of_score(score.known_deal(), score.value, games.end(game));
        }
    }
    prices
}

/// The powers of two from the highest that every game reached to the highest that any did.
fn tiles_worth_a_rate(all: &[SoloGames], roster: &Roster) -> Vec<u64> {
    let column = roster.metrics.iter().position(|name| name == TILE_METRIC);
    let metrics = all.iter().filter_map(|games| games.metrics.get(column?));
    let seen = metrics.flat_map(Metric::powers).map(|(power, _)| (power as u64).max(1).ilog2());
    let range = seen.fold((u32::MAX, 0), |(low, high), power| (low.min(power), high.max(power)));
    (range.0..=range.1).map(|power| 1 << power).collect()
}

/// `worth` is the number of independent observations for each game.
fn add_metrics(
    standing: &mut Standing,
    metrics: &[Metric],
    names: &[String],
    tiles: &[u64],
    worth: f64,
) {
    for (name, metric) in names.iter().zip(metrics).filter(|(_, metric)| metric.count() > 0) {
        if name == TILE_METRIC {
            standing.tiles = tiles.iter().map(|&tile| tile_rate(metric, tile, worth)).collect();
        } else {
            standing.metrics.extend(metric.mean().map(|mean| (name.clone(), mean)));
        }
    }
}

fn tile_rate(metric: &Metric, tile: u64, worth: f64) -> TileRate {
    let known = metric.count() as f64;
    let higher = metric.powers().filter(|&(power, _)| power >= tile as f64);
    let reached = higher.map(|(_, count)| count).sum::<u64>() as f64;
    let interval = wilson(reached * worth, known * worth);
    TileRate { tile, rate: reached / known, low: interval.low, high: interval.high }
}
