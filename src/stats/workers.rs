//! Whether the results of one worker stand out from those of the rest.
//!
//! Deals go to workers whatever their results will be, so a worker's deals are a random sample of
//! all. Bernstein's inequality bounds how far such a sample's sum strays, whatever the distribution,
//! so a rare large score raises no alarm.

use std::collections::BTreeMap;

use crate::model::{AgentId, BySeat, Cause, GameResult};

/// The chance of a false alarm at one look. Looks follow each deal, so the bound's slack is needed.
const RISK: f64 = 0.001;

/// What is compared. Results depend on the opponents, so each table has its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct WorkerQuantity {
    table: BySeat<AgentId>,
    /// None for the table's time losses.
    agent: Option<AgentId>,
}

#[derive(Default)]
struct Observations {
    count: f64,
    mean: f64,
    /// Of the deviations from the mean.
    squares: f64,
    range: Option<[f64; 2]>,
    /// By worker: the count and the sum.
    by_worker: BTreeMap<usize, [f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlier {
    pub worker: usize,
    /// The only worker that it was compared with, if there was just one.
    pub other: Option<usize>,
    /// Whose score stands out; none if it is the number of time losses.
    pub agent: Option<AgentId>,
    /// The mean for a deal on that worker, and on the others.
    pub means: [f64; 2],
}

#[derive(Default)]
pub struct WorkerComparison(BTreeMap<WorkerQuantity, Observations>);

impl WorkerComparison {
    /// Adds a worker's games of one deal, and returns the worker that now stands out, if one does.
    pub fn see(&mut self, worker: usize, deal: &[GameResult]) -> Option<Outlier> {
        let mut totals = BTreeMap::<WorkerQuantity, [f64; 2]>::new();
        for game in deal {
            let mut table: BySeat<_> = game.agents().collect();
            table.sort_unstable();
            table.dedup();
            let time_losses = game.faults().filter(|&(_, cause)| cause == Cause::Timeout).count();
            let values = game.agents().enumerate().map(|(seat, id)| (Some(id), game.value(seat)));
            for (agent, value) in values.chain([(None, time_losses as f64)]) {
                if value.is_finite() {
                    let [count, sum] =
                        totals.entry(WorkerQuantity { table: table.clone(), agent }).or_default();
                    (*count, *sum) = (*count + 1.0, *sum + value);
                }
            }
        }
        let quantities = self.0.len().max(totals.len());
        let mut outlier = None;
        for (quantity, [count, sum]) in totals {
            let agent = quantity.agent;
            let seen = self.0.entry(quantity).or_default();
            seen.add(worker, sum / count);
            let tests = 2 * quantities * seen.by_worker.len();
            if seen.surprise(worker) > (tests as f64 / RISK).ln() {
                outlier = outlier.or(seen.oddest(agent));
            }
        }
        outlier
    }
}

impl Observations {
    fn add(&mut self, worker: usize, value: f64) {
        self.count += 1.0;
        let step = value - self.mean;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
        let [low, high] = self.range.unwrap_or([value; 2]);
        self.range = Some([low.min(value), high.max(value)]);
        let [count, sum] = self.by_worker.entry(worker).or_default();
        (*count, *sum) = (*count + 1.0, *sum + value);
    }

    /// Minus the logarithm of the bound on the chance of so large a difference.
    fn surprise(&self, worker: usize) -> f64 {
        let [count, sum] = self.by_worker[&worker];
        let [low, high] = self.range.unwrap_or_default();
        if count == self.count || low == high {
            return 0.0;
        }
        let excess = (sum - count * self.mean).abs();
        let variance = count * (1.0 - count / self.count) * self.squares / (self.count - 1.0);
        let reach = (high - self.mean).max(self.mean - low);
        excess * excess / (2.0 * (variance + reach * excess / 3.0))
    }

    /// One odd worker makes all the others differ from the rest too, but by less.
    fn oddest(&self, agent: Option<AgentId>) -> Option<Outlier> {
        let workers = self.by_worker.iter();
        let (&worker, &[count, sum]) =
            workers.max_by(|a, b| self.surprise(*a.0).total_cmp(&self.surprise(*b.0)))?;
        let rest = (self.count * self.mean - sum) / (self.count - count);
        let other = self.by_worker.keys().copied().find(|&other| other != worker);
        let other = other.filter(|_| self.by_worker.len() == 2);
        Some(Outlier { worker, other, agent, means: [sum / count, rest] })
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;
    use crate::model::End;

    /// The first outlier among solo deals, which go to the workers in turn.
    fn first_outlier(
        seed: u64,
        workers: usize,
        deals: usize,
        score: impl Fn(usize, f64) -> f64,
    ) -> Option<Outlier> {
        let (mut rng, mut comparison) = (Rng::keyed([seed, 0, 0, 0]), WorkerComparison::default());
        (0..deals).find_map(|deal| {
            let luck = (rng.word() >> 11) as f64 / (1_u64 << 53) as f64;
            let value = score(deal % workers, luck);
            comparison.see(deal % workers, &[GameResult::stated([0], value, End::Over)])
        })
    }

    #[test]
    fn equal_workers_seldom_stand_out_whatever_the_scores_are_like() {
        let shapes: [fn(f64) -> f64; 3] =
            [f64::round, |luck| f64::from(luck < 0.003), |luck| 1.0 / (luck + 1e-9)];
        let mut alarms = 0;
        for (shape, workers) in shapes.into_iter().flat_map(|shape| [(shape, 2), (shape, 20)]) {
            let alarm = |seed| first_outlier(seed, workers, 1000, |_, luck| shape(luck));
            alarms += (0..100).filter_map(alarm).count();
        }
        println!("{alarms} false alarms in 600 jobs");
        assert!(alarms <= 3, "{alarms}");
    }

    #[test]
    fn a_worker_that_wins_a_fifth_where_others_win_half_is_named() {
        for seed in 0..20 {
            let wins = |worker, luck| f64::from(luck < if worker == 2 { 0.2 } else { 0.5 });
            assert_eq!(first_outlier(seed, 4, 1500, wins).map(|it| it.worker), Some(2), "{seed}");
        }
    }
}
