//! What a result is worth: points, shares and the charge for a forfeit.
//!
//! The standings, the gate, the importer and the arenas all ask here, so they can't disagree.

use std::collections::BTreeMap;

use super::{AgentId, BySeat, End, GameResult, Measure, Scoring, SeatResult};

pub const WIN: f64 = 1.0;
pub const DRAW: f64 = 0.5;
pub const LOSS: f64 = 0.0;

/// The points of the first of two scores, where the higher wins. It has no branch, since the
/// processor can't guess who won.
#[inline]
pub fn points([own, other]: [f64; 2]) -> f64 {
    [LOSS, DRAW, WIN][1 + usize::from(own > other) - usize::from(own < other)]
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

    /// One seat's points against another. A fault loses, and an unfinished game is a draw.
    #[inline]
    pub fn points_between(&self, seat: usize, other: usize) -> f64 {
        let own = self.seats[seat];
        let other = self.seats[other];
        match (own.fault, other.fault, self.measure) {
            (Some(_), Some(_), _) => DRAW,
            (Some(_), None, _) => LOSS,
            (None, Some(_), _) => WIN,
            (None, None, Measure::Score | Measure::Cost) if self.capped => DRAW,
            (None, None, Measure::Cost) => points([other.score, own.score]),
            (None, None, _) => points([own.score, other.score]),
        }
    }

    /// A solo score, or else a seat's mean points against the other seats.
    #[inline]
    pub fn value(&self, seat: usize) -> f64 {
        match self.seats.len() {
            1 => self.seats[seat].score,
            2 => self.points_between(seat, 1 - seat),
            seats => {
                let others = (0..seats).filter(|&other| other != seat);
                let total: f64 = others.map(|other| self.points_between(seat, other)).sum();
                total / (seats - 1) as f64
            }
        }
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
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl Scoring {
    /// 1 where more is better, as it always is of a share; else -1.
    pub fn sign(self) -> f64 {
        if self.lower_is_better && !self.relative { -1.0 } else { 1.0 }
    }

    /// The worst of some scores; 0 if there are none.
    pub fn worst(self, scores: impl Iterator<Item = f64>) -> f64 {
        scores.reduce(if self.lower_is_better { f64::max } else { f64::min }).unwrap_or(0.0)
    }

    /// What a game that was forfeited at `score` counts as. Giving up must never pay. So where
    /// playing on runs up costs or negative scores, it is charged the [`worst`](Self::worst) of any
    /// game; as in contests, it earns no share.
    pub fn forfeit(self, score: f64, worst: f64) -> f64 {
        if self.relative {
            0.0
        } else if self.lower_is_better || worst < 0.0 {
            worst
        } else {
            score
        }
    }

    /// By game and seat, what each score counts as among these games, with more being better.
    pub fn gains(self, games: &[GameResult]) -> Vec<BySeat<f64>> {
        let is_forfeit =
            |seat: &SeatResult| seat.fault.is_some() || Some(seat.score) == self.failure_score;
        let worst = self.worst(games.iter().flat_map(|game| &game.seats).map(|seat| seat.score));
        let mut best_by_deal = BTreeMap::new();
        for game in games.iter().filter(|game| !is_forfeit(&game.seats[0])) {
            let best = best_by_deal.entry(game.deal).or_insert(game.seats[0].score);
            *best = self.best(*best, game.seats[0].score);
        }
        let gain = |game: &GameResult, seat: &SeatResult| match (is_forfeit(seat), game.is_solo()) {
            (true, true) => self.forfeit(seat.score, worst),
            (true, false) => worst,
            (false, _) if self.relative => self.share(seat.score, best_by_deal[&game.deal]),
            (false, _) => seat.score,
        };
        let gains = |game: &GameResult| {
            game.seats.iter().map(|seat| self.sign() * gain(game, seat)).collect()
        };
        games.iter().map(gains).collect()
    }

    /// The better of two scores on a deal. One that is not positive is no yardstick for shares.
    pub fn best(self, one: f64, other: f64) -> f64 {
        if self.lower_is_better && one > 0.0 && other > 0.0 {
            one.min(other)
        } else {
            one.max(other)
        }
    }

    /// A score as a share of the [`best`](Self::best) on its deal. As in the contests that rank
    /// this way, a score that is not positive earns nothing.
    pub fn share(self, score: f64, best: f64) -> f64 {
        match self.lower_is_better {
            _ if score <= 0.0 => 0.0,
            true => best / score,
            false => score / best,
        }
    }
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

    #[test]
    fn a_cost_of_nothing_earns_no_share_and_takes_none_from_others() {
        let costs = Scoring { lower_is_better: true, relative: true, ..Scoring::default() };
        let best = [0.0, 8.0, 2.0].into_iter().reduce(|a, b| costs.best(a, b)).unwrap();
        assert_eq!([0.0, 8.0, 2.0].map(|cost| costs.share(cost, best)), [0.0, 0.25, 1.0]);
    }
}
