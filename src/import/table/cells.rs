//! The meaning of a game's cells.

use super::columns::{Columns, Outcome, key};
use super::numbers::Numbers;
use super::record::Record;
use crate::base::error::{Error, Result, bail};
use crate::base::names;
use crate::import::spellings::alike;
use crate::import::words::{self, shown};
use crate::model::{self, Cause, End};

impl Columns {
    /// The agents' names, in seat order.
    #[inline]
    pub fn names<'a>(&self, record: &'a Record) -> (&'a str, Option<&'a str>) {
        let name = |column| {
            names::from_cell(if self.is_own() {
                record.exact_cell(column)
            } else {
                record.cell(column)
            })
        };
        (name(self.first), self.second.map(name))
    }

    /// The solo score or the first seat's points; `None` if the game is unfinished.
    #[inline]
    pub fn score(&self, record: &Record, numbers: &mut Numbers) -> Result<Option<f64>> {
        let cell = record.cell(self.outcome.column());
        match self.outcome {
            Outcome::Solo(_) => numbers.read(cell),
            Outcome::Scores(_, second) => {
                let scores = numbers.read(cell)?.zip(numbers.read(record.cell(second))?);
                Ok(scores.map(|scores| model::points(scores.into())))
            }
            Outcome::Result(_) => self.result(cell, record),
            Outcome::Winner(_) => self.winner(cell, record),
        }
    }

    #[inline]
    fn result(&self, cell: &str, record: &Record) -> Result<Option<f64>> {
        match words::points(cell) {
            Some(points) if cell.starts_with(char::is_alphabetic) => {
                if self.seat(|seat| record.cell(seat) == cell).is_some_and(|won| won != points) {
                    bail!("the result {} is also a player's name; write 1, 0.5 or 0", shown(cell));
                }
                Ok(Some(points))
            }
            Some(points) => Ok(Some(points)),
            None if words::is_date(cell) => bail!(
                "the result {} looks like a date, which a spreadsheet makes of `1-0` or `1/2`; \
                 write 1, 0.5 or 0 instead",
                shown(cell)
            ),
            // Among players called 1 and 2, a `1` would be points and a `2` a name.
            None if cell.parse::<u64>().is_ok() => bail!(
                "can't read the result {}; give the first seat's as 1, 0.5 or 0, or head the \
                 column `winner` if it names one",
                shown(cell)
            ),
            None => self.winner(cell, record).map_err(|_| {
                Error::new(format!(
                    "can't read the result {}; give the first seat's as 1, 0.5 or 0, as 1-0, \
                     1/2-1/2 or 0-1, or as win, draw or loss",
                    shown(cell)
                ))
            }),
        }
    }

    /// Reads a name, a seat or a seat's heading. A number could count seats from 0 or from 1.
    fn winner(&self, cell: &str, record: &Record) -> Result<Option<f64>> {
        if words::is_missing(cell) {
            return Ok(None);
        }
        let points = (self.seat(|seat| record.cell(seat) == cell))
            .or_else(|| words::winning_seat(cell))
            .or_else(|| self.seat(|seat| alike(record.cell(seat), cell)))
            .or_else(|| self.seat(|seat| self.keys[seat] == key(cell)));
        if points.is_none() {
            let cell = shown(cell);
            bail!("the winner {cell} is neither player; give a name, `first`, `second` or `draw`");
        }
        Ok(points)
    }

    /// Whether a result that is taken as White's could be Black's, who moves first in Go.
    pub fn could_be_blacks(&self, record: &Record) -> bool {
        const NO_COLOUR: &[&str] = &["1", "0", "1.0", "0.0", "win", "won", "loss", "lose", "lost"];
        self.second.is_some_and(|second| second < self.first && self.keys[second].contains("black"))
            && matches!(self.outcome, Outcome::Result(at) if words::is_any(record.cell(at), NO_COLOUR))
    }

    /// The first seat's points, if the seat whose column `has_won` did.
    fn seat(&self, has_won: impl Fn(usize) -> bool) -> Option<f64> {
        if has_won(self.first) { Some(1.0) } else { has_won(self.second?).then_some(0.0) }
    }

    #[inline]
    pub fn end(&self, record: &Record) -> Result<End> {
        let Some(end) = self.end.map(|column| record.cell(column)) else { return Ok(End::Over) };
        let fault = self.fault.map_or("", |column| record.cell(column));
        if let Some(end) = End::from_cells(end.as_bytes(), fault.as_bytes()) {
            return Ok(end);
        }
        let lower = [end, fault].map(str::to_ascii_lowercase);
        match End::from_cells(lower[0].as_bytes(), lower[1].as_bytes()) {
            Some(end) => Ok(end),
            None if end.is_empty() && fault.is_empty() => Ok(End::Over),
            None if lower[0] == "forfeit" => bail!(
                "this forfeit's `fault` is {}; use one of: {}",
                if fault.is_empty() { "missing".into() } else { shown(fault) },
                Cause::ALL.map(Cause::name).join(", ")
            ),
            None => bail!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
        }
    }
}

/// An `id` or a count of moves. Other tools use those headings for other things, which are left.
#[inline]
pub fn whole_number<T: std::str::FromStr>(record: &Record, column: Option<usize>) -> Option<T> {
    let cell = record.cell(column?);
    cell.parse().ok().or_else(|| cell.strip_suffix(".0")?.parse().ok())
}
