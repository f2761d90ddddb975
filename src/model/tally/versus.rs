//! Games of two or more seats: one list of the games, and one of all their seats.

use std::cmp::Ordering;
use std::iter::repeat_n;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Fingerprint;
use crate::model::scoring::is_points;
use crate::model::{AgentId, Cause, End, GameResult, Measure, Objective, Prices, Seating};

/// The kinds of duel that are merged as they come. Any others are merged once they are sorted.
const MOST_KINDS_OF_DUEL: usize = 100_000;
/// So many are merged in one go, since their look-ups then wait for memory together.
const MERGED_AT_ONCE: usize = 512;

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
    latest_duels: FxHashMap<(u32, u32, bool), u32>,
    /// How many of the last entries are anonymous, and still to be merged.
    unmerged: usize,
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
            let ahead =
                others.filter(|&other| result.outcome_between(index, other).is_lt()).count();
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
        let is_anonymous = result.deal.is_none() && result.trace.is_none();
        self.unmerged = if is_anonymous && self.scores.is_empty() { self.unmerged + 1 } else { 0 };
        if self.unmerged == MERGED_AT_ONCE {
            self.merge_last_duels();
        }
    }

    fn merge_last_duels(&mut self) {
        let unmerged = std::mem::take(&mut self.unmerged);
        let entries = self.entries.split_off(self.entries.len() - unmerged);
        let seats = self.seats.split_off(entries[0].seats().start);
        let mut later = &seats[..];
        for entry in entries {
            let own;
            (own, later) = later.split_at(entry.seats.into());
            if !self.add_as_copy(own, entry.capped) {
                self.entries.push(PackedGame { first_seat: self.seats.len() as u32, ..entry });
                self.seats.extend(own);
            }
        }
    }

    /// Counts a duel as a copy of an earlier one like it. If it returns false, the game must become
    /// the next entry.
    #[inline]
    fn add_as_copy(&mut self, seats: &[TalliedSeat], capped: bool) -> bool {
        let &[first, second] = seats else { return false };
        let kind = (first.bits(), second.bits(), capped);
        match self.latest_duels.get(&kind).map(|&index| &mut self.entries[index as usize]) {
            Some(earlier) if earlier.copies < u8::MAX => {
                earlier.copies += 1;
                return true;
            }
            None if self.latest_duels.len() >= MOST_KINDS_OF_DUEL => {}
            _ => _ = self.latest_duels.insert(kind, self.entries.len() as u32),
        }
        false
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
        (self.latest_duels, self.unmerged) = Default::default();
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

    /// Calls `visit`, which is compiled apart for two seats, so that its loops over them unroll.
    #[inline(always)]
    pub fn unrolled(self, mut visit: impl FnMut(Self)) {
        match <&[TalliedSeat; 2]>::try_from(self.seats) {
            Ok(seats) => visit(Self { seats, ..self }),
            Err(_) => visit(self),
        }
    }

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

#[test]
fn merged_duels_are_the_games_that_came_in() {
    let mut games = VersusGames::default();
    let duel = |game: u16| ([game % 3, 3 + game % 2], f64::from(game % 7 % 3) / 2.0);
    let mut duels = Vec::from_iter((0..20_000).map(duel));
    for (game, &(agents, points)) in duels.iter().enumerate() {
        let deal = (game % 3_000 == 700).then_some(game as u32);
        games.push(&GameResult { deal, ..GameResult::stated(agents, points, End::Over) });
    }
    assert!(games.entries.len() < 5_000);
    let read =
        |game: TalliedGame| ([0, 1].map(|seat| game.seats[seat].agent), game.score(0).unwrap());
    let mut kept = Vec::from_iter(games.games().map(read));
    for list in [&mut kept, &mut duels] {
        list.sort_by(|a, b| a.partial_cmp(b).unwrap());
    }
    assert_eq!(kept, duels);
}
