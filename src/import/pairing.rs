//! Finding the pairs in a file that has no deals: two games of one opening, colours swapped.
//!
//! Tools differ. One writes games as they finish, and a pair shares a round. Another writes them
//! as scheduled, with one round for the whole match or one for each game. So games are matched on
//! the strongest clue that they have, and on order only if all of it looks like pairs. That takes
//! the whole file. An opening's name is a weak clue, since it can follow moves after the book.

use std::cell::Cell;

use super::GameLabels;
use super::deals::DealNumbers;
use super::table::TableRow;
use crate::base::error::Result;
use crate::base::notice::SkipReason;
use crate::model::{GameResult, Trace};

/// What a file says of a game that its partner should share.
#[derive(Clone, Copy, Default)]
pub struct PairingKeys {
    pub round: Option<u32>,
    /// A hash of the starting position and the book moves.
    pub opening: Option<Trace>,
    /// A hash of the opening's name.
    pub name: u64,
}

/// A game that waits for its partner. An unfinished one has no result, but keeps its place.
pub struct UnpairedGame {
    pub result: Option<GameResult>,
    pub labels: GameLabels,
    line: u64,
    /// Its place among the games.
    place: usize,
    /// Hashes of the names in order, since an unfinished game's players may be in no roster.
    players: [Option<Trace>; 2],
    swapped: bool,
    clues: PairingKeys,
    /// The partner's place among the games, or why there is none.
    partner: Cell<Result<usize, SkipReason>>,
}

impl UnpairedGame {
    pub fn new(
        names: [&str; 2],
        row: &TableRow,
        labels: GameLabels,
        result: Option<GameResult>,
    ) -> Self {
        let [first, second] =
            names.map(|name| Trace::from_cell(&name.as_bytes().to_ascii_lowercase()));
        let swapped = (first, names[0]) > (second, names[1]);
        let players = if swapped { [second, first] } else { [first, second] };
        let partner = Cell::new(Err(SkipReason::NoPartner));
        let TableRow { line, clues, .. } = *row;
        Self { result, labels, line, place: 0, players, swapped, clues, partner }
    }
}

/// Gives each pair of finished games a deal, in the order of their first games. Returns the line
/// of each game that stays unpaired.
pub fn pair(games: &mut [UnpairedGame], deals: &mut DealNumbers) -> Result<Vec<(SkipReason, u64)>> {
    let mut unpaired = Vec::new();
    if games.iter().flat_map(|game| &game.result).any(|result| result.deal.is_some()) {
        return Ok(unpaired);
    }
    games.iter_mut().zip(0..).for_each(|(game, place)| game.place = place);
    find_partners(games);
    for at in 0..games.len() {
        match games[at].partner.get() {
            _ if games[at].result.as_ref().is_none_or(|result| result.deal.is_some()) => {}
            Ok(other) if games[other].result.is_some() => {
                let deal = Some(deals.invent()?);
                for at in [at, other] {
                    games[at].result.iter_mut().for_each(|result| result.deal = deal);
                }
            }
            none => unpaired.push((none.err().unwrap_or(SkipReason::NoPartner), games[at].line)),
        }
    }
    Ok(unpaired)
}

fn find_partners(games: &[UnpairedGame]) {
    let setting = |UnpairedGame { players, clues, labels, .. }: &UnpairedGame| {
        (*players, labels.task, labels.run, labels.step.map(f64::to_bits), clues.opening)
    };
    let mut games = Vec::from_iter(games);
    games.sort_by_key(|game| (setting(game), game.clues.round));
    for group in games.chunk_by(|a, b| setting(a) == setting(b)) {
        let rounds = || group.chunk_by(|a, b| a.clues.round == b.clues.round);
        if group[0].clues.opening.is_some() {
            rounds().chain([group]).for_each(by_colour);
        } else if rounds().count() == group.len() {
            by_name_or_order(group);
        } else {
            rounds().for_each(by_name_or_order);
        }
    }
}

/// Among games of one opening, any two with opposite colours are a fair pair.
fn by_colour(group: &[&UnpairedGame]) {
    let free = group.iter().filter(|game| game.partner.get().is_err());
    let (swapped, straight): (Vec<&UnpairedGame>, Vec<_>) = free.partition(|game| game.swapped);
    swapped.into_iter().zip(straight).for_each(|(one, other)| join(&[one, other]));
}

/// Trusts the openings' names only if each was played equally often from either side. Otherwise
/// pairs neighbours, unless a game is out of place: all after it would get the wrong partner.
fn by_name_or_order(group: &[&UnpairedGame]) {
    let mut sorted = group.to_vec();
    sorted.sort_by_key(|game| game.clues.name);
    let named = || sorted.chunk_by(|a, b| a.clues.name == b.clues.name);
    let swapped = |same: &[&UnpairedGame]| same.iter().filter(|game| game.swapped).count();
    let (pairs, odd_one) = group.as_chunks::<2>();
    // With an odd count, the game that is missing must be the last.
    let is_steady = group.iter().step_by(2).all(|game| game.swapped == group[0].swapped);
    if named().count() > 1 && named().all(|same| 2 * swapped(same) == same.len()) {
        named().for_each(by_colour);
    } else if pairs.iter().all(|pair| swapped(pair) == 1) && (odd_one.is_empty() || is_steady) {
        pairs.iter().for_each(join);
    } else {
        group.iter().for_each(|game| game.partner.set(Err(SkipReason::OutOfOrder)));
    }
}

fn join([one, other]: &[&UnpairedGame; 2]) {
    one.partner.set(Ok(other.place));
    other.partner.set(Ok(one.place));
}
