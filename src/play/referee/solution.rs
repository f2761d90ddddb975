//! A solo game in two steps: the agent prints an answer, and the referee scores it.
//!
//! topseed starts the agent itself here, so it knows whose fault a crash or a timeout is.

use std::cell::Cell;
use std::io::{self, Write};
use std::time::Duration;

use smallvec::smallvec;
use tempfile::{NamedTempFile, TempPath};

use super::report::ExternalResult;
use super::retry::AttemptError;
use super::{Exited, Referee};
use crate::base::limits::ANSWER_BYTES;
use crate::external::{Program, Tail};
use crate::model::schedule::Fixture;
use crate::model::{Cause, Effort};

pub struct SolutionOutput {
    pub file: TempPath,
    pub time: Duration,
    pub stderr: Tail,
    /// The game's result, if there is nothing to score.
    pub forfeit: Option<ExternalResult>,
}

impl Referee {
    pub(super) fn solve(
        &self,
        fixture: &Fixture,
        stop: &dyn Fn() -> bool,
    ) -> Result<SolutionOutput, AttemptError> {
        let agent = &self.config.agents[usize::from(fixture.agents[0])];
        let mut file = NamedTempFile::with_prefix("topseed-answer-").map_err(unsaved)?;
        let bytes = Cell::new(0);
        let is_too_long = || bytes.get() > ANSWER_BYTES;
        let mut write_error = None;
        let save = |chunk: &[u8]| {
            bytes.set(bytes.get() + chunk.len());
            if !is_too_long() && write_error.is_none() {
                write_error = file.write_all(chunk).err();
            }
        };
        let stop = || stop() || is_too_long();
        let exited = self.run(&Program::of(agent), self.open_input(fixture)?, save, &stop)?;
        let Exited { mut fault, stderr, time, was_suspended } = exited;
        if let Some(error) = write_error {
            return Err(unsaved(error));
        }
        if was_suspended && fault.is_some() {
            return Err(AttemptError::Suspended);
        }
        if is_too_long() {
            fault = Some((Cause::Protocol, "it printed more than the limit of 100 MB".into()));
        }
        let forfeit =
            fault.map(|(cause, note)| ExternalResult::forfeit(cause, note + &stderr.last_words()));
        Ok(SolutionOutput { file: file.into_temp_path(), time, stderr, forfeit })
    }
}

/// The game's time is the solution's, and its answer counts as one move.
pub fn timed(report: ExternalResult, time: Duration) -> ExternalResult {
    let effort = Effort { moves: 1, nanos: time.as_nanos() as u64, work: 0 };
    ExternalResult { wall_time: Some(time), effort: smallvec![effort], ..report }
}

fn unsaved(error: io::Error) -> AttemptError {
    AttemptError::Fatal(format!(
        "can't keep the solution's answer in {}: {error}; make room there, or set TMPDIR",
        std::env::temp_dir().display()
    ))
}
