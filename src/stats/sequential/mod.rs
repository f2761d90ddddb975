//! The sequential tests. Each keeps a few sums, so a look after every deal costs little.

mod bisection;
mod clear;
mod distinct;
mod likelihood;
pub mod one_look;
mod paired;
mod pentanomial;
mod seat_weights;

pub use self::bisection::{Bisection, CommitState, Location};
pub use self::distinct::DistinctDeals;
pub use self::paired::{Hypotheses, Paired};
pub use self::pentanomial::Pentanomial;
pub use self::seat_weights::seat_weights;
use crate::model::{Fingerprint, VarietySource};

/// The rule of three: an event not seen in n deals has a rate below this over n, at 95% confidence.
pub const UNSEEN: f64 = 3.0;

/// The allowed rates of false passes and false fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorRates {
    pub false_pass: f64,
    pub false_fail: f64,
}

impl Default for ErrorRates {
    fn default() -> Self {
        Self { false_pass: 0.05, false_fail: 0.05 }
    }
}

impl ErrorRates {
    /// The log-likelihood ratio that leads to a decision.
    pub fn bound(self, decision: Decision) -> f64 {
        match decision {
            Decision::Pass => ((1.0 - self.false_fail) / self.false_pass).ln(),
            Decision::Fail => (self.false_fail / (1.0 - self.false_pass)).ln(),
        }
    }

    fn decide(self, llr: f64) -> Option<Decision> {
        let leaning = Decision::leaning(llr);
        (llr.abs() >= self.bound(leaning).abs()).then_some(leaning)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Pass,
    Fail,
}

impl Decision {
    fn leaning(llr: f64) -> Self {
        if llr < 0.0 { Self::Fail } else { Self::Pass }
    }
}

/// One deal's result, as a test takes it.
#[derive(Clone, Copy, Debug)]
pub struct DealObservation {
    /// How much better the candidate did than the baseline.
    pub gain: f64,
    /// The baseline's score, or whatever else a tolerance in percent is a share of.
    pub baseline: f64,
    /// The size of the candidate's score and of the baseline's, won or lost.
    pub sizes: [f64; 2],
    /// 1, unless the seats were uneven.
    pub weight: f64,
    pub fingerprint: Option<Fingerprint>,
}

/// Whether this is an interim look at the data, or the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookKind {
    Interim,
    Last,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// On the points that the two took from each other.
    Points(Pentanomial),
    /// On the difference of their scores.
    Scores(Paired),
}

impl Test {
    fn add(&mut self, deal: DealObservation) {
        match self {
            Self::Points(test) => test.add(deal.baseline + deal.gain, deal.weight),
            Self::Scores(test) => test.add(deal),
        }
    }

    /// The mean gain that must fail and the one that must pass, where the baseline has this mean.
    /// None in normalized Elo, where they depend on the spread.
    pub fn gains(&self, baseline: f64) -> Option<[f64; 2]> {
        match self {
            Self::Points(test) => test.gains(),
            Self::Scores(test) => Some(test.gains(baseline)),
        }
    }

    pub fn llr(&self) -> f64 {
        match self {
            Self::Points(test) => test.llr(),
            Self::Scores(test) => test.llr(),
        }
    }

    fn decision(&self, risks: ErrorRates, look: LookKind) -> Option<Decision> {
        match self {
            Self::Points(test) => test.decision(risks, look),
            Self::Scores(test) => test.decision(risks, look),
        }
    }

    /// About how many more deals a decision takes. None if more of the same would bring none.
    fn deals_to_go(&self, risks: ErrorRates) -> Option<f64> {
        let deals = match self {
            Self::Points(test) => test.deals_to_go(risks),
            Self::Scores(test) => test.deals_to_go(risks),
        };
        (deals < 1e9).then_some(deals.max(0.0))
    }
}

/// A test whose decision stands only if it also holds with each distinct deal counted once.
#[derive(Clone, Debug)]
pub struct Sequential {
    pub test: Test,
    pub risks: ErrorRates,
    pub deals: DistinctDeals,
    /// None until a deal repeats.
    without_repeats: Option<Test>,
}

impl Sequential {
    pub fn new(test: Test, risks: ErrorRates, luck: VarietySource) -> Self {
        Self { test, risks, deals: DistinctDeals::new(luck), without_repeats: None }
    }

    pub fn add(&mut self, deal: DealObservation) {
        let is_new = self.deals.see(deal.fingerprint);
        match &mut self.without_repeats {
            Some(test) if is_new => test.add(deal),
            None if !is_new => self.without_repeats = Some(self.test.clone()),
            _ => {}
        }
        self.test.add(deal);
    }

    /// The test on the distinct deals alone, unless the repeats come from the game's own chance.
    pub fn without_repeats(&self) -> Option<&Test> {
        self.without_repeats.as_ref().filter(|_| !self.deals.repeat_by_chance())
    }

    pub fn decision(&self, look: LookKind) -> Option<Decision> {
        let decision = self.test.decision(self.risks, look).filter(|_| self.deals.are_enough())?;
        let agrees = |test: &Test| test.decision(self.risks, look) == Some(decision);
        self.without_repeats().is_none_or(agrees).then_some(decision)
    }

    /// Whether repeats are what keeps it from a decision.
    pub fn is_held_by_repeats(&self) -> bool {
        self.without_repeats().is_some()
            && self.decision(LookKind::Last).is_none()
            && (self.deals.repeat_notably()
                || self.test.decision(self.risks, LookKind::Last).is_some())
    }

    pub fn deals_to_go(&self) -> Option<f64> {
        self.test.deals_to_go(self.risks)
    }
}

/// The points per game of an agent that is `elo` stronger than its opponent.
pub fn expected_points(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// Undoes [`expected_points`].
pub fn elo_of(points: f64) -> f64 {
    400.0 * (points / (1.0 - points)).log10()
}

/// An estimate, rounded up to two significant digits.
pub fn roughly(count: f64) -> u64 {
    let step = 10_f64.powf((count.log10().floor() - 1.0).max(1.0));
    ((count / step).ceil().max(1.0) * step) as u64
}
