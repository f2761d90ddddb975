//! Fast evaluation of all the placements of a piece, which is where a tournament spends its time.
//!
//! Most placements clear nothing, and change the features only in their own columns and the two
//! beside them. So the board is measured once, and each such placement adds its difference. The few
//! others are played out and measured whole.

use multiversion::multiversion;

use super::board::{Board, below, count, height_of};
use super::features::{FeatureWeights, WALL_HEIGHT, WEIGHTS, patterns, step, value, well_sum};
use super::piece::{Piece, Placement, Shape};
use super::well::{Gravity, WIDEST_WELL};

/// A column's slot is its number plus this. Slots on both sides of the board hold walls.
const MARGIN: usize = 2;
/// Enough that the compiler can see every index near a piece to be in bounds.
const SLOTS: usize = WIDEST_WELL + 8;

/// Appends the value of each of `placements` to `out`.
#[inline]
pub(super) fn append_values(
    evaluator: usize,
    gravity: Gravity,
    board: &Board,
    piece: Piece,
    placements: &[Placement],
    out: &mut Vec<f64>,
) {
    let start = out.len();
    out.resize(start + placements.len(), 0.0);
    evaluate_placements(evaluator, gravity, board, piece, placements, &mut out[start..]);
}

/// Writes the value of each of `placements` into `values`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt", "x86_64+popcnt"))]
pub(super) fn evaluate_placements(
    evaluator: usize,
    gravity: Gravity,
    board: &Board,
    piece: Piece,
    placements: &[Placement],
    values: &mut [f64],
) {
    let weights = &WEIGHTS[evaluator];
    if weights.extended() {
        evaluate_with::<true>(weights, gravity, board, piece, placements, values);
    } else {
        evaluate_with::<false>(weights, gravity, board, piece, placements, values);
    }
}

#[inline(always)]
fn evaluate_with<const EXTENDED: bool>(
    weights: &FeatureWeights,
    gravity: Gravity,
    board: &Board,
    piece: Piece,
    placements: &[Placement],
    values: &mut [f64],
) {
    let (surface, shapes) = (Surface::<EXTENDED>::new(weights, board), piece.shapes());
    for (&placement, out) in placements.iter().zip(values) {
        let shape = &shapes[placement.rotation()];
        let slot = placement.column() % WIDEST_WELL + MARGIN;
        let sum = match shape.width {
            1 => surface.with::<1>(weights, shape, slot),
            2 => surface.with::<2>(weights, shape, slot),
            3 => surface.with::<3>(weights, shape, slot),
            _ => surface.with::<4>(weights, shape, slot),
        };
        *out = match sum {
            Some(sum) => value(sum),
            None => weights.placement::<EXTENDED>(gravity, *board, board.dropped(piece, placement)),
        };
    }
}

/// What placements need to know about a board, by slot. A field named `before` sums up the slots
/// to the left of its index, and one named `from` the rest.
struct Surface<const EXTENDED: bool> {
    rows: i32,
    /// The board's weighted sum, without the rows with holes and the patterns.
    sum: i32,
    hole_rows: u64,
    columns: [u64; SLOTS],
    heights: [i32; SLOTS],
    /// The rows in which a neighbouring column has a hole.
    beside_holes: [u64; SLOTS],
    /// The weighted row transitions and uncovered wells. A slot's transitions are those with its
    /// left neighbour.
    outline_before: [i32; SLOTS],
    uncovered_wells: [i32; SLOTS],
    full_before: [u64; SLOTS],
    full_from: [u64; SLOTS],
    /// A slot's step is the one from its left neighbour.
    steps_before: [u64; SLOTS],
    steps_from: [u64; SLOTS],
}

impl<const EXTENDED: bool> Surface<EXTENDED> {
    #[inline(always)]
    fn new(weights: &FeatureWeights, board: &Board) -> Self {
        let rows = board.height() as i32;
        let mut surface = Self {
            rows,
            sum: weights.board::<EXTENDED>(board),
            hole_rows: 0,
            columns: [below(rows); SLOTS],
            heights: [WALL_HEIGHT; SLOTS],
            beside_holes: [0; SLOTS],
            outline_before: [0; SLOTS],
            uncovered_wells: [0; SLOTS],
            full_before: [u64::MAX; SLOTS],
            full_from: [u64::MAX; SLOTS],
            steps_before: [0; SLOTS],
            steps_from: [0; SLOTS],
        };
        let right_wall = MARGIN + board.width().min(WIDEST_WELL);
        for (slot, &column) in (MARGIN..right_wall).zip(board.columns()) {
            surface.columns[slot] = column;
            surface.heights[slot] = height_of(column);
        }
        let (columns, heights) = (&surface.columns, &surface.heights);
        for slot in MARGIN..right_wall + 1 {
            let (left, column) = (columns[slot - 1], columns[slot]);
            let flanked = left & columns[slot + 1];
            let holes = below(height_of(column)) & !column;
            surface.beside_holes[slot - 1] |= holes;
            surface.beside_holes[slot + 1] = holes;
            surface.full_before[slot + 1] = surface.full_before[slot] & column;
            surface.uncovered_wells[slot] = weights.well * well_sum(flanked >> heights[slot]);
            surface.outline_before[slot + 1] = surface.outline_before[slot]
                + weights.row_transition * count(left ^ column)
                + surface.uncovered_wells[slot];
            if EXTENDED {
                surface.hole_rows |= holes;
                surface.steps_before[slot + 1] =
                    surface.steps_before[slot] | step(heights[slot - 1], heights[slot]);
            }
        }
        for slot in (MARGIN..right_wall).rev() {
            surface.full_from[slot] = surface.full_from[slot + 1] & columns[slot];
            if EXTENDED {
                surface.steps_from[slot] =
                    surface.steps_from[slot + 1] | step(heights[slot - 1], heights[slot]);
            }
        }
        surface.sum -= weights.row_with_holes * count(surface.hole_rows)
            + weights.pattern * patterns(surface.steps_before[right_wall]);
        surface
    }

    /// The weighted sum for a shape of `WIDTH` columns dropped at `slot`. `None` if it sticks out,
    /// fills a row, touches a hole's side or meets a well deeper than eight rows.
    #[inline(always)]
    fn with<const WIDTH: usize>(
        &self,
        weights: &FeatureWeights,
        shape: &Shape,
        slot: usize,
    ) -> Option<i32> {
        let mut row = 0;
        for dx in 0..WIDTH {
            row = row.max(self.heights[slot + dx] - shape.bottoms[dx]);
        }

        let (mut full, mut touched) = (self.full_before[slot] & self.full_from[slot + WIDTH], 0);
        for dx in 0..WIDTH {
            full &= self.columns[slot + dx] | shape.columns[dx] << row;
            touched |= self.beside_holes[slot + dx] & shape.columns[dx] << row;
        }
        if full | touched != 0 || row + shape.height as i32 > self.rows {
            return None;
        }

        // The piece's columns with the piece in them, between two more on each side.
        let (mut columns, mut heights) = ([0; 8], [0; 8]);
        for near in 0..WIDTH + 4 {
            columns[near] = self.columns[slot + near - 2];
            heights[near] = self.heights[slot + near - 2];
        }
        for dx in 0..WIDTH {
            columns[dx + 2] |= shape.columns[dx] << row;
            heights[dx + 2] = row + shape.tops[dx];
        }
        let (mut row_transitions, mut wells, mut well_cells) = (0, 0, 0);
        let mut add_well = |cells: u64| {
            wells += well_sum(cells & 255);
            well_cells |= cells;
        };
        for near in 1..WIDTH + 3 {
            add_well((columns[near - 1] & columns[near + 1]) >> heights[near]);
        }
        for near in 2..WIDTH + 3 {
            row_transitions += count(columns[near - 1] ^ columns[near]);
        }
        let (mut holes, mut roofs, mut hole_depth, mut hole_rows) = (0, 0, 0, self.hole_rows);
        for dx in 0..WIDTH {
            let (old_height, column) = (self.heights[slot + dx], columns[dx + 2]);
            let gap = row + shape.bottoms[dx] - old_height;
            holes += gap;
            roofs += i32::from(gap > 0);
            add_well((columns[dx + 1] & columns[dx + 3]) >> old_height & below(gap));
            if EXTENDED {
                let has_holes = column & (column + 1) != 0;
                hole_depth += i32::from(has_holes) * (shape.tops[dx] - shape.bottoms[dx]);
                hole_rows |= below(gap) << old_height;
            }
        }
        let old_outline = self.outline_before[slot + WIDTH + 1] - self.outline_before[slot]
            + self.uncovered_wells[slot - 1];
        let mut sum = self.sum - old_outline
            + weights.landing(row, shape.height)
            + weights.row_transition * row_transitions
            + weights.column_transition * 2 * roofs
            + weights.hole * holes
            + weights.well * wells;
        if EXTENDED {
            let mut steps = self.steps_before[slot] | self.steps_from[slot + WIDTH + 1];
            for near in 2..WIDTH + 3 {
                steps |= step(heights[near - 1], heights[near]);
            }
            sum += weights.hole_depth * hole_depth
                + weights.row_with_holes * count(hole_rows)
                + weights.pattern * patterns(steps);
        }
        (well_cells <= 255).then_some(sum)
    }
}
