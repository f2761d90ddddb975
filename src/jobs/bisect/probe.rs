//! One commit's games against the start of the range.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::base::error::Result;
use crate::config::{Config, Criteria};
use crate::jobs::Setup;
use crate::jobs::check::{ComparedDeal, Comparison, GameAudit, comparison_of_duel};
use crate::jobs::recheck::recheck;
use crate::model::GameResult;
use crate::model::schedule::{Fixture, Schedule};
use crate::play::Played;
use crate::play::driver::Sink;
use crate::stats::sequential::{Bisection, Paired};
use crate::store::{Folder, InitialGames, StoredRun, Writer, cant_resume, check_continues};

pub struct Probe {
    /// With both versions built.
    pub config: Config,
    pub comparison: Comparison,
    pub writer: Writer,
    schedule: Arc<Schedule>,
    /// The deals of the round that is being played, or else of the last one.
    round: Range<u64>,
    /// The results that have not been weighed, by id: this round's, and an earlier command's.
    waiting: BTreeMap<u64, GameResult>,
    /// Why the referee first gave no result.
    pub failure: Option<String>,
}

impl Probe {
    /// `earlier` is the run in the commit's folder, if that is resumed.
    pub fn open(
        setup: &Setup,
        criteria: &Criteria,
        folder: &Folder,
        earlier: Option<StoredRun>,
        threads: Option<usize>,
    ) -> Result<Self> {
        let mut waiting = BTreeMap::new();
        if let Some(run) = &earlier {
            check_continues(&run.manifest, &setup.manifest, &[])
                .map_err(|cause| cant_resume(&run.path, &cause))?;
            recheck(setup, run, &[], threads)?;
            run.rows(|game| drop(waiting.insert(game.id, game.clone())))?;
        }
        let origin = InitialGames { runs: earlier.as_slice(), redo: &[] };
        let (writer, _) =
            Writer::open(folder, setup.manifest.clone(), &setup.arena.metrics(), origin)?;
        Ok(Self {
            config: setup.config().clone(),
            comparison: comparison_of_duel(setup, criteria)?,
            writer,
            schedule: setup.schedule.clone(),
            round: 0..0,
            waiting,
            failure: None,
        })
    }

    /// Begins a round of at most `budget` games, and returns those that are not stored. None if not
    /// even one deal fits.
    pub fn next_round(&mut self, budget: u64) -> Option<Vec<Fixture>> {
        let first = self.round.end;
        let least =
            self.comparison.paired().map_or(0, |_| Paired::LEAST_DEALS.saturating_sub(first));
        let deals =
            Bisection::round_after(first).max(least).min(budget / self.schedule.games_per_deal());
        self.round = first..self.schedule.deals().min(first + deals);
        let fixtures = self.round.clone().flat_map(|deal| self.schedule.fixtures_of(deal));
        let missing = fixtures.filter(|fixture| !self.waiting.contains_key(&fixture.id)).collect();
        (!self.round.is_empty()).then_some(missing)
    }

    pub fn take(&mut self, game: &Played) -> Result<()> {
        match game.failure() {
            Some(failure) => _ = self.failure.get_or_insert_with(|| failure.into()),
            None => _ = self.waiting.insert(game.result.id, game.result.clone()),
        }
        self.writer.take(game)
    }

    /// Adds the round's whole deals to the comparison. Returns how many games the round had.
    pub fn weigh_round(&mut self, audit: &mut GameAudit) -> Result<u64> {
        let objective = self.comparison.objective();
        let per_deal = self.schedule.games_per_deal();
        let mut failed = 0;
        for deal in self.round.clone() {
            let ids = self.schedule.fixtures_of(deal).map(|fixture| fixture.id);
            let mut games: Vec<_> = ids.filter_map(|id| self.waiting.remove(&id)).collect();
            failed += per_deal - games.len() as u64;
            for game in &mut games {
                objective.check_readable(game)?;
                objective.mark_failure(game);
                audit.see(game);
            }
            if games.len() as u64 == per_deal {
                self.comparison
                    .add(ComparedDeal::head_to_head(games.iter(), objective), games.iter());
            }
        }
        // A commit with no whole deal is skipped, which says as much.
        if failed > 0 && self.comparison.observations() > 0 {
            audit.failed += failed;
            audit.first_failure = audit.first_failure.take().or(self.failure.clone());
        }
        Ok(per_deal * (self.round.end - self.round.start))
    }

    /// The evidence that the commit is weaker than the start, with each distinct deal counted once.
    pub fn llr(&self) -> f64 {
        let sequential = &self.comparison.sequential;
        let is_enough =
            self.comparison.paired().is_none() || sequential.deals.all >= Paired::LEAST_DEALS;
        let llr = -sequential.without_repeats().unwrap_or(&sequential.test).llr();
        if is_enough && sequential.deals.are_enough() && llr.is_finite() { llr } else { 0.0 }
    }

    pub fn is_spent(&self) -> bool {
        self.round.end == self.schedule.deals() || self.comparison.sequential.deals.are_exhausted()
    }
}
