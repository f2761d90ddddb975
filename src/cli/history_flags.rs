//! `--history` and `--label`, which `run` and `check` share.

use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use super::output;
use crate::base::error::{Result, bail};
use crate::base::names;
use crate::report::History;
use crate::store::history::{self, Entry};

#[derive(clap::Args, Clone, Debug)]
pub struct HistoryFlags {
    /// Append each agent's estimate to this CSV, which `report` draws
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// What the history calls this version [default: the git commit]
    #[arg(long, value_name = "TEXT", requires = "history", allow_hyphen_values = true)]
    label: Option<String>,
}

/// A history that is known to take more lines.
pub struct HistoryFile {
    path: PathBuf,
    label: String,
}

impl HistoryFlags {
    pub fn is_given(&self) -> bool {
        self.history.is_some()
    }

    pub fn open(&self) -> Result<Option<HistoryFile>> {
        let Some(path) = self.history.clone() else { return Ok(None) };
        let Some(label) = self.label.clone().or_else(git_commit) else {
            bail!("--history: there is no git commit here to name this version; add --label");
        };
        let label = label.trim().to_owned();
        names::check(&label).map_err(|error| error.at("--label"))?;
        history::prepare(&path)?;
        Ok(Some(HistoryFile { path, label }))
    }
}

fn git_commit() -> Option<String> {
    let output = Command::new("git").args(["rev-parse", "--verify", "HEAD"]).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

impl HistoryFile {
    /// Appends entries, warns of what they show to be lost, and returns their agents' history.
    pub fn append(&self, mut entries: Vec<Entry>) -> Result<Option<History>> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        for entry in &mut entries {
            entry.time.clone_from(&time);
            entry.label.clone_from(&self.label);
        }
        entries.retain(Entry::is_sound);
        if entries.is_empty() {
            output::warn(format!(
                "there is no finished estimate to add to {}",
                self.path.display()
            ));
            return Ok(None);
        }
        history::append(&self.path, &entries)?;
        let history = History::concerning(history::read(&self.path)?, &entries);
        history.losses_at(&self.label).for_each(output::warn);
        Ok(Some(history))
    }
}
