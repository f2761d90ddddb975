//! Ratings where agents did not share the seats evenly.
//!
//! Bradley-Terry is fitted with a term for each seat. Each game is then replaced by its expected
//! points over all seatings, and the plain model is fitted to those. With even seats that gives the
//! plain rating exactly, so nothing jumps when a game is added.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::cells::{PairingTotals, SeatPair};
use super::fit::{PairWeight, expected, fit_points, solve};
use super::hessian::inverse_laplacian;
use super::scatter::LARGE_FIELD;
use super::standing::Record;
use super::symmetric::Symmetric;

/// Pulls the seats' terms towards 0, far too weakly to move any that the games can tell. It keeps
/// the others finite.
const RIDGE: f64 = 1e-4;

/// One pairing's games in one pair of seats.
pub struct SeatedRecord {
    pub link: usize,
    pub seats: SeatPair,
    pub record: Record,
}

/// The fit of one group.
pub struct SeatModel {
    /// The plain model's strengths for the expected points.
    pub strengths: DVector<f64>,
    /// By link and seats.
    games: BTreeMap<(usize, SeatPair), SeatedGame>,
    /// By agent and seat term: how far a point of that term's residual moves the strength.
    pub seat_shifts: DMatrix<f64>,
    /// By agent: how a point of its residual moves each one's expected points over all seatings.
    /// None in a large field, where it is taken to move only its own.
    pub point_shifts: Option<DMatrix<f64>>,
}

/// The model's prediction for a game of one pairing in one pair of seats.
pub struct SeatedGame {
    pub share: f64,
    pub leverage: f64,
    /// Its weight in each seat term, less what the agents' strengths explain of that.
    pub seat_weights: DVector<f64>,
}

/// The strengths and seat terms, as they are fitted.
struct Fit<'a> {
    links: &'a [PairingTotals],
    records: &'a [SeatedRecord],
    /// By size of table, the index of its second seat's term. The first seat's term is 0.
    first_terms: BTreeMap<u8, usize>,
    strengths: DVector<f64>,
    terms: DVector<f64>,
}

/// The likelihood's slope and curvature, with the strengths solved out of the seat terms' part.
struct Curvature {
    weights: Vec<PairWeight>,
    gradient: DVector<f64>,
    term_gradient: DVector<f64>,
    /// By agent and term: how far the best strength falls as the term rises.
    coupling: DMatrix<f64>,
    term_covariance: DMatrix<f64>,
}

impl SeatModel {
    pub fn new(agents: usize, links: &[PairingTotals], records: &[SeatedRecord]) -> Self {
        let mut fit = Fit::new(agents, links, records);
        let curvature = fit.maximise();
        let EvenSeats { points, weights, term_slopes } = fit.with_even_seats();
        let strengths = fit_points(agents, links, &points);

        let plain = super::fit::weights(links, &strengths);
        let slopes = term_slopes - laplacian_times(&weights, &curvature.coupling);
        let seat_shifts = solve_columns(&plain, &slopes) * &curvature.term_covariance;
        let inverse = inverse_laplacian(agents, &curvature.weights);
        let point_shifts =
            (agents <= LARGE_FIELD).then(|| laplacian_times(&weights, &inverse.columns(0..agents)));
        let games = records.iter().map(|record| {
            ((record.link, record.seats), fit.describe(record, &curvature, &inverse))
        });
        Self { games: games.collect(), strengths, seat_shifts, point_shifts }
    }

    pub fn game(&self, link: usize, seats: SeatPair) -> &SeatedGame {
        &self.games[&(link, seats)]
    }
}

/// Each link's expected points over all seatings, and their slopes in the strengths and the terms.
struct EvenSeats {
    points: Vec<f64>,
    weights: Vec<PairWeight>,
    term_slopes: DMatrix<f64>,
}

impl<'a> Fit<'a> {
    fn new(agents: usize, links: &'a [PairingTotals], records: &'a [SeatedRecord]) -> Self {
        let mut first_terms = BTreeMap::new();
        let mut terms = 0;
        for record in records {
            first_terms.entry(record.seats.size).or_insert_with(|| {
                let first = terms;
                terms += usize::from(record.seats.size) - 1;
                first
            });
        }
        let strengths = DVector::zeros(agents);
        Self { links, records, first_terms, strengths, terms: DVector::zeros(terms) }
    }

    /// The terms that a pair of seats adds to the first agent's lead, each with its sign.
    fn signed_terms(&self, seats: SeatPair) -> impl Iterator<Item = (usize, f64)> + Clone + use<> {
        let first = self.first_terms[&seats.size];
        let signed = [(seats.own, 1.0), (seats.other, -1.0)].into_iter();
        signed
            .filter_map(move |(seat, sign)| Some((first + usize::from(seat.checked_sub(1)?), sign)))
    }

    fn share(&self, link: usize, seats: SeatPair) -> f64 {
        let PairingTotals { a, b, .. } = self.links[link];
        let edge: f64 = self.signed_terms(seats).map(|(term, sign)| sign * self.terms[term]).sum();
        expected(self.strengths[a] - self.strengths[b] + edge)
    }

    /// Newton's method. Returns the curvature at the maximum.
    fn maximise(&mut self) -> Curvature {
        for _ in 0..200 {
            let Curvature { weights, gradient, term_gradient, coupling, term_covariance } =
                self.curvature();
            let term_step = term_covariance * (term_gradient - coupling.tr_mul(&gradient));
            let step = solve(&weights, gradient) - coupling * &term_step;
            let gaps = self.links.iter().map(|link| (step[link.a] - step[link.b]).abs());
            let longest = gaps.fold(term_step.amax(), f64::max);
            self.strengths += step / longest.max(1.0);
            self.terms += term_step / longest.max(1.0);
            if longest < 1e-7 {
                break;
            }
        }
        self.curvature()
    }

    fn curvature(&self) -> Curvature {
        let [agents, terms] = [self.strengths.len(), self.terms.len()];
        let mut weights: Vec<_> = self.links.iter().map(|link| (link.a, link.b, 0.0)).collect();
        let mut gradient = DVector::zeros(agents);
        let mut term_gradient = &self.terms * -RIDGE;
        let mut mixed = DMatrix::zeros(agents, terms);
        let mut among_terms = DMatrix::from_diagonal_element(terms, terms, RIDGE);
        for &SeatedRecord { link, seats, record } in self.records {
            let PairingTotals { a, b, .. } = self.links[link];
            let share = self.share(link, seats);
            let surprise = record.points() - record.games() as f64 * share;
            let weight = record.games() as f64 * share * (1.0 - share);
            gradient[a] += surprise;
            gradient[b] -= surprise;
            weights[link].2 += weight;
            for (term, sign) in self.signed_terms(seats) {
                term_gradient[term] += sign * surprise;
                mixed[(a, term)] += sign * weight;
                mixed[(b, term)] -= sign * weight;
                for (other, other_sign) in self.signed_terms(seats) {
                    among_terms[(term, other)] += sign * other_sign * weight;
                }
            }
        }
        let coupling = solve_columns(&weights, &mixed);
        let term_covariance = (among_terms - mixed.tr_mul(&coupling)).try_inverse();
        let term_covariance = term_covariance
            .unwrap_or_else(|| DMatrix::from_diagonal_element(terms, terms, 1.0 / RIDGE));
        Curvature { weights, gradient, term_gradient, coupling, term_covariance }
    }

    fn with_even_seats(&self) -> EvenSeats {
        let mut games_by_size = BTreeMap::<(usize, u8), u64>::new();
        for SeatedRecord { link, seats, record } in self.records {
            *games_by_size.entry((*link, seats.size)).or_default() += record.games();
        }
        let mut even = EvenSeats {
            points: vec![0.0; self.links.len()],
            weights: self.links.iter().map(|link| (link.a, link.b, 0.0)).collect(),
            term_slopes: DMatrix::zeros(self.strengths.len(), self.terms.len()),
        };
        for ((link, size), games) in games_by_size {
            let PairingTotals { a, b, .. } = self.links[link];
            let each = games as f64 / (f64::from(size) * f64::from(size - 1));
            for seats in SeatPair::all(size) {
                let share = self.share(link, seats);
                let weight = each * share * (1.0 - share);
                even.points[link] += each * share;
                even.weights[link].2 += weight;
                for (term, sign) in self.signed_terms(seats) {
                    even.term_slopes[(a, term)] += sign * weight;
                    even.term_slopes[(b, term)] -= sign * weight;
                }
            }
        }
        even
    }

    fn describe(&self, record: &SeatedRecord, at: &Curvature, inverse: &Symmetric) -> SeatedGame {
        let PairingTotals { a, b, .. } = self.links[record.link];
        let mut seat_weights = (at.coupling.row(b) - at.coupling.row(a)).transpose();
        self.signed_terms(record.seats).for_each(|(term, sign)| seat_weights[term] += sign);
        let variance =
            inverse.contrast(a, b) + seat_weights.dot(&(&at.term_covariance * &seat_weights));
        let share = self.share(record.link, record.seats);
        SeatedGame { share, leverage: share * (1.0 - share) * variance, seat_weights }
    }
}

fn solve_columns(weights: &[PairWeight], columns: &DMatrix<f64>) -> DMatrix<f64> {
    let solved = columns.column_iter().map(|column| {
        let solution = solve(weights, column.into_owned());
        solution.add_scalar(-solution.mean())
    });
    DMatrix::from_columns(&solved.collect::<Vec<_>>())
}

fn laplacian_times(weights: &[PairWeight], columns: &DMatrix<f64>) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(columns.nrows(), columns.ncols());
    for (column, mut image) in columns.column_iter().zip(product.column_iter_mut()) {
        for &(a, b, weight) in weights {
            let flow = weight * (column[a] - column[b]);
            image[a] += flow;
            image[b] -= flow;
        }
    }
    product
}
