//! Seeing which files of the working tree an agent reads.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Repository, is_environment, is_installed};
use crate::config::{Checkout, Entrant};
use crate::external::fingerprint;

/// The system limits them, so only those nearest to the root are watched.
const MOST_FOLDERS: usize = 4000;
/// Each is searched for in a commit, so only those nearest to the root are.
const MOST_UNTRACKED: usize = 200;

/// Whether the working tree has just the files of the version's commit.
pub fn is_as_today(checkout: &Checkout) -> bool {
    Repository::around(&checkout.working_tree).is_ok_and(|it| it.is_at(&checkout.commit))
}

/// The folders that the checkout has, by their paths from the root.
pub fn folders(checkout: &Checkout) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), VecDeque::from([PathBuf::new()]));
    while let Some(folder) = waiting.pop_front().filter(|_| found.len() < MOST_FOLDERS) {
        let entries = fs::read_dir(checkout.root.join(&folder)).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        // Versions may share an installed interpreter, whatever their builds make.
        let inner = inner.filter(|entry| !is_environment(&entry.path()));
        waiting.extend(inner.map(|entry| folder.join(entry.file_name())));
        found.push(folder);
    }
    found
}

/// The working tree's untracked files that the checkout lacks, though its code or the agent's
/// command has their names.
pub fn missing_files(checkout: &Checkout, agent: &Entrant) -> BTreeSet<PathBuf> {
    let Ok(repository) = Repository::around(&checkout.working_tree) else { return BTreeSet::new() };
    let mut files = repository.untracked();
    files.sort_by_key(|file| file.iter().count());
    let files = files.into_iter().filter(|file| !checkout.root.join(file).exists());
    let files = files.filter(|file| !is_installed(&checkout.working_tree, file));
    let mut files = BTreeSet::from_iter(files.take(MOST_UNTRACKED));
    if !files.is_empty() {
        let names = BTreeSet::from_iter(files.iter().filter_map(|file| file.file_name()?.to_str()));
        let mut words = agent.words();
        let mentions = repository.mentions(&checkout.commit, names.into_iter());
        words.extend(BTreeSet::from_iter(mentions.lines()).into_iter().map(String::from));
        let names =
            BTreeSet::from_iter(words.iter().flat_map(|word| word.rsplit(['/', '=']).next()));
        files.retain(|file| names.iter().any(|name| file.file_name() == Some(name.as_ref())));
    }
    files.extend(missing_packages(checkout));
    files
}

/// The file that Node reads of each of today's packages, if the checkout needs some and has none.
fn missing_packages(checkout: &Checkout) -> Vec<PathBuf> {
    let lacks_them = |folder: &&Path| {
        let manifest = fs::read_to_string(folder.join("package.json")).unwrap_or_default();
        manifest.contains("\"dependencies\"") && !folder.join("node_modules").exists()
    };
    let folders = checkout.base.ancestors().filter(lacks_them);
    let folders = folders.filter_map(|folder| folder.strip_prefix(&checkout.root).ok());
    let packages = folders.map(|folder| folder.join("node_modules")).flat_map(|modules| {
        let entries = fs::read_dir(checkout.working_tree.join(&modules)).into_iter().flatten();
        entries.flatten().map(move |entry| modules.join(entry.file_name()).join("package.json"))
    });
    packages.take(MOST_FOLDERS / 2).collect()
}

/// Where reads can't be seen: a word of the agent's command, or of a script that it names, which leads
/// to a file in the working tree that the checkout has too.
pub fn file_named(checkout: &Checkout, agent: &Entrant) -> Option<PathBuf> {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() < 1 << 16);
    let scripts = agent.words().into_iter().map(|word| agent.folder().join(word)).filter(is_small);
    let mut texts = scripts.filter_map(|path| fs::read_to_string(path).ok()).chain(agent.words());
    let root = checkout.working_tree.to_string_lossy();
    texts.find_map(|text| {
        let rests = text.split(&*root).skip(1);
        let words = rests.filter_map(|rest| rest.split([' ', '\n', '"', '\'', ';', ':']).next());
        let inner = words.filter(|word| word.is_empty() || word.starts_with(['/', '\\']));
        let mut files = inner.map(|word| PathBuf::from(word.trim_start_matches(['/', '\\'])));
        files.find(|file| checkout.root.join(file).exists())
    })
}

/// Python reads `__pycache__/bot.cpython-312.pyc` in place of `bot.py`.
#[cfg(target_os = "linux")]
fn source_of(file: PathBuf) -> PathBuf {
    match file.parent().filter(|folder| folder.ends_with("__pycache__")).zip(file.file_prefix()) {
        Some((cache, module)) => cache.with_file_name(module).with_extension("py"),
        None => file,
    }
}

/// Whether the checkout has another version of a file.
pub fn has_changed(checkout: &Checkout, file: &Path) -> bool {
    let name = [file.to_string_lossy().into_owned()];
    let [own, today] =
        [&checkout.root, &checkout.working_tree].map(|root| fingerprint(&name, root));
    !own.is_empty() && own != today
}

#[cfg(not(target_os = "linux"))]
pub fn files_read(_: &Path, _: &[PathBuf], _: impl FnOnce()) -> Option<BTreeSet<PathBuf>> {
    None
}

/// The files that any process reads in some `folders` during `action`, by their paths from the `root`.
/// None where that can't be seen.
#[cfg(target_os = "linux")]
pub fn files_read(
    root: &Path,
    folders: &[PathBuf],
    action: impl FnOnce(),
) -> Option<BTreeSet<PathBuf>> {
    use std::collections::BTreeMap;
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
    let mut watched = BTreeMap::new();
    for folder in folders.iter().flat_map(|folder| [folder.join("__pycache__"), folder.clone()]) {
        let watch = inotify::add_watch(&events, root.join(&folder), WatchFlags::CLOSE_NOWRITE);
        watched.extend(watch.map(|watch| (watch, folder)));
    }
    watched.first_key_value()?;
    action();
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let (mut reader, mut read) = (inotify::Reader::new(&events, &mut buffer), BTreeSet::new());
    while let Ok(event) = reader.next() {
        let file = watched.get(&event.wd()).zip(event.file_name());
        read.extend(file.map(|(folder, name)| folder.join(OsStr::from_bytes(name.to_bytes()))));
    }
    Some(read.into_iter().map(source_of).collect())
}
