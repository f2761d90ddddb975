//! The sink that looks for an odd worker: one whose results stand out from those of the rest.
//!
//! It needs only each game and its worker, so stored games count as newly played ones do.

use crate::base::error::Result;
use crate::base::notice::GameNotice;
use crate::config::Config;
use crate::model::GameResult;
use crate::play::Played;
use crate::play::driver::Sink;
use crate::stats::workers::{Outlier, WorkerComparison};

/// In a run that had workers, the games that none of them played are compared under this name.
const THIS_MACHINE: &str = "this machine";

#[derive(Default)]
pub struct WorkerAudit {
    comparison: WorkerComparison,
    agents: Vec<String>,
    workers: Vec<String>,
    /// The latest games, which are of one deal and were all played by `worker`.
    deal: Vec<GameResult>,
    worker: usize,
    outlier: Option<Outlier>,
}

impl WorkerAudit {
    pub fn new(config: &Config) -> Self {
        let mut comparison = WorkerComparison::default();
        comparison.has_ordered_deals = config.input.is_some();
        let agents = config.agents.iter().map(|agent| agent.name.clone()).collect();
        Self { comparison, agents, ..Self::default() }
    }

    /// Also compares the workers by their lead over a solo game's stored scores, which are by deal.
    pub fn compare_with(&mut self, stored: impl Iterator<Item = (u32, f64)>) {
        self.comparison.stored = stored.collect();
    }

    pub fn see(&mut self, worker: Option<&str>, game: &GameResult) {
        let name = worker.unwrap_or(THIS_MACHINE);
        let goes_on =
            |last: &GameResult| last.deal == game.deal && self.workers[self.worker] == name;
        if !self.deal.last().is_some_and(goes_on) {
            self.end_deal();
            self.worker = self.number(name).unwrap_or(self.workers.len());
            if self.worker == self.workers.len() {
                self.workers.push(name.into());
            }
        }
        self.deal.push(game.clone());
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.workers.iter().position(|worker| worker == name)
    }

    fn end_deal(&mut self) {
        if self.outlier.is_none() {
            self.outlier = self.comparison.see(self.worker, &self.deal);
        }
        self.deal.clear();
    }

    /// The first worker that stood out, if one did.
    pub fn odd_worker(&mut self) -> Option<GameNotice> {
        self.end_deal();
        let Outlier { worker, other, agent, is_lead, means } = self.outlier?;
        Some(GameNotice::OddWorker {
            worker: self.workers[worker].clone(),
            other: other.map(|other| self.workers[other].clone()),
            agent: agent.map(|agent| self.agents[usize::from(agent)].clone()),
            is_lead,
            means,
        })
    }

    /// Whether more games could yet show that a verdict on so many `deals` is one worker's doing.
    /// The workers `at_work` would play them, or else this machine. None can speak for itself.
    pub fn is_in_doubt(&mut self, deals: u64, at_work: &[String]) -> bool {
        let only_player = match at_work {
            [] => self.number(THIS_MACHINE),
            [name] => self.number(name),
            _ => None,
        };
        self.odd_worker().is_none()
            && self.comparison.in_doubt(deals).any(|worker| Some(worker) != only_player)
    }
}

impl Sink for WorkerAudit {
    fn take(&mut self, game: &Played) -> Result<()> {
        if game.failure().is_none() {
            self.see(game.worker(), &game.result);
        }
        Ok(())
    }

    fn needs_order(&self) -> bool {
        true
    }
}
