//! Buffers that a thread reuses from game to game, since setting them up takes as long as a short
//! game.

use topseed_games::{Game, Rng};

use super::seat::Seat;
use crate::play::seeds;

pub struct SeatedAgents<'a, G: Game> {
    /// None for a person. Each game has fresh agents.
    pub seats: Vec<Option<Seat<'a, G>>>,
    pub streams: SeatStreams,
    /// Room for the legal moves.
    pub legal: Vec<G::Action>,
}

impl<G: Game> Default for SeatedAgents<'_, G> {
    fn default() -> Self {
        Self { seats: Vec::new(), streams: SeatStreams::default(), legal: Vec::new() }
    }
}

/// The agents' seeds and random streams on the latest deal. All the games of a deal share them.
#[derive(Default)]
pub struct SeatStreams {
    deal: Option<u32>,
    by_seat: Vec<(u64, Rng)>,
}

impl SeatStreams {
    #[inline]
    pub fn of(&mut self, seed: u64, deal: u32, seats: usize) -> &[(u64, Rng)] {
        if self.deal.replace(deal) != Some(deal) {
            self.by_seat.resize_with(seats, || (0, Rng::new(0)));
            for (seat, (own_seed, rng)) in self.by_seat.iter_mut().enumerate() {
                *own_seed = seeds::agent(seed, deal, seat);
                rng.reseed(*own_seed);
            }
        }
        &self.by_seat
    }
}
