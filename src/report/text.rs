//! The report for a terminal.

use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use super::tables::{self, Table};
use super::{Report, lost_deals, slices};
use crate::base::names::one_line;

const LINE: usize = 100;

pub fn text(report: &Report) -> String {
    let summary = &report.summary;
    let mut blocks = vec![format!("{}: {}", report.title(), report.extent())];
    let standings = tables::standings(summary, usize::MAX);
    let titled = standings.len() > 1;
    blocks.extend(standings.iter().map(|standings| table(standings, titled)));
    blocks
        .extend(tables::metrics(summary, usize::MAX, false).iter().map(|rates| table(rates, true)));
    let lost_deals = lost_deals::table(summary).filter(|_| summary.standings.len() == 2);
    let slices = slices::tables(&summary.slices, report.about.by.as_deref());
    blocks.extend(lost_deals.iter().chain(&slices).map(|own| table(own, true)));
    let sentences = summary.findings.iter().cloned().chain(report.unranked());
    blocks.push(sentences.collect::<Vec<_>>().join("\n"));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

pub fn table(table: &Table, titled: bool) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING);
    grid.set_header(table.columns.iter().map(|column| one_line(&column.heading)));
    for row in 0..table.rows() {
        grid.add_row(table.row(row).map(|(_, cell)| &cell.text));
    }
    for (drawn, column) in grid.column_iter_mut().zip(&table.columns) {
        drawn.set_padding((0, 2));
        if column.numeric {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    let title = if titled { &table.title } else { "" };
    let parts = [title, &grid.trim_fmt(), &wrap(&table.note)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Breaks a note between its sentences.
fn wrap(note: &str) -> String {
    let mut lines = vec![String::new()];
    for sentence in note.trim().split_inclusive(". ") {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.width() + sentence.width() <= LINE => {
                line.push_str(sentence);
            }
            _ => lines.push(sentence.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
