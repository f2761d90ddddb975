//! Running Slurm's commands, such as `sbatch` and `squeue`.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, bail};
use crate::base::shell::command_line;
use crate::config::SECRETS_VARIABLE;

/// A batch script, and the options that `sbatch` gets with it.
pub struct SlurmJob {
    pub options: Vec<String>,
    pub script: String,
}

/// A job that Slurm has accepted.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobId {
    pub id: String,
    /// Known only where there was a choice.
    pub cluster: Option<String>,
}

/// What sbatch says of a job that it took.
pub struct SbatchReply {
    job: Option<JobId>,
    /// With `--wait`, the job's own.
    pub exit_code: Option<i32>,
}

impl SbatchReply {
    pub fn job(&self) -> Result<JobId> {
        self.job.clone().ok_or_else(|| {
            Error::new(
                "sbatch printed no job id; look for the job with squeue before you submit again",
            )
        })
    }
}

/// Ascending numbers as Slurm writes them: `1-3,7`.
pub fn ranges(numbers: &[u32]) -> String {
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

fn range(run: &[u32]) -> String {
    if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
}

/// Slurm's own message for this is only "Invalid job array specification".
pub fn check_array_size(shards: u32) -> Result<()> {
    match max_array_size() {
        Some(size) if shards >= size => bail!(
            "--shards {shards}: this cluster's MaxArraySize is {size}, which limits a task's number; use at most {} shards",
            size.saturating_sub(1)
        ),
        _ => Ok(()),
    }
}

fn max_array_size() -> Option<u32> {
    let output = Command::new("scontrol").args(["show", "config"]).output().ok()?;
    let config = String::from_utf8_lossy(&output.stdout);
    let size = config.lines().find_map(|line| line.strip_prefix("MaxArraySize"))?;
    size.trim_start_matches([' ', '=']).trim().parse().ok()
}

impl SlurmJob {
    /// The command and the script, as a dry run shows them.
    pub fn text(&self) -> String {
        format!("# sbatch {}\n{}", command_line(&self.options), self.script)
    }

    /// Queues the job, with a run's secrets in its environment. An error means that it certainly isn't queued.
    pub fn submit(&self, secrets: Option<String>) -> Result<SbatchReply> {
        let output = self.run_sbatch(secrets).map_err(|error| {
            Error::new(format!(
                "can't run sbatch: {error}; submit from a Slurm login node, or see the scripts with --dry-run"
            ))
        })?;
        let job = String::from_utf8_lossy(&output.stdout).lines().rev().find_map(JobId::read);
        if job.is_none() && !output.status.success() {
            bail!(
                "sbatch refused the job: {}; fix its options and submit again",
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(SbatchReply { job, exit_code: output.status.code() })
    }

    fn run_sbatch(&self, secrets: Option<String>) -> io::Result<Output> {
        let mut child = Command::new("sbatch")
            .args(&self.options)
            .envs(secrets.map(|secrets| (SECRETS_VARIABLE, secrets)))
            .env_remove("SBATCH_ARRAY_INX")
            .env_remove("SBATCH_WAIT")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // A refusal may close the pipe early, and its message is the one to show.
        let _ = child.stdin.take().map(|mut input| input.write_all(self.script.as_bytes()));
        child.wait_with_output()
    }
}

impl JobId {
    /// Reads `12` or `12;cluster`.
    fn read(line: &str) -> Option<Self> {
        let mut parts = line.trim().split(';').map(String::from);
        let id = parts.next().filter(|id| id.parse::<u64>().is_ok())?;
        Some(Self { id, cluster: parts.next() })
    }

    /// Whether any of it still waits or runs. None if Slurm doesn't say.
    pub fn is_queued(&self) -> Option<bool> {
        let mut squeue = Command::new("squeue");
        // Any of them can hide a job that is queued.
        let variables = std::env::vars_os().map(|(name, _)| name);
        for name in variables.filter(|name| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
            squeue.env_remove(name);
        }
        let output = squeue
            .args(["--noheader", "--format=%F", &format!("--jobs={}", self.id)])
            .args(self.cluster.iter().map(|name| format!("--clusters={name}")))
            .output()
            .ok()?;
        if output.status.success() {
            return Some(String::from_utf8_lossy(&output.stdout).contains(&self.id));
        }
        // Slurm forgets a job some minutes after its end.
        String::from_utf8_lossy(&output.stderr).contains("Invalid job id").then_some(false)
    }
}
