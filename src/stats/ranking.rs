//! Standings, and everything that a report or a verdict needs to know of them.

use std::collections::BTreeMap;

use super::cross_play::CrossPlay;
use super::cycles::Cycles;
use super::difference::Difference;
use super::repeats::Repeats;
use super::seats::{FirstSeat, SeatAdvantage};
use super::standing::{Pair, Standing};
use super::zeros::ZeroScoreCounts;
use crate::model::{Cause, Objective, Prices, Score};

/// The standings and pairs of one ranking, and the facts behind its warnings. A `usize` here is a
/// *row*: an index into `standings`.
#[derive(Debug, Default)]
pub struct Ranking {
    pub objective: Objective,
    pub games: u64,
    pub standings: Vec<Standing>,
    /// In the order of their rows.
    pub pairs: Vec<Pair>,
    /// The agent whose rating is 0.
    pub anchor: Option<String>,
    /// Solo or by score: each standing's mean on each deal, in the order of the deals.
    pub observations: Vec<Vec<Score>>,
    /// Each agent against the next one down, where they can be compared.
    pub steps: Vec<Option<Difference>>,
    /// Whether the first agent is separated from each one; none where there is no test.
    pub behind_leader: Vec<Option<bool>>,
    /// Pairs of rows, the upper first, of which the lower clearly did better in their own games.
    pub upsets: Vec<[usize; 2]>,
    /// Listed pairs whose strength can't be told from their seats.
    pub confounded: Vec<[usize; 2]>,
    /// Whether the figures allow for uneven seats, deals or opponents.
    pub is_adjusted: bool,
    /// Each agent's forfeits, by cause.
    pub forfeits: BTreeMap<String, BTreeMap<Cause, u64>>,
    /// Solo or by score: what forfeits and capped games counted as.
    pub prices: Prices,
    pub capped: u64,
    /// Games of an agent against itself, which are left out.
    pub self_play: u64,
    pub repeats: Vec<Repeat>,
    pub first_seat: Option<FirstSeat>,
    pub by_seat: Vec<SeatAdvantage>,
    /// The deals that pairings share, if they are few.
    pub few_deals: Option<usize>,
    /// Whether the seats always scored alike, so that wins place nobody.
    pub has_shared_scores: bool,
    pub cycles: Cycles,
    /// Where Nash averages were asked for, and ratings stand in for them.
    pub why_not_by_nash: Option<String>,
    pub cross_play: Vec<CrossPlay>,
    pub heavy_tails: Vec<usize>,
    /// Agents whose mean on every deal is the same.
    pub constant: Vec<usize>,
    /// Agents with too few observations to be placed.
    pub too_few: Vec<usize>,
    /// Agents without a rank, since they would lead only on the guessed scores of their forfeits.
    pub guessed: Vec<usize>,
    /// Solo: by row, the scores that may stand for a wrong answer.
    pub(super) zeros: Vec<ZeroScoreCounts>,
    /// Two agents that wins and score put in opposite orders.
    pub disagreement: Option<[usize; 2]>,
}

impl Ranking {
    pub fn row(&self, agent: &str) -> Option<usize> {
        self.standings.iter().position(|standing| standing.agent == agent)
    }

    /// How far one agent is ahead of another, if that pair is listed and has a figure.
    pub fn difference(&self, agent: &str, other: &str) -> Option<Difference> {
        let [own, other] = [self.row(agent)?, self.row(other)?];
        let rows = [own.min(other), own.max(other)];
        let index = self.pairs.binary_search_by_key(&rows, |pair| pair.rows).ok()?;
        let lead = self.pairs[index].lead(self.objective.sign())?;
        Some(if own < other { lead } else { lead.reversed() })
    }

    /// Puts the standings of a ranking by wins into this order of their rows.
    pub(super) fn reorder(&mut self, order: &[usize]) {
        let row_of = rows(order);
        let moved = |row: &mut usize| *row = row_of[*row];
        self.standings =
            order.iter().map(|&row| std::mem::take(&mut self.standings[row])).collect();
        if !self.observations.is_empty() {
            self.observations =
                order.iter().map(|&row| std::mem::take(&mut self.observations[row])).collect();
        }
        for pair in &mut self.pairs {
            pair.rows.iter_mut().for_each(moved);
            if pair.rows[0] > pair.rows[1] {
                *pair = pair.reversed();
            }
        }
        self.pairs.sort_unstable_by_key(|pair| pair.rows);
        let pairs = [&mut self.confounded, &mut self.cycles.clear_wins].into_iter().flatten();
        pairs.chain(&mut self.disagreement).flatten().for_each(moved);
        self.cycles.examples.iter_mut().flatten().chain(&mut self.too_few).for_each(moved);
        for repeat in &mut self.repeats {
            [&mut repeat.agent].into_iter().chain(&mut repeat.opponent).for_each(moved);
        }
        self.upsets = self.cycles.upsets();
    }

    /// Solo: each agent's scores that may stand for a wrong answer.
    pub fn zeros(&self) -> Vec<(&str, &ZeroScoreCounts)> {
        self.standings.iter().map(|standing| standing.agent.as_str()).zip(&self.zeros).collect()
    }
}

/// An agent or a pairing that played the same few deals over and over.
#[derive(Debug)]
pub struct Repeat {
    pub agent: usize,
    pub opponent: Option<usize>,
    pub distinct: u64,
    pub deals: u64,
    pub games: u64,
}

impl Repeat {
    pub(super) fn new(
        agent: usize,
        opponent: Option<usize>,
        repeats: &Repeats,
        games: u64,
    ) -> Self {
        let distinct = repeats.distinct as u64;
        Self { agent, opponent, distinct, deals: repeats.deals as u64, games }
    }
}

/// Each agent's row, from each row's agent.
pub(super) fn rows(order: &[usize]) -> Vec<usize> {
    let mut row_of = vec![0; order.len()];
    order.iter().enumerate().for_each(|(row, &agent)| row_of[agent] = row);
    row_of
}

/// Numbers the standings within their pools. Those in no pool count on from the top of the table.
pub(super) fn number_within_pools(standings: &mut [Standing]) {
    let mut above = 0;
    for pool in standings.chunk_by_mut(|a, b| a.pool == b.pool) {
        let first = if pool[0].pool.is_some() { 1 } else { above + 1 };
        pool.iter_mut().zip(first..).for_each(|(standing, rank)| standing.rank = rank);
        above += pool.len();
    }
}

/// By agent, whether it has too few observations to be placed beside the others of its pool.
pub(super) fn too_few_to_place(observations: &[usize], pool_of: &[usize]) -> Vec<bool> {
    const FEWEST: usize = 5;
    const AMPLE: usize = 20;
    let mut is_ample = vec![false; observations.len()];
    for (&count, &pool) in observations.iter().zip(pool_of) {
        is_ample[pool] |= count >= AMPLE;
    }
    let is_few = |(&count, &pool): (&usize, &usize)| count < FEWEST && is_ample[pool];
    observations.iter().zip(pool_of).map(is_few).collect()
}
