//! A worker: it plays the games that another topseed sends to its standard input.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::Setup;
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::interrupt;
use crate::base::threads::{all_cores, lock};
use crate::config::RunSpec;
use crate::model::schedule::Fixture;
use crate::play::driver::PlayerThreads;
use crate::play::referee::outputs;
use crate::play::registry::Registry;
use crate::play::remote::message::{self, GameOrder, Serial, WorkerReply, WorkerRequest};
use crate::store::own_files::LOGS;

/// When a cluster kills a job, a bot may die first. So a fault is reported only by a worker that
/// has outlived it by this long.
const FAULT_DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(20);
/// How long games that were stopped get to return.
const GRACE: Duration = Duration::from_secs(1);

type Job = Box<dyn FnOnce() + Send>;

/// An arena that has been loaded.
struct LoadedArena {
    arena: Serial,
    /// It stands in for the run's folder.
    folder: PathBuf,
    setup: Setup,
    /// The agents that are known to start here.
    started: Mutex<BTreeSet<usize>>,
}

/// The logs of an arena's programs, and how much of each has been sent.
struct LogFolder {
    folder: TempDir,
    sent: BTreeMap<String, u64>,
}

#[derive(Clone)]
struct WorkerState {
    replies: Sender<WorkerReply>,
    arenas: Arc<Mutex<BTreeMap<Serial, Arc<LoadedArena>>>>,
    logs: Arc<Mutex<BTreeMap<Serial, LogFolder>>>,
}

/// Serves until its input ends, or a signal comes.
pub fn serve(registry: &Registry) -> Result<()> {
    let _deferral = interrupt::defer();
    let (replies, outbox) = mpsc::channel();
    thread::spawn(move || write_replies(&outbox));
    let shared = WorkerState { replies, arenas: Arc::default(), logs: Arc::default() };
    shared.reply(WorkerReply::Hello { build: message::build().into(), cores: all_cores() });
    let requests = read_requests();
    // Arenas come and go in order, on a thread that may take its time.
    let (chores, to_do) = mpsc::channel::<Job>();
    thread::spawn(move || to_do.iter().for_each(|chore| chore()));
    let mut players: Option<Sender<Job>> = None;
    let mut stop = Arc::new(AtomicBool::new(false));
    while !interrupt::requested() {
        let request = match requests.recv_timeout(TICK) {
            Ok(request) => request?,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let shared = shared.clone();
        match request {
            WorkerRequest::Start { threads, folder } => {
                // Without that folder, the launcher's choice stands, and the hashes judge it.
                let _ = std::env::set_current_dir(folder);
                players = Some(start_players(threads)?);
            }
            WorkerRequest::Load { arena, spec } => {
                let registry = registry.clone();
                let _ = chores.send(Box::new(move || {
                    shared.attempt(|| shared.load(&registry, arena, spec).map(Some));
                }));
            }
            WorkerRequest::Unload { arena } => {
                drop(chores.send(Box::new(move || shared.unload(arena))))
            }
            WorkerRequest::Prepare { arena, games } => {
                let _ =
                    chores.send(Box::new(move || shared.attempt(|| shared.prepare(arena, &games))));
            }
            WorkerRequest::Play { arena, games } => {
                let loaded = lock(&shared.arenas).get(&arena).map(Arc::downgrade);
                let Some((loaded, players)) = loaded.zip(players.as_ref()) else {
                    bail!("games came before their arena; leave `worker` to --worker and --slurm");
                };
                for game in games {
                    let (shared, loaded, stop) = (shared.clone(), loaded.clone(), stop.clone());
                    let play = move || shared.attempt(|| shared.play(&loaded, &game, &stop));
                    let _ = players.send(Box::new(play));
                }
            }
            WorkerRequest::Cancel => std::mem::take(&mut stop).store(true, Ordering::Relaxed),
            WorkerRequest::Ping => {
                shared.reply(WorkerReply::Pong);
                shared.send_logs();
            }
        }
    }
    stop.store(true, Ordering::Relaxed);
    lock(&shared.logs).clear();
    Ok(())
}

/// Starts threads that take jobs in the order that they are sent.
fn start_players(threads: usize) -> Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let jobs = Arc::new(Mutex::new(jobs));
    PlayerThreads::start(threads)?.broadcast(move |_| {
        std::iter::from_fn(|| lock(&jobs).recv().ok()).for_each(|job| job());
    });
    Ok(sender)
}

impl WorkerState {
    fn reply(&self, reply: WorkerReply) {
        let _ = self.replies.send(reply);
    }

    /// Replies with what comes of some work. Its error or its panic ends this worker's part.
    fn attempt(&self, work: impl FnOnce() -> Result<Option<WorkerReply>>) {
        match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(reply)) => reply.into_iter().for_each(|reply| self.reply(reply)),
            Ok(Err(error)) => self.reply(WorkerReply::Failed(error.to_string())),
            Err(_) => self.reply(WorkerReply::Failed("the game's own code panicked".into())),
        }
    }

    fn load(
        &self,
        registry: &Registry,
        arena: Serial,
        spec: serde_json::Value,
    ) -> Result<WorkerReply> {
        let wanted = RunSpec::from_json(spec)
            .map_err(|error| Error::new(format!("it can't read the config: {error}")))?;
        let mut config = wanted.to_config();
        // The job has built the working tree, and builds at once would spoil it on a shared disk.
        config
            .agents
            .iter_mut()
            .filter(|agent| agent.version.is_none())
            .for_each(|agent| agent.build.clear());
        let setup = Setup::new(registry, config)?;
        if let Some(difference) = setup.manifest.config.difference_from(&wanted) {
            bail!("it differs from this machine: {difference}");
        }
        let folder = files::temporary_folder()?;
        setup.arena.log_to(&folder.path().join(LOGS));
        let loaded =
            LoadedArena { arena, folder: folder.path().into(), setup, started: Mutex::default() };
        lock(&self.logs).insert(arena, LogFolder { folder, sent: BTreeMap::new() });
        lock(&self.arenas).insert(arena, Arc::new(loaded));
        Ok(WorkerReply::Loaded { arena })
    }

    fn prepare(&self, arena: Serial, games: &[GameOrder]) -> Result<Option<WorkerReply>> {
        let Some(loaded) = lock(&self.arenas).get(&arena).cloned() else { return Ok(None) };
        games.iter().try_for_each(|game| loaded.check_agents_start(&game.fixture()))?;
        Ok(Some(WorkerReply::Prepared { arena }))
    }

    fn play(
        &self,
        loaded: &Weak<LoadedArena>,
        order: &GameOrder,
        stop: &AtomicBool,
    ) -> Result<Option<WorkerReply>> {
        let Some(loaded) = loaded.upgrade().filter(|_| !stop.load(Ordering::Relaxed)) else {
            return Ok(None);
        };
        let fixture = order.fixture();
        loaded.check_agents_start(&fixture)?;
        let began = Instant::now();
        let Some(played) = loaded.setup.arena.play(&fixture, order.record, stop)? else {
            return Ok(None);
        };
        let micros = began.elapsed().as_micros() as u64;
        if loaded.setup.config().keep_outputs {
            self.send_outputs(&loaded, &fixture);
        }
        Ok(Some(WorkerReply::Played {
            game: order.serial,
            micros,
            played: Box::new(played.into()),
        }))
    }

    fn send_outputs(&self, LoadedArena { arena, setup, folder, .. }: &LoadedArena, game: &Fixture) {
        let agents = game.agents().map(|agent| &setup.config().agents[agent].name);
        for name in agents.flat_map(|agent| outputs::names(agent, game.deal)) {
            let path = folder.join(&name);
            let Ok(bytes) = fs::read(&path) else { continue };
            let _ = fs::remove_file(path);
            self.reply(WorkerReply::Output { arena: *arena, name, bytes });
        }
    }

    fn unload(&self, arena: Serial) {
        let loaded = lock(&self.arenas).remove(&arena);
        let deadline = Instant::now() + GRACE;
        // The last to hold an arena dismisses its bots, whose last words are to be sent.
        while loaded.as_ref().is_some_and(|it| Arc::strong_count(it) > 1)
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(1));
        }
        drop(loaded);
        self.send_logs();
        lock(&self.logs).remove(&arena);
        self.reply(WorkerReply::Unloaded { arena });
    }

    fn send_logs(&self) {
        for (&arena, LogFolder { folder, sent }) in lock(&self.logs).iter_mut() {
            for entry in fs::read_dir(folder.path().join(LOGS)).into_iter().flatten().flatten() {
                let name = entry.file_name().display().to_string();
                let length = sent.entry(name.clone()).or_default();
                let mut bytes = Vec::new();
                // A log is a convenience, so one that can't be read stops nothing.
                let _ = File::open(entry.path()).and_then(|mut file| {
                    file.seek(SeekFrom::Start(*length))?;
                    file.read_to_end(&mut bytes)
                });
                *length += bytes.len() as u64;
                if !bytes.is_empty() {
                    self.reply(WorkerReply::Log { arena, name, bytes });
                }
            }
        }
    }
}

impl LoadedArena {
    /// A bot that can't start here is this machine's fault, and must forfeit nothing.
    fn check_agents_start(&self, fixture: &Fixture) -> Result<()> {
        for (seat, agent) in fixture.agents().enumerate() {
            if !lock(&self.started).contains(&agent) {
                if let Err(reason) = self.setup.arena.prepare(fixture, seat) {
                    bail!(
                        "the bot `{}` can't play: {reason}",
                        self.setup.config().agents[agent].name
                    );
                }
                lock(&self.started).insert(agent);
            }
        }
        Ok(())
    }
}

fn read_requests() -> Receiver<Result<WorkerRequest>> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let garbled = |error| Error::new(format!("a worker was sent a garbled message: {error}"));
        let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
        let mut messages = lines.filter_map(|line| message::decode(&line));
        messages.try_for_each(|request| sender.send(request.map_err(garbled)).map_err(drop))
    });
    requests
}

fn write_replies(outbox: &Receiver<WorkerReply>) -> io::Result<()> {
    let mut delayed = VecDeque::new();
    loop {
        let mut text = String::new();
        for reply in outbox.recv_timeout(TICK).into_iter().chain(outbox.try_iter().take(4096)) {
            match &reply {
                WorkerReply::Played { played, .. } if played.has_fault() => {
                    delayed.push_back((Instant::now(), reply))
                }
                _ => text += &message::encode(&reply),
            }
        }
        while let Some((_, reply)) =
            delayed.pop_front_if(|(since, _)| since.elapsed() > FAULT_DELAY)
        {
            text += &message::encode(&reply);
        }
        // After a signal, a result may be of a bot that the same signal has ended.
        if interrupt::requested() {
            return Ok(());
        }
        io::stdout().write_all(text.as_bytes())?;
    }
}
