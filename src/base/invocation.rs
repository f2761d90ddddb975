//! How this program was started. Inside another program, such as Python, the process's own
//! arguments and executable are that program's.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

pub struct Embedding {
    /// The command line, with the program first.
    pub arguments: Vec<OsString>,
    /// Whether a script's call made the command line, which nobody typed or could type again.
    pub is_call: bool,
}

static EMBEDDING: OnceLock<Embedding> = OnceLock::new();

/// Only the first call counts, as a process runs one command.
pub fn embed(embedding: Embedding) {
    EMBEDDING.get_or_init(|| embedding);
}

/// The command line, with the program first.
pub fn arguments() -> Vec<OsString> {
    match EMBEDDING.get() {
        Some(embedding) => embedding.arguments.clone(),
        None => std::env::args_os().collect(),
    }
}

/// The program, as it was typed.
pub fn program() -> OsString {
    arguments().into_iter().next().unwrap_or_default()
}

/// The file that starts this program again.
pub fn executable() -> io::Result<PathBuf> {
    match EMBEDDING.get() {
        Some(_) => std::path::absolute(program()),
        None => std::env::current_exe(),
    }
}

pub fn is_call() -> bool {
    EMBEDDING.get().is_some_and(|embedding| embedding.is_call)
}
