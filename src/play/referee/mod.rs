//! The arena of a referee: a program that is started for each game, plays it and prints the result.

mod command;
pub mod features;
pub mod output;
pub mod outputs;
pub mod report;
pub mod retry;
mod solution;
pub mod template;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use self::command::RefereeCommand;
use self::outputs::Outputs;
use self::report::ExternalResult;
use self::retry::{AttemptError, ExternalArena, FailedAttempt, Retries};
use self::solution::SolutionOutput;
use super::{Arena, Played, seeds};
use crate::base::error::{Error, Result};
use crate::base::format::clip;
use crate::base::notice::GameNotice;
use crate::config::{Config, Entrant};
use crate::external::{Deadline, Program, ProgramInput, Tail};
use crate::model::schedule::Fixture;
use crate::model::{Cause, Objective};

/// After so many missing numbers in a row, no more input files are looked for.
const GAP_IN_INPUTS: u32 = 1000;

pub struct Referee {
    command: RefereeCommand,
    config: Config,
    retries: Retries,
    outputs: Outputs,
}

/// A program that has been run to its end.
struct Exited {
    /// Why it did not succeed.
    fault: Option<(Cause, String)>,
    stderr: Tail,
    time: Duration,
    was_suspended: bool,
}

impl Referee {
    pub fn new(words: &[String], config: &Config) -> Result<Self> {
        let command = RefereeCommand::parse(words, config)?;
        config.agents.iter().try_for_each(|agent| check_agent(agent, &command))?;
        if config.keep_outputs && command.seats > 1 {
            return Err(config.refusal("keep_outputs", "is for solo games"));
        }
        Ok(Self {
            command,
            config: config.clone(),
            retries: Retries::new(config),
            outputs: Outputs::default(),
        })
    }

    /// The file that a game's referee reads.
    pub fn input(&self, fixture: &Fixture) -> Option<PathBuf> {
        self.input_name(fixture).map(|path| self.config.base.join(path))
    }

    /// The same file's path from the config's folder.
    pub fn input_name(&self, fixture: &Fixture) -> Option<String> {
        self.command.input(fixture, &self.config)
    }

    /// How many deals there are up to the last that has an input file. None if they don't each have
    /// their own.
    pub fn count_inputs(&self) -> Option<u64> {
        let input = |deal| self.input(&Fixture { deal, ..Fixture::default() });
        (input(0)? != input(1)?).then_some(())?;
        let exists = |&deal: &u32| input(deal).is_some_and(|path| path.exists());
        let after = |count: u32| Some((count..count + GAP_IN_INPUTS).find(exists)? + 1);
        std::iter::successors(after(0), |&count| after(count)).last().map(u64::from)
    }

    /// Plays a game, and doesn't try again if that gives no result.
    pub fn play_once(&self, fixture: &Fixture, stop: &AtomicBool) -> Option<Played> {
        let report = self.attempt(fixture, false, &|| super::is_stopped(stop)).ok()?;
        let name = |seat: usize| &*self.config.agents[usize::from(fixture.agents[seat])].name;
        Some(report.into_played(fixture, name))
    }

    fn solo_agent(&self, fixture: &Fixture) -> &str {
        &self.config.agents[usize::from(fixture.agents[0])].name
    }

    fn open_input(&self, fixture: &Fixture) -> Result<ProgramInput, AttemptError> {
        Ok(self
            .input(fixture)
            .map_or(Ok(ProgramInput::Nothing), |path| ProgramInput::open(&path))?)
    }

    fn run(
        &self,
        program: &Program,
        input: ProgramInput,
        stdout: impl FnMut(&[u8]),
        stop: &dyn Fn() -> bool,
    ) -> Result<Exited, AttemptError> {
        let limit = self.config.game_limit();
        let began = Instant::now();
        let deadline = Deadline::new(limit, stop);
        let mut process = program.start(input, Default::default())?;
        let status = process.run_to_end(stdout, &deadline);
        let time = began.elapsed();
        let was_suspended = deadline.was_suspended();
        let fault = match status {
            None => {
                let limit = humantime::format_duration(limit);
                Some((Cause::Timeout, format!("it ran past `game_limit` ({limit})")))
            }
            Some(status) if status.success() => None,
            Some(status) => Some((Cause::Crash, format!("it failed ({status})"))),
        };
        let stderr = if fault.is_none() { process.end() } else { process.end_thoroughly() };
        Ok(Exited { fault, stderr, time, was_suspended })
    }

    /// Runs the referee itself. `answer` is the file that a solution wrote.
    fn judge(
        &self,
        fixture: &Fixture,
        answer: &Path,
        keeps_output: bool,
        stop: &dyn Fn() -> bool,
    ) -> Result<ExternalResult, AttemptError> {
        let program = self.command.program(fixture, answer, &self.config);
        let mut stdout = Tail::default();
        let Exited { fault, stderr, time, was_suspended } =
            self.run(&program, self.open_input(fixture)?, |bytes| stdout.push(bytes), stop)?;
        if keeps_output {
            self.outputs.keep(
                self.solo_agent(fixture),
                fixture.deal,
                stdout.text().as_bytes(),
                &stderr,
            )?;
        }
        let report = match fault {
            Some((cause, message)) => Err(AttemptError::Failure(FailedAttempt {
                message,
                cause: Some(cause),
                ..FailedAttempt::default()
            })),
            None => output::read(&stdout.text(), &stderr.text(), self.seats(), &self.config),
        };
        match report {
            // A referee that times its agents has charged them for the pause.
            Ok(report) if was_suspended && report.has_fault() => Err(AttemptError::Suspended),
            Err(AttemptError::Failure(_)) if was_suspended => Err(AttemptError::Suspended),
            Ok(mut report) => {
                let objective = Objective::new(self.seats(), None, self.config.scoring());
                report.is_wrong_answer =
                    self.seats() == 1 && objective.is_failure(report.scores[0]);
                // A scorer may give its reason on either stream.
                let printed = self.command.scores_answers().then(|| stdout.words_of("it printed"));
                report.remark = format!(
                    ", says the referee{}{}",
                    printed.unwrap_or_default(),
                    stderr.last_words()
                );
                report.wall_time = Some(time);
                report.notices.extend(self.seed_notice(fixture, &report));
                Ok(report)
            }
            Err(AttemptError::Failure(failure)) => {
                Err(AttemptError::Failure(FailedAttempt { stdout, stderr, ..failure }))
            }
            Err(error) => Err(error),
        }
    }

    /// A warning if the referee says that it played another seed than the deal's.
    fn seed_notice(&self, fixture: &Fixture, report: &ExternalResult) -> Option<GameNotice> {
        let printed = clip(report.seed.as_ref()?, 40);
        let given = seeds::referee(self.config.seed, fixture.deal).to_string();
        let knows_deal = self.command.uses("deal") || self.config.input.is_some();
        let given = match self.command.uses("seed") {
            true if printed.trim_start_matches('0') == given => return None,
            true => Some(given),
            false if knows_deal => return None,
            false => None,
        };
        Some(GameNotice::IgnoredSeed { game: fixture.id, printed, given })
    }
}

fn check_agent(agent: &Entrant, command: &RefereeCommand) -> Result<()> {
    if agent.is_engine() {
        let message = "the referee starts this engine, so write it as exec:COMMAND";
        return Err(agent.places.of("kind").error(message));
    }
    if !agent.is_external() {
        return Err(agent.places.of("kind").error(format!(
            "`{}` isn't an external program, so a referee can't run it; write exec:COMMAND",
            agent.name
        )));
    }
    for (key, is_given) in [("dir", agent.dir.is_some()), ("env", !agent.env.is_empty())] {
        if is_given && !command.scores_answers() {
            return Err(agent.places.of(key).error(format!(
                "the referee starts this agent, so `{key}` can't apply; put it in the command"
            )));
        }
    }
    Ok(())
}

impl ExternalArena for Referee {
    const ROLE: &str = "referee";

    fn attempt(
        &self,
        fixture: &Fixture,
        record: bool,
        stop: &dyn Fn() -> bool,
    ) -> Result<ExternalResult, AttemptError> {
        if !self.command.scores_answers() {
            return self.judge(fixture, Path::new(""), record, stop);
        }
        let SolutionOutput { file, time, forfeit, stderr } = self.solve(fixture, stop)?;
        if record {
            let answer = File::open(&file).map_err(|error| {
                AttemptError::Fatal(Error::io("read", &file, &error).to_string())
            })?;
            self.outputs.keep(self.solo_agent(fixture), fixture.deal, answer, &stderr)?;
        }
        let is_scored = forfeit.is_none();
        let mut report = forfeit.map_or_else(|| self.judge(fixture, &file, false, stop), Ok)?;
        if is_scored && (report.is_wrong_answer || report.has_fault()) {
            report.remark += &stderr.words_of("the solution said");
        }
        Ok(solution::timed(report, time))
    }

    fn command_line(&self, fixture: &Fixture) -> String {
        self.command.line(fixture, &self.config)
    }
}

impl Arena for Referee {
    fn seats(&self) -> usize {
        self.command.seats
    }

    /// A solution is started only if it seems not to exist, to learn whether and why it can't be.
    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        let program = Program::of(&self.config.agents[usize::from(fixture.agents[seat])]);
        if self.command.scores_answers() && program.file().is_none() {
            program
                .start(ProgramInput::Nothing, Default::default())
                .map_err(|error| error.message)?;
        }
        Ok(())
    }

    fn log_to(&self, folder: &Path) {
        self.retries.log_to(folder);
        if let Some(run_folder) = folder.parent().filter(|_| self.config.keep_outputs) {
            self.outputs.keep_in(run_folder);
        }
    }

    fn play(&self, fixture: &Fixture, _record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let mut played = self.retries.play(self, fixture, self.config.keep_outputs, stop)?;
        // Here, so that a game that crashed has its deal's features too.
        if let Some(Played { result, details: Some(details), .. }) = &mut played
            && let Some(names) = &mut details.metrics
        {
            let mut metrics: BTreeMap<_, _> =
                names.drain(..).zip(result.metrics.iter().copied()).collect();
            metrics.extend(
                self.config.features_of(fixture.deal).map(|(name, value)| (name.clone(), value)),
            );
            result.metrics = metrics.values().copied().collect();
            names.extend(metrics.into_keys());
        }
        Ok(played)
    }
}
