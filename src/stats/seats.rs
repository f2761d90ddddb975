//! The first seat's advantage.

use super::intervals::t_quantile;
use super::{FirstSeat, Record};
use crate::model::Duel;

/// How the first seat did in games that are in [`Duel::order`]; none if there are none.
pub fn first_seat(duels: &[Duel]) -> Option<FirstSeat> {
    let mut outcomes = [0; 3];
    // A deal may favour a seat in all its games, so each deal is one observation.
    let (mut deals, mut points_squared, mut products, mut games_squared) = (0.0, 0.0, 0.0, 0.0);
    for games in duels.chunk_by(|a, b| a.deal().is_some() && a.deal() == b.deal()) {
        let mut halves = 0;
        for duel in games {
            outcomes[usize::from(duel.first_seat_halves())] += 1;
            halves += i64::from(duel.first_seat_halves());
        }
        let (points, games) = (halves as f64 / 2.0, games.len() as f64);
        deals += 1.0;
        points_squared += points * points;
        products += points * games;
        games_squared += games * games;
    }
    let [losses, draws, wins] = outcomes;
    let record = Some(Record { wins, draws, losses }).filter(|record| record.games() > 0)?;
    let score = record.share();
    if deals < 2.0 {
        return Some(FirstSeat { record, score, low: 0.0, high: 1.0 });
    }
    let scatter: f64 = points_squared - 2.0 * score * products + score * score * games_squared;
    let error = (scatter * deals / (deals - 1.0)).sqrt() / record.games() as f64;
    // As with ratings, deals that all end alike still leave some doubt.
    let least = if score == 0.0 || score == 1.0 { 1.5 } else { 0.5 } / deals;
    let margin = t_quantile(deals - 1.0) * error.max(least);
    Some(FirstSeat {
        record,
        score,
        low: (score - margin).max(0.0),
        high: (score + margin).min(1.0),
    })
}
