//! The charts of a suite.

use std::collections::BTreeSet;

use super::ranked::{RankedSuite, StandingRow};
use super::scale::Normalize;
use crate::base::format::percent;
use crate::model::RankBy;
use crate::report::SubsetRanking;
use crate::report::charts::{
    Axis, Chart, ChartEstimate, ChartRow, Heatmap, MOST_ROWS, Plot, Point, Scatter, Series,
    SeriesKind, Ticks, short_names,
};
use crate::report::document::shown_of;
use crate::stats::Interval;
use crate::stats::suite::share_above_level;

const MOST_CURVES: usize = 8;
const MOST_COLUMNS: usize = 30;
const MOST_PAIRS: usize = 15;
const PROFILE_STEPS: usize = 100;

impl RankedSuite {
    pub(super) fn charts(&self) -> Vec<Chart> {
        let charts = [
            self.overall_scores(),
            self.profile(),
            self.chances(),
            Some(self.heatmap()),
            self.head_to_head(),
        ];
        charts.into_iter().flatten().collect()
    }

    /// What a normalised score means.
    pub(super) fn scale_note(&self) -> String {
        let rated = self.tasks().filter(|task| task.summary.is_rated()).count();
        let share = match self.tasks().any(|task| task.summary.rank_by == RankBy::Nash) {
            true => {
                "a task's score is the share of the points that the agent expects against the task's Nash equilibrium"
            }
            false => {
                "a task's score is the share of the points that the agent's rating expects against the field"
            }
        };
        let mut scale = self.suite.normalize.explanation(self.observation());
        let has_forfeits =
            self.tasks().flat_map(|task| &task.summary.standings).any(|own| own.faults > 0);
        let is_range = matches!(self.suite.normalize, Normalize::Range);
        if is_range && self.tasks().all(|task| task.summary.relative || task.summary.is_rated()) {
            scale = "A solo task's score is the mean share of the best score on a deal.".into();
        } else if is_range && has_forfeits {
            scale += " Forfeits don't set that scale, and can count as less than 0.";
        }
        match rated {
            0 => scale,
            _ if rated == self.tasks().len()
                && !matches!(self.suite.normalize, Normalize::File(..)) =>
            {
                format!("Here {share}.")
            }
            _ => format!("{scale} By wins, {share}."),
        }
    }

    pub(super) fn chart(&self, name: &str, subject: &str, key: &str, plot: Plot) -> Chart {
        let (title, note) = match self.suite.options.title {
            Some(_) => (self.title(), format!("{subject}. {}. {key}", self.extent())),
            None => (subject.into(), format!("{}. {key}", self.extent())),
        };
        Chart { name: name.into(), title, note, plot }
    }

    fn rows<T>(&self, data: impl Fn(&StandingRow) -> T) -> Vec<ChartRow<T>> {
        let rows = self.standings.iter().take(MOST_ROWS).map(|standing| ChartRow {
            rank: standing.rank.map_or("-".into(), |rank| rank.to_string()),
            name: standing.agent.clone(),
            group: None,
            data: data(standing),
        });
        rows.collect()
    }

    fn agents_shown(&self, most: usize) -> String {
        shown_of(most, self.standings.len(), "agents")
    }

    fn score_axis(&self, what: &str) -> Axis {
        let direction = if self.are_costs { " (lower is better)" } else { "" };
        Axis::new(format!("{what}{direction}"), Ticks::Linear)
    }

    pub(super) fn overall_axis(&self) -> Axis {
        self.score_axis(if self.is_by_runs() {
            "Interquartile mean"
        } else {
            "Mean over the tasks"
        })
    }

    fn overall_scores(&self) -> Option<Chart> {
        self.ranking.counted.first()?;
        let text = self.score_text();
        let rows = self.rows(|standing| {
            let value = standing.value.filter(|value| value.is_finite())?;
            Some(ChartEstimate {
                value,
                interval: standing.interval(),
                bound: None,
                text: text(value),
            })
        });
        let key = format!(
            "Bars are 95% intervals. {} {}",
            self.scale_note(),
            self.agents_shown(MOST_ROWS)
        );
        Some(self.chart("iqm", "Overall scores", &key, Plot::Intervals(self.overall_axis(), rows)))
    }

    fn profile(&self) -> Option<Chart> {
        let shown = &self.ranking.standings[..self.standings.len().min(MOST_CURVES)];
        let cells = shown.iter().flat_map(|standing| standing.cells.iter().flatten().copied());
        let low = cells.clone().reduce(f64::min)?;
        let span = Some(cells.reduce(f64::max)? - low).filter(|span| span.is_normal())?;
        let levels =
            (0..=PROFILE_STEPS).map(|step| low + span * step as f64 / PROFILE_STEPS as f64);
        let sign = if self.are_costs { -1.0 } else { 1.0 };
        let series = shown.iter().enumerate().map(|(colour, standing)| {
            let tasks: Vec<_> = standing.cells.iter().map(Vec::as_slice).collect();
            let points = levels.clone().map(|level| Point {
                agent: standing.agent.clone(),
                colour,
                ..Point::at(sign * level + 0.0, share_above_level(&tasks, level))
            });
            Series::new(&standing.agent, SeriesKind::Line, points.collect())
        });
        let cells = if self.is_by_runs() { "Runs" } else { "Tasks" };
        let plot = Plot::Scatter(Scatter {
            x: self.score_axis("Score"),
            y: Axis::new(format!("{cells} with a better score"), Ticks::Percent),
            series: series.collect(),
            thresholds: None,
        });
        let key = format!("{} {}", self.scale_note(), self.agents_shown(MOST_CURVES));
        Some(self.chart("profile", "Performance profiles", &key, plot))
    }

    fn chances(&self) -> Option<Chart> {
        self.pairs.first()?;
        let names = short_names(self.standings.iter().map(|standing| &standing.agent), 18);
        let pairs = self.pairs.iter().zip(self.ranking.pairs.iter().map(|pair| pair.rows));
        let rows = pairs.take(MOST_PAIRS).map(|(pair, [a, b])| ChartRow {
            rank: String::new(),
            name: format!("{} over {}", names[a], names[b]),
            group: None,
            data: Some(ChartEstimate {
                value: pair.p_improve,
                interval: pair.low.zip(pair.high).map(|(low, high)| Interval { low, high }),
                bound: None,
                text: percent(pair.p_improve, 1),
            }),
        });
        let axis = Axis::new("Chance of the better score", Ticks::Chance);
        let pairs = shown_of(MOST_PAIRS, self.pairs.len(), "pairs");
        let key = format!("Equal agents are at 50%. Bars are 95% intervals. {pairs}");
        let plot = Plot::Intervals(axis, rows.collect());
        Some(self.chart("improvement", "Probability of improvement", &key, plot))
    }

    fn heatmap(&self) -> Chart {
        let tasks = &self.suite.tasks[..self.tasks().len().min(MOST_COLUMNS)];
        let meaning = |task: &SubsetRanking| match &task.summary {
            summary if summary.is_rated() => "share of the points".into(),
            summary if summary.relative => "share of the best score".into(),
            _ => format!("score, from the task's worst {} (0%) to its best", self.observation()),
        };
        let meanings = BTreeSet::from_iter(self.tasks().take(MOST_COLUMNS).map(meaning));
        let key = format!(
            "An agent's {}. {} {}",
            Vec::from_iter(meanings).join(", or its "),
            shown_of(MOST_COLUMNS, self.tasks().len(), "tasks"),
            self.agents_shown(MOST_ROWS)
        );
        let plot = Plot::Heatmap(Heatmap {
            heading: "Task",
            columns: self.tasks().take(MOST_COLUMNS).map(SubsetRanking::name).collect(),
            short_columns: None,
            diverging: false,
            rows: self.rows(|standing| {
                let share = |task: &super::tasks::SuiteTask| {
                    Some(task.range.apply(task.scores.score(&standing.agent)?))
                };
                tasks.iter().map(|task| share(task).map(|share| share.clamp(0.0, 1.0))).collect()
            }),
        });
        self.chart("tasks", "Agents by task", &key, plot)
    }

    fn head_to_head(&self) -> Option<Chart> {
        let records = Some(&self.suite.records).filter(|records| !records.is_empty())?;
        let rows = self.rows(|standing| {
            let opponents = self.standings.iter().take(MOST_ROWS);
            opponents
                .map(|other| Some(records.between(&standing.agent, &other.agent)?.share()))
                .collect()
        });
        let mut map = Heatmap::of_pairs("Opponent", true, rows);
        map.short_columns.take_if(|_| self.ranking.counted.is_empty());
        let plot = Plot::Heatmap(map);
        let agents = self.agents_shown(MOST_ROWS);
        let key =
            format!("The row's share of the points against the column, on all the tasks. {agents}");
        Some(self.chart("head-to-head", "Head to head", &key, plot))
    }
}
