//! One agent's independent observations, and the estimate of its mean.

use std::cmp::Ordering;

use super::difference::Estimate;
use super::intervals::{Interval, t_interval, t_quantile, wilson};
use super::repeats::Repeats;
use super::tails::{is_heavy_tailed, is_skewed, widened_for_skew};
use crate::model::scoring::mean;
use crate::model::{Fingerprint, Score, VarietySource};

/// An agent's mean on each deal, and its games without one.
#[derive(Default)]
pub struct AgentSample {
    /// By deal.
    pub scores: Vec<Score>,
    pub repeats: Option<Repeats>,
    pub mean: Option<f64>,
    pub interval: Option<Interval>,
    /// With the error that a test against independent observations needs.
    pub estimate: Option<Estimate>,
    /// Whether every observation is 0 or 1.
    pub is_rate: bool,
    /// Whether the interval is widened for skew.
    pub is_skewed: bool,
    pub has_heavy_tail: bool,
    /// Whether several observations were all the same.
    pub is_constant: bool,
}

impl AgentSample {
    /// Averages the games of each deal. `scale` is the [`typical_size`] of all agents' scores.
    pub fn new(mut scores: Vec<Score>, scale: f64, luck: VarietySource) -> Self {
        scores.retain(|score| !score.value.is_nan());
        if scores.is_empty() {
            return Self::default();
        }
        average_deals(&mut scores);
        let repeats = repeats_among(&scores, luck);
        let sorted = sorted_values(&scores);
        let (mean, student) = t_interval(&sorted);
        let is_rate = sorted.iter().all(|&value| value == 0.0 || value == 1.0);
        let is_constant = !is_rate && student.is_some() && sorted.first() == sorted.last();
        let is_skewed = !is_rate && is_skewed(&sorted);
        let estimate = estimate(&scores, repeats.as_ref()).map(|own| with_unseen(own, scale));
        let interval = if is_rate && student.is_some() {
            let worth = repeats.as_ref().map_or(sorted.len(), |repeats| repeats.distinct) as f64;
            Some(wilson(mean * worth, worth))
        } else if repeats.is_some()
            || student.is_some_and(|ends| is_nothing(ends.high - mean, mean))
        {
            estimate.and_then(|estimate| Interval::around(mean, estimate.margin()))
        } else {
            student
        };
        let widened = |interval| widened_for_skew(interval, mean, &sorted);
        Self {
            interval: if is_skewed { interval.map(widened) } else { interval },
            mean: mean.is_finite().then_some(mean),
            scores,
            repeats,
            estimate,
            is_rate,
            is_skewed,
            has_heavy_tail: is_skewed && is_heavy_tailed(&sorted),
            is_constant,
        }
    }

    /// Marks the sample as not a rate, even if all its means are 0 or 1. It is for games whose
    /// scores can be negative.
    pub fn not_as_rate(self) -> Self {
        let (true, Some(estimate)) = (self.is_rate, self.estimate) else { return self };
        let interval = Interval::around(estimate.value, estimate.margin());
        let is_constant = self.scores.iter().all(|score| score.value == estimate.value);
        Self { interval, is_rate: false, is_constant, ..self }
    }

    /// The observations, with repeats counted once.
    pub fn distinct(&self) -> usize {
        self.repeats.as_ref().map_or(self.scores.len(), |repeats| repeats.distinct)
    }
}

/// The size of a score that matters: Σx² / Σ|x|, which zeros don't dilute. It is 1 if all are 0.
pub fn typical_size(values: impl Iterator<Item = f64>) -> f64 {
    let finite = values.filter(|value| value.is_finite());
    let (squares, sizes) =
        finite.fold((0.0, 0.0), |(a, b), value| (a + value * value, b + value.abs()));
    Some(squares / sizes).filter(|size: &f64| size.is_normal()).unwrap_or(1.0)
}

/// Whether a spread is only rounding error, among values of this size.
pub fn is_nothing(spread: f64, size: f64) -> bool {
    spread <= 1e-12 * size.abs()
}

/// Gives a non-zero error to observations that were all equal. By the rule of three, n of them
/// don't rule out another value on 3 deals in n. That value is taken to differ by as much as the
/// observed one, or by `scale` if that is 0.
pub fn with_unseen(estimate: Estimate, scale: f64) -> Estimate {
    let Estimate { value, error, freedom } = estimate;
    if !is_nothing(error, value.abs().max(scale)) || freedom < 1.0 {
        return estimate;
    }
    let size = if is_nothing(value.abs(), scale) { scale } else { value.abs() };
    Estimate { error: 3.0 * size / (freedom + 1.0) / t_quantile(freedom), ..estimate }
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
        games[0].value = mean(games.iter().map(|game| game.value));
    }
    scores.dedup_by(|a, b| a.has_deal() && a.deal == b.deal);
}

pub fn repeats_among(scores: &[Score], luck: VarietySource) -> Option<Repeats> {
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

/// Replaces `differences` with `a - b` on their common deals.
pub fn subtract(mut a: &[Score], mut b: &[Score], differences: &mut Vec<Score>) {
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
