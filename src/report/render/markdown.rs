//! `report.md`, short enough to paste into a pull request.

use crate::base::format::{clip, one_line};
use crate::base::notice::Warning;
use crate::report::charts::{Chart, Format};
use crate::report::document::{Document, Importance, Table, TableCell};

const MOST_STANDINGS: usize = 100;
const MOST_DETAILS: usize = 45;

pub fn page(document: &Document) -> String {
    let mut blocks = vec![format!("# {}", escape(&document.title)), escape(&document.extent) + "."];
    let mut findings = document.findings.iter().map(|text| escape(text));
    blocks.extend(findings.next());
    blocks.extend(document.warnings.iter().map(warning));
    blocks.extend(document.main_tables().map(|own| table(&own.first(MOST_STANDINGS))));
    blocks.push(findings.map(|text| format!("- {text}")).collect::<Vec<_>>().join("\n"));
    if let charts @ [_, ..] = document.drawn_charts() {
        blocks.push("## Charts".into());
        blocks.extend(charts.iter().map(|chart| link(chart, document.style.formats[0])));
    }
    let details = document.sections.iter().filter(|section| section.level != Importance::Main);
    blocks.extend(details.map(|section| table(&section.table.first(MOST_DETAILS))));
    if let Some(command) = &document.command {
        blocks.push(format!("## Reproduce\n\n{}", code_block(&clip(command, 10_000))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// The findings and the main tables, as a section to append to another page.
pub fn section(document: &Document, most_rows: usize) -> String {
    let mut blocks = vec![format!("## {}", escape(&document.title))];
    blocks.extend(document.findings.iter().map(|text| escape(text)));
    blocks.extend(document.warnings.iter().map(warning));
    blocks.extend(document.main_tables().map(|own| format!("#{}", table(&own.first(most_rows)))));
    format!("\n{}\n", blocks.join("\n\n"))
}

fn warning(warning: &Warning) -> String {
    format!("> **Warning:** {}", escape(&warning.message))
}

fn link(chart: &Chart, format: Format) -> String {
    let shown = if matches!(format, Format::Svg | Format::Png) { "!" } else { "" };
    format!("{shown}[{}](charts/{})", escape(&chart.title), chart.file_name(format))
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let columns = || table.columns.iter();
    let mut text = format!("## {}\n\n", escape_inline(table.heading()));
    text += &line(columns().map(|column| escape_inline(&column.heading)).collect());
    text += &line(
        columns().map(|column| if column.is_text() { ":--" } else { "--:" }.into()).collect(),
    );
    for row in 0..table.rows() {
        text += &line(table.row(row).map(|(_, cell)| marked(cell)).collect());
    }
    format!("{text}\n{}", escape(&table.note())).trim_end().to_owned()
}

fn marked(cell: &TableCell) -> String {
    let text = escape_inline(&cell.in_full());
    if cell.is_best { format!("**{text}**") } else { text }
}

/// Text that stays text anywhere in Markdown, also at the start of a line or in a table's cell.
pub fn escape(text: &str) -> String {
    let mut text = escape_inline(text.trim());
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[char] = if digits > 0 { &['.', ')'] } else { &['-', '+', '='] };
    if text[digits..].starts_with(markers) {
        text.insert(digits, '\\');
    }
    text
}

fn escape_inline(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    // GitHub makes links of bare addresses.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// A fence longer than any run of backticks inside it.
pub fn code_block(code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}sh\n{code}\n{fence}")
}
