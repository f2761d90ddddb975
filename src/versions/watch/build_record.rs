//! What a version's build looked for and what it made. Today's tree may gain an untracked file at any
//! time after the build, so the record is kept, and each use of the checkout checks it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Used;
use super::changes::{Changes, are_alike, size};
use super::decoys;
use super::programs::{is_binary, is_compiled, is_data};
use super::untracked::{is_of_a_tool, may_be_needed};
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::config::Checkout;
use crate::external::sources::has_extension;
use crate::versions::secret_files::is_secret;
use crate::versions::{Repository, is_installed};

/// A file beside a checkout.
const FILE: &str = ".build.json";

/// Paths are from the root of the checkout or of the working tree.
#[derive(Default, Serialize, Deserialize)]
pub struct BuildRecord {
    /// A committed program that make looked at, and may have taken for up to date.
    committed_program: Option<PathBuf>,
    /// What it looked for in vain.
    lacked: Vec<PathBuf>,
    /// The patterns of make's `$(wildcard)`. Make answers those from a listing, so no trace shows them.
    wildcards: Vec<PathBuf>,
    /// Files that it looked for and then made, as it may a default. Each has the input that it is a
    /// copy of, if any.
    made: Vec<(PathBuf, Option<PathBuf>)>,
    /// For those that today's build has been seen to write too, when it last did.
    rebuilt: BTreeMap<PathBuf, SystemTime>,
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
            if own.is_file() && !is_secret(path) {
                let bytes = size(&own);
                let alike = inputs.iter().filter(|(_, size)| bytes > 0 && *size == bytes);
                let original = alike.map(|it| it.0).find(|file| are_alike(&root.join(file), &own));
                record.made.push((path.clone(), original.cloned()));
            } else if !own.exists() && !used.written.contains(path) {
                record.lacked.push(path.clone());
            }
        }
        let makefiles = Vec::from_iter(inputs.iter().map(|it| it.0).filter(|it| is_makefile(it)));
        record.wildcards = makefiles.iter().flat_map(|file| wildcards_in(root, file)).collect();
        let unread = used.sought.difference(&used.own).filter(|it| !changes.is_built(it));
        let program = unread.filter(is_usable).find(|file| is_binary(&root.join(file)));
        record.committed_program = program.filter(|_| !makefiles.is_empty()).cloned();
        record
    }

    pub(super) fn save(&self, checkout: &Checkout) -> Result<()> {
        let path = checkout.root.with_file_name(FILE);
        files::replace_with(&path, |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// Fails if a version's build is unlike today's for a reason that git doesn't know of.
    pub fn check(checkout: &Checkout, is_today_built: bool) -> Result<()> {
        let text = fs::read(checkout.root.with_file_name(FILE)).unwrap_or_default();
        let Ok(mut record) = serde_json::from_slice::<Self>(&text) else { return Ok(()) };
        if let Some(program) = &record.committed_program {
            bail!(
                "its commit has the built program {}, which make may take for up to date when it is \
                 not; take it out with `git rm --cached`, list it in .gitignore, and compare with \
                 that commit",
                program.display()
            );
        }
        record.check_lacked(checkout)?;
        if is_today_built { record.check_defaults(checkout) } else { Ok(()) }
    }

    /// Fails if the build did without an untracked file that today's would use.
    fn check_lacked(&self, checkout: &Checkout) -> Result<()> {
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
                && !is_secret(file)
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

    /// Fails if the build copied a template, where today's copy has been edited. Other files that
    /// today's build has only kept are noted in the checkout, since they matter only if they are read.
    fn check_defaults(&mut self, checkout: &Checkout) -> Result<()> {
        let Checkout { root, working_tree, began, .. } = checkout;
        let (mut kept, mut edited, mut has_news) = (BTreeSet::new(), Vec::new(), false);
        for (file, template) in &self.made {
            let today = working_tree.join(file);
            let Ok(written) = today.metadata().and_then(|it| it.modified()) else { continue };
            if written >= *began {
                has_news |= self.rebuilt.insert(file.clone(), written) != Some(written);
            } else if self.rebuilt.get(file) != Some(&written) {
                let is_unlike = |other: PathBuf| other.exists() && !are_alike(&other, &today);
                match template {
                    Some(template) if is_unlike(working_tree.join(template)) => {
                        edited.extend(is_unlike(root.join(file)).then(|| file.clone()));
                    }
                    Some(_) => {}
                    None => _ = kept.insert(file.clone()),
                }
            }
        }
        let _ = checkout.kept_files.set(kept);
        if has_news {
            self.save(checkout)?;
        }
        first_untracked(edited, working_tree)
            .map_or(Ok(()), |file| refuse_default("its build", &file))
    }
}

/// Whether a file that a version reads is data that its build made, where today's agent has other data.
/// What a package manager or a compiler fills is not, since any change to the project can alter that.
pub(super) fn is_default(file: &Path, changes: &Changes) -> bool {
    let Checkout { working_tree, kept_files, .. } = &*changes.checkout;
    let is_filled =
        |way: &Path| way.ends_with("node_modules") || is_of_a_tool(&working_tree.join(way));
    kept_files.get().is_some_and(|kept| kept.contains(file))
        && !file.ancestors().any(is_filled)
        && !is_installed(working_tree, file)
        && is_data(&working_tree.join(file))
        && changes.has_changed(file)
        && first_untracked(vec![file.into()], working_tree).is_some()
}

pub(super) fn refuse_default(subject: &str, file: &Path) -> Result<()> {
    bail!(
        "{subject} makes a fresh {}, unlike today's, which git doesn't have and which may be tuned or \
         trained; commit that file, and compare with that commit. If only a build writes it, delete it, \
         so that topseed sees today's build make it",
        file.display()
    )
}

fn first_untracked(files: Vec<PathBuf>, working_tree: &Path) -> Option<PathBuf> {
    files.first()?;
    let tracked = BTreeSet::from_iter(Repository::around(working_tree).ok()?.tracked());
    files.into_iter().find(|file| !tracked.contains(file))
}

fn is_makefile(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.contains("makefile") || has_extension(file, &["mk"])
}

/// The patterns without variables that a makefile passes to `$(wildcard)`.
fn wildcards_in(root: &Path, file: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(root.join(file)).unwrap_or_default();
    let calls = text.split("$(wildcard ").skip(1).filter_map(|rest| rest.split(')').next());
    let patterns = calls.flat_map(str::split_whitespace).filter(|word| !word.contains('$'));
    patterns.map(|pattern| file.with_file_name(pattern)).collect()
}
