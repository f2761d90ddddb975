//! The [`Observer`] trait, which is told of a run's progress.

use super::Setup;
use crate::play::driver::Sink;

pub type StatusLine = Box<dyn Fn(String)>;

/// A sink that is also told when each task begins and ends.
pub trait Observer: Sink {
    /// Only a suite's tasks are announced.
    fn announce(&mut self, _number: usize, _tasks: usize, _game: &str) {}
    fn begin(&mut self, _setup: &Setup, _done: u64, _games: u64) {}
    fn end(&mut self) {}

    /// Where a league shows its standings.
    fn status_line(&self) -> StatusLine {
        Box::new(drop)
    }
}

impl Observer for () {}
