//! A solo league: more deals for the agents whose means are still close to another's.

use super::{Field, Matchmaker};
use crate::model::GameResult;

/// Fewer deals say too little about an agent's variance.
const FIRST_DEALS: f64 = 10.0;
/// The standard errors at which a gap gets half the attention of a dead heat.
const SETTLED: f64 = 3.0;

pub struct CloseMeans {
    field: Field,
    /// 1 where more is better; else -1.
    sign: f64,
    scores: Vec<Moments>,
}

#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared deviations.
    squares: f64,
}

impl Moments {
    fn variance_of_mean(self) -> f64 {
        self.squares / (self.count - 1.0) / self.count
    }
}

impl CloseMeans {
    pub fn new(field: Field, sign: f64) -> Self {
        Self { scores: vec![Moments::default(); field.is_active.len()], field, sign }
    }

    /// From 1 for an agent that is level with another, towards 0 for one that is far from all.
    ///
    /// The means themselves must be apart, and not only the scores on common deals: the standings
    /// are in the order of the means, each over its agent's own deals.
    fn closeness(&self, agent: usize) -> f64 {
        let own = self.scores[agent];
        if self.field.is_even || own.count < FIRST_DEALS {
            return 1.0;
        }
        let others =
            self.field.active().filter(|&other| other != agent).map(|other| self.scores[other]);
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
        let score = result.value(0);
        let own = &mut self.scores[usize::from(result.seats[0].agent)];
        let deviation = score - own.mean;
        own.count += 1.0;
        own.mean += deviation / own.count;
        own.squares += deviation * (score - own.mean);
    }

    fn choose(&self, tables: usize) -> Vec<Vec<usize>> {
        let agents: Vec<_> =
            self.field.active().filter(|&agent| self.field.has_focus(&[agent])).collect();
        let closeness: Vec<_> = agents.iter().map(|&agent| self.closeness(agent)).collect();
        let mut deals: Vec<_> = agents.iter().map(|&agent| self.scores[agent].count).collect();
        let mut chosen = Vec::new();
        for _ in 0..tables {
            let excess = |place: usize| (deals[place] + 1.0) / closeness[place];
            let Some(place) = (0..agents.len()).min_by(|&a, &b| excess(a).total_cmp(&excess(b)))
            else {
                break;
            };
            deals[place] += 1.0;
            chosen.push(vec![agents[place]]);
        }
        chosen
    }

    fn standings(&self) -> Vec<(usize, f64)> {
        let played = self.field.active().filter(|&agent| self.scores[agent].count > 0.0);
        let mut means: Vec<_> = played.map(|agent| (agent, self.scores[agent].mean)).collect();
        means.sort_by(|a, b| (self.sign * b.1).total_cmp(&(self.sign * a.1)));
        means
    }
}
