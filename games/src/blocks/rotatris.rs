//! Rotatris: pieces land on a structure that the player turns, and complete shells clear.

use std::fmt::{self, Display};

use multiversion::multiversion;
use serde_json::Value;

use super::board::{WIDEST, below, count, height_of};
use super::canvas::Canvas;
use super::falling::{Falling, FallingPiece, Playfield};
use super::shells::{Shells, misses};
use super::state::StateFields;
use super::{Board, LOST, Piece, Placement, ShellEvent, State, remarks};
use crate::{Evaluator, Frame, Game, OptionError, Options, Picture, Remark, Turn};

const EVALUATORS: &[Evaluator] = &[
    Evaluator::new("tidy", "Squares near the core, with a short outline and no buried cells"),
    Evaluator::new("mass", "Squares near the core"),
];
const TIDY: usize = 0;
const TURN_WORDS: [&str; 4] = [
    "",
    "turned the field anticlockwise, then ",
    "turned the field upside down, then ",
    "turned the field clockwise, then ",
];

/// Tom Field's Rotatris. The score is the number of squares cleared.
#[derive(Clone, Debug)]
pub struct Rotatris {
    shells: Shells,
}

/// An action of Rotatris. It prints as `TURNS:ROTATION:COLUMN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TurnedPlacement {
    pub(super) turns: u8,
    pub(super) placement: Placement,
}

impl TurnedPlacement {
    /// The structure's quarter turns anticlockwise, from 0 to 3.
    pub fn turns(self) -> usize {
        self.turns.into()
    }

    /// Where the piece is dropped in the turned field.
    pub fn placement(self) -> Placement {
        self.placement
    }

    fn turn(self, board: &Board) -> Board {
        (0..self.turns).fold(*board, |board, _| board.turned())
    }
}

impl Display for TurnedPlacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.turns, self.placement)
    }
}

impl Rotatris {
    /// Reads the option `size`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let size = options.within("size", "Cells along a side, an even number", 10, 6..=WIDEST)?;
        if size % 2 == 1 {
            let (less, more) = (size - 1, size + 1);
            let message = format!("`size` can't be `{size}`; use an even number: {less} or {more}");
            return Err(OptionError::new("size", message));
        }
        Ok(Self { shells: Shells::new(size) })
    }

    /// The clears and moves that a legal action causes, in order, starting from the turned field
    /// with the piece locked. A losing action causes none.
    pub fn events(&self, state: &State, action: TurnedPlacement) -> Vec<ShellEvent> {
        let mut events = Vec::new();
        if let Some(piece) = state.piece {
            let mut board = action.turn(&state.board);
            let placed = board.dropped(piece, action.placement);
            self.shells.settle(&mut board, placed, |_, event| events.push(event));
        }
        events
    }

    fn canvas(&self, state: &State) -> Canvas {
        Canvas { core: Some(self.shells.core()), ..Canvas::new(state.status()) }
    }
}

impl Game for Rotatris {
    type State = State;
    type Action = TurnedPlacement;
    type Chance = Piece;

    #[inline]
    fn seats(&self) -> usize {
        1
    }

    fn start(&self) -> State {
        State::new(self.shells.core())
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        state.turn()
    }

    fn actions(&self, state: &State, out: &mut Vec<TurnedPlacement>) {
        let Some(piece) = state.piece else { return };
        for (turns, board) in (0..).zip(&all_turns(&state.board)) {
            let hits = piece.placements(board.width()).filter(|&at| !misses(board, piece, at));
            hits.for_each(|placement| out.push(TurnedPlacement { turns, placement }));
        }
    }

    fn play(&self, state: &mut State, action: TurnedPlacement) {
        let Some(piece) = state.piece.take() else { return };
        let mut board = action.turn(&state.board);
        let placed = board.dropped(piece, action.placement);
        match self.shells.settle(&mut board, placed, |_, _| {}) {
            Some(points) => {
                (state.board, state.score) = (board, state.score.saturating_add(points))
            }
            None => state.over = true,
        }
    }

    #[inline]
    fn score(&self, state: &State, _seat: usize) -> f64 {
        state.score as f64
    }

    fn write_state(&self, state: &State) -> Value {
        state.write()
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        let state = State::read(&StateFields::new(json, &State::FIELDS)?, self.shells.core())?;
        if !self.shells.is_complete(&state.board, 0) {
            return Err("`board` lacks part of the core; fill its four middle cells".into());
        }
        match self.shells.complete(&state.board).checked_ilog2() {
            None => Ok(state),
            Some(shell) => Err(format!(
                "shell {shell} of `board` is complete, so it would have been cleared; empty one of \
                 its cells"
            )),
        }
    }

    fn chances(&self, _state: &State, out: &mut Vec<(Piece, f64)>) {
        out.extend(Piece::chances());
    }

    #[inline]
    fn resolve(&self, state: &mut State, piece: Piece) {
        state.piece = Some(piece);
    }

    #[inline]
    fn draw(&self, _state: &State, word: u64) -> Piece {
        Piece::drawn(word)
    }

    fn max_moves(&self) -> Option<u32> {
        Some(10_000)
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        EVALUATORS
    }

    fn evaluate(&self, evaluator: usize, state: &State, _seat: usize) -> f64 {
        if state.over { LOST } else { value(evaluator, &self.shells, &state.board) }
    }

    fn evaluate_moves(
        &self,
        evaluator: usize,
        state: &State,
        _seat: usize,
        actions: &[TurnedPlacement],
        out: &mut Vec<f64>,
    ) {
        let Some(piece) = state.piece else { return };
        let turned = all_turns(&state.board);
        out.extend(actions.iter().map(|action| {
            let mut board = turned[action.turns()];
            let placed = board.dropped(piece, action.placement);
            let points = self.shells.settle(&mut board, placed, |_, _| {});
            points.map_or(LOST, |_| value(evaluator, &self.shells, &board))
        }));
    }

    /// A second move costs 600 times as much, in games of thousands of pieces.
    fn search_depth(&self) -> u32 {
        1
    }

    fn picture(&self, state: &State) -> Picture {
        self.canvas(state).picture(&state.board)
    }

    fn animate(&self, state: &State, action: TurnedPlacement) -> Vec<Frame> {
        let Some(piece) = state.piece else { return Vec::new() };
        let canvas = self.canvas(state);
        let board = &state.board;
        let mut frames = self.shells.frames(&canvas, &action.turn(board), piece, action.placement);
        if action.turns > 0 {
            let turn = |from| (from, (0..action.turns).fold(from, |at, _| board.turned_square(at)));
            frames.insert(0, canvas.frame(board, board.squares().map(turn)));
        }
        frames
    }

    fn describe_move(&self, state: &State, action: TurnedPlacement) -> Remark {
        let Some(piece) = state.piece() else { return Remark::default() };
        remarks::of_move(self, state, action, |after| {
            let mut remark =
                remarks::dropped(piece, action.placement, after.score - state.score, "square");
            remark.text.insert_str(0, TURN_WORDS[action.turns()]);
            remark
        })
    }

    fn describe_chance(&self, _state: &State, _piece: Piece) -> Remark {
        Remark::default()
    }

    fn describe_end(&self, _state: &State) -> Remark {
        Remark::new(remarks::NO_ROOM)
    }

    fn falling(&self, state: &State) -> Option<Box<dyn Falling>> {
        let field = Playfield::Turning(self.shells.clone());
        FallingPiece::enter(field, state, 1, self.canvas(state))
    }
}

/// The board after 0, 1, 2 and 3 quarter turns.
fn all_turns(board: &Board) -> [Board; 4] {
    let once = board.turned();
    let twice = once.turned();
    [*board, once, twice, twice.turned()]
}

#[multiversion(targets("x86_64+lzcnt+popcnt"))]
fn value(evaluator: usize, shells: &Shells, board: &Board) -> f64 {
    let untidiness = if evaluator == TIDY { edges(board) + 4 * buried(board) } else { 0 };
    f64::from(-shells.mass(board) - untidiness)
}

/// The sides of squares that face an empty cell or the outside.
#[inline(always)]
fn edges(board: &Board) -> i32 {
    let (mut edges, mut left) = (0, 0);
    for &column in board.columns() {
        edges += count(column ^ column << 1) + count(column ^ left);
        left = column;
    }
    edges + count(left)
}

/// The empty cells that have a square somewhere in each of the four directions.
#[inline(always)]
fn buried(board: &Board) -> i32 {
    let (mut enclosed, mut left) = ([0; WIDEST], 0);
    for (enclosed, &column) in enclosed.iter_mut().zip(board.columns()) {
        // Negation sets the empty cells above the lowest square.
        *enclosed = left & below(height_of(column)) & column.wrapping_neg() & !column;
        left |= column;
    }
    let (mut buried, mut right) = (0, 0);
    for (enclosed, &column) in enclosed.iter().zip(board.columns()).rev() {
        buried += count(enclosed & right);
        right |= column;
    }
    buried
}
