//! The cells of `move-notes.csv` and `counts.csv`.
//!
//! A move is a JSON list, `[seat, eval, depth, ms, note, counts]`, that ends at its last known value.
//! A game's counts are a list of `[seat, name, total]`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::Value;

use super::{Sidecar, StoredRun};
use crate::base::error::Result;
use crate::model::schedule::GameSet;
use crate::model::{Counts, GameResult, Measure, MoveNote, SeatCount};

struct NoteAsList<'a>(&'a MoveNote);

impl Serialize for NoteAsList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let MoveNote { seat, eval, depth, ms, note, counts } = self.0;
        let mut list = serializer.serialize_seq(None)?;
        list.serialize_element(seat)?;
        if self.0.is_said() || ms.is_some() {
            list.serialize_element(eval)?;
            list.serialize_element(depth)?;
            list.serialize_element(ms)?;
        }
        if !note.is_empty() || !counts.is_empty() {
            list.serialize_element(note)?;
            list.serialize_element(counts)?;
        }
        list.end()
    }
}

/// None for a game without notes.
pub fn write(moves: &[MoveNote]) -> Option<String> {
    let moves: Vec<_> = moves.iter().map(NoteAsList).collect();
    (!moves.is_empty()).then(|| serde_json::to_string(&moves).ok())?
}

/// A cell that has been damaged has no notes.
pub fn read(cell: &str) -> Vec<MoveNote> {
    let moves: Vec<Value> = serde_json::from_str(cell).unwrap_or_default();
    let notes = moves.into_iter().map(serde_json::from_value::<MoveNote>);
    let notes = notes.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    if notes.iter().all(|note| note.seat < crate::base::limits::SEATS) { notes } else { Vec::new() }
}

/// Adds a game's counts to the totals of its agents. The standings of cross-play are of self-play alone.
pub(super) fn add_counts(totals: &mut [Counts], game: &GameResult, counts: &[SeatCount]) {
    if game.is_cross_play() {
        return;
    }
    for (seat, name, amount) in counts {
        if let Some(seat) = game.seats.get(*seat) {
            totals[usize::from(seat.agent)].add(name, *amount);
        }
    }
}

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
