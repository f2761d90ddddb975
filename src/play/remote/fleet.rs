//! The workers of a job. They start at its first game, and serve each of its arenas in turn.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::link::{Launcher, LinkState, WorkerEvent, WorkerLink};
use super::message::{self, PlayedMessage, Serial, WorkerReply, WorkerRequest};
use crate::base::error::{Error, Result, bail};
use crate::base::format::clip;
use crate::base::open_files::{self, FileReservation};
use crate::base::paths::stays_inside;
use crate::base::threads::lock;
use crate::base::{files, interrupt, secrets};
use crate::external::{Log, ProcessTree};
use crate::model::WorkerTotals;

/// How long workers get to dismiss their bots and send the last of their logs.
const FAREWELL: Duration = Duration::from_secs(3);
const QUIET_START: Duration = Duration::from_secs(10);
/// How long after its loss a worker is started again.
const RESTART_AFTER: Duration = Duration::from_secs(10);
const PIPES_OF_A_WORKER: u64 = 3;
const NAMED_CAUSES: usize = 10;

pub struct WorkerPool {
    launchers: Vec<Launcher>,
    _room_for_pipes: FileReservation,
    warn: fn(&str),
    pub links: Vec<WorkerLink>,
    /// Of all the job's games, stored or not.
    pub totals: WorkerTotals,
    events: Option<(Sender<WorkerEvent>, Receiver<WorkerEvent>)>,
    /// Since when no worker has been at work.
    idle_since: Instant,
    /// Since when no worker has started, until that has been said.
    waiting: Option<Instant>,
    next_serial: Serial,
    arenas: BTreeMap<Serial, ArenaState>,
}

#[derive(Default)]
struct ArenaState {
    /// Whether some worker has started its agents.
    is_prepared: bool,
    log_folder: Option<PathBuf>,
    logs: BTreeMap<String, Log>,
}

/// A game that a worker has finished.
pub struct WorkerResult {
    pub worker: usize,
    pub game: Serial,
    pub time: Duration,
    pub played: PlayedMessage,
}

impl WorkerPool {
    /// `warn` tells the user of a worker that is lost while others go on.
    pub fn new(launchers: Vec<Launcher>, warn: fn(&str)) -> Result<Self> {
        let asked = launchers.len() as u64;
        let room = open_files::reserve(PIPES_OF_A_WORKER * asked);
        if room.lacking > 0 {
            bail!(
                "the limit on open files has room for only {} of the {asked} workers; use fewer, or \
                 allow more open files (ulimit -n)",
                asked - room.lacking.div_ceil(PIPES_OF_A_WORKER)
            );
        }
        let (links, arenas) = (Vec::new(), BTreeMap::new());
        Ok(Self {
            launchers,
            _room_for_pipes: room,
            warn,
            links,
            totals: WorkerTotals::default(),
            events: None,
            idle_since: Instant::now(),
            waiting: None,
            next_serial: 0,
            arenas,
        })
    }

    /// The first of so many new serials.
    pub fn serials(&mut self, count: usize) -> Serial {
        self.next_serial += count as Serial;
        self.next_serial - count as Serial
    }

    fn start(&mut self) {
        if self.events.is_none() {
            let (sender, events) = mpsc::channel();
            let launchers = std::mem::take(&mut self.launchers).into_iter().map(Arc::new);
            self.links = WorkerLink::start_all(0, launchers, &sender);
            self.idle_since = Instant::now();
            (self.events, self.waiting) = (Some((sender, events)), Some(Instant::now()));
        }
    }

    /// Waits up to `wait` for messages from the workers. Returns the finished games, and handles
    /// the rest itself.
    pub fn listen(&mut self, wait: Duration) -> Vec<WorkerResult> {
        let Some((_, events)) = &self.events else { return Vec::new() };
        let news: Vec<_> = events.recv_timeout(wait).into_iter().chain(events.try_iter()).collect();
        let answers = news.into_iter().filter_map(|event| self.hear(event)).collect();
        if self.at_work().next().is_some() {
            self.idle_since = Instant::now();
        }
        (0..self.links.len()).for_each(|worker| self.look_after(worker));
        if self.waiting.take_if(|since| since.elapsed() > QUIET_START).is_some() {
            (self.warn)("no worker has started yet; play begins when the first one does");
        }
        answers
    }

    pub fn at_work(&self) -> impl Iterator<Item = &WorkerLink> {
        self.links.iter().filter(|link| link.threads() > 0)
    }

    /// Gives up on a worker that is silent or never starts, and starts a lost one again.
    fn look_after(&mut self, worker: usize) {
        let link = &mut self.links[worker];
        if link.has_stalled() {
            self.lose(worker, "it has stopped answering");
        } else if link.state == LinkState::Starting
            && let Some(patience) = link.launcher.patience
            && self.idle_since.elapsed() > patience
        {
            let cause = format!(
                "it has not started within {}; if it waits in a queue, raise --worker-wait{}",
                humantime::format_duration(patience),
                lock(&link.words).last_words()
            );
            self.lose(worker, &cause);
        } else if link.restart.take_if(|time| *time < Instant::now()).is_some()
            && let Some((sender, _)) = &self.events
        {
            link.process = None;
            // It has a new number, so that nothing of the old one is taken for its own.
            let launcher = link.launcher.clone();
            self.links.extend(WorkerLink::start_all(self.links.len(), [launcher], sender));
        }
    }

    fn hear(&mut self, (worker, reply): WorkerEvent) -> Option<WorkerResult> {
        let link = &mut self.links[worker];
        match reply {
            _ if matches!(link.state, LinkState::Lost(_)) => {}
            WorkerReply::Hello { build, .. } if build != message::build() => {
                let own = message::build();
                self.lose(worker, &format!("its topseed is {build}, but this one is {own}"));
            }
            WorkerReply::Hello { cores, .. } => {
                link.state =
                    LinkState::Ready { threads: link.launcher.threads.unwrap_or(cores).max(1) };
                let folder = std::env::current_dir().unwrap_or_default();
                link.send(&WorkerRequest::Start { threads: link.threads(), folder });
                self.waiting = None;
            }
            WorkerReply::Loaded { arena } => link.loaded.extend(link.asked.get(&arena)),
            WorkerReply::Prepared { arena } => self.arenas.get_mut(&arena)?.is_prepared = true,
            WorkerReply::Unloaded { arena } => drop(link.loaded.remove(&arena)),
            WorkerReply::Pong => link.hear_pong(),
            WorkerReply::Failed(cause) => self.lose(worker, &cause),
            WorkerReply::Log { arena, name, bytes } => {
                self.arenas.get_mut(&arena)?.log(name, &bytes)
            }
            WorkerReply::Output { arena, name, bytes } => {
                if let Err(error) = self.arenas.get(&arena)?.keep_output(&name, &bytes) {
                    self.lose(worker, &error.to_string());
                }
            }
            WorkerReply::Played { game, micros, played } => {
                link.has_played = true;
                let time = Duration::from_micros(micros);
                return Some(WorkerResult { worker, game, time, played: *played });
            }
        }
        None
    }

    fn lose(&mut self, worker: usize, cause: &str) {
        let cause = clip(&secrets::scrub(cause), 2000);
        let link = &mut self.links[worker];
        link.hang_up();
        link.process.iter().for_each(ProcessTree::ask_to_end);
        let warning =
            format!("the worker `{}` was dropped, and others play its games: {cause}", link.name());
        link.state = LinkState::Lost(cause);
        // One that never got as far as a game would only fail again.
        link.restart = link.has_played.then(|| Instant::now() + RESTART_AFTER);
        if self.check_any_left().is_err() {
            self.links.iter_mut().for_each(|link| link.restart = None);
        } else if !interrupt::requested() {
            (self.warn)(&warning);
        }
    }

    /// Fails if no worker is running or still starting. The error says what happened to each.
    pub fn check_any_left(&self) -> Result<()> {
        let mut causes = Vec::new();
        for link in &self.links {
            let LinkState::Lost(cause) = &link.state else { return Ok(()) };
            causes.push(format!("  `{}`: {cause}", link.name()));
        }
        causes.truncate(NAMED_CAUSES);
        Err(Error::new(format!(
            "no worker is left to play; fix one of these:\n{}",
            causes.join("\n")
        )))
    }

    /// Asks the workers that have joined to load an arena.
    pub fn load(&mut self, arena: Serial, spec: &serde_json::Value) {
        self.start();
        self.arenas.entry(arena).or_default();
        for link in self.links.iter_mut().filter(|link| link.threads() > 0) {
            if link.asked.insert(arena) {
                link.send(&WorkerRequest::Load { arena, spec: spec.clone() });
            }
        }
    }

    pub fn is_prepared(&self, arena: Serial) -> bool {
        self.arenas.get(&arena).is_some_and(|state| state.is_prepared)
    }

    pub fn log_to(&mut self, arena: Serial, folder: &Path) {
        let state = self.arenas.entry(arena).or_default();
        state.logs.iter().for_each(|(name, log)| log.attach(folder.join(name)));
        state.log_folder = Some(folder.into());
    }

    /// Has the workers end an arena's programs, and waits for their final output.
    pub fn remove_arena(&mut self, arena: Serial, has_programs: bool) {
        for link in &mut self.links {
            if link.asked.remove(&arena) {
                link.send(&WorkerRequest::Unload { arena });
            }
        }
        let deadline = Instant::now() + FAREWELL;
        let is_loaded =
            |links: &[WorkerLink]| links.iter().any(|link| link.loaded.contains(&arena));
        while has_programs && is_loaded(&self.links) && Instant::now() < deadline {
            self.listen(Duration::from_millis(10));
        }
        self.arenas.remove(&arena);
    }
}

impl ArenaState {
    fn keep_output(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let run_folder =
            self.log_folder.as_deref().and_then(Path::parent).filter(|_| stays_inside(name));
        let Some(path) = run_folder.map(|folder| folder.join(name)) else { return Ok(()) };
        path.parent().map_or(Ok(()), files::create_folder)?;
        files::replace(&path, bytes)
    }

    fn log(&mut self, name: String, bytes: &[u8]) {
        if Path::new(&name).file_name() != Some(name.as_ref()) {
            return;
        }
        let log = self.logs.entry(name).or_insert_with_key(|name| {
            let log = Log::default();
            self.log_folder.iter().for_each(|folder| log.attach(folder.join(name)));
            log
        });
        log.write(bytes);
    }
}

impl Drop for WorkerPool {
    /// A worker that is at work ends by itself, and tidies up. The rest may still be in a queue.
    fn drop(&mut self) {
        self.links.iter_mut().for_each(WorkerLink::hang_up);
        let processes = |is_ready: bool| {
            let links = self.links.iter().filter(move |link| (link.threads() > 0) == is_ready);
            links.flat_map(|link| &link.process)
        };
        processes(false).for_each(ProcessTree::ask_to_end);
        let deadline = Instant::now() + FAREWELL;
        while processes(true).any(|it| it.status().is_none()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
        ProcessTree::end_gently(processes(true).chain(processes(false)));
    }
}
