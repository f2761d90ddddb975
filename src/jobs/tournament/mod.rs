//! Running a tournament from code.

mod games;

use std::path::{Path, PathBuf};

use self::games::GameCollector;
pub use self::games::PlayedGame;
use super::{RunOptions, RunRequest, Setup, publish};
use crate::base::error::Result;
use crate::config::{Config, Entrant, Place};
use crate::play::driver::{self, Sink};
use crate::play::registry::Registry;
use crate::report::{Report, Summary};
use crate::store::{IfFolderExists, StoredRun, Tally};

/// A tournament, described in code. Mistakes are reported by [`run`](Self::run).
///
/// ```
/// let summary = topseed::Tournament::new("tictactoe")
///     .agent("random")
///     .agent("perfect=minimax")
///     .games(200)
///     .run()?;
/// assert_eq!(summary.standings[0].agent, "perfect");
/// # Ok::<(), topseed::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Tournament {
    pub(crate) config: Result<Config>,
    pub(crate) registry: Registry,
    pub(crate) threads: Option<usize>,
    out: Option<PathBuf>,
    reuse: IfFolderExists,
}

impl Tournament {
    /// A tournament of the game with this spec, such as `2048:size=5`.
    pub fn new(game: &str) -> Self {
        Self::of(Ok(Config::default())).set("game", game)
    }

    /// The tournament of a config file.
    pub fn load(path: impl AsRef<Path>) -> Self {
        Self::of(Config::load(path.as_ref()))
    }

    fn of(config: Result<Config>) -> Self {
        Self {
            config,
            registry: Registry::new(),
            threads: None,
            out: None,
            reuse: IfFolderExists::Refuse,
        }
    }

    fn change(self, change: impl FnOnce(&mut Config) -> Result<()>) -> Self {
        Self {
            config: self.config.and_then(|mut config| change(&mut config).map(|()| config)),
            ..self
        }
    }

    /// Adds an agent by its spec, such as `fast=mcts:simulations=100`.
    pub fn agent(self, spec: &str) -> Self {
        self.change(|config| config.add_agent(Entrant::parse(spec, Place::named(spec))?))
    }

    /// The games for each agent of a solo game, or for each pairing.
    pub fn games(self, games: u64) -> Self {
        self.set("games", games)
    }

    /// The seed, which decides every deal.
    pub fn seed(self, seed: u64) -> Self {
        self.set("seed", seed)
    }

    /// Sets any key of a config file that takes one value, such as `openings` or `move_time`.
    pub fn set(self, key: &str, value: impl ToString) -> Self {
        self.change(|config| config.set(key, &value.to_string(), Place::Unknown))
    }

    /// Adds an agent to the gauntlet, by its name.
    pub fn gauntlet(self, name: &str) -> Self {
        self.change(|config| {
            config.gauntlet.push(name.into());
            Ok(())
        })
    }

    /// Looks games and agents up in this registry, in place of the built-in one.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Plays on this many threads, in place of one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Writes a run folder, with its reports. A run that is already there is an error, unless you
    /// [`resume`](Self::resume) or [`overwrite`](Self::overwrite) it.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out = Some(folder.into());
        self
    }

    /// Plays only the games that the run in [`out`](Self::out) lacks. A few stored games are played
    /// again first, and it is an error if they now differ.
    pub fn resume(mut self) -> Self {
        self.reuse = IfFolderExists::Resume;
        self
    }

    /// Replaces the run in [`out`](Self::out).
    pub fn overwrite(mut self) -> Self {
        self.reuse = IfFolderExists::Overwrite;
        self
    }

    /// Plays every game and ranks the agents. Without [`out`](Self::out), it writes no file.
    pub fn run(self) -> Result<Summary> {
        let Self { config, registry, threads, out, reuse } = self;
        let setup = Setup::new(&registry, config?)?;
        let report = match out {
            None => in_memory(&setup, threads, &mut ())?,
            Some(out) => in_folder(&registry, setup, &out, reuse, threads)?.1,
        };
        Ok(report.summary().published())
    }

    /// Like [`run`](Self::run), and hands back each game too, in the order of the schedule. After
    /// [`resume`](Self::resume), the stored games are among them.
    ///
    /// ```
    /// let tournament = topseed::Tournament::new("2048").agent("greedy").games(10);
    /// let (_summary, games) = tournament.run_with_games()?;
    /// assert!(games.iter().any(|game| game.metrics["max_tile"] >= 256.0));
    /// # Ok::<(), topseed::Error>(())
    /// ```
    pub fn run_with_games(self) -> Result<(Summary, Vec<PlayedGame>)> {
        let Self { config, registry, threads, out, reuse } = self;
        let setup = Setup::new(&registry, config?)?;
        if let Some(out) = out {
            let (run, report) = in_folder(&registry, setup, &out, reuse, threads)?;
            return Ok((report.summary().published(), GameCollector::read(&run)?.in_order()));
        }
        let mut games =
            GameCollector::new(Tally::new(&setup.manifest, &setup.arena.metrics())?.roster);
        let report = in_memory(&setup, threads, &mut games)?;
        Ok((report.summary().published(), games.in_order()))
    }
}

fn in_folder(
    registry: &Registry,
    setup: Setup,
    out: &Path,
    reuse: IfFolderExists,
    threads: Option<usize>,
) -> Result<(StoredRun, Report)> {
    let run = RunRequest::of_one_game(setup);
    let mut workspace = run.workspace(Some(out), reuse)?;
    let options = RunOptions { threads, ..RunOptions::default() };
    Ok(run.play(registry, &mut workspace, &options, &mut ())?.tasks.remove(0))
}

pub(super) fn in_memory(
    setup: &Setup,
    threads: Option<usize>,
    sink: &mut dyn Sink,
) -> Result<Report> {
    setup.refuse_searches_for_costs(None)?;
    setup.require_bots()?;
    let mut tally = Tally::new(&setup.manifest, &setup.arena.metrics())?;
    driver::run(
        &mut setup.games(|_| true),
        &setup.arena,
        &mut [&mut tally, sink],
        setup.settings(threads),
    )?;
    publish::rank(&setup.manifest, tally)
}
