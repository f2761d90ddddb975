//! The numbers that a chart shows, as CSV with a line for each.

use super::{Axis, Chart, ChartEstimate, ChartRow, Plot, SeriesKind, Ticks};
use crate::base::spreadsheet::to_cell;
use crate::stats::Bound;

impl Chart {
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in lines(&self.plot) {
            writer.write_record(line).expect("lines of one length can be written to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }
}

fn lines(plot: &Plot) -> Vec<Vec<String>> {
    let mut lines = Vec::new();
    match plot {
        Plot::Intervals(axis, rows) => {
            lines.push(texts(&["rank", "agent", &axis.label, "low", "high", "bound"]));
            lines.extend(rows.iter().map(|row| line(row, estimate(row.data.as_ref()))));
        }
        Plot::Distributions(axis, rows) => {
            lines.push(texts(&["rank", "agent", &axis.label]));
            for row in rows {
                lines.extend(row.data.sorted.iter().map(|score| line(row, [score.to_string()])));
            }
        }
        Plot::Heatmap(map) | Plot::Leads { map, .. } => {
            let columns: Vec<_> = map.columns.iter().map(String::as_str).collect();
            lines.push([texts(&["rank", "agent"]), texts(&columns)].concat());
            lines.extend(map.rows.iter().map(|row| line(row, row.data.iter().copied().map(cell))));
        }
        Plot::Bars(bars) => {
            let mut headings = texts(&["rank", "agent"]);
            for panel in &bars.panels {
                headings.extend(bars.parts.iter().map(|part| text(&format!("{panel}: {part}"))));
            }
            lines.push(headings);
            for row in &bars.rows {
                lines.push(line(row, row.data.iter().flatten().map(u64::to_string)));
            }
        }
        Plot::Scatter(scatter) => {
            let x = x_heading(&scatter.x);
            lines.push(texts(&["series", "agent", &x, &scatter.y.label, "low", "high", "bound"]));
            for series in &scatter.series {
                let is_level = series.kind == SeriesKind::Level;
                for point in &series.points {
                    let start = [
                        text(&series.name),
                        text(&point.agent),
                        if is_level { String::new() } else { x_cell(&scatter.x, point.x) },
                    ];
                    lines.push(start.into_iter().chain(estimate(Some(&point.y))).collect());
                }
            }
        }
    }
    lines
}

fn line<T>(row: &ChartRow<T>, numbers: impl IntoIterator<Item = String>) -> Vec<String> {
    [row.rank.clone(), text(&row.name)].into_iter().chain(numbers).collect()
}

fn estimate(estimate: Option<&ChartEstimate>) -> [String; 4] {
    let Some(ChartEstimate { value, interval, bound, .. }) = estimate else {
        return Default::default();
    };
    let bound = match bound {
        Some(Bound::Lower) => "lower",
        Some(Bound::Upper) => "upper",
        None => "",
    };
    let low = interval.map(|interval| interval.low);
    let high = interval.map(|interval| interval.high);
    [value.to_string(), cell(low), cell(high), bound.into()]
}

fn x_heading(axis: &Axis) -> String {
    let unit = if matches!(axis.ticks, Ticks::Time) { " (us)" } else { "" };
    format!("{}{unit}", axis.label)
}

fn x_cell(axis: &Axis, x: f64) -> String {
    let Ticks::Named(ticks) = &axis.ticks else { return x.to_string() };
    match ticks.iter().find(|(place, _)| *place == x) {
        Some((_, name)) if name.parse() != Ok(x) => text(name),
        _ => x.to_string(),
    }
}

fn cell(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

fn text(text: &str) -> String {
    to_cell(text).into_owned()
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().copied().map(text).collect()
}
