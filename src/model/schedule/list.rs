//! A league's games. They follow from its results and not from its config, so they are listed.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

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
    /// By id, each with the round that chose it.
    chosen: Vec<(u32, Fixture)>,
    ids: FxHashMap<(u32, BySeat<AgentId>), u64>,
    deals: u64,
    /// The length that the list is to reach.
    promised: u64,
}

impl GameList {
    /// Adds a game, unless it is listed already.
    pub fn add(&self, round: u32, deal: u32, agents: BySeat<AgentId>) -> Result<()> {
        let mut games = lock(&self.0);
        let id = games.chosen.len() as u64;
        if id == GAMES_IN_A_LEAGUE {
            bail!("the league would pass the limit of 1,000,000 games; start another");
        }
        if *games.ids.entry((deal, agents.clone())).or_insert(id) == id {
            games.chosen.push((round, Fixture { id, deal, agents }));
            games.deals = games.deals.max(u64::from(deal) + 1);
        }
        Ok(())
    }

    pub fn games(&self) -> u64 {
        lock(&self.0).chosen.len() as u64
    }

    /// The games that it will have once the budget is spent.
    pub fn promised(&self) -> u64 {
        let games = lock(&self.0);
        games.promised.max(games.chosen.len() as u64)
    }

    pub fn promise(&self, games: u64) {
        lock(&self.0).promised = games;
    }

    pub fn deals(&self) -> u64 {
        lock(&self.0).deals
    }

    pub fn next_round(&self) -> u32 {
        lock(&self.0).chosen.last().map_or(1, |(round, _)| round.saturating_add(1))
    }

    /// A game, with the round that chose it.
    pub fn get(&self, id: u64) -> (u32, Fixture) {
        lock(&self.0).chosen[id as usize].clone()
    }

    /// The games so far from the id `first` on, each with its round.
    pub fn since(&self, first: u64) -> impl Iterator<Item = (u32, Fixture)> + use<> {
        let list = self.clone();
        (first..self.games()).map(move |id| list.get(id))
    }

    pub fn id_of(&self, result: &GameResult) -> Option<u64> {
        lock(&self.0).ids.get(&(result.deal?, result.agents().collect())).copied()
    }
}
