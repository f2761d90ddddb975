//! The gain of the tuned values over the starting ones, as the final test measured it.

use serde::Serialize;

use super::{START, TUNED};
use crate::base::format::{decimals_for, plural, signed};
use crate::model::ValueKind;
use crate::report::Summary;
use crate::stats::Bound;

/// How much better the tuned agent is than the start. It is positive for a lower cost too.
#[derive(Debug, Default, Serialize)]
pub struct Gain {
    /// Whether the whole 95% interval is above 0.
    pub improved: bool,
    /// None after a clean sweep, which gives only `low` or `high`.
    pub difference: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub unit: &'static str,
    pub test_games: u64,
}

impl Gain {
    pub fn of(test: &Summary) -> Self {
        let objective = test.objective();
        let unit = match objective.worth() {
            ValueKind::Wins => "Elo",
            ValueKind::Share => "in the mean share of the best score",
            ValueKind::Score => "in mean score",
        };
        let mut gain = Self { unit, test_games: test.games, ..Self::default() };
        if let Some(pair) = test.pairs.first()
            && let Some(lead) = pair.lead(objective.sign())
        {
            let lead = if pair.a == TUNED { lead } else { lead.reversed() };
            gain.difference = Some(lead.lead);
            gain.low = lead.interval.map(|interval| interval.low);
            gain.high = lead.interval.map(|interval| interval.high);
        }
        gain.add_bound(test);
        gain.improved = gain.low.is_some_and(|low| low > 0.0);
        gain
    }

    fn add_bound(&mut self, test: &Summary) {
        let Some((tuned, start)) = test.standing(TUNED).zip(test.standing(START)) else { return };
        let lead = tuned.elo.zip(start.elo).map(|(tuned, start)| tuned - start);
        match (tuned.bound, start.bound) {
            (Some(Bound::Lower), _) | (_, Some(Bound::Upper)) => self.low = lead,
            (Some(Bound::Upper), _) | (_, Some(Bound::Lower)) => self.high = lead,
            (None, None) => {}
        }
    }

    pub fn sentence(&self) -> String {
        let verdict = if self.improved {
            "The tuned values beat the start"
        } else if self.high.is_some_and(|high| high < 0.0) {
            "There is no gain: the tuned values are worse than the start"
        } else {
            "No gain was shown over the start"
        };
        format!(
            "{verdict}: {} in {} on fresh deals.",
            self.estimate(),
            plural(self.test_games, "game")
        )
    }

    fn estimate(&self) -> String {
        let unit = self.unit;
        match (self.difference, self.low, self.high) {
            (Some(difference), Some(low), Some(high)) => {
                let [difference, low, high] =
                    [difference, low, high].map(|value| signed(value, decimals_for(high - low)));
                format!("{difference} {unit} (95% interval {low} to {high})")
            }
            (_, Some(low), _) => format!("more than {} {unit}", signed(low, 0)),
            (_, _, Some(high)) => format!("less than {} {unit}", signed(high, 0)),
            _ => "no estimate".into(),
        }
    }
}
