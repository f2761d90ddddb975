//! Files that pass between a referee and a version by a relative path. The referee means the one in the
//! working tree, and the version takes the one in its checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Used;
use super::changes::Changes;
use super::decoys;
use super::programs::is_data;
use super::untracked::is_within_litter;
use crate::base::trace::Access;

/// The files that the referee's own process has opened, from the working tree's root.
#[derive(Default)]
pub struct RefereeFiles {
    read: BTreeSet<PathBuf>,
    written: BTreeSet<PathBuf>,
}

impl RefereeFiles {
    pub fn add(&mut self, access: &Access, working_tree: &Path) {
        let way = access.path().and_then(|path| decoys::way_from(working_tree, path));
        let way = way.filter(|way| !is_within_litter(way));
        match access {
            Access::Read(_) => self.read.extend(way),
            Access::Write(..) | Access::Append(..) => self.written.extend(way),
            _ => {}
        }
    }

    /// A file that the two mean to share, and don't.
    pub fn mistaken<'a>(&'a self, used: &'a Used, changes: &Changes) -> Option<&'a PathBuf> {
        let tree = &changes.checkout.working_tree;
        let mut given =
            self.written.intersection(&used.sought).filter(|it| !used.written.contains(*it));
        let mut answered =
            self.read.intersection(&used.written).filter(|it| !self.written.contains(*it));
        let mut both_read = self.read.intersection(&used.own);
        let is_outdated = |file: &&PathBuf| changes.has_changed(file) && is_data(&tree.join(file));
        given.next().or_else(|| answered.next()).or_else(|| both_read.find(is_outdated))
    }
}
