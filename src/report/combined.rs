//! A report that spans several rankings: a suite's, or a history's.

use serde_json::Value;

use super::document::{Document, Table};
use super::render::{self, terminal};
use crate::base::error::Result;
use crate::base::notice::Warning;
use crate::store::Folder;

pub struct CombinedReport {
    /// What `summary.json` holds.
    pub summary: Value,
    document: Document,
}

impl CombinedReport {
    /// The summary's `standings` become the document's data.
    pub(super) fn new(summary: Value, mut document: Document) -> Self {
        let standings = summary["standings"].as_array().into_iter().flatten();
        let objects: Vec<_> = standings.filter_map(Value::as_object).cloned().collect();
        let fields = objects.first().into_iter().flat_map(|first| first.keys());
        document.data = Table::of_objects(&Vec::from_iter(fields.map(String::as_str)), &objects);
        Self { summary, document }
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.document.warnings
    }

    /// The tables and the findings, without the warnings.
    pub fn text(&self) -> String {
        terminal::text(&self.document)
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        render::write(folder, &self.summary, &self.document, &|_| Vec::new())
    }
}
