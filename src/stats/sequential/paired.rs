//! The sequential test on two scores of the same deal.

use super::clear::Bet;
use super::{Decision, Risks, elo_of, expected_points};
use crate::stats::{Interval, t_quantile};

/// Stands for rare failures not seen yet. Without it, two nearly identical agents would pass
/// before the first one shows.
const GUARD: f64 = 25.0;
/// A score can fall to nothing, but a cost can rise further: by this many times its mean, say.
const RISE_OF_A_COST: f64 = 3.0;
/// A budget of this many times a test's usual length is enough about nine times in ten.
const AMPLE: f64 = 2.6;

/// The gain that must fail, and the gain that must pass.
#[derive(Clone, Copy, Debug)]
pub enum Hypotheses {
    /// Of the baseline's mean.
    Fractions([f64; 2]),
    Points([f64; 2]),
    /// What a drop of some Elo is worth in points per game: against an equal opponent, and against
    /// the real ones, where it is less. Failing is tested at the first, so that a large drop shows
    /// soon, and passing at the second, so that lopsided scores can't hide one.
    Elo {
        at_par: f64,
        here: f64,
    },
}

impl Hypotheses {
    /// For a baseline with these points per game against each of its opponents.
    pub fn of_elo(tolerance: f64, points: &[f64]) -> Self {
        // Against an opponent that always wins or loses, any Elo would be worth nothing.
        let cost = |points: f64| points - expected_points(elo_of(points) - tolerance);
        let costs: f64 = points.iter().map(|points| cost(points.clamp(0.05, 0.95))).sum();
        Self::Elo { at_par: cost(0.5), here: cost(0.5).min(costs / points.len() as f64) }
    }

    /// In points, where the baseline scores `baseline`.
    fn gains(self, baseline: f64, toward: Decision) -> [f64; 2] {
        match (self, toward) {
            (Self::Fractions(shares), _) => shares.map(|share| share * baseline),
            (Self::Points(gains), _) => gains,
            (Self::Elo { at_par, .. }, Decision::Fail) => [-at_par, 0.0],
            (Self::Elo { here, .. }, Decision::Pass) => [-here, 0.0],
        }
    }
}

/// Running moments of the baseline's score and of the candidate's gain over it.
#[derive(Clone, Debug)]
pub struct Paired {
    hypotheses: Hypotheses,
    has_costs: bool,
    deals: f64,
    pub baseline: f64,
    pub gain: f64,
    /// Sums of products of deviations: baseline², baseline × gain, gain².
    products: [f64; 3],
    always_negative: bool,
    on_passing: Bet,
    on_failing: Bet,
}

/// The parts of the LLR. Its statistic is the gain beyond the middle of the two hypotheses.
struct Terms {
    /// Between the hypotheses.
    gap: f64,
    mean: f64,
    variance: f64,
    /// How large scores are.
    scale: f64,
}

impl Paired {
    /// Fewer deals say too little about the variance.
    pub const LEAST_DEALS: u64 = 30;

    pub fn new(hypotheses: Hypotheses, has_costs: bool) -> Self {
        Self {
            hypotheses,
            has_costs,
            deals: 0.0,
            baseline: 0.0,
            gain: 0.0,
            products: [0.0; 3],
            always_negative: true,
            on_passing: Bet::default(),
            on_failing: Bet::default(),
        }
    }

    /// Adds a deal. `gain` is positive if the candidate did better.
    pub fn add(&mut self, baseline: f64, gain: f64) {
        let [failing, passing] = self.hypotheses.gains(baseline, Decision::Pass);
        let scale = self.terms(Decision::Pass).scale;
        let disaster = if self.has_costs { RISE_OF_A_COST * scale } else { scale };
        self.on_passing.add(gain - failing, disaster);
        self.on_failing.add(passing - gain, scale);

        self.deals += 1.0;
        let off_baseline = baseline - self.baseline;
        let off_gain = gain - self.gain;
        self.baseline += off_baseline / self.deals;
        self.gain += off_gain / self.deals;
        self.products[0] += off_baseline * (baseline - self.baseline);
        self.products[1] += off_baseline * (gain - self.gain);
        self.products[2] += off_gain * (gain - self.gain);
        self.always_negative &= baseline < 0.0;
    }

    fn may_decide(&self) -> bool {
        self.deals >= Self::LEAST_DEALS as f64
    }

    /// By the LLR, or else by the rule for clear cases if the LLR leans the same way.
    pub fn decision(&self, risks: Risks) -> Option<Decision> {
        let llr = self.llr();
        let leaning = Decision::leaning(llr);
        let (bet, risk) = self.bet(leaning, risks);
        let clear_case = (llr != 0.0 && bet.is_won(risk)).then_some(leaning);
        risks.decide(llr).or(clear_case).filter(|_| self.may_decide())
    }

    /// The bet on a decision, and the risk that may be taken with it.
    fn bet(&self, on: Decision, risks: Risks) -> (&Bet, f64) {
        match on {
            Decision::Pass => (&self.on_passing, risks.false_pass),
            Decision::Fail => (&self.on_failing, risks.false_fail),
        }
    }

    /// Whether the hypotheses are fractions of a mean that isn't positive: for good, or so far if
    /// the games have `ended`.
    pub fn is_meaningless(&self, ended: bool) -> bool {
        let settled =
            if ended { self.deals > 0.0 } else { self.always_negative && self.may_decide() };
        matches!(self.hypotheses, Hypotheses::Fractions(_)) && self.baseline <= 0.0 && settled
    }

    fn covariances(&self) -> [f64; 3] {
        self.products.map(|sum| sum / (self.deals - 1.0).max(1.0))
    }

    fn terms(&self, toward: Decision) -> Terms {
        let [of_baseline, shared, of_gain] = self.covariances();
        let [failing, passing] = self.hypotheses.gains(self.baseline.max(0.0), toward);
        let gap = passing - failing;
        let mean = self.gain - failing.midpoint(passing);
        match self.hypotheses {
            Hypotheses::Fractions([low, high]) => {
                let middle = low.midpoint(high);
                let variance = of_gain - 2.0 * middle * shared + middle * middle * of_baseline;
                Terms { gap, mean, variance, scale: self.baseline }
            }
            _ => {
                let scale = self.baseline.abs().max(of_baseline.sqrt()).max(5.0 * gap);
                Terms { gap, mean, variance: of_gain, scale }
            }
        }
    }

    pub fn llr(&self) -> f64 {
        match self.terms(Decision::Fail).llr(self.deals) {
            failing if failing < 0.0 => failing,
            // This also turns the NaN of a baseline that scores nothing into 0.
            _ => self.terms(Decision::Pass).llr(self.deals).max(0.0),
        }
    }

    /// The interval of the mean gain.
    pub fn interval(&self) -> Option<Interval> {
        let error = (self.covariances()[2] / self.deals).sqrt();
        let quantile = (self.deals > 1.0).then(|| t_quantile(self.deals - 1.0))?;
        Interval::around(self.gain, quantile * error)
    }

    /// The deals still needed at the pace so far, or at either hypothesis's if that is quicker.
    /// Deals that all end alike can only keep their pace.
    pub fn deals_to_go(&self, risks: Risks) -> f64 {
        let leaning = Decision::leaning(self.llr());
        let terms = self.terms(leaning);
        let so_far = terms.mean.abs();
        let varies = self.products[2] > 0.0 || self.deals < 2.0;
        let pace = if varies { so_far.max(terms.gap / 2.0) } else { so_far };
        if pace == 0.0 || terms.gap == 0.0 {
            return f64::INFINITY;
        }
        let bound = risks.bound(leaning).abs();
        let by_llr = terms.deals_to_reach(bound, pace, self.deals * (so_far - pace)) - self.deals;
        let (bet, risk) = self.bet(leaning, risks);
        by_llr.min(bet.deals_to_go(risk)).max(Self::LEAST_DEALS as f64 - self.deals)
    }

    /// The deals that it takes to pass an equal candidate whose luck has nothing in common with
    /// the baseline's, where the baseline's scores have this `variance`.
    pub fn deals_for_a_harmless_change(&self, variance: f64, risks: Risks) -> f64 {
        let terms = Terms { variance: AMPLE * 2.0 * variance, ..self.terms(Decision::Pass) };
        let deals = terms.deals_to_reach(risks.bound(Decision::Pass), terms.gap / 2.0, 0.0);
        deals.max(Self::LEAST_DEALS as f64)
    }
}

impl Terms {
    fn guard(&self) -> f64 {
        GUARD * self.scale * self.scale
    }

    fn llr(&self, deals: f64) -> f64 {
        self.gap * deals * self.mean / (self.variance + self.guard() / deals)
    }

    /// Where the LLR meets `bound`, if after n deals the statistic sums to `offset + n * pace`.
    fn deals_to_reach(&self, bound: f64, pace: f64, offset: f64) -> f64 {
        let a = self.gap * pace;
        let b = bound * self.variance - self.gap * offset;
        (b + (b * b + 4.0 * a * bound * self.guard()).sqrt()) / (2.0 * a)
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
        for (hypotheses, expected) in [
            (Hypotheses::Fractions([0.0, 0.1]), defined(0.1 * mean, &|x, y| y - 1.05 * x)),
            (Hypotheses::Fractions([-0.1, 0.0]), defined(0.1 * mean, &|x, y| y - 0.95 * x)),
            (Hypotheses::Points([-1.0, 0.0]), defined(1.0, &|x, y| y - x + 0.5)),
        ] {
            let mut test = Paired::new(hypotheses, false);
            deals.iter().for_each(|&(x, gain)| test.add(x, gain));
            assert!((test.llr() - expected).abs() < 1e-12, "{} {expected}", test.llr());
        }
    }

    #[test]
    fn identical_scores_pass_when_forecast_and_identical_costs_later() {
        for (has_costs, deals) in [(false, 105.0), (true, 243.0)] {
            let mut test = Paired::new(Hypotheses::Fractions([-0.05, 0.0]), has_costs);
            (0..50).for_each(|_| test.add(80.0, 0.0));
            assert_eq!(50.0 + test.deals_to_go(Risks::default()).ceil(), deals);
            while test.decision(Risks::default()).is_none() {
                test.add(80.0, 0.0);
            }
            assert_eq!(test.deals, deals);
        }
    }

    #[test]
    fn identical_scores_midway_between_the_hypotheses_have_no_forecast() {
        let mut test = Paired::new(Hypotheses::Points([-1.0, 1.0]), false);
        (0..2000).for_each(|_| test.add(80.0, 0.0));
        assert_eq!(test.decision(Risks::default()), None);
        assert_eq!(test.deals_to_go(Risks::default()), f64::INFINITY);
    }
}
