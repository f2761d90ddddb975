//! A symmetric matrix that stores only its lower half, and is inverted in place.
//!
//! Among 5,000 agents a whole matrix takes 200 MB, and inverting one takes several more. Here the
//! columns are cut into strips, so that nearly all the work is matrix products, which nalgebra does
//! many times faster than it factorises.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

const STRIP: usize = 128;

pub struct Symmetric {
    size: usize,
    /// Each holds its columns from the first row that meets the diagonal in it.
    strips: Vec<DMatrix<f64>>,
}

impl Symmetric {
    pub fn zeros(size: usize) -> Self {
        let strips =
            strips(size).map(|columns| DMatrix::zeros(size - columns.start, columns.len()));
        Self { size, strips: strips.collect() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The ranges of columns that are quickest to take [together](Self::columns).
    pub fn strips(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        strips(self.size)
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> f64 {
        let (strip, place) = locate(a, b);
        self.strips[strip][place]
    }

    /// Adds to an entry, and so to its mirror image.
    pub fn add(&mut self, a: usize, b: usize, value: f64) {
        let (strip, place) = locate(a, b);
        self.strips[strip][place] += value;
    }

    pub fn add_to_all(&mut self, value: f64) {
        self.strips.iter_mut().for_each(|strip| strip.add_scalar_mut(value));
    }

    /// The variance of the difference between two agents, if this is a covariance matrix.
    #[inline]
    pub fn contrast(&self, a: usize, b: usize) -> f64 {
        self.get(a, a) + self.get(b, b) - 2.0 * self.get(a, b)
    }

    pub fn columns(&self, columns: Range<usize>) -> DMatrix<f64> {
        DMatrix::from_fn(self.size, columns.len(), |row, column| {
            self.get(row, columns.start + column)
        })
    }

    /// Inverts a positive definite matrix. Sweeping each strip in turn leaves minus the inverse.
    pub fn invert(&mut self) {
        self.strips().for_each(|columns| self.sweep(columns));
        self.strips.iter_mut().for_each(DMatrix::neg_mut);
    }

    fn sweep(&mut self, swept: Range<usize>) {
        let old = self.columns(swept.clone());
        let pivot = invert_by_halves(old.rows_range(swept.clone()));
        let mut new = &old * &pivot;
        new.rows_range_mut(swept.clone()).copy_from(&-pivot);
        self.strips.par_iter_mut().enumerate().for_each(|(number, strip)| {
            let start = number * STRIP;
            if start == swept.start {
                return strip.copy_from(&new.rows_range(start..));
            }
            let width = strip.ncols();
            strip.gemm(-1.0, &new.rows_range(start..), &old.rows(start, width).transpose(), 1.0);
            if start < swept.start {
                let mirrored = new.rows(start, width).transpose();
                strip.rows_mut(swept.start - start, swept.len()).copy_from(&mirrored);
            }
        });
    }
}

fn strips(size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..size).step_by(STRIP).map(move |start| start..size.min(start + STRIP))
}

/// An entry's strip, and its row and column there.
#[inline]
fn locate(a: usize, b: usize) -> (usize, (usize, usize)) {
    let strip = a.min(b) / STRIP;
    (strip, (a.max(b) - strip * STRIP, a.min(b) % STRIP))
}

fn invert_by_halves(matrix: DMatrixView<f64>) -> DMatrix<f64> {
    let size = matrix.nrows();
    if size == 1 {
        return matrix.map(f64::recip);
    }
    let head = 0..size / 2;
    let tail = size / 2..size;
    let top = invert_by_halves(matrix.view_range(head.clone(), head.clone()));
    let side = matrix.view_range(tail.clone(), head.clone());
    let carried = (side * &top).transpose();
    let rest = matrix.view_range(tail.clone(), tail.clone()) - side * &carried;
    let bottom = invert_by_halves(rest.as_view());
    let corner = -(&carried * &bottom);
    let below = corner.transpose();
    let mut inverse = DMatrix::zeros(size, size);
    inverse.view_range_mut(head.clone(), head.clone()).copy_from(&(top - carried * &below));
    inverse.view_range_mut(head.clone(), tail.clone()).copy_from(&corner);
    inverse.view_range_mut(tail.clone(), head).copy_from(&below);
    inverse.view_range_mut(tail.clone(), tail).copy_from(&bottom);
    inverse
}

#[test]
fn a_matrix_of_several_strips_times_its_inverse_is_the_identity() {
    let size = 2 * STRIP + 9;
    let mut rng = topseed_games::Rng::new(1);
    let mut matrix = Symmetric::zeros(size);
    for a in 0..size {
        matrix.add(a, a, size as f64 / 8.0);
        (0..a).for_each(|b| matrix.add(a, b, rng.fraction() - 0.5));
    }
    let before = matrix.columns(0..size);
    matrix.invert();
    assert!((before * matrix.columns(0..size)).is_identity(1e-12));
}
