//! Bots' processes between games.
//!
//! Starting a process costs far more than most games, so one is kept for its bot's next game. Only
//! so many are kept, so that a class of forty bots fits on a laptop.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Map, Value};
use topseed_agents::Cause;

use super::exchange::{BotError, ask, expect_silence};
use super::protocol::{self, Request};
use super::{Deadline, Input, Log, Process, Program};
use crate::base::interrupt;
use crate::base::names;
use crate::base::threads::{all_cores, lock};
use crate::config::Config;

const START_LIMIT: Duration = Duration::from_secs(30);
/// How long a bot gets to exit once its input is closed.
const EXIT_LIMIT: Duration = Duration::from_millis(300);

struct Idle {
    agent: usize,
    /// The seat and seed of a game that it has begun but not yet played.
    primed: Option<(usize, u64)>,
    process: Process,
}

pub struct BotPool {
    game: String,
    options: Map<String, Value>,
    /// By agent, with the name of its log.
    programs: Vec<(Program, String)>,
    logs: Vec<Arc<Log>>,
    pub move_limit: Duration,
    /// The longest idle first.
    idle: Mutex<VecDeque<Idle>>,
    most_idle: usize,
}

impl BotPool {
    pub fn new(game: String, options: Map<String, Value>, config: &Config) -> Self {
        let program = |agent: &crate::config::Entrant| {
            let program = Program {
                words: agent.command.clone(),
                folder: agent.folder(),
                env: agent.env.clone(),
            };
            (program, Self::log_name(&agent.name))
        };
        Self {
            game,
            options,
            programs: config.agents.iter().map(program).collect(),
            logs: config.agents.iter().map(|_| Arc::default()).collect(),
            move_limit: config.move_limit(),
            idle: Mutex::default(),
            most_idle: 12 + 2 * all_cores(),
        }
    }

    pub fn log_name(agent: &str) -> String {
        format!("{}.log", names::to_file_stem(agent))
    }

    pub fn log_to(&self, folder: &Path) {
        for ((_, name), log) in self.programs.iter().zip(&self.logs) {
            log.attach(folder.join(name));
        }
    }

    /// Starts a bot ahead of the run, to find out early whether it works. The handshake is that of
    /// its first game, which the process is then kept for.
    pub fn prime(&self, agent: usize, seat: usize, seed: u64) -> Result<(), String> {
        let process = self.start(agent, seat, seed, &interrupt::requested);
        let process = process
            .map_err(|error| error.message + &error.errors.quoted("its standard error", 20))?;
        self.keep(Idle { agent, primed: Some((seat, seed)), process });
        Ok(())
    }

    /// A process that has begun this game.
    pub fn begin(
        &self,
        agent: usize,
        seat: usize,
        seed: u64,
        stop: &dyn Fn() -> bool,
    ) -> Result<Process, BotError> {
        if let Some(process) = self.take(agent, Some((seat, seed))) {
            return Ok(process);
        }
        if let Some(mut process) = self.take(agent, None) {
            // What a process did between games is no fault in this one: a fresh one gets its chance.
            let limit = self.move_limit.max(Duration::from_secs(1));
            let silent = expect_silence(&mut process);
            match silent.and_then(|()| self.greet(&mut process, seat, seed, limit, stop)) {
                Ok(()) => return Ok(process),
                Err(BotError { message, .. }) => {
                    let note = format!("topseed restarted this bot between games: {message}\n");
                    self.logs[agent].write(note.as_bytes());
                }
            }
            process.end(true);
        }
        self.start(agent, seat, seed, stop)
    }

    /// Takes back a process whose game has ended.
    pub fn rest(&self, agent: usize, process: Process) {
        self.keep(Idle { agent, primed: None, process });
    }

    /// A new process that has begun this game.
    pub fn start(
        &self,
        agent: usize,
        seat: usize,
        seed: u64,
        stop: &dyn Fn() -> bool,
    ) -> Result<Process, BotError> {
        let log = self.logs[agent].clone();
        let mut process = self.programs[agent]
            .0
            .start(Input::Pipe, log)
            .map_err(|why| BotError::new(Cause::Crash, why))?;
        match self.greet(&mut process, seat, seed, START_LIMIT, stop) {
            Ok(()) => Ok(process),
            Err(error) => Err(error.ending(process)),
        }
    }

    pub fn greet(
        &self,
        process: &mut Process,
        seat: usize,
        seed: u64,
        limit: Duration,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), BotError> {
        let (game, options) = (self.game.clone(), self.options.clone());
        let start = Request::Start { protocol: protocol::VERSION, game, options, seat, seed };
        protocol::read_ready(&ask(process, &start, limit, stop)?)
            .map_err(|why| BotError::new(Cause::Protocol, why))
    }

    fn take(&self, agent: usize, primed: Option<(usize, u64)>) -> Option<Process> {
        let mut idle = lock(&self.idle);
        let place = idle.iter().rposition(|idle| idle.agent == agent && idle.primed == primed)?;
        idle.remove(place).map(|idle| idle.process)
    }

    fn keep(&self, process: Idle) {
        let mut idle = lock(&self.idle);
        idle.push_back(process);
        let surplus = idle.len().saturating_sub(self.most_idle);
        let dismissed: Vec<_> = idle.drain(..surplus).collect();
        drop(idle);
        dismiss(dismissed);
    }
}

impl Drop for BotPool {
    fn drop(&mut self) {
        dismiss(lock(&self.idle).drain(..).collect());
    }
}

/// Lets bots exit by themselves, as they may have something to save, and then ends what is left.
fn dismiss(mut bots: Vec<Idle>) {
    bots.iter_mut().for_each(|bot| bot.process.close_input());
    let deadline = Deadline::new(EXIT_LIMIT, &interrupt::requested);
    for bot in bots {
        bot.process.exits(deadline);
        bot.process.end(true);
    }
}
