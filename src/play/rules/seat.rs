//! An agent in its seat. A panic, an illegal move or an error comes back as a fault.
//!
//! All calls to an agent go through here, so this is also where hidden information is kept from it.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use topseed_agents::{Agent, Cause, Context, Event, Fault};
use topseed_games::{Game, Rng, Turn};

use super::pace::{MeasuredSpeed, QUICK_NANOS};
use crate::external::MoveTimer;
use crate::model::{AgentId, Effort};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Installs a panic hook that keeps an agent's panic message for its fault, and doesn't print it.
/// An agent that panics in one game usually panics in thousands.
pub fn catch_panics_quietly() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if GUARDED.get() { LAST_PANIC.set(panic.to_string()) } else { usual(panic) }
        }));
    });
}

/// Calls an agent, and turns a panic into a fault. The fault is boxed to keep the result small,
/// since copying it would cost as much as a quick move.
#[inline(always)]
pub fn guarded<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Box<Fault>> {
    GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(|| call().map_err(Box::new)));
    GUARDED.set(false);
    result.unwrap_or_else(|_| Err(panicked()))
}

#[cold]
fn panicked() -> Box<Fault> {
    Box::new(Cause::Panic.fault(LAST_PANIC.take()))
}

/// Whether a seat is told of the event that comes next. It always is of its own moves.
#[inline(always)]
pub fn sees<G: Game>(game: &G, state: &G::State, seat: usize) -> bool {
    !game.has_secrets() || game.turn(state) == Turn::Seat(seat) || game.sees(state, seat)
}

pub struct Seat<'a, G: Game> {
    pub id: AgentId,
    agent: Box<dyn Agent<G>>,
    pub context: Context<'a>,
    /// Only for another program.
    pub timer: Option<Arc<MoveTimer>>,
    pub timing: MoveTimes,
}

/// How a seat's moves are timed in one game, and what they have taken.
#[derive(Default)]
pub struct MoveTimes {
    /// The nanoseconds to charge for a move in place of timing it.
    pub assumed_time: Option<u64>,
    pub times_observing: bool,
    observed_slowly: bool,
    moves: u64,
    nanos: u64,
    last_nanos: u64,
    /// Spent in `observe` since its last move, and charged to its next.
    owed_nanos: u64,
}

impl<'a, G: Game> Seat<'a, G> {
    #[inline(always)]
    pub fn new(id: AgentId, agent: Box<dyn Agent<G>>, context: Context<'a>) -> Self {
        Self { id, agent, context, timer: None, timing: MoveTimes::default() }
    }

    /// Puts a fresh in-process agent in the seat. The caller resets its context.
    #[inline(always)]
    pub fn hand_over(&mut self, id: AgentId, agent: Box<dyn Agent<G>>) {
        (self.id, self.agent, self.timer, self.timing) = (id, agent, None, MoveTimes::default());
    }

    #[inline(always)]
    pub fn begin(&mut self, game: &G, seat: usize) -> Result<(), Box<Fault>> {
        guarded(|| self.agent.begin(game, seat, &mut self.context))
    }

    pub fn set_up(&mut self, token: &str) -> Result<(), Box<Fault>> {
        guarded(|| {
            self.agent.set_up(token);
            Ok(())
        })
    }

    /// The agent's move, timed, and checked against the legal ones.
    #[inline(always)]
    pub fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        legal: &[G::Action],
    ) -> Result<G::Action, Box<Fault>> {
        let guess = self.guess(game, state);
        let began = self.timing.assumed_time.is_none().then(Instant::now);
        let choice = guarded(|| match &guess {
            Some(guess) => self.agent.choose(game, guess, &mut self.context),
            None => self.agent.choose_among(game, state, legal, &mut self.context),
        });
        let measured = began.map(|began| self.charge(began));
        self.timing.last_nanos = measured.or(self.timing.assumed_time).unwrap_or(0);
        self.timing.nanos += self.timing.last_nanos;
        self.timing.moves += 1;
        let action = choice?;
        // No early exit: a scan of a few moves is cheaper than a mispredicted branch.
        if legal.iter().fold(false, |found, &known| found | (known == action)) {
            return Ok(action);
        }
        guarded(|| Err(Cause::Illegal.fault(format!("`{action}` is not a legal move"))))
    }

    /// The nanoseconds of a move that has just ended, with those owed for observing.
    #[cold]
    fn charge(&mut self, began: Instant) -> u64 {
        let time = self.timer.as_ref().and_then(|timer| timer.take_spent());
        let time = time.unwrap_or_else(|| began.elapsed());
        time.as_nanos() as u64 + std::mem::take(&mut self.timing.owed_nanos)
    }

    /// In a game with secrets, what the agent gets in place of the true state.
    #[inline(always)]
    fn guess(&mut self, game: &G, state: &G::State) -> Option<G::State> {
        if game.has_secrets()
            && let Turn::Seat(seat) = game.turn(state)
        {
            // One word, whatever is hidden, so that the agent can't tell anything from its stream.
            let mut rng = Rng::new(self.context.rng.word());
            return Some(game.redeal(state, seat, &mut rng));
        }
        None
    }

    #[inline(always)]
    pub fn last_time(&self) -> Duration {
        Duration::from_nanos(self.timing.last_nanos)
    }

    #[inline(always)]
    pub fn effort(&self) -> Effort {
        Effort {
            moves: self.timing.moves,
            nanos: self.timing.nanos + self.timing.owed_nanos,
            work: self.context.work,
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, event: Event<G>) -> Result<(), Box<Fault>> {
        if self.timing.times_observing {
            self.observe_timed(event)
        } else {
            self.observe_untimed(event)
        }
    }

    #[inline(always)]
    fn observe_untimed(&mut self, event: Event<G>) -> Result<(), Box<Fault>> {
        guarded(|| {
            self.agent.observe(event);
            Ok(())
        })
    }

    #[cold]
    fn observe_timed(&mut self, event: Event<G>) -> Result<(), Box<Fault>> {
        let began = Instant::now();
        let observed = self.observe_untimed(event);
        // A shorter time is mostly that of reading the clock.
        if let nanos @ QUICK_NANOS.. = began.elapsed().as_nanos() as u64 {
            self.timing.owed_nanos += nanos;
            self.timing.observed_slowly = true;
        }
        observed
    }

    /// Passes on what was measured in this game, for later ones.
    #[inline(always)]
    pub fn note_pace(&self, pace: &MeasuredSpeed) {
        if self.timing.assumed_time.is_none() {
            pace.measured(self.effort());
        }
        if self.timing.times_observing {
            pace.observed(self.timing.observed_slowly);
        }
    }

    #[inline(always)]
    pub fn finish(&mut self, scores: &[f64]) -> Result<(), Box<Fault>> {
        guarded(|| {
            self.agent.finish(scores);
            Ok(())
        })
    }
}
