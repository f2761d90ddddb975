//! Figures over several tasks, as in Agarwal et al. 2021 and their rliable package.
//!
//! A *cell* is the normalised mean score of one run, or else of one deal, on one task. Tasks weigh
//! alike however many cells they have.

mod bootstrap;
#[cfg(test)]
mod tests;

use self::bootstrap::percentile_interval;
use super::{Interval, Standing};
use crate::model::{Score, VersusGames};

/// One agent's cells on one task, in rising order. There is at least one.
pub type Cells<'a> = &'a [f64];

/// A figure, with an interval if some task has more than one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub interval: Option<Interval>,
}

/// The mean of the cells without the top and bottom quarters.
pub fn iqm(tasks: &[Cells]) -> Figure {
    let mut sorted: Vec<(f64, usize, usize)> = Vec::new();
    for (task, cells) in tasks.iter().enumerate() {
        sorted.extend(cells.iter().enumerate().map(|(cell, &value)| (value, task, cell)));
    }
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let weights: Vec<_> =
        tasks.iter().map(|cells| 1.0 / (cells.len() * tasks.len()) as f64).collect();
    // Whole cells are cut, as scipy's `trim_mean` does.
    let cut = (sorted.len() / 4) as f64 / sorted.len() as f64;
    percentile_interval(tasks, |counts| {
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
    })
}

/// The chance that a cell of `a` is above one of `b` on a task picked at random. A tie counts half.
pub fn probability_of_improvement(a: &[Cells], b: &[Cells]) -> Figure {
    percentile_interval(&[a, b].concat(), |counts| {
        let (own, other) = counts.split_at(a.len());
        let shares =
            (0..a.len()).map(|task| share_above(a[task], &own[task], b[task], &other[task]));
        shares.sum::<f64>() / a.len() as f64
    })
}

fn share_above(a: Cells, counts_of_a: &[u32], b: Cells, counts_of_b: &[u32]) -> f64 {
    let mut below = Passed::default();
    let mut not_above = Passed::default();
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
struct Passed {
    next: usize,
    count: u64,
}

impl Passed {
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
    tasks.iter().map(share).sum::<f64>() / tasks.len() as f64
}

pub fn mean(cells: Cells) -> f64 {
    cells.iter().sum::<f64>() / cells.len() as f64
}

/// The mean and the median of the tasks' means.
pub fn mean_and_median(tasks: &[Cells]) -> [f64; 2] {
    let mut means: Vec<_> = tasks.iter().map(|cells| mean(cells)).collect();
    means.sort_by(f64::total_cmp);
    [mean(&means), means[(means.len() - 1) / 2].midpoint(means[means.len() / 2])]
}

/// Each standing's share of the points on each deal. `games` are arranged for the agents `names`.
pub fn shares_of_points(
    games: &VersusGames,
    names: &[&str],
    standings: &[Standing],
) -> Vec<Vec<Score>> {
    let mut shares = vec![Vec::new(); names.len()];
    let mut points = Vec::new();
    for (number, deal) in (0..).zip(games.deals()) {
        points.clear();
        for seats in deal.games().map(|game| game.seats) {
            for seat in seats.iter().filter(|seat| seat.is_ranked()) {
                let rivals = seats.iter().filter(|rival| rival.is_ranked());
                points.extend(rivals.filter(|rival| rival.agent != seat.agent).map(|rival| {
                    (seat.agent, crate::model::points([rival.ahead, seat.ahead].map(f64::from)))
                }));
            }
        }
        points.sort_by_key(|&(agent, _)| agent);
        for own in points.chunk_by(|a, b| a.0 == b.0) {
            let value = own.iter().map(|&(_, points)| points).sum::<f64>() / own.len() as f64;
            shares[usize::from(own[0].0)].push(Score { deal: number, fingerprint: None, value });
        }
    }
    let own = |standing: &Standing| match names.binary_search(&standing.agent.as_str()) {
        Ok(agent) => std::mem::take(&mut shares[agent]),
        Err(_) => Vec::new(),
    };
    standings.iter().map(own).collect()
}
