//! Which columns a run's `results.csv` has.

use super::identity;
use crate::model::{GameResult, Measure};

const FORMAT_1: [&str; 11] =
    ["id", "deal", "agent", "first", "second", "score", "result", "moves", "end", "fault", "trace"];
const METRIC_PREFIX: &str = "metric_";

/// A metric's column heading, changed if it would clash with a fixed column of format 1.
pub fn metric_heading(name: &str) -> String {
    if FORMAT_1.contains(&name) { format!("{METRIC_PREFIX}{name}") } else { name.into() }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub seats: usize,
    /// Which way the scores run.
    pub measure: Measure,
    /// Whether each seat's score is known, in columns or else as its points.
    pub keeps_scores: bool,
    /// Whether each seat's score has a column. Two seats gain them with the first game whose scores
    /// say more than its result.
    pub has_scores: bool,
}

impl Layout {
    /// The layout of a run that has no games yet.
    pub fn new(seats: usize, measure: Measure, keeps_scores: bool) -> Self {
        Self {
            seats,
            measure,
            keeps_scores: seats > 2 || seats == 2 && keeps_scores,
            has_scores: seats > 2,
        }
    }

    /// The layout of this run's file, which has these headings.
    pub fn as_in(self, headings: &[String]) -> Self {
        let has_column = headings.iter().any(|heading| heading == "score1");
        Self { has_scores: self.seats > 2 || self.keeps_scores && has_column, ..self }
    }

    #[inline]
    pub fn lacks_columns_for(&self, result: &GameResult) -> bool {
        self.keeps_scores && !self.has_scores && result.has_telling_scores()
    }

    pub fn headings(&self, metrics: &[String]) -> Vec<String> {
        let mut headings = vec!["id".to_owned()];
        headings.extend(identity::headings(self.seats));
        let ending = ["moves", "end", "fault", "trace"].map(String::from);
        match self.value_heading() {
            Some(value) => {
                headings.push(value.into());
                headings.extend(ending);
                headings.extend(self.score_headings());
            }
            None => {
                headings.extend(self.score_headings());
                headings.extend(ending);
            }
        }
        headings.extend(metrics.iter().map(|metric| self.heading_of(metric)));
        headings
    }

    /// The heading of the first seat's score or points, which format 2 does without.
    pub fn value_heading(&self) -> Option<&'static str> {
        ["score", "result"].get(self.seats - 1).copied()
    }

    pub fn score_headings(&self) -> impl Iterator<Item = String> + use<> {
        let columns = if self.has_scores { self.seats } else { 0 };
        (1..=columns).map(|seat| format!("score{seat}"))
    }

    /// The metrics that a file with these headings has.
    pub fn metrics_in(&self, headings: &[String]) -> Vec<String> {
        let fixed = self.headings(&[]);
        let others = headings.iter().filter(|heading| !fixed.contains(heading));
        let name = |heading: &String| match heading.strip_prefix(METRIC_PREFIX) {
            Some(name) if self.is_a_seats_heading(name) => name.to_owned(),
            _ => heading.clone(),
        };
        others.map(name).collect()
    }

    pub fn heading_of(&self, metric: &str) -> String {
        let prefix = if self.is_a_seats_heading(metric) { METRIC_PREFIX } else { "" };
        format!("{prefix}{metric}")
    }

    fn is_a_seats_heading(&self, name: &str) -> bool {
        let scores = Self { has_scores: self.keeps_scores, ..*self }.score_headings();
        let agents = identity::headings(self.seats).into_iter().filter(|_| self.seats > 2);
        scores.chain(agents.skip(1)).any(|heading| heading == name)
    }
}
