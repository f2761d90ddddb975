//! Rows that stand for many games: the totals of a match, or one result and its count.

use super::columns::Columns;
use super::numbers::Numbers;
use super::outcome::Outcome;
use super::row::Row;
use super::sample::Sample;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::{Role, mentions};
use crate::import::words::{self, shown};
use crate::model::scoring::DRAW;

/// What the result of a row of several games is.
#[derive(Clone, Copy, PartialEq)]
pub enum MatchResult {
    /// That of each game.
    Each,
    /// The first seat's share of the points, out of this.
    Share(f64),
    Points,
}

impl MatchResult {
    pub fn new(columns: &Columns, sample: Sample) -> Self {
        let results = sample.values(columns.result());
        let heading =
            columns.result().map_or("", |result| &columns.headings.names[result]).to_lowercase();
        let numbers = Vec::from_iter(
            results.iter().filter_map(|cell| words::number(cell.trim_end_matches('%'))),
        );
        let is_percent = mentions(&heading, "rate pct percent %")
            || results.iter().any(|cell| cell.ends_with('%'));
        match () {
            () if numbers.iter().any(|&number| number > 1.0) => {
                if is_percent {
                    Self::Share(100.0)
                } else {
                    Self::Points
                }
            }
            () if numbers.iter().any(|number| ![-1.0, 0.0, DRAW, 1.0].contains(number))
                || numbers == [DRAW]
                || is_percent =>
            {
                Self::Share(1.0)
            }
            () => Self::Each,
        }
    }
}

/// A count of games, where `true` is one and nothing is none.
pub fn count(row: &Row, column: usize, numbers: &Numbers) -> Asked<f64> {
    let cell = row.cell(column);
    match words::truth(cell)
        .map(f64::from)
        .map_or_else(|| numbers.read(cell), |count| Ok(Some(count)))
    {
        Ok(Some(count)) if count >= 0.0 && count.fract() == 0.0 => Ok(count),
        _ if cell.is_empty() && column < row.len() => Ok(0.0),
        _ => Err(Question::new(format!(
            "{} is not a count of games; write a whole number",
            shown(cell)
        ))),
    }
}

/// The first seat's wins, draws and losses, if the row is a match's totals.
pub fn totals(outcome: Outcome, kind: MatchResult, numbers: &Numbers) -> Asked<Option<[u64; 3]>> {
    let Outcome { columns, seats, row, .. } = outcome;
    let counted = |role| {
        columns[role]
            .filter(|&at| Some(at) != columns.winner())
            .map(|at| count(row, at, numbers))
            .transpose()
    };
    let games = counted(Role::Games)?;
    let [first, second] = match (&seats.wins[..], games, &seats.scores[..]) {
        (&[first, second], ..) => [count(row, first, numbers)?, count(row, second, numbers)?],
        (_, None | Some(..=1.0), _) => return Ok(None),
        (_, _, &[first, second]) => [first, second]
            .map(|score| numbers.read(row.cell(score)).ok().flatten().unwrap_or(f64::NAN)),
        (_, Some(games), _) => {
            match (outcome.goals()?, kind, numbers.read(row.optional(columns.result()))) {
                (Some(goals), ..) => goals,
                (_, MatchResult::Points, Ok(Some(points))) => [points, games - points],
                (_, MatchResult::Share(whole), Ok(Some(share))) => {
                    let points = (2.0 * share / whole * games).round() / 2.0;
                    [points, games - points]
                }
                _ => return Ok(None),
            }
        }
    };
    let stated_draws = counted(Role::Draws)?;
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
            "this row is the totals of {played} games, but {first} and {second} are not their wins or \
             points; give `wins`, `draws` and `losses`"
        );
        return Err(Question::new(doubt)
            .or("the count of games means something else", [Flag::column(Role::Games, "")]));
    }
    Ok(Some(totals.map(|games| games as u64)))
}
