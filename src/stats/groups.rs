//! Splitting the agents into those that can be compared.
//!
//! A *pool* is agents connected by games. A *group* is agents that have all taken points from each
//! other, directly or not; only within one does the likelihood have a maximum. Between groups every
//! game went one way, which gives a bound on the gap and no estimate of it.

use std::cmp::Reverse;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;

use super::cells::PairingTotals;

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
    pub fn pools(agents: usize, links: &[PairingTotals]) -> Self {
        Self::connected(agents, links.iter().map(|link| [link.a, link.b]))
    }

    /// The agents that these pairs connect, directly or not, largest part first.
    pub fn connected(agents: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut sets = UnionFind::new(agents);
        for [a, b] in pairs {
            sets.union(a, b);
        }
        let mut members = vec![Vec::new(); agents];
        (0..agents).for_each(|agent| members[sets.find_mut(agent)].push(agent));
        members.retain(|part| !part.is_empty());
        members.sort_by_key(|part| (Reverse(part.len()), part[0]));
        Self::new(agents, members)
    }

    /// The groups, each before those against which it won every game.
    pub fn groups(agents: usize, links: &[PairingTotals]) -> Self {
        let mut took_points = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = (0..agents).map(|_| took_points.add_node(())).collect();
        for &PairingTotals { a, b, record, .. } in links {
            if record.points() > 0.0 {
                took_points.add_edge(nodes[a], nodes[b], ());
            }
            if record.wins < record.games() {
                took_points.add_edge(nodes[b], nodes[a], ());
            }
        }
        let groups = kosaraju_scc(&took_points).into_iter().rev();
        let members = groups.map(|group| group.into_iter().map(|node| node.index()).collect());
        Self::new(agents, members.collect())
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
