//! `topseed merge`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::play::registry::Registry;
use crate::store::{Manifest, Stored, merge};
use crate::tournament::{Reuse, publish};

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

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let mut paths: Vec<_> = self.parts.iter().flat_map(|path| runs_in(path)).collect();
        let out = self.out.canonicalize().ok();
        if !self.resume && out.is_some() && paths.iter().any(|path| path.canonicalize().ok() == out)
        {
            bail!(
                "--out {}: it is one of the parts; use another folder, or --resume to add to it",
                self.out.display()
            );
        }
        paths.extend((self.resume && Manifest::exists(&self.out)).then(|| self.out.clone()));
        let parts =
            merge::check(paths.iter().map(|path| Stored::open(path)).collect::<Result<_>>()?)?;
        let reuse = if self.resume || self.overwrite { Reuse::Overwrite } else { Reuse::Refuse };
        let (folder, earlier) = reuse.lock(&self.out)?;
        if let Some(earlier) = earlier.filter(|_| self.overwrite) {
            folder.clear(&earlier)?;
        }
        let (writer, lacking) = merge::join(&parts, &folder)?;
        let (run, report) = publish::conclude(registry, writer)?;
        output::print_report(&report, self.json)?;
        if run.manifest.complete {
            output::note(format!("Results, charts and report.html are in {}", self.out.display()));
            return Ok(Exit::Done);
        }
        if !lacking.is_empty() {
            let shards: Vec<_> = lacking.iter().map(|shard| format!("--shard {shard}")).collect();
            let more = if lacking.len() == merge::MOST_LACKING { " and perhaps more" } else { "" };
            output::note(format!(
                "Games are missing. Submit again, or rerun these with --resume and merge with --overwrite: {}{more}",
                shards.join(", ")
            ));
        }
        Ok(Exit::Undecided)
    }
}

/// The run folders directly in a folder that isn't one itself; else that path.
fn runs_in(path: &Path) -> Vec<PathBuf> {
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut runs: Vec<_> = inside.filter(|folder| Manifest::exists(folder)).collect();
    runs.sort();
    if runs.is_empty() || Manifest::exists(path) { vec![path.to_owned()] } else { runs }
}
