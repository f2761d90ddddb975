//! Solo standings: agents by their mean score, compared deal by deal so that luck cancels.

use std::cmp::Ordering;
use std::mem::take;

use rustc_hash::FxHashMap;

use super::comparisons::{Comparisons, Estimate, tie_letters};
use super::intervals::{p_value, t_interval, wilson};
use super::{Kind, Pair, Ranking, Repeat, Standing, TileRate};
use crate::model::{AgentId, Dealt, Metric, Results, Roster, Scores, Scoring};

/// The metric whose powers of two get rates.
const TILE_METRIC: &str = "max_tile";
/// Past this many agents, only pairs with the leader or of neighbours are listed. All are tested.
const ALL_PAIRS_UP_TO: usize = 200;
const SPREAD: usize = 201;

/// Ranks `field`, which is in the order of the agents' names.
pub fn rank_solo(
    mut results: Results,
    roster: &Roster,
    field: &[AgentId],
    scoring: Scoring,
) -> Ranking {
    results.solo.resize_with(roster.agents().len(), Scores::default);
    let mut all: Vec<_> =
        field.iter().map(|&id| take(&mut results.solo[usize::from(id)])).collect();
    let mut ranking = Ranking::default();
    if scoring.relative {
        ranking.shareless = make_relative(&mut all, scoring.lower_is_better);
    } else if scoring.lower_is_better {
        charge_forfeits(&mut all);
    }
    let tiles = tiles_worth_a_rate(&all, roster);
    let describe = |(&id, mut scores): (&AgentId, Scores)| {
        let mut standing = describe(roster.name(id), &mut scores);
        add_metrics(&mut standing, &scores.metrics, &roster.metrics, &tiles);
        average_repeated_deals(&mut scores.dealt);
        (standing, scores)
    };
    let mut rows: Vec<_> = field.iter().zip(all).map(describe).collect();
    let sign = -scoring.sign();
    let key = |standing: &Standing| standing.mean.map_or(f64::INFINITY, |mean| sign * mean + 0.0);
    rows.sort_by(|(a, _), (b, _)| {
        (a.games == 0).cmp(&(b.games == 0)).then(key(a).total_cmp(&key(b)))
    });
    let all: Vec<Scores>;
    (ranking.standings, all) = rows.into_iter().unzip();

    for (row, (standing, scores)) in ranking.standings.iter_mut().zip(&all).enumerate() {
        let games = standing.games;
        standing.rank = row + 1;
        ranking.games += games;
        ranking.capped += standing.capped;
        let deals = (scores.dealt.len() + scores.undealt.len()) as u64;
        let repeat = |distinct| Repeat { agent: row, opponent: None, distinct, games };
        ranking.repeats.extend(scores.variety.too_few_for(deals).map(repeat));
    }
    compare(&mut ranking, &all);
    ranking
}

fn describe(name: &str, scores: &mut Scores) -> Standing {
    let dealt = scores.dealt.iter().map(|game| game.score);
    let mut sorted: Vec<f64> = dealt.chain(scores.undealt.iter().copied()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let n = sorted.len();
    let standing = Standing {
        kind: Kind::Solo,
        agent: name.to_owned(),
        games: n as u64,
        capped: scores.capped,
        ..Standing::default()
    };
    if n == 0 {
        return standing;
    }
    let (mean, interval) = t_interval(&sorted);
    let middle = &sorted[n / 4..n - n / 4];
    let finite = |value: f64| value.is_finite().then_some(value);
    let kept = n.min(SPREAD);
    Standing {
        mean: finite(mean),
        low: interval.map(|interval| interval.low),
        high: interval.map(|interval| interval.high),
        median: finite(sorted[(n - 1) / 2].midpoint(sorted[n / 2])),
        iqm: finite(middle.iter().sum::<f64>() / middle.len() as f64),
        min: finite(sorted[0]),
        max: finite(sorted[n - 1]),
        spread: (0..kept).map(|i| sorted[i * (n - 1) / (kept - 1).max(1)]).collect(),
        ..standing
    }
}

/// Sorts by deal, and leaves each deal once, with the mean of its scores.
fn average_repeated_deals(games: &mut Vec<Dealt>) {
    games.sort_by_key(|game| game.deal);
    for repeats in games.chunk_by_mut(|a, b| a.deal == b.deal).filter(|games| games.len() > 1) {
        repeats.sort_unstable_by(|a, b| { a.score }.total_cmp(&{ b.score }));
        repeats[0].score =
            repeats.iter().map(|game| game.score).sum::<f64>() / repeats.len() as f64;
    }
    games.dedup_by_key(|game| game.deal);
}

/// A game that is given up has run up few costs, so a forfeit counts as the worst cost of any game.
fn charge_forfeits(all: &mut [Scores]) {
    let costs = all.iter().flat_map(|scores| &scores.dealt).map(|game| game.score);
    let worst = costs.fold(f64::MIN, f64::max);
    for Scores { dealt, forfeited_deals, .. } in all {
        forfeited_deals.sort_unstable();
        let forfeited = |game: &&mut Dealt| forfeited_deals.binary_search(&{ game.deal }).is_ok();
        dealt.iter_mut().filter(forfeited).for_each(|game| game.score = worst);
    }
}

/// Turns scores into shares of the best on their deal. As in the contests that rank this way, a
/// forfeit or a score that is not positive earns nothing. Returns the number of the latter.
fn make_relative(all: &mut [Scores], lower_is_better: bool) -> u64 {
    let mut best = FxHashMap::<u32, f64>::default();
    let mut shareless = 0;
    for scores in all.iter_mut() {
        scores.forfeited_deals.sort_unstable();
        for game in &mut scores.dealt {
            let Dealt { deal, score } = *game;
            if scores.forfeited_deals.binary_search(&deal).is_ok() {
                game.score = 0.0;
            } else if score > 0.0 {
                let best = best.entry(deal).or_insert(score);
                *best = if lower_is_better { best.min(score) } else { best.max(score) };
            } else {
                shareless += 1;
            }
        }
    }
    for game in all.iter_mut().flat_map(|scores| &mut scores.dealt) {
        let Dealt { deal, score } = *game;
        let share = |best: f64| score.min(best) / score.max(best);
        game.score = if score > 0.0 { share(best[&deal]) } else { 0.0 };
    }
    shareless
}

/// The powers of two from the highest that every game reached to the highest that any did.
fn tiles_worth_a_rate(all: &[Scores], roster: &Roster) -> Vec<u64> {
    let column = roster.metrics.iter().position(|name| name == TILE_METRIC);
    let metrics = all.iter().filter_map(|scores| scores.metrics.get(column?));
    let seen = metrics.flat_map(Metric::powers).map(|(power, _)| (power as u64).max(1).ilog2());
    let range = seen.fold((u32::MAX, 0), |(low, high), power| (low.min(power), high.max(power)));
    (range.0..=range.1).map(|power| 1 << power).collect()
}

fn add_metrics(standing: &mut Standing, metrics: &[Metric], names: &[String], tiles: &[u64]) {
    for (name, metric) in names.iter().zip(metrics).filter(|(_, metric)| metric.count() > 0) {
        if name != TILE_METRIC {
            standing.metrics.extend(metric.mean().map(|mean| (name.clone(), mean)));
            continue;
        }
        let known = metric.count() as f64;
        let rate = |&tile: &u64| {
            let higher = metric.powers().filter(|&(power, _)| power >= tile as f64);
            let reached = higher.map(|(_, count)| count).sum::<u64>() as f64;
            let interval = wilson(reached, known);
            TileRate { tile, rate: reached / known, low: interval.low, high: interval.high }
        };
        standing.tiles = tiles.iter().map(rate).collect();
    }
}

fn compare(ranking: &mut Ranking, all: &[Scores]) {
    let agents = ranking.standings.iter().take_while(|standing| standing.games > 0).count();
    let mut listed = Vec::new();
    let comparisons = Comparisons::new(agents, |a, b| {
        let test = paired_test(&all[a].dealt, &all[b].dealt);
        if agents <= ALL_PAIRS_UP_TO || a == 0 || a + 1 == b {
            listed.push(([a, b], test.map(|(estimate, _)| estimate)));
        }
        test.map(|(_, p)| p)
    });
    listed.sort_by_key(|&(rows, _)| rows);
    for ([a, b], estimate) in listed {
        let gap = estimate.map(|estimate| comparisons.gap(a, b, estimate));
        ranking.pairs.push(Pair::new(&ranking.standings, [a, b], gap));
        if a + 1 == b {
            ranking.steps.push(gap);
        }
    }
    ranking.behind_leader =
        (0..agents).map(|row| (row > 0).then(|| comparisons.separated(0, row))).collect();
    let letters = tie_letters(agents, |a, b| !comparisons.separated(a, b));
    ranking.standings.iter_mut().zip(letters).for_each(|(standing, ties)| standing.ties = ties);
}

/// The mean of `a - b` on their common deals with its p-value, if there are two or more.
fn paired_test(a: &[Dealt], b: &[Dealt]) -> Option<(Estimate, f64)> {
    let (mut i, mut j) = (0, 0);
    let mut differences = std::iter::from_fn(|| {
        loop {
            let (x, y) = (*a.get(i)?, *b.get(j)?);
            match { x.deal }.cmp(&{ y.deal }) {
                Ordering::Less => i += 1,
                Ordering::Greater => j += 1,
                Ordering::Equal => {
                    (i, j) = (i + 1, j + 1);
                    return Some(x.score - y.score);
                }
            }
        }
    });
    // Measuring from the first difference keeps the sum of squares from cancelling.
    let first = differences.next()?;
    let (n, sum, squares) =
        differences.fold((1.0, 0.0, 0.0_f64), |(n, sum, squares), difference| {
            (n + 1.0, sum + (difference - first), squares + (difference - first).powi(2))
        });
    let (difference, freedom): (f64, f64) = (first + sum / n, n - 1.0);
    if freedom == 0.0 || !squares.is_finite() || !difference.is_finite() {
        return None;
    }
    let error = ((squares - sum * sum / n) / freedom / n).sqrt();
    let p = if error > 0.0 {
        p_value(difference / error, freedom)
    } else if difference == 0.0 {
        1.0
    } else {
        (-freedom).exp2()
    };
    Some((Estimate { difference, error, freedom }, p))
}
