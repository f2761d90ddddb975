//! How many games each worker has played.

use serde::{Deserialize, Serialize};

use super::{Cause, GameResult};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkerTotal {
    pub worker: String,
    pub games: u64,
    pub time_losses: u64,
}

/// Each worker's totals, in the natural order of their names: `task 9` comes before `task 10`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorkerTotals(Vec<WorkerTotal>);

impl WorkerTotals {
    pub fn rows(&self) -> &[WorkerTotal] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn see(&mut self, worker: &str, game: &GameResult) {
        self.add(worker, 1, game.faults().any(|(_, cause)| cause == Cause::Timeout).into());
    }

    pub fn add(&mut self, worker: &str, games: u64, time_losses: u64) {
        let found = self
            .0
            .binary_search_by_key(&(worker.len(), worker), |row| (row.worker.len(), &row.worker));
        let place = found.unwrap_or_else(|place| {
            self.0.insert(place, WorkerTotal { worker: worker.into(), ..WorkerTotal::default() });
            place
        });
        self.0[place].games += games;
        self.0[place].time_losses += time_losses;
    }
}
