//! Settling how a table is read: one proposal is tested against some rows, and taken or asked about.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::numbers::Numbers;
use super::sieve::{Noise, select};
use super::{Columns, Head, Reader, Row, Sample, checks, rivals, suggestions};
use crate::base::limits::METRICS_IN_A_FILE;
use crate::base::spreadsheet::from_cell;
use crate::import::Role::*;
use crate::import::intake::Intake;
use crate::import::{Asked, question};
use crate::model::Measure;

/// None if `--where` admits none of the rows. `is_whole` says that the table has no others.
pub fn study(
    head: &Head,
    rows: &mut [Row],
    is_whole: bool,
    intake: &mut Intake,
) -> Asked<Option<Reader>> {
    let reading = &intake.importer.reading;
    let mut columns = Columns::propose(head, reading);
    columns.check_headed(columns.mapping.given().map(|(_, heading)| heading))?;
    rows.iter_mut().for_each(|row| columns.complete(row));
    let mut rows = select(&columns, rows, &mut Default::default());
    if rows.is_empty() && !(is_whole && columns.conditions.is_empty()) {
        return Ok(None);
    } else if head.row.separator.is_some() {
        rivals::refuse_other_tables(&columns, Sample(&rows))?;
    }
    let (noise, mut ids) = (Noise::new(&columns, Sample(&rows), is_whole), Default::default());
    rows.retain(|row| noise.sift(row, &columns, &mut ids).is_none());
    let sample = Sample(&rows);
    rivals::settle(&mut columns, sample)?;
    if !columns.is_complete() {
        return Err(suggestions::ask(&columns, sample).on([&head.row]));
    }
    let metrics = metrics(head, &columns, sample, &mut intake.roster.metrics)?;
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
    let mut reader = Reader {
        numbers: Numbers::new(head.row.separator, numeric),
        exact_names: !has_free_names || checks::spellings_meet(&columns, sample),
        match_columns: has_seat_rows.then(|| columns.of(&[Match, Task, Step])),
        mirror_columns: (has_sides && !columns.is_pgn).then_some(labels),
        task: head.monitor.clone().unwrap_or_default(),
        measure: if reading.lower_is_better { Measure::Cost } else { Measure::Score },
        by_score: reading.by_score,
        agents,
        metrics,
        noise,
        columns,
        ..Reader::default()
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
    head: &Head,
    columns: &Columns,
    sample: Sample,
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

/// A hash of what a reader makes of some rows, to compare two readings by.
pub fn retell(reader: &Reader, rows: &[Row]) -> u64 {
    let (mut hasher, labels) = (FxHasher::default(), reader.columns.of(&[Deal, Task, Run, Step]));
    let rows = select(&reader.columns, rows, &mut Default::default());
    reader.each_game(Sample(&rows), |row, game| {
        (&game.names, game.times, row.group(&labels)).hash(&mut hasher);
        for seat in game.result.iter().flat_map(|result| &result.seats) {
            (seat.score.to_bits().swap_bytes(), seat.fault.is_some()).hash(&mut hasher);
        }
    });
    hasher.finish()
}
