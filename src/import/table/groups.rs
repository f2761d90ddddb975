//! A table's rows, grouped by their cells in some columns. Most checks are built on this.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::TextColumn;

/// A hash for each row. It depends only on the headings and cells, so it holds across files.
#[derive(Clone)]
pub struct Groups(pub Vec<u64>);

impl Groups {
    /// Splits the groups by another column.
    pub fn by(mut self, column: &TextColumn) -> Self {
        let factor = FxBuildHasher.hash_one(&column.key) | 1;
        let hash =
            column.parsed(|own| if own.is_empty() { 0 } else { FxBuildHasher.hash_one(own) });
        for (row, key) in self.0.iter_mut().enumerate() {
            *key = key.wrapping_add(hash(row).wrapping_mul(factor));
        }
        self
    }

    /// The smallest first.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = FxHashMap::default();
        self.0.iter().for_each(|key| *sizes.entry(key).or_default() += 1);
        let mut sizes = Vec::from_iter(sizes.into_values());
        sizes.sort_unstable();
        sizes
    }

    pub fn count(&self) -> usize {
        self.sizes().len()
    }

    /// Whether nearly all are of one size, as in a planned experiment and not by chance.
    pub fn are_balanced(&self) -> bool {
        let sizes = self.sizes();
        sizes.chunk_by(usize::eq).any(|same| 5 * same.len() >= 4 * sizes.len())
    }

    /// Each row that is not the first of its group, and the one before it there.
    pub fn successions(&self) -> impl Iterator<Item = [usize; 2]> {
        let mut latest = FxHashMap::default();
        self.0.iter().zip(0..).filter_map(move |(key, row)| Some([row, latest.insert(key, row)?]))
    }

    /// The first row that differs in `column` from an earlier one of its group, and that one.
    pub fn contrast(&self, column: &TextColumn) -> Option<[usize; 2]> {
        self.successions().find(|&[row, before]| column.code(row) != column.code(before))
    }

    /// Some rows by their groups, in the order of each group's first row.
    pub fn lists(&self, rows: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let (mut places, mut lists) = (FxHashMap::default(), Vec::new());
        for row in rows {
            let place = *places.entry(self.0[row]).or_insert(lists.len());
            lists.resize_with(places.len(), Vec::new);
            lists[place].push(row);
        }
        lists
    }
}
