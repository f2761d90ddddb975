//! Untracked files of passwords and variables, which every version shares with the working tree.

use std::fs;
use std::path::{Path, PathBuf};

use super::Repository;
use crate::base::error::Result;

pub const NAMES: [&str; 3] = [".env", ".env.local", ".npmrc"];

/// Each has its path from the repository's root, and its content.
#[derive(Default, Hash)]
pub struct SecretFiles(Vec<(PathBuf, Vec<u8>)>);

impl SecretFiles {
    /// Those in a folder of the repository, and in the folders that lead to it.
    pub fn around(repository: &Repository, folder: &Path) -> Self {
        let paths = folder.ancestors().flat_map(|folder| NAMES.map(|name| folder.join(name)));
        let read = |path: PathBuf| Some((fs::read(repository.root.join(&path)).ok()?, path));
        let mut files = Vec::from_iter(paths.filter_map(read).map(|(bytes, path)| (path, bytes)));
        if !files.is_empty() {
            let tracked = repository.tracked();
            files.retain(|(path, _)| !tracked.contains(path));
        }
        Self(files)
    }

    /// Runs a build with copies of them in its checkout. Through a link, it could change today's.
    pub fn lend(&self, tree: &Path, root: &Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
        let is_lent = |path: &&PathBuf| {
            !root.join(path).exists() && fs::copy(tree.join(path), root.join(path)).is_ok()
        };
        let lent = Vec::from_iter(self.0.iter().map(|(path, _)| path).filter(is_lent));
        let built = build();
        lent.iter().for_each(|path| _ = fs::remove_file(root.join(path)));
        built
    }
}
