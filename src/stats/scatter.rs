//! The scatter matrix of the deals' residuals, and the cluster-robust covariances that come from
//! it.
//!
//! In a large field, all the covariances would cost four times the fit's inverse. There each
//! rating's own variance is exact, and the correlations between ratings are the model's.

use std::collections::BTreeMap;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::symmetric::Symmetric;

/// A field of more agents than this is large. No run has one.
pub const LARGE_FIELD: usize = 1_000;

/// The residuals of one deal, summed by agent or other term.
pub struct Residuals {
    present: Vec<(usize, f64)>,
    /// Where each term is among those.
    places: Vec<Option<usize>>,
}

impl Residuals {
    pub fn new(terms: usize) -> Self {
        Self { present: Vec::new(), places: vec![None; terms] }
    }

    #[inline]
    pub fn add(&mut self, term: usize, residual: f64) {
        let place = *self.places[term].get_or_insert_with(|| {
            self.present.push((term, 0.0));
            self.present.len() - 1
        });
        self.present[place].1 += residual;
    }

    pub fn scale(&mut self, factor: f64) {
        self.present.iter_mut().for_each(|(_, residual)| *residual *= factor);
    }

    pub fn present(&self) -> &[(usize, f64)] {
        &self.present
    }

    #[inline]
    pub fn clear(&mut self) {
        for (term, _) in self.present.drain(..) {
            self.places[term] = None;
        }
    }
}

/// The sum of `v vᵀ` over the deals, where `v` holds each agent's residuals on a deal.
pub enum ScatterMatrix {
    Whole(DMatrix<f64>),
    Sparse {
        /// Two agents alone on a deal have opposite residuals. Their squares add up.
        duels: BTreeMap<[usize; 2], f64>,
        others: Vec<Vec<(usize, f64)>>,
    },
}

pub enum Covariance {
    Whole(DMatrix<f64>),
    /// Each agent's standard error, as a multiple of the model's.
    Scaled(Vec<f64>),
}

impl ScatterMatrix {
    pub fn new(agents: usize) -> Self {
        if agents > LARGE_FIELD {
            Self::Sparse { duels: BTreeMap::new(), others: Vec::new() }
        } else {
            Self::whole(agents)
        }
    }

    pub fn whole(terms: usize) -> Self {
        Self::Whole(DMatrix::zeros(terms, terms))
    }

    /// The covariance of figures that each term's residual moves by a column of `shifts`. None in a
    /// large field.
    pub fn through(&self, shifts: &DMatrix<f64>) -> Option<DMatrix<f64>> {
        let Self::Whole(scatter) = self else { return None };
        Some(shifts * scatter * shifts.transpose())
    }

    /// Adds a deal's agents, each with its residual.
    #[inline]
    pub fn add(&mut self, deal: &[(usize, f64)]) {
        match (self, deal) {
            (Self::Whole(scatter), _) => {
                for &(column, factor) in deal {
                    deal.iter().for_each(|&(row, own)| scatter[(row, column)] += own * factor);
                }
            }
            (Self::Sparse { duels, .. }, &[(a, residual), (b, _)]) => {
                *duels.entry([a, b]).or_default() += residual * residual;
            }
            (Self::Sparse { others, .. }, _) => others.push(deal.to_vec()),
        }
    }

    /// `factor` times the sandwich of this between two copies of `model`.
    pub fn covariance(self, model: &Symmetric, factor: f64) -> Covariance {
        let (duels, others) = match self {
            Self::Sparse { duels, others } => (duels, others),
            Self::Whole(scatter) => {
                let model = model.columns(0..model.size());
                return Covariance::Whole(&model * scatter * &model * factor);
            }
        };
        let strips: Vec<_> = model.strips().collect();
        let scales = strips.into_par_iter().flat_map_iter(|agents| {
            let rows = DMatrix::from_fn(agents.len(), model.size(), |row, column| {
                model.get(agents.start + row, column)
            });
            let mut variances = vec![0.0; agents.len()];
            for (&[a, b], squares) in &duels {
                let shifts = column(&rows, a).iter().zip(column(&rows, b)).map(|(a, b)| a - b);
                for (sum, shift) in variances.iter_mut().zip(shifts) {
                    *sum += squares * shift * shift;
                }
            }
            others.iter().for_each(|deal| add_squared_shifts(&rows, deal, &mut variances));
            agents
                .enumerate()
                .map(move |(row, agent)| (factor * variances[row] / model.get(agent, agent)).sqrt())
        });
        Covariance::Scaled(scales.collect())
    }
}

/// The most that any term moves an agent's figure, or its difference from another's.
pub fn largest_shift(shifts: &DMatrix<f64>, agent: usize, other: Option<usize>) -> f64 {
    let terms = shifts.column_iter();
    let sizes = terms.map(|term| (term[agent] - other.map_or(0.0, |other| term[other])).abs());
    sizes.fold(0.0, f64::max)
}

/// Adds the square of how far a deal's residuals move each of the agents of `rows`.
#[inline]
fn add_squared_shifts(rows: &DMatrix<f64>, deal: &[(usize, f64)], sums: &mut [f64]) {
    let mut shifts = vec![0.0; rows.nrows()];
    for &(agent, residual) in deal {
        let weights = column(rows, agent);
        shifts.iter_mut().zip(weights).for_each(|(shift, weight)| *shift += weight * residual);
    }
    sums.iter_mut().zip(shifts).for_each(|(sum, shift)| *sum += shift * shift);
}

/// As a slice, whose loops the compiler turns into vector code.
#[inline]
fn column(matrix: &DMatrix<f64>, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

impl Covariance {
    #[inline]
    pub fn get(&self, model: &Symmetric, a: usize, b: usize) -> f64 {
        match self {
            Self::Whole(matrix) => matrix[(a, b)],
            Self::Scaled(scales) => scales[a] * scales[b] * model.get(a, b),
        }
    }
}

#[test]
fn a_large_fields_variances_are_exact_and_its_gaps_errors_close() {
    const AGENTS: usize = 150;
    let mut rng = topseed_games::Rng::new(1);
    let mut model = Symmetric::zeros(AGENTS);
    let mut sparse = ScatterMatrix::new(LARGE_FIELD + 1);
    let mut whole = ScatterMatrix::new(AGENTS);
    for game in 0..20 * AGENTS {
        let [a, b, c] =
            [0, 1 + rng.below(40), 41 + rng.below(40)].map(|step| (game + step) % AGENTS);
        [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0)].iter().for_each(|&(a, b, x)| model.add(a, b, x));
        let residual = rng.fraction() - 0.5;
        let deal = match game % 10 {
            0 => vec![(a, residual), (b, -residual / 2.0), (c, -residual / 2.0)],
            _ => vec![(a, residual), (b, -residual)],
        };
        sparse.add(&deal);
        whole.add(&deal);
    }
    model.add_to_all(0.1);
    model.invert();
    model.add_to_all(-10.0 / (AGENTS * AGENTS) as f64);
    let both = [sparse, whole].map(|scatter| scatter.covariance(&model, 2.0));
    for a in 0..AGENTS {
        let [quick, exact] = both.each_ref().map(|all| all.get(&model, a, a));
        assert!((quick / exact - 1.0).abs() < 1e-9);
        for b in 0..a {
            let [quick, exact] = both.each_ref().map(|all| {
                all.get(&model, a, a) + all.get(&model, b, b) - 2.0 * all.get(&model, a, b)
            });
            assert!(((quick / exact).sqrt() - 1.0).abs() < 0.1, "{a} and {b}: {quick} for {exact}");
        }
    }
}
