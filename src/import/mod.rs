//! Results from files: topseed's own, other tools' and people's spreadsheets.
//!
//! A format's reader ([`table`], [`pgn`], [`psyleague`]) knows only its syntax. It hands each game
//! to an [`Intake`], which does what all formats share: names, deals, pairs and counting what was
//! left out. Whatever could be read in two ways is an error or a warning, never a silent guess.

mod deals;
mod intake;
mod pairing;
mod pgn;
mod psyleague;
mod skips;
mod spellings;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::io::Read;
use std::path::{Path, PathBuf};

use self::deals::Deals;
pub use self::deals::is_given as is_given_deal;
use self::intake::Intake;
use self::spellings::Spellings;
use crate::base::error::{Result, bail};
use crate::base::text::{self, Lines};
use crate::model::{GameResult, Roster};

/// Reads result files in turn, as one set of games.
#[derive(Default)]
pub struct Importer {
    /// In a two-seat file with no deals, gives a common deal to games that come in pairs with
    /// colours swapped. Such a file's rows are held in memory until it ends.
    pub pair_games: bool,
    deals: Deals,
    spellings: Spellings,
    /// Whether the first game had two seats, and its file.
    kind: Option<(bool, PathBuf)>,
    warnings: Vec<String>,
}

impl Importer {
    /// Hands every finished game in a file to `sink`, in the file's order.
    pub fn read(
        &mut self,
        path: &Path,
        roster: &mut Roster,
        sink: &mut dyn FnMut(&GameResult),
    ) -> Result<()> {
        self.read_from(path, text::open(path)?, roster, sink)
    }

    /// As [`read`](Self::read), from any source, such as bytes. `path` names it in messages.
    pub fn read_from(
        &mut self,
        path: &Path,
        source: impl Read,
        roster: &mut Roster,
        sink: &mut dyn FnMut(&GameResult),
    ) -> Result<()> {
        let mut lines = Lines::new(path, source)?;
        let format = Format::of(lines.ahead()).map_err(|error| error.at(path.display()))?;
        let mut intake = Intake::new(path, self, roster, sink);
        match format {
            Format::Table(header) => table::read(&mut lines, header, &mut intake)?,
            Format::Pgn => pgn::read(&mut lines, &mut intake)?,
            Format::Psyleague => psyleague::read(&mut lines, &mut intake)?,
        }
        intake.finish()
    }

    /// A sentence for each kind of row that was left out or not taken at its word.
    pub fn skipped(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

enum Format {
    Table(table::Header),
    Pgn,
    Psyleague,
}

impl Format {
    /// Room for titles, comments and export details.
    const PREAMBLE_LINES: usize = 200;

    /// The first line that belongs to a format decides.
    fn of(start: &str) -> Result<Self> {
        for (above, line) in start.lines().enumerate().take(Self::PREAMBLE_LINES) {
            if pgn::is_tag(line) {
                return Ok(Self::Pgn);
            } else if psyleague::is_game(line) {
                return Ok(Self::Psyleague);
            } else if let Some(header) = table::Header::find(line, above, start) {
                return Ok(Self::Table(header));
            }
        }
        match start.lines().map(words::trim).find(|line| !line.is_empty()) {
            None => bail!("the file is empty; give one that holds results"),
            Some(line) if line.starts_with(['[', '{']) => bail!(
                "this looks like JSON, but not like psyleague's; write one game to a line, as \
                 {{\"players\": [\"a\", \"b\"], \"ranks\": [0, 1]}}"
            ),
            Some(line) => bail!(
                "can't find results in a file that starts with {}; give PGN, psyleague's JSON \
                 Lines, or CSV with the headings `first,second,result` or `agent,score`",
                words::shown(line)
            ),
        }
    }
}
