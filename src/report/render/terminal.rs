//! The report for a terminal.

use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use crate::base::format::one_line;
use crate::report::document::{Document, Level, Table};

const LINE: usize = 100;

/// The findings come last, next to the prompt. The warnings are left to the caller.
pub fn text(document: &Document) -> String {
    let mut blocks = vec![format!("{}: {}", document.title, document.extent)];
    let shown = document.sections.iter().filter(|section| section.level != Level::Detail);
    blocks.extend(shown.map(|section| table(&section.table)));
    blocks.push(Vec::from_iter(document.findings.iter().map(|text| one_line(text))).join("\n"));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn table(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING);
    grid.set_header(table.columns.iter().map(|column| one_line(&column.heading)));
    for row in 0..table.rows() {
        grid.add_row(table.row(row).map(|(_, cell)| one_line(&cell.text)));
    }
    for (drawn, column) in grid.column_iter_mut().zip(&table.columns) {
        drawn.set_padding((0, 2));
        if !column.is_text() {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    let parts = [one_line(&table.title), grid.trim_fmt(), wrap(&table.note())];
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
