//! Whether the results of one worker stand out from those of the rest.
//!
//! Deals go to workers whatever their results will be, so a worker's deals are a random sample of
//! all. Bernstein's inequality bounds how far such a sample's sum strays, whatever the distribution,
//! so a rare large score raises no alarm. The exception is where later deals may be unlike earlier
//! ones, since a worker may join late: see [`DealOrder`].

use std::collections::BTreeMap;

use super::worker_sample::WorkerSample;
use crate::model::{AgentId, BySeat, Cause, GameResult};

/// The chance of a false alarm at one look. Looks follow each deal, so the bound's slack is needed.
const RISK: f64 = 0.001;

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

/// Whether a deal's number says anything about its results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DealOrder {
    #[default]
    Random,
    /// The game may get harder with the number. A gap between workers counts only if it is beyond
    /// the trend in their own results, or shows in the steps from each deal to the next.
    MayDrift,
    /// Input files, which may be sorted into groups of unlike size. Only the steps count.
    Sorted,
}

#[derive(Default)]
struct Observations {
    values: WorkerSample,
    /// Each value less the one before. Empty if the deals are in a random order.
    steps: WorkerSample,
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
    pub order: DealOrder,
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
        let number = deal.first()?.deal.unwrap_or(0);
        let mut outlier = None;
        for (quantity, [count, sum]) in totals {
            let (agent, is_lead) = (quantity.agent, quantity.is_lead);
            let seen = self.seen.entry(quantity).or_default();
            seen.add(worker, number, sum / count, self.order);
            let samples = seen.samples(self.order);
            let tests = 2 * quantities * samples.len() * seen.values.workers().count();
            let limit = (tests as f64 / RISK).ln();
            let may_drift = self.order != DealOrder::Random;
            let odd = samples.iter().find_map(|sample| sample.odd_worker(worker, limit, may_drift));
            outlier = outlier.or(odd.map(|worker| seen.describe(worker, agent, is_lead)));
        }
        outlier
    }

    /// The workers that may have swayed a verdict on the first agent, reached in so many `deals`.
    /// It takes more deals to show an odd worker than it takes that worker to sway a verdict.
    pub fn in_doubt(&self, deals: u64) -> impl Iterator<Item = usize> {
        let has_lead = self.seen.keys().any(|quantity| quantity.is_lead);
        let judged =
            self.seen.iter().filter(move |(it, _)| it.agent == Some(0) && it.is_lead == has_lead);
        judged.flat_map(move |(_, seen)| seen.samples(self.order)[0].in_doubt(deals as f64))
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
    fn add(&mut self, worker: usize, deal: u32, value: f64, order: DealOrder) {
        self.values.add(worker, deal, value);
        if order != DealOrder::Random {
            self.steps.add(worker, deal, value - self.latest.replace(value).unwrap_or(value));
        }
    }

    /// Those in which the workers are compared.
    fn samples(&self, order: DealOrder) -> Vec<&WorkerSample> {
        match order {
            DealOrder::Random => vec![&self.values],
            DealOrder::MayDrift => vec![&self.values, &self.steps],
            DealOrder::Sorted => vec![&self.steps],
        }
    }

    fn describe(&self, worker: usize, agent: Option<AgentId>, is_lead: bool) -> Outlier {
        let mut others = self.values.workers().filter(|&other| other != worker);
        let other = others.next().filter(|_| others.next().is_none());
        Outlier { worker, other, agent, is_lead, means: self.values.means(worker) }
    }
}

#[cfg(test)]
mod tests {
    use topseed_games::Rng;

    use super::*;
    use crate::model::End;
    use crate::stats::sequential::{Pentanomial, expected_points};

    fn solo(deal: u32, score: f64) -> [GameResult; 1] {
        [GameResult { deal: Some(deal), ..GameResult::stated([0], score, End::Over) }]
    }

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
                    WorkerComparison { order: DealOrder::Sorted, ..Default::default() };
                (0..600).any(|deal| {
                    let worker = usize::from(deal > 200 && rng.fraction() < 0.5);
                    let score = f64::from(deal) + 100.0 * rng.fraction() + gain * worker as f64;
                    comparison.see(worker, &solo(deal, score)).is_some()
                })
            };
            (0..50).filter(has_alarm).count()
        });
        assert_eq!(alarms, [0, 50]);
    }

    /// The alarms in 100 jobs of 400 deals that may drift, with a luck of 0 to 1. From the deal
    /// `joins` on, a second worker plays this `share` of the deals, and scores a `gain`.
    fn alarms_of_a_late_worker(
        drift: impl Fn(f64) -> f64,
        joins: u32,
        share: f64,
        gain: f64,
    ) -> usize {
        let has_alarm = |seed: &u64| {
            let mut rng = Rng::new(*seed);
            let mut comparison =
                WorkerComparison { order: DealOrder::MayDrift, ..Default::default() };
            (0..400).any(|deal| {
                let worker = usize::from(deal >= joins && rng.fraction() < share);
                let score = drift(f64::from(deal) / 400.0) + rng.fraction() + gain * worker as f64;
                comparison.see(worker, &solo(deal, score)).is_some()
            })
        };
        (0..100).filter(has_alarm).count()
    }

    #[test]
    fn a_game_that_gets_harder_with_each_deal_seldom_makes_a_late_worker_stand_out() {
        let shapes: [fn(f64) -> f64; 5] =
            [|x| x, |x| x * x, f64::sqrt, |x| (-5.0 * x).exp(), |x| (13.0 * x).floor() / 13.0];
        let mut alarms = Vec::new();
        for (shape, size) in shapes.iter().flat_map(|it| [0.3, 1.0, 1e3].map(|size| (it, size))) {
            for (joins, share) in [(40, 1.0), (200, 1.0), (200, 0.5)] {
                alarms.push(alarms_of_a_late_worker(|x| size * shape(x), joins, share, 0.0));
            }
        }
        let all: usize = alarms.iter().sum();
        println!("{all} false alarms in 4,500 jobs: {alarms:?}");
        assert!(all <= 45, "{alarms:?}");
    }

    #[test]
    fn an_odd_late_worker_stands_out_whether_or_not_the_game_gets_harder() {
        let alarms = [(0.0, 1.0, 0.5), (0.0, 0.5, 0.5), (1.0, 1.0, 2.0), (30.0, 0.5, 1.0)]
            .map(|(size, share, gain)| alarms_of_a_late_worker(|x| size * x, 200, share, gain));
        assert_eq!(alarms, [100; 4]);
    }

    #[test]
    fn a_worker_that_wins_a_fifth_where_others_win_half_is_named() {
        for seed in 0..20 {
            let wins = |worker, luck| f64::from(luck < if worker == 2 { 0.2 } else { 0.5 });
            assert_eq!(first_outlier(seed, 4, 1500, wins).map(|it| it.worker), Some(2), "{seed}");
        }
    }
}
