//! A solo league: more deals for the agents whose means are still close to another's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{LeagueField, Matchmaker};
use crate::model::{End, GameResult, Objective, Prices};

/// Fewer deals say too little about an agent's variance.
const FIRST_DEALS: f64 = 10.0;
/// The standard errors at which a gap gets half the attention of a dead heat.
const SETTLED: f64 = 3.0;

pub struct CloseMeans {
    field: LeagueField,
    prices: Prices,
    /// By agent: each game's deal, score and end. A later game can change the price of any.
    games: Vec<Vec<(Option<u32>, f64, End)>>,
}

#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared deviations.
    squares: f64,
}

impl Moments {
    fn with(self, value: f64) -> Self {
        let count = self.count + 1.0;
        let mean = self.mean + (value - self.mean) / count;
        Self { count, mean, squares: self.squares + (value - self.mean) * (value - mean) }
    }

    fn variance_of_mean(self) -> f64 {
        self.squares / (self.count - 1.0) / self.count
    }
}

impl CloseMeans {
    pub fn new(field: LeagueField, objective: Objective) -> Self {
        Self {
            games: vec![Vec::new(); field.is_active.len()],
            prices: Prices::new(objective),
            field,
        }
    }

    /// By agent. While nothing shows what a failure costs, all games are failures, and count as 0.
    fn moments(&self) -> Vec<Moments> {
        let value = |&(deal, score, end): &_| {
            Some(self.prices.value_of_score(deal, score, end))
                .filter(|value| !value.is_nan())
                .unwrap_or(0.0)
        };
        let of_agent =
            |games: &Vec<_>| games.iter().map(value).fold(Moments::default(), Moments::with);
        self.games.iter().map(of_agent).collect()
    }

    /// From 1 for an agent that is level with another, towards 0 for one that is far from all.
    fn closeness(&self, agent: usize, scores: &[Moments]) -> f64 {
        let own = scores[agent];
        if self.field.is_even || own.count < FIRST_DEALS {
            return 1.0;
        }
        let others = self.field.active().filter(|&other| other != agent).map(|other| scores[other]);
        let gaps = others.filter(|other| other.count >= FIRST_DEALS).map(|other| {
            let error = (own.variance_of_mean() + other.variance_of_mean()).sqrt();
            (own.mean - other.mean).abs() / error.max(f64::MIN_POSITIVE)
        });
        let nearest = gaps.fold(1e6, f64::min);
        1.0 / (1.0 + (nearest / SETTLED).powi(4))
    }
}

impl Matchmaker for CloseMeans {
    fn see(&mut self, result: &GameResult) {
        self.prices.see(result);
        let games = &mut self.games[usize::from(result.seats[0].agent)];
        games.push((result.deal, result.score(0), result.end()));
    }

    fn choose(&self, tables: usize) -> Vec<Vec<usize>> {
        let scores = self.moments();
        let agents: Vec<_> =
            self.field.active().filter(|&agent| self.field.has_focus(&[agent])).collect();
        let closeness: Vec<_> =
            agents.iter().map(|&agent| self.closeness(agent, &scores)).collect();
        let mut deals: Vec<_> = agents.iter().map(|&agent| scores[agent].count).collect();
        // Positive numbers are in the order of their bits.
        let turn = |place: usize, deals: f64| {
            Reverse((((deals + 1.0) / closeness[place]).to_bits(), place))
        };
        let mut turns: BinaryHeap<_> =
            deals.iter().enumerate().map(|(place, &deals)| turn(place, deals)).collect();
        let mut chosen = Vec::new();
        while chosen.len() < tables
            && let Some(Reverse((_, place))) = turns.pop()
        {
            deals[place] += 1.0;
            turns.push(turn(place, deals[place]));
            chosen.push(vec![agents[place]]);
        }
        chosen
    }

    fn standings(&self) -> Vec<(usize, f64)> {
        let scores = self.moments();
        let sign = self.prices.objective().sign();
        let played = self.field.active().filter(|&agent| scores[agent].count > 0.0);
        let mut means: Vec<_> = played.map(|agent| (agent, scores[agent].mean)).collect();
        means.sort_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)));
        means
    }
}
