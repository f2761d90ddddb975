//! A locked output folder, in which topseed changes only the files that it wrote.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::own_files::{self, LOGS, OwnFiles};
use super::report_files::{self, CHART_FOLDER};
use super::{Manifest, manifest, results, suite};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::open_files::{self, FileReservation};
use crate::base::threads::lock;
use crate::config::Config;
use crate::play::referee::outputs;

const LOCK: &str = ".lock";

/// A locked folder. Clones share the lock, which ends with the last of them.
#[derive(Clone)]
pub struct Folder(Arc<LockedFolder>);

struct LockedFolder {
    path: PathBuf,
    /// The system releases the lock however the process ends.
    lock: File,
    _room_for_lock: FileReservation,
    /// The folders that were made for it, from the innermost. They go again if they stay empty.
    created: Vec<PathBuf>,
    list: Mutex<FileList>,
}

struct FileList {
    names: OwnFiles,
    /// Whether this process has written the list. Until then it has changed nothing.
    is_written: bool,
}

impl Folder {
    /// Creates the folder if need be, and locks it. A run of a newer format is refused untouched.
    pub fn lock(path: &Path) -> Result<Self> {
        let missing = path.ancestors().filter(|folder| !folder.as_os_str().is_empty());
        Self::lock_new(
            path,
            missing.take_while(|folder| !folder.exists()).map(Into::into).collect(),
        )
    }

    fn lock_new(path: &Path, created: Vec<PathBuf>) -> Result<Self> {
        let list = Mutex::new(FileList { names: OwnFiles::new(), is_written: false });
        let _room_for_lock = open_files::reserve(1);
        let locked = LockedFolder {
            path: path.into(),
            lock: take_lock(path)?,
            _room_for_lock,
            created,
            list,
        };
        lock(&locked.list).names = own_files::read(path)?;
        let outputs = fs::read_dir(path.join(outputs::FOLDER)).into_iter().flatten().flatten();
        let outputs = outputs.map(|agent| agent.path());
        for folder in outputs.chain([path.into(), path.join(CHART_FOLDER)]) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                if entry.file_name().to_string_lossy().starts_with(files::UNFINISHED_PREFIX) {
                    files::remove(&entry.path())?;
                }
            }
        }
        Ok(Self(Arc::new(locked)))
    }

    /// A new folder in `parent`, named after `label` and the time.
    pub(super) fn fresh(parent: &Path, label: &str) -> Result<Self> {
        let new_parent = (!parent.exists()).then(|| parent.to_owned());
        files::create_folder(parent)?;
        let time = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let label: String = label.chars().filter(char::is_ascii_alphanumeric).collect();
        let name = format!("{label}-{}", time.replace(['-', ':', 'Z'], "").replace('T', "-"));
        let mut path = parent.join(&name);
        for attempt in 2.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{attempt}"));
                }
                Err(error) => return Err(Error::io("create", &path, &error)),
                Ok(()) => break,
            }
        }
        Self::lock_new(&path, [path.clone()].into_iter().chain(new_parent).collect())
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Fails if the folder at this path is no longer the one that was locked.
    pub fn check_held(&self) -> Result<()> {
        if self.0.is_held() { Ok(()) } else { Err(lost(self.path())) }
    }

    /// The files here that topseed wrote, or is about to.
    pub fn own_files(&self) -> OwnFiles {
        lock(&self.0.list).names.clone()
    }

    /// Refuses a folder in which one of these names is taken by a file that topseed didn't write.
    pub fn check_room(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let list = lock(&self.0.list);
        for name in names {
            let path = self.path().join(name.as_ref());
            if !list.names.contains(name.as_ref()) && path.symlink_metadata().is_ok() {
                bail!(
                    "{}: this file is not topseed's, and topseed won't replace it; move it, or use another folder",
                    path.display()
                );
            }
        }
        Ok(())
    }

    /// The same for all the files that a report writes. An existing report already owns its charts.
    pub fn check_room_for_reports(&self) -> Result<()> {
        self.check_room(report_files::FILES)?;
        let mut charts = report_files::charts_in(self.path());
        let is_first = !self.own_files().contains(report_files::SUMMARY);
        charts.retain(|name| is_first && report_files::is_usual_chart(name));
        self.check_room(charts)
    }

    /// The same for all that a run writes.
    pub fn check_room_for(&self, run: &Manifest) -> Result<()> {
        self.check_room(own_files::of_run(run))?;
        self.check_room_for_reports()
    }

    /// Lists files as topseed's, before they are written.
    pub fn claim(&self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<()> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.check_held()?;
        // A task's folder may hold the user's files too.
        self.check_room(names.iter().filter(|name| !name.ends_with('/')))?;
        let mut list = lock(&self.0.list);
        let mut longer = list.names.clone();
        longer.extend(names);
        if !list.is_written || longer != list.names {
            own_files::write(self.path(), &longer)?;
            *list = FileList { names: longer, is_written: true };
        }
        Ok(())
    }

    /// Writes a file, or replaces topseed's own atomically. `name` may start with a folder.
    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.claim([name])?;
        let path = self.path().join(name);
        path.parent().map_or(Ok(()), files::create_folder)?;
        files::replace_with(&path, write)
    }

    pub fn write_bytes(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write(name, |out| out.write_all(bytes.as_ref()))
    }

    /// Where the programs of a config keep their logs. They must end before the lock does.
    pub fn logs(&self, config: &Config) -> Result<PathBuf> {
        self.claim(own_files::logs(config))?;
        Ok(self.path().join(LOGS))
    }

    /// Removes those of topseed's files that are `doomed`, and the folders that this leaves empty.
    pub fn remove(&self, doomed: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = Vec::from_iter(self.own_files());
        names.retain(|name| doomed(name) && !name.ends_with('/'));
        self.claim(names.clone())?;
        // After a kill, what is left must be a run that lacks games, or no run.
        names.sort_by_key(|name| match name.as_str() {
            report if report_files::is_report(report) => 0,
            results::FILE => 1,
            manifest::FILE | suite::FILE | own_files::TUNING => 3,
            own_files::TUNING_CONFIG => 4,
            _ => 2,
        });
        for name in names {
            files::remove(&self.path().join(&name))?;
            for folder in Path::new(&name).ancestors().skip(1).filter(|up| *up != Path::new("")) {
                let _ = fs::remove_dir(self.path().join(folder));
            }
        }
        Ok(())
    }

    /// Removes the list, from a folder that holds no more than a run's or a suite's own file names.
    pub(super) fn drop_list(&self) -> Result<()> {
        lock(&self.0.list).is_written = false;
        own_files::write(self.path(), &OwnFiles::new())
    }
}

impl LockedFolder {
    fn is_held(&self) -> bool {
        files::is_at(&self.lock, &self.path.join(LOCK))
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        if !self.is_held() {
            return;
        }
        // A name that no file took is the user's to use.
        let mut list = lock(&self.list);
        let listed = list.names.len();
        list.names.retain(|name| self.path.join(name).exists());
        if list.is_written && list.names.len() < listed {
            let _ = own_files::write(&self.path, &list.names);
        }
        if self.lock.metadata().is_ok_and(|lock| lock.len() == 0) {
            let _ = fs::remove_file(self.path.join(LOCK));
        }
        self.created.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

fn take_lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK);
    // The last holder removes the file, which may be after this process has opened it.
    for _ in 0..10 {
        files::create_folder(folder)?;
        // Windows can't lock a file that is open only for appending.
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let lock = lock.map_err(|error| Error::io("write to", folder, &error))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => break,
            // Some network file systems have no locks at all, which is no reason to refuse to run.
            _ if files::is_at(&lock, &path) => return Ok(lock),
            _ => {}
        }
    }
    bail!(
        "{}: another topseed is writing to this folder; wait for it, or use another",
        folder.display()
    )
}

pub(super) fn lost(folder: &Path) -> Error {
    Error::new(format!(
        "{}: the folder or its {} was deleted, moved or replaced during the run, so the run has stopped, and writes nothing more there; start it again, or --resume it where it was moved to",
        folder.display(),
        results::FILE
    ))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn the_lock_is_open_for_reading_as_windows_needs_and_keeps_out_a_second_writer() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::lock(scratch.path()).unwrap();
        assert_eq!((&folder.0.lock).read(&mut [0]).unwrap(), 0);
        assert!(Folder::lock(scratch.path()).is_err());
    }

    #[test]
    fn a_name_that_was_claimed_but_never_written_is_the_users_again() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::lock(scratch.path()).unwrap();
        folder.claim(["unused"]).unwrap();
        folder.write_bytes("inner/used", "ours").unwrap();
        drop(folder);
        fs::write(scratch.path().join("unused"), "theirs").unwrap();
        let folder = Folder::lock(scratch.path()).unwrap();
        assert!(folder.write_bytes("unused", "ours").is_err());
        folder.remove(|_| true).unwrap();
        drop(folder);
        let left = fs::read_dir(scratch.path()).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(left.collect::<Vec<_>>(), ["unused"]);
    }
}
