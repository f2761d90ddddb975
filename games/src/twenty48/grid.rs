//! A board of any size: a word for each row, and a byte for each cell.

use std::hint::select_unpredictable;

use super::Direction;
use super::line::{BYTES, Ranks, bits, can_slide, slide_line, slide_lines};
use crate::Slide;

const LONGEST_LINE: usize = 8;

/// Evaluates `$body` with the board's size as the constant `$N`, so that its loops unroll.
macro_rules! with_size {
    ($size:expr, $N:ident => $body:expr) => {
        with_size!($size, $N => $body; 2 3 4 5 6 7 8)
    };
    ($size:expr, $N:ident => $body:expr; $($each:literal)+) => {
        match $size {
            $($each => {
                const $N: usize = $each;
                $body
            })+
            size => unreachable!("no board has {size} rows"),
        }
    };
}
pub(super) use with_size;

/// A tile's value from its rank.
pub fn value(rank: u8) -> u64 {
    if rank == 0 { 0 } else { 1 << rank }
}

/// The columns of a board from its rows, or the other way round.
#[inline(always)]
pub fn transposed<const N: usize>(rows: [u64; N]) -> [u64; N] {
    let mut all: [u64; LONGEST_LINE] = std::array::from_fn(|row| *rows.get(row).unwrap_or(&0));
    let mut swap_blocks = |side: usize, mask: u64| {
        for row in 0..LONGEST_LINE {
            if row & side == 0 && side < N {
                let difference = (all[row] >> (8 * side) ^ all[row + side]) & mask;
                all[row] ^= difference << (8 * side);
                all[row + side] ^= difference;
            }
        }
    };
    swap_blocks(1, 0x00ff_00ff_00ff_00ff);
    swap_blocks(2, 0x0000_ffff_0000_ffff);
    swap_blocks(4, 0x0000_0000_ffff_ffff);
    std::array::from_fn(|row| all[row])
}

#[inline(always)]
pub fn reversed<const N: usize>(lines: [u64; N]) -> [u64; N] {
    std::array::from_fn(|line| lines[N - 1 - line])
}

/// One bit for each empty cell, row by row.
#[inline(always)]
pub fn empty_cells<const N: usize>(rows: [u64; N]) -> u64 {
    let of_row = |row: u64| (row.empty() & BYTES).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    rows.iter().rev().fold(0, |cells, &row| cells << N | of_row(row) & ((1 << N) - 1))
}

/// Whether each of [`Direction::ALL`] changes the board.
#[inline(always)]
pub fn legal<const N: usize>(rows: [u64; N]) -> [bool; 4] {
    let ([up, down], [left, right]) = (can_slide(rows), can_slide(transposed(rows)));
    [up, right, down, left].map(|lines| lines != 0)
}

/// Makes a move and returns its points. It has no branches, since the direction is unpredictable.
#[inline(always)]
pub fn slide<const N: usize>(rows: &mut [u64; N], direction: Direction) -> u64 {
    let choose = |is_chosen: bool, chosen: [u64; N], other: [u64; N]| {
        std::array::from_fn(|line| select_unpredictable(is_chosen, chosen[line], other[line]))
    };
    let turn = |lines| choose(!direction.is_vertical(), transposed(lines), lines);
    let flip = |lines| choose(direction.is_backward(), reversed(lines), lines);
    let mut merges = 0;
    let slid = slide_lines(flip(turn(*rows)), |place, mask| merges |= (mask & BYTES) << place);
    *rows = turn(flip(slid));
    bits(merges).map(|bit| 1 << (slid[bit % 8 % N] >> (bit & !7) & 63)).sum()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    size: u8,
    rows: [u64; LONGEST_LINE],
}

impl Grid {
    /// A board with these ranks, row by row. Any further cells are empty.
    pub fn new(size: u8, ranks: impl IntoIterator<Item = u8>) -> Self {
        let mut grid = Self { size, rows: [0; _] };
        ranks.into_iter().enumerate().for_each(|(cell, rank)| grid.put(cell, rank));
        grid
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size.into()
    }

    /// The rows of a board whose size is `N`.
    #[inline(always)]
    pub fn rows<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|row| self.rows[row])
    }

    #[inline(always)]
    pub fn rows_mut<const N: usize>(&mut self) -> &mut [u64; N] {
        self.rows.first_chunk_mut().expect("a line has at most 8 cells")
    }

    pub fn ranks(self) -> impl DoubleEndedIterator<Item = u8> {
        let size = self.size();
        self.rows
            .into_iter()
            .take(size)
            .flat_map(move |row| row.to_le_bytes().into_iter().take(size))
    }

    /// Puts a tile in an empty cell.
    #[inline]
    pub fn put(&mut self, cell: usize, rank: u8) {
        with_size!(self.size, N => put(self.rows_mut::<N>(), cell, rank));
    }

    pub fn empty_cells(&self) -> u64 {
        with_size!(self.size, N => empty_cells(self.rows::<N>()))
    }

    pub fn legal(&self) -> [bool; 4] {
        with_size!(self.size, N => legal(self.rows::<N>()))
    }

    pub fn slide(&mut self, direction: Direction) -> u64 {
        with_size!(self.size, N => slide(self.rows_mut::<N>(), direction))
    }

    /// Where each tile goes in a move, line by line.
    pub fn tile_paths(self, direction: Direction, mut moved: impl FnMut(Slide)) {
        let (size, ranks) = (self.size(), self.ranks().collect::<Vec<_>>());
        for line in 0..size {
            let cell = |place: usize| {
                let place = if direction.is_backward() { size - 1 - place } else { place };
                if direction.is_vertical() { place * size + line } else { line * size + place }
            };
            let mut tiles: Vec<_> = (0..size).map(|place| ranks[cell(place)]).collect();
            slide_line(&mut tiles, |slide| {
                moved(Slide::new(cell(slide.from), cell(slide.to), slide.merged));
            });
        }
    }
}

/// Puts a tile in an empty cell.
#[inline(always)]
pub fn put<const N: usize>(rows: &mut [u64; N], cell: usize, rank: u8) {
    // An index would keep the rows from staying in registers.
    for (index, row) in rows.iter_mut().enumerate() {
        *row |= select_unpredictable(index == cell / N, u64::from(rank) << (8 * (cell % N)), 0);
    }
}
