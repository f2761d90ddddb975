//! An agent as it was at a commit.

use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// All that it takes to build the agent again, given its repository.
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

/// A commit's files in the cache, which keeps them for as long as this lives.
#[derive(Debug)]
pub struct Checkout {
    /// The full hash.
    pub commit: String,
    /// Its twin of the folder that it was asked for from.
    pub base: PathBuf,
    /// A script that runs its arguments in `base`.
    pub launcher: PathBuf,
    pub(crate) _lock: File,
}
