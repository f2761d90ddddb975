//! The chess-specific parts of the harness: UCI engines, adjudication, books in EPD and PGN, PGN
//! output, and losses on time.

pub mod adjudicator;
#[cfg(feature = "chess")]
pub mod book;
pub mod material;
#[cfg(feature = "chess")]
pub mod pgn;
pub mod uci;

use topseed_games::Game;

use crate::base::error::Result;
use crate::config::{Config, KeyRequirement, RecordedDeals};

/// Whether this config's game is chess.
pub fn is_played(config: &Config) -> bool {
    config.game.as_ref().is_some_and(|spec| spec.split(':').next() == Some("chess"))
}

/// Refuses chess-only settings in another game. In chess, makes `record` default to every game, for
/// the PGN.
pub fn fit(config: &mut Config) -> Result<()> {
    if is_played(config) {
        // A book stands in place of Chess960's shuffle.
        config.has_chance &= config.book.is_none();
        if config.record == Config::default().record && !config.places.has("record") {
            config.record = RecordedDeals(u32::MAX);
        }
        return Ok(());
    }
    if let Some(engine) = config.agents.iter().find(|agent| agent.is_engine()) {
        let message = "a `uci` engine plays only chess; use the game `chess`, or `exec` for a bot";
        return Err(engine.places.of("kind").error(message));
    }
    config.refuse_keys("is for chess", |needs| needs == KeyRequirement::Chess)
}

/// The position, in a game whose type is known only to the registry.
pub fn fen<G: Game>(game: &G, state: &G::State) -> Option<String> {
    game.write_state(state)["fen"].as_str().map(String::from)
}
