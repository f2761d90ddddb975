//! [`Difference`]: how far one agent is ahead of another. Every method of comparison returns it.

use super::intervals::{Interval, t_quantile, z_for};

/// The significance level: how often equal agents may be called different.
pub const LEVEL: f64 = 0.05;

/// An estimated mean or lead, with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
    /// The degrees of freedom of `error`.
    pub freedom: f64,
}

impl Estimate {
    /// Half the width of its 95% interval.
    pub fn margin(self) -> f64 {
        t_quantile(self.freedom) * self.error
    }

    /// The difference from an independent estimate, with Welch's degrees of freedom.
    pub fn less(self, other: Self) -> Self {
        let error = self.error.hypot(other.error);
        let part = |own: Self| (own.error / error).powi(4) / own.freedom;
        let freedom = (part(self) + part(other)).recip();
        Self {
            value: self.value - other.value,
            error,
            freedom: freedom.max(self.freedom.min(other.freedom)),
        }
    }
}

/// What a comparison shows of its first agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separation {
    Ahead,
    Behind,
    /// A test was made, and did not tell them apart.
    NotSeparated,
    /// No test could be made.
    Untested,
}

/// One agent against another. It is always oriented: a positive lead means that the first agent is
/// better, also where scores are costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// In the objective's units: Elo, score or share.
    pub lead: f64,
    /// The 95% interval of `lead`. If one side won every game, one end is infinite.
    pub interval: Option<Interval>,
    /// The p-value, adjusted for the number of pairs compared; none if there was no test.
    pub p: Option<f64>,
    /// The factor by which the observations must grow to find a lead of this size four times in five.
    pub growth: Option<f64>,
}

impl Difference {
    /// The ends of the interval, where they are known and finite.
    pub fn finite_ends(self) -> [Option<f64>; 2] {
        let ends = self.interval.map(|ends| [ends.low, ends.high]);
        ends.map_or([None; 2], |ends| ends.map(|end| end.is_finite().then_some(end)))
    }

    /// Whether it has this `lead`, apart from rounding.
    pub fn has_lead(self, lead: f64) -> bool {
        (self.lead - lead).abs() <= 1e-4 * lead.abs() + 1e-9
    }

    /// A lead with no test, and with an interval if one is known.
    pub fn untested(lead: f64, interval: Option<Interval>) -> Self {
        Self { lead, interval, p: None, growth: None }
    }

    /// A lead with its test. `undecided` is the number of pairs that the correction for multiple
    /// tests covers.
    pub fn tested(lead: Estimate, p: f64, undecided: usize) -> Self {
        let errors_needed = z_for(LEVEL / undecided as f64) + z_for(0.4);
        let growth = (errors_needed * lead.error / lead.value).powi(2);
        Self {
            lead: lead.value,
            interval: Interval::around(lead.value, lead.margin()),
            p: Some(p),
            growth: (!growth.is_nan()).then_some(growth),
        }
    }

    pub fn separation(&self) -> Separation {
        match self.p {
            None => Separation::Untested,
            Some(p) if p < LEVEL && self.lead > 0.0 => Separation::Ahead,
            Some(p) if p < LEVEL && self.lead < 0.0 => Separation::Behind,
            Some(_) => Separation::NotSeparated,
        }
    }

    pub fn is_separated(&self) -> bool {
        matches!(self.separation(), Separation::Ahead | Separation::Behind)
    }

    /// The same comparison from the other agent's side.
    pub fn reversed(self) -> Self {
        self.scaled(-1.0)
    }

    /// In other units. With the objective's `sign` it turns a lead into the first agent's value less
    /// the second's, or back.
    pub fn scaled(self, factor: f64) -> Self {
        // Adding 0 turns -0 into 0.
        let scale = |value: f64| factor * value + 0.0;
        let interval = self.interval.map(|Interval { low, high }| Interval {
            low: scale(low).min(scale(high)),
            high: scale(low).max(scale(high)),
        });
        Self { lead: scale(self.lead), interval, ..self }
    }
}
