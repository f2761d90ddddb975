//! What the charts of a ranking have in common: their headings, rows, points and axes.

use super::{Axis, Chart, ChartEstimate, ChartRow, MOST_ROWS, Plot, Point, Ticks};
use crate::base::format::count;
use crate::report::standings::units::FigureFormat;
use crate::report::{Report, Summary};
use crate::stats::Standing;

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
pub fn rank(summary: &Summary, standing: &Standing) -> String {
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
