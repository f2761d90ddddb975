//! `game = [...]`, or a host's `tasks`: a suite, which is an ordinary config for each of its games.

use super::Config;

impl Config {
    pub fn is_suite(&self) -> bool {
        self.suite.len() > 1
    }

    /// What a suite calls this game.
    pub fn task_name(&self) -> Option<&str> {
        self.game.as_deref().or(self.task.as_deref())
    }

    /// Each game of a suite, with its own config.
    pub fn tasks(&self) -> Vec<(String, Self)> {
        let task = |name: &String| {
            let mut config = Self { suite: Vec::new(), ..self.clone() };
            match &mut config.host {
                Some(words) => {
                    words.iter_mut().for_each(|word| *word = word.replace("{task}", name));
                    config.task = Some(name.clone());
                }
                None => config.game = Some(name.clone()),
            }
            config
        };
        self.suite.iter().map(|game| (game.clone(), task(game))).collect()
    }
}
