//! Ranking agents that have no finite rating because they won or lost every game against the rest.
//!
//! Each pool has a main group, which is rated. A group that won every game against it gets a lower
//! bound, and one that lost every game an upper bound. A bound need not give a rank: one win over
//! the weakest agent says next to nothing.

use std::cmp::Reverse;

use super::cells::PairingTotals;
use super::difference::LEVEL;
use super::fit::expected;
use super::groups::Partition;
use super::standing::Bound;

/// Keeps an agent above one that it swept, whatever their bounds.
const STEP: f64 = 1e-6;

/// A part of a pool's table, in the table's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Above,
    Main,
    Below,
    /// It has a bound, which puts it neither above nor below the main group.
    Unplaced,
    #[default]
    Unrated,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GroupPosition {
    pub tier: Tier,
    pub bound: Option<Bound>,
    /// The fitted strength, or the bound on it.
    pub strength: f64,
    /// Whether `strength` is worth showing. A lower bound that is below an agent that it always
    /// beat is not.
    pub is_shown: bool,
    /// What orders the tier.
    pub height: f64,
}

/// Games between two groups, from the side of one of them.
#[derive(Clone, Copy)]
struct CleanSweep {
    own: usize,
    other: usize,
    cells: f64,
}

/// Every agent's position, from its strength within its group. Agents with too few games for a rank
/// don't affect the others'.
pub fn positions(
    pools: &Partition,
    groups: &Partition,
    links: &[PairingTotals],
    anchor: Option<usize>,
    strengths: &[f64],
    is_few: &[bool],
) -> Vec<GroupPosition> {
    let positions = strengths.iter().map(|&strength| GroupPosition {
        strength,
        height: strength,
        ..GroupPosition::default()
    });
    let mut table =
        GroupTable { groups, sweeps: sweeps(groups, links), positions: positions.collect() };
    let mut ends = Vec::new();
    for pool in &pools.members {
        let main = &groups.members[main_group(pool, groups, anchor, is_few)];
        for &agent in main {
            table.positions[agent].tier = Tier::Main;
            table.positions[agent].is_shown = true;
        }
        let has_ample = main.iter().any(|&agent| !is_few[agent]);
        let rated = main
            .iter()
            .filter(|&&agent| !has_ample || !is_few[agent])
            .map(|&agent| strengths[agent]);
        ends.push((rated.clone().fold(f64::MAX, f64::min), rated.fold(f64::MIN, f64::max)));
    }
    let ends_of = |group: usize| ends[pools.of[groups.members[group][0]]];
    for group in (0..groups.members.len()).rev() {
        table.place(group, Bound::Lower, ends_of(group).1);
    }
    for group in 0..groups.members.len() {
        table.place(group, Bound::Upper, ends_of(group).0);
    }
    // A rating of 0 means nothing without another figure beside it.
    for pool in &pools.members {
        let mut shown = pool.iter().filter(|&&agent| table.positions[agent].is_shown);
        if let (Some(&agent), None) = (shown.next(), shown.next()) {
            table.positions[agent].is_shown = Some(agent) == anchor;
        }
    }
    table.positions
}

/// The anchor's, or else the largest.
fn main_group(pool: &[usize], groups: &Partition, anchor: Option<usize>, is_few: &[bool]) -> usize {
    let size = |agent: usize| groups.members[groups.of[agent]].len();
    let largest = pool.iter().min_by_key(|&&agent| (is_few[agent], Reverse(size(agent))));
    let anchor = anchor.filter(|anchor| pool.contains(anchor));
    anchor.or(largest.copied()).map_or(0, |agent| groups.of[agent])
}

/// Each group's games against other groups.
fn sweeps(groups: &Partition, links: &[PairingTotals]) -> Vec<Vec<CleanSweep>> {
    let mut sweeps = vec![Vec::new(); groups.members.len()];
    for link in links.iter().filter(|link| groups.of[link.a] != groups.of[link.b]) {
        let cells = link.distinct_cells() as f64;
        sweeps[groups.of[link.a]].push(CleanSweep { own: link.a, other: link.b, cells });
        sweeps[groups.of[link.b]].push(CleanSweep { own: link.b, other: link.a, cells });
    }
    sweeps
}

struct GroupTable<'a> {
    groups: &'a Partition,
    sweeps: Vec<Vec<CleanSweep>>,
    positions: Vec<GroupPosition>,
}

impl GroupTable<'_> {
    /// Gives a group this kind of bound, if its games allow. `end` is the strength at that end of
    /// the main group. The comments speak of a lower bound; an upper one is its mirror image.
    fn place(&mut self, group: usize, bound: Bound, end: f64) {
        let members = &self.groups.members[group];
        let bases = self.bases(group, bound);
        if self.positions[members[0]].tier != Tier::Unrated || bases.is_empty() {
            return;
        }
        let (sign, tier) = match bound {
            Bound::Lower => (1.0, Tier::Above),
            Bound::Upper => (-1.0, Tier::Below),
        };
        let leads = bases.iter().map(|sweep| {
            let lead = self.positions[sweep.own].strength - self.positions[sweep.other].strength;
            (sign * lead, sweep.cells)
        });
        let shift = sign * least_shift(&leads.collect::<Vec<_>>());
        members.iter().for_each(|&agent| self.positions[agent].strength += shift);

        // It is enough to be bounded above the best rated agent, or to be no weaker than one that
        // swept it or an agent above it.
        let mut enough = sign * end;
        let mut lift = 0.0_f64;
        let mut is_shown = false;
        for sweep in bases {
            let own = sign * self.positions[sweep.own].strength;
            let other = self.positions[sweep.other];
            is_shown |= own > sign * other.strength;
            let is_best = other.tier == Tier::Main && sign * (end - other.strength) < STEP;
            if is_best || other.tier == tier {
                enough = enough.min(own);
            }
            if other.tier != Tier::Main {
                lift = lift.max(sign * other.height + STEP - own);
            }
        }
        for &agent in members {
            let position = &mut self.positions[agent];
            position.tier = if sign * position.strength >= enough { tier } else { Tier::Unplaced };
            position.bound = Some(bound);
            position.is_shown = is_shown;
            position.height = position.strength + sign * lift;
        }
    }

    /// A group's sweeps of rated agents, and of those that have a lower bound already.
    fn bases(&self, group: usize, bound: Bound) -> Vec<CleanSweep> {
        let bases = self.sweeps[group].iter().filter(|sweep| {
            let other = self.positions[sweep.other];
            let has_won = self.groups.of[sweep.other] > group;
            has_won == (bound == Bound::Lower)
                && (other.tier == Tier::Main || other.bound == Some(bound))
        });
        bases.copied().collect()
    }
}

/// The shift below which winning every cell, at these `(lead, cells)`, has under a 5% chance.
fn least_shift(leads: &[(f64, f64)]) -> f64 {
    let mut high = 50.0 + leads.iter().map(|(lead, _)| lead.abs()).fold(0.0, f64::max);
    let mut low = -high;
    for _ in 0..60 {
        let shift = low.midpoint(high);
        let chance: f64 =
            leads.iter().map(|(lead, cells)| cells * expected(lead + shift).ln()).sum();
        if chance < LEVEL.ln() { low = shift } else { high = shift }
    }
    low
}
