//! Valuing boards and moves by a table of weights.
//!
//! Cache misses dominate with a large table. So the indices of several boards are computed first,
//! and their loads then overlap.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Simd;

use super::super::Direction;
use super::super::packed::Packed;
use super::tuples::{Indices, MOST_LOOKUPS, Tuples};

/// A point, in the unit of the weights. They are whole numbers, so that sums are exact. A sum has
/// room for two million points, several times what these networks can learn to expect.
pub const POINT: i64 = 1 << 10;

/// A weight that is fixed, or one that threads are training.
pub trait Weight {
    fn get(&self) -> i32;
}

impl Weight for i32 {
    #[inline(always)]
    fn get(&self) -> i32 {
        *self
    }
}

impl Weight for AtomicI32 {
    #[inline(always)]
    fn get(&self) -> i32 {
        self.load(Relaxed)
    }
}

/// A move: its points, and the board that it leaves.
#[derive(Clone, Copy)]
pub struct Step {
    pub points: u64,
    pub board: Packed,
}

#[inline(always)]
pub fn sum<T: Tuples>(weights: &[impl Weight], indices: &Indices) -> i64 {
    let mut sum = 0i32;
    for tuple in 0..T::COUNT {
        let table = &weights[..T::WEIGHTS][tuple * T::TABLE..][..T::TABLE];
        for &index in &indices[8 * tuple..][..8] {
            sum = sum.wrapping_add(table[index as usize % T::TABLE].get());
        }
    }
    sum.into()
}

/// Writes the legal moves on a board at the start of `steps`, and counts them.
#[inline(always)]
pub fn legal_steps(before: Packed, steps: &mut [Step; 4]) -> usize {
    let mut legal = 0;
    for direction in Direction::ALL {
        let mut board = before;
        steps[legal] = Step { points: board.slide(direction), board };
        legal += usize::from(board != before);
    }
    legal
}

/// The best of one or more moves, and its points with those `to_come` after it.
#[inline(always)]
pub fn best_step(steps: &[Step], to_come: impl Fn(usize) -> i64) -> (Step, i64) {
    let mut best = 0;
    let mut highest = i64::MIN;
    for (index, step) in steps.iter().enumerate() {
        let value = step.points as i64 * POINT + to_come(index);
        best = std::hint::select_unpredictable(value > highest, index, best);
        highest = highest.max(value);
    }
    (steps[best], highest)
}

/// Adds the points to come after each of up to four boards, which await their spawns, to its value.
#[inline(always)]
pub fn add_points_to_come<T: Tuples>(
    simd: impl Simd,
    weights: &[i32],
    boards: &[Packed],
    values: &mut [f64],
) {
    let mut indices = [[0; MOST_LOOKUPS]; 4];
    for (indices, &board) in indices.iter_mut().zip(boards) {
        *indices = T::indices(simd, board);
    }
    for (value, indices) in values.iter_mut().zip(&indices) {
        *value += sum::<T>(weights, indices) as f64 / POINT as f64;
    }
}

/// The points to come after a board: the mean, over its spawns, of those of the best move.
#[inline(always)]
pub fn points_by_next_move<T: Tuples>(simd: impl Simd, weights: &[i32], board: Packed) -> f64 {
    let mut empty = board.empty_cells();
    let cells = f64::from(empty.count_ones());
    let (mut totals, mut steps) = ([0; 2], [Step { points: 0, board }; 4]);
    while empty != 0 {
        for (total, rank) in totals.iter_mut().zip([1, 2]) {
            let spawned = board.with(empty.trailing_zeros() as u8, rank);
            if let legal @ 1.. = legal_steps(spawned, &mut steps) {
                *total += best_step(
                    &steps[..legal],
                    #[inline(always)]
                    |step| sum::<T>(weights, &T::indices(simd, steps[step].board)),
                )
                .1;
            }
        }
        empty &= empty - 1;
    }
    (0.9 * totals[0] as f64 + 0.1 * totals[1] as f64) / (cells * POINT as f64)
}
