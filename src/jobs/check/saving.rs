//! Choosing the folders for a check's games and charts.

use std::path::{Path, PathBuf};

use super::Finding;
use super::chart::CHART_FILES;
use super::recorder::{self, Recorder, RunFolder};
use crate::base::error::Result;
use crate::base::invocation;
use crate::base::paths::publishable;
use crate::jobs::{Setup, publish, recheck};
use crate::store::{Folder, IfFolderExists, JobKind, Workspace};

/// Where games are saved. With several checks, each has a numbered folder there.
#[derive(Clone, Debug, Default)]
pub enum SaveOptions {
    #[default]
    Nowhere,
    /// In a new folder under `reports/`, and only those of checks that have a game to show.
    IfNeeded,
    In(PathBuf, IfFolderExists),
}

/// The folders of a request's checks.
pub(super) struct CheckFolders {
    saving: SaveOptions,
    checks: usize,
    /// Without `--out`, there is none until a check has games to save.
    workspace: Option<Workspace>,
}

impl CheckFolders {
    /// Locks the folders of so many `checks`, and changes nothing.
    pub fn open(saving: &SaveOptions, checks: usize) -> Result<Self> {
        let job = if checks == 1 { JobKind::Run } else { JobKind::Checks };
        let workspace = match saving {
            SaveOptions::In(root, reuse) => Some(Workspace::open(root, job, *reuse)?),
            _ => None,
        };
        Ok(Self { saving: saving.clone(), checks, workspace })
    }

    pub fn root(&self) -> Option<&Path> {
        Some(self.workspace.as_ref()?.root().path())
    }

    /// Whether a path leads to one of these folders.
    pub fn contains(&self, path: &Path) -> bool {
        self.workspace.as_ref().is_some_and(|workspace| workspace.contains(path))
    }

    /// Fails if a check can't use its folder. It runs before any game is played or removed.
    pub fn admit(
        &mut self,
        check: usize,
        setup: &Setup,
        is_resumable: bool,
        threads: Option<usize>,
    ) -> Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let (folder, earlier) = workspace.task(&task_name(check, self.checks))?;
        folder.check_room_for(&setup.manifest)?;
        folder.check_room(CHART_FILES)?;
        match earlier.map(|run| recorder::resumable(run, setup)).transpose()?.flatten() {
            Some(run) if is_resumable => recheck::recheck(setup, &run, &[], threads),
            None if !workspace.replaces_a_job() => Ok(()),
            _ => {
                setup.require_bots()?;
                recheck::rehearse(setup, threads)
            }
        }
    }

    /// Clears what is to be overwritten.
    pub fn begin(&mut self) -> Result<()> {
        self.workspace.as_mut().map_or(Ok(()), Workspace::begin)
    }

    /// The folders of checks that have only a chart to save, if the user named any.
    pub fn for_charts(&mut self) -> Result<Vec<Folder>> {
        let Some(workspace) = &mut self.workspace else { return Ok(Vec::new()) };
        let folders = (0..self.checks).map(|check| {
            let (folder, _) = workspace.task(&task_name(check, self.checks))?;
            folder.check_room(CHART_FILES).map(|()| folder)
        });
        folders.collect()
    }

    /// Where a check's games go while it is played.
    pub fn recorder(
        &mut self,
        check: usize,
        setup: &Setup,
        is_resumable: bool,
    ) -> Result<Recorder> {
        let workspace = match (&self.saving, &mut self.workspace) {
            (SaveOptions::In(..), Some(workspace)) => workspace,
            (SaveOptions::IfNeeded, _) => return Ok(Recorder::in_reserve()),
            _ => return Ok(Recorder::Nowhere),
        };
        let (folder, earlier) = workspace.task(&task_name(check, self.checks))?;
        let earlier = earlier.filter(|_| is_resumable);
        let kept = earlier.map(|run| recorder::resumable(run, setup)).transpose()?.flatten();
        Ok(Recorder::OnDisk(Box::new(RunFolder::begin(folder, setup, kept)?)))
    }

    /// The folder that has a check's games in the end, if they are to be saved.
    pub fn keep(
        &mut self,
        check: usize,
        setup: &Setup,
        recorder: Recorder,
        is_needed: bool,
    ) -> Result<Option<RunFolder>> {
        match recorder {
            Recorder::OnDisk(run) => Ok(Some(*run)),
            Recorder::InReserve(reserve) if is_needed => {
                let workspace = match &mut self.workspace {
                    Some(workspace) => workspace,
                    none => none.insert(Workspace::fresh("check")?),
                };
                let (folder, _) = workspace.task(&task_name(check, self.checks))?;
                workspace.begin()?;
                reserve.move_to(folder, setup).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// The folder of one of so many `checks`, within their workspace.
fn task_name(check: usize, checks: usize) -> String {
    if checks == 1 { String::new() } else { (check + 1).to_string() }
}

/// Gives each exhibit the command that shows it.
pub(super) fn add_replays(finding: &mut Finding, folder: &Path) {
    for exhibit in &mut finding.exhibits {
        exhibit.replay = publish::commands::replay_command(folder, exhibit.id);
    }
}

/// Gives each exhibit its address in the viewer of the check's own page.
pub(super) fn add_pages(finding: &mut Finding, folder: &Path) {
    if invocation::is_temporary(folder) {
        return;
    }
    let page = publishable(&folder.join("report.html").display().to_string());
    for exhibit in &mut finding.exhibits {
        exhibit.page = Some(format!("{page}#game={}&move=end", exhibit.id));
    }
}
