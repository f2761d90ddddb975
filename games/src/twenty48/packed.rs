//! The 4×4 bitboard: four bits for each cell, and tables indexed by a row.
//!
//! A smaller board is played in its top left corner, so its cells too are numbered four to a row.
//! Stored boards have no rank above 14, so that any merge still fits in four bits.

use std::sync::LazyLock;

use multiversion::multiversion;

use super::grid::Grid;
use super::line::{BYTES, slide_line};
use super::{Direction, Spawn};
use crate::Rng;

/// The lowest bit of every cell.
const CELLS: u64 = 0x1111_1111_1111_1111;
const HIGHEST_RANK: u8 = 15;

/// A table with an entry for every row.
pub type RowTable<T> = Box<[T; 1 << 16]>;

pub fn row_table<T>(entry: impl Fn([u8; 4]) -> T) -> RowTable<T> {
    let ranks = |row: u16| [0, 4, 8, 12].map(|shift| (row >> shift) as u8 & 15);
    let entries: Box<[T]> = (0..=u16::MAX).map(|row| entry(ranks(row))).collect();
    entries.try_into().unwrap_or_else(|_| unreachable!("there are 2^16 rows"))
}

/// A row after sliding toward its first cell and toward its last, and the points of either.
#[derive(Clone, Copy)]
pub struct Slid {
    rows: [u16; 2],
    points: u32,
}

impl Slid {
    /// The slid row on a board of size `N`.
    #[inline(always)]
    pub fn row<const N: usize>(&self, backward: bool) -> u16 {
        self.rows[usize::from(backward)] >> (4 * 4usize.saturating_sub(N) * usize::from(backward))
    }
}

pub static SLIDES: LazyLock<RowTable<Slid>> = LazyLock::new(|| {
    let pack = |row: u16, &rank: &u8| row << 4 | u16::from(rank & 15);
    row_table(|mut forward| {
        let mut backward = forward;
        backward.reverse();
        slide_line(&mut backward, |_| {});
        let points = slide_line(&mut forward, |_| {}) as u32;
        Slid { rows: [forward.iter().rev().fold(0, pack), backward.iter().fold(0, pack)], points }
    })
});

/// A grid's line of ranks below 16, with four bits for each cell in place of eight.
#[inline(always)]
pub fn nibbles<const N: usize>(line: u64) -> u64 {
    (0..N).fold(0, |all, place| all | line >> (4 * place) & 15 << (4 * place))
}

/// The lowest bit of every cell that is not zero.
#[inline]
fn nonzero(cells: u64) -> u64 {
    let halves = cells | cells >> 2;
    (halves | halves >> 1) & CELLS
}

/// The lowest bit of every cell in the first rows and columns.
const fn corner(rows: usize, columns: usize) -> u64 {
    let row = 0x1111 >> (4 * 4usize.saturating_sub(columns));
    row * (0x0001_0001_0001_0001 >> (16 * 4usize.saturating_sub(rows)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Packed<const N: usize = 4>(pub u64);

impl Packed {
    pub fn from_grid(grid: &Grid) -> Option<Self> {
        let fits = grid.size() == 4 && grid.ranks().all(|rank| rank < HIGHEST_RANK);
        fits.then(|| Self::clamped(grid))
    }

    /// A 4×4 grid, with any tile above 32768 taken for one of 32768.
    pub fn clamped(grid: &Grid) -> Self {
        let pack = |bits: u64, rank: u8| bits << 4 | u64::from(rank.min(HIGHEST_RANK));
        Self(grid.ranks().rev().fold(0, pack))
    }
}

impl<const N: usize> Packed<N> {
    /// The board with a grid's rows, if it is smaller than 4×4 and its tiles fit.
    #[inline]
    pub fn from_rows(rows: [u64; N]) -> Option<Self> {
        let fits = N < 4 && rows.iter().all(|row| (row + BYTES) & (0xf0 * BYTES) == 0);
        fits.then(|| Self(rows.iter().rev().fold(0, |all, &row| all << 16 | nibbles::<N>(row))))
    }

    pub fn grid(self) -> Grid {
        let rank = |cell| (self.0 >> (16 * (cell / N) + 4 * (cell % N))) as u8 & 15;
        Grid::new(N as u8, (0..N * N).map(rank))
    }

    #[inline]
    pub fn rows(self) -> [u16; 4] {
        [0, 16, 32, 48].map(|shift| (self.0 >> shift) as u16)
    }

    /// Whether a tile has reached 32768, so that the board must become a grid.
    #[inline]
    pub fn is_outgrown(self) -> bool {
        nonzero(!self.0) != CELLS
    }

    #[inline]
    pub fn with(self, cell: u8, rank: u8) -> Self {
        Self(self.0 | u64::from(rank) << (4 * cell))
    }

    #[inline]
    pub fn empty_cells(self) -> u64 {
        let bits = nonzero(self.0) ^ corner(N, N);
        let bits = (bits | bits >> 3) & 0x0303_0303_0303_0303;
        let bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
        bits.wrapping_mul(0x0001_0010_0100_1000) >> 48
    }

    #[inline]
    pub fn transposed(self) -> Self {
        let swap = |bits: u64, mask: u64, shift: u32| {
            let difference = (bits ^ bits >> shift) & mask;
            bits ^ difference ^ difference << shift
        };
        Self(swap(swap(self.0, 0x0000_f0f0_0000_f0f0, 12), 0x0000_0000_ff00_ff00, 24))
    }

    /// Whether each of [`Direction::ALL`] changes the board.
    #[inline(always)]
    pub fn legal(self) -> [bool; 4] {
        let filled = nonzero(self.0);
        let along = |step: u32, pairs: u64| {
            let (near, far) = (filled, filled >> step);
            let equal = near & !nonzero(self.0 ^ self.0 >> step);
            [(equal | far & !near) & pairs != 0, (equal | near & !far) & pairs != 0]
        };
        let ([left, right], [up, down]) = (along(4, corner(N, N - 1)), along(16, corner(N - 1, N)));
        [up, right, down, left]
    }

    #[inline]
    pub fn can_move(self) -> bool {
        (self.0 != 0 && nonzero(self.0) != corner(N, N)) || self.legal().contains(&true)
    }

    /// Makes a move and returns its points.
    #[inline(always)]
    pub fn slide(&mut self, direction: Direction) -> u64 {
        let (vertical, backward) = (direction.is_vertical(), direction.is_backward());
        let turn =
            |board: Self| std::hint::select_unpredictable(vertical, board.transposed(), board);
        let (table, mut bits, mut points) = (&**SLIDES, 0, 0);
        for (index, row) in turn(*self).rows().into_iter().take(N).enumerate() {
            let slid = &table[usize::from(row)];
            bits |= u64::from(slid.row::<N>(backward)) << (16 * index);
            points += slid.points;
        }
        *self = turn(Self(bits));
        points.into()
    }
}

/// Plays at random until the game ends or the board is outgrown, and returns the points.
#[multiversion(targets("x86_64+bmi1+bmi2+popcnt"))]
pub fn playout<const N: usize>(start: &mut Packed<N>, spawns: &mut u8, rng: &mut Rng) -> u64 {
    let (mut board, mut points) = (*start, 0);
    while !board.is_outgrown() {
        for _ in 0..std::mem::take(spawns) {
            let Spawn { cell, rank } = Spawn::drawn(rng.word(), board.empty_cells());
            board = board.with(cell, rank);
        }
        let Some(direction) = Direction::drawn(board.legal(), rng) else { break };
        points += board.slide(direction);
        *spawns = 1;
    }
    *start = board;
    points
}
