//! The names of a report's files. They come from fixed lists, so a user's file is never taken for one.

use std::path::Path;

pub const SUMMARY: &str = "summary.json";
pub const FILES: [&str; 5] =
    [SUMMARY, "standings.csv", "standings.tex", "report.md", "report.html"];
pub const CHART_FOLDER: &str = "charts";
pub const MOST_SWEEP_CHARTS: usize = 12;
pub const MOST_HISTORY_CHARTS: usize = 12;
/// Besides `sweep-1`, `history-1` and so on.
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

/// Whether a report may write a chart with this file name.
pub fn is_chart(file: &str) -> bool {
    let Some((name, extension)) = file.split_once('.') else { return false };
    CHART_EXTENSIONS.contains(&extension)
        && (CHARTS.contains(&name)
            || SUITE_CHARTS.contains(&name)
            || (1..=MOST_HISTORY_CHARTS).any(|number| name == history_name(number))
            || (1..=MOST_SWEEP_CHARTS).any(|number| name == sweep_name(number)))
}

/// Whether a report makes a file at this path within its folder.
pub fn is_own_file(relative: &Path) -> bool {
    let parts: Option<Vec<_>> = relative.iter().map(|part| part.to_str()).collect();
    match parts.as_deref() {
        Some([name]) => FILES.contains(name),
        Some([CHART_FOLDER, name]) => is_chart(name),
        _ => false,
    }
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
    let file = std::fs::File::open(folder.join(SUMMARY)).map(std::io::BufReader::new);
    file.is_ok_and(|file| serde_json::from_reader::<_, Outline>(file).is_ok())
}
