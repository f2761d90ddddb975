//! Each agent's wins and places, in games of several seats.

use std::cmp::Ordering;

use super::{Record, Standing};
use crate::model::{Game, Seat, VersusGames};

/// Level seats share their places, and any number of them up to 16 divides this.
const SHARES: u64 = 720_720;

/// One agent's totals.
#[derive(Clone, Default)]
pub struct Places {
    /// Of its games; where it had several seats, the best one counts.
    record: Record,
    by_seat: Vec<Record>,
    /// How often a seat of its finished in each place, in [`SHARES`].
    places: Vec<u64>,
    capped: u64,
}

/// The totals of each of the `agents`, at tables of up to so many `seats`.
pub fn places(games: &VersusGames, agents: usize, seats: usize) -> Vec<Places> {
    let by_seat = vec![Record::default(); seats];
    let mut all = vec![Places { by_seat, places: vec![0; seats], ..Places::default() }; agents];
    for game in games.games() {
        for (index, seat) in game.seats.iter().enumerate().filter(|(_, seat)| seat.is_ranked()) {
            all[usize::from(seat.agent)].add(game, index);
        }
    }
    all
}

impl Places {
    #[inline]
    fn add(&mut self, game: Game, index: usize) {
        let Seat { agent, ahead, .. } = game.seats[index];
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
        let outcome: Ordering = best_rival.cmp(&ahead);
        self.by_seat[index] += Record::of_one(outcome);
        if is_best_seat {
            self.record += Record::of_one(outcome);
            self.capped += u64::from(game.capped);
        }
        for place in self.places.iter_mut().skip(ahead.into()).take(level) {
            *place += u64::from(SHARES as u32 / level as u32);
        }
    }

    pub fn into_standing(self, name: &str) -> Standing {
        let places: Vec<_> = self.places.iter().map(|&sum| sum as f64 / SHARES as f64).collect();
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
