//! The published evaluators of Tetris and Swiftris: weighted sums of nine features.
//!
//! Sums are whole numbers of 1/200, so that equal values compare equal on every platform.

use super::LOST;
use super::board::{Board, below, count, height_of, rows_of};
use super::piece::Placed;
use super::state::State;
use super::well::Gravity;
use crate::Evaluator;

pub(super) const EVALUATORS: &[Evaluator] = &[
    Evaluator::new("dellacherie", "Dellacherie's six features with hand-tuned weights"),
    Evaluator::new("bcts", "Thiery and Scherrer's eight features, tuned by cross entropy"),
    Evaluator::new("dt10", "Nine features, with weights learned on a 10x10 board"),
    Evaluator::new("dt20", "Nine features, with weights learned on a 10x20 board"),
];

/// The weights of each of [`EVALUATORS`].
pub(super) const WEIGHTS: [FeatureWeights; 4] = [
    FeatureWeights::hundredths([-100, 100, -100, -100, -400, -100, 0, 0, 0]),
    FeatureWeights::hundredths([-1263, 660, -922, -1977, -1308, -1049, -161, -2404, 0]),
    FeatureWeights::hundredths([-218, 242, -217, -331, 95, -222, -81, -965, 127]),
    FeatureWeights::hundredths([-268, 138, -241, -632, 203, -271, -43, -948, 89]),
];

/// A sum of weights as the value that searches see.
#[inline(always)]
pub(super) fn value(sum: i32) -> f64 {
    f64::from(sum) / 200.0
}

/// The value of a state by its board alone.
pub(super) fn evaluate(evaluator: usize, state: &State) -> f64 {
    if state.over { LOST } else { value(WEIGHTS[evaluator].board::<true>(&state.board)) }
}

/// What one more of each feature adds to a sum.
#[derive(Clone, Copy)]
pub(super) struct FeatureWeights {
    half_row_of_landing: i32,
    eroded_cell: i32,
    pub row_transition: i32,
    pub column_transition: i32,
    pub hole: i32,
    pub well: i32,
    pub hole_depth: i32,
    pub row_with_holes: i32,
    pub pattern: i32,
}

impl FeatureWeights {
    const fn hundredths(weights: [i32; 9]) -> Self {
        Self {
            half_row_of_landing: weights[0],
            eroded_cell: 2 * weights[1],
            row_transition: 2 * weights[2],
            column_transition: 2 * weights[3],
            hole: 2 * weights[4],
            well: 2 * weights[5],
            hole_depth: 2 * weights[6],
            row_with_holes: 2 * weights[7],
            pattern: 2 * weights[8],
        }
    }

    /// Whether the last three features count. If not, `EXTENDED` may be false, which skips them.
    pub fn extended(&self) -> bool {
        [self.hole_depth, self.row_with_holes, self.pattern] != [0; 3]
    }

    #[inline(always)]
    pub fn landing(&self, row: i32, height: usize) -> i32 {
        self.half_row_of_landing * (2 * row + height as i32 - 1)
    }

    /// The value of a placement, found by playing it.
    #[inline(always)]
    pub fn placement<const EXTENDED: bool>(
        &self,
        gravity: Gravity,
        mut board: Board,
        placed: Placed,
    ) -> f64 {
        let mut first_cleared = None;
        if !gravity.settle(&mut board, placed, |_, full| _ = first_cleared.get_or_insert(full)) {
            return LOST;
        }
        let (cleared, shape) = (first_cleared.unwrap_or(0) >> placed.row, placed.shape());
        let eroded: i32 = shape.columns.iter().map(|column| count(column & cleared)).sum();
        let landing = self.landing(placed.row as i32, shape.height);
        value(landing + self.eroded_cell * count(cleared) * eroded + self.board::<EXTENDED>(&board))
    }

    /// The weighted sum of the seven features of a board.
    #[inline(always)]
    pub fn board<const EXTENDED: bool>(&self, board: &Board) -> i32 {
        let (columns, wall) = (board.columns(), below(board.height() as i32));
        let (mut left, mut left_height) = (wall, WALL_HEIGHT);
        let (mut row_transitions, mut roofs, mut holes, mut wells) = (0, 0, 0, 0);
        let (mut hole_depth, mut hole_rows, mut steps) = (0, 0, 0);
        for (index, &column) in columns.iter().enumerate() {
            let flanked = left & columns.get(index + 1).unwrap_or(&wall);
            let height = height_of(column);
            let covered = below(height) & !column;
            row_transitions += count(left ^ column);
            roofs += count(covered & column >> 1);
            holes += count(covered);
            wells += well_sum(flanked >> height);
            for row in rows_of(flanked & covered) {
                wells += row as i32 + 1 - height_of(column & below(row as i32));
            }
            if EXTENDED {
                // Adding 1 clears the run of squares that stands on the floor.
                hole_depth += count(column & (column + 1));
                hole_rows |= covered;
                steps |= step(left_height, height);
            }
            (left, left_height) = (column, height);
        }
        self.row_transition * (row_transitions + count(left ^ wall))
            + self.column_transition * (columns.len() as i32 + 2 * roofs)
            + self.hole * holes
            + self.well * wells
            + self.hole_depth * hole_depth
            + self.row_with_holes * count(hole_rows)
            + self.pattern * patterns(steps)
    }
}

/// A height so far from every column's that the [`step`] between them is no pattern.
pub(super) const WALL_HEIGHT: i32 = 48;

/// The difference between neighbouring heights, as one bit. The lowest five are -2 to 2.
#[inline(always)]
pub(super) fn step(left: i32, right: i32) -> u64 {
    1u64.wrapping_shl((right - left + 2) as u32)
}

/// The pattern diversity of a union of [`step`]s.
#[inline(always)]
pub(super) fn patterns(steps: u64) -> i32 {
    count(steps & 0b11111)
}

/// The cumulative wells of one run of empty cells. Bit 0 is its lowest cell, and well cells are set.
#[inline(always)]
pub(super) fn well_sum(mut cells: u64) -> i32 {
    static OF_EIGHT_ROWS: [u8; 256] = {
        let (mut sums, mut cells) = ([0; 256], 1);
        while cells < 256 {
            sums[cells] = sums[cells >> 1] + cells.count_ones() as u8;
            cells += 1;
        }
        sums
    };
    let mut sum = i32::from(OF_EIGHT_ROWS[cells as usize & 255]);
    while cells > 255 {
        std::hint::cold_path();
        cells >>= 8;
        sum += 8 * count(cells) + i32::from(OF_EIGHT_ROWS[cells as usize & 255]);
    }
    sum
}
