//! How much weaker is too weak, as users write it.

use topseed_games::OptionValue;

use super::Place;
use crate::base::error::Result;

pub const MOST_ELO: f64 = 1000.0;

/// A tolerance or a pair of bounds. What it means depends on the game, which is known later.
#[derive(Clone, Debug, Default)]
pub struct Margin {
    pub size: MarginSize,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum MarginSize {
    #[default]
    Usual,
    Amount(f64),
    Percent(f64),
    Bounds([f64; 2]),
}

impl Margin {
    pub fn tolerance(text: &str, place: Place) -> Result<Self> {
        let size = match text.trim().strip_suffix('%') {
            Some(percent) => {
                positive(percent).filter(|&percent| percent < 100.0).map(MarginSize::Percent)
            }
            None => positive(text).map(MarginSize::Amount),
        };
        let fix = "use Elo or points above 0, such as 20, or a share below 100%, such as 5%";
        let size =
            size.ok_or_else(|| place.error(format!("`tolerance` can't be `{text}`; {fix}")))?;
        Ok(Self { size, place })
    }

    pub fn bounds(text: &str, place: Place) -> Result<Self> {
        match text.split_once(',').and_then(|(low, high)| elo(low).zip(elo(high))) {
            Some((low, high)) if low < high => Ok(Self { size: MarginSize::Bounds([low, high]), place }),
            _ => Err(place.error(format!(
                "`bounds` can't be `{text}`; use two Elo differences within 1,000, the lower first, such as 0,5"
            ))),
        }
    }

    /// This margin if a user gave it, or else `other`.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if matches!(self.size, MarginSize::Usual) { other } else { self }
    }
}

fn positive(text: &str) -> Option<f64> {
    f64::read(text.trim()).filter(|&number| number > 0.0)
}

fn elo(text: &str) -> Option<f64> {
    f64::read(text.trim()).filter(|elo| elo.abs() <= MOST_ELO)
}
