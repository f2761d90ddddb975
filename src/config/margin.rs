//! Parsing `tolerance` and `bounds`.

use topseed_games::OptionValue;

use super::Place;
use crate::base::error::Result;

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
    PercentBounds([f64; 2]),
}

impl Margin {
    pub fn tolerance(text: &str, place: Place) -> Result<Self> {
        let size = match text.trim().strip_suffix('%') {
            Some(percent) => {
                positive(percent).filter(|&percent| percent < 100.0).map(MarginSize::Percent)
            }
            None => positive(text).map(MarginSize::Amount),
        };
        let fix = "use Elo or points above 0, such as 20, or a percentage below 100%, such as 5%";
        let size =
            size.ok_or_else(|| place.error(format!("`tolerance` can't be `{text}`; {fix}")))?;
        Ok(Self { size, place })
    }

    pub fn bounds(text: &str, place: Place) -> Result<Self> {
        let fix = "use two differences, the lower first: Elo or points, such as 0,5, or percentages within 100%, such as 0%,2%";
        let size = bounds(text)
            .ok_or_else(|| place.error(format!("`bounds` can't be `{text}`; {fix}")))?;
        Ok(Self { size, place })
    }

    /// This margin if a user gave it, or else `other`.
    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if matches!(self.size, MarginSize::Usual) { other } else { self }
    }
}

fn positive(text: &str) -> Option<f64> {
    f64::read(text.trim()).filter(|&number| number > 0.0)
}

fn bounds(text: &str) -> Option<MarginSize> {
    let (low, high) = text.split_once(',')?;
    let in_percent = text.contains('%');
    let end = |text: &str| match text.trim().strip_suffix('%') {
        Some(percent) => f64::read(percent.trim()).filter(|percent| percent.abs() <= 100.0),
        // Zero is the same in either unit.
        None => f64::read(text.trim()).filter(|&number| !in_percent || number == 0.0),
    };
    let ends = [end(low)?, end(high)?];
    let size = if in_percent { MarginSize::PercentBounds } else { MarginSize::Bounds };
    (ends[0] < ends[1]).then(|| size(ends))
}
