//! Means and ratings as text, the same in every table, sentence and chart.

use crate::base::format::{decimals_for, number, signed};
use crate::model::RankBy;
use crate::report::Summary;
use crate::stats::{Bound, Interval, Kind, Standing};

/// Formats a summary's means or ratings, all with as many digits as the narrowest interval
/// justifies.
#[derive(Clone, Copy)]
pub struct FigureFormat {
    pub kind: Kind,
    /// Whether the numbers are ratings, and not means.
    pub are_ratings: bool,
    /// Whether less is better.
    pub are_costs: bool,
    /// Whether they are Nash averages.
    pub are_nash: bool,
    are_shares: bool,
    decimals: usize,
}

impl FigureFormat {
    pub fn of(summary: &Summary) -> Self {
        let margins = summary.standings.iter().filter_map(|s| Some((s.high? - s.low?) / 2.0));
        let means = summary.standings.iter().filter_map(|standing| standing.mean);
        // Rounding alone gives a constant score a margin, far below its last digit.
        let noise = means.clone().fold(0.0, |most, mean| mean.abs().max(most)) * 1e-9;
        let margin = margins.filter(|&margin| margin > noise).reduce(f64::min);
        let fractions = means.filter(|mean| mean.fract() != 0.0).map(|mean| mean.abs() / 100.0);
        let scale = margin.or(fractions.reduce(f64::min)).unwrap_or(100.0);
        let decimals = decimals_for(match summary.rank_by {
            // A tenth of an Elo point matters only once the margin is a few points.
            RankBy::Wins => 4.0 * scale,
            RankBy::Nash => 100.0 * scale.min(0.05),
            RankBy::Score if summary.relative => 100.0 * scale.min(0.01),
            RankBy::Score => scale,
        });
        Self {
            kind: summary.kind,
            are_ratings: summary.rank_by == RankBy::Wins,
            are_nash: summary.rank_by == RankBy::Nash,
            are_costs: summary.ascending(),
            are_shares: summary.relative || summary.rank_by == RankBy::Nash,
            decimals,
        }
    }

    /// With enough digits to tell the ends of this interval apart too.
    pub fn showing(self, interval: Option<Interval>) -> Self {
        let width = interval.map_or(0.0, |own| own.high - own.low)
            * if self.are_shares { 100.0 } else { 1.0 };
        Self { decimals: self.decimals.max(decimals_for(10.0 * width).min(8)), ..self }
    }

    /// What the agents are ranked by.
    pub fn heading(self) -> &'static str {
        match (self.are_ratings, self.are_shares) {
            (true, _) => "Elo",
            _ if self.are_nash => "Nash",
            (false, true) => "Mean share",
            (false, false) => "Mean",
        }
    }

    pub fn value(self, value: f64) -> String {
        if self.are_ratings { signed(value, self.decimals) } else { self.size(value) }
    }

    /// A value without a plus sign.
    pub fn size(self, value: f64) -> String {
        if self.are_shares {
            return format!("{}%", number(100.0 * value, self.decimals));
        }
        number(value, self.decimals)
    }

    /// Prints a column of single scores, without decimals if they are all whole.
    pub fn scores(
        self,
        rows: &[Standing],
        score: fn(&Standing) -> Option<f64>,
    ) -> impl Fn(f64) -> String + use<> {
        let whole =
            !self.are_shares && rows.iter().filter_map(score).all(|score| score.fract() == 0.0);
        move |score| if whole { number(score, 0) } else { self.value(score) }
    }

    /// An agent's mean or rating, or what is known instead.
    pub fn strength(self, standing: &Standing) -> String {
        match (standing.strength(), standing.bound) {
            (Some(value), None) => self.value(value),
            (Some(value), Some(Bound::Lower)) => format!("> {}", self.value(value)),
            (Some(value), Some(Bound::Upper)) => format!("< {}", self.value(value)),
            (None, _) if standing.games == 0 => "no games".into(),
            (None, _) if self.are_ratings && standing.unplaced => "unrated".into(),
            (None, _) => "-".into(),
        }
    }
}
