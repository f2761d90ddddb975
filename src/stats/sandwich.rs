//! The uncertainty of ratings, from how far each deal's results stray from the fit.
//!
//! The model's own variance assumes independent games without draws, and is wrong for draws, for
//! paired seats and for the pairs of one game. A sandwich estimator is right, and takes one pass
//! where a bootstrap would take hundreds. An agent that suits a deal suits it against every
//! opponent, so a deal's cells form one cluster.

use nalgebra::DVector;

use super::cells::{Cell, Link};
use super::fit::expected;
use super::hessian::inverse_hessian;
use super::scatter::{Covariance, Scatter};
use super::symmetric::Symmetric;

/// With fewer shared deals than this, their number needs a correction of its own.
pub const FEW_DEALS: usize = 10;

/// One group's residuals, as they come in deal by deal.
pub struct Sandwich {
    /// The Hessian's pseudo-inverse.
    model: Symmetric,
    links: Vec<Link>,
    /// For each link, the points expected of a game and that game's leverage.
    per_game: Vec<(f64, f64)>,
    scatter: Scatter,
    /// The agents on the present deal, with their residuals.
    present: Vec<(usize, f64)>,
    /// Where each agent is among those.
    places: Vec<Option<usize>>,
    known_deals: usize,
    deals: usize,
    is_shared: bool,
}

impl Sandwich {
    pub fn new(strengths: &DVector<f64>, links: Vec<Link>) -> Self {
        let agents = strengths.len();
        let model = inverse_hessian(strengths, &links);
        let per_game = links.iter().map(|link| {
            let share = expected(strengths[link.a] - strengths[link.b]);
            (share, share * (1.0 - share) * model.contrast(link.a, link.b))
        });
        Self {
            per_game: per_game.collect(),
            model,
            links,
            scatter: Scatter::new(agents),
            places: vec![None; agents],
            present: Vec::new(),
            known_deals: 0,
            deals: 0,
            is_shared: false,
        }
    }

    /// Adds a cell of the present deal, which belongs to the link with this index.
    #[inline]
    pub fn add(&mut self, index: usize, cell: &Cell) {
        let (share, leverage) = self.per_game[index];
        let Link { a, b, ref repeats, .. } = self.links[index];
        let games = cell.record.games() as f64;
        let shrinkage = (1.0 - games * leverage).max(0.1).sqrt();
        let mut residual = (cell.record.points() - games * share) / shrinkage;
        if let Some(repeats) = repeats {
            residual *= repeats.weight(cell.fingerprint).sqrt();
        }
        self.add_residual(a, residual);
        self.add_residual(b, -residual);
    }

    #[inline]
    fn add_residual(&mut self, agent: usize, residual: f64) {
        let place = *self.places[agent].get_or_insert_with(|| {
            self.present.push((agent, 0.0));
            self.present.len() - 1
        });
        self.present[place].1 += residual;
    }

    /// Ends the present deal, if it has any cells.
    #[inline]
    pub fn close_deal(&mut self, is_known: bool) {
        if self.present.is_empty() {
            return;
        }
        self.deals += 1;
        self.known_deals += usize::from(is_known);
        self.is_shared |= self.present.len() > 2;
        self.scatter.add(&self.present);
        for (agent, _) in self.present.drain(..) {
            self.places[agent] = None;
        }
    }

    pub fn finish(self) -> Errors {
        let deals = if self.known_deals >= FEW_DEALS { self.known_deals } else { self.deals };
        let shared_deals = self.is_shared.then_some(deals);
        let distinct_deals = self.distinct_deals();
        let units = shared_deals.into_iter().chain(distinct_deals).min();

        let cells = self.links.iter().map(|link| link.cells).sum::<u64>() as f64;
        let distinct_cells = self.links.iter().map(Link::distinct_cells).sum::<u64>() as f64;
        let games = self.links.iter().map(|link| link.record.games()).sum::<u64>() as f64;
        let mut factor = 1.0;
        if let Some(units @ 2..FEW_DEALS) = units {
            // The fit absorbs one deal's worth of the scatter, of which leverage restored a part.
            let restored = (self.model.size() - 1) as f64 / cells;
            factor = ((1.0 - restored) / (1.0 - 1.0 / units as f64)).max(1.0);
        }
        let covariance = self.scatter.covariance(&self.model, factor);
        let variances = (0..self.model.size()).map(|agent| Variance {
            model: self.model.get(agent, agent),
            sandwich: covariance.get(&self.model, agent, agent),
        });
        Errors {
            variances: variances.collect(),
            covariance,
            model: self.model,
            least_points: 0.75 * (games / cells / 2.0).max(1.0) * (cells / distinct_cells),
            freedom: units.map_or(f64::INFINITY, |units| units as f64 - 1.0),
            shared_deals,
        }
    }

    /// The most distinct deals of any pairing, if they all repeat themselves.
    fn distinct_deals(&self) -> Option<usize> {
        let mut links = self.links.iter();
        links.try_fold(0, |most, link| Some(link.repeats.as_ref()?.distinct.max(most)))
    }
}

/// The standard errors of one group's strengths.
pub struct Errors {
    model: Symmetric,
    covariance: Covariance,
    /// The diagonals of those two, which in a large field are slow to reach there.
    variances: Vec<Variance>,
    /// An error is at least the shift that this many points would cause, so it is never zero.
    least_points: f64,
    /// Infinite where errors are normal, and 0 where a single deal leaves them unknown.
    pub freedom: f64,
    /// The number of deals, if pairings share them.
    pub shared_deals: Option<usize>,
}

struct Variance {
    model: f64,
    sandwich: f64,
}

impl Errors {
    /// The error of one strength around the group's mean.
    pub fn around_mean(&self, agent: usize) -> f64 {
        let Variance { model, sandwich } = self.variances[agent];
        let largest_weight = 1.0 - 1.0 / self.model.size() as f64;
        sandwich.sqrt().max(self.least_points * model / largest_weight)
    }

    /// The error of the difference between two strengths.
    pub fn between(&self, a: usize, b: usize) -> f64 {
        let own = &self.variances[a];
        let other = &self.variances[b];
        let model = own.model + other.model - 2.0 * self.model.get(a, b);
        let sandwich = own.sandwich + other.sandwich - 2.0 * self.covariance.get(&self.model, a, b);
        sandwich.sqrt().max(self.least_points * model)
    }
}
