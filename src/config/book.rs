//! What a config knows of its opening book.

use super::Config;
use crate::base::format::plural;

impl Config {
    /// A warning, if the book has fewer openings than these many deals need.
    pub fn short_book(&self, deals: u64) -> Option<String> {
        let openings = self.book_contents.as_ref()?.openings;
        // Random moves after the book's tell its rounds apart.
        let remedy = "Use a longer book, or add random moves to each opening with --openings";
        (deals > openings && self.openings == 0).then(|| {
            format!(
                "The book has only {} for {}, so they are played again, and agents that repeat \
                 themselves repeat their games. {remedy}.",
                plural(openings, "opening"),
                plural(deals, "deal")
            )
        })
    }
}
