//! The arena that lets a game of a git version count only if the version kept to its own files.
//!
//! So no job stores, ranks or judges a tainted game, on this machine or on a worker.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use crate::base::error::{Error, Result};
use crate::base::threads::lock;
use crate::config::{Config, RunSpec};
use crate::model::AgentId;
use crate::model::schedule::{Fixture, Schedule};
use crate::play::{Arena, Played, Referee};
use crate::versions::Watch;

/// A file beside a checkout.
const REHEARSED: &str = ".rehearsed";
const EXTRA_GAMES: usize = 2;
const MOST_INPUTS: u64 = 100_000;

pub struct IsolationGuard {
    arena: Arc<dyn Arena>,
    config: Config,
    referee: Option<Referee>,
    schedule: Arc<Schedule>,
    /// The real paths of the referee's inputs, and of the files that its command names.
    game_files: OnceLock<BTreeSet<PathBuf>>,
    /// By agent, from its first process on.
    watches: BTreeMap<usize, OnceLock<Mutex<Watch>>>,
    /// Games share it, and a refusal is decided by one thread alone.
    turn: RwLock<()>,
    /// It ends every later game too.
    refusal: OnceLock<Error>,
}

impl IsolationGuard {
    /// The guarded arena and its guard. Without a program in a checkout, the arena is left as it is.
    pub fn around(
        arena: Arc<dyn Arena>,
        spec: &RunSpec,
        schedule: &Arc<Schedule>,
    ) -> (Arc<dyn Arena>, Option<Arc<Self>>) {
        let agents = spec.agents.iter().enumerate();
        let versions = agents.filter(|(_, agent)| agent.is_external() && agent.checkout.is_some());
        let watches = BTreeMap::from_iter(versions.map(|(index, _)| (index, OnceLock::new())));
        if watches.is_empty() {
            return (arena, None);
        }
        let (config, schedule) = (spec.to_config(), schedule.clone());
        let referee = config.referee.as_ref().and_then(|words| Referee::new(words, &config).ok());
        let (game_files, turn, refusal) = Default::default();
        let guard =
            Arc::new(Self { arena, config, referee, schedule, game_files, watches, turn, refusal });
        (guard.clone(), Some(guard))
    }

    /// Starts each wanted version, so that most refusals come before a job has changed its folder.
    pub fn rehearse(&self, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
        for agent in self.watches.keys().copied().filter(|&agent| is_wanted(agent)) {
            if self.watch(agent).is_some_and(|watch| lock(watch).has_begun()) {
                continue;
            }
            let game = self.game_against_itself(agent);
            let Some(referee) = &self.referee else {
                if self.arena.prepare(&game, 0).is_ok() {
                    self.play_on(agent, &AtomicBool::new(false));
                }
                self.check(agent, None)?;
                continue;
            };
            // This takes a whole game, since a version that is cut short may leave half-made files.
            // So a checkout that has passed is not rehearsed again.
            let checkout = self.config.agents[agent].checkout.as_ref();
            let Some(mark) = checkout.map(|it| it.root.with_file_name(REHEARSED)) else { continue };
            if !mark.exists()
                && let Some(played) = referee.play_once(&game, &AtomicBool::new(false))
            {
                self.play_on(agent, &AtomicBool::new(false));
                self.check(agent, Some(&played))?;
                let _ = fs::write(mark, "");
            }
        }
        Ok(())
    }

    fn game_against_itself(&self, agent: usize) -> Fixture {
        let seats = self.referee.as_ref().map_or(self.arena.seats(), Referee::seats);
        let agents = std::iter::repeat_n(agent as AgentId, seats).collect();
        Fixture { agents, ..self.schedule.fixtures_of(0).next().unwrap_or_default() }
    }

    /// Before a version is refused for what may be a log, it plays games that don't count. A bot may
    /// write such a file only after a game, and only a new process shows whether it would read it back.
    fn play_on(&self, agent: usize, stop: &AtomicBool) {
        let Some(watch) = self.watch(agent) else { return };
        for _ in 0..EXTRA_GAMES {
            if !lock(watch).may_miss_only_a_log() {
                return;
            }
            let is_fresh = self.referee.is_some() || self.arena.restart_programs();
            let (files, game) = (lock(watch).own_files(), self.game_against_itself(agent));
            let played = match &self.referee {
                Some(referee) => referee.play_once(&game, stop),
                None => self.arena.play(&game, false, stop).ok().flatten(),
            };
            // A bot that remembers its games must not remember this one.
            self.arena.restart_programs();
            if is_fresh && played.as_ref().is_some_and(is_whole) {
                lock(watch).has_started_with(files);
            }
        }
    }

    /// None for an agent that is no version.
    fn watch(&self, agent: usize) -> Option<&Mutex<Watch>> {
        let (watch, entrant) = (self.watches.get(&agent)?, &self.config.agents[agent]);
        let checkout = entrant.checkout.as_ref()?;
        Some(watch.get_or_init(|| Mutex::new(Watch::of_agent(checkout.clone(), entrant))))
    }

    fn check(&self, agent: usize, game: Option<&Played>) -> Result<()> {
        let Some(watch) = self.watch(agent) else { return Ok(()) };
        let watch = &mut lock(watch);
        if game.is_some() {
            watch.read_code_if_untraced(&|file| self.is_of_game(file));
        }
        watch.check(game.is_some_and(is_whole), &|file| self.is_of_game(file))
    }

    /// Whether a file of the working tree is a config, an input or part of the referee's command.
    /// Those are today's for every agent.
    fn is_of_game(&self, file: &Path) -> bool {
        let game_files = self.game_files.get_or_init(|| {
            let input =
                |deal| self.referee.as_ref()?.input(&self.schedule.fixtures_of(deal).next()?);
            let inputs = (0..self.schedule.deals().min(MOST_INPUTS)).map_while(input);
            let named = self.config.files.keys().map(|name| self.config.base.join(name));
            inputs.chain(named).filter_map(|path| path.canonicalize().ok()).collect()
        });
        game_files.contains(file)
            || file.extension().is_some_and(|it| it == "toml") && Config::load(file).is_ok()
    }
}

fn is_whole(game: &Played) -> bool {
    game.failure().is_none() && !game.result.is_forfeit()
}

impl Arena for IsolationGuard {
    fn seats(&self) -> usize {
        self.arena.seats()
    }

    fn metrics(&self) -> Vec<String> {
        self.arena.metrics()
    }

    fn is_timed(&self, agent: usize) -> bool {
        self.arena.is_timed(agent)
    }

    /// A missing file may explain a failure to start.
    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        let agent = usize::from(fixture.agents[seat]);
        self.watch(agent);
        let _turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        self.arena.prepare(fixture, seat).map_err(|reason| {
            self.check(agent, None).map_or_else(|refusal| refusal.to_string(), |()| reason)
        })
    }

    fn log_to(&self, folder: &Path) {
        self.arena.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let versions = BTreeSet::from_iter(fixture.agents().filter(|&it| self.watch(it).is_some()));
        let turn = self.turn.read().unwrap_or_else(PoisonError::into_inner);
        let Some(played) = self.arena.play(fixture, record, stop)? else { return Ok(None) };
        drop(turn);
        let check = || versions.iter().try_for_each(|&agent| self.check(agent, Some(&played)));
        if check().is_err() {
            // A game that is still in play may be about to make a file that is missing.
            let _turn = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            if self.refusal.get().is_none() {
                versions.iter().for_each(|&agent| self.play_on(agent, stop));
            }
            let _ = check().map_err(|refusal| self.refusal.set(refusal));
        }
        self.refusal.get().cloned().map_or(Ok(Some(played)), Err)
    }
}
