//! Sending a request to a program and reading its reply, with error messages for the program's
//! author.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use topseed_agents::Cause;

use super::protocol::{DEBUG_PRINTS, quote};
use super::{BotError, Deadline, PipeError, Process, machine};
use crate::base::threads::all_cores;

/// How many programs owe a reply at this moment.
static THINKING: AtomicUsize = AtomicUsize::new(0);

/// Sends `request`, which ends in a newline, and returns the next line that isn't blank.
pub fn ask(
    process: &mut Process,
    request: &[u8],
    deadline: &Deadline,
) -> Result<Vec<u8>, BotError> {
    ask_until(process, request, deadline, |line| Some(line.to_vec()))
}

/// Sends `request`, and passes the lines that follow to `read` until it finds the reply in one.
pub fn ask_until<T>(
    process: &mut Process,
    request: &[u8],
    deadline: &Deadline,
    read: impl FnMut(&[u8]) -> Option<T>,
) -> Result<T, BotError> {
    let others_before = THINKING.fetch_add(1, Ordering::Relaxed);
    let reply = converse(process, request, deadline, read);
    let thinking = THINKING.fetch_sub(1, Ordering::Relaxed).max(others_before + 1);
    reply.map_err(|error| match error {
        PipeError::Closed => crash(process),
        PipeError::LineTooLong => BotError::protocol("it printed a line past the limit of 1 MB"),
        PipeError::Timeout => timeout(process, deadline, thinking),
    })
}

fn converse<T>(
    process: &mut Process,
    request: &[u8],
    deadline: &Deadline,
    mut read: impl FnMut(&[u8]) -> Option<T>,
) -> Result<T, PipeError> {
    process.send(request, deadline)?;
    let mut bytes_overdue = 0;
    // A reply that arrived in time may stand behind other lines, but a flood of them must end.
    while bytes_overdue < 1 << 16 {
        let line = process.line(deadline)?;
        if let Some(reply) = read(line) {
            return Ok(reply);
        }
        if deadline.slice().is_none() {
            bytes_overdue += line.len();
        }
    }
    Err(PipeError::Timeout)
}

fn crash(process: &mut Process) -> BotError {
    let ending = process.how_it_ended();
    let printed = match process.unread() {
        [] => String::new(),
        output => format!(", after printing {}", quote(output)),
    };
    BotError::new(Cause::Crash, format!("it {ending} without answering{printed}"))
}

fn timeout(process: &mut Process, deadline: &Deadline, thinking: usize) -> BotError {
    let is_busy = process.is_busy();
    let symptom = match process.unread() {
        late if late.contains(&b'\n') => "it answered just too late".into(),
        [] if is_busy => "it was still thinking".into(),
        [] if deadline.is_clock => "it was waiting, not computing".into(),
        [] => "if it did print one, it must flush its output after each line".into(),
        partial => format!("it printed {}, but a reply must end with a newline", quote(partial)),
    };
    // Other jobs can only have held up a program that wanted a core.
    let rivals = if is_busy { thinking.max(machine::busy_threads()) } else { thinking };
    let crowding = crowding(rivals, thinking, all_cores());
    // What is left on a clock is no round number.
    let limit = match deadline.limit().as_millis() {
        0 => deadline.limit(),
        whole => Duration::from_millis(whole as u64),
    };
    let limit = humantime::format_duration(limit);
    BotError::new(Cause::Timeout, format!("no answer within {limit}; {crowding}{symptom}"))
}

/// `own` of the `programs` are this run's.
fn crowding(programs: usize, own: usize, cores: usize) -> String {
    if programs <= cores {
        return String::new();
    }
    let cores = crate::base::format::plural(cores as u64, "core");
    let fix = if own > 1 { "try fewer --threads" } else { "stop the machine's other jobs" };
    format!("{programs} programs were sharing {cores}, so {fix}; ")
}

/// Fails if the program has printed anything unasked, which would be read as its next reply.
pub fn expect_silence(process: &mut Process) -> Result<(), BotError> {
    match process.unread() {
        [] => Ok(()),
        extra => {
            Err(BotError::protocol(format!("it printed {} unasked; {DEBUG_PRINTS}", quote(extra))))
        }
    }
}
