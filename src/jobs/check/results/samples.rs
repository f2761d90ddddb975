//! Gathering games into the independent samples that a test counts.

use topseed_games::Rng;

use crate::jobs::check::basis::Basis;
use crate::jobs::check::judges::{BASELINE, CANDIDATE};
use crate::model::GameResult;

/// Games that shared their luck.
pub type Sample<'a> = Vec<&'a GameResult>;

pub struct Samples<'a> {
    pub all: Vec<Sample<'a>>,
    /// Whether each game with two seats has a partner with the seats swapped.
    pub are_pairs: bool,
    /// The deals of the baseline's solo games that the candidate has no score for.
    pub unanswered: u64,
}

/// Sorts by deal. Within one, or without one, the order is a fixed shuffle and not the file's:
/// neighbours in a file that is sorted by score are anything but independent.
pub fn arrange(rows: &mut [GameResult]) {
    let content = |row: &GameResult| (row.seats[0].agent, row.value(0).to_bits(), row.trace);
    rows.sort_by_cached_key(|row| (row.deal, content(row)));
    let mut rng = Rng::new(0);
    rows.chunk_by_mut(|a, b| a.deal == b.deal).for_each(|deal| rng.shuffle(deal));
}

impl<'a> Samples<'a> {
    /// Of rows that are [arranged](arrange).
    pub fn of(rows: &'a [GameResult], basis: Basis) -> Self {
        let pairs = if basis.seats == 2 { pairs(rows) } else { Vec::new() };
        let are_pairs = 2 * pairs.iter().map(Vec::len).sum::<usize>() > rows.len();
        let mut all = match basis.seats {
            1 => solo(rows),
            _ if are_pairs => pairs,
            _ => whole_deals(rows),
        };
        if !basis.is_by_wins() {
            shuffle(&mut all, basis);
        }
        let is_unanswered = |[own, other]: &[Sample; 2]| own.is_empty() && other[0].deal.is_some();
        let unanswered =
            if basis.is_solo() { deals(rows).filter(is_unanswered).count() } else { 0 };
        Self { all, are_pairs, unanswered: unanswered as u64 }
    }
}

/// Each deal's games: the candidate's solo games or those in which it sat first, and the others.
fn deals(rows: &[GameResult]) -> impl Iterator<Item = [Sample<'_>; 2]> {
    rows.chunk_by(|a, b| a.deal == b.deal).map(|games| {
        [CANDIDATE, BASELINE]
            .map(|agent| games.iter().filter(|row| row.seats[0].agent == agent).collect())
    })
}

fn zipped<'a>([own, other]: [Sample<'a>; 2]) -> impl Iterator<Item = Sample<'a>> {
    own.into_iter().zip(other).map(|(own, other)| vec![own, other])
}

fn has_both(games: &[Sample; 2]) -> bool {
    games.iter().all(|games| !games.is_empty())
}

/// The deals that both played. Games without a deal are independent, so any partner will do.
fn solo(rows: &[GameResult]) -> Vec<Sample<'_>> {
    let samples = deals(rows).filter(has_both).flat_map(|games| match games[0][0].deal {
        Some(_) => vec![games.concat()],
        None => zipped(games).collect(),
    });
    samples.collect()
}

/// Of each deal, as many games from one seat as from the other.
fn pairs(rows: &[GameResult]) -> Vec<Sample<'_>> {
    let deals = deals(rows).filter(|games| has_both(games) && games[0][0].deal.is_some());
    deals.map(|games| zipped(games).flatten().collect()).collect()
}

/// A game without a deal is one by itself.
fn whole_deals(rows: &[GameResult]) -> Vec<Sample<'_>> {
    rows.chunk_by(|a, b| a.deal.is_some() && a.deal == b.deal).map(Vec::from_iter).collect()
}

/// The rule for clear cases takes deals one by one, so their order must not follow the file's, nor
/// their numbers, which may run from easy to hard.
fn shuffle(samples: &mut [Sample], basis: Basis) {
    samples.sort_by_cached_key(|games| {
        [BASELINE, CANDIDATE].map(|agent| basis.mean(games.iter().copied(), agent).to_bits())
    });
    Rng::new(0).shuffle(samples);
}
