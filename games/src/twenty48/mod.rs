//! 2048 on any board from 2×2 to 8×8.
//!
//! Boards hold ranks: 0 for an empty cell, else log2 of the tile. `grid` is a board of any size, and
//! `packed` the 4×4 bitboard, which becomes a grid when a tile reaches 32768. `lanes` plays 32
//! boards at once.

mod evaluator;
mod grid;
mod lanes;
mod line;
#[doc(hidden)]
pub mod ntuple;
mod packed;
mod written;

use std::fmt;

use multiversion::multiversion;
use serde_json::Value;

#[doc(hidden)]
pub use self::evaluator::Weights;
use self::evaluator::{LinesEvaluator, lost};
use self::grid::{Grid, with_size};
use self::line::nth_bit;
use self::packed::Packed;
use crate::game::{payoff, playouts_one_by_one};
use crate::{
    Batching, Cell, Evaluator, Frame, Game, Look, OptionError, Options, PLAYOUT_LIMIT, Picture,
    Remark, Rng, Slide, Turn,
};

/// The rules of 2048.
#[derive(Clone, Debug)]
pub struct Twenty48 {
    size: u8,
    lines: LinesEvaluator,
}

/// A move in 2048.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    #[inline]
    fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    /// Whether it pushes toward the last cell of each line.
    #[inline]
    fn is_backward(self) -> bool {
        matches!(self, Self::Right | Self::Down)
    }

    /// One of the legal moves, at random.
    #[inline(always)]
    fn drawn(legal: [bool; 4], rng: &mut Rng) -> Option<Self> {
        let set = legal.into_iter().rev().fold(0, |set, legal| set << 1 | u64::from(legal));
        if set == 0 {
            return None;
        }
        let skipped = rng.below(set.count_ones() as usize);
        Some(Self::ALL[usize::from(nth_bit(set, skipped as u32)) % 4])
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["up", "right", "down", "left"][*self as usize])
    }
}

/// A new tile. It prints as `VALUE@CELL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spawn {
    cell: u8,
    rank: u8,
}

impl Spawn {
    /// Where it appears, counted row by row from the top left.
    pub fn cell(self) -> usize {
        self.cell.into()
    }

    /// 2 or 4.
    pub fn value(self) -> u64 {
        grid::value(self.rank)
    }

    /// The value comes from one half of the word and the cell from the other, so that agents on one
    /// deal get the same values however many empty cells they have.
    #[inline(always)]
    fn drawn(word: u64, empty: u64) -> Self {
        let skipped = ((word & 0xffff_ffff) * u64::from(empty.count_ones())) >> 32;
        let cell = nth_bit(empty, skipped as u32);
        Self { cell, rank: 1 + u8::from(word >> 32 < (1 << 32) / 10) }
    }
}

impl fmt::Display for Spawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.value(), self.cell)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AnyBoard {
    Packed(Packed),
    Grid(Grid),
}

impl AnyBoard {
    fn new(grid: Grid) -> Self {
        Packed::from_grid(&grid).map_or(Self::Grid(grid), Self::Packed)
    }

    fn grid(&self) -> Grid {
        match self {
            Self::Packed(packed) => packed.grid(),
            Self::Grid(grid) => *grid,
        }
    }

    /// One bit for each empty cell.
    #[inline]
    fn empty_cells(&self) -> u64 {
        match self {
            Self::Packed(packed) => packed.empty_cells(),
            Self::Grid(grid) => grid.empty_cells(),
        }
    }
}

/// A position in 2048.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    board: AnyBoard,
    score: u64,
    spawns: u8,
}

impl State {
    /// The tiles' values, row by row from the top left, with 0 for an empty cell.
    pub fn tiles(&self) -> Vec<u64> {
        self.board.grid().ranks().map(grid::value).collect()
    }

    /// The 4×4 board as one number, for a quick evaluator: four bits for each cell (the lowest
    /// for the top left), with 0 for an empty one and else log2 of its tile. None for another size, and once a tile
    /// is 32768.
    #[inline]
    pub fn bitboard(&self) -> Option<u64> {
        if let AnyBoard::Packed(packed) = self.board { Some(packed.0) } else { None }
    }

    /// The bitboard of a state that follows a move and awaits its spawn.
    #[inline]
    fn packed_after_move(&self) -> Option<Packed> {
        if let (AnyBoard::Packed(packed), 1) = (&self.board, self.spawns) {
            Some(*packed)
        } else {
            None
        }
    }
}

/// Plays a grid at random, as the plain rules would from the same stream, and returns the points.
#[multiversion(targets("x86_64+bmi1+bmi2+popcnt"))]
fn playout<const N: usize>(rows: &mut [u64; N], spawns: &mut u8, rng: &mut Rng) -> u64 {
    let mut points = 0u64;
    // A small board is quicker as a bitboard, for as long as its tiles fit.
    if let Some(mut board) = Packed::from_rows(*rows) {
        points = packed::playout(&mut board, spawns, rng);
        *rows = board.grid().rows();
    }
    let mut board = *rows;
    for _ in 0..PLAYOUT_LIMIT {
        for _ in 0..std::mem::take(spawns) {
            let spawn = Spawn::drawn(rng.word(), grid::empty_cells(board));
            grid::put(&mut board, spawn.cell(), spawn.rank);
        }
        let Some(direction) = Direction::drawn(grid::legal(board), rng) else { break };
        points = points.saturating_add(grid::slide(&mut board, direction));
        *spawns = 1;
    }
    *rows = board;
    points
}

impl Default for Twenty48 {
    fn default() -> Self {
        Self::with_weights(Weights::TUNED)
    }
}

impl Twenty48 {
    /// The game with the option `size`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        Ok(Self {
            size: options.within("size", "Cells along a side", 4, 2..=8)?,
            ..Self::default()
        })
    }

    /// The 4×4 game with other weights in its evaluator, for tuning them.
    #[doc(hidden)]
    pub fn with_weights(weights: Weights) -> Self {
        Self { size: 4, lines: LinesEvaluator::new(weights) }
    }
}

impl Game for Twenty48 {
    type State = State;
    type Action = Direction;
    type Chance = Spawn;

    #[inline]
    fn seats(&self) -> usize {
        1
    }

    fn start(&self) -> State {
        State { board: AnyBoard::new(Grid::new(self.size, [])), score: 0, spawns: 2 }
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        let can_move = || match &state.board {
            AnyBoard::Packed(packed) => packed.can_move(),
            AnyBoard::Grid(grid) => grid.legal().contains(&true),
        };
        if state.spawns > 0 {
            Turn::Chance
        } else if can_move() {
            Turn::Seat(0)
        } else {
            Turn::Over
        }
    }

    #[inline]
    fn actions(&self, state: &State, out: &mut Vec<Direction>) {
        let legal = match &state.board {
            AnyBoard::Packed(packed) => packed.legal(),
            AnyBoard::Grid(grid) => grid.legal(),
        };
        out.extend(Direction::ALL.into_iter().filter(|&direction| legal[direction as usize]));
    }

    #[inline]
    fn play(&self, state: &mut State, direction: Direction) {
        let points = match &mut state.board {
            AnyBoard::Packed(packed) => packed.slide(direction),
            AnyBoard::Grid(grid) => grid.slide(direction),
        };
        if let AnyBoard::Packed(packed) = state.board
            && packed.is_outgrown()
        {
            state.board = AnyBoard::Grid(packed.grid());
        }
        state.score = state.score.saturating_add(points);
        state.spawns = 1;
    }

    #[inline]
    fn chances(&self, state: &State, out: &mut Vec<(Spawn, f64)>) {
        let mut empty = state.board.empty_cells();
        let share = 1.0 / f64::from(empty.count_ones());
        while empty != 0 {
            let cell = empty.trailing_zeros() as u8;
            out.extend([
                (Spawn { cell, rank: 1 }, 0.9 * share),
                (Spawn { cell, rank: 2 }, 0.1 * share),
            ]);
            empty &= empty - 1;
        }
    }

    #[inline]
    fn resolve(&self, state: &mut State, Spawn { cell, rank }: Spawn) {
        match &mut state.board {
            AnyBoard::Packed(packed) => *packed = packed.with(cell, rank),
            AnyBoard::Grid(grid) => grid.put(cell.into(), rank),
        }
        state.spawns -= 1;
    }

    #[inline]
    fn draw(&self, state: &State, word: u64) -> Spawn {
        Spawn::drawn(word, state.board.empty_cells())
    }

    #[inline]
    fn score(&self, state: &State, _seat: usize) -> f64 {
        state.score as f64
    }

    fn write_state(&self, state: &State) -> Value {
        written::write(self.size, state)
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        written::read(self.size, json)
    }

    fn metrics(&self, state: &State) -> Vec<(&'static str, f64)> {
        vec![("max_tile", state.tiles().into_iter().max().unwrap_or(0) as f64)]
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        const { &[Evaluator::new("lines", "Room, merges and order along each row and column")] }
    }

    #[inline]
    fn evaluate(&self, _evaluator: usize, state: &State, _seat: usize) -> f64 {
        match &state.board {
            _ if self.turn(state) == Turn::Over => lost(self.size.into()),
            AnyBoard::Packed(packed) => self.lines.of_packed(*packed),
            AnyBoard::Grid(grid) => self.lines.of_grid(grid),
        }
    }

    #[inline]
    fn evaluate_next_move(&self, _evaluator: usize, state: &State) -> Option<f64> {
        match &state.board {
            _ if state.spawns != 1 => None,
            AnyBoard::Packed(packed) => Some(self.lines.after_next_move(*packed)),
            AnyBoard::Grid(grid) => self.lines.after_next_move_on_grid(grid),
        }
    }

    /// Larger boards have more spawns to average over, and no bitboard.
    fn has_very_long_games(&self) -> bool {
        self.size > 6
    }

    fn search_depth(&self) -> u32 {
        if self.size <= 4 { 3 } else { 2 }
    }

    /// With no depth given, the third move is searched only on crowded boards, where it matters. A
    /// given depth is reached on nearly all lines that spawn only 2s.
    fn search_cutoff(&self, depth: Option<u32>) -> f64 {
        depth.map_or(0.13, |depth| libm::pow(0.125, f64::from(depth) - 1.0))
    }

    fn playout(&self, state: &mut State, rng: &mut Rng) {
        if let AnyBoard::Packed(packed) = &mut state.board {
            let points = packed::playout(packed, &mut state.spawns, rng);
            state.score = state.score.saturating_add(points);
            if !packed.is_outgrown() {
                return;
            }
            state.board = AnyBoard::Grid(packed.grid());
        }
        if let AnyBoard::Grid(grid) = &mut state.board {
            let spawns = &mut state.spawns;
            let points = with_size!(grid.size(), N => playout(grid.rows_mut::<N>(), spawns, rng));
            state.score = state.score.saturating_add(points);
        }
    }

    fn playouts(&self, starts: &[State], seat: usize, count: u32, rng: &mut Rng) -> Vec<f64> {
        if starts.iter().all(|start| start.packed_after_move().is_some()) {
            self.vector_playouts(starts, seat, count, rng)
        } else {
            playouts_one_by_one(self, starts, count, rng, |end| payoff(self, end, seat))
        }
    }

    fn vector_playouts(
        &self,
        starts: &[State],
        seat: usize,
        count: u32,
        rng: &mut Rng,
    ) -> Vec<f64> {
        let boards: Vec<_> = starts.iter().map(|start| start.board.grid()).collect();
        if starts.iter().any(|start| start.spawns != 1) || !lanes::suit(&boards, count) {
            return playouts_one_by_one(self, starts, count, rng, |end| payoff(self, end, seat));
        }
        let total =
            |(start, points): (&State, u64)| start.score as f64 * f64::from(count) + points as f64;
        starts.iter().zip(lanes::playouts(&boards, count, rng)).map(total).collect()
    }

    fn batching(&self) -> Option<Batching> {
        (self.size == 4).then_some(Batching { playouts: 512, per_leaf: 16 })
    }

    fn picture(&self, state: &State) -> Picture {
        let cell = |rank: u8| match rank {
            0 => Cell::new(".", 0),
            _ => Cell::new(grid::value(rank).to_string(), rank),
        };
        Picture::grid(Look::Tiles, self.size.into(), state.board.grid().ranks().map(cell))
    }

    fn describe_move(&self, _state: &State, direction: Direction) -> Remark {
        Remark::new(format!("slid the tiles {direction}"))
    }

    fn describe_chance(&self, _state: &State, spawn: Spawn) -> Remark {
        Remark::new(format!("a {} appeared", spawn.value())).marking([spawn.cell()])
    }

    fn describe_end(&self, _state: &State) -> Remark {
        Remark::new("no tile can move")
    }

    fn animate(&self, state: &State, direction: Direction) -> Vec<Frame> {
        let mut slides = Vec::<Slide>::new();
        state.board.grid().tile_paths(direction, |slide| {
            // The tile that it runs into merges too.
            slides.last_mut().into_iter().for_each(|ahead| ahead.merged |= slide.merged);
            slides.push(slide);
        });
        vec![Frame::new(self.picture(state), slides)]
    }
}
