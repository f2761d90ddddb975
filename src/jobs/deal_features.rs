//! The metrics that describe a deal, such as the size of its input. A crash reports none, and must
//! not escape the slice or the selection that its deal is in.

use rustc_hash::FxHashMap;

use crate::model::GameResult;

#[derive(Default)]
pub struct DealFeatures {
    /// By deal, each metric as its finished games report it; NaN where they disagree.
    agreed: FxHashMap<u32, Vec<f64>>,
}

impl DealFeatures {
    pub fn see(&mut self, game: &GameResult) {
        let Some(deal) = game.deal.filter(|_| !game.metrics.is_empty()) else { return };
        let agreed = self.agreed.entry(deal).or_insert_with(|| game.metrics.clone());
        let differing =
            agreed.iter_mut().zip(&game.metrics).filter(|(agreed, own)| *agreed != *own);
        differing.for_each(|(agreed, _)| *agreed = f64::NAN);
    }

    /// The game with its deal's value for each metric that it lacks.
    pub fn complete(&self, game: &GameResult) -> GameResult {
        let mut game = game.clone();
        let agreed = game.deal.and_then(|deal| self.agreed.get(&deal)).into_iter().flatten();
        let lacking = game.metrics.iter_mut().zip(agreed).filter(|(own, _)| own.is_nan());
        lacking.for_each(|(own, agreed)| *own = *agreed);
        game
    }
}
