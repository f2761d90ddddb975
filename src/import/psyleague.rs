//! psyleague's games file: one JSON object for each game, a line each.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::Value;

use super::intake::{Game, Intake};
use super::skips::Reason;
use super::words;
use crate::base::error::{Error, Result};
use crate::base::text::Lines;
use crate::model::{Cause, End};

#[derive(Deserialize)]
struct Entry {
    players: Vec<String>,
    /// Lower is better.
    ranks: Vec<f64>,
    #[serde(default)]
    errors: Vec<Flag>,
    #[serde(default)]
    test_data: Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`errors` holds something other than numbers")]
enum Flag {
    Count(f64),
    Set(bool),
}

pub fn is_game(line: &str) -> bool {
    words::trim(line).starts_with('{') && line.contains("\"players\"")
}

pub fn read(lines: &mut Lines, intake: &mut Intake) -> Result<()> {
    while let Some(line) = lines.next()? {
        let text = words::trim(line.text);
        if text.is_empty() || ["#", "//", "```"].iter().any(|remark| text.starts_with(remark)) {
            continue;
        }
        match serde_json::from_str(text) {
            Ok(entry) => add(&entry, line.number, intake)?,
            Err(error) if error.is_eof() && !line.ended => intake.skip(Reason::Torn, line.number),
            Err(error) => {
                // The parser saw one line, so its own line number would mislead.
                let cause = error.to_string().replace(" at line 1 column ", " at column ");
                return Err(intake.at(line.number, malformed(&cause)));
            }
        }
    }
    Ok(())
}

fn malformed(cause: &str) -> Error {
    Error::new(format!(
        "{cause}; write each game on a line of its own, as \
         {{\"players\": [\"a\", \"b\"], \"ranks\": [0, 1], \"errors\": [0, 0]}}"
    ))
}

fn add(entry: &Entry, line: u64, intake: &mut Intake) -> Result<()> {
    if entry.ranks.len() != entry.players.len() {
        return Err(intake.at(line, malformed("`players` and `ranks` differ in length")));
    }
    let [first, second] = &entry.players[..] else {
        intake.skip_game(Reason::NotTwoPlayers, line);
        return Ok(());
    };
    let erred = |seat: usize| match entry.errors.get(seat) {
        Some(&Flag::Count(count)) => count != 0.0,
        Some(&Flag::Set(set)) => set,
        None => false,
    };
    // The ranks stand. An error is a forfeit only where it cost the game.
    let (score, forfeit) = match entry.ranks[0].partial_cmp(&entry.ranks[1]) {
        Some(Ordering::Less) => (1.0, erred(1)),
        Some(Ordering::Greater) => (0.0, erred(0)),
        _ => (0.5, erred(0) && erred(1)),
    };
    let deal = match &entry.test_data["seed"] {
        Value::Number(seed) => seed.to_string(),
        Value::String(seed) => seed.clone(),
        _ => String::new(),
    };
    intake.add(&Game {
        line,
        deal: &deal,
        first,
        second: Some(second),
        score: Some(score),
        end: if forfeit { End::Forfeit(Cause::Crash) } else { End::Over },
        ..Game::default()
    })
}
