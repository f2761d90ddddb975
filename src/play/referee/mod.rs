//! The arena in which another program plays each game out.

pub mod output;
mod template;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use self::output::Report;
use self::template::{SEAT_NAMES, Template, seat_of};
use super::arena::is_stopped;
use super::{Arena, Details, Played, seeds};
use crate::base::error::Result;
use crate::base::names::command_line;
use crate::config::Config;
use crate::external::{Deadline, Input, Log, Program, Tail};
use crate::model::Cause;
use crate::model::schedule::Fixture;

/// Where failed games' output is kept, within a run's logs.
pub const LOG_NAME: &str = "referee.failures.log";

pub struct Referee {
    command: Vec<Template>,
    input: Option<Template>,
    seats: usize,
    config: Config,
    log: Log,
}

/// A game that gave no result.
struct Failure {
    cause: String,
    output: [Tail; 2],
}

impl Referee {
    pub fn new(words: &[String], config: &Config) -> Result<Self> {
        let place = config.places.of("referee");
        let command: Vec<_> =
            words.iter().map(|word| Template::parse(word, place)).collect::<Result<_>>()?;
        let input =
            config.input.as_ref().map(|path| Template::parse(path, config.places.of("input")));
        let seats = count_seats(&command).map_err(|cause| place.error(cause))?;
        for agent in &config.agents {
            if !agent.is_external() {
                return Err(agent.places.of("kind").error(format!(
                    "`{}` isn't an external program, so a referee can't run it; write exec:COMMAND",
                    agent.name
                )));
            }
            if let Some(key) = [("dir", agent.dir.is_some()), ("env", !agent.env.is_empty())]
                .iter()
                .find(|key| key.1)
            {
                let message = format!(
                    "the referee starts this agent, so `{}` can't apply; put it in the command",
                    key.0
                );
                return Err(agent.places.of(key.0).error(message));
            }
        }
        Ok(Self {
            command,
            input: input.transpose()?,
            seats,
            config: config.clone(),
            log: Log::default(),
        })
    }

    fn fill(&self, template: &Template, fixture: &Fixture) -> String {
        template.fill(|name| match name {
            "deal" => fixture.deal.to_string(),
            "seed" => seeds::referee(self.config.seed, fixture.deal).to_string(),
            _ => {
                let agent = seat_of(name).and_then(|seat| fixture.agents().nth(seat));
                agent
                    .map(|agent| command_line(&self.config.agents[agent].command))
                    .unwrap_or_default()
            }
        })
    }

    fn program(&self, fixture: &Fixture) -> Program {
        let words = self.command.iter().map(|word| self.fill(word, fixture)).collect();
        Program { words, folder: self.config.base.clone(), env: Default::default() }
    }

    /// The file that a game's referee reads.
    pub fn input(&self, fixture: &Fixture) -> Option<PathBuf> {
        self.input.as_ref().map(|path| self.config.base.join(self.fill(path, fixture)))
    }

    /// A game's command, ready to paste into a shell.
    pub fn command_line(&self, fixture: &Fixture) -> String {
        let mut line = command_line(self.program(fixture).words);
        if let Some(path) = &self.input {
            line += &format!(" < {}", command_line([self.fill(path, fixture)]));
        }
        match self.config.base.to_string_lossy().as_ref() {
            "" | "." => line,
            folder => format!("(cd {} && {line})", command_line([folder])),
        }
    }

    /// Runs the referee once, and returns its result with its standard error.
    fn attempt(
        &self,
        fixture: &Fixture,
        stop: &dyn Fn() -> bool,
    ) -> Result<(Report, Tail), Failure> {
        let early = |cause| Failure { cause, output: Default::default() };
        let open = |path: PathBuf| {
            File::open(&path)
                .map_err(|error| early(format!("can't read its input {}: {error}", path.display())))
        };
        let input = self.input(fixture).map(open).transpose()?.map_or(Input::Nothing, Input::File);
        let mut process = self
            .program(fixture)
            .start(input, Default::default())
            .map_err(|error| early(error.message))?;
        let (mut stdout, limit) = (Tail::default(), self.config.game_limit());
        let status = process.run_to_end(|bytes| stdout.push(bytes), &Deadline::new(limit, stop));
        let stderr = match status.is_some_and(|status| status.success()) {
            true => process.end(),
            false => process.end_thoroughly(),
        };
        let report = match status {
            None => {
                Err(format!("it ran past `game_limit` ({})", humantime::format_duration(limit)))
            }
            Some(status) if !status.success() => Err(format!("it failed ({status})")),
            Some(_) => Report::read(
                &stdout.text(),
                &stderr.text(),
                self.seats,
                self.config.lower_is_better,
            ),
        };
        match report {
            Ok(report) => Ok((report, stderr)),
            Err(cause) => Err(Failure { cause, output: [stdout, stderr] }),
        }
    }

    /// What is known of a forfeit, if the referee reported one.
    fn note(&self, fixture: &Fixture, report: &Report, stderr: &Tail) -> Option<String> {
        let forfeit = |(seat, cause): (usize, Cause)| {
            let name = &self.config.agents[fixture.agents().nth(seat)?].name;
            Some(format!("{name} forfeited by {}", cause.name()))
        };
        let forfeits = report.faults().filter_map(forfeit).reduce(|a, b| a + " and " + &b)?;
        Some(format!("{forfeits}, says the referee{}", stderr.last_words()))
    }

    fn describe(
        &self,
        fixture: &Fixture,
        Failure { cause, output: [stdout, stderr] }: &Failure,
        lines: usize,
    ) -> String {
        format!(
            "the referee gave no result for game {}: {cause}\n  command: {}{}{}",
            fixture.id,
            self.command_line(fixture),
            stdout.quoted("its standard output", lines),
            stderr.quoted("its standard error", lines),
        )
    }
}

/// The seats that a command has placeholders for.
fn count_seats(command: &[Template]) -> Result<usize, String> {
    let uses = |name: &str| command.iter().any(|word| word.uses(name));
    let names = ["first", "second"].into_iter().chain(SEAT_NAMES);
    let filled: Vec<_> = names.filter(|name| uses(name)).filter_map(seat_of).collect();
    let seats = filled.iter().max().map_or(0, |last| last + 1);
    let is_valid = if uses("agent") { seats == 0 } else { seats > usize::from(uses("first")) };
    let empty = (0..seats).find(|seat| !filled.contains(seat));
    match empty {
        None if is_valid => Ok(seats.max(1)),
        Some(seat) if !uses("second") => Err(format!(
            "the referee's command has {{seat{seats}}} but no {{seat{}}}; pass it every seat's agent",
            seat + 1
        )),
        _ => Err("the referee's command needs {first} and {second}, {seat1} to {seatN} for more seats, or {agent} alone for a solo game".into()),
    }
}

impl Arena for Referee {
    fn seats(&self) -> usize {
        self.seats
    }

    fn log_to(&self, folder: &Path) {
        self.log.attach(folder.join(LOG_NAME));
    }

    fn play(&self, fixture: &Fixture, _record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let stopped = || is_stopped(stop);
        let attempt = || self.attempt(fixture, &stopped);
        let outcome = attempt().or_else(|failure| if stopped() { Err(failure) } else { attempt() });
        // The signal that stops a run may have ended the referee's bots too.
        if stopped() {
            return Ok(None);
        }
        let (result, details) = match outcome {
            Ok((report, stderr)) => {
                let note = self.note(fixture, &report, &stderr);
                let (row, names) = report.into_row(fixture.result());
                (row, Details { metrics: Some(names), note, ..Details::default() })
            }
            Err(failure) => {
                self.log.write((self.describe(fixture, &failure, 200) + "\n\n").as_bytes());
                (
                    fixture.result(),
                    Details {
                        failure: Some(self.describe(fixture, &failure, 12)),
                        ..Details::default()
                    },
                )
            }
        };
        Ok(Some(Played { result, details: Some(Box::new(details)), ..Played::default() }))
    }
}
