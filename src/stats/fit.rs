//! Bradley-Terry strengths by maximum likelihood, in natural-log units with mean 0.
//!
//! Newton's steps are solved by conjugate gradients, which touch only the pairings that exist. A
//! matrix inverse for each step would take minutes with thousands of agents.

use nalgebra::DVector;

use super::cells::PairingTotals;

/// Elo points per unit of strength.
pub const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// The points per game expected of an agent that is `lead` stronger.
pub fn expected(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

/// Two agents, and the information that their games give on their difference: their weight in the
/// Hessian.
pub type PairWeight = (usize, usize, f64);

pub fn weights(links: &[PairingTotals], strengths: &DVector<f64>) -> Vec<PairWeight> {
    let weight = |link: &PairingTotals| {
        let lead = strengths[link.a] - strengths[link.b];
        (link.a, link.b, link.record.games() as f64 * expected(lead) * expected(-lead))
    };
    links.iter().map(weight).collect()
}

/// The strengths of agents that have all taken points from each other, directly or not.
pub fn fit(agents: usize, links: &[PairingTotals]) -> DVector<f64> {
    fit_points(agents, links, &links.iter().map(|link| link.record.points()).collect::<Vec<_>>())
}

/// The same, with these `points` in place of the links' own.
pub fn fit_points(agents: usize, links: &[PairingTotals], points: &[f64]) -> DVector<f64> {
    let mut strengths = DVector::zeros(agents);
    for _ in 0..500 {
        let mut gradient = DVector::zeros(agents);
        for (link, points) in links.iter().zip(points) {
            let lead = strengths[link.a] - strengths[link.b];
            let surprise = points - link.record.games() as f64 * expected(lead);
            gradient[link.a] += surprise;
            gradient[link.b] -= surprise;
        }
        let step = solve(&weights(links, &strengths), gradient);
        let longest = links.iter().map(|link| (step[link.a] - step[link.b]).abs());
        let longest = longest.fold(0.0, f64::max);
        strengths += step / longest.max(1.0);
        if longest < 1e-10 {
            break;
        }
    }
    strengths.add_scalar(-strengths.mean())
}

/// Solves `H x = residual`, where `H` is the Laplacian of the weighted links.
pub fn solve(weights: &[PairWeight], mut residual: DVector<f64>) -> DVector<f64> {
    let agents = residual.len();
    let mut diagonal = DVector::from_element(agents, f64::MIN_POSITIVE);
    for &(a, b, weight) in weights {
        diagonal[a] += weight;
        diagonal[b] += weight;
    }
    // `H` is singular: it can't produce the constant that rounding leaves in the gradient.
    residual.add_scalar_mut(-residual.mean());
    let mut solution = DVector::zeros(agents);
    let mut direction = residual.component_div(&diagonal);
    let mut size = residual.dot(&direction);
    let small = size * 1e-16;
    for _ in 0..4 * agents {
        let mut image = DVector::zeros(agents);
        for &(a, b, weight) in weights {
            let flow = weight * (direction[a] - direction[b]);
            image[a] += flow;
            image[b] -= flow;
        }
        let length = size / direction.dot(&image);
        if size <= small || !length.is_finite() {
            break;
        }
        solution.axpy(length, &direction, 1.0);
        residual.axpy(-length, &image, 1.0);
        let scaled = residual.component_div(&diagonal);
        let previous = std::mem::replace(&mut size, residual.dot(&scaled));
        direction = scaled + direction * (size / previous);
    }
    solution
}
