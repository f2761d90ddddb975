//! The charts of a ranking.

use std::collections::BTreeSet;

use super::{
    Axis, Chart, ChartEstimate, ChartRow, Heatmap, MOST_ROWS, Plot, Point, Scatter, ScoreSpread,
    Series, SeriesKind, Ticks, short_names, sweeps, versus,
};
use crate::base::format::count;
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

/// A chart headed by what it shows and how to read it, or by the user's title.
pub fn chart(report: &Report, name: &str, subject: &str, key: &str, plot: Plot) -> Chart {
    let extent = report.extent();
    let mut note = match (&report.options.title, &report.provenance.game) {
        (Some(_), _) => format!("{subject}. {extent}. "),
        (None, Some(_)) => format!("{}: {extent}. ", report.title()),
        (None, None) => format!("{extent}. "),
    };
    let agents = played(&report.summary).len();
    if agents > MOST_ROWS && has_agents_as_rows(&plot) {
        note += &format!("The first {MOST_ROWS} of {} are shown. ", count(agents as u64));
    }
    let title = if report.options.title.is_some() { report.title() } else { subject.into() };
    Chart { name: name.into(), title, note: note + key, plot }
}

fn has_agents_as_rows(plot: &Plot) -> bool {
    match plot {
        Plot::Scatter(_) => false,
        Plot::Intervals(_, rows) => rows.iter().all(ChartRow::is_agent),
        _ => true,
    }
}

/// The standings of the agents that have games.
pub fn played(summary: &Summary) -> &[Standing] {
    &summary.standings[..summary.standings.partition_point(|standing| standing.games > 0)]
}

/// The agents that get a row.
pub fn top(summary: &Summary) -> &[Standing] {
    let played = played(summary);
    &played[..played.len().min(MOST_ROWS)]
}

/// A row for each of the top agents.
pub fn rows<T>(summary: &Summary, data: impl Fn(&Standing) -> T) -> Vec<ChartRow<T>> {
    let rows = top(summary).iter().map(|standing| ChartRow {
        rank: rank(summary, standing),
        name: standing.agent.clone(),
        group: standing.pool.map(|pool| 2 * pool + usize::from(standing.unplaced)),
        data: data(standing),
    });
    rows.collect()
}

/// An agent's rank, after its pool's number if there are several.
fn rank(summary: &Summary, standing: &Standing) -> String {
    let has_pools = played(summary).last().is_some_and(|last| last.pool > Some(1));
    match standing.pool {
        _ if standing.unplaced => "-".into(),
        Some(pool) if has_pools => format!("{pool}.{}", standing.rank),
        _ => standing.rank.to_string(),
    }
}

pub fn estimate(standing: &Standing, units: FigureFormat) -> Option<ChartEstimate> {
    Some(ChartEstimate {
        value: standing.strength()?,
        interval: standing.interval(),
        bound: standing.bound,
        text: units.strength(standing),
    })
}

/// The strength of the agent in `row`, if it is on the same scale as the leader's.
pub fn point(summary: &Summary, units: FigureFormat, row: usize, x: f64) -> Option<Point> {
    let standing = summary.standings.get(row).filter(|standing| standing.pool <= Some(1))?;
    let y = estimate(standing, units)?;
    Some(Point { x, y, agent: standing.agent.clone(), colour: row, labels: Vec::new() })
}

/// An axis for means, scores or ratings; logarithmic where the means span decades.
pub fn strength_axis(summary: &Summary, what: &str) -> Axis {
    if FigureFormat::of(summary).are_nash {
        return Axis::new("Share of the points against the equilibrium", Ticks::Percent);
    }
    if summary.is_rated() {
        return Axis::new("Elo rating", Ticks::Linear);
    }
    if summary.relative {
        return Axis::new(format!("{what} as a share of the deal's best"), Ticks::Percent);
    }
    let agents = played(summary);
    let means = agents.iter().filter_map(|standing| standing.mean);
    let most = means.clone().fold(0.0, f64::max);
    let least = means.fold(most, f64::min);
    let spans_decades = most >= if least > 0.0 { 20.0 * least } else { 100.0 };
    let never_negative = agents.iter().all(|standing| standing.min >= Some(0.0));
    let ticks = if spans_decades && never_negative { Ticks::Log } else { Ticks::Linear };
    let direction = if summary.ascending() { " (lower is better)" } else { "" };
    Axis::new(format!("{what}{direction}"), ticks)
}
