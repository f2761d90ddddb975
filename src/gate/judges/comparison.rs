//! A candidate against a baseline, wherever their games come from: when to stop, and what to say.

use super::{Repeats, forecast};
use crate::base::error::Result;
use crate::base::format::{count, decimals_for, number, plural, short, signed};
use crate::config::Margin;
use crate::gate::{Finding, Outcome};
use crate::model::{GameResult, Scoring};
use crate::stats::Interval;
use crate::stats::sequential::{BOUND, Paired, Pentanomial, Tolerance, roughly};

/// Games that are still repeating after this many deals will go on doing so.
const PATIENCE: u64 = 50;
const PATH_POINTS: usize = 800;

/// The baseline's solo score as the test counts it, and how much better the candidate's is.
fn weigh(scoring: Scoring, baseline: f64, candidate: f64) -> (f64, f64) {
    let share = |own: f64, other: f64| 100.0 * scoring.share(own, scoring.best(own, other));
    if scoring.relative {
        let baseline_share = share(baseline, candidate);
        (baseline_share, share(candidate, baseline) - baseline_share)
    } else {
        (baseline, scoring.sign() * (candidate - baseline))
    }
}

#[derive(Clone)]
enum Test {
    /// The two play each other.
    Match(Pentanomial),
    /// Each plays alone.
    Solo(Paired, Scoring),
    /// Each plays the same opponents.
    Gauntlet(Paired),
}

#[derive(Clone)]
pub struct Comparison {
    /// The candidate's and the baseline's.
    pub names: [String; 2],
    margin: Margin,
    test: Test,
    llr: f64,
    deals: u64,
    games: u64,
    repeats: Repeats,
    path: Vec<(u64, f64)>,
    /// The deals between two points of the path.
    stride: u64,
}

impl Comparison {
    pub fn versus(names: [String; 2], margin: &Margin) -> Result<Self> {
        Ok(Self::new(names, margin, Test::Match(Pentanomial::new(margin.hypotheses()?))))
    }

    pub fn solo(names: [String; 2], margin: &Margin, scoring: Scoring) -> Result<Self> {
        let test = Paired::new(margin.solo(scoring.relative)?);
        Ok(Self::new(names, margin, Test::Solo(test, scoring)))
    }

    /// `points` is the baseline's mean against each opponent.
    pub fn gauntlet(names: [String; 2], margin: &Margin, points: &[f64]) -> Result<Self> {
        let test = Paired::new(Tolerance::of_elo(margin.elo()?, points));
        Ok(Self::new(names, margin, Test::Gauntlet(test)))
    }

    fn new(names: [String; 2], margin: &Margin, test: Test) -> Self {
        let (llr, deals, games, repeats, path) = Default::default();
        Self { names, margin: margin.clone(), test, llr, deals, games, repeats, path, stride: 1 }
    }

    /// Adds a deal by its games and each side's mean score, and returns how much worse the
    /// candidate did.
    pub fn add<'a>(
        &mut self,
        games: impl IntoIterator<Item = &'a GameResult>,
        baseline: f64,
        candidate: f64,
    ) -> f64 {
        let (baseline, gain) = match self.test {
            Test::Solo(_, scoring) => weigh(scoring, baseline, candidate),
            _ => (baseline, candidate - baseline),
        };
        self.llr = match &mut self.test {
            Test::Match(test) => {
                test.add(candidate);
                test.llr()
            }
            Test::Solo(test, _) | Test::Gauntlet(test) => {
                test.add(baseline, gain);
                test.llr()
            }
        };
        for row in games {
            self.games += 1;
            self.repeats.see(row);
        }
        self.deals += 1;
        if self.deals.is_multiple_of(self.stride) {
            self.path.push((self.games, self.llr));
        }
        if self.path.len() == PATH_POINTS {
            self.path = self.path.iter().copied().skip(1).step_by(2).collect();
            self.stride *= 2;
        }
        -gain
    }

    pub fn llr(&self) -> f64 {
        self.llr
    }

    pub fn paired(&self) -> Option<&Paired> {
        match &self.test {
            Test::Match(_) => None,
            Test::Solo(test, _) | Test::Gauntlet(test) => Some(test),
        }
    }

    fn has_crossed(&self) -> bool {
        self.llr.abs() >= BOUND && self.paired().is_none_or(Paired::may_decide)
    }

    /// Whether more games would be wasted.
    pub fn is_settled(&self) -> bool {
        self.has_crossed() && (self.repeats.too_few().is_none() || self.deals >= PATIENCE)
            || self.paired().is_some_and(|test| test.is_meaningless(false))
    }

    pub fn outcome(&self) -> Outcome {
        match self.has_crossed() && self.repeats.too_few().is_none() {
            true if self.llr > 0.0 => Outcome::Pass,
            true => Outcome::Fail,
            false => Outcome::Inconclusive,
        }
    }

    /// Says so if the games repeat too much for a verdict.
    pub fn complaint(&self) -> Option<String> {
        self.repeats.complaint(self.deals)
    }

    pub fn objection(&self) -> Result<()> {
        match self.paired().filter(|test| test.is_meaningless(true)) {
            None => Ok(()),
            Some(test) => Err(self.margin.place.error(format!(
                "the mean of {} is {}, and a share of that means nothing; give an absolute tolerance in points, as in --tolerance 10",
                self.names[1],
                short(test.baseline)
            ))),
        }
    }

    pub fn conclude(&self) -> Finding {
        let ([candidate, baseline], outcome) = (&self.names, self.outcome());
        let mut finding = Finding {
            name: format!("{candidate} against {baseline}"),
            outcome,
            games: self.games,
            llr: Some(self.llr),
            path: self.path.iter().copied().chain([(self.games, self.llr)]).collect(),
            ..Finding::default()
        };
        let estimate = match &self.test {
            _ if self.deals == 0 => "no estimate".into(),
            Test::Match(test) => describe_match(test, &mut finding),
            Test::Solo(test, scoring) if scoring.relative => {
                self.describe_means(test, "mean percentage of the deal's best", 1.0, &mut finding)
            }
            Test::Solo(test, scoring) => {
                self.describe_means(test, "mean score", scoring.sign(), &mut finding)
            }
            Test::Gauntlet(test) => self.describe_means(test, "points per game", 1.0, &mut finding),
        };
        let [passes, fails] = self.margin.claims();
        let claim = match outcome {
            Outcome::Pass => format!("{candidate} {passes} {baseline}"),
            Outcome::Fail => format!("{candidate} {fails} {baseline}"),
            Outcome::Inconclusive => {
                format!("it is unclear whether {candidate} {passes} {baseline}")
            }
        };
        finding.sentence = format!("{claim}, at {estimate} over {}.", plural(self.games, "game"));
        finding.evidence.push(format!(
            "LLR {} with {}; it passes at +{BOUND:.2} and fails at -{BOUND:.2}.",
            signed(self.llr, 2),
            self.margin.describe(matches!(self.test, Test::Solo(..)))
        ));
        if let Some(complaint) = self.complaint() {
            finding.evidence.push(complaint);
        } else if outcome == Outcome::Inconclusive {
            finding.more_games = self.games_to_go();
            finding.evidence.extend(finding.more_games.map(forecast));
        }
        finding
    }

    fn games_to_go(&self) -> Option<u64> {
        let deals = match &self.test {
            Test::Match(test) => test.deals_to_go(),
            Test::Solo(test, _) | Test::Gauntlet(test) => test.deals_to_go(),
        };
        let games = deals * self.games as f64 / self.deals as f64;
        games.is_finite().then(|| roughly(games.max(1.0)))
    }

    /// `sign` turns a gain back into a difference of scores.
    fn describe_means(
        &self,
        test: &Paired,
        unit: &str,
        sign: f64,
        finding: &mut Finding,
    ) -> String {
        let difference = sign * test.gain;
        let margin = test.interval().map(|interval| interval.high - test.gain);
        let scale = margin.filter(|&margin| margin > 0.0).unwrap_or(test.baseline / 10.0);
        let decimals = decimals_for(scale);
        finding.evidence.push(format!(
            "The {unit}{}: {} for {}, and {} for {}.",
            if sign < 0.0 { ", where lower is better" } else { "" },
            number(test.baseline + difference, decimals),
            self.names[0],
            number(test.baseline, decimals),
            self.names[1]
        ));
        let interval = margin.and_then(|margin| Interval::around(difference, margin));
        describe_difference(difference, interval, &format!("in {unit}"), decimals, finding)
    }
}

fn describe_match(test: &Pentanomial, finding: &mut Finding) -> String {
    finding.pentanomial = Some(test.counts);
    let counts = test.counts.map(count).join(" / ");
    finding
        .evidence
        .push(format!("Pairs in which it took 0 / 0.5 / 1 / 1.5 / 2 points: {counts}."));
    match test.elo() {
        (elo, None) if test.counts[0] == 0 => {
            finding.low = Some(elo);
            format!("more than {} Elo (it won every game)", signed(elo, 0))
        }
        (elo, None) => {
            finding.high = Some(elo);
            format!("less than {} Elo (it lost every game)", signed(elo, 0))
        }
        (elo, Some(interval)) => {
            let decimals = decimals_for(interval.high - elo);
            describe_difference(elo, Some(interval), "Elo", decimals, finding)
        }
    }
}

fn describe_difference(
    difference: f64,
    interval: Option<Interval>,
    unit: &str,
    decimals: usize,
    finding: &mut Finding,
) -> String {
    finding.difference = Some(difference);
    (finding.low, finding.high) = interval.map(|Interval { low, high }| (low, high)).unzip();
    let range = interval.map(|Interval { low, high }| {
        format!(" (95% interval {} to {})", signed(low, decimals), signed(high, decimals))
    });
    format!("{} {unit}{}", signed(difference, decimals), range.unwrap_or_default())
}
