//! Points: who finished ahead of whom in a game.

use std::borrow::Borrow;
use std::cmp::Ordering;

use super::{AgentId, BySeat, End, GameResult, Measure, SeatResult};

pub const WIN: f64 = 1.0;
pub const DRAW: f64 = 0.5;
pub const LOSS: f64 = 0.0;

/// The points of the first of two scores, where the higher wins.
#[inline]
pub fn points([own, other]: [f64; 2]) -> f64 {
    points_for(compare(own, other))
}

/// Neither this nor [`points_for`] has a branch, since the processor can't guess who won.
#[inline]
fn compare(own: f64, other: f64) -> Ordering {
    (own > other).cmp(&(own < other))
}

#[inline]
fn points_for(outcome: Ordering) -> f64 {
    static POINTS: [f64; 3] = [LOSS, DRAW, WIN];
    POINTS[(outcome as isize + 1) as usize]
}

/// Whether a score is one that [`points`] gives.
#[inline]
pub fn is_points(score: f64) -> bool {
    (score == WIN) | (score == DRAW) | (score == LOSS)
}

impl GameResult {
    /// A game of one or two seats from a file that gives only the first seat's
    /// [`value`](Self::value). A forfeit is then the fault of each seat that didn't win.
    pub fn stated(agents: impl IntoIterator<Item = AgentId>, value: f64, end: End) -> Self {
        let scores = agents.into_iter().zip([value, WIN - value]);
        let mut seats: BySeat<_> =
            scores.map(|(agent, score)| SeatResult { agent, score, fault: None }).collect();
        let is_solo = seats.len() == 1;
        if let End::Forfeit(cause) = end {
            for seat in seats.iter_mut().filter(|seat| is_solo || seat.score < WIN) {
                seat.fault = Some(cause);
            }
        }
        let measure = if is_solo { Measure::Score } else { Measure::Order };
        Self { seats, measure, capped: end == End::Cap, ..Self::default() }
    }

    /// One seat's points against another.
    #[inline]
    pub fn points_between(&self, seat: usize, other: usize) -> f64 {
        points_for(self.outcome_between(seat, other))
    }

    /// Greater if `seat` finished ahead of `other`. A fault loses, and an unfinished game is a draw.
    #[inline]
    pub fn outcome_between(&self, seat: usize, other: usize) -> Ordering {
        let own = self.seats[seat];
        let other = self.seats[other];
        match (own.fault, other.fault, self.measure) {
            (Some(_), Some(_), _) => Ordering::Equal,
            (Some(_), None, _) => Ordering::Less,
            (None, Some(_), _) => Ordering::Greater,
            (None, None, Measure::Score | Measure::Cost) if self.capped => Ordering::Equal,
            (None, None, Measure::Cost) => compare(other.score, own.score),
            (None, None, _) => compare(own.score, other.score),
        }
    }

    /// A solo score, or else a seat's mean points against the other seats.
    #[inline(always)]
    pub fn value(&self, seat: usize) -> f64 {
        match self.seats.len() {
            1 => self.seats[seat].score,
            2 => self.points_between(seat, 1 - seat),
            _ => self.mean_points(seat),
        }
    }

    fn mean_points(&self, seat: usize) -> f64 {
        let others = (0..self.seats.len()).filter(|&other| other != seat);
        mean(others.map(|other| self.points_between(seat, other)))
    }

    /// The [`value`](Self::value) of an agent's seat; NaN if it has none.
    pub fn value_of(&self, agent: AgentId) -> f64 {
        self.seat_of(agent).map_or(f64::NAN, |seat| self.value(seat))
    }

    /// An agent's mean points against another, over all their seats; NaN if they didn't meet.
    pub fn points_against(&self, agent: AgentId, other: AgentId) -> f64 {
        let pairs = self
            .seats_of(agent)
            .flat_map(|own| self.seats_of(other).map(move |rival| self.points_between(own, rival)));
        mean(pairs)
    }

    /// A seat's own score, or its points where only the order of the seats is known.
    pub fn score(&self, seat: usize) -> f64 {
        if self.measure == Measure::Order { self.value(seat) } else { self.seats[seat].score }
    }

    /// How the game ended for one seat.
    pub fn end_of(&self, seat: usize) -> End {
        match self.seats[seat].fault {
            Some(cause) => End::Forfeit(cause),
            None if self.capped && !self.is_forfeit() => End::Cap,
            None => End::Over,
        }
    }

    pub fn seats_of(&self, agent: AgentId) -> impl Iterator<Item = usize> + Clone {
        (0..self.seats.len()).filter(move |&seat| self.seats[seat].agent == agent)
    }
}

/// NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = impl Borrow<f64>>) -> f64 {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().map(|value| *value.borrow()).fold((0.0, 0.0), add);
    sum / count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Cause;

    fn game(scores: &[f64], faulty: &[usize]) -> GameResult {
        let seats = scores.iter().enumerate().map(|(seat, &score)| SeatResult {
            agent: seat as AgentId,
            score,
            fault: faulty.contains(&seat).then_some(Cause::Crash),
        });
        GameResult { seats: seats.collect(), ..GameResult::default() }
    }

    fn values(game: &GameResult) -> Vec<f64> {
        game.agents().map(|agent| game.value_of(agent)).collect()
    }

    #[test]
    fn a_seat_is_worth_the_share_of_the_others_that_it_finished_ahead_of() {
        assert_eq!(values(&game(&[12.0], &[])), [12.0]);
        assert_eq!(values(&game(&[12.0, 7.0], &[])), [WIN, LOSS]);
        assert_eq!(values(&game(&[3.0, 9.0, 3.0], &[])), [0.25, WIN, 0.25]);
        let costs = GameResult { measure: Measure::Cost, ..game(&[12.0, 7.0], &[]) };
        assert_eq!(values(&costs), [LOSS, WIN]);
    }

    #[test]
    fn a_fault_loses_whatever_the_scores_and_a_capped_game_is_a_draw() {
        assert_eq!(values(&game(&[12.0, 7.0], &[0])), [LOSS, WIN]);
        assert_eq!(values(&game(&[12.0, 7.0], &[0, 1])), [DRAW, DRAW]);
        assert_eq!(values(&GameResult { capped: true, ..game(&[12.0, 7.0], &[]) }), [DRAW, DRAW]);
    }

    #[test]
    fn a_stated_result_keeps_its_value_and_its_end() {
        for value in [WIN, DRAW, LOSS] {
            for end in [End::Over, End::Cap, End::Forfeit(Cause::Timeout)] {
                let game = GameResult::stated([4, 2], value, end);
                assert_eq!((game.value_of(4), game.end()), (value, end));
            }
        }
    }
}
