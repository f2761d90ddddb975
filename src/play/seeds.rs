//! The random streams of one deal.
//!
//! A stream depends only on the tournament's seed, the deal and the seat. No key holds an agent's
//! name, its place in the list, a thread or a time, so adding an agent changes nobody else's games.

use siphasher::sip::SipHasher24;
use topseed_games::Rng;

/// The deal's chance stream. Each chance event takes one word, so agents that move differently get
/// the same luck.
pub fn chance(seed: u64, deal: u32) -> Rng {
    Rng::keyed([seed, deal.into(), 1, 0])
}

pub fn opening(seed: u64, deal: u32) -> Rng {
    Rng::keyed([seed, deal.into(), 2, 0])
}

/// The order of a book's openings.
pub fn book(seed: u64) -> Rng {
    Rng::keyed([seed, 0, 7, 0])
}

/// An agent's seed: 53 bits, so that JavaScript holds it exactly. The hash is one-way, since a bot
/// is told this number and must not learn the deal from it.
#[inline]
pub fn agent(seed: u64, deal: u32, seat: usize) -> u64 {
    one_way(seed, deal, seat as u64) >> 11
}

/// A referee's seed, from 1 to 2^31 - 1.
pub fn referee(seed: u64, deal: u32) -> u64 {
    1 + one_way(seed, deal, u64::MAX) % i32::MAX as u64
}

#[inline]
fn one_way(seed: u64, deal: u32, purpose: u64) -> u64 {
    SipHasher24::new_with_keys(seed, purpose).hash(&deal.to_le_bytes())
}
