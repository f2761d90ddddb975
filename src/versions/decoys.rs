//! Seeing that a version looks for a file which git doesn't have, such as a model's weights.
//!
//! No watch shows a search for a missing file. So the checkout gets a decoy in place of each untracked
//! file: a link to nothing. To the version that file is still missing, but following the link
//! changes the link's access time. A folder's decoy leads to a folder of further decoys.

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{Repository, compare, is_environment};
use crate::config::Checkout;
use crate::external::sources::has_extension;

/// The folder of a cache entry that decoys lead into. What a version writes through one goes there.
const TARGETS: &str = "untracked";
/// The modification time that marks a link as a decoy, in seconds. Reading the link would trip it.
const MARK: u64 = 1;
/// A folder with more entries has one decoy, and none in it. So have inner folders once the checkout
/// has this many.
const MOST_DECOYS: usize = 1000;
/// With more decoys than this, they are looked at for only a tenth of the time.
const FEW_DECOYS: usize = 100;
/// Files that hold data, even if no process is seen to read them, as none is when it updates a database.
const STORES: [&str; 12] =
    ["db", "sqlite", "sqlite3", "pkl", "pickle", "npy", "npz", "pt", "pth", "h5", "bin", "dat"];

/// A checkout's decoys.
pub struct Decoys {
    /// A folder's comes before those in it.
    all: Vec<Decoy>,
    next_look: Cell<Instant>,
}

struct Decoy {
    /// From the root of the working tree.
    path: PathBuf,
    link: PathBuf,
    target: PathBuf,
    accessed: SystemTime,
    /// The decoy of the folder that it is in.
    parent: Option<usize>,
    has_decoys: bool,
    /// The size of the working tree's file.
    bytes: u64,
}

impl Decoys {
    /// Other commands may be using the checkout, so a decoy that is in place keeps its access time.
    /// None if the cache's file system doesn't keep access times.
    pub fn plant(checkout: &Checkout) -> Option<Self> {
        let targets = checkout.root.with_file_name(TARGETS);
        fs::create_dir_all(&targets).ok()?;
        let trial = tempfile::tempdir_in(&targets).ok()?;
        let link = trial.path().join("link");
        let accessed = arm(&link, &trial.path().join("nothing")).ok()?;
        (!link.exists() && access_time(&link)? != accessed).then_some(())?;

        let mut decoys: Vec<Decoy> = Vec::new();
        let mut waiting = VecDeque::from_iter(untracked(checkout).into_iter().map(|it| (it, None)));
        while let Some((path, parent)) = waiting.pop_front() {
            let link = match parent.map(|parent: usize| &decoys[parent].target) {
                Some(folder) => folder.join(path.file_name()?),
                None => checkout.root.join(&path),
            };
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&path);
            let target = targets.join(format!("{hash:016x}"));
            let Ok(accessed) = arm(&link, &target) else { continue };
            let today = checkout.working_tree.join(&path);
            let mut inner = BTreeSet::from_iter(names_in(&today).take(MOST_DECOYS + 1));
            let others = if parent.is_some() { decoys.len() + waiting.len() } else { 0 };
            if others + inner.len() > MOST_DECOYS {
                inner.clear();
            }
            if today.is_dir() {
                let _ = fs::create_dir(&target);
                remove_decoys(&target, |name| !inner.contains(name));
            }
            let has_decoys = !inner.is_empty();
            inner.retain(|name| may_be_needed(&today.join(name)));
            waiting.extend(inner.iter().map(|name| (path.join(name), Some(decoys.len()))));
            let bytes = today.metadata().map_or(0, |file| file.len());
            decoys.push(Decoy { path, link, target, accessed, parent, has_decoys, bytes });
        }
        Some(Self { all: decoys, next_look: Cell::new(Instant::now()) })
    }

    /// The untracked folders whose files have decoys.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.all.iter().filter(|decoy| decoy.has_decoys).map(|decoy| &decoy.path)
    }

    /// A file that the version has looked for, and has not made for itself. Where today's file
    /// `is_read`, it is data and no log, so one of under half its size is a blank and doesn't count.
    pub fn missed(&self, is_read: impl Fn(&Path) -> bool) -> Option<&Path> {
        let (began, mut tripped) = (Instant::now(), BTreeSet::new());
        if self.all.len() > FEW_DECOYS && began < self.next_look.get() {
            return None;
        }
        for (index, decoy) in self.all.iter().enumerate() {
            if decoy.parent.is_none_or(|parent| tripped.contains(&parent))
                && access_time(&decoy.link).is_some_and(|time| time != decoy.accessed)
            {
                let is_data = || has_extension(&decoy.path, &STORES) || is_read(&decoy.path);
                let is_whole = |own: fs::Metadata| {
                    own.is_file() && (own.len() >= decoy.bytes / 2 || !is_data())
                };
                let is_made = decoy.target.metadata().is_ok_and(is_whole)
                    || names_in(&decoy.target).next().is_some();
                if !is_made && !decoy.has_decoys {
                    return Some(&decoy.path);
                }
                tripped.insert(index);
            }
        }
        self.next_look.set(began + 10 * began.elapsed());
        None
    }
}

/// Whether a checkout has a path, and not just a decoy for it. Asking trips none.
pub fn has(root: &Path, path: &Path) -> bool {
    let ways = Vec::from_iter(path.ancestors());
    ways.iter().rev().all(|way| !is_decoy(&root.join(way))) && root.join(path).exists()
}

/// The working tree's files and folders that the checkout lacks because git didn't have them.
/// Decoys for any others are removed.
pub fn untracked(checkout: &Checkout) -> Vec<PathBuf> {
    let Checkout { root, working_tree, .. } = checkout;
    let folders = compare::folders(checkout);
    let paths = folders
        .iter()
        .flat_map(|folder| names_in(&working_tree.join(folder)).map(move |name| folder.join(name)));
    // A relative link out of the repository leads nowhere from the cache.
    let leads_out = |path: &PathBuf| {
        working_tree.join(path).canonicalize().is_ok_and(|real| !real.starts_with(working_tree))
    };
    let lacks = |path: &PathBuf| match root.join(path) {
        own if !own.is_symlink() => !own.exists(),
        own => is_decoy(&own) || leads_out(path) && !own.exists() && fs::remove_file(own).is_ok(),
    };
    let mut paths: Vec<_> =
        paths.filter(lacks).filter(|path| may_be_needed(&working_tree.join(path))).collect();
    if !paths.is_empty()
        && let Ok(repository) = Repository::around(working_tree)
    {
        // A file that is tracked today is just newer than the version, unless that one ignores it.
        let ignored = [root, &checkout.base].map(|folder| folder.join(".gitignore"));
        let ignored = ignored.iter().filter(|file| !file.is_symlink() && file.exists());
        let ignored = ignored.flat_map(|file| repository.ignored_by(file));
        let lists = [repository.tracked(), ignored.chain(repository.untracked()).collect()];
        let [tracked, unsaved] = lists
            .each_ref()
            .map(|files| BTreeSet::from_iter(files.iter().flat_map(|file| file.ancestors())));
        paths.retain(|path| {
            !tracked.contains(&**path) || unsaved.contains(&**path) || leads_out(path)
        });
    }
    let wanted = BTreeSet::from_iter(&paths);
    for folder in &folders {
        remove_decoys(&root.join(folder), |name| !wanted.contains(&folder.join(name)));
    }
    paths
}

/// False for logs, for what tools keep for themselves, and for a virtual environment, which versions share.
fn may_be_needed(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_of_a_tool = [".git", "__pycache__", ".DS_Store"].contains(&&*name)
        || [".egg-info", "-version", ".tool-versions", ".log", ".swp", "~"]
            .iter()
            .any(|end| name.ends_with(end))
        || path.join("CACHEDIR.TAG").exists();
    let is_empty = path.is_dir() && names_in(path).all(|name| name == Path::new("__pycache__"));
    path.exists() && !is_of_a_tool && !is_empty && !is_environment(path)
}

fn names_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().into())
}

fn remove_decoys(folder: &Path, is_stale: impl Fn(&PathBuf) -> bool) {
    let links = names_in(folder).filter(is_stale).map(|name| folder.join(name));
    links.filter(|link| is_decoy(link)).for_each(|link| _ = fs::remove_file(link));
}

fn is_decoy(path: &Path) -> bool {
    let mark = SystemTime::UNIX_EPOCH + Duration::from_secs(MARK);
    path.symlink_metadata().is_ok_and(|it| it.is_symlink() && it.modified().ok() == Some(mark))
}

fn access_time(link: &Path) -> Option<SystemTime> {
    link.symlink_metadata().ok().filter(fs::Metadata::is_symlink)?.accessed().ok()
}

/// Makes a decoy unless it is there, and returns its access time. Linux notes only the first access
/// after a change, so an old decoy is marked again.
#[cfg(target_os = "linux")]
fn arm(link: &Path, target: &Path) -> io::Result<SystemTime> {
    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

    let is_new = std::os::unix::fs::symlink(target, link).is_ok();
    let accessed = if is_new { Some(SystemTime::UNIX_EPOCH) } else { access_time(link) };
    let accessed = accessed.ok_or(io::ErrorKind::AlreadyExists)?;
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: if is_new { 0 } else { UTIME_OMIT } },
        last_modification: Timespec { tv_sec: MARK as _, tv_nsec: 0 },
    };
    utimensat(CWD, link, &times, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(accessed)
}

#[cfg(not(target_os = "linux"))]
fn arm(_link: &Path, _target: &Path) -> io::Result<SystemTime> {
    Err(io::ErrorKind::Unsupported.into())
}
