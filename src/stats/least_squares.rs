//! Least squares for means on an uneven schedule, with errors in which each deal is one cluster.
//!
//! A *term* is one unknown of the model, such as an agent's level or a seat's advantage. The means
//! are linear in the terms. The caller goes through its games twice: once for the [`Equations`],
//! and once for the residuals of their [`Solution`].

use std::ops::Range;

use nalgebra::DMatrix;

use super::groups::Partition;
use super::hessian::contrast;
use super::scatter::{LARGE_FIELD, Residuals, ScatterMatrix, largest_shift};
use super::symmetric::Symmetric;
use crate::model::scoring::mean;

/// One score of a *block*: scores that are compared only with each other, such as a solo deal's.
#[derive(Clone, Copy)]
pub struct BlockScore {
    pub agent: usize,
    /// The term of its seat, if that has one.
    pub seat: Option<usize>,
    pub value: f64,
}

impl BlockScore {
    fn terms(&self) -> impl Iterator<Item = usize> + use<> {
        [self.agent].into_iter().chain(self.seat)
    }
}

pub fn block_mean(block: &[BlockScore], value: impl Fn(&BlockScore) -> f64) -> f64 {
    mean(block.iter().map(value))
}

/// The normal equations. The first terms are the agents'.
pub struct Equations {
    agents: usize,
    normal: Symmetric,
    totals: Vec<f64>,
}

impl Equations {
    pub fn new(agents: usize, terms: usize) -> Self {
        let mut normal = Symmetric::zeros(terms);
        // Blocks tell only the differences between agents, so this pins the first agent at 0.
        normal.add(0, 0, 1.0);
        Self { agents, normal, totals: vec![0.0; terms] }
    }

    pub fn add_block(&mut self, block: &[BlockScore]) {
        let mean = block_mean(block, |score| score.value);
        for score in block {
            let terms = || score.terms().map(|term| (term, 1.0));
            self.add_products(terms, 1.0);
            score.terms().for_each(|term| self.totals[term] += score.value - mean);
        }
        let all = || block.iter().flat_map(BlockScore::terms).map(|term| (term, 1.0));
        self.add_products(all, -1.0 / block.len() as f64);
    }

    /// Adds one observation of a sum of terms, each with its factor.
    pub fn add_row(&mut self, terms: &[(usize, f64)], value: f64, weight: f64) {
        self.add_products(|| terms.iter().copied(), weight);
        terms.iter().for_each(|&(term, factor)| self.totals[term] += weight * factor * value);
    }

    fn add_products<I: Iterator<Item = (usize, f64)>>(
        &mut self,
        terms: impl Fn() -> I,
        weight: f64,
    ) {
        for (row, factor) in terms() {
            for (column, other) in terms().filter(|&(column, _)| column <= row) {
                self.normal.add(row, column, weight * factor * other);
            }
        }
    }

    /// Adds a small ridge penalty, which keeps a term finite if the games don't determine it.
    pub fn add_ridge(&mut self, term: usize) {
        self.normal.add(term, term, 1e-7 + 1e-12 * self.normal.get(term, term));
    }

    pub fn solve(self) -> Solution {
        let Self { agents, normal: mut inverse, totals } = self;
        inverse.invert();
        let size = totals.len();
        let term = |row| (0..size).map(|column| inverse.get(row, column) * totals[column]).sum();
        Solution {
            terms: (0..size).map(term).collect(),
            residuals: Residuals::new(size),
            scatter: (agents <= LARGE_FIELD).then(|| ScatterMatrix::whole(size)),
            inverse,
            squares: 0.0,
            scores: 0.0,
        }
    }
}

pub struct Solution {
    pub terms: Vec<f64>,
    inverse: Symmetric,
    residuals: Residuals,
    /// None in a large field.
    scatter: Option<ScatterMatrix>,
    squares: f64,
    scores: f64,
}

impl Solution {
    /// The fitted value of a score, up to a constant of its block.
    pub fn fitted(&self, score: &BlockScore) -> f64 {
        score.terms().map(|term| self.terms[term]).sum()
    }

    /// By agent, how far a unit of one term's residual moves its mean.
    pub fn shifts(&self, term: usize, means: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
        means(self.inverse.columns(term..term + 1).as_slice())
    }

    /// Adds the residuals of a block of the present deal, and returns its own constant.
    pub fn add_block(&mut self, block: &[BlockScore]) -> f64 {
        let constant = block_mean(block, |score| score.value - self.fitted(score));
        for score in block {
            let residual = score.value - self.fitted(score) - constant;
            score.terms().for_each(|term| self.residuals.add(term, residual));
            self.squares += residual * residual;
            self.scores += 1.0;
        }
        constant
    }

    pub fn add_residual(&mut self, term: usize, residual: f64) {
        self.residuals.add(term, residual);
    }

    pub fn close_deal(&mut self) {
        if let Some(scatter) = &mut self.scatter {
            scatter.add(self.residuals.present());
        }
        self.residuals.clear();
    }

    /// `seats` are the seats' terms.
    pub fn finish(self, means: impl Fn(&[f64]) -> Vec<f64>, seats: Range<usize>) -> FittedMeans {
        let values = means(&self.terms);
        let shifts = |terms: Range<usize>| {
            let count = terms.len();
            let columns = terms.flat_map(|term| self.shifts(term, &means));
            DMatrix::from_iterator(values.len(), count, columns)
        };
        FittedMeans {
            covariance: self
                .scatter
                .as_ref()
                .and_then(|scatter| scatter.through(&shifts(0..self.terms.len()))),
            seat_shifts: shifts(seats),
            typical_residual: (self.squares / self.scores).sqrt(),
            means: values,
        }
    }
}

/// The means that connected agents would have had on an even schedule.
pub struct FittedMeans {
    pub means: Vec<f64>,
    /// None in a large field.
    covariance: Option<DMatrix<f64>>,
    /// By agent and seat term: how far a unit of that term's residual moves the mean.
    seat_shifts: DMatrix<f64>,
    typical_residual: f64,
}

impl FittedMeans {
    /// A shift past this comes only of the ridge.
    const UNTOLD: f64 = 1e3;

    /// The error of an agent's mean, or of its difference from another's. None in a large field.
    pub fn error(&self, agent: usize, other: Option<usize>) -> Option<f64> {
        let covariance = self.covariance.as_ref()?;
        let own = covariance[(agent, agent)];
        let variance = other.map_or(own, |other| contrast(covariance, agent, other));
        // What is left of a cancellation is rounding.
        let variance = if variance > 1e-9 * own { variance } else { 0.0 };
        // A rare seating fits itself, and leaves no residual to show its luck.
        let least = 2.0 * self.typical_residual * largest_shift(&self.seat_shifts, agent, other);
        Some(variance.sqrt().max(least))
    }

    /// Whether that figure is confounded with the seats' advantage.
    pub fn is_confounded(&self, agent: usize, other: Option<usize>) -> bool {
        largest_shift(&self.seat_shifts, agent, other) > Self::UNTOLD
    }
}

/// The means of a whole field on an uneven schedule.
pub struct Adjustment {
    /// The agents that the games connect.
    pub parts: Partition,
    /// By part; none where its own means need no adjustment.
    pub fits: Vec<Option<FittedMeans>>,
    /// By agent, the deals that connect it with others.
    pub deals: Vec<usize>,
}

impl Adjustment {
    /// An agent's fit, and its index there.
    pub fn of(&self, agent: usize) -> Option<(&FittedMeans, usize)> {
        Some((self.fits[self.parts.of[agent]].as_ref()?, self.parts.index[agent]))
    }
}
