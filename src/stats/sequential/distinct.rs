//! Counting, as they come, the deals whose games repeat no earlier deal's.

use rustc_hash::FxHashSet;

use crate::model::{Fingerprint, VarietySource};
use crate::stats::repeats::{FEWEST_DISTINCT, NOTABLE};

/// After so many repeats in a row, and five for each distinct deal, nothing new is to be expected.
const REPEATS_IN_A_ROW: u64 = 100;

#[derive(Clone, Debug)]
pub struct DistinctDeals {
    pub all: u64,
    pub distinct: u64,
    luck: VarietySource,
    seen: FxHashSet<Fingerprint>,
    repeats_in_a_row: u64,
}

impl DistinctDeals {
    pub fn new(luck: VarietySource) -> Self {
        Self { all: 0, distinct: 0, luck, seen: FxHashSet::default(), repeats_in_a_row: 0 }
    }

    /// Counts a deal, and says whether it is new. One whose moves are unknown is.
    pub fn see(&mut self, fingerprint: Option<Fingerprint>) -> bool {
        let is_new = fingerprint.is_none_or(|fingerprint| self.seen.insert(fingerprint));
        self.all += 1;
        self.distinct += u64::from(is_new);
        self.repeats_in_a_row = if is_new { 0 } else { self.repeats_in_a_row + 1 };
        is_new
    }

    /// Whether there are enough for any conclusion.
    pub fn are_enough(&self) -> bool {
        self.distinct >= FEWEST_DISTINCT as u64
    }

    /// Whether repeats are only the game's few hands, which come up at their true odds.
    pub fn repeat_by_chance(&self) -> bool {
        self.luck == VarietySource::Chance && self.are_enough()
    }

    /// The deals for each independent one.
    pub fn inflation(&self) -> f64 {
        if self.repeat_by_chance() { 1.0 } else { self.all as f64 / self.distinct.max(1) as f64 }
    }

    pub fn repeat_notably(&self) -> bool {
        self.inflation() >= NOTABLE
    }

    pub fn are_exhausted(&self) -> bool {
        !self.repeat_by_chance() && self.repeats_in_a_row >= REPEATS_IN_A_ROW.max(5 * self.distinct)
    }
}
