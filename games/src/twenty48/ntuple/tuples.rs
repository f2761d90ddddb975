//! The two networks: which cells make up each tuple, and where its weights are.
//!
//! Each tuple is looked up in all eight turns and mirror images of a board, which share its table.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u32x8, u64x4};

use super::super::packed::Packed;

pub const MOST_LOOKUPS: usize = 8 * Small::COUNT;

/// Where a board's weights are, in the first [`Tuples::LOOKUPS`] places.
pub type Indices = [u32; MOST_LOOKUPS];

/// A network's tuples, known when compiling, so that a board's indices are worked out as vectors.
pub trait Tuples {
    const COUNT: usize;
    /// The weights of one tuple.
    const TABLE: usize;
    const WEIGHTS: usize = Self::COUNT * Self::TABLE;
    const LOOKUPS: usize = 8 * Self::COUNT;
    const FITS_THE_CACHE: bool = Self::WEIGHTS < 1 << 20;

    /// The same index, in a form that shows the compiler that it is within the weights.
    #[inline(always)]
    fn within(index: u32) -> usize {
        index as usize % Self::WEIGHTS.next_power_of_two()
    }

    /// The ranks in a tuple's cells, side by side, from the top two rows or the middle two.
    fn ranks(top: u32, middle: u32, tuple: usize) -> u32;

    /// Where in a tuple's table the weight of these ranks is.
    #[inline(always)]
    fn place(ranks: u32) -> u32 {
        ranks
    }

    #[inline(always)]
    fn indices(simd: impl Simd, board: Packed) -> Indices {
        let (top, middle) = (rows_of_images(simd, board, 0), rows_of_images(simd, board, 1));
        let mut indices = [0; MOST_LOOKUPS];
        for tuple in 0..Self::COUNT {
            for (image, index) in indices[8 * tuple..][..8].iter_mut().enumerate() {
                let ranks = Self::ranks(top[image], middle[image], tuple);
                *index = (tuple * Self::TABLE) as u32 + Self::place(ranks);
            }
        }
        indices
    }
}

/// An outer and an inner row, and the squares in a corner, on an edge and in the middle (Szubert
/// and Jaśkowski, 2014).
pub struct Small;

impl Tuples for Small {
    const COUNT: usize = 5;
    const TABLE: usize = 1 << 16;

    #[inline(always)]
    fn ranks(top: u32, middle: u32, tuple: usize) -> u32 {
        let square = |cells: u32| cells & 0xff | cells >> 8 & 0xff00;
        match tuple {
            0 => top & 0xffff,
            1 => middle & 0xffff,
            2 => square(top),
            3 => square(top >> 4),
            _ => square(middle >> 4),
        }
    }
}

/// A row with two cells of the next, and a block of two by three, each outer and inner (Yeh and
/// others, 2016).
pub struct Large;

impl Tuples for Large {
    const COUNT: usize = 4;
    const TABLE: usize = 1 << 24;

    #[inline(always)]
    fn ranks(top: u32, middle: u32, tuple: usize) -> u32 {
        let block = |cells: u32| cells & 0xfff | cells >> 4 & 0xff_f000;
        match tuple {
            0 => top & 0xff_ffff,
            1 => middle & 0xff_ffff,
            2 => block(top),
            _ => block(middle),
        }
    }

    /// The low two bits of all six ranks come first, so that like boards share cache lines and pages.
    #[inline(always)]
    fn place(ranks: u32) -> u32 {
        let difference = (ranks ^ ranks >> 10) & 0xccc;
        ranks ^ difference ^ difference << 10
    }
}

/// Two rows, from the row `first` on, of each of a board's eight images.
#[inline(always)]
fn rows_of_images<S: Simd>(simd: S, board: Packed, first: usize) -> [u32; 8] {
    const LOW_CELLS: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    // A board's bytes are followed by the same with their two cells swapped. An XOR of a byte's
    // place then leaves the board as it is, or turns it by half, upside down, or left to right.
    const MIRRORS: [usize; 4] = [0, 15, 6, 9];
    let swapped = |cells: u64| (cells & LOW_CELLS) << 4 | cells >> 4 & LOW_CELLS;
    let turned = board.transposed().0;
    let boards = [board.0, swapped(board.0), turned, swapped(turned)].map(u64::to_le);
    let bytes: u8x32<S> = u64x4::from_slice(simd, &boards).bitcast();
    let places =
        u8x32::from_fn(simd, |byte| ((2 * first + byte % 4) ^ MIRRORS[byte / 4 % 4]) as u8);
    let rows: u32x8<S> = bytes.swizzle_dyn_within_blocks(places).bitcast();
    rows.to_array().map(u32::from_le)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each cell holds its own number.
    const NUMBERED: u64 = 0xfedc_ba98_7654_3210;

    fn cells<T: Tuples>() -> Vec<u32> {
        let ranks = |tuple| T::ranks(NUMBERED as u32, (NUMBERED >> 16) as u32, tuple);
        (0..T::COUNT).map(ranks).collect()
    }

    #[test]
    fn the_tuples_are_those_of_the_papers() {
        assert_eq!(cells::<Small>(), [0x3210, 0x7654, 0x5410, 0x6521, 0xa965]);
        assert_eq!(cells::<Large>(), [0x543210, 0x987654, 0x654210, 0xa98654]);
    }

    #[test]
    fn the_images_begin_with_each_edge_read_in_each_direction() {
        let rows = |first| fearless_simd::dispatch!(fearless_simd::Level::new(), simd => rows_of_images(simd, Packed(NUMBERED), first));
        assert_eq!(rows(1).map(|rows| rows as u16), rows(0).map(|rows| (rows >> 16) as u16));
        let edges = rows(0).map(|rows| rows as u16);
        assert_eq!(edges, [0x3210, 0xcdef, 0xfedc, 0x0123, 0xc840, 0x37bf, 0xfb73, 0x048c]);
    }

    /// Weights files hold the tables in this order.
    #[test]
    fn each_bit_of_the_ranks_keeps_its_own_bit_of_the_place() {
        let bits: Vec<_> = (0..24).map(|bit| Large::place(1 << bit).ilog2()).collect();
        assert_eq!(bits[..12], [0, 1, 12, 13, 4, 5, 16, 17, 8, 9, 20, 21]);
        assert_eq!(bits[12..], [2, 3, 14, 15, 6, 7, 18, 19, 10, 11, 22, 23]);
    }
}
