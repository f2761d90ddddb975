//! The charts of a suite.

use super::{Agent, Pair, Ranked};
use crate::base::format::percent;
use crate::report::Part;
use crate::report::charts::{
    Axis, Chart, Estimate, Heatmap, MOST_ROWS, Plot, Point, Row, Scatter, Series, SeriesKind, Ticks,
};
use crate::stats::Interval;
use crate::stats::suite::share_above_level;

const MOST_CURVES: usize = 8;
const MOST_COLUMNS: usize = 30;
const MOST_PAIRS: usize = 15;
const PROFILE_STEPS: usize = 100;

impl Ranked {
    pub(super) fn charts(&self) -> Vec<Chart> {
        let charts = [Some(self.iqms()), self.profile(), self.chances(), Some(self.heatmap())];
        charts.into_iter().flatten().collect()
    }

    fn chart(&self, name: &str, subject: &str, key: &str, plot: Plot) -> Chart {
        let (title, note) = match self.suite.about.title {
            Some(_) => (self.title(), format!("{subject}. {}. {key}", self.extent())),
            None => (subject.into(), format!("{}. {key}", self.extent())),
        };
        Chart { name: name.into(), title, note, plot }
    }

    fn rows<T>(&self, data: impl Fn(&Agent) -> T) -> Vec<Row<T>> {
        let rows = self.agents.iter().zip(1..=MOST_ROWS).map(|(agent, rank)| Row {
            rank: agent.iqm.map_or("-".into(), |_| rank.to_string()),
            name: agent.name.clone(),
            group: None,
            data: data(agent),
        });
        rows.collect()
    }

    fn score_axis(&self, what: &str) -> Axis {
        let direction = if self.are_costs { " (lower is better)" } else { "" };
        Axis::new(format!("{what}{direction}"), Ticks::Linear)
    }

    fn iqms(&self) -> Chart {
        let text = self.score_text();
        let rows = self.rows(|agent| {
            let iqm = agent.iqm.filter(|iqm| iqm.value.is_finite())?;
            let text = text(iqm.value);
            Some(Estimate { value: iqm.value, interval: iqm.interval, bound: None, text })
        });
        let key = format!("Bars are 95% intervals. {}", self.suite.normalize.explanation());
        let plot = Plot::Intervals(self.score_axis("Interquartile mean"), rows);
        self.chart("iqm", "Overall scores", &key, plot)
    }

    fn profile(&self) -> Option<Chart> {
        let ranked = self.agents.iter().filter_map(|agent| Some((agent, agent.on(&self.common)?)));
        let shown: Vec<_> = ranked.take(MOST_CURVES).collect();
        let cells = shown.iter().flat_map(|(_, tasks)| tasks.iter().copied().flatten().copied());
        let low = cells.clone().reduce(f64::min)?;
        let span = Some(cells.reduce(f64::max)? - low).filter(|span| span.is_normal())?;
        let levels =
            (0..=PROFILE_STEPS).map(|step| low + span * step as f64 / PROFILE_STEPS as f64);
        let series = shown.iter().enumerate().map(|(colour, (agent, tasks))| {
            let points = levels.clone().map(|level| Point {
                agent: agent.name.clone(),
                colour,
                ..Point::at(level, share_above_level(tasks, level))
            });
            let mut points: Vec<_> = points.collect();
            // All curves end at one point, so each is named on its way, at a height of its own.
            let height = 0.8 - 0.6 * colour as f64 / shown.len() as f64;
            let named = points.partition_point(|point| point.y.value > height).min(PROFILE_STEPS);
            points[named].labels.push(agent.name.clone());
            Series::new("", SeriesKind::Path, points)
        });
        let plot = Plot::Scatter(Scatter {
            x: self.score_axis("Score"),
            y: Axis::new("Runs or deals above it", Ticks::Percent),
            series: series.collect(),
            thresholds: None,
        });
        let key = self.suite.normalize.explanation();
        Some(self.chart("profile", "Performance profiles", &key, plot))
    }

    fn chances(&self) -> Option<Chart> {
        self.pairs.first()?;
        let rows = self.pairs.iter().take(MOST_PAIRS).map(|pair: &Pair| Row {
            rank: String::new(),
            name: format!("{} over {}", pair.a, pair.b),
            group: None,
            data: Some(Estimate {
                value: pair.p_improve,
                interval: pair.low.zip(pair.high).map(|(low, high)| Interval { low, high }),
                bound: None,
                text: percent(pair.p_improve, 0),
            }),
        });
        let axis = Axis::new("Chance of the better score", Ticks::Percent);
        let key = "Equal agents are at 50%. Bars are 95% intervals.";
        let plot = Plot::Intervals(axis, rows.collect());
        Some(self.chart("improvement", "Probability of improvement", key, plot))
    }

    fn heatmap(&self) -> Chart {
        let columns: Vec<_> = self.tasks().take(MOST_COLUMNS).map(Part::name).collect();
        let mut key =
            String::from("An agent's mean, from the task's worst run or deal (0%) to its best.");
        if self.tasks().len() > MOST_COLUMNS {
            key += &format!(" The first {MOST_COLUMNS} tasks are shown.");
        }
        let plot = Plot::Heatmap(Heatmap {
            heading: "Task",
            short_columns: None,
            diverging: false,
            rows: self.rows(|agent| {
                let shares = (0..columns.len()).map(|task| agent.grid.get(&task));
                shares.map(|share| share.map(|share| share.clamp(0.0, 1.0))).collect()
            }),
            columns,
        });
        self.chart("tasks", "Agents by tasks", &key, plot)
    }
}
