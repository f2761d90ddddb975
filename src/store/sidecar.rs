//! The files that hold one text for some of a run's games.

use std::ops::ControlFlow;

use csv::ByteRecord;

use super::Stored;
use super::append::AppendCsv;
use super::cells::{CsvReader, cell, text_of};
use super::identity::{self, IdentityReader, IdentityWriter};
use crate::base::error::Result;
use crate::model::GameResult;
use crate::play::Played;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sidecar {
    /// The recorded games, as tokens.
    Moves,
    /// Each forfeit's cause, the bot's last words and the position.
    Forfeits,
}

impl Sidecar {
    pub const ALL: [Self; 2] = [Self::Moves, Self::Forfeits];

    pub fn file(self) -> &'static str {
        match self {
            Self::Moves => "moves.csv",
            Self::Forfeits => "forfeits.csv",
        }
    }

    fn column(self) -> &'static str {
        match self {
            Self::Moves => "moves",
            Self::Forfeits => "note",
        }
    }

    #[inline]
    pub(super) fn text_of(self, game: &Played) -> Option<&str> {
        match self {
            Self::Moves => game.record(),
            Self::Forfeits => game.note(),
        }
    }
}

impl Stored {
    /// Visits each game's id and text in one of the sidecar files, until `visit` has seen enough.
    pub fn texts(
        &self,
        sidecar: Sidecar,
        mut visit: impl FnMut(u64, &str) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut file = CsvReader::open(&self.path.join(sidecar.file()))?;
        let identity = IdentityReader::find(self.manifest.seats, &file)?;
        let text = file.column(sidecar.column())?;
        let mut line = ByteRecord::new();
        while file.next(&mut line)? {
            if let Some(id) = self.id_on(&line, &identity)
                && visit(id, text_of(&line[text]))?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    /// One game's text in a sidecar file.
    pub fn text(&self, sidecar: Sidecar, wanted: u64) -> Result<Option<String>> {
        let mut found = None;
        self.texts(sidecar, |id, text| {
            found = (id == wanted).then(|| text.to_owned());
            Ok(if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(found)
    }

    fn id_on(&self, line: &ByteRecord, identity: &IdentityReader) -> Option<u64> {
        self.schedule.id_of(&identity.read(line, &self.roster)?.result())
    }
}

pub struct SidecarWriter {
    pub sidecar: Sidecar,
    pub file: AppendCsv,
    identity: IdentityWriter,
}

impl SidecarWriter {
    /// Begins a run's file anew.
    pub fn replacing(sidecar: Sidecar, run: &Stored) -> Result<Self> {
        let mut headings = identity::headings(run.manifest.seats);
        headings.push(sidecar.column().into());
        let file = AppendCsv::replacing(run.path.join(sidecar.file()), &headings)?;
        Ok(Self { sidecar, file, identity: IdentityWriter::new(&run.roster) })
    }

    pub fn append(&mut self, result: &GameResult, text: &str) -> Result<()> {
        let mut line = ByteRecord::new();
        self.identity.write(result, &mut line);
        line.push_field(cell(text).as_bytes());
        self.file.append(result.id, &line)
    }

    pub fn close(self, run: &Stored) -> Result<()> {
        let identity = IdentityReader::leading(run.manifest.seats);
        self.file.close(|line| run.id_on(line, &identity))
    }
}
