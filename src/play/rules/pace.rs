//! Timing agents whose moves take less time than reading the clock does.
//!
//! Such an agent is timed on one deal in 64, and its other games are charged at that pace.
//! Every other agent, and every agent early in a run, is timed on each move.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::Effort;

const QUICK_NANOS: u64 = 500;
const FULLY_TIMED_DEALS: u32 = 256;
const SAMPLE_EVERY: u32 = 64;

/// An agent's nanoseconds per move in its last timed game.
pub struct Pace(AtomicU64);

impl Default for Pace {
    fn default() -> Self {
        Self(AtomicU64::new(u64::MAX))
    }
}

impl Pace {
    /// The time to charge for each move on this deal, if the clock is to be spared.
    #[inline]
    pub fn assumed(&self, deal: u32) -> Option<u64> {
        let is_sample = deal < FULLY_TIMED_DEALS || deal.is_multiple_of(SAMPLE_EVERY);
        Some(self.0.load(Ordering::Relaxed)).filter(|&nanos| nanos < QUICK_NANOS && !is_sample)
    }

    #[inline]
    pub fn measured(&self, effort: Effort) {
        if let Some(nanos) = effort.nanos.checked_div(effort.moves) {
            self.0.store(nanos, Ordering::Relaxed);
        }
    }
}

#[test]
fn only_a_quick_agent_is_spared_the_clock_and_never_on_every_deal() {
    let pace = Pace::default();
    let timed = || (0..1856).filter(|&deal| pace.assumed(deal).is_none()).count();
    assert_eq!(timed(), 1856);
    pace.measured(Effort { moves: 10, nanos: 400, work: 0 });
    assert_eq!((timed(), pace.assumed(257)), (256 + 25, Some(40)));
    pace.measured(Effort { moves: 10, nanos: 5000, work: 0 });
    assert_eq!(timed(), 1856);
}
