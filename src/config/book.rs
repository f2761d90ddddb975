//! The warning that an opening book is too short for a run.

use super::Config;
use crate::base::notice::{Notice, RankingNotice};

impl Config {
    /// A notice, if the book has fewer openings than these many deals need.
    pub fn short_book(&self, deals: u64) -> Option<Notice> {
        let openings = self.book_contents.as_ref()?.openings;
        // Random moves after the book's tell its rounds apart.
        (deals > openings && self.openings == 0)
            .then(|| RankingNotice::ShortBook { openings, deals }.into())
    }
}
