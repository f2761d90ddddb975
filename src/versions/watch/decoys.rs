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

use super::programs::is_data;
use crate::config::Checkout;
use crate::external::sources::{self, has_extension};
use crate::versions::{Repository, is_environment, secret_files};

/// The folder of a cache entry that decoys lead into. What a version writes through one goes there.
const TARGETS: &str = "untracked";
/// The modification time that marks a link as a decoy, in seconds. Reading the link would trip it.
const MARK: u64 = 1;
/// The permissions that mark a folder as a decoy. Neither git nor a build gives a folder these.
#[cfg(unix)]
const FOLDER_MARK: u32 = 0o1700;
/// The decoy of a folder with more entries is one link. So are those of inner folders once the checkout
/// has this many.
const MOST_DECOYS: usize = 1000;
/// Of the checkout's folders, the nearest get decoys.
const MOST_FOLDERS: usize = 4000;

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
        let folders = folders(root);
        if is_alone && let Some(first_play) = first_play {
            forget_what_today_lacks(checkout, &folders, first_play);
        }
        let wanted = untracked(checkout, &folders, first_play);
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

/// The checkout's folders, the nearest first, and the one that it is in.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (vec!["..".into()], VecDeque::from([PathBuf::new()]));
    while let Some(folder) = waiting.pop_front().filter(|_| found.len() < MOST_FOLDERS) {
        let entries = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        // Versions may share an installed interpreter, whatever their builds make.
        let inner =
            inner.filter(|entry| !is_environment(&entry.path()) && !is_decoy(&entry.path()));
        waiting.extend(inner.map(|entry| folder.join(entry.file_name())));
        found.push(folder);
    }
    found
}

/// Removes the data that a version has saved in earlier games, where today's agent has none. Else a
/// bot that learns would keep its memory in one version only.
fn forget_what_today_lacks(checkout: &Checkout, folders: &[PathBuf], first_play: SystemTime) {
    let Checkout { root, working_tree, commit, .. } = checkout;
    let is_of_no_tool =
        |folder: &&PathBuf| !folder.ancestors().any(|it| is_of_a_tool(&root.join(it)));
    let folders = folders.iter().filter(|folder| !folder.starts_with("..")).filter(is_of_no_tool);
    let paths = folders.flat_map(|it| names_in(&root.join(it)).map(move |name| it.join(name)));
    let is_from_play =
        |own: fs::Metadata| own.is_file() && own.created().is_ok_and(|it| it > first_play);
    let saved = Vec::from_iter(paths.filter(|path| {
        let own = root.join(path);
        own.symlink_metadata().is_ok_and(is_from_play)
            && !working_tree.join(path).exists()
            && !path.iter().any(|part| is_litter(part.as_ref()))
            && is_data(&own)
    }));
    if !saved.is_empty()
        && let Ok(repository) = Repository::around(working_tree)
    {
        let committed = repository.files(commit);
        let saved = saved.iter().filter(|path| !committed.iter().any(|it| path.starts_with(it)));
        saved.for_each(|path| _ = fs::remove_file(root.join(path)));
    }
}

/// The files and folders of the working tree, and those beside it, that the checkout lacks because git
/// didn't have them.
fn untracked(
    checkout: &Checkout,
    folders: &[PathBuf],
    first_play: Option<SystemTime>,
) -> BTreeSet<PathBuf> {
    let Checkout { root, working_tree, .. } = checkout;
    let paths = folders.iter().flat_map(|folder| {
        let is_beside = folder.starts_with("..");
        let most = if is_beside { MOST_DECOYS } else { usize::MAX };
        // Beside a project, hidden files are the settings of tools.
        let names = names_in(&working_tree.join(folder)).take(most);
        let names = names.filter(move |it| !(is_beside && it.to_string_lossy().starts_with('.')));
        names.map(move |name| folder.join(name))
    });
    // A relative link out of the repository leads nowhere from the cache.
    let leads_out = |path: &PathBuf| {
        working_tree.join(path).canonicalize().is_ok_and(|real| !real.starts_with(working_tree))
    };
    let is_from_play = |own: fs::Metadata| own.is_file() && own.modified().ok() > first_play;
    let lacks = |path: &PathBuf| match root.join(path) {
        own if is_decoy(&own) => true,
        own if !own.is_symlink() => own.metadata().map_or(true, is_from_play),
        own => leads_out(path) && !own.exists() && fs::remove_file(own).is_ok(),
    };
    let mut paths: BTreeSet<_> =
        paths.filter(lacks).filter(|path| may_be_needed(&working_tree.join(path))).collect();
    if !paths.is_empty()
        && let Ok(repository) = Repository::around(working_tree)
    {
        // A file that is tracked today is just newer than the version, unless that one ignores it, or
        // the file was already there.
        let ignored = [root, &checkout.base].map(|folder| folder.join(".gitignore"));
        let ignored = ignored.iter().filter(|file| !file.is_symlink() && file.exists());
        let ignored = ignored.flat_map(|file| repository.ignored_by(file));
        let tracked = repository.tracked();
        let unsaved = ignored.chain(added_late(checkout, &repository, &tracked, &paths));
        let lists = [tracked, unsaved.chain(repository.untracked()).collect()];
        let [tracked, unsaved] = lists
            .each_ref()
            .map(|files| BTreeSet::from_iter(files.iter().flat_map(|file| file.ancestors())));
        paths.retain(|path| {
            !tracked.contains(&**path) || unsaved.contains(&**path) || leads_out(path)
        });
    }
    paths
}

/// The `tracked` files in `lacking` paths that lay in the working tree, untracked, at the time of the commit.
fn added_late(
    checkout: &Checkout,
    repository: &Repository,
    tracked: &[PathBuf],
    lacking: &BTreeSet<PathBuf>,
) -> Vec<PathBuf> {
    let Some(time) = repository.time(&checkout.commit) else { return Vec::new() };
    let is_older = |file: &&PathBuf| {
        let about = checkout.working_tree.join(file).metadata();
        about.and_then(|it| it.created().or(it.modified())).is_ok_and(|made| made < time)
    };
    let files = tracked.iter().filter(|file| file.ancestors().any(|way| lacking.contains(way)));
    let mut files = Vec::from_iter(files.filter(is_older).cloned());
    if !files.is_empty() {
        let saved = BTreeSet::from_iter(repository.files_at(time));
        files.retain(|file| !file.ancestors().any(|way| saved.contains(way)));
    }
    files
}

/// Whether a path is of a log, or of something that editors and interpreters leave.
pub fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ends = [".egg-info", "-version", ".tool-versions", ".log", ".swp", "~", ".bak", ".orig"];
    [".git", "__pycache__", ".DS_Store"].contains(&&*name)
        || ends.iter().any(|it| name.ends_with(it))
}

/// False for litter, for what compilers leave, and for an empty folder.
pub fn may_be_needed(path: &Path) -> bool {
    let is_of_a_compiler = has_extension(path, &["d", "o"]) && path.is_file();
    let is_empty = path.is_dir() && names_in(path).all(|name| name == Path::new("__pycache__"));
    path.exists() && !is_litter(path) && !is_of_a_compiler && !is_empty
}

/// Whether all versions use today's: a file of secrets, or a virtual environment.
fn is_shared(path: &Path) -> bool {
    secret_files::is_secret(path) && path.is_file() || is_environment(path) && !is_of_a_tool(path)
}

/// Whether a tool makes this folder afresh in each checkout, as Cargo does `target`, and uv its
/// environment. It gets no link, so only a trace shows that it is missed.
pub fn is_of_a_tool(path: &Path) -> bool {
    match is_environment(path) {
        true => path.with_file_name("uv.lock").exists(),
        false => path.join("CACHEDIR.TAG").exists(),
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

fn is_decoy(path: &Path) -> bool {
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
