//! Slurm's own commands.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::base::error::{Error, Result, bail};

/// A batch script, and the options that `sbatch` gets with it.
pub struct Job {
    pub options: Vec<String>,
    pub script: String,
}

/// Ascending numbers as Slurm writes them: `1-3,7`.
pub fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// Slurm's own message for this is only "Invalid job array specification".
pub fn check_array_size(shards: u32) -> Result<()> {
    let config = Command::new("scontrol")
        .args(["show", "config"])
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let size = |line: &str| {
        line.strip_prefix("MaxArraySize")?.trim_start_matches([' ', '=']).trim().parse::<u32>().ok()
    };
    match String::from_utf8_lossy(&config).lines().find_map(size) {
        Some(size) if shards >= size => bail!(
            "--shards {shards}: this cluster's MaxArraySize is {size}, which limits a task's number; use at most {} shards",
            size.saturating_sub(1)
        ),
        _ => Ok(()),
    }
}

impl Job {
    /// Returns the job's id.
    pub fn submit(&self) -> Result<String> {
        let run = || {
            let mut command = Command::new("sbatch");
            let mut child = command
                .args(&self.options)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            // A refusal may close the pipe early, and its message is the one to show.
            let _ = child.stdin.take().map(|mut input| input.write_all(self.script.as_bytes()));
            child.wait_with_output()
        };
        let output = run().map_err(|error| Error::new(format!("can't run sbatch: {error}; submit from a Slurm login node, or see the scripts with --dry-run")))?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let id = answer.lines().last().and_then(|line| line.split(';').next()).map(str::trim);
        match id.filter(|id| output.status.success() && id.parse::<u64>().is_ok()) {
            Some(id) => Ok(id.to_owned()),
            None => bail!(
                "sbatch refused the job: {}; fix its options and submit again",
                String::from_utf8_lossy(&output.stderr).trim()
            ),
        }
    }
}
