//! An arena whose games are played by workers: topseed itself, started through a launcher such as
//! `ssh` or `srun`, and speaking on its standard input and output.
//!
//! The `fleet` is a job's workers, and a `link` is one of them. `dispatch` hands them a round's games,
//! and `audit` compares their results.

mod audit;
mod dispatch;
mod fleet;
mod link;
pub mod message;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use self::audit::WorkerAudit;
use self::dispatch::{Dispatch, RoundState, WorkerHistory};
pub use self::fleet::WorkerPool;
pub use self::link::Launcher;
use self::message::{GameOrder, Serial, WorkerRequest};
use super::arena::is_stopped;
use super::{Arena, GameQueue, NextGame, Played, Ticket, driver};
use crate::base::error::{Result, bail};
use crate::base::interrupt;
use crate::base::threads::lock;
use crate::config::RunSpec;
use crate::model::schedule::Fixture;

/// Answers are gathered for this long, so that many workers cost few wake-ups.
const TICK: Duration = Duration::from_millis(2);

pub struct RemoteArena {
    fleet: Arc<Mutex<WorkerPool>>,
    serial: Serial,
    /// With the secrets, since it travels only on the pipe.
    spec: serde_json::Value,
    /// It plays nothing, and says what the game is like.
    local: Arc<dyn Arena>,
    agents: usize,
    has_programs: bool,
    history: Mutex<WorkerHistory>,
    /// Whether the fleet knows of it. Many an arena is built only to check a config.
    is_used: AtomicBool,
}

impl RemoteArena {
    pub fn new(fleet: Arc<Mutex<WorkerPool>>, spec: &RunSpec, local: Arc<dyn Arena>) -> Self {
        static ARENAS: AtomicU64 = AtomicU64::new(0);
        Self {
            fleet,
            serial: ARENAS.fetch_add(1, Ordering::Relaxed),
            spec: spec.to_json_with_secrets(),
            local,
            agents: spec.agents.len(),
            has_programs: spec.is_refereed() || spec.agents.iter().any(|agent| agent.is_external()),
            history: Mutex::default(),
            is_used: AtomicBool::new(false),
        }
    }

    fn fleet(&self) -> MutexGuard<'_, WorkerPool> {
        self.is_used.store(true, Ordering::Relaxed);
        lock(&self.fleet)
    }

    /// The names of the workers that are ready to play.
    pub fn at_work(&self) -> Vec<String> {
        self.fleet().at_work().map(|link| link.name().to_owned()).collect()
    }

    /// Lets any worker have a deal that one has had before.
    pub fn free_deals(&self) {
        lock(&self.history).owners.clear();
    }

    /// Waits until some worker has the right files, and has started the agents of these games.
    pub fn wait_for_a_worker(&self, games: &[Fixture]) -> Result<()> {
        let _deferral = interrupt::defer();
        let (mut fleet, arena) = (self.fleet(), self.serial);
        let mut asked = BTreeSet::new();
        while !fleet.is_prepared(arena) {
            fleet.load(arena, &self.spec);
            fleet.listen(TICK);
            fleet.check_any_left()?;
            if interrupt::requested() {
                bail!("interrupted before the first game");
            }
            for (worker, link) in fleet.links.iter().enumerate() {
                if link.loaded.contains(&arena) && asked.insert(worker) {
                    let games = games.iter().map(|game| GameOrder::new(0, game, false)).collect();
                    link.send(&WorkerRequest::Prepare { arena, games });
                }
            }
        }
        Ok(())
    }
}

impl Arena for RemoteArena {
    fn seats(&self) -> usize {
        self.local.seats()
    }

    fn metrics(&self) -> Vec<String> {
        self.local.metrics()
    }

    fn is_timed(&self, agent: usize) -> bool {
        self.local.is_timed(agent)
    }

    fn log_to(&self, folder: &Path) {
        self.fleet().log_to(self.serial, folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        let ticket = Ticket { place: 0, fixture: fixture.clone(), record };
        let mut queue = OneGame { ticket: Some(ticket), played: None };
        self.play_queue(&mut queue, stop);
        queue.played.transpose()
    }

    fn has_games_in_flight(&self) -> bool {
        true
    }

    /// The first thread to get the fleet plays the whole round.
    fn play_queue(&self, queue: &mut dyn GameQueue, stop: &AtomicBool) {
        let mut dispatch = Dispatch {
            arena: self.serial,
            is_timed: (0..self.agents).any(|agent| self.is_timed(agent)),
            history: &mut lock(&self.history),
            fleet: &mut self.fleet(),
            queue,
            round: RoundState::default(),
        };
        while !dispatch.is_finished() && !is_stopped(stop) {
            dispatch.fleet.load(self.serial, &self.spec);
            dispatch.reclaim();
            if let Err(error) = dispatch.fleet.check_any_left() {
                // Games that wait behind a missing one are saved first.
                std::thread::sleep(2 * driver::LONGEST_WAIT);
                return dispatch.fail(error);
            }
            dispatch.hand_out();
            std::thread::sleep(TICK);
            for answer in dispatch.fleet.listen(Duration::ZERO) {
                dispatch.take(answer);
            }
        }
        dispatch.cancel();
    }
}

struct OneGame {
    ticket: Option<Ticket>,
    played: Option<Result<Played>>,
}

impl GameQueue for OneGame {
    fn next(&mut self, _wait: bool) -> NextGame {
        self.ticket.take().map_or(NextGame::Over, NextGame::Game)
    }

    fn finish(&mut self, games: Vec<(Ticket, Result<Played>)>) {
        self.played = games.into_iter().next().map(|(_, played)| played);
    }

    fn widen(&mut self, _games: usize) {}
}

impl Drop for RemoteArena {
    fn drop(&mut self) {
        if self.is_used.load(Ordering::Relaxed) {
            self.fleet().remove_arena(self.serial, self.has_programs);
        }
    }
}
