//! What the statistics need of a stream of rows: 8 bytes of a two-seat game and 12 of a solo one.
//!
//! Everything here is a count, an exact sum or a list that is sorted before use, so the order in
//! which rows arrive leaves no mark.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{AgentId, Cause, End, GameResult, Variety};

/// Finished games, solo or two-seat, in any order.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// By [`AgentId`]; agents after the last one with a game are absent.
    pub solo: Vec<Scores>,
    pub pairings: Vec<Pairing>,
    pub duels: Vec<Duel>,
    /// How often an agent forfeited, by opponent and cause.
    pub forfeits: BTreeMap<(AgentId, Option<AgentId>, Cause), u64>,
    /// Games of an agent against itself, which say nothing of its strength.
    pub self_play: u64,
    pairing_of: FxHashMap<[AgentId; 2], usize>,
}

impl Results {
    pub fn push(&mut self, row: &GameResult) {
        match row.seats[..] {
            [first, second] if first.agent == second.agent => return self.self_play += 1,
            [first, second] => self.push_duel(row, first.agent, second.agent),
            _ => self.push_solo(row),
        }
        for (agent, cause) in row.faults() {
            let opponent = row.agents().find(|&other| other != agent);
            *self.forfeits.entry((agent, opponent, cause)).or_default() += 1;
        }
    }

    fn push_duel(&mut self, row: &GameResult, first: AgentId, second: AgentId) {
        let agents = [first.min(second), first.max(second)];
        let index = *self.pairing_of.entry(agents).or_insert_with(|| {
            self.pairings.push(Pairing { agents, ..Pairing::default() });
            self.pairings.len() - 1
        });
        let (seat, first_seat_halves) =
            (usize::from(first > second), ((2.0 * row.value(0)) as u8).min(2));
        let halves = [first_seat_halves, 2 - first_seat_halves][seat];
        let pairing = &mut self.pairings[index];
        pairing.outcomes[seat][usize::from(halves)] += 1;
        pairing.capped += u64::from(row.capped);
        pairing.variety.see(row.trace);
        self.duels.push(Duel::new(row.deal, index, first_seat_halves, halves));
    }

    fn push_solo(&mut self, row: &GameResult) {
        let agent = usize::from(row.seats[0].agent);
        if self.solo.len() <= agent {
            self.solo.resize_with(agent + 1, Scores::default);
        }
        let scores = &mut self.solo[agent];
        match row.deal {
            Some(deal) => scores.dealt.push(Dealt { deal, score: row.value(0) }),
            None => scores.undealt.push(row.value(0)),
        }
        match row.end() {
            End::Over => {}
            End::Cap => scores.capped += 1,
            End::Forfeit(_) => scores.forfeited_deals.extend(row.deal),
        }
        scores.variety.see(row.trace);
        if scores.metrics.len() < row.metrics.len() {
            scores.metrics.resize_with(row.metrics.len(), Metric::default);
        }
        scores.metrics.iter_mut().zip(&row.metrics).for_each(|(metric, &value)| metric.add(value));
    }
}

/// The totals of two agents' games against each other.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub agents: [AgentId; 2],
    /// Games by the seat of `agents[0]`, then by the half points that it took.
    pub outcomes: [[u64; 3]; 2],
    pub capped: u64,
    pub variety: Variety,
}

/// A two-seat game in one word, which sorts by deal and then by pairing.
#[derive(Clone, Copy, Debug)]
pub struct Duel(u64);

impl Duel {
    const NO_DEAL: u64 = 1 << 32;

    fn new(deal: Option<u32>, pairing: usize, first_seat_halves: u8, halves: u8) -> Self {
        let deal = deal.map_or(Self::NO_DEAL, u64::from);
        Self(deal << 31 | (pairing as u64) << 4 | u64::from(first_seat_halves << 2 | halves))
    }

    /// The same game under another number for its pairing, whose agents may be `flipped`.
    pub fn renumbered(self, pairing: usize, flipped: bool) -> Self {
        let halves = if flipped { 2 - self.halves() } else { self.halves() };
        Self::new(self.deal(), pairing, self.first_seat_halves(), halves)
    }

    pub fn deal(self) -> Option<u32> {
        u32::try_from(self.0 >> 31).ok()
    }

    pub fn pairing(self) -> usize {
        (self.0 as usize & 0x7fff_ffff) >> 4
    }

    pub fn first_seat_halves(self) -> u8 {
        self.0 as u8 >> 2 & 3
    }

    /// The half points of the pairing's first agent.
    pub fn halves(self) -> u8 {
        self.0 as u8 & 3
    }

    /// Games of one deal and pairing sort alike, so a run's games are in order as they come.
    pub fn order(self) -> u64 {
        if self.deal().is_some() { self.0 & !15 } else { self.0 }
    }
}

/// One agent's solo games.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    pub dealt: Vec<Dealt>,
    pub undealt: Vec<f64>,
    pub forfeited_deals: Vec<u32>,
    pub capped: u64,
    pub variety: Variety,
    pub metrics: Vec<Metric>,
}

/// A score on a known deal.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct Dealt {
    pub deal: u32,
    pub score: f64,
}

/// A metric's values, binned by sign and power of two. Within a bin their sum is exact.
#[derive(Clone, Debug, Default)]
pub struct Metric(BTreeMap<u16, Bin>);

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: u64,
    fractions: u128,
}

impl Metric {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

    fn add(&mut self, value: f64) {
        if value.is_finite() {
            let bin = self.0.entry((value.to_bits() >> Self::FRACTION_BITS) as u16).or_default();
            bin.count += 1;
            bin.fractions += u128::from(value.to_bits() & ((1 << Self::FRACTION_BITS) - 1));
        }
    }

    fn bins(&self) -> impl Iterator<Item = (f64, Bin)> {
        let power = |top: u16| f64::from_bits(u64::from(top) << Self::FRACTION_BITS);
        self.0.iter().map(move |(&top, &bin)| (power(top), bin))
    }

    /// Each power of two, with the number of values from it up to the next.
    pub fn powers(&self) -> impl Iterator<Item = (f64, u64)> {
        self.bins().map(|(power, bin)| (power, bin.count))
    }

    /// The number of games in which the value is known.
    pub fn count(&self) -> u64 {
        self.0.values().map(|bin| bin.count).sum()
    }

    pub fn mean(&self) -> Option<f64> {
        let sum = |(power, bin): (f64, Bin)| {
            power * (bin.count as f64 + bin.fractions as f64 * f64::EPSILON)
        };
        Some(self.bins().map(sum).sum::<f64>() / self.count() as f64).filter(|x| x.is_finite())
    }
}
