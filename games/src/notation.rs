//! Reading and writing boards of X and O, for tic-tac-toe and connect four.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Each seat's letter.
pub const LETTERS: [&str; 2] = ["X", "O"];

/// The letter for a cell's owner, or a dot.
pub fn letter(owner: Option<usize>) -> &'static str {
    owner.map_or(".", |seat| LETTERS[seat])
}

/// Reads a state's fields, showing `example` when they are wrong.
pub fn fields<T: DeserializeOwned>(json: &Value, example: &str) -> Result<T, String> {
    if !json.is_object() {
        return Err(format!("a state is a JSON object, such as {example}"));
    }
    T::deserialize(json).map_err(|error| format!("{error}; a state looks like {example}"))
}

/// The owner of each cell, row by row from the top left.
pub fn read_board(
    rows: &[String],
    width: usize,
    height: usize,
) -> Result<Vec<Option<usize>>, String> {
    if rows.len() != height || rows.iter().any(|row| row.chars().count() != width) {
        return Err(format!("`board` must be {height} strings of {width} characters"));
    }
    let owner = |letter| match letter {
        'X' => Ok(Some(0)),
        'O' => Ok(Some(1)),
        '.' => Ok(None),
        _ => Err(format!("`board` holds {letter:?}; use X, O or a dot")),
    };
    rows.iter().flat_map(|row| row.chars()).map(owner).collect()
}

/// The rows of a board, from the owner of each (row, column).
pub fn write_board(
    width: usize,
    height: usize,
    owner: impl Fn(usize, usize) -> Option<usize>,
) -> Vec<String> {
    let line = |row| (0..width).map(|column| letter(owner(row, column))).collect();
    (0..height).map(line).collect()
}

/// The seat to move when seats alternate, from each one's count of pieces and whether it has a line.
pub fn seat_to_move([x, o]: [u32; 2], has_line: [bool; 2]) -> Result<usize, String> {
    if x != o && x != o + 1 {
        return Err(format!("`board` has {x} X and {o} O; X must have as many as O, or one more"));
    }
    let seat = (x - o) as usize;
    if has_line[seat] {
        let next = LETTERS[seat];
        return Err(format!("{next} has a line but is next to move; take back the last move"));
    }
    Ok(seat)
}

/// A seat's score by who has won so far.
#[inline]
pub fn points(winner: Option<usize>, seat: usize) -> f64 {
    winner.map_or(0.5, |winner| f64::from(winner == seat))
}
