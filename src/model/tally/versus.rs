//! Games of two or more seats: one list of the games, and one of all their seats.

use std::cmp::Ordering;
use std::iter::repeat_n;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Fingerprint;
use crate::model::scoring::{LOSS, is_points};
use crate::model::{AgentId, Cause, End, GameResult, Measure, Objective, Prices, Seating};

/// The kinds of duel that are merged as they come. Any others are merged once they are sorted.
const MOST_KINDS_OF_DUEL: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct VersusGames {
    entries: Vec<PackedGame>,
    seats: Vec<TalliedSeat>,
    /// Beside `seats`, as far as the last score that doesn't fit into its seat.
    scores: Vec<f64>,
    /// Whether some game's scores say more than who won.
    pub has_scores: bool,
    /// Whether some game of three or more seats gives only their order. Two seats have points.
    pub has_bare_order: bool,
    /// Whether the lowest score wins.
    pub has_costs: bool,
    /// The least that any game's order of seats means.
    pub seating: Seating,
    /// The scores at which seats were forfeited, each with its agent.
    forfeited_scores: Vec<(AgentId, f64)>,
    /// For some kinds of anonymous duel, the entry that takes its next copies.
    latest_duels: FxHashMap<(u64, bool), u32>,
}

#[derive(Clone, Copy, Debug)]
struct PackedGame {
    has_deal: bool,
    /// Without a deal, any number that puts the games in a fixed order.
    deal: u32,
    fingerprint: Option<Fingerprint>,
    first_seat: u32,
    seats: u8,
    capped: bool,
    /// How many games it stands for. Only those without a deal or a fingerprint are merged.
    copies: u8,
}

/// How one seat did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TalliedSeat {
    pub agent: AgentId,
    /// The number of seats that finished ahead of it.
    pub ahead: u8,
    /// Twice its score, since most scores are small and whole or halves; or one of the marks.
    short_score: i8,
}

/// The games of one deal. A game whose deal is unknown is a deal by itself.
#[derive(Clone, Copy)]
pub struct TalliedDeal<'a> {
    all: &'a VersusGames,
    entries: &'a [PackedGame],
}

#[derive(Clone, Copy)]
pub struct TalliedGame<'a> {
    pub seats: &'a [TalliedSeat],
    pub fingerprint: Option<Fingerprint>,
    pub capped: bool,
    scores: &'a [f64],
}

impl TalliedSeat {
    /// Stands for an agent that is not ranked.
    pub const OUTSIDER: AgentId = AgentId::MAX;
    const FORFEITED: i8 = i8::MIN;
    const LISTED: i8 = i8::MAX;

    #[inline]
    fn bits(self) -> u32 {
        let [low, high] = self.agent.to_le_bytes();
        u32::from_le_bytes([self.ahead, low, high, self.short_score as u8])
    }

    pub fn is_ranked(self) -> bool {
        self.agent != Self::OUTSIDER
    }
}

impl VersusGames {
    #[inline]
    pub(super) fn push(&mut self, result: &GameResult) {
        self.entries.push(PackedGame {
            has_deal: result.deal.is_some(),
            deal: result.deal.unwrap_or_default(),
            fingerprint: Fingerprint::of(result),
            first_seat: self.seats.len() as u32,
            seats: result.seats.len() as u8,
            capped: result.capped && !result.is_forfeit(),
            copies: 1,
        });
        self.seating = self.seating.max(result.seating);
        let is_order = result.measure == Measure::Order;
        self.has_bare_order |= is_order && result.seats.len() > 2;
        self.has_costs |= result.measure == Measure::Cost;
        for (index, seat) in result.seats.iter().enumerate() {
            let others = 0..result.seats.len();
            let ahead = others.filter(|&other| result.points_between(index, other) == LOSS).count();
            let short_score = match seat.fault {
                Some(_) => {
                    self.forfeited_scores.push((seat.agent, result.score(index)));
                    TalliedSeat::FORFEITED
                }
                None if is_order => (2.0 * result.value(index)) as i8,
                None => self.keep_score(seat.score),
            };
            self.seats.push(TalliedSeat { agent: seat.agent, ahead: ahead as u8, short_score });
        }
        if result.deal.is_none() && result.trace.is_none() && self.scores.is_empty() {
            self.merge_last_duel();
        }
    }

    /// Makes the last game a copy of an earlier one, if it is a duel and there is one like it.
    fn merge_last_duel(&mut self) {
        let last = self.entries.len() - 1;
        let entry = self.entries[last];
        let &[first, second] = &self.seats[entry.seats()] else { return };
        let kind = (u64::from(first.bits()) << 32 | u64::from(second.bits()), entry.capped);
        match self.latest_duels.get(&kind).map(|&index| &mut self.entries[index as usize]) {
            Some(earlier) if earlier.copies < u8::MAX => {
                earlier.copies += 1;
                self.entries.truncate(last);
                self.seats.truncate(entry.first_seat as usize);
            }
            None if self.latest_duels.len() >= MOST_KINDS_OF_DUEL => {}
            _ => _ = self.latest_duels.insert(kind, last as u32),
        }
    }

    /// Takes the score of the next seat, and returns what that seat holds of it.
    #[inline]
    fn keep_score(&mut self, score: f64) -> i8 {
        self.has_scores |= !is_points(score);
        let short = (2.0 * score) as i8;
        if f64::from(short) == 2.0 * score
            && ![TalliedSeat::FORFEITED, TalliedSeat::LISTED].contains(&short)
        {
            return short;
        }
        self.scores.resize(self.seats.len(), f64::NAN);
        self.scores.push(score);
        TalliedSeat::LISTED
    }

    pub fn len(&self) -> usize {
        self.entries.iter().map(|entry| usize::from(entry.copies)).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether there are more seats in all than the games can point to.
    pub fn has_overflowed(&self) -> bool {
        u32::try_from(self.seats.len()).is_err()
    }

    /// The most seats of any game.
    pub fn most_seats(&self) -> usize {
        self.entries.iter().map(|entry| entry.seats).max().map_or(0, usize::from)
    }

    /// Numbers the agents by their place in `field`, keeps the games in which two of them met, and
    /// sorts those by deal.
    pub fn arrange(&mut self, field: &[AgentId]) {
        let mut numbers = vec![TalliedSeat::OUTSIDER; usize::from(AgentId::MAX) + 1];
        for (number, &agent) in (0..).zip(field) {
            numbers[usize::from(agent)] = number;
        }
        for seat in &mut self.seats {
            seat.agent = numbers[usize::from(seat.agent)];
        }
        self.forfeited_scores
            .retain(|&(agent, _)| numbers[usize::from(agent)] != TalliedSeat::OUTSIDER);
        self.latest_duels = FxHashMap::default();
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain_mut(|entry| {
            let game = self.game(entry);
            if !entry.has_deal {
                entry.deal = game.sort_key();
            }
            game.is_contested()
        });
        if self.scores.is_empty() {
            entries.sort_unstable_by_key(PackedGame::order);
        } else {
            // Sums of such scores are rounded, so their order within a deal matters too.
            entries.sort_unstable_by(|a, b| {
                a.order().cmp(&b.order()).then_with(|| self.game(a).compare(self.game(b)))
            });
        }
        entries.dedup_by(|entry, kept| {
            let are_alike = kept.is_anonymous()
                && (entry.order(), entry.capped) == (kept.order(), kept.capped)
                && self.game(entry).compare(self.game(kept)).is_eq();
            let moved = if are_alike { entry.copies.min(u8::MAX - kept.copies) } else { 0 };
            kept.copies += moved;
            entry.copies -= moved;
            entry.copies == 0
        });
        self.entries = entries;
        if !self.entries.is_sorted_by_key(|entry| entry.first_seat) {
            self.gather_seats();
        }
    }

    /// Puts the seats in the order of their games, since every later pass would else miss the cache.
    fn gather_seats(&mut self) {
        let mut seats = Vec::with_capacity(2 * self.entries.len());
        let mut scores = Vec::new();
        for entry in &mut self.entries {
            let old = entry.seats();
            entry.first_seat = seats.len() as u32;
            if !self.scores.is_empty() {
                scores.extend(
                    old.clone().map(|seat| self.scores.get(seat).copied().unwrap_or(f64::NAN)),
                );
            }
            seats.extend(old.map(|seat| self.seats[seat]));
        }
        self.seats = seats;
        self.scores = scores;
    }

    /// The prices of these games, by score.
    pub fn prices(&self, objective: Objective) -> Prices {
        let mut prices = Prices::new(objective);
        for &(_, score) in &self.forfeited_scores {
            prices.see_score(None, score, TalliedGame::FORFEIT);
        }
        for game in self.games() {
            for (score, end) in (0..game.seats.len()).map(|seat| game.outcome(seat)) {
                prices.see_score(None, score, end);
            }
        }
        prices
    }

    /// The deals in turn, once the games are [arranged](Self::arrange).
    pub fn deals(&self) -> impl Iterator<Item = TalliedDeal<'_>> {
        self.counted_deals().flat_map(|(deal, copies)| repeat_n(deal, copies as usize))
    }

    /// The same, but a deal that is like the ones after it comes once, with their number. A file of
    /// a million bare results has only some thousands that differ.
    pub fn counted_deals(&self) -> impl Iterator<Item = (TalliedDeal<'_>, u64)> {
        let deals = self.entries.chunk_by(|a, b| a.has_deal && b.has_deal && a.deal == b.deal);
        deals.map(|entries| (TalliedDeal { all: self, entries }, entries[0].copies.into()))
    }

    pub fn games(&self) -> impl Iterator<Item = TalliedGame<'_>> {
        self.counted_games().flat_map(|(game, copies)| repeat_n(game, copies as usize))
    }

    /// As [`counted_deals`](Self::counted_deals).
    pub fn counted_games(&self) -> impl Iterator<Item = (TalliedGame<'_>, u64)> {
        self.entries.iter().map(|entry| (self.game(entry), entry.copies.into()))
    }

    #[inline]
    fn game(&self, entry: &PackedGame) -> TalliedGame<'_> {
        let seats = entry.seats();
        TalliedGame {
            scores: self.scores.get(seats.start..).unwrap_or_default(),
            seats: &self.seats[seats],
            fingerprint: entry.fingerprint,
            capped: entry.capped,
        }
    }
}

impl PackedGame {
    fn seats(&self) -> Range<usize> {
        let first = self.first_seat as usize;
        first..first + usize::from(self.seats)
    }

    fn is_anonymous(&self) -> bool {
        !self.has_deal && self.fingerprint.is_none()
    }

    /// The games of a deal sort alike, so a run's games are in order as they come.
    fn order(&self) -> (bool, u32, Option<Fingerprint>) {
        (!self.has_deal, self.deal, self.fingerprint.filter(|_| !self.has_deal))
    }
}

impl<'a> TalliedDeal<'a> {
    pub fn is_known(self) -> bool {
        self.entries[0].has_deal
    }

    #[inline]
    pub fn games(self) -> impl Iterator<Item = TalliedGame<'a>> {
        self.entries.iter().map(move |entry| self.all.game(entry))
    }
}

impl TalliedGame<'_> {
    /// The cause of a forfeit is not kept, since it doesn't change the price.
    const FORFEIT: End = End::Forfeit(Cause::Crash);

    /// What a seat's score counts as.
    #[inline]
    pub fn value(self, seat: usize, prices: &Prices) -> f64 {
        let (score, end) = self.outcome(seat);
        prices.value_of_score(None, score, end)
    }

    #[inline]
    fn outcome(self, seat: usize) -> (f64, End) {
        match self.score(seat) {
            None => (f64::NAN, Self::FORFEIT),
            Some(score) => (score, if self.capped { End::Cap } else { End::Over }),
        }
    }

    /// A seat's raw score; none if it forfeited.
    #[inline]
    pub fn score(self, seat: usize) -> Option<f64> {
        match self.seats[seat].short_score {
            TalliedSeat::FORFEITED => None,
            TalliedSeat::LISTED => Some(self.scores[seat]),
            short => Some(f64::from(short) / 2.0),
        }
    }

    #[inline]
    fn is_contested(self) -> bool {
        let mut ranked = self.seats.iter().filter(|seat| seat.is_ranked());
        ranked.next().is_some_and(|first| ranked.any(|seat| seat.agent != first.agent))
    }

    fn sort_key(self) -> u32 {
        self.seats.iter().fold(self.capped.into(), |key: u32, seat| {
            key.wrapping_mul(0x9e37_79b1).wrapping_add(seat.bits())
        })
    }

    fn compare(self, other: Self) -> Ordering {
        let bits = |game: Self| (0..game.seats.len()).map(move |i| game.score(i).map(f64::to_bits));
        self.seats.cmp(other.seats).then_with(|| bits(self).cmp(bits(other)))
    }
}
