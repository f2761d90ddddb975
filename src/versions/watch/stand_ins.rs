//! Whether a file that a version makes for itself will do in place of an untracked one of today's.
//!
//! A table that the version works out is the same as today's. Fresh weights are not the same as
//! trained ones, and nothing else tells those from a cache. So what is read must be equal, byte for byte.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Used;
use super::changes::{are_alike, is_document};
use super::decoys::{Decoys, names_in};
use super::programs::is_compiled;
use super::untracked::is_of_a_tool;
use crate::config::Checkout;
use crate::external::sources::{has_extension, is_script};

const STORES: [&str; 19] = [
    "bin",
    "ckpt",
    "dat",
    "db",
    "gguf",
    "h5",
    "joblib",
    "keras",
    "nnue",
    "npy",
    "npz",
    "onnx",
    "pickle",
    "pkl",
    "pt",
    "pth",
    "safetensors",
    "sqlite",
    "sqlite3",
];

/// Whether a file holds data that is meant to be read, by its name.
pub fn is_store(file: &Path) -> bool {
    has_extension(file, &STORES)
}

/// An untracked file that a version has looked for, and has nothing as good in place of.
pub struct MissedFile {
    pub path: PathBuf,
    /// Whether the version has a different file of that name.
    pub has_another: bool,
}

/// Here, paths are from the root of the checkout or of the working tree.
pub struct StandIns {
    /// Today's that had been read since they were last written, before any game.
    were_read: BTreeSet<PathBuf>,
    /// Those that were found equal to today's, or to be programs. They are not read again.
    accepted: BTreeSet<PathBuf>,
}

impl StandIns {
    pub fn new(checkout: &Checkout, decoys: &Decoys) -> Self {
        // Git has read these. In a linked worktree, `.git` is a file.
        let of_git = [".git/config", ".git/HEAD", ".git"].map(Path::new);
        let has_access_times = of_git.iter().any(|path| is_read(checkout, path));
        let were_read = decoys.paths().filter(|path| !has_access_times || is_read(checkout, path));
        Self { were_read: were_read.map(PathBuf::from).collect(), accepted: BTreeSet::new() }
    }

    pub fn missed(
        &mut self,
        checkout: &Checkout,
        decoys: &Decoys,
        used: &Used,
    ) -> Option<MissedFile> {
        let Checkout { root, working_tree, .. } = checkout;
        // A listing that keeps only regular files follows no decoy. Folders of code are listed to import.
        let is_of_data = |folder: &&PathBuf| !names_in(&root.join(folder)).any(|it| is_script(&it));
        let listed = BTreeSet::from_iter(used.listed.iter().filter(is_of_data).map(|it| &**it));
        // It may list a folder of logs only to number the next.
        let is_listed = |path: &Path| {
            let is_wanted =
                |folder| is_store(path) || !used.filled.contains(folder) && !is_document(path);
            path.parent().is_some_and(|folder| listed.contains(folder) && is_wanted(folder))
                && self.may_be_read_today(checkout, path)
        };
        let is_sought = |path: &Path| used.sought.contains(path) || is_listed(path);
        for (path, own) in Vec::from_iter(decoys.tripped(is_sought)) {
            let read = used.own.range(path.to_owned()..).map_while(|it| it.strip_prefix(path).ok());
            let read = read
                .filter(|it| it.file_name().is_some() && !is_of_a_tool(&working_tree.join(path)));
            let inner = read.map(|inner| (path.join(inner), own.join(inner)));
            for (path, own) in [(path.into(), own.into())].into_iter().chain(inner) {
                if working_tree.join(&path).exists() && !self.will_do(checkout, used, &path, &own) {
                    return Some(MissedFile { path, has_another: own.is_file() });
                }
            }
        }
        // Further up than the decoys reach.
        let far = used.sought.range(PathBuf::from("../..")..);
        let mut far = far.take_while(|path| path.starts_with("../.."));
        let path = far.find(|it| working_tree.join(it).is_file() && !root.join(it).exists())?;
        Some(MissedFile { path: path.clone(), has_another: false })
    }

    fn may_be_read_today(&self, checkout: &Checkout, path: &Path) -> bool {
        self.were_read.contains(path) || is_read(checkout, path)
    }

    /// `own` is where the version has its file of that `path`.
    fn will_do(&mut self, checkout: &Checkout, used: &Used, path: &Path, own: &Path) -> bool {
        if used.outputs.contains(path) || self.accepted.contains(path) {
            return true;
        } else if !own.is_file() {
            return names_in(own).next().is_some();
        }
        let is_log = !used.own.contains(path)
            && !is_store(path)
            && (used.logs.contains(path) || !self.may_be_read_today(checkout, path));
        let today = checkout.working_tree.join(path);
        is_log || (is_compiled(own) || are_alike(own, &today)) && self.accepted.insert(path.into())
    }
}

/// Whether a file of the working tree has been read since it was written, or since this command began.
fn is_read(checkout: &Checkout, path: &Path) -> bool {
    let Ok(about) = checkout.working_tree.join(path).metadata() else { return false };
    about.accessed().is_ok_and(|time| time >= checkout.began || Some(time) > about.modified().ok())
}
