//! Charts as files. A new one's name must be added to `store::report_files`.

use std::fs;
use std::path::Path;

use super::charts::{Chart, Style};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::store::report_files::is_chart;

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
