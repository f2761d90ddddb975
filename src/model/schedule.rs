//! The numbered list of a tournament's games, as a pure function of its config.
//!
//! Threads, shards, resuming and the gate are all ways of choosing among these games. A game's
//! identity is its deal and its agents in seat order; its id moves when a run grows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use smallvec::smallvec;

use crate::base::error::Result;
use crate::base::limits::GAMES_IN_A_RUN;
use crate::config::Config;
use crate::model::{AgentId, BySeat, GameResult, SeatResult};

/// A game to be played.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fixture {
    pub id: u64,
    pub deal: u32,
    pub agents: BySeat<AgentId>,
}

impl Fixture {
    /// The agents' places in the config, in seat order.
    #[inline]
    pub fn agents(&self) -> impl Iterator<Item = usize> {
        self.agents.iter().map(|&agent| usize::from(agent))
    }

    /// The game's result, before anything is known of it.
    #[inline]
    pub fn result(&self) -> GameResult {
        let seats = self.agents.iter().map(|&agent| SeatResult { agent, ..SeatResult::default() });
        GameResult {
            id: self.id,
            deal: Some(self.deal),
            seats: seats.collect(),
            ..GameResult::default()
        }
    }
}

/// Deal by deal; within a deal agent by agent, or pairing by pairing with seats swapped in turn.
#[derive(Clone, Debug)]
pub struct Schedule {
    seats: u64,
    deals: u64,
    /// Who plays each game of a deal.
    slots: Vec<BySeat<AgentId>>,
    /// Indices into `slots`, sorted by who plays.
    sorted: Vec<u32>,
}

impl Schedule {
    pub fn new(config: &Config, seats: usize) -> Result<Self> {
        let place = config.places.of("gauntlet");
        let mut runs_gauntlet = vec![false; config.agents.len()];
        for name in &config.gauntlet {
            runs_gauntlet[config.require_agent(name, place)?] = true;
        }
        let agents = config.agents.len() as AgentId;
        let slots: Vec<BySeat<AgentId>> = if seats == 1 {
            (0..agents).map(|agent| smallvec![agent]).collect()
        } else {
            let meet = |&(a, b): &(AgentId, AgentId)| {
                config.gauntlet.is_empty()
                    || runs_gauntlet[usize::from(a)] != runs_gauntlet[usize::from(b)]
            };
            let pairings = (0..agents).flat_map(|a| (a + 1..agents).map(move |b| (a, b)));
            pairings.filter(meet).flat_map(|(a, b)| [smallvec![a, b], smallvec![b, a]]).collect()
        };
        if seats == 1 && !config.gauntlet.is_empty() {
            return Err(place.error("a gauntlet needs a two-seat game; remove it"));
        }
        if slots.is_empty() {
            return Err(match config.gauntlet[..] {
                [] => config.places.of("agents").error(format!(
                    "this game needs {}; add one with --agent",
                    if seats == 1 { "an agent" } else { "at least two agents" }
                )),
                _ => place.error(
                    "every agent is in the gauntlet, so none is left to play; add an opponent",
                ),
            });
        }
        let deals = config.games.div_ceil(seats as u64);
        let games = deals.saturating_mul(slots.len() as u64);
        if games > GAMES_IN_A_RUN {
            let message =
                format!("{games} games in all is past the limit of 1,000,000,000; lower `games`");
            return Err(config.places.of("games").error(message));
        }
        let mut sorted: Vec<_> = (0..slots.len() as u32).collect();
        sorted.sort_unstable_by_key(|&slot| &slots[slot as usize]);
        Ok(Self { seats: seats as u64, deals, slots, sorted })
    }

    pub fn games(&self) -> u64 {
        self.deals * self.games_per_deal()
    }

    pub fn deals(&self) -> u64 {
        self.deals
    }

    pub fn games_per_deal(&self) -> u64 {
        self.slots.len() as u64
    }

    #[inline]
    pub fn fixture(&self, id: u64) -> Fixture {
        let agents = BySeat::from_slice(&self.slots[(id % self.games_per_deal()) as usize]);
        Fixture { id, deal: (id / self.games_per_deal()) as u32, agents }
    }

    /// The id of the game with a row's identity, if it is scheduled.
    pub fn id_of(&self, row: &GameResult) -> Option<u64> {
        let deal = u64::from(row.deal?);
        let found = self
            .sorted
            .binary_search_by(|&slot| self.slots[slot as usize].iter().copied().cmp(row.agents()));
        let slot = self.sorted[found.ok()?];
        (deal < self.deals).then(|| deal * self.games_per_deal() + u64::from(slot))
    }

    /// Which of `count` shards plays a game, from 1. More `games` never move one to another shard.
    ///
    /// Each pairing's deals go round the shards in turn. The round moves on by one whenever it
    /// would repeat itself, so that every shard gets the same mix of slow and fast agents.
    #[inline]
    pub fn shard_of(&self, id: u64, count: u32) -> u32 {
        let (turn, pairings) = (id / self.seats, self.games_per_deal() / self.seats);
        let period = pairings * u64::from(count) / common_divisor(pairings, count.into());
        ((turn + turn / period) % u64::from(count)) as u32 + 1
    }

    #[inline]
    pub fn is_in(&self, id: u64, shard: Option<Shard>) -> bool {
        shard.is_none_or(|shard| self.shard_of(id, shard.count) == shard.number)
    }

    pub fn games_in(&self, shard: Option<Shard>) -> u64 {
        let Some(Shard { number, count }) = shard else { return self.games() };
        let rounds = self.games() / self.seats / u64::from(count);
        let rest = rounds * self.seats * u64::from(count)..self.games();
        rounds * self.seats + rest.filter(|&id| self.shard_of(id, count) == number).count() as u64
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// One part of a run that is split over machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    /// From 1 to `count`.
    pub number: u32,
    pub count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("write I/N with I from 1 to N, as in 1/4".into()),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// A set of game ids, a bit for each.
#[derive(Clone, Debug, Default)]
pub struct GameSet(Vec<u64>);

impl GameSet {
    #[inline]
    pub fn contains(&self, id: u64) -> bool {
        self.0.get((id / 64) as usize).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    /// Adds an id, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, id: u64) -> bool {
        let (word, new) = ((id / 64) as usize, !self.contains(id));
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (id % 64);
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Entrant, Place};

    fn schedule(agents: u8, games: u64, gauntlet: &[&str]) -> Schedule {
        let agent = |n| Entrant::named(&format!("a{n}"), "random", Place::Unknown).unwrap();
        let (agents, gauntlet) =
            ((0..agents).map(agent).collect(), gauntlet.iter().map(|&name| name.into()).collect());
        Schedule::new(&Config { agents, games, gauntlet, ..Config::default() }, 2).unwrap()
    }

    #[test]
    fn an_odd_count_is_rounded_up_and_every_id_names_one_game() {
        let schedule = schedule(4, 5, &[]);
        assert_eq!(schedule.games(), 6 * 6);
        assert!((0..36).all(|id| schedule.id_of(&schedule.fixture(id).result()) == Some(id)));
    }

    #[test]
    fn gauntlet_agents_meet_only_the_others() {
        let seated: Vec<Vec<_>> =
            (0..4).map(|id| schedule(3, 2, &["a0", "a2"]).fixture(id).agents().collect()).collect();
        assert_eq!(seated, [[0, 1], [1, 0], [1, 2], [2, 1]]);
    }

    #[test]
    fn shards_share_every_pairing_evenly_and_keep_a_deal_together() {
        let schedule = schedule(4, 46, &[]);
        for count in [1, 2, 3, 6, 7, 200] {
            let mut shares = vec![[0u64; 6]; count as usize];
            for id in 0..schedule.games() {
                assert_eq!(schedule.shard_of(id, count), schedule.shard_of(id ^ 1, count));
                shares[schedule.shard_of(id, count) as usize - 1][id as usize % 12 / 2] += 1;
            }
            for (share, number) in shares.iter().zip(1..) {
                assert_eq!(
                    share.iter().sum::<u64>(),
                    schedule.games_in(Some(Shard { number, count }))
                );
                assert!(share.iter().all(|games| games.abs_diff(46 / u64::from(count)) <= 2));
            }
        }
    }
}
