//! CSV and its relatives, with what people put around the games: titles, notes and totals.

mod cells;
mod columns;
mod numbers;
mod record;

use std::collections::BTreeSet;

use self::columns::{Columns, key};
use self::numbers::Numbers;
use self::record::Record;
use super::intake::{Game, Intake};
use super::skips::Reason;
use super::words::{self, is_any, shown};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{LINE_BYTES, METRICS_IN_A_FILE};
use crate::base::text::Lines;
use crate::model::{Roster, Trace};

const STUDIED_LINES: usize = 2_000;

/// A table's row of headings.
pub struct Header {
    lines_above: usize,
    separator: u8,
    headings: Record,
    columns: Box<Columns>,
}

impl Header {
    /// The header that `line` is, if it is one. `start` is the start of its file.
    pub fn find(line: &str, lines_above: usize, start: &str) -> Option<Self> {
        let declared = start.trim_start_matches('"').strip_prefix("sep=");
        let declared = declared.and_then(|rest| rest.bytes().next()).filter(u8::is_ascii);
        declared.into_iter().chain(*b",;\t|").find_map(|separator| {
            let headings = Record::of(line, separator)?;
            let columns = Box::new(Columns::under(&headings)?);
            Some(Self { lines_above, separator, headings, columns })
        })
    }
}

pub fn read(lines: &mut Lines, header: Header, intake: &mut Intake) -> Result<()> {
    let (above, separator) = (header.lines_above, header.separator);
    let mut table = Table::new(header, lines.ahead(), intake.roster)
        .map_err(|error| intake.at(above as u64 + 1, error))?;
    for _ in 0..=above {
        // Sorting a sheet can move its headings down among the games.
        if let Some(line) = lines.next()?
            && Record::of(line.text, separator).is_some_and(|record| table.has_result(&record))
        {
            intake.skip(Reason::AboveHeadings, line.number);
        }
    }
    let mut record = Record::new(separator);
    while let Some((line, ended)) = next_record(lines, &mut record, intake)? {
        if !ended && table.is_cut_short(&record) {
            intake.skip(Reason::Torn, line);
        } else {
            table.row(&record, line, lines, intake)?;
        }
    }
    Ok(())
}

/// Reads a row, and returns its first line's number and whether its last line was ended.
fn next_record(
    lines: &mut Lines,
    record: &mut Record,
    intake: &Intake,
) -> Result<Option<(u64, bool)>> {
    let (mut start, mut bytes) = (None, 0);
    while let Some(line) = lines.next()? {
        let start = *start.get_or_insert(line.number);
        record.split(line.text).map_err(|error| intake.at(start, error))?;
        if !record.is_open() || (!line.ended && start == line.number) {
            return Ok(Some((start, line.ended)));
        }
        bytes += line.text.len() + 1;
        if bytes > LINE_BYTES {
            let message = "this line's quoted cell is past the limit of 1 MB; close its quote";
            return Err(intake.at(start, Error::new(message)));
        }
    }
    let unclosed = Error::new("this line's quote is never closed; close or remove it");
    start.map_or(Ok(None), |start| Err(intake.at(start, unclosed)))
}

struct Table {
    columns: Columns,
    numbers: Numbers,
    /// Each metric's column, and its place in the roster.
    metrics: Vec<(usize, usize)>,
    values: Vec<f64>,
    /// The count of cells in the last game's row, or at first in the header.
    usual_width: usize,
}

impl Table {
    /// Studies the start of the file, for its decimal mark and for columns of text.
    fn new(header: Header, start: &str, roster: &mut Roster) -> Result<Self> {
        let Header { lines_above, separator, headings, columns } = header;
        columns.check(&headings)?;
        let mut named = columns.metrics(&headings);
        if named.len() > METRICS_IN_A_FILE {
            bail!("there are more metrics than the limit of 1,000; remove some columns");
        }
        let mut numbers = Numbers::new(separator);
        let scores = columns.outcome.number_columns();
        let (mut has_number, mut has_text) = (BTreeSet::new(), BTreeSet::new());
        let mut record = Record::new(separator);
        for line in start.lines().skip(lines_above + 1).take(STUDIED_LINES) {
            if record.split(line).is_err() {
                break;
            }
            for &column in scores.iter().chain(named.iter().map(|(column, _)| column)) {
                let cell = record.cell(column);
                if numbers.study(cell) {
                    has_number.insert(column);
                } else if !words::is_missing(cell) {
                    has_text.insert(column);
                }
            }
        }
        named.retain(|(column, _)| has_number.contains(column) || !has_text.contains(column));

        let mut place = |name: &str| {
            roster.metrics.iter().position(|known| known == name).unwrap_or_else(|| {
                roster.metrics.push(name.to_owned());
                roster.metrics.len() - 1
            })
        };
        let metrics = named.into_iter().map(|(column, name)| (column, place(name))).collect();
        let values = vec![f64::NAN; roster.metrics.len()];
        Ok(Self { columns: *columns, numbers, metrics, values, usual_width: headings.len() })
    }

    fn row(&mut self, record: &Record, line: u64, rest: &Lines, intake: &mut Intake) -> Result<()> {
        let (first, second) = self.columns.names(record);
        if !first.starts_with(char::is_alphanumeric) && record.cells().all(is_decoration) {
            return Ok(());
        }
        if second.is_none() && !self.columns.is_own() && is_solo_summary(first, rest, intake) {
            intake.skip(Reason::Totals, line);
            return Ok(());
        }
        if self.columns.could_be_blacks(record) {
            intake.skip(Reason::TakenAsWhites, line);
        }
        let nameless = first.is_empty() || second == Some("");
        // A lone cell of text is a note, unless it is an agent whose score is missing.
        let is_note = || filled(record).nth(1).is_none() && intake.roster.find(first).is_none();
        let problem = match self.game(record, line, first, second) {
            Ok(game) if !nameless && (game.score.is_some() || !is_note()) => {
                return intake.add(&game);
            }
            Ok(Game { score: Some(_), .. }) => {
                Some(Error::new("an agent's name is missing; fill it in, or remove the row"))
            }
            Ok(_) => None,
            Err(error) => Some(error).filter(|_| !nameless),
        };
        // The row is no game, which is fine if it is something else that belongs in a table.
        let is_header = || record.cells().map(key).eq(self.columns.keys.iter().map(String::as_str));
        let label = filled(record).next().unwrap_or("");
        match problem {
            _ if is_header() => {}
            _ if is_summary(label) && intake.roster.find(label).is_none() => {
                intake.skip(Reason::Totals, line);
            }
            Some(error) if !label.starts_with('#') => return Err(intake.at(line, error)),
            _ => intake.skip(Reason::Note, line),
        }
        Ok(())
    }

    fn game<'a>(
        &'a mut self,
        record: &'a Record,
        line: u64,
        first: &'a str,
        second: Option<&'a str>,
    ) -> Result<Game<'a>> {
        self.check_width(record)?;
        let columns = &self.columns;
        let score = columns.score(record, &mut self.numbers)?;
        for &(column, place) in &self.metrics {
            self.values[place] = self.numbers.read(record.cell(column))?.unwrap_or(f64::NAN);
        }
        if score.is_some() {
            self.usual_width = record.len();
        }
        Ok(Game {
            line,
            id: cells::whole_number(record, columns.id),
            deal: columns.deal.map_or("", |column| record.cell(column)),
            first,
            second,
            exact_names: columns.is_own(),
            score,
            moves: cells::whole_number(record, columns.moves),
            end: columns.end(record)?,
            trace: columns
                .trace
                .and_then(|column| Trace::from_cell(record.cell(column).as_bytes())),
            metrics: &self.values,
            ..Game::default()
        })
    }

    /// A separator within a name or a number, as in `0,5`, moves the cells after it along.
    fn check_width(&self, record: &Record) -> Result<()> {
        let keys = &self.columns.keys;
        if record.len() <= keys.len() {
            return Ok(());
        }
        let headed = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        if let Some(extra) = record.cells().skip(headed).find(|cell| !cell.is_empty()) {
            bail!(
                "the row has {} cells under {} headings, with {} left over; put quotes around a \
                 name or number that holds the separator",
                record.len(),
                keys.len(),
                shown(extra)
            );
        }
        Ok(())
    }

    fn has_result(&mut self, record: &Record) -> bool {
        !record.cell(self.columns.first).is_empty()
            && matches!(self.columns.score(record, &mut self.numbers), Ok(Some(_)))
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, record: &Record) -> bool {
        let columns = &self.columns;
        let Some(last) = record.len().checked_sub(1).filter(|_| !record.is_open()) else {
            return true;
        };
        let cell = record.cell(last);
        if filled(record).next().is_none_or(|label| is_decoration(label) || is_summary(label)) {
            false
        } else if record.len() < self.usual_width.min(columns.keys.len()) {
            true
        } else if Some(last) == columns.trace && columns.is_own() {
            cell.starts_with('t') && cell.len() < Trace::EMPTY.cell().len()
        } else {
            last == columns.outcome.column()
                && columns.second.is_some()
                && words::is_cut_result(cell)
        }
    }
}

fn filled(record: &Record) -> impl Iterator<Item = &str> {
    record.cells().filter(|cell| !cell.is_empty())
}

/// Nothing, a ruled line, or the fence around a table copied from Markdown.
fn is_decoration(cell: &str) -> bool {
    cell.starts_with("```") || cell.chars().all(|c| "-=:_".contains(c))
}

fn is_total(label: &str) -> bool {
    is_any(label, &["total", "totals", "subtotal", "grand total", "overall", "summe", "gesamt"])
}

fn is_summary(label: &str) -> bool {
    const STATISTICS: &[&str] = &["sum", "mean", "average", "avg", "median", "count", "stdev"];
    let label = label.strip_suffix(':').unwrap_or(label);
    is_total(label) || is_any(label, STATISTICS)
}

/// `Average,512` has the shape of a solo game. But an agent of that name would play again.
fn is_solo_summary(name: &str, rest: &Lines, intake: &Intake) -> bool {
    is_summary(name)
        && intake.has_games()
        && intake.roster.find(name).is_none()
        && (is_total(name) || !rest.ahead().contains(name))
}
