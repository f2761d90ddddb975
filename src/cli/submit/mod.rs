//! `topseed submit`: a run as a Slurm job array and a merge job.
//!
//! The config is frozen beside the shards, so a job that starts tomorrow plays what was asked today.

mod slurm;

use std::path::{Path, PathBuf};

use self::slurm::{Job, check_array_size, ranges};
use super::flags::{self, ConfigFlags};
use super::{Exit, output, run};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::names::command_line;
use crate::model::schedule::Shard;
use crate::play::registry::Registry;
use crate::store::{Manifest, Stored, check_continues};

const SHARDS: &str = "shards";
const FROZEN_CONFIG: &str = "shards/config.json";
const SLURM_LOGS: &str = "slurm";

/// Run a tournament on Slurm, as a job array and a merge job. Submitting again reruns what is missing
#[derive(clap::Args)]
#[command(after_help = "Example:
  topseed submit configs/2048.toml --shards 20 --out big --partition cpu --time 2:00:00 -- --qos=low")]
pub struct Args {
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
    /// Slurm's partition
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// Slurm's time limit for each job
    #[arg(long, value_name = "TIME")]
    time: Option<String>,
    /// Slurm's memory limit for each job
    #[arg(long, value_name = "SIZE")]
    mem: Option<String>,
    /// Slurm's account
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Print the scripts and the sbatch commands, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Other options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS")]
    sbatch: Vec<String>,
    #[command(flatten)]
    flags: ConfigFlags,
}

impl Args {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let mut manifest = run::set_up(registry, self.config.as_deref(), &self.flags)?.manifest;
        manifest.shard = Some(Shard { number: 1, count: self.shards });
        let out = std::path::absolute(&self.out)
            .map_err(|error| Error::io("create", &self.out, &error))?;
        self.check_folder(&out, &manifest)?;
        if is_played(&out, &manifest) {
            return output::print(format!(
                "Nothing is missing: the run in {} is complete.",
                self.out.display()
            ))
            .map(|()| Exit::Done);
        }
        let missing: Vec<_> = (1..=self.shards)
            .filter(|&number| !is_played(&out.join(SHARDS).join(number.to_string()), &manifest))
            .collect();
        let program = std::env::current_exe()
            .map_err(|error| Error::io("find", Path::new("this program"), &error))?;
        let program = command_line([program.to_string_lossy()]);
        let array = (!missing.is_empty()).then(|| self.array(&out, &program, &missing));
        if self.dry_run {
            let merge = self.merge(&out, &program, array.as_ref().map(|_| "ARRAY_JOB_ID"));
            let shown =
                |job: &Job| format!("# sbatch {}\n{}", command_line(&job.options), job.script);
            let jobs: Vec<_> = array.iter().chain([&merge]).map(shown).collect();
            return output::print(jobs.join("\n")).map(|()| Exit::Done);
        }
        check_array_size(self.shards)?;
        // Without its log's folder, a job fails before its first command and leaves no word of why.
        [SHARDS, SLURM_LOGS]
            .iter()
            .try_for_each(|folder| files::create_folder(&out.join(folder)))?;
        let frozen = out.join(FROZEN_CONFIG);
        let is_first = !frozen.exists();
        manifest.write_file(&frozen)?;
        let array = array.map(|job| job.submit()).transpose();
        if array.is_err() && is_first {
            // Nothing has begun, so the next attempt may ask for anything, such as fewer shards.
            let _ = std::fs::remove_file(frozen);
        }
        let array = array?;
        if let Some(id) = &array {
            output::print(format!(
                "Job array {id} plays the shards {} of {}.",
                ranges(&missing),
                self.shards
            ))?;
        }
        let merge = self.merge(&out, &program, array.as_deref()).submit()?;
        output::print(format!(
            "Job {merge} merges them into {}; Slurm's logs are in its {SLURM_LOGS} folder.",
            self.out.display()
        ))?;
        Ok(Exit::Done)
    }

    /// Refuses a folder whose games this submission would not keep.
    fn check_folder(&self, out: &Path, wanted: &Manifest) -> Result<()> {
        let (frozen, folder) = (out.join(FROZEN_CONFIG), self.out.display());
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

    fn job(&self, out: &Path, own: &[String], command: &str) -> Job {
        let named = [
            ("partition", &self.partition),
            ("time", &self.time),
            ("mem", &self.mem),
            ("account", &self.account),
        ];
        let named = named
            .into_iter()
            .filter_map(|(option, value)| Some(format!("--{option}={}", value.as_ref()?)));
        let folder = out.to_string_lossy();
        // Ours come last and so win: the scripts rely on them.
        let options = named
            .chain(self.sbatch.clone())
            .chain(own.to_vec())
            .chain([format!("--chdir={folder}"), "--parsable".into()]);
        let name = ["--job-name=topseed".to_owned()].into_iter();
        Job {
            options: name.chain(options).collect(),
            script: format!(
                "#!/bin/sh\ncd {} || exit 2\nexec {command}\n",
                command_line([folder.clone()])
            ),
        }
    }

    fn array(&self, out: &Path, program: &str, shards: &[u32]) -> Job {
        let (count, threads) = (self.shards, self.threads);
        let own = [
            format!("--array={}", ranges(shards)),
            format!("--cpus-per-task={threads}"),
            format!("--output={SLURM_LOGS}/%A_%a.log"),
        ];
        // The count is a literal: Slurm's own count shrinks when only some tasks are submitted again.
        let shard = format!(
            "--shard \"$SLURM_ARRAY_TASK_ID/{count}\" --out \"{SHARDS}/$SLURM_ARRAY_TASK_ID\""
        );
        self.job(
            out,
            &own,
            &format!("{program} run {FROZEN_CONFIG} {shard} --threads {threads} --resume"),
        )
    }

    fn merge(&self, out: &Path, program: &str, array: Option<&str>) -> Job {
        // With `afterok`, one dead shard would leave the merge waiting for good.
        let after = array.map(|id| format!("--dependency=afterany:{id}"));
        let own: Vec<_> = after
            .into_iter()
            .chain(["--cpus-per-task=1".into(), format!("--output={SLURM_LOGS}/%j_merge.log")])
            .collect();
        self.job(out, &own, &format!("{program} merge {SHARDS} --out . --overwrite"))
    }
}

/// Whether a folder holds all its games of the wanted run, which may have grown since.
fn is_played(folder: &Path, wanted: &Manifest) -> bool {
    Stored::open(folder).is_ok_and(|run| {
        let Stored { manifest, schedule, .. } = &run;
        manifest.complete
            && check_continues(wanted, manifest, &[]).is_ok()
            && run.games() == Ok(schedule.games_in(manifest.shard))
    })
}
