//! Noticing that a version reads a file of the working tree in place of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Repository;
use crate::config::{Checkout, Entrant};
use crate::external::fingerprint;

/// Whether the working tree has just the files of the version's commit.
pub fn is_as_today(checkout: &Checkout) -> bool {
    Repository::around(&checkout.working_tree).is_ok_and(|it| it.is_at(&checkout.commit))
}

/// The files that any process reads in the working tree during `action`, and of which the checkout
/// has another version. None where that can't be seen.
pub fn changed_files_read(checkout: &Checkout, action: impl FnOnce()) -> Option<BTreeSet<PathBuf>> {
    let read = files_read(checkout, action)?.into_iter().map(source_of);
    Some(read.filter(|file| has_changed(checkout, file)).collect())
}

/// A stand-in for that: a word of the agent's command, or of a script that it names, which leads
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
fn source_of(file: PathBuf) -> PathBuf {
    match file.parent().filter(|folder| folder.ends_with("__pycache__")).zip(file.file_prefix()) {
        Some((cache, module)) => cache.with_file_name(module).with_extension("py"),
        None => file,
    }
}

fn has_changed(checkout: &Checkout, file: &Path) -> bool {
    let name = [file.to_string_lossy().into_owned()];
    let [own, today] =
        [&checkout.root, &checkout.working_tree].map(|root| fingerprint(&name, root));
    !own.is_empty() && own != today
}

#[cfg(not(target_os = "linux"))]
fn files_read(_: &Checkout, _: impl FnOnce()) -> Option<BTreeSet<PathBuf>> {
    None
}

/// By their paths from the root, in the folders that the checkout has too.
#[cfg(target_os = "linux")]
fn files_read(checkout: &Checkout, action: impl FnOnce()) -> Option<BTreeSet<PathBuf>> {
    use std::collections::{BTreeMap, VecDeque};
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    /// The system limits them, so only those nearest to the root are watched.
    const MOST_FOLDERS: usize = 4000;

    let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
    let (mut watched, mut waiting) = (BTreeMap::new(), VecDeque::from([PathBuf::new()]));
    while let Some(folder) = waiting.pop_front().filter(|_| watched.len() < MOST_FOLDERS) {
        for folder in [folder.join("__pycache__"), folder.clone()] {
            let path = checkout.working_tree.join(&folder);
            let watch = inotify::add_watch(&events, path, WatchFlags::CLOSE_NOWRITE);
            watched.extend(watch.map(|watch| (watch, folder)));
        }
        let entries = fs::read_dir(checkout.root.join(&folder)).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        // Versions may share an installed interpreter, whatever their builds make.
        let inner = inner.filter(|entry| !entry.path().join("pyvenv.cfg").exists());
        waiting.extend(inner.map(|entry| folder.join(entry.file_name())));
    }
    watched.first_key_value()?;
    action();
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let (mut reader, mut read) = (inotify::Reader::new(&events, &mut buffer), BTreeSet::new());
    while let Ok(event) = reader.next() {
        let file = watched.get(&event.wd()).zip(event.file_name());
        read.extend(file.map(|(folder, name)| folder.join(OsStr::from_bytes(name.to_bytes()))));
    }
    Some(read)
}
