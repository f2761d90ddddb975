//! `games.pgn`: a chess run's games, for other tools. It grows as they end, and is made anew from
//! the run's own files, so it is whole and in order after a resume or a merge too.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;

use super::own_files::PGN;
use super::{Sidecar, StoredRun, move_notes};
use crate::base::error::{Error, Result};
use crate::base::files::{self, Replacement};
use crate::chess::pgn::PgnWriter;
use crate::play::Played;

/// Writes the file, if the run has one. Games whose moves were not recorded have only tags.
pub fn write(run: &StoredRun) -> Result<()> {
    let config = &run.manifest.config;
    let Some(writer) = PgnWriter::of(config) else { return Ok(()) };
    let path = run.path.join(PGN);
    let mut unwritten = BTreeMap::new();
    run.rows(|game| drop(unwritten.insert(game.id, game.clone())))?;
    if unwritten.is_empty() {
        return files::remove(&path);
    }
    let mut notes = BTreeMap::new();
    if config.agents.iter().any(|agent| agent.is_external()) {
        run.texts(Sidecar::MoveNotes, |id, cell| {
            notes.insert(id, cell.to_owned());
            Ok(ControlFlow::Continue(()))
        })?;
    }
    let (replacement, file) = Replacement::begin(&path)?;
    let mut out = BufWriter::new(file);
    let failed = |error| Error::io("write", &path, &error);
    run.texts(Sidecar::Moves, |id, record| {
        if let Some(game) = unwritten.remove(&id) {
            let notes = notes.remove(&id).map(|cell| move_notes::read(&cell)).unwrap_or_default();
            out.write_all(writer.text(config, &game, Some(record), &notes).as_bytes())
                .map_err(failed)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    for game in unwritten.values() {
        out.write_all(writer.text(config, game, None, &[]).as_bytes()).map_err(failed)?;
    }
    out.flush().map_err(failed)?;
    replacement.finish()
}

/// The file while its run is in play.
pub struct GrowingPgn {
    writer: PgnWriter,
    /// Opened for the first new game.
    file: Option<File>,
    /// The id of the next game, while the file holds a new run's games in order, all with moves.
    next_in_order: Option<u64>,
}

impl GrowingPgn {
    /// Starts it with the games that the run has. None for a run that has no such file.
    pub fn open(run: &StoredRun) -> Result<Option<Self>> {
        write(run)?;
        let next_in_order = (!run.path.join(PGN).exists()).then_some(0);
        let writer = PgnWriter::of(&run.manifest.config);
        Ok(writer.map(|writer| Self { writer, file: None, next_in_order }))
    }

    /// Makes the file anew, unless it is whole and in order already.
    pub fn close(self, run: &StoredRun) -> Result<()> {
        let is_in_place = self.file.is_some_and(|file| files::is_at(&file, &run.path.join(PGN)));
        if is_in_place && self.next_in_order.is_some() { Ok(()) } else { write(run) }
    }

    /// Each game is one write, so that a reader never sees half of one.
    pub fn append(&mut self, run: &StoredRun, game: &Played) -> Result<()> {
        let path = run.path.join(PGN);
        let failed = |error| Error::io("write", &path, &error);
        let file = match &mut self.file {
            Some(file) => file,
            None => self
                .file
                .insert(File::options().create(true).append(true).open(&path).map_err(failed)?),
        };
        let is_next = |&id: &u64| id == game.result.id && game.record().is_some();
        self.next_in_order = self.next_in_order.filter(is_next).map(|id| id + 1);
        let text =
            self.writer.text(&run.manifest.config, &game.result, game.record(), game.moves());
        file.write_all(text.as_bytes()).map_err(failed)
    }
}
