//! Seating agents at tables of three or more. There are too many possible tables to play them all,
//! so each deal seats every agent with those that it has met least.
//!
//! Stored runs are read by their schedule, so this algorithm's output must never change.

use topseed_games::Rng;

use crate::model::AgentId;

/// After so many deals the tables repeat, with each agent in the next one's place.
const CYCLE: u64 = 512;
/// How many of the places that follow it an agent may change to. It keeps large fields cheap.
const REACH: usize = 64;
const MOST_PASSES: usize = 4;
/// Counts as this many meetings with itself, which keeps an agent from two seats of a table.
const ITSELF: u32 = 1 << 20;

#[derive(Clone, Debug)]
pub struct MixedTables {
    pub deals: u64,
    /// Each pair shares so many games in so many deals.
    pub pace: [u64; 2],
    seats: usize,
    /// Each takes one seat at every group of the field. Without any, a group fills a table.
    challengers: Vec<AgentId>,
    field: Vec<AgentId>,
    group_size: usize,
    groups: usize,
    /// Indices into `field`: by deal of the cycle, group and seat.
    places: Vec<u16>,
}

impl MixedTables {
    /// Enough deals for each pair to share about `games`. None if nobody has an opponent.
    pub fn new(
        seats: usize,
        challengers: &[AgentId],
        field: &[AgentId],
        games: u64,
    ) -> Option<Self> {
        let group_size = seats - usize::from(!challengers.is_empty());
        let groups = field.len().div_ceil(group_size);
        let pairs_among = |agents: usize| match challengers {
            [] => agents * agents.saturating_sub(1) / 2,
            _ => agents,
        };
        let pairs = pairs_among(field.len()) as u64;
        let met_per_deal = (seats * groups * pairs_among(group_size.min(field.len()))) as u64;
        if pairs == 0 {
            return None;
        }
        let deals = games.saturating_mul(pairs).div_ceil(met_per_deal);
        let mut mixer = TableMixer::new(field.len(), group_size, challengers.is_empty());
        Some(Self {
            deals,
            pace: [met_per_deal, pairs],
            seats,
            challengers: challengers.to_vec(),
            field: field.to_vec(),
            group_size,
            groups,
            places: (0..deals.min(CYCLE)).flat_map(|_| mixer.next_deal(groups)).collect(),
        })
    }

    pub fn per_deal(&self) -> usize {
        self.groups * self.challengers.len().max(1)
    }

    /// The agents of one of a deal's games, in seat order. Each rotation moves them on by a seat.
    pub fn game(&self, deal: u32, game: usize) -> impl Iterator<Item = AgentId> {
        let table = game / self.seats;
        let rotation = game % self.seats;
        let places = (0..self.seats).map(move |seat| (seat + self.seats - rotation) % self.seats);
        places.map(move |place| self.agent(deal, table, place))
    }

    fn agent(&self, deal: u32, table: usize, place: usize) -> AgentId {
        let Some(member) = place.checked_sub(self.seats - self.group_size) else {
            return self.challengers[table / self.groups];
        };
        let laps = (u64::from(deal) / CYCLE) as usize;
        let group = (u64::from(deal) % CYCLE) as usize * self.groups + table % self.groups;
        let index = usize::from(self.places[group * self.group_size + member]);
        self.field[(index + laps) % self.field.len()]
    }
}

/// Splits a field into groups, deal after deal.
struct TableMixer {
    group_size: usize,
    /// Whether a group is a whole table.
    is_table: bool,
    /// By agent, the places that it has had.
    seatings: Vec<u32>,
    /// By pair of agents, the groups that they have shared.
    meetings: Vec<Vec<u32>>,
    rng: Rng,
}

impl TableMixer {
    fn new(agents: usize, group_size: usize, is_table: bool) -> Self {
        let mut meetings = vec![vec![0; agents]; agents];
        (0..agents).for_each(|agent| meetings[agent][agent] = ITSELF);
        Self { group_size, is_table, seatings: vec![0; agents], meetings, rng: Rng::new(0) }
    }

    /// Every agent has a place, and those that have had fewest fill the places left over.
    fn next_deal(&mut self, groups: usize) -> Vec<u16> {
        let mut agents: Vec<_> = (0..self.seatings.len() as u16).collect();
        self.rng.shuffle(&mut agents);
        agents.sort_by_key(|&agent| self.seatings[usize::from(agent)]);
        let mut places: Vec<_> =
            agents.into_iter().cycle().take(groups * self.group_size).collect();
        for _ in 0..MOST_PASSES {
            if !self.improve(&mut places) {
                break;
            }
        }
        for group in places.chunks_mut(self.group_size) {
            self.rng.shuffle(group);
            // Two rotations of such a table as A B A B would be one game.
            while self.is_table && repeats_itself(group) {
                self.rng.shuffle(group);
            }
            self.count(group);
        }
        places
    }

    /// Swaps agents between groups wherever both then meet fresher faces. Says whether it did.
    fn improve(&self, places: &mut [u16]) -> bool {
        let mut improved = false;
        for one in 0..places.len() {
            let next_group = (one / self.group_size + 1) * self.group_size;
            for other in next_group..places.len().min(next_group + REACH) {
                let before = self.familiarity(places, one) + self.familiarity(places, other);
                places.swap(one, other);
                if self.familiarity(places, one) + self.familiarity(places, other) < before {
                    improved = true;
                } else {
                    places.swap(one, other);
                }
            }
        }
        improved
    }

    /// How often the agent in a place has met the rest of its group, plus a constant.
    fn familiarity(&self, places: &[u16], place: usize) -> u32 {
        let meetings = &self.meetings[usize::from(places[place])];
        let group = &places[place - place % self.group_size..][..self.group_size];
        group.iter().map(|&other| meetings[usize::from(other)]).sum()
    }

    fn count(&mut self, group: &[u16]) {
        for &agent in group {
            self.seatings[usize::from(agent)] += 1;
            for &other in group.iter().filter(|&&other| other != agent) {
                self.meetings[usize::from(agent)][usize::from(other)] += 1;
            }
        }
    }
}

fn repeats_itself(table: &[u16]) -> bool {
    (1..table.len()).any(|shift| table.iter().eq(table[shift..].iter().chain(&table[..shift])))
}
