//! The document of one game's ranking.

use serde_json::{Map, Value};

use super::{cross_play, lost_deals, slices, tables};
use crate::base::format::{clip, count, one_line};
use crate::report::document::{Document, Importance, Table, TableBuilder};
use crate::report::{Report, Summary, Unranked, charts};
use crate::stats::Standing;

/// The agents that could not play and get a sentence each.
const MOST_UNRANKED: usize = 100;

/// The part that the terminal shows, which is quick to build.
pub fn outline(report: &Report) -> Document {
    let summary = &report.summary;
    let mut document = Document {
        title: report.title(),
        extent: report.extent(),
        findings: report
            .options
            .verdict
            .iter()
            .chain(&summary.findings)
            .cloned()
            .chain(unranked(summary))
            .collect(),
        warnings: summary.warnings.clone(),
        style: report.options.style.clone(),
        command: report.options.command.clone(),
        ..Document::default()
    };
    document.add(Importance::Main, tables::standings(summary, usize::MAX));
    document.add(Importance::Supporting, cross_play::table(summary));
    document.add(Importance::Supporting, tables::metrics(summary));
    let level =
        if summary.standings.len() == 2 { Importance::Supporting } else { Importance::Detail };
    document.add(level, lost_deals::table(summary));
    document
        .add(Importance::Supporting, slices::tables(&summary.slices, report.options.by.as_deref()));
    document.add(Importance::Detail, workers(summary));
    if let Some(tuning) = &report.tuning {
        tuning.lead(&mut document);
    }
    document
}

pub fn document(report: &Report) -> Document {
    let mut document = outline(report);
    let Summary { standings, lower_is_better, .. } = &report.summary;
    document.add(
        Importance::Detail,
        report.deals.of_inputs(standings, &report.provenance.inputs, *lower_is_better),
    );
    document.sections.extend(tables::pairs(&report.summary));
    document.charts.extend(charts::standings::charts(report));
    document.charts.extend(cross_play::matrix(report));
    document.data = data(&report.summary);
    document
}

fn workers(summary: &Summary) -> Option<Table> {
    let mut table = TableBuilder::new(summary.workers.rows());
    table.text("Worker", |row| &row.worker);
    table.count("Games", |row| row.games);
    table.count("Time losses", |row| row.time_losses);
    let note = "Each worker played whole deals, so its speed affects all agents alike.";
    (!summary.workers.is_empty()).then(|| table.finish("Workers", note))
}

/// A sentence for each agent that could not play.
fn unranked(summary: &Summary) -> impl Iterator<Item = String> {
    let sentence = |Unranked { agent, reason }: &Unranked| {
        format!("{agent} is not ranked: {}", clip(&one_line(reason), 400))
    };
    let rest = summary.unranked.len().saturating_sub(MOST_UNRANKED) as u64;
    let rest = (rest > 0).then(|| format!("Nor are {} more; standings.csv has them.", count(rest)));
    summary.unranked.iter().take(MOST_UNRANKED).map(sentence).chain(rest)
}

/// The plain fields of the standings, under their names in the JSON.
fn data(summary: &Summary) -> Table {
    let object = |standing: &Standing| match serde_json::to_value(standing) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    let blank =
        object(&Standing { kind: summary.kind, rank_by: summary.rank_by, ..Standing::default() });
    let plain = blank.iter().filter(|(_, value)| !value.is_array() && !value.is_object());
    let fields: Vec<_> = plain.map(|(field, _)| field.as_str()).chain(["unranked"]).collect();
    let unranked = summary.unranked.iter().map(|Unranked { agent, reason }| {
        let cells = [("agent", agent), ("unranked", reason)];
        cells.into_iter().map(|(key, text)| (key.to_owned(), text.as_str().into())).collect()
    });
    let objects: Vec<_> = summary.standings.iter().map(object).chain(unranked).collect();
    Table::of_objects(&fields, &objects)
}
