//! One request to a bot and its reply, with what went wrong put in words for the bot's author.

use std::time::Duration;

use topseed_agents::Cause;

use super::protocol::{DEBUG_PRINTS, Request, quote};
use super::{Deadline, Process, Tail, Trouble};

/// What a bot did wrong.
pub struct BotError {
    pub cause: Cause,
    pub message: String,
    /// Its standard error, once its process has been ended.
    pub errors: Tail,
}

impl BotError {
    pub fn new(cause: Cause, message: String) -> Self {
        Self { cause, message, errors: Tail::default() }
    }

    /// Ends the process that slipped, so that a late answer can't be taken for the next one.
    pub fn ending(self, process: Process) -> Self {
        Self { errors: process.end(true), ..self }
    }
}

/// Sends a request and returns the reply's line.
pub fn ask(
    process: &mut Process,
    request: &Request,
    limit: Duration,
    stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>, BotError> {
    let deadline = Deadline::new(limit, stop);
    let reply = process
        .send(&request.line(), deadline)
        .and_then(|()| process.line(deadline).map(Vec::from));
    reply.map_err(|trouble| match trouble {
        Trouble::Gone => {
            let went = process.how_it_went();
            let printed = match process.unread() {
                [] => String::new(),
                output => format!(", after printing {}", quote(output)),
            };
            BotError::new(Cause::Crash, format!("it {went} without answering{printed}"))
        }
        Trouble::LineTooLong => {
            BotError::new(Cause::Protocol, "it printed a line past the limit of 1 MB".into())
        }
        Trouble::Timeout => {
            let fix = match process.unread() {
                [] => "if it did print one, it must flush its output after each line".into(),
                late if late.contains(&b'\n') => "it answered just too late".into(),
                partial => {
                    format!("it printed {}, but a reply must end with a newline", quote(partial))
                }
            };
            BotError::new(
                Cause::Timeout,
                format!("no answer within {}; {fix}", humantime::format_duration(limit)),
            )
        }
    })
}

/// Refuses output that no request called for, which would be taken for the next reply.
pub fn expect_silence(process: &mut Process) -> Result<(), BotError> {
    match process.unread() {
        [] => Ok(()),
        extra => Err(BotError::new(
            Cause::Protocol,
            format!("it printed {} unasked; {DEBUG_PRINTS}", quote(extra)),
        )),
    }
}
