//! Tests on simulated games, whose true strengths are known.

use topseed_games::Rng;

use super::*;
use crate::model::scoring::{LOSS, WIN};
use crate::model::{AgentId, End};
use crate::model::{Objective, Scoring};
use crate::stats::fit::{ELO, expected};
use crate::stats::tests::Games;

const AGENTS: usize = 15;
const GAP: f64 = 70.0;

/// Agents `00`, `01` and so on, each 70 Elo above the one before.
struct Ladder {
    games: Games,
    rng: Rng,
}

impl Ladder {
    fn new(seed: u64) -> Self {
        let mut games = Games::default();
        (0..=AGENTS).for_each(|agent| assert!(games.roster.enter(&name(agent)).is_ok()));
        Self { games, rng: Rng::new(seed) }
    }

    fn play(&mut self, deal: usize, a: usize, b: usize) {
        for [first, second] in [[a, b], [b, a]] {
            let chance = expected(GAP * (first as f64 - second as f64) / ELO);
            let points = if self.rng.fraction() < chance { WIN } else { LOSS };
            self.games.duel(Some(deal as u32), &name(first), &name(second), points);
        }
    }

    /// Spends a budget among the first agents, in rounds as a league's.
    fn spend(&mut self, agents: usize, focus: Option<usize>, games: usize) {
        let is_active = (0..=AGENTS).map(|agent| agent < agents).collect();
        let mut pairing =
            Pairing::new(LeagueField { seats: 2, is_active, focus, ..LeagueField::default() });
        let mut seen = 0;
        let mut tables = 0;
        while tables < games / 2 {
            self.games.rows[seen..].iter().for_each(|game| pairing.see(game));
            seen = self.games.rows.len();
            for table in pairing.choose((tables / 3).max(4).min(games / 2 - tables)) {
                self.play(self.games.rows.len(), table[0], table[1]);
                tables += 1;
            }
        }
    }

    fn round_robin(&mut self, deals: usize) {
        for deal in 0..deals {
            (0..AGENTS).for_each(|a| (0..a).for_each(|b| self.play(deal, a, b)));
        }
    }

    /// For each of these agents, the error of its gap to the one below, and whether the gap's
    /// interval holds the truth.
    fn errors(&self, agents: std::ops::Range<usize>) -> Vec<(f64, Option<bool>)> {
        let ranking = self.games.rated(None);
        let elo =
            |agent| ranking.standings.iter().find(|standing| standing.agent == name(agent))?.elo;
        let error = |agent: usize| {
            let names = [name(agent), name(agent - 1)];
            let pair = ranking
                .pairs
                .iter()
                .find(|pair| names.contains(&pair.a) && names.contains(&pair.b));
            let covers = pair.and_then(|pair| {
                let truth = if pair.a == names[0] { GAP } else { -GAP };
                Some((pair.low?..=pair.high?).contains(&truth))
            });
            (elo(agent).unwrap() - elo(agent - 1).unwrap() - GAP, covers)
        };
        agents.map(error).collect()
    }
}

fn name(agent: usize) -> String {
    format!("{agent:02}")
}

fn root_mean_square(errors: &[(f64, Option<bool>)]) -> f64 {
    (errors.iter().map(|(error, _)| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

fn coverage(errors: &[(f64, Option<bool>)]) -> f64 {
    let known: Vec<_> = errors.iter().filter_map(|&(_, covers)| covers).collect();
    assert!(known.len() * 10 >= errors.len() * 9);
    100.0 * known.iter().filter(|&&covers| covers).count() as f64 / known.len() as f64
}

#[test]
fn two_thirds_of_a_round_robins_games_fix_the_gaps_as_well_and_intervals_still_cover() {
    let mut round_robin = Vec::new();
    let mut adaptive = Vec::new();
    for seed in 0..150 {
        let mut ladder = Ladder::new(seed);
        ladder.round_robin(10);
        round_robin.extend(ladder.errors(1..AGENTS));
        let mut ladder = Ladder::new(seed);
        ladder.spend(AGENTS, None, 1400);
        adaptive.extend(ladder.errors(1..AGENTS));
    }
    let [round_robin_error, error] =
        [&round_robin, &adaptive].map(|errors| root_mean_square(errors));
    println!("2,100 games in a round robin: {round_robin_error:.1} Elo");
    println!("1,400 chosen games: {error:.1} Elo, covered {:.1}%", coverage(&adaptive));
    assert!(error <= round_robin_error);
    assert!((93.0..=97.0).contains(&coverage(&adaptive)));
}

#[test]
fn half_the_games_place_a_new_best_agent_as_well_and_its_interval_still_covers() {
    let mut even = Vec::new();
    let mut focused = Vec::new();
    for seed in 0..600 {
        let mut ladder = Ladder::new(seed);
        ladder.round_robin(10);
        let known = ladder.games.rows.len();
        (0..10).for_each(|deal| (0..AGENTS).for_each(|other| ladder.play(deal, AGENTS, other)));
        even.extend(ladder.errors(AGENTS..AGENTS + 1));
        ladder.games.rows.truncate(known);
        ladder.spend(AGENTS + 1, Some(AGENTS), 150);
        focused.extend(ladder.errors(AGENTS..AGENTS + 1));
    }
    let [even_error, error] = [&even, &focused].map(|errors| root_mean_square(errors));
    println!("300 games against everybody: {even_error:.1} Elo");
    println!("150 chosen games: {error:.1} Elo, covered {:.1}%", coverage(&focused));
    assert!(error <= even_error);
    assert!((93.0..=97.0).contains(&coverage(&focused)));
}

#[test]
fn a_large_field_is_ordered_by_its_bands_and_everybody_plays() {
    const MANY: usize = 200;
    // Strength has nothing to do with the agents' numbers.
    let strength = |agent: usize| (agent * 77 % MANY) as f64 / 40.0;
    let field = LeagueField { seats: 2, is_active: vec![true; MANY], ..LeagueField::default() };
    let mut pairing = Pairing::new(field.clone());
    let mut rng = Rng::new(1);
    let mut games = [0; MANY];
    let mut tables = 0;
    while tables < 25 * MANY {
        let chosen = pairing.choose((tables / 3).max(4));
        assert_eq!(chosen.len(), (tables / 3).max(4));
        tables += chosen.len();
        for [a, b] in chosen.iter().flat_map(|table| [[table[0], table[1]], [table[1], table[0]]]) {
            let wins = rng.fraction() < expected(strength(a) - strength(b));
            let agents = [a as AgentId, b as AgentId];
            pairing.see(&GameResult::stated(agents, if wins { WIN } else { LOSS }, End::Over));
            games[a] += 1;
        }
    }
    assert!(games.iter().all(|&games| games >= 5), "{games:?}");
    let standings = pairing.standings().into_iter().enumerate();
    let misplaced =
        standings.map(|(place, (agent, _))| place.abs_diff(MANY - 1 - agent * 77 % MANY));
    // A random order is out by a third of the field.
    assert!(misplaced.sum::<usize>() / MANY < MANY / 12);

    for (focus, gauntlet) in [(Some(7), vec![]), (None, vec![7])] {
        let chosen = Pairing::new(LeagueField { focus, gauntlet, ..field.clone() }).choose(30);
        assert!(chosen.len() == 30 && chosen.iter().all(|table| table.contains(&7)));
    }
}

#[test]
fn a_solo_league_spends_its_games_on_the_agents_that_are_close() {
    let means = [100.0, 99.0, 50.0, 0.0];
    let field = LeagueField { seats: 1, is_active: vec![true; 4], ..LeagueField::default() };
    let mut league = CloseMeans::new(field, Objective::new(1, None, Scoring::default()));
    let mut rng = Rng::new(1);
    let mut games = [0; 4];
    for _ in 0..50 {
        for agent in league.choose(20).concat() {
            let score = means[agent] + 40.0 * rng.fraction();
            league.see(&GameResult::stated([agent as AgentId], score, End::Over));
            games[agent] += 1;
        }
    }
    assert!(
        games[0].min(games[1]) > 400 && (10..40).contains(&games[2].max(games[3])),
        "{games:?}"
    );
}
