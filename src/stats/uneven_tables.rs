//! Means by score where agents did not all have the same opponents and seats.
//!
//! A seat's lead over its table is fitted as its agent less the opponents, plus the seat. The table's
//! own mean is fitted from who sat at it, which matters only where scores don't add up to a constant.
//! Each agent is given the mean that it would have had against all the others, in every seat.

use std::collections::BTreeMap;

use super::cells::PairingTotals;
use super::groups::Partition;
use super::least_squares::{Adjustment, BlockScore, Equations, FittedMeans, Solution, block_mean};
use super::sample::AgentSample;
use super::scatter::LARGE_FIELD;
use crate::model::{Prices, Seating, TalliedGame, VersusGames};

/// None if the games are one even round robin.
pub fn adjust(
    games: &VersusGames,
    links: &[PairingTotals],
    samples: &[AgentSample],
    prices: &Prices,
    seating: Seating,
) -> Option<Adjustment> {
    let parts = Partition::pools(samples.len(), links);
    let mut own_links = vec![Vec::new(); parts.members.len()];
    links.iter().for_each(|link| own_links[parts.of[link.a]].push(link));
    if own_links.iter().filter(|links| !links.is_empty()).count() == 1
        && is_even(games, &parts.members[0], links, samples, seating)
    {
        return None;
    }
    let fits = own_links.iter().enumerate().map(|(pool, links)| {
        let has_seat_terms = PairingTotals::need_seat_terms(links.iter().copied(), seating);
        let is_priced = parts.members[pool].iter().all(|&agent| samples[agent].mean.is_some());
        (!links.is_empty() && is_priced)
            .then(|| PoolGames::new(games, prices, &parts, pool, has_seat_terms).fit())
    });
    let fits = fits.collect();
    Some(Adjustment {
        fits,
        deals: samples.iter().map(|sample| sample.scores.len()).collect(),
        parts,
    })
}

/// Whether everybody played every deal, and met everybody alike in every seat. Tables of three or more
/// can't be mixed exactly, so there a few tables more or less count as alike.
fn is_even(
    games: &VersusGames,
    members: &[usize],
    links: &[PairingTotals],
    samples: &[AgentSample],
    seating: Seating,
) -> bool {
    let deals = games.deals().count();
    let meetings = || links.iter().map(|link| link.record.games());
    let [fewest, most] = [meetings().min(), meetings().max()].map(Option::unwrap_or_default);
    let seats = games.most_seats() as u64;
    let slack = if seats > 2 { (3 * seats).max(most / 50) } else { 0 };
    members.iter().all(|&agent| samples[agent].scores.len() == deals)
        && links.len() == members.len() * (members.len() - 1) / 2
        && most - fewest <= slack
        && !PairingTotals::need_seat_terms(links.iter(), seating)
}

/// The games of one pool. Its terms are the agents' leads, then the seats', then the levels of tables.
struct PoolGames<'a> {
    games: &'a VersusGames,
    prices: &'a Prices,
    parts: &'a Partition,
    pool: usize,
    agents: usize,
    /// By size of table, the term of its second seat. The first seat's is 0.
    first_seat_terms: BTreeMap<usize, usize>,
    first_level: usize,
    /// The mean share of a table's seats that a seat's opponents have.
    opposition: f64,
}

/// What a table's mean score is fitted from.
#[derive(Clone, Copy, PartialEq)]
enum TableMeanModel {
    ByAgent,
    /// As in a gauntlet, whose games can't tell who lifts a table.
    Common,
}

impl<'a> PoolGames<'a> {
    fn new(
        games: &'a VersusGames,
        prices: &'a Prices,
        parts: &'a Partition,
        pool: usize,
        has_seat_terms: bool,
    ) -> Self {
        let agents = parts.members[pool].len();
        let first_seat_terms = BTreeMap::new();
        let mut own = Self {
            games,
            prices,
            parts,
            pool,
            agents,
            first_seat_terms,
            first_level: agents,
            opposition: 0.0,
        };
        let mut block = Vec::new();
        let mut scores = 0;
        for game in games.games() {
            let size = game.seats.len();
            own.read(game, &mut block);
            if has_seat_terms && !block.is_empty() && !own.first_seat_terms.contains_key(&size) {
                own.first_seat_terms.insert(size, own.first_level);
                own.first_level += size - 1;
            }
            for score in &block {
                own.opposition += block_mean(&block, |other| f64::from(other.agent != score.agent));
            }
            scores += block.len();
        }
        own.opposition /= scores as f64;
        own
    }

    /// Replaces `block` with a game's scores, which are none if it is another pool's.
    fn read(&self, game: TalliedGame, block: &mut Vec<BlockScore>) {
        block.clear();
        let first_term = self.first_seat_terms.get(&game.seats.len());
        for (index, seat) in game.seats.iter().enumerate().filter(|(_, seat)| seat.is_ranked()) {
            let agent = usize::from(seat.agent);
            if self.parts.of[agent] == self.pool {
                block.push(BlockScore {
                    agent: self.parts.index[agent],
                    seat: first_term.zip(index.checked_sub(1)).map(|(first, seat)| first + seat),
                    value: game.value(index, self.prices),
                });
            }
        }
    }

    fn fit(&self) -> FittedMeans {
        let by_agent = (self.agents <= LARGE_FIELD).then(|| self.solve(TableMeanModel::ByAgent));
        let (levels, mut solution) = match by_agent.filter(|fit| self.tells_levels(fit)) {
            Some(solution) => (TableMeanModel::ByAgent, solution),
            None => (TableMeanModel::Common, self.solve(TableMeanModel::Common)),
        };
        let mut block = Vec::new();
        for deal in self.games.deals() {
            for game in deal.games() {
                self.read(game, &mut block);
                if block.is_empty() {
                    continue;
                }
                solution.add_block(&block);
                let row = self.level_row(&block, levels);
                let fitted: f64 =
                    row.iter().map(|&(term, factor)| factor * solution.terms[term]).sum();
                let residual =
                    block.len() as f64 * (block_mean(&block, |score| score.value) - fitted);
                row.iter()
                    .for_each(|&(term, factor)| solution.add_residual(term, factor * residual));
            }
            solution.close_deal();
        }
        solution.finish(|terms| self.means(terms, levels), self.agents..self.first_level)
    }

    fn solve(&self, levels: TableMeanModel) -> Solution {
        let terms =
            self.first_level + if levels == TableMeanModel::ByAgent { self.agents } else { 1 };
        let mut equations = Equations::new(self.agents, terms);
        let mut block = Vec::new();
        for game in self.games.games() {
            self.read(game, &mut block);
            if !block.is_empty() {
                equations.add_block(&block);
                let level = block_mean(&block, |score| score.value);
                equations.add_row(&self.level_row(&block, levels), level, block.len() as f64);
            }
        }
        let uncertain = if levels == TableMeanModel::ByAgent { terms } else { self.first_level };
        (self.agents..uncertain).for_each(|term| equations.add_ridge(term));
        equations.solve()
    }

    fn level_row(&self, block: &[BlockScore], levels: TableMeanModel) -> Vec<(usize, f64)> {
        let share = 1.0 / block.len() as f64;
        match levels {
            TableMeanModel::ByAgent => {
                block.iter().map(|score| (self.first_level + score.agent, share)).collect()
            }
            TableMeanModel::Common => vec![(self.first_level, 1.0)],
        }
    }

    /// Whether the games tell each agent's level about as well as its lead.
    fn tells_levels(&self, solution: &Solution) -> bool {
        let largest_shift = |first: usize| {
            let means = |terms: &[f64]| self.means(terms, TableMeanModel::ByAgent);
            let shifts = (first..first + self.agents).flat_map(|term| solution.shifts(term, means));
            shifts.fold(0.0, |largest: f64, shift| largest.max(shift.abs()))
        };
        self.agents > 2 && largest_shift(self.first_level) <= 10.0 * largest_shift(0).min(1e3)
    }

    fn means(&self, terms: &[f64], levels: TableMeanModel) -> Vec<f64> {
        // An agent's own term, less the mean of the others'.
        let leads = |first: usize| {
            let own = &terms[first..first + self.agents];
            let total: f64 = own.iter().sum();
            own.iter().map(move |term| term - (total - term) / (self.agents - 1) as f64)
        };
        let own_leads = leads(0).map(|lead| self.opposition * lead);
        match levels {
            TableMeanModel::Common => {
                own_leads.map(|lead| terms[self.first_level] + lead).collect()
            }
            TableMeanModel::ByAgent => {
                let own_levels = terms[self.first_level..].iter().zip(leads(self.first_level));
                let tables = own_levels.map(|(level, lead)| level - self.opposition * lead);
                tables.zip(own_leads).map(|(table, lead)| table + lead).collect()
            }
        }
    }
}
