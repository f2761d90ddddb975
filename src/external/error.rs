//! Errors from an external program, and whether the program or the machine caused them.

use topseed_agents::{Cause, Fault};

use super::{Process, StartError, Tail};

/// Why a bot, an engine or a host gave no usable answer.
pub struct BotError {
    pub cause: Cause,
    pub message: String,
    /// The end of its standard error, once its process has been ended.
    pub stderr: Tail,
    /// Set if topseed couldn't start the program at all.
    pub start_error: Option<StartError>,
}

impl BotError {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), stderr: Tail::default(), start_error: None }
    }

    pub fn protocol(message: impl Into<String>) -> Self {
        Self::new(Cause::Protocol, message)
    }

    /// Ends the process that failed, so that its late reply can't be read as the next one.
    pub fn ending(self, process: Process) -> Self {
        Self { stderr: process.end_thoroughly(), ..self }
    }

    /// Whether the machine ran out of descriptors, processes or memory.
    pub fn is_shortage(&self) -> bool {
        self.start_error.as_ref().is_some_and(|error| error.is_shortage)
    }

    /// The message, with standard error below it.
    pub fn in_full(&self) -> String {
        format!("{}{}", self.message, self.stderr.quoted("its standard error", 20))
    }
}

impl From<StartError> for BotError {
    fn from(error: StartError) -> Self {
        let message = error.message.clone();
        Self { start_error: Some(error), ..Self::new(Cause::Crash, message) }
    }
}

impl From<BotError> for Fault {
    fn from(error: BotError) -> Self {
        let mut fault = error.cause.fault(error.message + &error.stderr.last_words());
        fault.is_machine_failure = error.start_error.is_some();
        fault
    }
}
