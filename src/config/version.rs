//! An agent as it was at a commit.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::base::trace::FileTrace;

/// An agent at a commit: all that it takes to build it again, given its repository.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// The full hash.
    pub commit: String,
    /// The agent's `build` at that commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub build: Vec<String>,
    /// For a Rust agent, the program that serves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cargo: Option<CargoProgram>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct CargoProgram {
    pub package: String,
    pub name: String,
    pub is_example: bool,
    pub is_release: bool,
}

impl Version {
    /// Whether commands or Cargo build it.
    pub(crate) fn needs_build(&self) -> bool {
        !self.build.is_empty() || self.cargo.is_some()
    }
}

/// A commit's files in the cache, which keeps them for as long as this lives.
#[derive(Debug)]
pub struct Checkout {
    /// The full hash.
    pub commit: String,
    /// Its twin of the folder that it was asked for from.
    pub base: PathBuf,
    /// The folder that has all its files.
    pub root: PathBuf,
    /// The root of the working tree that it was asked for from.
    pub working_tree: PathBuf,
    /// A script that runs its arguments in `base`, with `python_path`.
    pub launcher: PathBuf,
    /// The folder that, first on PYTHONPATH, has Python import from here and not from the working tree.
    pub python_path: PathBuf,
    /// What the processes that run here have opened.
    pub trace: Arc<FileTrace>,
    /// Whether this command has built it.
    pub is_new: bool,
    /// When this command took it into use.
    pub began: SystemTime,
    /// Files that its build made, and that today's build has left as somebody else wrote them.
    pub kept_files: OnceLock<BTreeSet<PathBuf>>,
    pub(crate) _lock: File,
}
