//! The host protocol, and the processes that speak it.
//!
//! Processes are pooled by command, whatever the agents: one is sent `start` again when its agents
//! change. So a check or a tuning loads a slow host only once for each thread.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::exchange::{ask, expect_silence};
use super::machine::Activity;
use super::protocol::{self, quote};
use super::{BotError, Deadline, Handshake, Process, ProcessPool, Program};
use crate::base::interrupt;
use crate::base::limits::SEATS;
use crate::base::threads::lock;
use crate::config::Config;
use crate::model::RankBy;

/// Where the hosts' standard error is kept, within a run's logs.
pub const LOG_NAME: &str = "host.log";
const START_LIMIT: Duration = Duration::from_secs(30);
/// How long after a reply a host may work on before it reads the next request.
const IDLE_LIMIT: Duration = Duration::from_secs(2);

const MOST_IN_FLIGHT: usize = 65_536;
/// Tells a host that the games in flight are no longer needed.
pub const CANCEL: &str = "{\"type\":\"cancel\"}\n";

/// The pools that are in use.
static POOLS: Mutex<Vec<(Program, Weak<ProcessPool>)>> = Mutex::new(Vec::new());

/// The reply to `start`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Ready {
    pub seats: usize,
    pub rank_by: Option<RankBy>,
    /// The seats that play together.
    pub teams: Option<Vec<Vec<usize>>>,
    /// Whether the game has cards or dice of its own.
    #[serde(default)]
    pub chance: bool,
    /// The config's keys that it obeys.
    #[serde(default)]
    pub obeys: Vec<String>,
    /// How many games it may be sent before it has answered any. 0 if it didn't say.
    #[serde(default)]
    pub in_flight: usize,
    /// Whether it plays those one after another, so that only quick games gain by being sent ahead.
    #[serde(default)]
    pub in_turn: bool,
    /// Whether it understands [`CANCEL`].
    #[serde(default)]
    pub cancels: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "game")]
pub struct GameRequest<'a> {
    /// A reply that repeats it can't be taken for another game's.
    pub id: u64,
    pub seed: u64,
    pub agents: Vec<&'a str>,
    pub agent_seeds: Vec<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub record: bool,
}

impl GameRequest<'_> {
    pub fn line(&self) -> String {
        // This type always serialises.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

/// The `start` message for a config's agents.
pub fn start_line(config: &Config) -> String {
    let agents = config.agents.iter().map(|agent| (agent.name.clone(), json!(agent.text)));
    let agents: Map<_, _> = agents.collect();
    let mut start = json!({ "type": "start", "protocol": protocol::VERSION, "agents": agents });
    let settings = [
        ("openings", json!((config.openings > 0).then_some(config.openings))),
        ("max_moves", json!(config.max_moves)),
        ("move_time_ms", json!(config.move_time().and_then(protocol::milliseconds))),
        ("move_limit_ms", json!(config.move_limit.and_then(|time| protocol::milliseconds(time.0)))),
        ("clock_ms", json!(config.clock.and_then(|clock| protocol::milliseconds(clock.base)))),
        (
            "increment_ms",
            json!(config.clock.and_then(|clock| protocol::milliseconds(clock.increment))),
        ),
        ("clock_moves", json!(config.clock.and_then(|clock| clock.moves))),
        (
            "time_margin_ms",
            json!(config.time_margin.and_then(|time| protocol::milliseconds(time.0))),
        ),
    ];
    for (key, value) in settings.into_iter().filter(|(_, value)| !value.is_null()) {
        start[key] = value;
    }
    format!("{start}\n")
}

/// A host's processes, as one set of agents uses them.
pub struct HostPool {
    processes: Arc<ProcessPool>,
    start: String,
    start_hash: u64,
    start_limit: Duration,
    /// The first reply to this `start`, which every other must repeat.
    ready: OnceLock<Ready>,
    /// Whether the host has been seen to wait for its next request, having printed all that it will.
    shows_when_idle: AtomicBool,
    /// Whether it works on between games, so that waiting for it to stop is of no use.
    is_never_idle: AtomicBool,
    /// Whether a result may have been taken for another game's.
    is_out_of_step: AtomicBool,
}

impl HostPool {
    pub fn new(words: &[String], config: &Config) -> Self {
        let program =
            Program { words: words.to_vec(), folder: config.base.clone(), ..Program::default() };
        let start = start_line(config);
        let mut hasher = DefaultHasher::new();
        start.hash(&mut hasher);
        Self {
            processes: shared_pool(program),
            start,
            start_hash: hasher.finish(),
            start_limit: config.game_limit.map_or(START_LIMIT, |limit| limit.0.max(START_LIMIT)),
            ready: OnceLock::new(),
            shows_when_idle: AtomicBool::new(false),
            is_never_idle: AtomicBool::new(false),
            is_out_of_step: AtomicBool::new(false),
        }
    }

    pub fn log_to(&self, folder: &Path) {
        self.processes.log_to(folder);
    }

    /// Sends `start` with the agents to one process, and returns its description of the game.
    pub fn introduce(&self, stop: &dyn Fn() -> bool) -> Result<Ready, BotError> {
        self.put_back(self.take(stop)?);
        self.ready.get().cloned().ok_or_else(|| BotError::protocol("it didn't answer `start`"))
    }

    /// A process that knows these agents.
    pub fn take(&self, stop: &dyn Fn() -> bool) -> Result<Process, BotError> {
        self.processes.take(0, self, stop)
    }

    pub fn put_back(&self, process: Process) {
        self.processes.put_back(0, process);
    }

    /// Fails if a second line follows a reply that has no id, since either could be the game's.
    pub fn expect_one_reply(&self, process: &mut Process) -> Result<(), BotError> {
        if self.is_never_idle.load(Relaxed) {
            return Ok(());
        }
        let activity = process.settle(&Deadline::new(IDLE_LIMIT, &interrupt::requested));
        if has_unread_result(process) {
            let message = "it answered one `game` twice; answer once, and repeat the game's `id`";
            return Err(BotError::protocol(message));
        }
        match activity {
            Activity::ReadingAPipe => self.shows_when_idle.store(true, Relaxed),
            Activity::Working if process.unread().is_empty() => {
                self.is_never_idle.store(true, Relaxed);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the host has printed an extra result, too late to tell which game got the wrong one.
    pub fn is_out_of_step(&self) -> bool {
        self.is_out_of_step.load(Relaxed)
    }
}

/// Whether a process has printed a result without an id, which nobody has taken yet.
fn has_unread_result(process: &mut Process) -> bool {
    let mut lines = process.unread().split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    lines.any(|line| {
        protocol::object(line, "").is_ok_and(|reply| {
            let has = |key: &str| reply.get(key).is_some_and(|value| !value.is_null());
            !has("id") && (has("scores") || has("ranks") || has("error"))
        })
    })
}

fn shared_pool(program: Program) -> Arc<ProcessPool> {
    let mut pools = lock(&POOLS);
    pools.retain(|(_, pool)| pool.strong_count() > 0);
    let known = pools.iter().find(|(own, _)| *own == program);
    known.and_then(|(_, pool)| pool.upgrade()).unwrap_or_else(|| {
        let pool = Arc::new(ProcessPool::new([(program.clone(), LOG_NAME.into())]));
        pools.push((program, Arc::downgrade(&pool)));
        pool
    })
}

impl Handshake for HostPool {
    fn new_game(&self, process: &mut Process, deadline: &Deadline) -> Result<(), BotError> {
        if process.has_answered() {
            let was_checked =
                self.shows_when_idle.load(Relaxed) && !self.is_never_idle.load(Relaxed);
            if !was_checked && has_unread_result(process) {
                self.is_out_of_step.store(true, Relaxed);
            }
            expect_silence(process)?;
        }
        if self.ready.get().is_some() && process.last_start == Some(self.start_hash) {
            return Ok(());
        }
        let ready = read_ready(&ask(process, self.start.as_bytes(), deadline)?)?;
        if *self.ready.get_or_init(|| ready.clone()) != ready {
            return Err(BotError::protocol("it answered the same `start` in two different ways"));
        }
        process.last_start = Some(self.start_hash);
        Ok(())
    }

    fn start_limit(&self) -> Duration {
        self.start_limit
    }
}

pub fn read_ready(line: &[u8]) -> Result<Ready, BotError> {
    const EXPECTED: &str = r#"{"ready":true,"seats":2}"#;
    let mut reply = protocol::object(line, EXPECTED).map_err(BotError::protocol)?;
    let is_ready = reply.swap_remove("ready") == Some(Value::Bool(true));
    if let Some(error) = protocol::read_error(line).filter(|_| !is_ready) {
        return Err(BotError::protocol(error));
    }
    let fix = match Ready::deserialize(Value::Object(reply)) {
        Ok(ready) if !(1..=SEATS).contains(&ready.seats) => format!("use 1 to {SEATS} seats"),
        Ok(ready) if ready.in_flight > MOST_IN_FLIGHT => {
            format!("keep `in_flight` within the limit of {MOST_IN_FLIGHT}")
        }
        Ok(ready) if is_ready => return Ok(ready),
        Err(error) if is_ready => format!("{error}; answer as in {EXPECTED}"),
        _ => format!("answer as in {EXPECTED}"),
    };
    Err(BotError::protocol(format!("it answered {}; {fix}", quote(line))))
}
