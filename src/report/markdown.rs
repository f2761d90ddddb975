//! `report.md`, short enough to paste into a pull request.

use super::Report;
use super::chart_files::Chart;
use super::tables::{self, Table};
use crate::base::names::{clip, one_line};

const MOST_AGENTS: usize = 100;
const MOST_PAIRS: usize = 45;

pub fn markdown(report: &Report, charts: &[Chart]) -> String {
    let summary = &report.summary;
    let mut blocks = vec![format!("# {}", escape(&report.title())), escape(&report.extent()) + "."];
    let warnings = summary.warnings.iter();
    blocks.extend(warnings.map(|warning| format!("> **Warning:** {}", escape(&warning.message))));
    blocks.extend(tables::standings(summary, MOST_AGENTS).iter().map(table));
    let sentences = summary.findings.iter().cloned().chain(report.unranked().take(MOST_AGENTS));
    let items: Vec<_> = sentences.map(|sentence| format!("- {}", escape(&sentence))).collect();
    blocks.push(items.join("\n"));
    if !charts.is_empty() {
        blocks.push("## Charts".into());
    }
    let image = |chart: &Chart| format!("![{}](charts/{}.svg)", escape(&chart.title), chart.name);
    blocks.extend(charts.iter().map(image));
    blocks.extend(tables::metrics(summary, MOST_AGENTS, true).iter().map(table));
    blocks.extend(tables::pairs(summary, MOST_PAIRS).as_ref().map(table));
    if let Some(command) = &report.about.command {
        blocks.push(format!("## Reproduce\n\n{}", code_block(&clip(command, 10_000))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let columns = || table.columns.iter();
    let mut text = format!("## {}\n\n", table.title);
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
