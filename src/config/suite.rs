//! `game = [...]`: a suite, which is an ordinary config for each of its games.

use super::{Config, Place};
use crate::base::error::Result;
use crate::base::limits::TASKS;

impl Config {
    /// Sets `game` to one spec, or to a suite of several.
    pub fn set_games(&mut self, games: &[String], place: Place) -> Result<()> {
        let games: Vec<_> = games.iter().map(|game| game.trim().to_owned()).collect();
        let Some(first) = games.first().filter(|_| games.len() <= TASKS) else {
            return Err(place.error("list at least one game, and no more than the limit of 1,000"));
        };
        if let Some(twice) = (1..games.len()).find(|&index| games[..index].contains(&games[index]))
        {
            return Err(place.error(format!("`{}` is listed twice; keep one", games[twice])));
        }
        self.set("game", first, place)?;
        if games.len() > 1 {
            self.suite = games;
        }
        Ok(())
    }

    pub fn is_suite(&self) -> bool {
        self.suite.len() > 1
    }

    /// Each game of a suite, with its own config.
    pub fn tasks(&self) -> Vec<(String, Self)> {
        let task =
            |game: &String| Self { game: Some(game.clone()), suite: Vec::new(), ..self.clone() };
        self.suite.iter().map(|game| (game.clone(), task(game))).collect()
    }
}
