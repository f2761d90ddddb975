//! Whether a few huge scores carry a mean, so that its t interval is too narrow.

/// Fewer scores show no shape.
const FEWEST: usize = 10;
/// The L-skewness is 0 for a normal distribution, 1/3 for an exponential one, and 0.8 for a
/// lognormal one with σ = 2. Unlike the usual skewness, it is large also in the samples that
/// happen to lack the largest values, which are those whose intervals miss.
const LOPSIDED: f64 = 0.42;
/// With this many scores for each unit of squared skewness, a mean is normal enough after all.
const AMPLE: f64 = 50.0;

pub fn is_heavy_tailed(sorted: &[f64]) -> bool {
    sorted.len() >= FEWEST
        && l_skewness(sorted).abs() > LOPSIDED
        && (sorted.len() as f64) < AMPLE * skewness(sorted).powi(2)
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
