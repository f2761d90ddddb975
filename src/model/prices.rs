//! What a forfeit counts as (its *price*), so that failing never improves an agent's result.
//!
//! The price depends on the other games. If playing on can lose points or add to a cost, a forfeit
//! must count as the worst score of any game.

use rustc_hash::FxHashMap;

use super::objective::{Objective, ValueKind};
use super::result::{AgentId, End, GameResult};
use super::scoring::mean;
use crate::base::notice::ForfeitPrice;

/// The extremes of a set of games, which an [`Objective`] needs to value forfeits and relative
/// scores.
#[derive(Clone, Debug)]
pub struct Prices {
    objective: Objective,
    /// The worst score recorded, forfeits included, turned so that more is better.
    worst: f64,
    /// The best score that was not forfeited, turned likewise.
    best: f64,
    has_finished_game: bool,
    /// Whether some game got past a score of 0, even if it was then forfeited.
    has_progress: bool,
    /// For shares: each deal's best score.
    best_by_deal: FxHashMap<Option<u32>, f64>,
}

impl Prices {
    /// Before any game is seen.
    pub fn new(objective: Objective) -> Self {
        Self {
            objective,
            worst: f64::INFINITY,
            best: f64::NEG_INFINITY,
            has_finished_game: false,
            has_progress: false,
            best_by_deal: FxHashMap::default(),
        }
    }

    pub fn of<'a>(objective: Objective, games: impl IntoIterator<Item = &'a GameResult>) -> Self {
        let mut prices = Self::new(objective);
        games.into_iter().for_each(|game| prices.see(game));
        prices
    }

    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// Takes in a game. See all the games of a deal before valuing any of them.
    pub fn see(&mut self, game: &GameResult) {
        if !self.objective.is_by_wins() {
            for side in 0..game.seats.len() {
                self.see_score(game.deal, game.score(side), game.end_of(side));
            }
        }
    }

    /// Takes in one side's score.
    #[inline]
    pub fn see_score(&mut self, deal: Option<u32>, score: f64, end: End) {
        let sign = self.objective.score_sign();
        if score.is_finite() {
            self.worst = self.worst.min(sign * score);
        }
        let is_wrong = self.objective.is_failure(score);
        self.has_progress |= !is_wrong && sign * score > 0.0;
        if is_wrong || matches!(end, End::Forfeit(_)) {
            return;
        }
        self.best = self.best.max(sign * score);
        self.has_finished_game |= end == End::Over;
        let is_cut_cost = end == End::Cap && sign < 0.0;
        if self.objective.is_by_share() && self.objective.earns_share(score) && !is_cut_cost {
            let best = self.best_by_deal.entry(deal).or_insert(score);
            *best = sign * (sign * *best).max(sign * score);
        }
    }

    /// A side's points, score or share in a game that has been seen. NaN for a forfeit, if no game
    /// has a score that it could count as.
    pub fn value(&self, game: &GameResult, side: usize) -> f64 {
        match self.objective.worth() {
            ValueKind::Wins => game.value(side),
            _ => self.value_of_score(game.deal, game.score(side), game.end_of(side)),
        }
    }

    /// An agent's mean [`value`](Self::value) over all its sides in some games; NaN if it has none.
    pub fn mean<'a>(&self, games: impl IntoIterator<Item = &'a GameResult>, agent: AgentId) -> f64 {
        let values = |game: &'a GameResult| game.seats_of(agent).map(|side| self.value(game, side));
        mean(games.into_iter().flat_map(values))
    }

    /// The [`value`](Self::value) of a score that has been seen, by score or by share.
    #[inline]
    pub fn value_of_score(&self, deal: Option<u32>, score: f64, end: End) -> f64 {
        let is_wrong = self.objective.is_failure(score);
        let is_forfeit = is_wrong || matches!(end, End::Forfeit(_));
        let is_cut_short = end == End::Cap && self.caps_hide_losses();
        if self.objective.is_by_share() {
            return if is_forfeit || is_cut_short { 0.0 } else { self.share(deal, score) };
        }
        if !is_forfeit && !is_cut_short {
            return score;
        }
        let has_yardstick = self.best.is_finite();
        match self.keeps_score_so_far() {
            true if has_yardstick || self.has_progress => {
                if is_wrong {
                    0.0
                } else {
                    score
                }
            }
            false if has_yardstick => self.objective.score_sign() * self.worst,
            _ => f64::NAN,
        }
    }

    /// What a forfeit counts as.
    pub fn forfeit_price(&self) -> ForfeitPrice {
        match self.objective.worth() {
            ValueKind::Wins => ForfeitPrice::Loss,
            ValueKind::Share => ForfeitPrice::NoShare,
            ValueKind::Score if self.keeps_score_so_far() => ForfeitPrice::ScoreSoFar,
            ValueKind::Score if self.objective.is_by_cost() => ForfeitPrice::WorstCost,
            ValueKind::Score => ForfeitPrice::WorstScore,
        }
    }

    /// Whether a forfeit counts at its score so far, since playing on could only have added to it.
    /// Otherwise it counts as the worst score of any game.
    pub fn keeps_score_so_far(&self) -> bool {
        self.objective.is_solo() && self.worst >= 0.0
    }

    /// Whether a forfeit in a solo game counts as the worst score of any game, which is only a guess.
    pub fn are_solo_guesses(&self) -> bool {
        self.objective.is_solo() && !self.objective.is_by_share() && !self.keeps_score_so_far()
    }

    /// Whether a game that `max_moves` stopped counts like a forfeit, since playing on could only
    /// have cost more. It doesn't if every game is stopped.
    pub fn caps_hide_losses(&self) -> bool {
        self.has_finished_game && self.best <= 0.0 && self.worst < 0.0
    }

    fn share(&self, deal: Option<u32>, score: f64) -> f64 {
        match self.best_by_deal.get(&deal) {
            _ if !self.objective.earns_share(score) => 0.0,
            Some(&best) if best != score => score.min(best) / score.max(best),
            _ => 1.0,
        }
    }
}

impl Default for Prices {
    fn default() -> Self {
        Self::new(Objective::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cause, Scoring};

    const CRASH: End = End::Forfeit(Cause::Crash);
    const COSTS: Scoring = Scoring {
        lower_is_better: true,
        relative: false,
        failure_score: None,
        zero_is_real: false,
    };

    fn values<const N: usize>(scoring: Scoring, games: [(f64, End); N]) -> [f64; N] {
        let games = games.map(|(score, end)| GameResult::stated([0], score, end));
        let prices = Prices::of(Objective::new(1, None, scoring), &games);
        games.each_ref().map(|game| prices.value(game, 0))
    }

    #[test]
    fn a_game_that_is_cut_short_keeps_its_points_but_not_its_low_cost() {
        let games = [(9.0, End::Over), (2.0, CRASH), (3.0, End::Cap), (f64::NAN, End::Over)];
        assert_eq!(values(Scoring::default(), games), [9.0, 2.0, 3.0, 0.0]);
        assert_eq!(values(COSTS, games), [9.0; 4]);
        assert_eq!(values(Scoring::default(), games.map(|(score, end)| (-score, end))), [-9.0; 4]);
    }

    #[test]
    fn a_cap_that_stops_every_game_is_the_games_length() {
        assert_eq!(values(COSTS, [(9.0, End::Cap), (3.0, End::Cap)]), [9.0, 3.0]);
    }

    #[test]
    fn a_cost_of_nothing_earns_no_share_unless_it_is_real() {
        let games = [0.0, 8.0, 2.0].map(|cost| (cost, End::Over));
        let shares = Scoring { relative: true, ..COSTS };
        assert_eq!(values(shares, games), [0.0, 0.25, 1.0]);
        assert_eq!(values(Scoring { zero_is_real: true, ..shares }, games), [1.0, 0.0, 0.0]);
    }
}
