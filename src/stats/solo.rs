//! Solo standings.

use rustc_hash::FxHashMap;

use super::by_wins::rows;
use super::intervals::wilson;
use super::means::{self, Sample, sorted_values};
use super::{Kind, Ranking, Repeat, Standing, TileRate, Zeros};
use crate::model::{AgentId, Luck, Metric, RankBy, Roster, Scoring, SoloGames};

/// The metric whose powers of two get rates.
const TILE_METRIC: &str = "max_tile";
const SPREAD: usize = 201;

/// Ranks `field`, which is in the order of the agents' names. `games` is by [`AgentId`].
pub fn rank_solo(
    mut games: Vec<SoloGames>,
    roster: &Roster,
    field: &[AgentId],
    scoring: Scoring,
    luck: Luck,
) -> Ranking {
    games.resize_with(roster.agents().len(), SoloGames::default);
    let mut all: Vec<_> =
        field.iter().map(|&id| std::mem::take(&mut games[usize::from(id)])).collect();
    let mut zeros = zeros(&all, scoring);
    charge_forfeits(&mut all, scoring);
    if scoring.relative {
        make_relative(&mut all, scoring);
    }
    let tiles = tiles_worth_a_rate(&all, roster);
    let forfeits: Vec<_> = all.iter().map(|games| games.forfeited.len()).collect();
    let mut standings = Vec::new();
    let mut samples = Vec::new();
    for (&id, games) in field.iter().zip(all) {
        let mut standing = describe(roster.name(id), &games);
        let sample = Sample::new(games.scores, luck, &mut standing);
        let independent = sample.repeats.as_ref().map_or(sample.len(), |repeats| repeats.distinct);
        let worth = independent as f64 / standing.games as f64;
        add_metrics(&mut standing, &games.metrics, &roster.metrics, &tiles, worth);
        standings.push(standing);
        samples.push(sample);
    }
    let order = means::order(&standings, &forfeits, scoring.sign());
    let repeats = repeats(&standings, &samples, &rows(&order));
    let games = standings.iter().map(|standing| standing.games).sum();
    let capped = standings.iter().map(|standing| standing.capped).sum();
    let ranking =
        means::rank(standings.into_iter().zip(samples).collect(), &order, scoring.sign(), luck);
    let zeros = order.iter().map(|&agent| std::mem::take(&mut zeros[agent])).enumerate();
    let zeros = zeros.filter(|(_, zeros)| zeros.games > 0).collect();
    Ranking { games, seats: 1, capped, repeats, zeros, ..ranking }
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
        capped: games.capped,
        ..Standing::default()
    };
    if n == 0 {
        return standing;
    }
    let middle = &sorted[n / 4..n - n / 4];
    let kept = n.min(SPREAD);
    Standing {
        median: finite(sorted[(n - 1) / 2].midpoint(sorted[n / 2])),
        iqm: finite(middle.iter().sum::<f64>() / middle.len() as f64),
        min: finite(sorted[0]),
        max: finite(sorted[n - 1]),
        spread: (0..kept).map(|i| sorted[i * (n - 1) / (kept - 1).max(1)]).collect(),
        ..standing
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn repeats(standings: &[Standing], samples: &[Sample], row_of: &[usize]) -> Vec<Repeat> {
    let repeats = samples.iter().enumerate().filter_map(|(agent, sample)| {
        let repeats = sample.repeats.as_ref().filter(|repeats| repeats.is_notable())?;
        Some(Repeat::new(row_of[agent], None, repeats, standings[agent].games))
    });
    let mut repeats: Vec<_> = repeats.collect();
    repeats.sort_unstable_by_key(|repeat| repeat.agent);
    repeats
}

/// Each agent's scores that may stand for a wrong answer.
fn zeros(all: &[SoloGames], scoring: Scoring) -> Vec<Zeros> {
    let mut found = vec![Zeros::default(); all.len()];
    for (zeros, games) in found.iter_mut().zip(all) {
        for score in games.finished() {
            zeros.see(score.has_deal().then_some(score.deal), score.value, scoring);
        }
    }
    if !Zeros::are_suspect(found.iter(), scoring) {
        found.fill(Zeros::default());
    }
    found
}

fn charge_forfeits(all: &mut [SoloGames], scoring: Scoring) {
    let worst = scoring.worst(all.iter().flat_map(|games| &games.scores).map(|score| score.value));
    for SoloGames { scores, forfeited, .. } in all {
        for &game in forfeited.iter() {
            scores[game].value = scoring.forfeit(scores[game].value, worst);
        }
    }
}

/// Turns scores into shares of the best on their deal.
fn make_relative(all: &mut [SoloGames], scoring: Scoring) {
    let mut best = FxHashMap::<u32, f64>::default();
    for score in all.iter().flat_map(|games| &games.scores) {
        let best = best.entry(score.deal).or_insert(score.value);
        *best = scoring.best(*best, score.value);
    }
    for score in all.iter_mut().flat_map(|games| &mut games.scores) {
        score.value = scoring.share(score.value, best[&score.deal]);
    }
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
