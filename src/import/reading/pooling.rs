//! Tests of columns that may tell apart games which should not be pooled: runs, versions or steps.

use super::*;
use crate::import::variance::ScoresByKind;

/// Headings of columns that split an agent's games into runs, versions or tasks.
const RUNS: &str = "trial trials rep repeat repetition replicate replica fold experiment runname";
pub const VERSIONS: &str = "version variant config configuration checkpoint ckpt commit build";
pub const KINDS: &str = "difficulty scenario benchmark problem dataset opponent mode split phase \
                     handicap iseval istrain istraining istest";
pub const SETTINGS: &str = "version depth config sims simulations playouts rollouts heuristic";
/// Headings of columns that both players share, and that games are meant to be pooled over.
const OPENINGS: &str = "opening openingid openingname book eco fen position board event site";

/// A log's steps rise within each run, or are the same few for all.
pub fn is_no_log(reading: &Reading, step: &TextColumn) -> bool {
    let (points, series) =
        (reading.groups(&[Agent, Task, Step]), reading.groups(&[Agent, Task, Run, Deal]));
    let (rows, count) = (reading.table.len(), points.count());
    let falls = series.successions().any(|[row, before]| step.number(before) > step.number(row));
    let rises = (!falls || step.is("step")) && series.count() < rows;
    let is_clock = step.numbers().all(|seconds| seconds > 1e9);
    let may_count = count == rows && (step.is("iteration") || reading.is_seated() || is_clock);
    let is_log = rises && !may_count || 2 * count <= rows && points.are_balanced();
    !is_log && count > reading.groups(&[Agent, Task]).count()
}

/// Whether it sorts an agent's games into kinds by plan, as a setting does and a measurement doesn't.
pub fn splits(reading: &Reading, column: &TextColumn) -> bool {
    let (rows, is_solo) = (reading.table.len(), !reading.is_seated());
    let is_any = |lists: &[&str]| lists.iter().any(|keys| column.is(keys));
    let is_run = column.key.ends_with("seed") && !column.is("seed")
        || is_any(&[RUNS, Agent.keys(), Run.keys()]);
    let (owner, is_measure) = (reading.seats.owner(column), column.is_measure());
    let is_setting = owner.is_some() && column.mentions(SETTINGS) && !is_measure;
    let is_named = is_any(&[VERSIONS, KINDS, "lr learningrate"]) || is_solo && is_run || is_setting;
    let may_split =
        (is_solo || owner.is_some()) && !is_id(column) && column.texts().len() <= 2.max(rows / 2);
    if !column.varies() || !(is_named || may_split) {
        return false;
    }
    let players = owner.map_or(reading.of(&[Agent, Task]), |seat| vec![reading[Agent][seat]]);
    let agents = reading.table.groups(&players);
    let kinds = agents.clone().by(column);
    let (agents, count) = (agents.count(), kinds.count());
    let recurs = count > agents && 2 * count <= rows;
    let are_blocks = kinds.0.chunk_by(u64::eq).count() == count && 3 * count <= rows;
    let is_planned = is_named || !is_measure && (are_blocks || kinds.are_balanced());
    // What is a property of a deal or a step, all the agents that share those have alike.
    let is_of = |role| {
        let groups = reading.groups(&[role, Task]);
        let is_shared = reading.has(role) && (!are_blocks || groups.count() < rows);
        is_shared && groups.contrast(column).is_none()
    };
    let may_be_shared = column.is(KINDS) || !is_named;
    if recurs && is_planned && !(may_be_shared && [Deal, Step, Match].into_iter().any(is_of)) {
        return true;
    } else if !is_solo || !reading.has_any(&[Run, Step, Deal, Match]) {
        return false;
    }
    // Or it tells apart the rows that repeat an agent and a deal, in the same way for each.
    let cells = reading.groups(&[Agent, Task, Run, Step, Deal, Match]);
    let (sizes, parts) = (cells.sizes(), cells.by(column));
    let (repeats, values) = (sizes[sizes.len() - 1], column.texts().len());
    let is_few = if is_measure {
        recurs && 2 * values <= 3 * repeats
    } else {
        count <= 2 * repeats * agents
    };
    parts.count() > sizes.len() && (is_named || is_few && parts.are_balanced())
}

/// Whether two opponents met under several planned settings, with results that differ beyond chance.
pub fn sways(reading: &Reading, column: &TextColumn) -> bool {
    let is_ending =
        column.mentions("termination reason") || column.has_word(|word| word.starts_with("end"));
    let is_plain = column.is_measure() || is_id(column) || column.is(OPENINGS) || is_ending;
    if !reading.is_duel() || is_plain || !(2..=20).contains(&column.texts().len()) {
        return false;
    }
    let pairs = reading.groups(&[Agent, Task, Run, Step]);
    let kinds = pairs.clone().by(column);
    if !kinds.are_balanced() && kinds.0.chunk_by(u64::eq).count() > kinds.count() {
        return false;
    }
    let mut points = ScoresByKind::default();
    for row in reading.table.rows() {
        for RowGame { seats, result, times, .. } in reading.games(row) {
            let Some(own) = result.map(|own| own.value(seats[0].place)) else { continue };
            points.add(pairs.0[row], column.code(row), own, times as f64);
        }
    }
    points.differ(1e-3)
}

/// Whether a `level` may be the one that a game reached, and not one that it was set on.
pub fn is_reached(reading: &Reading, level: &TextColumn) -> bool {
    let follows_play = || match reading.has(Deal) {
        true => {
            reading.groups(&[Agent, Run, Step, Deal]).count() == reading.table.len()
                && reading.groups(&[Deal]).contrast(level).is_some()
        }
        false => {
            let sizes = reading.groups(&[Agent, Task]).sizes();
            sizes.len() > level.texts().len() && sizes[sizes.len() - 1] >= 2 * sizes[0]
        }
    };
    level.is("level") && level.is_numeric() && reading.is_long() && follows_play()
}
