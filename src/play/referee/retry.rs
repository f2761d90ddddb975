//! Retrying a game for which a referee or a host gives no result.
//!
//! If a solo game fails twice, another agent plays its deal at once. If that works, the first agent
//! is the cause, and forfeits. So the outcome depends on neither the order of the games nor the
//! shard.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::report::ExternalResult;
use crate::base::error::{Result, bail};
use crate::base::invocation;
use crate::base::paths::without_home;
use crate::base::threads::lock;
use crate::config::Config;
use crate::external::{Log, StartError, Tail};
use crate::model::schedule::Fixture;
use crate::model::{AgentId, Cause};
use crate::play::arena::is_stopped;
use crate::play::{GameDetails, Played};

/// Where failed games' output is kept, within a run's logs.
pub const LOG_NAME: &str = "referee.failures.log";

/// A referee or a host: another program that plays whole games.
pub trait ExternalArena {
    /// `referee` or `host`.
    const ROLE: &str;

    fn attempt(
        &self,
        fixture: &Fixture,
        record: bool,
        stop: &dyn Fn() -> bool,
    ) -> Result<ExternalResult, AttemptError>;

    /// How to play this game by hand.
    fn command_line(&self, fixture: &Fixture) -> String;
}

/// Why an attempt gave no result.
#[derive(Debug)]
pub enum AttemptError {
    Failure(FailedAttempt),
    /// Other games would go wrong too, so the run ends.
    Fatal(String),
    /// The machine stood still, so the game's own clocks can't be trusted.
    Suspended,
}

#[derive(Debug, Default)]
pub struct FailedAttempt {
    pub message: String,
    /// The fault to record if the agent turns out to be the cause. None if it can't be.
    pub cause: Option<Cause>,
    pub stdout: Tail,
    pub stderr: Tail,
}

impl From<String> for AttemptError {
    fn from(message: String) -> Self {
        Self::Failure(FailedAttempt {
            message,
            cause: Some(Cause::Crash),
            ..FailedAttempt::default()
        })
    }
}

impl From<StartError> for AttemptError {
    fn from(error: StartError) -> Self {
        match error.is_shortage {
            true => Self::Fatal(error.message),
            false => {
                Self::Failure(FailedAttempt { message: error.message, ..FailedAttempt::default() })
            }
        }
    }
}

pub struct Retries {
    /// The agents' names.
    agents: Vec<String>,
    log: Log,
    /// The deals that failed for every agent, which need not all be tried for each.
    unplayable: Mutex<BTreeSet<u32>>,
}

impl Retries {
    pub fn new(config: &Config) -> Self {
        let agents = config.agents.iter().map(|agent| agent.name.clone()).collect();
        Self { agents, log: Log::default(), unplayable: Mutex::default() }
    }

    pub fn log_to(&self, folder: &Path) {
        self.log.attach(folder.join(LOG_NAME));
    }

    pub fn play<O: ExternalArena>(
        &self,
        arena: &O,
        fixture: &Fixture,
        record: bool,
        stop: &AtomicBool,
    ) -> Result<Option<Played>> {
        let mut outcome = attempt(arena, fixture, record, stop)?;
        let mut witness = None;
        if let Err(failure) = &outcome
            && !is_stopped(stop)
        {
            // Between the two attempts, so that a passing outage can't look like the agent's doing.
            if failure.cause.is_some() && fixture.agents.len() == 1 {
                witness = self.witness(arena, fixture, stop)?;
            }
            outcome = attempt(arena, fixture, record, stop)?;
        }
        // The signal that stops a run may have ended the referee's bots too.
        if is_stopped(stop) {
            return Ok(None);
        }
        let agents = &self.agents;
        let report = match (outcome, witness) {
            (Ok(report), _) => report,
            (Err(FailedAttempt { cause: Some(cause), message, stderr, .. }), Some(witness)) => {
                let note = format!(
                    "the {} plays this deal for {}, but twice gave no result for this agent: {message}{}",
                    O::ROLE,
                    agents[witness],
                    stderr.last_words()
                );
                ExternalResult::forfeit(cause, note)
            }
            (Err(failure), _) => return Ok(Some(self.failed(arena, fixture, &failure))),
        };
        Ok(Some(report.into_played(fixture, |seat| &agents[usize::from(fixture.agents[seat])])))
    }

    /// The first other agent for which a solo game's deal gives a result.
    fn witness(
        &self,
        arena: &impl ExternalArena,
        fixture: &Fixture,
        stop: &AtomicBool,
    ) -> Result<Option<usize>> {
        if lock(&self.unplayable).contains(&fixture.deal) {
            return Ok(None);
        }
        let agents = 0..self.agents.len();
        for other in agents.filter(|&other| other != usize::from(fixture.agents[0])) {
            let mut trial = fixture.clone();
            trial.agents[0] = other as AgentId;
            if !is_stopped(stop) && attempt(arena, &trial, false, stop)?.is_ok() {
                return Ok(Some(other));
            }
        }
        lock(&self.unplayable).insert(fixture.deal);
        Ok(None)
    }

    /// Logs a game that gave no result twice, and returns what the sinks get in its place.
    pub fn failed(
        &self,
        arena: &impl ExternalArena,
        fixture: &Fixture,
        failure: &FailedAttempt,
    ) -> Played {
        self.log.write((describe(arena, fixture, failure, 200) + "\n\n").as_bytes());
        let failure = Some(describe(arena, fixture, failure, 12));
        let details = GameDetails { failure, ..GameDetails::default() };
        Played { result: fixture.result(), details: Some(Box::new(details)), ..Played::default() }
    }
}

/// One attempt, not counting the first few during which the machine was suspended.
fn attempt<O: ExternalArena>(
    arena: &O,
    fixture: &Fixture,
    record: bool,
    stop: &AtomicBool,
) -> Result<Result<ExternalResult, FailedAttempt>> {
    for _ in 0..3 {
        match arena.attempt(fixture, record, &|| is_stopped(stop)) {
            Ok(report) => return Ok(Ok(report)),
            Err(AttemptError::Failure(failure)) => return Ok(Err(failure)),
            Err(AttemptError::Suspended) => {}
            Err(AttemptError::Fatal(cause)) => bail!(
                "the {}, in game {}: {cause}\n  command: {}",
                O::ROLE,
                fixture.id,
                arena.command_line(fixture)
            ),
        }
    }
    Ok(Err(FailedAttempt {
        message: "the machine kept standing still".into(),
        ..FailedAttempt::default()
    }))
}

fn describe<O: ExternalArena>(
    arena: &O,
    fixture: &Fixture,
    failure: &FailedAttempt,
    lines: usize,
) -> String {
    let (role, id, message) = (O::ROLE, fixture.id, &failure.message);
    // The caller of a script wrote no host, and can't start its workers by hand.
    let account = match invocation::is_call() {
        true => format!("game {id} failed: {message}"),
        false => format!(
            "the {role} gave no result for game {id}: {message}\n  command: {}",
            arena.command_line(fixture)
        ),
    };
    without_home(&format!(
        "{account}{}{}",
        failure.stdout.quoted("its standard output", lines),
        failure.stderr.quoted("its standard error", lines),
    ))
}
