//! A run that is cut down to be committed: `run.json` and `results.csv`, the same bytes anywhere.

use std::fs::File;
use std::path::Path;

use super::{Folder, Manifest, Stored, results, timings};
use crate::base::error::{Result, bail};
use crate::base::files;

/// Refuses a folder that holds anything that [`write()`] would destroy, other than a baseline.
pub fn check_replaceable(path: &Path, overwrite: bool) -> Result<()> {
    if Manifest::exists(path) && path.join(timings::FILE).exists() && !overwrite {
        bail!(
            "{}: it holds a whole run, not only a baseline; add --overwrite to replace it, or use another folder",
            path.display()
        );
    }
    if path.exists() {
        Folder::lock(path)?.release();
    }
    Ok(())
}

pub fn write(run: &Stored, path: &Path) -> Result<()> {
    let folder = Folder::lock(path)?;
    // An earlier baseline is only ever replaced, so a failed write leaves its games in place.
    match Manifest::exists(path) {
        true if path.join(timings::FILE).exists() => folder.clear(&Manifest::read(path)?)?,
        true => folder.clear_reports()?,
        false => run.manifest.clone().portable().write(path)?,
    }
    files::replace_with(&path.join(results::FILE), |out| {
        std::io::copy(&mut File::open(run.path.join(results::FILE))?, out).map(drop)
    })?;
    run.manifest.clone().portable().write(path)?;
    folder.release();
    Ok(())
}
