//! A comparison's result: the difference, the decision, and what an inconclusive one still needs.

use super::Comparison;
use super::deal::{ComparedDeal, weighted_mean};
use crate::base::notice::{CheckNotice, EvidenceSource};
use crate::model::scoring::mean;
use crate::stats::sequential::{
    Decision, LookKind, Paired, Test, UNSEEN, elo_of, one_look, roughly,
};
use crate::stats::{Difference, Estimate, Interval};

/// Fewer training runs say too little about their spread.
const LEAST_RUNS: u64 = 3;

impl Comparison {
    /// The mean gain, in points or in score.
    fn gain(&self) -> Option<Estimate> {
        let sign = self.objective().sign();
        if self.is_unpaired() {
            let mean =
                |role| one_look::mean_of(self.values(role).into_iter().map(|value| (1.0, value)));
            let gap = mean(0)?.less(mean(1)?);
            return Some(Estimate { value: sign * gap.value, ..gap });
        }
        if let Some(test) = self.paired().filter(|_| self.supply != EvidenceSource::Runs) {
            return test.estimate();
        }
        let gains = self.deals.iter().map(|deal| {
            let [candidate, baseline] = deal.means(&self.prices);
            (deal.weight, sign * (candidate.value - baseline.value))
        });
        one_look::mean_of(gains.filter(|(weight, gain)| *weight > 0.0 && !gain.is_nan()))
    }

    /// The baseline's mean value, with even seats.
    pub fn baseline_mean(&self) -> f64 {
        let value = |deal: ComparedDeal| {
            (deal.weight, deal.scores[1].mean(deal.number, &self.prices).value)
        };
        weighted_mean(self.deals.iter().map(value).filter(|(_, value)| !value.is_nan()))
    }

    /// The candidate's lead: in Elo if the two played each other for wins, or else in value.
    pub fn difference(&self) -> Option<Difference> {
        if self.observations() == 0 {
            return None;
        }
        let (lead, interval) = match &self.sequential.test {
            Test::Points(test) => match test.elo() {
                (low, None) if self.baseline_mean() == 0.0 => {
                    (low, Some(Interval { low, high: f64::INFINITY }))
                }
                (high, None) => (high, Some(Interval { low: f64::NEG_INFINITY, high })),
                (elo, Some(interval)) => {
                    (elo, self.elo_of_runs().or(self.widened(elo, interval.high - elo)))
                }
            },
            Test::Scores(test) => match self.gain() {
                Some(gain) => (gain.value, self.interval_of(gain, test)),
                None => {
                    let own = mean(self.values(0));
                    (self.objective().sign() * (own - self.baseline_mean()), None)
                }
            },
        };
        // The standings have the last word on the interval, unless they estimate something else, as
        // when the check leaves out games that have no partner.
        let has_ends = |ranked: &Difference| {
            ranked.interval.is_some_and(|ends| (ends.high - ends.low).is_finite())
        };
        let ranked = self.as_ranked.filter(|ranked| ranked.has_lead(lead)).filter(has_ends);
        Some(ranked.unwrap_or(Difference::untested(lead, interval)))
    }

    fn interval_of(&self, gain: Estimate, test: &Paired) -> Option<Interval> {
        let margin = match gain.error > 1e-12 * test.size() {
            true => gain.margin(),
            false if test.has_only_zeros() => return None,
            false => self.unseen(),
        };
        self.widened(gain.value, margin)
    }

    /// What failures that have not been seen could add up to, where every gain is the same.
    fn unseen(&self) -> f64 {
        let size = self.paired().map(Paired::size).filter(|&size| size > 0.0).unwrap_or(1.0);
        UNSEEN * size / self.observations() as f64
    }

    /// Student's interval, since training runs are too few for the normal one.
    fn elo_of_runs(&self) -> Option<Interval> {
        let gain = (self.supply == EvidenceSource::Runs)
            .then(|| self.gain())?
            .filter(|gain| gain.error > 0.0)?;
        let elo = |gain: f64| elo_of((0.5 + gain / 2.0).clamp(0.0, 1.0));
        Some(Interval {
            low: elo(gain.value - gain.margin()),
            high: elo(gain.value + gain.margin()),
        })
    }

    /// An interval with each distinct deal counted once; none if they are too few.
    fn widened(&self, centre: f64, margin: f64) -> Option<Interval> {
        let deals = &self.sequential.deals;
        let margin = margin * deals.inflation().sqrt();
        Interval::around(centre, margin).filter(|_| deals.are_enough() || !deals.repeat_notably())
    }

    /// The gain that must fail and the one that must pass, if training runs are put to t tests.
    pub fn gains_of_runs(&self) -> Option<[f64; 2]> {
        let baseline = match self.paired() {
            Some(_) if self.is_unpaired() => self.baseline_mean(),
            Some(test) => test.baseline,
            None => 0.0,
        };
        self.sequential.test.gains(baseline).filter(|_| self.supply == EvidenceSource::Runs)
    }

    /// What these deals decide, if no more follow.
    fn decision_as_counted(&self) -> Option<Decision> {
        let Some(gains @ [failing, _]) = self.gains_of_runs() else {
            return self.sequential.decision(LookKind::Last);
        };
        let gain = self.gain().filter(|_| self.observations() >= LEAST_RUNS)?;
        let is_blind = self.are_runs_alike()
            && (-self.unseen() < failing || self.paired().is_some_and(Paired::has_only_zeros));
        let decision = one_look::decide(gain, gains, self.sequential.risks)?;
        Some(decision).filter(|_| !is_blind)
    }

    fn are_runs_alike(&self) -> bool {
        self.gain().is_some_and(|gain| gain.value == 0.0 && gain.error == 0.0)
    }

    /// The decision on the deals that are not `left_out`, if any are.
    fn decision_without(
        &self,
        left_out: impl Fn(&ComparedDeal) -> bool,
    ) -> Option<Option<Decision>> {
        self.deals.iter().any(|deal| left_out(&deal)).then(|| {
            let rest = self.deals.iter().filter(|deal| !left_out(deal));
            self.with_deals(rest.collect()).decision_as_counted()
        })
    }

    /// The decision, and the notices that the deals call for.
    pub fn decide(&self) -> (Option<Decision>, Vec<CheckNotice>) {
        let decision = self.decision_as_counted();
        // A failure adds to the spread, which must not save a candidate that fails without it.
        let has_failure = |deal: &ComparedDeal| deal.scores[0].has_failure(&self.prices);
        if decision != Some(Decision::Fail)
            && self.decision_without(has_failure) == Some(Some(Decision::Fail))
        {
            return (Some(Decision::Fail), vec![CheckNotice::FailedOnFinishedDeals]);
        }
        let notices = match decision {
            Some(Decision::Pass) => self.limits_of_a_pass(),
            None if self.observations() > 0 => self.what_is_lacking(),
            _ => Vec::new(),
        };
        (decision, notices)
    }

    fn limits_of_a_pass(&self) -> Vec<CheckNotice> {
        let mut notices = Vec::new();
        if !self.criteria.counts_forfeits()
            && let Some(earned) = self.decision_without(|deal| deal.scores[1].has_forfeit())
            && earned != Some(Decision::Pass)
        {
            notices.push(CheckNotice::PassedByForfeits { candidate: self.names[0].clone() });
        }
        let is_by_score = !self.objective().is_by_wins() && self.supply != EvidenceSource::Runs;
        if is_by_score && self.paired().is_some_and(|test| !test.has_seen_a_failure()) {
            notices.push(CheckNotice::RareFailures { deals: self.observations() });
        }
        notices
    }

    /// A notice, if the games repeat too much for a verdict.
    pub fn repeats(&self) -> Option<CheckNotice> {
        let llr = Some(self.sequential.without_repeats()?.llr());
        let (distinct, deals) = (self.sequential.deals.distinct, self.observations());
        let notice = CheckNotice::RepeatedGames { distinct, deals, llr };
        self.sequential.is_held_by_repeats().then_some(notice)
    }

    fn what_is_lacking(&self) -> Vec<CheckNotice> {
        if self.paired().is_some_and(Paired::has_only_zeros) {
            return vec![CheckNotice::OnlyZeros];
        }
        let (observations, unit) = (self.observations(), self.supply.unit());
        let (least, is_guarded, to_go) = match (self.gains_of_runs(), self.repeats()) {
            (Some(gains), _) => (LEAST_RUNS, self.are_runs_alike(), self.runs_to_go(gains)),
            (None, Some(repeats)) => return vec![repeats],
            (None, None) => (
                self.paired().map_or(0, |_| Paired::LEAST_DEALS),
                self.paired().is_some_and(|test| test.is_held_by_guard(self.sequential.risks)),
                self.sequential.deals_to_go(),
            ),
        };
        let Some(to_go) = to_go else { return vec![CheckNotice::NoProgress] };
        let mut notices = Vec::new();
        if observations < least {
            notices.push(CheckNotice::TooFew { observations, least, unit });
        } else if is_guarded {
            notices.push(CheckNotice::RareFailuresOpen { observations, unit });
        }
        let weight: f64 = self.deals.iter().map(|deal| deal.weight).sum();
        let worth = weight.min(observations as f64);
        let (has, more) = match self.supply {
            EvidenceSource::Runs => (observations, (to_go.ceil() as u64).max(1)),
            EvidenceSource::Inputs => (observations, roughly(to_go.max(1.0))),
            _ => (self.games, roughly((to_go * self.games as f64 / worth).max(1.0))),
        };
        notices.push(CheckNotice::NeedsMore { has, more, supply: self.supply });
        notices
    }

    fn runs_to_go(&self, gains: [f64; 2]) -> Option<f64> {
        let runs = self.observations() as f64;
        let needed = match self.gain() {
            None => 0.0,
            Some(_) if self.are_runs_alike() => Some(runs * self.unseen() / -gains[0])
                .filter(|runs| runs.is_finite() && *runs > 0.0)?,
            Some(gain) => one_look::observations_needed(gain, runs, gains, self.sequential.risks)?,
        };
        Some(needed.max(LEAST_RUNS as f64) - runs)
    }
}
