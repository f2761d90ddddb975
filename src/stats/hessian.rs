//! The inverse Hessian of the log-likelihood, which turns residuals in points into changes of
//! strength.

use nalgebra::{DMatrix, DVector};

use super::cells::PairingTotals;
use super::fit::{PairWeight, weights};
use super::symmetric::Symmetric;

/// The variance of the difference between two agents, from a covariance matrix.
pub fn contrast(matrix: &DMatrix<f64>, a: usize, b: usize) -> f64 {
    matrix[(a, a)] + matrix[(b, b)] - 2.0 * matrix[(a, b)]
}

pub fn inverse_hessian(strengths: &DVector<f64>, links: &[PairingTotals]) -> Symmetric {
    inverse_laplacian(strengths.len(), &weights(links, strengths))
}

/// The pseudo-inverse of the Laplacian of weighted pairs that connect all the agents.
pub fn inverse_laplacian(agents: usize, weights: &[PairWeight]) -> Symmetric {
    let mut hessian = Symmetric::zeros(agents);
    for &(a, b, weight) in weights {
        hessian.add(a, a, weight);
        hessian.add(b, b, weight);
        hessian.add(a, b, -weight);
    }
    // A constant in every entry makes it invertible; one of the Hessian's own size loses no digits.
    let entries = (agents * agents) as f64;
    let constant = (0..agents).map(|agent| hessian.get(agent, agent)).sum::<f64>() / entries;
    hessian.add_to_all(constant);
    hessian.invert();
    hessian.add_to_all(-1.0 / (constant * entries));
    hessian
}
