//! Refusing a version that plays with today's code, or without a file that it needs. Either would
//! hide a drop.
//!
//! A game of a version counts only once it is cleared. So no job stores, ranks or judges a tainted
//! one, on this machine or on a worker.

mod guard;
mod reader;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use self::guard::Guard;
use super::Setup;
use crate::base::error::Result;
use crate::base::threads::lock;
use crate::config::{Config, Entrant};
use crate::external::Program;
use crate::model::AgentId;
use crate::model::schedule::Fixture;
use crate::play::registry::Registry;
use crate::play::{Arena, Played};
use crate::store::Manifest;

/// The programs that have passed their rehearsal.
static REHEARSED: Mutex<Vec<Program>> = Mutex::new(Vec::new());

/// The agents that are programs in a checkout, with their numbers.
fn versions(config: &Config) -> impl Iterator<Item = (usize, &Entrant)> {
    let agents = config.agents.iter().enumerate();
    agents.filter(|(_, agent)| agent.is_external() && agent.checkout.is_some())
}

/// The same arena, with each game of a version cleared as it ends.
pub fn guard(arena: Arc<dyn Arena>, registry: &Registry, manifest: &Manifest) -> Arc<dyn Arena> {
    if versions(&manifest.config).next().is_none() {
        return arena;
    }
    let (registry, manifest) = (registry.clone(), manifest.clone());
    Arc::new(Guarded { arena, registry, manifest, guard: OnceLock::new() })
}

impl Setup {
    /// Has each version play itself for a moment, so that most refusals come before a job has
    /// changed its folder.
    pub(super) fn check_versions_are_isolated(&self) -> Result<()> {
        let guard = OnceLock::new();
        for (index, agent) in versions(self.config()).filter(|it| !self.is_retired(it.0)) {
            let program = Program::of(agent);
            if !lock(&REHEARSED).contains(&program) {
                let guard = guard.get_or_init(|| Guard::new(&self.registry, &self.manifest));
                let agents = std::iter::repeat_n(index as AgentId, self.arena.seats()).collect();
                let game = self.schedule.fixtures_of(0).next().unwrap_or_default();
                guard.rehearse(index, Fixture { agents, ..game })?;
                lock(&REHEARSED).push(program);
            }
        }
        Ok(())
    }
}

struct Guarded {
    arena: Arc<dyn Arena>,
    registry: Registry,
    manifest: Manifest,
    /// Begun with the first process, since the system has few watches to give.
    guard: OnceLock<Guard>,
}

impl Guarded {
    fn guard(&self) -> &Guard {
        self.guard.get_or_init(|| Guard::new(&self.registry, &self.manifest))
    }
}

impl Arena for Guarded {
    fn seats(&self) -> usize {
        self.arena.seats()
    }

    fn metrics(&self) -> Vec<String> {
        self.arena.metrics()
    }

    fn is_timed(&self, agent: usize) -> bool {
        self.arena.is_timed(agent)
    }

    fn prepare(&self, fixture: &Fixture, seat: usize) -> Result<(), String> {
        self.guard().prepare(fixture, seat, || self.arena.prepare(fixture, seat))
    }

    fn log_to(&self, folder: &Path) {
        self.arena.log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        self.guard().play(fixture, stop, || self.arena.play(fixture, record, stop))
    }
}
