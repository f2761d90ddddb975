//! `report.html`: one file that needs no network, and reads without its scripts too.
//!
//! Each part has a limit on its size, and the recorded games get what the others leave of 5 MB.

use super::replays::{Recordings, replays};
use super::tables::{self, Table};
use super::{Report, charts};
use crate::base::format::escape_markup as escape;
use crate::base::names::clip;

const MOST_AGENTS: usize = 1000;
const MOST_ROWS: usize = 200;
const MOST_CHART_BYTES: usize = 1_800_000;
const MOST_REPLAY_BYTES: usize = 3_000_000;
const PAGE_BYTES: usize = 4_900_000;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
"#;

pub fn html(report: &Report, recorded: &Recordings) -> String {
    let (summary, title) = (&report.summary, escape(&report.title()));
    let style = include_str!("page.css");
    let mut page = format!(
        "{HEAD}<title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n"
    );
    page += &format!("<h1>{title}</h1>\n<p class=\"note\">{}</p>\n", escape(&report.extent()));
    for warning in summary.warnings.iter().take(MOST_ROWS) {
        let (code, message) = (&warning.code, escape(&clip(&warning.message, 2000)));
        page += &format!("<p class=\"warning {code}\"><strong>Warning:</strong> {message}</p>\n");
    }
    page.extend(tables::standings(summary, MOST_AGENTS).iter().map(table));
    page += "<ul>\n";
    let sentences = summary.findings.iter().cloned().chain(report.unranked().take(MOST_ROWS));
    page.extend(sentences.map(|sentence| format!("<li>{}</li>\n", escape(&sentence))));
    page += "</ul>\n";
    page += &figures(report);

    let mut rest = String::from_iter(tables::metrics(summary, MOST_ROWS, true).iter().map(table));
    rest.extend(tables::pairs(summary, MOST_ROWS).as_ref().map(table));
    if let Some(command) = &report.about.command {
        rest += &format!("<h2>Reproduce</h2>\n<pre>{}</pre>\n", escape(&clip(command, 10_000)));
    }
    let (version, script) = (env!("CARGO_PKG_VERSION"), include_str!("tables.js"));
    rest += &format!("<footer class=\"note\">Made by topseed {version}</footer>\n</main>\n");
    rest += &format!("<script type=\"module\">\n{script}</script>\n</body>\n</html>\n");

    let budget = PAGE_BYTES.saturating_sub(page.len() + rest.len()).min(MOST_REPLAY_BYTES);
    page + &viewer(&replays(report, recorded, budget)) + &rest
}

fn table(table: &Table) -> String {
    let class = |numeric: bool| if numeric { "" } else { " class=\"text\"" };
    let title = escape(&table.title);
    let mut html = format!(
        "<h2>{title}</h2>\n<div class=\"scroll\" role=\"region\" aria-label=\"{title}\" tabindex=\"0\">\n<table>\n<thead><tr>"
    );
    for column in &table.columns {
        html += &format!(
            "<th scope=\"col\"{}>{}</th>",
            class(column.numeric),
            escape(&clip(&column.heading, 200))
        );
    }
    html += "</tr></thead>\n<tbody>\n";
    for row in 0..table.rows() {
        html += "<tr>";
        for (column, cell) in table.row(row) {
            let key = cell.key.map(|key| format!(" data-key=\"{key:?}\"")).unwrap_or_default();
            let text = escape(&cell.text);
            let text = if column.numeric { text } else { format!("<bdi>{text}</bdi>") };
            html += &format!("<td{}{key}>{text}</td>", class(column.numeric));
        }
        html += "</tr>\n";
    }
    html + &format!("</tbody>\n</table>\n</div>\n<p class=\"note\">{}</p>\n", escape(&table.note))
}

fn figures(report: &Report) -> String {
    let mut html = String::new();
    for [wide, narrow] in charts::inline(report) {
        if html.len() + wide.len() + narrow.len() <= MOST_CHART_BYTES {
            html += &format!(
                "<figure class=\"wide\">{wide}</figure>\n<figure class=\"narrow\">{narrow}</figure>\n"
            );
        }
    }
    if html.is_empty() { html } else { format!("<h2>Charts</h2>\n{html}") }
}

fn viewer(games: &[String]) -> String {
    if games.is_empty() {
        return String::new();
    }
    let (controls, script) = (include_str!("viewer.html"), include_str!("viewer.js"));
    format!(
        "{controls}<script type=\"application/json\" id=\"games\">[{}]</script>\n\
         <script type=\"module\">\n{script}</script>\n",
        games.join(",\n")
    )
}
