//! The sentences that report a comparison's result.

use super::{Comparison, Conclusion, heavy_tails};
use crate::base::format::{count, decimals_for, number, percent, plural, short, signed};
use crate::jobs::check::{Finding, Outcome, TestProgress};
use crate::stats::sequential::{Decision, Paired, Pentanomial, Test};
use crate::stats::{Difference, Interval};

impl Comparison {
    /// The LLR that fails, and the one that passes.
    fn bounds(&self) -> [f64; 2] {
        [Decision::Fail, Decision::Pass].map(|decision| self.sequential.risks.bound(decision))
    }

    pub fn progress(&self) -> Option<TestProgress> {
        if self.observations() == 0 {
            return None;
        }
        let (estimate, pentanomial) = match &self.sequential.test {
            Test::Points(test) => (brief_elo(test), test.counts()),
            Test::Scores(test) => {
                (format!("gain {}", with_margin(test.gain, test.estimate()?.margin())), None)
            }
        };
        let llr = self.sequential.test.llr();
        Some(TestProgress { llr, bounds: self.bounds(), estimate, pentanomial })
    }

    pub fn conclude(&self) -> Conclusion {
        let [candidate, baseline] = &self.names;
        let objective = self.objective();
        let (decision, notices) = self.decide();
        let elo_model = self.criteria.elo_model.unwrap_or_default();
        let mut finding = Finding {
            name: format!("{candidate} against {baseline}"),
            outcome: decision.into(),
            games: self.games,
            elo_model: objective.is_by_wins().then(|| elo_model.name().into()),
            ..Finding::default()
        };
        let estimate = match (self.difference(), &self.sequential.test) {
            (None, _) => "no estimate".into(),
            (Some(lead), Test::Points(test)) => self.describe_points(lead, test, &mut finding),
            (Some(lead), Test::Scores(test)) => self.describe_means(lead, test, &mut finding),
        };
        let [passes, fails] = self.criteria.claims(objective);
        let claim = match finding.outcome {
            Outcome::Pass => format!("{candidate} {passes} {baseline}"),
            Outcome::Fail => format!("{candidate} {fails} {baseline}"),
            Outcome::Inconclusive => {
                format!("it is unclear whether {candidate} {passes} {baseline}")
            }
        };
        finding.sentence = format!("{claim}, at {estimate} over {}.", plural(self.games, "game"));
        self.describe_test(&mut finding);
        let mut conclusion = Conclusion::new(candidate, finding, notices);
        if self.paired().is_some() {
            let values = [0, 1].map(|role| self.values(role));
            conclusion.add(heavy_tails(self.names.iter().zip(&values)));
        }
        conclusion
    }

    fn describe_test(&self, finding: &mut Finding) {
        let margin = self.criteria.describe(self.objective());
        if self.gains_of_runs().is_some() {
            let runs = plural(self.observations(), "training run");
            finding.evidence.push(format!("By one-sided t tests on {runs} each, with {margin}."));
        } else {
            let llr = self.sequential.test.llr();
            let bounds @ [fails, passes] = self.bounds();
            finding.path = self.path.iter().copied().chain([(self.games, llr)]).collect();
            (finding.llr, finding.bounds) = (Some(llr), bounds);
            finding.evidence.push(format!(
                "LLR {} with {margin}; it passes at {passes:+.2} and fails at {fails:+.2}.",
                signed(llr, 2)
            ));
            finding.is_decided_early =
                finding.outcome != Outcome::Inconclusive && fails < llr && llr < passes;
            finding.evidence.extend(finding.early_decision().map(String::from));
        }
        if self.sharers > 1 {
            finding.evidence.push(format!(
                "The {} comparisons share a {}% risk of a false fail.",
                self.sharers,
                short(100.0 * self.criteria.risks().false_fail)
            ));
        }
    }

    fn describe_points(
        &self,
        lead: Difference,
        test: &Pentanomial,
        finding: &mut Finding,
    ) -> String {
        finding.pentanomial = test.counts();
        if let Some(counts) = test.counts() {
            let counts = counts.map(count).join(" / ");
            let sentence =
                format!("Pairs in which it took 0 / 0.5 / 1 / 1.5 / 2 points: {counts}.");
            finding.evidence.push(sentence);
        } else if self.objective().sides() > 2 {
            finding.evidence.push(format!(
                "It finished ahead of {} of the seats of {}, with ties as halves, on {}.",
                percent(1.0 - self.baseline_mean(), 1),
                self.names[1],
                plural(self.observations(), "deal")
            ));
        }
        if let Some((elo, margin)) = test.normalized_elo() {
            finding.evidence.push(format!("In normalized Elo: {}.", with_margin(elo, margin)));
        }
        finding.set_difference(lead);
        match (finding.difference, finding.low) {
            (Some(_), _) => describe(lead, "Elo", half_width(lead).map_or(0, decimals_for)),
            (None, Some(_)) => {
                format!("more than {} Elo (it won every game)", signed(lead.lead, 0))
            }
            (None, None) => format!("less than {} Elo (it lost every game)", signed(lead.lead, 0)),
        }
    }

    fn describe_means(&self, lead: Difference, test: &Paired, finding: &mut Finding) -> String {
        let objective = self.objective();
        let unit = match objective.is_by_share() {
            true => "mean percentage of the deal's best",
            false if objective.is_by_wins() => "points per game",
            false => "mean score",
        };
        let baseline = self.baseline_mean();
        let gap = lead.scaled(objective.sign());
        let decimals = decimals_for(half_width(gap).unwrap_or(test.baseline / 10.0));
        finding.evidence.push(format!(
            "The {unit}{}: {} for {}, and {} for {}.",
            if objective.is_by_cost() { ", where lower is better" } else { "" },
            number(baseline + gap.lead, decimals),
            self.names[0],
            number(baseline, decimals),
            self.names[1]
        ));
        if !objective.is_solo() && !objective.is_by_wins() && self.criteria.is_share() {
            let stake = short(test.baseline);
            finding.evidence.push(format!("Percentages are of the mean size of a score, {stake}."));
        }
        finding.set_difference(gap);
        describe(gap, &format!("in {unit}"), decimals)
    }
}

fn brief_elo(test: &Pentanomial) -> String {
    let normalized = test.normalized_elo();
    let normalized = normalized.map(|(elo, margin)| format!(", nElo {}", with_margin(elo, margin)));
    match test.elo() {
        (elo, None) => format!("Elo beyond {}", signed(elo, 0)),
        (elo, Some(interval)) => {
            let logistic = with_margin(elo, interval.high - elo);
            format!("Elo {logistic}{}", normalized.unwrap_or_default())
        }
    }
}

fn with_margin(value: f64, margin: f64) -> String {
    let decimals = decimals_for(margin);
    format!("{} ± {}", signed(value, decimals), number(margin, decimals))
}

fn half_width(difference: Difference) -> Option<f64> {
    let Interval { low, high } = difference.interval?;
    Some((high - low) / 2.0).filter(|width| width.is_finite())
}

fn describe(difference: Difference, unit: &str, decimals: usize) -> String {
    let range = half_width(difference).and(difference.interval).map(|Interval { low, high }| {
        format!(" (95% interval {} to {})", signed(low, decimals), signed(high, decimals))
    });
    format!("{} {unit}{}", signed(difference.lead, decimals), range.unwrap_or_default())
}
