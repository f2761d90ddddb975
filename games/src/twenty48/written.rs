//! 2048 states as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{AnyBoard, Grid, State};
use crate::notation;

/// Below this sum of tiles, no merge can overflow 64 bits.
const TILE_SUM_LIMIT: u128 = 1 << 62;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Twenty48Json {
    board: Vec<Vec<u64>>,
    #[serde(default)]
    score: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    spawns: Option<u8>,
}

pub fn write(size: u8, state: &State) -> Value {
    json!(Twenty48Json {
        board: state.tiles().chunks(size.into()).map(<[u64]>::to_vec).collect(),
        score: state.score,
        spawns: (state.spawns > 0).then_some(state.spawns),
    })
}

pub fn read(size: u8, json: &Value) -> Result<State, String> {
    let example = r#"{"board":[[0,2,0,0],[0,0,0,0],[0,0,4,0],[0,0,0,0]],"score":0}"#;
    let Twenty48Json { board, score, spawns } = notation::fields(json, example)?;
    if board.len() != usize::from(size) || board.iter().any(|row| row.len() != board.len()) {
        return Err(format!(
            "`board` must be {size} rows of {size} numbers; for another size, use 2048:size=N"
        ));
    }
    let tiles = || board.iter().flatten().copied();
    if let Some(tile) = tiles().find(|&tile| tile != 0 && (tile == 1 || !tile.is_power_of_two())) {
        return Err(format!("{tile} is not a tile; use 0 or a power of two from 2 up"));
    }
    let grid = Grid::new(size, tiles().map(|tile| tile.checked_ilog2().unwrap_or(0) as u8));
    if tiles().map(u128::from).sum::<u128>() > TILE_SUM_LIMIT {
        return Err("the tiles add up to more than the limit of 2^62; use smaller ones".into());
    }
    let (spawns, room) = (spawns.unwrap_or(0), grid.empty_cells().count_ones().min(2));
    if u32::from(spawns) > room {
        return Err(format!("`spawns` can't be {spawns} on this board; use at most {room}"));
    }
    Ok(State { board: AnyBoard::new(grid), score, spawns })
}
