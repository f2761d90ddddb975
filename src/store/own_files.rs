//! Which files of a folder are topseed's. It replaces and removes no others.
//!
//! A name joins the list before its file is made, so a kill never leaves a file that isn't listed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::{Manifest, Sidecar, league, manifest, report_files, results, suite, timings};
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::paths::stays_inside;
use crate::config::Config;
use crate::external::{BotPool, host};
use crate::play::REFEREE_LOG;
use crate::play::referee::outputs::{self, KEPT_DEALS};

pub const LIST: &str = "topseed-files.txt";
const HEADING: &str = "# What topseed wrote here. It replaces and removes nothing else.";
pub const LOGS: &str = "logs";
pub const TUNING: &str = "tune.json";
/// A tuning's game and agents, in the form of a `run.json`.
pub const TUNING_CONFIG: &str = "tune-config.json";
pub const TUNING_PATH: &str = "path.csv";
pub const PGN: &str = "games.pgn";

/// Paths within a folder, with `/` between their parts. One that ends in `/` is a task's folder,
/// which has a list of its own.
pub type OwnFiles = BTreeSet<String>;

/// The files of a run, but for its reports.
pub fn of_run(run: &Manifest) -> Vec<String> {
    let mut names = vec![manifest::FILE, results::FILE, timings::FILE];
    names.extend(Sidecar::of(run).map(Sidecar::file));
    names.extend(run.league.is_some().then_some(league::FILE));
    names.extend((crate::chess::is_played(&run.config) && run.config.record.0 > 0).then_some(PGN));
    names.into_iter().map(String::from).chain(logs(&run.config)).chain(kept_outputs(run)).collect()
}

fn kept_outputs(run: &Manifest) -> impl Iterator<Item = String> {
    let deals = if run.config.keep_outputs { run.config.games.min(KEPT_DEALS) as u32 } else { 0 };
    let of_agent = move |name| (0..deals).flat_map(move |deal| outputs::names(name, deal));
    run.config.agent_names().into_iter().flat_map(of_agent)
}

/// The logs that the programs of a config may write.
pub fn logs(config: &Config) -> Vec<String> {
    let bots = config.agents.iter().filter(|agent| agent.is_external() && !config.is_refereed());
    let mut names: Vec<_> = bots.map(|bot| BotPool::log_name(&bot.name)).collect();
    names.extend(config.is_refereed().then(|| REFEREE_LOG.into()));
    names.extend(config.host.is_some().then(|| host::LOG_NAME.into()));
    names.iter().map(|name| format!("{LOGS}/{name}")).collect()
}

/// Topseed's files in a folder. A run or a suite that this build can't read is an error.
pub fn read(folder: &Path) -> Result<OwnFiles> {
    let run = Manifest::exists(folder).then(|| Manifest::read_file(&folder.join(manifest::FILE)));
    let run = run.transpose()?;
    let mut names = match read_list(folder)? {
        Some(listed) => listed,
        None => unlisted_output(folder, run.as_ref()),
    };
    if let Some(run) = &run {
        names.extend([manifest::FILE, results::FILE].map(String::from));
        // Notes, counts and outputs are always listed, and a file of the user's could begin as they do.
        let is_listed =
            |name: &str| [Sidecar::MoveNotes, Sidecar::Counts].map(Sidecar::file).contains(&name);
        let data = of_run(run).into_iter().filter(|name| {
            !is_listed(name) && !name.starts_with("outputs/") && has_own_start(&folder.join(name))
        });
        names.extend(data);
    }
    if let Some(index) = suite::SuiteIndex::find(folder)? {
        names.insert(suite::FILE.into());
        names.extend(index.config.suite.iter().map(|game| suite::task_name(game) + "/"));
    }
    names.retain(|name| folder.join(name).exists());
    Ok(names)
}

/// An empty list leaves no file.
pub fn write(folder: &Path, names: &OwnFiles) -> Result<()> {
    let path = folder.join(LIST);
    if names.is_empty() {
        return files::remove(&path);
    }
    files::replace_with(&path, |out| {
        writeln!(out, "{HEADING}")?;
        names.iter().try_for_each(|name| writeln!(out, "{name}"))
    })
}

fn read_list(folder: &Path) -> Result<Option<OwnFiles>> {
    let path = folder.join(LIST);
    if !path.exists() {
        return Ok(None);
    }
    let text = fs::read_to_string(&path).map_err(|error| Error::io("read", &path, &error))?;
    let mut lines = text.lines();
    if lines.next() != Some(HEADING) {
        bail!("{}: this is not topseed's list; move it, or use another folder", path.display());
    }
    let is_inside = |name: &&str| !name.is_empty() && stays_inside(name);
    Ok(Some(lines.filter(is_inside).map(String::from).collect()))
}

/// The reports and logs of a folder that has no list, since an earlier release wrote it.
fn unlisted_output(folder: &Path, run: Option<&Manifest>) -> OwnFiles {
    let mut names = OwnFiles::new();
    let charts = report_files::charts_in(folder);
    let tuning = Manifest::read_file(&folder.join(TUNING_CONFIG)).ok();
    if report_files::is_written_in(folder) {
        names.extend(report_files::FILES.map(String::from));
        let is_own = |name: &String| match report_files::is_job_chart(name) {
            true => run.is_some() && tuning.is_some() == name.contains("/path-"),
            false => report_files::is_usual_chart(name),
        };
        names.extend(charts.into_iter().filter(is_own));
    }
    // A baseline has neither timings nor logs.
    let played = run.filter(|_| folder.join(timings::FILE).exists());
    names.extend(played.into_iter().chain(&tuning).flat_map(|run| logs(&run.config)));
    if tuning.is_some() {
        names.extend([TUNING, TUNING_CONFIG].map(String::from));
        names.extend(has_own_start(&folder.join(TUNING_PATH)).then(|| TUNING_PATH.into()));
        let logs = fs::read_dir(folder.join(LOGS)).into_iter().flatten().flatten();
        let logs = logs.map(|log| format!("{LOGS}/{}", log.file_name().display()));
        names.extend(logs.filter(|name| name.contains("/candidate_")));
    }
    names
}

/// Whether a file begins as one of topseed's tables, or its PGN, does.
fn has_own_start(path: &Path) -> bool {
    const STARTS: [&str; 5] =
        ["deal,", "round,deal,", "agent,moves,", "games,", "[Event \"topseed\"]"];
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    read.is_ok() && STARTS.iter().any(|own| start.starts_with(own.as_bytes()))
}
