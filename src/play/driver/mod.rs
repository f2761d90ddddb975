//! The driver: the loop that plays a scheduler's games in an arena, and passes the results to
//! sinks.
//!
//! A run, a check, a league and a tuning differ only in their scheduler and their sinks. So they
//! all treat a signal, a failed game and a panic alike.

mod feed;
mod pool;
mod reorder;
#[cfg(test)]
mod tests;
mod threads;

use std::sync::Arc;

use self::pool::GameThreads;
pub use self::reorder::LONGEST_WAIT;
use self::reorder::Reorder;
pub use self::threads::PlayerThreads;
use super::{Arena, Played};
use crate::base::error::{Result, bail};
use crate::base::interrupt;
use crate::model::schedule::{Round, Scheduler};

/// Takes finished games, on the thread that called [`run`].
pub trait Sink {
    /// Games come in the order of their round. A failed one comes too: see [`Played::failure`].
    fn take(&mut self, game: &Played) -> Result<()>;

    /// Called every few milliseconds, and after the last game.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether the order must hold however long one game takes, as for a sequential test. Otherwise
    /// finished games soon pass a slow one, so that they are saved.
    fn needs_order(&self) -> bool {
        false
    }

    /// Whether to stop playing.
    fn has_enough(&self) -> bool {
        false
    }
}

/// Takes no notice.
impl Sink for () {
    fn take(&mut self, _game: &Played) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DriverSettings {
    pub threads: usize,
    /// The moves of the deals below this are kept.
    pub recorded_deals: u32,
    /// If this many first games all fail, the rest would too. 0 plays on whatever happens.
    pub trial_games: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverEnd {
    Finished,
    /// A sink had enough.
    Stopped,
    Interrupted,
}

pub fn run(
    scheduler: &mut dyn Scheduler,
    arena: &Arc<dyn Arena>,
    sinks: &mut [&mut dyn Sink],
    settings: DriverSettings,
) -> Result<DriverEnd> {
    let _deferral = interrupt::defer();
    let pool = GameThreads::new(arena.clone(), settings)?;
    let mut driver =
        Driver { scheduler, sinks, trial_games: settings.trial_games, has_enough: false };
    let ending = driver.play_rounds(&pool);
    // Whatever went wrong, the games before it are saved.
    let flushed = driver.flush();
    ending.and_then(|ending| flushed.map(|()| ending))
}

struct Driver<'a, 'sink> {
    scheduler: &'a mut dyn Scheduler,
    sinks: &'a mut [&'sink mut dyn Sink],
    /// How many more games may fail before the first result; 0 once there is one.
    trial_games: u64,
    has_enough: bool,
}

impl Driver<'_, '_> {
    fn play_rounds(&mut self, pool: &GameThreads) -> Result<DriverEnd> {
        while let Some(round) = self.scheduler.next_round()? {
            match self.play_round(pool, round)? {
                DriverEnd::Finished => {}
                early => return Ok(early),
            }
        }
        Ok(DriverEnd::Finished)
    }

    fn play_round(&mut self, pool: &GameThreads, round: Round) -> Result<DriverEnd> {
        let needs_order = self.sinks.iter().any(|sink| sink.needs_order());
        let running = pool.start(round, needs_order);
        let mut reorder = Reorder::new(needs_order);
        let mut is_idle = false;
        loop {
            let is_finished = running.wait(is_idle)?;
            let is_interrupted = interrupt::requested();
            running.collect(&mut reorder);
            let delivered = reorder.hand_on(is_interrupted, |game| self.deliver(game))?;
            running.make_room(delivered);
            is_idle = delivered == 0;
            if self.has_enough {
                return Ok(DriverEnd::Stopped);
            }
            if is_interrupted {
                return Ok(DriverEnd::Interrupted);
            }
            if is_finished {
                return Ok(DriverEnd::Finished);
            }
            self.flush()?;
        }
    }

    /// Says whether more games are wanted.
    #[inline]
    fn deliver(&mut self, game: &Played) -> Result<bool> {
        match (game.failure(), self.trial_games) {
            (None, _) => {
                self.trial_games = 0;
                self.scheduler.see(&game.result);
            }
            (Some(failure), 1) => bail!(
                "the first games all failed; fix the cause, and run again (with --resume, if you gave --out)\n{failure}"
            ),
            (Some(_), left) => self.trial_games = left.saturating_sub(1),
        }
        for sink in self.sinks.iter_mut() {
            sink.take(game)?;
            self.has_enough |= sink.has_enough();
        }
        Ok(!self.has_enough)
    }

    fn flush(&mut self) -> Result<()> {
        self.sinks.iter_mut().try_for_each(|sink| sink.flush())
    }
}
