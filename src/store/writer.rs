//! The sink that writes a run's games as they finish.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::layout::metric_heading;
#[cfg(feature = "chess")]
use super::pgn::GrowingPgn;
use super::results::ResultsWriter;
use super::sidecar::SidecarWriter;
use super::tally::{add_columns, in_columns};
use super::{Folder, Manifest, Sidecar, StoredRun, Tally, folder, own_files, timings, workers};
use crate::base::error::Result;
use crate::base::notice::GameNotice;
use crate::model::schedule::GameSet;
use crate::model::{Effort, GameResult};
use crate::play::Played;
use crate::play::driver::Sink;
use crate::play::referee::outputs;

const TIMINGS_EVERY: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(100);
const SYNC_EVERY: Duration = Duration::from_secs(10);

pub struct Writer {
    folder: Folder,
    run: StoredRun,
    /// Before `results`, so that they are also written first when the writer is dropped.
    sidecars: Vec<SidecarWriter>,
    results: ResultsWriter,
    #[cfg(feature = "chess")]
    pgn: Option<GrowingPgn>,
    tally: Tally,
    /// Since when the tally's effort has been ahead of its file.
    unsaved: Option<Instant>,
    synced: Instant,
    /// When the results were last seen to be in place.
    looked: Instant,
    /// Whether [`close`](Self::close) looks for an odd worker. A check does that as it plays.
    pub compares_workers: bool,
}

/// The stored runs whose games a folder starts with.
#[derive(Default)]
pub struct InitialGames<'a> {
    pub runs: &'a [StoredRun],
    /// The agents whose games are dropped, to be played again.
    pub redo: &'a [usize],
}

impl Writer {
    /// Makes `folder` hold the run of `manifest`, with the games of `origin`, and returns their ids.
    ///
    /// The games are written first. They are known by identity, so they fit the old `run.json` as
    /// well as the new one, and a crash between the two loses nothing.
    pub fn open(
        folder: &Folder,
        mut manifest: Manifest,
        metrics: &[String],
        origin: InitialGames,
    ) -> Result<(Self, GameSet)> {
        for &agent in origin.redo {
            let outputs = outputs::folder_of(&manifest.config.agents[agent].name);
            folder.remove(|name| name.starts_with(&outputs))?;
        }
        let path = folder.path();
        manifest.keeps_scores &= origin.runs.iter().all(|run| run.manifest.keeps_scores);
        manifest.has_workers |= origin.runs.iter().any(|run| run.manifest.has_workers);
        origin.runs.iter().for_each(|run| manifest.add_warnings(&run.manifest.warnings));
        if !origin.redo.is_empty() {
            // The games that are left are compared again at the end.
            manifest.warnings.remove(GameNotice::ODD_WORKER);
        }
        folder.claim(own_files::of_run(&manifest))?;
        if !Manifest::exists(path) {
            manifest.write(path)?;
        }
        if let Some(league) = &manifest.league {
            league.save(path, &manifest.roster()?, manifest.seats)?;
        }
        let mut run = StoredRun::with(path, manifest)?;
        run.roster.metrics.clear();
        add_columns(&mut run.roster.metrics, metrics)?;
        widen(&mut run.roster.metrics, &run.manifest.config.features)?;
        for source in origin.runs {
            widen(&mut run.roster.metrics, &source.roster.metrics)?;
            run.layout.has_scores |= run.layout.keeps_scores && source.layout.has_scores;
        }
        let sidecars =
            Sidecar::of(&run.manifest).map(|sidecar| SidecarWriter::replacing(sidecar, &run));
        let mut writer = Self {
            folder: folder.clone(),
            sidecars: sidecars.collect::<Result<_>>()?,
            results: ResultsWriter::replacing(path, run.layout, &run.roster)?,
            tally: Tally::new(&run.manifest, &run.roster.metrics)?,
            #[cfg(feature = "chess")]
            pgn: None,
            unsaved: None,
            synced: Instant::now(),
            looked: Instant::now(),
            compares_workers: true,
            run,
        };
        let is_wider = writer.run.roster.metrics.len() > metrics.len();
        writer.tally.usual_metrics = is_wider.then(|| metrics.to_vec());
        let done = writer.copy(&origin)?;
        writer.results.file.commit()?;
        writer.sidecars.iter_mut().try_for_each(|sidecar| sidecar.file.commit())?;
        writer.save_timings()?;
        writer.run.manifest.write(path)?;
        #[cfg(feature = "chess")]
        {
            writer.pgn = GrowingPgn::open(&writer.run)?;
        }
        Ok((writer, done))
    }

    /// Takes over the games of earlier runs, and returns their ids.
    fn copy(&mut self, origin: &InitialGames) -> Result<GameSet> {
        let sources =
            origin.runs.iter().map(|run| StoredRun { path: run.path.clone(), ..self.run.clone() });
        let sources: Vec<_> = sources.collect();
        let mut done = GameSet::default();
        for source in &sources {
            source.lines(|result, line| {
                let is_redone = result.agents().any(|agent| origin.redo.contains(&agent.into()));
                // Two shards' results for one game could conflict.
                if source.is_own(result) && !is_redone && done.insert(result.id) {
                    let result = with_features(result, &self.run);
                    self.results.copy(&result, line)?;
                    self.tally.add(&result);
                }
                Ok(())
            })?;
            workers::add(&source.path, &mut self.tally.workers)?;
            timings::add(&source.path, &source.roster, &mut self.tally.effort)?;
        }
        for &agent in origin.redo {
            self.tally.effort[agent] = Effort::default();
        }
        for writer in &mut self.sidecars {
            let mut copied = GameSet::default();
            for source in &sources {
                source.texts(writer.sidecar, |id, text| {
                    if done.contains(id) && copied.insert(id) {
                        writer.append(&source.schedule.fixture(id).result(), text)?;
                    }
                    Ok(ControlFlow::Continue(()))
                })?;
            }
        }
        Ok(done)
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn manifest(&self) -> &Manifest {
        &self.run.manifest
    }

    /// The games that have been flushed.
    pub fn run(&self) -> &StoredRun {
        &self.run
    }

    /// The games so far.
    pub fn games(&self) -> u64 {
        self.tally.games
    }

    /// Frees the tallied results so far, for a caller that won't rank them.
    pub fn forget_results(&mut self) {
        self.tally.results = Default::default();
    }

    /// Fails if the folder has been replaced. Call it before each write by path, since another run
    /// may have begun there.
    pub fn check_in_place(&self) -> Result<()> {
        if self.results.file.is_in_place() { Ok(()) } else { Err(folder::lost(&self.run.path)) }
    }

    /// Writes the results again, now that they have more columns.
    fn rewrite_results(&mut self) -> Result<()> {
        self.flush()?;
        self.check_in_place()?;
        let run = &self.run;
        self.results = ResultsWriter::replacing(&run.path, run.layout, &run.roster)?;
        run.lines(|result, line| self.results.copy(result, line))?;
        self.results.file.commit()
    }

    fn save_timings(&self) -> Result<()> {
        self.check_in_place()?;
        match self.tally.workers.is_empty() {
            true if !self.folder.own_files().contains(workers::FILE) => {}
            true => self.folder.remove(|name| name == workers::FILE)?,
            false => {
                self.folder.write(workers::FILE, |out| workers::write(&self.tally.workers, out))?
            }
        }
        timings::write(&self.run.path, &self.run.roster, &self.tally.effort)
    }

    /// Sorts the files and marks whether the run is complete. `summarise` gets the games first, so
    /// that they are out of memory before the sort needs its index.
    pub fn close<T>(
        mut self,
        summarise: impl FnOnce(&StoredRun, Tally) -> Result<T>,
    ) -> Result<(StoredRun, T)> {
        self.flush()?;
        self.save_timings()?;
        #[cfg(feature = "chess")]
        let pgn = self.pgn.take();
        let Self { mut run, sidecars, results, mut tally, compares_workers, .. } = self;
        // As rounded in the file, so that a later report is the same.
        tally.effort = run.effort()?;
        tally.counts = run.counts()?;
        if compares_workers {
            run.compare_workers()?;
        }
        tally.warnings.extend(run.manifest.warnings.clone());
        run.manifest.complete = tally.games == run.schedule.games_in(run.manifest.shard);
        let summary = summarise(&run, tally);
        if !results.file.is_in_place() {
            return Err(folder::lost(&run.path));
        }
        results.close()?;
        sidecars.into_iter().try_for_each(|sidecar| sidecar.close(&run))?;
        run.manifest.write(&run.path)?;
        #[cfg(feature = "chess")]
        pgn.map_or(Ok(()), |pgn| pgn.close(&run))?;
        Ok((run, summary?))
    }
}

impl Sink for Writer {
    fn take(&mut self, game: &Played) -> Result<()> {
        if game.failure().is_some() {
            return Ok(());
        }
        if game.details.is_some() {
            self.sidecars.iter_mut().try_for_each(|sidecar| sidecar.take(game))?;
        }
        if self.run.layout.lacks_columns_for(&game.result) {
            self.run.layout.has_scores = true;
            self.rewrite_results()?;
        }
        if let Some(names) = game.metric_names()
            && widen(&mut self.run.roster.metrics, names)?
        {
            self.rewrite_results()?;
        }
        match game.metric_names().or(self.tally.usual_metrics.as_deref()) {
            None => self.results.append(&game.result)?,
            Some(names) => {
                self.results.append(&in_columns(&game.result, names, &self.run.roster.metrics))?;
            }
        }
        #[cfg(feature = "chess")]
        self.pgn.iter_mut().try_for_each(|pgn| pgn.append(&self.run, game))?;
        self.unsaved.get_or_insert_with(Instant::now);
        self.tally.take(game)?;
        if self.tally.warnings.len() > self.run.manifest.warnings.len() {
            self.check_in_place()?;
            self.run.manifest.add_warnings(&self.tally.warnings);
            self.run.manifest.write(&self.run.path)?;
        }
        Ok(())
    }

    /// Once this returns, the games so far survive the end of the process.
    fn flush(&mut self) -> Result<()> {
        // A game's result comes last: it is what makes the game count as played.
        self.sidecars.iter_mut().try_for_each(|sidecar| sidecar.file.flush())?;
        self.results.file.flush()?;
        if self.unsaved.take_if(|since| since.elapsed() > TIMINGS_EVERY).is_some() {
            self.save_timings()?;
        }
        if self.looked.elapsed() > LOOK_EVERY {
            self.check_in_place()?;
            self.looked = Instant::now();
        }
        if self.synced.elapsed() > SYNC_EVERY {
            self.sidecars.iter().try_for_each(|sidecar| sidecar.file.sync())?;
            self.results.file.sync()?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}

/// A stored game with its deal's features, which may have been named since it was played.
fn with_features<'a>(game: &'a GameResult, run: &StoredRun) -> Cow<'a, GameResult> {
    let mut game = Cow::Borrowed(game);
    for (name, value) in run.manifest.config.features_of(game.deal.unwrap_or(0)) {
        let column = run.roster.metrics.iter().position(|column| *column == metric_heading(name));
        if let Some(metric) = column.and_then(|column| game.to_mut().metrics.get_mut(column)) {
            *metric = value;
        }
    }
    game
}

/// Adds the columns that these metrics lack, and says whether there were any. The columns are then
/// sorted, so that their order doesn't depend on which game finished first.
fn widen(columns: &mut Vec<String>, metrics: &[String]) -> Result<bool> {
    let before = columns.len();
    add_columns(columns, metrics)?;
    let is_wider = columns.len() > before;
    if is_wider {
        columns.sort();
    }
    Ok(is_wider)
}
