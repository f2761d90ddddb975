//! A validated config. Only this module decides whether two runs have the same game and the same
//! agents.

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::agent_spec::{AgentSpec, changed_file, differing_file};
use super::{Config, Entrant, KEYS, Key, KeyEffect, RULES_KEYS, SourceHashes, WrittenDuration};
use crate::base::error::{Result, bail};
use crate::base::format::plural;
use crate::base::notice::Refusal;
use crate::base::secrets;
use crate::base::shell::command_line;

/// A config with its defaults filled in and its files hashed. It is read-only: each way to derive
/// one run from another is a method.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunSpec {
    config: Config,
    /// The game's spec without the options that change only its look.
    #[serde(skip)]
    plain_game: Option<String>,
    #[serde(skip)]
    seats: usize,
}

/// The settings that affect how a game goes, apart from its agents.
#[derive(Clone, Copy)]
pub enum Rules<'a> {
    /// A game of the registry.
    Game,
    Referee(&'a [String]),
    Host(&'a [String]),
}

impl Config {
    /// None if the config names nothing to play.
    pub fn rules(&self) -> Option<Rules<'_>> {
        let referee = self.referee.as_deref().map(Rules::Referee);
        referee
            .or(self.host.as_deref().map(Rules::Host))
            .or(self.game.as_ref().map(|_| Rules::Game))
    }

    /// The game's name, if the Python package is its host.
    fn python_game(&self) -> Option<&str> {
        let [_python, _, module, _role, _file, name] = self.host.as_deref()? else { return None };
        (module == "topseed._worker").then_some(name)
    }
}

impl Deref for RunSpec {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.config
    }
}

impl RunSpec {
    pub fn new(config: Config, plain_game: Option<String>, seats: usize) -> Self {
        Self { config, plain_game, seats }
    }

    /// A config to edit, and to check again.
    pub fn to_config(&self) -> Config {
        self.config.clone()
    }

    fn with(&self, edit: impl FnOnce(&mut Config)) -> Self {
        let mut spec = self.clone();
        edit(&mut spec.config);
        spec
    }

    /// As it is written into `folder`.
    pub fn stored_in(&self, folder: &Path) -> Self {
        self.with(|config| *config = config.stored_in(folder))
    }

    pub fn with_games(&self, games: u64) -> Self {
        self.with(|config| config.games = games)
    }

    pub fn with_seed(&self, seed: u64) -> Self {
        self.with(|config| config.seed = seed)
    }

    pub fn with_gauntlet(&self, agent: &str) -> Self {
        self.with(|config| config.gauntlet = vec![agent.into()])
    }

    /// Replaces a retired agent with its stored form, so that later changes to it don't matter.
    pub fn with_retired(&self, agent: usize, stored: &Entrant) -> Self {
        self.with(|config| config.agents[agent] = stored.clone())
    }

    /// The form that a baseline stores. It has no hashes of the candidates' files, which change
    /// with each build. It keeps those of all other files, such as those `loaded` by an opponent.
    pub fn for_baseline(&self, loaded: Vec<SourceHashes>) -> Self {
        self.with(|Config { agents, gauntlet, files, referee, host, sources, .. }| {
            *sources = loaded;
            files.retain(|_, _| referee.is_some() || host.is_some());
            for agent in agents.iter_mut().filter(|agent| agent.is_external() || agent.is_hosted())
            {
                if gauntlet.is_empty() || gauntlet.contains(&agent.name) {
                    agent.files.clear();
                }
            }
        })
    }

    /// This spec as the continuation of an `earlier` run, whose games are kept except those of the
    /// agents in `redo`.
    pub fn continuing(&self, earlier: &Self, redo: &[String]) -> Self {
        self.with(|config| {
            if self.seats > 2 {
                let names = config.agents.iter().map(|agent| agent.name.clone());
                let newcomers = names.filter(|name| earlier.agent_index(name).is_none());
                config.latecomers = earlier.latecomers.iter().cloned().chain(newcomers).collect();
            }
            // A file that has appeared since is one that a command writes, and will change again.
            config.files.retain(|file, _| earlier.files.contains_key(file));
            for agent in config.agents.iter_mut().filter(|agent| !redo.contains(&agent.name)) {
                if let Some(was) = earlier.agent(&agent.name) {
                    agent.files.retain(|file, _| was.files.contains_key(file));
                }
            }
        })
    }

    /// Gives unnamed agents the names that they had in an `earlier` run. A default name has paths
    /// relative to the current folder, so it may have changed.
    pub fn named_as_in(&self, earlier: &Self) -> Self {
        self.with(|config| config.name_agents_as_in(earlier))
    }

    /// The settings that decide how a game between given agents goes, as text to compare and to show.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let masked =
            |words: &Option<Vec<String>>| Some(command_line(secrets::mask_words(words.as_ref()?)));
        let book = self.book_contents.as_ref();
        let value = |key: &Key| match key.name {
            "game" => self.plain_game.as_deref().map(secrets::mask),
            "referee" => masked(&self.referee),
            "host" => masked(&self.host),
            "book" => {
                book.map(|book| format!("{} ({})", plural(book.openings, "opening"), book.hash))
            }
            // Seats that each play for themselves are the same game as no teams.
            "teams" => key
                .show(self)
                .filter(|_| self.teams.as_ref().is_some_and(|teams| teams.has_partners())),
            _ => key.show(self),
        };
        let keys = KEYS.iter().filter(|key| key.effect == KeyEffect::DecidesGames);
        let mut settings: Vec<_> =
            keys.map(|key| (key.name, value(key).unwrap_or_else(|| "none".into()))).collect();
        settings.insert(RULES_KEYS.len(), ("seats", self.seats.to_string()));
        settings
    }

    /// Refuses, naming the difference, unless both runs play the same game by the same rules on the
    /// same deals. The agents may differ, and so may the build of a referee or a host.
    pub fn check_same_game(&self, stored: &Self) -> Result<()> {
        if let Some((was, is)) = stored.python_game().zip(self.python_game())
            && was != is
        {
            bail!("the game is {was} in the stored run, but {is} here");
        }
        for ((key, was), (_, is)) in stored.settings().into_iter().zip(self.settings()) {
            // A run that two scores stopped is told to add this key.
            let is_added = key == "score_from" && stored.score_from.is_none();
            if was != is && !is_added {
                bail!("`{key}` is {was} in the stored run, but {is} here");
            }
        }
        if let Some(file) = changed_file(&stored.files, &self.files).filter(|_| !self.is_refereed())
        {
            bail!("the game's file {file} has changed");
        }
        if let Some(file) = differing_file(&stored.input_files, &self.input_files) {
            bail!("the `input` file {file} is not the one that was played on");
        }
        Ok(())
    }

    /// Refuses, naming the difference, unless the games of `stored` would be played in the same way
    /// now, apart from those of the agents named in `redo`.
    pub fn check_same_play(&self, stored: &Self, redo: &[String]) -> Result<()> {
        self.check_same_game(stored)?;
        if let Some(cause) = self.changed_rules_file(stored, &[]) {
            bail!("{cause}");
        }
        for was in &stored.agents {
            let name = &was.name;
            let Some(is) = self.agent(name) else {
                bail!("the agent `{name}` is in the stored run, but not here");
            };
            if !redo.contains(name) {
                self.check_move_limit(stored, was, !redo.is_empty())?;
                refuse_change(name, is.change_from(was))?;
            }
        }
        Ok(())
    }

    /// A longer limit may come with a `--redo` of the agents that were too slow.
    fn check_move_limit(&self, stored: &Self, agent: &Entrant, is_redoing: bool) -> Result<()> {
        let limit = |spec: &Self| -> Option<Duration> {
            let is_program = agent.is_external() || agent.is_hosted();
            let has_usual = is_program && spec.clock.is_none() && agent.clock.is_none();
            (has_usual || spec.move_limit.is_some()).then(|| spec.move_limit())
        };
        if limit(self) == limit(stored) || is_redoing && self.move_limit() >= stored.move_limit() {
            return Ok(());
        }
        let [was, is] = [stored, self]
            .map(|spec| limit(spec).map_or("none".into(), |it| String::from(WrittenDuration(it))));
        bail!(
            "`move_limit` is {was} in the stored run, but {is} here (to change it, --redo the agents that it affects)"
        );
    }

    /// Refuses an agent whose folder has a changed file. It is for agents that aren't reproducible,
    /// and so can't be checked by replaying their games.
    pub fn check_sources(&self, stored: &Self, name: &str) -> Result<()> {
        let [was, is] = [stored, self].map(|spec| spec.sources_of(name));
        let file = was.zip(is).and_then(|(was, is)| differing_file(&was.files, &is.files));
        refuse_change(name, file.map(|file| format!("{file}, in its folder, is not the same")))
    }

    fn sources_of(&self, name: &str) -> Option<&SourceHashes> {
        self.sources.iter().find(|sources| sources.agents.iter().any(|agent| agent == name))
    }

    /// Whether another stored run has the same agent under this name, including the files that it
    /// loads. A compiled program is assumed to load every file of its folder that no script there
    /// does.
    pub fn has_same_agent(&self, agent: &Entrant, other: &Self) -> bool {
        let loads_alike = |(own, others): (&SourceHashes, &SourceHashes)| {
            let scripts = Vec::from_iter(agent.files.keys().filter_map(|it| own.loaded.get(it)));
            let mut files = own.files.clone();
            files.retain(|file, _| match scripts.is_empty() {
                true => own.loaded.values().all(|loaded| !loaded.contains(file)),
                false => scripts.iter().any(|loaded| loaded.contains(file)),
            });
            differing_file(&files, &others.files).is_none()
        };
        other.agent(&agent.name).is_some_and(|namesake| agent.is_same_as(namesake))
            && self
                .sources_of(&agent.name)
                .zip(other.sources_of(&agent.name))
                .is_none_or(loads_alike)
    }

    /// The whole spec, secrets included. Send it only to a worker's pipe.
    pub fn to_json_with_secrets(&self) -> serde_json::Value {
        serde_json::to_value((&self.config, &self.plain_game, self.seats)).unwrap_or_default()
    }

    pub fn from_json(json: serde_json::Value) -> serde_json::Result<Self> {
        serde_json::from_value(json).map(|(config, game, seats)| Self::new(config, game, seats))
    }

    /// How this spec, rebuilt on a worker, differs from the `wanted` one.
    pub fn difference_from(&self, wanted: &Self) -> Option<String> {
        let mut settings = self.settings().into_iter().zip(wanted.settings());
        if let Some(((key, is), (_, was))) = settings.find(|(own, other)| own != other) {
            return Some(format!("its `{key}` is {is}, not {was}"));
        }
        let agents =
            wanted.agents.iter().zip(&self.agents).map(|(was, is)| (&was.files, &is.files));
        let mut named =
            agents.chain([(&wanted.files, &self.files), (&wanted.input_files, &self.input_files)]);
        let in_folder = wanted.sources.iter().find_map(|was| {
            differing_file(
                &was.files,
                &self.sources.iter().find(|is| is.agents == was.agents)?.files,
            )
        });
        let file = named.find_map(|(was, is)| changed_file(was, is)).or(in_folder)?;
        Some(format!("its file {file} is missing or not the same"))
    }

    /// Says which file of the referee or the host has changed, other than those of `agents`.
    pub fn changed_rules_file(&self, stored: &Self, agents: &[Entrant]) -> Option<String> {
        let owner = match self.rules()? {
            Rules::Game => return None,
            Rules::Referee(_) => "referee",
            Rules::Host(_) => "host",
        };
        let mut files = stored.files.clone();
        files.retain(|file, _| {
            agents.iter().all(|agent| !agent.is_hosted() || !agent.files.contains_key(file))
        });
        Some(
            Refusal::ChangedRulesFile { owner, file: changed_file(&files, &self.files)? }
                .to_string(),
        )
    }
}

fn refuse_change(name: &str, change: Option<String>) -> Result<()> {
    let Some(change) = change else { return Ok(()) };
    bail!(
        "the agent `{name}` has changed: {change} (in a run, `--redo {}` plays its games again)",
        command_line([name])
    );
}

impl Config {
    fn name_agents_as_in(&mut self, earlier: &Self) {
        for was in earlier.agents.iter().filter(|was| was.name.contains(':')) {
            let is_taken = self.agents.iter().any(|agent| agent.name == was.name);
            let is_it = |agent: &&mut Entrant| {
                agent.is_unnamed && AgentSpec::of(agent) == AgentSpec::of(was)
            };
            if let Some(agent) = self.agents.iter_mut().find(is_it).filter(|_| !is_taken) {
                let name = std::mem::replace(&mut agent.name, was.name.clone());
                let groups = self.sources.iter_mut().flat_map(|sources| &mut sources.agents);
                groups
                    .chain(&mut self.gauntlet)
                    .filter(|it| **it == name)
                    .for_each(|it| it.clone_from(&was.name));
            }
        }
    }
}
