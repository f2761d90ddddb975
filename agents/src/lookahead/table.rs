//! The transposition table.
//!
//! It is keyed by whole states and only ever looked up, so no result depends on a hash function.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Past this many positions the search goes on without storing more.
const CAPACITY: usize = 400_000;
/// The depth of a value that was searched to the end of the game.
pub const TO_THE_END: u32 = u32::MAX;

/// A position's value, or a bound on it, from a search of some depth.
#[derive(Clone, Copy)]
pub struct Transposition {
    pub depth: u32,
    pub at_least: f64,
    pub at_most: f64,
}

pub struct TranspositionTable<S> {
    /// Whose values these are.
    seat: usize,
    entries: FxHashMap<S, Transposition>,
}

impl<S> Default for TranspositionTable<S> {
    fn default() -> Self {
        Self { seat: 0, entries: FxHashMap::default() }
    }
}

impl<S: Clone + Eq + Hash> TranspositionTable<S> {
    /// Prepares for the next move. It keeps the entries that hold at any depth, unless they would
    /// nearly fill the table.
    pub fn next_move(&mut self, seat: usize) {
        if seat == self.seat && self.entries.len() < CAPACITY {
            self.entries.retain(|_, entry| entry.depth == TO_THE_END);
        } else {
            self.entries.clear();
        }
        self.seat = seat;
    }

    #[inline]
    pub fn get(&self, state: &S, depth: u32) -> Option<Transposition> {
        self.entries.get(state).copied().filter(|entry| entry.depth >= depth)
    }

    #[inline]
    pub fn put(&mut self, state: &S, entry: Transposition) {
        if self.entries.len() < CAPACITY {
            self.entries.insert(state.clone(), entry);
        }
    }
}
