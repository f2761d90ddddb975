//! A compact record of the results, for the statistics: 16 bytes for a game, and 4 more for each
//! seat if it has several.
//!
//! Everything here is a count, an exact sum or a list that is sorted before use, so the order in
//! which results arrive doesn't matter.

mod cross;
mod metric;
mod solo;
mod versus;

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::num::NonZeroU32;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use self::cross::CrossGames;
pub use self::metric::Metric;
pub use self::solo::{Score, SoloGames};
pub use self::versus::{TalliedDeal, TalliedGame, TalliedSeat, VersusGames};
use super::objective::WRONG_ANSWER;
use super::{AgentId, Cause, GameResult, Measure, Objective};

/// Finished games of any number of seats, in any order.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// By [`AgentId`]; agents after the last one with a game are absent.
    pub solo: Vec<SoloGames>,
    pub versus: VersusGames,
    pub cross: CrossGames,
    /// How often an agent forfeited, by its opponent if it had just one, and by cause.
    pub forfeits: BTreeMap<(AgentId, Option<AgentId>, Cause), u64>,
    /// Games of an agent against itself, which say nothing of its strength.
    pub self_play: u64,
}

impl Results {
    #[inline]
    pub fn push(&mut self, result: &GameResult) {
        let first = result.seats[0].agent;
        if result.is_solo() {
            self.solo_games(first).push(result);
        } else if result.is_cross_play() {
            let agents = [first, result.seats[1].agent];
            return self.cross.entry(agents).or_default().push(&result.as_solo());
        } else if result.measure == Measure::Shared {
            return self.push(&result.as_solo());
        } else if result.agents().any(|agent| agent != first) {
            self.versus.push(result);
        } else {
            self.self_play += 1;
            return;
        }
        for (agent, cause) in result.faults() {
            let opponent = result.agents().find(|&other| other != agent);
            let opponent = opponent.filter(|_| result.seats.len() == 2);
            *self.forfeits.entry((agent, opponent, cause)).or_default() += 1;
        }
    }

    /// Counts the solo games that ended in a wrong answer as forfeits.
    pub fn mark_failures(&mut self, objective: Objective) {
        for games in self.cross.values_mut() {
            games.mark_failures(objective);
        }
        for (agent, games) in (0..).zip(&mut self.solo) {
            let marked = games.mark_failures(objective);
            if marked > 0 {
                *self.forfeits.entry((agent, None, WRONG_ANSWER)).or_default() += marked;
            }
        }
    }

    fn solo_games(&mut self, agent: AgentId) -> &mut SoloGames {
        let agent = usize::from(agent);
        if self.solo.len() <= agent {
            self.solo.resize_with(agent + 1, SoloGames::default);
        }
        &mut self.solo[agent]
    }
}

/// A short hash of the moves and the scores of some games. There is none if the moves are unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(NonZeroU32);

impl Fingerprint {
    #[inline]
    pub fn of(result: &GameResult) -> Option<Self> {
        let mut hasher = FxHasher::default();
        hasher.write_u64(result.trace?.0);
        for seat in &result.seats {
            hasher.write_u64(seat.score.to_bits());
        }
        let hash = hasher.finish();
        Some(Self::new((hash ^ (hash >> 32)) as u32))
    }

    fn new(hash: u32) -> Self {
        Self(NonZeroU32::new(hash).unwrap_or(NonZeroU32::MAX))
    }

    /// The same game seen from a seat, or from any other side that has a number.
    #[inline]
    pub fn for_side(self, side: usize) -> Self {
        Self::new(self.0.get().wrapping_mul(2 * side as u32 + 1))
    }

    /// The fingerprint of two sets of games together, whichever comes first.
    #[inline]
    pub fn join(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        Some(Self::new(one?.0.get().wrapping_add(other?.0.get())))
    }
}
