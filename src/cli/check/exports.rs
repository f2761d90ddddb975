//! `--junit` and `--markdown`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::jobs::check::{Finding, Outcome, Verdict, export};

#[derive(clap::Args)]
pub struct Exports {
    /// Write the verdict as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Append the verdict as Markdown, as to $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Exports {
    /// Fails before any game is played if a file can't be written, or would overwrite one of the
    /// user's. `others` are the other files that the check reads or writes.
    pub fn check_room<'a>(&'a self, others: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let mut taken: Vec<_> = others.map(|path| real(path)).collect();
        for path in self.junit.iter().chain(&self.markdown) {
            if path.is_dir() {
                bail!("{}: this is a folder; name a file", path.display());
            }
            // A device or a pipe, such as /dev/stdout.
            if path.exists() && !path.is_file() {
                continue;
            }
            if taken.contains(&real(path)) || path.extension().is_some_and(|end| end == "toml") {
                bail!(
                    "{}: this file has another use; write the verdict to another",
                    path.display()
                );
            }
            taken.push(real(path));
            path.parent().map_or(Ok(()), files::create_folder)?;
            let is_new = !path.exists();
            append_to(path)?;
            if is_new {
                files::remove(path)?;
            }
        }
        match &self.junit {
            Some(path) if path.is_file() && !is_own_junit(path) => bail!(
                "{}: this file is not topseed's, and topseed won't replace it; give --junit another",
                path.display()
            ),
            _ => Ok(()),
        }
    }

    /// `counted` is a check's outcome as the exit code counts it.
    pub fn write(&self, verdict: &Verdict, counted: impl Fn(&Finding) -> Outcome) -> Result<()> {
        if let Some(path) = &self.junit {
            let xml = export::junit(verdict, counted)?;
            fs::write(path, xml).map_err(|error| Error::io("write", path, &error))?;
        }
        self.append_markdown(&export::markdown(verdict))
    }

    pub fn append_markdown(&self, text: &str) -> Result<()> {
        let Some(path) = &self.markdown else { return Ok(()) };
        let written = append_to(path)?.write_all(text.as_bytes());
        written.map_err(|error| Error::io("write", path, &error))
    }
}

fn append_to(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    file.map_err(|error| Error::io("write", path, &error))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// Whether the file is empty, or an earlier verdict.
fn is_own_junit(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    read.is_ok() && (start.is_empty() || start.contains(r#"<testsuites name="topseed""#))
}
