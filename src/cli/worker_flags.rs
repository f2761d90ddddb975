//! `--worker` and `--slurm`, which every job that plays games shares.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::output;
use crate::base::error::{Result, bail};
use crate::base::format::plural;
use crate::base::invocation;
use crate::base::paths::publishable;
use crate::base::shell::command_line;
use crate::base::threads::lock;
use crate::config::{WrittenDuration, split_command};
use crate::play::registry::Registry;
use crate::play::remote::{Launcher, WorkerPool};

/// Each takes three pipes and three threads here.
const MOST_WORKERS: u32 = 1000;
const USUAL_WAIT: Duration = Duration::from_secs(30);
/// Launchers that wait in a cluster's queue, for as long as that takes.
const QUEUEING: [&str; 4] = ["srun", "salloc", "qrsh", "bsub"];
/// `srun` reads these as options, and they would alter or divert a worker's messages.
const SRUN_STREAM_VARIABLES: [&str; 5] = [
    "SLURM_LABELIO",
    "SLURM_UNBUFFEREDIO",
    "SLURM_STDINMODE",
    "SLURM_STDOUTMODE",
    "SLURM_STDERRMODE",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Many machines")]
pub struct WorkerFlags {
    /// Play on a worker that this launcher starts, such as "ssh box"; repeat for more
    #[arg(long, value_name = "COMMAND")]
    worker: Vec<String>,
    /// Play on N Slurm tasks, each started with srun and given --threads cores [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_WORKERS.into()))]
    slurm: Option<u32>,
    /// How long to wait for a worker while none is running [default: 30s, and no limit with srun]
    #[arg(long, value_name = "TIME", value_parser = |text: &str| WrittenDuration::try_from(text.to_owned()))]
    worker_wait: Option<WrittenDuration>,
    #[command(flatten)]
    resources: SlurmFlags,
}

/// What `submit` and `--slurm` ask of Slurm.
#[derive(clap::Args, Clone)]
pub struct SlurmFlags {
    /// Slurm's partition
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// Slurm's time limit for each job
    #[arg(long, value_name = "LIMIT")]
    time: Option<String>,
    /// Slurm's memory limit for each job
    #[arg(long, value_name = "SIZE")]
    mem: Option<String>,
    /// Slurm's account
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
}

impl SlurmFlags {
    /// As options of `sbatch` or `srun`.
    pub fn options(&self) -> Vec<String> {
        let Self { partition, time, mem, account } = self;
        let named = [("partition", partition), ("time", time), ("mem", mem), ("account", account)];
        named
            .iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)))
            .collect()
    }
}

impl WorkerFlags {
    pub fn is_given(&self) -> bool {
        self.slurm.is_some() || !self.worker.is_empty()
    }

    /// The registry, with every game to be played by these workers, each on so many `threads`.
    pub fn apply(&self, registry: &Registry, threads: Option<usize>) -> Result<Registry> {
        if let (None, Some(option)) = (self.slurm, self.resources.options().first()) {
            bail!("{option}: this is for Slurm; add --slurm N, or leave it out");
        }
        if !self.is_given() {
            if self.worker_wait.is_some() {
                bail!(
                    "--worker-wait: this is for workers; add --worker or --slurm, or leave it out"
                );
            }
            return Ok(registry.clone());
        }
        let topseed = invocation::executable()?;
        let (mut launchers, wait) = (Vec::new(), self.worker_wait.map(|time| time.0));
        for (number, text) in self.worker.iter().enumerate() {
            let mut name = publishable(text.trim());
            if self.worker.iter().filter(|other| other.trim() == text.trim()).count() > 1 {
                name += &format!(" #{}", number + 1);
            }
            let may_queue = text.split([' ', '/', '"', '\'']).any(|word| QUEUEING.contains(&word));
            let patience = wait.or((!may_queue).then_some(USUAL_WAIT));
            launchers.push(Launcher {
                name,
                command: launcher(text, &topseed)?,
                threads,
                patience,
            });
        }
        let cores = threads.unwrap_or(1);
        for number in 1..=self.slurm.unwrap_or(0) {
            let (name, command) = (format!("Slurm task {number}"), self.srun(cores, &topseed));
            launchers.push(Launcher { name, command, threads: Some(cores), patience: wait });
        }
        let flag = if self.slurm.is_some() { "--slurm" } else { "--worker" };
        let workers = WorkerPool::new(launchers, |text| output::warn(text));
        Ok(registry.clone().with_workers(workers.map_err(|error| error.at(flag))?))
    }

    /// As they would be typed again.
    pub fn words(&self, threads: Option<usize>) -> Vec<String> {
        let mut words: Vec<_> =
            self.worker.iter().flat_map(|text| ["--worker".into(), text.clone()]).collect();
        words
            .extend(self.slurm.into_iter().flat_map(|tasks| ["--slurm".into(), tasks.to_string()]));
        words.extend(threads.filter(|_| self.is_given()).map(|count| format!("--threads={count}")));
        words.extend(
            self.worker_wait.map(|time| format!("--worker-wait={}s", time.0.as_secs_f64())),
        );
        [words, self.resources.options()].concat()
    }

    fn srun(&self, cores: usize, topseed: &Path) -> Command {
        let mut srun = Command::new("srun");
        srun.args(["--job-name=topseed", "--nodes=1", "--ntasks=1"]);
        srun.arg(format!("--cpus-per-task={cores}")).args(self.resources.options());
        srun.arg(topseed).arg("worker");
        for variable in SRUN_STREAM_VARIABLES {
            srun.env_remove(variable);
        }
        srun
    }
}

/// Says what each worker has played, for a job that may store none of it.
pub fn note_totals(registry: &Registry) {
    let Some(fleet) = &registry.workers else { return };
    for row in lock(fleet).totals.rows() {
        let (games, losses) = (plural(row.games, "game"), row.time_losses);
        output::note(format!(
            "The worker `{}` played {games}, with {losses} lost on time.",
            row.worker
        ));
    }
}

fn launcher(text: &str, topseed: &Path) -> Result<Command> {
    if text.trim().is_empty() {
        bail!("--worker: the command is empty; give a launcher, such as \"ssh box\"");
    }
    let words = split_command(text).map_err(|error| error.at("--worker"))?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    // ssh joins its words for a shell, which splits them again.
    match words.iter().any(|word| Path::new(word).file_stem() == Some("ssh".as_ref())) {
        true => command.arg(command_line([topseed.to_string_lossy()])),
        false => command.arg(topseed),
    };
    command.arg("worker");
    Ok(command)
}
