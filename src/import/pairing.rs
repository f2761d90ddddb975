//! Finding the pairs in a file that has no deals: two games of one opening, colours swapped.
//!
//! Tools differ. One writes games as they finish, and a pair shares a round. Another writes them
//! as scheduled, with one round for the whole match or one for each game. So games are matched on
//! the strongest clue that they have, and on order only if all of it looks like pairs. That takes
//! the whole file. An opening's name is a weak clue, since it can follow moves after the book.

use super::deals::Deals;
use super::labels::Labels;
use crate::base::error::Result;
use crate::base::notice::SkipReason;
use crate::model::{GameResult, Trace};

/// What a file says of a game that its partner should share.
#[derive(Clone, Copy, Default)]
pub struct Clues {
    pub round: Option<u32>,
    /// A hash of the starting position and the book moves.
    pub opening: Option<Trace>,
    /// A hash of the opening's name.
    pub name: u64,
}

/// A game that waits for its partner. An unfinished one has no result, but keeps its place.
pub struct Held {
    pub result: Option<GameResult>,
    pub labels: Labels,
    line: u64,
    /// Hashes of the names in order, since an unfinished game's players may be in no roster.
    players: [Trace; 2],
    swapped: bool,
    clues: Clues,
}

impl Held {
    pub fn new(
        names: [&str; 2],
        line: u64,
        clues: Clues,
        labels: Labels,
        result: Option<GameResult>,
    ) -> Self {
        let [first, second] = names.map(|name| {
            let mut hash = Trace::EMPTY;
            name.bytes().for_each(|byte| hash.extend(&[byte.to_ascii_lowercase()]));
            hash
        });
        let swapped = (first, names[0]) > (second, names[1]);
        let players = if swapped { [second, first] } else { [first, second] };
        Self { result, labels, line, players, swapped, clues }
    }
}

#[derive(Clone, Copy)]
enum Partner {
    Game(usize),
    Missing(SkipReason),
}

/// Gives each pair of finished games a deal, in the order of their first games. `skip` takes the
/// line of each game that stays unpaired.
pub fn pair(
    games: &mut [Held],
    deals: &mut Deals,
    mut skip: impl FnMut(SkipReason, u64),
) -> Result<()> {
    let has_deal = |game: &Held| game.result.as_ref().is_some_and(|result| result.deal.is_some());
    if games.iter().any(has_deal) {
        return Ok(());
    }
    for (index, partner) in partners(games).into_iter().enumerate() {
        if games[index].result.is_none() || has_deal(&games[index]) {
            continue;
        }
        match partner {
            Partner::Game(other) if games[other].result.is_some() => {
                let deal = deals.invent()?;
                for game in [index, other] {
                    games[game].result.iter_mut().for_each(|result| result.deal = Some(deal));
                }
            }
            Partner::Game(_) => skip(SkipReason::NoPartner, games[index].line),
            Partner::Missing(reason) => skip(reason, games[index].line),
        }
    }
    Ok(())
}

fn partners(games: &[Held]) -> Vec<Partner> {
    let setting = |game: usize| {
        let Held { players, clues, labels, .. } = &games[game];
        (*players, labels.task, labels.run, labels.step.map(f64::to_bits), clues.opening)
    };
    let round = |game: usize| games[game].clues.round;
    let mut order: Vec<usize> = (0..games.len()).collect();
    order.sort_by_key(|&game| (setting(game), round(game)));

    let partners = vec![Partner::Missing(SkipReason::NoPartner); games.len()];
    let mut matcher = Matcher { games, partners };
    for group in order.chunk_by(|&a, &b| setting(a) == setting(b)) {
        let rounds = || group.chunk_by(|&a, &b| round(a) == round(b));
        if games[group[0]].clues.opening.is_some() {
            rounds().for_each(|games| matcher.by_colour(games));
            matcher.by_colour(group);
        } else if rounds().count() == group.len() {
            matcher.by_name_or_order(group);
        } else {
            rounds().for_each(|games| matcher.by_name_or_order(games));
        }
    }
    matcher.partners
}

struct Matcher<'a> {
    games: &'a [Held],
    partners: Vec<Partner>,
}

impl Matcher<'_> {
    /// Among games of one opening, any two with opposite colours are a fair pair.
    fn by_colour(&mut self, group: &[usize]) {
        let free = group.iter().filter(|&&game| matches!(self.partners[game], Partner::Missing(_)));
        let (swapped, straight): (Vec<_>, Vec<_>) =
            free.partition(|&&game| self.games[game].swapped);
        swapped.into_iter().zip(straight).for_each(|(one, other)| self.join(one, other));
    }

    /// Trusts the openings' names only if each was played equally often from either side.
    fn by_name_or_order(&mut self, group: &[usize]) {
        let games = self.games;
        let mut sorted = group.to_vec();
        sorted.sort_by_key(|&game| games[game].clues.name);
        let named = || sorted.chunk_by(|&a, &b| games[a].clues.name == games[b].clues.name);
        let swapped = |same: &[usize]| same.iter().filter(|&&game| games[game].swapped).count();
        if named().count() > 1 && named().all(|same| 2 * swapped(same) == same.len()) {
            named().for_each(|same| self.by_colour(same));
        } else {
            self.by_order(group);
        }
    }

    /// Pairs neighbours, unless a game is out of place: all after it would get the wrong partner.
    fn by_order(&mut self, group: &[usize]) {
        let swapped = |game: usize| self.games[game].swapped;
        let (pairs, odd_one) = group.as_chunks::<2>();
        let opposite = pairs.iter().all(|&[one, other]| swapped(one) != swapped(other));
        // With an odd count, the game that is missing must be the last.
        let steady = group.iter().step_by(2).all(|&game| swapped(game) == swapped(group[0]));
        if opposite && (odd_one.is_empty() || steady) {
            pairs.iter().for_each(|&[one, other]| self.join(one, other));
        } else {
            group
                .iter()
                .for_each(|&game| self.partners[game] = Partner::Missing(SkipReason::OutOfOrder));
        }
    }

    fn join(&mut self, one: usize, other: usize) {
        self.partners[one] = Partner::Game(other);
        self.partners[other] = Partner::Game(one);
    }
}
