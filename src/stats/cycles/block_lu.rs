//! LU factorisation with row pivoting, a strip of columns at a time.
//!
//! Nearly all the work is then matrix products, which nalgebra does many times faster than it
//! factorises a whole matrix.

use nalgebra::{DMatrix, DVector, Dyn, PermutationSequence};

const STRIP: usize = 48;

/// The factors of a square matrix.
pub struct BlockLu {
    /// Each strip, with the rows of U to its right.
    strips: Vec<(FactoredStrip, DMatrix<f64>)>,
}

/// Some columns, from the row where they meet the diagonal.
struct FactoredStrip {
    row_swaps: PermutationSequence<Dyn>,
    lower: DMatrix<f64>,
    upper: DMatrix<f64>,
}

impl BlockLu {
    pub fn new(mut rest: DMatrix<f64>) -> Self {
        let mut strips = Vec::new();
        while !rest.is_empty() {
            let width = rest.ncols().min(STRIP);
            let (row_swaps, lower, upper) = rest.columns(0, width).lu().unpack();
            let strip = FactoredStrip { row_swaps, lower, upper };
            let (right, below) = strip.eliminate(rest.remove_columns(0, width));
            strips.push((strip, right));
            rest = below;
        }
        Self { strips }
    }

    /// The vector that the matrix turns into `product`. None if the matrix is singular.
    pub fn solve(&self, product: &DVector<f64>) -> Option<DVector<f64>> {
        let mut rest = DMatrix::from_column_slice(product.len(), 1, product.as_slice());
        let mut parts = Vec::new();
        for (strip, _) in &self.strips {
            let (part, below) = strip.eliminate(rest);
            parts.push(part);
            rest = below;
        }
        let mut known = DVector::zeros(0);
        for ((strip, right), part) in self.strips.iter().zip(parts).rev() {
            let part = strip.upper.solve_upper_triangular(&(part - right * &known))?;
            known = DVector::from_vec([part.as_slice(), known.as_slice()].concat());
        }
        Some(known)
    }
}

impl FactoredStrip {
    /// Does the strip's row operations on other columns. Returns the pivot rows, and those below.
    fn eliminate(&self, mut columns: DMatrix<f64>) -> (DMatrix<f64>, DMatrix<f64>) {
        let width = self.lower.ncols();
        self.row_swaps.permute_rows(&mut columns);
        let mut pivots = columns.rows(0, width).into_owned();
        self.lower.rows(0, width).solve_lower_triangular_with_diag_mut(&mut pivots, 1.0);
        let mut below = columns.remove_rows(0, width);
        below.gemm(-1.0, &self.lower.rows_range(width..), &pivots, 1.0);
        (pivots, below)
    }
}

#[test]
fn a_system_of_several_strips_with_zeros_on_its_diagonal_is_solved() {
    let size = 2 * STRIP + 9;
    let mut rng = topseed_games::Rng::new(1);
    let mut matrix = DMatrix::from_fn(size, size, |_, _| rng.fraction() - 0.5);
    matrix.fill_diagonal(0.0);
    let answer = DVector::from_fn(size, |row, _| row as f64);
    let found = BlockLu::new(matrix.clone()).solve(&(matrix * &answer)).unwrap();
    assert!((found - answer).amax() < 1e-9);
}
