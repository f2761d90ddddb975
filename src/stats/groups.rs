//! Who can be rated against whom.
//!
//! A *pool* is agents connected by games. A *group* is agents that have all taken points from each
//! other, directly or not; only within one does the likelihood have a maximum. Between groups every
//! game went one way, which gives a bound on the gap and no estimate of it.

use std::cmp::Reverse;

use super::cells::Link;

/// A division of agents into parts.
pub struct Partition {
    /// Each part's agents, in order.
    pub members: Vec<Vec<usize>>,
    /// Each agent's part.
    pub of: Vec<usize>,
    /// Each agent's index among the members of its part.
    pub index: Vec<usize>,
}

impl Partition {
    /// The pools, largest first.
    pub fn pools(agents: usize, links: &[Link]) -> Self {
        let both_ways = links.iter().flat_map(|link| [(link.a, link.b), (link.b, link.a)]);
        let mut members = reach(&adjacency(agents, both_ways), 0..agents);
        members.sort_by_key(|pool| Reverse(pool.len()));
        Self::new(agents, members)
    }

    /// The groups, each before all those that it swept (Kosaraju's algorithm).
    pub fn groups(agents: usize, links: &[Link]) -> Self {
        let took_points = || {
            links.iter().flat_map(|link| {
                let record = link.record;
                let forth = (record.points() > 0.0).then_some((link.a, link.b));
                forth.into_iter().chain((record.wins < record.games()).then_some((link.b, link.a)))
            })
        };
        let finished = reach(&adjacency(agents, took_points()), 0..agents).concat();
        let backwards = adjacency(agents, took_points().map(|(from, to)| (to, from)));
        Self::new(agents, reach(&backwards, finished.into_iter().rev()))
    }

    fn new(agents: usize, mut members: Vec<Vec<usize>>) -> Self {
        let mut of = vec![0; agents];
        let mut index = vec![0; agents];
        for (part, members) in members.iter_mut().enumerate() {
            members.sort_unstable();
            for (place, &agent) in members.iter().enumerate() {
                of[agent] = part;
                index[agent] = place;
            }
        }
        Self { members, of, index }
    }
}

fn adjacency(agents: usize, arrows: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut next = vec![Vec::new(); agents];
    arrows.for_each(|(from, to)| next[from].push(to));
    next
}

/// What each root newly reaches, in the order in which a depth-first search finishes with it.
fn reach(next: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut seen = vec![false; next.len()];
    let mut first_visit = |agent: usize| !std::mem::replace(&mut seen[agent], true);
    let mut trees = Vec::new();
    for root in roots {
        if !first_visit(root) {
            continue;
        }
        let mut path = vec![(root, next[root].iter())];
        let mut finished = Vec::new();
        while let Some((_, onward)) = path.last_mut() {
            match onward.find(|&&agent| first_visit(agent)) {
                Some(&agent) => path.push((agent, next[agent].iter())),
                None => finished.extend(path.pop().map(|(agent, _)| agent)),
            }
        }
        trees.push(finished);
    }
    trees
}
