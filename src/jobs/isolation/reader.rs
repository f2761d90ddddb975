//! Finding out whether it is a version that opens a file of the working tree, by playing some of its
//! games again with new processes. A watch doesn't say who opened a file.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::shell::command_line;
use crate::config::{Checkout, Config};
use crate::model::AgentId;
use crate::model::schedule::Fixture;
use crate::play::registry::Registry;
use crate::play::{Arena, Played, Referee, is_stopped, with_teams};
use crate::versions::compare::is_document;
use crate::versions::watch::{Moment, Watch};

/// An editor may open a file at any time, but hardly in each of these and never after them.
const REPEATS: usize = 3;
const SHORTEST_QUIET: Duration = Duration::from_millis(200);
const TIME_FOR_EARLIER_GAMES: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(10);

pub enum OpenedBy {
    Version,
    VersionOrReferee,
    /// Another program opens the file all the time.
    Unknown,
}

pub struct ReaderSearch<'a> {
    pub registry: &'a Registry,
    pub config: &'a Config,
    pub agent: usize,
    pub checkout: &'a Checkout,
    pub watch: &'a Watch,
    pub games: &'a [Fixture],
    /// Played after them, for a few seconds.
    pub earlier: &'a [Fixture],
    /// For each game.
    pub limit: Option<Duration>,
    pub stop: &'a AtomicBool,
}

impl ReaderSearch<'_> {
    /// One of some files that the version opens, or may open. Paths are from the working tree's root.
    pub fn find_reader(&self, files: Vec<PathBuf>) -> Option<(PathBuf, OpenedBy)> {
        files.first()?;
        match self.opened_behind_mounts(&files) {
            Some(mut opened) => opened.pop().map(|file| (file, OpenedBy::Version)),
            None => self.opened_alone(files),
        }
    }

    /// Plays with a stand-in mounted over each file, for the version's processes alone. So only they
    /// can open one. None where the system allows no such mounts, as in most containers.
    fn opened_behind_mounts(&self, files: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let stand_ins = tempfile::tempdir().ok()?;
        // Python must not store what it compiles from a stand-in.
        let mut script = String::from("export PYTHONDONTWRITEBYTECODE=1");
        for (index, file) in files.iter().enumerate() {
            let stand_in = stand_ins.path().join(index.to_string());
            let today = self.checkout.working_tree.join(file);
            File::create(&stand_in)
                .ok()?
                .set_permissions(today.metadata().ok()?.permissions())
                .ok()?;
            script += &format!(
                " && mount --bind {}",
                command_line([stand_in.to_str()?, today.to_str()?])
            );
        }
        script += r#" && exec "$@""#;
        let wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", &script, "sh"];
        let mut trial = Command::new(wrapper[0]);
        trial.args(&wrapper[1..]).arg("true").stdin(Stdio::null());
        (trial.output().ok()?.status.success() && self.watch.add(stand_ins.path())).then_some(())?;

        let mut config = self.config.clone();
        config.agents[self.agent].command.splice(..0, wrapper.map(String::from));
        self.play(&config, false);
        let opened = self.watch.opened(stand_ins.path(), Moment::default());
        let file = |name: &PathBuf| files.get(name.to_str()?.parse::<usize>().ok()?).cloned();
        Some(opened.iter().filter_map(file).collect())
    }

    /// Plays the version against itself, and sets what is opened then against what is without it.
    fn opened_alone(&self, files: Vec<PathBuf>) -> Option<(PathBuf, OpenedBy)> {
        let Checkout { root, working_tree, .. } = self.checkout;
        let count = |action: &dyn Fn()| self.watch.count(working_tree, &files, action);
        let (mut fewest, began) = (vec![u64::MAX; files.len()], Instant::now());
        for _ in 0..REPEATS {
            let counts = count(&|| drop(self.alone()));
            fewest = fewest.into_iter().zip(counts).map(|(a, b)| a.min(b)).collect();
            fewest.iter().find(|&&count| count > 0)?;
        }
        let quiet_until = Instant::now() + began.elapsed().max(SHORTEST_QUIET);
        let by_others = count(&|| {
            while Instant::now() < quiet_until && !is_stopped(self.stop) {
                thread::sleep(LOOK_EVERY);
            }
        });
        let has_read_its_own = |file| self.watch.was_opened(&root.join(file), Moment::default());
        let is_refereed = self.config.is_refereed();
        let mut idle = self.config.clone();
        idle.agents[self.agent].command = vec!["true".into()];
        let by_referee = count(&|| drop(is_refereed.then(|| self.play(&idle, true))));
        files.iter().enumerate().filter(|&(index, _)| fewest[index] > 0).find_map(
            |(index, file)| {
                let reader = match by_others[index] > 0 {
                    false if !is_refereed => OpenedBy::Version,
                    _ if has_read_its_own(file) || is_document(file) => return None,
                    true => OpenedBy::Unknown,
                    false if fewest[index] > by_referee[index] => OpenedBy::VersionOrReferee,
                    false => return None,
                };
                Some((file.clone(), reader))
            },
        )
    }

    /// Plays with the version in every seat. Returns the last game, if the rules gave a result.
    pub fn alone(&self) -> Option<Played> {
        self.play(self.config, true)
    }

    fn play(&self, config: &Config, is_alone: bool) -> Option<Played> {
        let referee = config.referee.as_ref().and_then(|words| Referee::new(words, config).ok());
        let referee = referee.map(Arc::new);
        let arena: Arc<dyn Arena> = match referee.clone() {
            Some(referee) => referee,
            None => self
                .registry
                .rules_of(config)
                .ok()?
                .arena(self.registry, &mut config.clone())
                .ok()?,
        };
        let arena = with_teams(arena, config).ok()?;
        let play = |game: &Fixture| {
            let mut game = game.clone();
            if is_alone {
                let seats = referee.as_ref().map_or(game.agents.len(), |referee| referee.seats());
                game.agents = std::iter::repeat_n(self.agent as AgentId, seats).collect();
            }
            match referee.as_ref().filter(|_| is_alone) {
                // After a failure, the referee would otherwise try again, and with other agents.
                Some(referee) => self.within_limit(|stop| referee.play_once(&game, stop)),
                None => {
                    let seat = game.agents().position(|agent| agent == self.agent)?;
                    arena.prepare(&game, seat).ok()?;
                    self.within_limit(|stop| arena.play(&game, false, stop).ok()?)
                }
            }
        };
        let last = self.games.iter().map(play).fold(None, |_, game| game);
        let limit = Instant::now() + TIME_FOR_EARLIER_GAMES;
        let has_time = |_: &&Fixture| Instant::now() < limit && !is_stopped(self.stop);
        self.earlier.iter().take_while(has_time).map_while(play).for_each(drop);
        last
    }

    fn within_limit<T>(&self, play: impl FnOnce(&AtomicBool) -> T) -> T {
        let Some(limit) = self.limit else { return play(self.stop) };
        let (stop, (is_over, ending)) = (&AtomicBool::new(false), mpsc::channel::<()>());
        thread::scope(|scope| {
            scope.spawn(move || {
                let is_late = ending.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
                stop.store(is_late, Ordering::Relaxed);
            });
            let _is_over = is_over;
            play(stop)
        })
    }
}
