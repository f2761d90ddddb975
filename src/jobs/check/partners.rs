//! Detecting that a check's two agents sat in seats that share every score. Any candidate would pass.

use super::judges::{BASELINE, CANDIDATE};
use crate::model::GameResult;

#[derive(Clone, Default)]
pub struct Partners {
    /// The pairs of seats that have scored alike in every game. None before the first game.
    pairs: Option<Vec<PossiblePartners>>,
}

#[derive(Clone)]
struct PossiblePartners {
    seats: [usize; 2],
    first_score: f64,
    /// A score that never varies is that of a draw.
    has_varied: bool,
    has_held_both: bool,
}

impl Partners {
    /// For a game whose teams are known, so that nothing need be guessed.
    pub fn none() -> Self {
        Self { pairs: Some(Vec::new()) }
    }

    pub fn see(&mut self, game: &GameResult) {
        if game.is_forfeit() {
            return;
        }
        let pairs = self.pairs.get_or_insert_with(|| {
            let all = (0..game.seats.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
            Vec::from_iter(all.map(|seats| PossiblePartners {
                seats,
                first_score: game.score(seats[0]),
                has_varied: false,
                has_held_both: false,
            }))
        });
        pairs.retain(|&PossiblePartners { seats: [one, other], .. }| {
            one < game.seats.len() && game.score(one) == game.score(other)
        });
        for pair in pairs {
            let agents = pair.seats.map(|seat| game.seats[seat].agent);
            pair.has_varied |= game.score(pair.seats[0]) != pair.first_score;
            pair.has_held_both |= agents.contains(&CANDIDATE) && agents.contains(&BASELINE);
        }
    }

    pub fn are_suspected(&self) -> bool {
        self.pairs.iter().flatten().any(|pair| pair.has_varied && pair.has_held_both)
    }
}
