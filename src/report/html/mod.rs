//! `report.html`: one file that needs no network, and reads without its scripts too.
//!
//! Each part has a limit on its size, and the recorded games get what the others leave of 5 MB.

use askama::Template;
use serde::Serialize;
use serde_json::json;

use super::charts::{self, Chart, Format, Style, Theme};
use super::document::{Document, Limits};
use super::replays::{Recordings, replays};
use super::tables::{self, Table};
use super::{Report, Summary};
use crate::base::error::{Error, Result};
use crate::base::names::clip;

const LIMITS: Limits = Limits { standings: 1000, details: 200, pairs: 200 };
const MOST_CHART_BYTES: usize = 1_800_000;
const MOST_CSV_BYTES: usize = 300_000;
const MOST_RECORD_BYTES: usize = 800_000;
const MOST_REPLAY_BYTES: usize = 3_000_000;
const PAGE_BYTES: usize = 4_880_000;

#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
pub struct Page {
    document: Document,
    theme: Theme,
    figures: Vec<Figure>,
    /// Each agent's record against the others, as JSON.
    records: Vec<String>,
    /// Each recorded game, as JSON.
    games: Vec<String>,
}

struct Figure {
    name: String,
    wide: String,
    narrow: String,
    csv: Option<String>,
}

pub fn html(report: &Report, charts: &[Chart], recorded: &Recordings) -> Result<String> {
    let mut page = Page::new(Document::of(report, &LIMITS), charts, &report.about.style)?;
    page.records = records(&report.summary);
    let budget = PAGE_BYTES.saturating_sub(page.text()?.len()).min(MOST_REPLAY_BYTES);
    page.games = replays(report, recorded, budget);
    page.text()
}

impl Page {
    pub fn new(document: Document, charts: &[Chart], style: &Style) -> Result<Self> {
        let figures = figures(charts, style)?;
        Ok(Self { document, theme: style.theme, figures, records: Vec::new(), games: Vec::new() })
    }

    pub fn text(&self) -> Result<String> {
        self.render().map_err(|error| Error::new(format!("can't make report.html: {error}")))
    }
}

fn figures(charts: &[Chart], style: &Style) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    let mut bytes = 0;
    let natural = Style { size: None, ..style.clone() };
    for chart in charts {
        let figure = Figure {
            name: chart.name.clone(),
            wide: String::from_utf8_lossy(&chart.encode(Format::Svg, &natural)?).into(),
            narrow: chart.narrow_svg(style.theme)?,
            csv: Some(chart.csv()).filter(|csv| csv.len() <= MOST_CSV_BYTES),
        };
        let size =
            figure.wide.len() + figure.narrow.len() + figure.csv.as_ref().map_or(0, String::len);
        if bytes + size <= MOST_CHART_BYTES {
            bytes += size;
            figures.push(figure);
        }
    }
    Ok(figures)
}

/// The records of as many agents as fit, from the best down.
fn records(summary: &Summary) -> Vec<String> {
    let mut records = Vec::new();
    let mut bytes = 0;
    for (row, standing) in summary.standings.iter().enumerate() {
        let Some(table) = tables::record(summary, row) else { continue };
        let record = script_json(&json!({ "agent": standing.agent, "columns": columns(&table) }));
        bytes += record.len();
        if bytes > MOST_RECORD_BYTES {
            break;
        }
        records.push(record);
    }
    records
}

/// Each column's heading, and its cells' texts and sort keys.
fn columns(table: &Table) -> impl Serialize {
    let columns = table.columns.iter().map(|column| {
        let cells: Vec<_> = column.cells.iter().map(|cell| (&cell.text, cell.key)).collect();
        (&column.heading, cells)
    });
    columns.collect::<Vec<_>>()
}

/// JSON that is safe inside a `<script>`.
pub fn script_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

/// A heading as the id that links to it. The prefix keeps it apart from the viewer's ids.
fn anchor(heading: &str) -> String {
    let words = heading.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-");
    format!("table-{words}")
}

/// About how many characters wide a table is, which decides its type size on paper.
fn characters(table: &Table) -> usize {
    let widths = table.columns.iter().map(|column| {
        let words = column.heading.split(' ');
        let texts = column.cells.iter().map(|cell| cell.text.as_str()).chain(words);
        2 + texts.map(|text| text.chars().count()).max().unwrap_or(0).min(28)
    });
    widths.sum()
}
