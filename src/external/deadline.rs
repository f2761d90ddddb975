//! A deadline that doesn't count time in which the machine was suspended.
//!
//! It waits in short slices. A slice that takes far too long means that the machine was suspended,
//! so the program being waited for wasn't running either.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// How long a wait goes on before it looks at anything else.
pub const SLICE: Duration = Duration::from_millis(25);
/// A slice that takes longer than this was interrupted by a pause.
const LONGEST_SLICE: Duration = Duration::from_millis(125);

/// When to give up waiting.
pub struct Deadline<'a> {
    limit: Duration,
    /// Whether the limit is what was left on a clock.
    pub(super) is_clock: bool,
    stop: &'a dyn Fn() -> bool,
    last_look: Cell<Instant>,
    spent: Cell<Duration>,
    paused: Cell<Duration>,
}

impl<'a> Deadline<'a> {
    /// It passes after `limit`, or as soon as `stop` says so.
    pub fn new(limit: Duration, stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            limit,
            is_clock: false,
            stop,
            last_look: Cell::new(Instant::now()),
            spent: Cell::default(),
            paused: Cell::default(),
        }
    }

    pub fn limit(&self) -> Duration {
        self.limit
    }

    /// The time waited so far, without pauses.
    pub fn spent(&self) -> Duration {
        self.advance(Instant::now());
        self.spent.get()
    }

    /// Whether the machine was suspended for long enough to affect another program's clock.
    pub fn was_suspended(&self) -> bool {
        self.was_suspended_since(Duration::ZERO)
    }

    /// The same since the moment when it had been [`paused`](Self::paused) for this long.
    pub fn was_suspended_since(&self, paused: Duration) -> bool {
        self.advance(Instant::now());
        self.paused.get() >= paused + Duration::from_millis(500)
    }

    /// How long it has stood still so far.
    pub fn paused(&self) -> Duration {
        self.paused.get()
    }

    /// How long the next wait may be. None once the deadline has passed.
    pub(super) fn slice(&self) -> Option<Duration> {
        let left = self.limit.checked_sub(self.spent())?;
        (!(self.stop)()).then(|| left.min(SLICE))
    }

    fn advance(&self, now: Instant) {
        let gap = now.saturating_duration_since(self.last_look.replace(now));
        let account = if gap > LONGEST_SLICE { &self.paused } else { &self.spent };
        account.set(account.get() + gap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_count_and_a_pause_does_not() {
        let deadline = Deadline::new(Duration::from_secs(1), &|| false);
        let start = deadline.last_look.get();
        for milliseconds in [25, 50, 5_050, 5_075] {
            deadline.advance(start + Duration::from_millis(milliseconds));
        }
        assert_eq!(deadline.spent.get(), Duration::from_millis(75));
        assert!(deadline.was_suspended());
    }
}
