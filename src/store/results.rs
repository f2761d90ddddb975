//! `results.csv` in format 1: a codec for results of one or two seats.

use std::path::Path;

use csv::ByteRecord;

use super::append::AppendCsv;
use super::cells::{CsvReader, number};
use super::identity::{IdentityReader, IdentityWriter};
use crate::base::error::{Error, Result};
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{End, GameResult, Roster, Trace};

pub const FILE: &str = "results.csv";
const SOLO: [&str; 8] = ["id", "deal", "agent", "score", "moves", "end", "fault", "trace"];
const VERSUS: [&str; 9] =
    ["id", "deal", "first", "second", "result", "moves", "end", "fault", "trace"];

fn fixed_headings(seats: usize) -> &'static [&'static str] {
    if seats == 1 { &SOLO } else { &VERSUS }
}

/// A metric's heading, kept clear of the fixed ones.
pub fn metric_heading(name: &str) -> String {
    if SOLO.contains(&name) || VERSUS.contains(&name) {
        format!("metric_{name}")
    } else {
        name.into()
    }
}

/// The metrics that a folder's results have columns for.
pub fn metrics(folder: &Path, seats: usize) -> Result<Vec<String>> {
    let mut headings = CsvReader::open(&folder.join(FILE))?.headings;
    headings.retain(|heading| !fixed_headings(seats).contains(&heading.as_str()));
    Ok(headings)
}

pub struct ResultsWriter {
    pub file: AppendCsv,
    identity: IdentityWriter,
    line: ByteRecord,
}

impl ResultsWriter {
    /// Begins the folder's file anew, with a column for each metric of `roster`.
    pub fn replacing(folder: &Path, seats: usize, roster: &Roster) -> Result<Self> {
        let fixed = fixed_headings(seats).iter().map(ToString::to_string);
        let headings: Vec<_> = fixed.chain(roster.metrics.iter().cloned()).collect();
        Ok(Self {
            file: AppendCsv::replacing(folder.join(FILE), &headings)?,
            identity: IdentityWriter::new(roster),
            line: ByteRecord::new(),
        })
    }

    /// Adds a result, whose metrics are in the order of the columns.
    #[inline]
    pub fn append(&mut self, result: &GameResult) -> Result<()> {
        let line = &mut self.line;
        let mut digits = itoa::Buffer::new();
        line.clear();
        line.push_field(digits.format(result.id).as_bytes());
        self.identity.write(result, line);
        push_decimal(result.value(0), line);
        line.push_field(result.moves.map_or("", |moves| digits.format(moves)).as_bytes());
        for cell in result.end().cells() {
            line.push_field(cell.as_bytes());
        }
        match result.trace {
            Some(trace) => line.push_field(&trace.cell()),
            None => line.push_field(b""),
        }
        for &metric in &result.metrics {
            push_decimal(metric, line);
        }
        self.file.append(result.id, line)
    }

    pub fn close(self) -> Result<()> {
        self.file.close(|line| number(line.get(0)?))
    }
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

/// Reads a folder's results, with the agents and metrics of a roster.
pub struct ResultsReader<'a> {
    file: CsvReader,
    roster: &'a Roster,
    line: ByteRecord,
    identity: IdentityReader,
    value: usize,
    moves: usize,
    end: usize,
    fault: usize,
    trace: usize,
    /// None for a metric that the file lacks.
    metrics: Vec<Option<usize>>,
}

impl<'a> ResultsReader<'a> {
    pub fn open(folder: &Path, seats: usize, roster: &'a Roster) -> Result<Self> {
        let file = CsvReader::open(&folder.join(FILE))?;
        Ok(Self {
            identity: IdentityReader::find(seats, &file)?,
            value: file.column(if seats == 1 { "score" } else { "result" })?,
            moves: file.column("moves")?,
            end: file.column("end")?,
            fault: file.column("fault")?,
            trace: file.column("trace")?,
            metrics: roster.metrics.iter().map(|metric| file.column(metric).ok()).collect(),
            line: ByteRecord::new(),
            file,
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
        let is_possible = |value: &f64| match game.agents.len() {
            1 => value.is_finite(),
            _ => [WIN, DRAW, LOSS].contains(value),
        };
        let value = number(&line[self.value])
            .filter(is_possible)
            .ok_or("its score is not a possible one")?;
        let end = End::from_cells(&line[self.end], &line[self.fault])
            .ok_or("its end or fault is unknown")?;
        let metrics = self.metrics.iter().map(|&column| number(&line[column?]));
        Ok(GameResult {
            deal: Some(game.deal),
            moves: number(&line[self.moves]),
            trace: Trace::from_cell(&line[self.trace]),
            metrics: metrics.map(|value| value.unwrap_or(f64::NAN)).collect(),
            ..GameResult::stated(game.agents, value, end)
        })
    }
}
