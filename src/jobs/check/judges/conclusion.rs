//! What a comparison has found, in numbers and in words.

use super::{Comparison, forecast, heavy_tails, repeating};
use crate::base::format::{count, decimals_for, number, percent, plural, short, signed};
use crate::jobs::check::{Finding, Outcome, Progress};
use crate::stats::Interval;
use crate::stats::sequential::{Decision, Paired, Pentanomial, Test, roughly};

impl Comparison {
    pub fn outcome(&self) -> Outcome {
        match self.sequential.decision() {
            Some(Decision::Pass) => Outcome::Pass,
            Some(Decision::Fail) => Outcome::Fail,
            None => Outcome::Inconclusive,
        }
    }

    /// The LLR that fails, and the one that passes.
    fn bounds(&self) -> [f64; 2] {
        [Decision::Fail, Decision::Pass].map(|decision| self.sequential.risks.bound(decision))
    }

    pub fn progress(&self) -> Option<Progress> {
        if self.deals() == 0 {
            return None;
        }
        let (estimate, pentanomial) = match &self.sequential.test {
            Test::Points(test) => (brief_elo(test), test.counts()),
            Test::Scores(test) => {
                let margin = test.interval().map(|interval| interval.high - test.gain);
                (format!("gain {}", with_margin(test.gain, margin?)), None)
            }
        };
        let llr = self.sequential.test.llr();
        Some(Progress { llr, bounds: self.bounds(), estimate, pentanomial })
    }

    pub fn conclude(&self) -> Finding {
        let [candidate, baseline] = &self.names;
        let llr = self.sequential.test.llr();
        let elo_model = self.criteria.elo_model.unwrap_or_default();
        let mut finding = Finding {
            name: format!("{candidate} against {baseline}"),
            outcome: self.outcome(),
            games: self.games,
            llr: Some(llr),
            elo_model: self.basis.is_by_wins().then(|| elo_model.name().into()),
            path: self.path.iter().copied().chain([(self.games, llr)]).collect(),
            bounds: self.bounds(),
            ..Finding::default()
        };
        let estimate = match &self.sequential.test {
            _ if self.deals() == 0 => "no estimate".into(),
            Test::Points(test) => self.describe_points(test, &mut finding),
            Test::Scores(test) => self.describe_means(test, &mut finding),
        };
        let [passes, fails] = self.criteria.claims(self.basis);
        let claim = match finding.outcome {
            Outcome::Pass => format!("{candidate} {passes} {baseline}"),
            Outcome::Fail => format!("{candidate} {fails} {baseline}"),
            Outcome::Inconclusive => {
                format!("it is unclear whether {candidate} {passes} {baseline}")
            }
        };
        finding.sentence = format!("{claim}, at {estimate} over {}.", plural(self.games, "game"));
        self.describe_test(llr, &mut finding);
        if finding.outcome == Outcome::Inconclusive && self.deals() > 0 {
            self.explain_wait(&mut finding);
        }
        finding.evidence.extend(heavy_tails(self.names.iter().zip(&self.scores)));
        finding
    }

    fn describe_test(&self, llr: f64, finding: &mut Finding) {
        let [fails, passes] = self.bounds();
        finding.evidence.push(format!(
            "LLR {} with {}; it passes at {passes:+.2} and fails at {fails:+.2}.",
            signed(llr, 2),
            self.criteria.describe(self.basis)
        ));
        if self.sharers > 1 {
            finding.evidence.push(format!(
                "The {} comparisons share a {}% risk of a false fail.",
                self.sharers,
                short(100.0 * self.criteria.risks().false_fail)
            ));
        }
        if finding.outcome != Outcome::Inconclusive && fails < llr && llr < passes {
            let reason = "The deals agree so well that the rule for clear cases decided first.";
            finding.evidence.push(reason.into());
        }
    }

    /// Says so if the games repeat too much for a verdict.
    pub fn complaint(&self) -> Option<String> {
        let llr = signed(self.sequential.without_repeats()?.llr(), 2);
        let effect = format!("Counting each once, the LLR is {llr}.");
        let deals = &self.sequential.deals;
        self.sequential.is_held_by_repeats().then(|| repeating(deals, &effect))
    }

    /// Says what an inconclusive comparison lacks.
    fn explain_wait(&self, finding: &mut Finding) {
        if let Some(complaint) = self.complaint() {
            return finding.evidence.push(complaint);
        }
        let Some(deals) = self.sequential.deals_to_go() else {
            let reason = "Every deal has ended alike, which moves the LLR neither way, so more of \
                          them would decide nothing.";
            return finding.evidence.push(reason.into());
        };
        if self.paired().is_some() && self.deals() < Paired::LEAST_DEALS {
            finding.evidence.push(format!(
                "Scores are judged only from {} independent deals or runs on; there are {}.",
                Paired::LEAST_DEALS,
                self.deals()
            ));
        }
        let games = roughly((deals * self.games as f64 / self.deals() as f64).max(1.0));
        finding.more_games = Some(games);
        finding.evidence.push(forecast(games));
    }

    fn describe_points(&self, test: &Pentanomial, finding: &mut Finding) -> String {
        finding.pentanomial = test.counts();
        if let Some(counts) = test.counts() {
            let counts = counts.map(count).join(" / ");
            let sentence =
                format!("Pairs in which it took 0 / 0.5 / 1 / 1.5 / 2 points: {counts}.");
            finding.evidence.push(sentence);
        } else if self.basis.seats > 2 {
            finding.evidence.push(format!(
                "It finished ahead of {} of the seats of {}, with ties as halves, on {}.",
                percent(1.0 - self.baseline_total / self.deals() as f64, 1),
                self.names[1],
                plural(self.deals(), "deal")
            ));
        }
        if let Some((elo, margin)) = test.normalized_elo() {
            finding.evidence.push(format!("In normalized Elo: {}.", with_margin(elo, margin)));
        }
        match test.elo() {
            (elo, None) if self.baseline_total == 0.0 => {
                finding.low = Some(elo);
                format!("more than {} Elo (it won every game)", signed(elo, 0))
            }
            (elo, None) => {
                finding.high = Some(elo);
                format!("less than {} Elo (it lost every game)", signed(elo, 0))
            }
            (elo, Some(interval)) => {
                let margin = self.widened(interval.high - elo);
                describe_difference(elo, margin, "Elo", margin.map_or(0, decimals_for), finding)
            }
        }
    }

    fn describe_means(&self, test: &Paired, finding: &mut Finding) -> String {
        let sign = self.basis.scoring.sign();
        let unit = match self.basis.scoring.relative {
            true => "mean percentage of the deal's best",
            false if self.basis.is_by_wins() => "points per game",
            false => "mean score",
        };
        let baseline = self.baseline_total / self.deals() as f64;
        let difference = sign * test.gain;
        let margin = test.interval().and_then(|interval| self.widened(interval.high - test.gain));
        let scale = margin.filter(|&margin| margin > 0.0).unwrap_or(test.baseline / 10.0);
        let decimals = decimals_for(scale);
        finding.evidence.push(format!(
            "The {unit}{}: {} for {}, and {} for {}.",
            if sign < 0.0 { ", where lower is better" } else { "" },
            number(baseline + difference, decimals),
            self.names[0],
            number(baseline, decimals),
            self.names[1]
        ));
        if !self.basis.is_solo() && !self.basis.is_by_wins() && self.criteria.is_share() {
            let stake = short(test.baseline);
            finding.evidence.push(format!("Percentages are of the mean size of a score, {stake}."));
        }
        describe_difference(difference, margin, &format!("in {unit}"), decimals, finding)
    }

    /// An interval's margin with each distinct deal counted once; none if they are too few.
    fn widened(&self, margin: f64) -> Option<f64> {
        let deals = &self.sequential.deals;
        (deals.are_enough() || !deals.repeat_notably()).then(|| margin * deals.inflation().sqrt())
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

fn describe_difference(
    difference: f64,
    margin: Option<f64>,
    unit: &str,
    decimals: usize,
    finding: &mut Finding,
) -> String {
    let interval = margin.and_then(|margin| Interval::around(difference, margin));
    finding.difference = Some(difference);
    finding.low = interval.map(|interval| interval.low);
    finding.high = interval.map(|interval| interval.high);
    let range = interval.map(|Interval { low, high }| {
        format!(" (95% interval {} to {})", signed(low, decimals), signed(high, decimals))
    });
    format!("{} {unit}{}", signed(difference, decimals), range.unwrap_or_default())
}
