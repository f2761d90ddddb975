//! A report's content, independent of its format.
//!
//! A ranking, a suite, a tuning and a history each build one [`Document`]. The terminal, Markdown,
//! HTML, LaTeX and CSV only render it, so they can't disagree.

mod table;

pub use self::table::{CellLink, Column, ColumnKind, Table, TableBuilder, TableCell, shown_of};
use super::charts::{Chart, Style};
use crate::base::format::{clip, one_line};
use crate::base::notice::Warning;

#[derive(Default)]
pub struct Document {
    pub title: String,
    /// How much was played, such as `4 agents, 600 games`.
    pub extent: String,
    /// What the results support. The first sentence is the answer, which a page opens with.
    pub findings: Vec<String>,
    pub warnings: Vec<Warning>,
    pub sections: Vec<Section>,
    pub charts: Vec<Chart>,
    pub style: Style,
    /// The standings unrounded, for `standings.csv`.
    pub data: Table,
    /// The commands that reproduce the report, a line each.
    pub command: Option<String>,
}

pub struct Section {
    pub level: Importance,
    pub table: Table,
    /// In a table of pairs, each agent's rows from its own side. A page shows one on request.
    pub records: Vec<(String, Table)>,
    /// The agents that would have a record with no limit.
    pub agents: usize,
}

/// How important a section is, which decides the formats that show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Importance {
    /// In every format, above the charts.
    Main,
    /// In the terminal, and in the pages below the charts.
    Supporting,
    /// Only in the pages.
    Detail,
}

impl Section {
    pub fn new(level: Importance, table: Table) -> Self {
        Self { level, table, records: Vec::new(), agents: 0 }
    }
}

impl Document {
    pub fn add(&mut self, level: Importance, tables: impl IntoIterator<Item = Table>) {
        self.sections.extend(tables.into_iter().map(|table| Section::new(level, table)));
    }

    /// None if the style or the build draws none.
    pub fn drawn_charts(&self) -> &[Chart] {
        if self.style.draws() { &self.charts } else { &[] }
    }

    pub fn main_tables(&self) -> impl Iterator<Item = &Table> {
        self.sections.iter().filter(|own| own.level == Importance::Main).map(|own| &own.table)
    }
}

/// Users' text as a title.
pub fn title(text: &str) -> String {
    clip(&one_line(text), 300)
}
