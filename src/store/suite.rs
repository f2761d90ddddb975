//! A suite's folder: `suite.json`, and under `tasks/` an ordinary run folder for each game.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::LeagueOptions;
use super::Manifest;
use super::versioned::VersionedFile;
use crate::base::error::Result;
use crate::base::paths::{hide_home, publishable};
use crate::base::shell::command_line;
use crate::base::{files, names, secrets};
use crate::config::Config;

pub const FILE: &str = "suite.json";
const TASKS: &str = "tasks";
const FORMAT: u64 = 2;
const JSON: VersionedFile = VersionedFile { name: FILE, newest_format: FORMAT };

/// What `suite.json` holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SuiteIndex {
    format: u64,
    /// The command that reproduces the suite.
    #[serde(default)]
    pub command: Vec<String>,
    /// As it was written, since the games fill in different defaults.
    pub config: Config,
    /// The last command's league options, until every task has stored them in its own folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending: Option<LeagueOptions>,
}

/// Where the run of one of a suite's games is.
pub fn task_folder(suite: &Path, game: &str) -> PathBuf {
    suite.join(task_name(game))
}

/// The same, within the suite's folder.
pub fn task_name(game: &str) -> String {
    format!("{TASKS}/{}", names::to_file_stem(game))
}

impl SuiteIndex {
    pub fn new(config: Config, command: Vec<String>) -> Self {
        Self { format: FORMAT, command, config, pending: None }
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// The suite in a folder, if it has one.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        Self::exists(folder).then(|| Self::read_file(&folder.join(FILE))).transpose()
    }

    pub fn read_file(path: &Path) -> Result<Self> {
        let index: Self = JSON.read(path)?;
        if !index.config.is_suite() {
            return Err(JSON.damaged(path, "it lists no games"));
        }
        Ok(Self { config: index.config.read_from(path, &index.command), ..index })
    }

    /// The command that reproduces the suite, as a report shows it.
    pub fn shown_command(&self) -> Option<String> {
        (!self.command.is_empty()).then(|| publishable(&command_line(&self.command)))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::create_folder(folder)?;
        let stored = Self::new(self.config.stored_in(folder), secrets::mask_words(&self.command));
        files::replace_with(&folder.join(FILE), |out| {
            let json = serde_json::to_string_pretty(&stored)?;
            // A baseline has no command.
            writeln!(out, "{}", if self.command.is_empty() { hide_home(&json) } else { json })
        })
    }
}

/// Where the run of one game is: in `folder`, or among its tasks if it holds a suite with that game.
pub fn run_of(folder: &Path, config: &Config) -> PathBuf {
    let task = config.task_name().map(|game| task_folder(folder, &game));
    task.filter(|task| SuiteIndex::exists(folder) && Manifest::exists(task))
        .unwrap_or(folder.into())
}
