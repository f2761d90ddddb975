//! A running program that can hang, flood or die without harming its caller.

use std::io::{self, ErrorKind, Read};
use std::process::{ChildStderr, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::pipes::{Incoming, Outgoing};
use super::tree::ProcessTree;
use super::{Log, Tail};
use crate::base::interrupt;
use crate::base::limits::LINE_BYTES;
use crate::base::threads::lock;

/// How long a wait goes on before it looks at anything else.
const SLICE: Duration = Duration::from_millis(25);
/// How long a program gets to finish exiting, and its last words to arrive.
const SETTLING: Duration = Duration::from_millis(250);

/// When to give up waiting.
#[derive(Clone, Copy)]
pub struct Deadline<'a> {
    end: Instant,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> Deadline<'a> {
    pub fn new(limit: Duration, stop: &'a dyn Fn() -> bool) -> Self {
        Self { end: Instant::now() + limit, stop }
    }

    fn slice(&self) -> Result<Duration, Trouble> {
        let left = self.end.checked_duration_since(Instant::now()).ok_or(Trouble::Timeout)?;
        if (self.stop)() { Err(Trouble::Timeout) } else { Ok(left.min(SLICE)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Timeout,
    /// The program has exited, or closed the pipe.
    Gone,
    LineTooLong,
}

pub struct Process {
    tree: ProcessTree,
    input: Option<Outgoing>,
    output: Incoming,
    /// Output that has arrived, of which the first `taken` bytes have been handed out.
    arrived: Vec<u8>,
    taken: usize,
    errors: Arc<Mutex<Tail>>,
    drain: JoinHandle<()>,
}

impl Process {
    pub(super) fn new(command: Command, log: Arc<Log>) -> io::Result<Self> {
        let (tree, (input, output, stderr)) = ProcessTree::spawn(command, |child| {
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        })?;
        let (output, stderr) = output.zip(stderr).ok_or(ErrorKind::BrokenPipe)?;
        let errors = Arc::new(Mutex::new(Tail::default()));
        let tail = errors.clone();
        Ok(Self {
            tree,
            input: input.map(Outgoing::new).transpose()?,
            output: Incoming::new(output)?,
            arrived: Vec::new(),
            taken: 0,
            errors,
            drain: thread::Builder::new().spawn(move || drain(stderr, &tail, &log))?,
        })
    }

    pub fn send(&mut self, mut bytes: &[u8], deadline: Deadline) -> Result<(), Trouble> {
        let input = self.input.as_mut().ok_or(Trouble::Gone)?;
        while !bytes.is_empty() {
            bytes = &bytes[input.write(bytes, deadline.slice()?).ok_or(Trouble::Gone)?..];
        }
        Ok(())
    }

    /// The next line of output that isn't blank.
    pub fn line(&mut self, deadline: Deadline) -> Result<&[u8], Trouble> {
        let (mut searched, mut overdue) = (0, false);
        loop {
            self.skip_blanks();
            let end =
                memchr::memchr(b'\n', &self.arrived[searched..]).map(|place| searched + place);
            searched = self.arrived.len();
            match end {
                _ if end.unwrap_or(searched) > LINE_BYTES => return Err(Trouble::LineTooLong),
                Some(end) => {
                    self.taken = end + 1;
                    return Ok(self.arrived[..end].trim_ascii_end());
                }
                None if overdue => return Err(Trouble::Timeout),
                None => match self.receive(deadline) {
                    // One last look, since it may be this process that was held up.
                    Err(Trouble::Timeout) => {
                        self.output.read(&mut self.arrived, Duration::ZERO);
                        overdue = true;
                    }
                    received => received?,
                },
            }
        }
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

    fn receive(&mut self, deadline: Deadline) -> Result<(), Trouble> {
        let before = self.arrived.len();
        let mut open = self.output.read(&mut self.arrived, deadline.slice()?);
        // A descendant may hold the pipe open after the program itself has gone.
        if open && self.arrived.len() == before && self.tree.status().is_some() {
            self.output.read(&mut self.arrived, Duration::ZERO);
            open = self.arrived.len() > before;
        }
        if open { Ok(()) } else { Err(Trouble::Gone) }
    }

    /// Waits for the program to exit, keeping the end of its output. None if it outlasts `deadline`.
    pub fn run_out(&mut self, output: &mut Tail, deadline: Deadline) -> Option<ExitStatus> {
        while self.receive(deadline).is_ok() {
            output.push(&self.arrived);
            self.arrived.clear();
        }
        self.exit_status(deadline)
    }

    fn exit_status(&self, deadline: Deadline) -> Option<ExitStatus> {
        let mut pause = Duration::from_micros(20);
        loop {
            if let Some(status) = self.tree.status() {
                excuse_if_terminated(status);
                return Some(status);
            }
            thread::sleep(pause.min(deadline.slice().ok()?));
            pause = (pause * 2).min(SLICE);
        }
    }

    /// How the program ended, after [`Trouble::Gone`].
    pub fn how_it_went(&self) -> String {
        let status = self.exit_status(Deadline::new(SETTLING, &|| false));
        status.map_or("closed its input or output".into(), |status| format!("exited ({status})"))
    }

    /// Closes the program's input, which asks it to exit.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Gives a program whose input is closed until `deadline` ends to exit, and says whether it did.
    pub fn exits(&self, deadline: Deadline) -> bool {
        self.exit_status(deadline).is_some()
    }

    /// Ends the program and its descendants, and returns the end of its standard error.
    /// `thoroughly` looks for those that left its process group, too.
    pub fn end(self, thoroughly: bool) -> Tail {
        if thoroughly {
            self.tree.end_thoroughly()
        } else {
            self.tree.end()
        }
        let deadline = Instant::now() + SETTLING;
        while !self.drain.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(20));
        }
        if !self.drain.is_finished() {
            self.tree.end_thoroughly();
        }
        std::mem::take(&mut lock(&self.errors))
    }
}

/// Reads standard error as fast as it comes, so that a program never blocks on it.
fn drain(mut stderr: ChildStderr, tail: &Mutex<Tail>, log: &Log) {
    let mut chunk = [0; 1 << 15];
    while let Ok(count @ 1..) = stderr.read(&mut chunk) {
        lock(tail).push(&chunk[..count]);
        log.write(&chunk[..count]);
    }
}

/// A cluster signals every process of a job, and a child may hear first. Waiting for our own signal
/// keeps that from being recorded as its crash.
fn excuse_if_terminated(status: ExitStatus) {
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
