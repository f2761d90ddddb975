//! What an agent is, and what it is given.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use topseed_games::{Game, Rng};

use crate::Clock;

/// A player of the game `G`. Every game is played by fresh agents, so nothing carries over. A
/// registry clones them from one original that its threads share, which must be `Clone` and `Sync`.
///
/// ```
/// # use topseed_agents::{Agent, Context, Fault};
/// # use topseed_games::{Game, tokens};
/// #[derive(Clone)]
/// struct FirstMove;
///
/// impl<G: Game> Agent<G> for FirstMove {
///     fn choose(&mut self, game: &G, state: &G::State, _: &mut Context) -> Result<G::Action, Fault> {
///         Ok(tokens::legal(game, state)[0])
///     }
/// }
/// ```
pub trait Agent<G: Game>: Send {
    /// Picks a legal action for the seat to move. An error, a panic or an illegal action forfeits
    /// the game. In a game with secrets, what the seat can't see in `state` has been dealt again at
    /// random, and [`Game::redeal`] makes more such guesses.
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault>;

    /// Called once before the game. Its time isn't counted.
    fn begin(&mut self, _game: &G, _seat: usize, _context: &mut Context) -> Result<(), Fault> {
        Ok(())
    }

    /// Called after `begin` if a book starts the game from another position, with its token.
    #[doc(hidden)]
    fn set_up(&mut self, _token: &str) {}

    /// Called for each action, the agent's own too, and each chance outcome, if its seat sees it.
    /// Its time is charged to the agent's next move.
    fn observe(&mut self, _event: Event<G>) {}

    /// Called with the final scores, unless the game is abandoned or this agent forfeited.
    /// A panic here forfeits the game too.
    fn finish(&mut self, _scores: &[f64]) {}

    /// Whether the agent's moves depend on a clock, given the tournament's `move_time`. A run with
    /// such an agent is marked as not reproducible.
    fn is_timed(&self, _move_time: Option<Duration>) -> bool {
        false
    }
}

/// Something that happened in a game. It prints as its token.
#[non_exhaustive]
pub enum Event<G: Game> {
    /// A seat's move.
    Action(G::Action),
    /// A chance outcome.
    Chance(G::Chance),
}

impl<G: Game> Event<G> {
    /// Makes it happen in `state`.
    #[inline]
    pub fn apply(self, game: &G, state: &mut G::State) {
        match self {
            Self::Action(action) => game.play(state, action),
            Self::Chance(chance) => game.resolve(state, chance),
        }
    }
}

impl<G: Game> Clone for Event<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game> Copy for Event<G> {}

impl<G: Game> fmt::Debug for Event<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self, Self::Action(_)) { "Action" } else { "Chance" };
        write!(f, "{kind}({self})")
    }
}

impl<G: Game> fmt::Display for Event<G> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Action(action) => action.fmt(f),
            Self::Chance(chance) => chance.fmt(f),
        }
    }
}

/// What an agent may use while it thinks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context<'a> {
    /// The agent's own random stream. Use no other, and its games can be played again.
    pub rng: Rng,
    /// The number that keys [`rng`](Self::rng). It tells nothing about the deal.
    pub seed: u64,
    /// The time that the tournament suggests for this move: its `move_time`, or a share of the clock.
    pub move_time: Option<Duration>,
    /// The time left, in a game with a clock.
    pub clock: Option<Clock>,
    /// The time after which this move forfeits, if a clock or a `move_limit` is given.
    #[doc(hidden)]
    pub move_limit: Option<Duration>,
    /// When that is.
    #[doc(hidden)]
    pub stop_at: Option<Instant>,
    /// Set by an agent that is another program: the time that the program itself took.
    #[doc(hidden)]
    pub waited: Option<Duration>,
    /// Set by a chess engine: its score for the move.
    #[doc(hidden)]
    pub centipawns: Option<i32>,
    /// Add the simulations, playouts or nodes that were really run.
    pub work: u64,
    stop: Option<&'a AtomicBool>,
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
            move_limit: None,
            stop_at: None,
            waited: None,
            centipawns: None,
            work: 0,
            stop: None,
        }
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

/// Why an agent forfeits a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    #[doc(hidden)]
    pub cause: Cause,
    /// What went wrong, for the run's report.
    pub message: String,
    /// The machine failed, not the agent: nobody forfeits, and the run ends with the message.
    #[doc(hidden)]
    pub is_machine_failure: bool,
}

impl Fault {
    /// A failure of the agent, recorded as a `crash`.
    pub fn new(message: impl Into<String>) -> Self {
        Cause::Crash.fault(message)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.cause.name(), self.message)
    }
}

impl std::error::Error for Fault {}

/// The `fault` column of the results.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Timeout,
    Crash,
    Illegal,
    Protocol,
    Panic,
}

impl Cause {
    pub const ALL: [Self; 5] =
        [Self::Timeout, Self::Crash, Self::Illegal, Self::Protocol, Self::Panic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Crash => "crash",
            Self::Illegal => "illegal",
            Self::Protocol => "protocol",
            Self::Panic => "panic",
        }
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.name().as_bytes() == name)
    }

    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { cause: self, message: message.into(), is_machine_failure: false }
    }
}
