//! Settling how a table is read: one proposal is tested against some rows, and taken or asked about.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::filter::{RowFilter, select};
use super::numbers::NumberFormat;
use super::{
    Columns, RowGame, RowReader, SampleRows, TableHeader, TableRow, checks, rivals, suggestions,
};
use crate::base::limits::METRICS_IN_A_FILE;
use crate::base::spreadsheet::from_cell;
use crate::import::Role::*;
use crate::import::file_import::FileImport;
use crate::import::{Asked, question};
use crate::model::{End, Measure};

/// None if `--where` admits none of the rows. `is_whole` says that the table has no others.
pub fn settle(
    head: &TableHeader,
    rows: &mut [TableRow],
    is_whole: bool,
    import: &mut FileImport,
) -> Asked<Option<RowReader>> {
    let reading = &import.importer.reading;
    let mut columns = Columns::propose(head, reading);
    columns.check_headed(columns.mapping.given().map(|(_, heading)| heading))?;
    let mut rows = select(&columns, rows, &mut Default::default());
    if rows.is_empty() && !(is_whole && columns.conditions.is_empty()) {
        return Ok(None);
    } else if head.row.separator.is_some() {
        rivals::refuse_other_tables(&columns, SampleRows(&rows))?;
    }
    let (filter, mut ids) =
        (RowFilter::new(&columns, SampleRows(&rows), is_whole), Default::default());
    rows.retain(|row| filter.skip_reason(row, &columns, &mut ids).is_none());
    let sample = SampleRows(&rows);
    rivals::settle(&mut columns, sample)?;
    if !columns.is_complete() {
        return Err(suggestions::ask(&columns, sample).on([&head.row]));
    }
    let metrics = metrics(head, &columns, sample, &mut import.roster.metrics)?;
    let numeric = columns.of(&[Score, Step, Result]).into_iter();
    let numeric = numeric.chain(metrics.iter().map(|own| own.0)).flat_map(|at| sample.cells(at));
    // `scores.oak` is oak's.
    let agent = |&at: &usize| from_cell(&columns.names[at]).trim_start_matches("scores.").into();
    let agents = match columns.is_long() {
        true => vec![head.file.agent.clone()],
        false => columns[Score].iter().map(agent).collect(),
    };
    let has_free_names = columns.has(Agent) && !columns.is_own();
    let has_sides = columns[Agent].len() == 2 && !columns.has(Match) && has_free_names;
    let mut labels = columns.of(&[Deal, Task, Run, Step, Moves]);
    labels.extend(columns.game_id());
    let has_seat_rows = columns.has(Match) && columns.is_long();
    let mut watched = [columns.roles.concat(), columns.unused()].concat();
    watched.retain(|at| !columns[Score].contains(at) && !columns.seats.names.contains(at));
    let mut reader = RowReader {
        numbers: NumberFormat::new(head.row.separator, numeric),
        exact_names: !has_free_names || checks::spellings_meet(&columns, sample),
        match_columns: has_seat_rows.then(|| columns.of(&[Match, Task, Step])),
        mirror_columns: (has_sides && !columns.is_pgn).then_some(labels),
        measure: if reading.lower_is_better { Measure::Cost } else { Measure::Score },
        by_score: reading.by_score,
        watched,
        agents,
        metrics,
        filter,
        columns,
        ..RowReader::default()
    };
    reader.learn_notation(sample);
    if !reader.columns.has(Starter) {
        reader.seating = reader.columns.seats.seating();
    }
    checks::check(&reader, sample)?;
    Ok(Some(reader))
}

/// Each metric's column, and its place among those that are `known`, where it is added if new.
fn metrics(
    head: &TableHeader,
    columns: &Columns,
    sample: SampleRows,
    known: &mut Vec<String>,
) -> Asked<Vec<(usize, usize)>> {
    let mut metrics = Vec::new();
    for at in (0..columns.width).filter(|at| !columns[Score].contains(at)) {
        let is_own = columns.one(Trace).is_some_and(|own| at > own) && !columns.keys[at].is_empty();
        let own = is_own.then(|| from_cell(head.row.exact_cell(at)));
        let Some(name) = columns.is(at, "maxtile").then_some("max_tile").or(own) else { continue };
        if metrics.len() == METRICS_IN_A_FILE {
            return Err(question!("there are more metrics than the limit of 1,000; remove some"));
        } else if sample.is_numeric(at) || sample.cells(at).next().is_none() {
            let place = known.iter().position(|own| own == name).unwrap_or(known.len());
            known.extend((place == known.len()).then(|| name.into()));
            metrics.push((at, place));
        }
    }
    Ok(metrics)
}

/// A hash of each game that a reader makes of some rows, to compare two readings by.
pub fn hash_games(reader: &RowReader, rows: &mut [TableRow]) -> Vec<u64> {
    let (mut hashes, labels) = (Vec::new(), reader.columns.of(&[Deal, Task, Run, Step]));
    for row in select(&reader.columns, rows, &mut Default::default()) {
        for RowGame { names, result, times, .. } in reader.games(row) {
            let seat = |at| {
                result
                    .as_ref()
                    .map(|own| (own.score(at).to_bits().swap_bytes(), own.end_of(at) == End::Over))
            };
            let seats = Vec::from_iter((0..names.len()).map(seat));
            hashes.push(FxBuildHasher.hash_one((&names, seats, times, row.group(&labels))));
        }
    }
    hashes
}
