//! The state that all three games share, and its JSON form.

use serde_json::{Map, Value, json};

use super::{Board, Piece};
use crate::{Turn, suggest};

/// A position of Tetris or Rotatris.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) board: Board,
    pub(super) piece: Option<Piece>,
    pub(super) score: u64,
    pub(super) over: bool,
}

impl State {
    pub(super) const FIELDS: [&str; 4] = ["board", "piece", "score", "over"];

    /// The squares that have landed.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The piece to place, once it has been drawn.
    #[inline]
    pub fn piece(&self) -> Option<Piece> {
        self.piece
    }

    pub(super) fn new(board: Board) -> Self {
        Self { board, piece: None, score: 0, over: false }
    }

    #[inline]
    pub(super) fn turn(&self) -> Turn {
        match self.piece {
            _ if self.over => Turn::Over,
            None => Turn::Chance,
            Some(_) => Turn::Seat(0),
        }
    }

    /// The start of a picture's caption.
    pub(super) fn status(&self) -> String {
        if self.over { "game over".into() } else { format!("to place: {}", letter(self.piece)) }
    }

    pub(super) fn write(&self) -> Value {
        json!({
            "board": self.board.write(),
            "piece": write_piece(self.piece),
            "score": self.score,
            "over": self.over,
        })
    }

    /// Reads the shared fields. `start` is the default board, and gives the size.
    pub(super) fn read(fields: &StateFields, start: Board) -> Result<Self, String> {
        let board = fields.0.get("board");
        Ok(Self {
            board: board
                .map_or(Ok(start), |json| Board::read(json, start.width(), start.height()))?,
            piece: fields.piece("piece")?,
            score: fields.number("score", 0)?,
            over: fields.read("over", false, "true or false", Value::as_bool)?,
        })
    }
}

/// A piece in a caption.
pub(super) fn letter(piece: Option<Piece>) -> String {
    piece.map_or_else(|| "-".into(), |piece| piece.to_string())
}

pub(super) fn write_piece(piece: Option<Piece>) -> Value {
    piece.map(|piece| piece.to_string()).into()
}

/// A state's JSON object, in which every field has a default.
pub(super) struct StateFields<'a>(&'a Map<String, Value>);

impl<'a> StateFields<'a> {
    pub fn new(json: &'a Value, known: &[&str]) -> Result<Self, String> {
        let fields = json.as_object().ok_or_else(|| {
            format!("the state is not a JSON object; write one with any of: {}", known.join(", "))
        })?;
        match fields.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(format!("unknown field `{name}`; {}", suggest(name, known))),
            None => Ok(Self(fields)),
        }
    }

    pub fn piece(&self, name: &str) -> Result<Option<Piece>, String> {
        let expected = r#""I", "O", "T", "S", "Z", "J", "L" or null"#;
        let mut values = Piece::ALL.into_iter().map(Some).chain([None]);
        self.read(name, None, expected, |json| values.find(|&piece| write_piece(piece) == *json))
    }

    /// A whole number whose default is also its least value.
    pub fn number(&self, name: &str, least: u64) -> Result<u64, String> {
        let expected = format!("a whole number from {least} to {}", u64::MAX);
        self.read(name, least, &expected, |json| json.as_u64().filter(|&number| number >= least))
    }

    fn read<T>(
        &self,
        name: &str,
        default: T,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T, String> {
        let Some(json) = self.0.get(name) else { return Ok(default) };
        read(json).ok_or_else(|| format!("`{name}` can't be {json}; use {expected}"))
    }
}
