//! The working tree's files that git doesn't have, and which of them a version may need.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::decoys::{MOST_DECOYS, is_decoy, names_in};
use super::programs::is_data;
use crate::config::Checkout;
use crate::external::sources::has_extension;
use crate::versions::{Repository, is_environment, secret_files};

/// Of the checkout's folders, the nearest get decoys.
const MOST_FOLDERS: usize = 4000;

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

/// All that those folders hold, except in the folders of build tools.
pub fn files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |folder: &PathBuf| {
        !folder.starts_with("..") && !folder.ancestors().any(|way| is_of_a_tool(&root.join(way)))
    };
    let inner = |folder: PathBuf| names_in(&root.join(&folder)).map(move |name| folder.join(name));
    folders(root).into_iter().filter(is_own).flat_map(inner)
}

/// Removes the data that a version has saved in earlier games, where today's agent has none. Else a
/// bot that learns would keep its memory in one version only.
pub fn forget_what_today_lacks(checkout: &Checkout, first_play: SystemTime) {
    let Checkout { root, working_tree, commit, .. } = checkout;
    let is_from_play =
        |own: fs::Metadata| own.is_file() && own.created().is_ok_and(|it| it > first_play);
    let saved = Vec::from_iter(files(root).filter(|path| {
        let own = root.join(path);
        own.symlink_metadata().is_ok_and(is_from_play)
            && !working_tree.join(path).exists()
            && !is_within_litter(path)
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
pub fn paths(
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
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ends = [".egg-info", "-version", ".tool-versions", ".log", ".swp", "~", ".bak", ".orig"];
    [".git", ".DS_Store"].contains(&&*name)
        || path.iter().any(|part| part == "__pycache__")
        || ends.iter().any(|end| name.ends_with(end))
}

/// Whether a relative path is litter, or leads through a folder that is.
pub fn is_within_litter(path: &Path) -> bool {
    path.ancestors().any(is_litter)
}

/// False for litter, for what compilers leave, and for an empty folder.
pub fn may_be_needed(path: &Path) -> bool {
    let is_of_a_compiler = has_extension(path, &["d", "o"]) && path.is_file();
    let is_empty = path.is_dir() && names_in(path).all(|name| name == Path::new("__pycache__"));
    path.exists() && !is_litter(path) && !is_of_a_compiler && !is_empty
}

/// Whether all versions use today's: a file of secrets, or a virtual environment.
pub fn is_shared(path: &Path) -> bool {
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
