//! An engine's settings: its UCI options, and the limits of each search.

use std::fmt::Write;
use std::time::Duration;

use topseed_agents::{Cause, Clock};
use topseed_games::{DeclaredOption, OptionError, Options};

use super::options::{self, EngineOption};
use crate::base::error::Result;
use crate::config::{CLOCK_OPTION, Config, ENGINE_OPTION, Entrant};
use crate::external::exchange::ask_until;
use crate::external::{BotError, Deadline, Handshake, Process};

/// For an engine that has no limit and no clock.
const USUAL_MOVE_TIME: Duration = Duration::from_millis(100);
const MOST_LISTED_OPTIONS: usize = 10_000;

#[derive(Default)]
struct Limits {
    depth: Option<u32>,
    nodes: Option<u32>,
    move_time: Option<Duration>,
}

impl Limits {
    fn read(options: &mut Options) -> Result<Self, OptionError> {
        let limits = Self {
            depth: count(options, "depth", "Half-moves to search")?,
            nodes: count(options, "nodes", "Nodes to search")?,
            move_time: options.optional("move_time", "Time per move, in place of the clock's")?,
        };
        options.finish().map(|()| limits)
    }

    fn has_count(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some()
    }
}

fn count(
    options: &mut Options,
    key: &'static str,
    about: &str,
) -> Result<Option<u32>, OptionError> {
    match options.optional(key, about)? {
        // Engines take it for no limit.
        Some(0) => Err(OptionError::new(key, format!("`{key}` can't be 0; use 1 or more"))),
        count => Ok(count),
    }
}

pub struct EngineSettings {
    /// Each option's name and value, in the order to set them.
    options: Vec<(String, String)>,
    limits: Limits,
    /// The time after which it forfeits, in a game without a clock.
    pub(super) move_limit: Duration,
}

impl EngineSettings {
    pub fn new(engine: &Entrant, config: &Config, is_chess960: bool) -> Result<Self> {
        let mut options = Vec::new();
        let mut limits = Vec::new();
        for (key, value) in &engine.options {
            match key.strip_prefix(ENGINE_OPTION) {
                Some(name) if value.contains(['\n', '\r']) => {
                    let message = format!("`{name}` holds a line break; remove it");
                    return Err(engine.places.of("options").error(message));
                }
                Some(name) => options.push((name.to_owned(), value.clone())),
                None if key == CLOCK_OPTION => {}
                None => limits.push((key.clone(), value.clone())),
            }
        }
        // Engines size their tables by it.
        options.sort_by_key(|(name, _)| !name.eq_ignore_ascii_case("Threads"));
        if is_chess960 {
            options.push(("UCI_Chess960".into(), "true".into()));
        }
        let mut limits = Limits::read(&mut Options::new(limits)).map_err(|error| {
            engine.places.of(error.key.as_deref().unwrap_or("kind")).error(format!("uci: {error}"))
        })?;
        let move_limit = config.move_limit_for(limits.move_time.or(config.move_time()));
        if limits.move_time.is_some() && engine.clock.is_some() {
            let message = "`move_time` and `clock` can't be combined; keep one";
            return Err(engine.places.of(CLOCK_OPTION).error(message));
        }
        if limits.move_time.is_none() && !limits.has_count() && engine.clock.is_none() {
            let usual = config.clock.is_none().then_some(USUAL_MOVE_TIME);
            limits.move_time = config.move_time().or(usual);
        }
        Ok(Self { options, limits, move_limit })
    }

    /// topseed's options for a `uci` agent, as opposed to the engine's UCI options.
    pub fn declared() -> Vec<DeclaredOption> {
        let mut options = Options::default();
        let _ = Limits::read(&mut options);
        options.declared().to_vec()
    }

    /// Whether the engine manages its own clock. One with a fixed time for each move does not.
    pub fn manages_its_time(&self) -> bool {
        self.limits.move_time.is_none()
    }

    pub fn is_timed(&self) -> bool {
        self.limits.move_time.is_some() || !self.limits.has_count()
    }

    pub(super) fn go(&self, clock: Option<&Clock>) -> String {
        let mut line = String::from("go");
        let mut add = |key: &str, value: Option<u128>| {
            if let Some(value) = value {
                let _ = write!(line, " {key} {value}");
            }
        };
        add("nodes", self.limits.nodes.map(u128::from));
        add("depth", self.limits.depth.map(u128::from));
        add("movetime", self.limits.move_time.map(milliseconds));
        if let Some(clock) = clock {
            let increment =
                |seat| clock.increments.get(seat).filter(|time: &&Duration| !time.is_zero());
            add("wtime", clock.seats.first().copied().map(milliseconds));
            add("btime", clock.seats.get(1).copied().map(milliseconds));
            add("winc", increment(0).map(Duration::as_millis));
            add("binc", increment(1).map(Duration::as_millis));
            add("movestogo", clock.moves_to_go.map(u128::from));
        }
        line + "\n"
    }
}

/// Never 0, which some engines take for no limit.
fn milliseconds(time: Duration) -> u128 {
    time.as_millis().max(1)
}

impl Handshake for EngineSettings {
    fn open(&self, process: &mut Process, deadline: &Deadline) -> Result<(), BotError> {
        process.farewell = b"quit\n";
        let mut listed = Vec::new();
        expect(process, "uci\n", "uciok", deadline, |line| {
            if listed.len() < MOST_LISTED_OPTIONS {
                listed.extend(EngineOption::read(&String::from_utf8_lossy(line)));
            }
        })?;
        let lines = self.options.iter().map(|(name, value)| options::command(&listed, name, value));
        let lines = lines.collect::<Result<String, _>>().map_err(BotError::protocol)?;
        expect(process, &(lines + "isready\n"), "readyok", deadline, |_| {})
    }

    fn new_game(&self, process: &mut Process, deadline: &Deadline) -> Result<(), BotError> {
        expect(process, "ucinewgame\nisready\n", "readyok", deadline, |_| {})
    }
}

/// Sends `request`, and passes what comes before the line `reply` to `other`.
pub(super) fn expect(
    process: &mut Process,
    request: &str,
    reply: &str,
    deadline: &Deadline,
    mut other: impl FnMut(&[u8]),
) -> Result<(), BotError> {
    let answer = ask_until(process, request.as_bytes(), deadline, |line| {
        other(line);
        (line == reply.as_bytes()).then_some(())
    });
    answer.map_err(|mut error| {
        if matches!(error.cause, Cause::Timeout | Cause::Crash) {
            error.message = format!("it never said `{reply}`: {}", error.message);
        }
        error
    })
}
