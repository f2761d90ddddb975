//! Refusing a version that runs today's code, or lacks a file that it needs. Either would hide a drop.
//!
//! A path in a wrapper script or in the code itself can't be pointed at the checkout. So the version
//! first plays alone for a moment, while the working tree is watched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::{Setup, input_of};
use crate::base::error::{Result, bail};
use crate::base::interrupt;
use crate::base::threads::lock;
use crate::config::{Checkout, Entrant};
use crate::external::{Deadline, Program, ProgramInput};
use crate::model::AgentId;
use crate::versions::watch;

/// An editor may read a file at any time, but hardly in each of these and never between them.
const REHEARSALS: usize = 3;
const LONGEST_GAME: Duration = Duration::from_secs(1);
const LONGEST_START: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// The programs that are known to keep to their checkouts.
static CLEARED: Mutex<Vec<Program>> = Mutex::new(Vec::new());

impl Setup {
    pub(super) fn check_versions_are_isolated(&self) -> Result<()> {
        for (index, agent) in self.config().agents.iter().enumerate() {
            let plays = agent.is_external() && !self.is_retired(index);
            let Some(checkout) = agent.checkout.as_ref().filter(|_| plays) else { continue };
            let program = Program::of(agent);
            if lock(&CLEARED).contains(&program) {
                continue;
            }
            if let Some(file) = self.file_of_today(index, checkout)? {
                bail!(
                    "`{}` reads today's {} in place of its own, which would hide any change there; \
                     have its command and its scripts reach the project's files by relative paths, \
                     and commit that",
                    agent.name,
                    checkout.working_tree.join(file).display()
                );
            }
            if let Some(file) = self.missing_file(index, checkout)? {
                bail!(
                    "`{}` would play without {}, as git doesn't have it; \
                     commit that file, have `build` make it, or name it by its absolute path and \
                     commit that",
                    agent.name,
                    checkout.working_tree.join(file).display()
                );
            }
            lock(&CLEARED).push(program);
        }
        Ok(())
    }

    /// A changed file of the working tree that a version reads.
    fn file_of_today(&self, agent: usize, checkout: &Checkout) -> Result<Option<PathBuf>> {
        if watch::is_as_today(checkout) {
            return Ok(None);
        }
        let is_suspect = |file: &Path| watch::has_changed(checkout, file);
        Ok(match self.files_read_by(agent, checkout, &watch::folders(checkout), is_suspect)? {
            Some(mut files) => files.pop_first(),
            None => watch::file_named(checkout, &self.config().agents[agent]),
        })
    }

    /// An untracked file that a version names and lacks. It counts if the working tree's agent reads
    /// it, or where that one doesn't play, if the version's command has it.
    fn missing_file(&self, agent: usize, checkout: &Checkout) -> Result<Option<PathBuf>> {
        let (agents, version) = (&self.config().agents, &self.config().agents[agent]);
        let is_original = |other: &Entrant| {
            let is_named_so = version.name.starts_with(&format!("{}@", other.name));
            other.version.is_none() && (is_named_so || other.command == version.command)
        };
        let mut files = watch::missing_files(checkout, version);
        let folders =
            Vec::from_iter(files.iter().filter_map(|file| file.parent()).map(Path::to_owned));
        let read_by = |agent, files: &BTreeSet<PathBuf>| match files.is_empty() {
            true => Ok(None),
            false => self.files_read_by(agent, checkout, &folders, |file| files.contains(file)),
        };
        let is_in_command = |file: &PathBuf| {
            let words = version.words();
            let mut paths = words.iter().filter_map(|word| word.rsplit('=').next());
            paths.any(|path| version.folder().join(path) == checkout.root.join(file))
        };
        match agents.iter().position(is_original) {
            Some(today) => files = read_by(today, &files)?.unwrap_or_default(),
            None => files.retain(is_in_command),
        }
        // The version may share today's file, or make its own as it plays.
        let shared = read_by(agent, &files)?.unwrap_or(files.clone());
        Ok(files.difference(&shared).find(|file| !checkout.root.join(file).exists()).cloned())
    }

    /// The suspect files that an agent reads in some folders of the working tree. None where that
    /// can't be seen, or where another process reads them all too.
    fn files_read_by(
        &self,
        agent: usize,
        Checkout { working_tree, .. }: &Checkout,
        folders: &[PathBuf],
        is_suspect: impl Fn(&Path) -> bool,
    ) -> Result<Option<BTreeSet<PathBuf>>> {
        let mut here = self.registry.clone();
        here.workers = None;
        let mut suspects: Option<BTreeSet<_>> = None;
        let mut time = Duration::ZERO;
        for _ in 0..REHEARSALS {
            // Each has new processes, which read their files again.
            let setup = Self::unstored(&here, self.config().clone())?;
            // An input is part of the game, and so is today's.
            let input = input_of(setup.config(), &setup.schedule.fixture(0));
            let input = input.and_then(|path| PathBuf::from(path).canonicalize().ok());
            let began = Instant::now();
            let Some(mut read) = watch::files_read(working_tree, folders, || setup.rehearse(agent))
            else {
                return Ok(None);
            };
            time = began.elapsed();
            read.retain(|file| Some(working_tree.join(file)) != input);
            read.retain(|file| {
                suspects.as_ref().map_or_else(|| is_suspect(file), |it| it.contains(file))
            });
            if suspects.insert(read).is_empty() {
                return Ok(suspects);
            }
        }
        let by_others = watch::files_read(working_tree, folders, || thread::sleep(2 * time));
        let own = suspects.map(|suspects| &suspects - &by_others.unwrap_or_default());
        Ok(own.filter(|own| !own.is_empty()))
    }

    /// Has an agent begin a game against itself, and ends its processes. Its faults show later.
    fn rehearse(self, agent: usize) {
        let mut game = self.schedule.fixture(0);
        game.agents.fill(agent as AgentId);
        if self.config().is_refereed() {
            // The referee is today's, and may well read the same files.
            let input = input_of(self.config(), &game).map(PathBuf::from);
            return start_alone(&self.config().agents[agent], input);
        }
        if self.arena.prepare(&game, 0).is_ok() {
            let (stop, (is_over, ending)) = (&AtomicBool::new(false), mpsc::channel::<()>());
            thread::scope(|scope| {
                scope.spawn(move || {
                    let _ = ending.recv_timeout(LONGEST_GAME);
                    stop.store(true, Ordering::Relaxed);
                });
                let _ = self.arena.play(&game, false, stop);
                drop(is_over);
            });
        }
    }
}

/// Runs a referee's agent until it ends, or waits even though its input has closed.
fn start_alone(agent: &Entrant, input: Option<PathBuf>) {
    let input = input.and_then(|path| ProgramInput::open(&path).ok());
    let started = Program::of(agent).start(input.unwrap_or(ProgramInput::Pipe), Arc::default());
    let Ok(mut process) = started else { return };
    let (mut limit, mut idle_looks) = (Instant::now() + LONGEST_START, 0);
    while idle_looks < 6 && Instant::now() < limit && !interrupt::requested() {
        if process.run_to_end(|_| (), &Deadline::new(LOOK_EVERY, &|| false)).is_some() {
            break;
        }
        idle_looks = if process.is_busy() { 0 } else { idle_looks + 1 };
        if idle_looks == 3 {
            process.close_input();
            limit = limit.min(Instant::now() + LONGEST_GAME);
        }
    }
    process.end();
}
