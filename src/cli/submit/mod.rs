//! `topseed submit`: a run as a Slurm job array and a merge job.
//!
//! A copy of the config is stored beside the shards, so editing it doesn't affect queued jobs.

mod jobs;
mod options;
mod slurm;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::jobs::SlurmScripts;
use self::options::SbatchOptions;
use self::slurm::{JobId, check_array_size, ranges};
use super::flags::{self, ConfigFlags};
use super::worker_flags::SlurmFlags;
use super::{Exit, output, run};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::shell::command_line;
use crate::jobs::{RunRequest, publish, suite};
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::store::suite::{SuiteIndex, task_folder};
use crate::store::{IfFolderExists, JobKind, Manifest, StoredRun, Workspace, check_continues};

const SHARDS: &str = "shards";
const FROZEN_CONFIG: &str = "shards/config.json";
const LAST_JOBS: &str = "shards/jobs.json";
const SLURM_LOGS: &str = "slurm";

/// Run a tournament on Slurm, as a job array and a merge job. Submitting again reruns what is missing
#[derive(clap::Args, Clone)]
#[command(after_help = "Example:
  topseed submit configs/2048.toml --shards 20 --out big --partition cpu --time 2:00:00 -- --qos=low")]
pub struct SubmitArgs {
    /// A config file
    config: Option<PathBuf>,
    /// The tasks to split the run into
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    shards: u32,
    /// The run folder, on a disk that the nodes share
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Cores, and so threads, for each task
    #[arg(long, alias = "cpus-per-task", value_name = "N", default_value_t = 1, value_parser = flags::threads)]
    threads: usize,
    #[command(flatten)]
    resources: SlurmFlags,
    /// Print the scripts and the sbatch commands, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Other options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS")]
    sbatch: Vec<String>,
    #[command(flatten)]
    flags: ConfigFlags,
}

/// The jobs of a folder's last submission.
#[derive(Default, Serialize, Deserialize)]
struct LastJobs {
    array: Option<JobId>,
    merge: Option<JobId>,
}

impl LastJobs {
    fn read(out: &Path) -> Self {
        let json = std::fs::read(out.join(LAST_JOBS)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn write(&self, out: &Path) -> Result<()> {
        files::replace_with(&out.join(LAST_JOBS), |file| Ok(serde_json::to_writer(file, self)?))
    }

    /// An array that is still at work, but that no merge waits for.
    fn array_without_merge(self) -> Result<Option<JobId>> {
        if let Some(merge) = self.merge.as_ref().filter(|job| job.is_queued() == Some(true)) {
            let ids: Vec<_> = self.array.iter().chain([merge]).map(|job| &job.id[..]).collect();
            bail!(
                "its last submission is still in the queue; wait for it, or end it with `scancel {}`",
                ids.join(" ")
            );
        }
        Ok(self.array.filter(|array| array.is_queued().unwrap_or(self.merge.is_none())))
    }
}

impl SubmitArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let RunRequest { suite, mut setups } =
            run::set_up(registry, self.config.as_deref(), &self.flags, |_| Ok(()))?;
        if !self.out.exists() {
            setups.iter().try_for_each(|setup| setup.refuse_searches_for_costs(None))?;
        }
        let Some(index) = suite else { return self.submit(setups.remove(0).manifest) };
        let open = || Workspace::open(&self.out, JobKind::Suite, IfFolderExists::Resume);
        let workspace = (!self.dry_run).then(open).transpose()?;
        if let Some(workspace) = &workspace {
            suite::check_continues(workspace, &index)?;
            // An earlier index stays until every task has taken the change.
            if !SuiteIndex::exists(&self.out) {
                workspace.write_index(&index)?;
            }
        }
        let mut exit = Exit::Done;
        for (game, setup) in index.config.suite.iter().zip(setups) {
            let task = Self { out: task_folder(&self.out, game), ..self.clone() };
            if task.submit(setup.manifest)? != Exit::Done {
                exit = Exit::Undecided;
            }
        }
        if let Some(workspace) = workspace {
            workspace.write_index(&index)?;
            let report = [publish::program(), "report".into(), self.out.display().to_string()];
            output::print(format!(
                "Once all are merged, rank the suite with: {}",
                command_line(report)
            ))?;
        }
        Ok(exit)
    }

    fn submit(&self, mut manifest: Manifest) -> Result<Exit> {
        manifest.shard = Some(Shard { number: 1, count: self.shards });
        let out = std::path::absolute(&self.out)
            .map_err(|error| Error::io("create", &self.out, &error))?;
        let jobs = SlurmScripts::new(self, &out, SbatchOptions::read(&self.sbatch, self.shards)?)?;
        self.check_folder(&out, &manifest)?;
        if is_played(&out, &manifest) {
            let folder = self.out.display();
            output::print(format!("Nothing is missing: the run in {folder} is complete."))?;
            return Ok(Exit::Done);
        }
        let missing: Vec<_> = (1..=self.shards)
            .filter(|&number| !is_played(&out.join(SHARDS).join(number.to_string()), &manifest))
            .collect();
        if self.dry_run {
            output::print(jobs.text(&missing))?;
            return Ok(Exit::Done);
        }
        let queued = LastJobs::read(&out).array_without_merge();
        let array = match queued.map_err(|error| error.at(self.out.display()))? {
            _ if missing.is_empty() => None,
            Some(array) => Some(self.adopt_array(array, &out, &manifest)?),
            None => Some(self.submit_array(&jobs, &out, &manifest, &missing)?),
        };
        self.submit_merge(&jobs, &out, array)
    }

    fn submit_array(
        &self,
        jobs: &SlurmScripts,
        out: &Path,
        manifest: &Manifest,
        missing: &[u32],
    ) -> Result<JobId> {
        if jobs.options.clusters.is_none() {
            check_array_size(self.shards)?;
        }
        files::create_folder(&out.join(SHARDS))?;
        // Without its log's folder, a job fails before its first command and leaves no word of why.
        files::create_folder(&out.join(SLURM_LOGS))?;
        let frozen = out.join(FROZEN_CONFIG);
        let is_first = !frozen.exists();
        manifest.write_file(&frozen)?;
        let receipt = jobs.array(missing).submit(manifest.config.secrets());
        if receipt.is_err() && is_first {
            // Nothing has begun, so the next attempt may ask for anything, such as fewer shards.
            let _ = std::fs::remove_file(frozen);
        }
        let array = receipt?.job()?;
        LastJobs { array: Some(array.clone()), merge: None }.write(out)?;
        let shards = ranges(missing);
        output::print(format!(
            "Job array {} plays the shards {shards} of {}.",
            array.id, self.shards
        ))?;
        Ok(array)
    }

    /// Goes on with an array that is already queued, if it plays all that is wanted.
    fn adopt_array(&self, array: JobId, out: &Path, wanted: &Manifest) -> Result<JobId> {
        let id = &array.id;
        if check_continues(wanted, &Manifest::read_file(&out.join(FROZEN_CONFIG))?, &[]).is_err() {
            bail!(
                "{}: job array {id} still plays a smaller run; wait for it, or end it with `scancel {id}`",
                self.out.display()
            );
        }
        output::print(format!("Job array {id} is already in the queue."))?;
        Ok(array)
    }

    fn submit_merge(&self, jobs: &SlurmScripts, out: &Path, array: Option<JobId>) -> Result<Exit> {
        files::create_folder(&out.join(SLURM_LOGS))?;
        let receipt = jobs.merge(array.as_ref()).submit(None).map_err(|error| match &array {
            Some(_) => Error::new(format!("{error}, which will add only the merge job")),
            None => error,
        })?;
        let merge = receipt.job()?;
        let folder = self.out.display();
        LastJobs { array, merge: Some(merge.clone()) }.write(out)?;
        output::print(format!(
            "Job {} merges them into {folder}; Slurm's logs are in its {SLURM_LOGS} folder.",
            merge.id
        ))?;
        match receipt.exit_code {
            Some(0) => Ok(Exit::Done),
            Some(3) => {
                output::note("Games are missing. Submit again to play them.");
                Ok(Exit::Undecided)
            }
            _ => bail!("the merge job failed; see its log in {folder}/{SLURM_LOGS}"),
        }
    }

    /// Refuses a folder whose games this submission would not keep.
    fn check_folder(&self, out: &Path, wanted: &Manifest) -> Result<()> {
        let frozen = out.join(FROZEN_CONFIG);
        let folder = self.out.display();
        if !frozen.exists() {
            if Manifest::exists(out) {
                bail!("{folder}: it holds a run that `submit` didn't start; use another folder");
            }
            return Ok(());
        }
        let earlier = Manifest::read_file(&frozen)?;
        if let Some(Shard { count, .. }) = earlier.shard.filter(|shard| shard.count != self.shards)
        {
            bail!(
                "{folder}: it was submitted in {count} shards; use --shards {count}, or another folder"
            );
        }
        let merged = Manifest::find(out)?;
        let continued = [earlier]
            .iter()
            .chain(&merged)
            .try_for_each(|stored| check_continues(stored, wanted, &[]));
        continued.map_err(|cause| {
            Error::new(format!(
                "{folder}: can't continue its run: {cause}; undo the change, or use another folder"
            ))
        })
    }
}

/// Whether a folder holds all its games of the wanted run, which may have grown since.
fn is_played(folder: &Path, wanted: &Manifest) -> bool {
    StoredRun::open(folder).is_ok_and(|run| {
        let StoredRun { manifest, schedule, .. } = &run;
        manifest.complete
            && check_continues(wanted, manifest, &[]).is_ok()
            && run.games() == Ok(schedule.games_in(manifest.shard))
    })
}
