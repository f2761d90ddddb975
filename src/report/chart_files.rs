//! Charts as files.

use super::charts::{Chart, Style};
use crate::base::error::Result;
use crate::base::files;
use crate::store::Folder;
use crate::store::report_files::{CHART_FOLDER, is_report_chart};

/// Writes `charts`, and removes those of an earlier report that are not among them.
pub fn write(folder: &Folder, charts: &[Chart], style: &Style) -> Result<()> {
    let wanted: Vec<_> = charts.iter().flat_map(|chart| paths(chart, style)).collect();
    folder.claim(&wanted)?;
    // A script may copy the folder whether or not there are charts, so it stays.
    let earlier = Some(folder.path().join(CHART_FOLDER)).filter(|path| path.is_dir());
    folder.remove(|name| is_report_chart(name) && !wanted.iter().any(|path| path == name))?;
    earlier.iter().try_for_each(|path| files::create_folder(path))?;
    charts.iter().try_for_each(|chart| add(folder, chart, style))
}

/// Writes one chart in each of the style's formats.
pub fn add(folder: &Folder, chart: &Chart, style: &Style) -> Result<()> {
    let mut files = paths(chart, style).zip(&style.formats);
    files.try_for_each(|(path, &format)| folder.write_bytes(&path, chart.encode(format, style)?))
}

/// Where a chart's files are within their folder.
pub fn paths(chart: &Chart, style: &Style) -> impl Iterator<Item = String> {
    style.formats.iter().map(|&format| format!("{CHART_FOLDER}/{}", chart.file_name(format)))
}
