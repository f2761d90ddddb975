//! A stored run's games, in today's order and with today's numbers for the agents.

use std::ops::Range;

use crate::model::{GameResult, GamesById};

pub struct StoredGames {
    games_per_deal: u64,
    /// By today's id.
    games: GamesById,
}

impl StoredGames {
    pub fn new(games_per_deal: u64) -> Self {
        Self { games_per_deal, games: GamesById::default() }
    }

    /// Keeps a game as today's game `id`.
    pub fn insert(&mut self, id: u64, game: &GameResult) {
        self.games.insert(id, game.without_metrics());
    }

    /// The games of a deal, if it has them all.
    pub fn deal(&self, deal: u32) -> Option<Vec<GameResult>> {
        let game = |id| Some(GameResult { deal: Some(deal), ..self.games.get(id)? });
        self.ids_of(deal).map(game).collect()
    }

    /// The numbers of the deals that have all their games.
    pub fn numbers(&self) -> impl Iterator<Item = u32> + Clone {
        let deals = 0..(self.games.end() / self.games_per_deal) as u32;
        deals.filter(|&deal| self.ids_of(deal).all(|id| self.games.contains(id)))
    }

    pub fn deals(&self) -> impl Iterator<Item = Vec<GameResult>> + Clone {
        self.numbers().filter_map(|deal| self.deal(deal))
    }

    /// How many games its whole deals have.
    pub fn count(&self) -> u64 {
        self.numbers().count() as u64 * self.games_per_deal
    }

    fn ids_of(&self, deal: u32) -> Range<u64> {
        let first = u64::from(deal) * self.games_per_deal;
        first..first + self.games_per_deal
    }
}
