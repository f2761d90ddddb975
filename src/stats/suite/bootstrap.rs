//! A percentile bootstrap that resamples the cells within each task.
//!
//! A resample is a count for each cell, so the cells are sorted once and never moved.

use topseed_games::Rng;

use super::{Cells, Figure};
use crate::stats::Interval;

const MOST_RESAMPLES: usize = 10_000;
const FEWEST_RESAMPLES: usize = 400;
/// Between those limits, the resamples of one figure draw about this many cells in all.
const DRAWS: usize = 2_000_000;

/// `statistic` is given how often each cell of each task was drawn.
pub fn percentile_interval(tasks: &[Cells], statistic: impl Fn(&[Vec<u32>]) -> f64) -> Figure {
    let mut counts: Vec<_> = tasks.iter().map(|cells| vec![1; cells.len()]).collect();
    let value = statistic(&counts);
    let cells: usize = tasks.iter().map(|cells| cells.len()).sum();
    if cells == tasks.len() {
        return Figure { value, interval: None };
    }
    let mut rng = Rng::new(0);
    let mut values = Vec::new();
    for _ in 0..(DRAWS / cells).clamp(FEWEST_RESAMPLES, MOST_RESAMPLES) {
        for counts in &mut counts {
            counts.fill(0);
            for _ in 0..counts.len() {
                let drawn = rng.below(counts.len());
                counts[drawn] += 1;
            }
        }
        values.push(statistic(&counts));
    }
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    let interval = Interval { low: values[tail], high: values[values.len() - 1 - tail] };
    Figure { value, interval: Some(interval) }
}
