//! A history's tables, charts and `summary.json`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{History, HistorySeries, date, short};
use crate::base::format::{clip, decimals_for, list, number, one_line, plural};
use crate::report::charts::{
    self, Axis, Chart, ChartEstimate, Plot, Point, Scatter, SeriesKind, Ticks,
};
use crate::report::document::{
    self, CellLink, ColumnKind, Document, Importance, Table, TableBuilder, TableCell, shown_of,
};
use crate::report::{CombinedReport, ReportOptions, markdown};
use crate::stats::{Bound, Interval};
use crate::store::history::{HistoryEntry, Quantity};
use crate::store::report_files::{MOST_HISTORY_CHARTS, history_name};

const FEW_LABELS: usize = 15;
const FEW_SUBJECTS: usize = 4;
const MOST_TABLES: usize = 100;
/// The rows of the agents' tables, in all.
const MOST_ROWS: usize = 4_000;
const MOST_DROPS: usize = 30;
const ROWS_IN_A_VERDICT: usize = 10;
const AGENTS_ON_A_CHART: usize = 6;
const LABELS_ON_A_CHART: usize = 200;
/// With more labels on a chart, their bars would run together, so the intervals are bands.
const MOST_BARS: usize = 25;

/// All the series of one agent on one game, oldest first.
type AgentHistory<'a> = &'a [HistorySeries];

impl History {
    fn subjects(&self) -> impl Iterator<Item = AgentHistory<'_>> {
        self.series.chunk_by(|a, b| a.subject() == b.subject())
    }

    pub fn report(&self, options: &ReportOptions) -> CombinedReport {
        let mut document = self.document(options.title.as_deref().unwrap_or("History"), FEW_LABELS);
        let losses = |is_drift| {
            Vec::from_iter(self.losses.iter().filter(|loss| loss.is_drift() == is_drift))
        };
        let latest = self.subjects().filter_map(|own| points(own).pop().map(|(_, _, entry)| entry));
        let mut summary = json!({
            "format": 1,
            "kind": "history",
            "labels": self.labels,
            "standings": Vec::from_iter(latest),
            "series": null,
            "drops": losses(false),
            "drifts": losses(true),
            "warnings": document.warnings,
            "findings": document.findings,
        });
        // Within `json!`, they would be copied.
        summary["series"] = self.series.iter().map(series_json).collect();
        document.charts = self.charts(options.title.as_ref().map(|_| &document.title));
        document.style = options.style.clone();
        document.command.clone_from(&options.command);
        CombinedReport::new(summary, document)
    }

    /// The section that follows a verdict in a job's summary.
    pub fn markdown(&self) -> String {
        markdown::section(&self.document("Trend", usize::MAX), ROWS_IN_A_VERDICT)
    }

    /// With more than a `few_labels`, or many agents, a table of the latest points leads.
    fn document(&self, title: &str, few_labels: usize) -> Document {
        let mut document = Document {
            title: document::title(title),
            extent: self.extent(),
            findings: self.findings(),
            warnings: self.warnings(),
            ..Document::default()
        };
        let subjects: Vec<_> = self.subjects().collect();
        let rows = MOST_ROWS / subjects.len().clamp(1, MOST_TABLES);
        let level = match subjects.len() {
            many if many > FEW_SUBJECTS => Importance::Detail,
            _ if self.labels.len() > few_labels => Importance::Supporting,
            _ => Importance::Main,
        };
        document.add(Importance::Main, (level != Importance::Main).then(|| self.latest(&subjects)));
        document.add(level, subjects.iter().take(MOST_TABLES).map(|own| self.table(own, rows)));
        document
    }

    /// Such as `12 labels, 2026-03-01 to 2026-04-09`.
    fn extent(&self) -> String {
        let points = self.series.iter().flat_map(|series| &series.points);
        let labels = plural(self.labels.len() as u64, "label");
        let dates = dates(points.map(|(_, entry)| entry));
        if dates.is_empty() { labels } else { format!("{labels}, {dates}") }
    }

    /// The losses, from the largest.
    fn findings(&self) -> Vec<String> {
        if self.series.iter().all(|series| series.points.len() < 2) && self.losses.is_empty() {
            return vec!["No two labels were measured alike yet, so there is no trend.".into()];
        }
        if self.losses.is_empty() {
            return vec!["No agent has lost strength beyond what luck explains.".into()];
        }
        let mut drops: Vec<_> = self.losses.iter().filter(|loss| !loss.is_drift()).collect();
        if drops.is_empty() {
            let agents = list(BTreeSet::from_iter(self.losses.iter().map(|loss| &loss.agent)));
            return vec![format!(
                "No single label shows a drop, but there is a drift for {agents}."
            )];
        }
        drops.sort_by(|a, b| b.size.total_cmp(&a.size));
        let rest = Some(shown_of(MOST_DROPS, drops.len(), "drops")).filter(|text| !text.is_empty());
        drops.iter().take(MOST_DROPS).map(|loss| loss.sentence.clone()).chain(rest).collect()
    }

    /// Each agent's latest point on each game.
    fn latest(&self, subjects: &[AgentHistory]) -> Table {
        let latest = subjects.iter().filter_map(|&own| {
            let (.., entry) = points(own).pop()?;
            Some((entry, short(&entry.label), value_text(own)))
        });
        let latest: Vec<_> = latest.collect();
        let mut table = TableBuilder::new(&latest);
        table.column("Agent", ColumnKind::Text, |(entry, ..)| TableCell {
            links: vec![CellLink::Section(table_title(entry))],
            ..TableCell::text(&entry.agent)
        });
        table.text("Game", |(entry, ..)| &entry.game);
        table.keyed("Estimate", |(entry, _, text)| {
            Some((entry.estimate, estimate(entry, text).text))
        });
        table.keyed("95% interval", |(entry, _, text)| {
            Some((entry.low?, format!("{} to {}", text(entry.low?), text(entry.high?))))
        });
        table.text("Measure", |(entry, ..)| heading(entry.measure));
        table.count("Drops", |(entry, ..)| self.drops_of(entry).len() as u64).low_is_best(true);
        table.text("Label", |(_, label, _)| label);
        table.text("Date", |(entry, ..)| date(entry));
        let tables = shown_of(MOST_TABLES, subjects.len(), "agents' own tables");
        table.finish("Latest", tables)
    }

    /// The labels at which this entry's agent dropped on its game.
    fn drops_of(&self, entry: &HistoryEntry) -> &[String] {
        self.drops.get(&(entry.game.clone(), entry.agent.clone())).map_or(&[], Vec::as_slice)
    }

    fn has_dropped(&self, entry: &HistoryEntry) -> bool {
        self.drops_of(entry).contains(&entry.label)
    }

    /// An agent's points, from the latest.
    fn table(&self, own: AgentHistory, most: usize) -> Table {
        let all = points(own).into_iter().rev();
        let labelled: Vec<_> =
            all.map(|(_, series, entry)| (short(&entry.label), series, entry)).collect();
        let first = own[0].first();
        let text = value_text(own);
        let mut table = TableBuilder::first(most, &labelled);
        table.text("Label", |(label, ..)| label);
        let estimate = |entry| estimate(entry, text).text;
        table
            .keyed(heading(first.measure), |&(.., entry)| Some((entry.estimate, estimate(entry))))
            .low_is_best(first.measure.sign() < 0.0);
        table.interval(|(.., entry)| entry.low.zip(entry.high), text);
        table.text("Date", |(.., entry)| date(entry));
        table.count("Games", |(.., entry)| entry.games);
        table.text("Against", |(.., entry)| &entry.against);
        if own.len() > 1 {
            table.count("Series", |(_, series, _)| *series as u64 + 1);
        }
        table.text("Note", |(.., entry)| if self.has_dropped(entry) { "dropped" } else { "" });
        let note =
            if own.len() > 1 { "Only the points of one series can be compared." } else { "" };
        table.finish(table_title(first), note)
    }

    fn charts(&self, title: Option<&String>) -> Vec<Chart> {
        let subjects: Vec<_> = self.subjects().collect();
        let alike = subjects.chunk_by(|a, b| {
            let [a, b] = [a, b].map(|own| own[0].first());
            (&a.game, a.measure) == (&b.game, b.measure)
        });
        let groups: Vec<_> =
            alike.flat_map(|subjects| subjects.chunks(AGENTS_ON_A_CHART)).collect();
        let charts = groups.iter().zip(1..=MOST_HISTORY_CHARTS).map(|(&subjects, number)| {
            let first = subjects[0][0].first();
            let subject = match subjects {
                [_] => format!("Strength of {} over time", clip(&first.agent, 60)),
                _ => "Strength over time".into(),
            };
            let game =
                if first.game.is_empty() { String::new() } else { clip(&first.game, 100) + ". " };
            let scatter = self.scatter(subjects);
            let key = match scatter.series.iter().any(|own| own.kind == SeriesKind::Band) {
                true => "Bands and bars are 95% intervals, and a named point is a drop.",
                false => "Bars are 95% intervals.",
            };
            let mut note =
                format!("{game}{key} A line joins only points that were measured alike.");
            if self.labels.len() > LABELS_ON_A_CHART {
                note += &format!(" The last {LABELS_ON_A_CHART} labels are shown.");
            }
            if number == MOST_HISTORY_CHARTS && groups.len() > number {
                note += " There is no room for a chart of the other agents; pick them with --only.";
            }
            Chart {
                name: history_name(number),
                title: title.cloned().unwrap_or(subject),
                note,
                plot: Plot::Scatter(scatter),
            }
        });
        charts.collect()
    }

    fn scatter(&self, subjects: &[AgentHistory]) -> Scatter {
        let mut labels: Vec<_> =
            subjects.iter().flat_map(|own| points(own)).map(|(label, ..)| label).collect();
        labels.sort_unstable();
        labels.dedup();
        let labels = &labels[labels.len().saturating_sub(LABELS_ON_A_CHART)..];
        let is_long = labels.len() > MOST_BARS;
        let mut curves = Vec::new();
        for (colour, own) in subjects.iter().enumerate() {
            for (number, series) in own.iter().enumerate() {
                let points = series.points.iter().filter_map(|(label, entry)| {
                    let x = labels.binary_search(label).ok()? as f64;
                    let y = estimate(entry, value_text(own));
                    let is_named = is_long && self.has_dropped(entry);
                    let labels = Vec::from_iter(is_named.then(|| short(&entry.label)));
                    Some(Point { x, y, agent: entry.agent.clone(), colour, labels })
                });
                let points: Vec<_> = points.collect();
                let has_band = points.len() > 2 && points.iter().all(|own| own.y.bound.is_none());
                let kind = if is_long && has_band { SeriesKind::Band } else { SeriesKind::Curve };
                let name = if number + 1 == own.len() { &series.first().agent } else { "" };
                curves.push(charts::Series::new(name, kind, points));
            }
        }
        curves.retain(|curve| !curve.points.is_empty());
        let ticks =
            labels.iter().zip(0..).map(|(&label, x)| (f64::from(x), short(&self.labels[label])));
        let shown = subjects.iter().flat_map(|own| points(own));
        let shown = shown.filter(|(label, ..)| labels.binary_search(label).is_ok());
        let dates = dates(shown.map(|(.., entry)| entry));
        Scatter {
            x: Axis::new(format!("Label, {dates}"), Ticks::Named(ticks.collect())),
            y: Axis::new(heading(subjects[0][0].first().measure), Ticks::Linear),
            series: curves,
            thresholds: None,
        }
    }
}

/// An agent's points by label, each with the numbers of its label and its series.
fn points(own: AgentHistory<'_>) -> Vec<(usize, usize, &HistoryEntry)> {
    let mut points = Vec::new();
    for (number, series) in own.iter().enumerate() {
        points.extend(series.points.iter().map(|(label, entry)| (*label, number, entry)));
    }
    points.sort_by_key(|&(label, ..)| label);
    points
}

fn table_title(HistoryEntry { agent, game, .. }: &HistoryEntry) -> String {
    one_line(&if game.is_empty() { agent.clone() } else { format!("{agent} on {game}") })
}

/// Such as `2026-03-01 to 2026-04-09`.
fn dates<'a>(entries: impl Iterator<Item = &'a HistoryEntry>) -> String {
    let dates = BTreeSet::from_iter(entries.map(date));
    let ends = BTreeSet::from_iter(dates.first().into_iter().chain(dates.last()).copied());
    Vec::from_iter(ends).join(" to ")
}

fn series_json(series: &HistorySeries) -> Value {
    let HistoryEntry { agent, game, measure, against, .. } = series.first();
    let points = series.points.iter().map(|(_, HistoryEntry { label, time, estimate, low, high, games, .. })| {
        json!({ "label": label, "time": time, "estimate": estimate, "low": low, "high": high, "games": games })
    });
    let points: Vec<_> = points.collect();
    json!({ "agent": agent, "game": game, "measure": measure, "against": against, "points": points })
}

fn heading(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Elo => "Elo",
        Quantity::Score => "Mean score",
        Quantity::Cost => "Mean cost",
        Quantity::EloGap => "Elo over the baseline",
        Quantity::ScoreGap => "Score over the baseline",
        Quantity::CostGap => "Cost over the baseline",
    }
}

/// An estimate, with the digits that the latest interval earns.
fn value_text(own: AgentHistory) -> impl Fn(f64) -> String + Copy + use<> {
    let entries = own.iter().flat_map(|series| &series.points).map(|(_, entry)| entry);
    let mut margins = entries.filter_map(|entry| Some((entry.high? - entry.low?) / 2.0));
    let margin = margins.rfind(|&margin| margin > 0.0);
    let HistoryEntry { measure, estimate, .. } = own[0].first();
    let is_elo = matches!(measure, Quantity::Elo | Quantity::EloGap);
    let decimals = decimals_for(margin.unwrap_or(if is_elo { 100.0 } else { estimate / 100.0 }));
    move |value| number(value, decimals)
}

fn estimate(entry: &HistoryEntry, text: impl Fn(f64) -> String) -> ChartEstimate {
    let (bound, sign) = match (entry.low, entry.high) {
        (Some(_), None) => (Some(Bound::Lower), "> "),
        (None, Some(_)) => (Some(Bound::Upper), "< "),
        _ => (None, ""),
    };
    ChartEstimate {
        value: entry.estimate,
        interval: entry.low.zip(entry.high).map(|(low, high)| Interval { low, high }),
        bound,
        text: format!("{sign}{}", text(entry.estimate)),
    }
}
