//! Keeping a check's games as a run folder, so that `replay`, `report` and `--resume` work on them.

use tempfile::TempDir;

use super::Finding;
use super::chart::chart_style;
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::base::notice::Notice;
use crate::jobs::{Setup, publish};
use crate::model::schedule::GameSet;
use crate::model::{GameResult, GamesById};
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::registry::Registry;
use crate::report::ReportOptions;
use crate::store::{
    Folder, GameWorkers, InitialGames, Manifest, StoredRun, Writer, cant_resume, check_continues,
};

/// More games than this wait in a temporary folder, and not in memory.
const GAMES_IN_MEMORY: usize = 10_000;
/// The same for the bytes of their moves' notes.
const NOTES_IN_MEMORY: usize = 32 * crate::base::limits::MEGABYTE;

pub(super) enum Recorder {
    Nowhere,
    InReserve(Box<PendingGames>),
    OnDisk(Box<RunFolder>),
}

impl Recorder {
    pub fn in_reserve() -> Self {
        Self::InReserve(Box::default())
    }

    pub fn add(&mut self, game: Played, setup: &Setup) -> Result<()> {
        match self {
            Self::Nowhere => Ok(()),
            Self::InReserve(reserve) => reserve.add(game, setup),
            Self::OnDisk(run) => run.add(&game),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        match self {
            Self::Nowhere => Ok(()),
            Self::InReserve(reserve) => {
                reserve.spill.iter_mut().try_for_each(|(run, _)| run.flush())
            }
            Self::OnDisk(run) => run.flush(),
        }
    }

    /// The notices of the check that is being resumed, which can't be recovered from its results.
    pub fn earlier_notices(&self) -> Vec<Notice> {
        let Self::OnDisk(run) = self else { return Vec::new() };
        Notice::stored(&run.writer.manifest().warnings)
    }

    /// Who played the games of an earlier check. None if no game, earlier or to come, has a worker.
    pub fn earlier_workers(&self, setup: &Setup) -> Result<Option<GameWorkers>> {
        match self {
            Self::OnDisk(run) if run.writer.manifest().has_workers => {
                run.writer.run().game_workers().map(Some)
            }
            _ => Ok(setup.manifest.has_workers.then(GameWorkers::default)),
        }
    }

    /// The games that an earlier check has played.
    pub fn take_earlier_games(&mut self) -> GamesById {
        match self {
            Self::OnDisk(run) => std::mem::take(&mut run.earlier_games),
            _ => GamesById::default(),
        }
    }
}

/// Games that are held back until it is known whether the check will save them.
#[derive(Default)]
pub(super) struct PendingGames {
    games: Vec<Played>,
    note_bytes: usize,
    spill: Option<(RunFolder, TempDir)>,
}

impl PendingGames {
    fn add(&mut self, game: Played, setup: &Setup) -> Result<()> {
        self.note_bytes +=
            game.moves().iter().map(|note| size_of_val(note) + note.note.len()).sum::<usize>();
        self.games.push(game);
        if self.spill.is_none()
            && (self.games.len() > GAMES_IN_MEMORY || self.note_bytes > NOTES_IN_MEMORY)
        {
            let scratch = files::temporary_folder()?;
            self.spill =
                Some((RunFolder::open(Folder::lock(scratch.path())?, setup, &[])?, scratch));
        }
        match &mut self.spill {
            Some((run, _)) => self.games.drain(..).try_for_each(|game| run.add(&game)),
            None => Ok(()),
        }
    }

    pub fn move_to(self, folder: Folder, setup: &Setup) -> Result<RunFolder> {
        let Some((spilled, _scratch)) = self.spill else {
            let mut run = RunFolder::open(folder, setup, &[])?;
            self.games.iter().try_for_each(|game| run.add(game))?;
            return Ok(run);
        };
        let (stored, ()) = spilled.writer.close(|_, _| Ok(()))?;
        Ok(RunFolder { deals: spilled.deals, ..RunFolder::open(folder, setup, &[stored])? })
    }
}

/// A folder that games are written to as they come.
pub(super) struct RunFolder {
    folder: Folder,
    writer: Writer,
    earlier_games: GamesById,
    done: GameSet,
    deals: u64,
}

impl RunFolder {
    /// A folder that starts with the games of these `runs`.
    fn open(folder: Folder, setup: &Setup, runs: &[StoredRun]) -> Result<Self> {
        let (writer, done) = open_writer(&folder, setup.manifest.clone(), setup, runs)?;
        Ok(Self { folder, writer, earlier_games: GamesById::default(), done, deals: 0 })
    }

    /// The folder of a check that is about to be played. `earlier` is its run, if that is to be continued.
    pub fn begin(folder: Folder, setup: &Setup, earlier: Option<StoredRun>) -> Result<Self> {
        let mut run = Self::open(folder, setup, earlier.as_slice())?;
        run.writer.run().rows(|game| {
            run.deals = run.deals.max(deals_up_to(game));
            run.earlier_games.insert(game.id, game.clone());
        })?;
        setup.arena.log_to(&run.folder.logs(setup.config())?);
        Ok(run)
    }

    pub fn add(&mut self, game: &Played) -> Result<()> {
        self.deals = self.deals.max(deals_up_to(&game.result));
        if self.done.contains(game.result.id) { Ok(()) } else { self.writer.take(game) }
    }

    /// Leaves no game in memory. The reports read them from the folder.
    fn flush(&mut self) -> Result<()> {
        self.writer.forget_results();
        self.writer.flush()
    }

    /// Completes the folder as a run of the deals that were played, and writes its reports. They
    /// open with the `finding`, and the viewer with its games.
    pub fn close(
        self,
        registry: &Registry,
        setup: &Setup,
        finding: Option<&Finding>,
    ) -> Result<Folder> {
        let (played, ()) = self.writer.close(|_, _| Ok(()))?;
        let mut manifest = setup.manifest.clone();
        manifest.config = manifest.config.with_games(setup.schedule.games_for(self.deals.max(1)));
        let (writer, _) = open_writer(&self.folder, manifest, setup, &[played])?;
        let exhibits = finding.iter().flat_map(|finding| &finding.exhibits);
        publish::conclude_as(
            registry,
            writer,
            ReportOptions {
                exhibits: exhibits.map(|exhibit| exhibit.id).collect(),
                verdict: finding.map(Finding::headline),
                style: chart_style(&self.folder),
                ..ReportOptions::default()
            },
        )?;
        Ok(self.folder)
    }
}

fn open_writer(
    folder: &Folder,
    mut manifest: Manifest,
    setup: &Setup,
    runs: &[StoredRun],
) -> Result<(Writer, GameSet)> {
    manifest.is_check = true;
    let origin = InitialGames { runs, redo: &[] };
    let (mut writer, done) = Writer::open(folder, manifest, &setup.arena.metrics(), origin)?;
    writer.compares_workers = false;
    Ok((writer, done))
}

fn deals_up_to(game: &GameResult) -> u64 {
    game.deal.map_or(0, |deal| u64::from(deal) + 1)
}

/// The run in a folder, if it has games for `setup` to go on from.
pub(super) fn resumable(run: StoredRun, setup: &Setup) -> Result<Option<StoredRun>> {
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
