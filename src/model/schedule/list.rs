//! A league's schedule. Its games depend on results, so they are listed and not computed.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Fixture;
use crate::base::error::{Result, bail};
use crate::base::limits::GAMES_IN_A_LEAGUE;
use crate::base::threads::lock;
use crate::model::{AgentId, BySeat, GameResult};

/// Games in the order in which they were chosen. Clones share one list, which only grows.
#[derive(Clone, Debug, Default)]
pub struct GameList(Arc<Mutex<ListedGames>>);

#[derive(Debug, Default)]
struct ListedGames {
    chosen: ChosenGames,
    /// Found by the hash of their game's identity.
    ids: HashTable<u32>,
    deals: u64,
    /// The length that the list is to reach.
    promised: u64,
}

/// By id. All have the same number of seats.
#[derive(Debug, Default)]
struct ChosenGames {
    rounds: Vec<u32>,
    deals: Vec<u32>,
    /// Those of each game in turn.
    agents: Vec<AgentId>,
}

/// A game's deal, and its agents in seat order.
type Identity<'a> = (u32, &'a [AgentId]);

impl ChosenGames {
    fn len(&self) -> u64 {
        self.deals.len() as u64
    }

    fn identity(&self, id: u32) -> Identity<'_> {
        let seats = self.agents.len() / self.deals.len();
        (self.deals[id as usize], &self.agents[id as usize * seats..][..seats])
    }
}

impl ListedGames {
    fn id_of(&self, game: Identity) -> Option<u64> {
        let id =
            self.ids.find(FxBuildHasher.hash_one(game), |&id| self.chosen.identity(id) == game);
        id.map(|&id| id.into())
    }
}

impl GameList {
    /// Adds a game, unless it is listed already.
    pub fn add(&self, round: u32, deal: u32, agents: BySeat<AgentId>) -> Result<()> {
        let mut games = lock(&self.0);
        let id = games.chosen.len();
        if id == GAMES_IN_A_LEAGUE {
            bail!("the league would pass the limit of 1,000,000 games; start another");
        }
        if games.id_of((deal, &agents)).is_none() {
            let ListedGames { chosen, ids, .. } = &mut *games;
            chosen.rounds.push(round);
            chosen.deals.push(deal);
            chosen.agents.extend(agents);
            let hash = |&id: &u32| FxBuildHasher.hash_one(chosen.identity(id));
            ids.insert_unique(hash(&(id as u32)), id as u32, hash);
            games.deals = games.deals.max(u64::from(deal) + 1);
        }
        Ok(())
    }

    pub fn games(&self) -> u64 {
        lock(&self.0).chosen.len()
    }

    /// The games that it will have once the budget is spent.
    pub fn promised(&self) -> u64 {
        let games = lock(&self.0);
        games.promised.max(games.chosen.len())
    }

    pub fn promise(&self, games: u64) {
        lock(&self.0).promised = games;
    }

    pub fn deals(&self) -> u64 {
        lock(&self.0).deals
    }

    pub fn next_round(&self) -> u32 {
        lock(&self.0).chosen.rounds.last().map_or(1, |round| round.saturating_add(1))
    }

    /// A game, with the round that chose it.
    pub fn get(&self, id: u64) -> (u32, Fixture) {
        let chosen = &lock(&self.0).chosen;
        let (deal, agents) = chosen.identity(id as u32);
        (chosen.rounds[id as usize], Fixture { id, deal, agents: agents.into() })
    }

    /// The games so far from the id `first` on, each with its round.
    pub fn since(&self, first: u64) -> impl Iterator<Item = (u32, Fixture)> + use<> {
        let list = self.clone();
        (first..self.games()).map(move |id| list.get(id))
    }

    pub fn id_of(&self, result: &GameResult) -> Option<u64> {
        lock(&self.0).id_of((result.deal?, &BySeat::from_iter(result.agents())))
    }
}
