//! Reading a stored run's notes and counts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::move_notes::{add_counts, read};
use super::{Sidecar, StoredRun};
use crate::base::error::Result;
use crate::model::schedule::GameSet;
use crate::model::{Counts, Measure, MoveNote};

impl StoredRun {
    /// What is known of each move of a game. Empty if nothing is.
    pub fn notes(&self, id: u64) -> Result<Vec<MoveNote>> {
        Ok(self.text(Sidecar::MoveNotes, id)?.map(|cell| read(&cell)).unwrap_or_default())
    }

    /// The same for some games, in one pass. None if they take more than so many `bytes`.
    pub fn notes_of(
        &self,
        ids: &BTreeSet<u64>,
        mut bytes: usize,
    ) -> Result<Option<BTreeMap<u64, Vec<MoveNote>>>> {
        let mut found = Some(BTreeMap::new());
        self.texts(Sidecar::MoveNotes, |id, cell| {
            if ids.contains(&id) {
                bytes = bytes.saturating_sub(cell.len());
                found = found.take().filter(|_| bytes > 0);
                found.iter_mut().for_each(|found| drop(found.insert(id, read(cell))));
            }
            let wants_more = found.as_ref().is_some_and(|found| found.len() < ids.len());
            Ok(if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(found)
    }

    /// By agent.
    pub fn counts(&self) -> Result<Vec<Counts>> {
        Ok(self.counts_by(|_| Some(()))?.remove(&()).unwrap_or_else(|| self.no_counts()))
    }

    pub fn has_counts(&self) -> Result<bool> {
        let mut has_any = false;
        self.texts(Sidecar::Counts, |_, _| {
            has_any = true;
            Ok(ControlFlow::Break(()))
        })?;
        Ok(has_any)
    }

    fn no_counts(&self) -> Vec<Counts> {
        vec![Counts::default(); self.roster.agents().len()]
    }

    /// The same for each group of games, given the group of a game's id. A line whose game has no
    /// result, as after a kill, is left out.
    pub fn counts_by<G: Ord>(
        &self,
        group_of: impl Fn(u64) -> Option<G>,
    ) -> Result<BTreeMap<G, Vec<Counts>>> {
        let mut groups = BTreeMap::new();
        if !self.has_counts()? {
            return Ok(groups);
        }
        let (mut played, mut seen) = (GameSet::default(), GameSet::default());
        self.rows(|game| {
            if let Some(group) = group_of(game.id).filter(|_| !game.is_cross_play()) {
                let totals = groups.entry(group).or_insert_with(|| self.no_counts());
                played.insert(game.id);
                let sides = if game.measure == Measure::Shared { 1 } else { game.seats.len() };
                for agent in game.agents().take(sides) {
                    *totals[usize::from(agent)].games.get_or_insert(0) += 1;
                }
            }
        })?;
        self.texts(Sidecar::Counts, |id, cell| {
            if played.contains(id)
                && seen.insert(id)
                && let Some(totals) = group_of(id).and_then(|group| groups.get_mut(&group))
            {
                let counts: Vec<_> = serde_json::from_str(cell).unwrap_or_default();
                add_counts(totals, &self.schedule.fixture(id).result(), &counts);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(groups)
    }
}
