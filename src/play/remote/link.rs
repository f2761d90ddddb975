//! One worker, as its job sees it: a launcher's process, and threads that carry the messages.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::message::{self, Serial, WorkerReply, WorkerRequest};
use crate::base::limits::MEGABYTE;
use crate::base::threads::lock;
use crate::external::{Pipes, ProcessTree, Tail};

const PING_EVERY: Duration = Duration::from_secs(1);
/// Pings are counted in place of seconds, so that a pause of this machine loses no worker.
const MOST_UNANSWERED_PINGS: u32 = 15;
/// The longest message holds a file, which JSON makes four times as long.
const LONGEST_LINE: u64 = 512 * MEGABYTE as u64;
const THREAD_STACK: usize = 256 << 10;
/// How long a launcher's last words may take to follow the end of its output.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// A command that starts a worker, and what reports call that worker.
pub struct Launcher {
    pub name: String,
    pub command: Command,
    /// None for one on each of its cores.
    pub threads: Option<usize>,
    /// How long to wait for it while no worker is running. None for one that waits in a queue.
    pub patience: Option<Duration>,
}

impl Launcher {
    /// A copy of the command, since starting one uses it up.
    fn command(&self) -> Command {
        let mut command = Command::new(self.command.get_program());
        command.args(self.command.get_args());
        for (name, value) in self.command.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

/// A worker's number, and a message from it. The end of its output counts as a failure.
pub type WorkerEvent = (usize, WorkerReply);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkState {
    /// It may be waiting in a queue.
    Starting,
    Ready {
        threads: usize,
    },
    /// With the cause.
    Lost(String),
}

pub struct WorkerLink {
    pub launcher: Arc<Launcher>,
    pub state: LinkState,
    pub has_played: bool,
    /// When a worker is to be started in place of this lost one.
    pub restart: Option<Instant>,
    /// What the launcher has printed, apart from messages.
    pub words: Arc<Mutex<Tail>>,
    /// The arenas that it has been asked to load, and those that it has loaded.
    pub asked: BTreeSet<Serial>,
    pub loaded: BTreeSet<Serial>,
    /// The shortest time that a ping has taken.
    pub round_trip: Option<Duration>,
    pub process: Option<ProcessTree>,
    requests: Option<Sender<String>>,
    pinged: Option<Instant>,
    unanswered_pings: u32,
}

impl WorkerLink {
    /// Starts workers, numbered from `first`. All processes start before any thread, since each
    /// thread makes the next fork slower.
    pub fn start_all(
        first: usize,
        launchers: impl IntoIterator<Item = Arc<Launcher>>,
        events: &Sender<WorkerEvent>,
    ) -> Vec<Self> {
        let mut links = Vec::from_iter(launchers.into_iter().map(Self::new));
        let pipes = Vec::from_iter(links.iter_mut().map(Self::launch));
        for ((link, pipes), number) in links.iter_mut().zip(pipes).zip(first..) {
            if let Err(error) = pipes.and_then(|pipes| link.connect(number, pipes, events.clone()))
            {
                let program = link.launcher.command.get_program().display();
                let cause = format!("can't run {program}: {error}");
                let _ = events.send((number, WorkerReply::Failed(cause)));
            }
        }
        links
    }

    fn new(launcher: Arc<Launcher>) -> Self {
        Self {
            launcher,
            state: LinkState::Starting,
            has_played: false,
            restart: None,
            words: Arc::default(),
            asked: BTreeSet::new(),
            loaded: BTreeSet::new(),
            round_trip: None,
            process: None,
            requests: None,
            pinged: None,
            unanswered_pings: 0,
        }
    }

    fn launch(&mut self) -> std::io::Result<Pipes> {
        let mut command = self.launcher.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (process, pipes) = ProcessTree::spawn_launcher(command)?;
        self.process = Some(process);
        Ok(pipes)
    }

    fn connect(
        &mut self,
        number: usize,
        pipes: Pipes,
        events: Sender<WorkerEvent>,
    ) -> std::io::Result<()> {
        let ((mut input, output), mut errors) = pipes
            .stdin
            .zip(pipes.stdout)
            .zip(pipes.stderr)
            .ok_or(std::io::ErrorKind::BrokenPipe)?;
        let small = || thread::Builder::new().stack_size(THREAD_STACK);
        // A worker that has stalled must not hold up the others, so each has a thread that writes.
        let (requests, lines) = mpsc::channel::<String>();
        self.requests = Some(requests);
        small()
            .spawn(move || lines.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        let words = self.words.clone();
        let shared = words.clone();
        let listener = small().spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = errors.read(&mut chunk) {
                lock(&shared).push(&chunk[..count]);
            }
        })?;
        small().spawn(move || {
            let cause = pass_on(output, &words, |reply| drop(events.send((number, reply))));
            let deadline = Instant::now() + LAST_WORDS;
            while !listener.is_finished() && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(1));
            }
            let _ = events.send((
                number,
                WorkerReply::Failed(format!("{cause}{}", lock(&words).last_words())),
            ));
        })?;
        Ok(())
    }

    pub fn send(&self, request: &WorkerRequest) {
        if let Some(requests) = &self.requests {
            // If the launcher has gone, its reader says so.
            let _ = requests.send(message::encode(request));
        }
    }

    pub fn name(&self) -> &str {
        &self.launcher.name
    }

    pub fn threads(&self) -> usize {
        if let LinkState::Ready { threads } = self.state { threads } else { 0 }
    }

    /// Pings a ready worker if that is due, and says whether it has been silent for too long.
    pub fn has_stalled(&mut self) -> bool {
        if self.threads() > 0 && self.pinged.is_none_or(|time| time.elapsed() > PING_EVERY) {
            self.pinged = Some(Instant::now());
            self.unanswered_pings += 1;
            self.send(&WorkerRequest::Ping);
        }
        self.unanswered_pings > MOST_UNANSWERED_PINGS
    }

    pub fn hear_pong(&mut self) {
        if let Some(time) = self.pinged.filter(|_| self.unanswered_pings == 1) {
            self.round_trip = Some(time.elapsed().min(self.round_trip.unwrap_or(Duration::MAX)));
        }
        self.unanswered_pings = 0;
    }

    /// Closes the worker's input, which ends it.
    pub fn hang_up(&mut self) {
        self.requests = None;
        self.unanswered_pings = 0;
        self.asked.clear();
        self.loaded.clear();
    }
}

/// Hands on each message, keeps other lines among the launcher's words, and says why that ended.
fn pass_on(output: impl Read, words: &Mutex<Tail>, take: impl Fn(WorkerReply)) -> String {
    let mut output = BufReader::with_capacity(1 << 16, output);
    let mut line = Vec::new();
    while let Ok(1..) = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
        match message::decode(&line) {
            None => lock(words).push(&line),
            Some(Ok(reply)) => take(reply),
            Some(Err(_)) if !line.ends_with(b"\n") => break,
            Some(Err(error)) => return format!("it sent a garbled message ({error})"),
        }
        line.clear();
    }
    "it has ended".into()
}
