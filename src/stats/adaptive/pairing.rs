//! A league of several seats: the tables that most narrow the gaps that are still open.
//!
//! The ratings so far are taken as a normal distribution. A pairing is worth the variance that its
//! games would take off the gaps between neighbours, and each choice allows for those before it.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use super::{Field, Matchmaker};
use crate::model::GameResult;
use crate::model::scoring::{LOSS, WIN};
use crate::stats::Record;
use crate::stats::cells::Link;
use crate::stats::fit::{ELO, expected, fit};
use crate::stats::hessian::{contrast, inverse_hessian};

/// One table in so many goes to the pairing that has met least, so that cycles can show.
const FAR_EVERY: u64 = 12;
/// The opponents nearest in strength that are considered for each agent.
const NEAREST: usize = 8;
/// A larger round repeats its choices, since each takes time.
const MOST_CHOICES: usize = 64;
/// The weight of a settled gap between neighbours, where a dead heat adds 1.
const SETTLED_WEIGHT: f64 = 0.5;

pub struct Pairing {
    field: Field,
    /// From the side of the agent with the lower number.
    records: BTreeMap<[usize; 2], Record>,
    games: u64,
}

/// Two agents whose difference is wanted, and how much.
struct Gap {
    agents: [usize; 2],
    weight: f64,
}

/// What is known of the strengths, if the tables chosen so far are played.
struct Belief {
    strengths: DVector<f64>,
    covariance: DMatrix<f64>,
    gaps: Vec<Gap>,
    meetings: BTreeMap<[usize; 2], u64>,
}

impl Pairing {
    pub fn new(field: Field) -> Self {
        Self { field, records: BTreeMap::new(), games: 0 }
    }

    /// The games so far, and for each agent a draw with an imaginary one, the last. That gives a
    /// rating to a newcomer and to one that has never lost.
    fn links(&self) -> Vec<Link> {
        let imaginary = self.field.is_active.len();
        let draws = (0..imaginary)
            .map(|agent| ([agent, imaginary], Record { draws: 1, ..Record::default() }));
        let records = self.records.iter().map(|(&agents, &record)| (agents, record));
        records
            .chain(draws)
            .map(|([a, b], record)| Link { a, b, record, ..Link::default() })
            .collect()
    }

    fn order(&self, strengths: &DVector<f64>) -> Vec<usize> {
        let mut order: Vec<_> = self.field.active().collect();
        order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        order
    }

    fn belief(&self) -> Belief {
        let links = self.links();
        let strengths = fit(self.field.is_active.len() + 1, &links);
        let covariance = inverse_hessian(&strengths, &links).columns(0..strengths.len());
        let order = self.order(&strengths);
        let reach = if self.field.focus.is_some() { order.len() } else { 2 };
        let mut gaps = Vec::new();
        for (place, &a) in order.iter().enumerate() {
            for (between, &b) in order[place + 1..].iter().take(reach).enumerate() {
                if self.field.has_focus(&[a, b]) {
                    let squared_errors =
                        (strengths[a] - strengths[b]).powi(2) / contrast(&covariance, a, b);
                    let least = if between == 0 { SETTLED_WEIGHT } else { 0.0 };
                    gaps.push(Gap {
                        agents: [a, b],
                        weight: least + (-squared_errors / 2.0).exp(),
                    });
                }
            }
        }
        let meetings =
            self.records.iter().map(|(&agents, record)| (agents, record.games())).collect();
        Belief { strengths, covariance, gaps, meetings }
    }

    /// Each agent with its nearest opponents, at most so many.
    fn pairs(&self, strengths: &DVector<f64>, most: usize) -> BTreeSet<[usize; 2]> {
        let mut pairs = BTreeSet::new();
        for a in self.field.active() {
            let distance = |b: usize| (strengths[a] - strengths[b]).abs();
            let mut opponents: Vec<_> =
                self.field.active().filter(|&b| self.field.may_meet(a, b)).collect();
            opponents.sort_by(|&b, &c| distance(b).total_cmp(&distance(c)));
            pairs.extend(opponents.into_iter().take(most).map(|b| sorted(a, b)));
        }
        pairs
    }

    /// The pair that is worth most, and then for each other seat the agent that adds most.
    fn best_table(
        &self,
        pairs: &BTreeSet<[usize; 2]>,
        worth: impl Fn(usize, usize) -> f64,
    ) -> Option<Vec<usize>> {
        let mut table = best(pairs.iter().map(|&[a, b]| ([a, b], worth(a, b))))?.to_vec();
        while table.len() < self.field.seats {
            let is_free =
                |agent: &usize| !table.contains(agent) && !self.field.gauntlet.contains(agent);
            let added = |agent: usize| table.iter().map(|&seated| worth(seated, agent)).sum();
            let Some(agent) =
                best(self.field.active().filter(is_free).map(|agent| (agent, added(agent))))
            else {
                break;
            };
            table.push(agent);
        }
        Some(table)
    }
}

impl Matchmaker for Pairing {
    fn see(&mut self, result: &GameResult) {
        self.games += 1;
        for (seat, a) in result.agents().enumerate() {
            for (other, b) in result.agents().enumerate().filter(|&(_, b)| a < b) {
                let record = self.records.entry([a.into(), b.into()]).or_default();
                match result.points_between(seat, other) {
                    WIN => record.wins += 1,
                    LOSS => record.losses += 1,
                    _ => record.draws += 1,
                }
            }
        }
    }

    fn choose(&self, tables: usize) -> Vec<Vec<usize>> {
        let mut belief = self.belief();
        let near = self.pairs(&belief.strengths, NEAREST);
        let all = self.pairs(&belief.strengths, usize::MAX);
        let repeats = if self.field.is_even { 1 } else { tables.div_ceil(MOST_CHOICES).max(1) };
        let mut chosen = Vec::new();
        for turn in (self.games / self.field.seats as u64..).take(tables.div_ceil(repeats)) {
            let table = if self.field.is_even || turn % FAR_EVERY == FAR_EVERY - 1 {
                self.best_table(&all, |a, b| -(belief.meetings(a, b) as f64))
            } else {
                self.best_table(&near, |a, b| belief.worth(a, b))
            };
            let Some(table) = table else { break };
            belief.expect(&table, (repeats * self.field.seats) as u64);
            chosen.extend(std::iter::repeat_n(table, repeats));
        }
        chosen.truncate(tables);
        chosen
    }

    fn standings(&self) -> Vec<(usize, f64)> {
        let strengths = fit(self.field.is_active.len() + 1, &self.links());
        self.order(&strengths).into_iter().map(|agent| (agent, ELO * strengths[agent])).collect()
    }
}

impl Belief {
    fn meetings(&self, a: usize, b: usize) -> u64 {
        self.meetings.get(&sorted(a, b)).copied().unwrap_or(0)
    }

    /// What one game would tell of two agents' difference. Doubt about the gap flattens its odds.
    fn information(&self, a: usize, b: usize) -> f64 {
        let flattening = (1.0 + PI * contrast(&self.covariance, a, b) / 8.0).sqrt();
        let lead = (self.strengths[a] - self.strengths[b]) / flattening;
        expected(lead) * expected(-lead) / flattening
    }

    /// The share of a surprise in so many games that the belief would take in.
    fn gain(&self, a: usize, b: usize, games: u64) -> f64 {
        let information = games as f64 * self.information(a, b);
        information / (1.0 + information * contrast(&self.covariance, a, b))
    }

    /// The weighted variance that a deal between two agents would take off the gaps.
    fn worth(&self, a: usize, b: usize) -> f64 {
        let pull = |agent: usize| self.covariance[(agent, a)] - self.covariance[(agent, b)];
        let gaps = self
            .gaps
            .iter()
            .map(|Gap { agents, weight }| weight * (pull(agents[0]) - pull(agents[1])).powi(2));
        self.gain(a, b, 2) * gaps.sum::<f64>()
    }

    /// Allows for a table's games, whose results are not known yet.
    fn expect(&mut self, table: &[usize], games: u64) {
        for (place, &a) in table.iter().enumerate() {
            for &b in &table[place + 1..] {
                let pull = self.covariance.column(a) - self.covariance.column(b);
                self.covariance.ger(-self.gain(a, b, games), &pull, &pull, 1.0);
                *self.meetings.entry(sorted(a, b)).or_default() += games;
            }
        }
    }
}

fn sorted(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// The first of the choices that are worth most.
fn best<T>(choices: impl Iterator<Item = (T, f64)>) -> Option<T> {
    choices.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(choice, _)| choice)
}
