//! The most likely distribution of a deal's points under a hypothesis.
//!
//! The method is Van den Bergh's, in "The generalized likelihood ratio for the expectation value of
//! a multinomial distribution" and "Comments on normalized Elo".

/// The deals in which the candidate took these points per game.
#[derive(Clone, Copy, Debug)]
pub struct OutcomeCount {
    pub points: f64,
    pub deals: f64,
}

/// The loss in log-likelihood from constraining the mean to `mean`.
pub fn misfit_of_mean(cells: &[OutcomeCount], mean: f64) -> f64 {
    let excess = |points| points - mean;
    misfit(cells, excess, multiplier(cells, excess))
}

/// The loss in log-likelihood from constraining (mean - 1/2) / deviation to `t`. That constraint is
/// not linear, so it is linearised round the last fit until the fit converges.
pub fn misfit_of_t(cells: &[OutcomeCount], t: f64) -> f64 {
    let mut fit = moments(cells.iter().map(|cell| OutcomeCount { deals: 1.0, ..*cell }));
    let mut lost = f64::INFINITY;
    for _ in 0..100 {
        let (mean, variance) = fit;
        let deviation = variance.sqrt();
        let excess = |points: f64| {
            points - 0.5 - t * (variance + (points - mean).powi(2)) / (2.0 * deviation)
        };
        let x = multiplier(cells, excess);
        let now = misfit(cells, excess, x);
        if !now.is_finite() || (now - lost).abs() < 1e-9 {
            break;
        }
        lost = now;
        let weighed = |cell: &OutcomeCount| cell.deals / (1.0 + x * excess(cell.points));
        fit = moments(cells.iter().map(|cell| OutcomeCount { deals: weighed(cell), ..*cell }));
    }
    lost
}

/// The mean and the variance.
pub fn moments(cells: impl Iterator<Item = OutcomeCount> + Clone) -> (f64, f64) {
    let deals: f64 = cells.clone().map(|cell| cell.deals).sum();
    let mean = cells.clone().map(|cell| cell.deals * cell.points).sum::<f64>() / deals;
    let squares: f64 = cells.map(|cell| cell.deals * (cell.points - mean).powi(2)).sum();
    (mean, squares / deals)
}

fn misfit(cells: &[OutcomeCount], excess: impl Fn(f64) -> f64, x: f64) -> f64 {
    cells.iter().map(|cell| cell.deals * (x * excess(cell.points)).ln_1p()).sum()
}

/// The x for which weights of 1 / (1 + x · excess) make the mean excess 0; NaN if there is none.
fn multiplier(cells: &[OutcomeCount], excess: impl Fn(f64) -> f64) -> f64 {
    let excesses = cells.iter().map(|cell| excess(cell.points));
    let mut low = -1.0 / excesses.clone().fold(f64::MIN, f64::max);
    let mut high = -1.0 / excesses.fold(f64::MAX, f64::min);
    if !(low < 0.0 && high > 0.0) {
        return f64::NAN;
    }
    let mut x = 0.0;
    // Newton's method, which falls back on bisection when it leaves the bracket.
    for _ in 0..100 {
        let mut sum = 0.0;
        let mut slope = 0.0;
        for cell in cells {
            let term = excess(cell.points) / (1.0 + x * excess(cell.points));
            sum += cell.deals * term;
            slope += cell.deals * term * term;
        }
        let step = sum / slope;
        if step.abs() < 1e-13 {
            break;
        }
        (low, high) = if sum > 0.0 { (x, high) } else { (low, x) };
        x = if low < x + step && x + step < high { x + step } else { low.midpoint(high) };
    }
    x
}
