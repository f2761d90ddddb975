//! Agents by their mean score, compared deal by deal so that luck cancels.

use std::cmp::Ordering;

use super::comparisons::{Comparisons, tie_letters};
use super::difference::Estimate;
use super::intervals::{Interval, p_value, t_interval, wilson};
use super::repeats::Repeats;
use super::tails::is_heavy_tailed;
use super::{Pair, Ranking, Standing};
use crate::model::{Fingerprint, Luck, Score};

/// Past this many agents, only pairs with the leader or of neighbours are listed. All are tested.
const ALL_PAIRS_UP_TO: usize = 200;

/// An agent's independent observations: its mean on each deal, and its games without one.
#[derive(Default)]
pub struct Sample {
    /// By deal.
    scores: Vec<Score>,
    pub repeats: Option<Repeats>,
    pub has_heavy_tail: bool,
    /// Whether several observations, all the same, gave an interval of no width.
    pub is_constant: bool,
}

impl Sample {
    /// Averages the games of each deal, and writes the mean and its interval into `standing`.
    pub fn new(mut scores: Vec<Score>, luck: Luck, standing: &mut Standing) -> Self {
        if scores.is_empty() {
            return Self::default();
        }
        average_deals(&mut scores);
        let repeats = repeats_among(&scores, luck);
        let sorted = sorted_values(&scores);
        let (mean, mut interval) = t_interval(&sorted);
        let is_rate = sorted.iter().all(|&value| value == 0.0 || value == 1.0);
        if is_rate && interval.is_some() {
            let worth = repeats.as_ref().map_or(sorted.len(), |repeats| repeats.distinct) as f64;
            interval = Some(wilson(mean * worth, worth));
        } else if repeats.is_some() {
            interval = estimate(&scores, repeats.as_ref())
                .and_then(|estimate| Interval::around(mean, estimate.margin()));
        }
        standing.mean = mean.is_finite().then_some(mean);
        standing.set_interval(interval);
        Self {
            has_heavy_tail: !is_rate && is_heavy_tailed(&sorted),
            is_constant: !is_rate && interval.is_some() && sorted.first() == sorted.last(),
            scores,
            repeats,
        }
    }

    pub fn len(&self) -> usize {
        self.scores.len()
    }
}

pub fn sorted_values(scores: &[Score]) -> Vec<f64> {
    let mut sorted: Vec<_> = scores.iter().map(|score| score.value).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// Sorts by deal, and leaves each deal once, with the mean of its scores.
fn average_deals(scores: &mut Vec<Score>) {
    scores.sort_unstable_by(|a, b| {
        let by_value = || a.value.total_cmp(&b.value).then(a.fingerprint.cmp(&b.fingerprint));
        a.deal.cmp(&b.deal).then_with(by_value)
    });
    for games in scores.chunk_by_mut(|a, b| a.has_deal() && a.deal == b.deal) {
        let fingerprints = games.iter().map(|game| game.fingerprint);
        games[0].fingerprint = fingerprints.reduce(Fingerprint::join).flatten();
        games[0].value = games.iter().map(|game| game.value).sum::<f64>() / games.len() as f64;
    }
    scores.dedup_by(|a, b| a.has_deal() && a.deal == b.deal);
}

fn repeats_among(scores: &[Score], luck: Luck) -> Option<Repeats> {
    let fingerprints = scores.iter().filter_map(|score| score.fingerprint).collect();
    Repeats::among(fingerprints, scores.len(), luck)
}

/// The mean of two or more observations, and its error.
pub fn estimate(scores: &[Score], repeats: Option<&Repeats>) -> Option<Estimate> {
    let [first, _, ..] = scores else { return None };
    let n = scores.len() as f64;
    // Measuring from the first keeps rounding from giving equal values a spread.
    let offset = scores.iter().map(|score| score.value - first.value).sum::<f64>() / n;
    let squares = scores.iter().map(|score| {
        let weight = repeats.map_or(1.0, |repeats| repeats.weight(score.fingerprint));
        weight * (score.value - first.value - offset).powi(2)
    });
    let distinct = repeats.map_or(n, |repeats| repeats.distinct as f64);
    let error = (squares.sum::<f64>() * distinct / (distinct - 1.0).max(1.0)).sqrt() / n;
    let value = first.value + offset;
    (value + error).is_finite().then_some(Estimate { value, error, freedom: distinct - 1.0 })
}

/// The agents in the order of the table. `sign` is 1 where more is better, and else -1.
pub fn order(standings: &[Standing], forfeits: &[usize], sign: f64) -> Vec<usize> {
    let cost = |agent: usize| standings[agent].mean.map_or(f64::MAX, |mean| -sign * mean + 0.0);
    let mut order: Vec<_> = (0..standings.len()).collect();
    order.sort_by(|&a, &b| {
        let by_games = (standings[a].games == 0).cmp(&(standings[b].games == 0));
        by_games.then(cost(a).total_cmp(&cost(b))).then(forfeits[a].cmp(&forfeits[b]))
    });
    order
}

/// Puts the agents into a ranking in this order, and tests each against each.
pub fn rank(
    mut agents: Vec<(Standing, Sample)>,
    order: &[usize],
    sign: f64,
    luck: Luck,
) -> Ranking {
    let mut ranking = Ranking::default();
    let mut samples = Vec::new();
    for (row, &agent) in order.iter().enumerate() {
        let (standing, sample) = std::mem::take(&mut agents[agent]);
        ranking.heavy_tails.extend(sample.has_heavy_tail.then_some(row));
        ranking.constant.extend(sample.is_constant.then_some(row));
        ranking.standings.push(Standing { rank: row + 1, ..standing });
        samples.push(sample);
    }
    compare(&mut ranking, &samples, sign, luck);
    ranking.observations = samples.into_iter().map(|sample| sample.scores).collect();
    ranking
}

fn compare(ranking: &mut Ranking, samples: &[Sample], sign: f64, luck: Luck) {
    let agents = ranking.standings.iter().take_while(|standing| standing.games > 0).count();
    let mut listed = Vec::new();
    let mut differences = Vec::new();
    let comparisons = Comparisons::new(agents, |a, b| {
        subtract(&samples[a].scores, &samples[b].scores, &mut differences);
        let both_repeat = samples[a].repeats.is_some() && samples[b].repeats.is_some();
        let repeats = both_repeat.then(|| repeats_among(&differences, luck)).flatten();
        let estimate = estimate(&differences, repeats.as_ref());
        if agents <= ALL_PAIRS_UP_TO || a == 0 || a + 1 == b {
            listed.push(([a, b], estimate));
        }
        estimate.map(paired_p)
    });
    listed.sort_by_key(|&(rows, _)| rows);
    for ([a, b], estimate) in listed {
        let gap = estimate.map(|estimate| comparisons.difference(a, b, estimate).scaled(sign));
        ranking.pairs.push(Pair::new(&ranking.standings, [a, b], gap, sign));
        if a + 1 == b {
            ranking.steps.push(gap);
        }
    }
    ranking.behind_leader =
        (0..agents).map(|row| (row > 0).then(|| comparisons.separated(0, row))).collect();
    let letters = tie_letters(agents, |a, b| !comparisons.separated(a, b));
    ranking.standings.iter_mut().zip(letters).for_each(|(standing, ties)| standing.ties = ties);
}

/// Replaces `differences` with `a - b` on their common deals.
fn subtract(mut a: &[Score], mut b: &[Score], differences: &mut Vec<Score>) {
    differences.clear();
    while let ([own, rest_of_a @ ..], [other, rest_of_b @ ..]) = (a, b) {
        match own.deal.cmp(&other.deal) {
            _ if !own.has_deal() || !other.has_deal() => break,
            Ordering::Less => a = rest_of_a,
            Ordering::Greater => b = rest_of_b,
            Ordering::Equal => {
                let second = other.fingerprint.map(|fingerprint| fingerprint.for_side(1));
                differences.push(Score {
                    deal: own.deal,
                    fingerprint: Fingerprint::join(own.fingerprint, second),
                    value: own.value - other.value,
                });
                a = rest_of_a;
                b = rest_of_b;
            }
        }
    }
}

/// A t test, or a sign test where every difference is the same.
fn paired_p(Estimate { value, error, freedom }: Estimate) -> f64 {
    if error > 0.0 {
        p_value(value / error, freedom)
    } else if value == 0.0 {
        1.0
    } else {
        (-freedom).exp2()
    }
}
