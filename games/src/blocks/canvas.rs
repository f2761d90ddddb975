//! Boards as pictures, with or without the rows above them in which a falling piece enters.
//!
//! Shades 1 to 7 are the pieces in the order of [`Piece::ALL`](super::Piece::ALL), 8 is a
//! square that has landed, and 9 is Rotatris's core.

use super::board::{Board, Square};
use super::piece::Placed;
use crate::{Cell, Frame, Look, Picture, Slide};

const LANDED: u8 = 8;
const CORE: u8 = 9;

pub(super) fn is_piece(cell: &Cell) -> bool {
    (1..LANDED).contains(&cell.shade)
}

/// What the pictures of one move have in common.
pub(super) struct Canvas {
    /// Rows shown above the board. Squares that are higher still are left out.
    pub headroom: usize,
    pub caption: String,
    pub core: Option<Board>,
}

impl Canvas {
    pub fn new(caption: String) -> Self {
        Self { headroom: 0, caption, core: None }
    }

    pub fn picture(&self, board: &Board) -> Picture {
        let cell = |column, row| match board.is_filled(column, row) {
            true if self.core.as_ref().is_some_and(|core| core.is_filled(column, row)) => {
                Cell::new("#", CORE)
            }
            true => Cell::new("#", LANDED),
            false => Cell::new(if row < board.height() { "." } else { " " }, 0),
        };
        let rows = (0..board.height() + self.headroom).rev();
        let cells = rows.flat_map(|row| (0..board.width()).map(move |column| cell(column, row)));
        Picture::grid(Look::Blocks, board.width(), cells).captioned(&self.caption)
    }

    pub fn with_piece(&self, board: &Board, placed: Placed) -> Picture {
        let mut picture = self.picture(board);
        for index in placed.squares().into_iter().filter_map(|square| self.index(board, square)) {
            picture.cells[index] = Cell::new(placed.piece.to_string(), placed.piece as u8 + 1);
        }
        picture
    }

    /// A board, and its squares that move from one cell to another.
    pub fn frame(&self, board: &Board, moves: impl IntoIterator<Item = (Square, Square)>) -> Frame {
        let slide =
            |(from, to)| Some(Slide::new(self.index(board, from)?, self.index(board, to)?, false));
        let moves = moves.into_iter().filter(|(from, to)| from != to);
        Frame::new(self.picture(board), moves.filter_map(slide).collect())
    }

    fn index(&self, board: &Board, (column, row): Square) -> Option<usize> {
        Some((board.height() + self.headroom).checked_sub(row + 1)? * board.width() + column)
    }
}
