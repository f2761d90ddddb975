//! What a tolerance or a pair of bounds means in a game, for a test and in words.

use crate::base::error::Result;
use crate::base::format::{short, signed};
use crate::config::{MOST_ELO, Margin, MarginSize};
use crate::stats::sequential::Tolerance;

const USUAL_ELO: f64 = 20.0;
const USUAL_PERCENT: f64 = 5.0;

impl Margin {
    /// The Elo that fails and the Elo that passes.
    pub fn hypotheses(&self) -> Result<[f64; 2]> {
        match self.size {
            MarginSize::Bounds(bounds) => Ok(bounds),
            _ => Ok([-self.elo()?, 0.0]),
        }
    }

    /// The tolerance of a two-seat game.
    pub fn elo(&self) -> Result<f64> {
        Err(self.place.error(match self.size {
            MarginSize::Usual => return Ok(USUAL_ELO),
            MarginSize::Amount(elo) if elo <= MOST_ELO => return Ok(elo),
            MarginSize::Bounds(_) => {
                "`bounds` needs two agents that play each other; use `tolerance`"
            }
            _ => "with two seats `tolerance` is in Elo; use a number up to 1,000, such as 20",
        }))
    }

    /// The tolerance of a solo game.
    pub fn solo(&self, relative: bool) -> Result<Tolerance> {
        Err(self.place.error(match self.size {
            MarginSize::Usual => return Ok(Tolerance::Fraction(USUAL_PERCENT / 100.0)),
            MarginSize::Percent(percent) => return Ok(Tolerance::Fraction(percent / 100.0)),
            MarginSize::Amount(points) if !relative => return Ok(Tolerance::Points(points)),
            MarginSize::Amount(_) => {
                "`relative` scores are shares; give `tolerance` as one, such as 5%"
            }
            MarginSize::Bounds(_) => "`bounds` is in Elo, which a solo game lacks; use `tolerance`",
        }))
    }

    /// What a pass and a failure say of the candidate, up to the baseline's name.
    pub fn claims(&self) -> [String; 2] {
        let elo = |elo: f64| signed(elo, if elo.fract() == 0.0 { 0 } else { 2 });
        match self.size {
            MarginSize::Bounds([low, high]) => [
                format!("is better than {} Elo against", elo(low)),
                format!("falls short of {} Elo against", elo(high)),
            ],
            _ => ["is no weaker than".into(), "is weaker than".into()],
        }
    }

    pub fn describe(&self, solo: bool) -> String {
        let tolerance = match self.size {
            MarginSize::Bounds([low, high]) => return format!("bounds of {low} and {high} Elo"),
            MarginSize::Usual if solo => format!("{USUAL_PERCENT}%"),
            MarginSize::Usual => format!("{USUAL_ELO} Elo"),
            MarginSize::Percent(percent) => format!("{percent}%"),
            MarginSize::Amount(amount) => short(amount) + if solo { " in score" } else { " Elo" },
        };
        format!("a tolerance of {tolerance}")
    }
}
