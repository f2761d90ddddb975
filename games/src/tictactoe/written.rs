//! Tic-tac-toe states as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Pending, State, TicTacToe, has_line};
use crate::Game;
use crate::notation::{self, LETTERS};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TicTacToeJson {
    board: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attacks: Option<[u8; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chance: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u8>,
}

pub fn write(game: &TicTacToe, state: &State) -> Value {
    let (chance, cell) = match state.pending {
        None => (None, None),
        Some(Pending::Attack) => (Some("attack".into()), None),
        Some(Pending::Scramble(cell)) => (Some("scramble".into()), Some(cell)),
    };
    json!(TicTacToeJson {
        board: notation::write_board(3, 3, |row, column| state.owner((3 * row + column) as u8)),
        turn: game.battle.then(|| LETTERS[state.seat()].into()),
        attacks: game.battle.then(|| state.attacks.map(u8::from)),
        chance,
        cell,
    })
}

pub fn read(game: &TicTacToe, json: &Value) -> Result<State, String> {
    let written: TicTacToeJson = notation::fields(json, &write(game, &game.start()).to_string())?;
    if !game.battle && json.as_object().is_some_and(|fields| fields.len() > 1) {
        return Err("only `board` belongs to plain tic-tac-toe; use tictactoe:battle=true".into());
    }
    assemble(game, &notation::read_board(&written.board, 3, 3)?, &written)
}

/// The state with these owners of its cells, when nothing else is known about it.
pub fn from_board(game: &TicTacToe, owners: &[Option<usize>]) -> Result<State, String> {
    assemble(game, owners, &TicTacToeJson::default())
}

fn assemble(
    game: &TicTacToe,
    owners: &[Option<usize>],
    rest: &TicTacToeJson,
) -> Result<State, String> {
    let marks = [0, 1].map(|seat| {
        owners.iter().rev().fold(0u16, |bits, &owner| bits << 1 | u16::from(owner == Some(seat)))
    });
    let counts = marks.map(u16::count_ones);
    let seat = match &rest.turn {
        Some(turn) => LETTERS
            .iter()
            .position(|letter| letter == turn)
            .ok_or_else(|| format!("`turn` can't be {turn:?}; use X or O"))?,
        None if game.battle => usize::from(counts[0] > counts[1]),
        None => notation::seat_to_move(counts, marks.map(has_line))?,
    };
    let attacks = rest.attacks.unwrap_or([game.battle.into(); 2]);
    if attacks.iter().any(|&left| left > 1) {
        return Err("a seat has at most one attack; use 0 or 1 in `attacks`".into());
    }
    let pending = match (rest.chance.as_deref(), rest.cell) {
        (None, None) => None,
        (Some("attack"), None) => Some(Pending::Attack),
        (Some("scramble"), Some(cell @ 0..9)) if (marks[0] | marks[1]) >> cell == 0 => {
            Some(Pending::Scramble(cell))
        }
        _ => {
            return Err("`chance` must be \"attack\", or \"scramble\" with a `cell` from 0 to 8 \
                        from which on the board is empty"
                .into());
        }
    };
    if pending.is_some() && attacks[seat] == 1 {
        return Err("chance is due, so the attack is spent; make the attacker's `attacks` 0".into());
    }
    let attacks = attacks.map(|left| left == 1);
    Ok(State { mover: marks[seat], waiter: marks[1 - seat], seat: seat as u8, attacks, pending })
}
