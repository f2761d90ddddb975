//! Playing many games on many threads, and handing the results back in order.
//!
//! Workers claim ids from a counter and leave results in their own outbox, which the calling thread
//! empties every few milliseconds. So a microsecond game wakes nobody, and an hour-long one holds
//! back no finished result.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use super::{Arena, Played};
use crate::base::error::{Error, Result, bail};
use crate::base::interrupt;
use crate::base::threads::lock;
use crate::model::schedule::Schedule;

const TICK: Duration = Duration::from_millis(4);
/// How long finished games wait for an earlier one, unless the order is strict.
const PATIENCE: Duration = Duration::from_millis(300);
/// How long a stopped worker gets to return. An agent that ignores the flag is left behind.
const GRACE: Duration = Duration::from_millis(500);
/// The results that may wait, in all outboxes or for their turn.
const BACKLOG: usize = 1 << 16;
/// Searches recurse, and users' may go deep.
const STACK_BYTES: usize = 16 << 20;

/// Which games to play, and how.
pub struct Job {
    pub arena: Arc<dyn Arena>,
    pub schedule: Arc<Schedule>,
    pub wanted: Box<dyn Fn(u64) -> bool + Send + Sync>,
    /// The moves of the deals below this are kept.
    pub recorded_deals: u32,
    pub threads: usize,
    /// Whether results must arrive in id order however long one game takes. A sequential test needs
    /// that; a store needs results soon, and sorts at the end.
    pub strict_order: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The sink had seen enough.
    Stopped,
    Interrupted,
}

struct Shared {
    job: Job,
    next: AtomicU64,
    stop: AtomicBool,
    outboxes: Vec<Outbox>,
    collector: Thread,
}

/// Aligned so that two workers never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Outbox(Mutex<Delivery>);

#[derive(Default)]
struct Delivery {
    games: Vec<Played>,
    /// The worker has nothing more to deliver below this id.
    reached: u64,
}

impl Outbox {
    fn open(&self) -> MutexGuard<'_, Delivery> {
        lock(&self.0)
    }
}

/// Plays the job. `sink` gets the finished games in batches, and an empty batch now and then.
pub fn play(
    job: Job,
    mut sink: impl FnMut(&mut [Played]) -> Result<ControlFlow<()>>,
) -> Result<Ending> {
    let _deferral = interrupt::defer();
    let threads = job.threads.min(job.schedule.games() as usize).max(1);
    let outboxes = (0..threads).map(|_| Outbox::default()).collect();
    let (next, stop, collector) = (AtomicU64::new(0), AtomicBool::new(false), thread::current());
    let shared = Arc::new(Shared { job, next, stop, outboxes, collector });
    let spawn = |index: usize| {
        let shared = shared.clone();
        let worker = thread::Builder::new().name(format!("worker {index}")).stack_size(STACK_BYTES);
        let failed =
            |error| Error::new(format!("can't start {threads} threads: {error}; lower --threads"));
        worker.spawn(move || shared.work(&shared.outboxes[index])).map_err(failed)
    };
    let workers = (0..threads).map(spawn).collect::<Result<Vec<_>>>();
    let ending = workers
        .as_ref()
        .map_err(Error::clone)
        .and_then(|workers| shared.collect(workers, &mut sink));
    shared.stop.store(true, Relaxed);
    let deadline = Instant::now() + GRACE;
    for worker in workers.into_iter().flatten() {
        while !worker.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(200));
        }
    }
    ending
}

impl Shared {
    fn work(&self, outbox: &Outbox) {
        let Job { arena, schedule, wanted, recorded_deals, .. } = &self.job;
        let (began, mut visited, mut claim) = (Instant::now(), 0u64, 1);
        while let first = self.next.fetch_add(claim, Relaxed)
            && first < schedule.games()
        {
            outbox.open().reached = first;
            for id in (first..schedule.games().min(first + claim)).filter(|&id| wanted(id)) {
                let fixture = schedule.fixture(id);
                let Some(played) = arena.play(&fixture, fixture.deal < *recorded_deals, &self.stop)
                else {
                    return;
                };
                let mut delivery = outbox.open();
                delivery.games.push(played);
                let backlog = delivery.games.len() * self.outboxes.len();
                drop(delivery);
                visited += 1;
                while backlog > BACKLOG
                    && !outbox.open().games.is_empty()
                    && !self.stop.load(Relaxed)
                {
                    thread::sleep(TICK);
                }
            }
            // Claim several at once only when whole deals have shown that every game is quick.
            if visited > 256.max(4 * schedule.games_per_deal()) {
                claim = (100_000 * u128::from(visited) / began.elapsed().as_nanos().max(1))
                    .clamp(1, 128) as u64;
            }
        }
        outbox.open().reached = u64::MAX;
        self.collector.unpark();
    }

    fn collect(
        &self,
        workers: &[JoinHandle<()>],
        sink: &mut impl FnMut(&mut [Played]) -> Result<ControlFlow<()>>,
    ) -> Result<Ending> {
        let (mut waiting, mut spare) = (Vec::<Played>::new(), Vec::new());
        // Every game that was waiting at `since` has an id below `newest`.
        let (mut since, mut newest) = (Instant::now(), 0);
        loop {
            let interrupted = interrupt::requested();
            let (mut reached, mut died) = (u64::MAX, false);
            for (outbox, worker) in self.outboxes.iter().zip(workers) {
                let ended = worker.is_finished();
                let mut delivery = outbox.open();
                died |= ended && delivery.reached != u64::MAX;
                reached = reached.min(delivery.reached);
                std::mem::swap(&mut delivery.games, &mut spare);
                drop(delivery);
                waiting.append(&mut spare);
            }
            waiting.sort_by_key(|played| played.row.id);
            let overdue =
                since.elapsed() > PATIENCE || waiting.len() > BACKLOG || interrupted || died;
            let ready = match overdue && !self.job.strict_order {
                true => waiting.len(),
                false => waiting.partition_point(|played| played.row.id < reached),
            };
            if waiting.get(ready).is_none_or(|played| played.row.id >= newest) {
                (since, newest) =
                    (Instant::now(), waiting.last().map_or(0, |played| played.row.id + 1));
            }
            if sink(&mut waiting[..ready])?.is_break() {
                return Ok(Ending::Stopped);
            }
            waiting.drain(..ready);
            if reached == u64::MAX {
                return Ok(Ending::Finished);
            } else if interrupted {
                return Ok(Ending::Interrupted);
            } else if died {
                bail!(
                    "the game's own code panicked, as shown above; `conformance::check` can help to find why"
                );
            }
            thread::park_timeout(TICK);
        }
    }
}
