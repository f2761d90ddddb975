//! `game = [...]`, or a host's `tasks`: a suite, which is an ordinary config for each of its games.

use super::Config;
use crate::base::secrets;

impl Config {
    pub fn is_suite(&self) -> bool {
        self.suite.len() > 1
    }

    /// What a suite calls this game.
    pub fn task_name(&self) -> Option<String> {
        self.game.as_deref().map(secrets::mask).or(self.task.clone())
    }

    /// Each game of a suite, with its own config.
    pub fn tasks(&self) -> Vec<(String, Self)> {
        let task = |name: &String| {
            let mut config = Self { suite: Vec::new(), suite_specs: Vec::new(), ..self.clone() };
            match &mut config.host {
                Some(words) => {
                    words.iter_mut().for_each(|word| *word = word.replace("{task}", name));
                    config.task = Some(name.clone());
                }
                None => {
                    let spec = self.suite_specs.iter().find(|spec| secrets::mask(spec) == *name);
                    config.game = Some(spec.unwrap_or(name).clone());
                }
            }
            config
        };
        self.suite.iter().map(|game| (game.clone(), task(game))).collect()
    }
}
