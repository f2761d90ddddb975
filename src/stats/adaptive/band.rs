//! Choosing a league's next games within one band of agents of similar strength.
//!
//! The ratings so far are taken as normally distributed. The best pairing is the one that most
//! reduces the variance of the gaps between neighbours in the standings. Each choice allows for
//! those before it.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use super::LeagueField;
use crate::stats::cells::PairingTotals;
use crate::stats::fit::{PairWeight, expected};
use crate::stats::hessian::{contrast, inverse_laplacian};

/// One table in so many goes to the pairing that has met least, so that cycles can show.
const FAR_EVERY: u64 = 12;
/// The opponents nearest in strength that are considered for each agent.
const NEAREST: usize = 8;
/// A larger round repeats its choices, since each takes time.
const MOST_CHOICES: usize = 64;
/// The weight of a settled gap between neighbours, where a dead heat adds 1.
const SETTLED_WEIGHT: f64 = 0.5;

/// A band of agents, numbered from 0, with the uncertainty that remains once the tables chosen so
/// far are played.
pub struct Band {
    field: LeagueField,
    strengths: DVector<f64>,
    covariance: DMatrix<f64>,
    gaps: Vec<WantedGap>,
    /// Above the diagonal, the games of each pair.
    meetings: DMatrix<u64>,
}

/// Two agents whose difference is wanted, and how much.
struct WantedGap {
    agents: [usize; 2],
    weight: f64,
}

impl Band {
    /// `weights` are those of the `links`. The ratings of agents outside the band are taken as known.
    pub fn new(
        whole: &LeagueField,
        agents: &[usize],
        links: &[PairingTotals],
        weights: &[PairWeight],
        strengths: &DVector<f64>,
    ) -> Self {
        let outside = agents.len();
        let mut numbers = vec![outside; strengths.len()];
        agents.iter().enumerate().for_each(|(number, &agent)| numbers[agent] = number);
        let mut meetings = DMatrix::zeros(outside + 1, outside + 1);
        let mut own_weights = Vec::new();
        for (link, &(a, b, weight)) in links.iter().zip(weights) {
            if numbers[a] != numbers[b] {
                meetings[sorted(numbers[a], numbers[b])] = link.record.games();
                own_weights.push((numbers[a], numbers[b], weight));
            }
        }
        let mut band = Self {
            field: LeagueField {
                is_active: agents.iter().map(|&agent| whole.is_active[agent]).collect(),
                gauntlet: whole.gauntlet.iter().map(|&agent| numbers[agent]).collect(),
                focus: whole.focus.map(|agent| numbers[agent]),
                ..*whole
            },
            strengths: strengths.select_rows(agents),
            covariance: inverse_laplacian(outside + 1, &own_weights).columns(0..outside + 1),
            gaps: Vec::new(),
            meetings,
        };
        band.gaps = band.open_gaps();
        band
    }

    fn open_gaps(&self) -> Vec<WantedGap> {
        let order = self.field.strongest_first(&self.strengths);
        let reach = if self.field.focus.is_some() { order.len() } else { 2 };
        let mut gaps = Vec::new();
        for (place, &a) in order.iter().enumerate() {
            for (between, &b) in order[place + 1..].iter().take(reach).enumerate() {
                if self.field.has_focus(&[a, b]) {
                    let squared_errors = (self.strengths[a] - self.strengths[b]).powi(2)
                        / contrast(&self.covariance, a, b);
                    let least = if between == 0 { SETTLED_WEIGHT } else { 0.0 };
                    let weight = least + (-squared_errors / 2.0).exp();
                    gaps.push(WantedGap { agents: [a, b], weight });
                }
            }
        }
        gaps
    }

    /// The agents of so many tables, in a league that has had `earlier_tables`.
    pub fn choose(mut self, tables: usize, earlier_tables: u64) -> Vec<Vec<usize>> {
        let near = self.pairs(NEAREST);
        let all = self.pairs(usize::MAX);
        let repeats = if self.field.is_even { 1 } else { tables.div_ceil(MOST_CHOICES) };
        let mut chosen = Vec::new();
        for turn in (earlier_tables..).take(tables.div_ceil(repeats)) {
            let table = if self.field.is_even || turn % FAR_EVERY == FAR_EVERY - 1 {
                self.best_table(&all, |a, b| -(self.meetings[sorted(a, b)] as f64))
            } else {
                self.best_table(&near, |a, b| self.worth(a, b))
            };
            let Some(table) = table else { break };
            self.expect(&table, (repeats * self.field.seats) as u64);
            chosen.extend(std::iter::repeat_n(table, repeats));
        }
        chosen.truncate(tables);
        chosen
    }

    /// Each agent with its nearest opponents, at most so many. Each pair comes once, in order.
    fn pairs(&self, most: usize) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for a in self.field.active() {
            let distance = |b: usize| (self.strengths[a] - self.strengths[b]).abs();
            let mut opponents: Vec<_> =
                self.field.active().filter(|&b| self.field.may_meet(a, b)).collect();
            if opponents.len() > most {
                opponents.sort_by(|&b, &c| distance(b).total_cmp(&distance(c)));
            }
            pairs.extend(opponents.into_iter().take(most).map(|b| sorted(a, b)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The pair that is worth most, and then for each other seat the agent that adds most.
    fn best_table(
        &self,
        pairs: &[(usize, usize)],
        worth: impl Fn(usize, usize) -> f64,
    ) -> Option<Vec<usize>> {
        let mut table = best(pairs.iter().map(|&(a, b)| ([a, b], worth(a, b))))?.to_vec();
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

    /// What one game would tell of two agents' difference. Doubt about the gap flattens its odds.
    fn information(&self, a: usize, b: usize) -> f64 {
        let flattening = (1.0 + PI * contrast(&self.covariance, a, b) / 8.0).sqrt();
        let lead = (self.strengths[a] - self.strengths[b]) / flattening;
        expected(lead) * expected(-lead) / flattening
    }

    /// The share of a surprise in so many games that the ratings would take in.
    fn gain(&self, a: usize, b: usize, games: u64) -> f64 {
        let information = games as f64 * self.information(a, b);
        information / (1.0 + information * contrast(&self.covariance, a, b))
    }

    /// The weighted variance that a deal between two agents would take off the gaps.
    fn worth(&self, a: usize, b: usize) -> f64 {
        let size = self.covariance.nrows();
        let [of_a, of_b] = [a, b].map(|agent| &self.covariance.as_slice()[agent * size..][..size]);
        let pull = |agent: usize| of_a[agent] - of_b[agent];
        let gaps = self.gaps.iter().map(|WantedGap { agents, weight }| {
            weight * (pull(agents[0]) - pull(agents[1])).powi(2)
        });
        self.gain(a, b, 2) * gaps.sum::<f64>()
    }

    /// Allows for a table's games, whose results are not known yet.
    fn expect(&mut self, table: &[usize], games: u64) {
        for (place, &a) in table.iter().enumerate() {
            for &b in &table[place + 1..] {
                self.meetings[sorted(a, b)] += games;
                if !self.field.is_even {
                    let pull = self.covariance.column(a) - self.covariance.column(b);
                    self.covariance.ger(-self.gain(a, b, games), &pull, &pull, 1.0);
                }
            }
        }
    }
}

fn sorted(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

/// The first of the choices that are worth most.
fn best<T>(choices: impl Iterator<Item = (T, f64)>) -> Option<T> {
    choices.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(choice, _)| choice)
}
