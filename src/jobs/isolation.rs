//! Refusing a version that runs today's code, and so would hide every change.
//!
//! A path in a wrapper script or in the code itself can't be pointed at the checkout. So the version
//! first plays alone for a moment, while the working tree is watched.

use std::collections::BTreeSet;
use std::path::PathBuf;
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
            if lock(&CLEARED).contains(&program) || watch::is_as_today(checkout) {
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
            lock(&CLEARED).push(program);
        }
        Ok(())
    }

    /// A changed file of the working tree that a version reads.
    fn file_of_today(&self, agent: usize, checkout: &Checkout) -> Result<Option<PathBuf>> {
        let mut here = self.registry.clone();
        here.workers = None;
        let mut suspects: Option<BTreeSet<_>> = None;
        let mut time = Duration::ZERO;
        for _ in 0..REHEARSALS {
            // Each has new processes, which read their files again.
            let setup = Self::unstored(&here, self.config().clone())?;
            let began = Instant::now();
            let Some(mut read) = watch::changed_files_read(checkout, || setup.rehearse(agent))
            else {
                return Ok(watch::file_named(checkout, &self.config().agents[agent]));
            };
            time = began.elapsed();
            read.retain(|file| suspects.as_ref().is_none_or(|earlier| earlier.contains(file)));
            if suspects.insert(read).is_empty() {
                return Ok(None);
            }
        }
        let by_others = watch::changed_files_read(checkout, || thread::sleep(2 * time));
        let by_others = by_others.unwrap_or_default();
        Ok(suspects.into_iter().flatten().find(|file| !by_others.contains(file)))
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
