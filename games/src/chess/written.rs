//! A state as JSON: its FEN, and the earlier moves that the repetition rule needs.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Chess, State, fen};
use crate::{Game, notation, tokens};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ChessJson {
    /// Null until Chess960's back ranks are shuffled.
    #[serde(deserialize_with = "Option::deserialize")]
    fen: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<MoveHistory>,
}

/// How the position came about since the last capture or pawn move.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MoveHistory {
    fen: String,
    moves: Vec<String>,
}

pub fn write(state: &State) -> Value {
    let (origin, moves) = state.history();
    let history =
        MoveHistory { fen: origin.fen(), moves: moves.iter().map(ToString::to_string).collect() };
    json!(ChessJson {
        fen: (!state.awaits_shuffle).then(|| state.fen()),
        history: (!moves.is_empty()).then_some(history),
    })
}

pub fn read(game: &Chess, json: &Value) -> Result<State, String> {
    let written: ChessJson = notation::fields(json, &json!({ "fen": fen::START }).to_string())?;
    let stated = written.fen.map_or_else(|| Ok(game.start()), |fen| game.position(&fen))?;
    let Some(history) = written.history else { return Ok(stated) };
    let reached = replay(game, &history).map_err(|why| format!("`history`: {why}"))?;
    if reached.board != stated.board {
        return Err(format!("`history` leads to `{}`, not to `fen`; leave it out", reached.fen()));
    }
    Ok(reached)
}

fn replay(game: &Chess, history: &MoveHistory) -> Result<State, String> {
    let mut state = game.position(&history.fen)?;
    for token in &history.moves {
        tokens::apply(game, &mut state, token)?;
    }
    Ok(state)
}
