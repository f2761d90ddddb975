//! Games of several seats, broken into pairs of agents.
//!
//! In each pair of seats one is ahead, or they are level. The games of one pairing on one deal
//! share their luck, so they count as one *cell*. A pairing's totals are its *link*.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::repeats::Repeats;
use super::standing::Record;
use crate::model::{AgentId, Fingerprint, Seating, TalliedDeal, VarietySource, VersusGames};

/// The seats of two agents, at a table of some size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeatPair {
    pub size: u8,
    pub own: u8,
    pub other: u8,
}

impl SeatPair {
    pub fn all(size: u8) -> impl Iterator<Item = Self> {
        let pairs =
            (0..size).flat_map(move |own| (0..size).map(move |other| Self { size, own, other }));
        pairs.filter(|pair| pair.own != pair.other)
    }

    /// A hash of one seat less the other's. These add up to 0 if both agents had each seat alike.
    #[inline]
    fn imbalance(self) -> u64 {
        let hash = |seat: u8| {
            let mixed =
                (u64::from(self.size) << 8 | u64::from(seat)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        };
        hash(self.own).wrapping_sub(hash(self.other))
    }
}

/// Two ranked agents in one game, from the side of the lower number.
#[derive(Clone, Copy)]
pub struct PairInGame {
    pub agents: [AgentId; 2],
    pub seats: SeatPair,
    pub record: Record,
    fingerprint: Option<Fingerprint>,
}

/// Visits each meeting on a deal.
#[inline(always)]
pub fn each_meeting(deal: TalliedDeal, mut visit: impl FnMut(PairInGame)) {
    for game in deal.games() {
        game.unrolled(
            #[inline(always)]
            |game| {
                let size = game.seats.len();
                for (seat, own) in game.seats.iter().enumerate() {
                    for (other, rival) in game.seats.iter().enumerate() {
                        if own.agent < rival.agent && rival.is_ranked() {
                            visit(PairInGame {
                                agents: [own.agent, rival.agent],
                                seats: SeatPair {
                                    size: size as u8,
                                    own: seat as u8,
                                    other: other as u8,
                                },
                                record: Record::of_one(rival.ahead.cmp(&own.ahead)),
                                fingerprint: game
                                    .fingerprint
                                    .map(|whole| whole.for_side(seat * size + other)),
                            });
                        }
                    }
                }
            },
        );
    }
}

/// A *cell*: the games of one pairing on one deal.
#[derive(Clone, Copy, Debug)]
pub struct PairingCell {
    /// The lower number first.
    pub agents: [AgentId; 2],
    /// From the side of the first.
    pub record: Record,
    pub fingerprint: Option<Fingerprint>,
    imbalance: u64,
    /// The meetings in which the first had the earlier seat.
    earlier: u64,
}

impl PairingCell {
    #[inline]
    fn of(PairInGame { agents, seats, record, fingerprint }: PairInGame) -> Self {
        let earlier = u64::from(seats.own < seats.other);
        Self { agents, record, fingerprint, imbalance: seats.imbalance(), earlier }
    }

    /// Takes in another cell if it is of the same pairing, and says whether it was.
    #[inline]
    fn absorb(&mut self, other: &Self) -> bool {
        let is_same = self.agents == other.agents;
        if is_same {
            self.record += other.record;
            self.imbalance = self.imbalance.wrapping_add(other.imbalance);
            self.earlier += other.earlier;
            self.fingerprint = Fingerprint::join(self.fingerprint, other.fingerprint);
        }
        is_same
    }
}

/// Replaces `cells` with those of a deal, in the order of their agents.
#[inline(always)]
pub fn gather(deal: TalliedDeal, cells: &mut Vec<PairingCell>) {
    cells.clear();
    each_meeting(
        deal,
        #[inline(always)]
        |meeting| {
            let cell = PairingCell::of(meeting);
            if !cells.last_mut().is_some_and(|last| last.absorb(&cell)) {
                cells.push(cell);
            }
        },
    );
    if cells.len() > 1 {
        cells.sort_unstable_by_key(|cell| cell.agents);
        cells.dedup_by(|cell, kept| kept.absorb(cell));
    }
}

/// A *link*: a pairing's totals, from the side of `a`.
#[derive(Clone, Debug, Default)]
pub struct PairingTotals {
    pub a: usize,
    pub b: usize,
    pub record: Record,
    pub cells: u64,
    /// The sum over the cells of the square of `a`'s points above an even score.
    pub squares: f64,
    pub repeats: Option<Arc<Repeats>>,
    /// The sum of its meetings' [`SeatPair::imbalance`].
    pub imbalance: u64,
    /// The meetings in which `a` had the earlier seat.
    pub earlier: u64,
}

impl PairingTotals {
    pub fn is_seated_evenly(&self) -> bool {
        self.imbalance == 0
    }

    /// How many more than half of the meetings one agent had the earlier seat in.
    pub fn seat_surplus(&self) -> f64 {
        (self.earlier as f64 - self.record.games() as f64 / 2.0).abs()
    }

    /// Whether a fit of these links must allow for the seats. Columns that may not be seats count
    /// only if some pairing is listed both ways round.
    pub fn need_seat_terms<'a>(
        mut links: impl Iterator<Item = &'a Self> + Clone,
        seating: Seating,
    ) -> bool {
        let is_uneven = links.clone().any(|link| !link.is_seated_evenly());
        is_uneven
            && match seating {
                Seating::InOrder => true,
                Seating::AsListed => {
                    links.any(|link| 0 < link.earlier && link.earlier < link.record.games())
                }
                Seating::Unrecorded => false,
            }
    }

    pub fn distinct_cells(&self) -> u64 {
        self.repeats.as_ref().map_or(self.cells, |repeats| repeats.distinct as u64)
    }
}

/// The pairings that met, in the order of their agents.
pub fn links(games: &VersusGames, luck: VarietySource) -> Vec<PairingTotals> {
    let mut found = FxHashMap::<[AgentId; 2], (PairingTotals, Vec<Fingerprint>)>::default();
    let mut cells = Vec::new();
    for (deal, copies) in games.counted_deals() {
        gather(deal, &mut cells);
        for cell in &cells {
            let (link, fingerprints) = found.entry(cell.agents).or_default();
            link.record += cell.record.times(copies);
            link.cells += copies;
            link.imbalance = link.imbalance.wrapping_add(cell.imbalance.wrapping_mul(copies));
            link.earlier += cell.earlier * copies;
            link.squares += cell.record.lead().powi(2) * copies as f64;
            fingerprints.extend(cell.fingerprint);
        }
    }
    let mut links = Vec::with_capacity(found.len());
    for ([a, b], (link, fingerprints)) in found {
        let repeats = Repeats::among(fingerprints.clone(), link.cells as usize, luck);
        let repeats = repeats.map(|repeats| Arc::new(repeats.in_turn(fingerprints)));
        links.push(PairingTotals { a: a.into(), b: b.into(), repeats, ..link });
    }
    links.sort_unstable_by_key(|link| (link.a, link.b));
    links
}
