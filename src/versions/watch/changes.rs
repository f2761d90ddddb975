//! What differs between a version's checkout and the working tree.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::decoys;
use crate::config::Checkout;
use crate::external::hash_file;
use crate::external::sources::{UNREAD, has_extension};
use crate::versions::Repository;

/// Here, paths are from the root of the checkout or of the working tree.
pub struct Changes {
    pub checkout: Arc<Checkout>,
    git_facts: OnceCell<GitFacts>,
    /// Whether a file has changed, as of the time at which today's was modified.
    compared: RefCell<HashMap<PathBuf, (Option<SystemTime>, bool)>>,
}

/// What git knows. It is asked once.
#[derive(Default)]
struct GitFacts {
    commit_time: Option<SystemTime>,
    committed: BTreeSet<PathBuf>,
    /// The files and submodules that may differ, other than documents, with today's sizes.
    touched: Vec<(PathBuf, u64)>,
}

impl Changes {
    pub fn new(checkout: Arc<Checkout>) -> Self {
        Self { checkout, git_facts: OnceCell::new(), compared: RefCell::default() }
    }

    fn git_facts(&self) -> &GitFacts {
        self.git_facts.get_or_init(|| {
            let Checkout { commit, working_tree, .. } = &*self.checkout;
            let Ok(repository) = Repository::around(working_tree) else {
                return GitFacts::default();
            };
            let touched =
                repository.maybe_changed(commit).into_iter().filter(|it| !is_document(it));
            GitFacts {
                commit_time: repository.time(commit),
                committed: repository.files(commit).into_iter().collect(),
                touched: touched
                    .map(|file| (file.clone(), size(&working_tree.join(file))))
                    .collect(),
            }
        })
    }

    pub fn commit_time(&self) -> SystemTime {
        self.git_facts().commit_time.unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn committed(&self) -> &BTreeSet<PathBuf> {
        &self.git_facts().committed
    }

    /// Whether a file of the checkout was made after it was checked out.
    pub fn is_built(&self, file: &Path) -> bool {
        !file.ancestors().any(|way| self.git_facts().committed.contains(way))
    }

    pub fn is_submodule(&self, path: &Path) -> bool {
        self.git_facts().committed.contains(path) && self.checkout.root.join(path).is_dir()
    }

    /// The changed files and submodules, other than documents.
    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        let touched = self.git_facts().touched.iter().map(|(file, _)| file);
        touched.filter(|file| self.is_submodule(file) || self.has_changed(file))
    }

    /// Whether the checkout has a file with other content than today's.
    pub fn has_changed(&self, file: &Path) -> bool {
        let Checkout { root, working_tree, .. } = &*self.checkout;
        let [own, today] = [root, working_tree].map(|root| root.join(file));
        let time = today.metadata().and_then(|file| file.modified()).ok();
        let compare = || decoys::has(root, file) && own.is_file() && !are_alike(&own, &today);
        let compared = &mut self.compared.borrow_mut();
        match compared.get(file) {
            Some(&(then, has_changed)) if then == time => has_changed,
            _ => compared.entry(file.into()).insert_entry((time, compare())).get().1,
        }
    }

    /// The changed file of the working tree that `copy` is a copy of, as `make install` leaves one.
    pub fn original_of(&self, copy: &Path) -> Option<PathBuf> {
        let bytes = size(copy);
        // Short files are often alike by chance.
        let has_its_name = |file: &Path| file.file_name() == copy.file_name();
        let touched = self.git_facts().touched.iter().filter(|(file, size)| {
            *size == bytes && (bytes >= 16 || bytes > 0 && has_its_name(file))
        });
        let mut files = touched.map(|(file, _)| file.clone());
        files.find(|file| are_alike(copy, &self.checkout.working_tree.join(file)))
    }
}

pub fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}

pub fn are_alike(one: &Path, other: &Path) -> bool {
    size(one) == size(other) && hash_file(one, u64::MAX) == hash_file(other, u64::MAX)
}

/// Whether a file is for people or for other tools, as a README or `.gitignore` is.
pub fn is_document(file: &Path) -> bool {
    let starts_with = |part: &std::ffi::OsStr, start: &str| {
        part.to_string_lossy().to_lowercase().starts_with(start)
    };
    let names = [".git", "docs", "readme", "license", "changelog"];
    has_extension(file, &UNREAD)
        || file.iter().any(|part| names.iter().any(|name| starts_with(part, name)))
}

/// Python reads `__pycache__/bot.cpython-312.pyc` in place of `bot.py`.
pub fn source_of(file: PathBuf) -> PathBuf {
    match file.parent().filter(|folder| folder.ends_with("__pycache__")).zip(file.file_prefix()) {
        Some((cache, module)) => cache.with_file_name(module).with_extension("py"),
        None => file,
    }
}
