//! The charts of a ranking.

use std::collections::BTreeSet;

use super::parts::{chart, estimate, played, point, rank, rows, strength_axis, top};
use super::{
    Axis, Chart, Heatmap, MOST_ROWS, Plot, Scatter, ScoreSpread, Series, SeriesKind, Ticks,
    short_names, sweeps, versus,
};
use crate::report::document::shown_of;
use crate::report::standings::units::FigureFormat;
use crate::report::{Report, Summary, curves};
use crate::stats::{Kind, Standing};

const MOST_COSTS: usize = 4;
const MOST_TILES: usize = 9;
/// Among more agents than this, only those on the frontier are named.
const MOST_NAMED: usize = 16;

pub fn charts(report: &Report) -> Vec<Chart> {
    if played(&report.summary).is_empty() {
        return Vec::new();
    }
    let own = match report.summary.kind {
        Kind::Versus => vec![
            strength(report),
            Some(versus::head_to_head(report)),
            versus::places(report),
            versus::seats(report),
        ],
        Kind::Solo => vec![strength(report), distribution(report), tiles(report)],
    };
    learning(report)
        .into_iter()
        .chain(own.into_iter().flatten())
        .chain(time(report))
        .chain(costs(report))
        .chain(sweeps::charts(report))
        .collect()
}

fn learning(report: &Report) -> Option<Chart> {
    let agents: Vec<_> = played(&report.summary).iter().map(|own| own.agent.as_str()).collect();
    let (plot, key) = curves::charts::of_task(&report.curves, &report.summary, &agents)?;
    Some(chart(report, "curves", "Learning curves", &key, plot))
}

fn strength(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    let units = FigureFormat::of(summary);
    let agents = top(summary);
    agents.iter().find_map(Standing::strength)?;
    let mut key = String::new();
    if agents.iter().any(|standing| standing.low.is_some()) {
        key += "Bars are 95% intervals. ";
    }
    if agents.iter().any(|standing| standing.bound.is_some()) {
        key += "An arrow starts at a 95% bound. ";
    }
    if agents.iter().any(|standing| standing.unplaced) {
        key += "An agent with no rank is not placed by its games. ";
    }
    if summary.pools() > 1 {
        key += "Each pool has its own zero.";
    }
    let rows = rows(summary, |standing| estimate(standing, units));
    let plot = Plot::Intervals(strength_axis(summary, "Mean score"), rows);
    Some(if units.are_nash {
        chart(report, "nash", "Nash averages", &key, plot)
    } else if units.are_ratings {
        chart(report, "ratings", "Ratings", &key, plot)
    } else {
        chart(report, "means", "Mean scores", &key, plot)
    })
}

fn distribution(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    let agents = top(summary);
    agents.iter().find_map(|standing| standing.median)?;
    let dots = if agents.iter().all(|standing| standing.spread.len() as u64 == standing.games) {
        "Each dot is a game"
    } else {
        "Dots are games at evenly spaced ranks"
    };
    let key = format!("{dots}; the box holds the middle half, and the bar is the median.");
    let rows = rows(summary, |standing| ScoreSpread {
        sorted: standing.spread.clone(),
        median: standing.median.unwrap_or_default(),
    });
    let plot = Plot::Distributions(strength_axis(summary, "Score"), rows);
    Some(chart(report, "distribution", "Score distributions", &key, plot))
}

fn tiles(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    let all = &top(summary).iter().find(|standing| !standing.tiles.is_empty())?.tiles;
    let skipped = all.len().saturating_sub(MOST_TILES);
    let plot = Plot::Heatmap(Heatmap {
        heading: "Tile",
        columns: all[skipped..].iter().map(|rate| rate.tile.to_string()).collect(),
        short_columns: None,
        diverging: false,
        rows: rows(summary, |standing| {
            (skipped..all.len()).map(|tile| Some(standing.tiles.get(tile)?.rate)).collect()
        }),
    });
    Some(chart(
        report,
        "tiles",
        "Tiles reached",
        "The share of games that reached each tile.",
        plot,
    ))
}

fn time(report: &Report) -> Option<Chart> {
    let time = |standing: &Standing| standing.us_per_move.filter(|&time| time > 0.0);
    let plot = against_cost(&report.summary, Axis::new("Time per move", Ticks::Time), time)?;
    let key = "Numbers are ranks. Rings mark the frontier: nobody is both faster and stronger.";
    Some(chart(report, "time", "Strength against time", key, plot))
}

/// Strength against each thing that agents count, such as tokens. One that counts none spends none.
fn costs(report: &Report) -> Vec<Chart> {
    let agents = played(&report.summary);
    let names: BTreeSet<_> = agents.iter().flat_map(|standing| standing.counts.keys()).collect();
    let charts = names.iter().zip(1..=MOST_COSTS).filter_map(|(&name, number)| {
        let cost = |standing: &Standing| Some(standing.counts.get(name).copied().unwrap_or(0.0));
        let spent = agents.iter().filter_map(cost).filter(|&cost| cost != 0.0);
        let (least, most) = spent.fold((f64::INFINITY, 0.0), |(least, most), cost| (cost.min(least), cost.max(most)));
        let ticks = if least > 0.0 && most >= 20.0 * least { Ticks::Log } else { Ticks::Large };
        let plot = against_cost(&report.summary, Axis::new(format!("{name} per game"), ticks), cost)?;
        let key = format!(
            "Numbers are ranks. Rings mark the frontier: nobody is both cheaper and stronger. An agent that reports no such count is at 0. {}",
            shown_of(MOST_COSTS, names.len(), "counts")
        );
        Some(chart(report, &format!("cost-{number}"), &format!("Strength against {name}"), &key, plot))
    });
    charts.collect()
}

/// A dot for each agent that has a `cost`, if two have.
fn against_cost(
    summary: &Summary,
    x: Axis,
    cost: impl Fn(&Standing) -> Option<f64>,
) -> Option<Plot> {
    let units = FigureFormat::of(summary);
    let agents = played(summary);
    let names = short_names(agents.iter().map(|standing| &standing.agent), 22);
    let mut frontier = Series::new("frontier", SeriesKind::Frontier, Vec::new());
    let mut others = Series::new("others", SeriesKind::Dots, Vec::new());
    for (row, standing) in agents.iter().enumerate() {
        let Some(mut point) = cost(standing).and_then(|cost| point(summary, units, row, cost))
        else {
            continue;
        };
        // The best come first, so an agent is on the frontier if it is cheaper than all before it.
        let is_cheaper = !standing.unplaced
            && frontier.points.last().is_none_or(|cheapest| point.x < cheapest.x);
        let rank = rank(summary, standing);
        if is_cheaper || agents.len() <= MOST_NAMED {
            point.labels.push(format!("{rank} {}", names[row]));
        }
        if is_cheaper || row < MOST_ROWS {
            point.labels.push(rank);
        }
        if agents.len() > MOST_ROWS {
            point.y.interval = None;
        }
        if is_cheaper { frontier.points.push(point) } else { others.points.push(point) }
    }
    if frontier.points.len() + others.points.len() < 2 {
        return None;
    }
    let y = strength_axis(summary, "Mean score");
    Some(Plot::Scatter(Scatter { x, y, series: vec![frontier, others], thresholds: None }))
}
