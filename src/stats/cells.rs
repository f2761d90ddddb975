//! Two-seat games, gathered into the units that vary independently.
//!
//! The games of one pairing on one deal share their luck, so they count as one *cell*. A game
//! whose deal is unknown is a cell by itself.

use super::Record;
use crate::model::{AgentId, Duel, Pairing};

/// The games of one pairing on one deal.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub deal: Option<u32>,
    pub link: usize,
    pub games: f64,
    /// The points of the link's `a`.
    pub points: f64,
}

/// The cells of games that are in [`Duel::order`].
pub fn cells(duels: &[Duel]) -> impl Iterator<Item = Cell> {
    duels.chunk_by(|a, b| a.deal().is_some() && a.order() == b.order()).map(|games| Cell {
        deal: games[0].deal(),
        link: games[0].pairing(),
        games: games.len() as f64,
        points: games.iter().map(|game| i64::from(game.halves())).sum::<i64>() as f64 / 2.0,
    })
}

/// A pairing's totals, from the side of `a`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub a: usize,
    pub b: usize,
    /// With `a` in the first seat, and in the second.
    pub seats: [Record; 2],
    pub cells: u64,
    /// The sum over the cells of the square of `a`'s points above an even score.
    pub squares: f64,
    pub capped: u64,
    /// The number of different games, if it is too small.
    pub too_few: Option<usize>,
}

impl Link {
    pub fn record(&self) -> Record {
        let mut record = self.seats[0];
        record += self.seats[1];
        record
    }
}

/// Keeps the games within `field`, with agents numbered by their place in it, links in the order
/// of their agents, and games in [`Duel::order`].
pub fn arrange(pairings: &[Pairing], duels: &mut Vec<Duel>, field: &[AgentId]) -> Vec<Link> {
    let mut place = vec![None; field.iter().max().map_or(0, |&last| usize::from(last) + 1)];
    field.iter().enumerate().for_each(|(index, &id)| place[usize::from(id)] = Some(index));
    let locate = |(index, pairing): (usize, &Pairing)| {
        let [a, b] = pairing.agents.map(|id| *place.get(usize::from(id))?);
        Some((a?.min(b?), a?.max(b?), a > b, index))
    };
    let mut kept: Vec<_> = pairings.iter().enumerate().filter_map(locate).collect();
    kept.sort_unstable();

    let mut renumbered = vec![None; pairings.len()];
    let mut links = Vec::with_capacity(kept.len());
    for &(a, b, flipped, index) in &kept {
        renumbered[index] = Some((links.len(), flipped));
        let Pairing { outcomes, capped, .. } = pairings[index];
        let [first, second] = outcomes.map(|[losses, draws, wins]| Record { wins, draws, losses });
        let seats = if flipped { [second.reversed(), first.reversed()] } else { [first, second] };
        links.push(Link { a, b, seats, capped, ..Link::default() });
    }
    duels.retain_mut(|duel| {
        let Some((link, flipped)) = renumbered[duel.pairing()] else { return false };
        *duel = duel.renumbered(link, flipped);
        true
    });
    duels.sort_by_key(|duel| duel.order());

    for cell in cells(duels) {
        links[cell.link].cells += 1;
        links[cell.link].squares += (cell.points - cell.games / 2.0).powi(2);
    }
    for (link, &(.., index)) in links.iter_mut().zip(&kept) {
        link.too_few = pairings[index].variety.too_few_for(link.cells);
    }
    links
}
