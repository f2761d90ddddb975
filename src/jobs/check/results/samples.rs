//! Gathering games into the independent samples that a test counts.

use topseed_games::Rng;

use crate::base::limits::SEATS;
use crate::jobs::check::judges::{BASELINE, CANDIDATE};
use crate::model::{GameResult, Prices, Seating};

/// Games that are not independent, such as those of one deal.
pub type GameCluster<'a> = Vec<&'a GameResult>;

pub struct GameClusters<'a> {
    pub all: Vec<GameCluster<'a>>,
    /// Whether each game with two seats has a partner with the seats swapped.
    pub are_pairs: bool,
    /// The deals of the baseline's solo games that the candidate has no score for.
    pub unanswered: u64,
}

/// Sorts the rows by deal. Rows of the same deal, or without one, get a fixed shuffle: in a file
/// that is sorted by score, neighbours are not independent.
pub fn arrange(rows: &mut [GameResult]) {
    let content = |row: &GameResult| (row.seats[0].agent, row.value(0).to_bits(), row.trace);
    rows.sort_by_cached_key(|row| (row.deal, content(row)));
    let mut rng = Rng::new(0);
    rows.chunk_by_mut(|a, b| a.deal == b.deal).for_each(|deal| rng.shuffle(deal));
}

impl<'a> GameClusters<'a> {
    /// Of rows that are [arranged](arrange). With `are_runs`, each deal is a training run.
    pub fn of(rows: &'a [GameResult], prices: &Prices, are_runs: bool) -> Self {
        let objective = prices.objective();
        let has_seats = rows.iter().all(|row| row.seating != Seating::Unrecorded);
        let may_pair = objective.sides() == 2 && has_seats && !are_runs;
        let pairs = if may_pair { pairs(rows) } else { Vec::new() };
        let are_pairs = 2 * pairs.iter().map(Vec::len).sum::<usize>() > rows.len();
        let is_shared = |games: &[GameCluster; 2]| has_both(games) && games[0][0].deal.is_some();
        let is_matched = objective.is_solo()
            && if are_runs {
                deals(rows).all(|games| is_shared(&games))
            } else {
                deals(rows).any(|games| is_shared(&games))
            };
        let mut all = match objective.is_solo() {
            true if is_matched => matched(rows),
            true => unmatched(rows),
            false if are_pairs => pairs,
            false => whole_deals(rows),
        };
        if !objective.is_by_wins() {
            shuffle(&mut all, prices);
        }
        let is_unanswered =
            |[own, other]: &[GameCluster; 2]| own.is_empty() && other[0].deal.is_some();
        let unanswered = if is_matched { deals(rows).filter(is_unanswered).count() } else { 0 };
        Self { all, are_pairs, unanswered: unanswered as u64 }
    }
}

/// For each seat, how much more often the candidate had it than the baseline.
pub fn tilt(game: &GameResult) -> [f64; SEATS] {
    let mut tilt = [0.0; SEATS];
    for (role, sign) in [(CANDIDATE, 1.0), (BASELINE, -1.0)] {
        let share = sign / game.seats_of(role).count() as f64;
        game.seats_of(role).for_each(|seat| tilt[seat] += share);
    }
    if game.seating == Seating::Unrecorded { [0.0; SEATS] } else { tilt }
}

/// Each deal's games: the candidate's solo games or those in which it sat first, and the others.
fn deals(rows: &[GameResult]) -> impl Iterator<Item = [GameCluster<'_>; 2]> {
    rows.chunk_by(|a, b| a.deal == b.deal).map(|games| {
        [CANDIDATE, BASELINE]
            .map(|agent| games.iter().filter(|row| row.seats[0].agent == agent).collect())
    })
}

fn zipped<'a>([own, other]: [GameCluster<'a>; 2]) -> impl Iterator<Item = GameCluster<'a>> {
    own.into_iter().zip(other).map(|(own, other)| vec![own, other])
}

fn has_both(games: &[GameCluster; 2]) -> bool {
    games.iter().all(|games| !games.is_empty())
}

/// The solo deals that both played. Games without a deal are independent, so any partner will do.
fn matched(rows: &[GameResult]) -> Vec<GameCluster<'_>> {
    let samples = deals(rows).filter(has_both).flat_map(|games| match games[0][0].deal {
        Some(_) => vec![games.concat()],
        None => zipped(games).collect(),
    });
    samples.collect()
}

/// Each agent's solo deals by themselves.
fn unmatched(rows: &[GameResult]) -> Vec<GameCluster<'_>> {
    let own = deals(rows).flatten().filter(|games| !games.is_empty());
    let samples = own.flat_map(|games| match games[0].deal {
        Some(_) => vec![games],
        None => games.into_iter().map(|game| vec![game]).collect(),
    });
    samples.collect()
}

/// Of each deal, as many games from one seat as from the other.
fn pairs(rows: &[GameResult]) -> Vec<GameCluster<'_>> {
    let deals = deals(rows).filter(|games| has_both(games) && games[0][0].deal.is_some());
    deals.map(|games| zipped(games).flatten().collect()).collect()
}

/// A game without a deal is one by itself.
fn whole_deals(rows: &[GameResult]) -> Vec<GameCluster<'_>> {
    rows.chunk_by(|a, b| a.deal.is_some() && a.deal == b.deal).map(Vec::from_iter).collect()
}

/// The rule for clear cases takes deals one by one, so their order must not follow the file's, nor
/// their numbers, which may run from easy to hard.
fn shuffle(samples: &mut [GameCluster], prices: &Prices) {
    samples.sort_by_cached_key(|games| {
        [BASELINE, CANDIDATE].map(|agent| prices.mean(games.iter().copied(), agent).abs().to_bits())
    });
    Rng::new(0).shuffle(samples);
}
