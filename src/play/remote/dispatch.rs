//! Handing a round's games to the workers, deal by deal.
//!
//! A worker is kept a round trip's worth of games ahead, so a faster one gets more.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashMap;
use topseed_games::Rng;

use super::fleet::{WorkerPool, WorkerResult};
use super::link::WorkerLink;
use super::message::{GameOrder, Serial, WorkerRequest};
use crate::base::error::Error;
use crate::play::Played;
use crate::play::{GameQueue, NextGame, Ticket};

/// Where no clock is involved, a larger deal is split, so that a large field has work for all.
const LARGEST_BATCH: usize = 256;
/// Beyond two round trips, for the delays at both ends.
const SLACK: Duration = Duration::from_millis(20);
const MOST_AHEAD_OF_A_THREAD: u128 = 512;

/// What is remembered about the workers from round to round.
#[derive(Default)]
pub struct WorkerHistory {
    /// By worker, a running mean.
    game_times: BTreeMap<usize, Duration>,
    /// The worker of each deal that may have more games.
    pub owners: FxHashMap<u32, usize>,
}

/// Games of one deal, at one worker.
struct DealBatch {
    /// None once a game's result has come.
    games: Vec<Option<Ticket>>,
    /// Under a clock, results wait for the rest, so that a deal is never split by a lost worker.
    held: Vec<(Ticket, Played)>,
}

#[derive(Default)]
struct WorkerLoad {
    /// By the serial of their first games.
    batches: BTreeMap<Serial, DealBatch>,
    games: usize,
}

pub struct Dispatch<'a> {
    pub arena: Serial,
    pub is_timed: bool,
    pub history: &'a mut WorkerHistory,
    pub fleet: &'a mut WorkerPool,
    pub queue: &'a mut dyn GameQueue,
    pub round: RoundState,
}

#[derive(Default)]
pub struct RoundState {
    /// By worker.
    loads: BTreeMap<usize, WorkerLoad>,
    /// Batches that have left the queue and have no worker, or have lost theirs.
    waiting: VecDeque<Vec<Ticket>>,
    /// The game that was found to begin the next batch.
    peeked: Option<Ticket>,
    is_over: bool,
    /// How far the queue's backlog has been widened.
    widened: usize,
}

impl Dispatch<'_> {
    pub fn is_finished(&mut self) -> bool {
        self.peek();
        let RoundState { loads, waiting, is_over, .. } = &self.round;
        *is_over && waiting.is_empty() && loads.values().all(|load| load.games == 0)
    }

    fn peek(&mut self) -> Option<&Ticket> {
        if self.round.peeked.is_none() && !self.round.is_over {
            match self.queue.next(false) {
                NextGame::Game(game) => self.round.peeked = Some(game),
                NextGame::NotYet => {}
                NextGame::Over => self.round.is_over = true,
            }
        }
        self.round.peeked.as_ref()
    }

    /// Takes back the games of workers that are lost.
    pub fn reclaim(&mut self) {
        let lost =
            self.round.loads.extract_if(.., |&worker, _| self.fleet.links[worker].threads() == 0);
        for batch in lost.flat_map(|(_, load)| load.batches.into_values()) {
            let held = batch.held.into_iter().map(|(game, _)| game);
            let mut games: Vec<_> = held.chain(batch.games.into_iter().flatten()).collect();
            games.sort_by_key(|game| game.place);
            self.round.waiting.push_back(games);
        }
    }

    /// Gives a batch to each worker in turn, until all have enough.
    pub fn hand_out(&mut self) {
        let links = self.fleet.links.iter().enumerate();
        let links = links.filter(|(_, link)| link.loaded.contains(&self.arena));
        let mut hungry: Vec<_> =
            links.map(|(worker, link)| (worker, self.window(worker, link))).collect();
        // Results wait in the backlog for the slowest worker's.
        let backlog = 4 * hungry.iter().map(|(_, window)| window).sum::<usize>();
        if backlog > self.round.widened {
            self.queue.widen(backlog - std::mem::replace(&mut self.round.widened, backlog));
        }
        let workers = hungry.len();
        let mut orders = BTreeMap::<usize, Vec<GameOrder>>::new();
        while !hungry.is_empty() {
            hungry.retain(|&(worker, window)| {
                let has_room = self.round.loads.get(&worker).is_none_or(|load| load.games < window);
                let Some(games) = has_room.then(|| self.next_batch(workers)).flatten() else {
                    return false;
                };
                let worker = self.owner(&games, worker);
                orders.entry(worker).or_default().extend(self.assign(worker, games));
                true
            });
        }
        for (worker, games) in orders {
            self.fleet.links[worker].send(&WorkerRequest::Play { arena: self.arena, games });
        }
    }

    /// How many games a worker should have in hand.
    fn window(&self, worker: usize, link: &WorkerLink) -> usize {
        let lead = 2 * link.round_trip.unwrap_or_default() + SLACK;
        let threads = link.threads() as u128;
        let game_time = self.history.game_times.get(&worker);
        let ahead =
            game_time.map_or(0, |time| threads * lead.as_micros() / time.as_micros().max(1));
        (threads + ahead.min(threads * MOST_AHEAD_OF_A_THREAD)) as usize
    }

    /// Equal workers take turns, so one of two might get just the even deals, and seem odd for it.
    /// So batches are shuffled, as many at a time as there are `workers`.
    fn next_batch(&mut self, workers: usize) -> Option<Vec<Ticket>> {
        if self.round.waiting.is_empty() {
            let mut batches =
                Vec::from_iter(std::iter::from_fn(|| self.read_batch()).take(workers));
            Rng::new(self.fleet.serials(0)).shuffle(&mut batches);
            self.round.waiting.extend(batches);
        }
        self.round.waiting.pop_front()
    }

    fn read_batch(&mut self) -> Option<Vec<Ticket>> {
        let deal = self.peek()?.fixture.deal;
        let mut games = Vec::new();
        while (self.is_timed || games.len() < LARGEST_BATCH)
            && self.peek().is_some_and(|game| game.fixture.deal == deal)
        {
            games.extend(self.round.peeked.take());
        }
        Some(games)
    }

    /// The worker that has had other games of this deal, or else the one that has `asked`.
    fn owner(&mut self, games: &[Ticket], asked: usize) -> usize {
        let deal = games[0].fixture.deal;
        let is_at_work = |worker: &usize| self.fleet.links[*worker].loaded.contains(&self.arena);
        let worker = self.history.owners.remove(&deal).filter(is_at_work).unwrap_or(asked);
        // A full backlog may have cut the deal short, and a league may come back to it.
        let may_go_on = self.round.peeked.as_ref().is_none_or(|next| next.fixture.deal == deal);
        let is_cut = may_go_on && !self.round.is_over && games.len() < LARGEST_BATCH;
        if self.is_timed || is_cut {
            self.history.owners.insert(deal, worker);
        }
        worker
    }

    fn assign(&mut self, worker: usize, games: Vec<Ticket>) -> Vec<GameOrder> {
        let first = self.fleet.serials(games.len());
        let orders = games.iter().zip(first..);
        let orders = orders
            .map(|(game, serial)| GameOrder::new(serial, &game.fixture, game.record))
            .collect();
        let load = self.round.loads.entry(worker).or_default();
        load.games += games.len();
        let games = games.into_iter().map(Some).collect();
        load.batches.insert(first, DealBatch { games, held: Vec::new() });
        orders
    }

    /// None for a game of a round that was stopped.
    pub fn take(
        &mut self,
        WorkerResult { worker, game: serial, time, played }: WorkerResult,
    ) -> Option<()> {
        let load = self.round.loads.get_mut(&worker)?;
        let (&first, batch) = load.batches.range_mut(..=serial).next_back()?;
        let game = batch.games.get_mut((serial - first) as usize)?.take()?;
        load.games -= 1;
        let mean = self.history.game_times.entry(worker).or_insert(time);
        *mean = (*mean * 7 + time) / 8;
        let mut played = played.played(&game.fixture);
        played.details.get_or_insert_default().worker =
            Some(self.fleet.links[worker].name().to_owned());
        self.fleet.totals.see(self.fleet.links[worker].name(), &played.result);
        batch.held.push((game, played));
        let is_whole = batch.games.iter().all(Option::is_none);
        let ready =
            if is_whole || !self.is_timed { std::mem::take(&mut batch.held) } else { Vec::new() };
        if is_whole {
            load.batches.remove(&first);
        }
        self.queue.finish(ready.into_iter().map(|(game, played)| (game, Ok(played))).collect());
        Some(())
    }

    /// Ends the round with an error, in the place of the first game that has no result.
    pub fn fail(&mut self, error: Error) {
        let RoundState { waiting, peeked, .. } = &mut self.round;
        let unplayed = waiting.drain(..).flatten().chain(peeked.take());
        let first =
            unplayed.min_by_key(|game| game.place).or_else(|| match self.queue.next(true) {
                NextGame::Game(game) => Some(game),
                _ => None,
            });
        self.queue.finish(Vec::from_iter(first.map(|game| (game, Err(error)))));
    }

    /// Has the workers drop the games that they still have.
    pub fn cancel(&self) {
        for (&worker, _) in self.round.loads.iter().filter(|(_, load)| load.games > 0) {
            self.fleet.links[worker].send(&WorkerRequest::Cancel);
        }
    }
}
