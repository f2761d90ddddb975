//! The sequential test on two scores of the same deal.

use super::{BOUND, elo_of, expected_points};
use crate::stats::{Interval, t_quantile};

/// Fewer deals say too little about the variance.
const LEAST_DEALS: f64 = 30.0;
/// Stands for rare failures not seen yet. Without it, two nearly identical agents would pass
/// before the first one shows.
const GUARD: f64 = 25.0;
/// A budget of this many times a test's usual length is enough about nine times in ten.
const AMPLE: f64 = 2.6;

/// The drop that must not pass.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// Of the baseline's mean.
    Fraction(f64),
    Points(f64),
    /// What some Elo is worth in points per game: against an equal opponent, and against the real
    /// ones, where it is less. Failing is tested at the first, so that a large drop shows soon, and
    /// passing at the second, so that lopsided scores can't hide one.
    Elo {
        at_par: f64,
        here: f64,
    },
}

impl Tolerance {
    /// For a baseline with these points per game against each of its opponents.
    pub fn of_elo(elo: f64, points: &[f64]) -> Self {
        // Against an opponent that always wins or loses, any Elo would be worth nothing.
        let cost = |points: f64| points - expected_points(elo_of(points) - elo);
        let costs: f64 = points.iter().map(|points| cost(points.clamp(0.05, 0.95))).sum();
        Self::Elo { at_par: cost(0.5), here: cost(0.5).min(costs / points.len() as f64) }
    }
}

/// Running moments of the baseline's score and of the candidate's gain over it.
#[derive(Clone, Debug)]
pub struct Paired {
    tolerance: Tolerance,
    deals: f64,
    pub baseline: f64,
    pub gain: f64,
    /// Sums of products of deviations: baseline², baseline × gain, gain².
    products: [f64; 3],
    always_negative: bool,
}

/// The test for one size of drop. Its statistic averages half the drop for an equal candidate, and
/// minus that for one that has dropped.
struct Terms {
    drop: f64,
    mean: f64,
    variance: f64,
    guard: f64,
}

impl Paired {
    pub fn new(tolerance: Tolerance) -> Self {
        let (deals, baseline, gain, products) = Default::default();
        Self { tolerance, deals, baseline, gain, products, always_negative: true }
    }

    /// Adds a deal. `gain` is positive if the candidate did better.
    pub fn add(&mut self, baseline: f64, gain: f64) {
        self.deals += 1.0;
        let (off_baseline, off_gain) = (baseline - self.baseline, gain - self.gain);
        self.baseline += off_baseline / self.deals;
        self.gain += off_gain / self.deals;
        self.products[0] += off_baseline * (baseline - self.baseline);
        self.products[1] += off_baseline * (gain - self.gain);
        self.products[2] += off_gain * (gain - self.gain);
        self.always_negative &= baseline < 0.0;
    }

    pub fn may_decide(&self) -> bool {
        self.deals >= LEAST_DEALS
    }

    /// Whether the tolerance is a fraction of a mean that isn't positive: for good, or so far if
    /// the games have `ended`.
    pub fn is_meaningless(&self, ended: bool) -> bool {
        let settled =
            if ended { self.deals > 0.0 } else { self.always_negative && self.may_decide() };
        matches!(self.tolerance, Tolerance::Fraction(_)) && self.baseline <= 0.0 && settled
    }

    fn covariances(&self) -> [f64; 3] {
        self.products.map(|sum| sum / (self.deals - 1.0).max(1.0))
    }

    fn terms(&self, failing: bool) -> Terms {
        let [of_baseline, shared, of_gain] = self.covariances();
        let absolute = |drop: f64| {
            (drop, of_gain, self.baseline.abs().max(of_baseline.sqrt()).max(5.0 * drop))
        };
        let (drop, variance, scale) = match self.tolerance {
            Tolerance::Fraction(share) => {
                let variance = of_gain + share * shared + share * share / 4.0 * of_baseline;
                (share * self.baseline.max(0.0), variance, self.baseline)
            }
            Tolerance::Points(drop) => absolute(drop),
            Tolerance::Elo { at_par, here } => absolute(if failing { at_par } else { here }),
        };
        Terms { drop, mean: self.gain + drop / 2.0, variance, guard: GUARD * scale * scale }
    }

    pub fn llr(&self) -> f64 {
        let llr = |Terms { drop, mean, variance, guard }| {
            drop * self.deals * mean / (variance + guard / self.deals)
        };
        match llr(self.terms(true)) {
            failing if failing < 0.0 => failing,
            // This also turns the NaN of a baseline that scores nothing into 0.
            _ => llr(self.terms(false)).max(0.0),
        }
    }

    /// The interval of the mean gain.
    pub fn interval(&self) -> Option<Interval> {
        let error = (self.covariances()[2] / self.deals).sqrt();
        let quantile = (self.deals > 1.0).then(|| t_quantile(self.deals - 1.0))?;
        Interval::around(self.gain, quantile * error)
    }

    /// The deals still needed at the pace so far, or at either hypothesis's if that is quicker.
    pub fn deals_to_go(&self) -> f64 {
        let terms = self.terms(self.llr() < 0.0);
        let pace = terms.mean.abs().max(terms.drop / 2.0);
        terms.deals_to_decide(pace, self.deals * (terms.mean.abs() - pace)) - self.deals
    }

    /// The deals that it takes to pass an equal candidate whose luck has nothing in common with
    /// the baseline's. Only the baseline's scores matter.
    pub fn deals_for_a_harmless_change(&self) -> f64 {
        let terms = Terms { variance: AMPLE * 2.0 * self.covariances()[0], ..self.terms(false) };
        terms.deals_to_decide(terms.drop / 2.0, 0.0)
    }
}

impl Terms {
    /// Where the LLR meets its bound, if after n deals the statistic sums to `offset + n * pace`.
    fn deals_to_decide(&self, pace: f64, offset: f64) -> f64 {
        let (a, b) = (self.drop * pace, BOUND * self.variance - self.drop * offset);
        ((b + (b * b + 4.0 * a * BOUND * self.guard).sqrt()) / (2.0 * a)).max(LEAST_DEALS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_running_sums_give_the_llr_of_the_definition() {
        let deals: Vec<_> =
            (0..40).map(|n| (f64::from(50 + n * 7 % 31), f64::from(n % 9 - 5))).collect();
        let mean = deals.iter().map(|deal| deal.0).sum::<f64>() / 40.0;
        let defined = |drop: f64, z: &dyn Fn(f64, f64) -> f64| {
            let z: Vec<_> = deals.iter().map(|&(x, gain)| z(x, x + gain)).collect();
            let sum: f64 = z.iter().sum();
            let variance = z.iter().map(|z| (z - sum / 40.0).powi(2)).sum::<f64>() / 39.0;
            drop * sum / (variance + 25.0 * mean * mean / 40.0)
        };
        for (tolerance, expected) in [
            (Tolerance::Fraction(0.1), defined(0.1 * mean, &|x, y| y - 0.95 * x)),
            (Tolerance::Points(1.0), defined(1.0, &|x, y| y - x + 0.5)),
        ] {
            let mut test = Paired::new(tolerance);
            deals.iter().for_each(|&(x, gain)| test.add(x, gain));
            assert!((test.llr() - expected).abs() < 1e-12, "{} {expected}", test.llr());
        }
    }

    #[test]
    fn identical_scores_pass_at_deal_243_as_forecast() {
        let mut test = Paired::new(Tolerance::Fraction(0.05));
        (0..100).for_each(|_| test.add(80.0, 0.0));
        assert_eq!(test.deals_to_go().ceil(), 143.0);
        while test.llr() < BOUND {
            test.add(80.0, 0.0);
        }
        assert_eq!(test.deals, 243.0);
    }
}
