//! Co-operative games in which each of two seats has an agent of its own.

use std::collections::BTreeMap;

use super::SoloGames;
use crate::model::{AgentId, GameResult, Measure, SeatResult};

/// Cross-play games, by their agents in seat order. An agent's games with itself are among the solo
/// games instead.
pub type CrossGames = BTreeMap<[AgentId; 2], SoloGames>;

impl GameResult {
    /// A game with a shared score as the first seat's solo game, which any fault forfeits.
    pub fn as_solo(&self) -> Self {
        let fault = self.faults().next().map(|(_, cause)| cause);
        let seats = [SeatResult { fault, ..self.seats[0] }].into_iter().collect();
        Self { seats, measure: Measure::Score, ..self.clone() }
    }

    /// Whether different agents shared a score, so that the game says nothing of one against another.
    pub fn is_cross_play(&self) -> bool {
        self.measure == Measure::Shared && self.agents().any(|agent| agent != self.seats[0].agent)
    }
}
