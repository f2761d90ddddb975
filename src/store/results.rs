//! Reading and writing `results.csv`.
//!
//! Format 1 is for one or two seats, and gives the first seat's score or points. Format 2 is for
//! more, and gives each seat's score and fault.

use std::path::Path;

use csv::ByteRecord;

use super::append::AppendCsv;
use super::cells::{CsvReader, number};
use super::identity::{IdentityReader, IdentityWriter};
use super::layout::Layout;
use crate::base::error::{Error, Result, bail};
use crate::model::schedule::Fixture;
use crate::model::scoring::{DRAW, is_points};
use crate::model::{Cause, End, GameResult, Measure, Roster, Trace};

pub const FILE: &str = "results.csv";

pub struct ResultsWriter {
    pub file: AppendCsv,
    layout: Layout,
    identity: IdentityWriter,
    line: ByteRecord,
}

impl ResultsWriter {
    /// Begins a run's file anew, with a column for each metric of its roster.
    pub fn replacing(folder: &Path, layout: Layout, roster: &Roster) -> Result<Self> {
        let headings = layout.headings(&roster.metrics);
        Ok(Self {
            file: AppendCsv::replacing(folder.join(FILE), &headings)?,
            layout,
            identity: IdentityWriter::new(roster),
            line: ByteRecord::new(),
        })
    }

    /// Adds a result, whose metrics are in the order of the columns.
    #[inline]
    pub fn append(&mut self, result: &GameResult) -> Result<()> {
        self.begin_line(result);
        for &metric in &result.metrics {
            push_decimal(metric, &mut self.line);
        }
        self.file.append(result.id, &self.line)
    }

    /// Adds the result that `source` has just read. The cells of its metrics stay as they are,
    /// since a column may be the user's own notes.
    pub fn copy(&mut self, result: &GameResult, source: &ResultsReader) -> Result<()> {
        let has_text = |&&column: &&usize| !source.line[column].is_empty();
        if let Some(column) = source.unknown_columns.iter().find(has_text) {
            bail!(
                "{}:1: column {} would be lost, as its heading is taken; rename it",
                source.file.path().display(),
                column + 1
            );
        }
        self.begin_line(result);
        for (column, &metric) in source.metrics.iter().zip(&result.metrics) {
            let cell = column.map_or(&b""[..], |column| &source.line[column]);
            // A deal's feature may have been filled in, or corrected.
            let is_new = !metric.is_nan()
                && (cell.is_empty() || number(cell).is_some_and(|old: f64| old != metric));
            if is_new { push_decimal(metric, &mut self.line) } else { self.line.push_field(cell) }
        }
        self.file.append(result.id, &self.line)
    }

    /// All but the metrics.
    #[inline]
    fn begin_line(&mut self, result: &GameResult) {
        let line = &mut self.line;
        let mut digits = itoa::Buffer::new();
        let [end, fault] = result.end().cells();
        let is_format_1 = self.layout.seats <= 2;
        line.clear();
        line.push_field(digits.format(result.id).as_bytes());
        self.identity.write(result, line);
        if is_format_1 {
            push_decimal(result.value(0), line);
        } else {
            push_scores(result, self.layout.measure, line);
        }
        line.push_field(result.moves.map_or("", |moves| digits.format(moves)).as_bytes());
        line.push_field(end.as_bytes());
        if is_format_1 {
            line.push_field(fault.as_bytes());
        } else {
            line.push_field(faults_cell(result).as_bytes());
        }
        match result.trace {
            Some(trace) => line.push_field(&trace.cell()),
            None => line.push_field(b""),
        }
        if is_format_1 && self.layout.has_scores {
            push_scores(result, self.layout.measure, line);
        }
    }

    pub fn close(self) -> Result<()> {
        self.file.close(|line| number(line.get(0)?))
    }
}

/// Adds each seat's score, as it is to be read by `measure`.
///
/// Two seats' scores that say nothing more are written as their points, which is all that is known
/// of the lines from before the file gained these columns.
fn push_scores(result: &GameResult, measure: Measure, line: &mut ByteRecord) {
    let are_points = result.seats.len() == 2 && !result.has_telling_scores();
    let is_reversed = measure == Measure::Cost && result.measure != Measure::Cost;
    for (index, seat) in result.seats.iter().enumerate() {
        let score = if are_points { result.value(index) } else { seat.score };
        push_decimal(if is_reversed { -score } else { score }, line);
    }
}

/// Each seat's fault, as in `seat1:crash seat3:timeout`.
fn faults_cell(result: &GameResult) -> String {
    let seats = result.seats.iter().zip(1..);
    let faults =
        seats.filter_map(|(seat, number)| Some(format!("seat{number}:{}", seat.fault?.name())));
    faults.collect::<Vec<_>>().join(" ")
}

/// Undoes [`faults_cell`].
fn read_faults(cell: &[u8], result: &mut GameResult) -> Option<()> {
    for fault in str::from_utf8(cell).ok()?.split_whitespace() {
        let (number, cause) = fault.strip_prefix("seat")?.split_once(':')?;
        let seat = result.seats.get_mut(number.parse::<usize>().ok()?.checked_sub(1)?)?;
        seat.fault = Some(Cause::named(cause.as_bytes())?);
    }
    Some(())
}

/// Adds the shortest text that reads back as `value`; nothing for an unknown one.
#[inline]
fn push_decimal(value: f64, line: &mut ByteRecord) {
    if value == f64::from(value as i32) {
        line.push_field(itoa::Buffer::new().format(value as i32).as_bytes());
    } else if value == DRAW {
        line.push_field(b"0.5");
    } else if value.is_finite() {
        line.push_field(value.to_string().as_bytes());
    } else {
        line.push_field(b"");
    }
}

/// Whether the last line has no newline, but has words in a column after topseed's `own`. No kill
/// leaves that, so the user has saved the file.
fn ends_in_a_note(file: &CsvReader, own: &[String]) -> bool {
    let mut line = csv::Reader::from_reader(&file.torn_line[..]);
    let cells = line.byte_headers().into_iter().flatten();
    let mut added = cells.zip(&file.headings).filter(|(_, heading)| !own.contains(heading));
    added.any(|(cell, _)| cell.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()))
}

const IMPOSSIBLE_SCORE: &str = "its score is not a possible one";
const UNKNOWN_END: &str = "its end or fault is unknown";

/// Reads a folder's results, with the agents and metrics of a roster.
pub struct ResultsReader<'a> {
    file: CsvReader,
    layout: Layout,
    roster: &'a Roster,
    line: ByteRecord,
    identity: IdentityReader,
    /// None in format 2.
    value: Option<usize>,
    /// By seat, if the file has them.
    scores: Vec<usize>,
    moves: usize,
    end: usize,
    fault: usize,
    trace: usize,
    /// None for a metric that the file lacks.
    metrics: Vec<Option<usize>>,
    /// Those that are neither topseed's nor among the metrics.
    unknown_columns: Vec<usize>,
}

impl<'a> ResultsReader<'a> {
    pub fn open(folder: &Path, layout: Layout, roster: &'a Roster) -> Result<Self> {
        let mut file = CsvReader::open(&folder.join(FILE))?;
        let layout = layout.as_in(&file.headings);
        let own = layout.headings(&[]);
        if ends_in_a_note(&file, &own) {
            file = CsvReader::open_resaved(&folder.join(FILE))?;
        }
        let place = |heading: &String| file.headings.iter().position(|known| known == heading);
        let mut known: Vec<_> = layout.headings(&roster.metrics).iter().filter_map(place).collect();
        // Scores are dropped where a run is merged with one that kept none.
        let scores = Layout { has_scores: true, ..layout }.score_headings();
        known.extend(
            scores.map(|heading| place(&heading)).collect::<Option<Vec<_>>>().unwrap_or_default(),
        );
        let unknown_columns = (0..file.headings.len()).filter(|at| !known.contains(at)).collect();
        file.fewest_cells = own.iter().filter_map(place).max().map_or(0, |last| last + 1);
        let scores = layout.score_headings().map(|heading| file.column(&heading));
        let metrics = roster.metrics.iter().map(|metric| layout.heading_of(metric));
        Ok(Self {
            identity: IdentityReader::find(layout.seats, &file)?,
            value: layout.value_heading().map(|heading| file.column(heading)).transpose()?,
            scores: scores.collect::<Result<_>>()?,
            moves: file.column("moves")?,
            end: file.column("end")?,
            fault: file.column("fault")?,
            trace: file.column("trace")?,
            metrics: metrics.map(|heading| file.column(&heading).ok()).collect(),
            unknown_columns,
            line: ByteRecord::new(),
            file,
            layout,
            roster,
        })
    }

    /// The next result, without its id.
    #[inline]
    pub fn next(&mut self) -> Result<Option<GameResult>> {
        if !self.file.next(&mut self.line)? {
            return Ok(None);
        }
        self.parse().map(Some).map_err(|cause| self.damaged(cause))
    }

    /// Blames the line that was read last.
    pub fn damaged(&self, cause: &str) -> Error {
        self.file.damaged(&self.line, cause)
    }

    #[inline]
    fn parse(&self) -> Result<GameResult, &'static str> {
        let line = &self.line;
        let game = self
            .identity
            .read(line, self.roster)
            .ok_or("its deal or an agent is not this run's")?;
        let deal = Some(game.deal);
        let outcome = match self.value {
            Some(column) => self.format_1(game, column)?,
            None => self.format_2(&game)?,
        };
        let metrics = self.metrics.iter().map(|&column| number(&line[column?]));
        Ok(GameResult {
            deal,
            moves: number(&line[self.moves]),
            trace: Trace::from_cell(&line[self.trace]),
            metrics: metrics.map(|value| value.unwrap_or(f64::NAN)).collect(),
            ..outcome
        })
    }

    #[inline]
    fn format_1(&self, game: Fixture, value_column: usize) -> Result<GameResult, &'static str> {
        let line = &self.line;
        let is_possible = |value: &f64| match game.agents.len() {
            1 => value.is_finite(),
            _ => is_points(*value),
        };
        let value = number(&line[value_column]).filter(is_possible).ok_or(IMPOSSIBLE_SCORE)?;
        let end = End::from_cells(&line[self.end], &line[self.fault]).ok_or(UNKNOWN_END)?;
        let mut result = GameResult::stated(game.agents, value, end);
        if self.layout.has_scores {
            self.read_scores(&mut result)?;
            if result.value(0) != value {
                return Err("its result doesn't follow from its scores");
            }
        } else if self.layout.keeps_scores && self.layout.measure == Measure::Score {
            // The points are the scores, or the file would have columns for them.
            result.measure = Measure::Score;
        }
        Ok(result)
    }

    fn format_2(&self, game: &Fixture) -> Result<GameResult, &'static str> {
        let end = &self.line[self.end];
        let mut result = GameResult { capped: end == b"cap", ..game.result() };
        self.read_scores(&mut result)?;
        read_faults(&self.line[self.fault], &mut result).ok_or(UNKNOWN_END)?;
        if result.end().cells()[0].as_bytes() == end { Ok(result) } else { Err(UNKNOWN_END) }
    }

    fn read_scores(&self, result: &mut GameResult) -> Result<(), &'static str> {
        result.measure = self.layout.measure;
        for (seat, &column) in result.seats.iter_mut().zip(&self.scores) {
            let score = number(&self.line[column]).filter(|score: &f64| score.is_finite());
            seat.score = score.ok_or(IMPOSSIBLE_SCORE)?;
        }
        Ok(())
    }
}
