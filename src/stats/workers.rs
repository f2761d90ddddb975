//! Whether the results of one worker stand out from those of the rest.
//!
//! Deals go to workers whatever their results will be, so a worker's deals are a random sample of
//! all. Bernstein's inequality bounds how far such a sample's sum strays, whatever the distribution,
//! so a rare large score raises no alarm. Input files are the exception, since they may be sorted by
//! size while a worker joins late. There each deal counts by its step from the one before.

use std::collections::BTreeMap;

use crate::model::{AgentId, BySeat, Cause, GameResult};

/// The chance of a false alarm at one look. Looks follow each deal, so the bound's slack is needed.
const RISK: f64 = 0.001;
/// Fewer deals of the other workers say too little about one.
const LEAST_OTHER_DEALS: f64 = 16.0;
/// In deals.
const LONG_CHECK: f64 = 750.0;

/// What is compared. Results depend on the opponents, so each table has its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct WorkerQuantity {
    table: BySeat<AgentId>,
    /// None for the table's time losses.
    agent: Option<AgentId>,
    /// Whether it is the agent's lead in a solo game, over the other agent or its own stored game.
    /// The deal's luck cancels in that, as it does in a check.
    is_lead: bool,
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
    /// By worker, the sum of the values as they were played.
    plain_sums: BTreeMap<usize, f64>,
    latest: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlier {
    pub worker: usize,
    /// The only worker that it was compared with, if there was just one.
    pub other: Option<usize>,
    /// Whose score stands out; none if it is the number of time losses.
    pub agent: Option<AgentId>,
    /// Whether it is that agent's lead, and not its score.
    pub is_lead: bool,
    /// The mean for a deal on that worker, and on the others.
    pub means: [f64; 2],
}

#[derive(Default)]
pub struct WorkerComparison {
    seen: BTreeMap<WorkerQuantity, Observations>,
    /// Whether later deals may be unlike earlier ones.
    pub has_ordered_deals: bool,
    /// By deal, the score of the stored game that a solo game is checked against; NaN if none.
    pub stored: Vec<f64>,
}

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
                    let quantity = WorkerQuantity { table: table.clone(), agent, is_lead: false };
                    let [count, sum] = totals.entry(quantity).or_default();
                    (*count, *sum) = (*count + 1.0, *sum + value);
                }
            }
        }
        totals.extend(self.lead(deal).map(|(quantity, lead)| (quantity, [1.0, lead])));
        let quantities = self.seen.len().max(totals.len());
        let mut outlier = None;
        for (quantity, [count, sum]) in totals {
            let (agent, is_lead) = (quantity.agent, quantity.is_lead);
            let seen = self.seen.entry(quantity).or_default();
            let value = sum / count;
            let before = seen.latest.replace(value).unwrap_or(value);
            *seen.plain_sums.entry(worker).or_default() += value;
            seen.add(worker, if self.has_ordered_deals { value - before } else { value });
            let tests = 2 * quantities * seen.by_worker.len();
            if seen.surprise(worker) > (tests as f64 / RISK).ln() {
                outlier = outlier.or(seen.oddest(agent, is_lead));
            }
        }
        outlier
    }

    /// The workers that may have swayed a verdict on the first agent, reached in so many `deals`.
    /// It takes more deals to show an odd worker than it takes that worker to sway a verdict.
    pub fn in_doubt(&self, deals: u64) -> impl Iterator<Item = usize> {
        let has_lead = self.seen.keys().any(|quantity| quantity.is_lead);
        let judged =
            self.seen.iter().filter(move |(it, _)| it.agent == Some(0) && it.is_lead == has_lead);
        judged.flat_map(move |(_, seen)| seen.in_doubt(deals as f64))
    }

    /// The first agent's lead on a solo deal that has two games, or one and a stored one.
    fn lead(&self, deal: &[GameResult]) -> Option<(WorkerQuantity, f64)> {
        let other = match deal {
            [only] => *self.stored.get(only.deal? as usize).filter(|score| !score.is_nan())?,
            [_, second] => second.value(0),
            _ => return None,
        };
        let table: BySeat<_> = deal.iter().flat_map(GameResult::agents).collect();
        let lead = deal[0].value(0) - other;
        let quantity = WorkerQuantity { agent: Some(table[0]), table, is_lead: true };
        (quantity.table.len() == deal.len() && lead.is_finite()).then_some((quantity, lead))
    }
}

/// The sizes of the rounds that may follow a verdict on so many `deals`, while it is in doubt.
pub fn further_rounds(deals: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_n((deals / 4).max(8), 60)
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

    /// The workers that have too few deals beside them, or differ from the rest by over a standard
    /// error and move the mean by over a standard error of so many `deals`.
    fn in_doubt(&self, deals: f64) -> impl Iterator<Item = usize> {
        // A short check is cheap to prolong, so there half a standard error is enough.
        let variance = (deals / LONG_CHECK).clamp(0.25, 1.0) * self.squares / (self.count - 1.0);
        let doubted = self.by_worker.iter().filter(move |&(_, &[count, sum])| {
            let (others, excess) = (self.count - count, sum - count * self.mean);
            // A sum of equal scores is off by its rounding.
            let varies = self.range.is_some_and(|[low, high]| low < high);
            others < deals.min(LEAST_OTHER_DEALS)
                || varies
                    && excess.powi(2) > variance * count * others / self.count
                    && (excess / others).powi(2) > variance / deals
        });
        doubted.map(|(&worker, _)| worker)
    }

    /// One odd worker makes all the others differ from the rest too, but by less.
    fn oddest(&self, agent: Option<AgentId>, is_lead: bool) -> Option<Outlier> {
        let workers = self.by_worker.iter();
        let (&worker, &[count, _]) =
            workers.max_by(|a, b| self.surprise(*a.0).total_cmp(&self.surprise(*b.0)))?;
        let sum = self.plain_sums[&worker];
        let rest = (self.plain_sums.values().sum::<f64>() - sum) / (self.count - count);
        let other = self.by_worker.keys().copied().find(|&other| other != worker);
        let other = other.filter(|_| self.by_worker.len() == 2);
        Some(Outlier { worker, other, agent, is_lead, means: [sum / count, rest] })
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;
    use crate::model::End;
    use crate::stats::sequential::{Pentanomial, expected_points};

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

    /// Whether a check of two games a deal passes, and the deals that it took without and with those
    /// that follow a pass. The candidate wins at its worker's rate, and the tolerance is 20 Elo.
    fn check(seed: u64, rates: &[f64]) -> (bool, [u64; 2]) {
        let (mut rng, mut comparison) = (Rng::new(seed), WorkerComparison::default());
        let (mut test, mut deals, mut is_odd) = (Pentanomial::logistic([-20.0, 0.0], 2), 0, false);
        let mut play = |comparison: &mut WorkerComparison| {
            let worker = (rng.word() % rates.len() as u64) as usize;
            let points =
                [0, 1].map(|_| f64::from(rng.fraction() < rates[worker]) / 2.0).iter().sum();
            let deal = [GameResult::stated([0], points, End::Over)];
            (points, comparison.see(worker, &deal).is_some())
        };
        while deals < 8 || test.llr().abs() < 19_f64.ln() {
            let (points, stands_out) = play(&mut comparison);
            test.add(points, 1.0);
            (deals, is_odd) = (deals + 1, is_odd || stands_out);
        }
        let mut all = deals;
        for round in further_rounds(deals) {
            if test.llr() > 0.0 && !is_odd && comparison.in_doubt(deals).next().is_some() {
                (0..round).for_each(|_| is_odd |= play(&mut comparison).1);
                all += round;
            }
        }
        (test.llr() > 0.0 && !is_odd, [deals, all])
    }

    #[test]
    fn an_odd_worker_seldom_passes_a_weaker_candidate_and_equal_ones_cost_few_deals() {
        let weaker = expected_points(-20.0);
        let passes = [1.0, 0.8, 0.6, 0.53]
            .map(|odd| (0..200).filter(|&seed| check(seed, &[odd, weaker]).0).count());
        let percent_more = [2, 8].map(|workers| {
            let checks = Vec::from_iter((0..200).map(|seed| check(seed, &vec![0.5; workers])));
            let [own, all] = [0, 1].map(|it| checks.iter().map(|check| check.1[it]).sum::<u64>());
            100 * (all - own) / own
        });
        println!("{passes:?} of 200 pass; equal workers play {percent_more:?}% more deals");
        assert!(passes.iter().zip([2, 4, 10, 50]).all(|(&passes, most)| passes <= most));
        assert!(percent_more[0] <= 50 && percent_more[1] <= 10);
    }

    #[test]
    fn a_small_lead_on_one_worker_shows_through_the_luck_of_the_deals() {
        let (mut rng, mut comparison) = (Rng::new(1), WorkerComparison::default());
        let outlier = (0..60).find_map(|deal| {
            let luck = 1000.0 * rng.fraction();
            let scores = [(0, luck + (deal % 2) as f64), (1, luck)];
            let games = scores.map(|(agent, score)| GameResult::stated([agent], score, End::Over));
            comparison.see(deal % 2, &games)
        });
        assert!(outlier.is_some_and(|outlier| outlier.is_lead));
    }

    #[test]
    fn a_late_worker_stands_out_on_sorted_inputs_only_if_it_is_odd() {
        let alarms = [0.0, 100.0].map(|gain| {
            let has_alarm = |seed: &u64| {
                let mut rng = Rng::new(*seed);
                let mut comparison =
                    WorkerComparison { has_ordered_deals: true, ..Default::default() };
                (0..600).any(|deal| {
                    let worker = usize::from(deal > 200 && rng.fraction() < 0.5);
                    let score = f64::from(deal) + 100.0 * rng.fraction() + gain * worker as f64;
                    comparison.see(worker, &[GameResult::stated([0], score, End::Over)]).is_some()
                })
            };
            (0..50).filter(has_alarm).count()
        });
        assert_eq!(alarms, [0, 50]);
    }

    #[test]
    fn a_worker_that_wins_a_fifth_where_others_win_half_is_named() {
        for seed in 0..20 {
            let wins = |worker, luck| f64::from(luck < if worker == 2 { 0.2 } else { 0.5 });
            assert_eq!(first_outlier(seed, 4, 1500, wins).map(|it| it.worker), Some(2), "{seed}");
        }
    }
}
