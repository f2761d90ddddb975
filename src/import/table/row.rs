//! One row of a table, from CSV or from a JSON record.

use csv::StringRecord;

use crate::import::words::{is_any, trim};

#[derive(Clone, Default)]
pub struct Row {
    pub record: StringRecord,
    /// The cells of columns that are not in the file, such as those from its path.
    pub added: Vec<(usize, String)>,
    /// Where it starts.
    pub line: u64,
    /// Its place among the rows.
    pub number: u64,
    /// Whether the file ends in this row with no line end, so that it may have been cut short.
    pub is_unended: bool,
    /// Whether any cell was in quotes, which protect its outer spaces.
    pub has_quotes: bool,
}

impl Row {
    pub fn of(cells: impl IntoIterator<Item = impl AsRef<str>>, line: u64) -> Self {
        Self { record: cells.into_iter().collect(), line, ..Self::default() }
    }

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

    /// The cell of a column that the table may not have.
    #[inline]
    pub fn optional(&self, column: Option<usize>) -> &str {
        column.map_or("", |column| self.cell(column))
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

    /// The first cell that holds anything.
    pub fn label(&self) -> &str {
        self.filled().next().unwrap_or("")
    }

    /// Nothing, a ruled line, or the fence around a table copied from Markdown.
    #[inline]
    pub fn is_decoration(&self) -> bool {
        let is_rule =
            |cell: &str| cell.starts_with("```") || cell.chars().all(|c| "-=:_".contains(c));
        !self.record.as_slice().starts_with(char::is_alphanumeric) && self.cells().all(is_rule)
    }

    /// A count of moves, or an `id`. Other tools use those headings for other things.
    #[inline]
    pub fn whole_number<T: std::str::FromStr>(&self, column: Option<usize>) -> Option<T> {
        let cell = self.cell(column?);
        cell.parse().ok().or_else(|| cell.strip_suffix(".0")?.parse().ok())
    }

    /// Whether a column says yes, as `1` or `true` does.
    pub fn is_set(&self, column: Option<usize>) -> bool {
        column.is_some_and(|column| is_any(self.cell(column), &["1", "1.0", "true", "yes"]))
    }
}
