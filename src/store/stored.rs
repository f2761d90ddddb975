//! Reading a run folder.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::{Manifest, Sidecar, rows, timings};
use crate::base::error::Result;
use crate::model::schedule::{GameSet, Schedule};
use crate::model::{Effort, GameResult, Results, Roster};

/// A run on disk.
#[derive(Clone)]
pub struct Stored {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub schedule: Schedule,
    pub roster: Roster,
}

impl Stored {
    pub fn open(path: &Path) -> Result<Self> {
        Self::with(path, Manifest::read(path)?)
    }

    /// The folder's games as games of `manifest`, which may describe a run that has grown.
    pub fn with(path: &Path, manifest: Manifest) -> Result<Self> {
        let mut roster = manifest.roster()?;
        roster.metrics = rows::metrics(path, manifest.seats)?;
        Ok(Self { path: path.to_owned(), schedule: manifest.schedule()?, roster, manifest })
    }

    /// Visits each game once, in the order of the file, with its id in the schedule.
    pub fn rows(&self, mut visit: impl FnMut(&GameResult)) -> Result<()> {
        let mut seen = GameSet::default();
        rows::read(&self.path, self.manifest.seats, &self.roster, |row| {
            row.id = self.schedule.id_of(row).ok_or("its game is not in this run's schedule")?;
            if seen.insert(row.id) {
                visit(row);
            }
            Ok(())
        })
    }

    /// How many games it holds, not counting those that belong to another shard.
    pub fn games(&self) -> Result<u64> {
        let mut games = 0;
        self.rows(|row| games += u64::from(self.schedule.is_in(row.id, self.manifest.shard)))?;
        Ok(games)
    }

    pub fn tally(&self) -> Result<Tally> {
        let mut tally = Tally::default();
        self.rows(|row| tally.add(row, self))?;
        Ok(tally)
    }

    /// Visits each game's id and text in one of the sidecar files, until `visit` has seen enough.
    pub fn texts(
        &self,
        sidecar: Sidecar,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) -> Result<()> {
        sidecar.read(&self.path, self.manifest.seats, &self.roster, |row, text| {
            self.schedule.id_of(row).map_or(ControlFlow::Continue(()), |id| visit(id, text))
        })
    }

    /// One game's text in a sidecar file.
    pub fn text(&self, sidecar: Sidecar, wanted: u64) -> Result<Option<String>> {
        let mut found = None;
        self.texts(sidecar, |id, text| {
            found = (id == wanted).then(|| text.to_owned());
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// By agent.
    pub fn effort(&self) -> Result<Vec<Effort>> {
        let mut totals = vec![Effort::default(); self.roster.agents().len()];
        timings::add(&self.path, &self.roster, &mut totals)?;
        Ok(totals)
    }
}

/// What a report needs of a run's games.
#[derive(Default)]
pub struct Tally {
    pub results: Results,
    /// How many there are, not counting those that belong to another shard.
    pub games: u64,
    /// The earliest recorded games and forfeits, by id: those from which a viewer's are chosen.
    pub recorded: BTreeMap<u64, GameResult>,
    pub forfeits: BTreeMap<u64, GameResult>,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, row: &GameResult, Stored { manifest, schedule, .. }: &Stored) {
        const MOST_RECORDED: u64 = 20_000;
        const MOST_FORFEITS: usize = 200;
        self.results.push(row);
        self.games += u64::from(schedule.is_in(row.id, manifest.shard));
        if row.id < MOST_RECORDED && row.deal.is_some_and(|deal| deal < manifest.config.record.0) {
            self.recorded.insert(row.id, row.clone());
        }
        if row.is_forfeit() {
            self.forfeits.insert(row.id, row.clone());
            if self.forfeits.len() > MOST_FORFEITS {
                self.forfeits.pop_last();
            }
        }
    }
}
