//! A result from the ranks and scores that a file gives for its seats.

use super::result::{Cause, GameResult, Measure, SeatResult};

impl GameResult {
    /// A game with a seat for each of these faults, whose agents and scores are still to come.
    pub fn with_faults(faults: impl IntoIterator<Item = Option<Cause>>, measure: Measure) -> Self {
        let seats = faults.into_iter().map(|fault| SeatResult { fault, ..SeatResult::default() });
        Self { seats: seats.collect(), measure, ..Self::default() }
    }

    /// Places the seats by `ranks`, lowest first, since a game may break ties by rules of its own.
    /// The `scores` are kept if they give the same order, or if agents are ranked `by_score`.
    /// Either list may be empty, and a seat with a fault may have NaN.
    #[inline]
    pub fn place(&mut self, ranks: &[f64], scores: &[f64], by_score: bool) {
        let is_whole = |numbers: &[f64]| {
            let mut seats = self.seats.iter().zip(numbers);
            numbers.len() == self.seats.len()
                && numbers.iter().any(|number| !number.is_nan())
                && seats.all(|(seat, number)| seat.fault.is_some() || !number.is_nan())
        };
        let has_ranks = is_whole(ranks);
        let scored = is_whole(scores).then(|| {
            let mut scored = self.clone();
            scored.seats.iter_mut().zip(scores).for_each(|(seat, &score)| seat.score = score);
            scored
        });
        self.measure = Measure::Order;
        for (seat, rank) in self.seats.iter_mut().zip(ranks).filter(|(_, rank)| !rank.is_nan()) {
            seat.score = -rank;
        }
        let agrees = |scored: &Self| (0..scores.len()).all(|at| scored.value(at) == self.value(at));
        if let Some(scored) = scored.filter(|scored| !has_ranks || by_score || agrees(scored)) {
            *self = scored;
        }
    }
}
