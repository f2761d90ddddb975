//! Choosing which games to play.
//!
//! A round is chosen from the results of whole earlier rounds, never from those that happen to have
//! finished. So adaptive play is as reproducible as a round robin, which is a single round.

use crate::base::error::Result;
use crate::model::GameResult;
use crate::model::schedule::Fixture;

/// Games that can all be played at once. Their results are wanted in this order.
pub type Round = Box<dyn Iterator<Item = Fixture> + Send>;

pub trait Scheduler {
    /// The next games, once every result so far has been seen. None ends the run.
    fn next_round(&mut self) -> Result<Option<Round>>;

    fn see(&mut self, _result: &GameResult) {}
}

/// Games that are all known beforehand.
pub struct OneRound(Option<Round>);

impl OneRound {
    pub fn of(fixtures: impl Iterator<Item = Fixture> + Send + 'static) -> Self {
        Self(Some(Box::new(fixtures)))
    }
}

impl Scheduler for OneRound {
    fn next_round(&mut self) -> Result<Option<Round>> {
        Ok(self.0.take())
    }
}
