//! Real-time play: one piece on its way down, steered by a person.
//!
//! This is a state machine with no clock. A front end owns the timer, sends inputs, and plays the
//! move that comes out. So a person has the same placements as an agent.

use std::time::Duration;

use super::canvas::Canvas;
use super::piece::Placed;
use super::shells::{Shells, misses};
use super::well::Gravity;
use super::{Board, Piece, Placement, State, TurnedPlacement};
use crate::{Frame, Picture};

/// The rows above the board in which a piece enters. Their empty cells have a space as their text.
pub const ENTRY_ROWS: usize = 4;

/// How long each of [`Falling::frames`] is shown. No ticks run meanwhile.
pub const FRAME_TIME: Duration = Duration::from_millis(50);

/// A key, or the timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// One column to the left.
    Left,
    /// One column to the right.
    Right,
    /// The piece's previous rotation.
    RotateClockwise,
    /// The piece's next rotation.
    RotateAnticlockwise,
    /// One row down, because the timer ran out or the player asked.
    Tick,
    /// All the way down.
    Drop,
    /// A quarter turn of the structure.
    TurnClockwise,
    /// A quarter turn of the structure the other way.
    TurnAnticlockwise,
}

/// What an input did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// Nothing changed.
    Nothing,
    /// The picture changed, and the timer runs on.
    Moved,
    /// The picture changed, and the timer restarts.
    Restarted,
    /// The piece has landed: show [`Falling::frames`], and play the action with this token.
    Play(String),
}

/// A falling piece, from [`Game::falling`](crate::Game::falling) until it is played.
pub trait Falling: Send {
    /// Applies a key or a tick.
    fn input(&mut self, input: Input) -> Reaction;

    /// The time from one tick to the next.
    fn tick_length(&self) -> Duration;

    /// Whether the structure can be turned.
    fn can_turn(&self) -> bool;

    /// The entry rows, the field as it is turned now, and the piece.
    fn picture(&self) -> Picture;

    /// What follows [`Reaction::Play`], from the locked piece on, on the grid of
    /// [`picture`](Self::picture).
    fn frames(&self) -> Vec<Frame>;
}

/// What a piece falls into.
pub(super) enum Playfield {
    Well(Gravity),
    Turning(Shells),
}

pub(super) struct FallingPiece {
    field: Playfield,
    canvas: Canvas,
    level: u64,
    /// The state's board after `turns` quarter turns.
    board: Board,
    turns: u8,
    placed: Placed,
}

impl FallingPiece {
    pub fn enter(
        field: Playfield,
        state: &State,
        level: u64,
        canvas: Canvas,
    ) -> Option<Box<dyn Falling>> {
        let placed = entry(&state.board, state.piece.filter(|_| !state.over)?);
        let canvas = Canvas { headroom: ENTRY_ROWS, ..canvas };
        Some(Box::new(Self { field, canvas, level, board: state.board, turns: 0, placed }))
    }

    fn resting(&self) -> Placed {
        self.board.dropped(self.placed.piece, self.placed.placement)
    }

    /// The piece in the same row with this rotation and column, if that position is free. Nothing
    /// under an overhang is.
    fn free_at(&self, rotation: usize, column: usize) -> Option<Placed> {
        let moved = Placed { placement: Placement::new(rotation, column), ..self.placed };
        let inside = column + moved.shape().width <= self.board.width();
        (inside && self.board.dropped(moved.piece, moved.placement).row <= moved.row)
            .then_some(moved)
    }

    fn shifted(&self, columns: isize) -> Option<Placed> {
        let placement = self.placed.placement;
        self.free_at(placement.rotation(), placement.column().checked_add_signed(columns)?)
    }

    fn rotated(&self, quarters: usize) -> Option<Placed> {
        let (shapes, placement) = (self.placed.piece.shapes(), self.placed.placement);
        let rotation = (placement.rotation() + quarters) % shapes.len();
        let width = shapes[rotation].width;
        let recentring = (self.placed.shape().width as isize - width as isize) / 2;
        let column = placement.column().saturating_add_signed(recentring);
        self.free_at(rotation, column.min(self.board.width() - width))
    }

    fn move_to(&mut self, position: Option<Placed>) -> Reaction {
        match position {
            Some(placed) if placed.placement != self.placed.placement => {
                self.placed = placed;
                Reaction::Moved
            }
            _ => Reaction::Nothing,
        }
    }

    fn land(&mut self) -> Reaction {
        let Placed { piece, placement, .. } = self.placed;
        if self.can_turn() && misses(&self.board, piece, placement) {
            self.placed = entry(&self.board, piece);
            return Reaction::Restarted;
        }
        self.placed = self.resting();
        Reaction::Play(match self.field {
            Playfield::Well(_) => placement.to_string(),
            Playfield::Turning(_) => TurnedPlacement { turns: self.turns, placement }.to_string(),
        })
    }

    fn turn(&mut self, quarters: u8) -> Reaction {
        if !self.can_turn() {
            return Reaction::Nothing;
        }
        self.turns = (self.turns + quarters) % 4;
        self.board = (0..quarters).fold(self.board, |board, _| board.turned());
        if self.resting().row <= self.placed.row {
            return Reaction::Moved;
        }
        self.placed = self.pushed_sideways().unwrap_or_else(|| self.resting());
        Reaction::Restarted
    }

    /// The nearest free position toward the wall, for a piece more beside the core than above it.
    fn pushed_sideways(&self) -> Option<Placed> {
        let size = self.board.width() as isize;
        let centred = |at: usize| 2 * at as isize - (size - 1);
        let squares = self.placed.squares();
        let x: isize = squares.iter().map(|square| centred(square.0)).sum();
        let y: isize = squares.iter().map(|square| centred(square.1)).sum();
        if x == 0 || x.abs() <= y {
            return None;
        }
        (1..size).find_map(|columns| self.shifted(columns * x.signum()))
    }
}

impl Falling for FallingPiece {
    fn input(&mut self, input: Input) -> Reaction {
        match input {
            Input::Left => self.move_to(self.shifted(-1)),
            Input::Right => self.move_to(self.shifted(1)),
            Input::RotateClockwise => self.move_to(self.rotated(3)),
            Input::RotateAnticlockwise => self.move_to(self.rotated(1)),
            Input::Tick if self.placed.row > self.resting().row => {
                self.placed.row -= 1;
                Reaction::Restarted
            }
            Input::Tick | Input::Drop => self.land(),
            Input::TurnClockwise => self.turn(3),
            Input::TurnAnticlockwise => self.turn(1),
        }
    }

    fn tick_length(&self) -> Duration {
        Duration::from_millis(700 - 100 * self.level.min(6))
    }

    fn can_turn(&self) -> bool {
        matches!(self.field, Playfield::Turning(_))
    }

    fn picture(&self) -> Picture {
        self.canvas.with_piece(&self.board, self.placed)
    }

    fn frames(&self) -> Vec<Frame> {
        let Placed { piece, placement, .. } = self.placed;
        match &self.field {
            Playfield::Well(gravity) => gravity.frames(&self.canvas, &self.board, piece, placement),
            Playfield::Turning(shells) => {
                shells.frames(&self.canvas, &self.board, piece, placement)
            }
        }
    }
}

fn entry(board: &Board, piece: Piece) -> Placed {
    let column = (board.width() - piece.shapes()[0].width) / 2;
    Placed { piece, placement: Placement::new(0, column), row: board.height() }
}
