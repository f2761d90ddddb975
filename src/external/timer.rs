//! Timing a move by a bot or an engine, which enforces its own deadline.

use std::sync::Mutex;
use std::time::Duration;

use super::Deadline;
use crate::base::threads::lock;

/// A timer shared by a seat and its bot or engine. The seat sets the limit, and the agent records
/// its program's time, without topseed's overhead or any suspend.
#[derive(Default)]
pub struct MoveTimer {
    limit: Mutex<Option<MoveLimit>>,
    spent: Mutex<Option<Duration>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MoveLimit {
    pub time: Duration,
    /// Whether it is what is left on a clock.
    pub is_clock: bool,
}

impl MoveTimer {
    pub fn set_limit(&self, limit: Option<MoveLimit>) {
        *lock(&self.limit) = limit;
    }

    /// Times `wait`, which has the move's limit, or else the `usual` one.
    pub fn time<T>(
        &self,
        usual: Duration,
        stop: &dyn Fn() -> bool,
        wait: impl FnOnce(&Deadline) -> T,
    ) -> T {
        let limit = lock(&self.limit).unwrap_or(MoveLimit { time: usual, is_clock: false });
        let mut deadline = Deadline::new(limit.time, stop);
        deadline.is_clock = limit.is_clock;
        let outcome = wait(&deadline);
        *lock(&self.spent) = Some(deadline.spent());
        outcome
    }

    pub fn take_spent(&self) -> Option<Duration> {
        lock(&self.spent).take()
    }
}
