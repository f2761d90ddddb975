//! When chess engines' own scores end a game early.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use topseed_games::{OptionError, Options};

use crate::base::error::{Error, Result};

const MOST_MOVES: u32 = 10_000;
const MOST_CENTIPAWNS: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Resign {
    /// For this many of its moves in a row
    pub moves: u32,
    /// an engine has seen itself this many centipawns behind, or more
    pub score: u32,
    /// and its opponent agrees
    pub both: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// Once this move has been played,
    pub after: u32,
    /// and for this many moves each in a row, with no capture or pawn move,
    pub moves: u32,
    /// both engines' scores have been within this many centipawns of 0
    pub score: u32,
}

impl Default for Resign {
    fn default() -> Self {
        Self { moves: 3, score: 600, both: false }
    }
}

impl Default for Draw {
    fn default() -> Self {
        Self { after: 34, moves: 8, score: 20 }
    }
}

impl Resign {
    pub fn read(text: &str) -> Result<Option<Self>> {
        let usual = Self::default();
        read("resign", text, |options| {
            Ok(Self {
                moves: options.within("moves", "", usual.moves, 1..=MOST_MOVES)?,
                score: options.within("score", "", usual.score, 1..=MOST_CENTIPAWNS)?,
                both: options.get("both", "", usual.both)?,
            })
        })
    }

    pub fn spec(self) -> String {
        format!("moves={},score={},both={}", self.moves, self.score, self.both)
    }
}

impl Draw {
    pub fn read(text: &str) -> Result<Option<Self>> {
        let usual = Self::default();
        read("draw", text, |options| {
            Ok(Self {
                after: options.within("after", "", usual.after, 0..=MOST_MOVES)?,
                moves: options.within("moves", "", usual.moves, 1..=MOST_MOVES)?,
                score: options.within("score", "", usual.score, 0..=MOST_CENTIPAWNS)?,
            })
        })
    }

    pub fn spec(self) -> String {
        format!("after={},moves={},score={}", self.after, self.moves, self.score)
    }
}

/// Reads `true` for the usual settings, `false` for none, or `key=value,...`.
fn read<T>(
    key: &str,
    text: &str,
    build: impl FnOnce(&mut Options) -> Result<T, OptionError>,
) -> Result<Option<T>> {
    let settings = match text {
        "false" => return Ok(None),
        "true" => "",
        settings => settings,
    };
    let built = Options::parse(settings).and_then(|mut options| {
        let built = build(&mut options)?;
        options.finish().map(|()| Some(built))
    });
    built.map_err(|error| Error::new(format!("{key}: {error}")))
}
