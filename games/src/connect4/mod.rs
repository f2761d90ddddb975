//! Connect four, on bitboards.
//!
//! A column takes seven bits, bottom first. The spare bit on top keeps lines from wrapping.

mod lanes;

use serde::Deserialize;
use serde_json::{Value, json};

use self::lanes::LANES;
use crate::remark::column_name;
use crate::rng::take_below;
use crate::{
    Batching, Cell, Evaluator, Game, Look, NoChance, Picture, Remark, Rng, Turn, notation, payoff,
};

const COLUMNS: usize = 7;
const ROWS: usize = 6;
const STRIDE: usize = ROWS + 1;
const CELLS: u8 = (COLUMNS * ROWS) as u8;
const COLUMN: u64 = (1 << ROWS) - 1;
const BOTTOM: u64 = ((1 << (STRIDE * COLUMNS)) - 1) / ((1 << STRIDE) - 1);
const BOARD: u64 = BOTTOM * COLUMN;
const TOP: u64 = BOTTOM << (ROWS - 1);
const DIRECTIONS: [usize; 4] = [1, STRIDE - 1, STRIDE, STRIDE + 1];
/// Above any sum of windows.
const WIN: f64 = 100_000.0;

/// The rules of connect four. An action is a column, from 0 at the left.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Connect4;

/// A position in connect four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    mover: u64,
    /// The pieces of the seat that moved last.
    waiter: u64,
    plies: u8,
    won: bool,
}

impl State {
    /// The seat whose piece is in a cell. Rows count from the top, columns from the left.
    pub fn owner(&self, row: usize, column: usize) -> Option<usize> {
        let inside = row < ROWS && column < COLUMNS;
        (0..2).find(|&seat| inside && self.pieces(seat) & bit(row, column) != 0)
    }

    #[inline]
    fn seat(&self) -> usize {
        usize::from(self.plies & 1)
    }

    #[inline]
    fn pieces(&self, seat: usize) -> u64 {
        if seat == self.seat() { self.mover } else { self.waiter }
    }

    #[inline]
    fn is_open(&self, column: u8) -> bool {
        (self.mover | self.waiter) & bit(0, column.into()) == 0
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.won || self.plies == CELLS
    }

    /// Drops a piece in a column, and returns its bit.
    #[inline]
    fn drop(&mut self, column: u8) -> u64 {
        let piece = ((self.mover | self.waiter) + BOTTOM) & (COLUMN << (STRIDE as u8 * column));
        (self.mover, self.waiter) = (self.waiter, self.mover | piece);
        self.plies += 1;
        self.won = has_line(self.waiter);
        piece
    }
}

#[inline]
fn bit(row: usize, column: usize) -> u64 {
    1 << (STRIDE * column + ROWS - 1 - row)
}

/// The places of these bits in a picture.
fn cells_of(bits: u64) -> impl Iterator<Item = usize> {
    (0..COLUMNS * ROWS).filter(move |cell| bits & bit(cell / COLUMNS, cell % COLUMNS) != 0)
}

/// The first cells of the lines of four that lie wholly in `cells`.
#[inline]
fn windows(cells: u64, step: usize) -> u64 {
    let pairs = cells & (cells >> step);
    pairs & (pairs >> (2 * step))
}

#[inline]
fn has_line(pieces: u64) -> bool {
    DIRECTIONS.iter().fold(0, |lines, &step| lines | windows(pieces, step)) != 0
}

/// 1, 4 or 16 for each open window with 1, 2 or 3 of `own`, and 3 for each piece in the centre.
#[inline]
fn prospects(own: u64, other: u64) -> u32 {
    let along = |step: usize| {
        let open = windows(BOARD & !other, step);
        let [a, b, c, d] = [0, 1, 2, 3].map(|place| own >> (place * step));
        let odd = (a ^ b ^ c ^ d) & open;
        let two_or_more = ((a & b) | (c & d) | ((a | b) & (c | d))) & open;
        (odd & !two_or_more).count_ones()
            + 4 * (two_or_more & !odd).count_ones()
            + 16 * (two_or_more & odd).count_ones()
    };
    DIRECTIONS.map(along).iter().sum::<u32>() + 3 * (own & COLUMN << (3 * STRIDE)).count_ones()
}

impl Game for Connect4 {
    type State = State;
    type Action = u8;
    type Chance = NoChance;

    #[inline]
    fn seats(&self) -> usize {
        2
    }

    fn start(&self) -> State {
        State::default()
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        if state.is_over() { Turn::Over } else { Turn::Seat(state.seat()) }
    }

    #[inline]
    fn actions(&self, state: &State, out: &mut Vec<u8>) {
        out.extend((0..COLUMNS as u8).filter(|&column| state.is_open(column)));
    }

    #[inline]
    fn play(&self, state: &mut State, column: u8) {
        state.drop(column);
    }

    #[inline]
    fn score(&self, state: &State, seat: usize) -> f64 {
        notation::points(state.won.then(|| 1 - state.seat()), seat)
    }

    fn write_state(&self, state: &State) -> Value {
        json!({ "board": notation::write_board(COLUMNS, ROWS, |row, column| state.owner(row, column)) })
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Connect4Json {
            board: Vec<String>,
        }
        let Connect4Json { board } =
            notation::fields(json, &self.write_state(&self.start()).to_string())?;
        let mut pieces = [0; 2];
        for (cell, owner) in notation::read_board(&board, COLUMNS, ROWS)?.into_iter().enumerate() {
            if let Some(seat) = owner {
                pieces[seat] |= bit(cell / COLUMNS, cell % COLUMNS);
            }
        }
        let all = pieces[0] | pieces[1];
        let floating = all & !(all << 1 | BOTTOM);
        if floating != 0 {
            let column = floating.trailing_zeros() as usize / STRIDE;
            return Err(format!(
                "column {column} has a piece above an empty cell; write the top row first"
            ));
        }
        let seat = notation::seat_to_move(pieces.map(u64::count_ones), pieces.map(has_line))?;
        let (mover, waiter) = (pieces[seat], pieces[1 - seat]);
        Ok(State { mover, waiter, plies: all.count_ones() as u8, won: has_line(waiter) })
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        const { &[Evaluator::new("windows", "Open lines of four, and pieces in the centre")] }
    }

    #[inline]
    fn evaluate(&self, _evaluator: usize, state: &State, seat: usize) -> f64 {
        let State { mover, waiter, plies, won } = *state;
        let for_mover = if won {
            f64::from(plies) - WIN
        } else if plies == CELLS {
            0.0
        } else {
            f64::from(prospects(mover, waiter)) - f64::from(prospects(waiter, mover))
        };
        if seat == state.seat() { for_mover } else { -for_mover }
    }

    fn search_depth(&self) -> u32 {
        5
    }

    #[inline]
    fn playout(&self, state: &mut State, rng: &mut Rng) {
        const MOVES_PER_WORD: usize = 14;
        let mut now = *state;
        // The open columns, four bits each, in any order.
        let (mut open, mut count) = (0u32, 0);
        for column in (0..COLUMNS as u8).filter(|&column| now.is_open(column)) {
            open = open << 4 | u32::from(column);
            count += 1;
        }
        while !now.is_over() {
            let mut word = rng.word();
            for _ in 0..MOVES_PER_WORD {
                let shift = 4 * take_below(&mut word, count);
                if now.drop((open >> shift) as u8 & 15) & TOP != 0 {
                    open = (open >> shift >> 4 << shift) | (open & ((1 << shift) - 1));
                    count -= 1;
                }
                if now.is_over() {
                    break;
                }
            }
        }
        *state = now;
    }

    fn batching(&self) -> Option<Batching> {
        Some(Batching { playouts: LANES as u32, per_leaf: LANES as u32 })
    }

    fn search_playouts(
        &self,
        starts: &[State],
        seat: usize,
        count: u32,
        rng: &mut Rng,
    ) -> Vec<f64> {
        let total = |start: &State| {
            if start.is_over() {
                return f64::from(count) * payoff(self, start, seat);
            }
            let left = (1..=count as usize).rev().step_by(LANES);
            let points: f64 = left.map(|left| lanes::playouts(start, left.min(LANES), rng)).sum();
            if seat == start.seat() { points } else { f64::from(count) - points }
        };
        starts.iter().map(total).collect()
    }

    fn describe_move(&self, state: &State, column: u8) -> Remark {
        let disc = state.clone().drop(column);
        let text = format!("dropped a disc in {}", column_name(column.into()));
        Remark::new(text).marking(cells_of(disc))
    }

    fn describe_end(&self, state: &State) -> Remark {
        let mut lines = 0;
        for step in DIRECTIONS {
            for place in 0..4 {
                lines |= windows(state.waiter, step) << (place * step);
            }
        }
        let text = if state.won { "four in a row" } else { "the board is full" };
        Remark::new(text).marking(cells_of(lines))
    }

    fn picture(&self, state: &State) -> Picture {
        let cell = |index| {
            let owner = state.owner(index / COLUMNS, index % COLUMNS);
            Cell::new(notation::letter(owner), owner.map_or(0, |seat| seat as u8 + 1))
        };
        Picture::grid(Look::Discs, COLUMNS, (0..COLUMNS * ROWS).map(cell))
    }
}
