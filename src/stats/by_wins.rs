//! Standings of games with several seats, by who finished ahead.

use super::cells::{PairingTotals, links};
use super::comparisons::{is_always_listed, mark_ties};
use super::cycles::cycles;
use super::places::places;
use super::ranking::{Ranking, Repeat, number_within_pools, rows};
use super::ratings::Ratings;
use super::seats::{self, FirstSeat};
use super::standing::{Pair, Record};
use crate::model::{Objective, Seating, VarietySource, VersusGames};

/// Past this many pairs, only those among the best agents, with the leader or of neighbours are
/// listed. All count in the ratings.
const ALL_PAIRS_UP_TO: usize = 20_000;
const AGENTS_WITH_ALL_PAIRS: usize = 100;

/// Ranks the agents with these `names`, in games that are arranged for them.
pub fn rank_by_wins(
    games: &VersusGames,
    names: &[&str],
    anchor: Option<usize>,
    objective: Objective,
    seating: Seating,
    luck: VarietySource,
) -> Ranking {
    let links = links(games, luck);
    let ratings = Ratings::new(names.len(), &links, games, anchor, seating);
    let order = ratings.order();
    let seats = objective.sides();
    let mut places = places(games, names.len(), seats);
    let mut standings = Vec::new();
    for &agent in &order {
        let mut standing = std::mem::take(&mut places[agent]).into_standing(names[agent]);
        ratings.describe(agent, &mut standing);
        standings.push(standing);
    }
    number_within_pools(&mut standings);
    let behind_leader = mark_ties(&mut standings, |a, b| ratings.separated(order[a], order[b]));

    let row_of = rows(&order);
    let met = links.iter().map(|link| from_above(link, &row_of));
    let listed = met.filter(|&([a, b], _)| {
        links.len() <= ALL_PAIRS_UP_TO || b < AGENTS_WITH_ALL_PAIRS || is_always_listed([a, b])
    });
    let pairs = listed.map(|(rows, record)| {
        let gap = ratings.difference(order[rows[0]], order[rows[1]]);
        Pair::new(&standings, rows, gap, 1.0).with_record(record)
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable_by_key(|pair| pair.rows);
    let listed_rows = pairs.iter().map(|pair| pair.rows);
    let confounded =
        listed_rows.filter(|&[a, b]| ratings.is_confounded(order[a], order[b])).collect();
    let cycles = cycles(&links, &row_of, ratings.has_seat_terms);
    let mut ranking = Ranking {
        games: games.len() as u64,
        objective,
        confounded,
        upsets: cycles.upsets(),
        too_few: (0..order.len())
            .filter(|&row| ratings.is_few[order[row]] && standings[row].games > 0)
            .collect(),
        is_adjusted: ratings.has_seat_terms,
        steps: order.windows(2).map(|agents| ratings.difference(agents[0], agents[1])).collect(),
        behind_leader,
        repeats: repeats(&links, &row_of),
        capped: games.counted_games().map(|(game, copies)| u64::from(game.capped) * copies).sum(),
        by_seat: seats::by_wins(games, seats, distinct_share(&links)),
        few_deals: ratings.few_deals(),
        cycles,
        standings,
        pairs,
        ..Ranking::default()
    };
    ranking.first_seat = first_seat(&ranking);
    ranking
}

/// A link's rows, the upper first, and its record from that side.
pub(super) fn from_above(link: &PairingTotals, row_of: &[usize]) -> ([usize; 2], Record) {
    let a = row_of[link.a];
    let b = row_of[link.b];
    if a < b { ([a, b], link.record) } else { ([b, a], link.record.reversed()) }
}

/// The pairings whose games repeat enough for a warning.
pub(super) fn repeats(links: &[PairingTotals], row_of: &[usize]) -> Vec<Repeat> {
    let repeats = links.iter().filter_map(|link| {
        let repeats = link.repeats.as_ref().filter(|repeats| repeats.is_notable())?;
        let ([agent, opponent], record) = from_above(link, row_of);
        Some(Repeat::new(agent, Some(opponent), repeats, record.games()))
    });
    let mut repeats: Vec<_> = repeats.collect();
    repeats.sort_unstable_by_key(|repeat| (repeat.agent, repeat.opponent));
    repeats
}

/// The share of the cells that are no repeats.
pub(super) fn distinct_share(links: &[PairingTotals]) -> f64 {
    let cells: u64 = links.iter().map(|link| link.cells).sum();
    links.iter().map(PairingTotals::distinct_cells).sum::<u64>() as f64 / cells as f64
}

fn first_seat(ranking: &Ranking) -> Option<FirstSeat> {
    let seat = ranking.by_seat.first().filter(|_| ranking.objective.sides() == 2)?;
    let mut record = Record::default();
    ranking.standings.iter().for_each(|standing| record += standing.as_first);
    Some(FirstSeat { record, score: seat.score, low: seat.low?, high: seat.high? })
}
