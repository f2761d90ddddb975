//! Putting games that finish in any order back into the order of their round.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use crate::base::error::Result;
use crate::play::Played;

/// How long finished games wait for an earlier one, unless the order must hold.
pub const LONGEST_WAIT: Duration = Duration::from_millis(300);
const MOST_SPARE_LISTS: usize = 4;

/// What an arena made of a fixture, with its place in the round.
pub struct PlacedResult {
    pub place: u64,
    pub game: Result<Played>,
}

pub struct Reorder {
    needs_order: bool,
    /// Each thread's games are in order already, so they stay in the lists that they came in. A
    /// list's key is the place of its first game.
    waiting: BTreeMap<u64, VecDeque<PlacedResult>>,
    /// Lists that have been emptied. New ones would cost a page fault every few games.
    spare: Vec<VecDeque<PlacedResult>>,
    /// The first place that is still waited for.
    next: u64,
    /// The last place that was waiting at some moment, and that moment.
    watched: Option<(u64, Instant)>,
}

impl Reorder {
    pub fn new(needs_order: bool) -> Self {
        Self { needs_order, waiting: BTreeMap::new(), spare: Vec::new(), next: 0, watched: None }
    }

    /// Takes all of a list's games, which are in order among themselves.
    pub fn take_from(&mut self, games: &mut Vec<PlacedResult>) {
        if !games.is_empty() {
            let empty = self.spare.pop().unwrap_or_default();
            self.add(std::mem::replace(games, empty.into()).into());
        }
    }

    fn add(&mut self, games: VecDeque<PlacedResult>) {
        match games.front() {
            Some(first) => _ = self.waiting.insert(first.place, games),
            None if self.spare.len() < MOST_SPARE_LISTS => self.spare.push(games),
            None => {}
        }
    }

    /// Passes the games that are next in order to `take`, until it returns false. Returns how many.
    /// With `hurry`, it doesn't wait for missing games, unless the order is required.
    pub fn hand_on(
        &mut self,
        hurry: bool,
        mut take: impl FnMut(&Played) -> Result<bool>,
    ) -> Result<usize> {
        let is_overdue = self.watched.is_some_and(|(_, since)| since.elapsed() > LONGEST_WAIT);
        let skips_gaps = !self.needs_order && (hurry || is_overdue);
        let mut handed_on = 0;
        while let Some(list) =
            self.waiting.first_entry().filter(|list| skips_gaps || *list.key() <= self.next)
        {
            let first = *list.key();
            let mut games = list.remove();
            let mut count = 0;
            for (finished, _) in
                games.iter().zip(first..).take_while(|(game, place)| game.place == *place)
            {
                if !take(finished.game.as_ref().map_err(Clone::clone)?)? {
                    return Ok(handed_on);
                }
                count += 1;
            }
            games.drain(..count);
            self.add(games);
            self.next = self.next.max(first + count as u64);
            handed_on += count;
        }
        if self.watched.is_none_or(|(place, _)| place < self.next) {
            let lasts = self.waiting.values().filter_map(|games| Some(games.back()?.place));
            self.watched = lasts.max().map(|last| (last, Instant::now()));
        }
        Ok(handed_on)
    }
}
