//! The first rows of a table, against which a reading is tested.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::numbers;
use super::row::Row;
use crate::import::words;

#[derive(Clone, Copy)]
pub struct Sample<'a>(pub &'a [&'a Row]);

/// The same number for rows that agree in these columns.
pub fn group(row: &Row, columns: &[usize]) -> u64 {
    let mut hasher = FxHasher::default();
    columns.iter().for_each(|&column| row.cell(column).hash(&mut hasher));
    hasher.finish()
}

impl<'a> Sample<'a> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// A column's values, without the missing ones.
    pub fn cells(self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.0.iter().map(move |row| row.cell(column)).filter(|cell| !words::is_missing(cell))
    }

    /// Each value of a column that may not be there, once.
    pub fn values(self, column: Option<usize>) -> FxHashSet<&'a str> {
        column
            .into_iter()
            .flat_map(|column| self.0.iter().map(move |row| row.cell(column)))
            .collect()
    }

    /// The count of rows in each [`group`].
    pub fn groups(self, columns: &[usize]) -> FxHashMap<u64, usize> {
        let mut sizes = FxHashMap::default();
        self.0.iter().for_each(|row| *sizes.entry(group(row, columns)).or_default() += 1);
        sizes
    }

    pub fn distinct(self, columns: &[usize]) -> usize {
        self.groups(columns).len()
    }

    pub fn varies(self, column: usize) -> bool {
        self.0.iter().any(|row| row.cell(column) != self.0[0].cell(column))
    }

    /// Whether most of a column's first values are numbers.
    pub fn is_numeric(self, column: usize) -> bool {
        let cells = self.cells(column).take(200);
        2 * cells.clone().filter(|cell| numbers::is_number(cell)).count() > cells.count()
    }

    /// Whether `other` groups the rows in another way than `column` does.
    pub fn differs(self, column: usize, other: usize) -> bool {
        self.distinct(&[column, other]) > self.distinct(&[column]).min(self.distinct(&[other]))
    }

    pub fn lines(self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|row| row.line)
    }

    /// The lines of two rows that agree in the `same` columns, and not in `column`.
    pub fn contrast(self, same: &[usize], column: usize) -> Vec<u64> {
        let mut firsts = FxHashMap::default();
        let pairs = self.0.iter().map(|&row| [*firsts.entry(group(row, same)).or_insert(row), row]);
        let pair = { pairs }.find(|[first, row]| first.cell(column) != row.cell(column));
        pair.into_iter().flatten().map(|row| row.line).collect()
    }
}
