//! The gate's error rates, measured by showing made-up games to the real judges.

use topseed_games::Rng;

use super::Outcome;
use super::judges::{Comparison, Duel, Judge, Rematch, Shortlist};
use crate::config::{Margin, Place};
use crate::model::{GameResult, Scoring};
use crate::play::Played;
use crate::stats::sequential::{elo_of, expected_points};

#[derive(Clone, Copy)]
enum Model {
    /// The baseline's points per game against its opponent, and the share of draws.
    Versus { points: f64, draws: f64 },
    /// Like 2048: four clusters of scores, with a deviation of about half the mean.
    Clustered,
    /// Like a falling-block game: the same risk at every move.
    Exponential,
}

#[derive(Clone, Copy)]
struct Scenario {
    model: Model,
    /// Elo, or percent of the mean.
    tolerance: f64,
    /// The deals of a stored run; None is head to head, with the usual budget.
    stored: Option<u32>,
}

impl Scenario {
    /// A score of an agent that is weaker than the baseline by `drop`.
    fn scorer(self, drop: f64) -> impl Fn(&mut Rng) -> f64 {
        let kept = match self.model {
            Model::Versus { points, .. } => expected_points(elo_of(points) - drop),
            _ => 1.0 - drop / 100.0,
        };
        move |rng| match (self.model, rng.fraction()) {
            (Model::Versus { draws, .. }, luck) if luck < draws => 0.5,
            (Model::Versus { draws, .. }, luck) => f64::from(luck < kept + draws / 2.0),
            (Model::Exponential, luck) => -kept * (1.0 - luck).ln(),
            (Model::Clustered, luck) => {
                let cluster = [0.06, 0.31, 0.85].iter().filter(|&&edge| luck > edge).count();
                kept * [7.0, 15.0, 31.0, 56.0][cluster] * (0.85 + 0.3 * rng.fraction())
            }
        }
    }

    fn comparison(self, stored_points: Option<f64>) -> Comparison {
        let versus = matches!(self.model, Model::Versus { .. });
        let text = format!("{}{}", self.tolerance, if versus { "" } else { "%" });
        let (names, margin) =
            (Default::default(), Margin::tolerance(&text, Place::Unknown).unwrap());
        match stored_points {
            _ if !versus => Comparison::solo(names, &margin, Scoring::default()),
            None => Comparison::versus(names, &margin),
            Some(points) => Comparison::gauntlet(names, &margin, &[points]),
        }
        .unwrap()
    }

    /// One check of a candidate that is weaker by `drop`: its outcome and its games.
    fn check(self, drop: f64, rng: &mut Rng) -> (Outcome, u64) {
        let (candidate, baseline) = (self.scorer(drop), self.scorer(0.0));
        let versus = matches!(self.model, Model::Versus { .. });
        let game = |deal, first: u16, score: f64| {
            let score = if versus && first == 1 { 1.0 - score } else { score };
            let agents = [first].into_iter().chain(versus.then_some(1 - first));
            GameResult { deal: Some(deal), ..GameResult::stated(agents, score, Default::default()) }
        };
        let games = if versus || self.stored.is_none() { 2 } else { 1 };
        let mut judge: Box<dyn Judge> = match self.stored {
            None => Box::new(Duel(self.comparison(None))),
            Some(deals) => {
                let mut play =
                    |deal| (0..games).map(|first| game(deal, first, baseline(rng))).collect();
                let stored: Vec<(_, Vec<_>)> = (0..deals).map(|deal| (deal, play(deal))).collect();
                let total: f64 =
                    stored.iter().flat_map(|deal| &deal.1).map(|row| row.value_of(0)).sum();
                let comparison = self.comparison(Some(total / f64::from(2 * deals)));
                Box::new(Rematch::new(
                    Some(comparison),
                    stored.into_iter().collect(),
                    vec![String::new(); 2],
                ))
            }
        };
        let (mut shortlist, mut played) =
            (Shortlist::default(), [Played::default(), Played::default()]);
        for deal in 0..self.stored.unwrap_or(10_000) {
            for first in 0..games {
                let score = if versus || first == 0 { candidate(rng) } else { baseline(rng) };
                played[usize::from(first)].result = game(deal, first, score);
            }
            if judge.see(&played[..games.into()], &mut shortlist) {
                break;
            }
        }
        let finding = judge.conclude();
        (finding.outcome, finding.games)
    }

    /// The percentage of checks with each outcome, and their mean number of games.
    fn rates(self, drop: f64, runs: u64) -> ([f64; 3], f64) {
        let (mut rates, mut games) = ([0.0; 3], 0);
        for run in 0..runs {
            let (outcome, played) = self.check(drop, &mut Rng::keyed([run, drop.to_bits(), 0, 0]));
            rates[outcome as usize] += 100.0 / runs as f64;
            games += played;
        }
        (rates, games as f64 / runs as f64)
    }

    /// Prints a row of the table in `docs/ci.md`, and fails if an error is too common.
    fn measure(self, label: &str, runs: u64) {
        let ([false_pass, ..], _) = self.rates(self.tolerance, runs);
        let ([pass, undecided, false_fail], games) = self.rates(0.0, runs);
        println!("| {label} | {false_pass:.1} | {false_fail:.1} | {undecided:.1} | {games:.0} |");
        assert!(false_pass <= 6.0 && false_fail <= 6.0, "{label}: {false_pass}, {false_fail}");
        assert!(pass >= 80.0, "{label}: a gate that seldom decides is seldom wrong");
    }
}

const EVEN: Model = Model::Versus { points: 0.5, draws: 0.3 };
const LOPSIDED: Model = Model::Versus { points: 0.8, draws: 0.2 };
/// The standard error of a rate near 5% is then 0.4%. Wide tolerances keep these runs short.
const RUNS: u64 = 3000;

#[test]
fn head_to_head_with_two_seats_errs_at_most_6_percent() {
    Scenario { model: EVEN, tolerance: 40.0, stored: None }.measure("two seats", RUNS);
}

#[test]
fn head_to_head_in_a_solo_game_errs_at_most_6_percent() {
    Scenario { model: Model::Clustered, tolerance: 5.0, stored: None }.measure("solo", RUNS);
}

#[test]
fn a_stored_solo_run_errs_at_most_6_percent() {
    Scenario { model: Model::Clustered, tolerance: 10.0, stored: Some(800) }.measure("solo", RUNS);
}

#[test]
fn a_stored_gauntlet_errs_at_most_6_percent_even_against_a_weak_opponent() {
    Scenario { model: EVEN, tolerance: 50.0, stored: Some(600) }.measure("even", RUNS);
    Scenario { model: LOPSIDED, tolerance: 50.0, stored: Some(800) }.measure("lopsided", RUNS);
}

#[test]
#[ignore = "prints the table in docs/ci.md, which takes a minute or two"]
fn error_rates_at_the_default_tolerances() {
    for (label, model, tolerance, stored) in [
        ("Two seats, 30% draws", EVEN, 20.0, None),
        ("Two seats, 80% draws", Model::Versus { points: 0.5, draws: 0.8 }, 20.0, None),
        ("Solo, like 2048", Model::Clustered, 5.0, None),
        ("Solo, exponential", Model::Exponential, 5.0, None),
        ("Stored solo, like 2048, 3,000 games", Model::Clustered, 5.0, Some(3000)),
        ("Stored gauntlet, even, 6,400 games", EVEN, 20.0, Some(3200)),
        ("Stored gauntlet, scoring 80%, 9,400 games", LOPSIDED, 20.0, Some(4700)),
    ] {
        Scenario { model, tolerance, stored }.measure(label, 5000);
    }
}
