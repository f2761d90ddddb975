//! Tests of columns that may say how many games a row stands for.

use super::pooling::SETTINGS;
use super::*;

/// Headings of columns that count games, and of those that may.
const TOTALS: &str = "games numgames ngames gamesplayed episodes nepisodes numepisodes played \
                      matches numruns nruns numtrials ntrials";
const COUNTS: &str = "n num number weight freq frequency times total totalmatches count repeats \
                      cnt qty quantity occurrences gamecount matchcount";

pub fn counts_up(reading: &Reading, column: &TextColumn) -> bool {
    let counts = reading.table.rows().filter_map(|row| column.number(row));
    reading.table.len() > 2
        && !reading.has(Wins)
        && counts.is_sorted_by(|one, next| one + 1.0 == *next)
}

/// Whether it holds whole numbers, and nothing has said how many games a row stands for.
fn has_counts(reading: &Reading, column: &TextColumn) -> bool {
    !(reading.is_given(Games) || reading.has_any(&[Games, Wins, Match]))
        && column.numbers().all(|n| n >= 0.0 && n.fract() == 0.0)
        && column.numbers().any(|n| n > 1.0)
        && !counts_up(reading, column)
        && !(column.is("num number")
            && column.numbers().eq((1..).map(f64::from).take(column.texts().len())))
}

/// Whether it is the sum of the seats' columns of a role, in every row.
fn adds_up(reading: &Reading, role: Role, column: &TextColumn) -> bool {
    let sum = |row| reading[role].iter().map(|own| own.number(row)).sum::<Option<f64>>();
    reading.table.rows().all(|row| sum(row) == column.number(row))
}

/// A mean doesn't say how its games were spread, so no interval can come of it.
pub fn sums_up(reading: &Reading, column: &TextColumn) -> bool {
    let is_fixed = column.is("n count") && !column.varies() && !reading.has_any(&[Deal, Run, Id]);
    let is_total = column.is(TOTALS) && !reading.has_any(&[Run, Step]);
    !reading.is_seated() && (is_fixed || is_total) && has_counts(reading, column)
}

/// Under any heading, a table of counts has each result of a pairing once.
pub fn may_count(reading: &Reading, column: &TextColumn) -> bool {
    let (table, is_seated) = (reading.table, reading.is_seated());
    let is_tally = || {
        (is_seated && !reading.has(Score) && !column.is_measure() && !is_id(column))
            && table.groups(&reading.roles.concat()).count() == table.len().max(4)
            && reading.groups(&[Agent]).count() < table.len()
    };
    let is_sum = || {
        reading.is_duel()
            && !column.mentions("disc stone goal point score")
            && adds_up(reading, Score, column)
    };
    let is_named = (column.is(COUNTS) || column.is(TOTALS)) && (is_seated || column.varies())
        || column.is("wins") && reading.seats.has_side("winner");
    (!reading.has_any(&[Deal, Run, Id]) && has_counts(reading, column))
        && (is_named || is_tally() || is_sum())
}

/// Beside wins and losses alone, any other count may be the draws, or all the games.
pub fn adds_to_totals(reading: &Reading, column: &TextColumn) -> bool {
    let is_known = reading.has_any(&[Draws, Games]) || reading.is_given(Draws);
    let is_setting = column.mentions(SETTINGS) || column.mentions("thread size year");
    let is_other =
        is_setting || column.is_measure() || is_id(column) || reading.seats.owner(column).is_some();
    reading.has(Wins)
        && !(is_known || is_other || column.is_metric(f64::MAX))
        && column.numbers().any(|count| count > 0.0)
        && !adds_up(reading, Wins, column)
}
