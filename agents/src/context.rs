//! The context of a move: the agent's random stream, its time, and its annotations.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use topseed_games::Rng;

use crate::{Clock, Notes, Number};

/// What an agent may use while it thinks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context<'a> {
    /// The agent's own random stream. Use no other, so that its games can be reproduced.
    pub rng: Rng,
    /// The seed of [`rng`](Self::rng). It reveals nothing about the deal.
    pub seed: u64,
    /// The time that the tournament suggests for this move: its `move_time`, or a share of the clock.
    pub move_time: Option<Duration>,
    /// The time left, in a game with a clock.
    pub clock: Option<Clock>,
    /// Add the simulations, playouts or nodes that were really run.
    pub work: u64,
    notes: Notes,
    stop: Option<&'a AtomicBool>,
    stop_at: Option<Instant>,
}

impl<'a> Context<'a> {
    /// A context with the stream of `seed` and no suggested time.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            seed,
            move_time: None,
            clock: None,
            work: 0,
            notes: Notes::default(),
            stop: None,
            stop_at: None,
        }
    }

    /// Resets the context in place, which is quicker than making a new one. `rng` is the unused
    /// stream of `seed`.
    #[doc(hidden)]
    #[inline]
    pub fn restart(&mut self, seed: u64, rng: &Rng) {
        let Self { rng: own, seed: key, move_time, clock, work, notes, stop, stop_at } = self;
        own.clone_from(rng);
        (*key, *work, *notes) = (seed, 0, Notes::default());
        (*move_time, *clock, *stop, *stop_at) = (None, None, None, None);
    }

    /// Records the agent's evaluation of the position after its move: higher is better, on any
    /// scale. A recorded game keeps it, and the viewer draws it.
    #[inline]
    pub fn eval(&mut self, value: impl Number) {
        self.notes.set_eval(value.to_f64());
    }

    /// Says how many moves ahead the agent looked.
    #[inline]
    pub fn depth(&mut self, depth: u32) {
        self.notes.depth = Some(depth);
    }

    /// Adds a line of text to this move. A recorded game keeps up to 16 kB for each move.
    pub fn note(&mut self, text: impl AsRef<str>) {
        self.notes.add_note(text.as_ref());
    }

    /// Adds to a count, such as tokens or dollars. Reports give each count's mean for a game.
    pub fn count(&mut self, name: &str, amount: impl Number) {
        self.notes.add_count(name, amount.to_f64());
    }

    /// The annotations added since the notes were last taken.
    #[inline]
    pub fn notes(&mut self) -> &mut Notes {
        &mut self.notes
    }

    /// Makes [`should_stop`](Self::should_stop) true from this time on.
    #[inline]
    pub fn stop_at(&mut self, time: Option<Instant>) {
        self.stop_at = time;
    }

    /// Makes [`should_stop`](Self::should_stop) follow a flag.
    #[inline]
    pub fn stop_on(&mut self, flag: &'a AtomicBool) {
        self.stop = Some(flag);
    }

    /// Whether the game has been abandoned, or lost on time. A long search should then return any
    /// legal move.
    #[inline]
    pub fn should_stop(&self) -> bool {
        self.stop.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.stop_at.is_some_and(|end| Instant::now() > end)
    }
}
