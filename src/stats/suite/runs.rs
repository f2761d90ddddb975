//! rliable's figures. A *cell* is the normalised mean score of one training run on one task.

use super::bootstrap::{Bootstrap, Cells};
use super::sum::{sum, variance};
use crate::model::scoring::mean;
use crate::stats::{Estimate, Interval};

/// With fewer runs to a task, a bootstrap has too few values for percentiles.
pub const FEW_RUNS: usize = 5;

/// The mean of the cells without the top and bottom quarters.
pub struct Iqm {
    pub value: f64,
    pub interval: Option<Interval>,
    /// None if a task has one cell, which shows nothing of its spread.
    pub estimate: Option<Estimate>,
}

impl Iqm {
    /// `figures` is how many are being worked out together.
    pub fn of(tasks: &[Cells], figures: usize) -> Self {
        let statistic = statistic(tasks);
        let fewest = tasks.iter().map(|cells| cells.len()).min().unwrap_or(0);
        if fewest < 2 {
            return Self { value: iqm(tasks), interval: None, estimate: None };
        }
        let bootstrap = Bootstrap::new(tasks, figures, statistic);
        let value = bootstrap.value;
        let spreads = tasks.iter().map(|cells| {
            let runs = cells.len() as f64;
            Estimate { value: 0.0, error: (variance(cells) / runs).sqrt(), freedom: runs - 1.0 }
        });
        let error = bootstrap.error();
        let spreads = Vec::from_iter(spreads);
        let estimate = Estimate { value, error, ..sum(&spreads) };
        let freedom = if fewest == 2 { unbiased_freedom(&spreads) } else { estimate.freedom };
        let margin = Estimate { freedom, ..estimate }.margin();
        let student = Interval::around(value, margin).filter(|_| error > 0.0);
        let interval =
            if fewest < FEW_RUNS { student } else { bootstrap.interval(estimate.freedom) };
        Self { value, interval, estimate: Some(estimate) }
    }
}

/// Welch's (1947) degrees of freedom of a sum. With two runs of a task, Satterthwaite's are about
/// half the true number, and the interval is needlessly wide.
fn unbiased_freedom(terms: &[Estimate]) -> f64 {
    let raised = terms.iter().map(|term| Estimate { freedom: term.freedom + 2.0, ..*term });
    let most: f64 = terms.iter().map(|term| term.freedom).sum();
    (sum(&Vec::from_iter(raised)).freedom - 2.0).clamp(1.0, most)
}

pub fn iqm(tasks: &[Cells]) -> f64 {
    statistic(tasks)(&Vec::from_iter(tasks.iter().map(|cells| vec![1; cells.len()])))
}

/// The IQM, given how often each cell counts.
fn statistic(tasks: &[Cells]) -> impl Fn(&[Vec<u32>]) -> f64 + use<> {
    let mut sorted: Vec<(f64, usize, usize)> = Vec::new();
    for (task, cells) in tasks.iter().enumerate() {
        sorted.extend(cells.iter().enumerate().map(|(cell, &value)| (value, task, cell)));
    }
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let weights: Vec<_> =
        tasks.iter().map(|cells| 1.0 / (cells.len() * tasks.len()) as f64).collect();
    // Whole cells are cut, as scipy's `trim_mean` does.
    let cut = (sorted.len() / 4) as f64 / sorted.len() as f64;
    move |counts| {
        let mut below = 0.0_f64;
        let mut sum = 0.0;
        for &(value, task, cell) in &sorted {
            let reached = below + f64::from(counts[task][cell]) * weights[task];
            let kept = reached.min(1.0 - cut) - below.max(cut);
            // Rounding must not let in a sliver of an outlier.
            if kept > 1e-13 {
                sum += value * kept;
            }
            below = reached;
        }
        sum / (1.0 - 2.0 * cut)
    }
}

/// The chance that a cell of `a` is above one of `b` on a task picked at random. A tie counts half.
pub fn probability_of_improvement(a: &[Cells], b: &[Cells], figures: usize) -> Bootstrap {
    Bootstrap::new(&[a, b].concat(), figures, |counts| {
        let (own, other) = counts.split_at(a.len());
        let shares =
            (0..a.len()).map(|task| share_above(a[task], &own[task], b[task], &other[task]));
        mean(shares)
    })
}

fn share_above(a: Cells, counts_of_a: &[u32], b: Cells, counts_of_b: &[u32]) -> f64 {
    let mut below = WalkPosition::default();
    let mut not_above = WalkPosition::default();
    let mut half_points = 0;
    for (&value, &count) in a.iter().zip(counts_of_a) {
        below.advance(b, counts_of_b, |other| other < value);
        not_above.advance(b, counts_of_b, |other| other <= value);
        half_points += u64::from(count) * (below.count + not_above.count);
    }
    half_points as f64 / (2 * a.len() * b.len()) as f64
}

/// How far a walk up some cells has come.
#[derive(Default)]
struct WalkPosition {
    next: usize,
    count: u64,
}

impl WalkPosition {
    fn advance(&mut self, cells: Cells, counts: &[u32], passes: impl Fn(f64) -> bool) {
        while cells.get(self.next).is_some_and(|&cell| passes(cell)) {
            self.count += u64::from(counts[self.next]);
            self.next += 1;
        }
    }
}

/// The share of the cells that are above a level: a point of the performance profile.
pub fn share_above_level(tasks: &[Cells], level: f64) -> f64 {
    let share = |cells: &Cells| {
        1.0 - cells.partition_point(|&cell| cell <= level) as f64 / cells.len() as f64
    };
    mean(tasks.iter().map(share))
}
