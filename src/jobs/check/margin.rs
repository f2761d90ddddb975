//! Turning `tolerance` or `bounds` into a test's hypotheses for a given game, and into words.

use crate::base::error::{Error, Result};
use crate::base::format::{short, signed};
use crate::config::{Criteria, EloModel, MarginSize};
use crate::model::Objective;
use crate::stats::sequential::{ErrorRates, Hypotheses, Pentanomial};

const USUAL_ELO: f64 = 20.0;
const USUAL_PERCENT: f64 = 5.0;
const MOST_ELO: f64 = 1000.0;
/// A pair's five outcomes can't show a lead of many deviations.
const MOST_NORMALIZED_ELO: f64 = 100.0;

impl Criteria {
    pub(super) fn risks(&self) -> ErrorRates {
        let usual = ErrorRates::default();
        ErrorRates {
            false_pass: self.alpha.unwrap_or(usual.false_pass),
            false_fail: self.beta.unwrap_or(usual.false_fail),
        }
    }

    /// The test of two agents that play each other for wins.
    pub(super) fn pentanomial(&self, seats: usize, games_per_deal: usize) -> Result<Pentanomial> {
        let elo = self.elo()?;
        if seats > 2 {
            self.require_logistic()?;
        }
        let mut test = match self.elo_model.unwrap_or_default() {
            EloModel::Logistic => Pentanomial::logistic(elo, games_per_deal),
            EloModel::Normalized if elo.iter().all(|elo| elo.abs() <= MOST_NORMALIZED_ELO) => {
                Pentanomial::normalized(elo, games_per_deal)
            }
            EloModel::Normalized => {
                return Err(self.margin.place.error("normalized Elo has a limit of 100; use less"));
            }
        };
        // With `bounds`, the verdict is that of fishtest and fastchess.
        test.has_last_look = !matches!(self.margin.size, MarginSize::Bounds(_));
        Ok(test)
    }

    /// The hypotheses for a stored run that had these points per game against each opponent.
    pub(super) fn against_opponents(&self, points: &[f64]) -> Result<Hypotheses> {
        self.require_logistic()?;
        if matches!(self.margin.size, MarginSize::Bounds(_)) {
            let fix = "`bounds` in Elo needs two agents that play each other; use `tolerance`";
            return Err(self.margin.place.error(fix));
        }
        Ok(Hypotheses::of_elo(-self.elo()?[0], points))
    }

    /// For a solo game, or a ranking by score.
    pub(super) fn on_scores(&self, relative: bool) -> Result<Hypotheses> {
        self.require_logistic()?;
        let fractions = |percents: [f64; 2]| Hypotheses::Fractions(percents.map(|p| p / 100.0));
        match self.margin.size {
            MarginSize::Usual => Ok(fractions([-USUAL_PERCENT, 0.0])),
            MarginSize::Percent(percent) => Ok(fractions([-percent, 0.0])),
            MarginSize::PercentBounds(percents) => Ok(fractions(percents)),
            _ if relative => Err(self.margin.place.error(
                "`relative` scores are shares; give `tolerance` or `bounds` as such, as in 5%",
            )),
            MarginSize::Amount(points) => Ok(Hypotheses::Points([-points, 0.0])),
            MarginSize::Bounds(points) => Ok(Hypotheses::Points(points)),
        }
    }

    /// The Elo that fails and the Elo that passes.
    fn elo(&self) -> Result<[f64; 2]> {
        let elo = match self.margin.size {
            MarginSize::Usual => Some([-USUAL_ELO, 0.0]),
            MarginSize::Amount(elo) => Some([-elo, 0.0]),
            MarginSize::Bounds(bounds) => Some(bounds),
            MarginSize::Percent(_) | MarginSize::PercentBounds(_) => None,
        };
        elo.filter(|elo| elo.iter().all(|elo| elo.abs() <= MOST_ELO)).ok_or_else(|| {
            self.margin.place.error(
                "in a ranking by wins, `tolerance` and `bounds` are in Elo; use numbers within 1,000, such as 20 or 0,5",
            )
        })
    }

    fn require_logistic(&self) -> Result<()> {
        match self.elo_model.unwrap_or_default() {
            EloModel::Logistic => Ok(()),
            EloModel::Normalized => Err(Error::new(
                "normalized Elo is for two agents that play each other for wins at two seats; remove `elo_model`",
            )),
        }
    }

    /// The wording of a pass and of a fail, up to where the baseline's name follows.
    pub(super) fn claims(&self, objective: Objective) -> [String; 2] {
        let (ends, unit) = match (self.margin.size, self.elo_model) {
            (MarginSize::PercentBounds(ends), _) => (ends, "%"),
            (MarginSize::Bounds(ends), _) if !objective.is_by_wins() => (ends, " in score"),
            (MarginSize::Bounds(ends), Some(EloModel::Normalized)) => (ends, " normalized Elo"),
            (MarginSize::Bounds(ends), _) => (ends, " Elo"),
            _ => return ["is no weaker than".into(), "is weaker than".into()],
        };
        let [low, high] = ends.map(|end| match end.fract() {
            0.0 => signed(end, 0),
            _ => format!("{end:+}"),
        });
        [
            format!("is better than {low}{unit} against"),
            format!("falls short of {high}{unit} against"),
        ]
    }

    pub(crate) fn describe(&self, objective: Objective) -> String {
        let unit = match objective.is_by_wins() {
            true => format!("Elo ({})", self.elo_model.unwrap_or_default().name()),
            false => "in score".into(),
        };
        match self.margin.size {
            MarginSize::Usual if objective.is_by_wins() => {
                format!("a tolerance of {USUAL_ELO} {unit}")
            }
            MarginSize::Usual => format!("a tolerance of {USUAL_PERCENT}%"),
            MarginSize::Percent(percent) => format!("a tolerance of {percent}%"),
            MarginSize::Amount(amount) => format!("a tolerance of {} {unit}", short(amount)),
            MarginSize::Bounds([low, high]) => format!("bounds of {low} and {high} {unit}"),
            MarginSize::PercentBounds([low, high]) => format!("bounds of {low}% and {high}%"),
        }
    }

    /// Whether a margin on scores is a percentage of the baseline's, and not in points.
    pub(super) fn is_share(&self) -> bool {
        !matches!(self.margin.size, MarginSize::Amount(_) | MarginSize::Bounds(_))
    }
}
