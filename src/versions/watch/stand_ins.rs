//! Whether a file that a version makes for itself will do in place of an untracked one of today's.
//!
//! A table that the version works out is the same as today's. Fresh weights are not the same as
//! trained ones, and nothing else tells those from a cache. So data must be equal, byte for byte.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Used;
use super::changes::are_alike;
use super::decoys::{Decoys, names_in};
use super::programs::is_compiled;
use crate::config::Checkout;
use crate::external::sources::has_extension;

/// Files that hold data, even if the version only adds to them, or asks for their size.
const STORES: [&str; 12] =
    ["db", "sqlite", "sqlite3", "pkl", "pickle", "npy", "npz", "pt", "pth", "h5", "bin", "dat"];

/// Here, paths are from the root of the checkout or of the working tree.
#[derive(Default)]
pub struct StandIns {
    /// Those that were found equal to today's, or to be programs. They are not read again.
    accepted: BTreeSet<PathBuf>,
}

impl StandIns {
    /// An untracked file that the version has looked for, and has nothing as good in place of.
    pub fn missed(&mut self, checkout: &Checkout, decoys: &Decoys, used: &Used) -> Option<PathBuf> {
        let Checkout { root, working_tree, .. } = checkout;
        let mut is_missed = |path: &Path, own: &Path| {
            working_tree.join(path).exists() && !self.will_do(checkout, used, path, own)
        };
        for (path, own) in decoys.tripped(&used.sought) {
            let read = used.own.range(path.to_owned()..).map_while(|it| it.strip_prefix(path).ok());
            let read = read.filter(|inner| inner.file_name().is_some());
            let inner = read.map(|inner| (path.join(inner), own.join(inner)));
            let mut files = [(path.into(), own.into())].into_iter().chain(inner);
            if let Some((file, _)) = files.find(|(path, own)| is_missed(path, own)) {
                return Some(file);
            }
        }
        // Further up than the decoys reach.
        let far = used.sought.range(PathBuf::from("../..")..);
        let mut far = far.take_while(|path| path.starts_with("../.."));
        far.find(|path| working_tree.join(path).is_file() && !root.join(path).exists()).cloned()
    }

    /// `own` is where the version has its file of that `path`.
    fn will_do(&mut self, checkout: &Checkout, used: &Used, path: &Path, own: &Path) -> bool {
        if own.is_dir() {
            return names_in(own).next().is_some();
        }
        let today = checkout.working_tree.join(path);
        let is_log = || match checkout.trace.is_live() {
            _ if used.own.contains(path) || has_extension(path, &STORES) => false,
            true => used.logs.contains(path),
            false => today.metadata().is_ok_and(|it| it.accessed().ok() <= it.modified().ok()),
        };
        if used.outputs.contains(path) || self.accepted.contains(path) {
            return true;
        }
        own.exists()
            && (is_log()
                || (is_compiled(own) || are_alike(own, &today))
                    && self.accepted.insert(path.into()))
    }
}
