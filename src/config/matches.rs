//! The keys of engine matches: books, and what only chess has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Config, Record};
use crate::base::error::{Result, bail};
use crate::base::format::plural;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BookOrder {
    Random,
    Sequential,
}

impl BookOrder {
    pub fn read(text: &str) -> Result<Self> {
        match text {
            "random" => Ok(Self::Random),
            "sequential" => Ok(Self::Sequential),
            _ => bail!("`book_order` can't be `{text}`; use `random` or `sequential`"),
        }
    }
}

/// What a run keeps of its book, wherever the file goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BookContents {
    pub openings: u64,
    pub hash: String,
}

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
        let given = [("resign", self.resign.is_some()), ("draw", self.draw.is_some())];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((key, _)) => {
                Err(self.places.of(key).error(format!("`{key}` is for chess; remove it")))
            }
            None => Ok(()),
        }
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

    /// The settings of such a match that decide how a game goes, as text to compare and to show.
    pub fn match_settings(&self) -> [(&'static str, Option<String>); 6] {
        let book = self.book_contents.as_ref();
        let is_sequential = self.book_order == Some(BookOrder::Sequential);
        [
            (
                "book",
                book.map(|book| format!("{} ({})", plural(book.openings, "opening"), book.hash)),
            ),
            ("book_order", Some(if is_sequential { "sequential" } else { "random" }.into())),
            ("clock", self.clock.map(String::from)),
            ("time_margin", self.time_margin.map(String::from)),
            ("resign", self.resign.map(|resign| resign.spec())),
            ("draw", self.draw.map(|draw| draw.spec())),
        ]
    }
}
