//! Finding the pairs in a file that has no deals: two games of one opening, colours swapped.
//!
//! Tools differ. One writes games as they finish, and a pair shares a round. Another writes them
//! as scheduled, with one round for the whole match or one for each game. So games are matched on
//! the strongest clue that they have, and on order only if all of it looks like pairs. That takes
//! the whole file. An opening's name is a weak clue, since it can follow moves after the book.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::deals::DealNumbers;
use super::{GameLabels, Reading, RowGame, TextTable};
use crate::base::error::Result;
use crate::base::notice::SkipReason;
use crate::model::{GameResult, Trace};

/// A game that waits for its partner. An unfinished one has no result, but keeps its place.
pub struct UnpairedGame {
    pub result: Option<GameResult>,
    pub labels: GameLabels,
    line: u64,
    /// Its place among the games.
    place: usize,
    /// A hash of what its partner has the same: the players, the labels and any opening.
    setting: u64,
    has_opening: bool,
    round: Option<u32>,
    /// A hash of the opening's name.
    name: Option<Trace>,
    swapped: bool,
    /// The partner's place among the games, or why there is none.
    partner: Cell<Result<usize, SkipReason>>,
}

impl UnpairedGame {
    pub fn new(reading: &Reading, game: &RowGame, labels: GameLabels, place: usize) -> Self {
        let (table, row) = (reading.table, game.seats[0].row);
        let tags = table.columns.iter().filter(|_| reading.is_pgn());
        let tag = |name| tags.clone().find(|own| own.name == name).map_or("", |own| own.cell(row));
        let names = [0, 1].map(|seat| reading.name(game.seats[seat]));
        let [first, second] = names.map(|name| (name.to_ascii_lowercase(), name));
        let players = (&first.0).min(&second.0).clone() + "\n" + (&first.0).max(&second.0);
        let opening = tag("BookHash");
        Self {
            result: game.result.clone(),
            labels,
            line: table.rows[row].line,
            place,
            setting: FxBuildHasher.hash_one((players, labels.setting(), opening)),
            has_opening: !opening.is_empty(),
            // `3.1` and `3.2` are games of round 3.
            round: tag("Round").split('.').next().and_then(|own| own.trim().parse().ok()),
            name: Trace::from_cell(tag("Opening").as_bytes()),
            swapped: first > second,
            partner: Cell::new(Err(SkipReason::NoPartner)),
        }
    }
}

/// Gives each pair of finished games a deal, in the order of their first games.
pub fn pair(games: &mut [UnpairedGame], deals: &mut DealNumbers, table: &TextTable) -> Result<()> {
    if games.iter().flat_map(|game| &game.result).any(|result| result.deal.is_some()) {
        return Ok(());
    }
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
            none => table.skip(none.err().unwrap_or(SkipReason::NoPartner), games[at].line),
        }
    }
    Ok(())
}

fn find_partners(games: &[UnpairedGame]) {
    let mut games = Vec::from_iter(games);
    games.sort_by_key(|game| (game.setting, game.round));
    for group in games.chunk_by(|a, b| a.setting == b.setting) {
        let rounds = || group.chunk_by(|a, b| a.round == b.round);
        if group[0].has_opening {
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
    sorted.sort_by_key(|game| game.name);
    let named = || sorted.chunk_by(|a, b| a.name == b.name);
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
