//! A child process. Its caller is protected from a hang, endless output or a crash.

use std::io::{self, ErrorKind, Read};
use std::process::{ChildStderr, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::deadline::SLICE;
use super::machine::Activity;
use super::pipes::{Incoming, Outgoing};
use super::tree::ProcessTree;
use super::{Deadline, Log, Tail};
use crate::base::interrupt;
use crate::base::limits::LINE_BYTES;
use crate::base::secrets;
use crate::base::threads::lock;
use crate::base::trace::FileTrace;

/// How long a program gets to finish exiting, and its last words to arrive.
const SETTLING: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipeError {
    Timeout,
    /// The program has exited, or closed the pipe.
    Closed,
    LineTooLong,
}

pub struct Process {
    tree: ProcessTree,
    input: Option<Outgoing>,
    output: Incoming,
    /// Output that has arrived, of which the first `taken` bytes have been handed out.
    arrived: Vec<u8>,
    taken: usize,
    has_answered: bool,
    stderr: Arc<Mutex<Tail>>,
    stderr_reader: JoinHandle<()>,
    pub(super) was_slow_to_start: bool,
    /// What it is told before its input is closed.
    pub farewell: &'static [u8],
    /// For a host, a hash of the `start` that it last answered.
    pub(super) last_start: Option<u64>,
}

impl Process {
    pub(super) fn new(
        command: Command,
        traces: &[Arc<FileTrace>],
        log: Arc<Log>,
    ) -> io::Result<Self> {
        let (tree, pipes) = ProcessTree::spawn(command, traces)?;
        let stdout = pipes.stdout.ok_or(ErrorKind::BrokenPipe)?;
        let stderr = pipes.stderr.ok_or(ErrorKind::BrokenPipe)?;
        let tail = Arc::new(Mutex::new(Tail::default()));
        Ok(Self {
            tree,
            input: pipes.stdin.map(Outgoing::new).transpose()?,
            output: Incoming::new(stdout)?,
            arrived: Vec::new(),
            taken: 0,
            has_answered: false,
            stderr: tail.clone(),
            stderr_reader: thread::Builder::new().spawn(move || drain(stderr, &tail, &log))?,
            was_slow_to_start: false,
            farewell: b"",
            last_start: None,
        })
    }

    pub fn send(&mut self, mut bytes: &[u8], deadline: &Deadline) -> Result<(), PipeError> {
        let input = self.input.as_mut().ok_or(PipeError::Closed)?;
        while !bytes.is_empty() {
            let wait = deadline.slice().ok_or(PipeError::Timeout)?;
            let written = input.write(bytes, wait).ok_or(PipeError::Closed)?;
            bytes = &bytes[written..];
        }
        Ok(())
    }

    /// Writes as many bytes as the pipe takes at once, and says how many. None once it has closed.
    pub fn send_some(&mut self, bytes: &[u8]) -> Option<usize> {
        if bytes.is_empty() { Some(0) } else { self.input.as_mut()?.write(bytes, Duration::ZERO) }
    }

    /// Whether [`line`](Self::line) would return without reading more.
    pub fn has_line(&self) -> bool {
        self.arrived[self.taken..].trim_ascii_start().contains(&b'\n')
    }

    /// The next line of output that isn't blank.
    pub fn line(&mut self, deadline: &Deadline) -> Result<&[u8], PipeError> {
        let mut searched = 0;
        let mut is_overdue = false;
        loop {
            self.skip_blanks();
            let newline = self.arrived[searched..].iter().position(|&byte| byte == b'\n');
            searched = newline.map_or(self.arrived.len(), |place| searched + place);
            if searched > LINE_BYTES {
                return Err(PipeError::LineTooLong);
            }
            if newline.is_some() {
                self.taken = searched + 1;
                self.has_answered = true;
                return Ok(self.arrived[..searched].trim_ascii_end());
            }
            if is_overdue {
                return Err(PipeError::Timeout);
            }
            match self.receive(deadline) {
                // One last look, since it may be this process that was held up.
                Err(PipeError::Timeout) => {
                    self.output.read(&mut self.arrived, Duration::ZERO);
                    is_overdue = true;
                }
                received => received?,
            }
        }
    }

    /// Whether any line has been taken from it yet.
    pub fn has_answered(&self) -> bool {
        self.has_answered
    }

    /// Output that has arrived and has not been taken as a line. It never waits.
    pub fn unread(&mut self) -> &[u8] {
        self.output.read(&mut self.arrived, Duration::ZERO);
        self.skip_blanks();
        &self.arrived
    }

    fn skip_blanks(&mut self) {
        let left = self.arrived[self.taken..].trim_ascii_start().len();
        self.arrived.drain(..self.arrived.len() - left);
        self.taken = 0;
    }

    fn receive(&mut self, deadline: &Deadline) -> Result<(), PipeError> {
        let before = self.arrived.len();
        let wait = deadline.slice().ok_or(PipeError::Timeout)?;
        let mut is_open = self.output.read(&mut self.arrived, wait);
        // A descendant may hold the pipe open after the program itself has gone.
        if is_open && self.arrived.len() == before && self.tree.status().is_some() {
            self.output.read(&mut self.arrived, Duration::ZERO);
            is_open = self.arrived.len() > before;
        }
        if is_open { Ok(()) } else { Err(PipeError::Closed) }
    }

    /// Passes all output to `sink`, and waits for the exit. None if the deadline passes first.
    pub fn run_to_end(
        &mut self,
        mut sink: impl FnMut(&[u8]),
        deadline: &Deadline,
    ) -> Option<ExitStatus> {
        while self.receive(deadline).is_ok() {
            sink(&self.arrived);
            self.arrived.clear();
        }
        self.exit_status(deadline)
    }

    fn exit_status(&self, deadline: &Deadline) -> Option<ExitStatus> {
        let mut pause = Duration::from_micros(20);
        loop {
            if let Some(status) = self.tree.status() {
                await_own_signal(status);
                return Some(status);
            }
            thread::sleep(pause.min(deadline.slice()?));
            pause = (pause * 2).min(SLICE);
        }
    }

    /// How the program ended, after [`PipeError::Closed`].
    pub fn how_it_ended(&self) -> String {
        match self.exit_status(&Deadline::new(SETTLING, &|| false)) {
            Some(status) => format!("exited ({status})"),
            None => "closed its input or output".into(),
        }
    }

    /// Whether it is known to be computing, and not waiting for something.
    pub fn is_busy(&self) -> bool {
        self.tree.is_busy()
    }

    /// Waits until the program prints something or goes idle, and returns what it is doing then.
    pub(super) fn settle(&mut self, deadline: &Deadline) -> Activity {
        let mut pause = Duration::from_micros(10);
        loop {
            let activity = self.tree.activity();
            match deadline.slice() {
                Some(left) if activity == Activity::Working && self.unread().is_empty() => {
                    thread::sleep(pause.min(left));
                }
                _ => return activity,
            }
            pause = (pause * 2).min(SLICE / 10);
        }
    }

    /// Closes the program's input, which asks it to exit.
    pub fn close_input(&mut self) {
        if let Some(mut input) = self.input.take().filter(|_| !self.farewell.is_empty()) {
            input.write(self.farewell, Duration::ZERO);
        }
    }

    /// Whether the program exits before the deadline.
    pub fn exits(&self, deadline: &Deadline) -> bool {
        self.exit_status(deadline).is_some()
    }

    /// Like [`end`](Self::end), but always looks for descendants that left the process group.
    pub fn end_thoroughly(self) -> Tail {
        self.tree.end_thoroughly();
        self.end()
    }

    /// Ends the program and its descendants, and returns the end of its standard error.
    pub fn end(self) -> Tail {
        self.tree.end();
        let deadline = Instant::now() + SETTLING;
        while !self.stderr_reader.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(20));
        }
        if !self.stderr_reader.is_finished() {
            self.tree.end_thoroughly();
        }
        std::mem::take(&mut lock(&self.stderr))
    }
}

/// Reads standard error as fast as it comes, so that a program never blocks on it.
fn drain(mut stderr: ChildStderr, tail: &Mutex<Tail>, log: &Log) {
    let mut chunk = [0; 1 << 15];
    let mut unlogged = Vec::new();
    while let Ok(count @ 1..) = stderr.read(&mut chunk) {
        lock(tail).push(&chunk[..count]);
        // The log can take out a secret only if it comes in one piece.
        unlogged = secrets::scrub_bytes(&[&unlogged, &chunk[..count]].concat());
        let whole = unlogged.len() - secrets::unfinished(&unlogged);
        log.write(unlogged.drain(..whole).as_slice());
    }
    log.write(&unlogged);
}

/// A cluster signals every process of a job, and a child may hear first. Waiting for our own signal
/// keeps that from being recorded as its crash.
fn await_own_signal(status: ExitStatus) {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    // SIGINT and SIGTERM, directly or as a shell reports them.
    if matches!(signal, Some(2 | 15)) || matches!(status.code(), Some(130 | 143)) {
        let deadline = Instant::now() + SETTLING;
        while !interrupt::requested() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
    }
}
