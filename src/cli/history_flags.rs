//! `--history` and `--label`, which `run` and `check` share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::output;
use crate::base::error::{Result, bail};
use crate::base::names;
use crate::model::Trace;
use crate::report::History;
use crate::store::history::{self, HistoryEntry};

#[derive(clap::Args, Clone, Debug)]
pub struct HistoryFlags {
    /// Append each agent's estimate to this CSV, which `report` draws
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// What the history calls this version [default: the git commit, marked if it has changes]
    #[arg(long, value_name = "TEXT", requires = "history", allow_hyphen_values = true)]
    label: Option<String>,
}

/// A history file that has been checked and can be appended to.
pub struct HistoryFile {
    path: PathBuf,
    label: String,
    /// Whether the user chose the label. If not, a version from git keeps its own commit.
    is_chosen: bool,
}

impl HistoryFlags {
    pub fn is_given(&self) -> bool {
        self.history.is_some()
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.history.as_ref()
    }

    /// As they would be typed again.
    pub fn words(&self) -> Vec<String> {
        let history = self.history.iter().map(|path| format!("--history={}", path.display()));
        history.chain(self.label.iter().map(|label| format!("--label={label}"))).collect()
    }

    pub fn open(&self) -> Result<Option<HistoryFile>> {
        let Some(path) = self.history.clone() else { return Ok(None) };
        let Some(label) = self.label.clone().or_else(|| git_label(&path)) else {
            bail!("--history: there is no git commit here to name this version; add --label");
        };
        let label = label.trim().to_owned();
        names::check(&label).map_err(|error| error.at("--label"))?;
        history::prepare(&path)?;
        Ok(Some(HistoryFile { path, label, is_chosen: self.label.is_some() }))
    }
}

/// HEAD's hash. Uncommitted changes, other than to the `history`, make another version.
fn git_label(history: &Path) -> Option<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).output().ok()?;
        output.status.success().then_some(output.stdout)
    };
    let commit = String::from_utf8(git(&["rev-parse", "--verify", "HEAD"])?).ok()?;
    let diff = ["diff", "HEAD", "--binary", "--no-ext-diff", "--", ":/"];
    let but_history = format!(":(exclude,literal){}", history.display());
    // Git refuses to exclude a path outside the repository.
    let changes = git(&[&diff[..], &[&but_history]].concat()).or_else(|| git(&diff))?;
    if changes.is_empty() {
        return Some(commit);
    }
    let mut hash = Trace::EMPTY;
    hash.extend(&changes);
    Some(format!("{}-dirty-{:06x}", commit.get(..7)?, hash.0 >> 40))
}

impl HistoryFile {
    /// Appends entries, warns of any drop or drift that they show, and returns their agents'
    /// history.
    pub fn append(&self, mut entries: Vec<HistoryEntry>) -> Result<Option<History>> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        for entry in &mut entries {
            entry.time.clone_from(&time);
            if self.is_chosen || entry.label.is_empty() {
                entry.label.clone_from(&self.label);
            }
        }
        entries.retain(HistoryEntry::is_sound);
        if entries.is_empty() {
            output::warn(format!(
                "there is no finished estimate to add to {}",
                self.path.display()
            ));
            return Ok(None);
        }
        history::append(&self.path, &entries)?;
        let history = History::concerning(history::read(&self.path)?, &entries);
        let labels = BTreeSet::from_iter(entries.iter().map(|entry| &entry.label));
        labels.into_iter().flat_map(|label| history.losses_at(label)).for_each(output::warn);
        Ok(Some(history))
    }
}
