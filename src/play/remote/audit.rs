//! The sink that looks for an odd worker: one whose results stand out from those of the rest.
//!
//! It needs only each game and its worker, so stored games count as newly played ones do.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::notice::GameNotice;
use crate::base::spool::Spool;
use crate::config::{BookOrder, Config, Place};
use crate::model::GameResult;
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::referee::template::Template;
use crate::stats::workers::{DealOrder, Outlier, WorkerComparison};

/// In a run that had workers, the games that none of them played are compared under this name.
const THIS_MACHINE: &str = "this machine";
/// About so many deals are played again for a [`Handover`].
const HANDOVER_DEALS: usize = 64;
/// No difference could show in fewer.
const LEAST_HANDOVER_DEALS: usize = 8;

#[derive(Default)]
pub struct WorkerAudit {
    comparison: WorkerComparison,
    agents: Vec<String>,
    workers: Vec<String>,
    /// The latest games, which are of one deal and were all played by `worker`.
    deal: Vec<GameResult>,
    worker: usize,
    outlier: Option<Outlier>,
    /// Every deal so far, for a [`Handover`]. Empty if the deals are in a random order.
    ordered_deals: Spool<Vec<GameResult>>,
    /// By worker, how many of those came before its first.
    debuts: Vec<usize>,
}

/// The sink that compares the first deals, whose workers have left, with replays by those at work.
/// A difference between the two groups could otherwise be one between the deals.
pub struct Handover {
    pub audit: WorkerAudit,
    /// The deals to play again, and how often.
    pub deals: Vec<u64>,
    pub rounds: usize,
    /// The earlier games that the audit has not seen yet, by deal.
    earlier: BTreeMap<Option<u32>, Vec<GameResult>>,
    /// Those of the workers that have left, and of those at work.
    names: [String; 2],
}

fn deal_order(config: &Config) -> DealOrder {
    let tells_deal = config.referee.iter().flatten().any(|word| {
        Template::parse(word, &Place::Unknown).is_ok_and(|template| template.uses("deal"))
    });
    match config.input {
        Some(_) => DealOrder::Sorted,
        None if tells_deal || config.book_order == BookOrder::Sequential => DealOrder::MayDrift,
        None => DealOrder::Random,
    }
}

impl WorkerAudit {
    pub fn new(config: &Config) -> Self {
        let mut comparison = WorkerComparison::default();
        comparison.order = deal_order(config);
        let agents = config.agents.iter().map(|agent| agent.name.clone()).collect();
        Self { comparison, agents, ..Self::default() }
    }

    /// Whether it must see the deals in the order of their numbers.
    pub fn has_ordered_deals(&self) -> bool {
        self.comparison.order != DealOrder::Random
    }

    /// Also compares the workers by their lead over a solo game's stored scores, which are by deal.
    pub fn compare_with(&mut self, stored: impl Iterator<Item = (u32, f64)>) {
        let scores = &mut self.comparison.stored;
        for (deal, score) in stored {
            scores.resize(scores.len().max(deal as usize + 1), f64::NAN);
            scores[deal as usize] = score;
        }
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
                self.debuts.push(self.ordered_deals.len());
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
        if self.has_ordered_deals() && !self.deal.is_empty() {
            self.ordered_deals.push(self.deal.clone());
        }
        self.deal.clear();
    }

    /// None unless the deals have an order, and others played the first ones before any worker `at_work` played one.
    pub fn handover(&mut self, at_work: &[String]) -> Option<Handover> {
        self.end_deal();
        let at_work = if at_work.is_empty() { &[THIS_MACHINE.to_owned()] } else { at_work };
        // Workers are numbered as they first play.
        let left = self.workers.iter().take_while(|worker| !at_work.contains(worker)).count();
        let first = self.debuts.get(left).copied().unwrap_or(self.ordered_deals.len());
        if first < LEAST_HANDOVER_DEALS {
            return None;
        }
        let sample = (0..first).step_by(first.div_ceil(HANDOVER_DEALS));
        let sample = sample.map(|place| self.ordered_deals.get(place));
        let earlier = BTreeMap::from_iter(sample.map(|games| (games[0].deal, games)));
        let mut audit = Self { agents: self.agents.clone(), ..Self::default() };
        audit.comparison.stored.clone_from(&self.comparison.stored);
        Some(Handover {
            audit,
            deals: earlier.keys().flatten().map(|&deal| deal.into()).collect(),
            rounds: HANDOVER_DEALS / earlier.len(),
            earlier,
            names: [self.workers[..left].join(", "), at_work.join(", ")],
        })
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

impl Sink for Handover {
    fn take(&mut self, game: &Played) -> Result<()> {
        let [left, at_work] = &self.names;
        if game.failure().is_none() {
            let earlier = self.earlier.remove(&game.result.deal).unwrap_or_default();
            earlier.iter().for_each(|earlier| self.audit.see(Some(left), earlier));
            self.audit.see(Some(at_work), &game.result);
        }
        Ok(())
    }

    fn needs_order(&self) -> bool {
        true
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
