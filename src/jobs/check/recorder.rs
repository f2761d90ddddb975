//! Keeping a check's games as a run folder, so that `replay`, `report` and `--resume` work on them.

use std::collections::BTreeMap;

use crate::base::error::{Result, bail};
use crate::jobs::{Setup, publish};
use crate::model::GameResult;
use crate::model::schedule::GameSet;
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::registry::Registry;
use crate::store::{Folder, Origin, Stored, Writer, cant_resume, check_continues};

pub(super) enum Recorder {
    Nowhere,
    /// Until it is known whether they are worth saving.
    InMemory(Vec<Played>),
    OnDisk(Box<RunFolder>),
}

impl Recorder {
    pub fn add(&mut self, game: Played) -> Result<()> {
        match self {
            Self::Nowhere => {}
            Self::InMemory(games) => games.push(game),
            Self::OnDisk(run) => run.add(&game)?,
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Self::OnDisk(run) = self { run.writer.flush() } else { Ok(()) }
    }

    /// The games that an earlier check has played, by id.
    pub fn take_earlier_games(&mut self) -> BTreeMap<u64, GameResult> {
        match self {
            Self::OnDisk(run) => std::mem::take(&mut run.earlier_games),
            _ => BTreeMap::new(),
        }
    }
}

/// A folder that games are written to as they come.
pub(super) struct RunFolder {
    folder: Folder,
    writer: Writer,
    earlier_games: BTreeMap<u64, GameResult>,
    done: GameSet,
    deals: u64,
}

impl RunFolder {
    /// `earlier` is the folder's run, if it is to be continued.
    pub fn open(folder: Folder, setup: &Setup, earlier: Option<Stored>) -> Result<Self> {
        let origin = Origin { runs: earlier.as_slice(), redo: &[] };
        let (writer, done) =
            Writer::open(&folder, setup.manifest.clone(), &setup.arena.metrics(), origin)?;
        let mut earlier_games = BTreeMap::new();
        Stored::open(folder.path())?
            .rows(|game| drop(earlier_games.insert(game.id, game.clone())))?;
        let deals = earlier_games.values().map(deals_up_to).max().unwrap_or(0);
        setup.arena.log_to(&folder.logs(setup.config())?);
        Ok(Self { folder, writer, earlier_games, done, deals })
    }

    pub fn add(&mut self, game: &Played) -> Result<()> {
        self.deals = self.deals.max(deals_up_to(&game.result));
        if self.done.contains(game.result.id) { Ok(()) } else { self.writer.take(game) }
    }

    /// Makes it a whole run of just the deals that were played, with its reports.
    pub fn close(self, registry: &Registry, setup: &Setup) -> Result<Folder> {
        let (played, ()) = self.writer.close(|_, _| Ok(()))?;
        let mut manifest = setup.manifest.clone();
        manifest.config.games = setup.schedule.games_for(self.deals.max(1));
        let origin = Origin { runs: &[played], redo: &[] };
        let (writer, _) = Writer::open(&self.folder, manifest, &setup.arena.metrics(), origin)?;
        publish::conclude(registry, writer)?;
        Ok(self.folder)
    }
}

fn deals_up_to(game: &GameResult) -> u64 {
    game.deal.map_or(0, |deal| u64::from(deal) + 1)
}

/// The run in a folder, if it has games for `setup` to go on from.
pub(super) fn resumable(run: Stored, setup: &Setup) -> Result<Option<Stored>> {
    if run.games()? == 0 {
        return Ok(None);
    }
    if run.schedule.deals() > setup.schedule.deals() {
        bail!(
            "{}: can't resume with a smaller budget than it had; raise --max-games to {} or more",
            run.path.display(),
            run.schedule.games()
        );
    }
    check_continues(&run.manifest, &setup.manifest, &[])
        .map_err(|cause| cant_resume(&run.path, &cause))?;
    Ok(Some(run))
}
