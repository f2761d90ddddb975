//! A queue of a round's games, for an arena that plays many at once on one thread.

use super::Played;
use crate::base::error::Result;
use crate::model::schedule::Fixture;

/// A game that has been taken from a queue, and must be handed back to it.
pub struct Ticket {
    /// Its place in the round.
    pub place: u64,
    pub fixture: Fixture,
    /// Whether its moves are to be kept.
    pub record: bool,
}

pub enum NextGame {
    Game(Ticket),
    /// Too many games wait for earlier ones, so some must finish first.
    NotYet,
    /// The round has no more, or has been stopped.
    Over,
}

pub trait GameQueue {
    /// Only an arena with no game in flight may `wait`, as it could be waiting for its own.
    fn next(&mut self, wait: bool) -> NextGame;

    /// Takes finished games, in any order. An error ends the run when its turn comes.
    fn finish(&mut self, games: Vec<(Ticket, Result<Played>)>);

    /// Lets so many more games be under way or waiting for the sinks.
    fn widen(&mut self, games: usize);
}
