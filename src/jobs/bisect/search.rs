//! The scheduler of a bisection: which commit plays next, and what its games then show.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::probe::Probe;
use super::{Bisect, BisectWatcher};
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::base::notice::{Effect, Notice};
use crate::jobs::Setup;
use crate::jobs::check::GameAudit;
use crate::model::schedule::{Round, Scheduler};
use crate::play::driver::Sink;
use crate::play::{Played, SwitchingArena};
use crate::stats::sequential::{Bisection, CommitState, Location};
use crate::store::Workspace;

/// The state of a bisection. The commits after the start are numbered from 0.
pub struct BisectScheduler<'a> {
    pub bisect: &'a Bisect<'a>,
    pub bisection: Bisection,
    pub probes: BTreeMap<usize, Probe>,
    /// Why each skipped commit can't be played.
    pub skipped: BTreeMap<usize, Error>,
    /// Of all the commits' games.
    pub audit: GameAudit,
    pub games: u64,
    pub arena: Arc<SwitchingArena>,
    /// The commit whose round is being played, or was last.
    pub current: Option<usize>,
    /// The commit whose programs the arena has.
    pub seated: Option<(usize, Setup)>,
    pub watcher: &'a mut dyn BisectWatcher,
    pub workspace: &'a mut Workspace,
}

impl BisectScheduler<'_> {
    /// The next games that are not stored, once the last round has been weighed.
    fn next_games(&mut self) -> Result<Option<Round>> {
        self.weigh()?;
        while let Some(commit) = self
            .bisection
            .next(self.current)
            .filter(|_| !interrupt::requested() && self.games < self.bisect.most_games())
        {
            if !self.probes.contains_key(&commit) {
                self.open(commit)?;
            }
            let Some(probe) = self.probes.get_mut(&commit) else { continue };
            let Some(fixtures) =
                probe.next_round(self.bisect.most_games().saturating_sub(self.games))
            else {
                break;
            };
            self.current = Some(commit);
            if fixtures.is_empty() {
                self.weigh()?;
                continue;
            }
            if self.seated.as_ref().is_none_or(|(seated, _)| *seated != commit) {
                let setup = Setup::unstored(self.bisect.registry, probe.config.clone())?;
                self.seat(commit, setup)?;
            }
            return Ok(Some(Box::new(fixtures.into_iter())));
        }
        Ok(None)
    }

    /// Builds a commit and gives it a folder, or else skips it.
    fn open(&mut self, commit: usize) -> Result<()> {
        let setup = match self.bisect.duel(commit + 1) {
            Ok(setup) => setup,
            Err(error) if interrupt::requested() => return Err(error),
            Err(error) => {
                self.skip(commit, error);
                return Ok(());
            }
        };
        let (folder, earlier) = self.workspace.task(&self.bisect.folder_of(commit + 1))?;
        self.workspace.begin()?;
        self.probes.insert(
            commit,
            Probe::open(&setup, &self.bisect.criteria, &folder, earlier, self.bisect.threads)?,
        );
        self.bisection.states[commit] = CommitState::Playing;
        self.seat(commit, setup)
    }

    fn seat(&mut self, commit: usize, setup: Setup) -> Result<()> {
        setup.arena.log_to(&self.probes[&commit].writer.folder().logs(setup.config())?);
        self.arena.set(setup.arena.clone());
        self.seated = Some((commit, setup));
        Ok(())
    }

    fn skip(&mut self, commit: usize, cause: Error) {
        self.watcher.skipped(&self.bisect.commits[commit + 1], &cause);
        self.bisection.states[commit] = CommitState::Skipped;
        self.skipped.insert(commit, cause);
    }

    fn weigh(&mut self) -> Result<()> {
        let Some((commit, probe)) =
            self.current.and_then(|commit| Some((commit, self.probes.get_mut(&commit)?)))
        else {
            return Ok(());
        };
        probe.writer.flush()?;
        self.games += probe.weigh_round(&mut self.audit)?;
        self.audit.objection()?;
        probe.comparison.objection()?;
        self.bisection.llrs[commit] = probe.llr();
        if probe.comparison.observations() == 0 {
            let cause = probe.failure.clone().unwrap_or("none of its games has a result".into());
            self.skip(commit, Error::new(cause));
        } else if probe.is_spent() {
            self.bisection.states[commit] = CommitState::Spent;
        }
        let open_commits = self.bisection.candidates().len();
        self.watcher.advance(self.bisect.task.as_deref(), self.games, open_commits);
        Ok(())
    }

    /// The notices that forbid the conclusion that there is no drop.
    pub fn doubts(&self) -> Result<Vec<Notice>> {
        let runs = self.probes.values().map(|probe| probe.writer.manifest());
        let warnings = BTreeMap::from_iter(runs.flat_map(|run| run.warnings.clone()));
        let mut doubts = Vec::from_iter(Notice::stored(&warnings));
        doubts.retain(|notice| notice.effect() > Effect::Remark);
        let is_no_drop = self.bisection.location() == Some(Location::NoDrop);
        for (commit, probe) in &self.probes {
            let mut audit = probe.writer.run().audit_workers()?;
            let odd_worker = match &self.seated {
                Some((seated, setup)) if seated == commit && is_no_drop && doubts.is_empty() => {
                    let deals = probe.comparison.observations();
                    setup.find_odd_worker(&mut audit, deals, self.bisect.threads)?
                }
                _ => audit.odd_worker(),
            };
            if let Some(notice) = odd_worker {
                doubts.retain(|doubt| doubt.code() != notice.code());
                doubts.push(notice.into());
            }
        }
        Ok(doubts)
    }

    fn playing(&mut self) -> Option<&mut Probe> {
        self.probes.get_mut(&self.current?)
    }
}

/// Lets one [`BisectScheduler`] be both the driver's scheduler and one of its sinks.
pub struct SharedScheduler<'s, 'a>(pub &'s RefCell<BisectScheduler<'a>>);

impl Scheduler for SharedScheduler<'_, '_> {
    fn next_round(&mut self) -> Result<Option<Round>> {
        self.0.borrow_mut().next_games()
    }
}

impl Sink for SharedScheduler<'_, '_> {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.0.borrow_mut().playing().map_or(Ok(()), |probe| probe.take(game))
    }

    fn flush(&mut self) -> Result<()> {
        self.0.borrow_mut().playing().map_or(Ok(()), |probe| probe.writer.flush())
    }
}
