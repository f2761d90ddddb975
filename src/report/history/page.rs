//! A history's tables, charts and `summary.json`.

use serde_json::{Value, json};

use super::{History, Loss, Series, short};
use crate::base::format::{decimals_for, number, plural};
use crate::base::names::{clip, one_line};
use crate::report::charts::{self, Axis, Chart, Estimate, Plot, Point, Scatter, SeriesKind, Ticks};
use crate::report::document::Document;
use crate::report::markdown::{self, escape};
use crate::report::tables::{Builder, Table};
use crate::report::{About, Overview};
use crate::stats::{Bound, Interval};
use crate::store::history::{Entry, Quantity};
use crate::store::report_files::{MOST_HISTORY_CHARTS, history_name};

const MOST_TABLES: usize = 20;
const ROWS_IN_A_REPORT: usize = 50;
const ROWS_IN_A_VERDICT: usize = 10;
const AGENTS_ON_A_CHART: usize = 6;
const LABELS_ON_A_CHART: usize = 200;

/// All the series of one agent on one game, oldest first.
type Subject<'a> = &'a [Series];

impl History {
    fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        self.series.chunk_by(|a, b| a.subject() == b.subject())
    }

    pub fn report(&self, about: &About) -> Overview {
        let warnings = self.warnings();
        let findings = self.findings();
        let losses =
            |is_drift| Vec::from_iter(self.losses.iter().filter(|loss| loss.is_drift == is_drift));
        let latest = self.subjects().filter_map(|own| points(own).pop().map(|(_, _, entry)| entry));
        let summary = json!({
            "format": 1,
            "kind": "history",
            "labels": self.labels,
            "standings": Vec::from_iter(latest),
            "series": Vec::from_iter(self.series.iter().map(series_json)),
            "drops": losses(false),
            "drifts": losses(true),
            "warnings": warnings,
            "findings": findings,
        });
        let document = Document {
            title: clip(&one_line(about.title.as_deref().unwrap_or("History")), 300),
            extent: plural(self.labels.len() as u64, "label"),
            warnings,
            standings: self.tables(ROWS_IN_A_REPORT),
            findings,
            details: Vec::new(),
            command: about.command.clone(),
        };
        let charts = self.charts(about.title.as_ref().map(|_| &document.title));
        Overview { summary, document, printed_details: 0, charts, style: about.style.clone() }
    }

    /// The section that follows a verdict in a job's summary.
    pub fn markdown(&self) -> String {
        let mut blocks = vec!["## Trend".to_owned()];
        let warnings = self.warnings().into_iter();
        blocks
            .extend(warnings.map(|warning| format!("> **Warning:** {}", escape(&warning.message))));
        blocks.extend(self.findings().iter().map(|text| escape(text)));
        let tables = self.tables(ROWS_IN_A_VERDICT).into_iter();
        blocks.extend(tables.map(|table| format!("#{}", markdown::table(&table))));
        format!("\n{}\n", blocks.join("\n\n"))
    }

    fn findings(&self) -> Vec<String> {
        if self.series.iter().all(|series| series.points.len() < 2) && self.losses.is_empty() {
            return vec!["No two labels were measured alike yet, so there is no trend.".into()];
        }
        if self.losses.is_empty() {
            return vec!["No agent has lost strength beyond what luck explains.".into()];
        }
        let drops = self.losses.iter().filter(|loss| !loss.is_drift);
        drops.map(|loss| loss.sentence.clone()).collect()
    }

    fn tables(&self, most: usize) -> Vec<Table> {
        self.subjects().take(MOST_TABLES).map(|own| self.table(own, most)).collect()
    }

    /// The last `most` points.
    fn table(&self, own: Subject, most: usize) -> Table {
        let all = points(own);
        let shown = &all[all.len().saturating_sub(most)..];
        let labelled: Vec<_> =
            shown.iter().map(|&(_, series, entry)| (short(&entry.label), series, entry)).collect();
        let first = own[0].first();
        let text = value_text(own);
        let mut table = Builder::new(&labelled);
        table.text("Label", |(label, ..)| label);
        table.keyed(heading(first.measure), |(.., entry)| {
            Some((entry.estimate, estimate(entry, text).text))
        });
        table.keyed("95% interval", |(.., entry)| {
            Some((entry.low?, format!("{} to {}", text(entry.low?), text(entry.high?))))
        });
        table.count("Games", |(.., entry)| entry.games);
        table.text("Against", |(.., entry)| &entry.against);
        if own.len() > 1 {
            table.count("Series", |(_, series, _)| *series as u64 + 1);
        }
        table.text("Note", |(.., entry)| {
            let is_drop = |loss: &Loss| {
                !loss.is_drift
                    && (&loss.agent, &loss.game, &loss.to)
                        == (&entry.agent, &entry.game, &entry.label)
            };
            if self.losses.iter().any(is_drop) { "dropped" } else { "" }
        });
        let place =
            if first.game.is_empty() { String::new() } else { format!(" on {}", first.game) };
        let note =
            if own.len() > 1 { "Only the points of one series can be compared." } else { "" };
        table.finish(one_line(&format!("{}{place}", first.agent)), note)
    }

    fn charts(&self, title: Option<&String>) -> Vec<Chart> {
        let subjects: Vec<_> = self.subjects().collect();
        let alike = subjects.chunk_by(|a, b| {
            let [a, b] = [a, b].map(|own| own[0].first());
            (&a.game, a.measure) == (&b.game, b.measure)
        });
        let groups = alike.flat_map(|subjects| subjects.chunks(AGENTS_ON_A_CHART));
        let charts = groups.zip(1..=MOST_HISTORY_CHARTS).map(|(subjects, number)| {
            let first = subjects[0][0].first();
            let subject = match subjects {
                [_] => format!("Strength of {} over time", clip(&first.agent, 60)),
                _ => "Strength over time".into(),
            };
            let game =
                if first.game.is_empty() { String::new() } else { clip(&first.game, 100) + ". " };
            Chart {
                name: history_name(number),
                title: title.cloned().unwrap_or(subject),
                note: game
                    + "Bars are 95% intervals. A line joins only points that were measured alike.",
                plot: Plot::Scatter(self.scatter(subjects)),
            }
        });
        charts.collect()
    }

    fn scatter(&self, subjects: &[Subject]) -> Scatter {
        let mut labels: Vec<_> =
            subjects.iter().flat_map(|own| points(own)).map(|(label, ..)| label).collect();
        labels.sort_unstable();
        labels.dedup();
        let labels = &labels[labels.len().saturating_sub(LABELS_ON_A_CHART)..];
        let mut curves = Vec::new();
        for (colour, own) in subjects.iter().enumerate() {
            for (number, series) in own.iter().enumerate() {
                let points = series.points.iter().filter_map(|(label, entry)| {
                    let x = labels.binary_search(label).ok()? as f64;
                    let y = estimate(entry, value_text(own));
                    Some(Point { x, y, agent: entry.agent.clone(), colour, labels: Vec::new() })
                });
                let name = if number + 1 == own.len() { &series.first().agent } else { "" };
                curves.push(charts::Series::new(name, SeriesKind::Curve, points.collect()));
            }
        }
        curves.retain(|curve| !curve.points.is_empty());
        let ticks =
            labels.iter().zip(0..).map(|(&label, x)| (f64::from(x), short(&self.labels[label])));
        Scatter {
            x: Axis::new("Label", Ticks::Named(ticks.collect())),
            y: Axis::new(heading(subjects[0][0].first().measure), Ticks::Linear),
            series: curves,
            thresholds: None,
        }
    }
}

/// An agent's points by label, each with the numbers of its label and its series.
fn points(own: Subject<'_>) -> Vec<(usize, usize, &Entry)> {
    let mut points = Vec::new();
    for (number, series) in own.iter().enumerate() {
        points.extend(series.points.iter().map(|(label, entry)| (*label, number, entry)));
    }
    points.sort_by_key(|&(label, ..)| label);
    points
}

fn series_json(series: &Series) -> Value {
    let Entry { agent, game, measure, against, .. } = series.first();
    let points = series.points.iter().map(|(_, Entry { label, estimate, low, high, games, .. })| {
        json!({ "label": label, "estimate": estimate, "low": low, "high": high, "games": games })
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
fn value_text(own: Subject) -> impl Fn(f64) -> String + Copy + use<> {
    let entries = own.iter().flat_map(|series| &series.points).map(|(_, entry)| entry);
    let mut margins = entries.filter_map(|entry| Some((entry.high? - entry.low?) / 2.0));
    let margin = margins.rfind(|&margin| margin > 0.0);
    let decimals = decimals_for(margin.unwrap_or(own[0].first().estimate / 100.0));
    move |value| number(value, decimals)
}

fn estimate(entry: &Entry, text: impl Fn(f64) -> String) -> Estimate {
    let (bound, sign) = match (entry.low, entry.high) {
        (Some(_), None) => (Some(Bound::Lower), "> "),
        (None, Some(_)) => (Some(Bound::Upper), "< "),
        _ => (None, ""),
    };
    Estimate {
        value: entry.estimate,
        interval: entry.low.zip(entry.high).map(|(low, high)| Interval { low, high }),
        bound,
        text: format!("{sign}{}", text(entry.estimate)),
    }
}
