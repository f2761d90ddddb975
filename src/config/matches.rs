//! The keys of engine matches: books, and what only chess has.

use super::{Config, Needs, Record};
use crate::base::error::Result;
use crate::base::format::plural;

impl Config {
    pub fn is_chess(&self) -> bool {
        self.game.as_ref().is_some_and(|spec| spec.split(':').next() == Some("chess"))
    }

    /// Refuses what only chess has in another game. Chess keeps every game's moves, for its PGN.
    pub fn fit_chess(&mut self) -> Result<()> {
        if self.is_chess() {
            // A book stands in place of Chess960's shuffle.
            self.has_chance &= self.book.is_none();
            if self.record == Self::default().record && !self.places.has("record") {
                self.record = Record(u32::MAX);
            }
            return Ok(());
        }
        if let Some(engine) = self.agents.iter().find(|agent| agent.is_engine()) {
            let message =
                "a `uci` engine plays only chess; use the game `chess`, or `exec` for a bot";
            return Err(engine.places.of("kind").error(message));
        }
        self.refuse_keys("is for chess", |needs| needs == Needs::Chess)
    }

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
