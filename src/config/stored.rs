//! A config as a run folder keeps it: with paths from that folder, and without secrets.
//!
//! A stored run that is played again takes its secrets from its config file.

use std::path::{Path, PathBuf};

use super::agent_spec::{AgentSpec, env_hashes, masked};
use super::{Config, Entrant, Place, Places, Rules};
use crate::base::error::Result;
use crate::base::{files, secrets};

/// Hands a run's secrets to the jobs that play it on a cluster.
pub const SECRETS_VARIABLE: &str = "TOPSEED_SECRETS";

const NOT_STORED: &str = "a run stores no `env` value and no secret";

impl Config {
    /// Paths are stored relative to the run's folder, so that it can move with the project.
    pub fn stored_in(&self, folder: &Path) -> Self {
        let mut stored = self.clone();
        stored.agents.iter_mut().for_each(Entrant::hide_secrets);
        for words in [&mut stored.referee, &mut stored.host].into_iter().flatten() {
            *words = secrets::mask_words(words);
        }
        stored.game = stored.game.as_deref().map(secrets::mask);
        stored.suite_specs.clear();
        if !stored.lacks_secrets() {
            stored.file = None;
        }
        stored.map_paths(|path| files::relative(path, folder));
        stored
    }

    /// Undoes [`stored_in`](Self::stored_in), but for the secrets. `command` is what the run at
    /// `path` was started with.
    pub fn read_from(mut self, path: &Path, command: &[String]) -> Self {
        self.places = Places::new(Place::named(path.display()));
        self.agents.iter_mut().for_each(|agent| agent.places = self.places.clone());
        let folder = path.parent().unwrap_or(Path::new(""));
        self.map_paths(|path| files::relative(&folder.join(path), Path::new(".")));
        // Folders of format 1 and 2 may have the secrets themselves, and name the file only here.
        if self.file.is_none()
            && let Some(name) = command.iter().find(|word| word.ends_with(".toml"))
        {
            let bases = self.agents.iter().map(|agent| &agent.base).chain([&self.base]);
            let mut files = bases.filter_map(|base| Some(base.join(Path::new(name).file_name()?)));
            self.file = files.find(|file| file.is_file());
        }
        self
    }

    fn map_paths(&mut self, change: impl Fn(&Path) -> PathBuf) {
        self.base = if self.is_refereed() { change(&self.base) } else { PathBuf::new() };
        self.game_base = self.game.as_ref().and(self.game_base.as_deref()).map(&change);
        self.book = self.book.as_deref().map(&change);
        self.file = self.file.as_deref().map(&change);
        let has_files = |agent: &&mut Entrant| {
            agent.is_external() || !agent.files.is_empty() || agent.version.is_some()
        };
        for agent in self.agents.iter_mut().filter(has_files) {
            agent.base = change(&agent.base);
        }
    }

    fn rules_command(&self) -> &[String] {
        self.referee.as_deref().or(self.host.as_deref()).unwrap_or_default()
    }

    fn lacks_secrets(&self) -> bool {
        let games = Vec::from_iter(self.game.iter().chain(&self.suite).cloned());
        secrets::is_masked(self.rules_command())
            || secrets::is_masked(&games)
            || self.agents.iter().any(Entrant::lacks_secrets)
    }

    /// The value of [`SECRETS_VARIABLE`], if there are any.
    pub fn secrets(&self) -> Option<String> {
        let has_secrets = |agent: &&Entrant| {
            let mut stored = (*agent).clone();
            stored.hide_secrets();
            stored.lacks_secrets()
        };
        let agents = self.agents.iter().filter(has_secrets).cloned().collect();
        let holders = Self {
            agents,
            game: self.game.clone(),
            referee: self.referee.clone(),
            host: self.host.clone(),
            ..Self::default()
        };
        holders
            .stored_in(Path::new(""))
            .lacks_secrets()
            .then(|| serde_json::to_string(&holders).ok())?
    }

    /// Restores the secrets that a stored run lacks, and registers them for removal from programs'
    /// output. Missing ones are no error here, since their agent may be retired;
    /// [`Entrant::unplayable`] reports them.
    pub fn restore_secrets(&mut self) -> Result<()> {
        if self.lacks_secrets() {
            let handed = std::env::var(SECRETS_VARIABLE).ok();
            let handed = handed.and_then(|json| serde_json::from_str(&json).ok());
            let in_file = self.file.as_deref().and_then(|file| Self::load(file).ok());
            handed.iter().chain(&in_file).for_each(|source| self.take_secrets(source));
        }
        let rules = [self.rules_command(), self.game.as_slice()].concat();
        if secrets::is_masked(&rules) {
            let key = match self.rules() {
                Some(Rules::Host(_)) => "host",
                Some(Rules::Referee(_)) => "referee",
                _ => "game",
            };
            let fix = format!("give the config or --{key} again, with the real value");
            return Err(self
                .places
                .of(key)
                .error(format!("`{key}` lacks a secret, as {NOT_STORED}; {fix}")));
        }
        secrets::remember(&rules);
        self.agents.iter().for_each(|agent| secrets::remember(&agent.settings()));
        let inherited = std::env::vars_os()
            .filter_map(|(name, value)| Some(format!("{}={}", name.to_str()?, value.to_str()?)));
        secrets::remember(&Vec::from_iter(inherited));
        Ok(())
    }

    fn take_secrets(&mut self, source: &Self) {
        if let Some(game) = &mut self.game {
            let originals = source.game.iter().chain(&source.suite_specs);
            *game = originals.fold(game.clone(), |game, original| with_secrets_of(game, original));
        }
        for words in [&mut self.referee, &mut self.host].into_iter().flatten() {
            if secrets::is_masked(words) && secrets::mask_words(source.rules_command()) == *words {
                *words = source.rules_command().into();
            }
        }
        for agent in self.agents.iter_mut().filter(|agent| agent.lacks_secrets()) {
            // A check or a tuning gives its agents names of its own.
            let originals = || source.agent(&agent.name).into_iter().chain(&source.agents);
            let spec = AgentSpec::of(agent).to_string();
            let with_env = originals().find(|other| env_hashes(other) == agent.env_hashes);
            let with_spec = originals().find(|other| AgentSpec::of(other).to_string() == spec);
            if let Some(original) = with_env.filter(|_| !agent.env_hashes.is_empty()) {
                agent.env.clone_from(&original.env);
                agent.env_hashes.clear();
            }
            if let Some(Entrant { command, options, text, .. }) = with_spec.cloned() {
                (agent.command, agent.options, agent.text) = (command, options, text);
            }
        }
    }
}

/// A game's stored spec, with the real options of the `original` if that is the same game. The
/// stored one may list them in another order.
fn with_secrets_of(stored: String, original: &str) -> String {
    match original.split_once(':').zip(stored.split_once(':')) {
        Some(((game, real), (own, options))) if game.trim() == own => {
            let is_it = |real: &&str, option| secrets::mask(real) == option;
            let restore = |option| {
                real.split(',').map(str::trim).find(|real| is_it(real, option)).unwrap_or(option)
            };
            format!("{own}:{}", Vec::from_iter(options.split(',').map(restore)).join(","))
        }
        _ => stored,
    }
}

impl Entrant {
    fn hide_secrets(&mut self) {
        self.env_hashes = env_hashes(self);
        self.env.clear();
        self.command = secrets::mask_words(&self.command);
        self.options = masked(&self.options);
        self.text = secrets::mask(&self.text);
        let builds = self.version.iter_mut().flat_map(|version| &mut version.build);
        builds.for_each(|command| *command = secrets::mask(command));
    }

    /// Its command and its text, and its options and variables as `name=value`.
    pub(super) fn settings(&self) -> Vec<String> {
        let pairs =
            self.options.iter().chain(&self.env).map(|(name, value)| format!("{name}={value}"));
        pairs.chain([self.text.clone()]).chain(self.command.iter().cloned()).collect()
    }

    fn lacks_secrets(&self) -> bool {
        !self.env_hashes.is_empty()
            || self.env.values().any(|value| value == secrets::MASK)
            || secrets::is_masked(&self.settings())
    }

    /// Why it can't play, if its secrets are missing.
    pub fn unplayable(&self) -> Option<String> {
        self.lacks_secrets().then(|| {
            format!("{NOT_STORED}, and no config has this agent's; give its config or its --agent again, with the real values")
        })
    }
}

#[test]
fn a_stored_suite_has_no_secret_of_its_games_and_takes_them_back_from_its_config() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.toml");
    std::fs::write(&file, "game = ['near', 'far:size=2,api_key=sesame-1234']").unwrap();
    let json =
        serde_json::to_string(&Config::load(&file).unwrap().stored_in(folder.path())).unwrap();
    assert!(!json.contains("sesame"), "{json}");
    let stored = serde_json::from_str::<Config>(&json).unwrap();
    let (name, mut task) =
        stored.read_from(&folder.path().join("suite.json"), &[]).tasks().remove(1);
    task.restore_secrets().unwrap();
    assert_eq!(
        [name, task.game.unwrap()],
        ["***", "sesame-1234"].map(|key| format!("far:size=2,api_key={key}"))
    );
}
