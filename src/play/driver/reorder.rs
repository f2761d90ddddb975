//! Putting games that finish in any order back into the order of their round.

use std::time::{Duration, Instant};

use crate::base::error::Result;
use crate::play::Played;

/// How long finished games wait for an earlier one, unless the order must hold.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

/// What an arena made of a fixture, with its place in the round.
pub struct Finished {
    pub place: u64,
    pub game: Result<Played>,
}

pub struct Reorder {
    needs_order: bool,
    waiting: Vec<Finished>,
    /// How many at the start of `waiting` have been handed on.
    handed_on: usize,
    /// The first place that is still waited for.
    next: u64,
    /// The last place that was waiting at some moment, and that moment.
    watched: Option<(u64, Instant)>,
}

impl Reorder {
    pub fn new(needs_order: bool) -> Self {
        Self { needs_order, waiting: Vec::new(), handed_on: 0, next: 0, watched: None }
    }

    /// Takes all of `games`.
    pub fn add(&mut self, games: &mut Vec<Finished>) {
        self.waiting.drain(..std::mem::take(&mut self.handed_on));
        self.waiting.append(games);
    }

    /// The games whose turn has come. `hurry` gives up waiting, unless the order must hold.
    pub fn ready(&mut self, hurry: bool) -> impl ExactSizeIterator<Item = &Result<Played>> {
        self.add(&mut Vec::new());
        self.waiting.sort_by_key(|finished| finished.place);
        let is_overdue = self.watched.is_some_and(|(_, since)| since.elapsed() > LONGEST_WAIT);
        let skips_gaps = !self.needs_order && (hurry || is_overdue);
        for finished in &self.waiting {
            if finished.place > self.next && !skips_gaps {
                break;
            }
            self.next = self.next.max(finished.place + 1);
            self.handed_on += 1;
        }
        if self.watched.is_none_or(|(place, _)| place < self.next) {
            let last = self.waiting[self.handed_on..].last();
            self.watched = last.map(|last| (last.place, Instant::now()));
        }
        self.waiting[..self.handed_on].iter().map(|finished| &finished.game)
    }
}
