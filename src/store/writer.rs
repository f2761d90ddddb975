//! Writing a run's games as they finish.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::ledger::{Ledger, cell, number};
use super::rows::{self, Format, metric_heading};
use super::{Folder, Manifest, Sidecar, Stored, Tally, sidecar, timings};
use crate::base::error::{Result, bail};
use crate::base::limits::METRICS_IN_A_FILE;
use crate::model::schedule::GameSet;
use crate::model::{Effort, GameResult};
use crate::play::Played;

const TIMINGS_EVERY: Duration = Duration::from_secs(1);
const SYNC_EVERY: Duration = Duration::from_secs(10);

pub struct Writer {
    run: Stored,
    format: Format,
    /// None only while the file is being replaced, which Windows refuses for an open one.
    results: Option<Ledger>,
    sidecars: Vec<Ledger>,
    tally: Tally,
    effort: Vec<Effort>,
    /// Since when `effort` has been ahead of its file.
    unsaved: Option<Instant>,
    synced: Instant,
}

/// What a folder's games are rebuilt from.
pub struct Origin<'a> {
    pub runs: &'a [Stored],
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
        manifest: Manifest,
        metrics: &[String],
        origin: Origin,
    ) -> Result<(Self, GameSet)> {
        let path = folder.path();
        if !Manifest::exists(path) {
            manifest.write(path)?;
        }
        let mut run = Stored::with(path, manifest)?;
        run.roster.metrics = metrics.iter().map(|metric| metric_heading(metric)).collect();
        let stored_metrics: Vec<_> =
            origin.runs.iter().flat_map(|source| source.roster.metrics.clone()).collect();
        widen(&mut run.roster.metrics, &stored_metrics)?;
        let sources: Vec<_> = origin
            .runs
            .iter()
            .map(|source| Stored { path: source.path.clone(), ..run.clone() })
            .collect();
        let (format, seats) = (Format::new(&run.roster), run.manifest.seats);
        let (results, tally, done) = rewrite_results(&run, &sources, origin.redo)?;

        let rewrite = |sidecar: Sidecar| {
            let (mut copied, mut line) = (GameSet::default(), Vec::new());
            Ledger::rewrite(path.join(sidecar.file()), &sidecar.headings(seats), |sink| {
                sources.iter().try_for_each(|source| {
                    source.texts(sidecar, |id, text| {
                        if done.contains(id) && copied.insert(id) {
                            line.clear();
                            write_text(
                                &format,
                                &run.schedule.fixture(id).result(),
                                text,
                                &mut line,
                            );
                            sink(id, &line);
                        }
                        ControlFlow::Continue(())
                    })
                })
            })
        };
        let sidecars = Sidecar::ALL.into_iter().map(rewrite).collect::<Result<_>>()?;
        let mut effort = vec![Effort::default(); run.roster.agents().len()];
        sources
            .iter()
            .try_for_each(|source| timings::add(&source.path, &run.roster, &mut effort))?;
        origin.redo.iter().for_each(|&agent| effort[agent] = Effort::default());
        timings::write(path, &run.roster, &effort)?;
        run.manifest.write(path)?;
        let (unsaved, synced, results) = (None, Instant::now(), Some(results));
        Ok((Self { run, format, results, sidecars, tally, effort, unsaved, synced }, done))
    }

    /// The games so far.
    pub fn games(&self) -> u64 {
        self.tally.games
    }

    /// Saves finished games. Once this returns, they survive the end of the process.
    pub fn write(&mut self, games: &mut [Played]) -> Result<()> {
        self.align_metrics(games)?;
        let Some(results) = &mut self.results else { return Ok(()) };
        for played in games.iter().filter(|played| played.failure().is_none()) {
            let row = &played.row;
            for (ledger, text) in self.sidecars.iter_mut().zip([played.record(), played.note()]) {
                if let Some(text) = text {
                    write_text(&self.format, row, text, ledger.line(row.id));
                }
            }
            self.format.line(row, results.line(row.id));
            self.tally.add(row, &self.run);
            played.add_effort_to(&mut self.effort);
        }
        // A game's result comes last: it is what makes the game count as played.
        self.sidecars.iter_mut().chain([&mut *results]).try_for_each(Ledger::flush)?;
        self.unsaved = self.unsaved.or_else(|| games.first().map(|_| Instant::now()));
        if self.unsaved.take_if(|since| since.elapsed() > TIMINGS_EVERY).is_some() {
            timings::write(&self.run.path, &self.run.roster, &self.effort)?;
        }
        if self.synced.elapsed() > SYNC_EVERY {
            self.sidecars.iter().chain([&*results]).try_for_each(Ledger::sync)?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    /// Puts a referee's metrics in the order of the columns, and adds a column for each new one.
    fn align_metrics(&mut self, games: &mut [Played]) -> Result<()> {
        let headings =
            |names: &[String]| names.iter().map(|name| metric_heading(name)).collect::<Vec<_>>();
        let reported: Vec<_> =
            games.iter().filter_map(Played::metric_names).flat_map(headings).collect();
        if widen(&mut self.run.roster.metrics, &reported)? {
            self.results = None;
            let (results, tally, _) =
                rewrite_results(&self.run, std::slice::from_ref(&self.run), &[])?;
            (self.results, self.tally) = (Some(results), tally);
        }
        for played in games {
            let Some(names) = played.metric_names().map(headings) else { continue };
            let value = |column| {
                names
                    .iter()
                    .position(|name| name == column)
                    .map_or(f64::NAN, |place| played.row.metrics[place])
            };
            played.row.metrics = self.run.roster.metrics.iter().map(value).collect();
        }
        Ok(())
    }

    /// Sorts the files and marks whether the run is complete. `summarise` gets the games first, so
    /// that they are out of memory before the sort needs its index.
    pub fn close<T>(
        mut self,
        summarise: impl FnOnce(&Stored, Tally) -> Result<T>,
    ) -> Result<(Stored, T)> {
        let Stored { path, manifest, schedule, roster } = &mut self.run;
        timings::write(path, roster, &self.effort)?;
        manifest.complete = self.tally.games == schedule.games_in(manifest.shard);
        let summary = summarise(&self.run, self.tally);
        let Stored { path, manifest, schedule, roster } = &self.run;
        if let Some(results) = self.results {
            results.close(|line| number(line.split(|&byte| byte == b',').next()?))?;
        }
        let mut parser = csv_core::Reader::new();
        for ledger in self.sidecars {
            ledger.close(|line| {
                schedule.id_of(&sidecar::identity_of(&mut parser, line, manifest.seats, roster)?)
            })?;
        }
        manifest.write(path)?;
        Ok((self.run, summary?))
    }
}

/// Adds the names that `columns` lacks, and says whether there were any. The columns are then
/// sorted, so that their order doesn't depend on which game finished first.
fn widen(columns: &mut Vec<String>, names: &[String]) -> Result<bool> {
    if names.iter().all(|name| columns.contains(name)) {
        return Ok(false);
    }
    columns.extend_from_slice(names);
    columns.sort();
    columns.dedup();
    if columns.len() > METRICS_IN_A_FILE {
        bail!(
            "the referee has reported more metrics than the limit of 1,000; use the same names in every game"
        );
    }
    Ok(true)
}

fn rewrite_results(
    run: &Stored,
    sources: &[Stored],
    redo: &[usize],
) -> Result<(Ledger, Tally, GameSet)> {
    let (format, mut line) = (Format::new(&run.roster), Vec::new());
    let (mut tally, mut done) = (Tally::default(), GameSet::default());
    let headings = Format::headings(run.manifest.seats, &run.roster.metrics);
    let ledger = Ledger::rewrite(run.path.join(rows::FILE), &headings, |sink| {
        sources.iter().try_for_each(|source| {
            source.rows(|row| {
                // More agents move games between shards, and two results for one could conflict.
                let is_ours = run.schedule.is_in(row.id, run.manifest.shard);
                let is_redone = row.agents().any(|agent| redo.contains(&agent.into()));
                if is_ours && !is_redone && done.insert(row.id) {
                    line.clear();
                    format.line(row, &mut line);
                    sink(row.id, &line);
                    tally.add(row, run);
                }
            })
        })
    })?;
    Ok((ledger, tally, done))
}

fn write_text(format: &Format, row: &GameResult, text: &str, out: &mut Vec<u8>) {
    format.identity(row, out);
    out.extend_from_slice(cell(text).as_bytes());
    out.push(b'\n');
}
