//! Each seat's advantage, whoever sat in it.

use serde::{Deserialize, Serialize};

use super::intervals::{Interval, t_quantile};
use super::standing::Record;
use crate::model::{Prices, TalliedGame, VersusGames};

/// How the first of two seats did, whoever sat in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FirstSeat {
    /// Its games.
    #[serde(flatten)]
    pub record: Record,
    /// Its points per game; 0.5 is no advantage.
    pub score: f64,
    /// The lower end of the score's 95% interval.
    pub low: f64,
    /// The upper end of that interval.
    pub high: f64,
}

/// How one seat did at tables of one size, whoever sat in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeatAdvantage {
    /// The size of the table.
    pub seats: usize,
    /// The seat, from 1.
    pub seat: usize,
    /// The games at such tables.
    pub games: u64,
    /// By wins: the share of the other seats that it finished ahead of, a tie counting half, so
    /// 0.5 is no advantage. By score: its mean score.
    pub score: f64,
    /// The lower end of the score's 95% interval.
    pub low: Option<f64>,
    /// The upper end of that interval.
    pub high: Option<f64>,
}

/// A deal may favour a seat in all its games, so each deal is one observation.
#[derive(Clone, Copy, Default)]
struct SeatSums {
    deals: f64,
    games: f64,
    total: f64,
    total_squared: f64,
    products: f64,
    games_squared: f64,
}

/// The games at tables of one size.
#[derive(Clone, Default)]
struct TableSums {
    by_seat: Vec<SeatSums>,
    /// Of the present deal.
    totals: Vec<f64>,
    games: f64,
}

/// Each seat's share of the points. `distinct` is the share of the deals that are no repeats.
pub fn by_wins(games: &VersusGames, seats: usize, distinct: f64) -> Vec<SeatAdvantage> {
    let advantages = sums(games, seats, points).map(|(seats, seat, sums)| {
        let rivals = (seats - 1) as f64;
        let score = sums.mean() / rivals;
        // As with ratings, deals that all end alike still leave some doubt.
        let doubt = if score == 0.0 || score == 1.0 { 1.5 } else { 0.5 };
        let deals = sums.deals * distinct;
        let margin = t_quantile(deals - 1.0) * (sums.error(distinct) / rivals).max(doubt / deals);
        let low = Some((score - margin).max(0.0));
        let high = Some((score + margin).min(1.0));
        SeatAdvantage { seats, seat, games: sums.games as u64, score, low, high }
    });
    advantages.collect()
}

/// Each seat's mean score. The intervals are for comparing
/// seats, so they leave out what lifts a whole table.
pub fn by_score(
    games: &VersusGames,
    seats: usize,
    distinct: f64,
    prices: &Prices,
) -> Vec<SeatAdvantage> {
    let score = move |game: TalliedGame, seat| game.value(seat, prices);
    let leads = sums(games, seats, move |game, seat| {
        let table = 0..game.seats.len();
        score(game, seat)
            - table.map(|other| score(game, other)).sum::<f64>() / game.seats.len() as f64
    });
    let finite =
        sums(games, seats, score).zip(leads).filter(|((.., sums), _)| sums.mean().is_finite());
    let advantages = finite.map(|((seats, seat, sums), (.., lead))| {
        let margin = t_quantile(sums.deals * distinct - 1.0) * lead.error(distinct);
        let interval = Interval::around(sums.mean(), margin).filter(|_| margin > 0.0);
        let low = interval.map(|interval| interval.low);
        let high = interval.map(|interval| interval.high);
        SeatAdvantage { seats, seat, games: sums.games as u64, score: sums.mean(), low, high }
    });
    advantages.collect()
}

/// A seat's points against all the others.
#[inline]
fn points(game: TalliedGame, seat: usize) -> f64 {
    let own = game.seats[seat].ahead;
    let halves =
        game.seats.iter().map(|other| u32::from(own < other.ahead) + u32::from(own <= other.ahead));
    // The seat is level with itself.
    f64::from(halves.sum::<u32>() - 1) / 2.0
}

/// The sums of `value` for each size of table and each of its seats, from 1.
fn sums(
    games: &VersusGames,
    most_seats: usize,
    value: impl Fn(TalliedGame, usize) -> f64,
) -> impl Iterator<Item = (usize, usize, SeatSums)> {
    let mut by_size: Vec<_> = (0..=most_seats).map(TableSums::new).collect();
    for (deal, copies) in games.counted_deals() {
        for game in deal.games() {
            game.unrolled(
                #[inline(always)]
                |game| {
                    let tables = &mut by_size[game.seats.len()];
                    tables.games += 1.0;
                    for (seat, total) in tables.totals[..game.seats.len()].iter_mut().enumerate() {
                        *total += value(game, seat);
                    }
                },
            );
        }
        for tables in by_size.iter_mut().filter(|tables| tables.games > 0.0) {
            tables.close_deal(copies as f64);
        }
    }
    let all = by_size.into_iter().enumerate().flat_map(|(seats, tables)| {
        (1..).zip(tables.by_seat).map(move |(seat, sums)| (seats, seat, sums))
    });
    all.filter(|(.., sums)| sums.games > 0.0)
}

impl TableSums {
    fn new(seats: usize) -> Self {
        Self { by_seat: vec![SeatSums::default(); seats], totals: vec![0.0; seats], games: 0.0 }
    }

    #[inline]
    fn close_deal(&mut self, copies: f64) {
        let games = std::mem::take(&mut self.games);
        for (sums, total) in self.by_seat.iter_mut().zip(&mut self.totals) {
            let total = std::mem::take(total);
            sums.deals += copies;
            sums.games += copies * games;
            sums.total += copies * total;
            sums.total_squared += copies * total * total;
            sums.products += copies * total * games;
            sums.games_squared += copies * games * games;
        }
    }
}

impl SeatSums {
    fn mean(self) -> f64 {
        self.total / self.games
    }

    fn error(self, distinct: f64) -> f64 {
        let mean = self.mean();
        let scatter =
            self.total_squared - 2.0 * mean * self.products + mean * mean * self.games_squared;
        (scatter.max(0.0) * self.deals / (self.deals - 1.0) / distinct).sqrt() / self.games
    }
}
