//! The settings of chess adjudication, which ends a game early by the engines' scores.

use serde::{Deserialize, Serialize};
use topseed_games::{OptionError, Options};

const MOST_MOVES: u32 = 10_000;
const MOST_CENTIPAWNS: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResignRule {
    pub moves: u32,
    pub score: u32,
    pub both: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrawRule {
    pub after: u32,
    pub moves: u32,
    pub score: u32,
}

impl ResignRule {
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let behind = "an engine has seen itself this many centipawns behind, or more";
        Ok(Self {
            moves: options.within("moves", "For this many moves in a row", 3, 1..=MOST_MOVES)?,
            score: options.within("score", behind, 600, 1..=MOST_CENTIPAWNS)?,
            both: options.get("both", "and its opponent agrees", false)?,
        })
    }
}

impl DrawRule {
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let streak = "and for this many moves each in a row, with no capture or pawn move,";
        let level = "both engines' scores have been within this many centipawns of 0";
        Ok(Self {
            after: options.within(
                "after",
                "Once this move has been played,",
                34,
                0..=MOST_MOVES,
            )?,
            moves: options.within("moves", streak, 8, 1..=MOST_MOVES)?,
            score: options.within("score", level, 20, 0..=MOST_CENTIPAWNS)?,
        })
    }
}
