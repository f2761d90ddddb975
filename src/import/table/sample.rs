//! The rows of a table against which a reading is tested.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{TableRow, is_number};
use crate::import::words::{self, is_among, key};

#[derive(Clone, Copy)]
pub struct SampleRows<'a>(pub &'a [&'a TableRow]);

impl<'a> SampleRows<'a> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn rows(self) -> impl Iterator<Item = &'a TableRow> + Clone {
        self.0.iter().copied()
    }

    /// A column's values, without the missing ones.
    pub fn cells(self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.rows().map(move |row| row.cell(column)).filter(|cell| !words::is_missing(cell))
    }

    pub fn numbers(self, column: usize) -> Vec<f64> {
        self.cells(column).filter_map(words::number).collect()
    }

    /// Each value in these columns, once.
    pub fn values(self, columns: &[usize]) -> FxHashSet<&'a str> {
        self.rows().flat_map(|row| columns.iter().map(|&column| row.cell(column))).collect()
    }

    /// The sizes of the [groups](TableRow::group), the smallest first.
    pub fn sizes(self, columns: &[usize]) -> Vec<usize> {
        let mut sizes = FxHashMap::default();
        self.rows().for_each(|row| *sizes.entry(row.group(columns)).or_default() += 1);
        let mut sizes = Vec::from_iter(sizes.into_values());
        sizes.sort_unstable();
        sizes
    }

    pub fn distinct(self, columns: &[usize]) -> usize {
        self.sizes(columns).len()
    }

    /// Whether nearly all groups are of one size, as in a planned experiment and not by chance.
    pub fn is_balanced(self, columns: &[usize]) -> bool {
        let sizes = self.sizes(columns);
        sizes.chunk_by(usize::eq).any(|same| 5 * same.len() >= 4 * sizes.len())
    }

    pub fn varies(self, column: usize) -> bool {
        self.rows().any(|row| row.cell(column) != self.0[0].cell(column))
    }

    /// Whether most of a column's first values are numbers, or faults in place of numbers.
    pub fn is_numeric(self, column: usize) -> bool {
        let cells = self.cells(column).take(200).filter(|cell| words::fault(cell).is_none());
        2 * cells.clone().filter(|cell| is_number(cell)).count() > cells.count()
    }

    /// Whether a column holds a measurement, and no count up to `most`.
    pub fn is_metric(self, column: usize, most: f64) -> bool {
        self.numbers(column).iter().any(|&value| value.fract() != 0.0 || value > most)
    }

    /// Whether a column numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
    pub fn is_counter(self, column: usize) -> bool {
        let stem = |cell: &str| key(cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
        self.cells(column).map(stem).all(|stem| stem.is_empty() || is_among(&stem, "g game match"))
    }

    /// The rows in which two columns have different values, however those are written.
    pub fn unequal(self, column: usize, other: usize) -> impl Iterator<Item = &'a TableRow> {
        self.rows().filter(move |row| {
            let cells = [row.cell(column), row.cell(other)];
            cells[0] != cells[1]
                && !cells.into_iter().all(words::is_missing)
                && row.number(column).is_none_or(|own| Some(own) != row.number(other))
        })
    }

    /// Whether `other` groups the rows in another way than `column` does.
    pub fn differs(self, column: usize, other: usize) -> bool {
        self.distinct(&[column, other]) > self.distinct(&[column]).min(self.distinct(&[other]))
    }

    /// Two rows that agree in the `same` columns, and not in `column`.
    pub fn contrast(self, same: &[usize], column: usize) -> Vec<&'a TableRow> {
        let mut firsts = FxHashMap::default();
        let mut pairs = self.rows().map(|row| [*firsts.entry(row.group(same)).or_insert(row), row]);
        let pair = pairs.find(|[first, row]| first.cell(column) != row.cell(column));
        pair.map(Vec::from).unwrap_or_default()
    }
}
