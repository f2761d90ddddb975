//! The chart of a sequential test's log-likelihood ratio (LLR) between its bounds.

use super::Finding;
use crate::base::error::Result;
use crate::base::format::{clip, signed};
use crate::base::invocation;
use crate::base::paths::publishable;
use crate::report::chart_files;
use crate::report::charts::{
    Axis, Chart, Format, Plot, Point, Scatter, Series, SeriesKind, Style, Ticks,
};
use crate::store::Folder;

/// The files of the chart of a test's path.
pub const CHART_FILES: [&str; 2] = ["charts/llr.svg", "charts/llr.png"];

fn llr(finding: &Finding) -> Chart {
    let mut points = vec![Point::at(0.0, 0.0)];
    points.extend(finding.path.iter().map(|&(games, llr)| Point::at(games as f64, llr)));
    let [fails, passes] = finding.bounds;
    let pass = (passes, format!("Pass at {}", signed(passes, 2)));
    let fail = (fails, format!("Fail at {}", signed(fails, 2)));
    let plot = Plot::Scatter(Scatter {
        x: Axis::new("Games", Ticks::Count),
        y: Axis::new("Log-likelihood ratio", Ticks::Linear),
        series: vec![Series::new("", SeriesKind::Path, points)],
        thresholds: Some([pass, fail]),
    });
    let mut note = finding.headline();
    note.extend(finding.early_decision().map(|reason| format!(" {reason}")));
    Chart { name: "llr".into(), title: clip(&finding.name, 200), note, plot }
}

/// The charts' style. An unsaved check from Python gets no PNG files, which would take most of its
/// time.
pub fn chart_style(folder: &Folder) -> Style {
    let mut style = Style::default();
    if invocation::is_temporary(folder.path()) {
        style.formats.retain(|&format| format != Format::Png);
    }
    style
}

/// Writes the chart of a test's path into a folder's charts.
pub fn add_chart(finding: &mut Finding, folder: &Folder) -> Result<()> {
    let style = chart_style(folder);
    if finding.path.is_empty() || !style.draws() {
        // An earlier check's chart would pass for this one's.
        return folder.remove(|name| CHART_FILES.contains(&name));
    }
    chart_files::add(folder, &llr(finding), &style)?;
    let path = folder.path().join(CHART_FILES[0]);
    finding
        .evidence
        .push(format!("The test's path is drawn in {}", publishable(&path.to_string_lossy())));
    Ok(())
}
