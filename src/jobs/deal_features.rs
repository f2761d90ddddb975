//! Features: metrics that describe a deal, such as the size of its input. A crashed game reports
//! none, so it takes those of its deal, and `--by` and `--where` still count it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::model::GameResult;
use crate::store::StoredRun;

#[derive(Default)]
pub struct DealFeatures {
    /// For each deal with a forfeit, each metric as its finished games report it; NaN where they
    /// disagree.
    agreed: FxHashMap<Option<u32>, Option<Vec<f64>>>,
}

impl DealFeatures {
    pub fn of(run: &StoredRun) -> Result<Self> {
        let mut features = Self::default();
        if !run.roster.metrics.is_empty() {
            run.rows(|game| {
                features.agreed.extend(game.is_forfeit().then_some((game.deal, None)))
            })?;
        }
        if !features.agreed.is_empty() {
            run.rows(|game| features.see(game))?;
        }
        Ok(features)
    }

    fn see(&mut self, game: &GameResult) {
        let Some(agreed) = self.agreed.get_mut(&game.deal).filter(|_| !game.is_forfeit()) else {
            return;
        };
        let agreed = agreed.get_or_insert_with(|| game.metrics.clone());
        let differing =
            agreed.iter_mut().zip(&game.metrics).filter(|(agreed, own)| *agreed != *own);
        differing.for_each(|(agreed, _)| *agreed = f64::NAN);
    }

    /// A forfeit gets its deal's value for each metric that it lacks.
    pub fn complete<'a>(&self, game: &'a GameResult) -> Cow<'a, GameResult> {
        let mut game = Cow::Borrowed(game);
        if game.is_forfeit()
            && let Some(Some(agreed)) = self.agreed.get(&game.deal)
        {
            let lacking = game.to_mut().metrics.iter_mut().zip(agreed);
            lacking.filter(|(own, _)| own.is_nan()).for_each(|(own, agreed)| *own = *agreed);
        }
        game
    }
}
