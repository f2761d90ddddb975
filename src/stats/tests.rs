//! The statistics against independent programs' answers, worked examples and simulation.

use std::collections::BTreeMap;

use topseed_games::Rng;

use super::comparisons::{holm, tie_letters};
use super::fit::{ELO, expected};
use super::intervals::p_value;
use super::*;
use crate::model::{AgentId, Cause, End, GameResult, Results, Roster, Scoring, Trace};

/// Games entered by the agents' names.
#[derive(Default)]
pub struct Games {
    pub roster: Roster,
    pub rows: Vec<GameResult>,
}

impl Games {
    pub fn solo(&mut self, deal: Option<u32>, agent: &str, score: f64) -> &mut GameResult {
        self.add(deal, &[agent], score)
    }

    fn add(&mut self, deal: Option<u32>, names: &[&str], value: f64) -> &mut GameResult {
        let id = self.rows.len() as u64;
        let agents = names.iter().map(|name| self.roster.enter(name).unwrap());
        self.rows.push_mut(GameResult { id, deal, ..GameResult::stated(agents, value, End::Over) })
    }

    pub fn duel(
        &mut self,
        deal: Option<u32>,
        first: &str,
        second: &str,
        score: f64,
    ) -> &mut GameResult {
        self.add(deal, &[first, second], score)
    }

    /// Both games of each deal; `points` are a's in all, from 0 to 2.
    pub fn deals(&mut self, a: &str, b: &str, points: &[f64]) -> &mut Self {
        for (deal, &points) in (0..).zip(points) {
            self.duel(Some(deal), a, b, points.min(1.0));
            self.duel(Some(deal), b, a, 1.0 - (points - 1.0).max(0.0));
        }
        self
    }

    pub fn results(&self) -> Results {
        let mut results = Results::default();
        self.rows.iter().for_each(|row| results.push(row));
        results
    }

    fn field(&self) -> Vec<AgentId> {
        let mut field: Vec<_> = (0..self.roster.agents().len() as AgentId).collect();
        field.sort_by_key(|&id| self.roster.name(id));
        field
    }

    fn rated(&self, anchor: Option<&str>) -> Ranking {
        let anchor = anchor.map(|name| self.roster.find(name).unwrap());
        rank_versus(self.results(), &self.roster, &self.field(), anchor)
    }

    fn scored(&self, scoring: Scoring) -> Ranking {
        rank_solo(self.results(), &self.roster, &self.field(), scoring)
    }
}

impl GameResult {
    /// Makes a game that a test has entered end in another way, at the same value.
    pub fn end_by(&mut self, end: End) {
        let ended = Self::stated(self.agents(), self.value(0), end);
        self.seats = ended.seats;
        self.capped = ended.capped;
    }
}

fn reference(name: &str) -> Vec<BTreeMap<String, String>> {
    let path = format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let rows: Vec<_> =
        csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    rows
}

fn real(cell: &str) -> f64 {
    cell.parse().unwrap()
}

fn of<'a>(ranking: &'a Ranking, agent: &str) -> &'a Standing {
    ranking.standings.iter().find(|standing| standing.agent == agent).unwrap()
}

#[track_caller]
fn assert_near(actual: impl Into<Option<f64>>, expected: f64, within: f64) {
    let actual = actual.into().expect("a number");
    assert!((actual - expected).abs() <= within, "{actual} is not {expected} ± {within}");
}

#[test]
fn ratings_match_an_independent_solver() {
    for name in ["ratings-roundrobin", "ratings-unbalanced"] {
        let mut games = Games::default();
        for row in reference(name) {
            games.duel(None, &row["first"], &row["second"], real(&row["result"]));
        }
        let ranking = games.rated(None);
        for (row, standing) in reference(&format!("{name}-expected")).iter().zip(&ranking.standings)
        {
            assert_eq!(standing.agent, row["agent"]);
            assert_near(standing.elo, real(&row["elo"]), 0.001);
        }
    }
}

#[test]
fn wilson_intervals_match_statsmodels() {
    for row in reference("wilson") {
        let interval = wilson(real(&row["successes"]), real(&row["n"]));
        assert_near(interval.low, real(&row["low"]), 1e-9);
        assert_near(interval.high, real(&row["high"]), 1e-9);
    }
}

#[test]
fn solo_standings_and_paired_tests_match_scipy() {
    let mut games = Games::default();
    for row in reference("solo") {
        games.solo(row["deal"].parse().ok(), &row["agent"], real(&row["score"]));
    }
    let ranking = games.scored(Scoring::default());
    for (row, s) in reference("solo-expected").iter().zip(&ranking.standings) {
        assert_eq!((&s.agent, s.games as f64), (&row["agent"], real(&row["games"])));
        let values = [s.mean, s.low, s.high, s.median, s.iqm];
        for (value, key) in values.into_iter().zip(["mean", "low", "high", "median", "iqm"]) {
            assert_near(value, real(&row[key]), 1e-5);
        }
    }
    for row in reference("solo-paired-expected") {
        let names = [&row["a"], &row["b"]];
        let pair =
            ranking.pairs.iter().find(|p| names.contains(&&p.a) && names.contains(&&p.b)).unwrap();
        let (sign, low, high) =
            if pair.a == row["a"] { (1.0, "low", "high") } else { (-1.0, "high", "low") };
        assert_near(pair.difference, sign * real(&row["difference"]), 1e-5);
        assert_near(pair.low, sign * real(&row[low]), 1e-5);
        assert_near(pair.high, sign * real(&row[high]), 1e-5);
        assert_near(pair.p_holm, real(&row["p_holm"]), 1e-6 * real(&row["p_holm"]));
    }
    let ties: Vec<_> = ranking.standings.iter().map(|standing| &standing.ties).collect();
    assert_eq!(ties, ["a", "a", "a", ""]);
}

#[test]
fn t_quantiles_invert_the_p_value_on_both_sides_of_the_switch_to_series() {
    assert_near(t_quantile(1.0), 12.706_204_736, 1e-6);
    assert_near(t_quantile(1000.0), 1.962_339_081, 1e-8);
    for freedom in (1..1100).map(f64::from).chain([1e6, 1e9, f64::INFINITY]) {
        assert_near(p_value(t_quantile(freedom), freedom), 0.05, 1e-8);
    }
    assert_near(p_value(8.0, 1000.0) / p_value(8.0, 999.999_999), 1.0, 1e-6);
}

#[test]
fn all_draws_keep_an_interval() {
    let mut games = Games::default();
    for deal in 0..10 {
        games.duel(Some(deal), "a", "b", 0.5);
        games.duel(Some(deal), "b", "a", 0.5);
    }
    let ranking = games.rated(Some("b"));
    assert_eq!((of(&ranking, "a").elo, of(&ranking, "b").low), (Some(0.0), None));
    assert_near(of(&ranking, "a").high, 51.07, 0.005);
}

#[test]
fn paired_games_get_the_worked_interval() {
    let points = [0.0, 0.5, 1.0, 1.0, 1.0, 1.5, 1.5, 1.5, 2.0, 2.0];
    let ranking = Games::default().deals("a", "b", &points).rated(Some("b"));
    assert_near(of(&ranking, "a").elo, 70.44, 0.005);
    assert_near(of(&ranking, "a").high, 70.44 + 141.87, 0.01);
}

#[test]
fn a_sweep_is_a_bound() {
    for (deals, bound) in [(10, 182.7), (20, 316.6)] {
        let ranking = Games::default().deals("b", "a", &vec![2.0; deals]).rated(None);
        let [b, a] = &ranking.standings[..] else { panic!("two agents") };
        assert_near(b.elo, bound, 0.05);
        assert_eq!(
            (b.bound, b.low, a.elo, a.bound, a.low),
            (Some(Bound::Lower), None, Some(0.0), None, None)
        );
    }
}

#[test]
fn a_ladder_of_sweeps_places_each_group_after_those_it_rests_on() {
    let mut games = Games::default();
    games.deals("a", "b", &[2.0; 10]).deals("a", "c", &[2.0; 10]).deals("b", "c", &[2.0; 10]);
    let ranking = games.rated(None);
    assert_near(of(&ranking, "b").elo, -182.7, 0.05);
    assert_near(of(&ranking, "c").elo, -428.1, 0.05);
    assert_eq!(of(&ranking, "c").bound, Some(Bound::Upper));
    assert_near(of(&games.rated(Some("c")), "a").elo, 428.1, 0.05);
    assert!(ranking.standings.iter().all(|standing| standing.ties.is_empty()));
}

#[test]
fn pools_have_their_own_ranks_and_an_agent_off_every_path_is_unrated() {
    let mut games = Games::default();
    games.roster.enter("absent").unwrap();
    games.deals("x", "y", &[1.5; 4]).deals("a", "b", &[1.5; 4]);
    games.deals("top", "a", &[2.0; 4]).deals("top", "aside", &[2.0; 4]);
    let ranking = games.rated(None);
    let rows: Vec<_> =
        ranking.standings.iter().map(|s| (&*s.agent, s.pool, s.rank, s.elo.is_some())).collect();
    let expected = [
        ("top", Some(1), 1, true),
        ("a", Some(1), 2, true),
        ("b", Some(1), 3, true),
        ("aside", Some(1), 4, false),
        ("x", Some(2), 1, true),
        ("y", Some(2), 2, true),
        ("absent", None, 7, false),
    ];
    assert_eq!(rows, expected);
    assert_eq!(of(&ranking, "x").elo, of(&ranking, "a").elo);
}

#[test]
fn a_long_lopsided_chain_converges() {
    let mut games = Games::default();
    let points = [[2.0; 9].as_slice(), &[1.0]].concat();
    for link in 0..300 {
        games.deals(&link.to_string(), &(link + 1).to_string(), &points);
    }
    let ranking = games.rated(Some("300"));
    assert_near(of(&ranking, "0").elo, 300.0 * 400.0 * 19_f64.log10(), 0.001);
}

#[test]
fn a_ring_of_significant_wins_is_found_and_a_ladder_is_not() {
    let wins = [2.0, 1.5].repeat(10);
    let mut ring = Games::default();
    ring.deals("rock", "scissors", &wins)
        .deals("scissors", "paper", &wins)
        .deals("paper", "rock", &wins);
    assert_eq!(ring.rated(None).cycles.examples, [[0, 1, 2]]);
    let mut ladder = Games::default();
    ladder.deals("a", "b", &wins).deals("b", "c", &wins).deals("a", "c", &wins);
    assert_eq!(ladder.rated(None).cycles.count, 0);
}

#[test]
fn repeats_are_reported_from_twenty_deals_with_under_ten_traces() {
    for (deals, traces, reported) in [(20, 9, true), (20, 10, false), (19, 1, false)] {
        let mut games = Games::default();
        games.deals("a", "b", &vec![1.0; deals]);
        assert!(games.rated(None).repeats.is_empty());
        games.rows.iter_mut().for_each(|row| row.trace = Some(Trace(row.id % traces)));
        assert_eq!(!games.rated(None).repeats.is_empty(), reported);
    }
}

#[test]
fn the_first_seat_is_judged_by_deals_whoever_sits_in_it() {
    let mut games = Games::default();
    let scores = [1.0, 1.0, 1.0, 0.0].repeat(25);
    for (deal, &score) in (0..).zip(&scores) {
        games.duel(Some(deal), "b", "a", score);
        games.duel(Some(deal), "a", "b", score);
    }
    let seat = games.rated(None).first_seat.unwrap();
    assert_eq!(seat.record, Record { wins: 150, draws: 0, losses: 50 });
    assert_near(seat.low, t_interval(&scores).1.unwrap().low, 1e-12);
}

#[test]
fn holm_steps_down_and_skips_what_has_no_test() {
    let mut p = [0.04, f64::NAN, 0.01, 0.03, 0.9];
    holm(&mut p);
    assert_eq!(format!("{p:.2?}"), "[0.09, NaN, 0.04, 0.09, 0.90]");
}

#[test]
fn a_row_carries_the_letter_of_each_run_it_is_in() {
    assert_eq!(tie_letters(5, |a, b| b - a < 2 && b < 4), ["a", "ab", "bc", "c", ""]);
    assert_eq!(tie_letters(30, |a, b| b - a < 3)[27], "z-ab");
}

#[test]
fn a_constant_lead_is_judged_by_a_sign_test_and_a_repeated_deal_counts_once() {
    let mut games = Games::default();
    for deal in 0..6 {
        games.solo(Some(deal), "a", f64::from(deal) + 2.0);
        games.solo(Some(deal), "a", f64::from(deal));
        games.solo(Some(deal), "b", f64::from(deal));
    }
    let pair = &games.scored(Scoring { lower_is_better: true, relative: false }).pairs[0];
    assert_eq!((&*pair.a, pair.difference, pair.p_holm), ("b", Some(-1.0), Some(1.0 / 32.0)));
}

#[test]
fn a_relative_ranking_weighs_deals_alike_and_gives_a_forfeit_nothing() {
    let mut games = Games::default();
    for (deal, (a, b)) in (0..).zip([(1.0, 2.0), (1.0, 4.0), (1000.0, 500.0)]) {
        games.solo(Some(deal), "a", a);
        games.solo(Some(deal), "b", b);
        games.solo(Some(deal), "quitter", 0.5).end_by(End::Forfeit(Cause::Crash));
    }
    let means = |lower_is_better| {
        let ranking = games.scored(Scoring { lower_is_better, relative: true });
        ranking
            .standings
            .iter()
            .map(|s| format!("{} {:.3}", s.agent, s.mean.unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(means(false), ["b 0.833", "a 0.583", "quitter 0.000"]);
    assert_eq!(means(true), ["a 0.833", "b 0.583", "quitter 0.000"]);
}

#[test]
fn tiles_get_rates_and_other_metrics_their_mean() {
    let mut games = Games::default();
    games.roster.metrics = vec!["max_tile".into(), "depth".into()];
    for metrics in [[256.0, -1.5], [1024.0, 0.0], [1024.0, f64::NAN], [f64::NAN, 10.5]] {
        games.solo(None, "a", 1.0).metrics = metrics.into();
    }
    let standing = &games.scored(Scoring::default()).standings[0];
    let rates: Vec<_> = standing.tiles.iter().map(|rate| (rate.tile, rate.rate)).collect();
    assert_eq!(rates, [(256, 1.0), (512, 2.0 / 3.0), (1024, 2.0 / 3.0)]);
    assert_eq!(standing.metrics, BTreeMap::from([("depth".into(), 3.0)]));
}

/// The share of intervals that hold the truth, over round robins in which `play(lead, luck)` gives
/// a game's result from the first seat's true lead and the two agents' luck on the deal.
fn coverage(agents: usize, dealt: bool, play: impl Fn(f64, [f64; 3], &mut Rng) -> f64) -> f64 {
    let truth = |agent: usize| 30.0 * (agent as f64 - (agents - 1) as f64 / 2.0);
    let (mut rng, mut covered, mut all) = (Rng::new(1), 0, 0);
    let names: Vec<_> = (0..agents).map(|agent| agent.to_string()).collect();
    for _ in 0..2400 / agents {
        let mut games = Games::default();
        for deal in 0..40 {
            let luck: Vec<_> = (0..=agents).map(|_| rng.fraction()).collect();
            for (a, b) in
                (0..agents).flat_map(|a| (0..agents).map(move |b| (a, b))).filter(|(a, b)| a != b)
            {
                let score = play(
                    expected((truth(a) - truth(b)) / ELO),
                    [luck[a], luck[b], luck[agents]],
                    &mut rng,
                );
                games.duel(dealt.then_some(deal), &names[a], &names[b], score);
            }
        }
        for standing in games.rated(None).standings {
            let Interval { low, high } = standing.interval().unwrap();
            covered += u32::from((low..=high).contains(&truth(standing.agent.parse().unwrap())));
            all += 1;
        }
    }
    f64::from(covered) / f64::from(all)
}

#[test]
fn rating_intervals_cover_the_truth_93_to_97_times_in_100() {
    let win = |share: f64, rng: &mut Rng| f64::from(u8::from(rng.fraction() < share));
    let drawish = |share: f64, _, rng: &mut Rng| {
        if rng.fraction() < 0.6 { 0.5 } else { win((share - 0.3) / 0.4, rng) }
    };
    let shares = [
        ("independent", coverage(3, false, |share, _, rng| win(share, rng))),
        ("60% draws", coverage(2, true, drawish)),
        (
            "deals favour a seat",
            coverage(2, true, |share, [.., seat], rng| win(share + 0.8 * (seat - 0.5), rng)),
        ),
        (
            "deals favour an agent",
            coverage(6, true, |share, [a, b, _], rng| win(share + 0.29 * (a - b), rng)),
        ),
    ];
    assert!(shares.iter().all(|(_, share)| (0.93..=0.97).contains(share)), "{shares:?}");
}

#[test]
fn mean_intervals_cover_the_truth_93_to_97_times_in_100() {
    let mut rng = Rng::new(1);
    let covers = |_: &u32| {
        let scores: Vec<_> = (0..100).map(|_| -(1.0 - rng.fraction()).ln()).collect();
        t_interval(&scores).1.is_some_and(|interval| (interval.low..=interval.high).contains(&1.0))
    };
    let covered = (0..4000).filter(covers).count();
    assert!((3720..=3880).contains(&covered), "{covered} of 4000");
}
