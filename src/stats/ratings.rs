//! Everybody's rating: each group is rated on its own games, and then placed against the others.

use rustc_hash::FxHashMap;

use super::cells::{PairingTotals, each_meeting, gather};
use super::comparisons::Comparisons;
use super::difference::{Difference, Estimate, LEVEL};
use super::fit::{ELO, fit};
use super::groups::Partition;
use super::intervals::{Interval, p_value, t_quantile, z_for};
use super::placing::{GroupPosition, Tier, positions};
use super::ranking::too_few_to_place;
use super::sandwich::{FEW_DEALS, Sandwich, StandardErrors};
use super::scatter::LARGE_FIELD;
use super::seat_model::{SeatModel, SeatedRecord};
use super::standing::{Record, Standing};
use crate::model::{AgentId, Seating, VersusGames};

/// Agents are numbered by their place in the field.
pub struct Ratings {
    pools: Partition,
    groups: Partition,
    /// By group; none for a lone agent.
    tests: Vec<Option<GroupTests>>,
    positions: Vec<GroupPosition>,
    anchor: Option<usize>,
    /// By agent, whether it has too few games to place.
    pub is_few: Vec<bool>,
    /// Whether some group was fitted with terms for the seats.
    pub has_seat_terms: bool,
}

struct GroupTests {
    errors: StandardErrors,
    strengths: Vec<f64>,
    /// None in a large field, whose millions of pairs are tested as they are asked for. That takes
    /// Bonferroni's correction, which is a little stricter than Holm's.
    comparisons: Option<Comparisons>,
    /// No smaller `t` passes that correction, which saves working out most p-values.
    least_t: f64,
}

impl Ratings {
    pub fn new(
        agents: usize,
        links: &[PairingTotals],
        games: &VersusGames,
        anchor: Option<usize>,
        seating: Seating,
    ) -> Self {
        let pools = Partition::pools(agents, links);
        let groups = Partition::groups(agents, links);
        let (own_links, homes) = split(&groups, links);
        let is_uneven: Vec<_> = own_links
            .iter()
            .map(|links| PairingTotals::need_seat_terms(links.iter(), seating))
            .collect();
        let has_seat_terms = is_uneven.contains(&true);
        let seated = if has_seat_terms {
            seated_records(games, &homes, own_links.len())
        } else {
            Vec::new()
        };
        let mut strengths = vec![0.0; agents];
        let mut sandwiches = Vec::new();
        for (group, (members, links)) in groups.members.iter().zip(own_links).enumerate() {
            if members.len() == 1 {
                sandwiches.push(None);
                continue;
            }
            let seats =
                is_uneven[group].then(|| SeatModel::new(members.len(), &links, &seated[group]));
            let fitted = seats
                .as_ref()
                .map_or_else(|| fit(members.len(), &links), |seats| seats.strengths.clone());
            let zero = members.iter().position(|&agent| Some(agent) == anchor);
            let zero = zero.map_or(0.0, |index| fitted[index]);
            members.iter().zip(&fitted).for_each(|(&agent, value)| strengths[agent] = value - zero);
            sandwiches.push(Some(Sandwich::new(&fitted, links, seats)));
        }
        add_residuals(&mut sandwiches, &homes, games, has_seat_terms);
        let tests = groups.members.iter().zip(sandwiches).map(|(members, sandwich)| {
            Some(GroupTests::new(members, &strengths, sandwich?.finish()))
        });
        let tests = tests.collect();
        let is_few = too_few_to_place(&deals_played(games, agents), &pools.of);
        let positions = positions(&pools, &groups, links, anchor, &strengths, &is_few);
        Self { pools, groups, tests, positions, anchor, is_few, has_seat_terms }
    }

    fn elo(&self, agent: usize) -> f64 {
        rounded_elo(self.positions[agent].strength)
    }

    /// The part of its pool's table that an agent is listed in.
    fn tier(&self, agent: usize) -> Tier {
        let tier = self.positions[agent].tier;
        if self.is_few[agent] { tier.max(Tier::Unplaced) } else { tier }
    }

    /// The agents in the order of the table.
    pub fn order(&self) -> Vec<usize> {
        let block = |agent: usize| (self.pools.of[agent], self.tier(agent));
        let height = |agent: usize| rounded_elo(self.positions[agent].height);
        let mut order: Vec<_> = (0..self.positions.len()).collect();
        order.sort_by(|&a, &b| block(a).cmp(&block(b)).then(height(b).total_cmp(&height(a))));
        order
    }

    /// Writes an agent's rating into its standing.
    pub fn describe(&self, agent: usize, standing: &mut Standing) {
        let pool = self.pools.of[agent];
        if self.pools.members[pool].len() == 1 {
            return;
        }
        let GroupPosition { tier, bound, is_shown, .. } = self.positions[agent];
        standing.elo = is_shown.then(|| self.elo(agent));
        standing.set_interval(if tier == Tier::Main { self.interval(agent) } else { None });
        standing.bound = bound.filter(|_| is_shown);
        standing.unplaced = self.tier(agent) >= Tier::Unplaced;
        standing.pool = Some(pool + 1);
    }

    fn interval(&self, agent: usize) -> Option<Interval> {
        let Partition { of, index, .. } = &self.groups;
        let errors = &self.tests[of[agent]].as_ref()?.errors;
        let anchor = self.anchor.filter(|&anchor| of[anchor] == of[agent]);
        if errors.is_confounded(index[agent], anchor.map(|anchor| index[anchor])) {
            return None;
        }
        let error = match anchor {
            Some(anchor) if anchor == agent => return None,
            Some(anchor) => errors.between(index[agent], index[anchor]),
            None => errors.around_mean(index[agent]),
        };
        Interval::around(self.elo(agent), t_quantile(errors.freedom) * ELO * error)
    }

    /// The deals that the pairings of a group share, if they are few.
    pub fn few_deals(&self) -> Option<usize> {
        let shared = self.tests.iter().flatten().filter_map(|tests| tests.errors.shared_deals);
        shared.max().filter(|&deals| deals < FEW_DEALS)
    }

    /// Agents in different groups have no test.
    fn tests_of(&self, a: usize, b: usize) -> Option<&GroupTests> {
        let group = self.groups.of[a];
        self.tests[group].as_ref().filter(|_| group == self.groups.of[b])
    }

    pub fn separated(&self, a: usize, b: usize) -> Option<bool> {
        let index = &self.groups.index;
        self.tests_of(a, b)?.separated(index[a], index[b])
    }

    /// Whether the difference between two agents is confounded with the seats' advantage.
    pub fn is_confounded(&self, a: usize, b: usize) -> bool {
        let index = &self.groups.index;
        self.tests_of(a, b)
            .is_some_and(|tests| tests.errors.is_confounded(index[a], Some(index[b])))
    }

    pub fn difference(&self, a: usize, b: usize) -> Option<Difference> {
        let tests = self.tests_of(a, b)?;
        let index = &self.groups.index;
        if self.is_confounded(a, b) {
            return Some(Difference::untested(self.elo(a) - self.elo(b), None));
        }
        let estimate = Estimate {
            value: self.elo(a) - self.elo(b),
            error: ELO * tests.errors.between(index[a], index[b]),
            freedom: tests.errors.freedom,
        };
        Some(tests.difference(index[a], index[b], estimate))
    }
}

impl GroupTests {
    fn new(members: &[usize], strengths: &[f64], errors: StandardErrors) -> Self {
        let strengths = members.iter().map(|&agent| strengths[agent]).collect();
        let least_t = z_for(LEVEL / pairs_among(members.len()) as f64);
        let tests = Self { errors, strengths, comparisons: None, least_t };
        let comparisons = (members.len() <= LARGE_FIELD).then(|| {
            Comparisons::new(members.len(), |a, b| {
                (!tests.errors.is_confounded(a, Some(b))).then(|| tests.p(a, b))
            })
        });
        Self { comparisons, ..tests }
    }

    fn t(&self, a: usize, b: usize) -> f64 {
        (self.strengths[a] - self.strengths[b]).abs() / self.errors.between(a, b)
    }

    fn p(&self, a: usize, b: usize) -> f64 {
        p_value(self.t(a, b), self.errors.freedom)
    }

    fn p_bonferroni(&self, a: usize, b: usize) -> f64 {
        (self.p(a, b) * pairs_among(self.strengths.len()) as f64).min(1.0)
    }

    fn separated(&self, a: usize, b: usize) -> Option<bool> {
        match &self.comparisons {
            Some(comparisons) => comparisons.separated(a, b),
            None if self.errors.is_confounded(a, Some(b)) => None,
            None => Some(self.t(a, b) > self.least_t && self.p_bonferroni(a, b) < LEVEL),
        }
    }

    fn difference(&self, a: usize, b: usize, estimate: Estimate) -> Difference {
        match &self.comparisons {
            Some(comparisons) => comparisons.difference(a, b, estimate),
            None => Difference::tested(
                estimate,
                self.p_bonferroni(a, b),
                pairs_among(self.strengths.len()),
            ),
        }
    }
}

fn pairs_among(agents: usize) -> usize {
    agents * (agents - 1) / 2
}

/// Rounded far below its error, so that level agents are in name order and none is at -0.
fn rounded_elo(strength: f64) -> f64 {
    (ELO * strength * 1e7).round() / 1e7 + 0.0
}

/// For each pairing within a group: that group, and the index of its link there.
type PairingIndex = FxHashMap<[AgentId; 2], (usize, usize)>;

/// Each group's own links, with the agents numbered within it.
fn split(groups: &Partition, links: &[PairingTotals]) -> (Vec<Vec<PairingTotals>>, PairingIndex) {
    let mut parts = vec![Vec::new(); groups.members.len()];
    let mut homes = PairingIndex::default();
    for link in links.iter().filter(|link| groups.of[link.a] == groups.of[link.b]) {
        let group = groups.of[link.a];
        homes.insert([link.a as AgentId, link.b as AgentId], (group, parts[group].len()));
        parts[group].push(PairingTotals {
            a: groups.index[link.a],
            b: groups.index[link.b],
            ..link.clone()
        });
    }
    (parts, homes)
}

/// By agent, the deals that it played.
fn deals_played(games: &VersusGames, agents: usize) -> Vec<usize> {
    let mut counts = vec![0; agents];
    let mut last_deals = vec![usize::MAX; agents];
    for (number, (deal, copies)) in games.counted_deals().enumerate() {
        for seat in deal.games().flat_map(|game| game.seats).filter(|seat| seat.is_ranked()) {
            let agent = usize::from(seat.agent);
            if std::mem::replace(&mut last_deals[agent], number) != number {
                counts[agent] += copies as usize;
            }
        }
    }
    counts
}

/// By group, each pairing's record in each pair of seats.
fn seated_records(
    games: &VersusGames,
    homes: &PairingIndex,
    groups: usize,
) -> Vec<Vec<SeatedRecord>> {
    let mut records = FxHashMap::<_, Record>::default();
    for (deal, copies) in games.counted_deals() {
        each_meeting(deal, |meeting| {
            if let Some(&home) = homes.get(&meeting.agents) {
                *records.entry((home, meeting.seats)).or_default() += meeting.record.times(copies);
            }
        });
    }
    let mut records = Vec::from_iter(records);
    records.sort_unstable_by_key(|&(key, _)| key);
    let mut by_group: Vec<_> = (0..groups).map(|_| Vec::new()).collect();
    for (((group, link), seats), record) in records {
        by_group[group].push(SeatedRecord { link, seats, record });
    }
    by_group
}

fn add_residuals(
    sandwiches: &mut [Option<Sandwich>],
    homes: &PairingIndex,
    games: &VersusGames,
    has_seat_terms: bool,
) {
    let mut cells = Vec::new();
    let mut meetings = Vec::new();
    let mut present = Vec::new();
    for (deal, copies) in games.counted_deals() {
        gather(deal, &mut cells);
        if has_seat_terms {
            meetings.clear();
            each_meeting(deal, |meeting| meetings.push(meeting));
            meetings.sort_unstable_by_key(|own| {
                (own.agents, own.seats, own.record.wins, own.record.draws)
            });
        }
        let mut by_cell = meetings.chunk_by(|a, b| a.agents == b.agents);
        for cell in &cells {
            let meetings = by_cell.next().unwrap_or_default();
            if let Some(&(group, link)) = homes.get(&cell.agents)
                && let Some(sandwich) = &mut sandwiches[group]
            {
                sandwich.add(link, cell, meetings);
                present.push(group);
            }
        }
        for group in present.drain(..) {
            if let Some(sandwich) = &mut sandwiches[group] {
                sandwich.close_deal(deal.is_known(), copies);
            }
        }
    }
}
