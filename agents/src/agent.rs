//! The [`Agent`] trait, and the faults by which an agent forfeits.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use topseed_games::Game;

use crate::Context;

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
    /// the game. In a game with hidden information, the parts of `state` that the seat can't see
    /// are a random guess, and [`Game::redeal`] makes more such guesses.
    fn choose(
        &mut self,
        game: &G,
        state: &G::State,
        context: &mut Context,
    ) -> Result<G::Action, Fault>;

    /// [`choose`](Self::choose), for a caller that has listed the legal actions already.
    #[doc(hidden)]
    #[inline]
    fn choose_among(
        &mut self,
        game: &G,
        state: &G::State,
        _legal: &[G::Action],
        context: &mut Context,
    ) -> Result<G::Action, Fault> {
        self.choose(game, state, context)
    }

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
