//! Deals whose games repeat another deal's, move for move.
//!
//! Two deterministic agents with seven openings play the same seven games over and over, which is
//! no more evidence than seven deals. So intervals count each distinct deal once.

use rustc_hash::FxHashMap;

use crate::model::{Fingerprint, VarietySource};

/// Fewer repeats than this, for each distinct deal, widen an interval by under 5%.
const NEGLIGIBLE: f64 = 1.1;
/// From this many on, the reader should hear of it.
pub const NOTABLE: f64 = 1.5;
/// Fewer distinct deals than this are too small a sample of a game's randomness.
pub const FEWEST_DISTINCT: usize = 5;

/// The repeats among the deals of an agent or a pairing.
#[derive(Clone, Debug)]
pub struct Repeats {
    /// Of the deals that came up more than once.
    copies: FxHashMap<Fingerprint, u32>,
    /// The copies of each deal that has a fingerprint, in the order of play: see [`Self::in_turn`].
    copies_in_turn: Vec<u32>,
    pub deals: usize,
    pub distinct: usize,
}

impl Repeats {
    /// None if there are too few to matter. Those of the `deals` without a fingerprint are distinct.
    pub fn among(
        mut fingerprints: Vec<Fingerprint>,
        deals: usize,
        luck: VarietySource,
    ) -> Option<Self> {
        fingerprints.sort_unstable();
        let distinct = deals - fingerprints.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let repeated = fingerprints.chunk_by(PartialEq::eq).filter(|same| same.len() > 1);
        let copies = repeated.map(|same| (same[0], same.len() as u32)).collect();
        let repeats = Self { copies, copies_in_turn: Vec::new(), deals, distinct };
        let is_excused = luck == VarietySource::Chance && distinct >= FEWEST_DISTINCT;
        (repeats.inflation() >= NEGLIGIBLE && !is_excused).then_some(repeats)
    }

    /// Looks up all the deals' copies at once, for [`weight_in_turn`](Self::weight_in_turn). Among
    /// millions of deals that is several times as fast, since the look-ups wait for memory together.
    pub fn in_turn(mut self, fingerprints: Vec<Fingerprint>) -> Self {
        self.copies_in_turn = fingerprints.into_iter().map(|own| self.copies_of(own)).collect();
        self
    }

    fn copies_of(&self, fingerprint: Fingerprint) -> u32 {
        self.copies.get(&fingerprint).copied().unwrap_or(1)
    }

    /// The deals for each distinct one.
    pub fn inflation(&self) -> f64 {
        self.deals as f64 / self.distinct as f64
    }

    pub fn is_notable(&self) -> bool {
        self.inflation() >= NOTABLE
    }

    /// The weight of a deal's squared residual: as if all the deals were spread evenly over the
    /// distinct ones, plus the variance of how often each came up. It is at least 1.
    pub fn weight(&self, fingerprint: Option<Fingerprint>) -> f64 {
        self.weight_of(fingerprint.map_or(1, |own| self.copies_of(own)))
    }

    /// The same for the deal with this number among those that have a fingerprint.
    pub fn weight_in_turn(&self, number: Option<usize>) -> f64 {
        self.weight_of(number.map_or(1, |number| self.copies_in_turn[number]))
    }

    fn weight_of(&self, copies: u32) -> f64 {
        let inflation = self.inflation();
        (inflation * inflation / f64::from(copies) + 1.0 - 1.0 / inflation).max(1.0)
    }
}
