//! The uncertainty of ratings, from how far each deal's results stray from the fit.
//!
//! The model's own variance assumes independent games without draws, and is wrong for both draws
//! and paired seats. A sandwich estimator is right, and takes two passes where a bootstrap would
//! take hundreds.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::cells::{Link, cells};
use super::fit::{expected, information};
use crate::model::Duel;

/// With fewer deals than this, a deal is too coarse a unit to estimate a variance from.
pub const FEWEST_CLUSTERS: usize = 10;

/// The standard errors of one group's strengths.
pub struct Errors {
    /// The Hessian's pseudo-inverse.
    model: DMatrix<f64>,
    covariance: DMatrix<f64>,
    /// An error is at least the shift that this many points would cause, so it is never zero.
    least_points: f64,
    /// Infinite where errors are normal.
    pub freedom: f64,
}

impl Errors {
    pub fn new(strengths: &DVector<f64>, links: &[Link], duels: &[Duel]) -> Self {
        let model = inverse_hessian(strengths, links);
        let shared_deals = shared_deals(duels).filter(|&deals| deals >= FEWEST_CLUSTERS);
        let per_game = |link: &Link| {
            let share = expected(strengths[link.a] - strengths[link.b]);
            (link.a, link.b, share, share * (1.0 - share) * contrast(&model, link.a, link.b))
        };
        let per_game: Vec<_> = links.iter().map(per_game).collect();

        let mut scatter = Scatter::new(strengths.len());
        let mut deal = None;
        for cell in cells(duels) {
            if shared_deals.is_none() || cell.deal.is_none() || cell.deal != deal {
                scatter.close_cluster();
                deal = cell.deal;
            }
            let (a, b, share, leverage) = per_game[cell.link];
            let shrinkage = (1.0 - cell.games * leverage).max(0.1).sqrt();
            let residual = (cell.points - cell.games * share) / shrinkage;
            scatter.add(a, residual);
            scatter.add(b, -residual);
        }
        scatter.close_cluster();

        let half = &model * scatter.sum;
        let cell_count: u64 = links.iter().map(|link| link.cells).sum();
        Self {
            covariance: half * &model,
            model,
            least_points: 0.75 * (duels.len() as f64 / cell_count as f64 / 2.0).max(1.0),
            freedom: shared_deals.map_or(f64::INFINITY, |deals| deals as f64 - 1.0),
        }
    }

    /// The error of one strength around the group's mean.
    pub fn around_mean(&self, agent: usize) -> f64 {
        let largest_weight = 1.0 - 1.0 / self.model.nrows() as f64;
        let least = self.least_points * self.model[(agent, agent)] / largest_weight;
        self.covariance[(agent, agent)].sqrt().max(least)
    }

    /// The error of the difference between two strengths.
    pub fn between(&self, a: usize, b: usize) -> f64 {
        contrast(&self.covariance, a, b).sqrt().max(self.least_points * contrast(&self.model, a, b))
    }
}

fn contrast(matrix: &DMatrix<f64>, a: usize, b: usize) -> f64 {
    matrix[(a, a)] + matrix[(b, b)] - 2.0 * matrix[(a, b)]
}

/// The number of deals, if pairings share them. An agent that suits a deal suits it against every
/// opponent, so such a deal's cells form one cluster.
pub fn shared_deals(duels: &[Duel]) -> Option<usize> {
    let dealt = &duels[..duels.partition_point(|duel| duel.deal().is_some())];
    let (mut deals, mut shared) = (0, false);
    for games in dealt.chunk_by(|a, b| a.deal() == b.deal()) {
        deals += 1;
        shared |= games[0].pairing() != games[games.len() - 1].pairing();
    }
    shared.then_some(deals)
}

/// The sum of `v vᵀ` over clusters, where `v` holds each agent's residuals in a cluster.
struct Scatter {
    sum: DMatrix<f64>,
    residuals: Vec<Option<f64>>,
    present: Vec<usize>,
}

impl Scatter {
    fn new(agents: usize) -> Self {
        Self { sum: DMatrix::zeros(agents, agents), residuals: vec![None; agents], present: vec![] }
    }

    fn add(&mut self, agent: usize, residual: f64) {
        *self.residuals[agent].get_or_insert_with(|| {
            self.present.push(agent);
            0.0
        }) += residual;
    }

    fn close_cluster(&mut self) {
        let residual = |agent: usize| self.residuals[agent].unwrap_or(0.0);
        for &column in &self.present {
            for &row in &self.present {
                self.sum[(row, column)] += residual(row) * residual(column);
            }
        }
        self.present.drain(..).for_each(|agent| self.residuals[agent] = None);
    }
}

fn inverse_hessian(strengths: &DVector<f64>, links: &[Link]) -> DMatrix<f64> {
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
    let (head, tail) = (0..size / 2, size / 2..size);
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
