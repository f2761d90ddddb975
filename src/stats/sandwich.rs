//! Cluster-robust (sandwich) standard errors of the ratings. Each deal is one cluster.
//!
//! The model's own variance assumes independent games without draws, and is wrong for draws, for
//! paired seats and for the pairs of one game. A sandwich estimator is right, and takes one pass
//! where a bootstrap would take hundreds. An agent that suits a deal suits it against every
//! opponent, so a deal's cells form one cluster.

use nalgebra::{DMatrix, DVector};

use super::cells::{PairInGame, PairingCell, PairingTotals};
use super::fit::expected;
use super::hessian::inverse_hessian;
use super::scatter::{Covariance, Residuals, ScatterMatrix, largest_shift};
use super::seat_model::SeatModel;
use super::symmetric::Symmetric;

/// With fewer shared deals than this, their number needs a correction of its own.
pub const FEW_DEALS: usize = 10;

/// One group's residuals, as they come in deal by deal.
pub struct Sandwich {
    /// The Hessian's pseudo-inverse.
    model: Symmetric,
    links: Vec<PairingTotals>,
    /// For each link, the points expected of a game and that game's leverage.
    per_game: Vec<(f64, f64)>,
    /// For each link, its cells so far that had a fingerprint.
    fingerprinted: Vec<usize>,
    scatter: ScatterMatrix,
    /// If the seats were uneven. The residuals of its terms follow the agents'.
    seats: Option<SeatModel>,
    residuals: Residuals,
    known_deals: usize,
    deals: usize,
    is_shared: bool,
}

impl Sandwich {
    pub fn new(
        strengths: &DVector<f64>,
        links: Vec<PairingTotals>,
        seats: Option<SeatModel>,
    ) -> Self {
        let agents = strengths.len();
        let model = inverse_hessian(strengths, &links);
        let per_game = links.iter().map(|link| {
            let share = expected(strengths[link.a] - strengths[link.b]);
            (share, share * (1.0 - share) * model.contrast(link.a, link.b))
        });
        let seat_terms = seats.as_ref().filter(|seats| seats.point_shifts.is_some());
        let terms = agents + seat_terms.map_or(0, |seats| seats.seat_shifts.ncols());
        Self {
            per_game: per_game.collect(),
            fingerprinted: vec![0; links.len()],
            model,
            links,
            scatter: if terms > agents {
                ScatterMatrix::whole(terms)
            } else {
                ScatterMatrix::new(agents)
            },
            residuals: Residuals::new(terms),
            seats,
            known_deals: 0,
            deals: 0,
            is_shared: false,
        }
    }

    /// Adds a cell of the present deal, which belongs to the link with this index. Its `meetings`
    /// are needed only if the seats were uneven.
    #[inline]
    pub fn add(&mut self, index: usize, cell: &PairingCell, meetings: &[PairInGame]) {
        let PairingTotals { a, b, ref repeats, .. } = self.links[index];
        let number = cell.fingerprint.map(|_| self.fingerprinted[index]);
        self.fingerprinted[index] += usize::from(number.is_some());
        let repetition = repeats.as_ref().map(|repeats| repeats.weight_in_turn(number).sqrt());
        let corrected = |surprise: f64, leverage: f64| {
            let residual = surprise / (1.0 - leverage).max(0.1).sqrt();
            repetition.map_or(residual, |factor| residual * factor)
        };
        let Some(seats) = &self.seats else {
            let (share, leverage) = self.per_game[index];
            let games = cell.record.games() as f64;
            let residual = corrected(cell.record.points() - games * share, games * leverage);
            self.residuals.add(a, residual);
            self.residuals.add(b, -residual);
            return;
        };
        let games = || meetings.iter().map(|meeting| seats.game(index, meeting.seats));
        let leverage = games().map(|game| game.leverage).sum();
        for (game, meeting) in games().zip(meetings) {
            let residual = corrected(meeting.record.points() - game.share, leverage);
            self.residuals.add(a, residual);
            self.residuals.add(b, -residual);
            if seats.point_shifts.is_some() {
                for (term, weight) in (self.model.size()..).zip(&game.seat_weights) {
                    self.residuals.add(term, weight * residual);
                }
            }
        }
    }

    /// Ends the present deal, if it has any cells. It stands for so many `copies`.
    #[inline]
    pub fn close_deal(&mut self, is_known: bool, copies: u64) {
        let present = self.residuals.present();
        if present.is_empty() {
            return;
        }
        self.deals += copies as usize;
        self.known_deals += usize::from(is_known);
        self.is_shared |= present.iter().filter(|(term, _)| *term < self.model.size()).count() > 2;
        if copies > 1 {
            self.residuals.scale((copies as f64).sqrt());
        }
        self.scatter.add(self.residuals.present());
        self.residuals.clear();
    }

    pub fn finish(self) -> StandardErrors {
        let deals = if self.known_deals >= FEW_DEALS { self.known_deals } else { self.deals };
        let shared_deals = self.is_shared.then_some(deals);
        let distinct_deals = self.distinct_deals();
        let units = shared_deals.into_iter().chain(distinct_deals).min();

        let cells = self.links.iter().map(|link| link.cells).sum::<u64>() as f64;
        let distinct_cells =
            self.links.iter().map(PairingTotals::distinct_cells).sum::<u64>() as f64;
        let games = self.links.iter().map(|link| link.record.games()).sum::<u64>() as f64;
        let mut factor = 1.0;
        if let Some(units @ 2..FEW_DEALS) = units {
            // The fit absorbs one deal's worth of the scatter, of which leverage restored a part.
            let restored = (self.model.size() - 1) as f64 / cells;
            factor = ((1.0 - restored) / (1.0 - 1.0 / units as f64)).max(1.0);
        }
        let covariance = match self.shifts().and_then(|shifts| self.scatter.through(&shifts)) {
            Some(covariance) => Covariance::Whole(covariance * factor),
            None => self.scatter.covariance(&self.model, factor),
        };
        let variances = (0..self.model.size()).map(|agent| Variance {
            model: self.model.get(agent, agent),
            sandwich: covariance.get(&self.model, agent, agent),
        });
        StandardErrors {
            variances: variances.collect(),
            covariance,
            seat_shifts: self.seats.map(|seats| seats.seat_shifts),
            model: self.model,
            least_points: 0.75 * (games / cells / 2.0).max(1.0) * (cells / distinct_cells),
            freedom: units.map_or(f64::INFINITY, |units| units as f64 - 1.0),
            shared_deals,
        }
    }

    /// With uneven seats, by agent and term: how far a point of that term's residual moves its strength.
    fn shifts(&self) -> Option<DMatrix<f64>> {
        let SeatModel { seat_shifts, point_shifts, .. } = self.seats.as_ref()?;
        let agents = self.model.size();
        let by_agents = self.model.columns(0..agents) * point_shifts.as_ref()?;
        let mut shifts = by_agents.resize_horizontally(agents + seat_shifts.ncols(), 0.0);
        shifts.columns_range_mut(agents..).copy_from(seat_shifts);
        Some(shifts)
    }

    /// The most distinct deals of any pairing, if they all repeat themselves.
    fn distinct_deals(&self) -> Option<usize> {
        let mut links = self.links.iter();
        links.try_fold(0, |most, link| Some(link.repeats.as_ref()?.distinct.max(most)))
    }
}

/// The standard errors of one group's strengths.
pub struct StandardErrors {
    model: Symmetric,
    covariance: Covariance,
    /// The diagonals of those two, which in a large field are slow to reach there.
    variances: Vec<Variance>,
    /// With uneven seats: see [`SeatModel::seat_shifts`].
    seat_shifts: Option<DMatrix<f64>>,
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

impl StandardErrors {
    /// Whether an agent's strength, relative to the mean or to another's, is confounded with the
    /// seats' advantage.
    pub fn is_confounded(&self, agent: usize, other: Option<usize>) -> bool {
        // Only the ridge on the seats' terms gives a shift so large.
        self.seat_shift(agent, other) > 1e3
    }

    /// How much more than others a point in a rare seating moves that figure. Such a game fits itself, and
    /// leaves no residual to show its luck.
    fn seat_shift(&self, agent: usize, other: Option<usize>) -> f64 {
        self.seat_shifts.as_ref().map_or(0.0, |shifts| 2.0 * largest_shift(shifts, agent, other))
    }

    /// The error of one strength around the group's mean.
    pub fn around_mean(&self, agent: usize) -> f64 {
        let Variance { model, sandwich } = self.variances[agent];
        let largest_weight = 1.0 - 1.0 / self.model.size() as f64;
        sandwich.sqrt().max(
            self.least_points * model / largest_weight
                + self.least_points * self.seat_shift(agent, None),
        )
    }

    /// The error of the difference between two strengths.
    pub fn between(&self, a: usize, b: usize) -> f64 {
        let own = &self.variances[a];
        let other = &self.variances[b];
        let model = own.model + other.model - 2.0 * self.model.get(a, b);
        let sandwich = own.sandwich + other.sandwich - 2.0 * self.covariance.get(&self.model, a, b);
        sandwich.sqrt().max(self.least_points * (model + self.seat_shift(a, Some(b))))
    }
}
