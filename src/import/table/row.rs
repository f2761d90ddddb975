//! One row of a table: a line of CSV, a JSON record or the tags of a PGN game.

use std::hash::{Hash, Hasher};

use csv::StringRecord;
use rustc_hash::FxHasher;

use crate::base::format::{clip, one_line};
use crate::import::pairing::PairingKeys;
use crate::import::words::{self, trim};
use crate::model::Trace;

#[derive(Clone, Default)]
pub struct TableRow {
    pub record: StringRecord,
    /// The cells of columns that are not in the file, such as those from its path.
    pub added: Vec<(usize, String)>,
    /// Where it starts.
    pub line: u64,
    /// Its place among the rows.
    pub place: u64,
    /// None unless it is from CSV.
    pub separator: Option<u8>,
    /// Whether the file ends in this row with no line end, so that it may have been cut short.
    pub is_unended: bool,
    /// Whether any cell was in quotes, which protect its outer spaces.
    pub has_quotes: bool,
    /// These are from the moves and tags of PGN.
    pub trace: Option<Trace>,
    pub clues: PairingKeys,
}

impl TableRow {
    pub fn len(&self) -> usize {
        self.record.len()
    }

    /// A cell without the spaces around it; empty if the row is shorter.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        match self.added.iter().find(|(own, _)| *own == column) {
            Some((_, cell)) => cell,
            None => self.record.get(column).map_or("", trim),
        }
    }

    pub fn number(&self, column: usize) -> Option<f64> {
        words::number(self.cell(column))
    }

    /// The cell of a role, which may have no column.
    #[inline]
    pub fn of(&self, columns: &[usize]) -> &str {
        columns.first().map_or("", |&column| self.cell(column))
    }

    /// A cell of topseed's own results, where a name may have outer spaces. They are kept, unless
    /// the row was padded with spaces, which its second cell, a number, would show.
    pub fn exact_cell(&self, column: usize) -> &str {
        let is_exact = self.has_quotes || self.record.get(1) == Some(self.cell(1));
        self.record.get(column).filter(|_| is_exact).unwrap_or(self.cell(column))
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(trim)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The same number for rows that agree in these columns.
    #[inline]
    pub fn group(&self, columns: &[usize]) -> u64 {
        let mut hasher = FxHasher::default();
        columns.iter().for_each(|&column| self.cell(column).hash(&mut hasher));
        hasher.finish()
    }

    /// A count of moves, or an `id`. Other tools use those headings for other things.
    #[inline]
    pub fn whole_number<T: std::str::FromStr>(&self, columns: &[usize]) -> Option<T> {
        let cell = self.cell(*columns.first()?);
        cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
    }

    /// As a message shows it.
    pub fn text(&self) -> String {
        let separator = char::from(self.separator.unwrap_or(b',')).to_string();
        one_line(&clip(&Vec::from_iter(self.cells()).join(&separator), 120))
    }
}
