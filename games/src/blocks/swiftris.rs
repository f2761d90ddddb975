//! Swiftris: Tetris's well with a preview, levels, and squares that fall one by one and cascade.

use serde_json::{Value, json};

use super::canvas::Canvas;
use super::falling::{Falling, FallingPiece, Playfield};
use super::state::{StateFields, letter, write_piece};
use super::surface::{append_values, evaluate_placements};
use super::well::{Gravity, MAX_MOVES, WIDEST_WELL, Well};
use super::{Board, Piece, Placement, State, features, remarks};
use crate::{Evaluator, Frame, Game, OptionError, Options, Picture, Remark, Turn};

const POINTS_PER_LINE: u64 = 10;
const POINTS_PER_LEVEL: u64 = 500;

/// The game of Bloc's Swiftris tutorial. The score is in points, which rise with the level.
#[derive(Clone, Debug)]
pub struct Swiftris {
    well: Well,
}

impl Swiftris {
    /// Reads the options `width` and `height`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        Ok(Self { well: Well::new(options)? })
    }
}

/// A position of Swiftris.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SwiftrisState {
    base: State,
    next: Option<Piece>,
    level: u64,
    lines: u64,
}

impl SwiftrisState {
    /// The squares that have landed.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.base.board
    }

    /// The piece to place, once it has been drawn.
    #[inline]
    pub fn piece(&self) -> Option<Piece> {
        self.base.piece
    }

    /// The piece after that, once it has been drawn.
    #[inline]
    pub fn next(&self) -> Option<Piece> {
        self.next
    }

    /// The level, from 1.
    #[inline]
    pub fn level(&self) -> u64 {
        self.level
    }

    /// The rows cleared so far.
    #[inline]
    pub fn lines(&self) -> u64 {
        self.lines
    }

    fn score_round(&mut self, rows: u64) {
        let points = self.level.saturating_mul(rows * POINTS_PER_LINE);
        self.lines = self.lines.saturating_add(rows);
        self.base.score = self.base.score.saturating_add(points);
        if self.base.score / POINTS_PER_LEVEL >= self.level {
            self.level += 1;
        }
    }

    fn canvas(&self) -> Canvas {
        let Self { base, next, level, lines } = self;
        let (status, next) = (base.status(), letter(*next));
        Canvas::new(format!("{status}, then {next}, level {level}, lines {lines}"))
    }
}

impl Game for Swiftris {
    type State = SwiftrisState;
    type Action = Placement;
    type Chance = Piece;

    #[inline]
    fn seats(&self) -> usize {
        1
    }

    fn start(&self) -> SwiftrisState {
        SwiftrisState { base: State::new(self.well.empty), next: None, level: 1, lines: 0 }
    }

    #[inline]
    fn turn(&self, state: &SwiftrisState) -> Turn {
        match state.base.turn() {
            Turn::Seat(_) if state.next.is_none() => Turn::Chance,
            turn => turn,
        }
    }

    #[inline]
    fn actions(&self, state: &SwiftrisState, out: &mut Vec<Placement>) {
        out.extend_from_slice(self.well.placements(state.piece()));
    }

    fn play(&self, state: &mut SwiftrisState, placement: Placement) {
        let Some(piece) = state.base.piece.take() else { return };
        let next = state.next.take();
        let (mut after, mut board) = (*state, state.base.board);
        let placed = board.dropped(piece, placement);
        let round = |_: &Board, full: u64| after.score_round(full.count_ones().into());
        if Gravity::Squares.settle(&mut board, placed, round) {
            *state = SwiftrisState { base: State { board, piece: next, ..after.base }, ..after };
        } else {
            state.base.over = true;
        }
    }

    #[inline]
    fn score(&self, state: &SwiftrisState, _seat: usize) -> f64 {
        state.base.score as f64
    }

    fn write_state(&self, state: &SwiftrisState) -> Value {
        json!({
            "board": state.board().write(),
            "piece": write_piece(state.piece()),
            "next": write_piece(state.next),
            "score": state.base.score,
            "level": state.level,
            "lines": state.lines,
            "over": state.base.over,
        })
    }

    fn read_state(&self, json: &Value) -> Result<SwiftrisState, String> {
        let known = ["board", "piece", "next", "score", "level", "lines", "over"];
        let fields = StateFields::new(json, &known)?;
        let (base, next) = (self.well.read_state(&fields)?, fields.piece("next")?);
        if base.piece.is_none() && next.is_some() {
            return Err("`next` is given without `piece`; add `piece`, or remove `next`".into());
        }
        let (level, lines) = (fields.number("level", 1)?, fields.number("lines", 0)?);
        Ok(SwiftrisState { base, next, level, lines })
    }

    fn chances(&self, _state: &SwiftrisState, out: &mut Vec<(Piece, f64)>) {
        out.extend(Piece::chances());
    }

    #[inline]
    fn resolve(&self, state: &mut SwiftrisState, piece: Piece) {
        match state.base.piece {
            None => state.base.piece = Some(piece),
            Some(_) => state.next = Some(piece),
        }
    }

    #[inline]
    fn draw(&self, _state: &SwiftrisState, word: u64) -> Piece {
        Piece::drawn(word)
    }

    fn metrics(&self, state: &SwiftrisState) -> Vec<(&'static str, f64)> {
        vec![("lines", state.lines as f64), ("level", state.level as f64)]
    }

    fn max_moves(&self) -> Option<u32> {
        Some(MAX_MOVES)
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        features::EVALUATORS
    }

    fn evaluate(&self, evaluator: usize, state: &SwiftrisState, _seat: usize) -> f64 {
        features::evaluate(evaluator, &state.base)
    }

    fn evaluate_moves(
        &self,
        evaluator: usize,
        state: &SwiftrisState,
        _seat: usize,
        actions: &[Placement],
        out: &mut Vec<f64>,
    ) {
        let Some(piece) = state.piece() else { return };
        append_values(evaluator, Gravity::Squares, state.board(), piece, actions, out);
    }

    /// The draw that is due is only the preview, which evaluators ignore.
    fn evaluate_next_move(&self, evaluator: usize, state: &SwiftrisState) -> Option<f64> {
        let (piece, actions) = (state.piece()?, self.well.placements(state.piece()));
        let values = &mut [0.0; 4 * WIDEST_WELL][..actions.len()];
        evaluate_placements(evaluator, Gravity::Squares, state.board(), piece, actions, values);
        values.iter().copied().reduce(f64::max)
    }

    fn search_depth(&self) -> u32 {
        2
    }

    fn picture(&self, state: &SwiftrisState) -> Picture {
        state.canvas().picture(state.board())
    }

    fn animate(&self, state: &SwiftrisState, placement: Placement) -> Vec<Frame> {
        let Some(piece) = state.piece() else { return Vec::new() };
        Gravity::Squares.frames(&state.canvas(), state.board(), piece, placement)
    }

    fn describe_move(&self, state: &SwiftrisState, placement: Placement) -> Remark {
        let Some(piece) = state.piece() else { return Remark::default() };
        remarks::of_move(self, state, placement, |after| {
            remarks::dropped(piece, placement, after.lines - state.lines, "line")
        })
    }

    fn describe_chance(&self, _state: &SwiftrisState, _piece: Piece) -> Remark {
        Remark::default()
    }

    fn describe_end(&self, _state: &SwiftrisState) -> Remark {
        Remark::new(remarks::NO_ROOM)
    }

    fn falling(&self, state: &SwiftrisState) -> Option<Box<dyn Falling>> {
        state.next?;
        FallingPiece::enter(
            Playfield::Well(Gravity::Squares),
            &state.base,
            state.level,
            state.canvas(),
        )
    }
}
