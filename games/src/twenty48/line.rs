//! Sliding a line of tiles: one line by the plain rules, or many side by side without a branch.

use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, Not};

use crate::Slide;

/// Slides a line toward its first cell and returns the points. `moved` is called for every tile,
/// with `merged` set for one that runs into another.
pub fn slide_line(line: &mut [u8], mut moved: impl FnMut(Slide)) -> u64 {
    // `open` is the rank of the last tile placed, for as long as another may merge into it.
    let (mut points, mut placed, mut open) = (0, 0, None);
    for from in 0..line.len() {
        let rank = std::mem::take(&mut line[from]);
        if rank == 0 {
            continue;
        }
        let merges = open == Some(rank);
        let to = placed - usize::from(merges);
        line[to] = rank + u8::from(merges);
        points += u64::from(merges) << rank << 1;
        (placed, open) = (to + 1, Some(rank).filter(|_| !merges));
        moved(Slide::new(from, to, merges));
    }
    points
}

/// The same cell of many lines, a byte for each. A mask is 255 in the bytes that it selects.
pub trait Ranks: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// The mask of the empty cells.
    fn empty(self) -> Self;

    /// The mask of the cells that are the same in both.
    fn same(self, other: Self) -> Self;

    /// With the tiles in the mask doubled.
    fn doubled(self, mask: Self) -> Self;

    /// `chosen` in this mask, and `other` elsewhere.
    #[inline(always)]
    fn choose(self, chosen: Self, other: Self) -> Self {
        chosen & self | other & !self
    }
}

/// The lowest bit of every byte.
pub const BYTES: u64 = 0x0101_0101_0101_0101;

/// Eight lines in a word. Ranks are below 128, so no sum carries into the next byte.
impl Ranks for u64 {
    #[inline(always)]
    fn empty(self) -> Self {
        (!(self + 127 * BYTES) >> 7 & BYTES) * 255
    }

    #[inline(always)]
    fn same(self, other: Self) -> Self {
        (self ^ other).empty()
    }

    #[inline(always)]
    fn doubled(self, mask: Self) -> Self {
        self + (mask & BYTES)
    }
}

/// Pushes many lines toward their first cell: closes the gaps from the end, and then merges from
/// the start. `merged` is given each place, and the mask of the lines in which a merge ends there.
#[inline(always)]
pub fn slide_lines<R: Ranks, const N: usize>(
    mut cells: [R; N],
    mut merged: impl FnMut(usize, R),
) -> [R; N] {
    for place in (0..N - 1).rev() {
        let gap = cells[place].empty();
        cells[place] = cells[place] | cells[place + 1] & gap;
        close_up(&mut cells, place + 1, gap);
    }
    for place in 0..N - 1 {
        let pair = cells[place].same(cells[place + 1]) & !cells[place].empty();
        cells[place] = cells[place].doubled(pair);
        close_up(&mut cells, place + 1, pair);
        merged(place, pair);
    }
    cells
}

/// Drops one cell from the lines in the mask, and moves up those behind it.
#[inline(always)]
fn close_up<R: Ranks, const N: usize>(cells: &mut [R; N], dropped: usize, mask: R) {
    for place in 0..N - 1 {
        if place >= dropped {
            cells[place] = mask.choose(cells[place + 1], cells[place]);
        }
    }
    cells[N - 1] = cells[N - 1] & !mask;
}

/// Two masks, which are non-zero for the lines that can slide toward their start, and toward their
/// end.
#[inline(always)]
pub fn can_slide<R: Ranks, const N: usize>(cells: [R; N]) -> [R; 2] {
    let none = cells[0] & !cells[0];
    let (mut toward, mut away) = (none, none);
    for place in 1..N {
        let (near, far) = (cells[place - 1], cells[place]);
        let merges = near.same(far);
        toward = toward | (near.empty() | merges) & far;
        away = away | (far.empty() | merges) & near;
    }
    [toward, away]
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize % 64);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The place of the set bit that has `skipped` set bits below it. A loop's end would be mispredicted.
#[inline(always)]
pub fn nth_bit(set: u64, mut skipped: u32) -> u8 {
    static IN_A_BYTE: [[u8; 8]; 256] = {
        let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
        while entry < 256 * 8 {
            let (byte, place) = (entry / 8, entry % 8);
            table[byte][(byte % (1 << place)).count_ones() as usize] = place as u8;
            entry += 1;
        }
        table
    };
    let mut passed = 0;
    for width in [32, 16, 8] {
        if width == 8 || set >> width != 0 {
            let below = (set >> passed & ((1 << width) - 1)).count_ones();
            passed += select_unpredictable(skipped >= below, width, 0);
            skipped -= select_unpredictable(skipped >= below, below, 0);
        }
    }
    passed + IN_A_BYTE[(set >> passed) as usize % 256][skipped as usize % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nth_bit_is_the_nth_of_the_listed_bits() {
        let mut rng = crate::Rng::new(1);
        for shift in (0..64).cycle().take(2000) {
            let set = rng.word() >> shift;
            for (skipped, place) in (0..).zip(bits(set)) {
                assert_eq!(usize::from(nth_bit(set, skipped)), place);
            }
        }
    }

    #[test]
    fn lines_side_by_side_slide_as_the_plain_rules_say() {
        for number in 0..4u32.pow(7) {
            let before: [u8; 7] = std::array::from_fn(|cell| (number >> (2 * cell)) as u8 & 3);
            let (mut plain, mut backward) = (before, before);
            backward.reverse();
            let reversed = backward;
            slide_line(&mut plain, |_| {});
            slide_line(&mut backward, |_| {});
            let lines = before.map(|rank| u64::from(rank) * BYTES);
            assert_eq!(slide_lines(lines, |_, _| {}), plain.map(|rank| u64::from(rank) * BYTES));
            assert_eq!(
                can_slide(lines).map(|way| way != 0),
                [plain != before, backward != reversed]
            );
        }
    }
}
