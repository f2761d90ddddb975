//! A [`Document`] in each format.

mod csv;
pub mod html;
pub mod latex;
pub mod markdown;
pub mod terminal;

use std::path::Path;

use serde::Serialize;

use self::html::Replays;
use super::chart_files;
use super::document::Document;
use crate::base::error::Result;
use crate::base::files;
use crate::store::report_files::{CHART_FOLDER, FILES};

/// Writes `summary.json` and every format, and removes charts that no longer apply.
pub fn write(
    folder: &Path,
    summary: &impl Serialize,
    document: &Document,
    replays: Replays,
) -> Result<()> {
    let [json, csv, tex, markdown, html] = FILES.map(|name| folder.join(name));
    files::create_folder(folder)?;
    files::replace_with(&json, |out| {
        serde_json::to_writer_pretty(&mut *out, summary)?;
        writeln!(out)
    })?;
    files::replace_with(&csv, |out| csv::write(&document.data, out))?;
    files::replace(&tex, latex::tables(document))?;
    chart_files::write(&folder.join(CHART_FOLDER), document.drawn_charts(), &document.style)?;
    files::replace(&markdown, markdown::page(document))?;
    files::replace(&html, html::page(document, folder, replays)?)
}
