//! `topseed run` on a list of games.

use std::path::Path;

use super::{Args, command, set_up_config, sign_off_unfinished};
use crate::base::error::{Result, bail};
use crate::cli::flags::ConfigFlags;
use crate::cli::history_flags::HistoryFile;
use crate::cli::progress::Progress;
use crate::cli::{Exit, output};
use crate::config::Config;
use crate::jobs::{Destination, Setup, history, publish, suite};
use crate::play::registry::Registry;
use crate::store::Folder;
use crate::store::suite::{Index, task_folder};

impl Args {
    pub(super) fn run_suite(
        self,
        registry: &Registry,
        config: Config,
        path: Option<&Path>,
        history_file: Option<HistoryFile>,
    ) -> Result<Exit> {
        let (index, mut tasks) = set_up_suite(registry, config, path, &self.flags)?;
        for (_, setup) in &mut tasks {
            publish::check_wishes(&setup.manifest, &self.shown.clone().about())?;
            setup.manifest.shard = self.shard;
            self.league.apply(&mut setup.manifest);
        }
        let folder = match &self.out {
            Some(out) => out.clone(),
            None => fresh_folder()?,
        };
        suite::take_over(&folder, &index, &self.reuse())?;
        let mut entries = Vec::new();
        let mut is_complete = true;
        let mut is_shard = false;
        let mut is_interrupted = false;
        for (number, (game, setup)) in (1..).zip(tasks) {
            output::note(format!("Task {number} of {}: {game}", index.config.suite.len()));
            let out = Some(task_folder(&folder, &game));
            let destination =
                Destination { out, reuse: self.reuse(), asked: self.shown.clone().about() };
            let mut progress = Progress::new(&setup);
            let run =
                setup.run(registry, &destination, self.threads, self.skip_broken, &mut progress)?;
            entries.extend(history::of_run(&run.stored.manifest, run.report.summary()));
            is_complete &= run.stored.manifest.complete;
            is_shard |= run.stored.manifest.shard.is_some();
            if run.interrupted {
                is_interrupted = true;
                break;
            }
        }
        let report = suite::conclude(&folder, &index, self.shown.about())?;
        output::print_overview(&report, self.json)?;
        if is_interrupted || !is_complete {
            return Ok(sign_off_unfinished(&folder, is_interrupted, "see the logs of its tasks"));
        }
        if let Some(file) = history_file.filter(|_| !is_shard) {
            file.append(entries)?;
        }
        output::note(format!("Results, charts and report.html are in {}", folder.display()));
        Ok(Exit::Done)
    }
}

/// A suite, and each game's tournament. The mistakes of all are found before the first is played.
pub fn set_up_suite(
    registry: &Registry,
    mut config: Config,
    path: Option<&Path>,
    flags: &ConfigFlags,
) -> Result<(Index, Vec<(String, Setup)>)> {
    suite::fill_lineup(registry, &mut config)?;
    let index = Index::new(config, command(path, flags)?);
    let mut tasks: Vec<(String, Setup)> = Vec::new();
    for (game, config) in index.config.tasks() {
        let setup = set_up_config(registry, config, path, flags)?;
        let rules = &setup.manifest.rules;
        if let Some((twin, _)) = tasks.iter().find(|(_, other)| other.manifest.rules == *rules) {
            bail!("`{twin}` and `{game}` are one game, listed twice; keep one");
        }
        tasks.push((game, setup));
    }
    Ok((index, tasks))
}

fn fresh_folder() -> Result<std::path::PathBuf> {
    let folder = Folder::fresh(Path::new("reports"), "suite")?;
    let path = folder.path().to_owned();
    folder.release();
    Ok(path)
}
