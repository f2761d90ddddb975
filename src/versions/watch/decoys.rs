//! Seeing that a version looks for a file which git doesn't have, such as a model's weights.
//!
//! A trace shows a failed `open`, but not what a listing lacked, nor usually a `stat`. So the checkout
//! gets a decoy in place of each untracked file: a link to nothing. To the version that file is still
//! missing, but following the link changes the link's access time. A folder's decoy is a real folder
//! of further decoys, so that the version can also remove it.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::untracked::{self, is_of_a_tool, is_shared, may_be_needed};
use crate::config::Checkout;
use crate::external::sources;

/// The folder of a cache entry that decoys lead into. What a version writes through one goes there.
const TARGETS: &str = "untracked";
/// The modification time that marks a link as a decoy, in seconds. Reading the link would trip it.
const MARK: u64 = 1;
/// The permissions that mark a folder as a decoy. Neither git nor a build gives a folder these.
#[cfg(unix)]
const FOLDER_MARK: u32 = 0o1700;
/// The decoy of a folder with more entries is one link. So are those of inner folders once the checkout
/// has this many.
pub const MOST_DECOYS: usize = 1000;

/// A checkout's decoys. Here, paths are from its root or the working tree's, and may begin with `..`.
#[derive(Default)]
pub struct Decoys {
    /// Those that are not folders of further ones.
    all: Vec<Decoy>,
    show_lookups: bool,
    /// Shared by all that rely on the checkout's decoys.
    _lock: Option<File>,
}

struct Decoy {
    path: PathBuf,
    link: PathBuf,
    /// A second name of the link, which keeps its access time if the version replaces it.
    twin: PathBuf,
    /// Where the version's own file of that name goes, unless it takes the link's place.
    target: PathBuf,
    /// None without a link.
    accessed: Option<SystemTime>,
}

impl Decoys {
    /// Other commands may be using the checkout, even from another working tree. So a decoy that is in
    /// place keeps its access time, and none is removed under them.
    pub fn plant(checkout: &Checkout) -> Self {
        let Checkout { root, working_tree, .. } = checkout;
        let targets = root.with_file_name(TARGETS);
        let _ = fs::create_dir_all(&targets);
        // One command plants at a time, or it could follow a link that is not yet marked as a decoy.
        let _turn = File::open(&targets).inspect(|folder| _ = folder.lock());
        let lock = File::options()
            .append(true)
            .create(true)
            .read(true)
            .open(targets.with_extension("lock"))
            .ok();
        let is_alone = lock.as_ref().is_none_or(|lock| {
            let is_shared = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
            let _ = (lock.unlock(), lock.lock_shared());
            !is_shared
        });
        // That file is as old as the first decoys, so whatever is newer has been made in play.
        let first_play = lock.as_ref().and_then(|lock| lock.metadata().ok()?.modified().ok());
        let remove = |path: &Path| {
            if is_alone && is_decoy(path) {
                let _ = fs::remove_dir_all(path);
            }
        };
        let remove_decoys = |folder: &Path, is_stale: &dyn Fn(&PathBuf) -> bool| {
            names_in(folder).filter(is_stale).for_each(|name| remove(&folder.join(name)));
        };
        let folders = untracked::folders(root);
        if is_alone && let Some(first_play) = first_play {
            untracked::forget_what_today_lacks(checkout, first_play);
        }
        let wanted = untracked::paths(checkout, &folders, first_play);
        for folder in &folders {
            remove_decoys(&root.join(folder), &|name| !wanted.contains(&folder.join(name)));
        }

        let mut all = Vec::new();
        let mut waiting = VecDeque::from_iter(wanted.into_iter().map(|path| (path, false)));
        while let Some((path, is_inner)) = waiting.pop_front() {
            let (link, today) = (root.join(&path), working_tree.join(&path));
            let (is_shared, is_of_a_tool) = (is_shared(&today), is_of_a_tool(&today));
            // Each decoy is looked at after each game, and topseed's own runs soon add up.
            let is_run = sources::is_run(&today);
            let room = match is_inner {
                _ if path.starts_with("..") || is_shared || is_of_a_tool || is_run => 0,
                true => MOST_DECOYS.saturating_sub(all.len() + waiting.len()),
                false => MOST_DECOYS,
            };
            let inner = BTreeSet::from_iter(names_in(&today).take(room + 1));
            let is_folder = (1..=room).contains(&inner.len());
            if is_folder == link.is_symlink() {
                remove(&link);
            }
            if is_folder && make_folder(&link) {
                remove_decoys(&link, &|name| !inner.contains(name));
                let inner = inner.iter().filter(|name| may_be_needed(&today.join(name)));
                waiting.extend(inner.map(|name| (path.join(name), true)));
                continue;
            }
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&path);
            let target = targets.join(format!("{hash:016x}"));
            let twin = target.with_extension("link");
            let accessed = if is_of_a_tool { None } else { arm(&link, &twin, &target).ok() };
            if is_shared {
                share(&target, &today);
            } else if today.is_dir() {
                let _ = fs::create_dir(&target);
            }
            all.push(Decoy { path, link, twin, target, accessed });
        }
        let show_lookups = keeps_access_times(&targets) == Some(true);
        Self { all, show_lookups, _lock: lock }
    }

    /// False if the cache is mounted with `noatime`, or is not on Linux.
    pub fn show_lookups(&self) -> bool {
        self.show_lookups
    }

    /// The path that a file has for the version, if it made that file through a decoy.
    pub fn path_of(&self, file: &Path) -> Option<PathBuf> {
        let mut decoys = self.all.iter().rev();
        decoys
            .find_map(|it| Some(it.path.join(file.strip_prefix(&it.target).ok()?).iter().collect()))
    }

    /// The untracked files and folders that the checkout lacks.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.all.iter().map(|decoy| &*decoy.path)
    }

    /// Whether the version may have looked for a path, by the time that its link had been `accessed`.
    /// Within a folder whose decoy is one link, there is no telling.
    pub fn may_have_followed(&self, path: &Path, accessed: Option<SystemTime>) -> bool {
        let decoy = self.all.iter().find(|decoy| path.starts_with(&decoy.path));
        decoy.is_some_and(|decoy| match decoy.path == path {
            true => accessed.is_some() && accessed != decoy.accessed,
            false => is_decoy(&decoy.link),
        })
    }

    /// The untracked paths that the version has looked for, each with the place that its own file of
    /// that name would have. `is_sought` says what its trace shows.
    pub fn tripped(
        &self,
        is_sought: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = (&Path, &Path)> {
        let is_tripped = move |decoy: &&Decoy| {
            let is_followed = || {
                access_time(&decoy.twin)
                    .or_else(|| access_time(&decoy.link))
                    .is_some_and(|at| Some(at) != decoy.accessed)
            };
            is_sought(&decoy.path) || decoy.accessed.is_some() && is_followed()
        };
        self.all.iter().filter(is_tripped).map(|decoy| {
            (&*decoy.path, if is_decoy(&decoy.link) { &*decoy.target } else { &*decoy.link })
        })
    }
}

/// The way from a checkout's root to a path in it, beside it, or that was reached from it by `..`.
pub fn way_from(root: &Path, path: &Path) -> Option<PathBuf> {
    let beside = || Some(Path::new("..").join(path.strip_prefix(root.parent()?).ok()?));
    let mut way = PathBuf::new();
    for part in path.strip_prefix(root).ok().map(PathBuf::from).or_else(beside)?.components() {
        match part {
            Component::ParentDir if way.file_name().is_some() => _ = way.pop(),
            Component::CurDir => {}
            part => way.push(part),
        }
    }
    Some(way)
}

/// Whether a checkout has a path, and not just a decoy for it. Asking trips none.
pub fn has(root: &Path, path: &Path) -> bool {
    let ways = Vec::from_iter(path.ancestors());
    ways.iter().rev().all(|way| !is_decoy(&root.join(way))) && root.join(path).exists()
}

/// Has a decoy lead on to today's file. Another working tree may have left a link to its own.
fn share(_target: &Path, _today: &Path) {
    #[cfg(unix)]
    if !fs::read_link(_target).is_ok_and(|file| file == _today) {
        let _ = fs::remove_file(_target);
        let _ = std::os::unix::fs::symlink(_today, _target);
    }
}

pub fn names_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().into())
}

fn keeps_access_times(folder: &Path) -> Option<bool> {
    let trial = tempfile::tempdir_in(folder).ok()?;
    let link = trial.path().join("link");
    let accessed = arm(&link, &trial.path().join("twin"), &trial.path().join("nothing")).ok()?;
    Some(!link.exists() && access_time(&link)? != accessed)
}

pub fn is_decoy(path: &Path) -> bool {
    let Ok(about) = path.symlink_metadata() else { return false };
    #[cfg(unix)]
    if about.is_dir() {
        return std::os::unix::fs::MetadataExt::mode(&about) & 0o1777 == FOLDER_MARK;
    }
    let mark = SystemTime::UNIX_EPOCH + Duration::from_secs(MARK);
    about.is_symlink() && about.modified().ok() == Some(mark)
}

/// Makes a folder's decoy, unless a folder is there. Without links, a folder is missing as a whole.
fn make_folder(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::mkdir(path, FOLDER_MARK.into());
    cfg!(target_os = "linux") && path.symlink_metadata().is_ok_and(|it| it.is_dir())
}

fn access_time(link: &Path) -> Option<SystemTime> {
    link.symlink_metadata().ok().filter(fs::Metadata::is_symlink)?.accessed().ok()
}

/// Makes a decoy unless it is there, and returns its access time. Linux notes only the first access
/// after a change, so an old decoy is marked again.
#[cfg(target_os = "linux")]
fn arm(link: &Path, twin: &Path, target: &Path) -> io::Result<SystemTime> {
    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

    let is_new = std::os::unix::fs::symlink(target, link).is_ok();
    let accessed = if is_new { Some(SystemTime::UNIX_EPOCH) } else { access_time(link) };
    let accessed = accessed.ok_or(io::ErrorKind::AlreadyExists)?;
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: if is_new { 0 } else { UTIME_OMIT } },
        last_modification: Timespec { tv_sec: MARK as _, tv_nsec: 0 },
    };
    if is_new || !twin.is_symlink() {
        let _ = fs::remove_file(twin);
        // Without hard links, the decoy is all there is to go by.
        let _ = fs::hard_link(link, twin);
    }
    utimensat(CWD, link, &times, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(accessed)
}

#[cfg(not(target_os = "linux"))]
fn arm(_link: &Path, _twin: &Path, _target: &Path) -> io::Result<SystemTime> {
    Err(io::ErrorKind::Unsupported.into())
}
