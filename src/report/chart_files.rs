//! Charts as files. Their names come from a fixed list, so a user's file is never taken for one.

use std::fs;
use std::path::Path;

use super::charts::{Chart, Format, Style};
use crate::base::error::{Error, Result};
use crate::base::files;

pub const FOLDER: &str = "charts";
/// Besides `sweep-1`, `sweep-2` and so on.
const NAMES: [&str; 7] =
    ["ratings", "head-to-head", "seats", "means", "distribution", "tiles", "time"];
pub const MOST_SWEEP_CHARTS: usize = 12;

/// Whether a report may write a chart with this file name.
pub fn is_chart(file: &str) -> bool {
    let Some((name, extension)) = file.split_once('.') else { return false };
    Format::ALL.iter().any(|format| format.extension() == extension)
        && (NAMES.contains(&name)
            || (1..=MOST_SWEEP_CHARTS).any(|number| name == sweep_name(number)))
}

pub fn sweep_name(number: usize) -> String {
    format!("sweep-{number}")
}

/// Writes `charts`, and removes those of an earlier report that are not among them.
pub fn write(folder: &Path, charts: &[Chart], style: &Style) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_name().to_str().is_some_and(is_chart) && path.is_file() {
            fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
    }
    charts.iter().try_for_each(|chart| add(folder, chart, style))
}

/// Writes one chart in each of the style's formats.
pub fn add(folder: &Path, chart: &Chart, style: &Style) -> Result<()> {
    for &format in &style.formats {
        files::create_folder(folder)?;
        files::replace(&folder.join(chart.file_name(format)), chart.encode(format, style)?)?;
    }
    Ok(())
}
