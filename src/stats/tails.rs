//! Detecting heavy tails: a few huge scores that dominate a mean, and make its t interval too
//! narrow.

use super::intervals::{Interval, t_quantile};

/// Fewer scores show no shape.
const FEWEST: usize = 10;
/// The L-skewness is 0 for a normal distribution, 1/3 for an exponential one, and 0.8 for a
/// lognormal one with σ = 2. Unlike the usual skewness, it is large also in the samples that
/// happen to lack the largest values, which are those whose intervals miss.
const LOPSIDED: f64 = 0.42;
/// The samples of a milder tail that miss have less than that. Their intervals are widened from
/// three standard errors of a normal sample's L-skewness, which is this over √n.
const SKEWED: f64 = 1.3;
/// With this many scores for each unit of squared skewness, a mean is normal enough after all.
const AMPLE: f64 = 50.0;

/// Whether the tail is worth a warning.
pub fn is_heavy_tailed(sorted: &[f64]) -> bool {
    leans(sorted, LOPSIDED)
}

/// Whether the mean needs an interval that is [widened for skew](widened_for_skew).
pub fn is_skewed(sorted: &[f64]) -> bool {
    leans(sorted, SKEWED / (sorted.len() as f64).sqrt())
}

fn leans(sorted: &[f64], least: f64) -> bool {
    sorted.len() >= FEWEST
        && l_skewness(sorted).abs() > least
        && (sorted.len() as f64) < AMPLE * skewness(sorted).powi(2)
}

/// Widens a t interval round the `mean` of `values` to Hall's (1992), which corrects for their skew.
pub fn widened_for_skew(interval: Interval, mean: f64, values: &[f64]) -> Interval {
    let n = values.len() as f64;
    let skew = skewness(values);
    let quantile = t_quantile(n - 1.0) / n.sqrt();
    let spread = (interval.high - interval.low) / 2.0 / quantile;
    let end = |x: f64| {
        let studentised = 3.0 / skew * ((1.0 + skew * (x - skew / (6.0 * n))).cbrt() - 1.0);
        mean - spread * studentised
    };
    Interval { low: interval.low.min(end(quantile)), high: interval.high.max(end(-quantile)) }
}

fn l_skewness(sorted: &[f64]) -> f64 {
    let last = (sorted.len() - 1) as f64;
    let mut scale = 0.0;
    let mut third = 0.0;
    for (below, value) in sorted.iter().enumerate() {
        let one_below = below as f64 / last;
        let two_below = one_below * (below as f64 - 1.0) / (last - 1.0);
        scale += (2.0 * one_below - 1.0) * (value - sorted[0]);
        third += (6.0 * two_below - 6.0 * one_below + 1.0) * (value - sorted[0]);
    }
    third / scale
}

fn skewness(values: &[f64]) -> f64 {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let moment = |power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / n;
    moment(3) / moment(2).powf(1.5)
}
