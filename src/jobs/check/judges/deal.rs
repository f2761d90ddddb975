//! What a comparison keeps of a deal. Scores stay as they were recorded, since the price of a
//! failure depends on games that may come later.

use smallvec::{SmallVec, smallvec};

use super::{BASELINE, CANDIDATE};
use crate::model::scoring::mean;
use crate::model::{AgentId, End, Fingerprint, GameResult, Objective, Prices};

/// One agent's points or scores on a deal, each with how its game ended for it.
#[derive(Clone, Default)]
pub struct Scores(SmallVec<[(f64, End); 1]>);

/// An agent's mean value on a deal.
#[derive(Clone, Copy)]
pub struct DealMean {
    pub value: f64,
    /// The mean size of its values, won or lost.
    pub size: f64,
}

impl Scores {
    pub fn of<'a>(
        games: impl IntoIterator<Item = &'a GameResult>,
        agent: AgentId,
        objective: Objective,
    ) -> Self {
        let of_game = |game: &'a GameResult| {
            game.seats_of(agent).map(move |side| {
                let score =
                    if objective.is_by_wins() { game.value(side) } else { game.score(side) };
                (score, game.end_of(side))
            })
        };
        Self(games.into_iter().flat_map(of_game).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_forfeit(&self) -> bool {
        self.0.iter().any(|(_, end)| matches!(end, End::Forfeit(_)))
    }

    /// Whether every game was played to its end.
    pub fn are_final(&self) -> bool {
        self.0.iter().all(|&(_, end)| end == End::Over)
    }

    /// Whether a game counts as other than what it scored, or was forfeited.
    pub fn has_failure(&self, prices: &Prices) -> bool {
        self.has_forfeit() || prices.caps_hide_losses() && !self.are_final()
    }

    /// Shares are in percent. NaN if no game shows the price of a failure.
    pub fn mean(&self, deal: Option<u32>, prices: &Prices) -> DealMean {
        let objective = prices.objective();
        let values = self.0.iter().map(|&(score, end)| match objective {
            _ if objective.is_by_wins() => score,
            _ if objective.is_by_share() => 100.0 * prices.value_of_score(deal, score, end),
            _ => prices.value_of_score(deal, score, end),
        });
        DealMean { value: mean(values.clone()), size: mean(values.map(f64::abs)) }
    }
}

#[derive(Clone)]
pub struct Deal {
    pub number: Option<u32>,
    pub games: u32,
    /// 1, unless the seats were uneven.
    pub weight: f64,
    pub fingerprint: Option<Fingerprint>,
    /// The candidate's and the baseline's. Where the two share no deal, one of them is empty.
    pub scores: [Scores; 2],
}

impl Deal {
    /// The games of the candidate and the baseline on one deal, alone or against each other.
    pub fn head_to_head<'a>(
        games: impl Iterator<Item = &'a GameResult> + Clone,
        objective: Objective,
    ) -> Self {
        let scores = if objective.is_by_wins() {
            let points = mean(games.clone().map(|game| game.points_against(CANDIDATE, BASELINE)));
            [(CANDIDATE, points), (BASELINE, 1.0 - points)].map(|(role, points)| {
                let fault =
                    games.clone().flat_map(GameResult::faults).find(|fault| fault.0 == role);
                Scores(smallvec![(points, fault.map_or(End::Over, |fault| End::Forfeit(fault.1)))])
            })
        } else {
            [CANDIDATE, BASELINE].map(|role| Scores::of(games.clone(), role, objective))
        };
        Self {
            number: games.clone().next().and_then(|game| game.deal),
            games: games.clone().count() as u32,
            weight: 1.0,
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
                Scores::of(today, CANDIDATE, objective),
                Scores::of(stored, CANDIDATE, objective),
            ],
        }
    }

    pub fn means(&self, prices: &Prices) -> [DealMean; 2] {
        self.scores.each_ref().map(|scores| scores.mean(self.number, prices))
    }
}

/// Tells the candidate's games on a deal from those on another, whatever their order.
pub fn fingerprint<'a>(games: impl IntoIterator<Item = &'a GameResult>) -> Option<Fingerprint> {
    let of_game = |game: &GameResult| {
        let side = game.seat_of(CANDIDATE).unwrap_or(game.seats.len());
        Some(Fingerprint::of(game)?.for_side(side))
    };
    games.into_iter().map(of_game).reduce(Fingerprint::join).flatten()
}
