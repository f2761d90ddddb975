//! A report that spans several rankings: a suite's, or a history's.

use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;

use super::charts::{Chart, Style};
use super::document::Document;
use super::tables::Table;
use super::{Warning, chart_files, html, latex, markdown, text};
use crate::base::error::Result;
use crate::base::{files, names};
use crate::store::report_files::{CHART_FOLDER, FILES};

pub struct Overview {
    /// What `summary.json` holds. Its `standings` are also `standings.csv`.
    pub summary: Value,
    pub(super) document: Document,
    /// How many of the document's details the terminal shows too.
    pub(super) printed_details: usize,
    pub(super) charts: Vec<Chart>,
    pub(super) style: Style,
}

impl Overview {
    pub fn warnings(&self) -> &[Warning] {
        &self.document.warnings
    }

    /// The tables and the findings, without the warnings.
    pub fn text(&self) -> String {
        let Document { title, extent, standings, details, findings, .. } = &self.document;
        let tables = details.iter().take(self.printed_details).chain(standings);
        let mut blocks = vec![format!("{title}: {extent}")];
        blocks.extend(tables.map(|table: &Table| text::table(table, true)));
        blocks.push(Vec::from_iter(findings.iter().map(|text| names::one_line(text))).join("\n"));
        blocks.join("\n\n")
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let [json, csv, tex, markdown, html] = FILES.map(|name| folder.join(name));
        files::create_folder(folder)?;
        files::replace(&json, format!("{:#}\n", self.summary))?;
        files::replace_with(&csv, |out| write_csv(&self.summary["standings"], out))?;
        let Self { document, charts, style, .. } = self;
        files::replace(&tex, latex::latex(&document.title, &document.standings))?;
        let charts = if style.draws() { &charts[..] } else { &[] };
        chart_files::write(&folder.join(CHART_FOLDER), charts, style)?;
        files::replace(&markdown, markdown::page(document, charts, style))?;
        files::replace(&html, html::Page::new(document.clone(), charts, style)?.text()?)
    }
}

fn write_csv(records: &Value, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let records = records.as_array().into_iter().flatten().filter_map(Value::as_object);
    for (row, record) in records.enumerate() {
        if row == 0 {
            csv.write_record(record.keys())?;
        }
        csv.write_record(record.values().map(|value| match value {
            Value::Null => String::new(),
            Value::String(text) => names::to_cell(text).into_owned(),
            number => number.to_string(),
        }))?;
    }
    csv.flush()
}
