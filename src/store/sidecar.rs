//! The files that hold one text for some of a run's games.

use std::ops::ControlFlow;
use std::path::Path;

use csv::ByteRecord;

use super::ledger::{Lines, text_of};
use super::rows::Identity;
use crate::base::error::Result;
use crate::model::{GameResult, Roster};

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
        ["moves.csv", "forfeits.csv"][self as usize]
    }

    fn column(self) -> &'static str {
        ["moves", "note"][self as usize]
    }

    pub(super) fn headings(self, seats: usize) -> String {
        format!("{},{}", Identity::headings(seats).join(","), self.column())
    }

    /// Visits each game's identity and text, until `visit` has seen enough.
    pub(super) fn read(
        self,
        folder: &Path,
        seats: usize,
        roster: &Roster,
        mut visit: impl FnMut(&GameResult, &str) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut lines = Lines::open(&folder.join(self.file()))?;
        let identity = Identity::find(seats, |heading| lines.column(heading))?;
        let (text, mut record, mut row) =
            (lines.column(self.column())?, ByteRecord::new(), GameResult::default());
        while lines.next(&mut record)? {
            if identity.read(&record, roster, &mut row).is_some()
                && visit(&row, text_of(&record[text])).is_break()
            {
                break;
            }
        }
        Ok(())
    }
}

/// The identity of the game on one line that this program wrote.
pub(super) fn identity_of(
    parser: &mut csv_core::Reader,
    line: &[u8],
    seats: usize,
    roster: &Roster,
) -> Option<GameResult> {
    let mut row = GameResult::default();
    parser.reset();
    // Room for a deal and two names. The text after them isn't needed.
    let (mut cells, mut ends) = ([0; 2048], [0; 3]);
    parser.read_record(line, &mut cells, &mut ends[..=seats]);
    let agent = |seat: usize| roster.find(text_of(cells.get(ends[seat]..ends[seat + 1])?));
    row.deal = super::ledger::number(&cells[..ends[0]]);
    for seat in 0..seats {
        row.seats.push(crate::model::SeatResult { agent: agent(seat)?, ..Default::default() });
    }
    Some(row)
}
