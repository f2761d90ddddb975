//! Locking and preparing the folder of a job, which has one task or several.
//!
//! A job first opens its workspace and each task's folder, which locks them and changes nothing.
//! Only when it is known to start does it call [`Workspace::begin`].

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::own_files::TUNING;
use super::{Folder, Manifest, StoredRun, manifest, suite};
use crate::base::error::{Error, Result, bail};

/// Where a job goes that was given no folder.
const DEFAULT_PARENT: &str = "reports";

/// Whether a job that is already in the folder is resumed, replaced or an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IfFolderExists {
    #[default]
    Refuse,
    Overwrite,
    Resume,
}

impl IfFolderExists {
    pub fn from_flags(resume: bool, overwrite: bool) -> Self {
        match (resume, overwrite) {
            (true, _) => Self::Resume,
            (_, true) => Self::Overwrite,
            _ => Self::Refuse,
        }
    }
}

/// The kinds of job that a folder can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum JobKind {
    /// A run of one game, a league, a single check or a baseline.
    #[strum(to_string = "a run")]
    Run,
    #[strum(to_string = "a suite")]
    Suite,
    #[strum(to_string = "a tuning")]
    Tuning,
    /// Runs in subfolders, with no index.
    #[strum(to_string = "several checks")]
    Checks,
}

pub struct Workspace {
    /// By their paths within the root. They come first, to be unlocked first.
    tasks: BTreeMap<String, Folder>,
    /// The folders of the earlier job's tasks, if it is to be replaced.
    replaced: BTreeMap<String, Folder>,
    root: Folder,
    reuse: IfFolderExists,
}

impl Workspace {
    /// Locks the folder for a job, unless what it holds forbids that.
    pub fn open(path: &Path, job: JobKind, reuse: IfFolderExists) -> Result<Self> {
        let root = Folder::lock(path)?;
        admit(&root, job, reuse)?;
        let mut replaced = BTreeMap::new();
        for name in task_names(&root).filter(|_| reuse == IfFolderExists::Overwrite) {
            replaced.insert(name.clone(), Folder::lock(&path.join(name))?);
        }
        Ok(Self { tasks: BTreeMap::new(), replaced, root, reuse })
    }

    /// A new folder under `reports/`, named after `label` and the time.
    pub fn fresh(label: &str) -> Result<Self> {
        let root = Folder::fresh(Path::new(DEFAULT_PARENT), label)?;
        Ok(Self {
            tasks: BTreeMap::new(),
            replaced: BTreeMap::new(),
            root,
            reuse: IfFolderExists::Refuse,
        })
    }

    /// The folder at `path`, or else a fresh one.
    pub fn at(
        path: Option<&Path>,
        label: &str,
        job: JobKind,
        reuse: IfFolderExists,
    ) -> Result<Self> {
        path.map_or_else(|| Self::fresh(label), |path| Self::open(path, job, reuse))
    }

    pub fn root(&self) -> &Folder {
        &self.root
    }

    pub fn is_resumed(&self) -> bool {
        self.reuse == IfFolderExists::Resume
    }

    /// Whether [`begin`](Self::begin) will remove an earlier job.
    pub fn replaces_a_job(&self) -> bool {
        self.reuse == IfFolderExists::Overwrite && job_in(&self.root).is_some()
    }

    /// Whether a path leads to the root, or to a task of the job that is there.
    pub fn contains(&self, path: &Path) -> bool {
        let names = task_names(&self.root).chain([String::new()]);
        let mut own = names.filter_map(|name| self.root.path().join(name).canonicalize().ok());
        path.canonicalize().is_ok_and(|path| own.any(|own| own == path))
    }

    /// Locks a task's folder, which is the root if `name` is empty. Returns it with the run that is
    /// to be continued there.
    pub fn task(&mut self, name: &str) -> Result<(Folder, Option<StoredRun>)> {
        let folder = match self.tasks.get(name).or(self.replaced.get(name)) {
            _ if name.is_empty() => self.root.clone(),
            Some(locked) => locked.clone(),
            None => Folder::lock(&self.root.path().join(name))?,
        };
        if !name.is_empty() {
            admit(&folder, JobKind::Run, self.reuse)?;
            self.tasks.insert(name.into(), folder.clone());
        }
        let has_earlier = self.is_resumed() && Manifest::exists(folder.path());
        let earlier = has_earlier.then(|| StoredRun::open(folder.path())).transpose()?;
        Ok((folder, earlier))
    }

    pub fn write_index(&self, index: &suite::SuiteIndex) -> Result<()> {
        self.root.claim([suite::FILE])?;
        index.write(self.root.path())
    }

    /// Removes the job that is to be overwritten. From now on, what is here is this job's own.
    pub fn begin(&mut self) -> Result<()> {
        self.root.claim(self.tasks.keys().map(|name| format!("{name}/")))?;
        if std::mem::replace(&mut self.reuse, IfFolderExists::Resume) != IfFolderExists::Overwrite {
            return Ok(());
        }
        for folder in self.replaced.values().chain(self.tasks.values()).chain([&self.root]) {
            folder.remove(|_| true)?;
        }
        // A folder stays if it is still in use, or if the user has files in it.
        for name in std::mem::take(&mut self.replaced).into_keys().collect::<Vec<_>>() {
            for folder in Path::new(&name).ancestors().filter(|up| *up != Path::new("")) {
                let _ = fs::remove_dir(self.root.path().join(folder));
            }
        }
        Ok(())
    }
}

/// The refusal of a job that is not the one in the folder.
pub fn cant_resume(folder: &Path, cause: &Error) -> Error {
    Error::new(format!(
        "{}: can't resume: {cause}; undo the change, or use --overwrite or another folder",
        folder.display()
    ))
}

fn task_names(root: &Folder) -> impl Iterator<Item = String> {
    root.own_files().into_iter().filter_map(|name| Some(name.strip_suffix('/')?.to_owned()))
}

fn job_in(folder: &Folder) -> Option<JobKind> {
    let own = folder.own_files();
    let marks =
        [(TUNING, JobKind::Tuning), (suite::FILE, JobKind::Suite), (manifest::FILE, JobKind::Run)];
    let marked = marks.into_iter().find(|(file, _)| own.contains(*file)).map(|(_, job)| job);
    let has_run = |name: String| Manifest::exists(&folder.path().join(name));
    marked.or_else(|| task_names(folder).any(has_run).then_some(JobKind::Checks))
}

fn admit(folder: &Folder, job: JobKind, reuse: IfFolderExists) -> Result<()> {
    let Some(earlier) = job_in(folder) else { return Ok(()) };
    let path = folder.path().display();
    // A tuning's test is an ordinary run.
    let is_test =
        (earlier, job) == (JobKind::Tuning, JobKind::Run) && Manifest::exists(folder.path());
    match reuse {
        IfFolderExists::Overwrite if (earlier == JobKind::Suite) == (job == JobKind::Suite) => {
            Ok(())
        }
        _ if earlier != job && !is_test => {
            bail!("{path}: it holds {earlier}, which can't become {job}; use another folder")
        }
        IfFolderExists::Overwrite | IfFolderExists::Resume => Ok(()),
        IfFolderExists::Refuse => bail!(
            "{path}: it already holds {earlier}; add --resume to continue it or --overwrite to replace it, or use another folder"
        ),
    }
}
