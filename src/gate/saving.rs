//! Saving a check's games as a run folder, so that `replay` and `report` work on them.

use std::path::{Path, PathBuf};

use super::Finding;
use super::judges::Shortlist;
use crate::base::error::{Result, bail};
use crate::base::names::command_line;
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::registry::Registry;
use crate::report::chart_files;
use crate::report::charts::Style;
use crate::store::report_files::CHART_FOLDER;
use crate::store::{Folder, LOGS, Manifest, Origin, Writer};
use crate::tournament::{Reuse, Setup, publish};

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
    pub fn new(saving: &Saving, checks: usize) -> Result<Self> {
        let folders = Self { saving: saving.clone(), checks, fresh: None };
        if let Saving::In(root, reuse) = saving {
            for check in 0..checks {
                let path = folders.path(root, check);
                if Manifest::exists(&path) && matches!(reuse, Reuse::Refuse) {
                    let fix = "add --overwrite to replace it, or use another folder";
                    bail!("{}: it already holds a run; {fix}", path.display());
                }
                reuse.lock(&path)?.0.release();
            }
        }
        Ok(folders)
    }

    fn path(&self, root: &Path, check: usize) -> PathBuf {
        if self.checks == 1 { root.into() } else { root.join((check + 1).to_string()) }
    }

    /// An empty folder for a check, if its games are to be saved.
    pub fn folder(&mut self, check: usize, has_exhibits: bool) -> Result<Option<Folder>> {
        let (root, reuse) = match (&self.saving, &self.fresh) {
            (Saving::In(root, reuse), _) => (root.clone(), reuse.clone()),
            (Saving::IfNeeded, Some(root)) if has_exhibits => (root.clone(), Reuse::Refuse),
            (Saving::IfNeeded, None) if has_exhibits => {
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

/// A check's games, until it is known whether they are to be saved.
pub(super) struct KeptGames {
    pub games: Vec<Played>,
    recorded_deals: u32,
    /// The places in `games` of those whose moves are kept only while they are on the shortlist.
    provisional: Vec<usize>,
}

impl KeptGames {
    pub fn new(recorded_deals: u32) -> Self {
        Self { games: Vec::new(), recorded_deals, provisional: Vec::new() }
    }

    /// Keeps a deal's games, and the moves of the first deals and of those to be shown.
    pub fn add(&mut self, deal: Vec<Played>, shortlist: &Shortlist) {
        let has_forfeit = deal.iter().any(|game| game.result.is_forfeit());
        for game in deal {
            if game.result.deal >= Some(self.recorded_deals) && !has_forfeit {
                self.provisional.push(self.games.len());
            }
            self.games.push(game);
        }
        self.provisional.retain(|&place| {
            let game = &mut self.games[place];
            let is_listed = shortlist.has(game.result.deal);
            if let Some(details) = game.details.as_mut().filter(|_| !is_listed) {
                details.record = None;
            }
            is_listed
        });
    }
}

/// Writes a run of just the deals that were played, with its reports.
pub(super) fn save(
    registry: &Registry,
    setup: &Setup,
    games: &[Played],
    folder: &Folder,
) -> Result<()> {
    let mut manifest = setup.manifest.clone();
    let deals = games.len() as u64 / setup.schedule.games_per_deal();
    manifest.config.games = deals.max(1) * manifest.seats as u64;
    setup.arena.log_to(&folder.path().join(LOGS));
    let (mut writer, _) =
        Writer::open(folder, manifest, &setup.arena.metrics(), Origin::default())?;
    games.iter().try_for_each(|game| writer.take(game))?;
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
