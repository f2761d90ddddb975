//! CSV files beside `results.csv` that hold one text for some of the games, such as `moves.csv` and
//! `forfeits.csv`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use csv::ByteRecord;

use super::append::AppendCsv;
use super::cells::{CsvReader, text_of};
use super::identity::{self, IdentityReader, IdentityWriter};
use super::{Manifest, StoredRun};
use crate::base::error::Result;
use crate::base::spreadsheet::to_cell;
use crate::model::{Cause, GameResult};
use crate::play::Played;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sidecar {
    /// The recorded games, as tokens.
    Moves,
    /// Each forfeit's cause, the bot's last words and the position.
    Forfeits,
    /// How long each refereed game took, which differs from run to run.
    Times,
    /// The evals, times and notes of the recorded games' moves.
    MoveNotes,
    /// The counts of each game that has any.
    Counts,
    /// The worker of each game that this machine didn't play.
    Workers,
}

impl Sidecar {
    pub const ALL: [Self; 6] =
        [Self::Moves, Self::Forfeits, Self::Times, Self::MoveNotes, Self::Counts, Self::Workers];

    /// Those that a run has.
    pub(super) fn of(run: &Manifest) -> impl Iterator<Item = Self> + use<> {
        let (is_refereed, has_workers) = (run.config.referee.is_some(), run.has_workers);
        Self::ALL.into_iter().filter(move |&sidecar| match sidecar {
            Self::Moves | Self::Forfeits => true,
            Self::Times => is_refereed,
            Self::MoveNotes | Self::Counts => !is_refereed,
            Self::Workers => has_workers,
        })
    }

    pub fn file(self) -> &'static str {
        match self {
            Self::Moves => "moves.csv",
            Self::Forfeits => "forfeits.csv",
            Self::Times => "wall-times.csv",
            Self::MoveNotes => "move-notes.csv",
            Self::Counts => "counts.csv",
            Self::Workers => "played-by.csv",
        }
    }

    fn column(self) -> &'static str {
        match self {
            Self::Moves => "moves",
            Self::Forfeits => "note",
            Self::Times => "seconds",
            Self::MoveNotes => "notes",
            Self::Counts => "counts",
            Self::Workers => "worker",
        }
    }

    fn text_of(self, game: &Played) -> Option<Cow<'_, str>> {
        match self {
            Self::Moves => game.record().map(Cow::from),
            Self::Forfeits => game.note().map(Cow::from),
            Self::Times => Some(format!("{:.3}", game.wall_time()?.as_secs_f64()).into()),
            Self::MoveNotes => super::move_notes::write(game.moves()).map(Cow::from),
            Self::Counts if game.counts().is_empty() => None,
            Self::Counts => serde_json::to_string(game.counts()).ok().map(Cow::from),
            Self::Workers => game.worker().map(Cow::from),
        }
    }
}

impl StoredRun {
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

    /// The second seat's cause, by game, where both of two seats forfeited. Format 1 has one cell
    /// for a game's fault, so only the note tells.
    pub(super) fn second_faults(&self) -> Result<BTreeMap<u64, Cause>> {
        let mut causes = BTreeMap::new();
        self.texts(Sidecar::Forfeits, |id, note| {
            let second = self.roster.name(self.schedule.fixture(id).agents[1]);
            let rest = note.split_once(&format!(" and {second} forfeited by "));
            let word = rest.and_then(|(_, rest)| rest.split([',', ':', ' ']).next());
            causes.extend(
                word.and_then(|word| Cause::named(word.as_bytes())).map(|cause| (id, cause)),
            );
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(causes)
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
    pub fn replacing(sidecar: Sidecar, run: &StoredRun) -> Result<Self> {
        let mut headings = identity::headings(run.manifest.seats);
        headings.push(sidecar.column().into());
        let file = AppendCsv::replacing(run.path.join(sidecar.file()), &headings)?;
        Ok(Self { sidecar, file, identity: IdentityWriter::new(&run.roster) })
    }

    /// Adds the game's text, if it has one. Only a game with details does.
    pub fn take(&mut self, game: &Played) -> Result<()> {
        self.sidecar.text_of(game).map_or(Ok(()), |text| self.append(&game.result, &text))
    }

    pub fn append(&mut self, result: &GameResult, text: &str) -> Result<()> {
        let mut line = ByteRecord::new();
        self.identity.write(result, &mut line);
        line.push_field(to_cell(text).as_bytes());
        self.file.append(result.id, &line)
    }

    pub fn close(self, run: &StoredRun) -> Result<()> {
        let identity = IdentityReader::leading(run.manifest.seats);
        self.file.close(|line| run.id_on(line, &identity))
    }
}
