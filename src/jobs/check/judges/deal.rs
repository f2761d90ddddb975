//! One deal's raw scores in a comparison. Forfeits get their scores later, since those depend on
//! the other games.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{BASELINE, CANDIDATE};
use crate::model::scoring::mean;
use crate::model::{AgentId, End, Fingerprint, GameResult, Objective, Prices};

/// One agent's points or scores on a deal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DealScores(SmallVec<[RecordedScore; 1]>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct RecordedScore {
    value: f64,
    /// How its game ended for the agent.
    end: End,
    /// Against the deal's other games.
    weight: f32,
}

/// An agent's mean value on a deal.
#[derive(Clone, Copy)]
pub struct DealMean {
    pub value: f64,
    /// The mean size of its values, won or lost.
    pub size: f64,
}

impl DealScores {
    pub fn of<'a>(
        games: impl IntoIterator<Item = &'a GameResult>,
        agent: AgentId,
        objective: Objective,
    ) -> Self {
        Self::weighted(games.into_iter().map(|game| (1.0, game)), agent, objective)
    }

    fn weighted<'a>(
        games: impl Iterator<Item = (f64, &'a GameResult)>,
        agent: AgentId,
        objective: Objective,
    ) -> Self {
        let of_game = |(weight, game): (f64, &'a GameResult)| {
            game.seats_of(agent).map(move |side| {
                let value =
                    if objective.is_by_wins() { game.value(side) } else { game.score(side) };
                RecordedScore { value, end: game.end_of(side), weight: weight as f32 }
            })
        };
        Self(games.flat_map(of_game).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_forfeit(&self) -> bool {
        self.0.iter().any(|score| matches!(score.end, End::Forfeit(_)))
    }

    /// Whether every game was played to its end.
    pub fn are_final(&self) -> bool {
        self.0.iter().all(|score| score.end == End::Over)
    }

    /// Whether a game counts as other than what it scored, or was forfeited.
    pub fn has_failure(&self, prices: &Prices) -> bool {
        self.has_forfeit() || prices.caps_hide_losses() && !self.are_final()
    }

    /// Shares are in percent. NaN if no game shows the price of a failure.
    pub fn mean(&self, deal: Option<u32>, prices: &Prices) -> DealMean {
        let objective = prices.objective();
        let values = self.0.iter().map(|&RecordedScore { value, end, weight }| {
            let value = match objective {
                _ if objective.is_by_wins() => value,
                _ if objective.is_by_share() => 100.0 * prices.value_of_score(deal, value, end),
                _ => prices.value_of_score(deal, value, end),
            };
            (f64::from(weight), value)
        });
        let sizes = values.clone().map(|(weight, value)| (weight, value.abs()));
        DealMean { value: weighted_mean(values), size: weighted_mean(sizes) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ComparedDeal {
    pub number: Option<u32>,
    pub games: u32,
    /// 1, unless the seats were uneven.
    pub weight: f64,
    pub fingerprint: Option<Fingerprint>,
    /// The candidate's and the baseline's. Where the two share no deal, one of them is empty.
    pub scores: [DealScores; 2],
}

impl ComparedDeal {
    /// The games of the candidate and the baseline on one deal, alone or against each other.
    pub fn head_to_head<'a>(
        games: impl Iterator<Item = &'a GameResult> + Clone,
        objective: Objective,
    ) -> Self {
        Self::weighted(games.map(|game| (1.0, game)), objective)
    }

    /// The same, with each game after the weight that takes the seats' advantage out.
    pub fn weighted<'a>(
        weighted: impl Iterator<Item = (f64, &'a GameResult)> + Clone,
        objective: Objective,
    ) -> Self {
        let games = weighted.clone().map(|(_, game)| game);
        let scores = if objective.is_by_wins() {
            let points = |(weight, game): (f64, &GameResult)| {
                (weight, game.points_against(CANDIDATE, BASELINE))
            };
            let points = weighted_mean(weighted.clone().map(points));
            [(CANDIDATE, points), (BASELINE, 1.0 - points)].map(|(role, value)| {
                let fault =
                    games.clone().flat_map(GameResult::faults).find(|fault| fault.0 == role);
                let end = fault.map_or(End::Over, |fault| End::Forfeit(fault.1));
                DealScores(smallvec![RecordedScore { value, end, weight: 1.0 }])
            })
        } else {
            [CANDIDATE, BASELINE]
                .map(|role| DealScores::weighted(weighted.clone(), role, objective))
        };
        Self {
            number: games.clone().next().and_then(|game| game.deal),
            games: games.clone().count() as u32,
            weight: mean(weighted.map(|(weight, _)| weight)),
            fingerprint: fingerprint(games),
            scores,
        }
    }

    /// The candidate's games on one deal, beside those that a stored run has for it.
    pub fn against_stored<'a>(
        today: impl Iterator<Item = &'a GameResult> + Clone,
        stored: &[GameResult],
        objective: Objective,
    ) -> Self {
        let then = fingerprint(stored).map(|then| then.for_side(1));
        Self {
            number: stored[0].deal,
            games: stored.len() as u32,
            weight: 1.0,
            fingerprint: Fingerprint::join(fingerprint(today.clone()), then),
            scores: [
                DealScores::of(today, CANDIDATE, objective),
                DealScores::of(stored, CANDIDATE, objective),
            ],
        }
    }

    pub fn means(&self, prices: &Prices) -> [DealMean; 2] {
        self.scores.each_ref().map(|scores| scores.mean(self.number, prices))
    }
}

/// The weighted mean of `(weight, value)` pairs. NaN if there are none.
pub fn weighted_mean(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let add = |(sum, total), (weight, value): (f64, f64)| (sum + weight * value, total + weight);
    let (sum, total) = values.fold((0.0, 0.0), add);
    sum / total
}

/// A hash of the candidate's games on this deal, whatever their order.
pub fn fingerprint<'a>(games: impl IntoIterator<Item = &'a GameResult>) -> Option<Fingerprint> {
    let of_game = |game: &GameResult| {
        let side = game.seat_of(CANDIDATE).unwrap_or(game.seats.len());
        Some(Fingerprint::of(game)?.for_side(side))
    };
    games.into_iter().map(of_game).reduce(Fingerprint::join).flatten()
}
