//! `report.md`, short enough to paste into a pull request.

use super::Report;
use super::charts::{Chart, Format, Style};
use super::document::{Document, Limits};
use super::tables::Table;
use crate::base::names::one_line;

const LIMITS: Limits = Limits { standings: 100, details: 100, pairs: 45 };

pub fn markdown(report: &Report, charts: &[Chart]) -> String {
    page(&Document::of(report, &LIMITS), charts, &report.about.style)
}

pub fn page(document: &Document, charts: &[Chart], style: &Style) -> String {
    let mut blocks = vec![format!("# {}", escape(&document.title)), escape(&document.extent) + "."];
    let warnings = document.warnings.iter();
    blocks.extend(warnings.map(|warning| format!("> **Warning:** {}", escape(&warning.message))));
    blocks.extend(document.standings.iter().map(table));
    let items: Vec<_> =
        document.findings.iter().map(|text| format!("- {}", escape(text))).collect();
    blocks.push(items.join("\n"));
    if !charts.is_empty() {
        blocks.push("## Charts".into());
        blocks.extend(charts.iter().map(|chart| link(chart, style.formats[0])));
    }
    blocks.extend(document.details.iter().map(table));
    if let Some(command) = &document.command {
        blocks.push(format!("## Reproduce\n\n{}", code_block(command)));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn link(chart: &Chart, format: Format) -> String {
    let shown = if matches!(format, Format::Svg | Format::Png) { "!" } else { "" };
    format!("{shown}[{}](charts/{})", escape(&chart.title), chart.file_name(format))
}

pub fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let columns = || table.columns.iter();
    let mut text = format!("## {}\n\n", escape_inline(&table.title));
    text += &line(columns().map(|column| escape_inline(&column.heading)).collect());
    text +=
        &line(columns().map(|column| if column.numeric { "--:" } else { ":--" }.into()).collect());
    for row in 0..table.rows() {
        text += &line(table.row(row).map(|(_, cell)| escape_inline(&cell.text)).collect());
    }
    format!("{text}\n{}", escape(&table.note)).trim_end().to_owned()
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
