//! Rotatris's field: square shells round a core, which clear and collapse inward.
//!
//! The order in which squares collapse depends only on their cells, so it is sorted once per game.

use std::cmp::{Ordering, Reverse};

use super::board::{Board, Square, below, count};
use super::canvas::Canvas;
use super::piece::{Piece, Placed, Placement};
use crate::Frame;

/// One step of what follows a Rotatris piece's landing. Cells are (column, row) in the turned field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShellEvent {
    /// This complete shell is emptied. The innermost, next to the core, is 1.
    Clear(usize),
    /// A square moves one shell inward.
    Move {
        /// The cell that it leaves.
        from: (usize, usize),
        /// The empty cell that it enters.
        to: (usize, usize),
    },
}

/// The geometry of a field of one size.
#[derive(Clone, Debug)]
pub(super) struct Shells {
    size: usize,
    /// The cells of each shell, the core first.
    cells: Vec<Board>,
    /// Every cell outside the core and its target, in the order of a collapse.
    falls: Vec<(Square, Square)>,
}

impl Shells {
    pub fn new(size: usize) -> Self {
        let cells = vec![Board::empty(size, size); size / 2];
        let mut shells = Self { size, cells, falls: Vec::new() };
        let inward = |at: usize| if at < size / 2 { at + 1 } else { at - 1 };
        let mut falls = Vec::new();
        for (column, row) in (0..size).flat_map(|column| (0..size).map(move |row| (column, row))) {
            let shell = shells.shell_of((column, row));
            shells.cells[shell].fill((column, row));
            let (group, target) = match shells.distance(row).cmp(&shells.distance(column)) {
                _ if shell == 0 => continue,
                Ordering::Equal => (1, (inward(column), inward(row))),
                Ordering::Greater => (2, (column, inward(row))),
                Ordering::Less => (3, (inward(column), row)),
            };
            falls.push(((group, shell, Reverse(row), column), ((column, row), target)));
        }
        falls.sort_unstable();
        shells.falls = falls.into_iter().map(|(_, fall)| fall).collect();
        shells
    }

    pub fn core(&self) -> Board {
        self.cells[0]
    }

    /// How many columns or rows lie between this one and the middle two.
    fn distance(&self, at: usize) -> usize {
        (2 * at).abs_diff(self.size - 1) / 2
    }

    fn shell_of(&self, (column, row): Square) -> usize {
        self.distance(column).max(self.distance(row))
    }

    pub fn is_complete(&self, board: &Board, shell: usize) -> bool {
        let mut columns = self.cells[shell].columns().iter().zip(board.columns());
        columns.all(|(cells, column)| cells & !column == 0)
    }

    /// The complete shells outside the core, as bits.
    pub fn complete(&self, board: &Board) -> u32 {
        let complete = (1..self.cells.len()).filter(|&shell| self.is_complete(board, shell));
        complete.fold(0, |bits, shell| bits | 1 << shell)
    }

    /// Locks a piece, then clears and collapses until no shell is complete. Calls `event` with each
    /// step and the board before it. Returns the points, or `None` if the piece sticks out.
    pub fn settle(
        &self,
        board: &mut Board,
        placed: Placed,
        mut event: impl FnMut(&Board, ShellEvent),
    ) -> Option<u64> {
        if placed.top() > self.size {
            return None;
        }
        board.lock(placed);
        let mut points = 0;
        loop {
            let complete = self.complete(board);
            if complete == 0 {
                return Some(points);
            }
            let emptied = (1..self.cells.len()).rev().filter(|shell| complete >> shell & 1 == 1);
            for shell in emptied.clone() {
                event(board, ShellEvent::Clear(shell));
                self.cells[shell].squares().for_each(|square| board.vacate(square));
                points += 8 * shell as u64 + 4;
            }
            for shell in emptied {
                self.collapse(board, shell, &mut event);
            }
        }
    }

    fn collapse(&self, board: &mut Board, into: usize, event: &mut impl FnMut(&Board, ShellEvent)) {
        let before = *board;
        for &(from, to) in &self.falls {
            let listed = before.is_filled(from.0, from.1) && self.shell_of(from) > into;
            if listed && !board.is_filled(to.0, to.1) {
                event(board, ShellEvent::Move { from, to });
                board.vacate(from);
                board.fill(to);
            }
        }
    }

    /// The locked piece in the turned field, then a frame for each event.
    pub fn frames(
        &self,
        canvas: &Canvas,
        board: &Board,
        piece: Piece,
        at: Placement,
    ) -> Vec<Frame> {
        let placed = board.dropped(piece, at);
        let mut frames = vec![Frame::new(canvas.with_piece(board, placed), Vec::new())];
        self.settle(&mut board.clone(), placed, |before, event| {
            frames.push(match event {
                ShellEvent::Clear(_) => canvas.frame(before, []),
                ShellEvent::Move { from, to } => canvas.frame(before, [(from, to)]),
            });
        });
        frames
    }

    /// The sum of the shell numbers of all squares.
    #[inline(always)]
    pub fn mass(&self, board: &Board) -> i32 {
        // A square of shell k lies outside k of the nested boxes round the core.
        let half = self.size / 2;
        let squares: i32 = board.columns().iter().map(|&column| count(column)).sum();
        let mut mass = 0;
        for reach in 1..half {
            let rows = below(2 * reach as i32) << (half - reach);
            mass += squares;
            for column in &board.columns()[half - reach..half + reach] {
                mass -= count(column & rows);
            }
        }
        mass
    }
}

/// Whether a piece would fall past everything, since the field has no floor to stop it.
pub(super) fn misses(board: &Board, piece: Piece, placement: Placement) -> bool {
    let squares = piece.shapes()[placement.rotation()].squares;
    squares.iter().all(|&(dx, dy)| board.column_height(placement.column() + dx) < dy.max(1))
}
