//! Tables of one agent, which is named for its file, such as Stable-Baselines3's `monitor.csv`.

use std::path::Path;

use serde_json::Value;

use crate::import::{Mapping, json};

/// The JSON comment that a monitor's log starts with.
fn details(start: &str) -> Option<Value> {
    let details: Value = serde_json::from_str(start.lines().next()?.strip_prefix('#')?).ok()?;
    details.get("t_start").is_some().then_some(details)
}

/// A user's mapping, with the monitor's columns if the file is its log.
pub fn mapping(start: &str, given: &Mapping) -> Mapping {
    match details(start) {
        Some(_) => given.clone().or("agent", "").or("score", "r"),
        None => given.clone(),
    }
}

pub fn environment(preamble: &str) -> String {
    let name = details(preamble).and_then(|details| details.get("env_id").map(json::cell));
    name.filter(|name| name != "None").unwrap_or_default()
}

/// `ppo` for `ppo.csv`, `ppo.monitor.csv`, `ppo/monitor.csv` and `ppo/3.monitor.csv`.
pub fn agent_name(path: &Path) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let file = Path::new(file.strip_suffix(".gz").unwrap_or(&file));
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let Some(prefix) = stem.strip_suffix("monitor") else { return stem.into_owned() };
    let prefix = prefix.trim_end_matches(['.', '_', '-']);
    if prefix.contains(|character: char| !character.is_ascii_digit()) {
        return prefix.to_owned();
    }
    let whole_path = std::path::absolute(path).unwrap_or_default();
    let folder = whole_path.parent().and_then(Path::file_name);
    folder.map_or(stem.clone(), |folder| folder.to_string_lossy()).into_owned()
}

#[test]
fn an_agent_is_named_for_its_file_unless_that_says_nothing() {
    for path in ["a/ppo.csv.gz", "a/ppo.monitor.csv", "ppo/monitor.csv", "ppo/3.monitor.csv"] {
        assert_eq!(agent_name(Path::new(path)), "ppo", "{path}");
    }
}
