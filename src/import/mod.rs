//! Results from files: topseed's own, other tools' and people's spreadsheets.
//!
//! A format's reader ([`table`], [`pgn`], [`psyleague`]) knows only its syntax. It hands each game
//! to an [`Intake`], which does what all formats share: names, deals, pairs and counting what was
//! left out. Whatever could be read in two ways is an error or a warning, never a silent guess.

mod condition;
mod deals;
mod format;
mod intake;
mod json;
mod labels;
mod mapping;
mod pairing;
mod pgn;
mod played;
mod psyleague;
mod runs;
mod scores;
mod skips;
mod spellings;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub use self::condition::Condition;
use self::deals::Deals;
pub use self::deals::is_given as is_given_deal;
use self::format::Format;
use self::intake::{Fields, Intake};
pub use self::labels::{Label, LabelTexts, Labels};
pub use self::mapping::Mapping;
use self::spellings::Spellings;
pub use self::words::number;
use crate::base::error::{Error, Result, bail};
use crate::base::format::list;
use crate::base::limits::LINE_BYTES;
use crate::base::text;
use crate::model::{GameResult, Roster};

/// What a user has said of how to read results.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub mapping: Mapping,
    /// Only the games that meet all of these are read.
    pub conditions: Vec<Condition>,
    /// The column whose value is a game's [`Labels::slice`].
    pub by: Option<String>,
    /// Of several seats' scores, the lowest wins.
    pub lower_is_better: bool,
    /// Solo scores will be compared deal by deal.
    pub relative: bool,
}

impl Reading {
    /// The columns that a user has named.
    fn columns(&self) -> impl Iterator<Item = &String> {
        let conditions = self.conditions.iter().map(|condition| &condition.column);
        conditions.chain(&self.by).chain(self.mapping.given().map(|(_, heading)| heading))
    }

    #[inline]
    fn wants(&self, game: &dyn Fields) -> bool {
        self.conditions.iter().all(|condition| {
            condition.holds(game.field(&condition.column).as_deref().unwrap_or(""))
        })
    }

    #[inline]
    fn slice_of<'a>(&self, game: &'a dyn Fields) -> Cow<'a, str> {
        self.by.as_ref().and_then(|column| game.field(column)).unwrap_or_default()
    }

    /// Refuses a selection that has left no game.
    pub fn check_matched(&self, games: usize) -> Result<()> {
        if games == 0 && !self.conditions.is_empty() {
            let conditions = list(self.conditions.iter().map(|condition| format!("`{condition}`")));
            bail!("--where: no game has {conditions}; loosen it");
        }
        Ok(())
    }
}

/// Takes each finished game.
pub type Sink<'a> = &'a mut dyn FnMut(&GameResult, Labels);

/// Reads result files in turn, as one set of games.
#[derive(Default)]
pub struct Importer {
    pub reading: Reading,
    /// In a two-seat file with no deals, gives a common deal to games that come in pairs with
    /// colours swapped. Such a file's games are held in memory until it ends.
    pub pair_games: bool,
    pub labels: LabelTexts,
    deals: Deals,
    spellings: Spellings,
    /// Whether the first game was solo, and its file.
    kind: Option<(bool, PathBuf)>,
    /// The count of games with no score or result, by name.
    unscored: FxHashMap<String, u64>,
    warnings: Vec<String>,
}

impl Importer {
    pub fn new(reading: Reading) -> Self {
        Self { reading, ..Self::default() }
    }

    /// Hands every finished game in these files to `sink`. Those of training runs come last.
    pub fn read(&mut self, paths: &[&Path], roster: &mut Roster, sink: Sink) -> Result<()> {
        let mut of_runs = Vec::new();
        for path in paths {
            self.read_from(path, text::open(path)?, roster, &mut |result, labels| {
                if labels.run == Label::default() {
                    sink(result, labels);
                } else {
                    of_runs.push((result.clone(), labels));
                }
            })?;
        }
        if runs::make_deals(&mut of_runs, &self.labels, &mut self.deals)? && self.reading.relative {
            bail!(
                "--relative compares scores deal by deal, but here each run is one observation; \
                 leave it out, or pass --column run= to ignore the runs"
            );
        }
        of_runs.iter().for_each(|(result, labels)| sink(result, *labels));
        Ok(())
    }

    /// Reads one file from any source, such as bytes, in its order. `path` names it in messages.
    pub fn read_from(
        &mut self,
        path: &Path,
        source: impl Read,
        roster: &mut Roster,
        sink: Sink,
    ) -> Result<()> {
        let mut rest = text::decode(path, source)?;
        let mut start = Vec::new();
        let read = rest.by_ref().take(LINE_BYTES as u64).read_to_end(&mut start);
        read.map_err(|error| Error::io("read", path, &error))?;
        let format = Format::of(&String::from_utf8_lossy(&start), &self.reading.mapping)
            .map_err(|error| error.at(path.display()))?;
        let text = Box::new(Cursor::new(start).chain(rest));
        let mut intake = Intake::new(path, self, roster, sink);
        match format {
            Format::Csv(header) => table::csv::read(text, *header, &mut intake)?,
            Format::Records(layout) => table::records::read(text, layout, &mut intake)?,
            Format::Psyleague(layout) => psyleague::read(text, layout, &mut intake)?,
            Format::Pgn => pgn::read(text, &mut intake)?,
        }
        intake.finish()
    }

    /// The text that a file gave as a deal, if that was no small number.
    pub fn deal_name(&self, deal: u32) -> Option<&str> {
        self.deals.name(deal)
    }

    /// A sentence for each kind of row that was left out or not taken at its word.
    pub fn skipped(&self) -> Vec<String> {
        self.warnings.clone()
    }

    /// How many of an agent's games were left out for having no score or result, such as NaN.
    pub fn unscored(&self, agent: &str) -> u64 {
        let alike = self.unscored.iter().filter(|(name, _)| spellings::alike(name, agent));
        alike.map(|(_, count)| count).sum()
    }
}
