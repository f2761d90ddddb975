//! Handing a round's fixtures to the threads, in batches, and never too far ahead of the sinks.

use std::iter::Fuse;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::threads::lock;
use crate::model::schedule::{Fixture, Round};

/// A batch is about this long to play: microsecond games would else queue for their fixtures.
const BATCH_TIME: Duration = Duration::from_micros(100);
const LARGEST_BATCH: u128 = 128;
/// Until so many games and deals have shown that every game is quick, a batch is one game.
const TELLING_GAMES: u64 = 256;
const TELLING_DEALS: u32 = 4;

/// Consecutive fixtures of a round, from the index `first`.
pub struct Batch {
    pub first: u64,
    pub fixtures: Vec<Fixture>,
}

/// How many more games may start. It limits the results that wait behind a slow game.
pub struct BacklogRoom {
    /// None once no more are to start.
    games: Mutex<Option<usize>>,
    /// The driver is woken each time that the room has shrunk by so many games. It then works while
    /// the threads play on.
    step: usize,
    changed: Condvar,
}

impl BacklogRoom {
    pub fn for_games(games: usize) -> Self {
        Self { games: Mutex::new(Some(games)), step: games.div_ceil(4), changed: Condvar::new() }
    }

    pub fn add(&self, games: usize) {
        // A thread that woke to no room would wake the driver, and the two would spin.
        if games == 0 {
            return;
        }
        if let Some(room) = lock(&self.games).as_mut() {
            *room += games;
        }
        self.changed.notify_all();
    }

    pub fn close(&self) {
        *lock(&self.games) = None;
        self.changed.notify_all();
    }

    /// Takes room for one game if there is any. None once no more are to start.
    pub fn try_take(&self) -> Option<bool> {
        let mut games = lock(&self.games);
        let room = games.as_mut()?;
        Some(std::mem::replace(room, room.saturating_sub(1)) > 0)
    }

    /// Takes room for up to `wanted` games. If there is none, it wakes the driver and waits.
    pub fn take(&self, wanted: usize, wake_driver: impl Fn()) -> Option<usize> {
        let mut games = lock(&self.games);
        while *games == Some(0) {
            wake_driver();
            games = self.changed.wait(games).unwrap_or_else(PoisonError::into_inner);
        }
        let room = games.as_mut()?;
        let taken = wanted.min(*room);
        if room.div_ceil(self.step) != (*room - taken).div_ceil(self.step) {
            wake_driver();
        }
        *room -= taken;
        Some(taken)
    }
}

pub struct FixtureFeed {
    round: Fuse<Round>,
    began: Instant,
    games: u64,
    first_deal: Option<u32>,
    deals: u32,
}

impl FixtureFeed {
    pub fn new(round: Round) -> Self {
        Self { round: round.fuse(), began: Instant::now(), games: 0, first_deal: None, deals: 0 }
    }

    /// The next fixture with its place, for a caller that has taken room for it.
    pub fn next_game(&mut self) -> Option<(u64, Fixture)> {
        let fixture = self.round.next()?;
        self.games += 1;
        Some((self.games - 1, fixture))
    }

    pub fn next_batch(&mut self, room: &BacklogRoom, wake_driver: impl Fn()) -> Option<Batch> {
        let size = room.take(self.batch_size(), wake_driver)?;
        let mut fixtures = Vec::with_capacity(size);
        fixtures.extend(self.round.by_ref().take(size));
        let Some(&Fixture { deal, .. }) = fixtures.last() else {
            room.close();
            return None;
        };
        self.deals = deal.abs_diff(*self.first_deal.get_or_insert(deal));
        let first = self.games;
        self.games += fixtures.len() as u64;
        Some(Batch { first, fixtures })
    }

    fn batch_size(&self) -> usize {
        if self.games < TELLING_GAMES || self.deals < TELLING_DEALS {
            return 1;
        }
        let nanos_a_game = self.began.elapsed().as_nanos() / u128::from(self.games);
        (BATCH_TIME.as_nanos() / nanos_a_game.max(1)).clamp(1, LARGEST_BATCH) as usize
    }
}

#[test]
fn a_thread_that_waits_for_room_sleeps_until_there_is_some() {
    let room = BacklogRoom::for_games(0);
    let (wake, wakes) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| room.take(1, || wake.send(()).unwrap()));
        wakes.recv().unwrap();
        for _ in 0..100 {
            room.add(0);
            std::thread::sleep(Duration::from_micros(100));
        }
        room.close();
    });
    // A condition variable may wake a thread for no reason now and then.
    assert!(wakes.try_iter().count() < 5);
}
