//! The inverse of the likelihood's curvature, which turns surprises in points into shifts of
//! strength.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::cells::Link;
use super::fit::information;

/// What a matrix of covariances says of the difference between two agents.
pub fn contrast(matrix: &DMatrix<f64>, a: usize, b: usize) -> f64 {
    matrix[(a, a)] + matrix[(b, b)] - 2.0 * matrix[(a, b)]
}

pub fn inverse_hessian(strengths: &DVector<f64>, links: &[Link]) -> DMatrix<f64> {
    let agents = strengths.len();
    let mut hessian = DMatrix::zeros(agents, agents);
    for link in links {
        let weight = information(link, strengths);
        hessian[(link.a, link.a)] += weight;
        hessian[(link.b, link.b)] += weight;
        hessian[(link.a, link.b)] -= weight;
        hessian[(link.b, link.a)] -= weight;
    }
    // A constant in every entry makes it invertible; one of the Hessian's own size loses no digits.
    let entries = (agents * agents) as f64;
    let constant = hessian.trace() / entries;
    hessian.add_scalar_mut(constant);
    let mut inverse = invert(hessian.as_view());
    inverse.add_scalar_mut(-1.0 / (constant * entries));
    inverse
}

/// Inverts a positive definite matrix by halves. That turns the work into matrix products, which
/// nalgebra does many times faster than it factorises.
fn invert(matrix: DMatrixView<f64>) -> DMatrix<f64> {
    let size = matrix.nrows();
    if size == 1 {
        return matrix.map(f64::recip);
    }
    let head = 0..size / 2;
    let tail = size / 2..size;
    let top = invert(matrix.view_range(head.clone(), head.clone()));
    let side = matrix.view_range(tail.clone(), head.clone());
    let carried = (side * &top).transpose();
    let bottom =
        invert((matrix.view_range(tail.clone(), tail.clone()) - side * &carried).as_view());
    let corner = -(&carried * &bottom);
    let below = corner.transpose();
    let mut inverse = DMatrix::zeros(size, size);
    inverse.view_range_mut(head.clone(), head.clone()).copy_from(&(top - carried * &below));
    inverse.view_range_mut(head.clone(), tail.clone()).copy_from(&corner);
    inverse.view_range_mut(tail.clone(), head).copy_from(&below);
    inverse.view_range_mut(tail.clone(), tail).copy_from(&bottom);
    inverse
}
