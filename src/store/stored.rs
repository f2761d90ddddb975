//! Reading a run folder.

use std::path::{Path, PathBuf};

use super::cells::CsvReader;
use super::layout::Layout;
use super::results::{self, ResultsReader};
use super::{Manifest, Tally, own_files, timings, workers};
use crate::base::error::Result;
use crate::base::notice::{Effect, Notice};
use crate::model::schedule::{GameSet, Schedule};
use crate::model::{Effort, GameResult, Roster, Scoring};

/// A run on disk.
#[derive(Clone)]
pub struct StoredRun {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub schedule: Schedule,
    pub roster: Roster,
    pub(super) layout: Layout,
}

impl StoredRun {
    pub fn open(path: &Path) -> Result<Self> {
        let mut run = Self::with(path, Manifest::read(path)?)?;
        // A job compares its workers as it ends, and one that was killed never did.
        if !run.manifest.complete {
            run.compare_workers()?;
        }
        Ok(run)
    }

    /// The run folder, if a path is its `results.csv` and that file alone doesn't say how its
    /// scores count, or that they can't pass a check.
    pub fn in_place_of(path: &Path) -> &Path {
        let folder = path.parent().filter(|_| path.ends_with(results::FILE));
        let folder = folder.map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
        let has_rules = |Manifest { config, .. }: Manifest| {
            config.scoring() != Scoring::default() || config.cross_play || config.rank_by.is_some()
        };
        let has_doubts = |run: Self| {
            Notice::stored(&run.manifest.warnings).iter().any(|it| it.effect() > Effect::Remark)
        };
        let says_more = |folder: &&Path| {
            Manifest::read(folder).is_ok_and(has_rules) || Self::open(folder).is_ok_and(has_doubts)
        };
        folder.filter(says_more).unwrap_or(path)
    }

    /// Whether a file is one in which a run folder lists its games.
    pub fn has_games_in(folder: &Path, file: &Path) -> bool {
        let own = [results::FILE, own_files::PGN].map(|name| folder.join(name).canonicalize().ok());
        file.canonicalize().is_ok_and(|real| own.contains(&Some(real)))
    }

    /// The folder's games as games of `manifest`, which may describe a run that has grown.
    pub fn with(path: &Path, manifest: Manifest) -> Result<Self> {
        let mut roster = manifest.roster()?;
        let headings = CsvReader::open(&path.join(results::FILE))?.headings;
        let layout =
            Layout::new(manifest.seats, manifest.config.stored_measure(), manifest.keeps_scores);
        let layout = layout.as_in(&headings);
        roster.metrics = layout.metrics_in(&headings);
        Ok(Self { path: path.to_owned(), schedule: manifest.schedule()?, roster, layout, manifest })
    }

    /// Visits each game once, in the order of the file, with its id in the schedule.
    pub fn rows(&self, mut visit: impl FnMut(&GameResult)) -> Result<()> {
        self.try_rows(|result| {
            visit(result);
            Ok(())
        })
    }

    /// Like [`rows`](Self::rows), until `visit` fails.
    pub fn try_rows(&self, mut visit: impl FnMut(&GameResult) -> Result<()>) -> Result<()> {
        self.lines(|result, _| visit(result))
    }

    /// The same, with the reader, which is at each game's line.
    pub(super) fn lines(
        &self,
        mut visit: impl FnMut(&GameResult, &ResultsReader) -> Result<()>,
    ) -> Result<()> {
        let mut file = ResultsReader::open(&self.path, self.layout, &self.roster)?;
        let mut seen = GameSet::default();
        let mut second_faults = None;
        while let Some(mut result) = file.next()? {
            let id = self.schedule.id_of(&result);
            result.id = id.ok_or_else(|| file.damaged("its game is not in this run's schedule"))?;
            if let [first, second] = result.seats.as_mut_slice()
                && first.fault.and(second.fault).is_some()
            {
                let causes = second_faults.get_or_insert_with(|| self.second_faults());
                let cause = causes.as_ref().map_err(Clone::clone)?.get(&result.id);
                second.fault = cause.copied().or(second.fault);
            }
            if seen.insert(result.id) {
                visit(&result, &file)?;
            }
        }
        Ok(())
    }

    /// How many games it holds, not counting those that belong to another shard.
    pub fn games(&self) -> Result<u64> {
        let mut games = 0;
        self.rows(|result| games += u64::from(self.is_own(result)))?;
        Ok(games)
    }

    /// Whether a game belongs to this shard. Adding agents moves games between shards, so a folder
    /// may hold another shard's.
    pub(super) fn is_own(&self, result: &GameResult) -> bool {
        self.schedule.is_in(result.id, self.manifest.shard)
    }

    pub fn tally(&self) -> Result<Tally> {
        let mut tally = Tally::new(&self.manifest, &self.roster.metrics)?;
        let mut strays = 0;
        self.rows(|result| {
            tally.add(result);
            strays += u64::from(!self.is_own(result));
        })?;
        tally.games -= strays;
        tally.effort = self.effort()?;
        workers::add(&self.path, &mut tally.workers)?;
        tally.counts = self.counts()?;
        Ok(tally)
    }

    /// By agent.
    pub fn effort(&self) -> Result<Vec<Effort>> {
        let mut totals = vec![Effort::default(); self.roster.agents().len()];
        timings::add(&self.path, &self.roster, &mut totals)?;
        Ok(totals)
    }
}
