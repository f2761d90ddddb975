//! `results.csv`.

use std::io::Write;
use std::path::Path;

use csv::ByteRecord;

use super::ledger::{Lines, cell, number, text_of};
use crate::base::error::Result;
use crate::model::{End, GameResult, Roster, SeatResult, Trace};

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

/// The columns that identify a game: its deal and its agents.
pub struct Identity {
    deal: usize,
    agents: Vec<usize>,
}

impl Identity {
    pub fn headings(seats: usize) -> &'static [&'static str] {
        &fixed_headings(seats)[1..2 + seats]
    }

    pub fn find(seats: usize, column: impl Fn(&str) -> Result<usize>) -> Result<Self> {
        let mut columns: Vec<_> =
            Self::headings(seats).iter().map(|heading| column(heading)).collect::<Result<_>>()?;
        Ok(Self { deal: columns.remove(0), agents: columns })
    }

    /// Sets a row's deal and agents. None if the line has no deal, or an agent not in `roster`.
    #[inline]
    pub fn read(&self, record: &ByteRecord, roster: &Roster, row: &mut GameResult) -> Option<()> {
        row.deal = Some(number(record.get(self.deal)?)?);
        row.seats.clear();
        for &column in &self.agents {
            let agent = roster.find(text_of(record.get(column)?))?;
            row.seats.push(SeatResult { agent, ..SeatResult::default() });
        }
        Some(())
    }
}

/// Writes rows as lines.
pub struct Format {
    /// Each agent's cell, with the comma that follows it.
    agents: Vec<String>,
}

impl Format {
    pub fn new(roster: &Roster) -> Self {
        Self { agents: roster.agents().iter().map(|name| cell(name) + ",").collect() }
    }

    pub fn headings(seats: usize, metrics: &[String]) -> String {
        let fixed = fixed_headings(seats).iter().map(|heading| heading.to_string());
        fixed.chain(metrics.iter().map(|metric| cell(metric))).collect::<Vec<_>>().join(",")
    }

    #[inline]
    pub fn identity(&self, row: &GameResult, out: &mut Vec<u8>) {
        integer(row.deal.unwrap_or(0), out);
        out.push(b',');
        row.agents()
            .for_each(|agent| out.extend_from_slice(self.agents[usize::from(agent)].as_bytes()));
    }

    #[inline]
    pub fn line(&self, row: &GameResult, out: &mut Vec<u8>) {
        integer(row.id, out);
        out.push(b',');
        self.identity(row, out);
        decimal(row.value(0), out);
        out.push(b',');
        if let Some(moves) = row.moves {
            integer(moves, out);
        }
        if row.end() == End::Over {
            out.extend_from_slice(b",over,,");
        } else {
            let [end, fault] = row.end().cells();
            let _ = write!(out, ",{end},{fault},");
        }
        if let Some(trace) = row.trace {
            out.extend_from_slice(&trace.cell());
        }
        for &metric in &row.metrics {
            out.push(b',');
            decimal(metric, out);
        }
        out.push(b'\n');
    }
}

#[inline]
fn integer(value: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The shortest text that reads back as `value`; nothing for an unknown one.
#[inline]
fn decimal(value: f64, out: &mut Vec<u8>) {
    if value == f64::from(value as i32) {
        integer(value as i32, out);
    } else if value == 0.5 {
        out.extend_from_slice(b"0.5");
    } else if value.is_finite() {
        let _ = write!(out, "{value}");
    }
}

/// The metrics that a folder's results have columns for.
pub fn metrics(folder: &Path, seats: usize) -> Result<Vec<String>> {
    let mut headings = Lines::open(&folder.join(FILE))?.headings;
    headings.retain(|heading| !fixed_headings(seats).contains(&heading.as_str()));
    Ok(headings)
}

/// Reads a folder's rows, with the agents and metrics of `roster`. `visit` says what is wrong with
/// a row that it can't accept.
pub fn read(
    folder: &Path,
    seats: usize,
    roster: &Roster,
    mut visit: impl FnMut(&mut GameResult) -> Result<(), &'static str>,
) -> Result<()> {
    let mut lines = Lines::open(&folder.join(FILE))?;
    let identity = Identity::find(seats, |heading| lines.column(heading))?;
    let score = lines.column(fixed_headings(seats)[2 + seats])?;
    let [moves, end, fault, trace] =
        ["moves", "end", "fault", "trace"].map(|heading| lines.column(heading));
    let (moves, end, fault, trace) = (moves?, end?, fault?, trace?);
    let metrics: Vec<_> = roster.metrics.iter().map(|metric| lines.column(metric).ok()).collect();
    let (mut record, mut row) = (ByteRecord::new(), GameResult::default());
    while lines.next(&mut record)? {
        let mut parse = || {
            identity
                .read(&record, roster, &mut row)
                .ok_or("its deal or an agent is not this run's")?;
            let possible = |score: &f64| {
                if seats == 1 { score.is_finite() } else { [0.0, 0.5, 1.0].contains(score) }
            };
            let value =
                number(&record[score]).filter(possible).ok_or("its score is not a possible one")?;
            let end = End::from_cells(&record[end], &record[fault])
                .ok_or("its end or fault is unknown")?;
            row = GameResult { deal: row.deal, ..GameResult::stated(row.agents(), value, end) };
            row.moves = number(&record[moves]);
            row.trace = Trace::from_cell(&record[trace]);
            row.metrics.clear();
            let metric = |column: &Option<usize>| {
                column.and_then(|column| number(&record[column])).unwrap_or(f64::NAN)
            };
            row.metrics.extend(metrics.iter().map(metric));
            visit(&mut row)
        };
        parse().map_err(|cause| lines.damaged(&record, cause))?;
    }
    Ok(())
}
