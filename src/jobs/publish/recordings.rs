//! The moves of a stored run's games, for the viewer in its report.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use topseed_games::tokens::Snapshot;

use super::commands::program;
use crate::base::error::Result;
use crate::base::interrupt;
use crate::base::paths::from_here;
use crate::jobs::replay;
use crate::model::GameResult;
use crate::play::host;
use crate::play::registry::Registry;
use crate::report::{Recording, Recordings, Report};
use crate::store::{Folder, Sidecar, StoredRun};

/// The thinking time that one report may spend on playing games again.
const SECONDS_TO_PLAY_AGAIN: f64 = 10.0;
/// Past this, the games' notes are read one game at a time.
const NOTE_BYTES_AT_ONCE: usize = 4 << 20;

/// Writes a run's reports into `folder`. A game that this registry lacks gets no viewer.
pub fn write(
    registry: &Registry,
    run: &StoredRun,
    report: &Report,
    shown: BTreeMap<u64, GameResult>,
    folder: &Folder,
) -> Result<()> {
    let config = &run.manifest.config;
    let arena = registry.empty_arena(config).ok();
    if arena.is_none() && config.host.is_none() {
        return report.write(folder, &Recordings::default());
    }
    let records = RefCell::new(texts(run, Sidecar::Moves, &shown)?);
    let mut notes = texts(run, Sidecar::Forfeits, &shown)?;
    let recorded = records.borrow().keys().copied().collect();
    let stored_notes = run.notes_of(&recorded, NOTE_BYTES_AT_ONCE)?;
    let fresh_notes = RefCell::new(BTreeMap::new());
    let openings = replay::openings(registry, run);
    let games = shown.into_values().map(|row| Recording {
        note: notes.remove(&row.id),
        openings: openings(&row),
        row: config.spread(row),
    });
    let (games, unrecorded) = games.partition(|game| records.borrow().contains_key(&game.row.id));

    let film = |row: &GameResult, show: &mut dyn FnMut(Snapshot) -> bool| {
        let records = records.borrow();
        let Some(arena) = &arena else {
            host::record::shots(&records[&row.id], row).into_iter().all(show);
            return;
        };
        let mut session = arena.clone().session();
        let start = session.still();
        let shots = records[&row.id].split_whitespace().map_while(|token| session.film(token).ok());
        [start].into_iter().chain(shots).all(show);
    };
    let seconds_left = Cell::new(SECONDS_TO_PLAY_AGAIN);
    let play_again = |row: &GameResult| {
        let mut records = records.borrow_mut();
        if records.contains_key(&row.id) {
            return true;
        }
        let seconds = seconds_to_play_again(run, report, row);
        let Some(seconds) = seconds.filter(|&seconds| seconds <= seconds_left.get()) else {
            return false;
        };
        seconds_left.set(seconds_left.get() - seconds);
        let Ok((record, notes)) = replay::record(registry, run, row) else { return false };
        fresh_notes.borrow_mut().extend(notes.map(|notes| (row.id, notes)));
        records.insert(row.id, record);
        true
    };
    let move_notes = |id: u64| {
        fresh_notes.borrow().get(&id).cloned().unwrap_or_else(|| match &stored_notes {
            Some(notes) => notes.get(&id).cloned().unwrap_or_default(),
            None => run.notes(id).unwrap_or_default(),
        })
    };
    let recordings = Recordings {
        games,
        unrecorded,
        play_again: Some(&play_again),
        film: Some(&film),
        move_notes: Some(&move_notes),
        command: vec![program(), "replay".into(), from_here(&run.path)],
    };
    report.write(folder, &recordings)
}

/// None if a report should not play this game again. It never starts another program.
fn seconds_to_play_again(run: &StoredRun, report: &Report, game: &GameResult) -> Option<f64> {
    let config = &run.manifest.config;
    if config.is_refereed()
        || config.record.0 == 0
        || run.manifest.shard.is_some()
        || interrupt::requested()
    {
        return None;
    }
    let mut micros = 0.0;
    for agent in game.agents().map(|agent| &config.agents[usize::from(agent)]) {
        let standing = report.summary().standing(&agent.name).filter(|_| !agent.is_external())?;
        micros += standing.us_per_move?;
    }
    Some(micros / 1e6 * f64::from(game.moves?) / game.seats.len() as f64)
}

/// The texts of these games, up to several times what a page can hold.
fn texts(
    run: &StoredRun,
    sidecar: Sidecar,
    games: &BTreeMap<u64, GameResult>,
) -> Result<BTreeMap<u64, String>> {
    const BYTES_OF_A_GAME: usize = 256 << 10;
    const BYTES: usize = 16 << 20;
    let (mut texts, mut bytes) = (BTreeMap::new(), 0);
    run.texts(sidecar, |id, text| {
        if games.contains_key(&id) {
            let cut = text.get(..BYTES_OF_A_GAME).and_then(|start| start.rsplit_once(' '));
            let text = cut.map_or(text, |(whole_tokens, _)| whole_tokens);
            bytes += text.len();
            texts.insert(id, text.to_owned());
        }
        let has_enough = texts.len() == games.len() || bytes > BYTES;
        Ok(if has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(texts)
}
