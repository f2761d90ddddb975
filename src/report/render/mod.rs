//! A [`Document`] in each format.

mod csv;
pub mod html;
pub mod latex;
pub mod markdown;
pub mod terminal;

use serde::Serialize;

use self::html::Replays;
use super::chart_files;
use super::document::Document;
use crate::base::error::Result;
use crate::store::Folder;
use crate::store::report_files::FILES;

/// Writes `summary.json` and every format, and removes charts that no longer apply.
pub fn write(
    folder: &Folder,
    summary: &impl Serialize,
    document: &Document,
    replays: Replays,
) -> Result<()> {
    let [json, csv, tex, markdown, html] = FILES;
    folder.claim(FILES)?;
    folder.write(json, |out| {
        serde_json::to_writer_pretty(&mut *out, summary)?;
        writeln!(out)
    })?;
    folder.write(csv, |out| csv::write(&document.data, out))?;
    folder.write_bytes(tex, latex::tables(document))?;
    chart_files::write(folder, document.drawn_charts(), &document.style)?;
    folder.write_bytes(markdown, markdown::page(document))?;
    folder.write_bytes(html, html::page(document, folder.path(), replays)?)
}
