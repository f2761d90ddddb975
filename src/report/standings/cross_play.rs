//! The table and the chart of how each agent does with each partner.

use super::tables::MOST_PAIRS;
use super::units::FigureFormat;
use crate::report::charts::parts::{chart, rows};
use crate::report::charts::{Chart, Heatmap, Plot};
use crate::report::document::{Table, TableBuilder};
use crate::report::{Report, Summary};

pub fn table(summary: &Summary) -> Option<Table> {
    summary.cross_play.first()?;
    let units = FigureFormat::of(summary);
    let value = |value| units.value(value);
    let mut table = TableBuilder::first(MOST_PAIRS, &summary.cross_play);
    table.text("First seat", |pair| &pair.a);
    table.text("Second seat", |pair| &pair.b);
    table.number("Mean", |pair| pair.mean, value).low_is_best(units.are_costs);
    table.interval(|pair| pair.low.zip(pair.high), value);
    table.count("Games", |pair| pair.games);
    Some(table.finish("Cross-play", "The standings are of each agent with itself."))
}

pub fn matrix(report: &Report) -> Option<Chart> {
    let summary = &report.summary;
    summary.cross_play.first()?;
    let agents: Vec<_> = rows(summary, |standing| standing.agent.clone());
    let rows = rows(summary, |standing| {
        let own: Vec<_> =
            summary.cross_play.iter().filter(|pair| pair.a == standing.agent).collect();
        agents.iter().map(|partner| own.iter().find(|pair| pair.b == partner.data)?.mean).collect()
    });
    let map = Heatmap::of_pairs("Partner", false, rows);
    let key = "The mean score with the row in the first seat and the column in the second.";
    let plot = Plot::Leads { map, lower_is_better: summary.ascending() };
    Some(chart(report, "cross-play", "Cross-play", key, plot))
}
