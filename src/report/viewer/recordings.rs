//! The games that a page's viewer may show, and how to get their moves.

use topseed_games::tokens::Snapshot;

use crate::model::{GameResult, MoveNote};
use crate::play::commentary::Openings;

/// Replays a game one snapshot at a time, until the callback returns false.
pub type ReplayFn<'a> = dyn Fn(&GameResult, &mut dyn FnMut(Snapshot) -> bool) + 'a;

/// The games that the viewer may show.
#[derive(Default)]
pub struct Recordings<'a> {
    /// Those whose moves were kept.
    pub games: Vec<Recording>,
    /// Agents' best and worst games, where their moves were not kept.
    pub unrecorded: Vec<Recording>,
    /// Tries to get an unrecorded game's moves for `film`, and says whether it did.
    pub play_again: Option<&'a dyn Fn(&GameResult) -> bool>,
    pub film: Option<&'a ReplayFn<'a>>,
    /// Gives what is known of each move of the game with this id.
    pub move_notes: Option<&'a dyn Fn(u64) -> Vec<MoveNote>>,
    /// The words of `replay` that come before a game's id.
    pub command: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub row: GameResult,
    pub openings: Openings,
    /// A forfeit's cause and the bot's last words.
    pub note: Option<String>,
}
