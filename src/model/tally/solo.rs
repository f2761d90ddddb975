//! One agent's solo games.

use super::{Fingerprint, Metric};
use crate::model::objective::WRONG_ANSWER;
use crate::model::{End, GameResult, Objective};

#[derive(Clone, Debug, Default)]
pub struct SoloGames {
    pub scores: Vec<Score>,
    /// Indices into `scores`, ascending.
    pub forfeited: Vec<usize>,
    /// The same for games that the move cap stopped.
    pub capped: Vec<usize>,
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
    /// Deals that a file names with text are numbered from here.
    pub const FIRST_INVENTED_DEAL: u32 = 1 << 31;

    pub fn known_deal(&self) -> Option<u32> {
        self.has_deal().then_some(self.deal)
    }

    pub fn has_deal(&self) -> bool {
        self.deal != Self::NO_DEAL
    }
}

impl SoloGames {
    pub(super) fn push(&mut self, result: &GameResult) {
        match result.end() {
            End::Over => {}
            End::Cap => self.capped.push(self.scores.len()),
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

    /// Turns wrong answers into forfeits, and returns how many games that changed.
    pub(super) fn mark_failures(&mut self, objective: Objective) -> u64 {
        let before = self.forfeited.len();
        let scores = &self.scores;
        self.forfeited
            .extend((0..scores.len()).filter(|&game| objective.is_failure(scores[game].value)));
        self.forfeited.sort_unstable();
        self.forfeited.dedup();
        (self.forfeited.len() - before) as u64
    }

    /// How the game with this index ended. The cause of a forfeit is not kept.
    pub fn end(&self, game: usize) -> End {
        if self.forfeited.binary_search(&game).is_ok() {
            End::Forfeit(WRONG_ANSWER)
        } else if self.capped.binary_search(&game).is_ok() {
            End::Cap
        } else {
            End::Over
        }
    }

    /// The games that were not forfeited.
    pub fn finished(&self) -> impl Iterator<Item = &Score> {
        let scores = self.scores.iter().enumerate();
        scores.filter(|(index, _)| self.forfeited.binary_search(index).is_err()).map(|game| game.1)
    }
}
