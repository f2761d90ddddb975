//! The sequential test on two scores of the same deal.

use super::clear::{Bet, SHARE_OF_RISK};
use super::{DealObservation, Decision, ErrorRates, LookKind, elo_of, expected_points, one_look};
use crate::stats::Estimate;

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
    lower_is_better: bool,
    deals: f64,
    pub baseline: f64,
    pub gain: f64,
    /// Sums of products of deviations: baseline², baseline × gain, gain².
    products: [f64; 3],
    /// The sums of both agents' sizes, and of their squares.
    sizes: [f64; 2],
    /// The most that the candidate fell behind on a deal.
    largest_loss: f64,
    /// Whether every deal's gain was at least the one that must pass.
    never_short: bool,
    always_negative: bool,
    on_passing: Bet,
    on_failing: Bet,
}

/// The parts of the LLR. Its statistic is the gain beyond the middle of the two hypotheses.
struct LlrTerms {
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

    pub fn new(hypotheses: Hypotheses, lower_is_better: bool) -> Self {
        Self {
            hypotheses,
            lower_is_better,
            deals: 0.0,
            baseline: 0.0,
            gain: 0.0,
            products: [0.0; 3],
            sizes: [0.0; 2],
            largest_loss: 0.0,
            never_short: true,
            always_negative: true,
            on_passing: Bet::default(),
            on_failing: Bet::default(),
        }
    }

    pub fn add(&mut self, DealObservation { baseline, gain, sizes, weight, .. }: DealObservation) {
        if weight == 0.0 {
            return;
        }
        let [failing, passing] = self.gains(baseline);
        // Until a score has been seen, nothing says how much one deal can cost.
        if self.size() > 0.0 || !self.needs_size() {
            let scale = self.terms(Decision::Pass).scale;
            self.on_passing.add(weight * (gain - failing), self.disaster());
            self.on_failing.add(weight * (passing - gain), scale);
        }

        self.deals += weight;
        let off_baseline = weight * (baseline - self.baseline);
        let off_gain = weight * (gain - self.gain);
        self.baseline += off_baseline / self.deals;
        self.gain += off_gain / self.deals;
        self.products[0] += off_baseline * (baseline - self.baseline);
        self.products[1] += off_baseline * (gain - self.gain);
        self.products[2] += off_gain * (gain - self.gain);
        self.sizes[0] += sizes[0] + sizes[1];
        self.sizes[1] += sizes[0] * sizes[0] + sizes[1] * sizes[1];
        self.largest_loss = self.largest_loss.max(-gain);
        self.never_short &= gain >= passing;
        self.always_negative &= baseline < 0.0;
    }

    /// The gain that must fail and the one that must pass, where the baseline scores `baseline`.
    pub fn gains(&self, baseline: f64) -> [f64; 2] {
        self.hypotheses.gains(baseline, Decision::Pass)
    }

    /// The size of a typical score, by its share of the total: Σx² / Σ|x| over both agents. Where
    /// most scores are 0, this is what losing one of the others costs, and the mean is far less.
    pub fn size(&self) -> f64 {
        if self.sizes[0] > 0.0 { self.sizes[1] / self.sizes[0] } else { 0.0 }
    }

    /// Points per game are known to lie between 0 and 1, and scores could be any size.
    fn needs_size(&self) -> bool {
        !matches!(self.hypotheses, Hypotheses::Elo { .. })
    }

    /// Whether every score so far is 0.
    pub fn has_only_zeros(&self) -> bool {
        self.needs_size() && self.size() == 0.0
    }

    /// What a failure is taken to cost. Negative rewards are costs, and negative costs are rewards.
    fn disaster(&self) -> f64 {
        let has_costs = self.lower_is_better != self.always_negative;
        self.terms(Decision::Pass).scale * if has_costs { RISE_OF_A_COST } else { 1.0 }
    }

    /// Whether the candidate has lost much of a score on any deal.
    pub fn has_seen_a_failure(&self) -> bool {
        self.largest_loss >= self.size() / 2.0
    }

    fn may_decide(&self) -> bool {
        self.deals >= Self::LEAST_DEALS as f64 && !self.has_only_zeros()
    }

    /// By the LLR, or else by the rule for clear cases if the LLR leans the same way.
    pub fn decision(&self, risks: ErrorRates, look: LookKind) -> Option<Decision> {
        let llr = self.llr();
        let leaning = Decision::leaning(llr);
        let (bet, risk) = self.bet(leaning, risks);
        let clear_case = (llr != 0.0 && bet.is_won(risk)).then_some(leaning);
        let decision = risks.decide(llr).or(clear_case).filter(|_| self.may_decide());
        decision.or_else(|| (look == LookKind::Last).then(|| self.last_resort(risks))?)
    }

    /// Two rules that would err too often if they were tried after every deal.
    fn last_resort(&self, risks: ErrorRates) -> Option<Decision> {
        let [failing, _] = self.hypotheses.gains(self.baseline.max(0.0), Decision::Fail);
        if one_look::is_below(self.estimate()?, failing, SHARE_OF_RISK * risks.false_fail) {
            return Some(Decision::Fail);
        }
        (self.may_decide() && self.deals >= self.flawless_deals(risks)).then_some(Decision::Pass)
    }

    /// The deals without a shortfall that rule out failures which would add up to the tolerance.
    /// Infinite once there has been a shortfall.
    fn flawless_deals(&self, risks: ErrorRates) -> f64 {
        let rate = self.terms(Decision::Pass).gap / self.disaster();
        match self.never_short && rate > 0.0 {
            true => (risks.false_pass.ln() / (-rate.min(0.5)).ln_1p()).ceil(),
            false => f64::INFINITY,
        }
    }

    /// Whether it would pass but for the allowance for failures that have not been seen.
    pub fn is_held_by_guard(&self, risks: ErrorRates) -> bool {
        let unguarded = LlrTerms { scale: 0.0, ..self.terms(Decision::Pass) };
        self.may_decide() && unguarded.llr(self.deals) >= risks.bound(Decision::Pass)
    }

    /// The bet on a decision, and the risk that may be taken with it.
    fn bet(&self, on: Decision, risks: ErrorRates) -> (&Bet, f64) {
        match on {
            Decision::Pass => (&self.on_passing, risks.false_pass),
            Decision::Fail => (&self.on_failing, risks.false_fail),
        }
    }

    /// Whether the hypotheses are fractions of a mean that isn't positive. Unless the games have
    /// `ended`, that must be certain.
    pub fn is_meaningless(&self, ended: bool) -> bool {
        let settled =
            if ended { self.deals > 0.0 } else { self.always_negative && self.may_decide() };
        matches!(self.hypotheses, Hypotheses::Fractions(_)) && self.baseline <= 0.0 && settled
    }

    fn covariances(&self) -> [f64; 3] {
        self.products.map(|sum| sum / (self.deals - 1.0).max(1.0))
    }

    fn terms(&self, toward: Decision) -> LlrTerms {
        let [of_baseline, shared, of_gain] = self.covariances();
        let [failing, passing] = self.hypotheses.gains(self.baseline.max(0.0), toward);
        let gap = passing - failing;
        let mean = self.gain - failing.midpoint(passing);
        let (variance, scale) = match self.hypotheses {
            Hypotheses::Fractions([low, high]) => {
                let middle = low.midpoint(high);
                (of_gain - 2.0 * middle * shared + middle * middle * of_baseline, self.size())
            }
            Hypotheses::Points(_) => (of_gain, self.size().max(5.0 * gap)),
            Hypotheses::Elo { .. } => {
                (of_gain, self.baseline.max(of_baseline.sqrt()).max(5.0 * gap))
            }
        };
        LlrTerms { gap, mean, variance, scale }
    }

    pub fn llr(&self) -> f64 {
        match self.terms(Decision::Fail).llr(self.deals) {
            failing if failing < 0.0 => failing,
            // This also turns the NaN of a baseline that scores nothing into 0.
            _ => self.terms(Decision::Pass).llr(self.deals).max(0.0),
        }
    }

    /// The mean gain, if there are two deals or more.
    pub fn estimate(&self) -> Option<Estimate> {
        let error = (self.covariances()[2] / self.deals).sqrt();
        (self.deals >= 2.0).then_some(Estimate {
            value: self.gain,
            error,
            freedom: self.deals - 1.0,
        })
    }

    /// The deals still needed at the pace so far, or at either hypothesis's if that is quicker.
    /// Deals that all end alike can only keep their pace.
    pub fn deals_to_go(&self, risks: ErrorRates) -> f64 {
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
        let flawless = self.flawless_deals(risks) - self.deals;
        by_llr.min(bet.deals_to_go(risk)).min(flawless).max(Self::LEAST_DEALS as f64 - self.deals)
    }

    /// The deals needed to pass an equal candidate whose scores are uncorrelated with the
    /// baseline's, which have this `variance`.
    pub fn deals_for_a_harmless_change(&self, variance: f64, risks: ErrorRates) -> f64 {
        let terms = LlrTerms { variance: AMPLE * 2.0 * variance, ..self.terms(Decision::Pass) };
        let deals = terms.deals_to_reach(risks.bound(Decision::Pass), terms.gap / 2.0, 0.0);
        deals.max(Self::LEAST_DEALS as f64)
    }
}

impl LlrTerms {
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

    fn deal(baseline: f64, gain: f64) -> DealObservation {
        let sizes = [(baseline + gain).abs(), baseline.abs()];
        DealObservation { gain, baseline, sizes, weight: 1.0, fingerprint: None }
    }

    #[test]
    fn the_running_sums_give_the_llr_of_the_definition() {
        let deals: Vec<_> =
            (0..40).map(|n| (f64::from(50 + n * 7 % 31), f64::from(n % 9 - 5))).collect();
        let mean = deals.iter().map(|deal| deal.0).sum::<f64>() / 40.0;
        let scores = || deals.iter().flat_map(|&(x, gain)| [x, x + gain]);
        let size = scores().map(|x| x * x).sum::<f64>() / scores().sum::<f64>();
        let defined = |drop: f64, z: &dyn Fn(f64, f64) -> f64| {
            let z: Vec<_> = deals.iter().map(|&(x, gain)| z(x, x + gain)).collect();
            let sum: f64 = z.iter().sum();
            let variance = z.iter().map(|z| (z - sum / 40.0).powi(2)).sum::<f64>() / 39.0;
            drop * sum / (variance + 25.0 * size * size / 40.0)
        };
        for (hypotheses, expected) in [
            (Hypotheses::Fractions([0.0, 0.1]), defined(0.1 * mean, &|x, y| y - 1.05 * x)),
            (Hypotheses::Fractions([-0.1, 0.0]), defined(0.1 * mean, &|x, y| y - 0.95 * x)),
            (Hypotheses::Points([-1.0, 0.0]), defined(1.0, &|x, y| y - x + 0.5)),
        ] {
            let mut test = Paired::new(hypotheses, false);
            deals.iter().for_each(|&(x, gain)| test.add(deal(x, gain)));
            assert!((test.llr() - expected).abs() < 1e-12, "{} {expected}", test.llr());
        }
    }

    #[test]
    fn identical_scores_pass_when_forecast_and_identical_costs_later() {
        for (are_costs, at_last, in_play) in [(false, 59.0, 106.0), (true, 179.0, 243.0)] {
            let mut test = Paired::new(Hypotheses::Fractions([-0.05, 0.0]), are_costs);
            (0..50).for_each(|_| test.add(deal(80.0, 0.0)));
            assert_eq!(50.0 + test.deals_to_go(ErrorRates::default()).ceil(), at_last);
            for (look, deals) in [(LookKind::Last, at_last), (LookKind::Interim, in_play)] {
                while test.decision(ErrorRates::default(), look).is_none() {
                    test.add(deal(80.0, 0.0));
                }
                assert_eq!(test.deals, deals);
            }
        }
    }

    #[test]
    fn scores_that_are_all_0_pass_no_tolerance() {
        let mut test = Paired::new(Hypotheses::Points([-0.001, 0.0]), false);
        (0..2000).for_each(|_| test.add(deal(0.0, 0.0)));
        assert_eq!(test.decision(ErrorRates::default(), LookKind::Last), None);
        test.add(deal(1.0, 0.0));
        assert_eq!(test.decision(ErrorRates::default(), LookKind::Interim), None);
    }

    #[test]
    fn identical_scores_midway_between_the_hypotheses_have_no_forecast() {
        let mut test = Paired::new(Hypotheses::Points([-1.0, 1.0]), false);
        (0..2000).for_each(|_| test.add(deal(80.0, 0.0)));
        assert_eq!(test.decision(ErrorRates::default(), LookKind::Last), None);
        assert_eq!(test.deals_to_go(ErrorRates::default()), f64::INFINITY);
    }
}
