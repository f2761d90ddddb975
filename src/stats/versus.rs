//! Two-seat standings: rate each group on its own games, then place the groups against each other.

use super::cells::{Link, arrange};
use super::comparisons::{Comparisons, Estimate, Gap, tie_letters};
use super::cycles::cycles;
use super::fit::{ELO, fit};
use super::groups::{Partition, Side, place};
use super::intervals::{Interval, p_value, t_quantile};
use super::sandwich::{Errors, FEWEST_CLUSTERS, shared_deals};
use super::seats::first_seat;
use super::{Pair, Ranking, Record, Repeat, Standing};
use crate::model::{AgentId, Duel, Results, Roster};

/// Ranks `field`, which is in the order of the agents' names, by the games within it.
pub fn rank_versus(
    mut results: Results,
    roster: &Roster,
    field: &[AgentId],
    anchor: Option<AgentId>,
) -> Ranking {
    let links = arrange(&results.pairings, &mut results.duels, field);
    let (games, first_seat) = (results.duels.len() as u64, first_seat(&results.duels));
    let few_deals = shared_deals(&results.duels).filter(|&deals| deals < FEWEST_CLUSTERS);
    let anchor = field.iter().position(|&id| Some(id) == anchor);
    let ratings = Ratings::new(field.len(), &links, results.duels, anchor);

    let order = ratings.order();
    let mut row_of = vec![0; order.len()];
    order.iter().enumerate().for_each(|(row, &agent)| row_of[agent] = row);
    let standing = |&agent: &usize| ratings.standing(agent, roster.name(field[agent]));
    let mut standings: Vec<_> = order.iter().map(standing).collect();
    let letters =
        tie_letters(order.len(), |a, b| ratings.separated(order[a], order[b]) == Some(false));
    let (mut pool, mut pool_start) = (None, 0);
    for (row, (standing, ties)) in standings.iter_mut().zip(letters).enumerate() {
        if standing.pool != pool {
            (pool, pool_start) = (standing.pool, standing.pool.map_or(0, |_| row));
        }
        (standing.rank, standing.ties) = (row - pool_start + 1, ties);
    }

    let behind = |row: usize| (row > 0).then(|| ratings.separated(order[0], order[row]))?;
    let mut ranking = Ranking {
        games,
        standings,
        steps: order.windows(2).map(|agents| ratings.gap(agents[0], agents[1])).collect(),
        behind_leader: (0..order.len()).map(behind).collect(),
        first_seat,
        few_deals,
        cycles: cycles(&links, &row_of),
        ..Ranking::default()
    };
    for link in &links {
        let rows = [row_of[link.a], row_of[link.b]];
        let [upper, lower] = [rows[0].min(rows[1]), rows[0].max(rows[1])];
        add_link(&mut ranking, link, rows, ratings.gap(order[upper], order[lower]));
    }
    ranking.pairs.sort_unstable_by_key(|pair| pair.rows);
    ranking.repeats.sort_unstable_by_key(|repeat| (repeat.agent, repeat.opponent));
    ranking
}

fn add_link(ranking: &mut Ranking, link: &Link, [a, b]: [usize; 2], gap: Option<Gap>) {
    let [first, second] = link.seats;
    for (row, seats) in [(a, [first, second]), (b, [second.reversed(), first.reversed()])] {
        let standing = &mut ranking.standings[row];
        standing.as_first += seats[0];
        standing.as_second += seats[1];
        standing.capped += link.capped;
        for record in seats {
            standing.games += record.games();
            standing.wins += record.wins;
            standing.draws += record.draws;
            standing.losses += record.losses;
        }
    }
    ranking.capped += link.capped;
    let rows = [a.min(b), a.max(b)];
    let record = if a < b { link.record() } else { link.record().reversed() };
    let Record { wins, draws, losses } = record;
    ranking.pairs.push(Pair { wins, draws, losses, ..Pair::new(&ranking.standings, rows, gap) });
    let (agent, opponent, games) = (rows[0], Some(rows[1]), record.games());
    ranking.repeats.extend(link.too_few.map(|distinct| Repeat {
        agent,
        opponent,
        distinct,
        games,
    }));
}

/// Everybody's rating. Agents are numbered by their place in the field.
struct Ratings {
    pools: Partition,
    groups: Partition,
    /// Each agent's place within its group.
    seat: Vec<usize>,
    /// By group; none for a lone agent.
    tests: Vec<Option<(Errors, Comparisons)>>,
    sides: Vec<Side>,
    strengths: Vec<f64>,
    anchor: Option<usize>,
}

impl Ratings {
    fn new(agents: usize, links: &[Link], duels: Vec<Duel>, anchor: Option<usize>) -> Self {
        let (pools, groups) = (Partition::pools(agents, links), Partition::groups(agents, links));
        let mut seat = vec![0; agents];
        for members in &groups.members {
            members.iter().enumerate().for_each(|(index, &agent)| seat[agent] = index);
        }
        let mut strengths = vec![0.0; agents];
        let rate = |(members, (links, duels)): (&Vec<usize>, (Vec<Link>, Vec<Duel>))| {
            if members.len() == 1 {
                return None;
            }
            let fitted = fit(members.len(), &links);
            let zero = members.iter().position(|&agent| Some(agent) == anchor);
            let zero = zero.map_or(0.0, |seat| fitted[seat]);
            members.iter().zip(&fitted).for_each(|(&agent, value)| strengths[agent] = value - zero);
            let errors = Errors::new(&fitted, &links, &duels);
            let t = |a: usize, b: usize| (fitted[a] - fitted[b]) / errors.between(a, b);
            let comparisons =
                Comparisons::new(members.len(), |a, b| Some(p_value(t(a, b), errors.freedom)));
            Some((errors, comparisons))
        };
        let tests =
            groups.members.iter().zip(split(&groups, &seat, links, duels)).map(rate).collect();
        let sides = place(&pools, &groups, links, anchor, &mut strengths);
        Self { pools, groups, seat, tests, sides, strengths, anchor }
    }

    /// Rounded far below its error, so that level agents are in name order and none is at -0.
    fn elo(&self, agent: usize) -> f64 {
        (ELO * self.strengths[agent] * 1e7).round() / 1e7 + 0.0
    }

    /// The agents in the order of the table.
    fn order(&self) -> Vec<usize> {
        let block = |agent: usize| (self.pools.of[agent], self.sides[self.groups.of[agent]]);
        let mut order: Vec<_> = (0..self.seat.len()).collect();
        order.sort_by(|&a, &b| block(a).cmp(&block(b)).then(self.elo(b).total_cmp(&self.elo(a))));
        order
    }

    fn standing(&self, agent: usize, name: &str) -> Standing {
        let standing = Standing { agent: name.to_owned(), ..Standing::default() };
        let (pool, side) = (self.pools.of[agent], self.sides[self.groups.of[agent]]);
        if self.pools.members[pool].len() == 1 {
            return standing;
        }
        let interval = if side == Side::Main { self.interval(agent) } else { None };
        Standing {
            elo: (side != Side::Unrated).then(|| self.elo(agent)),
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
            bound: side.bound(),
            pool: Some(pool + 1),
            ..standing
        }
    }

    fn interval(&self, agent: usize) -> Option<Interval> {
        let group = self.groups.of[agent];
        let (errors, _) = self.tests[group].as_ref()?;
        let error = match self.anchor.filter(|&anchor| self.groups.of[anchor] == group) {
            Some(anchor) if anchor == agent => return None,
            Some(anchor) => errors.between(self.seat[agent], self.seat[anchor]),
            None => errors.around_mean(self.seat[agent]),
        };
        Interval::around(self.elo(agent), t_quantile(errors.freedom) * ELO * error)
    }

    /// Agents in different groups have no test.
    fn tests_of(&self, a: usize, b: usize) -> Option<&(Errors, Comparisons)> {
        let group = self.groups.of[a];
        self.tests[group].as_ref().filter(|_| group == self.groups.of[b])
    }

    fn separated(&self, a: usize, b: usize) -> Option<bool> {
        Some(self.tests_of(a, b)?.1.separated(self.seat[a], self.seat[b]))
    }

    fn gap(&self, a: usize, b: usize) -> Option<Gap> {
        let (errors, comparisons) = self.tests_of(a, b)?;
        let (difference, a, b) = (self.elo(a) - self.elo(b), self.seat[a], self.seat[b]);
        let error = ELO * errors.between(a, b);
        Some(comparisons.gap(a, b, Estimate { difference, error, freedom: errors.freedom }))
    }
}

/// Each group's own links and games, numbered within it.
fn split(
    groups: &Partition,
    seat: &[usize],
    links: &[Link],
    duels: Vec<Duel>,
) -> Vec<(Vec<Link>, Vec<Duel>)> {
    if groups.members.len() == 1 {
        return vec![(links.to_vec(), duels)];
    }
    let mut parts = vec![(Vec::new(), Vec::new()); groups.members.len()];
    let mut adopt = |link: &Link| {
        let group = Some(groups.of[link.a]).filter(|&group| group == groups.of[link.b])?;
        parts[group].0.push(Link { a: seat[link.a], b: seat[link.b], ..*link });
        Some((group, parts[group].0.len() - 1))
    };
    let homes: Vec<_> = links.iter().map(&mut adopt).collect();
    for duel in duels {
        if let Some((group, link)) = homes[duel.pairing()] {
            parts[group].1.push(duel.renumbered(link, false));
        }
    }
    parts
}
