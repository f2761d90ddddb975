//! The ranking of some of the games: a task's, or a slice's.

use std::path::PathBuf;

use super::document::{CellLink, Table};
use super::standings::summarise::summarise;
use super::standings::tables;
use super::{Provenance, SubsetRanking};
use crate::base::format::one_line;
use crate::stats::{Ranking, is_always_listed};

/// The pairs that the tasks of a suite list in all, and likewise the slices of a report.
const MOST_PAIRS: usize = 50_000;

impl SubsetRanking {
    /// It has neither a task nor a value yet.
    pub fn new(ranking: Ranking, provenance: &Provenance) -> Self {
        let folder = provenance.folder.clone().map(PathBuf::from);
        Self { task: None, value: None, folder, summary: summarise(ranking, provenance) }
    }

    /// Keeps only the pairs with the leader and of neighbours, if so many `parts` of its size would
    /// list too many.
    pub fn limit_pairs(&mut self, parts: usize) {
        let pairs = &mut self.summary.pairs;
        if pairs.len() * parts > MOST_PAIRS {
            pairs.retain(|pair| is_always_listed(pair.rows));
            pairs.shrink_to_fit();
        }
    }

    pub fn name(&self) -> String {
        let mut names: Vec<_> = self.task.iter().chain(&self.value).map(String::as_str).collect();
        names.dedup();
        one_line(&names.join(", "))
    }

    /// The first `most` agents' standings, under a title that starts with `heading`.
    pub fn tables(&self, heading: &str, most: usize) -> Vec<Table> {
        let mut tables = tables::standings(&self.summary, most);
        for table in &mut tables {
            let pool =
                if table.title.is_empty() { String::new() } else { format!(": {}", table.title) };
            table.title = format!("{heading} {}{pool}", self.name());
            table.run.clone_from(&self.folder);
            // The games of this page's viewer, if it has any, are not those of the part.
            let cells = table.columns.iter_mut().flat_map(|column| &mut column.cells);
            for cell in cells.filter(|cell| !cell.links.is_empty()) {
                cell.links = Vec::from_iter(self.folder.clone().map(CellLink::Run));
            }
        }
        tables
    }
}
