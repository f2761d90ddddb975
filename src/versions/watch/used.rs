//! What a version has used, sorted from the accesses of its trace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::changes::{self, Changes};
use super::decoys::{self, Decoys};
use super::handover::RefereeFiles;
use super::{build_record, programs, untracked};
use crate::base::trace::{Access, LocalAddress};
use crate::config::Checkout;
use crate::external::machine;
use crate::versions::is_installed;

/// Paths are real, and those in a checkout or working tree are from its root.
#[derive(Default)]
pub struct Used {
    /// In its checkout, whether they exist or not, with the folders that lead to them.
    pub sought: BTreeSet<PathBuf>,
    /// The files of its checkout that it has read or started.
    pub own: BTreeSet<PathBuf>,
    /// One of those that its build made, in place of today's tuned or trained file.
    pub default: Option<PathBuf>,
    /// The folders within its checkout that it has listed, and those that it has written to.
    pub listed: BTreeSet<PathBuf>,
    pub filled: BTreeSet<PathBuf>,
    /// What it has written, and what it wrote afresh without first looking for it.
    pub written: BTreeSet<PathBuf>,
    pub outputs: BTreeSet<PathBuf>,
    /// What it has added to without first looking for it, or had at a start. Unless read, it is a log.
    pub logs: BTreeSet<PathBuf>,
    /// The files of the working tree that it has read, though its checkout has them too.
    pub todays: BTreeSet<PathBuf>,
    /// Copies of changed files, each with its original.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// Programs and libraries from outside its checkout that may have been made from the project.
    pub installed: Vec<PathBuf>,
    /// A program that needs privileges, which a traced process can't gain.
    pub privileged: Option<PathBuf>,
    /// The local addresses that it has called, at which a process of the working tree listens.
    pub servers: Vec<LocalAddress>,
    pub of_referee: RefereeFiles,
}

impl Used {
    /// Without a trace, a build may have read any committed file, and looked for any that it has made.
    pub fn of_untraced_build(changes: &Changes) -> Self {
        let root = &changes.checkout.root;
        let sought = untracked::files(root).collect();
        Self { sought, own: changes.committed().clone(), ..Self::default() }
    }

    pub fn add(&mut self, access: Access, decoys: &Decoys, changes: &Changes) {
        let Checkout { root, working_tree, .. } = &*changes.checkout;
        let way = access.path().and_then(|path| decoys::way_from(root, path));
        let sought = way.iter().flat_map(|way| way.ancestors().map(PathBuf::from));
        match &access {
            Access::OfReferee(access) => self.of_referee.add(access, working_tree),
            Access::Call(address) => {
                let is_todays = |it: PathBuf| it.starts_with(working_tree) && !it.starts_with(root);
                let is_todays = machine::server_paths(address).into_iter().any(is_todays);
                self.servers.extend(is_todays.then(|| address.clone()));
            }
            Access::Write(_, link_time) | Access::Append(_, link_time) => {
                let Some(way) = &way else { return };
                if !self.sought.contains(way) && !decoys.may_have_followed(way, *link_time) {
                    let is_append = matches!(access, Access::Append(..));
                    if is_append { &mut self.logs } else { &mut self.outputs }.insert(way.clone());
                }
                self.filled.extend(way.parent().map(PathBuf::from));
                self.written.insert(way.clone());
            }
            Access::Lookup(_) => self.sought.extend(sought),
            Access::List(_) => {
                self.sought.extend(sought);
                self.listed.extend(way.filter(|way| way.file_name().is_some()));
            }
            Access::Read(path) | Access::Run(path) => {
                self.sought.extend(sought);
                self.add_file(path, matches!(access, Access::Run(_)), decoys, changes);
            }
        }
    }

    /// Notes whose file it has read or started, if there is one at that path.
    fn add_file(&mut self, path: &Path, is_run: bool, decoys: &Decoys, changes: &Changes) {
        let Checkout { root, working_tree, .. } = &*changes.checkout;
        let Some(file) = path.canonicalize().ok().filter(|file| file.is_file()) else { return };
        let file = changes::source_of(file);
        // A file that it has made behind a decoy is beside the checkout.
        if root.parent().is_some_and(|entry| file.starts_with(entry)) {
            let way = file.strip_prefix(root).ok().map(PathBuf::from);
            let Some(way) = way.or_else(|| decoys.path_of(&file)) else { return };
            if build_record::is_default(&way, changes) {
                self.default = Some(way.clone());
            }
            self.own.insert(way);
            return;
        }
        if is_run && programs::needs_privileges(&file) {
            self.privileged = Some(file.clone());
        }
        if programs::may_be_of_project(&file, is_run, working_tree, changes.commit_time()) {
            self.installed.push(file.clone());
        }
        match file.strip_prefix(working_tree) {
            Ok(way) if !is_installed(working_tree, way) && decoys::has(root, way) => {
                self.todays.insert(way.into());
            }
            _ => self.copies.extend(changes.original_of(&file).map(|it| (file, it))),
        }
    }
}
