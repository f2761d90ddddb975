//! Random playouts on 32 boards at once: one vector for each cell, one byte lane for each board.
//!
//! The kernel is compiled once for each instruction set and chosen at run time. The number of lanes
//! is the same on all of them, so every path gives the very same results. Everything is inlined,
//! since only inlined code is compiled for the chosen set.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32, u16x16};

use super::grid::{Grid, with_size};
use super::line::{Ranks, bits, can_slide, slide_lines};
use crate::Rng;

const LANES: usize = 32;
const STEPS_BETWEEN_REFILLS: usize = 3;

/// Whether the kernel can play these boards, and they keep enough lanes busy to beat playing one at a
/// time. Above 6×6, playouts end at their limit of moves, which it doesn't count.
pub fn suit(starts: &[Grid], count: u32) -> bool {
    let fits = |start: &Grid| start.size() <= 6 && start.ranks().all(|rank| rank < 32);
    starts.len() as u64 * u64::from(count) >= 6 && starts.iter().all(fits)
}

/// For each board that awaits its spawn, the points that `count` playouts add in all.
pub fn playouts(starts: &[Grid], count: u32, rng: &mut Rng) -> Vec<u64> {
    with_size!(starts[0].size(), N => {
        dispatch!(Level::new(), simd => playouts_with::<_, N>(simd, starts, count, rng))
    }; 2 3 4 5 6)
}

#[inline(always)]
fn playouts_with<S: Simd, const N: usize>(
    simd: S,
    starts: &[Grid],
    count: u32,
    rng: &mut Rng,
) -> Vec<u64> {
    let mut queue = (0..starts.len()).flat_map(|start| (0..count).map(move |_| start));
    let (mut lanes, mut points) = (Lanes::<S, N>::new(simd, rng), vec![0u64; starts.len()]);
    let (mut playing, mut busy, mut free) = ([0; LANES], 0u32, u32::MAX);
    let mut rounds = 0u32;
    loop {
        for lane in bits(free.into()) {
            let Some(start) = queue.next() else { break };
            lanes.load(lane % LANES, starts[start].rows());
            playing[lane % LANES] = start;
            busy |= 1 << lane;
        }
        if busy == 0 {
            break;
        }
        free = 0;
        while free == 0 {
            // A finished board stays as it is, and refilling a few lanes at once is cheaper.
            for _ in 0..STEPS_BETWEEN_REFILLS {
                free = lanes.step() & busy;
            }
            rounds = rounds.wrapping_add(1);
            if N > 4 && rounds.is_multiple_of(64) {
                lanes.carry_fours();
            }
        }
        busy ^= free;
        for lane in bits(free.into()) {
            points[playing[lane % LANES]] += lanes.earned(lane % LANES);
        }
    }
    let before = |start: &Grid| start.ranks().map(worth).sum::<u64>();
    points.iter().zip(starts).map(|(all, start)| all - before(start) * u64::from(count)).collect()
}

/// The points scored in building a tile from 2s. A board's score needs no counter: it is the sum
/// of these, less 4 for every 4 that was spawned.
#[inline(always)]
fn worth(rank: u8) -> u64 {
    const WORTH: [u64; 256] = {
        let (mut worth, mut rank) = ([0; 256], 1);
        // The boards that suit the kernel can't build anything near this rank.
        while rank < 48 {
            worth[rank] = (rank as u64 - 1) << rank;
            rank += 1;
        }
        worth
    };
    WORTH[usize::from(rank)]
}

/// A small fast counting generator (SFC) of 16 bits in each lane, seeded from the agent's stream.
#[derive(Clone, Copy)]
struct Dice<S: Simd>([u16x16<S>; 4]);

impl<S: Simd> Dice<S> {
    #[inline(always)]
    fn new(simd: S, rng: &mut Rng) -> Self {
        let mut state = [u16x16::splat(simd, 0); 4];
        for lane in 0..16 {
            let seed = rng.word();
            state
                .iter_mut()
                .zip([0, 16, 32, 48])
                .for_each(|(part, shift)| part[lane] = (seed >> shift) as u16);
        }
        Self(state)
    }

    #[inline(always)]
    fn roll(&mut self) -> u16x16<S> {
        let [a, b, c, counter] = self.0;
        let rolled = a + b + counter;
        self.0 = [b ^ (b >> 5), c + (c << 3), ((c << 6) | (c >> 10)) + rolled, counter + 1];
        rolled
    }
}

/// In each lane a number below `bound`, from 16 random bits. What is left of their randomness stays
/// in `random`.
#[inline(always)]
fn take_below<S: Simd>(random: &mut [u16x16<S>; 2], bound: u8x32<S>) -> u8x32<S> {
    let mut halves: [_; 2] = bound.simd.widen_u8x32(bound).into();
    for (half, random) in halves.iter_mut().zip(random) {
        let high_bits = ((*random >> 8) * *half + (((*random & 255) * *half) >> 8)) >> 8;
        (*half, *random) = (high_bits, *random * *half);
    }
    bound.simd.saturating_narrow_u16x16(halves[0], halves[1])
}

/// 255 where the mask is set, so that subtracting it counts.
#[inline(always)]
fn ones<S: Simd>(mask: mask8x32<S>) -> u8x32<S> {
    mask.to_vector().cast_unsigned()
}

impl<S: Simd> Ranks for u8x32<S> {
    #[inline(always)]
    fn empty(self) -> Self {
        ones(self.simd_eq(0))
    }

    #[inline(always)]
    fn same(self, other: Self) -> Self {
        ones(self.simd_eq(other))
    }

    #[inline(always)]
    fn doubled(self, mask: Self) -> Self {
        self - mask
    }
}

struct Lanes<S: Simd, const N: usize> {
    cells: [[u8x32<S>; N]; N],
    /// The 4s spawned. A random 4×4 game spawns about a dozen, so there a byte is ample.
    fours: u8x32<S>,
    /// Those that were taken out of `fours` before it could overflow.
    earlier_fours: [u64; LANES],
    dice: [Dice<S>; 2],
    zero: u8x32<S>,
}

impl<S: Simd, const N: usize> Lanes<S, N> {
    #[inline(always)]
    fn new(simd: S, rng: &mut Rng) -> Self {
        let (zero, dice) = (u8x32::splat(simd, 0), [Dice::new(simd, rng), Dice::new(simd, rng)]);
        Self { cells: [[zero; N]; N], fours: zero, earlier_fours: [0; LANES], dice, zero }
    }

    #[inline(always)]
    fn load(&mut self, lane: usize, rows: [u64; N]) {
        for (cells, row) in self.cells.iter_mut().zip(rows) {
            for (cell, rank) in cells.iter_mut().zip(row.to_le_bytes()) {
                cell[lane] = rank;
            }
        }
        (self.fours[lane], self.earlier_fours[lane]) = (0, 0);
    }

    #[inline(always)]
    fn carry_fours(&mut self) {
        for (lane, earlier) in self.earlier_fours.iter_mut().enumerate() {
            *earlier += u64::from(self.fours[lane]);
        }
        self.fours = self.zero;
    }

    #[inline(always)]
    fn earned(&self, lane: usize) -> u64 {
        let built: u64 = self.cells.as_flattened().iter().map(|cell| worth(cell[lane])).sum();
        built - 4 * (self.earlier_fours[lane] + u64::from(self.fours[lane]))
    }

    /// A spawn and a random move on every board. Returns a bit for each board that had no move.
    #[inline(always)]
    fn step(&mut self) -> u32 {
        let mut random = [self.dice[0].roll(), self.dice[1].roll()];
        self.spawn(&mut random);
        let stuck = self.face_left(&mut random);
        for row in &mut self.cells {
            *row = slide_lines(*row, |_, _| {});
        }
        stuck.to_bitmask() as u32
    }

    #[inline(always)]
    fn spawn(&mut self, random: &mut [u16x16<S>; 2]) {
        const ONE_IN_TEN: u16 = 6554;
        let mut empty = self.zero;
        for cell in self.cells.as_flattened() {
            empty -= ones(cell.simd_eq(0));
        }
        let [low, high] = [self.dice[0].roll(), self.dice[1].roll()];
        let (low, high) =
            (low.simd_lt(ONE_IN_TEN).to_vector(), high.simd_lt(ONE_IN_TEN).to_vector());
        let is_four =
            self.zero.simd.saturating_narrow_i16x16(low, high).cast_unsigned() & empty.min(1);
        let rank = is_four + 1;
        self.fours += is_four;
        let mut countdown = take_below(random, empty);
        for cell in self.cells.as_flattened_mut() {
            let open = ones(cell.simd_eq(0));
            *cell |= open & ones(countdown.simd_eq(0)) & rank;
            countdown += open;
        }
    }

    /// 1 for each board that can move left, right, up and down.
    #[inline(always)]
    fn legal(&self) -> [u8x32<S>; 4] {
        let mut ways = [self.zero; 4];
        for line in 0..N {
            let mut column = self.cells[line];
            for (cell, row) in column.iter_mut().zip(&self.cells) {
                *cell = row[line];
            }
            let ([left, right], [up, down]) = (can_slide(self.cells[line]), can_slide(column));
            ways = [ways[0] | left, ways[1] | right, ways[2] | up, ways[3] | down];
        }
        [ways[0].min(1), ways[1].min(1), ways[2].min(1), ways[3].min(1)]
    }

    /// Picks a legal move for each board, and turns the board so that the move is left. Random play
    /// is symmetric, so it is never turned back. Returns the boards with no move.
    #[inline(always)]
    fn face_left(&mut self, random: &mut [u16x16<S>; 2]) -> mask8x32<S> {
        let [left, right, up, down] = self.legal();
        let moves = left + right + up + down;
        let choice = take_below(random, moves);
        let vertical = choice.simd_ge(left + right);
        let mirrored = choice.simd_ge(left) ^ vertical ^ choice.simd_ge(left + right + up);
        for row in 0..N {
            for column in 0..N {
                if row < column {
                    self.swap([row, column], [column, row], vertical);
                }
            }
        }
        for row in 0..N {
            for column in 0..N / 2 {
                self.swap([row, column], [row, N - 1 - column], mirrored);
            }
        }
        moves.simd_eq(0)
    }

    #[inline(always)]
    fn swap(&mut self, a: [usize; 2], b: [usize; 2], lanes: mask8x32<S>) {
        let difference = (self.cells[a[0]][a[1]] ^ self.cells[b[0]][b[1]]) & ones(lanes);
        self.cells[a[0]][a[1]] ^= difference;
        self.cells[b[0]][b[1]] ^= difference;
    }
}

#[cfg(test)]
mod tests {
    use super::super::line::slide_line;
    use super::super::packed::Packed;
    use super::*;

    #[test]
    fn the_branchless_slide_agrees_with_the_rules_on_every_row() {
        for row in 0..=u16::MAX {
            let mut ranks = [0, 4, 8, 12].map(|shift| (row >> shift) as u8 & 15);
            let slid = dispatch!(Level::baseline(), simd => {
            slide_lines(ranks.map(|rank| u8x32::splat(simd, rank)), |_, _| {}).map(|cell| cell[0])
            });
            slide_line(&mut ranks, |_| {});
            assert_eq!(slid, ranks);
        }
    }

    #[test]
    fn the_vector_path_and_the_portable_one_give_the_same_results() {
        let starts = [0x1, 0x0012_0345_6789_abcd, 0xeeee_eeee_0000_0011]
            .map(|bits| Packed::<4>(bits).grid());
        for count in [1, 11, 300] {
            let chosen = playouts(&starts, count, &mut Rng::new(5));
            let portable = dispatch!(Level::baseline(), simd => playouts_with::<_, 4>(simd, &starts, count, &mut Rng::new(5)));
            assert_eq!(chosen, portable);
            assert!(chosen[2] >= u64::from(count) * 32768, "merges go on past four bits");
        }
    }
}
