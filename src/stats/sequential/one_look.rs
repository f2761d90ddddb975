//! One-sided t tests of an estimated gain, for evidence that is looked at once.

use super::{Decision, ErrorRates};
use crate::stats::Estimate;
use crate::stats::intervals::p_value;

/// More training runs than this are no advice.
const MOST_OBSERVATIONS: f64 = 1e6;

/// Whether the gain is shown, at this `risk`, to be above `level`.
pub fn is_above(gain: Estimate, level: f64, risk: f64) -> bool {
    gain.value > level && p_value((gain.value - level) / gain.error, gain.freedom) / 2.0 <= risk
}

/// Whether the gain is shown, at this `risk`, to be below `level`.
pub fn is_below(gain: Estimate, level: f64, risk: f64) -> bool {
    is_above(Estimate { value: -gain.value, ..gain }, -level, risk)
}

/// Passes a gain that is shown to be above the one that must fail, and fails one that is shown to
/// be below the one that must pass. If both are shown, the nearer one decides.
pub fn decide(gain: Estimate, [failing, passing]: [f64; 2], risks: ErrorRates) -> Option<Decision> {
    match (is_above(gain, failing, risks.false_pass), is_below(gain, passing, risks.false_fail)) {
        (true, true) => Some(Decision::leaning(gain.value - failing.midpoint(passing))),
        (true, false) => Some(Decision::Pass),
        (false, true) => Some(Decision::Fail),
        (false, false) => None,
    }
}

/// How many observations would [`decide`], if the `observations` so far are typical.
pub fn observations_needed(
    gain: Estimate,
    observations: f64,
    gains: [f64; 2],
    risks: ErrorRates,
) -> Option<f64> {
    let counts = std::iter::successors(Some(observations), |count| Some((count * 1.02).ceil()));
    counts.take_while(|&count| count < MOST_OBSERVATIONS).find(|&count| {
        let error = gain.error * (observations / count).sqrt();
        let freedom = gain.freedom * (count - 1.0) / (observations - 1.0);
        decide(Estimate { error, freedom, ..gain }, gains, risks).is_some()
    })
}

/// The mean of two or more values, each after its weight.
pub fn mean_of(values: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Estimate> {
    let count = values.clone().count() as f64;
    let total: f64 = values.clone().map(|(weight, _)| weight).sum();
    let value = values.clone().map(|(weight, each)| weight * each).sum::<f64>() / total;
    let squares: f64 = values.map(|(weight, each)| (weight * (each - value)).powi(2)).sum();
    let error = (squares * count / (count - 1.0)).sqrt() / total;
    (count >= 2.0).then_some(Estimate { value, error, freedom: count - 1.0 })
}
