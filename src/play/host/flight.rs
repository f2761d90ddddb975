//! Playing many games at once on one host process.
//!
//! If the process dies or hangs, it is unknown which game caused that. So its unfinished games are
//! played again one at a time, and only the game at fault fails.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::reply::HostReply;
use super::{Host, UNNEEDED_GAME_LIMIT, new_id};
use crate::base::error::Result;
use crate::base::interrupt;
use crate::external::host::CANCEL;
use crate::external::{Deadline, PipeError, Process};
use crate::play::arena::is_stopped;
use crate::play::referee::retry::FailedAttempt;
use crate::play::{Arena, GameQueue, NextGame, Played, Ticket};

/// A host that plays its games in turn is sent about so much work ahead. With more, other threads
/// would idle at the end of a round, and a check would play on past its verdict.
const WORK_AHEAD: Duration = Duration::from_millis(8);
/// How long a wait for replies lasts before more games are looked for.
const WAIT: Duration = Duration::from_millis(20);

struct SentGame {
    ticket: Ticket,
    /// By the flight's clock.
    sent_at: Duration,
    /// How long the clock had stood still by then.
    paused_at: Duration,
    is_second_try: bool,
}

struct GamesInFlight<'a> {
    host: &'a Host,
    process: Process,
    /// By id, so the oldest is first.
    games: BTreeMap<u64, SentGame>,
    unsent: Vec<u8>,
    /// It stands still while the machine does.
    clock: Deadline<'a>,
    /// How many games may be in flight now.
    window: usize,
    /// When the last replies came, by the clock.
    answered_at: Duration,
}

/// The host's process has failed, so its unanswered games must be played again.
struct BrokenHost;

/// Plays a queue's games until it has no more.
pub fn play_queue(host: &Host, queue: &mut dyn GameQueue, stop: &AtomicBool) {
    queue.widen(host.ready.in_flight);
    while let NextGame::Game(first) = queue.next(true) {
        let lost = match host.processes.take(&|| is_stopped(stop)) {
            Ok(process) => GamesInFlight::new(host, process).fly(first, queue, stop),
            Err(_) => vec![first],
        };
        for ticket in lost {
            let played = host.play(&ticket.fixture, ticket.record, stop).transpose();
            let Some(played) = played.filter(|_| !is_stopped(stop)) else { return };
            queue.finish(vec![(ticket, played)]);
        }
    }
}

impl<'a> GamesInFlight<'a> {
    fn new(host: &'a Host, process: Process) -> Self {
        Self {
            host,
            process,
            games: BTreeMap::new(),
            unsent: Vec::new(),
            clock: Deadline::new(Duration::MAX, &|| false),
            window: if host.ready.in_turn { 1 } else { host.ready.in_flight },
            answered_at: Duration::ZERO,
        }
    }

    /// Plays until no game is in flight. Returns those that were lost with the process.
    fn fly(mut self, first: Ticket, queue: &mut dyn GameQueue, stop: &AtomicBool) -> Vec<Ticket> {
        self.send(first, false);
        let stopped_at = OnceCell::new();
        loop {
            while self.games.len() < self.window
                && let NextGame::Game(ticket) = queue.next(false)
            {
                self.send(ticket, false);
            }
            if self.games.is_empty() {
                self.host.processes.put_back(self.process);
                return Vec::new();
            }
            let mut finished = Vec::new();
            let exchanged = self.exchange(&mut finished, is_stopped(stop));
            let waited =
                is_stopped(stop).then(|| stopped_at.get_or_init(|| self.cancel()).elapsed());
            // The signal that stops a run may have ended the host's agents too.
            if waited.is_none() && !finished.is_empty() {
                queue.finish(finished);
            }
            if exchanged.is_err() || interrupt::requested() || waited > Some(UNNEEDED_GAME_LIMIT) {
                self.process.end_thoroughly();
                let mut lost: Vec<_> = self.games.into_values().map(|game| game.ticket).collect();
                lost.retain(|_| !is_stopped(stop));
                lost.sort_by_key(|ticket| ticket.place);
                return lost;
            }
        }
    }

    fn send(&mut self, ticket: Ticket, is_second_try: bool) {
        let (id, fixture) = (new_id(), &ticket.fixture);
        let record = self.host.wants_record(fixture, ticket.record);
        self.unsent.extend(self.host.request(fixture, id, record).into_bytes());
        let (sent_at, paused_at) = (self.clock.spent(), self.clock.paused());
        self.games.insert(id, SentGame { ticket, sent_at, paused_at, is_second_try });
    }

    /// Says that the games in flight are no longer needed, and returns the time.
    fn cancel(&mut self) -> Instant {
        if self.host.ready.cancels {
            self.unsent.extend(CANCEL.as_bytes());
        }
        Instant::now()
    }

    /// Writes what the pipe takes, waits a moment for a reply, and reads all that have come.
    fn exchange(
        &mut self,
        finished: &mut Vec<(Ticket, Result<Played>)>,
        is_stopped: bool,
    ) -> Result<(), BrokenHost> {
        // A process that has died may still have left replies.
        let written = self.process.send_some(&self.unsent).unwrap_or(0);
        self.unsent.drain(..written);
        let wait = Deadline::new(if self.unsent.is_empty() { WAIT } else { WAIT / 20 }, &|| false);
        let mut replies = 0;
        while replies == 0 || self.process.has_line() {
            let reply = match self.process.line(&wait) {
                Ok(line) => self.host.read(line),
                Err(PipeError::Timeout) => break,
                Err(_) => return Err(BrokenHost),
            };
            finished.extend(self.receive(reply.map_err(|_| BrokenHost)?, is_stopped)?);
            replies += 1;
        }
        let now = self.clock.spent();
        if replies > 0 && self.host.ready.in_turn {
            let game_time = (now - std::mem::replace(&mut self.answered_at, now)) / replies;
            let fitting = (WORK_AHEAD.as_nanos() / game_time.as_nanos().max(1)) as usize;
            self.window = fitting.clamp(1, self.host.ready.in_flight.min(2 * self.window));
        }
        match self.games.values().next() {
            Some(oldest) if now - oldest.sent_at > self.host.config.game_limit() => Err(BrokenHost),
            _ => Ok(()),
        }
    }

    fn receive(
        &mut self,
        reply: HostReply,
        is_stopped: bool,
    ) -> Result<Option<(Ticket, Result<Played>)>, BrokenHost> {
        let game = reply.id.and_then(|id| self.games.remove(&id)).ok_or(BrokenHost)?;
        let fixture = &game.ticket.fixture;
        let was_suspended = self.clock.was_suspended_since(game.paused_at);
        let played = match reply.into_outcome(self.host.wants_record(fixture, game.ticket.record)) {
            _ if is_stopped => return Ok(None),
            Ok(report) if game.is_second_try || !report.has_fault() || !was_suspended => {
                self.host.played(report, fixture)
            }
            Err(message) if game.is_second_try => {
                let failure = FailedAttempt { message, ..FailedAttempt::default() };
                self.host.retries.failed(self.host, fixture, &failure)
            }
            _ => {
                self.send(game.ticket, true);
                return Ok(None);
            }
        };
        Ok(Some((game.ticket, Ok(played))))
    }
}
