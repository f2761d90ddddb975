//! The objective of a ranking: wins, scores or relative scores, and whether higher is better.
//!
//! Standings, checks, leagues and tunings all ask one [`Objective`], so they can't disagree.
//! [`Prices`] applies it to a set of games.

use serde::{Deserialize, Serialize};

use super::{Cause, GameResult, Measure};
use crate::base::error::{Result, bail};

/// The fault of a solo game that ends at the failure score, or at no number at all.
pub const WRONG_ANSWER: Cause = Cause::Illegal;

/// What agents that play each other are ranked by.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum RankBy {
    /// Ratings, from who finished ahead of whom.
    #[default]
    Wins,
    /// The mean score.
    Score,
    /// The expected share of the points against the field's Nash equilibrium.
    Nash,
}

/// The user's settings about scores. [`Objective::new`] decides which of them apply.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scoring {
    pub lower_is_better: bool,
    /// Each solo score counts as a share of the best on its deal.
    pub relative: bool,
    /// The solo score that marks a wrong answer, which counts as a forfeit.
    pub failure_score: Option<f64>,
    /// Whether the user says that 0 and -1 are scores like any other.
    pub zero_is_real: bool,
}

impl Scoring {
    /// These settings, with unset ones taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            lower_is_better: self.lower_is_better || other.lower_is_better,
            relative: self.relative || other.relative,
            failure_score: self.failure_score.or(other.failure_score),
            zero_is_real: self.zero_is_real || other.zero_is_real,
        }
    }
}

/// What is compared in a game: points, scores or fractions of the best score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValueKind {
    /// Its points against the other sides, from 0 to 1.
    #[default]
    Wins,
    /// Its score, in the game's own units.
    Score,
    /// Its solo score as a share of the best on the deal, from 0 to 1.
    Share,
}

/// What a game is worth to each side. A side is a seat, or a team of seats that one agent takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Objective {
    sides: usize,
    worth: ValueKind,
    scoring: Scoring,
    /// Whether wins are summed up by Nash averaging, and not by ratings.
    is_by_nash: bool,
}

impl Default for Objective {
    fn default() -> Self {
        Self::new(2, None, Scoring::default())
    }
}

impl Objective {
    /// One side is always ranked by score. Several are ranked by wins, unless `rank_by` says otherwise.
    pub fn new(sides: usize, rank_by: Option<RankBy>, scoring: Scoring) -> Self {
        if sides == 1 {
            let worth = if scoring.relative { ValueKind::Share } else { ValueKind::Score };
            return Self { sides, worth, scoring, is_by_nash: false };
        }
        let worth = if rank_by == Some(RankBy::Score) { ValueKind::Score } else { ValueKind::Wins };
        let scoring = Scoring { lower_is_better: scoring.lower_is_better, ..Scoring::default() };
        Self { sides, worth, scoring, is_by_nash: rank_by == Some(RankBy::Nash) }
    }

    /// The sides of a game, or of the largest table.
    pub fn sides(self) -> usize {
        self.sides
    }

    pub fn worth(self) -> ValueKind {
        self.worth
    }

    /// The settings that apply.
    pub fn scoring(self) -> Scoring {
        self.scoring
    }

    pub fn is_solo(self) -> bool {
        self.sides == 1
    }

    pub fn is_by_wins(self) -> bool {
        self.worth == ValueKind::Wins
    }

    pub fn is_by_share(self) -> bool {
        self.worth == ValueKind::Share
    }

    pub fn rank_by(self) -> RankBy {
        match self.worth {
            ValueKind::Wins if self.is_by_nash => RankBy::Nash,
            ValueKind::Wins => RankBy::Wins,
            ValueKind::Score | ValueKind::Share => RankBy::Score,
        }
    }

    /// Whether a lower *value* is better. It never is of points or shares, even if scores are costs.
    pub fn is_by_cost(self) -> bool {
        self.worth == ValueKind::Score && self.scoring.lower_is_better
    }

    /// 1 where a higher value is better, and -1 where a lower one is.
    pub fn sign(self) -> f64 {
        if self.is_by_cost() { -1.0 } else { 1.0 }
    }

    /// The same for the game's own scores.
    pub fn score_sign(self) -> f64 {
        if self.scoring.lower_is_better { -1.0 } else { 1.0 }
    }

    /// How the scores of a played game say who won.
    pub fn measure(self) -> Measure {
        if self.scoring.lower_is_better && !self.is_solo() { Measure::Cost } else { Measure::Score }
    }

    /// Whether a solo score marks a wrong answer.
    #[inline]
    pub fn is_failure(self, score: f64) -> bool {
        !score.is_finite() || self.scoring.failure_score == Some(score)
    }

    /// Whether a score earns a share of the best. As in contests, it must be positive, or be a cost
    /// of 0 that the user says is real.
    pub fn earns_share(self, score: f64) -> bool {
        score > 0.0 || score == 0.0 && self.scoring.lower_is_better && self.scoring.zero_is_real
    }

    /// Makes a forfeit of a solo game that ended in a wrong answer.
    pub fn mark_failure(self, game: &mut GameResult) {
        if let [side] = &mut game.seats[..]
            && self.is_failure(side.score)
        {
            side.fault.get_or_insert(WRONG_ANSWER);
        }
    }

    /// Refuses a game that gives only who finished ahead, where scores are needed.
    pub fn check_readable(self, game: &GameResult) -> Result<()> {
        if game.measure == Measure::Shared {
            bail!(
                "these games are of `cross_play`, in which agents share their scores; check games of self-play"
            );
        }
        let has_points = game.seats.len() == 2 && !self.is_by_cost();
        if !self.is_solo() && !self.is_by_wins() && game.measure == Measure::Order && !has_points {
            bail!(
                "`rank_by` is `score`, but game {} gives only who finished ahead; rank by wins",
                game.id
            );
        }
        Ok(())
    }
}
