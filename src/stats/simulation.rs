//! Measuring the coverage of the standings' intervals, in simulated tournaments.

use topseed_games::Rng;

use super::fit::{ELO, expected};
use super::tests::{Games, normal};
use super::{RankOptions, Ranking, Standing};
use crate::model::{RankBy, Scoring, Trace, VarietySource};

const NAMES: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];
/// The standard error of a coverage near 95% is then about half a point.
const QUICK: usize = 2400;

/// A way to make up a ranking, and each agent's true figure in it.
struct Case {
    label: &'static str,
    rank: fn(&mut Rng) -> Ranking,
    truth: fn(usize, usize) -> f64,
}

/// Percentages of the intervals.
#[derive(Debug)]
struct Coverage {
    covered: f64,
    /// Those of rankings with a heavy tail.
    warned: f64,
}

impl Case {
    fn measure(&self, intervals: usize) -> Coverage {
        let mut rng = Rng::new(1);
        let mut outcomes = Vec::new();
        while outcomes.len() < intervals {
            let ranking = (self.rank)(&mut rng);
            let is_warned = !ranking.heavy_tails.is_empty();
            let covers = |standing| self.covers(standing, ranking.standings.len());
            outcomes.extend(ranking.standings.iter().filter_map(covers).map(|c| (c, is_warned)));
        }
        let percent = |test: fn(&&(bool, bool)) -> bool| {
            100.0 * outcomes.iter().filter(test).count() as f64 / outcomes.len() as f64
        };
        Coverage {
            covered: percent(|(covered, _)| *covered),
            warned: percent(|(_, warned)| *warned),
        }
    }

    fn covers(&self, standing: &Standing, agents: usize) -> Option<bool> {
        let agent = NAMES.iter().position(|&name| name == standing.agent)?;
        let interval = standing.interval()?;
        Some((interval.low..=interval.high).contains(&(self.truth)(agent, agents)))
    }
}

/// Agents 30 Elo apart, around 0.
fn elo(agent: usize, agents: usize) -> f64 {
    30.0 * (agent as f64 - (agents - 1) as f64 / 2.0)
}

fn win(share: f64, rng: &mut Rng) -> f64 {
    f64::from(rng.fraction() < share)
}

/// The first seat's points, from its true share of them, and the luck on the deal of its agent,
/// of the other agent and of the seat.
type Play = fn(f64, [f64; 3], &mut Rng) -> f64;

fn round_robin(agents: usize, deals: u32, play: Play, rng: &mut Rng) -> Games {
    let mut games = Games::default();
    for deal in 0..deals {
        let luck: Vec<_> = (0..=agents).map(|_| rng.fraction()).collect();
        for a in 0..agents {
            for b in (0..agents).filter(|&b| b != a) {
                let share = expected((elo(a, agents) - elo(b, agents)) / ELO);
                let points = play(share, [luck[a], luck[b], luck[agents]], rng);
                games.duel(Some(deal), NAMES[a], NAMES[b], points);
            }
        }
    }
    games
}

fn without_deals(mut games: Games) -> Games {
    games.rows.iter_mut().for_each(|row| row.deal = None);
    games
}

const INDEPENDENT: Play = |share, _, rng| win(share, rng);
const DRAWISH: Play =
    |share, _, rng| if rng.fraction() < 0.6 { 0.5 } else { win((share - 0.3) / 0.4, rng) };
const SEAT_LUCK: Play = |share, [.., seat], rng| win(share + 0.8 * (seat - 0.5), rng);
const AGENT_LUCK: Play = |share, [a, b, _], rng| win(share + 0.29 * (a - b), rng);

/// Deterministic agents, whose every deal is one of a few openings.
fn few_openings(agents: usize, openings: u32, rng: &mut Rng) -> Ranking {
    let book = round_robin(agents, openings, INDEPENDENT, rng);
    let by_opening: Vec<_> = book.rows.chunks(agents * (agents - 1)).collect();
    let mut games = Games { roster: book.roster.clone(), rows: Vec::new() };
    for deal in 0..100 {
        for row in rng.pick(&by_opening) {
            let again = games.rows.push_mut(row.clone());
            again.deal = Some(deal);
            again.trace = Some(Trace(row.id));
        }
    }
    games.rated(None)
}

/// Each deal has one table of agents drawn at random, in every rotation. A seat's score is its
/// strength plus Gumbel noise, which makes the order Plackett-Luce. In half of the games the noise
/// is the agent's luck on the deal, and the first seat has a bonus.
fn league(agents: usize, sizes: &[usize], deals: u32, rng: &mut Rng) -> Games {
    let mut games = Games::default();
    let mut field: Vec<_> = (0..agents).collect();
    for deal in 0..deals {
        rng.shuffle(&mut field);
        let mut table: Vec<_> =
            field[..rng.pick(sizes)].iter().map(|&agent| (agent, gumbel(rng))).collect();
        for _ in 0..table.len() {
            table.rotate_left(1);
            let is_fresh = rng.below(2) == 0;
            let mut seats: Vec<_> = table
                .iter()
                .map(|&(agent, luck)| {
                    let noise = if is_fresh { gumbel(rng) } else { luck };
                    (NAMES[agent], elo(agent, agents) / ELO + noise)
                })
                .collect();
            seats[0].1 += SEAT_BONUS;
            games.table(Some(deal), &seats);
        }
    }
    games
}

/// In units of strength: about 50 Elo.
const SEAT_BONUS: f64 = 0.3;

/// With a mean of 0.
fn gumbel(rng: &mut Rng) -> f64 {
    -(-(1.0 - rng.fraction()).ln()).ln() - 0.577_215_664_9
}

fn solo(deals: u32, score: fn(&mut Rng) -> f64, rng: &mut Rng) -> Ranking {
    let mut games = Games::default();
    for deal in 0..deals {
        games.solo(Some(deal), "a", score(rng));
    }
    games.scored(Scoring::default())
}

fn seeds_of_episodes(rng: &mut Rng) -> Ranking {
    let mut games = Games::default();
    for seed in 0..5 {
        let level = normal(rng);
        for _ in 0..50 {
            games.solo(Some(seed), "a", level + normal(rng));
        }
    }
    games.scored(Scoring::default())
}

const RATINGS: [Case; 4] = [
    Case {
        label: "Two seats, 3 agents, no deals",
        rank: |rng| without_deals(round_robin(3, 40, INDEPENDENT, rng)).rated(None),
        truth: elo,
    },
    Case {
        label: "Two seats, 60% draws",
        rank: |rng| round_robin(2, 40, DRAWISH, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Two seats, deals favour a seat",
        rank: |rng| round_robin(2, 40, SEAT_LUCK, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Two seats, 6 agents, deals favour an agent",
        rank: |rng| round_robin(6, 40, AGENT_LUCK, rng).rated(None),
        truth: elo,
    },
];

const FEW_DEALS: [Case; 4] = [
    Case {
        label: "Two seats, 8 agents, 3 deals that favour an agent",
        rank: |rng| round_robin(8, 3, AGENT_LUCK, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Two seats, 8 agents, 8 such deals",
        rank: |rng| round_robin(8, 8, AGENT_LUCK, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Two deterministic agents, 100 deals from 49 openings",
        rank: |rng| few_openings(2, 49, rng),
        truth: elo,
    },
    Case {
        label: "Four deterministic agents, 100 deals from 7 openings",
        rank: |rng| few_openings(4, 7, rng),
        truth: elo,
    },
];

const TABLES: [Case; 5] = [
    Case {
        label: "Three seats, 3 agents, 40 deals",
        rank: |rng| league(3, &[3], 40, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Four seats, 8 agents, 60 deals",
        rank: |rng| league(8, &[4], 60, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Two to four seats mixed, 12 agents, 120 deals",
        rank: |rng| league(12, &[2, 3, 4], 120, rng).rated(None),
        truth: elo,
    },
    Case {
        label: "Four seats, 8 agents, 100 games without deals",
        rank: |rng| {
            let mut games = without_deals(league(8, &[4], 100, rng));
            games.rows.retain(|row| row.id % 4 == 0);
            games.rated(None)
        },
        truth: elo,
    },
    Case {
        label: "Four seats by score, 8 agents, 60 deals",
        rank: |rng| league(8, &[4], 60, rng).by_score(VarietySource::Chance),
        truth: |agent, agents| elo(agent, agents) / ELO + SEAT_BONUS / 4.0,
    },
];

const MEANS: [Case; 3] = [
    Case {
        label: "Solo, exponential, 100 deals",
        rank: |rng| solo(100, |rng| -(1.0 - rng.fraction()).ln(), rng),
        truth: |_, _| 1.0,
    },
    Case { label: "Solo, 5 seeds of 50 episodes", rank: seeds_of_episodes, truth: |_, _| 0.0 },
    Case {
        label: "Solo, 0 or 1 at 5%, 50 deals",
        rank: |rng| solo(50, |rng| win(0.05, rng), rng),
        truth: |_, _| 0.05,
    },
];

/// The first agent of each pair sits first in four games of five, and the first seat takes 70% between equals.
fn uneven_seats(rng: &mut Rng) -> Ranking {
    let mut games = Games::default();
    for pair in [[0, 1], [0, 2], [1, 2]].repeat(60) {
        let [a, b] = if rng.fraction() < 0.8 { pair } else { [pair[1], pair[0]] };
        games.duel(
            None,
            NAMES[a],
            NAMES[b],
            win(0.2 + expected((elo(a, 3) - elo(b, 3)) / ELO), rng),
        );
    }
    games.rated(None)
}

/// Each agent plays its own share of 60 deals, the later ones mostly those with high scores.
fn uneven_deals(rng: &mut Rng) -> Ranking {
    let mut games = Games::default();
    for deal in 0..60 {
        let level = 100.0 * normal(rng);
        for (agent, name) in NAMES[..3].iter().enumerate() {
            if agent == 0 || rng.fraction() < if level > 0.0 { 0.8 } else { 0.3 } {
                games.solo(Some(deal), name, level + elo(agent, 3) + 80.0 * normal(rng));
            }
        }
    }
    games.scored(Scoring::default())
}

/// One agent plays for stakes against each of three others, and mostly from the better seat.
fn uneven_opponents(rng: &mut Rng) -> Ranking {
    let mut games = Games::default();
    for other in [1, 2, 3].repeat(40) {
        let [a, b] = if rng.fraction() < 0.7 { [0, other] } else { [other, 0] };
        let stake = elo(a, 4) - elo(b, 4) + 50.0 + 100.0 * normal(rng);
        games.table(None, &[(NAMES[a], stake), (NAMES[b], -stake)]);
    }
    games.by_score(VarietySource::Chance)
}

const UNEVEN: [Case; 3] = [
    Case { label: "Two seats, 3 agents, seats shared 4 to 1", rank: uneven_seats, truth: elo },
    Case { label: "Solo, 3 agents on uneven deals", rank: uneven_deals, truth: elo },
    Case {
        label: "Two seats by score, a gauntlet with uneven seats",
        rank: uneven_opponents,
        truth: |agent, agents| elo(agent, agents) * 4.0 / 3.0,
    },
];

/// Agents whose shares of the points against each other are known, on 60 deals. Those in the
/// equilibrium have a half in nearly any sample, so only the intervals of the others count.
fn by_nash(
    agents: usize,
    share: fn(usize, usize) -> f64,
    outside: usize,
    rng: &mut Rng,
) -> Ranking {
    let mut games = Games::default();
    for deal in 0..60 {
        for (a, name) in NAMES[..agents].iter().enumerate() {
            for b in (0..agents).filter(|&b| b != a) {
                games.duel(Some(deal), name, NAMES[b], win(share(a, b), rng));
            }
        }
    }
    let mut ranking =
        games.rank(&RankOptions { rank_by: Some(RankBy::Nash), ..RankOptions::default() });
    ranking.standings.retain(|standing| NAMES[..outside].contains(&standing.agent.as_str()));
    ranking
}

/// Each agent takes 10% more of the points for each place that it is above another.
fn ladder(a: usize, b: usize) -> f64 {
    0.5 + 0.1 * (a as f64 - b as f64)
}

/// The last three of six agents beat each other in a ring. Each of the first three takes 50%, 35% and
/// 20% from them.
fn ring(a: usize, b: usize) -> f64 {
    match (a < 3, b < 3) {
        (true, true) => 0.5,
        (true, false) => [0.5, 0.35, 0.2][(a + b) % 3],
        (false, true) => 1.0 - ring(b, a),
        (false, false) => [0.5, 0.8, 0.2][(3 + a - b) % 3],
    }
}

const NASH: [Case; 2] = [
    Case {
        label: "Nash averages below the leader, 4 agents, 60 deals",
        rank: |rng| by_nash(4, ladder, 3, rng),
        truth: |agent, _| ladder(agent, 3),
    },
    Case {
        label: "Nash averages below a ring, 6 agents, 60 deals",
        rank: |rng| by_nash(6, ring, 3, rng),
        truth: |_, _| 0.35,
    },
];

const HEAVY_TAILS: [Case; 4] = [
    Case {
        label: "Solo, lognormal with σ = 1, 30 deals",
        rank: |rng| solo(30, |rng| (normal(rng) - 0.5).exp(), rng),
        truth: |_, _| 1.0,
    },
    Case {
        label: "Solo, lognormal with σ = 1, 100 deals",
        rank: |rng| solo(100, |rng| (normal(rng) - 0.5).exp(), rng),
        truth: |_, _| 1.0,
    },
    Case {
        label: "Solo, lognormal with σ = 2, 30 deals",
        rank: |rng| solo(30, |rng| (2.0 * normal(rng) - 2.0).exp(), rng),
        truth: |_, _| 1.0,
    },
    Case {
        label: "Solo, lognormal with σ = 2, 100 deals",
        rank: |rng| solo(100, |rng| (2.0 * normal(rng) - 2.0).exp(), rng),
        truth: |_, _| 1.0,
    },
];

fn assert_covered(cases: &[Case]) {
    for case in cases {
        let coverage = case.measure(QUICK);
        let is_sound = (93.0..=97.0).contains(&coverage.covered) && coverage.warned < 5.0;
        assert!(is_sound, "{}: {coverage:?}", case.label);
    }
}

#[test]
fn two_seat_ratings_cover_the_truth_93_to_97_times_in_100() {
    assert_covered(&RATINGS);
}

#[test]
fn few_deals_and_few_openings_cover_the_truth_93_to_97_times_in_100() {
    assert_covered(&FEW_DEALS);
}

#[test]
fn larger_tables_cover_the_truth_93_to_97_times_in_100() {
    assert_covered(&TABLES);
}

#[test]
fn means_cover_the_truth_93_to_97_times_in_100() {
    assert_covered(&MEANS);
}

#[test]
fn uneven_schedules_cover_the_truth_93_to_97_times_in_100() {
    assert_covered(&UNEVEN);
}

#[test]
fn nash_averages_cover_the_truth_93_to_97_times_in_100() {
    for case in &NASH {
        let coverage = case.measure(QUICK / 4);
        assert!((93.0..=97.0).contains(&coverage.covered), "{}: {coverage:?}", case.label);
    }
}

/// What Hall's interval covers in each of the [`HEAVY_TAILS`], to the nearest percent.
const HALL: [f64; 4] = [94.0, 95.0, 86.0, 89.0];

/// The least that so many intervals may cover of a rounded percentage: two standard errors less.
fn least_of(percent: f64, intervals: usize) -> f64 {
    percent - 0.5 - 2.0 * (percent * (100.0 - percent) / intervals as f64).sqrt()
}

#[test]
fn with_a_heavy_tail_an_interval_covers_as_often_as_halls() {
    for (case, percent) in HEAVY_TAILS.iter().zip(HALL) {
        let coverage = case.measure(QUICK);
        let is_sound = (least_of(percent, QUICK)..=97.0).contains(&coverage.covered);
        assert!(is_sound, "{}: {coverage:?}", case.label);
    }
}

/// The table in `docs/methods.md`, which takes some minutes.
mod coverage_table {
    use super::*;

    const INTERVALS: usize = 10_000;

    fn print(case: &Case, least: f64) {
        let Coverage { covered, .. } = case.measure(INTERVALS);
        println!("| {} | {covered:.1} |", case.label);
        assert!((least..=97.0).contains(&covered));
    }

    #[test]
    #[ignore = "slow"]
    fn of_ratings_and_means() {
        let cases = [&RATINGS[..], &FEW_DEALS, &TABLES, &MEANS, &UNEVEN].into_iter().flatten();
        cases.for_each(|case| print(case, 93.0));
    }

    #[test]
    #[ignore = "slow"]
    fn of_nash_averages() {
        NASH.iter().for_each(|case| print(case, 93.0));
    }

    #[test]
    #[ignore = "slow"]
    fn of_heavy_tails() {
        for (case, percent) in HEAVY_TAILS.iter().zip(HALL) {
            print(case, least_of(percent, INTERVALS));
        }
    }
}
