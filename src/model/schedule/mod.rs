//! The numbered list of a tournament's games, as a pure function of its line-up. Only a
//! league lists its games.
//!
//! Threads, shards, resuming and checks all select from this list. A game is identified by its deal
//! and its agents in seat order; its id changes when a run grows.

mod list;
mod mixed;
mod scheduler;
mod shard;
mod stage;
mod teams;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

pub use self::list::GameList;
pub use self::scheduler::{OneRound, Round, Scheduler};
pub use self::shard::Shard;
use self::stage::Stage;
pub use self::teams::Teams;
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

    /// An empty result for this game, to be filled in.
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

/// Who plays, and how much. An agent's number is its place in `names`.
#[derive(Clone, Debug, Default)]
pub struct Lineup {
    pub names: Vec<String>,
    /// The agents that meet only the others. Without any, all meet.
    pub gauntlet: Vec<AgentId>,
    /// The agents that joined after the run began, in that order.
    pub latecomers: Vec<AgentId>,
    /// For each agent alone, or each pairing.
    pub games: u64,
    /// Whether the two seats are partners, so that every agent plays with every agent, itself included.
    pub is_cross_play: bool,
}

/// Stage by stage, deal by deal, table by table, and each table in every rotation.
///
/// There is one stage, unless agents have joined a run of three or more seats. Mixing them in would
/// change every table, so each has a stage of its own against those before it.
#[derive(Clone, Debug)]
pub struct Schedule {
    stages: Vec<Stage>,
    /// A league's games, in place of stages.
    list: Option<GameList>,
}

impl Schedule {
    pub fn listed(list: GameList) -> Self {
        Self { stages: Vec::new(), list: Some(list) }
    }

    /// It has no games if nobody has an opponent.
    pub fn new(lineup: &Lineup, seats: usize) -> Self {
        let mut runs_gauntlet = vec![false; lineup.names.len()];
        lineup.gauntlet.iter().for_each(|&agent| runs_gauntlet[usize::from(agent)] = true);
        let mut stages = match seats {
            2 if lineup.is_cross_play => {
                vec![Stage::all_pairs(lineup.names.len() as AgentId, lineup.games)]
            }
            1 | 2 => vec![Stage::listed(seats, &runs_gauntlet, lineup.games)],
            _ => mixed_stages(lineup, seats, &runs_gauntlet),
        };
        stages.retain(|stage| stage.games() > 0);
        let mut games = 0u64;
        for stage in &mut stages {
            stage.first_id = games;
            games = games.saturating_add(stage.games());
        }
        Self { stages, list: None }
    }

    pub fn games(&self) -> u64 {
        match &self.list {
            Some(list) => list.games(),
            None => self.stages.iter().map(Stage::games).fold(0, u64::saturating_add),
        }
    }

    pub fn deals(&self) -> u64 {
        match &self.list {
            Some(list) => list.deals(),
            None => self.stages.iter().map(|stage| stage.deals).max().unwrap_or(0),
        }
    }

    /// The games of the first deal. Every deal has as many, unless there are several stages.
    pub fn games_per_deal(&self) -> u64 {
        self.stages.iter().map(Stage::games_per_deal).sum()
    }

    /// The config's `games` that gives the first stage these many deals, from 1.
    pub fn games_for(&self, deals: u64) -> u64 {
        self.stages[0].games_for(deals)
    }

    #[inline]
    pub fn fixture(&self, id: u64) -> Fixture {
        match &self.list {
            Some(list) => list.get(id).1,
            None => self.stage_of(id).fixture(id),
        }
    }

    /// The games of one deal. Every agent plays in the first.
    pub fn fixtures_of(&self, deal: u64) -> impl Iterator<Item = Fixture> {
        self.stages.iter().flat_map(move |stage| stage.ids_of(deal).map(|id| stage.fixture(id)))
    }

    /// The id of the game with a result's identity, if it is scheduled.
    pub fn id_of(&self, result: &GameResult) -> Option<u64> {
        match &self.list {
            Some(list) => list.id_of(result),
            None => self.stages.iter().find_map(|stage| stage.id_of(result)),
        }
    }

    /// Which of `count` shards plays a game, from 1. More `games` never move one to another shard.
    #[inline]
    pub fn shard_of(&self, id: u64, count: u32) -> u32 {
        self.stage_of(id).shard_of(id, count)
    }

    #[inline]
    pub fn is_in(&self, id: u64, shard: Option<Shard>) -> bool {
        shard.is_none_or(|shard| self.shard_of(id, shard.count) == shard.number)
    }

    pub fn ids_in(&self, shard: Option<Shard>) -> Box<dyn Iterator<Item = u64> + Send> {
        let Some(shard) = shard else { return Box::new(0..self.games()) };
        let stages = Vec::from_iter(self.stages.iter().map(|stage| stage.ids_in(shard)));
        Box::new(stages.into_iter().flatten())
    }

    pub fn games_in(&self, shard: Option<Shard>) -> u64 {
        match (&self.list, shard) {
            (Some(list), _) => list.promised(),
            (None, None) => self.games(),
            (None, Some(shard)) => self.stages.iter().map(|stage| stage.games_in(shard)).sum(),
        }
    }

    #[inline]
    fn stage_of(&self, id: u64) -> &Stage {
        &self.stages[self.stages[1..].partition_point(|stage| stage.first_id <= id)]
    }
}

/// The stage of the agents that the run began with, and then one for each latecomer.
fn mixed_stages(lineup: &Lineup, seats: usize, runs_gauntlet: &[bool]) -> Vec<Stage> {
    let name = |agent: AgentId| &lineup.names[usize::from(agent)];
    let is_challenger = |agent: &AgentId| runs_gauntlet[usize::from(*agent)];
    let mut founders: Vec<_> = (0..lineup.names.len() as AgentId).collect();
    founders.retain(|agent| !lineup.latecomers.contains(agent));
    // By name, so that a config may list them in another order when it is resumed.
    founders.sort_by_key(|&agent| name(agent));
    let mut challengers: Vec<_> = founders.iter().copied().filter(is_challenger).collect();
    let mut field: Vec<_> = founders.into_iter().filter(|agent| !is_challenger(agent)).collect();
    let is_round_robin = lineup.gauntlet.is_empty();
    let mut stages = Vec::new();
    if is_round_robin || !challengers.is_empty() {
        stages.extend(Stage::mixed(seats, &challengers, &field, lineup.games));
    }
    for &late in &lineup.latecomers {
        if is_round_robin || is_challenger(&late) {
            stages.extend(Stage::mixed(seats, &[late], &field, lineup.games));
        } else {
            stages.extend(Stage::mixed(seats, &challengers, &[late], lineup.games));
        }
        if is_challenger(&late) { challengers.push(late) } else { field.push(late) }
    }
    stages
}

/// A set of game ids, as a sparse bit set.
#[derive(Clone, Debug, Default)]
pub struct GameSet(FxHashMap<u64, u64>);

impl GameSet {
    #[inline]
    pub fn contains(&self, id: u64) -> bool {
        self.0.get(&(id / 64)).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    /// Adds an id, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, id: u64) -> bool {
        let word = self.0.entry(id / 64).or_default();
        let before = *word;
        *word |= 1 << (id % 64);
        *word != before
    }
}

impl FromIterator<u64> for GameSet {
    fn from_iter<I: IntoIterator<Item = u64>>(ids: I) -> Self {
        let mut set = Self::default();
        ids.into_iter().for_each(|id| _ = set.insert(id));
        set
    }
}
