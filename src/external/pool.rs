//! A pool of child processes that are kept between games, whatever protocol they speak.
//!
//! Starting a process costs far more than most games, so it is reused for its program's next game.
//! The number of idle processes is limited, so that forty bots fit on a laptop. Those that were
//! slow to start may exceed the limit while the machine has memory to spare.

mod shelf;

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{BotError, Deadline, Log, Process, Program, ProgramInput, machine};
use crate::base::interrupt;
use crate::base::threads::{all_cores, lock};

/// How long a program gets to exit once its input is closed.
const EXIT_LIMIT: Duration = Duration::from_millis(300);
/// A start that takes this long is worth memory to avoid.
const SLOW_START: Duration = Duration::from_millis(250);

/// How a protocol gets a process ready for one game.
pub trait Handshake {
    /// What a new process is told, once.
    fn open(&self, _process: &mut Process, _deadline: &Deadline) -> Result<(), BotError> {
        Ok(())
    }

    /// What a process is told before each game.
    fn new_game(&self, process: &mut Process, deadline: &Deadline) -> Result<(), BotError>;

    /// Names the game, if a process that has begun it can't be told of another instead.
    fn game(&self) -> Option<u64> {
        None
    }

    /// The time for a new process to get ready.
    fn start_limit(&self) -> Duration {
        Duration::from_secs(30)
    }

    /// The time for a used process to get ready, after which it is replaced.
    fn reuse_limit(&self) -> Duration {
        self.start_limit()
    }
}

struct PooledProgram {
    program: Program,
    log: Arc<Log>,
    log_name: String,
}

struct IdleProcess {
    program: usize,
    /// A game that it has begun but not yet played.
    game: Option<u64>,
    process: Process,
}

pub struct ProcessPool {
    members: Vec<PooledProgram>,
    /// The longest idle first.
    idle: Mutex<VecDeque<IdleProcess>>,
    most_idle: usize,
    /// Set once idle processes may have kept a new one from starting.
    is_cramped: AtomicBool,
}

impl ProcessPool {
    /// Programs are known by their place in this list. Each comes with the name of its log.
    pub fn new(programs: impl IntoIterator<Item = (Program, String)>) -> Self {
        let mut members = Vec::new();
        let mut idle = VecDeque::new();
        for (index, (program, log_name)) in programs.into_iter().enumerate() {
            let (log, kept) = shelf::take(&program);
            idle.extend(kept.into_iter().map(|process| IdleProcess {
                program: index,
                game: None,
                process,
            }));
            members.push(PooledProgram { program, log, log_name });
        }
        Self {
            members,
            idle: Mutex::new(idle),
            most_idle: 12 + 2 * all_cores(),
            is_cramped: AtomicBool::new(false),
        }
    }

    /// From now on, idle processes whose command has this word are kept for the next pool.
    pub fn keep_between_calls(mark: String) {
        shelf::keep(mark);
    }

    /// From now on, keeps the programs' standard error in this folder.
    pub fn log_to(&self, folder: &Path) {
        for member in &self.members {
            member.log.attach(folder.join(&member.log_name));
        }
    }

    /// Starts a program ahead of the run, to find out early whether it works, and keeps it.
    pub fn prime(&self, program: usize, handshake: &dyn Handshake) -> Result<(), BotError> {
        let process = self.take(program, handshake, &interrupt::requested)?;
        self.keep(IdleProcess { program, game: handshake.game(), process });
        Ok(())
    }

    /// A process that is ready for a game: an idle one if there is one.
    pub fn take(
        &self,
        program: usize,
        handshake: &dyn Handshake,
        stop: &dyn Fn() -> bool,
    ) -> Result<Process, BotError> {
        if let Some(game) = handshake.game()
            && let Some(process) = self.take_idle(program, Some(game))
        {
            return Ok(process);
        }
        if let Some(mut process) = self.take_idle(program, None) {
            let deadline = Deadline::new(handshake.reuse_limit(), stop);
            let Err(error) = handshake.new_game(&mut process, &deadline) else {
                return Ok(process);
            };
            if stop() {
                return Err(error.ending(process));
            }
            // What a process did between games is no fault in this one: a new one gets its chance.
            let note = format!("topseed restarted this bot between games: {}\n", error.message);
            self.members[program].log.write(note.as_bytes());
            process.end_thoroughly();
        }
        self.start(program, handshake, stop)
    }

    /// Takes back a process whose game has ended.
    pub fn put_back(&self, program: usize, process: Process) {
        self.keep(IdleProcess { program, game: None, process });
    }

    /// A new process that is ready for a game.
    pub fn start(
        &self,
        program: usize,
        handshake: &dyn Handshake,
        stop: &dyn Fn() -> bool,
    ) -> Result<Process, BotError> {
        let was_overfull = lock(&self.idle).len() > self.most_idle;
        match self.try_start(program, handshake, stop) {
            // Idle processes may hold what this one lacked: descriptors, say, or a GPU's memory.
            Err(error) if !stop() && (error.is_shortage() || was_overfull) => {
                self.is_cramped.store(true, Ordering::Relaxed);
                self.dismiss_all();
                self.try_start(program, handshake, stop)
            }
            started => started,
        }
    }

    fn try_start(
        &self,
        program: usize,
        handshake: &dyn Handshake,
        stop: &dyn Fn() -> bool,
    ) -> Result<Process, BotError> {
        let member = &self.members[program];
        let mut process = member.program.start(ProgramInput::Pipe, member.log.clone())?;
        let deadline = Deadline::new(handshake.start_limit(), stop);
        let opened = handshake.open(&mut process, &deadline);
        if let Err(error) = opened.and_then(|()| handshake.new_game(&mut process, &deadline)) {
            return Err(error.ending(process));
        }
        process.was_slow_to_start = deadline.spent() >= SLOW_START;
        Ok(process)
    }

    fn take_idle(&self, program: usize, game: Option<u64>) -> Option<Process> {
        let mut idle = lock(&self.idle);
        let place = idle.iter().rposition(|idle| idle.program == program && idle.game == game)?;
        idle.remove(place).map(|idle| idle.process)
    }

    fn keep(&self, newcomer: IdleProcess) {
        let mut idle = lock(&self.idle);
        idle.push_back(newcomer);
        let surplus = self.surplus(&idle).and_then(|place| idle.remove(place));
        drop(idle);
        dismiss(surplus.into_iter().map(|idle| idle.process).collect());
    }

    /// The place of the idle process to end, if there are too many.
    fn surplus(&self, idle: &VecDeque<IdleProcess>) -> Option<usize> {
        if idle.len() <= self.most_idle {
            return None;
        }
        if self.is_cramped.load(Ordering::Relaxed) || machine::is_short_of_memory() {
            return Some(0);
        }
        // However many slow starters there are, quick ones keep half of the usual places.
        let mut quick = (0..idle.len()).filter(|&place| !idle[place].process.was_slow_to_start);
        let longest_idle = quick.next()?;
        (quick.count() >= self.most_idle / 2).then_some(longest_idle)
    }

    pub fn dismiss_all(&self) {
        let all = lock(&self.idle).drain(..).map(|idle| idle.process).collect();
        dismiss(all);
    }
}

impl Drop for ProcessPool {
    fn drop(&mut self) {
        let mut by_program = BTreeMap::<_, Vec<_>>::new();
        for idle in lock(&self.idle).drain(..) {
            by_program.entry(idle.program).or_default().push(idle.process);
        }
        let not_kept = by_program.into_iter().flat_map(|(program, idle)| {
            let PooledProgram { program, log, .. } = &self.members[program];
            shelf::put(program, log, idle)
        });
        dismiss(not_kept.collect());
    }
}

/// Lets programs exit by themselves, as they may have something to save, and then ends what is left.
fn dismiss(mut dismissed: Vec<Process>) {
    dismissed.iter_mut().for_each(Process::close_input);
    let deadline = Deadline::new(EXIT_LIMIT, &interrupt::requested);
    for process in dismissed {
        process.exits(&deadline);
        process.end_thoroughly();
    }
}
