//! Saving a check's games as a run folder, so that `replay` and `report` work on them.

use std::path::{Path, PathBuf};

use super::Finding;
use crate::base::error::{Result, bail};
use crate::base::names::command_line;
use crate::play::Played;
use crate::play::registry::Registry;
use crate::store::{Folder, LOGS, Manifest, Origin, Writer};
use crate::tournament::{Reuse, Setup, publish};

/// Where games are saved. With several checks, each has a numbered folder there.
#[derive(Clone, Debug, Default)]
pub enum Archive {
    #[default]
    Nowhere,
    /// In a new folder under `reports/`, and only those of checks that have a game to show.
    IfNeeded,
    In(PathBuf, Reuse),
}

/// An archive in use.
pub(super) struct Shelves {
    archive: Archive,
    checks: usize,
    fresh: Option<PathBuf>,
}

impl Shelves {
    /// Refuses, before any game is played, a folder that can't be used.
    pub fn new(archive: &Archive, checks: usize) -> Result<Self> {
        let shelves = Self { archive: archive.clone(), checks, fresh: None };
        if let Archive::In(root, reuse) = archive {
            for check in 0..checks {
                let path = shelves.path(root, check);
                if Manifest::exists(&path) && matches!(reuse, Reuse::Refuse) {
                    let fix = "add --overwrite to replace it, or use another folder";
                    bail!("{}: it already holds a run; {fix}", path.display());
                }
                reuse.lock(&path)?.0.release();
            }
        }
        Ok(shelves)
    }

    fn path(&self, root: &Path, check: usize) -> PathBuf {
        if self.checks == 1 { root.into() } else { root.join((check + 1).to_string()) }
    }

    /// An empty folder for a check, if its games are to be saved.
    pub fn folder(&mut self, check: usize, has_exhibits: bool) -> Result<Option<Folder>> {
        let (root, reuse) = match (&self.archive, &self.fresh) {
            (Archive::In(root, reuse), _) => (root.clone(), reuse.clone()),
            (Archive::IfNeeded, Some(root)) if has_exhibits => (root.clone(), Reuse::Refuse),
            (Archive::IfNeeded, None) if has_exhibits => {
                let folder = Folder::fresh(Path::new("reports"), "check")?;
                let root = self.fresh.insert(folder.path().into()).clone();
                folder.release();
                (root, Reuse::Refuse)
            }
            _ => return Ok(None),
        };
        let (folder, earlier) = reuse.lock(&self.path(&root, check))?;
        earlier.iter().try_for_each(|earlier| folder.clear(earlier))?;
        Ok(Some(folder))
    }
}

/// Writes a run of just the deals that were played, with its reports.
pub(super) fn save(
    registry: &Registry,
    setup: &Setup,
    games: &mut [Played],
    folder: &Folder,
) -> Result<()> {
    let mut manifest = setup.manifest.clone();
    let deals = games.len() as u64 / setup.schedule.games_per_deal();
    manifest.config.games = deals.max(1) * manifest.seats as u64;
    setup.arena.log_to(&folder.path().join(LOGS));
    let origin = Origin { runs: &[], redo: &[] };
    let (mut writer, _) = Writer::open(folder, manifest, &setup.arena.metrics(), origin)?;
    writer.write(games)?;
    publish::conclude(registry, writer).map(drop)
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
#[cfg(feature = "charts")]
pub(super) fn add_chart(finding: &mut Finding, folder: &Path) -> Result<()> {
    let charts = folder.join(crate::report::chart_files::FOLDER);
    let [svg, png] = ["llr.svg", "llr.png"].map(|name| charts.join(name));
    if finding.path.is_empty() {
        // An earlier check's chart would pass for this one's.
        let _ = [svg, png].map(std::fs::remove_file);
        return Ok(());
    }
    let chart = super::chart::draw(finding, "llr");
    crate::base::files::create_folder(&charts)?;
    crate::base::files::replace(&svg, chart.svg)?;
    crate::base::files::replace(&png, chart.png)?;
    finding.evidence.push(format!("The test's path is drawn in {}", svg.display()));
    Ok(())
}

#[cfg(not(feature = "charts"))]
pub(super) fn add_chart(_: &mut Finding, _: &Path) -> Result<()> {
    Ok(())
}
