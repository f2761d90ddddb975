//! The report for a terminal.

use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use crate::base::format::one_line;
use crate::report::document::{Column, Document, Importance, Table};

const LINE: usize = 100;
/// A table of more characters across is printed in pieces.
const WIDEST_TABLE: usize = 200;

/// The findings come last, next to the prompt. The warnings are left to the caller.
pub fn text(document: &Document) -> String {
    let mut blocks = vec![format!("{}: {}", document.title, document.extent)];
    let shown = document.sections.iter().filter(|section| section.level != Importance::Detail);
    blocks.extend(shown.map(|section| table(&section.table)));
    blocks.push(Vec::from_iter(document.findings.iter().map(|text| one_line(text))).join("\n"));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn table(table: &Table) -> String {
    let width = |column: &Column| 2 + column.longest().max(column.heading.width());
    let grids =
        table.column_groups(WIDEST_TABLE, width).into_iter().map(|group| grid(table, &group));
    let parts = [one_line(&table.title), Vec::from_iter(grids).join("\n\n"), wrap(&table.note())];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The columns of `table` at these `places`.
fn grid(table: &Table, places: &[usize]) -> String {
    let columns = places.iter().map(|&place| &table.columns[place]);
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING);
    grid.set_header(columns.clone().map(|column| one_line(&column.heading)));
    for row in 0..table.rows() {
        grid.add_row(columns.clone().map(|column| one_line(&column.cells[row].text)));
    }
    for (drawn, column) in grid.column_iter_mut().zip(columns) {
        drawn.set_padding((0, 2));
        if !column.is_text() {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.trim_fmt()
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
