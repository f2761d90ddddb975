//! The [`Arena`] trait, which plays one game.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::GameQueue;
use super::Played;

use crate::base::error::Result;
use crate::base::interrupt;
use crate::model::schedule::Fixture;

/// Plays games: by a game's rules, through a referee or a host, or on workers.
pub trait Arena: Send + Sync {
    fn seats(&self) -> usize;

    /// The metrics that every game has.
    fn metrics(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether an agent's moves depend on a clock.
    fn is_timed(&self, _agent: usize) -> bool {
        false
    }

    /// Makes sure that the agent in a seat can start that game, or says why it can't.
    fn prepare(&self, _fixture: &Fixture, _seat: usize) -> Result<(), String> {
        Ok(())
    }

    /// Has the next games start other programs anew, and says whether they will.
    fn restart_programs(&self) -> bool {
        false
    }

    /// From now on, keeps what other programs print in this folder.
    fn log_to(&self, folder: &Path);

    /// Plays one game, and keeps its moves if `record`. None if `stop` cut it short.
    ///
    /// An error ends the run. It is for what is no agent's fault and would affect other games too.
    fn play(&self, fixture: &Fixture, record: bool, stop: &AtomicBool) -> Result<Option<Played>>;

    /// Plays quick games one after another, and hands each to `finish`, until `stop` or an error. An
    /// arena can then set up once for all of them.
    fn play_batch(&self, batch: GameBatch, finish: OnGameEnd) -> Result<()> {
        batch.play(|fixture, record| self.play(fixture, record, batch.stop), finish)
    }

    /// Whether the driver's threads are to call [`play_queue`](Self::play_queue) in place of `play`.
    fn has_games_in_flight(&self) -> bool {
        false
    }

    /// Plays games from the queue, as many at once as it likes, until there are no more or `stop`.
    fn play_queue(&self, _queue: &mut dyn GameQueue, _stop: &AtomicBool) {}
}

/// Games for one thread to play in a row.
#[derive(Clone, Copy)]
pub struct GameBatch<'a> {
    pub fixtures: &'a [Fixture],
    /// The moves of the deals below this are kept.
    pub recorded_deals: u32,
    pub stop: &'a AtomicBool,
}

/// Takes a finished game of a batch out of where it lies. Passing it on by value would copy it at
/// each step, which costs as much as playing a short game.
pub type OnGameEnd<'a> = &'a mut dyn FnMut(&mut Played) -> Result<()>;

impl GameBatch<'_> {
    /// Whether a game's moves are kept.
    pub fn records(self, fixture: &Fixture) -> bool {
        fixture.deal < self.recorded_deals
    }

    /// `play` is as [`Arena::play`].
    #[inline]
    pub fn play(
        self,
        mut play: impl FnMut(&Fixture, bool) -> Result<Option<Played>>,
        finish: OnGameEnd,
    ) -> Result<()> {
        for fixture in self.fixtures {
            let Some(mut game) = play(fixture, self.records(fixture))? else { break };
            finish(&mut game)?;
        }
        Ok(())
    }
}

/// Whether a game in progress should be abandoned. It is true as soon as a signal arrives.
pub fn is_stopped(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed) || interrupt::requested()
}
