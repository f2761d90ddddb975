//! An arena that can be replaced between rounds.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::{Arena, GameQueue, Played};
use crate::base::error::Result;
use crate::base::threads::lock;
use crate::model::schedule::Fixture;

/// An arena for a job whose agents change between rounds. Only the current round's programs are
/// running.
pub struct SwitchingArena(Mutex<Arc<dyn Arena>>);

impl SwitchingArena {
    pub fn new(arena: Arc<dyn Arena>) -> Self {
        Self(Mutex::new(arena))
    }

    pub fn set(&self, arena: Arc<dyn Arena>) {
        *lock(&self.0) = arena;
    }

    fn current(&self) -> Arc<dyn Arena> {
        lock(&self.0).clone()
    }
}

impl Arena for SwitchingArena {
    fn seats(&self) -> usize {
        self.current().seats()
    }

    fn log_to(&self, folder: &Path) {
        self.current().log_to(folder);
    }

    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>> {
        self.current().play(fixture, record, stop)
    }

    fn has_games_in_flight(&self) -> bool {
        self.current().has_games_in_flight()
    }

    fn play_queue(&self, queue: &mut dyn GameQueue, stop: &AtomicBool) {
        self.current().play_queue(queue, stop);
    }
}
