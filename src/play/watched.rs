//! An arena wrapper that notices when a file of a bot or a referee changes during a run.
//!
//! A process may read its files at any time, so a game counts only if they are unchanged at its end.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::arena::{GameBatch, OnGameEnd};
use super::{Arena, GameQueue, NextGame, Played, Ticket};
use crate::base::error::{Result, bail};
use crate::base::notice::GameNotice;
use crate::base::shell::command_line;
use crate::base::threads::lock;
use crate::config::Config;
use crate::external::{FileChange, WatchedFile};
use crate::model::schedule::Fixture;

/// The files that a config's commands name.
pub struct CommandFiles {
    referee: Owner,
    agents: Vec<Owner>,
}

struct Owner {
    /// None for the referee or the host.
    agent: Option<String>,
    /// By the name that the command has for each.
    files: Mutex<BTreeMap<String, WatchedFile>>,
}

impl CommandFiles {
    pub fn of(config: &Config) -> Arc<Self> {
        let agents = config.agents.iter().map(|agent| {
            // topseed reads a built-in agent's files once, before the first game.
            let is_outside = agent.is_external() || agent.is_hosted();
            let hashes = if is_outside { &agent.files } else { &BTreeMap::new() };
            Owner::new(Some(agent.name.clone()), hashes, &agent.folder())
        });
        let referee = Owner::new(None, &config.files, &config.base);
        Arc::new(Self { referee, agents: agents.collect() })
    }

    /// Stops watching the files that `config` has no hash of.
    pub fn keep_only(&self, config: &Config) {
        lock(&self.referee.files).retain(|name, _| config.files.contains_key(name));
        for (owner, agent) in self.agents.iter().zip(&config.agents) {
            lock(&owner.files).retain(|name, _| agent.files.contains_key(name));
        }
    }

    /// The same arena, with these files looked at after each game.
    pub fn watch(self: &Arc<Self>, arena: Arc<dyn Arena>) -> Arc<dyn Arena> {
        let mut owners = self.agents.iter().chain([&self.referee]);
        if owners.all(|owner| lock(&owner.files).is_empty()) {
            return arena;
        }
        Arc::new(WatchedArena { arena, files: self.clone() })
    }
}

impl Owner {
    fn new(agent: Option<String>, hashes: &BTreeMap<String, String>, folder: &Path) -> Self {
        let files = hashes.iter().filter_map(|(name, hash)| {
            Some((name.clone(), WatchedFile::new(folder.join(name), hash.clone())?))
        });
        Self { agent, files: Mutex::new(files.collect()) }
    }

    /// Fails if a file was replaced. A log gives a warning.
    fn check(&self) -> Result<Option<GameNotice>> {
        let mut notice = None;
        for (name, file) in lock(&self.files).iter_mut() {
            match file.change() {
                None => {}
                Some(FileChange::Written) => {
                    let (file, agent) = (name.clone(), self.agent.clone());
                    notice = Some(GameNotice::ChangedFile { file, agent });
                }
                Some(FileChange::Replaced) => bail!(
                    "the file {name} of {} was changed or removed during the run, so no later game of it counts; put it back, or {}. To edit or rebuild while a run goes on, run a copy. If the program writes that file itself, remove it before a run",
                    self.title(),
                    self.remedy()
                ),
            }
        }
        Ok(notice)
    }

    fn title(&self) -> String {
        self.agent.as_ref().map_or("the referee or host".into(), |name| format!("`{name}`"))
    }

    fn remedy(&self) -> String {
        match &self.agent {
            Some(name) => format!("play its games again (`run --redo {}`)", command_line([name])),
            None => "start again".into(),
        }
    }
}

struct WatchedArena {
    arena: Arc<dyn Arena>,
    files: Arc<CommandFiles>,
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide the inner arena's method")]
impl Arena for WatchedArena {
    fn seats(&self) -> usize {
        self.arena.seats()
    }

    fn metrics(&self) -> Vec<String> {
        self.arena.metrics()
    }

    fn is_timed(&self, agent: usize) -> bool {
        self.arena.is_timed(agent)
    }

    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        self.arena.prepare(fixture, seat)
    }

    fn restart_programs(&self) -> bool {
        self.arena.restart_programs()
    }

    fn log_to(&self, folder: &Path) {
        self.arena.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let mut played = self.arena.play(fixture, record, stop);
        let agents = fixture.agents().map(|agent| &self.files.agents[agent]);
        // Also after an error, which a changed file may explain.
        for owner in agents.chain([&self.files.referee]) {
            if let (Some(notice), Ok(Some(game))) = (owner.check()?, &mut played) {
                game.details.get_or_insert_default().notices.push(notice);
            }
        }
        played
    }

    fn play_batch(&self, batch: GameBatch, finish: OnGameEnd) -> Result<()> {
        batch.play(|fixture, record| self.play(fixture, record, batch.stop), finish)
    }

    fn has_games_in_flight(&self) -> bool {
        self.arena.has_games_in_flight()
    }

    fn play_queue(&self, queue: &mut dyn GameQueue, stop: &AtomicBool) {
        self.arena.play_queue(&mut WatchedQueue { queue, files: &self.files }, stop);
    }
}

struct WatchedQueue<'a> {
    queue: &'a mut dyn GameQueue,
    files: &'a CommandFiles,
}

impl GameQueue for WatchedQueue<'_> {
    fn next(&mut self, wait: bool) -> NextGame {
        self.queue.next(wait)
    }

    /// One look at a file serves all the games that end together.
    fn finish(&mut self, mut games: Vec<(Ticket, Result<Played>)>) {
        let mut looks = BTreeMap::new();
        for (ticket, played) in &mut games {
            for agent in ticket.fixture.agents().map(Some).chain([None]) {
                let owner = agent.map_or(&self.files.referee, |agent| &self.files.agents[agent]);
                match (looks.entry(agent).or_insert_with(|| owner.check()), played.as_mut()) {
                    (Err(error), _) => *played = Err(error.clone()),
                    (Ok(Some(notice)), Ok(game)) => {
                        game.details.get_or_insert_default().notices.push(notice.clone());
                    }
                    _ => {}
                }
            }
        }
        self.queue.finish(games);
    }

    fn widen(&mut self, games: usize) {
        self.queue.widen(games);
    }
}
