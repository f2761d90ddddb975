//! Playing a round on rayon's threads.
//!
//! The threads are never joined, so an agent that hangs can be abandoned. Each thread puts its
//! finished games in an outbox, which the driver empties every few milliseconds. So a fast game
//! causes no wake-up, and an endless one delays no finished game.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::iter::{ParallelBridge, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::DriverSettings;
use super::feed::{BacklogRoom, Batch, FixtureFeed};
use super::reorder::{PlacedResult, Reorder};
use crate::base::error::{Error, Result, bail};
use crate::base::threads::lock;
use crate::model::schedule::{Fixture, Round};
use crate::play::arena::GameBatch;
use crate::play::{Arena, GameQueue, NextGame, Played, Ticket};

const TICK: Duration = Duration::from_millis(4);
/// The wait after one in which no game ended. Waking up costs as much as a chess engine's move.
const IDLE_TICK: Duration = Duration::from_millis(20);
/// How long stopped games get to return.
const GRACE: Duration = Duration::from_millis(500);
/// The finished games that may wait for the sinks.
pub const BACKLOG: usize = 16_384;
/// The same where the order must hold: those games carry their moves, and may never be needed.
pub const ORDERED_BACKLOG: usize = 2_048;
/// Searches recurse, and users' may go deep.
const STACK_BYTES: usize = 16 << 20;

const PANICKED: &str =
    "the game's own code panicked, as shown above; `conformance::check` can help to find why";

pub struct GameThreads {
    threads: ThreadPool,
    arena: Arc<dyn Arena>,
    recorded_deals: u32,
}

/// A round that is being played. Dropping it stops the round.
pub struct RunningRound {
    workers: Arc<SharedRound>,
    signals: Receiver<PoolEvent>,
}

/// What the threads of a round share.
struct SharedRound {
    arena: Arc<dyn Arena>,
    has_games_in_flight: bool,
    recorded_deals: u32,
    room: BacklogRoom,
    stop: AtomicBool,
    outboxes: Vec<Outbox>,
}

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Outbox(Mutex<Vec<PlacedResult>>);

enum PoolEvent {
    BacklogFull,
    RoundOver,
}

/// Threads to play games on.
pub fn thread_pool(count: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(count)
        .thread_name(|index| format!("player {index}"))
        .stack_size(STACK_BYTES)
        // Without a handler, rayon aborts. The driver notices that the round's signals end.
        .panic_handler(drop)
        .build()
        .map_err(|error| {
            Error::new(format!("can't start {count} threads: {error}; lower --threads"))
        })
}

impl GameThreads {
    pub fn new(arena: Arc<dyn Arena>, settings: DriverSettings) -> Result<Self> {
        let threads = thread_pool(settings.threads.max(1))?;
        Ok(Self { threads, arena, recorded_deals: settings.recorded_deals })
    }

    pub fn start(&self, round: Round, needs_order: bool) -> RunningRound {
        let threads = self.threads.current_num_threads();
        let backlog = if needs_order { ORDERED_BACKLOG } else { BACKLOG };
        let workers = Arc::new(SharedRound {
            arena: self.arena.clone(),
            has_games_in_flight: self.arena.has_games_in_flight(),
            recorded_deals: self.recorded_deals,
            room: BacklogRoom::for_games(backlog + threads),
            stop: AtomicBool::new(false),
            outboxes: (0..threads).map(|_| Outbox::default()).collect(),
        });
        let (sender, signals) = mpsc::channel();
        let shared = workers.clone();
        self.threads.spawn(move || {
            shared.play_round(round, &sender);
            // The caller must be the last to hold the arena, whose end dismisses its bots.
            drop(shared);
            let _ = sender.send(PoolEvent::RoundOver);
        });
        RunningRound { workers, signals }
    }
}

impl SharedRound {
    fn play_round(&self, round: Round, signals: &Sender<PoolEvent>) {
        let wake_driver = || {
            let _ = signals.send(PoolEvent::BacklogFull);
        };
        if self.has_games_in_flight {
            return self.play_queues(round, &wake_driver);
        }
        let mut feed = FixtureFeed::new(round);
        let batches = std::iter::from_fn(|| feed.next_batch(&self.room, wake_driver));
        batches.par_bridge().for_each(|batch| self.play_batch(&batch));
    }

    fn play_queues(&self, round: Round, wake_driver: &(dyn Fn() + Sync)) {
        let games = &Mutex::new((0..).zip(round.fuse()));
        rayon::scope(|scope| {
            for Outbox(outbox) in &self.outboxes {
                let mut queue = ThreadQueue { workers: self, games, outbox, wake_driver };
                scope.spawn(move |_| {
                    let play = AssertUnwindSafe(|| self.arena.play_queue(&mut queue, &self.stop));
                    if let Err(panic) = panic::catch_unwind(play) {
                        // The other threads could wait for this one's games for ever.
                        self.room.close();
                        panic::resume_unwind(panic);
                    }
                });
            }
        });
    }

    fn play_batch(&self, batch: &Batch) {
        let outbox = &self.outboxes[rayon::current_thread_index().unwrap_or(0)].0;
        let mut place = batch.first;
        let play = AssertUnwindSafe(|| {
            let Self { arena, recorded_deals, stop, .. } = self;
            let games =
                GameBatch { fixtures: &batch.fixtures, recorded_deals: *recorded_deals, stop };
            arena.play_batch(games, &mut |game| {
                // Unlike `push`, this makes room first, and so copies the game only once.
                let finished = || PlacedResult { place, game: Ok(std::mem::take(game)) };
                lock(outbox).extend(std::iter::once_with(finished));
                place += 1;
                Ok(())
            })
        });
        // An error waits for its turn like a result, so it ends a run at the same game on any threads.
        if let Err(error) = panic::catch_unwind(play).unwrap_or_else(|_| bail!("{PANICKED}")) {
            lock(outbox).push(PlacedResult { place, game: Err(error) });
            self.room.close();
        }
    }
}

/// One thread's way to the games of a round.
struct ThreadQueue<'a, Games> {
    workers: &'a SharedRound,
    /// Each fixture with its place.
    games: &'a Mutex<Games>,
    outbox: &'a Mutex<Vec<PlacedResult>>,
    wake_driver: &'a (dyn Fn() + Sync),
}

impl<Games: Iterator<Item = (u64, Fixture)>> GameQueue for ThreadQueue<'_, Games> {
    fn next(&mut self, wait: bool) -> NextGame {
        let room = &self.workers.room;
        let has_room =
            if wait { room.take(1, self.wake_driver).map(|_| true) } else { room.try_take() };
        if has_room == Some(false) {
            return NextGame::NotYet;
        }
        let Some((place, fixture)) = has_room.and_then(|_| lock(self.games).next()) else {
            // Another thread may be waiting for this room, to learn the same.
            room.add(1);
            return NextGame::Over;
        };
        NextGame::Game(Ticket {
            place,
            record: fixture.deal < self.workers.recorded_deals,
            fixture,
        })
    }

    fn finish(&mut self, games: Vec<(Ticket, Result<Played>)>) {
        if games.iter().any(|(_, game)| game.is_err()) {
            self.workers.room.close();
        }
        let games =
            games.into_iter().map(|(ticket, game)| PlacedResult { place: ticket.place, game });
        lock(self.outbox).extend(games);
    }

    fn widen(&mut self, games: usize) {
        self.workers.room.add(games);
    }
}

impl RunningRound {
    /// Waits a moment, and says whether the round is over.
    pub fn wait(&self, is_idle: bool) -> Result<bool> {
        match self.signals.recv_timeout(if is_idle { IDLE_TICK } else { TICK }) {
            Ok(PoolEvent::RoundOver) => Ok(true),
            Ok(PoolEvent::BacklogFull) | Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => bail!("the scheduler panicked, as shown above"),
        }
    }

    pub fn collect(&self, reorder: &mut Reorder) {
        for outbox in &self.workers.outboxes {
            let mut games = lock(&outbox.0);
            if self.workers.has_games_in_flight {
                games.sort_by_key(|game| game.place);
            }
            let spare = Vec::with_capacity(2 * games.len());
            reorder.add(std::mem::replace(&mut *games, spare).into());
        }
    }

    /// Lets as many games start as have left the backlog.
    pub fn make_room(&self, games: usize) {
        self.workers.room.add(games);
    }
}

impl Drop for RunningRound {
    fn drop(&mut self) {
        self.workers.stop.store(true, Ordering::Relaxed);
        self.workers.room.close();
        let deadline = Instant::now() + GRACE;
        let left = || deadline.saturating_duration_since(Instant::now());
        while let Ok(PoolEvent::BacklogFull) = self.signals.recv_timeout(left()) {}
    }
}
