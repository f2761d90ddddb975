//! `game = [...]`: a suite, which is an ordinary config for each of its games.

use super::Config;

impl Config {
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
