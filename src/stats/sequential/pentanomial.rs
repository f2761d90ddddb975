//! The exact generalised SPRT on a deal's points per game.
//!
//! A pair of games has five outcomes. A deal of more seats has finer steps, and the test is the same.

use std::f64::consts::LN_10;

use smallvec::SmallVec;

use super::clear::SHARE_OF_RISK;
use super::likelihood::{OutcomeCount, misfit_of_mean, misfit_of_t, moments};
use super::{Decision, ErrorRates, LookKind, elo_of, expected_points};
use crate::stats::{Interval, t_quantile};

/// The candidate's points per game in each kind of pair.
const PAIRS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// What an empty cell counts, which keeps the root of the fit inside its range.
const EMPTY_CELL: f64 = 0.001;
/// Points are rounded to so many steps, so that sums in another order share a cell.
const STEPS: f64 = (1 << 24) as f64;
/// The normalised Elo of a game whose mean is one deviation above a half.
const NORMALIZED_ELO: f64 = 800.0 / LN_10;

#[derive(Clone, Debug)]
pub struct Pentanomial {
    /// By points.
    cells: Vec<OutcomeCount>,
    deals: f64,
    games_per_deal: f64,
    /// The Elo that fails, and the Elo that passes.
    elo: [f64; 2],
    is_normalized: bool,
    /// Whether a clear drop fails when the deals run out. Few games can't tell two close hypotheses
    /// apart, however lopsided they are.
    pub has_last_look: bool,
}

impl Pentanomial {
    pub fn logistic(elo: [f64; 2], games_per_deal: usize) -> Self {
        Self {
            cells: PAIRS.map(|points| OutcomeCount { points, deals: 0.0 }).into(),
            deals: 0.0,
            games_per_deal: games_per_deal as f64,
            elo,
            is_normalized: false,
            has_last_look: false,
        }
    }

    pub fn normalized(elo: [f64; 2], games_per_deal: usize) -> Self {
        Self { is_normalized: true, ..Self::logistic(elo, games_per_deal) }
    }

    /// Adds a deal, by the candidate's mean points in it.
    pub fn add(&mut self, points: f64, weight: f64) {
        let points = (points * STEPS).round() / STEPS;
        let place = self.cells.partition_point(|cell| cell.points < points);
        match self.cells.get_mut(place).filter(|cell| cell.points == points) {
            Some(cell) => cell.deals += weight,
            None => self.cells.insert(place, OutcomeCount { points, deals: weight }),
        }
        self.deals += weight;
    }

    /// The pairs by the candidate's points, worst first, if the deals are pairs of games.
    pub fn counts(&self) -> Option<[u64; 5]> {
        let cells = <[OutcomeCount; 5]>::try_from(&self.cells[..]).ok()?;
        (self.games_per_deal == 2.0).then(|| cells.map(|cell| cell.deals.round() as u64))
    }

    pub fn llr(&self) -> f64 {
        let [failing, passing] = self.misfits();
        failing - passing
    }

    /// The loss in log-likelihood under the Elo that fails, and under the one that passes.
    fn misfits(&self) -> [f64; 2] {
        let filled =
            |cell: &OutcomeCount| OutcomeCount { deals: cell.deals.max(EMPTY_CELL), ..*cell };
        let cells: SmallVec<[OutcomeCount; 16]> = self.cells.iter().map(filled).collect();
        self.elo.map(|elo| match self.is_normalized {
            true => misfit_of_t(&cells, self.t_of(elo)),
            false => misfit_of_mean(&cells, expected_points(elo)),
        })
    }

    pub fn decision(&self, risks: ErrorRates, look: LookKind) -> Option<Decision> {
        let is_last = look == LookKind::Last && self.has_last_look;
        let fails = is_last && self.is_clearly_below(SHARE_OF_RISK * risks.false_fail);
        risks.decide(self.llr()).or(fails.then_some(Decision::Fail))
    }

    /// Whether the Elo is shown, at this `risk`, to be below the one that fails.
    fn is_clearly_below(&self, risk: f64) -> bool {
        let (mean, variance) = self.moments();
        let failing = match self.is_normalized {
            true => 0.5 + self.t_of(self.elo[0]) * variance.sqrt(),
            false => expected_points(self.elo[0]),
        };
        // Chernoff's bound: a misfit of x, on one side, has a chance of about exp(-x) at most.
        mean < failing && (-self.misfits()[0]).exp() <= risk
    }

    /// The candidate's points less the baseline's, at the Elo that fails and the Elo that passes.
    pub fn gains(&self) -> Option<[f64; 2]> {
        (!self.is_normalized).then(|| self.elo.map(|elo| 2.0 * expected_points(elo) - 1.0))
    }

    /// By how many deviations a deal's mean is above a half, at this normalised Elo.
    fn t_of(&self, elo: f64) -> f64 {
        elo * self.games_per_deal.sqrt() / NORMALIZED_ELO
    }

    /// The mean and the variance of the deals so far.
    fn moments(&self) -> (f64, f64) {
        moments(self.cells.iter().copied())
    }

    /// The candidate's Elo and its interval, as the standings would give them. If one side won
    /// every game, there is no interval, and the Elo is a bound.
    pub fn elo(&self) -> (f64, Option<Interval>) {
        let (mean, variance) = self.moments();
        if mean == 0.0 || mean == 1.0 {
            return ((2.0 * mean - 1.0) * elo_of(0.05_f64.powf(1.0 / self.deals)), None);
        }
        // Results that never vary still leave three quarters of a point in doubt.
        let least = 0.75 / (self.games_per_deal.max(2.0) * self.deals);
        let error = (variance / (self.deals - 1.0).max(1.0)).sqrt().max(least);
        let margin = t_quantile(f64::INFINITY) * error * 400.0 / (LN_10 * mean * (1.0 - mean));
        (elo_of(mean), Interval::around(elo_of(mean), margin))
    }

    /// The normalised Elo and the margin of its interval, if the test is in it and deals differ.
    pub fn normalized_elo(&self) -> Option<(f64, f64)> {
        let (mean, variance) = self.moments();
        let elo = (mean - 0.5) / variance.sqrt() / self.t_of(1.0);
        let margin = t_quantile(f64::INFINITY) / self.deals.sqrt() / self.t_of(1.0);
        (self.is_normalized && variance > 0.0).then_some((elo, margin))
    }

    /// The deals still needed at the pace so far, or at either hypothesis's if that is quicker.
    /// Deals that all end alike can only keep their pace.
    pub fn deals_to_go(&self, risks: ErrorRates) -> f64 {
        let llr = self.llr();
        let variance = self.moments().1;
        let usual = if variance == 0.0 {
            0.0
        } else if self.is_normalized {
            self.t_of(self.elo[1] - self.elo[0]).powi(2) / 2.0
        } else {
            let gap = expected_points(self.elo[1]) - expected_points(self.elo[0]);
            gap * gap / (2.0 * variance.max(gap / 4.0))
        };
        let distance = risks.bound(Decision::leaning(llr)).abs() - llr.abs();
        distance / usual.max(llr.abs() / self.deals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_pairs(mut test: Pentanomial, counts: [u64; 5]) -> Pentanomial {
        for (points, count) in PAIRS.into_iter().zip(counts) {
            (0..count).for_each(|_| test.add(points, 1.0));
        }
        test
    }

    fn cases(file: &str) -> Vec<([u64; 5], [f64; 2], f64)> {
        csv::Reader::from_reader(file.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    #[test]
    fn the_logistic_llr_agrees_with_fishtest() {
        let cases = cases(include_str!("../../../tests/data/sprt.csv"));
        assert_eq!(cases.len(), 60);
        for (counts, elo, expected) in cases {
            let llr = with_pairs(Pentanomial::logistic(elo, 2), counts).llr();
            assert!((llr - expected).abs() < 1e-6, "{counts:?}: {llr}, not {expected}");
        }
    }

    #[test]
    fn the_normalized_llr_agrees_with_fishtest() {
        let cases = cases(include_str!("../../../tests/data/sprt-normalized.csv"));
        assert_eq!(cases.len(), 30);
        for (counts, elo, expected) in cases {
            let llr = with_pairs(Pentanomial::normalized(elo, 2), counts).llr();
            assert!((llr - expected).abs() < 1e-4, "{counts:?}: {llr}, not {expected}");
        }
    }

    #[test]
    fn the_two_models_can_give_opposite_verdicts() {
        let llr = |test| with_pairs(test, [450, 35580, 78000, 36230, 480]).llr();
        assert_eq!(format!("{:.2}", llr(Pentanomial::normalized([0.0, 2.0], 2))), "3.17");
        assert_eq!(format!("{:.2}", llr(Pentanomial::logistic([0.0, 2.0], 2))), "-3.62");
    }

    #[test]
    fn the_normalized_llr_of_mirrored_counts_is_mirrored_even_with_empty_cells() {
        for pattern in 0..243_usize {
            let counts = [1, 3, 9, 27, 81].map(|digit| [0, 1, 300][pattern / digit % 3]);
            let [ll, ld, level, wd, ww] = counts;
            for [low, high] in [[0.0, 2.0], [-20.0, 0.0], [-100.0, 100.0]] {
                let llr = with_pairs(Pentanomial::normalized([low, high], 2), counts).llr();
                let mirror = Pentanomial::normalized([-high, -low], 2);
                let mirrored = with_pairs(mirror, [ww, wd, level, ld, ll]).llr();
                assert!((llr + mirrored).abs() < 1e-3, "{counts:?}, {low}: {llr}, {mirrored}");
            }
        }
    }

    #[test]
    fn the_elo_and_its_interval_are_those_of_the_standings() {
        let elo = |counts| {
            let (elo, interval) = with_pairs(Pentanomial::logistic([-20.0, 0.0], 2), counts).elo();
            format!("{elo:.2} {:.2?}", interval.map(|interval| interval.high - elo))
        };
        assert_eq!(elo([0, 0, 10, 0, 0]), "0.00 Some(51.07)");
        assert_eq!(elo([1, 1, 3, 3, 2]), "70.44 Some(141.87)");
        assert_eq!(elo([10, 0, 0, 0, 0]), "-182.73 None");
    }

    #[test]
    fn a_short_match_that_is_clearly_lost_fails_at_the_last_look_alone() {
        for new in [Pentanomial::logistic, Pentanomial::normalized] {
            for (counts, last) in [
                ([22, 0, 7, 0, 1], Some(Decision::Fail)),
                ([1, 0, 7, 0, 22], None),
                ([12, 0, 12, 0, 6], None),
                ([3, 0, 0, 0, 0], None),
            ] {
                let test =
                    Pentanomial { has_last_look: true, ..with_pairs(new([-10.0, 0.0], 2), counts) };
                let looks = [LookKind::Interim, LookKind::Last];
                let decisions = looks.map(|look| test.decision(ErrorRates::default(), look));
                assert_eq!(decisions, [None, last], "{counts:?}");
            }
        }
    }

    #[test]
    fn level_pairs_are_forecast_at_their_own_pace() {
        let to_go = |elo| {
            let test = with_pairs(Pentanomial::logistic(elo, 2), [0, 0, 20, 0, 0]);
            test.deals_to_go(ErrorRates::default())
        };
        assert_eq!(to_go([-20.0, 0.0]).round(), 30.0);
        assert!(to_go([-5.0, 5.0]) > 1e9);
    }
}
