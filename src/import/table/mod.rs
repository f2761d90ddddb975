//! Tables of results, with what people put around the games: titles, notes and totals.
//!
//! [`csv`] and [`records`] give the rows. [`headings`], [`columns`] and [`seats`] find what each
//! column holds, and [`doubts`] checks that against the first rows. [`outcome`] and [`games`] read
//! the cells.

mod columns;
pub mod csv;
mod doubts;
mod games;
mod headings;
mod monitor;
mod numbers;
mod outcome;
pub mod records;
mod row;
mod seats;
mod summaries;

use std::borrow::Cow;
use std::mem;

use self::columns::{Columns, Layout};
use self::doubts::Sample;
use self::games::Play;
use self::headings::{Headings, TASK, key};
use self::numbers::Numbers;
use self::outcome::{Notation, Outcome};
use self::row::Row;
use self::summaries::{Summaries, Verdict, is_summary};
use super::intake::{Fields, Game, Intake};
use super::pairing::Clues;
use super::skips::Reason;
use super::words::{self, shown};
use crate::base::error::{Error, Result, bail};
use crate::base::limits::{GAMES_IN_TOTALS, METRICS_IN_A_FILE};
use crate::base::names;
use crate::model::{BySeat, End, GameResult, Measure, Trace};

const STUDIED_ROWS: usize = 2_000;

struct Table {
    columns: Columns,
    notation: Notation,
    numbers: Numbers,
    measure: Measure,
    /// Each metric's column, and its place in the roster.
    metrics: Vec<(usize, usize)>,
    /// The agent and the task of a file with no column for them.
    usual_agent: String,
    usual_task: String,
    first_row: Row,
    /// The count of cells in the last game's row, or at first in the header.
    usual_width: usize,
    summaries: Summaries,
    games_in_totals: u64,
    /// The games of the row at hand, and what to warn of in it.
    plays: Vec<Play>,
    doubt: Option<Reason>,
}

impl Table {
    /// Studies the first rows, for their notation and for columns that could be misread.
    fn new(
        mut columns: Columns,
        start: &[Row],
        separator: u8,
        intake: &mut Intake,
    ) -> Result<Self> {
        let line = columns.headings.row.line;
        let rows = start.iter().filter(|row| may_be_game(row, &columns.headings));
        let rows: Vec<_> = rows.collect();
        let sample = Sample(&rows);
        columns.check().map_err(|error| intake.at(line, error))?;
        for warning in columns.settle(sample).map_err(|error| intake.at(line, error))? {
            intake.warn(warning);
        }
        let metrics = enter_metrics(&columns, sample, intake)?;
        let mut numbers = Numbers::new(separator);
        for column in columns.scores().into_iter().chain(metrics.iter().map(|metric| metric.0)) {
            sample.cells(column).for_each(|cell| _ = numbers.study(cell));
        }
        Ok(Self {
            notation: match &columns.layout {
                Layout::Seats(seats) => Notation::of(seats, &columns.headings, sample),
                _ => Notation::default(),
            },
            numbers,
            measure: if intake.reading().lower_is_better { Measure::Cost } else { Measure::Score },
            metrics,
            usual_agent: monitor::agent_name(intake.path),
            usual_task: String::new(),
            first_row: rows.first().map_or_else(Row::default, |&row| row.clone()),
            usual_width: columns.headings.row.len(),
            summaries: Summaries::default(),
            games_in_totals: 0,
            plays: Vec::new(),
            doubt: None,
            columns,
        })
    }

    #[inline]
    fn add(&mut self, row: &Row, intake: &mut Intake) -> Result<()> {
        if row.is_decoration() {
            return Ok(());
        }
        if row.is_unended && self.is_cut_short(row) {
            intake.skip(Reason::Torn, row.line);
            return Ok(());
        }
        let problem = self.read(row).err();
        let is_finished = self.plays.iter().any(|play| play.result.is_some());
        let is_nameless = self
            .plays
            .iter()
            .any(|play| play.names.iter().any(|&column| self.name(row, column).is_empty()));
        if problem.is_none() && is_finished && !is_nameless {
            self.usual_width = row.len();
            return self.add_finished(row, intake);
        }
        // The row is no finished game, which is fine if it is something else that belongs here.
        let label = row.label();
        let is_known = intake.roster.find(label).is_some();
        let is_lone_text = row.filled().nth(1).is_none() && !is_known;
        match problem {
            _ if is_header(row, &self.columns.headings) => {}
            _ if is_summary(label) && !is_known => intake.skip(Reason::Totals, row.line),
            _ if label.starts_with('#') && !is_known => intake.skip(Reason::Note, row.line),
            Some(error) if !self.lacks_name(row) => return Err(intake.at(row.line, error)),
            None if is_finished => {
                let error = Error::new("an agent's name is missing; fill it in, or remove the row");
                return Err(intake.at(row.line, error));
            }
            None if !is_nameless && !is_lone_text => return self.hand_on(row, intake),
            _ => intake.skip(Reason::Note, row.line),
        }
        Ok(())
    }

    /// Holds back a solo row that may be a total.
    #[inline]
    fn add_finished(&mut self, row: &Row, intake: &mut Intake) -> Result<()> {
        match self.columns.layout {
            Layout::Solo { agent: Some(agent), .. } if !self.columns.is_own() => {
                let name = row.cell(agent);
                let score = self.plays[0].result.as_ref().map_or(0.0, |result| result.value(0));
                if !is_summary(name) || intake.roster.find(name).is_some() {
                    self.summaries.count_game(score);
                    return self.hand_on(row, intake);
                }
                match self.summaries.judge(name, score, row) {
                    Verdict::Unknown => {}
                    Verdict::Totals => intake.skip(Reason::Totals, row.line),
                    Verdict::Game(earlier) => {
                        self.read_again(&earlier, intake)?;
                        self.read_again(row, intake)?;
                    }
                }
            }
            Layout::Solo { agent: None, .. } | Layout::Wide(_) if is_summary(row.label()) => {
                intake.skip(Reason::Totals, row.line);
            }
            _ => self.hand_on(row, intake)?,
        }
        Ok(())
    }

    fn finish(mut self, intake: &mut Intake) -> Result<()> {
        for (row, is_game) in mem::take(&mut self.summaries).rest(intake.roster.agents().len()) {
            if is_game {
                self.read_again(&row, intake)?;
            } else {
                intake.skip(Reason::Totals, row.line);
            }
        }
        Ok(())
    }

    fn read_again(&mut self, row: &Row, intake: &mut Intake) -> Result<()> {
        self.read(row).map_err(|error| intake.at(row.line, error))?;
        self.hand_on(row, intake)
    }

    /// Reads a row's games into `plays`.
    #[inline]
    fn read(&mut self, row: &Row) -> Result<()> {
        self.plays.clear();
        self.doubt = None;
        self.check_width(row)?;
        let columns = &self.columns;
        let end = match columns.end {
            Some(end) if columns.has_seat_faults(row) => games::end(row.cell(end), "crash")?,
            Some(end) => games::end(row.cell(end), row.optional(columns.fault))?,
            None => End::Over,
        };
        match &columns.layout {
            Layout::Solo { agent, score } => {
                let score = self.numbers.read(row.cell(*score))?;
                self.plays.push(solo(agent.unwrap_or(usize::MAX), score, end));
            }
            Layout::Wide(agents) => {
                for &agent in agents {
                    self.plays.push(solo(agent, self.numbers.read(row.cell(agent))?, end));
                }
            }
            Layout::Seats(seats) => {
                let mut outcome = Outcome::new(seats, &columns.headings, &self.notation, row);
                outcome.plays(end, self.measure, &mut self.numbers, &mut self.plays)?;
                self.doubt = outcome.doubt;
            }
        }
        for result in self.plays.iter_mut().filter_map(|play| play.result.as_mut()) {
            if columns.has_seat_faults(row) {
                games::blame_seats(row.optional(columns.fault), result)?;
            }
            if let Layout::Seats(seats) = &columns.layout {
                result.seating = seats.seating(&columns.headings);
            }
            result.moves = row.whole_number(columns.moves);
            result.trace = columns.trace.and_then(|at| Trace::from_cell(row.cell(at).as_bytes()));
            for &(column, place) in &self.metrics {
                result.metrics.resize(result.metrics.len().max(place + 1), f64::NAN);
                result.metrics[place] = self.numbers.read(row.cell(column))?.unwrap_or(f64::NAN);
            }
        }
        Ok(())
    }

    /// Gives the games in `plays` to the intake.
    #[inline]
    fn hand_on(&mut self, row: &Row, intake: &mut Intake) -> Result<()> {
        self.check_row(row).map_err(|error| intake.at(row.line, error))?;
        if let Some(doubt) = self.doubt {
            intake.skip(doubt, row.line);
        }
        let columns = &self.columns;
        let mut plays = mem::take(&mut self.plays);
        for play in &mut plays {
            let names: BySeat<_> = play.names.iter().map(|&at| self.name(row, at)).collect();
            let game = Game {
                line: row.line,
                id: row.whole_number(columns.id),
                names: &names,
                exact_names: columns.is_own(),
                deal: row.optional(columns.deal),
                task: columns.task.map_or(&self.usual_task, |task| row.cell(task)),
                run: row.optional(columns.run),
                clues: Clues::default(),
                fields: &HeadedRow { headings: &columns.headings, row },
            };
            for _ in 0..play.times {
                intake.add(&game, play.result.as_mut())?;
            }
        }
        self.plays = plays;
        Ok(())
    }

    #[inline]
    fn check_row(&mut self, row: &Row) -> Result<()> {
        for play in self.plays.iter().filter(|play| play.times > 1) {
            self.games_in_totals = self.games_in_totals.saturating_add(play.times);
        }
        if self.games_in_totals > GAMES_IN_TOTALS {
            bail!(
                "the totals are past the limit of 10,000,000 games; divide them, or split the file"
            );
        }
        let Columns { headings, task, other_tasks, .. } = &self.columns;
        match other_tasks.iter().find(|&&other| row.cell(other) != self.first_row.cell(other)) {
            Some(&other) => doubts::refuse_rivals(headings, TASK, &[task.unwrap_or(other), other]),
            None => Ok(()),
        }
    }

    #[inline]
    fn name<'a>(&'a self, row: &'a Row, column: usize) -> &'a str {
        names::from_cell(match self.columns.layout {
            Layout::Solo { agent: None, .. } => &self.usual_agent,
            Layout::Wide(_) => self.columns.headings.row.cell(column),
            _ if self.columns.is_own() => row.exact_cell(column),
            _ => row.cell(column),
        })
    }

    fn lacks_name(&self, row: &Row) -> bool {
        match &self.columns.layout {
            Layout::Solo { agent: Some(agent), .. } => row.cell(*agent).is_empty(),
            Layout::Seats(seats) => {
                seats.names.columns[..2].iter().any(|&at| row.cell(at).is_empty())
            }
            _ => row.filled().nth(1).is_none() && row.len() < self.usual_width,
        }
    }

    /// A separator within a name or a number, as in `0,5`, moves the cells after it along.
    #[inline]
    fn check_width(&self, row: &Row) -> Result<()> {
        let keys = &self.columns.headings.keys;
        if row.len() <= keys.len() {
            return Ok(());
        }
        let headed = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        if let Some(extra) = row.cells().skip(headed).find(|cell| !cell.is_empty()) {
            bail!(
                "the row has {} cells under {} headings, with {} left over; put quotes around a \
                 name or number that holds the separator",
                row.len(),
                keys.len(),
                shown(extra)
            );
        }
        Ok(())
    }

    fn has_result(&mut self, row: &Row) -> bool {
        !self.lacks_name(row)
            && self.read(row).is_ok()
            && self.plays.iter().any(|play| play.result.is_some())
    }

    /// Whether a last row, which has no line end, stops before it should.
    fn is_cut_short(&self, row: &Row) -> bool {
        let columns = &self.columns;
        let last = row.len() - 1;
        let cell = row.cell(last);
        if is_summary(row.label()) {
            false
        } else if row.len() < self.usual_width.min(columns.headings.keys.len()) {
            true
        } else if Some(last) == columns.trace && columns.is_own() {
            cell.starts_with('t') && cell.len() < Trace::EMPTY.cell().len()
        } else {
            matches!(&columns.layout, Layout::Seats(seats) if seats.result == Some(last))
                && words::is_cut_result(cell)
        }
    }
}

fn solo(name: usize, score: Option<f64>, end: End) -> Play {
    let result = score.map(|score| GameResult::stated([0], score, end));
    Play { names: BySeat::from_slice(&[name]), result, times: 1 }
}

fn is_header(row: &Row, headings: &Headings) -> bool {
    row.cells().map(key).eq(headings.keys.iter().map(String::as_str))
}

fn may_be_game(row: &Row, headings: &Headings) -> bool {
    row.filled().count() >= headings.row.filled().count().min(2)
        && !row.is_decoration()
        && !row.label().starts_with("# ")
        && !is_summary(row.label())
        && !is_header(row, headings)
}

/// Adds a table's metrics to the roster. Returns each one's column, and its place there.
fn enter_metrics(
    columns: &Columns,
    sample: Sample,
    intake: &mut Intake,
) -> Result<Vec<(usize, usize)>> {
    let named = columns.metrics();
    if named.len() > METRICS_IN_A_FILE {
        let error =
            Error::new("there are more metrics than the limit of 1,000; remove some columns");
        return Err(intake.at(columns.headings.row.line, error));
    }
    let known = &mut intake.roster.metrics;
    let mut metrics = Vec::new();
    for (column, name) in named.into_iter().filter(|&(column, _)| sample.has_numbers(column)) {
        let place = known.iter().position(|known| known == name).unwrap_or(known.len());
        if place == known.len() {
            known.push(name.to_owned());
        }
        metrics.push((column, place));
    }
    Ok(metrics)
}

struct HeadedRow<'a> {
    headings: &'a Headings,
    row: &'a Row,
}

impl Fields for HeadedRow<'_> {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        self.headings.headed(name).map(|column| self.row.cell(column).into())
    }
}
