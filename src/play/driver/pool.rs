//! Playing a round on rayon's threads.
//!
//! The threads are never joined, so an agent that hangs can be abandoned. Each thread puts its
//! finished games in an outbox, which the driver empties every few milliseconds, or sooner if
//! thousands are waiting. So a fast game causes no wake-up of its own, and an endless one delays no
//! finished game.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::feed::{BacklogRoom, Batch, FixtureFeed};
use super::reorder::{PlacedResult, Reorder};
use super::{DriverSettings, PlayerThreads};
use crate::base::error::{Result, bail};
use crate::base::threads::lock;
use crate::model::schedule::Round;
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

const PANICKED: &str =
    "the game's own code panicked, as shown above; `conformance::check` can help to find why";

pub struct GameThreads {
    players: PlayerThreads,
    threads: usize,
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
    feed: Mutex<FixtureFeed>,
    room: BacklogRoom,
    stop: AtomicBool,
    outboxes: Vec<Outbox>,
}

/// What the threads hold while they play. The round is over once no sender is left.
#[derive(Clone)]
struct Players {
    /// Dropped first: the caller must be the last to hold the arena, whose end dismisses its bots.
    round: Arc<SharedRound>,
    signals: Sender<PoolEvent>,
}

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Outbox(Mutex<Vec<PlacedResult>>);

enum PoolEvent {
    GamesWaiting,
    /// Outside of any game.
    Panicked,
}

impl GameThreads {
    pub fn new(arena: Arc<dyn Arena>, settings: DriverSettings) -> Result<Self> {
        let threads = settings.threads.max(1);
        let players = PlayerThreads::start(threads)?;
        Ok(Self { players, threads, arena, recorded_deals: settings.recorded_deals })
    }

    pub fn start(&self, round: Round, needs_order: bool) -> RunningRound {
        let backlog = if needs_order { ORDERED_BACKLOG } else { BACKLOG };
        let workers = Arc::new(SharedRound {
            arena: self.arena.clone(),
            has_games_in_flight: self.arena.has_games_in_flight(),
            recorded_deals: self.recorded_deals,
            feed: Mutex::new(FixtureFeed::new(round)),
            room: BacklogRoom::for_games(backlog + self.threads),
            stop: AtomicBool::new(false),
            outboxes: (0..self.threads).map(|_| Outbox::default()).collect(),
        });
        let (sender, signals) = mpsc::channel();
        let players = Players { round: workers.clone(), signals: sender };
        self.players.broadcast(move |thread| players.play(thread));
        RunningRound { workers, signals }
    }
}

impl Players {
    /// One thread's part of the round.
    fn play(&self, thread: usize) {
        let Self { round, signals } = self;
        let outbox = &round.outboxes[thread].0;
        let wake_driver = &|| _ = signals.send(PoolEvent::GamesWaiting);
        let play = AssertUnwindSafe(|| {
            if round.has_games_in_flight {
                let mut queue = ThreadQueue { workers: round, outbox, wake_driver };
                return round.arena.play_queue(&mut queue, &round.stop);
            }
            let next_batch = || lock(&round.feed).next_batch(&round.room, wake_driver);
            std::iter::from_fn(next_batch).for_each(|batch| round.play_batch(&batch, outbox));
        });
        if panic::catch_unwind(play).is_err() {
            round.room.close();
            let _ = signals.send(PoolEvent::Panicked);
        }
    }
}

impl SharedRound {
    fn play_batch(&self, batch: &Batch, outbox: &Mutex<Vec<PlacedResult>>) {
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
struct ThreadQueue<'a> {
    workers: &'a SharedRound,
    outbox: &'a Mutex<Vec<PlacedResult>>,
    wake_driver: &'a dyn Fn(),
}

impl GameQueue for ThreadQueue<'_> {
    fn next(&mut self, wait: bool) -> NextGame {
        let room = &self.workers.room;
        let has_room =
            if wait { room.take(1, self.wake_driver).map(|_| true) } else { room.try_take() };
        if has_room == Some(false) {
            return NextGame::NotYet;
        }
        let Some((place, fixture)) = has_room.and_then(|_| lock(&self.workers.feed).next_game())
        else {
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
            Err(RecvTimeoutError::Disconnected) => Ok(true),
            Ok(PoolEvent::GamesWaiting) | Err(RecvTimeoutError::Timeout) => Ok(false),
            Ok(PoolEvent::Panicked) => bail!("the scheduler panicked, as shown above"),
        }
    }

    pub fn collect(&self, reorder: &mut Reorder) {
        for outbox in &self.workers.outboxes {
            let mut games = lock(&outbox.0);
            if self.workers.has_games_in_flight {
                games.sort_by_key(|game| game.place);
            }
            reorder.take_from(&mut games);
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
        while self.signals.recv_timeout(left()).is_ok() {}
    }
}
