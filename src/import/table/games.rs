//! The games that a row of several seats stands for: one, or a match's totals.

use super::numbers::Numbers;
use super::outcome::{Order, Outcome};
use super::row::Row;
use crate::base::error::{Result, bail};
use crate::import::skips::Reason;
use crate::import::words::{self, shown};
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{BySeat, Cause, End, GameResult, Measure};

/// A game that a row holds, so many times.
pub struct Play {
    /// The columns of its players' names, in seat order.
    pub names: BySeat<usize>,
    /// None if it is unfinished.
    pub result: Option<GameResult>,
    pub times: u64,
}

impl Outcome<'_> {
    /// Adds the row's games to `plays`. Scores are read as `measure`.
    #[inline]
    pub fn plays(
        &mut self,
        end: End,
        measure: Measure,
        numbers: &mut Numbers,
        plays: &mut Vec<Play>,
    ) -> Result<()> {
        let columns = &self.seats.names.columns;
        if columns.len() > 2 {
            plays.push(self.table(end, measure, numbers)?);
            return Ok(());
        }
        let names = BySeat::from_buf([columns[0], columns[1]]);
        if let Some(totals) = self.totals(numbers)? {
            for (points, times) in [WIN, DRAW, LOSS].into_iter().zip(totals) {
                let result = Some(GameResult::stated([0, 1], points, End::Over));
                plays.push(Play { names: names.clone(), result, times });
            }
            return Ok(());
        }
        let mut play = Play { names, result: self.duel(end, measure, numbers)?, times: 1 };
        if let Some(games) = self.seats.games {
            play.times = count(self.row, games, numbers)? as u64;
            self.doubt = self.doubt.or((play.times > 1).then_some(Reason::MatchTotals));
        }
        match self.order {
            Order::AsListed => {}
            Order::Unknown => self.doubt = Some(Reason::UnknownStarter),
            Order::Swapped => {
                play.names.reverse();
                play.result.iter_mut().for_each(|result| result.seats.reverse());
            }
        }
        plays.push(play);
        Ok(())
    }

    #[inline]
    fn duel(
        &mut self,
        end: End,
        measure: Measure,
        numbers: &mut Numbers,
    ) -> Result<Option<GameResult>> {
        let is_stated = self.seats.result.or(self.seats.winner).is_some();
        if self.notation.goals
            && self.order == Order::AsListed
            && let Some(goals) = self.goals()
        {
            return Ok(Some(GameResult::scored(goals, measure)));
        }
        if !is_stated {
            return self.by_numbers(&[0, 1], end, measure, numbers);
        }
        let points = self.points()?;
        let mut result = points.map(|points| GameResult::stated([0, 1], points, end));
        if !self.seats.scores.is_empty()
            && let Ok(Some(scores)) = self.numbers(self.seats.scores.iter().copied(), numbers)
        {
            match &mut result {
                Some(result) => result.keep_scores(&scores, measure),
                None if self.doubt == Some(Reason::NoWinner) && scores[0] == scores[1] => {
                    self.doubt = Some(Reason::TakenAsDraws);
                    result = Some(GameResult::scored(scores, measure));
                }
                None => {}
            }
        }
        Ok(result)
    }

    /// A game of the seats that are filled, since tables may differ in size.
    fn table(&mut self, end: End, measure: Measure, numbers: &mut Numbers) -> Result<Play> {
        let columns = &self.seats.names.columns;
        let mut seats: Vec<_> = (0..columns.len()).collect();
        seats.retain(|&seat| seat < 2 || !self.is_vacant(seat));
        let result = match self.seats.winner {
            Some(winner) if self.seats.scores.is_empty() && self.seats.ranks.is_empty() => {
                self.winning_seat(self.row.cell(winner))?.map(|winner| {
                    let scores = seats.iter().map(|&seat| f64::from(Some(seat) == winner));
                    GameResult::scored(scores, Measure::Order)
                })
            }
            _ => self.by_numbers(&seats, end, measure, numbers)?,
        };
        Ok(Play { names: seats.iter().map(|&seat| columns[seat]).collect(), result, times: 1 })
    }

    fn is_vacant(&self, seat: usize) -> bool {
        let lists = [&self.seats.names.columns, &self.seats.scores, &self.seats.ranks];
        let mut columns = lists.into_iter().filter_map(|columns| columns.get(seat));
        columns.all(|&column| words::is_missing(self.row.cell(column)))
    }

    /// A result from the ranks or the scores of these seats.
    fn by_numbers(
        &self,
        seats: &[usize],
        end: End,
        measure: Measure,
        numbers: &mut Numbers,
    ) -> Result<Option<GameResult>> {
        let scores = seats.iter().filter_map(|&seat| self.seats.scores.get(seat).copied());
        let scores = self.numbers(scores, numbers)?;
        let ranks = seats.iter().filter_map(|&seat| self.seats.ranks.get(seat).copied());
        let mut result = match (self.numbers(ranks, numbers)?, scores) {
            (Some(ranks), scores) if !ranks.is_empty() => {
                let mut result = GameResult::scored(ranks.iter().map(|rank| -rank), Measure::Order);
                result.keep_scores(&scores.unwrap_or_default(), measure);
                result
            }
            (Some(_), Some(scores)) if !scores.is_empty() => GameResult::scored(scores, measure),
            _ => return Ok(None),
        };
        result.capped = end == End::Cap;
        Ok(Some(result))
    }

    /// The first seat's wins, draws and losses, if the row is a match's totals.
    #[inline]
    fn totals(&mut self, numbers: &mut Numbers) -> Result<Option<[u64; 3]>> {
        let games = self.seats.games.map(|games| count(self.row, games, numbers)).transpose()?;
        let [first, second] = match (&self.seats.wins[..], games) {
            (&[first, second], _) => {
                [count(self.row, first, numbers)?, count(self.row, second, numbers)?]
            }
            (_, None | Some(..=1.0)) => return Ok(None),
            (_, Some(games)) => match self.match_points(games, numbers)? {
                Some(points) => points,
                None => return Ok(None),
            },
        };
        let stated_draws = self.seats.draws.map(|at| count(self.row, at, numbers)).transpose()?;
        let played = games.unwrap_or(first + second + stated_draws.unwrap_or(0.0));
        // Points add up to the games, and wins fall short of them by the draws.
        let are_points = first + second == played;
        let draws = match stated_draws {
            Some(draws) => draws,
            None if are_points => 2.0 * first.fract(),
            None => played - first - second,
        };
        let halves = if are_points { draws / 2.0 } else { 0.0 };
        let totals = [first - halves, draws, second - halves];
        if totals.iter().any(|&n| n < 0.0 || n.fract() != 0.0)
            || totals.iter().sum::<f64>() != played
        {
            bail!(
                "this row is the totals of {played} games, but {first} and {second} are not their \
                 wins or points; give `wins`, `draws` and `losses`, or pass --column games= to \
                 count each row as one game"
            );
        }
        self.doubt = (played > 1.0).then_some(Reason::MatchTotals);
        Ok(Some(totals.map(|games| games as u64)))
    }

    /// Both seats' points or wins in a match of so many games, from scores or from a share.
    fn match_points(&mut self, games: f64, numbers: &mut Numbers) -> Result<Option<[f64; 2]>> {
        if !self.seats.scores.is_empty() {
            let scores = self.numbers(self.seats.scores.iter().copied(), numbers)?;
            return Ok(scores.map(|scores| [scores[0], scores[1]]));
        }
        if let Some(goals) = self.goals().filter(|_| self.notation.goals) {
            return Ok(Some(goals));
        }
        if self.seats.result.is_none() {
            bail!(
                "this row is the totals of {games} games, which a winner doesn't tell; give \
                 `wins`, `draws` and `losses`, or pass --column games= to count it as one game"
            );
        }
        let cell = self.row.optional(self.seats.result);
        Ok(words::number(cell).map(|number| {
            let points = if number <= 1.0 { (2.0 * number * games).round() / 2.0 } else { number };
            [points, games - points]
        }))
    }
}

/// A count of games, where `true` is one.
fn count(row: &Row, column: usize, numbers: &mut Numbers) -> Result<f64> {
    let cell = row.cell(column);
    match words::truth(cell).or_else(|| numbers.read(cell).ok().flatten()) {
        Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count),
        _ => bail!("{} is not a count of games; write a whole number", shown(cell)),
    }
}

/// How a game in one of topseed's own files ended.
pub fn end(end: &str, fault: &str) -> Result<End> {
    if let Some(end) = End::from_cells(end.as_bytes(), fault.as_bytes()) {
        return Ok(end);
    }
    let lower = [end, fault].map(str::to_ascii_lowercase);
    match End::from_cells(lower[0].as_bytes(), lower[1].as_bytes()) {
        Some(end) => Ok(end),
        None if end.is_empty() && fault.is_empty() => Ok(End::Over),
        None if lower[0] == "forfeit" => bail!(
            "this forfeit's `fault` is {}; use one of: {}",
            if fault.is_empty() { "missing".into() } else { shown(fault) },
            Cause::ALL.map(Cause::name).join(", ")
        ),
        None => bail!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
    }
}

/// Reads a `fault` cell such as `seat1:crash seat3:illegal`.
pub fn blame_seats(cell: &str, result: &mut GameResult) -> Result<()> {
    for fault in cell.to_ascii_lowercase().split_whitespace() {
        let (seat, cause) = fault.trim_start_matches("seat").split_once(':').unwrap_or_default();
        let index = seat.parse::<usize>().ok().and_then(|seat| seat.checked_sub(1));
        match (index.and_then(|index| result.seats.get_mut(index)), Cause::named(cause.as_bytes()))
        {
            (Some(seat), Some(cause)) => seat.fault = Some(cause),
            _ => bail!("can't read the fault {}; name its seat, as in seat2:timeout", shown(fault)),
        }
    }
    Ok(())
}
