//! A stored run's games, in today's order and with today's numbers for the agents.
//!
//! A baseline may have millions, so only what a comparison reads is kept, in two flat lists.

use crate::model::{GameResult, Measure, SeatResult, Trace};

pub struct StoredGames {
    games_per_deal: usize,
    /// By today's id.
    games: Vec<Option<StoredGame>>,
    /// Those of each game in turn.
    seats: Vec<SeatResult>,
}

#[derive(Clone, Copy)]
struct StoredGame {
    /// In the stored run.
    id: u64,
    trace: Option<Trace>,
    measure: Measure,
    capped: bool,
}

impl StoredGames {
    pub fn new(games_per_deal: u64) -> Self {
        Self { games_per_deal: games_per_deal as usize, games: Vec::new(), seats: Vec::new() }
    }

    /// Keeps a game as today's game `id`.
    pub fn insert(&mut self, id: u64, game: &GameResult) {
        let (place, seats) = (id as usize, game.seats.len());
        if place >= self.games.len() {
            self.games.resize(place + 1, None);
            self.seats.resize((place + 1) * seats, SeatResult::default());
        }
        let GameResult { id, trace, measure, capped, .. } = *game;
        self.games[place] = Some(StoredGame { id, trace, measure, capped });
        self.seats[place * seats..][..seats].copy_from_slice(&game.seats);
    }

    /// The games of a deal, if it has them all.
    pub fn deal(&self, deal: u32) -> Option<Vec<GameResult>> {
        let first = deal as usize * self.games_per_deal;
        let game = |place: usize| {
            let StoredGame { id, trace, measure, capped } = (*self.games.get(place)?)?;
            let seats = self.seats.len() / self.games.len();
            let seats = self.seats[place * seats..][..seats].into();
            let deal = Some(deal);
            Some(GameResult { id, deal, seats, measure, capped, trace, ..GameResult::default() })
        };
        (first..first + self.games_per_deal).map(game).collect()
    }

    /// The numbers of the deals that have all their games.
    pub fn numbers(&self) -> impl Iterator<Item = u32> + Clone {
        let deals = self.games.chunks_exact(self.games_per_deal).zip(0..);
        deals.filter(|(games, _)| games.iter().all(Option::is_some)).map(|(_, deal)| deal)
    }

    pub fn deals(&self) -> impl Iterator<Item = Vec<GameResult>> + Clone {
        self.numbers().filter_map(|deal| self.deal(deal))
    }

    /// How many games its whole deals have.
    pub fn count(&self) -> u64 {
        (self.numbers().count() * self.games_per_deal) as u64
    }
}
