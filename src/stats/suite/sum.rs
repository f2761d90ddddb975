//! Means of independent estimates, such as an agent's scores on several tasks.

use crate::model::scoring::mean;
use crate::stats::Estimate;

/// The sample variance; NaN of one value.
pub fn variance(values: &[f64]) -> f64 {
    // Measuring from the first keeps rounding from giving equal values a spread.
    let offset = mean(values.iter().map(|value| value - values[0]));
    let squares = values.iter().map(|value| (value - values[0] - offset).powi(2));
    squares.sum::<f64>() / (values.len() as f64 - 1.0)
}

/// The sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
pub fn sum(terms: &[Estimate]) -> Estimate {
    let variance: f64 = terms.iter().map(|term| term.error.powi(2)).sum();
    let freedom = if variance > 0.0 {
        1.0 / terms
            .iter()
            .map(|term| (term.error.powi(2) / variance).powi(2) / term.freedom)
            .sum::<f64>()
    } else {
        terms.iter().map(|term| term.freedom).sum()
    };
    // Rounding must not take the one degree of freedom of two observations.
    let freedom = freedom.max(1.0);
    Estimate { value: terms.iter().map(|term| term.value).sum(), error: variance.sqrt(), freedom }
}

pub fn average(terms: &[Estimate]) -> Estimate {
    let (total, count) = (sum(terms), terms.len() as f64);
    Estimate { value: total.value / count, error: total.error / count, ..total }
}
