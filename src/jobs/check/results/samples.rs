//! Gathering games into the independent samples that a test counts.

use topseed_games::Rng;

use super::source::ResultsSource;
use crate::base::limits::SEATS;
use crate::base::reordered::Reordered;
use crate::jobs::check::judges::{BASELINE, CANDIDATE};
use crate::model::scoring::mean;
use crate::model::{AgentId, GameResult, Prices, Seating};

/// All that is in memory of a game: what it is sorted by, and its index among the rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GameKey {
    deal: Option<u32>,
    first: AgentId,
    value: u64,
    /// Apart from the trace, since an `Option` would make the key a quarter longer.
    has_trace: bool,
    trace: u64,
    index: u32,
}

type GameCluster<'a> = Vec<&'a GameKey>;

/// A cluster is games that are not independent, such as those of one deal.
pub struct GameClusters {
    /// Cluster after cluster.
    games: Reordered<GameResult>,
    /// The number of games in each cluster.
    pub sizes: Vec<u32>,
    /// Whether each game with two seats has a partner with the seats swapped.
    pub are_pairs: bool,
    /// The deals of the baseline's solo games that the candidate has no score for.
    pub unanswered: u64,
}

impl GameClusters {
    pub fn of(source: &ResultsSource) -> Self {
        let (games, prices, are_runs) = (source.rows.iter(), &source.prices, source.has_runs);
        let objective = prices.objective();
        let mut has_seats = true;
        let keys =
            arranged(games.clone().inspect(|row| has_seats &= row.seating != Seating::Unrecorded));
        let rows = &keys[..];
        let may_pair = objective.sides() == 2 && has_seats && !are_runs;
        let are_pairs = may_pair && 2 * pairs(rows).flatten().count() > rows.len();
        let is_shared = |games: &[GameCluster; 2]| has_both(games) && games[0][0].deal.is_some();
        let is_matched = objective.is_solo()
            && if are_runs {
                deals(rows).all(|games| is_shared(&games))
            } else {
                deals(rows).any(|games| is_shared(&games))
            };
        let mut order = match objective.is_solo() {
            true if is_matched => ClusterOrder::of(matched(rows)),
            true => ClusterOrder::of(unmatched(rows)),
            false if are_pairs => ClusterOrder::of(pairs(rows)),
            false => ClusterOrder::of(whole_deals(rows)),
        };
        let is_unanswered =
            |[own, other]: &[GameCluster; 2]| own.is_empty() && other[0].deal.is_some();
        let unanswered = if is_matched { deals(rows).filter(is_unanswered).count() } else { 0 };
        drop(keys);
        if !objective.is_by_wins() && !source.keeps_deal_order {
            order = order.shuffled(games.clone(), prices);
        }
        let games = Reordered::new(games, order.indices.into_iter().map(|index| index as usize));
        Self { games, sizes: order.sizes, are_pairs, unanswered: unanswered as u64 }
    }

    pub fn iter(&self) -> impl Iterator<Item = Vec<GameResult>> + Clone {
        let mut games = self.games.iter();
        self.sizes.iter().map(move |&size| games.by_ref().take(size as usize).collect())
    }
}

#[derive(Default)]
struct ClusterOrder {
    /// Of the games among the rows, cluster after cluster.
    indices: Vec<u32>,
    sizes: Vec<u32>,
}

impl ClusterOrder {
    fn of<'a>(clusters: impl Iterator<Item = GameCluster<'a>>) -> Self {
        let mut order = Self::default();
        for games in clusters {
            order.indices.extend(games.iter().map(|game| game.index));
            order.sizes.push(games.len() as u32);
        }
        order
    }

    /// The rule for clear cases takes deals one by one, so their order must not follow the file's,
    /// nor their numbers, which may run from easy to hard.
    fn shuffled(self, rows: impl Iterator<Item = GameResult>, prices: &Prices) -> Self {
        // Of the baseline and the candidate: the values of their seats, and where each row's begin.
        let mut roles = [BASELINE, CANDIDATE].map(|role| (role, Vec::new(), vec![0]));
        for row in rows {
            for (role, values, starts) in &mut roles {
                values.extend(row.seats_of(*role).map(|seat| prices.value(&row, seat)));
                starts.push(values.len() as u32);
            }
        }
        let games = |start: u32, size: u32| &self.indices[start as usize..][..size as usize];
        let (mut clusters, mut start) = (Vec::new(), 0);
        for &size in &self.sizes {
            let means = roles.each_ref().map(|(_, values, starts)| {
                let of_row = |row: usize| &values[starts[row] as usize..starts[row + 1] as usize];
                let own = games(start, size).iter().flat_map(|&row| of_row(row as usize));
                mean(own.copied()).abs().to_bits()
            });
            clusters.push((means, start, size));
            start += size;
        }
        clusters.sort_unstable();
        Rng::new(0).shuffle(&mut clusters);
        let indices = clusters.iter().flat_map(|&(_, start, size)| games(start, size));
        let sizes = clusters.iter().map(|&(_, _, size)| size);
        Self { indices: indices.copied().collect(), sizes: sizes.collect() }
    }
}

/// Sorts the rows by deal. Rows of the same deal, or without one, get a fixed shuffle: in a file
/// that is sorted by score, neighbours are not independent.
fn arranged(rows: impl Iterator<Item = GameResult>) -> Vec<GameKey> {
    let mut keys = Vec::from_iter(rows.zip(0..).map(|(row, index)| GameKey {
        deal: row.deal,
        first: row.seats[0].agent,
        value: row.value(0).to_bits(),
        has_trace: row.trace.is_some(),
        trace: row.trace.map_or(0, |trace| trace.0),
        index,
    }));
    keys.sort_unstable();
    let mut rng = Rng::new(0);
    keys.chunk_by_mut(|a, b| a.deal == b.deal).for_each(|deal| rng.shuffle(deal));
    keys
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
fn deals(rows: &[GameKey]) -> impl Iterator<Item = [GameCluster<'_>; 2]> {
    rows.chunk_by(|a, b| a.deal == b.deal).map(|games| {
        [CANDIDATE, BASELINE].map(|agent| games.iter().filter(|row| row.first == agent).collect())
    })
}

/// One of each in turn, while both last.
fn zipped([own, other]: [GameCluster<'_>; 2]) -> GameCluster<'_> {
    own.into_iter().zip(other).flat_map(<[_; 2]>::from).collect()
}

fn has_both(games: &[GameCluster; 2]) -> bool {
    games.iter().all(|games| !games.is_empty())
}

/// Games of one deal as one cluster, and those without a deal as clusters of `size`.
fn split(games: GameCluster<'_>, size: usize) -> impl Iterator<Item = GameCluster<'_>> {
    let size = if games[0].deal.is_some() { games.len() } else { size };
    (0..games.len()).step_by(size).map(move |start| games[start..start + size].to_vec())
}

/// The solo deals that both played. Games without a deal are independent, so any partner will do.
fn matched(rows: &[GameKey]) -> impl Iterator<Item = GameCluster<'_>> {
    deals(rows).filter(has_both).flat_map(|games| {
        split(if games[0][0].deal.is_some() { games.concat() } else { zipped(games) }, 2)
    })
}

/// Each agent's solo deals by themselves.
fn unmatched(rows: &[GameKey]) -> impl Iterator<Item = GameCluster<'_>> {
    deals(rows).flatten().filter(|games| !games.is_empty()).flat_map(|games| split(games, 1))
}

/// Of each deal, as many games from one seat as from the other.
fn pairs(rows: &[GameKey]) -> impl Iterator<Item = GameCluster<'_>> {
    deals(rows).filter(|games| has_both(games) && games[0][0].deal.is_some()).map(zipped)
}

/// A game without a deal is one by itself.
fn whole_deals(rows: &[GameKey]) -> impl Iterator<Item = GameCluster<'_>> {
    rows.chunk_by(|a, b| a.deal.is_some() && a.deal == b.deal).map(Vec::from_iter)
}
