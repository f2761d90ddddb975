//! A run folder that this process alone may write to.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::report_files::{self, CHART_FOLDER};
use super::{Manifest, Sidecar, league, results, timings};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::external::{BotPool, host};
use crate::play::REFEREE_LOG;

pub const LOGS: &str = "logs";
const LOCK: &str = ".lock";

pub struct Folder {
    path: PathBuf,
    /// The system releases the lock however the process ends.
    lock: File,
}

impl Folder {
    /// Creates the folder if need be, and locks it. A run of a newer format is refused untouched.
    pub fn lock(path: &Path) -> Result<Self> {
        if Manifest::exists(path) {
            Manifest::read(path)?;
        } else if let Some(file) = files_in(path).find(|file| is_result(file)) {
            bail!(
                "{}: it holds a {} but no run, and topseed won't replace that; use another folder",
                path.display(),
                file.display()
            );
        }
        files::create_folder(path)?;
        // Windows can't lock a file that is open only for appending.
        let lock = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path.join(LOCK));
        let lock = lock.map_err(|error| Error::io("write to", path, &error))?;
        // Some network file systems have no locks at all, which is no reason to refuse to run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!(
                "{}: another topseed is writing to this folder; wait for it, or use another",
                path.display()
            );
        }
        let folder = Self { path: path.to_owned(), lock };
        folder.remove(|file| {
            file.iter().any(|part| part.to_string_lossy().starts_with(files::UNFINISHED_PREFIX))
        })?;
        Ok(folder)
    }

    /// A new folder in `parent`, named after `label` and the time.
    pub fn fresh(parent: &Path, label: &str) -> Result<Self> {
        files::create_folder(parent)?;
        let time = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let label: String = label.chars().filter(char::is_ascii_alphanumeric).collect();
        let name = format!("{label}-{}", time.replace(['-', ':', 'Z'], "").replace('T', "-"));
        let mut path = parent.join(&name);
        for attempt in 2.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{attempt}"));
                }
                Err(error) => return Err(Error::io("create", &path, &error)),
                Ok(()) => break,
            }
        }
        Self::lock(&path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if the folder at this path is no longer the one that was locked.
    pub fn check_held(&self) -> Result<()> {
        if files::is_at(&self.lock, &self.path.join(LOCK)) { Ok(()) } else { Err(lost(&self.path)) }
    }

    /// Unlocks the folder, and leaves no sign of the lock.
    pub fn release(self) {
        let _ = fs::remove_file(self.path.join(LOCK));
    }

    /// Removes the run that is here, and nothing else. `run.json` stays until it is replaced, so
    /// that the folder is a run's at every moment.
    pub fn clear(&self, run: &Manifest) -> Result<()> {
        let logs = run.config.agents.iter().map(|agent| BotPool::log_name(&agent.name));
        let logs: Vec<_> = logs
            .chain([REFEREE_LOG.into(), host::LOG_NAME.into()])
            .map(|name| Path::new(LOGS).join(name))
            .collect();
        #[cfg(feature = "chess")]
        super::pgn::remove(&self.path)?;
        let is_list = |file: &Path| run.league.is_some() && file == league::FILE;
        self.remove(|file| is_result(file) || is_list(file) || logs.iter().any(|log| log == file))
    }

    pub fn clear_reports(&self) -> Result<()> {
        self.remove(report_files::is_own_file)?;
        // It stays if the user has files in it.
        let _ = fs::remove_dir(self.path.join(CHART_FOLDER));
        Ok(())
    }

    fn remove(&self, is_doomed: impl Fn(&Path) -> bool) -> Result<()> {
        self.check_held()?;
        let doomed = files_in(&self.path).filter(|file| is_doomed(file));
        doomed.map(|file| self.path.join(file)).try_for_each(|path| {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))
        })
    }
}

pub(super) fn lost(folder: &Path) -> Error {
    Error::new(format!(
        "{}: the folder or its {} was deleted, moved or replaced during the run, so the run has stopped, and writes nothing more there; start it again, or --resume it where it was moved to",
        folder.display(),
        results::FILE
    ))
}

/// Refuses a folder in which reports would replace or remove files that no report wrote.
pub fn check_takes_reports(path: &Path) -> Result<()> {
    match files_in(path).find(|file| report_files::is_own_file(file)) {
        Some(file) if !report_files::is_written_in(path) => bail!(
            "{}: it holds a {} that is not topseed's, and topseed won't replace that; use another folder",
            path.display(),
            file.display()
        ),
        _ => Ok(()),
    }
}

/// The relative paths of what is in the places that a run writes to.
fn files_in(path: &Path) -> impl Iterator<Item = PathBuf> {
    ["", LOGS, CHART_FOLDER].into_iter().flat_map(|folder| {
        let entries = fs::read_dir(path.join(folder)).into_iter().flatten().flatten();
        entries.map(move |entry| Path::new(folder).join(entry.file_name()))
    })
}

/// Whether a run writes its games or its reports to this relative path.
fn is_result(file: &Path) -> bool {
    let mut data =
        [results::FILE, timings::FILE].into_iter().chain(Sidecar::ALL.map(Sidecar::file));
    report_files::is_own_file(file) || data.any(|own| file == Path::new(own))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn the_lock_is_open_for_reading_as_windows_needs_and_keeps_out_a_second_writer() {
        let scratch = tempfile::tempdir().unwrap();
        let mut folder = Folder::lock(scratch.path()).unwrap();
        assert_eq!(folder.lock.read(&mut [0]).unwrap(), 0);
        assert!(Folder::lock(scratch.path()).is_err());
    }
}
