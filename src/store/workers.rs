//! What each worker has played. The totals in `workers.csv` add up across resumes and shards.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use csv::ByteRecord;
use rustc_hash::FxHashMap;

use super::cells::{CsvReader, number, text_of};
use super::{Sidecar, StoredRun};
use crate::base::error::Result;
use crate::base::reordered::Reordered;
use crate::base::spool::Spool;
use crate::base::spreadsheet::to_cell;
use crate::model::WorkerTotals;
use crate::model::schedule::GameSet;
use crate::play::remote::WorkerAudit;

pub const FILE: &str = "workers.csv";
const HEADINGS: [&str; 3] = ["worker", "games", "time_losses"];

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
}

/// The warning of an odd worker, by its code, if these parts of one tournament show one.
pub fn warnings_of(parts: &[&StoredRun]) -> Result<BTreeMap<String, String>> {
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

pub fn add(folder: &Path, totals: &mut WorkerTotals) -> Result<()> {
    let mut file = CsvReader::open(&folder.join(FILE))?;
    // A file of the user's may have this name, in a run that had no workers.
    if file.headings != HEADINGS {
        return Ok(());
    }
    let mut line = ByteRecord::new();
    while file.next(&mut line)? {
        let [games, time_losses] = [1, 2].map(|column| number(&line[column]).unwrap_or(0));
        totals.add(text_of(&line[0]), games, time_losses);
    }
    Ok(())
}

pub fn write(totals: &WorkerTotals, out: &mut dyn Write) -> io::Result<()> {
    let mut file = csv::Writer::from_writer(out);
    file.write_record(HEADINGS)?;
    for row in totals.rows() {
        file.serialize((to_cell(&row.worker), row.games, row.time_losses))?;
    }
    file.flush()
}
