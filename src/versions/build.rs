//! Running an agent's `build`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use super::git::GIT_VARIABLES;
use crate::base::error::{Error, Result, bail};
use crate::base::secrets;
use crate::base::trace::FileTrace;
use crate::external::ProcessTree;

/// So much of the end of a failed build's output is shown.
const SHOWN_BYTES: u64 = 8_000;

/// Runs shell commands in a folder, until one fails.
pub fn run(
    commands: &[String],
    folder: &Path,
    env: &BTreeMap<String, String>,
    traces: &[Arc<FileTrace>],
) -> Result<()> {
    for line in commands {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.args([flag, line]).envs(env);
        finish(command, folder, line, None, traces)?;
    }
    Ok(())
}

/// Runs a command of a build, which messages call `title`. What it prints is shown only if it fails,
/// but for standard output that goes to `answer`.
pub fn finish(
    mut command: Command,
    folder: &Path,
    title: &str,
    answer: Option<File>,
    traces: &[Arc<FileTrace>],
) -> Result<()> {
    let title = secrets::mask(title);
    let folder = Path::new(".").join(folder);
    if !folder.is_dir() {
        bail!("can't run `{title}`, as its folder {} is missing; check `dir`", folder.display());
    }
    GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    let run = || {
        let mut log = tempfile::tempfile()?;
        command.current_dir(folder).stdin(Stdio::null()).stderr(log.try_clone()?);
        command.stdout(answer.map_or_else(|| log.try_clone(), Ok)?);
        let status =
            if traces.is_empty() { command.status() } else { run_traced(command, traces) }?;
        let mut output = Vec::new();
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
        log.read_to_end(&mut output).map(|_| (status, output))
    };
    let (status, output) =
        run().map_err(|error| Error::new(format!("can't run `{title}`: {error}")))?;
    if !status.success() {
        let output = secrets::mask(String::from_utf8_lossy(&output).trim_end());
        bail!("the build failed: `{title}` ended with {status}\n{output}");
    }
    Ok(())
}

/// Also ends the daemons that it starts, such as Gradle's, since none could work once its trace is over.
fn run_traced(mut command: Command, traces: &[Arc<FileTrace>]) -> io::Result<ExitStatus> {
    // It runs in the background, where a request for a password would stop it for ever.
    command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force");
    let (processes, _) = ProcessTree::spawn(command, traces)?;
    loop {
        if let Some(status) = processes.status() {
            processes.end_thoroughly();
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
