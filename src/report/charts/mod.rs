//! Charts. A [`Chart`] says what to show, and `draw` lays it out with plotters in any theme and size.
//!
//! A new chart fills in one of the kinds of [`Plot`]; see `standings.rs`. Its files, its numbers as
//! CSV and its place in the page follow from that.
//!
//! Agents are labelled in place, no key can cover data, and colour is never the only clue.

mod distinct;
#[cfg_attr(not(feature = "charts"), path = "no_draw.rs")]
mod draw;
mod numbers;
pub mod parts;
pub mod standings;
mod style;
mod sweeps;
#[cfg(all(test, feature = "charts"))]
mod tests;
mod versus;

pub use distinct::short_names;
pub use draw::dark_mode_css;
pub use style::{Format, Style, Theme};

use crate::stats::{Bound, Interval};

/// More rows than this can't be read.
pub const MOST_ROWS: usize = 40;

pub struct Chart {
    /// The name of its files, without the extension.
    pub name: String,
    pub title: String,
    /// What was played, and how to read the chart.
    pub note: String,
    pub plot: Plot,
}

pub enum Plot {
    /// An estimate in each row.
    Intervals(Axis, Vec<ChartRow<Option<ChartEstimate>>>),
    /// Scores as dots over a box, since they often come in clumps that a box alone would hide.
    Distributions(Axis, Vec<ChartRow<ScoreSpread>>),
    Heatmap(Heatmap),
    /// Differences in place of shares, shaded against the largest of them. If the map is not
    /// diverging they are scores, shaded from the worst to the best.
    Leads {
        map: Heatmap,
        lower_is_better: bool,
    },
    Bars(Bars),
    Scatter(Scatter),
}

/// A named row of a chart. Its colour goes by its position.
pub struct ChartRow<T> {
    /// Empty if the row is not an agent's. It then has no colour of its own.
    pub rank: String,
    pub name: String,
    /// A line parts rows of different groups.
    pub group: Option<usize>,
    pub data: T,
}

#[derive(Clone, Default)]
pub struct ChartEstimate {
    pub value: f64,
    pub interval: Option<Interval>,
    pub bound: Option<Bound>,
    /// The value as the tables print it.
    pub text: String,
}

pub struct ScoreSpread {
    /// Not empty.
    pub sorted: Vec<f64>,
    pub median: f64,
}

/// Shares from 0 to 1, as shaded cells.
pub struct Heatmap {
    /// What the columns are.
    pub heading: &'static str,
    pub columns: Vec<String>,
    /// Stand-ins for the columns' names, if those may not fit.
    pub short_columns: Option<Vec<String>>,
    /// Whether a half is even, with good above it and bad below.
    pub diverging: bool,
    pub rows: Vec<ChartRow<Vec<Option<f64>>>>,
}

impl Heatmap {
    /// One whose columns are the same agents as its rows.
    pub fn of_pairs(
        heading: &'static str,
        diverging: bool,
        rows: Vec<ChartRow<Vec<Option<f64>>>>,
    ) -> Self {
        let columns = rows.iter().map(|row| format!("{} {}", row.rank, row.name)).collect();
        let short_columns = Some(rows.iter().map(|row| row.rank.clone()).collect());
        Self { heading, columns, short_columns, diverging, rows }
    }
}

/// Counts as stacked bars of one length, in panels side by side.
pub struct Bars {
    pub panels: Vec<String>,
    /// What is counted, from the best to the worst.
    pub parts: Vec<String>,
    /// Counts by panel and part.
    pub rows: Vec<ChartRow<Vec<Vec<u64>>>>,
}

pub struct Scatter {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Named heights: a good one with a zone above it, and a bad one with a zone below.
    pub thresholds: Option<[(f64, String); 2]>,
}

pub struct Series {
    /// Written in a key, if there are several curves or paths.
    pub name: String,
    pub kind: SeriesKind,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SeriesKind {
    Dots,
    /// Dots on a line.
    Curve,
    /// Ringed dots on a line.
    Frontier,
    Line,
    /// A line, with its points' intervals as a band.
    Band,
    /// A dashed line right across, at the height of its one point.
    Level,
    /// A line that ends in a dot.
    Path,
}

#[derive(Clone, Default)]
pub struct Point {
    pub x: f64,
    pub y: ChartEstimate,
    pub agent: String,
    /// The row whose colour it has.
    pub colour: usize,
    /// The first of these that there is room for is written beside it.
    pub labels: Vec<String>,
}

/// An axis. Its range is that of the data.
#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub ticks: Ticks,
}

#[derive(Clone)]
pub enum Ticks {
    Linear,
    /// Linear, from zero and at whole numbers.
    Count,
    /// Linear, with thousands as `k` and millions as `M`.
    Large,
    /// Linear, with shares as percentages.
    Percent,
    /// Percentages, with a line at a half.
    Chance,
    Log,
    /// Logarithmic, with microseconds in the unit that suits them.
    Time,
    /// Only these, in rising order; logarithmic if they grow by factors.
    Named(Vec<(f64, String)>),
}

impl Chart {
    pub fn file_name(&self, format: Format) -> String {
        format!("{}.{}", self.name, format.extension())
    }
}

impl<T> ChartRow<T> {
    fn is_agent(&self) -> bool {
        !self.rank.is_empty()
    }
}

impl Axis {
    pub fn new(label: impl Into<String>, ticks: Ticks) -> Self {
        Self { label: label.into(), ticks }
    }
}

impl ChartEstimate {
    /// The value and the ends of its interval.
    fn extent(&self) -> [f64; 3] {
        match self.interval {
            Some(interval) => [interval.low, self.value, interval.high],
            None => [self.value; 3],
        }
    }
}

impl Series {
    pub fn new(name: &str, kind: SeriesKind, points: Vec<Point>) -> Self {
        Self { name: name.into(), kind, points }
    }
}

impl Point {
    /// A point with no interval and no label.
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y: ChartEstimate { value: y, ..ChartEstimate::default() }, ..Self::default() }
    }
}
