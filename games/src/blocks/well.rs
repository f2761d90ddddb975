//! The walled board of Tetris and Swiftris, in which full rows clear.
//!
//! The two differ on the board only in their [`Gravity`], so one implementation plays, values and
//! animates the placements of both.

use super::board::{Board, below, count, height_of, rows_of};
use super::canvas::Canvas;
use super::piece::{Piece, Placed, Placement};
use super::state::{State, StateFields};
use crate::{Frame, OptionError, Options};

/// The most columns of a well.
pub(super) const WIDEST_WELL: usize = 16;

/// The pieces after which a game is stopped. A good player would otherwise go on for days.
pub(super) const MAX_MOVES: u32 = 100_000;

/// What happens above a cleared row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gravity {
    /// Rows move down whole, and a piece that sticks out loses before anything clears.
    Rows,
    /// Each square falls on its own, which can fill more rows. Overflow is judged afterwards.
    Squares,
}

impl Gravity {
    /// Locks a piece and clears rows until none is full. Calls `round` with each board that has
    /// full rows. Returns whether the game goes on; if not, the board is of no further use.
    #[inline(always)]
    pub fn settle(
        self,
        board: &mut Board,
        placed: Placed,
        mut round: impl FnMut(&Board, u64),
    ) -> bool {
        let sticks_out = placed.top() > board.height();
        if sticks_out && self == Self::Rows {
            return false;
        }
        board.lock(placed);
        let mut full = board.full_rows();
        while full != 0 {
            round(board, full);
            self.clear(board, full);
            full = if self == Self::Rows { 0 } else { board.full_rows() };
        }
        !(sticks_out && board.overflows())
    }

    #[inline(always)]
    fn clear(self, board: &mut Board, mut full: u64) {
        while full != 0 {
            let staying = below(full.trailing_zeros() as i32);
            if self == Self::Squares {
                for column in board.columns_mut() {
                    let (base, falling) = (*column & staying, *column & !staying & !full);
                    *column = base | below(count(falling)) << height_of(base);
                }
                return;
            }
            for column in board.columns_mut() {
                *column = *column & staying | *column >> 1 & !staying;
            }
            full = (full & (full - 1)) >> 1;
        }
    }

    /// The locked piece, then two frames for each round: the full rows, and the fall.
    pub fn frames(self, canvas: &Canvas, board: &Board, piece: Piece, at: Placement) -> Vec<Frame> {
        let placed = board.dropped(piece, at);
        let mut frames = vec![Frame::new(canvas.with_piece(board, placed), Vec::new())];
        self.settle(&mut board.clone(), placed, |before, full| {
            if frames.len() > 1 {
                frames.push(canvas.frame(before, []));
            }
            let (mut emptied, mut after) = (*before, *before);
            emptied.columns_mut().iter_mut().for_each(|column| *column &= !full);
            self.clear(&mut after, full);
            // Squares keep their order within a column, so the two boards list them alike.
            frames.push(canvas.frame(&emptied, emptied.squares().zip(after.squares())));
        });
        frames
    }
}

/// A well's size, and the placements that it allows.
#[derive(Clone, Debug)]
pub(super) struct Well {
    pub empty: Board,
    placements: [Vec<Placement>; 7],
}

impl Well {
    pub fn new(options: &mut Options) -> Result<Self, OptionError> {
        let width = options.within("width", "Columns of the board", 10, 4..=WIDEST_WELL)?;
        let height = options.within("height", "Rows of the board", 20, 4..=32)?;
        let placements = Piece::ALL.map(|piece| piece.placements(width).collect());
        Ok(Self { empty: Board::empty(width, height), placements })
    }

    #[inline]
    pub fn placements(&self, piece: Option<Piece>) -> &[Placement] {
        piece.map_or(&[], |piece| &self.placements[piece as usize])
    }

    pub fn read_state(&self, fields: &StateFields) -> Result<State, String> {
        let state = State::read(fields, self.empty)?;
        match rows_of(state.board.full_rows()).last() {
            None => Ok(state),
            Some(row) => Err(format!(
                "row {} from the top of `board` is full, so it would have been cleared; empty one \
                 of its cells",
                self.empty.height() - row
            )),
        }
    }
}
