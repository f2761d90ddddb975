//! Strength along a swept option. Sweeps of the same option share a chart, a few at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{chart, played, point, strength_axis};
use super::{Axis, Chart, Plot, Point, Scatter, Series, SeriesKind, Ticks};
use crate::base::format::clip;
use crate::base::names::shorten;
use crate::report::document::shown_of;
use crate::report::standings::units::FigureFormat;
use crate::report::{Report, SweepCurve};
use crate::store::report_files::{MOST_SWEEP_CHARTS, sweep_name};

const CURVES_ON_A_CHART: usize = 4;
const MOST_LEVELS: usize = 4;
const MOST_LABELLED_POINTS: usize = 12;

/// Each agent's point, before it has a place along the option's axis.
type PointsByAgent<'a> = FxHashMap<&'a str, Point>;

pub fn charts(report: &Report) -> Vec<Chart> {
    let summary = &report.summary;
    let units = FigureFormat::of(summary);
    let mut points = PointsByAgent::default();
    for (row, standing) in played(summary).iter().enumerate() {
        points.extend(point(summary, units, row, 0.0).map(|point| (&*standing.agent, point)));
    }
    let have_games: FxHashSet<_> = played(summary).iter().map(|standing| &standing.agent).collect();
    let mut groups: Vec<Vec<&SweepCurve>> = Vec::new();
    for sweep in &report.provenance.sweeps {
        if sweep.points.iter().filter(|swept| have_games.contains(&swept.agent)).count() < 2 {
            continue;
        }
        let mut open = groups.iter_mut().filter(|group| group.len() < CURVES_ON_A_CHART);
        match open.find(|group| group[0].option == sweep.option) {
            Some(group) => group.push(sweep),
            None => groups.push(vec![sweep]),
        }
    }
    let numbered = (1..=MOST_SWEEP_CHARTS).zip(groups);
    numbered.map(|(number, sweeps)| curves(report, number, &sweeps, &points)).collect()
}

fn curves(report: &Report, number: usize, sweeps: &[&SweepCurve], points: &PointsByAgent) -> Chart {
    let mut ticks = places(sweeps);
    let mut series: Vec<_> = sweeps.iter().map(|sweep| curve(sweep, &ticks, points)).collect();
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let [only] = &mut series[..]
        && only.points.len() <= MOST_LABELLED_POINTS
    {
        only.points.iter_mut().for_each(|point| point.labels.push(point.y.text.clone()));
    }
    if series.len() > 1 {
        series.iter_mut().enumerate().for_each(|(index, curve)| set_apart(curve, index, sweeps));
    }
    let fixed = fixed_agents(report, points);
    let mut key = match fixed.len() {
        0 => String::new(),
        count => format!(
            " Horizontal lines are the other agents. {}",
            shown_of(MOST_LEVELS, count, "other agents")
        ),
    };
    let swept: usize = sweeps.iter().map(|sweep| sweep.points.len()).sum();
    let drawn: usize = series.iter().map(|curve| curve.points.len()).sum();
    if drawn < swept {
        key += &format!(" {} of {swept} agents have no figure to draw.", swept - drawn);
    }
    series.extend(fixed.into_iter().take(MOST_LEVELS));
    let option = clip(&sweeps[0].option, 60);
    let name = if let [only] = sweeps { Some(&*only.name) } else { family(sweeps) };
    let subject = match name {
        Some(name) => format!("Strength of {} by {option}", shorten(name, 60)),
        None => format!("Strength by {option}"),
    };
    let plot = Plot::Scatter(Scatter {
        x: Axis::new(option, Ticks::Named(ticks)),
        y: strength_axis(&report.summary, "Mean score"),
        series,
        thresholds: None,
    });
    chart(report, &sweep_name(number), &subject, &format!("Bars are 95% intervals.{key}"), plot)
}

/// A level for each agent that is in no sweep, such as the baselines beside a ladder of checkpoints.
fn fixed_agents(report: &Report, points: &PointsByAgent) -> Vec<Series> {
    let swept = report.provenance.sweeps.iter().flat_map(|sweep| &sweep.points);
    let swept: FxHashSet<_> = swept.map(|point| &*point.agent).collect();
    let fixed = played(&report.summary).iter().filter(|standing| !swept.contains(&*standing.agent));
    let points = fixed.filter_map(|standing| points.get(&*standing.agent));
    let level = |point: &Point| {
        let name = if point.y.bound.is_some() {
            format!("{} ({})", point.agent, point.y.text)
        } else {
            point.agent.clone()
        };
        Series::new(&name, SeriesKind::Level, vec![point.clone()])
    };
    points.map(level).collect()
}

/// Gives one of several curves its own colour, and drops what all their names start with.
fn set_apart(curve: &mut Series, colour: usize, sweeps: &[&SweepCurve]) {
    curve.points.iter_mut().for_each(|point| point.colour = colour);
    if let Some((_, options)) = curve.name.split_once(", ").filter(|_| family(sweeps).is_some()) {
        curve.name = options.into();
    }
}

/// The agent that all these curves are sweeps of, if there is one.
fn family<'a>(sweeps: &[&'a SweepCurve]) -> Option<&'a str> {
    let mut names = sweeps.iter().filter_map(|sweep| sweep.name.split(", ").next());
    let first = names.next()?;
    names.all(|name| name == first).then_some(first)
}

/// Where each value goes. Values that aren't all numbers stand side by side, in the order written.
fn places(sweeps: &[&SweepCurve]) -> Vec<(f64, String)> {
    let all = sweeps.iter().flat_map(|sweep| &sweep.points);
    let numeric = all.clone().all(|swept| swept.value.is_some_and(f64::is_finite));
    let mut places: Vec<(f64, String)> = Vec::new();
    for swept in all {
        if places.iter().all(|(_, label)| *label != swept.label) {
            let place = swept.value.filter(|_| numeric).unwrap_or(places.len() as f64);
            places.push((place, swept.label.clone()));
        }
    }
    places
}

fn curve(sweep: &SweepCurve, places: &[(f64, String)], points: &PointsByAgent) -> Series {
    let placed = sweep.points.iter().filter_map(|swept| {
        let &(x, _) = places.iter().find(|(_, label)| *label == swept.label)?;
        Some(Point { x, ..points.get(&*swept.agent)?.clone() })
    });
    let mut points: Vec<_> = placed.collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    Series::new(&sweep.name, SeriesKind::Curve, points)
}
