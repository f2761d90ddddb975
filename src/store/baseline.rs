//! A baseline: a run cut down to `run.json` and `results.csv` so that it can be committed. Its
//! bytes are the same on any machine.

use std::fs::File;

use super::suite::{self, SuiteIndex};
use super::{Folder, StoredRun, manifest, report_files, results};
use crate::base::error::{Result, bail};
use crate::base::files;

fn is_part(name: &str) -> bool {
    [manifest::FILE, results::FILE, suite::FILE].contains(&name) || name.ends_with('/')
}

/// Refuses a folder that holds anything that [`write()`] would destroy, other than a baseline.
pub fn check_replaceable(folder: &Folder, overwrite: bool) -> Result<()> {
    let mut own = folder.own_files().into_iter();
    if !overwrite && own.any(|name| !is_part(&name) && !report_files::is_report(&name)) {
        bail!(
            "{}: it holds a whole run, not only a baseline; add --overwrite to replace it, or use another folder",
            folder.path().display()
        );
    }
    folder.check_room([results::FILE])
}

/// Both files are written before either replaces its old one, so a full disk leaves the old baseline.
pub fn write(run: &StoredRun, folder: &Folder) -> Result<()> {
    folder.claim([manifest::FILE, results::FILE])?;
    let path = folder.path();
    let games = files::stage(&path.join(results::FILE), |out| {
        std::io::copy(&mut File::open(run.path.join(results::FILE))?, out).map(drop)
    })?;
    let manifest = run.manifest.clone().portable().stage(&path.join(manifest::FILE))?;
    folder.remove(|name| !is_part(name))?;
    games.finish()?;
    manifest.finish()?;
    folder.drop_list()
}

/// Makes a folder whose tasks hold baselines the baseline of a suite.
pub fn write_index(index: &SuiteIndex, root: &Folder) -> Result<()> {
    index.write(root.path())?;
    root.remove(|name| !is_part(name))?;
    root.drop_list()
}
