//! One game's steps as JSON for `render/html/viewer.js`. Each picture holds only what changed since the
//! last, and each cell and phrase is written once. Whole pictures would take 2 to 8 times the room,
//! and plain lists of numbers about 1.4 times.
//!
//! A step is `[seat, phrase, marked cells, scores, view, slides, view, ..., view]`, where `scores`
//! is 0 if they are as before. A view is `changes`, `[changes, caption]` or
//! `[changes, caption, grid]`. Changes (cell, kind) and slides (from, to) are pairs of numbers. A
//! list of numbers is a string with one character for each.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};
use topseed_games::tokens::Snapshot;
use topseed_games::{Cell, Look, Picture};

/// The character for 0. It comes after `"` and `<`, which would need escapes.
const ZERO: u32 = '=' as u32;
/// Drawing this many cells takes about as long as a byte of the page is worth.
const CELLS_FOR_A_BYTE: usize = 4;

#[derive(Default, Serialize)]
pub struct ReplayEncoder {
    kinds: Interner<Cell>,
    phrases: Interner<String>,
    steps: Vec<Value>,
    /// Why the game is over, and the cells that show it.
    end: Option<(String, Vec<usize>)>,
    /// Whether the game goes on after the last step.
    cut: bool,
    /// Where each column is a seat's, what each row shows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<&'static str>,
    /// In chess, the half-moves before the first that is played here.
    #[serde(skip_serializing_if = "Option::is_none")]
    ply: Option<u32>,
    #[serde(skip)]
    has_moves: bool,
    #[serde(skip)]
    allowance: usize,
    #[serde(skip)]
    bytes: usize,
    #[serde(skip)]
    cells_seen: usize,
    #[serde(skip)]
    last: LastPicture,
}

#[derive(Default)]
struct LastPicture {
    grid: Option<(Look, usize, usize)>,
    kinds: Vec<usize>,
    caption: String,
    scores: Vec<f64>,
}

/// Different values, numbered in the order in which they came.
#[derive(Serialize)]
#[serde(transparent)]
struct Interner<T> {
    values: Vec<T>,
    #[serde(skip)]
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash + Serialize> Interner<T> {
    /// A new value's size is added to `bytes`.
    fn number(&mut self, value: &T, bytes: &mut usize) -> usize {
        if let Some(&number) = self.numbers.get(value) {
            return number;
        }
        *bytes += json!(value).to_string().len() + 1;
        self.numbers.insert(value.clone(), self.values.len());
        self.values.push(value.clone());
        self.values.len() - 1
    }
}

impl ReplayEncoder {
    /// An encoder that stops at about `allowance` bytes, or after as much work.
    pub fn new(allowance: usize) -> Self {
        Self { allowance, ..Self::default() }
    }

    pub fn spent(&self) -> usize {
        self.bytes.max(self.cells_seen / CELLS_FOR_A_BYTE)
    }

    /// So many `moves` as the viewer numbers them. In chess, a move of each side counts as one.
    pub fn numbered(&self, moves: u32) -> u32 {
        self.ply.filter(|_| moves > 0).map_or(moves, |ply| (ply + moves).div_ceil(2))
    }

    /// Whether this game of chess was ended early, in a position that the rules would have played
    /// on.
    pub fn stops_short(&self) -> bool {
        self.ply.is_some() && self.end.is_none() && !self.cut
    }

    /// Adds a snapshot, or returns false if there is no room for it.
    pub fn add(&mut self, shot: &Snapshot) -> bool {
        let step = (!self.cut).then(|| self.step(shot)).flatten();
        self.bytes += step.as_ref().map_or(0, |step| step.to_string().len() + 1);
        match step.filter(|_| self.spent() <= self.allowance) {
            Some(step) => {
                self.steps.push(step);
                self.has_moves |= shot.seat.is_some();
                if !self.has_moves {
                    self.rows.clone_from(&shot.picture.row_names);
                    self.ply = shot.picture.ply;
                }
                self.end = shot.end.clone().map(|end| (end.text, end.cells));
            }
            None => self.cut = true,
        }
        !self.cut
    }

    /// None if a number is too large to pack.
    fn step(&mut self, shot: &Snapshot) -> Option<Value> {
        let scores = if shot.scores == self.last.scores { json!(0) } else { json!(shot.scores) };
        self.last.scores.clone_from(&shot.scores);
        let phrase = self.phrases.number(&shot.remark.text, &mut self.bytes);
        let marked = pack(shot.remark.cells.iter().copied())?;
        let mut step = vec![json!(shot.seat), json!(phrase), marked, scores];
        for frame in &shot.frames {
            let moving = frame.slides.iter().filter(|slide| slide.from != slide.to);
            step.push(self.view(&frame.picture)?);
            step.push(pack(moving.flat_map(|slide| [slide.from, slide.to]))?);
        }
        step.push(self.view(&shot.picture)?);
        Some(step.into())
    }

    fn view(&mut self, picture: &Picture) -> Option<Value> {
        let grid = (picture.look, picture.columns, picture.cells.len());
        let is_new_grid = self.last.grid.replace(grid) != Some(grid);
        if is_new_grid {
            self.last.kinds = vec![usize::MAX; picture.cells.len()];
        }
        self.cells_seen += picture.cells.len();
        let mut changes = Vec::new();
        for (index, (cell, kind)) in picture.cells.iter().zip(&mut self.last.kinds).enumerate() {
            if self.kinds.values.get(*kind) != Some(cell) {
                *kind = self.kinds.number(cell, &mut self.bytes);
                changes.extend([index, *kind]);
            }
        }
        let changes = pack(changes.into_iter())?;
        if !is_new_grid && picture.caption == self.last.caption {
            return Some(changes);
        }
        self.last.caption.clone_from(&picture.caption);
        Some(if is_new_grid {
            json!([changes, picture.caption, grid])
        } else {
            json!([changes, picture.caption])
        })
    }
}

/// The viewer reads UTF-16 units, so a number must stay below the surrogates.
fn pack(numbers: impl Iterator<Item = usize>) -> Option<Value> {
    let characters =
        numbers.map(|number| char::from_u32(ZERO + number.min(0xd800 - ZERO as usize) as u32));
    characters.collect::<Option<String>>().map(Value::String)
}

#[cfg(test)]
mod tests {
    use topseed_games::twenty48::Twenty48;
    use topseed_games::{Frame, Game, Remark, Slide};

    use super::*;

    #[test]
    fn a_step_holds_only_what_changed_and_a_full_encoder_takes_no_more() {
        let game = Twenty48::default();
        let picture = |cells: [Cell; 2]| Picture::grid(Look::Tiles, 2, cells);
        let mut shot = Snapshot::still(&game, &game.start());
        shot.picture = picture([Cell::new(".", 0), Cell::new("2", 1)]);
        let mut encoder = ReplayEncoder::new(140);
        assert!(encoder.add(&shot));
        shot.seat = Some(0);
        shot.remark = Remark::new("slid").marking([0]);
        shot.frames = vec![Frame::new(shot.picture.clone(), vec![Slide::new(1, 0, false)])];
        shot.picture = picture([Cell::new("2", 1), Cell::new(".", 0)]).captioned("hi");
        assert!(encoder.add(&shot) && !encoder.add(&shot));
        let expected = json!({
            "kinds": [{"text": ".", "shade": 0}, {"text": "2", "shade": 1}],
            "phrases": ["", "slid"],
            "steps": [
                [null, 0, "", [0.0], ["==>>", "", ["tiles", 2, 2]]],
                [0, 1, "=", 0, "", ">=", ["=>>=", "hi"]],
            ],
            "end": null,
            "cut": true,
        });
        assert_eq!(json!(encoder), expected);
    }
}
