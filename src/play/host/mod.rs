//! The arena of a host: a long-lived program that plays whole games.
//!
//! Results and failed games are handled as for a referee.

mod flight;
pub mod record;
pub mod reply;

use std::cell::LazyCell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use self::reply::HostReply;
use super::referee::report::ExternalResult;
use super::referee::retry::{AttemptError, ExternalArena, FailedAttempt, Retries};
use super::{Arena, GameQueue, Played, seeds};
use crate::base::error::Result;
use crate::base::shell::{command_line, in_folder};
use crate::base::{interrupt, invocation};
use crate::config::Config;
use crate::external::exchange::ask;
use crate::external::host::{GameRequest, HostPool, Ready, start_line};
use crate::external::{BotError, Deadline};
use crate::model::schedule::Fixture;
use crate::model::{Cause, Objective};

/// How long a game that is no longer needed gets to end. Cutting it short ends its host, which the
/// next check would have to load again.
const UNNEEDED_GAME_LIMIT: Duration = Duration::from_millis(250);

const OUT_OF_STEP: &str = "it has printed more results than it was asked for, so some games may \
    have another's result; have it answer once and repeat the game's `id`, and start again";

pub struct Host {
    pub processes: HostPool,
    ready: Ready,
    config: Config,
    retries: Retries,
    /// Whether every game must be recorded, since the host gives its counts only there.
    counts_need_record: AtomicBool,
}

impl Host {
    /// Starts the host, and completes the config with what it says of its game.
    pub fn start(words: &[String], config: &mut Config) -> Result<Self> {
        check_agents(config)?;
        let processes = HostPool::new(words, config);
        let ready = processes.introduce(&interrupt::requested).map_err(|error| {
            // The caller of a script wrote no host.
            let subject = if invocation::is_call() { "" } else { "the host can't start: " };
            config.places.of("host").error(format!("{subject}{}", error.in_full()))
        })?;
        check_obeyed(config, &ready)?;
        config.default_teams(ready.teams.clone().unwrap_or_default())?;
        if !config.is_one_team(ready.seats) {
            config.rank_by = config.rank_by.or(ready.rank_by);
        }
        config.has_chance = ready.chance;
        let config = config.clone();
        Ok(Self {
            processes,
            ready,
            retries: Retries::new(&config),
            config,
            counts_need_record: false.into(),
        })
    }

    /// Plays a game with no second try. A forfeit counts as trouble too.
    pub fn play_once(&self, fixture: &Fixture) -> Result<Played, String> {
        let played = match self.attempt(fixture, true, &interrupt::requested) {
            Ok(report) => self.played(report, fixture),
            Err(AttemptError::Failure(FailedAttempt { message, stderr, .. })) => {
                return Err(message + &stderr.quoted("its standard error", 20));
            }
            Err(AttemptError::Fatal(message)) => return Err(message),
            Err(AttemptError::Suspended) => return self.play_once(fixture),
        };
        played.note().map(String::from).map_or(Ok(played), Err)
    }

    fn played(&self, report: ExternalResult, fixture: &Fixture) -> Played {
        let name = |seat: usize| &*self.config.agents[usize::from(fixture.agents[seat])].name;
        report.into_played(fixture, name)
    }

    /// A check asks for every game's record, and a host's pictures can cost more than its games.
    fn wants_record(&self, fixture: &Fixture, is_asked: bool) -> bool {
        is_asked && fixture.deal < self.config.record.0
    }

    fn request(&self, fixture: &Fixture, id: u64, record: bool) -> String {
        request(
            &self.config,
            fixture,
            id,
            record || self.counts_need_record.load(Ordering::Relaxed),
        )
    }

    fn read(&self, line: &[u8]) -> Result<HostReply, String> {
        let seats = self.ready.seats;
        let reply = reply::read(
            line,
            seats,
            Objective::new(seats, self.config.rank_by, self.config.scoring()),
        )?;
        self.counts_need_record.fetch_or(reply.counts_need_record, Ordering::Relaxed);
        Ok(reply)
    }
}

fn check_agents(config: &Config) -> Result<()> {
    if config.agents.is_empty() {
        let message = "the host has no agents; add some, as in --agent new=hosted:TEXT";
        return Err(config.places.of("host").error(message));
    }
    match config.agents.iter().find(|agent| !agent.is_hosted()) {
        Some(agent) => Err(agent.places.of("kind").error(format!(
            "`{}` isn't one of the host's agents, so the host can't run it; write hosted:TEXT",
            agent.name
        ))),
        None => Ok(()),
    }
}

/// A host that ignored a setting would play other games than the run says it did.
fn check_obeyed(config: &Config, ready: &Ready) -> Result<()> {
    const TOLD: [&str; 5] = ["openings", "max_moves", "move_time", "move_limit", "clock"];
    let is_obeyed = |key: &str| TOLD.contains(&key) && ready.obeys.iter().any(|own| own == key);
    match config.move_rules().into_iter().find(|&(key, is_given)| is_given && !is_obeyed(key)) {
        Some((key, _)) => Err(config
            .places
            .of(key)
            .error(format!("`{key}` is up to the host, which doesn't obey it; remove it"))),
        None => Ok(()),
    }
}

/// An id that no other request of this program has.
fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn request(config: &Config, fixture: &Fixture, id: u64, record: bool) -> String {
    let seats = 0..fixture.agents.len();
    let request = GameRequest {
        id,
        seed: seeds::referee(config.seed, fixture.deal),
        agents: fixture.agents().map(|agent| config.agents[agent].name.as_str()).collect(),
        agent_seeds: seats.map(|seat| seeds::agent(config.seed, fixture.deal, seat)).collect(),
        record,
    };
    request.line()
}

/// A shell command that has the host play one game.
pub fn game_command(config: &Config, fixture: &Fixture) -> String {
    let mut alone = config.clone();
    let is_seated = |name: &str| fixture.agents().any(|agent| config.agents[agent].name == name);
    alone.agents.retain(|agent| is_seated(&agent.name));
    let line = format!(
        "printf '%s\\n' {} | {}",
        command_line([start_line(&alone).trim_end(), request(config, fixture, 1, true).trim_end()]),
        command_line(config.host.iter().flatten())
    );
    in_folder(&config.base.to_string_lossy(), line)
}

impl ExternalArena for Host {
    const ROLE: &str = "host";

    fn attempt(
        &self,
        fixture: &Fixture,
        record: bool,
        stop: &dyn Fn() -> bool,
    ) -> Result<ExternalResult, AttemptError> {
        let mut process = self.processes.take(stop).map_err(failure_to_start)?;
        if self.processes.is_out_of_step() {
            return Err(AttemptError::Fatal(OUT_OF_STEP.into()));
        }
        let stopped_at = LazyCell::new(Instant::now);
        let gives_up =
            || interrupt::requested() || (stop() && stopped_at.elapsed() > UNNEEDED_GAME_LIMIT);
        let deadline = Deadline::new(self.config.game_limit(), &gives_up);
        let id = new_id();
        let line = ask(&mut process, self.request(fixture, id, record).as_bytes(), &deadline);
        let reply = line.and_then(|line| self.read(&line).map_err(BotError::protocol));
        let reply = match reply {
            Ok(reply) => reply,
            Err(error) => return Err(failure(Some(error.cause), error.ending(process))),
        };
        let is_its_own = match reply.id {
            None if self.has_games_in_flight() => Err(BotError::protocol(
                "its reply has no `id`; with `in_flight`, repeat the game's",
            )),
            None => self.processes.expect_one_reply(&mut process),
            Some(answered) if answered == id => Ok(()),
            Some(other) => Err(BotError::protocol(format!(
                "it was asked for the game with `id` {id}, and answered {other}; answer each once"
            ))),
        };
        if let Err(error) = is_its_own {
            // The spare line may be an earlier game's, so this game's agent is not to blame.
            return Err(failure(None, error.ending(process)));
        }
        self.processes.put_back(process);
        match reply.into_outcome(record) {
            Ok(report) if report.has_fault() && deadline.was_suspended() => {
                Err(AttemptError::Suspended)
            }
            Ok(report) => Ok(report),
            Err(message) => {
                Err(AttemptError::Failure(FailedAttempt { message, ..FailedAttempt::default() }))
            }
        }
    }

    fn command_line(&self, fixture: &Fixture) -> String {
        game_command(&self.config, fixture)
    }
}

fn failure(cause: Option<Cause>, BotError { message, stderr, .. }: BotError) -> AttemptError {
    AttemptError::Failure(FailedAttempt { message, cause, stderr, ..FailedAttempt::default() })
}

/// No agent is the cause, since the game had not begun.
fn failure_to_start(error: BotError) -> AttemptError {
    let BotError { message, stderr, start_error, .. } = error;
    let message = format!("it didn't start again: {message}");
    start_error.map_or(
        AttemptError::Failure(FailedAttempt { message, stderr, ..FailedAttempt::default() }),
        AttemptError::from,
    )
}

impl Arena for Host {
    fn seats(&self) -> usize {
        self.ready.seats
    }

    fn log_to(&self, folder: &Path) {
        self.processes.log_to(folder);
        self.retries.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        self.retries.play(self, fixture, self.wants_record(fixture, record), stop)
    }

    fn has_games_in_flight(&self) -> bool {
        self.ready.in_flight > 1
    }

    fn play_queue(&self, queue: &mut dyn GameQueue, stop: &AtomicBool) {
        flight::play_queue(self, queue, stop);
    }
}
