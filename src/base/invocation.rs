//! The command that started topseed, and its executable. When topseed is embedded, as in Python,
//! the process's own arguments belong to the embedding program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::error::{Error, Result};
use super::threads::lock;

pub struct Embedding {
    /// The command line, with the program first.
    pub arguments: Vec<OsString>,
    /// For a call from Python, the temporary folder that is removed when it returns.
    pub scratch: Option<PathBuf>,
}

static EMBEDDING: Mutex<Option<Embedding>> = Mutex::new(None);

/// Sets the command that this process runs next.
pub fn embed(embedding: Embedding) {
    *lock(&EMBEDDING) = Some(embedding);
}

/// The command line, with the program first.
pub fn arguments() -> Vec<OsString> {
    match &*lock(&EMBEDDING) {
        Some(embedding) => embedding.arguments.clone(),
        None => std::env::args_os().collect(),
    }
}

/// The program, as it was typed.
pub fn program() -> OsString {
    arguments().into_iter().next().unwrap_or_default()
}

/// The file that starts this program again.
pub fn executable() -> Result<PathBuf> {
    let path = if is_embedded() { std::path::absolute(program()) } else { std::env::current_exe() };
    path.map_err(|error| Error::io("find", Path::new("this program"), &error))
}

pub fn is_embedded() -> bool {
    lock(&EMBEDDING).is_some()
}

/// Whether the command line came from a Python call, so that the user can't type it again.
pub fn is_call() -> bool {
    scratch().is_some()
}

/// Whether a path will be gone when the script's call returns.
pub fn is_temporary(path: &Path) -> bool {
    scratch().is_some_and(|scratch| path.starts_with(scratch))
}

/// Whether a file that a config names is one that the script's call has written, and not the user.
pub fn is_file_of_call(name: &str) -> bool {
    !name.contains(std::path::is_separator) && scratch().is_some_and(|it| it.join(name).is_file())
}

fn scratch() -> Option<PathBuf> {
    lock(&EMBEDDING).as_ref()?.scratch.clone()
}
