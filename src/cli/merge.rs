//! `topseed merge`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::jobs::{publish, suite};
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::report::ReportOptions;
use crate::store::suite::{SuiteIndex, task_name};
use crate::store::{IfFolderExists, JobKind, Manifest, StoredRun, Workspace, merge};

/// Join the shards of a run into one run folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  topseed merge shard-1 shard-2 shard-3 --out reports/league")]
pub struct MergeArgs {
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

impl MergeArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let paths: Vec<_> = self.parts.iter().flat_map(|path| runs_in(path)).collect();
        let suite = SuiteIndex::find(&paths[0])?;
        let job = if suite.is_some() { JobKind::Suite } else { JobKind::Run };
        let reuse = IfFolderExists::from_flags(self.resume, self.overwrite);
        let mut workspace = Workspace::open(&self.out, job, reuse)?;
        if let Some(part) = paths.iter().find(|part| !self.resume && workspace.contains(part)) {
            bail!(
                "--out {}: it holds one of the parts, {}; use another folder, or --resume to add to it",
                self.out.display(),
                part.display()
            );
        }
        let mut names = vec![String::new()];
        if let Some(index) = &suite {
            check_same_suite(&paths, index)?;
            suite::check_continues(&workspace, index)?;
            names = index.config.suite.iter().map(|game| task_name(game)).collect();
        }
        let mut tasks = Vec::new();
        for name in &names {
            let within =
                |path: &PathBuf| if name.is_empty() { path.clone() } else { path.join(name) };
            let begun =
                paths.iter().map(within).filter(|part| name.is_empty() || Manifest::exists(part));
            let mut parts: Vec<_> =
                begun.map(|part| StoredRun::open(&part)).collect::<Result<_>>()?;
            let (folder, earlier) = workspace.task(name)?;
            parts.extend(earlier);
            if !parts.is_empty() {
                let parts = merge::check(parts)?;
                folder.check_room_for(&parts[0].manifest)?;
                tasks.push((parts, folder));
            }
        }
        workspace.begin()?;
        suite.iter().try_for_each(|index| workspace.write_index(index))?;
        let mut is_complete = tasks.len() == names.len();
        let mut lacking = Vec::new();
        for (parts, folder) in tasks {
            let (writer, shards) = merge::join(&parts, &folder)?;
            let (run, report) = publish::conclude(registry, writer)?;
            is_complete &= run.manifest.complete;
            lacking.extend(shards);
            if suite.is_none() {
                output::print_report(&report, self.json)?;
            }
        }
        if let Some(index) = &suite {
            let combined = suite::conclude(workspace.root(), index, ReportOptions::default())?;
            output::print_combined(&combined, self.json)?;
        }
        lacking.sort_by_key(|shard| (shard.count, shard.number));
        lacking.dedup();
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

fn check_same_suite(paths: &[PathBuf], index: &SuiteIndex) -> Result<()> {
    for path in paths {
        if SuiteIndex::find(path)?.is_none_or(|other| other.config.suite != index.config.suite) {
            let [path, first] = [path, &paths[0]].map(|path| path.display());
            bail!("{path}: this is not a part of the suite in {first}; leave one of them out");
        }
    }
    Ok(())
}

/// The runs or suites directly in a folder that isn't one itself; else that path.
fn runs_in(path: &Path) -> Vec<PathBuf> {
    let is_run = |folder: &Path| Manifest::exists(folder) || SuiteIndex::exists(folder);
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<_> = inside.filter(|folder| is_run(folder)).collect();
    runs.sort();
    if runs.is_empty() || is_run(path) { vec![path.to_owned()] } else { runs }
}
