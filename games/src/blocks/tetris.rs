//! Tetris as researchers play it: no preview, straight drops, and a point for each line.

use serde_json::Value;

use super::canvas::Canvas;
use super::falling::{Falling, FallingPiece, Playfield};
use super::state::StateFields;
use super::surface::append_values;
use super::well::{Gravity, MAX_MOVES, Well};
use super::{Piece, Placement, State, features, remarks};
use crate::{Evaluator, Frame, Game, OptionError, Options, Picture, Remark, Turn};

/// The Tetris benchmark of Thiery and Scherrer. The score is the number of lines cleared.
#[derive(Clone, Debug)]
pub struct Tetris {
    well: Well,
}

impl Tetris {
    /// Reads the options `width` and `height`.
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        Ok(Self { well: Well::new(options)? })
    }
}

impl Game for Tetris {
    type State = State;
    type Action = Placement;
    type Chance = Piece;

    #[inline]
    fn seats(&self) -> usize {
        1
    }

    fn start(&self) -> State {
        State::new(self.well.empty)
    }

    #[inline]
    fn turn(&self, state: &State) -> Turn {
        state.turn()
    }

    #[inline]
    fn actions(&self, state: &State, out: &mut Vec<Placement>) {
        out.extend_from_slice(self.well.placements(state.piece));
    }

    fn play(&self, state: &mut State, placement: Placement) {
        let Some(piece) = state.piece.take() else { return };
        let placed = state.board.dropped(piece, placement);
        // Under this gravity a losing piece never touches the board, so there is nothing to undo.
        state.over = !Gravity::Rows.settle(&mut state.board, placed, |_, full| {
            state.score = state.score.saturating_add(full.count_ones().into());
        });
    }

    #[inline]
    fn score(&self, state: &State, _seat: usize) -> f64 {
        state.score as f64
    }

    fn write_state(&self, state: &State) -> Value {
        state.write()
    }

    fn read_state(&self, json: &Value) -> Result<State, String> {
        self.well.read_state(&StateFields::new(json, &State::FIELDS)?)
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
        Some(MAX_MOVES)
    }

    fn evaluators(&self) -> &'static [Evaluator] {
        features::EVALUATORS
    }

    fn evaluate(&self, evaluator: usize, state: &State, _seat: usize) -> f64 {
        features::evaluate(evaluator, state)
    }

    fn evaluate_moves(
        &self,
        evaluator: usize,
        state: &State,
        _seat: usize,
        actions: &[Placement],
        out: &mut Vec<f64>,
    ) {
        let Some(piece) = state.piece else { return };
        append_values(evaluator, Gravity::Rows, &state.board, piece, actions, out);
    }

    /// A second move costs 160 times as much, in games that already run to their move cap.
    fn search_depth(&self) -> u32 {
        1
    }

    fn picture(&self, state: &State) -> Picture {
        canvas(state).picture(&state.board)
    }

    fn animate(&self, state: &State, placement: Placement) -> Vec<Frame> {
        let Some(piece) = state.piece else { return Vec::new() };
        Gravity::Rows.frames(&canvas(state), &state.board, piece, placement)
    }

    fn describe_move(&self, state: &State, placement: Placement) -> Remark {
        let Some(piece) = state.piece() else { return Remark::default() };
        remarks::of_move(self, state, placement, |after| {
            remarks::dropped(piece, placement, after.score - state.score, "line")
        })
    }

    fn describe_chance(&self, _state: &State, _piece: Piece) -> Remark {
        Remark::default()
    }

    fn describe_end(&self, _state: &State) -> Remark {
        Remark::new(remarks::NO_ROOM)
    }

    fn falling(&self, state: &State) -> Option<Box<dyn Falling>> {
        FallingPiece::enter(Playfield::Well(Gravity::Rows), state, 1, canvas(state))
    }
}

fn canvas(state: &State) -> Canvas {
    Canvas::new(format!("{}, lines {}", state.status(), state.score))
}
