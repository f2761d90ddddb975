//! Rows that stand for many games: the totals of a match, or one result and its count.

use super::columns::Columns;
use super::numbers::Numbers;
use super::outcome::Outcome;
use super::row::Row;
use super::sample::Sample;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::Role;
use crate::import::words::{self, shown};

/// What the result in a row of several games is.
#[derive(Clone, Copy)]
pub enum MatchResult {
    /// That of each game.
    Each,
    /// The first seat's share of the points, out of this.
    Share(f64),
    Points,
}

impl MatchResult {
    pub fn new(columns: &Columns, sample: Sample) -> Self {
        let Some(result) = columns.result() else { return Self::Each };
        let numbers = sample.numbers(result);
        let has_sign = sample.cells(result).any(|cell| cell.ends_with('%'));
        let is_rate =
            columns.mentions(result, "rate pct percent") || columns.names[result].contains('%');
        let is_large = numbers.iter().any(|&number| number > 1.0);
        let is_each = numbers.iter().all(|number| [-1.0, 0.0, 0.5, 1.0].contains(number))
            && sample.cells(result).any(|cell| words::number(cell) != Some(0.5));
        match () {
            () if has_sign || is_large && is_rate => Self::Share(100.0),
            () if is_large => Self::Points,
            () if is_each && !is_rate => Self::Each,
            () => Self::Share(1.0),
        }
    }
}

/// A count of games, where `true` is one.
pub fn count(row: &Row, column: usize, numbers: &Numbers) -> Asked<f64> {
    let cell = row.cell(column);
    match words::truth(cell).map(f64::from).or(numbers.read(cell).ok().flatten()) {
        Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count),
        _ => Err(Question::new(format!(
            "{} is not a count of games; write a whole number",
            shown(cell)
        ))),
    }
}

/// The first seat's wins, draws and losses, if the row is a match's totals.
pub fn totals(outcome: Outcome, kind: MatchResult, numbers: &Numbers) -> Asked<Option<[u64; 3]>> {
    let Outcome { columns, seats, row, .. } = outcome;
    let count = |column| count(row, column, numbers);
    let number = |column| numbers.read(row.optional(column)).ok().flatten();
    let games = columns[Role::Games].map(count).transpose()?;
    let [first, second] = match (&seats.wins[..], games, &seats.scores[..]) {
        (&[first, second], ..) => [count(first)?, count(second)?],
        (_, None | Some(..=1.0), _) => return Ok(None),
        (.., &[first, second]) => [first, second].map(|at| number(Some(at)).unwrap_or(f64::NAN)),
        (_, Some(games), _) => match (outcome.goals()?, kind, number(columns.result())) {
            (Some(goals), ..) => goals,
            (_, MatchResult::Points, Some(points)) => [points, games - points],
            (_, MatchResult::Share(whole), Some(share)) => {
                let points = (2.0 * share / whole * games).round() / 2.0;
                [points, games - points]
            }
            _ => return Ok(None),
        },
    };
    let stated_draws = columns[Role::Draws]
        .map(|at| if row.cell(at).is_empty() { Ok(0.0) } else { count(at) })
        .transpose()?;
    let played = games.unwrap_or(first + second + stated_draws.unwrap_or(0.0));
    // Points add up to the games, and wins fall short of them by the draws.
    let are_points = first + second == played;
    let draws = stated_draws.unwrap_or(if are_points {
        2.0 * first.fract()
    } else {
        played - first - second
    });
    let halves = if are_points { draws / 2.0 } else { 0.0 };
    let totals = [first - halves, draws, second - halves];
    if totals.iter().any(|&n| n < 0.0 || n.fract() != 0.0) || totals.iter().sum::<f64>() != played {
        let doubt = format!(
            "this row is the totals of {played} games, but {first} and {second} are not their \
             wins or points; give `wins`, `draws` and `losses`"
        );
        return Err(Question::new(doubt)
            .or([Flag::column(Role::Games, "").means("no column counts games")]));
    }
    Ok(Some(totals.map(|games| games as u64)))
}
