//! Measuring a check's error rates, by giving simulated games to the real judges.

use smallvec::smallvec;
use topseed_games::Rng;

use super::Outcome;
use super::judges::{
    BASELINE, CANDIDATE, ComparedDeal, Comparison, DuelJudge, Judge, RematchJudge, Shortlist,
    StoredGames,
};
use crate::base::notice::EvidenceSource;
use crate::config::{Criteria, Place};
use crate::model::{
    BySeat, End, GameResult, Objective, Prices, RankBy, Scoring, SeatResult, Trace, VarietySource,
};
use crate::play::Played;
use crate::stats::sequential::{elo_of, expected_points, seat_weights};
use crate::stats::tests::normal;

#[derive(Clone, Copy)]
enum Model {
    /// The baseline's points per game against its opponent, and the share of draws.
    Versus { points: f64, draws: f64 },
    /// Two deterministic agents, whose every deal is one of so many openings.
    Openings(u64),
    /// So many seats, in a Plackett-Luce order. The first has an advantage, and half of a seat's
    /// luck is the deal's.
    Table(usize),
    /// So many seats that play for chips, with cards that are the deal's.
    Stakes(usize),
    /// Like 2048: four clusters of scores, with a deviation of about half the mean.
    Clustered,
    /// Like a falling-block game: the same risk at every move.
    Exponential,
    /// Like a contest: inputs of many sizes, on which the two differ by a few percent.
    Contest,
    /// The two score alike, but for rare deals on which the candidate scores nothing.
    RareZeros,
    /// The two cost alike, but for rare deals on which the candidate costs four times as much.
    RareCosts,
    /// This share of the deals can be solved, for a score of 1. A weaker agent misses some of those.
    Sparse(f64),
    /// Lognormal with this σ, half of whose variance is the deal's.
    HeavyTail(f64),
}

impl Model {
    fn objective(self) -> Objective {
        let (seats, rank_by) = match self {
            Self::Versus { .. } | Self::Openings(_) => (2, RankBy::Wins),
            Self::Table(seats) => (seats, RankBy::Wins),
            Self::Stakes(seats) => (seats, RankBy::Score),
            _ => (1, RankBy::Score),
        };
        let lower_is_better = matches!(self, Self::RareCosts);
        let scoring = Scoring { lower_is_better, ..Scoring::default() };
        Objective::new(seats, Some(rank_by), scoring)
    }

    /// The scores of the agent in seat `own`, which is weaker than the baseline by `drop`, and of
    /// its opponents. `deal` is each seat's luck on the deal, from 0 to 1.
    fn scores(self, own: usize, drop: f64, deal: &[f64], rng: &mut Rng) -> BySeat<f64> {
        let kept = 1.0 - drop / 100.0;
        let score = match self {
            Self::Versus { points, draws } => return duel(own, elo_of(points) - drop, draws, rng),
            Self::Openings(_) => return duel(own, -drop, 0.1, rng),
            Self::Table(seats) => {
                let handicap = -drop * std::f64::consts::LN_10 / 400.0;
                let is_fresh = rng.below(2) == 0;
                let score = |seat: usize| {
                    let luck = if is_fresh { rng.fraction() } else { deal[seat] };
                    let strength = 0.2 * f64::from(seat == 0) + handicap * f64::from(seat == own);
                    strength - (-(1.0 - luck).ln()).ln()
                };
                return (0..seats).map(score).collect();
            }
            Self::Stakes(seats) => {
                let hand = |seat: usize| {
                    3.0 * deal[seat] + 0.5 * normal(rng) - drop * f64::from(seat == own)
                };
                let hands: Vec<_> = (0..seats).map(hand).collect();
                let mean = hands.iter().sum::<f64>() / seats as f64;
                return hands.iter().map(|hand| hand - mean).collect();
            }
            Self::Clustered => {
                let luck = rng.fraction();
                let cluster = [0.06, 0.31, 0.85].iter().filter(|&&edge| luck > edge).count();
                kept * [7.0, 15.0, 31.0, 56.0][cluster] * (0.85 + 0.3 * rng.fraction())
            }
            Self::Exponential => -kept * (1.0 - rng.fraction()).ln(),
            Self::Contest => (500.0 + 1000.0 * deal[0]) * (kept + 0.02 * normal(rng)),
            Self::RareZeros => (90.0 + 20.0 * deal[0]) * f64::from(rng.fraction() < kept),
            Self::Sparse(share) => f64::from(deal[0] < share && rng.fraction() < kept),
            Self::HeavyTail(sigma) => {
                let of_deal = normal(&mut Rng::new(deal[0].to_bits()));
                kept * (sigma * (of_deal + normal(rng)) / std::f64::consts::SQRT_2).exp()
            }
            Self::RareCosts => {
                let is_disaster = rng.fraction() < drop / 300.0;
                (90.0 + 20.0 * deal[0]) * if is_disaster { 4.0 } else { 1.0 }
            }
        };
        smallvec![score]
    }

    /// The candidate's games on a deal, and `with_baseline` the baseline's solo game too. `check`
    /// tells one check's openings from another's.
    fn deal(
        self,
        check: u64,
        deal: u32,
        drop: f64,
        with_baseline: bool,
        rng: &mut Rng,
    ) -> Vec<GameResult> {
        let opening = if let Self::Openings(all) = self { Some(rng.word() % all) } else { None };
        let mut fixed = opening.map(|opening| Rng::keyed([check, opening, 1, 0]));
        let rng = fixed.as_mut().unwrap_or(rng);
        let luck: BySeat<_> = (0..self.objective().sides()).map(|_| rng.fraction()).collect();
        let game = |own: usize| {
            let scores = self.scores(own, drop, &luck, rng).into_iter().enumerate();
            let seats = scores.map(|(seat, score)| SeatResult {
                agent: if seat == own { CANDIDATE } else { BASELINE },
                score,
                fault: None,
            });
            let trace = opening.map(|opening| Trace(2 * opening + own as u64));
            GameResult { deal: Some(deal), seats: seats.collect(), trace, ..GameResult::default() }
        };
        let mut games: Vec<_> = (0..self.objective().sides()).map(game).collect();
        if with_baseline && games[0].is_solo() {
            let score = self.scores(0, 0.0, &luck, rng)[0];
            let seats = smallvec![SeatResult { agent: BASELINE, score, fault: None }];
            games.push(GameResult { seats, ..games[0].clone() });
        }
        games
    }
}

fn duel(own: usize, elo: f64, draws: f64, rng: &mut Rng) -> BySeat<f64> {
    let luck = rng.fraction();
    let points =
        if luck < draws { 0.5 } else { f64::from(luck < expected_points(elo) + draws / 2.0) };
    if own == 0 { smallvec![points, 1.0 - points] } else { smallvec![1.0 - points, points] }
}

#[derive(Clone, Copy)]
struct Scenario {
    model: Model,
    /// The keys of its `[[check]]` table.
    keys: &'static [(&'static str, &'static str)],
    /// The drop that must fail, and the one that must pass.
    drops: [f64; 2],
    /// The deals of a stored run; None is head to head.
    stored: Option<u32>,
    /// Of these many comparisons, only the first is ever of a changed agent.
    comparisons: usize,
    most_games: u64,
}

/// Percentages of the checks.
#[derive(Debug, Default)]
struct Rates {
    passed: f64,
    undecided: f64,
    failed: f64,
    mean_games: f64,
}

impl Scenario {
    const fn new(model: Model, keys: &'static [(&str, &str)], drop: f64) -> Self {
        Self { model, keys, drops: [drop, 0.0], stored: None, comparisons: 1, most_games: 20_000 }
    }

    const fn stored(self, deals: u32) -> Self {
        Self { stored: Some(deals), ..self }
    }

    fn judge(self, check: u64, rng: &mut Rng) -> Box<dyn Judge> {
        let (objective, luck) = (self.model.objective(), VarietySource::Positions);
        let mut criteria = Criteria::default();
        for (key, text) in self.keys {
            criteria.set(key, text, Place::Unknown).unwrap();
        }
        let Some(deals) = self.stored else {
            let comparison = Comparison::head_to_head(
                Default::default(),
                &criteria,
                objective,
                luck,
                objective.sides(),
            );
            return Box::new(DuelJudge::new(comparison.unwrap()));
        };
        let mut stored = StoredGames::new(objective.sides() as u64);
        let games = (0..deals).flat_map(|deal| self.model.deal(check, deal, 0.0, false, rng));
        let games = Vec::from_iter(games);
        games.iter().zip(0..).for_each(|(game, id)| stored.insert(id, game));
        let points = Prices::of(objective, &games).mean(&games, CANDIDATE);
        let comparison = Comparison::stored("", &criteria, objective, luck, &[points]).unwrap();
        Box::new(RematchJudge::new(Some(comparison), stored, vec![String::new(); 2], objective))
    }

    /// One comparison of a candidate that is weaker by `drop`: its outcome and its games.
    fn compare(self, check: u64, drop: f64) -> (Outcome, u64) {
        let rng = &mut Rng::keyed([check, drop.to_bits(), 0, 0]);
        let mut judge = self.judge(check, rng);
        judge.comparison().unwrap().share_risk(self.comparisons);
        let mut shortlist = Shortlist::default();
        let seats = self.model.objective().sides();
        for deal in 0..self.stored.unwrap_or((self.most_games / seats.max(2) as u64) as u32) {
            let games = self.model.deal(check, deal, drop, self.stored.is_none(), rng);
            let played = games.into_iter().map(|result| Played { result, ..Played::default() });
            if judge.see(&Vec::from_iter(played), &mut shortlist) {
                break;
            }
        }
        let comparison = judge.comparison().unwrap();
        (comparison.decide().0.into(), comparison.games)
    }

    fn rates(self, drop: f64, checks: u64) -> Rates {
        let mut rates = Rates::default();
        for check in 0..checks {
            let mut worst = Outcome::Pass;
            for index in 0..self.comparisons as u64 {
                let drop = if index == 0 { drop } else { self.drops[1] };
                let (outcome, games) = self.compare(check + (index << 32), drop);
                worst = worst.max(outcome);
                rates.mean_games += games as f64 / checks as f64;
            }
            *[&mut rates.passed, &mut rates.undecided, &mut rates.failed][worst as usize] +=
                100.0 / checks as f64;
        }
        rates
    }

    /// Prints a row of the table in `docs/methods.md`. Returns the rate of false passes, and the rates
    /// for a candidate that should pass.
    fn measure(self, label: &str, checks: u64) -> (f64, Rates) {
        let false_pass = self.rates(self.drops[0], checks).passed;
        let rates = self.rates(self.drops[1], checks);
        let Rates { undecided, failed, mean_games, .. } = rates;
        println!("| {label} | {false_pass:.1} | {failed:.1} | {undecided:.1} | {mean_games:.0} |");
        (false_pass, rates)
    }

    #[track_caller]
    fn assert_sound(self, checks: u64) {
        let (false_pass, rates) = self.measure("", checks);
        assert!(false_pass <= 6.0 && rates.failed <= 6.0, "{false_pass}, {rates:?}");
        assert!(rates.passed >= 80.0, "a gate that seldom decides is seldom wrong: {rates:?}");
    }
}

const EVEN: Model = Model::Versus { points: 0.5, draws: 0.3 };
const LOPSIDED: Model = Model::Versus { points: 0.8, draws: 0.2 };
/// The standard error of a rate near 5% is then 0.5%. Wide tolerances keep these checks short.
const CHECKS: u64 = 2000;
const ELO_60: &[(&str, &str)] = &[("tolerance", "60")];

#[test]
fn head_to_head_by_wins_errs_at_most_6_percent() {
    Scenario::new(EVEN, ELO_60, 60.0).assert_sound(CHECKS);
    Scenario::new(Model::Table(4), ELO_60, 60.0).assert_sound(500);
}

#[test]
fn head_to_head_by_score_errs_at_most_6_percent() {
    Scenario::new(Model::Clustered, &[("tolerance", "15%")], 15.0).assert_sound(400);
    Scenario::new(Model::Stakes(3), &[("tolerance", "0.2")], 0.2).assert_sound(400);
}

#[test]
fn a_test_for_a_gain_in_score_errs_at_most_6_percent() {
    let scenario = Scenario::new(Model::Clustered, &[("bounds", "0,15%")], 0.0);
    Scenario { drops: [0.0, -15.0], ..scenario }.assert_sound(400);
}

#[test]
fn rare_disasters_seldom_pass_as_a_clear_case() {
    for model in [Model::RareZeros, Model::RareCosts] {
        Scenario::new(model, &[("tolerance", "10%")], 10.0).assert_sound(300);
    }
}

#[test]
fn rare_successes_err_at_most_6_percent() {
    Scenario::new(Model::Sparse(0.1), &[("tolerance", "20%")], 20.0).assert_sound(200);
    Scenario::new(Model::Sparse(0.05), &[("tolerance", "0.02")], 40.0).assert_sound(200);
}

#[test]
fn a_heavy_tail_errs_at_most_6_percent() {
    Scenario::new(Model::HeavyTail(1.5), &[("tolerance", "50%")], 50.0).assert_sound(200);
}

#[test]
fn a_budget_that_runs_out_errs_at_most_6_percent() {
    for (model, most_games) in
        [(Model::RareZeros, 120), (Model::RareCosts, 360), (Model::Clustered, 20)]
    {
        let scenario = Scenario { most_games, ..Scenario::new(model, &[], 5.0) };
        let (false_pass, rates) = scenario.measure("", 1500);
        assert!(false_pass <= 6.0 && rates.failed <= 6.0, "{false_pass}, {rates:?}");
    }
}

#[test]
fn the_last_look_by_wins_passes_nobody_seldom_errs_and_fails_a_drop_of_300_elo() {
    for model in [EVEN, Model::Versus { points: 0.5, draws: 0.0 }, Model::Table(4)] {
        let scenario =
            |keys, most_games| Scenario { most_games, ..Scenario::new(model, keys, 20.0) };
        for (most_games, drop) in [(20, 0.0), (60, 0.0), (60, 20.0)] {
            let [with, without] = [&[][..], &[("bounds", "-20,0")]]
                .map(|keys| scenario(keys, most_games).rates(drop, 1000));
            assert_eq!(with.passed, without.passed);
            assert!(with.passed <= 6.0 && with.failed <= without.failed + 1.0, "{with:?}");
        }
        assert!(scenario(&[], 60).rates(300.0, 200).failed >= 95.0);
    }
}

/// The percentages of false passes and false fails, where `outcome` judges a candidate that is
/// weaker by so many tolerances.
fn errors_of_one_look(checks: u64, outcome: impl Fn(f64, &mut Rng) -> Outcome) -> [f64; 2] {
    [(1.0, Outcome::Pass), (0.0, Outcome::Fail)].map(|(drop, wrong)| {
        let errors = (0..checks).filter(|&check| outcome(drop, &mut Rng::new(check)) == wrong);
        100.0 * errors.count() as f64 / checks as f64
    })
}

#[test]
fn a_few_training_runs_err_at_most_6_percent() {
    let (solo, criteria) = (Model::Contest.objective(), Criteria::default());
    let mut fresh =
        Comparison::head_to_head(Default::default(), &criteria, solo, VarietySource::Positions, 1)
            .unwrap();
    fresh.supply = EvidenceSource::Runs;
    for runs in [[3, 3], [5, 5], [3, 10]] {
        let errors = errors_of_one_look(3000, |drop, rng| {
            let mut games = [Vec::new(), Vec::new()];
            for (role, mean) in [(CANDIDATE, 100.0 - 5.0 * drop), (BASELINE, 100.0)] {
                let run = |_| GameResult::stated([role], mean + 10.0 * normal(rng), End::Over);
                games[usize::from(role)].extend((0..runs[usize::from(role)]).map(run));
            }
            let [own, other] = &games;
            let deals = match own.len() == other.len() {
                true => Vec::from_iter(
                    own.iter()
                        .zip(other)
                        .map(|(a, b)| ComparedDeal::head_to_head([a, b].into_iter(), solo)),
                ),
                false => Vec::from_iter(
                    own.iter()
                        .chain(other)
                        .map(|run| ComparedDeal::head_to_head([run].into_iter(), solo)),
                ),
            };
            fresh.with_deals(deals.into_iter().collect()).decide().0.into()
        });
        assert!(errors.iter().all(|rate| (2.0..=6.0).contains(rate)), "{runs:?}: {errors:?}");
    }
}

#[test]
fn uneven_seats_err_at_most_6_percent() {
    let mut criteria = Criteria::default();
    criteria.set("tolerance", "100", Place::Unknown).unwrap();
    let wins = EVEN.objective();
    let fresh =
        Comparison::head_to_head(Default::default(), &criteria, wins, VarietySource::Positions, 1)
            .unwrap();
    for games_as_first in [20, 80] {
        let seats = || (0..100).map(|game| usize::from(game >= games_as_first));
        let weights = seat_weights(seats().map(|seat| (1.0, [1.0 - 2.0 * seat as f64]))).unwrap();
        let errors = errors_of_one_look(200, |drop, rng| {
            let deals = seats().zip(&weights).map(|(seat, &weight)| {
                let mean = expected_points(-100.0 * drop) + [0.2, -0.2][seat];
                let game = GameResult::stated(
                    [CANDIDATE, BASELINE],
                    f64::from(rng.fraction() < mean),
                    End::Over,
                );
                ComparedDeal { weight, ..ComparedDeal::head_to_head([&game].into_iter(), wins) }
            });
            fresh.with_deals(deals.collect()).decide().0.into()
        });
        assert!(errors.iter().all(|&rate| rate <= 6.0), "{games_as_first}: {errors:?}");
    }
}

#[test]
fn a_steady_gap_is_decided_within_200_deals() {
    let scenario = Scenario::new(Model::Contest, &[("tolerance", "1%")], 1.0);
    let scenario = Scenario { most_games: 400, ..scenario };
    assert!(scenario.rates(4.3, 100).failed > 99.9);
    assert!(scenario.rates(-4.3, 100).passed > 99.9);
}

#[test]
fn a_stored_run_errs_at_most_6_percent_even_against_a_weak_opponent() {
    const ELO_100: &[(&str, &str)] = &[("tolerance", "100")];
    Scenario::new(Model::Clustered, &[("tolerance", "20%")], 20.0).stored(200).assert_sound(200);
    Scenario::new(EVEN, ELO_100, 100.0).stored(150).assert_sound(200);
    Scenario::new(LOPSIDED, ELO_100, 100.0).stored(200).assert_sound(200);
    Scenario::new(Model::Table(3), ELO_100, 100.0).stored(120).assert_sound(200);
}

#[test]
fn deterministic_agents_with_few_openings_err_at_most_6_percent() {
    for openings in [7, 49] {
        let (false_pass, rates) =
            Scenario::new(Model::Openings(openings), ELO_60, 60.0).measure("", 300);
        assert!(false_pass <= 6.0 && rates.failed <= 6.0, "{false_pass}, {rates:?}");
    }
}

#[test]
fn an_unchanged_candidate_fails_ten_tasks_together_at_most_6_percent() {
    let scenario =
        Scenario { comparisons: 10, ..Scenario::new(EVEN, &[("tolerance", "100")], 100.0) };
    let rates = scenario.rates(0.0, 1000);
    assert!(rates.failed <= 6.0 && rates.passed >= 90.0, "{rates:?}");
}

#[test]
fn alpha_and_beta_each_set_their_own_rate() {
    let keys = &[("tolerance", "60"), ("alpha", "0.2"), ("beta", "0.01")];
    let (false_pass, rates) = Scenario::new(EVEN, keys, 60.0).measure("", 1000);
    assert!((14.0..22.0).contains(&false_pass) && rates.failed < 2.0, "{false_pass}, {rates:?}");
}

/// Rows of the table in `docs/methods.md`, which takes some minutes.
mod error_rates {
    use super::*;

    const ELO_40: &[(&str, &str)] = &[("tolerance", "40")];

    fn print<const N: usize>(rows: [(&str, Scenario); N]) {
        let measured = rows.map(|(label, scenario)| scenario.measure(label, CHECKS));
        for (false_pass, rates) in measured {
            assert!(false_pass <= 6.0 && rates.failed <= 6.0, "{false_pass}, {rates:?}");
        }
    }

    #[test]
    #[ignore = "slow"]
    fn with_two_seats() {
        // With 30% draws a game's deviation is 0.418, so 40 normalised Elo are 33.5 logistic ones.
        let normalized = &[("tolerance", "40"), ("elo_model", "normalized")];
        print([
            ("Two seats, 30% draws | 20 Elo", Scenario::new(EVEN, &[], 20.0)),
            ("Deterministic, 49 openings | 20 Elo", Scenario::new(Model::Openings(49), &[], 20.0)),
            ("Two seats, 30% draws | 40 normalized", Scenario::new(EVEN, normalized, 33.5)),
        ]);
    }

    #[test]
    #[ignore = "slow"]
    fn with_more_seats() {
        print([
            ("Three seats | 20 Elo", Scenario::new(Model::Table(3), &[], 20.0)),
            ("Four seats | 20 Elo", Scenario::new(Model::Table(4), &[], 20.0)),
        ]);
    }

    #[test]
    #[ignore = "slow"]
    fn alone() {
        let solo = |model| Scenario::new(model, &[], 5.0);
        print([
            ("Solo, like 2048 | 5%", solo(Model::Clustered)),
            ("Solo, like a contest | 5%", solo(Model::Contest)),
            ("Solo, 10% solved | 5%", solo(Model::Sparse(0.1))),
        ]);
    }

    #[test]
    #[ignore = "slow"]
    fn by_other_scores() {
        let solo = |model| Scenario::new(model, &[], 5.0);
        let by_score = |seats| Scenario::new(Model::Stakes(seats), &[("tolerance", "0.1")], 0.1);
        let gain = Scenario::new(Model::Clustered, &[("bounds", "0,10%")], 0.0);
        print([
            ("Four seats by score | 0.1", by_score(4)),
            (
                "Solo, lognormal with σ = 2 | 30%",
                Scenario::new(Model::HeavyTail(2.0), &[("tolerance", "30%")], 30.0),
            ),
            ("Solo, rare zeros | 5%", solo(Model::RareZeros)),
            ("Solo, rare fourfold costs | 5%", solo(Model::RareCosts)),
            ("Solo, like 2048 | Bounds 0, 10%", Scenario { drops: [0.0, -10.0], ..gain }),
            (
                "Solo, exponential | 15%",
                Scenario::new(Model::Exponential, &[("tolerance", "15%")], 15.0),
            ),
        ]);
    }

    #[test]
    #[ignore = "slow"]
    fn against_a_stored_run() {
        let solo = Scenario::new(Model::Clustered, &[("tolerance", "10%")], 10.0);
        print([
            (
                "Stored gauntlet, 1,600 games | 40 Elo",
                Scenario::new(EVEN, ELO_40, 40.0).stored(800),
            ),
            ("Stored solo, like 2048, 800 games | 10%", solo.stored(800)),
        ]);
    }

    #[test]
    #[ignore = "slow"]
    fn on_a_suite() {
        let task = Scenario::new(EVEN, ELO_60, 60.0);
        print([("Ten two-seat tasks | 60 Elo", Scenario { comparisons: 10, ..task })]);
    }
}
