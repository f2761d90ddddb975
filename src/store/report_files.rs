//! The names of a report's files.

use std::fs;
use std::path::Path;

pub const SUMMARY: &str = "summary.json";
pub const FILES: [&str; 5] =
    [SUMMARY, "standings.csv", "standings.tex", "report.md", "report.html"];
/// Only a solo game's report has it.
pub const DEALS: &str = "deals.csv";
pub const CHART_FOLDER: &str = "charts";
pub const MOST_SWEEP_CHARTS: usize = 12;
pub const MOST_HISTORY_CHARTS: usize = 12;
/// The charts of a folder that has no list of its files, besides `sweep-1`, `history-1` and so on.
const CHARTS: &[&str] =
    &["ratings", "head-to-head", "places", "seats", "means", "distribution", "tiles", "time"];
const CHART_EXTENSIONS: [&str; 4] = ["svg", "png", "pdf", "csv"];
const SUITE_CHARTS: [&str; 4] = ["iqm", "profile", "improvement", "tasks"];

pub fn history_name(number: usize) -> String {
    format!("history-{number}")
}

pub fn sweep_name(number: usize) -> String {
    format!("sweep-{number}")
}

/// The paths, within a folder, of all that is among its charts.
pub fn charts_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join(CHART_FOLDER)).into_iter().flatten().flatten();
    entries.map(|entry| format!("{CHART_FOLDER}/{}", entry.file_name().display())).collect()
}

/// The name of the chart at this path within a folder, if it is one.
fn chart_name(path: &str) -> Option<&str> {
    let (name, extension) = path.strip_prefix(CHART_FOLDER)?.strip_prefix('/')?.rsplit_once('.')?;
    CHART_EXTENSIONS.contains(&extension).then_some(name)
}

pub fn is_usual_chart(path: &str) -> bool {
    chart_name(path).is_some_and(|name| {
        CHARTS.contains(&name)
            || SUITE_CHARTS.contains(&name)
            || (1..=MOST_HISTORY_CHARTS).any(|number| name == history_name(number))
            || (1..=MOST_SWEEP_CHARTS).any(|number| name == sweep_name(number))
    })
}

/// Whether this is a check's or a tuning's own chart, which a new report leaves alone.
pub fn is_job_chart(path: &str) -> bool {
    let is_path = |name: &str| name.strip_prefix("path-").is_some_and(|n| n.parse::<u8>().is_ok());
    chart_name(path).is_some_and(|name| name == "llr" || is_path(name))
}

/// Whether one of topseed's own files is a chart of its report.
pub fn is_report_chart(path: &str) -> bool {
    chart_name(path).is_some() && !is_job_chart(path)
}

/// Whether one of topseed's own files is a part of its report.
pub fn is_report(path: &str) -> bool {
    FILES.contains(&path) || path == DEALS || is_report_chart(path)
}

/// Whether a report has been written into a folder, going by the file that it writes first.
pub fn is_written_in(folder: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Outline {
        #[serde(rename = "format")]
        _format: u32,
        #[serde(rename = "standings")]
        _standings: serde::de::IgnoredAny,
    }
    let file = fs::File::open(folder.join(SUMMARY)).map(std::io::BufReader::new);
    file.is_ok_and(|file| serde_json::from_reader::<_, Outline>(file).is_ok())
}
