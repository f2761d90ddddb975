//! How much weaker is too weak, as users write it.

use topseed_games::OptionValue;

use crate::base::error::Result;
use crate::base::format::{short, signed};
use crate::config::Place;
use crate::stats::sequential::Tolerance;

const MOST_ELO: f64 = 1000.0;
const USUAL_ELO: f64 = 20.0;
const USUAL_PERCENT: f64 = 5.0;

/// A tolerance or a pair of bounds. What it means depends on the game, which is known later.
#[derive(Clone, Debug, Default)]
pub struct Margin {
    size: Size,
    place: Place,
}

#[derive(Clone, Copy, Debug, Default)]
enum Size {
    #[default]
    Usual,
    Amount(f64),
    Percent(f64),
    Bounds([f64; 2]),
}

impl Margin {
    pub fn tolerance(text: &str, place: Place) -> Result<Self> {
        let positive = |text: &str| f64::read(text.trim()).filter(|&number| number > 0.0);
        let size = match text.trim().strip_suffix('%') {
            Some(percent) => {
                positive(percent).filter(|&percent| percent < 100.0).map(Size::Percent)
            }
            None => positive(text).map(Size::Amount),
        };
        let fix = "use Elo or points above 0, such as 20, or a share below 100%, such as 5%";
        let size =
            size.ok_or_else(|| place.error(format!("`tolerance` can't be `{text}`; {fix}")))?;
        Ok(Self { size, place })
    }

    pub fn bounds(text: &str, place: Place) -> Result<Self> {
        let elo = |text: &str| f64::read(text.trim()).filter(|elo| elo.abs() <= MOST_ELO);
        match text.split_once(',').and_then(|(low, high)| elo(low).zip(elo(high))) {
            Some((low, high)) if low < high => Ok(Self { size: Size::Bounds([low, high]), place }),
            _ => Err(place.error(format!(
                "`bounds` can't be `{text}`; use two Elo differences within 1,000, the lower first, such as 0,5"
            ))),
        }
    }

    /// This margin if a user gave it, or else `other`.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if matches!(self.size, Size::Usual) { other } else { self }
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The Elo that fails and the Elo that passes.
    pub fn hypotheses(&self) -> Result<[f64; 2]> {
        match self.size {
            Size::Bounds(bounds) => Ok(bounds),
            _ => Ok([-self.elo()?, 0.0]),
        }
    }

    /// The tolerance of a two-seat game.
    pub fn elo(&self) -> Result<f64> {
        Err(self.place.error(match self.size {
            Size::Usual => return Ok(USUAL_ELO),
            Size::Amount(elo) if elo <= MOST_ELO => return Ok(elo),
            Size::Bounds(_) => "`bounds` needs two agents that play each other; use `tolerance`",
            _ => "with two seats `tolerance` is in Elo; use a number up to 1,000, such as 20",
        }))
    }

    /// The tolerance of a solo game.
    pub fn solo(&self, relative: bool) -> Result<Tolerance> {
        Err(self.place.error(match self.size {
            Size::Usual => return Ok(Tolerance::Fraction(USUAL_PERCENT / 100.0)),
            Size::Percent(percent) => return Ok(Tolerance::Fraction(percent / 100.0)),
            Size::Amount(points) if !relative => return Ok(Tolerance::Points(points)),
            Size::Amount(_) => "`relative` scores are shares; give `tolerance` as one, such as 5%",
            Size::Bounds(_) => "`bounds` is in Elo, which a solo game lacks; use `tolerance`",
        }))
    }

    /// What a pass and a failure say of the candidate, up to the baseline's name.
    pub fn claims(&self) -> [String; 2] {
        let elo = |elo: f64| signed(elo, if elo.fract() == 0.0 { 0 } else { 2 });
        match self.size {
            Size::Bounds([low, high]) => [
                format!("is better than {} Elo against", elo(low)),
                format!("falls short of {} Elo against", elo(high)),
            ],
            _ => ["is no weaker than".into(), "is weaker than".into()],
        }
    }

    pub fn describe(&self, solo: bool) -> String {
        let tolerance = match self.size {
            Size::Bounds([low, high]) => return format!("bounds of {low} and {high} Elo"),
            Size::Usual if solo => format!("{USUAL_PERCENT}%"),
            Size::Usual => format!("{USUAL_ELO} Elo"),
            Size::Percent(percent) => format!("{percent}%"),
            Size::Amount(amount) => short(amount) + if solo { " in score" } else { " Elo" },
        };
        format!("a tolerance of {tolerance}")
    }
}
