//! The result of a bisection, as text and as JSON.

use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

use crate::base::format::{clip, decimals_for, one_line, plural, signed};
use crate::base::notice::Warning;
use crate::report::charts::{self, Axis, Chart, ChartRow, Plot, Ticks};
use crate::stats::Interval;
use crate::versions::abbreviated;

/// More candidates than this are counted, and not listed.
const MOST_LISTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BisectVerdict {
    Drop,
    Inconclusive,
    NoDrop,
}

#[derive(Clone, Serialize)]
pub struct BisectResult {
    pub verdict: BisectVerdict,
    /// The first weaker commit, if it is known.
    pub commit: Option<String>,
    /// The commits that are not ruled out as that one.
    pub candidates: Vec<String>,
    /// Of the first commit that is known to be weaker, or else of the last that was played.
    #[serde(flatten)]
    pub lead: Lead,
    pub games: u64,
    /// Those after the start.
    pub commits: Vec<CommitRecord>,
    pub warnings: Vec<Warning>,
    pub start: String,
    /// In a suite, the game that all this is of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The results of all a suite's games.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Self>,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub agent: String,
    /// What the leads are in.
    #[serde(skip)]
    pub unit: &'static str,
    /// The tolerance, in words.
    #[serde(skip)]
    pub margin: String,
    #[serde(skip)]
    pub is_interrupted: bool,
}

#[derive(Clone, Serialize)]
pub struct CommitRecord {
    pub commit: String,
    pub subject: String,
    pub games: u64,
    #[serde(flatten)]
    pub lead: Lead,
    /// Why it could not be played.
    pub skipped: Option<String>,
}

/// A commit's strength minus that of the range's start, with its 95% interval. If one side won
/// every game, it is only a bound, and one end is missing.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Lead {
    pub difference: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Lead {
    fn interval(self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }

    fn show(self, value: f64) -> String {
        let scale = self.interval().map_or(value / 10.0, |ends| (ends.high - ends.low) / 2.0);
        signed(value, decimals_for(scale))
    }

    fn value(self) -> Option<String> {
        let bound = match (self.low, self.high) {
            (Some(_), None) => "above ",
            (None, Some(_)) => "below ",
            _ => "",
        };
        Some(format!("{bound}{}", self.show(self.difference?)))
    }

    fn describe(self, unit: &str) -> Option<String> {
        let ends = |Interval { low, high }| {
            format!(" (95% interval {} to {})", self.show(low), self.show(high))
        };
        Some(format!("{} {unit}{}", self.value()?, self.interval().map(ends).unwrap_or_default()))
    }
}

impl CommitRecord {
    fn title(&self) -> String {
        one_line(&format!("{} {}", abbreviated(&self.commit), clip(&self.subject, 50)))
    }
}

impl BisectResult {
    /// Combines the results of a suite's tasks: the one with the earliest drop, or else an
    /// inconclusive one.
    pub fn of_tasks(mut tasks: Vec<Self>) -> Self {
        tasks.sort_by_key(|task| {
            let is_open = |record: &CommitRecord| task.candidates.contains(&record.commit);
            (task.verdict, task.commits.iter().position(is_open), task.candidates.len())
        });
        let is_interrupted = tasks.iter().any(|task| task.is_interrupted);
        let warnings = tasks.iter().flat_map(|task| task.warnings.clone()).collect();
        let first = tasks[0].clone();
        tasks.retain(|task| task.task.is_some());
        Self { tasks, warnings, is_interrupted, ..first }
    }

    fn headline(&self) -> String {
        let on_task = self.task.as_ref().map(|game| format!(" on {game}")).unwrap_or_default();
        let (agent, margin) = (self.agent.clone() + &on_task, &self.margin);
        let (start, games) = (abbreviated(&self.start), plural(self.games, "game"));
        let lead =
            self.lead.describe(self.unit).map(|lead| format!(", at {lead}")).unwrap_or_default();
        let blamed =
            self.commits.iter().find(|record| Some(&record.commit) == self.commit.as_ref());
        one_line(&match (self.verdict, blamed) {
            (BisectVerdict::Drop, Some(record)) => {
                format!(
                    "Found: {agent} has been weaker than at {start} since {}{lead}, after {games}.",
                    record.title()
                )
            }
            (BisectVerdict::Drop, None) => format!(
                "Found: {agent} has become weaker than at {start}{lead}, but {games} don't single out a commit."
            ),
            (BisectVerdict::NoDrop, _) => {
                format!(
                    "No drop: with {margin}, {agent} is no weaker than at {start}{lead}, after {games}."
                )
            }
            (BisectVerdict::Inconclusive, _) => {
                format!(
                    "Inconclusive: {games} don't show whether {agent} has become weaker than at {start}."
                )
            }
        })
    }

    /// Each played commit's strength against the start.
    pub fn chart(&self) -> Chart {
        let row =
            |name, data| ChartRow { rank: String::new(), name, group: None, data: Some(data) };
        let start = charts::ChartEstimate { text: "0".into(), ..charts::ChartEstimate::default() };
        let played = self.commits.iter().filter_map(|record| {
            let (value, text) = (record.lead.difference?, record.lead.value()?);
            Some(row(
                record.title(),
                charts::ChartEstimate {
                    value,
                    interval: record.lead.interval(),
                    bound: None,
                    text,
                },
            ))
        });
        let rows =
            [row(format!("{} (start)", abbreviated(&self.start)), start)].into_iter().chain(played);
        let axis = Axis::new(format!("Difference from the start ({})", self.unit), Ticks::Linear);
        Chart {
            name: "commits".into(),
            title: format!("{} by commit", self.agent),
            note: self.headline(),
            plot: Plot::Intervals(axis, rows.collect()),
        }
    }
}

impl Display for BisectResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        for record in &self.commits {
            if let Some(cause) = &record.skipped {
                write!(
                    f,
                    "\n  {}: skipped; {}",
                    record.title(),
                    one_line(cause.lines().next().unwrap_or(""))
                )?;
            } else if let Some(lead) = record.lead.describe(self.unit) {
                write!(f, "\n  {}: {lead} over {}", record.title(), plural(record.games, "game"))?;
            }
        }
        if self.commit.is_none() && !self.candidates.is_empty() {
            write!(f, "\nStill open: {}", plural(self.candidates.len() as u64, "commit"))?;
            let open =
                self.commits.iter().filter(|record| self.candidates.contains(&record.commit));
            open.take(MOST_LISTED).try_for_each(|record| write!(f, "\n  {}", record.title()))?;
        }
        self.tasks.iter().skip(1).try_for_each(|task| write!(f, "\n{task}"))
    }
}
