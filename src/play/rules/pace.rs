//! Timing agents whose moves take less time than reading the clock does.
//!
//! Such an agent is timed on one deal in 64, and its other games are estimated from that. Every
//! other agent, and every agent early in a run, is timed on each move. The same goes for `observe`,
//! in which most agents do nothing at all.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::model::Effort;

pub const QUICK_NANOS: u64 = 500;
const FULLY_TIMED_DEALS: u32 = 256;
const SAMPLE_EVERY: u32 = 64;

/// An agent's speed in its last timed game.
pub struct MeasuredSpeed {
    nanos_per_move: AtomicU64,
    observes_slowly: AtomicBool,
}

#[inline]
fn is_sample(deal: u32) -> bool {
    deal < FULLY_TIMED_DEALS || deal.is_multiple_of(SAMPLE_EVERY)
}

impl Default for MeasuredSpeed {
    fn default() -> Self {
        Self { nanos_per_move: AtomicU64::new(u64::MAX), observes_slowly: AtomicBool::new(false) }
    }
}

impl MeasuredSpeed {
    /// The estimated time for each move on this deal, if the deal is not to be timed.
    #[inline]
    pub fn assumed(&self, deal: u32) -> Option<u64> {
        let nanos = self.nanos_per_move.load(Ordering::Relaxed);
        (nanos < QUICK_NANOS && !is_sample(deal)).then_some(nanos)
    }

    #[inline]
    pub fn times_observing(&self, deal: u32) -> bool {
        is_sample(deal) || self.observes_slowly.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn observed(&self, slowly: bool) {
        self.observes_slowly.store(slowly, Ordering::Relaxed);
    }

    #[inline]
    pub fn measured(&self, effort: Effort) {
        if let Some(nanos) = effort.nanos.checked_div(effort.moves) {
            self.nanos_per_move.store(nanos, Ordering::Relaxed);
        }
    }
}

#[test]
fn only_a_quick_agent_is_spared_the_clock_and_never_on_every_deal() {
    let pace = MeasuredSpeed::default();
    let timed = || (0..1856).filter(|&deal| pace.assumed(deal).is_none()).count();
    assert_eq!(timed(), 1856);
    pace.measured(Effort { moves: 10, nanos: 400, work: 0 });
    assert_eq!((timed(), pace.assumed(257)), (256 + 25, Some(40)));
    pace.measured(Effort { moves: 10, nanos: 5000, work: 0 });
    assert_eq!(timed(), 1856);
}
