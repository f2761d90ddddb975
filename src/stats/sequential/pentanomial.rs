//! The exact generalised SPRT on pairs of games, for logistic Elo.

use std::f64::consts::LN_10;

use super::{BOUND, elo_of, expected_points};
use crate::stats::{Interval, t_quantile};

/// The candidate's points per game in each kind of pair.
const POINTS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// What an empty cell counts, which keeps the root of the fit inside its range.
const EMPTY_CELL: f64 = 0.001;

#[derive(Clone, Debug)]
pub struct Pentanomial {
    /// Pairs by the candidate's points, worst first.
    pub counts: [u64; 5],
    /// The points per game of the hypothesis that fails, and of the one that passes.
    hypotheses: [f64; 2],
}

impl Pentanomial {
    pub fn new(elo: [f64; 2]) -> Self {
        Self { counts: [0; 5], hypotheses: elo.map(expected_points) }
    }

    /// Adds a pair, by the candidate's mean points in it.
    pub fn add(&mut self, points: f64) {
        self.counts[((4.0 * points).round() as usize).min(4)] += 1;
    }

    pub fn llr(&self) -> f64 {
        let cells = self.counts.map(|count| (count as f64).max(EMPTY_CELL));
        misfit(&cells, self.hypotheses[0]) - misfit(&cells, self.hypotheses[1])
    }

    fn pairs(&self) -> f64 {
        self.counts.iter().sum::<u64>() as f64
    }

    /// The mean and the variance of a pair's points per game.
    fn moments(&self) -> (f64, f64) {
        let total = |of: &dyn Fn(f64) -> f64| -> f64 {
            POINTS.iter().zip(self.counts).map(|(&points, count)| count as f64 * of(points)).sum()
        };
        let mean = total(&|points| points) / self.pairs().max(1.0);
        (mean, total(&|points| (points - mean).powi(2)) / (self.pairs() - 1.0).max(1.0))
    }

    /// The candidate's Elo and its interval, as the standings would give them. A clean sweep has
    /// no interval, and its Elo is the least that would make such a sweep plausible.
    pub fn elo(&self) -> (f64, Option<Interval>) {
        let ((mean, variance), pairs) = (self.moments(), self.pairs());
        if mean == 0.0 || mean == 1.0 {
            return ((2.0 * mean - 1.0) * elo_of(0.05_f64.powf(1.0 / pairs)), None);
        }
        // Results that never vary still leave three quarters of a point in doubt.
        let error = (variance / pairs).sqrt().max(0.75 / (2.0 * pairs));
        let margin = t_quantile(f64::INFINITY) * error * 400.0 / (LN_10 * mean * (1.0 - mean));
        (elo_of(mean), Interval::around(elo_of(mean), margin))
    }

    /// The pairs still needed at the pace so far, or at either hypothesis's if that is quicker.
    pub fn deals_to_go(&self) -> f64 {
        let (gap, llr) = (self.hypotheses[1] - self.hypotheses[0], self.llr().abs());
        let usual = gap * gap / (2.0 * self.moments().1.max(gap / 4.0));
        (BOUND - llr) / usual.max(llr / self.pairs().max(1.0))
    }
}

/// The log-likelihood that is lost by insisting that the mean is `points`.
fn misfit(cells: &[f64; 5], points: f64) -> f64 {
    let (mut low, mut high, mut x) = (-1.0 / (1.0 - points), 1.0 / points, 0.0);
    // Newton's method, which falls back on bisection when it leaves the bracket.
    for _ in 0..100 {
        let (mut sum, mut slope) = (0.0, 0.0);
        for cell in 0..5 {
            let term = (POINTS[cell] - points) / (1.0 + x * (POINTS[cell] - points));
            sum += cells[cell] * term;
            slope += cells[cell] * term * term;
        }
        let step = sum / slope;
        if step.abs() < 1e-13 {
            break;
        }
        (low, high) = if sum > 0.0 { (x, high) } else { (low, x) };
        x = if low < x + step && x + step < high { x + step } else { low.midpoint(high) };
    }
    cells.iter().zip(POINTS).map(|(count, own)| count * (x * (own - points)).ln_1p()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_llr_agrees_with_fishtest() {
        let mut file =
            csv::Reader::from_reader(&include_bytes!("../../../tests/data/sprt.csv")[..]);
        let cases: Vec<([u64; 5], [f64; 2], f64)> =
            file.deserialize().map(Result::unwrap).collect();
        assert_eq!(cases.len(), 60);
        for (counts, elo, expected) in cases {
            let llr = Pentanomial { counts, ..Pentanomial::new(elo) }.llr();
            assert!((llr - expected).abs() < 1e-6, "{counts:?}: {llr}, not {expected}");
        }
    }

    #[test]
    fn the_elo_and_its_interval_are_those_of_the_standings() {
        let elo = |counts| {
            let (elo, interval) = Pentanomial { counts, ..Pentanomial::new([-20.0, 0.0]) }.elo();
            format!("{elo:.2} {:.2?}", interval.map(|interval| interval.high - elo))
        };
        assert_eq!(elo([0, 0, 10, 0, 0]), "0.00 Some(51.07)");
        assert_eq!(elo([1, 1, 3, 3, 2]), "70.44 Some(141.87)");
        assert_eq!(elo([10, 0, 0, 0, 0]), "-182.73 None");
    }
}
