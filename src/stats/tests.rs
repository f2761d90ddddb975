//! The statistics against independent programs' answers, and worked examples.

use std::collections::BTreeMap;

use topseed_games::Rng;

use super::comparisons::{holm, tie_letters};
use super::intervals::p_value;
use super::*;
use crate::model::{
    Cause, End, GameResult, RankBy, Results, Roster, Scoring, SeatResult, Seating, Trace,
    VarietySource,
};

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

    /// A game of any number of seats, by each one's agent and score.
    pub fn table(&mut self, deal: Option<u32>, seats: &[(&str, f64)]) -> &mut GameResult {
        let id = self.rows.len() as u64;
        let seats = seats.iter().map(|&(name, score)| SeatResult {
            agent: self.roster.enter(name).unwrap(),
            score,
            fault: None,
        });
        self.rows.push_mut(GameResult { id, deal, seats: seats.collect(), ..GameResult::default() })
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

    pub fn rank(&self, options: &RankOptions) -> Ranking {
        rank(self.results(), &self.roster, options).unwrap()
    }

    pub(super) fn rated(&self, anchor: Option<&str>) -> Ranking {
        self.rank(&RankOptions { anchor: anchor.map(String::from), ..RankOptions::default() })
    }

    pub(super) fn by_score(&self, luck: VarietySource) -> Ranking {
        self.rank(&RankOptions { rank_by: Some(RankBy::Score), luck, ..RankOptions::default() })
    }

    pub(super) fn scored(&self, scoring: Scoring) -> Ranking {
        self.rank(&RankOptions { scoring, ..RankOptions::default() })
    }
}

const COSTS: Scoring =
    Scoring { lower_is_better: true, relative: false, failure_score: None, zero_is_real: false };

impl GameResult {
    /// Makes a game that a test has entered end in another way, at the same value.
    pub fn end_by(&mut self, end: End) {
        let ended = Self::stated(self.agents(), self.value(0), end);
        self.seats = ended.seats;
        self.capped = ended.capped;
    }
}

/// A draw from the standard normal distribution.
pub fn normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.fraction()).ln()).sqrt();
    radius * (std::f64::consts::TAU * rng.fraction()).cos()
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

pub(super) fn of<'a>(ranking: &'a Ranking, agent: &str) -> &'a Standing {
    ranking.standings.iter().find(|standing| standing.agent == agent).unwrap()
}

fn order(ranking: &Ranking) -> Vec<&str> {
    ranking.standings.iter().map(|standing| standing.agent.as_str()).collect()
}

#[track_caller]
fn assert_near(actual: impl Into<Option<f64>>, expected: f64, within: f64) {
    let actual = actual.into().expect("a number");
    assert!((actual - expected).abs() <= within, "{actual} is not {expected} ± {within}");
}

#[test]
fn ratings_match_an_independent_solver() {
    for (name, expected, seats_alike) in [
        ("ratings-roundrobin", "ratings-roundrobin", true),
        ("ratings-roundrobin", "ratings-roundrobin", false),
        ("ratings-unbalanced", "ratings-unbalanced", true),
        ("ratings-unbalanced", "ratings-unbalanced-by-seat", false),
    ] {
        let mut games = Games::default();
        for row in reference(name) {
            games.duel(None, &row["first"], &row["second"], real(&row["result"]));
        }
        let ranking = games.rank(&RankOptions { seats_alike, ..RankOptions::default() });
        for (row, standing) in
            reference(&format!("{expected}-expected")).iter().zip(&ranking.standings)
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
    games.deals("top", "a", &[2.0; 5]).deals("top", "aside", &[2.0; 5]);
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

/// The same `points` on each of `rounds` runs through as many openings.
fn repeated(points: &[f64], rounds: usize) -> Games {
    let mut games = Games::default();
    games.deals("a", "b", &points.repeat(rounds));
    for row in &mut games.rows {
        row.trace = Some(Trace(row.id % (2 * points.len() as u64)));
    }
    games
}

#[test]
fn bare_results_that_are_merged_rank_as_they_do_one_by_one_and_in_any_order() {
    let mut rng = Rng::new(1);
    let mut games = Games::default();
    for _ in 0..6000 {
        let (first, second) = [("a", "b"), ("a", "b"), ("b", "a"), ("b", "c")][rng.below(4)];
        match rng.below(10) {
            0 => games.table(None, &[("a", 1.0), ("b", rng.below(3) as f64), ("c", 0.0)]),
            _ => games.duel(None, first, second, rng.pick(&[0.0, 0.5, 1.0, 1.0])),
        };
    }
    let merged = games.rated(None);
    rng.shuffle(&mut games.rows);
    assert_eq!(games.rated(None).standings, merged.standings);
    // Games whose moves differ are never merged.
    games.rows.iter_mut().for_each(|row| row.trace = Some(Trace(rng.word())));
    let apart = games.rated(None);
    assert_eq!((merged.games, apart.games), (6000, 6000));
    for (merged, apart) in merged.standings.iter().zip(&apart.standings) {
        assert_eq!((&merged.places, &merged.by_seat), (&apart.places, &apart.by_seat));
        assert_near(merged.low, apart.low.unwrap(), 1e-6);
        assert_near(merged.high, apart.high.unwrap(), 1e-6);
    }
    for (merged, apart) in merged.by_seat.iter().zip(&apart.by_seat) {
        assert_near(merged.low, apart.low.unwrap(), 1e-9);
    }
}

#[test]
fn agents_that_were_partners_at_a_table_of_four_are_not_placed() {
    let has_partners = |names: [&'static str; 4]| {
        let mut games = Games::default();
        for deal in 0..20 {
            let won = f64::from(deal % 3 == 0);
            let scores = [won, 1.0 - won, won, 1.0 - won];
            games.table(Some(deal), &Vec::from_iter(names.into_iter().zip(scores)));
        }
        games.rated(None).has_shared_scores
    };
    assert!(has_partners(["a", "a", "b", "b"]));
    assert!(!has_partners(["a", "b", "a", "b"]));
}

#[test]
fn repeating_the_same_deals_narrows_no_interval() {
    let points = [0.0, 0.5, 1.0, 1.0, 1.0, 1.5, 1.5, 1.5, 2.0, 2.0];
    let once = repeated(&points, 1).rated(Some("b"));
    let often = repeated(&points, 100).rated(Some("b"));
    assert_eq!(of(&once, "a").elo, of(&often, "a").elo);
    assert!(once.repeats.is_empty());
    assert_eq!((often.repeats[0].distinct, often.repeats[0].deals), (10, 1000));
    let widening = of(&often, "a").high.unwrap() - of(&once, "a").high.unwrap();
    assert!((0.0..25.0).contains(&widening), "{widening}");
    assert!(often.first_seat.unwrap().low <= once.first_seat.unwrap().low + 0.01);
}

#[test]
fn one_deal_over_and_over_gives_no_interval_and_repeats_raise_no_bound() {
    let ranking = repeated(&[1.5], 500).rated(None);
    assert_eq!((of(&ranking, "a").low, ranking.pairs[0].p_holm), (None, Some(1.0)));
    let bound = |rounds| of(&repeated(&[2.0; 6], rounds).rated(Some("b")), "a").elo.unwrap();
    assert_eq!(bound(100), bound(1));
}

#[test]
fn hands_that_repeat_by_chance_all_count() {
    let games = repeated(&[0.0, 0.5, 1.0, 1.5, 2.0, 2.0], 200);
    assert!(!games.by_score(VarietySource::Positions).pairs[0].is_separated());
    assert!(games.by_score(VarietySource::Chance).pairs[0].is_separated());
}

#[test]
fn episodes_of_a_seed_are_one_observation() {
    let means = [30.0, 45.0, 50.0, 65.0, 75.0];
    let mut games = Games::default();
    for (seed, mean) in (0..).zip(means) {
        for episode in 0..=2 * seed {
            games.solo(Some(seed), "a", mean + f64::from(episode) - f64::from(seed));
        }
    }
    let standing = &games.scored(Scoring::default()).standings[0];
    let (mean, interval) = t_interval(&means);
    assert_eq!((standing.games, standing.mean, standing.interval()), (25, Some(mean), interval));
}

#[test]
fn scores_of_0_and_1_get_wilsons_interval_and_any_other_constant_a_mention() {
    let mut games = Games::default();
    for deal in 0..50 {
        games.solo(Some(deal), "never", 0.0);
        games.solo(Some(deal), "seldom", f64::from(deal == 7));
        games.solo(Some(deal), "steady", 500.0);
    }
    let ranking = games.scored(Scoring::default());
    assert_eq!(of(&ranking, "never").interval(), Some(wilson(0.0, 50.0)));
    assert_eq!(of(&ranking, "seldom").interval(), Some(wilson(1.0, 50.0)));
    assert_eq!((ranking.constant, ranking.heavy_tails), (vec![0], vec![]));
}

#[test]
fn giving_up_never_pays_whether_or_not_deals_are_known() {
    for deal in [None, Some(0)] {
        for (scoring, honest) in [(COSTS, 100.0), (Scoring::default(), -100.0)] {
            let mut games = Games::default();
            games.solo(deal, "a quitter", honest / 100.0).end_by(End::Forfeit(Cause::Crash));
            games.solo(deal, "honest", honest);
            assert_eq!(order(&games.scored(scoring)), ["honest", "a quitter"]);
        }
    }
    let mut games = Games::default();
    games.table(None, &[("a quitter", 0.0), ("honest", 0.0)]).seats[0].fault = Some(Cause::Crash);
    games.table(None, &[("honest", -2.0), ("shark", 2.0)]);
    assert_eq!(order(&games.by_score(VarietySource::Chance)), ["shark", "honest", "a quitter"]);
}

fn ladder() -> Games {
    let mut games = Games::default();
    let wins = [2.0, 2.0, 2.0, 1.0].repeat(5);
    games.deals("ace", "mid", &wins).deals("mid", "weak", &wins);
    games
}

#[test]
fn a_bound_that_settles_no_place_is_listed_after_the_rated_agents() {
    let mut games = ladder();
    games.deals("guest", "weak", &[2.0; 6]).deals("visitor", "ace", &[0.0; 6]);
    let ranking = games.rated(None);
    assert_eq!(order(&ranking), ["ace", "mid", "weak", "visitor", "guest"]);
    let unplaced: Vec<_> = ranking.standings.iter().map(|standing| standing.unplaced).collect();
    assert_eq!(unplaced, [false, false, false, true, true]);
    assert_eq!(of(&ranking, "guest").bound, Some(Bound::Lower));
}

#[test]
fn a_bound_beyond_the_ratings_or_a_sweep_of_their_end_settles_a_place() {
    let mut games = ladder();
    games.deals("high", "mid", &[2.0; 100]).deals("mid", "low", &[2.0; 100]);
    games.deals("giant killer", "ace", &[2.0; 5]).deals("weak", "last", &[2.0; 5]);
    games.deals("top", "high", &[2.0; 5]);
    let ranking = games.rated(None);
    let expected = ["top", "high", "giant killer", "ace", "mid", "weak", "last", "low"];
    assert_eq!(order(&ranking), expected);
    assert!(ranking.standings.iter().all(|standing| !standing.unplaced));
}

#[test]
fn a_table_is_rated_as_its_pairs_and_level_seats_share_their_places() {
    let mut tables = Games::default();
    let mut pairs = Games::default();
    for scores in [[3.0, 2.0, 1.0], [5.0, 5.0, 0.0], [0.0, 1.0, 2.0], [1.0, 0.0, 0.0]] {
        let seats = [("a", scores[0]), ("b", scores[1]), ("c", scores[2])];
        tables.table(None, &seats);
        for (one, other) in [(0, 1), (0, 2), (1, 2)] {
            pairs.table(None, &[seats[one], seats[other]]);
        }
    }
    let seats_alike = RankOptions { seats_alike: true, ..RankOptions::default() };
    let ranking = tables.rank(&seats_alike);
    for standing in pairs.rank(&seats_alike).standings {
        assert_eq!(of(&ranking, &standing.agent).elo, standing.elo);
    }
    let a = of(&ranking, "a");
    assert_eq!((a.games, a.wins, a.draws, a.losses), (4, 2, 1, 1));
    assert_eq!((&a.places[..], a.mean_place), (&[2.5, 0.5, 1.0][..], Some(1.625)));
    assert_eq!((ranking.objective.sides(), ranking.by_seat[0].score), (3, 5.5 / 8.0));
    assert_eq!(ranking.first_seat, None);
}

#[test]
fn an_agent_in_several_seats_never_meets_itself_and_table_sizes_mix() {
    let mut games = Games::default();
    games.table(None, &[("a", 3.0), ("b", 2.0), ("a", 1.0), ("b", 0.0)]);
    games.table(None, &[("b", 1.0), ("a", 0.0)]);
    let ranking = games.rated(None);
    assert_eq!(ranking.pairs[0].record(), Record { wins: 3, draws: 0, losses: 2 });
    assert_eq!((of(&ranking, "a").games, of(&ranking, "a").wins), (2, 1));
    let sizes: Vec<_> = ranking.by_seat.iter().map(|seat| seat.seats).collect();
    assert_eq!(sizes, [2, 2, 4, 4, 4, 4]);
}

#[test]
fn by_score_an_observation_is_the_mean_over_a_deals_games() {
    let mut games = Games::default();
    let mut means = Vec::new();
    for (deal, stake) in (0..).zip([1.0, 300.25, -2.0, 0.1]) {
        games.table(Some(deal), &[("a", stake), ("b", -stake)]);
        games.table(Some(deal), &[("b", 1.0), ("a", -1.0)]);
        means.push((stake - 1.0) / 2.0);
    }
    let ranking = games.by_score(VarietySource::Chance);
    let (mean, interval) = t_interval(&means);
    assert_near(of(&ranking, "a").mean, mean, 1e-12);
    assert_near(of(&ranking, "a").low, interval.unwrap().low, 1e-9);
    assert_near(ranking.pairs[0].difference, 2.0 * mean, 1e-12);
    assert_near(ranking.pairs[0].head_to_head, 2.0 * mean, 1e-12);
    assert_near(ranking.by_seat[0].score, 303.35 / 8.0, 1e-12);
    assert_eq!((order(&ranking), order(&games.rated(None))), (vec!["a", "b"], vec!["b", "a"]));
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
    let pair = &games.scored(COSTS).pairs[0];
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
        let ranking = games.scored(Scoring { lower_is_better, relative: true, ..COSTS });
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

#[test]
fn a_bound_below_the_agent_that_was_swept_is_not_shown() {
    let ranking = Games::default().deals("winner", "loser", &[2.0]).rated(None);
    assert_eq!(order(&ranking), ["winner", "loser"]);
    assert!(ranking.standings.iter().all(|own| own.elo.is_none() && own.bound.is_none()));
}

#[test]
fn beside_agents_with_many_games_one_with_few_has_no_place() {
    let mut games = ladder();
    games.deals("lucky", "ace", &[1.5]);
    let ranking = games.rated(None);
    assert_eq!(order(&ranking), ["ace", "mid", "weak", "lucky"]);
    assert!(of(&ranking, "lucky").unplaced && of(&ranking, "lucky").ties.is_empty());

    let mut games = Games::default();
    for deal in 0..20 {
        games.solo(Some(deal), "regular", f64::from(deal));
    }
    games.solo(Some(3), "lucky", 100.0);
    let ranking = games.scored(Scoring::default());
    assert_eq!(order(&ranking), ["regular", "lucky"]);
    assert!(of(&ranking, "lucky").unplaced);
}

#[test]
fn strength_that_the_seat_could_explain_is_not_tested_unless_seats_are_alike() {
    for rank_by in [RankBy::Wins, RankBy::Score] {
        let mut games = Games::default();
        for game in 0..100 {
            games.duel(None, "white", "black", f64::from(game % 4 > 0));
        }
        let separation = |games: &Games, seats_alike| {
            let options = RankOptions { rank_by: Some(rank_by), seats_alike, ..Default::default() };
            let ranking = games.rank(&options);
            (ranking.difference("white", "black").unwrap().separation(), ranking.confounded.len())
        };
        assert_eq!(separation(&games, false), (Separation::Untested, 1));
        assert_eq!(separation(&games, true), (Separation::Ahead, 0));
        games.duel(None, "black", "white", 0.0);
        assert_eq!(separation(&games, false), (Separation::NotSeparated, 0));
        games.rows.pop();
        for seating in [Seating::AsListed, Seating::Unrecorded] {
            games.rows.iter_mut().for_each(|row| row.seating = seating);
            assert_eq!(separation(&games, false), (Separation::Ahead, 0));
        }
    }
}

#[test]
fn two_agents_on_uneven_deals_differ_by_their_paired_difference() {
    let mut games = Games::default();
    let leads = [3.0, 9.0, 4.0, 8.0, 1.0, 5.0];
    for deal in 0..12 {
        let level = 100.0 * f64::from(deal);
        games.solo(Some(deal), "all", level);
        if let Some(lead) = leads.get(deal as usize) {
            games.solo(Some(deal), "low deals", level + lead);
        }
    }
    let ranking = games.scored(Scoring::default());
    let (lead, interval) = t_interval(&leads);
    assert_near(of(&ranking, "all").mean, 550.0, 1e-9);
    assert_near(of(&ranking, "low deals").mean, 550.0 + lead, 1e-9);
    assert_near(ranking.pairs[0].low, interval.unwrap().low, 1e-9);
}

#[test]
fn an_agent_that_is_better_on_every_shared_deal_ranks_higher_however_others_did() {
    let mut games = Games::default();
    for deal in 0..12 {
        games.solo(Some(deal), "full", 100.0);
        games.solo(Some(deal), "weak", if deal < 6 { 90.0 } else { 0.0 });
        if deal < 6 {
            games.solo(Some(deal), "partial", 101.0 + f64::from(deal % 2));
        }
    }
    let ranking = games.scored(Scoring::default());
    assert_eq!(order(&ranking), ["partial", "full", "weak"]);
    assert!(ranking.pairs[0].is_separated());
}

#[test]
fn a_ring_of_shared_deals_keeps_the_means_of_least_squares() {
    let mut games = Games::default();
    for deal in 0..30 {
        let pair =
            [[("a", 100.0), ("b", 98.0)], [("b", 96.0), ("c", 91.0)], [("c", 91.0), ("a", 51.0)]];
        for (agent, score) in pair[deal as usize % 3] {
            games.solo(Some(deal), agent, score);
        }
    }
    // Each of the three differences gives up a third of the 47 by which the ring fails to close.
    let ranking = games.scored(Scoring::default());
    assert_near(ranking.difference("c", "a").unwrap().lead, 40.0 - 47.0 / 3.0, 1e-6);
    assert_near(ranking.difference("b", "a").unwrap().lead, 47.0 / 3.0 - 2.0, 1e-6);
}

#[test]
fn five_equal_differences_separate_samples_that_lie_far_apart() {
    let mut games = Games::default();
    for deal in 0..5 {
        games.solo(Some(deal), "a", 996.0 + f64::from(deal));
        games.solo(Some(deal), "b", 11.0 + f64::from(deal));
    }
    assert!(games.scored(Scoring::default()).pairs[0].is_separated());
}

#[test]
fn with_no_deals_in_common_welchs_test_matches_scipy() {
    let mut games = Games::default();
    for (agent, scores) in [("a", &[12.0, 15.0, 11.0, 18.0][..]), ("b", &[7.0, 8.0, 6.0, 9.0, 7.5])]
    {
        for &score in scores {
            games.solo(None, agent, score);
        }
    }
    games.solo(None, "once", 1.0);
    let ranking = games.scored(Scoring::default());
    assert_near(ranking.pairs[0].p_holm, 0.021_043, 1e-6);
    assert_near(ranking.pairs[0].low, 1.68863, 1e-5);
    assert_eq!(of(&ranking, "once").ties, "", "a letter needs a test");
}

#[test]
fn by_score_a_game_missing_from_a_round_robin_hardly_moves_the_means() {
    // The hawk outscores each opponent, but the doves score more in all.
    let payoff = |own: &str, other: &str| match (own == "hawk", other == "hawk") {
        (false, false) => 6.0,
        (own_is_hawk, _) => f64::from(own_is_hawk),
    };
    let mut games = Games::default();
    let names = ["dove", "hawk", "pigeon"];
    for deal in 0..20 {
        for (a, b) in names.iter().flat_map(|a| names.map(|b| (*a, b))).filter(|(a, b)| a != b) {
            games.table(Some(deal), &[(a, payoff(a, b)), (b, payoff(b, a))]);
        }
    }
    games.rows.pop();
    let ranking = games.by_score(VarietySource::Chance);
    assert!(ranking.is_adjusted);
    assert_near(of(&ranking, "dove").mean, 3.0, 1e-6);
    assert_near(of(&ranking, "hawk").mean, 1.0, 1e-6);
    assert_eq!(ranking.upsets, [[0, 2], [1, 2]]);
}

#[test]
fn equal_scores_leave_three_deals_in_n_open() {
    let mut games = Games::default();
    for deal in 0..30 {
        games.solo(Some(deal), "a", 50.0);
        games.solo(Some(deal), "b", 50.0);
    }
    let ranking = games.scored(Scoring::default());
    assert_near(of(&ranking, "a").low, 45.0, 1e-9);
    assert_near(ranking.pairs[0].high, 5.0, 1e-9);
    assert_eq!(ranking.pairs[0].p_holm, Some(1.0));
}

#[test]
fn an_agent_that_only_crashes_has_no_mean_by_itself() {
    let mut games = Games::default();
    for deal in 0..5 {
        games.solo(Some(deal), "a", 0.0).end_by(End::Forfeit(Cause::Crash));
    }
    let standing = &games.scored(Scoring::default()).standings[0];
    assert_eq!((standing.mean, standing.median, standing.faults), (None, None, 5));
}

/// Each pair's share of 20 games, of which each agent sits first in half.
fn with_shares(shares: &[(&str, &str, f64)]) -> Games {
    let mut games = Games::default();
    for &(a, b, share) in shares {
        games.deals(
            a,
            b,
            &Vec::from_iter((0..10).map(|deal| 2.0 * f64::from(f64::from(deal) < 10.0 * share))),
        );
    }
    games
}

fn by_nash(games: &Games) -> Ranking {
    games.rank(&RankOptions { rank_by: Some(RankBy::Nash), ..RankOptions::default() })
}

#[test]
fn nash_averages_solve_a_worked_game_and_ignore_copies() {
    // Each weight of a ring is in proportion to the margin between the other two.
    let mut shares =
        vec![("rock", "scissors", 0.9), ("scissors", "paper", 0.7), ("paper", "rock", 0.7)];
    shares.extend([("rock", "well", 0.8), ("scissors", "well", 0.4), ("paper", "well", 0.6)]);
    let once = by_nash(&with_shares(&shares));
    for (agent, nash, weight) in
        [("rock", 0.5, 0.25), ("scissors", 0.5, 0.25), ("paper", 0.5, 0.5), ("well", 0.4, 0.0)]
    {
        assert_near(of(&once, agent).nash, nash, 1e-5);
        assert_near(of(&once, agent).weight, weight, 1e-5);
    }
    shares.extend([
        ("rock", "copy", 0.9),
        ("copy", "paper", 0.7),
        ("copy", "well", 0.4),
        ("copy", "scissors", 0.5),
    ]);
    let twice = by_nash(&with_shares(&shares));
    for standing in &once.standings {
        assert_near(of(&twice, &standing.agent).nash, standing.nash.unwrap(), 1e-5);
    }
    assert_near(of(&twice, "copy").weight, 0.125, 1e-4);
    assert_eq!(order(&twice)[4], "well");
}

#[test]
fn a_nash_ranking_needs_every_pair_unless_the_run_is_incomplete() {
    let games = with_shares(&[("a", "b", 0.7), ("b", "c", 0.7)]);
    let options = RankOptions { rank_by: Some(RankBy::Nash), ..RankOptions::default() };
    assert!(rank(games.results(), &games.roster, &options).is_err());
    let so_far = games.rank(&RankOptions { is_incomplete: true, ..options });
    assert_eq!(so_far.objective.rank_by(), RankBy::Wins);
}

#[test]
fn stakes_that_cancel_on_every_deal_leave_doubt_on_both_sides() {
    let mut games = Games::default();
    for deal in 0..30 {
        games.table(Some(deal), &[("a", 1.0), ("b", -1.0)]);
        games.table(Some(deal), &[("b", 1.0), ("a", -1.0)]);
    }
    let ranking = games.by_score(VarietySource::Chance);
    assert_near(of(&ranking, "a").low, -0.1, 1e-9);
    assert_near(of(&ranking, "a").high, 0.1, 1e-9);
}
