//! Results that come in any order and are wanted by id, in four bytes of memory for each.

use std::num::NonZeroU32;

use super::GameResult;
use crate::base::spool::Spool;

#[derive(Default)]
pub struct GamesById {
    /// In the order in which they came.
    games: Spool<GameResult>,
    /// By id, the game's place among those, from 1.
    places: Vec<Option<NonZeroU32>>,
}

impl GamesById {
    pub fn insert(&mut self, id: u64, game: GameResult) {
        self.games.push(game);
        self.places.resize(self.places.len().max(id as usize + 1), None);
        self.places[id as usize] = NonZeroU32::new(self.games.len() as u32);
    }

    /// Every id is below this.
    pub fn end(&self) -> u64 {
        self.places.len() as u64
    }

    pub fn contains(&self, id: u64) -> bool {
        self.place(id).is_some()
    }

    pub fn get(&self, id: u64) -> Option<GameResult> {
        Some(self.games.get(self.place(id)?))
    }

    /// In order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        (0..self.end()).filter(|&id| self.contains(id))
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = GameResult> {
        self.ids().filter_map(|id| self.get(id))
    }

    fn place(&self, id: u64) -> Option<usize> {
        self.places.get(id as usize)?.map(|place| place.get() as usize - 1)
    }
}
