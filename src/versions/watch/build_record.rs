//! What a version's build looked for and what it made. Today's tree may gain an untracked file at any
//! time after the build, so the record is kept, and each use of the checkout checks it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Used;
use super::changes::{Changes, are_alike, size};
use super::decoys::{self, may_be_needed};
use super::programs::is_compiled;
use super::stand_ins::is_store;
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::config::Checkout;
use crate::external::sources::has_extension;
use crate::versions::{Repository, is_installed};

/// A file beside a checkout.
const FILE: &str = ".build.json";

/// Paths are from the root of the checkout or of the working tree.
#[derive(Default, Serialize, Deserialize)]
pub struct BuildRecord {
    /// The committed files that it read.
    inputs: BTreeSet<PathBuf>,
    /// What it looked for in vain.
    lacked: Vec<PathBuf>,
    /// The patterns of make's `$(wildcard)`. Make answers those from a listing, so no trace shows them.
    wildcards: Vec<PathBuf>,
    /// Files that it looked for and then made, as it may a default. Each has the input that it is a
    /// copy of, if any.
    made: Vec<(PathBuf, Option<PathBuf>)>,
}

impl BuildRecord {
    pub(super) fn of(used: &Used, changes: &Changes) -> Self {
        let root = &changes.checkout.root;
        let is_usable = |path: &&PathBuf| !path.starts_with("..") && path.to_str().is_some();
        let inputs = used.own.iter().filter(is_usable).filter(|file| !changes.is_built(file));
        let inputs = Vec::from_iter(inputs.map(|file| (file, size(&root.join(file)))));
        let mut record = Self::default();
        for path in used.sought.iter().filter(is_usable).filter(|path| changes.is_built(path)) {
            let own = root.join(path);
            if own.is_file() {
                let bytes = size(&own);
                let alike = inputs.iter().filter(|(_, size)| bytes > 0 && *size == bytes);
                let original = alike.map(|it| it.0).find(|file| are_alike(&root.join(file), &own));
                record.made.push((path.clone(), original.cloned()));
            } else if !own.exists() && !used.written.contains(path) {
                record.lacked.push(path.clone());
            }
        }
        for (file, _) in inputs {
            record.wildcards.extend(wildcards_in(root, file));
            record.inputs.insert(file.clone());
        }
        record
    }

    pub(super) fn save(&self, checkout: &Checkout) -> Result<()> {
        let path = checkout.root.with_file_name(FILE);
        files::replace_with(&path, |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// Empty for a version that needed no build.
    pub fn load(checkout: &Checkout) -> Self {
        let text = fs::read(checkout.root.with_file_name(FILE)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    /// Fails if the build did without an untracked file that today's would use.
    pub fn check_lacked(&self, checkout: &Checkout) -> Result<()> {
        let Checkout { root, working_tree, .. } = checkout;
        let tree = PathBuf::from(glob::Pattern::escape(&working_tree.to_string_lossy()));
        let patterns = self.wildcards.iter().map(|it| glob::glob(&tree.join(it).to_string_lossy()));
        // New source code is simply newer than the version.
        let matches = patterns.flatten().flatten().flatten().filter(|file| !is_compiled(file));
        let matches = matches.filter_map(|file| Some(file.strip_prefix(working_tree).ok()?.into()));
        let lacked = self.lacked.iter().cloned().chain(matches).filter(|file| {
            let today = working_tree.join(file);
            today.is_file()
                && may_be_needed(&today)
                && !is_installed(working_tree, file)
                && !decoys::is_shared(&today)
                && !decoys::has(root, file)
        });
        let Some(file) = first_untracked(lacked.collect(), working_tree) else { return Ok(()) };
        bail!(
            "its build looks for {}, which git doesn't have at its commit, and does without it; commit \
             that file, and compare with that commit. If it is new code, `git add` it. If the build \
             doesn't need it, move it out of the project",
            file.display()
        )
    }

    /// Fails if the build made a default, where today's build has kept a file that was edited or
    /// trained since. Today's must have run. `commands` are the version's.
    pub fn check_defaults(&self, checkout: &Checkout, commands: &[String]) -> Result<()> {
        let Checkout { root, working_tree, began, .. } = checkout;
        let is_unchanged = |file: &PathBuf| are_alike(&root.join(file), &working_tree.join(file));
        let is_default = |(file, original): &&(PathBuf, Option<PathBuf>)| {
            let today = working_tree.join(file);
            let is_kept =
                || today.metadata().and_then(|it| it.modified()).is_ok_and(|it| it < *began);
            let is_made_if_missing = commands.iter().any(|line| {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                line.contains(&*name) && (line.contains("||") || line.starts_with("if "))
            });
            let is_suspect = original.is_some() || is_made_if_missing || is_store(file);
            is_suspect
                && is_kept()
                && !is_unchanged(file)
                && match original.as_ref().map(|file| working_tree.join(file)) {
                    Some(original) => original.exists() && !are_alike(&original, &today),
                    None if is_compiled(&today) => false,
                    None => is_made_if_missing || self.inputs.iter().all(is_unchanged),
                }
        };
        let defaults = self.made.iter().filter(is_default).map(|(file, _)| file.clone());
        let Some(file) = first_untracked(defaults.collect(), working_tree) else { return Ok(()) };
        bail!(
            "its build makes a fresh {}, unlike today's, which git doesn't have; commit that file, and \
             compare with that commit, or delete it, so that today's build makes a fresh one too",
            file.display()
        )
    }
}

fn first_untracked(files: Vec<PathBuf>, working_tree: &Path) -> Option<PathBuf> {
    files.first()?;
    let tracked = BTreeSet::from_iter(Repository::around(working_tree).ok()?.tracked());
    files.into_iter().find(|file| !tracked.contains(file))
}

/// The patterns without variables that a makefile passes to `$(wildcard)`.
fn wildcards_in(root: &Path, file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if !name.contains("makefile") && !has_extension(file, &["mk"]) {
        return Vec::new();
    }
    let text = fs::read_to_string(root.join(file)).unwrap_or_default();
    let calls = text.split("$(wildcard ").skip(1).filter_map(|rest| rest.split(')').next());
    let patterns = calls.flat_map(str::split_whitespace).filter(|word| !word.contains('$'));
    patterns.map(|pattern| file.with_file_name(pattern)).collect()
}
