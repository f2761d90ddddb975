//! One agent's solo games.

use super::{Fingerprint, Metric};
use crate::model::{End, GameResult};

#[derive(Clone, Debug, Default)]
pub struct SoloGames {
    pub scores: Vec<Score>,
    /// Indices into `scores`, ascending.
    pub forfeited: Vec<usize>,
    pub capped: u64,
    pub metrics: Vec<Metric>,
}

/// An agent's score in a game, or its mean on a deal.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub deal: u32,
    pub fingerprint: Option<Fingerprint>,
    pub value: f64,
}

impl Score {
    /// Sorts after every deal. An `Option` would make a score half as large again.
    pub const NO_DEAL: u32 = u32::MAX;

    pub fn has_deal(&self) -> bool {
        self.deal != Self::NO_DEAL
    }
}

impl SoloGames {
    pub(super) fn push(&mut self, result: &GameResult) {
        match result.end() {
            End::Over => {}
            End::Cap => self.capped += 1,
            End::Forfeit(_) => self.forfeited.push(self.scores.len()),
        }
        self.scores.push(Score {
            deal: result.deal.unwrap_or(Score::NO_DEAL),
            fingerprint: Fingerprint::of(result),
            value: result.value(0),
        });
        if self.metrics.len() < result.metrics.len() {
            self.metrics.resize_with(result.metrics.len(), Metric::default);
        }
        for (metric, &value) in self.metrics.iter_mut().zip(&result.metrics) {
            metric.add(value);
        }
    }

    /// Counts the games with this score as forfeits, and returns how many were none before.
    pub(super) fn forfeit(&mut self, score: f64) -> u64 {
        let before = self.forfeited.len();
        let scores = &self.scores;
        self.forfeited.extend((0..scores.len()).filter(|&game| scores[game].value == score));
        self.forfeited.sort_unstable();
        self.forfeited.dedup();
        (self.forfeited.len() - before) as u64
    }

    /// The games that were not forfeited.
    pub fn finished(&self) -> impl Iterator<Item = &Score> {
        let scores = self.scores.iter().enumerate();
        scores.filter(|(index, _)| self.forfeited.binary_search(index).is_err()).map(|game| game.1)
    }
}
