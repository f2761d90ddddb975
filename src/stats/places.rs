//! Each agent's wins and places, in games of several seats.

use super::standing::{Record, Standing};
use crate::model::{TalliedGame, TalliedSeat, VersusGames};

/// One agent's totals.
#[derive(Clone, Default)]
pub struct PlaceCounts {
    /// Of its games; where it had several seats, the best one counts.
    record: Record,
    by_seat: Vec<Record>,
    /// How often a seat of its had so many others ahead of it, and so many level with it.
    finishes: Vec<Vec<u64>>,
    capped: u64,
}

/// The totals of each of the `agents`, at tables of up to so many `seats`.
pub fn places(games: &VersusGames, agents: usize, seats: usize) -> Vec<PlaceCounts> {
    let by_seat = vec![Record::default(); seats];
    let finishes = vec![vec![0; seats]; seats];
    let mut all = vec![PlaceCounts { by_seat, finishes, ..PlaceCounts::default() }; agents];
    for (game, copies) in games.counted_games() {
        game.unrolled(
            #[inline(always)]
            |game| {
                for (index, seat) in game.seats.iter().enumerate() {
                    if seat.is_ranked() {
                        all[usize::from(seat.agent)].add(game, index, copies);
                    }
                }
            },
        );
    }
    all
}

impl PlaceCounts {
    #[inline(always)]
    fn add(&mut self, game: TalliedGame, index: usize, copies: u64) {
        let TalliedSeat { agent, ahead, .. } = game.seats[index];
        let mut level = 0;
        let mut best_rival = u8::MAX;
        let mut is_best_seat = true;
        for (other, seat) in game.seats.iter().enumerate() {
            level += usize::from(seat.ahead == ahead);
            if seat.agent == agent {
                is_best_seat &= (ahead, index) <= (seat.ahead, other);
            } else {
                best_rival = best_rival.min(seat.ahead);
            }
        }
        let record = Record::of_one(best_rival.cmp(&ahead)).times(copies);
        self.by_seat[index] += record;
        if is_best_seat {
            self.record += record;
            self.capped += u64::from(game.capped) * copies;
        }
        self.finishes[usize::from(ahead)][level - 1] += copies;
    }

    /// How often it took each place. Level seats share theirs.
    fn places(&self) -> Vec<f64> {
        let mut places = vec![0.0; self.finishes.len()];
        for (ahead, by_level) in self.finishes.iter().enumerate() {
            for (&times, sharers) in by_level.iter().zip(1..) {
                for place in places.iter_mut().skip(ahead).take(sharers) {
                    *place += times as f64 / sharers as f64;
                }
            }
        }
        places
    }

    pub fn into_standing(self, name: &str) -> Standing {
        let places = self.places();
        let sum: f64 = places.iter().zip(1..).map(|(times, place)| times * f64::from(place)).sum();
        let seats: u64 = self.by_seat.iter().map(|record| record.games()).sum();
        Standing {
            agent: name.to_owned(),
            games: self.record.games(),
            wins: self.record.wins,
            draws: self.record.draws,
            losses: self.record.losses,
            capped: self.capped,
            as_first: self.by_seat[0],
            as_second: self.by_seat[1],
            by_seat: self.by_seat,
            mean_place: (seats > 0).then(|| sum / seats as f64),
            places,
            ..Standing::default()
        }
    }
}
