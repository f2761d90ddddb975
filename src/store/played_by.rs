//! Which worker played each stored game, and whether one of them stands out.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::{Sidecar, StoredRun};
use crate::base::error::Result;
use crate::base::reordered::Reordered;
use crate::base::spool::Spool;
use crate::model::schedule::GameSet;
use crate::play::remote::WorkerAudit;

/// Which worker played each game of a stored run.
#[derive(Default)]
pub struct GameWorkers {
    names: Vec<String>,
    by_game: FxHashMap<u32, u32>,
}

impl GameWorkers {
    pub fn of(&self, game: u64) -> Option<&str> {
        Some(&self.names[*self.by_game.get(&(game as u32))? as usize])
    }
}

impl StoredRun {
    pub fn game_workers(&self) -> Result<GameWorkers> {
        let mut workers = GameWorkers::default();
        if self.manifest.has_workers {
            let GameWorkers { names, by_game } = &mut workers;
            self.texts(Sidecar::Workers, |id, name| {
                let known = names.iter().position(|known| known == name);
                by_game.insert(id as u32, known.unwrap_or(names.len()) as u32);
                names.extend(known.is_none().then(|| name.into()));
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(workers)
    }

    /// An audit that has seen all the games, if the run had workers.
    pub fn audit_workers(&self) -> Result<WorkerAudit> {
        audit(&[self])
    }

    /// Adds the warning of an odd worker to the manifest, if the games show one.
    pub(super) fn compare_workers(&mut self) -> Result<()> {
        let warnings = worker_warnings(&[self])?;
        self.manifest.add_warnings(&warnings);
        Ok(())
    }
}

/// The warning of an odd worker, by its code, if these parts of one tournament show one.
pub fn worker_warnings(parts: &[&StoredRun]) -> Result<BTreeMap<String, String>> {
    let notice = audit(parts)?.odd_worker();
    Ok(notice.iter().map(|notice| (notice.code().into(), notice.to_string())).collect())
}

fn audit(parts: &[&StoredRun]) -> Result<WorkerAudit> {
    let config = &parts[0].manifest.config;
    let mut audit = WorkerAudit::new(config);
    if !parts.iter().any(|run| run.manifest.has_workers) {
        return Ok(audit);
    }
    let workers: Vec<_> = parts.iter().map(|run| run.game_workers()).collect::<Result<_>>()?;
    let (mut seen, mut games, mut keys) = (GameSet::default(), Spool::default(), Vec::new());
    for (part, run) in parts.iter().enumerate() {
        run.rows(|game| match seen.insert(game.id) {
            true if audit.has_ordered_deals() => {
                keys.push((game.deal.unwrap_or(0), game.id as u32, games.len() as u32));
                games.push((part, game.without_metrics()));
            }
            true => audit.see(workers[part].of(game.id), game),
            false => {}
        })?;
    }
    // A deal is compared with the one before it, which another shard may have played.
    keys.sort_unstable();
    let places = keys.into_iter().map(|(.., place)| place as usize);
    for (part, game) in Reordered::new(games.iter(), places).iter() {
        audit.see(workers[part].of(game.id), &game);
    }
    Ok(audit)
}
