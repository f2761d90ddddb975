//! Gathering the rows of each match, where a row is one of its seats.

use rustc_hash::{FxHashMap, FxHashSet};

use super::TableRow;
use crate::base::limits::SEATS;
use crate::import::{Asked, question, words};

#[derive(Default)]
pub struct MatchRows {
    ended: FxHashSet<u64>,
    /// The rows of the last match, which may go on in the next block.
    open: Vec<TableRow>,
}

impl MatchRows {
    /// Hands `take` the rows that agree in the `shared` columns, in the order of their `seats`.
    pub fn gather(
        &mut self,
        rows: &[&TableRow],
        [shared, seats]: [&[usize]; 2],
        is_last: bool,
        mut take: impl FnMut(&[&TableRow]) -> Asked<()>,
    ) -> Asked<()> {
        let (open, mut firsts) = (std::mem::take(&mut self.open), FxHashMap::default());
        let mut rows = Vec::from_iter(open.iter().chain(rows.iter().copied()));
        rows.sort_by_cached_key(|row| {
            let (first, seat) =
                (*firsts.entry(row.group(shared)).or_insert(row.place), row.of(seats));
            (first, seat.parse::<i64>().ok(), words::colour(seat).map(|is_first| !is_first))
        });
        let mut matches = rows.chunk_by(|a, b| a.group(shared) == b.group(shared));
        if !is_last && let Some(last) = matches.next_back() {
            self.open = last.iter().take(SEATS + 1).map(|&row| row.clone()).collect();
        }
        matches.try_for_each(|rows| match self.ended.insert(rows[0].group(shared)) {
            true => take(rows),
            false => Err(question!("this row is far from its match; sort the file").on([rows[0]])),
        })
    }
}
