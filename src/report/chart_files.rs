//! Charts as files. Their names come from a fixed list, so a user's file is never taken for one.

use std::fs;
use std::path::Path;

use crate::base::error::{Error, Result, bail};
use crate::base::files;

pub const FOLDER: &str = "charts";
/// Besides `sweep-1`, `sweep-2` and so on.
const NAMES: [&str; 7] =
    ["ratings", "head-to-head", "seats", "means", "distribution", "tiles", "time"];
pub const MOST_SWEEP_CHARTS: usize = 12;

/// A finished chart.
pub struct Chart {
    /// Its file name, without the extension.
    pub name: String,
    pub title: String,
    pub svg: String,
    pub png: Vec<u8>,
}

/// Whether a report may write a chart with this file name.
pub fn is_chart(file: &str) -> bool {
    let Some(name) = file.strip_suffix(".svg").or(file.strip_suffix(".png")) else { return false };
    NAMES.contains(&name) || (1..=MOST_SWEEP_CHARTS).any(|number| name == sweep_name(number))
}

pub fn sweep_name(number: usize) -> String {
    format!("sweep-{number}")
}

pub fn check_size((width, height): (u32, u32)) -> Result<()> {
    if [width, height].iter().any(|side| !(100..=8000).contains(side)) {
        bail!("--size: {width}x{height} is past the limits; give each side 100 to 8000 pixels");
    }
    Ok(())
}

/// Writes `charts`, and removes those of an earlier report that are not among them.
pub fn write(folder: &Path, charts: &[Chart]) -> Result<()> {
    let mut written = Vec::new();
    for chart in charts {
        files::create_folder(folder)?;
        for (extension, bytes) in [("svg", chart.svg.as_bytes()), ("png", &chart.png)] {
            let path = folder.join(&chart.name).with_extension(extension);
            files::replace(&path, bytes)?;
            written.push(path);
        }
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let own = entry.file_name().to_str().is_some_and(is_chart);
        if own && path.is_file() && !written.contains(&path) {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
    }
    Ok(())
}
