//! A stage of a schedule: consecutive deals that each have the same number of tables.

use std::ops::Range;

use smallvec::smallvec;

use super::mixed::MixedTables;
use super::{Fixture, Shard};
use crate::model::{AgentId, BySeat, GameResult};

#[derive(Clone, Debug)]
pub struct Stage {
    pub first_id: u64,
    pub deals: u64,
    /// The games of a table on a deal.
    rotations: u64,
    games_per_deal: u64,
    tables: StageTables,
}

#[derive(Clone, Debug)]
enum StageTables {
    /// With one or two seats, every deal has every table.
    Listed {
        /// Who plays each game of a deal.
        games: Vec<BySeat<AgentId>>,
        /// Indices into `games`, sorted by who plays.
        sorted: Vec<u32>,
    },
    Mixed(MixedTables),
}

impl Stage {
    /// Each agent alone, or each pairing. `runs_gauntlet` is by agent.
    pub fn listed(seats: usize, runs_gauntlet: &[bool], games_each: u64) -> Self {
        let agents = runs_gauntlet.len() as AgentId;
        let is_round_robin = !runs_gauntlet.contains(&true);
        let meet = |&(a, b): &(AgentId, AgentId)| {
            is_round_robin || runs_gauntlet[usize::from(a)] != runs_gauntlet[usize::from(b)]
        };
        let games: Vec<BySeat<AgentId>> = if seats == 1 {
            (0..agents).map(|agent| smallvec![agent]).collect()
        } else {
            let pairings = (0..agents).flat_map(|a| (a + 1..agents).map(move |b| (a, b)));
            pairings.filter(meet).flat_map(|(a, b)| [smallvec![a, b], smallvec![b, a]]).collect()
        };
        Self::repeating(games, seats, games_each)
    }

    /// Each agent in the first seat with each in the second. Those are different tables, and not rotations.
    pub fn all_pairs(agents: AgentId, games_each: u64) -> Self {
        let games = (0..agents).flat_map(|a| (0..agents).map(move |b| smallvec![a, b]));
        Self::repeating(games.collect(), 1, games_each)
    }

    /// These `games` on every deal. Each table has so many `rotations` among them.
    fn repeating(games: Vec<BySeat<AgentId>>, rotations: usize, games_each: u64) -> Self {
        let mut sorted: Vec<_> = (0..games.len() as u32).collect();
        sorted.sort_unstable_by_key(|&game| &games[game as usize]);
        Self {
            first_id: 0,
            deals: games_each.div_ceil(rotations as u64),
            rotations: rotations as u64,
            games_per_deal: games.len() as u64,
            tables: StageTables::Listed { games, sorted },
        }
    }

    /// A stage of mixed tables: everyone together, or each gauntlet agent against the rest. None if
    /// nobody has an opponent.
    pub fn mixed(
        seats: usize,
        challengers: &[AgentId],
        field: &[AgentId],
        games_each: u64,
    ) -> Option<Self> {
        let tables = MixedTables::new(seats, challengers, field, games_each)?;
        Some(Self {
            first_id: 0,
            deals: tables.deals,
            rotations: seats as u64,
            games_per_deal: (tables.per_deal() * seats) as u64,
            tables: StageTables::Mixed(tables),
        })
    }

    pub fn games(&self) -> u64 {
        self.deals.saturating_mul(self.games_per_deal)
    }

    pub fn games_per_deal(&self) -> u64 {
        self.games_per_deal
    }

    pub fn games_for(&self, wanted: u64) -> u64 {
        let [games, deals] = match &self.tables {
            StageTables::Listed { .. } => [self.rotations, 1],
            StageTables::Mixed(tables) => tables.pace,
        };
        (wanted * games / deals).max((wanted - 1) * games / deals + 1)
    }

    pub fn ids_of(&self, deal: u64) -> Range<u64> {
        let first_of = |deal: u64| self.first_id + deal.min(self.deals) * self.games_per_deal;
        first_of(deal)..first_of(deal + 1)
    }

    #[inline]
    pub fn fixture(&self, id: u64) -> Fixture {
        let deal = ((id - self.first_id) / self.games_per_deal) as u32;
        let game = ((id - self.first_id) % self.games_per_deal) as usize;
        let agents = match &self.tables {
            StageTables::Listed { games, .. } => match games[game][..] {
                [first, second] => BySeat::from_buf([first, second]),
                _ => BySeat::from_slice(&games[game]),
            },
            StageTables::Mixed(tables) => tables.game(deal, game).collect(),
        };
        Fixture { id, deal, agents }
    }

    pub fn id_of(&self, result: &GameResult) -> Option<u64> {
        let deal = result.deal.filter(|&deal| u64::from(deal) < self.deals)?;
        let game = match &self.tables {
            StageTables::Listed { games, sorted } => {
                let order = |&game: &u32| games[game as usize].iter().copied().cmp(result.agents());
                sorted[sorted.binary_search_by(order).ok()?].into()
            }
            StageTables::Mixed(tables) => (0..self.games_per_deal)
                .find(|&game| tables.game(deal, game as usize).eq(result.agents()))?,
        };
        Some(self.first_id + u64::from(deal) * self.games_per_deal + game)
    }

    /// The shard of a game. Each table's deals go to the shards in turn, with an offset that keeps
    /// the pattern from repeating, so every shard gets the same mix of slow and fast agents.
    #[inline]
    pub fn shard_of(&self, id: u64, count: u32) -> u32 {
        let turn = (id - self.first_id) / self.rotations;
        ((turn + turn / self.period(count)) % u64::from(count)) as u32 + 1
    }

    /// The turns after which the offset grows. It is a multiple of `count`.
    fn period(&self, count: u32) -> u64 {
        let tables = self.games_per_deal / self.rotations;
        tables * u64::from(count) / common_divisor(tables, count.into())
    }

    /// A shard's games, without a look at the others. It has one turn in each `count`.
    pub fn ids_in(&self, Shard { number, count }: Shard) -> impl Iterator<Item = u64> + use<> {
        let Self { first_id, rotations, .. } = *self;
        let (turns, period) = (self.games() / rotations, self.period(count));
        let (place, count) = (u64::from(number - 1), u64::from(count));
        let own = move |first| first + (place + count - first / period % count) % count;
        let own = (0..turns).step_by(count as usize).map(own).filter(move |&turn| turn < turns);
        own.flat_map(move |turn| (0..rotations).map(move |game| first_id + turn * rotations + game))
    }

    pub fn games_in(&self, Shard { number, count }: Shard) -> u64 {
        let rounds = self.games() / self.rotations / u64::from(count);
        let rest = rounds * self.rotations * u64::from(count)..self.games();
        let own = rest.filter(|game| self.shard_of(self.first_id + game, count) == number);
        rounds * self.rotations + own.count() as u64
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
