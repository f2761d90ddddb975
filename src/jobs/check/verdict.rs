//! The result of a check, as text and as JSON.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::Serialize;

use crate::base::format::{list, one_line};
use crate::base::notice::Warning;
use crate::stats::Difference;
use crate::stats::sequential::Decision;
use crate::store::history::HistoryEntry;

/// The answer to a check. They are ordered from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The games show that the agent is good enough.
    Pass,
    /// The games show neither.
    #[default]
    Inconclusive,
    /// The games show that it isn't, or it forfeited one.
    Fail,
}

impl From<Option<Decision>> for Outcome {
    fn from(decision: Option<Decision>) -> Self {
        match decision {
            Some(Decision::Pass) => Self::Pass,
            Some(Decision::Fail) => Self::Fail,
            None => Self::Inconclusive,
        }
    }
}

impl Outcome {
    pub(super) fn word(self) -> &'static str {
        ["Passed", "Inconclusive", "Failed"][self as usize]
    }
}

/// The result of a [`Check`](crate::Check). It prints as `topseed check` does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[must_use = "a verdict fails nothing by itself; call `assert_passed`"]
pub struct Verdict {
    /// The worst outcome among the checks.
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    /// One for each comparison, stored agent or `[[check]]` table.
    pub checks: Vec<Finding>,
    /// What was left out of the checks, and why.
    pub warnings: Vec<String>,
}

/// The result of one check.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What was checked, which stays the same from run to run. No two checks of a verdict share one.
    pub name: String,
    /// The task, if there are several.
    pub task: Option<String>,
    /// Whether it passed.
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    /// What was found.
    pub sentence: String,
    /// Sentences that back it up.
    pub evidence: Vec<String>,
    /// What qualifies or overrules the statistics, and what an inconclusive check lacks, by code.
    /// Each is also in the sentence or the evidence.
    pub notices: Vec<Warning>,
    /// The games that were played or read.
    pub games: u64,
    /// A comparison's log-likelihood ratio, which by default passes at 2.94 and fails at -2.94.
    pub llr: Option<f64>,
    /// `logistic` or `normalized`, where the tolerance or the bounds are in Elo.
    pub elo_model: Option<String>,
    /// Pairs of games by the candidate's points in them, from 0 to 2.
    pub pentanomial: Option<[u64; 5]>,
    /// The candidate minus the baseline: in logistic Elo if they played each other for wins, or
    /// else in mean score.
    pub difference: Option<f64>,
    /// The low end of the difference's 95% interval.
    pub low: Option<f64>,
    /// The high end.
    pub high: Option<f64>,
    /// The games that were forfeited.
    pub forfeits: u64,
    /// Whether every game equals the stored one.
    pub unchanged: bool,
    /// About how many more games an inconclusive check would take. None where it needs more inputs
    /// or training runs.
    pub more_games: Option<u64>,
    /// The games worth a look: a forfeit, the first that changed, and the worst of a failure.
    pub exhibits: Vec<Exhibit>,
    /// The games so far and the LLR, at intervals.
    #[serde(skip)]
    pub(crate) path: Vec<(u64, f64)>,
    /// The LLR that fails, and the one that passes.
    #[serde(skip)]
    pub(crate) bounds: [f64; 2],
    /// The test decided while its LLR was between the bounds.
    #[serde(skip)]
    pub(crate) is_decided_early: bool,
    /// The games could be hiding a fault, so not even `--inconclusive pass` lets it through.
    #[serde(skip)]
    pub(crate) is_withheld: bool,
    /// Who was compared with whom, for a history.
    #[serde(skip)]
    pub(crate) matchup: Option<Box<HistoryEntry>>,
}

/// A game that a finding points to, such as the candidate's worst.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exhibit {
    /// The game's id in the check's run folder or results file.
    pub id: u64,
    /// Why it is shown.
    pub description: String,
    /// The command that shows it, if the games were saved.
    pub replay: Option<String>,
    /// Its address in the viewer: the path of a `report.html`, and a fragment.
    pub page: Option<String>,
    /// Its input file, or what a results file calls its deal.
    pub input: Option<String>,
    #[serde(skip)]
    pub(crate) deal: Option<u32>,
}

impl Verdict {
    pub(super) fn new(mut checks: Vec<Finding>, warnings: Vec<String>) -> Self {
        // Of several JUnit cases with one name, GitLab shows only the first.
        let mut names = BTreeSet::new();
        for (check, number) in checks.iter_mut().zip(1..) {
            while !names.insert(one_line(&check.name)) {
                check.name += &format!(" (check {number})");
            }
        }
        let outcome = checks.iter().map(|check| check.outcome).max().unwrap_or_default();
        Self { outcome, checks, warnings }
    }

    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Pass
    }

    /// Fails a test unless every check passed.
    ///
    /// # Panics
    /// With the verdict and its evidence, if a check failed or was inconclusive.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "{self}");
    }

    /// The sentence that sums up several checks.
    pub(super) fn overview(&self) -> Option<String> {
        let share = |outcome: Outcome| {
            let count = self.checks.iter().filter(|check| check.outcome == outcome).count();
            (count > 0).then(|| format!("{count} {}", outcome.word().to_lowercase()))
        };
        let shares = [Outcome::Fail, Outcome::Inconclusive, Outcome::Pass].map(share);
        let shares = list(shares.into_iter().flatten());
        let failed = self.checks.iter().filter(|check| check.outcome == Outcome::Fail);
        let tasks = BTreeSet::from_iter(failed.filter_map(|check| check.task.as_ref()));
        let tasks = match tasks.is_empty() {
            true => String::new(),
            false => format!(" It failed on {}.", list(tasks)),
        };
        let checks = self.checks.len();
        let word = self.outcome.word();
        (checks > 1).then(|| one_line(&format!("{word}: of {checks} checks, {shares}.{tasks}")))
    }
}

impl Finding {
    /// Explains a verdict whose LLR is still between its bounds.
    pub(super) fn early_decision(&self) -> Option<&'static str> {
        self.is_decided_early
            .then_some("A second test, for clear cases, decided before the LLR reached a bound.")
    }

    /// Copies the figures of a difference. If one side won every game, there is only a bound.
    pub(super) fn set_difference(&mut self, difference: Difference) {
        let Difference { lead, interval, .. } = difference;
        [self.low, self.high] = difference.finite_ends();
        let ends = interval.map(|interval| [interval.low, interval.high]);
        let is_bound = ends
            .is_some_and(|ends| ends.contains(&lead) && ends.iter().any(|end| end.is_infinite()));
        self.difference = (!is_bound).then_some(lead);
    }

    /// Names the task that it is about, if there are several.
    pub(super) fn on_task(self, task: Option<&str>) -> Self {
        let Some(task) = task else { return self };
        Self {
            name: format!("{task}: {}", self.name),
            sentence: format!("on {task}, {}", self.sentence),
            task: Some(task.into()),
            ..self
        }
    }

    pub(super) fn headline(&self) -> String {
        one_line(&format!("{}: {}", self.outcome.word(), self.sentence))
    }
}

impl Exhibit {
    pub(super) fn set_input(&mut self, input: Option<String>) {
        self.description.extend(input.iter().map(|input| format!(" Its input is {input}")));
        self.input = input;
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        self.evidence.iter().try_for_each(|line| write!(f, "\n  {}", one_line(line)))?;
        for Exhibit { description, replay, page, .. } in &self.exhibits {
            write!(f, "\n  {}", one_line(description))?;
            replay.iter().chain(page).try_for_each(|line| write!(f, "\n    {}", one_line(line)))?;
        }
        Ok(())
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let checks = self.checks.iter().map(ToString::to_string);
        f.write_str(&self.overview().into_iter().chain(checks).collect::<Vec<_>>().join("\n\n"))
    }
}
