//! A bootstrap that resamples the cells within each task.
//!
//! A resample is a count for each cell, so the cells are sorted once and never moved.

use topseed_games::Rng;

use crate::stats::{Interval, LEVEL, t_quantile, z_for};

const MOST_RESAMPLES: usize = 10_000;
const FEWEST_RESAMPLES: usize = 400;
/// Between those limits, the resamples of one figure draw about this many cells in all.
const DRAWS: usize = 2_000_000;

/// One agent's cells on one task, in rising order. There is at least one.
pub type Cells<'a> = &'a [f64];

/// A statistic, and its values in the resamples.
pub struct Bootstrap {
    pub value: f64,
    /// In rising order.
    resampled: Vec<f64>,
    /// A resample of n cells has only (n - 1) / n of their variance. This undoes that in a deviation.
    correction: f64,
}

impl Bootstrap {
    /// `statistic` is given how often each cell of each task was drawn. `figures` bootstraps share
    /// the time that one would take.
    pub fn new(tasks: &[Cells], figures: usize, statistic: impl Fn(&[Vec<u32>]) -> f64) -> Self {
        let mut counts: Vec<_> = tasks.iter().map(|cells| vec![1; cells.len()]).collect();
        let value = statistic(&counts);
        let cells: usize = tasks.iter().map(|cells| cells.len()).sum();
        let mut rng = Rng::new(0);
        let mut resampled = Vec::new();
        for _ in 0..(DRAWS / cells / figures).clamp(FEWEST_RESAMPLES, MOST_RESAMPLES) {
            for counts in &mut counts {
                counts.fill(0);
                for _ in 0..counts.len() {
                    let drawn = rng.below(counts.len());
                    counts[drawn] += 1;
                }
            }
            resampled.push(statistic(&counts));
        }
        resampled.sort_by(f64::total_cmp);
        let fewest = tasks.iter().map(|cells| cells.len()).min().unwrap_or(0) as f64;
        Self { value, resampled, correction: (fewest / (fewest - 1.0)).sqrt() }
    }

    /// The middle 95% of the resamples, unless they are all alike.
    pub fn percentiles(&self) -> Option<Interval> {
        self.stretched(1.0)
    }

    /// The interval of a statistic such as a mean, for which plain percentiles cover too seldom.
    /// They are widened for the bootstrap's low variance, and by Student's t with this `freedom`.
    pub fn interval(&self, freedom: f64) -> Option<Interval> {
        self.stretched(self.correction * t_quantile(freedom) / z_for(LEVEL))
    }

    fn stretched(&self, stretch: f64) -> Option<Interval> {
        let tail = self.resampled.len() / 40;
        let [low, high] = [tail, self.resampled.len() - 1 - tail]
            .map(|at| self.value + stretch * (self.resampled[at] - self.value));
        (high - low > self.rounding()).then_some(Interval { low, high })
    }

    /// The statistic's standard error.
    pub fn error(&self) -> f64 {
        let deviation = super::sum::variance(&self.resampled).sqrt();
        if deviation > self.rounding() { self.correction * deviation } else { 0.0 }
    }

    fn rounding(&self) -> f64 {
        1e-12 * self.value.abs()
    }
}
