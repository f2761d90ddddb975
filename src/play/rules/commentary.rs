//! A game in plain words.

use std::fmt::Write;

use topseed_games::Turn;

use super::Session;
use crate::base::format::plural;
use crate::model::scoring::{LOSS, WIN};
use crate::model::{End, GameResult};

/// Each token, and the board whenever a seat is to move or the game has ended.
pub fn moves<'a>(
    mut session: Box<dyn Session>,
    tokens: impl IntoIterator<Item = &'a str>,
    names: &[&str],
) -> Result<String, String> {
    let (mut text, mut moves) = (String::from("\n"), 0);
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let _ = if let Turn::Seat(seat) = session.turn() {
            moves += 1;
            writeln!(text, "{moves}. {} plays {token}", names[seat])
        } else {
            writeln!(text, "chance: {token}")
        };
        session.apply(token)?;
        if session.turn() != Turn::Chance || tokens.peek().is_none() {
            let shot = session.still();
            let score = if let [score] = shot.scores[..] {
                format!("score {score}\n")
            } else {
                String::new()
            };
            let _ = writeln!(text, "{}{score}", shot.picture);
        }
    }
    Ok(text.trim_end().to_owned() + "\n")
}

/// The result. `note` says why an agent forfeited.
pub fn ending(game: &GameResult, names: &[&str], note: Option<String>) -> String {
    let result = match (names, game.value(0)) {
        ([_], score) => format!("Final score {score}"),
        (_, WIN) => format!("{} wins", names[0]),
        (_, LOSS) => format!("{} wins", names[1]),
        _ => "A draw".into(),
    };
    let how = match game.end() {
        End::Over => String::new(),
        End::Cap => ", stopped by max_moves".into(),
        End::Forfeit(cause) => {
            format!(": {}", note.unwrap_or_else(|| format!("a forfeit by {}", cause.name())))
        }
    };
    format!("{result} after {}{how}", plural(game.moves.unwrap_or(0).into(), "move"))
}
