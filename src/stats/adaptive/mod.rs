//! Adaptive choice of the most informative games, for leagues and tunings. These estimates only
//! steer play: every figure that is reported comes from the usual rankings.

mod band;
mod close_means;
mod pairing;
mod spsa;
#[cfg(test)]
mod tests;

use nalgebra::DVector;

pub use self::close_means::CloseMeans;
pub use self::pairing::Pairing;
pub use self::spsa::{Spsa, StepResult};
use crate::model::GameResult;

/// Who may play in a league. Agents are numbered as in the config.
#[derive(Clone, Debug, Default)]
pub struct LeagueField {
    pub seats: usize,
    /// By agent: whether it still plays.
    pub is_active: Vec<bool>,
    /// These agents meet only the others. Empty, everybody meets everybody.
    pub gauntlet: Vec<usize>,
    /// The agent that plays in every game.
    pub focus: Option<usize>,
    /// Whether everybody must play alike, since the ranking depends on who played what.
    pub is_even: bool,
}

impl LeagueField {
    fn active(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.is_active.len()).filter(|&agent| self.is_active[agent])
    }

    fn strongest_first(&self, strengths: &DVector<f64>) -> Vec<usize> {
        let mut order: Vec<_> = self.active().collect();
        order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        order
    }

    fn has_focus(&self, agents: &[usize]) -> bool {
        self.focus.is_none_or(|focus| agents.contains(&focus))
    }

    pub fn can_play(&self) -> bool {
        let has_opponent = |agent| self.active().any(|other| self.may_meet(agent, other));
        self.active().any(|agent| self.seats == 1 || has_opponent(agent))
    }

    fn may_meet(&self, a: usize, b: usize) -> bool {
        let is_across = self.gauntlet.contains(&a) != self.gauntlet.contains(&b);
        a != b && self.has_focus(&[a, b]) && (self.gauntlet.is_empty() || is_across)
    }
}

/// Chooses a league's tables from its results so far.
pub trait Matchmaker {
    fn see(&mut self, result: &GameResult);

    /// The agents of each of the next tables, each once. There are none if nobody can play.
    fn choose(&self, tables: usize) -> Vec<Vec<usize>>;

    /// Each active agent with a rough rating or mean, best first.
    fn standings(&self) -> Vec<(usize, f64)>;
}
