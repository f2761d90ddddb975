//! The plot of learning curves: a line with a confidence band for each agent, and a horizontal line
//! for each fixed baseline.

use super::points::{CurvePoint, Curves};
use crate::report::Summary;
use crate::report::charts::{Axis, ChartEstimate, Plot, Point, Scatter, Series, SeriesKind, Ticks};
use crate::report::document::shown_of;

const MOST_CURVES: usize = 8;
const MOST_LEVELS: usize = 4;
const MOST_POINTS: usize = 100;

/// An agent, in the order of the standings.
pub struct CurveAgent<'a> {
    pub name: &'a str,
    /// Its score in the standings, which is drawn if it has no curve.
    pub score: Option<f64>,
}

/// A task's plot and how to read it. `agents` decide the colours, which are those of their places.
pub fn of_task(curves: &Curves, summary: &Summary, agents: &[&str]) -> Option<(Plot, String)> {
    let learners = agents
        .iter()
        .map(|&name| CurveAgent { name, score: summary.standing(name).and_then(|own| own.mean) });
    let direction = if summary.ascending() { " (lower is better)" } else { "" };
    let axis = match summary.is_rated() {
        true => Axis::new("Share of the points", Ticks::Percent),
        false => Axis::new(format!("Mean score{direction}"), Ticks::Linear),
    };
    plot(curves, &Vec::from_iter(learners), axis)
}

pub fn plot(curves: &Curves, agents: &[CurveAgent], y: Axis) -> Option<(Plot, String)> {
    curves.points.first()?;
    let (mut lines, mut levels) = (Vec::new(), Vec::new());
    for (colour, CurveAgent { name, score }) in agents.iter().enumerate() {
        let point = |x, value, interval| Point {
            x,
            y: ChartEstimate { value, interval, ..ChartEstimate::default() },
            agent: (*name).into(),
            colour,
            labels: Vec::new(),
        };
        let own: Vec<&CurvePoint> =
            curves.points.iter().filter(|point| point.agent == *name).collect();
        if own.is_empty() {
            levels.extend(
                score.map(|score| {
                    Series::new(name, SeriesKind::Level, vec![point(0.0, score, None)])
                }),
            );
            continue;
        }
        // Counting from the end keeps the last point.
        let shown = own.iter().rev().step_by(own.len().div_ceil(MOST_POINTS)).rev();
        let points = shown.map(|own| point(own.step, own.mean, own.interval()));
        lines.push(Series::new(name, SeriesKind::Band, points.collect()));
    }
    let has_bands = curves.points.iter().any(|point| point.low.is_some());
    let key = [
        if has_bands { "Bands are 95% intervals." } else { "" },
        if levels.is_empty() { "" } else { "Horizontal lines are fixed baselines." },
        if curves.are_grouped { "A point is of all the results since the one before." } else { "" },
        &shown_of(MOST_CURVES, lines.len(), "curves"),
        &shown_of(MOST_LEVELS, levels.len(), "baselines"),
    ]
    .join(" ");
    let series = lines.into_iter().take(MOST_CURVES).chain(levels.into_iter().take(MOST_LEVELS));
    let scatter = Scatter {
        x: Axis::new("Step", Ticks::Large),
        y,
        series: series.collect(),
        thresholds: None,
    };
    Some((Plot::Scatter(scatter), key))
}
