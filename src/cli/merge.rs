//! `topseed merge`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::jobs::{Reuse, publish, suite};
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::report::{About, Report};
use crate::store::suite::{Index, task_folder};
use crate::store::{Manifest, Stored, merge};

/// Join the shards of a run into one run folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  topseed merge shard-1 shard-2 shard-3 --out reports/league")]
pub struct Args {
    /// The shards' folders, in any order, or a folder that holds them
    #[arg(required = true, value_name = "DIR")]
    parts: Vec<PathBuf>,
    /// The merged run's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Add to the run in --out
    #[arg(long)]
    resume: bool,
    /// Replace the run in --out
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
}

/// What came of joining one run's shards.
struct Merged {
    report: Report,
    is_complete: bool,
    lacking: Vec<Shard>,
}

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let paths: Vec<_> = self.parts.iter().flat_map(|path| runs_in(path)).collect();
        let out = self.out.canonicalize().ok();
        if !self.resume && out.is_some() && paths.iter().any(|path| path.canonicalize().ok() == out)
        {
            bail!(
                "--out {}: it is one of the parts; use another folder, or --resume to add to it",
                self.out.display()
            );
        }
        if let Some(index) = Index::find(&paths[0])? {
            return self.merge_suite(registry, &paths, &index);
        }
        let merged = self.merge(registry, self.checked(&paths, &self.out)?, &self.out)?;
        output::print_report(&merged.report, self.json)?;
        Ok(self.sign_off(merged.is_complete, &merged.lacking))
    }

    /// The parts that add to the run in `out`.
    fn checked(&self, paths: &[PathBuf], out: &Path) -> Result<Vec<Stored>> {
        let own = (self.resume && Manifest::exists(out)).then_some(out);
        let paths = paths.iter().map(PathBuf::as_path).chain(own);
        merge::check(paths.map(Stored::open).collect::<Result<_>>()?)
    }

    fn merge(&self, registry: &Registry, parts: Vec<Stored>, out: &Path) -> Result<Merged> {
        let reuse = if self.resume || self.overwrite { Reuse::Overwrite } else { Reuse::Refuse };
        let (folder, earlier) = reuse.lock(out)?;
        if let Some(earlier) = earlier.filter(|_| self.overwrite) {
            folder.clear(&earlier)?;
        }
        let (writer, lacking) = merge::join(&parts, &folder)?;
        let (run, report) = publish::conclude(registry, writer)?;
        Ok(Merged { report, is_complete: run.manifest.complete, lacking })
    }

    fn merge_suite(&self, registry: &Registry, paths: &[PathBuf], index: &Index) -> Result<Exit> {
        let games = &index.config.suite;
        for path in paths {
            if Index::find(path)?.is_none_or(|other| other.config.suite != *games) {
                let [path, first] = [path, &paths[0]].map(|path| path.display());
                bail!("{path}: this is not a part of the suite in {first}; leave one of them out");
            }
        }
        let mut tasks = Vec::new();
        for game in games {
            let mut begun: Vec<_> = paths.iter().map(|path| task_folder(path, game)).collect();
            begun.retain(|folder| Manifest::exists(folder));
            if !begun.is_empty() {
                let out = task_folder(&self.out, game);
                tasks.push((self.checked(&begun, &out)?, out));
            }
        }
        let reuse = match (self.resume, self.overwrite) {
            (true, _) => Reuse::Resume(Vec::new()),
            (_, true) => Reuse::Overwrite,
            _ => Reuse::Refuse,
        };
        suite::take_over(&self.out, index, &reuse)?;
        let mut is_complete = tasks.len() == games.len();
        let mut lacking = Vec::new();
        for (parts, out) in tasks {
            let merged = self.merge(registry, parts, &out)?;
            is_complete &= merged.is_complete;
            lacking.extend(merged.lacking);
        }
        lacking.sort_by_key(|shard| (shard.count, shard.number));
        lacking.dedup();
        output::print_overview(&suite::conclude(&self.out, index, About::default())?, self.json)?;
        Ok(self.sign_off(is_complete, &lacking))
    }

    fn sign_off(&self, is_complete: bool, lacking: &[Shard]) -> Exit {
        if is_complete {
            output::note(format!("Results, charts and report.html are in {}", self.out.display()));
            return Exit::Done;
        }
        if !lacking.is_empty() {
            let shards: Vec<_> = lacking.iter().map(|shard| format!("--shard {shard}")).collect();
            let more = if lacking.len() >= merge::MOST_LACKING { " and perhaps more" } else { "" };
            output::note(format!(
                "Games are missing. Submit again, or rerun these with --resume and merge with --overwrite: {}{more}",
                shards.join(", ")
            ));
        }
        Exit::Undecided
    }
}

/// The runs or suites directly in a folder that isn't one itself; else that path.
fn runs_in(path: &Path) -> Vec<PathBuf> {
    let is_run = |folder: &Path| Manifest::exists(folder) || Index::exists(folder);
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<_> = inside.filter(|folder| is_run(folder)).collect();
    runs.sort();
    if runs.is_empty() || is_run(path) { vec![path.to_owned()] } else { runs }
}
