//! Results from the numbers that a file gives for each seat.

use crate::model::{GameResult, Measure, SeatResult};

impl GameResult {
    /// A game whose agents are still to be filled in.
    pub(super) fn scored(scores: impl IntoIterator<Item = f64>, measure: Measure) -> Self {
        let seats = scores.into_iter().map(|score| SeatResult { score, ..SeatResult::default() });
        Self { seats: seats.collect(), measure, ..Self::default() }
    }

    /// Takes a game's raw scores in place of its order, unless they would change that order.
    pub(super) fn keep_scores(&mut self, scores: &[f64], measure: Measure) {
        if scores.len() != self.seats.len() {
            return;
        }
        let mut scored = Self { measure, ..self.clone() };
        for (seat, &score) in scored.seats.iter_mut().zip(scores) {
            seat.score = score;
        }
        if (0..scores.len()).all(|seat| scored.value(seat) == self.value(seat)) {
            *self = scored;
        }
    }
}
