//! Where a request's games and charts go.

use std::path::{Path, PathBuf};

use super::Finding;
use super::recorder::{self, Recorder, RunFolder};
use super::trial::Trial;
use crate::base::error::Result;
use crate::base::files;
use crate::base::names::command_line;
use crate::jobs::{Setup, publish, recheck};
use crate::report::chart_files;
use crate::report::charts::Style;
use crate::store::{Job, Reuse, Workspace};

/// Where games are saved. With several checks, each has a numbered folder there.
#[derive(Clone, Debug, Default)]
pub enum Saving {
    #[default]
    Nowhere,
    /// In a new folder under `reports/`, and only those of checks that have a game to show.
    IfNeeded,
    In(PathBuf, Reuse),
}

/// The files of the chart of a test's path.
const CHART_FILES: [&str; 2] = ["charts/llr.svg", "charts/llr.png"];

/// The folders of a request's checks.
pub(super) struct CheckFolders {
    saving: Saving,
    checks: usize,
    /// Without `--out`, there is none until a check has a game to show.
    workspace: Option<Workspace>,
}

impl CheckFolders {
    /// Refuses, before any game is played or removed, a folder that can't be used.
    pub fn new(saving: &Saving, trials: &[Trial]) -> Result<Self> {
        let checks = trials.len();
        let Saving::In(root, reuse) = saving else {
            return Ok(Self { saving: saving.clone(), checks, workspace: None });
        };
        let job = if checks == 1 { Job::Run } else { Job::Checks };
        let mut workspace = Workspace::open(root, job, *reuse)?;
        for (check, Trial { setup, is_resumable, .. }) in trials.iter().enumerate() {
            let (folder, earlier) = workspace.task(&task_name(check, checks))?;
            folder.check_room_for(&setup.manifest)?;
            folder.check_room(CHART_FILES)?;
            let earlier = earlier.map(|run| recorder::resumable(run, setup)).transpose()?.flatten();
            match earlier {
                Some(run) if *is_resumable => recheck::recheck(setup, &run, &[], Some(1))?,
                None if !workspace.replaces_a_job() => {}
                _ => {
                    setup.require_bots("Try it with `topseed probe`.")?;
                    recheck::rehearse(setup, Some(1))?;
                }
            }
        }
        workspace.begin()?;
        for check in 0..checks {
            workspace.task(&task_name(check, checks))?.0.claim(CHART_FILES)?;
        }
        Ok(Self { saving: saving.clone(), checks, workspace: Some(workspace) })
    }

    /// Where a check's games go while it is played.
    pub fn recorder(&mut self, check: usize, trial: &Trial) -> Result<Recorder> {
        let workspace = match (&self.saving, &mut self.workspace) {
            (Saving::In(..), Some(workspace)) => workspace,
            (Saving::IfNeeded, _) => return Ok(Recorder::InMemory(Vec::new())),
            _ => return Ok(Recorder::Nowhere),
        };
        let (folder, earlier) = workspace.task(&task_name(check, self.checks))?;
        let earlier = earlier.filter(|_| trial.is_resumable);
        let kept = earlier.map(|run| recorder::resumable(run, &trial.setup)).transpose()?.flatten();
        Ok(Recorder::OnDisk(Box::new(RunFolder::open(folder, &trial.setup, kept)?)))
    }

    /// The folder that has a check's games in the end, if they are to be saved.
    pub fn keep(
        &mut self,
        check: usize,
        setup: &Setup,
        recorder: Recorder,
        has_exhibits: bool,
    ) -> Result<Option<RunFolder>> {
        match recorder {
            Recorder::OnDisk(run) => Ok(Some(*run)),
            Recorder::InMemory(games) if has_exhibits => {
                let workspace = match &mut self.workspace {
                    Some(workspace) => workspace,
                    none => none.insert(Workspace::fresh("check")?),
                };
                let (folder, _) = workspace.task(&task_name(check, self.checks))?;
                workspace.begin()?;
                folder.claim(CHART_FILES)?;
                let mut run = RunFolder::open(folder, setup, None)?;
                games.iter().try_for_each(|game| run.add(game))?;
                Ok(Some(run))
            }
            _ => Ok(None),
        }
    }
}

/// The folder of one of so many `checks`, within their workspace.
fn task_name(check: usize, checks: usize) -> String {
    if checks == 1 { String::new() } else { (check + 1).to_string() }
}

/// The folder of one of so many `checks`.
pub(super) fn folder_of(root: &Path, check: usize, checks: usize) -> PathBuf {
    if checks == 1 { root.into() } else { root.join(task_name(check, checks)) }
}

/// Gives each exhibit the command that shows it.
pub(super) fn add_replays(finding: &mut Finding, folder: &Path) {
    let folder = folder.display().to_string();
    let folder = if folder.starts_with('-') { format!("./{folder}") } else { folder };
    for exhibit in &mut finding.exhibits {
        let id = exhibit.id.to_string();
        exhibit.replay = Some(command_line([&publish::program(), "replay", &folder, &id]));
    }
}

/// Writes the chart of a test's path into a folder's charts.
pub(super) fn add_chart(finding: &mut Finding, folder: &Path) -> Result<()> {
    let style = Style::default();
    let paths = CHART_FILES.map(|name| folder.join(name));
    if finding.path.is_empty() || !style.draws() {
        // An earlier check's chart would pass for this one's.
        return paths.iter().try_for_each(|path| files::remove(path));
    }
    let chart = super::chart::llr(finding);
    for (path, &format) in chart_files::paths(&chart, &style).zip(&style.formats) {
        files::create_folder(&folder.join("charts"))?;
        files::replace(&folder.join(path), chart.encode(format, &style)?)?;
    }
    finding.evidence.push(format!("The test's path is drawn in {}", paths[0].display()));
    Ok(())
}
