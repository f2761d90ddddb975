//! `keep_outputs`: what each solution printed, as `outputs/AGENT/0007.txt` and `0007.err`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::retry::AttemptError;
use crate::base::{files, names, secrets};
use crate::external::Tail;

pub const FOLDER: &str = "outputs";
pub const KEPT_DEALS: u64 = 100_000;

/// The paths of an agent's answer and its standard error, within a run's folder.
pub fn names(agent: &str, deal: u32) -> [String; 2] {
    ["txt", "err"].map(|end| format!("{}{deal:04}.{end}", folder_of(agent)))
}

/// How those paths begin.
pub fn folder_of(agent: &str) -> String {
    format!("{FOLDER}/{}/", names::to_file_stem(agent))
}

/// The writer of the kept outputs. It writes nothing until it is given a folder.
#[derive(Default)]
pub struct Outputs(OnceLock<PathBuf>);

impl Outputs {
    pub fn keep_in(&self, run_folder: &Path) {
        self.0.get_or_init(|| run_folder.into());
    }

    pub fn keep(
        &self,
        agent: &str,
        deal: u32,
        mut answer: impl Read,
        stderr: &Tail,
    ) -> Result<(), AttemptError> {
        let Some(folder) = self.0.get().filter(|_| u64::from(deal) < KEPT_DEALS) else {
            return Ok(());
        };
        let [answer_path, stderr_path] = names(agent, deal).map(|name| folder.join(name));
        files::create_folder(answer_path.parent().unwrap_or(folder))
            .and_then(|()| {
                files::replace_with(&answer_path, |out| io::copy(&mut answer, out).map(drop))
            })
            .and_then(|()| files::replace(&stderr_path, secrets::scrub(&stderr.text())))
            .map_err(|error| AttemptError::Fatal(error.to_string()))
    }
}
