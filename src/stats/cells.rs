//! Games of several seats, broken into pairs of agents.
//!
//! In each pair of seats one is ahead, or they are level. The games of one pairing on one deal
//! share their luck, so they count as one *cell*. A pairing's totals are its *link*.

use rustc_hash::FxHashMap;

use super::Record;
use super::repeats::Repeats;
use crate::model::{AgentId, Deal, Fingerprint, Game, Luck, VersusGames};

/// The games of one pairing on one deal.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The lower number first.
    pub agents: [AgentId; 2],
    /// From the side of the first.
    pub record: Record,
    pub fingerprint: Option<Fingerprint>,
}

impl Cell {
    #[inline]
    fn of_seats(game: Game, seat: usize, other: usize) -> Self {
        let own = game.seats[seat];
        let rival = game.seats[other];
        let side = seat * game.seats.len() + other;
        Self {
            agents: [own.agent, rival.agent],
            record: Record::of_one(rival.ahead.cmp(&own.ahead)),
            fingerprint: game.fingerprint.map(|fingerprint| fingerprint.for_side(side)),
        }
    }

    /// Takes in another cell if it is of the same pairing, and says whether it was.
    #[inline]
    fn absorb(&mut self, other: &Self) -> bool {
        let is_same = self.agents == other.agents;
        if is_same {
            self.record += other.record;
            self.fingerprint = Fingerprint::join(self.fingerprint, other.fingerprint);
        }
        is_same
    }
}

/// Replaces `cells` with those of a deal, in the order of their agents.
#[inline]
pub fn gather(deal: Deal, cells: &mut Vec<Cell>) {
    cells.clear();
    for game in deal.games() {
        for (seat, own) in game.seats.iter().enumerate() {
            for (other, rival) in game.seats.iter().enumerate() {
                if own.agent < rival.agent && rival.is_ranked() {
                    let cell = Cell::of_seats(game, seat, other);
                    if !cells.last_mut().is_some_and(|last| last.absorb(&cell)) {
                        cells.push(cell);
                    }
                }
            }
        }
    }
    if cells.len() > 1 {
        cells.sort_unstable_by_key(|cell| cell.agents);
        cells.dedup_by(|cell, kept| kept.absorb(cell));
    }
}

/// A pairing's totals, from the side of `a`.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub a: usize,
    pub b: usize,
    pub record: Record,
    pub cells: u64,
    /// The sum over the cells of the square of `a`'s points above an even score.
    pub squares: f64,
    pub repeats: Option<Box<Repeats>>,
}

impl Link {
    pub fn distinct_cells(&self) -> u64 {
        self.repeats.as_ref().map_or(self.cells, |repeats| repeats.distinct as u64)
    }
}

/// The pairings that met, in the order of their agents.
pub fn links(games: &VersusGames, luck: Luck) -> Vec<Link> {
    let mut found = FxHashMap::<[AgentId; 2], (Link, Vec<Fingerprint>)>::default();
    let mut cells = Vec::new();
    for deal in games.deals() {
        gather(deal, &mut cells);
        for cell in &cells {
            let (link, fingerprints) = found.entry(cell.agents).or_default();
            link.record += cell.record;
            link.cells += 1;
            link.squares += cell.record.lead().powi(2);
            fingerprints.extend(cell.fingerprint);
        }
    }
    let mut links = Vec::with_capacity(found.len());
    for ([a, b], (link, fingerprints)) in found {
        let repeats = Repeats::among(fingerprints, link.cells as usize, luck).map(Box::new);
        links.push(Link { a: a.into(), b: b.into(), repeats, ..link });
    }
    links.sort_unstable_by_key(|link| (link.a, link.b));
    links
}
