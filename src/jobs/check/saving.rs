//! Where a request's games and charts go.

use std::path::{Path, PathBuf};

use super::Finding;
use super::recorder::{self, Recorder, RunFolder};
use super::trial::Trial;
use crate::base::error::{Result, bail};
use crate::base::names::command_line;
use crate::jobs::{Reuse, Setup, publish};
use crate::report::chart_files;
use crate::report::charts::Style;
use crate::store::report_files::CHART_FOLDER;
use crate::store::{Folder, Manifest};

/// Where games are saved. With several checks, each has a numbered folder there.
#[derive(Clone, Debug, Default)]
pub enum Saving {
    #[default]
    Nowhere,
    /// In a new folder under `reports/`, and only those of checks that have a game to show.
    IfNeeded,
    In(PathBuf, Reuse),
}

/// The folders of a request's checks.
pub(super) struct CheckFolders {
    saving: Saving,
    checks: usize,
    fresh: Option<PathBuf>,
}

impl CheckFolders {
    /// Refuses, before any game is played, a folder that can't be used.
    pub fn new(saving: &Saving, trials: &[Trial]) -> Result<Self> {
        if let Saving::In(root, reuse) = saving {
            for (check, trial) in trials.iter().enumerate() {
                let path = folder_of(root, check, trials.len());
                if Manifest::exists(&path) && matches!(reuse, Reuse::Refuse) {
                    bail!(
                        "{}: it already holds a run; add --resume to go on with it or --overwrite to replace it, or use another folder",
                        path.display()
                    );
                }
                let (folder, earlier) = reuse.lock(&path)?;
                if let (Reuse::Resume(_), Some(earlier)) = (reuse, earlier) {
                    recorder::resumable(&folder, earlier, &trial.setup)?;
                }
                folder.release();
            }
        }
        Ok(Self { saving: saving.clone(), checks: trials.len(), fresh: None })
    }

    /// Where a check's games go while it is played.
    pub fn recorder(&self, check: usize, trial: &Trial) -> Result<Recorder> {
        let (root, reuse) = match &self.saving {
            Saving::Nowhere => return Ok(Recorder::Nowhere),
            Saving::IfNeeded => return Ok(Recorder::InMemory(Vec::new())),
            Saving::In(root, reuse) => (root, reuse),
        };
        let (folder, earlier) = reuse.lock(&folder_of(root, check, self.checks))?;
        let mut kept = None;
        if let Some(earlier) = earlier {
            if matches!(reuse, Reuse::Resume(_)) && trial.is_resumable {
                kept = recorder::resumable(&folder, earlier.clone(), &trial.setup)?;
            }
            if kept.is_none() {
                folder.clear(&earlier)?;
            }
        }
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
                let path = folder_of(&self.fresh_root()?, check, self.checks);
                let mut run = RunFolder::open(Folder::lock(&path)?, setup, None)?;
                games.iter().try_for_each(|game| run.add(game))?;
                Ok(Some(run))
            }
            _ => Ok(None),
        }
    }

    fn fresh_root(&mut self) -> Result<PathBuf> {
        if let Some(root) = &self.fresh {
            return Ok(root.clone());
        }
        let folder = Folder::fresh(Path::new("reports"), "check")?;
        let root = self.fresh.insert(folder.path().into()).clone();
        folder.release();
        Ok(root)
    }
}

/// The folder of one of so many `checks`.
pub(super) fn folder_of(root: &Path, check: usize, checks: usize) -> PathBuf {
    if checks == 1 { root.into() } else { root.join((check + 1).to_string()) }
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
    let charts = folder.join(CHART_FOLDER);
    let style = Style::default();
    let [svg, png] = ["llr.svg", "llr.png"].map(|name| charts.join(name));
    if finding.path.is_empty() || !style.draws() {
        // An earlier check's chart would pass for this one's.
        let _ = [svg, png].map(std::fs::remove_file);
        return Ok(());
    }
    chart_files::add(&charts, &super::chart::llr(finding), &style)?;
    finding.evidence.push(format!("The test's path is drawn in {}", svg.display()));
    Ok(())
}
