//! Strength along a swept option. Sweeps of the same option share a chart, a few at a time.

use rustc_hash::FxHashMap;

use super::scatter::{Mark, PLOT_HEIGHT, Scatter};
use super::{Axis, Canvas, Colour, Pen, Sheet};
use crate::base::names::clip;
use crate::report::chart_files::MOST_SWEEP_CHARTS;
use crate::report::{Sweep, SweepPoint};

const CURVES_ON_A_CHART: usize = 4;

pub fn curves(sheet: &Sheet) -> Vec<Canvas> {
    let rows: FxHashMap<_, _> =
        sheet.played.iter().zip(0..).map(|(s, row)| (s.agent.as_str(), row)).collect();
    let drawable = |sweep: &&Sweep| {
        let marks = sweep
            .points
            .iter()
            .filter_map(|point| sheet.mark(*rows.get(point.agent.as_str())?, 0.0));
        marks.count() > 1
    };
    let mut charts: Vec<Vec<&Sweep>> = Vec::new();
    for sweep in sheet.report.about.sweeps.iter().filter(drawable) {
        let joins = |chart: &&mut Vec<&Sweep>| {
            chart[0].option == sweep.option && chart.len() < CURVES_ON_A_CHART
        };
        match charts.iter_mut().find(joins) {
            Some(chart) => chart.push(sweep),
            None => charts.push(vec![sweep]),
        }
    }
    charts.iter().take(MOST_SWEEP_CHARTS).map(|sweeps| chart(sheet, sweeps, &rows)).collect()
}

fn chart(sheet: &Sheet, sweeps: &[&Sweep], rows: &FxHashMap<&str, usize>) -> Canvas {
    // Values that aren't all numbers stand side by side, in the order written.
    let points: Vec<_> = sweeps.iter().flat_map(|sweep| &sweep.points).collect();
    let numeric = points.iter().all(|point| point.value.is_some_and(f64::is_finite));
    let mut labels = Vec::new();
    for point in &points {
        if !labels.contains(&&point.label) {
            labels.push(&point.label);
        }
    }
    let x = |point: &SweepPoint| match point.value {
        Some(value) if numeric => value,
        _ => labels.iter().take_while(|&&label| *label != point.label).count() as f64,
    };

    let curve = |sweep: &&Sweep| {
        let mark = |point: &SweepPoint| sheet.mark(*rows.get(point.agent.as_str())?, x(point));
        let mut marks: Vec<Mark> = sweep.points.iter().filter_map(mark).collect();
        marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        marks
    };
    let curves: Vec<_> = sweeps.iter().map(curve).collect();
    let option = clip(&sweeps[0].option, 60);
    let subject = match sweeps {
        [only] => format!("Strength of {} by {option}", clip(&only.name, 60)),
        _ => format!("Strength by {option}"),
    };
    let mut canvas = sheet.canvas(&subject, "Bars are 95% intervals.", PLOT_HEIGHT);
    // Several curves are named at their right ends.
    let room = if sweeps.len() > 1 { 0.24 } else { 0.0 };
    let name_width = canvas.area.width() * 0.2;
    let slot = (canvas.area.width() * (0.8 - room) / labels.len() as f64 - 16.0).max(56.0);
    let mut ticks: Vec<_> =
        points.iter().map(|point| (x(point), Pen::NOTE.fit(&point.label, slot))).collect();
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    ticks.dedup_by_key(|tick| tick.0);
    let axis = Axis::marked(&option, ticks).padded(0.0, room);
    let mut scatter = Scatter::new(&mut canvas, sheet, axis, &curves.concat());
    for marks in &curves {
        let points: Vec<_> = marks.iter().map(|mark| scatter.plot.at(mark.x, mark.y)).collect();
        scatter.path(&points, Colour::RULE);
    }
    curves.iter().flatten().for_each(|mark| scatter.mark(mark, true));
    if let [marks] = &curves[..] {
        for mark in marks.iter().filter(|_| marks.len() <= 12) {
            scatter.label(mark, &sheet.units.strength(mark.standing), Colour::MUTED);
        }
        return canvas;
    }
    for (sweep, marks) in sweeps.iter().zip(&curves) {
        let name = Pen::NOTE.fit(&sweep.name, name_width);
        marks.iter().rev().any(|mark| scatter.label(mark, &name, Colour::INK));
    }
    canvas
}
