//! Untracked files of passwords and variables, which every version shares with the working tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Repository;
use crate::base::error::Result;
use crate::base::threads::lock;

const NAMES: [&str; 3] = [".env", ".env.local", ".npmrc"];

/// The copies that builds have at this moment.
static LENT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn is_secret(path: &Path) -> bool {
    NAMES.iter().any(|name| path.ends_with(name))
}

/// For a process that ends in the middle of a build.
pub fn remove_lent_secrets() {
    lock(&LENT).iter().for_each(|copy| _ = fs::remove_file(copy));
}

/// Each has its path from the repository's root, and its content.
#[derive(Default, Hash)]
pub struct SecretFiles(Vec<(PathBuf, Vec<u8>)>);

impl SecretFiles {
    pub fn of(repository: &Repository) -> Self {
        let paths = repository.untracked().into_iter().filter(|path| is_secret(path));
        let read = |path: PathBuf| Some((path.clone(), fs::read(repository.root.join(path)).ok()?));
        Self(paths.filter_map(read).collect())
    }

    /// Runs a build with copies of them in its checkout. Through a link, it could change today's.
    pub fn lend(&self, tree: &Path, root: &Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
        let paths =
            Vec::from_iter(self.0.iter().map(|it| &it.0).filter(|it| !root.join(it).exists()));
        lock(&LENT).extend(paths.iter().map(|path| root.join(path)));
        paths.iter().for_each(|path| _ = fs::copy(tree.join(path), root.join(path)));
        let built = build();
        let mut lent = lock(&LENT);
        lent.extract_if(.., |copy| copy.starts_with(root)).for_each(|it| _ = fs::remove_file(it));
        built
    }
}
