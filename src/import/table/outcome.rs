//! How a game of several seats ended, from the cells of its row.

use super::doubts::Sample;
use super::headings::{Headings, key};
use super::numbers::Numbers;
use super::row::Row;
use super::seats::Seats;
use crate::base::error::{Error, Result, bail};
use crate::import::skips::Reason;
use crate::import::spellings::alike;
use crate::import::words::{self, is_any, shown};
use crate::model::points;
use crate::model::scoring::{DRAW, LOSS, WIN};

/// Python's `None` and its like, under `winner`.
const NOBODY: &[&str] = &["none", "null", "nobody", "neither", "no winner"];

/// How a table writes its results, as its first rows show.
#[derive(Default)]
pub struct Notation {
    /// `1`, `0` and `-1`, where 0 is a draw.
    signed: bool,
    /// Each seat's score, as in `2-1`.
    pub goals: bool,
    /// `B+R` and `W+3.5`, where 0 is a draw.
    go: bool,
    /// Whether the table has a way to write a draw, other than by naming no winner or no goals.
    has_draws: bool,
    /// The number that `winner` gives the first seat, if it numbers the seats as their headings do.
    first_number: Option<usize>,
    /// The result is headed as the second seat's, as `black_won` is.
    for_second: bool,
    colours: bool,
}

impl Notation {
    pub fn of(seats: &Seats, headings: &Headings, sample: Sample) -> Self {
        let results: Vec<_> = seats.result.into_iter().flat_map(|at| sample.cells(at)).collect();
        let winners: Vec<_> = seats.winner.into_iter().flat_map(|at| sample.cells(at)).collect();
        let keys = [0, 1].map(|seat| headings.keys[seats.names.columns[seat]].as_str());
        let sides =
            [0, 1].map(|seat| seats.names.sides.get(seat).unwrap_or(&keys[seat]).to_owned());
        let result_key = seats.result.map_or("", |result| &headings.keys[result]);
        let is_headed =
            sides.map(|side| side != "a" && side.len() > 1 || side.parse::<u8>().is_ok());
        let mentions = [0, 1].map(|seat| is_headed[seat] && result_key.contains(sides[seat]));
        let numbers: Vec<i64> = winners.iter().filter_map(|cell| cell.parse().ok()).collect();
        Self {
            signed: results.iter().any(|cell| words::number(cell) == Some(-1.0)),
            goals: results.iter().any(|cell| words::goals(cell).is_some_and(|[a, b]| a + b > 1.0)),
            go: results.iter().any(|cell| words::go_winner(cell).is_some()),
            has_draws: results.iter().chain(&winners).any(|cell| words::points(cell) == Some(DRAW)),
            first_number: match sides[0] {
                "1" if numbers.contains(&2) => Some(1),
                "0" if !numbers.contains(&(seats.names.columns.len() as i64)) => Some(0),
                _ => None,
            },
            for_second: mentions == [false, true],
            colours: keys.iter().any(|key| key.contains("white")),
        }
    }
}

/// Which of two players moved first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsListed,
    Swapped,
    Unknown,
}

/// One row, being read. All points are for the player of the first column of names.
pub struct Outcome<'a> {
    pub seats: &'a Seats,
    pub headings: &'a Headings,
    pub notation: &'a Notation,
    pub row: &'a Row,
    pub order: Order,
    /// What to warn of, if a cell was read in the likelier of two ways.
    pub doubt: Option<Reason>,
}

impl<'a> Outcome<'a> {
    #[inline]
    pub fn new(
        seats: &'a Seats,
        headings: &'a Headings,
        notation: &'a Notation,
        row: &'a Row,
    ) -> Self {
        let mut outcome =
            Self { seats, headings, notation, row, order: Order::AsListed, doubt: None };
        if let Some(starter) = seats.starter {
            outcome.order = outcome.read_order(starter);
        }
        outcome
    }

    fn read_order(&self, starter: usize) -> Order {
        let cell = self.row.cell(starter);
        let heading = self.headings.keys[starter].as_str();
        let is_reversal = ["black", "swap", "revers"].iter().any(|word| heading.contains(word));
        let is_about_second = heading.contains(&self.headings.keys[self.seats.names.columns[1]])
            && self.headings.keys[self.seats.names.columns[1]].len() > 1
            || heading.contains('2');
        let starts = if let Some(seat) = self.seat_named(cell) {
            seat == 0
        } else if is_any(cell, &["white", "w", "first", "x", "home", "true", "yes"]) {
            !is_about_second
        } else if is_any(cell, &["black", "b", "second", "o", "away", "false", "no"]) {
            is_about_second
        } else if let Some(seat) = self.seat_headed(cell).filter(|_| words::number(cell).is_none())
        {
            seat == 0
        } else if is_any(cell, &["0", "1", "2", "-1"]) {
            return Order::Unknown;
        } else {
            return Order::AsListed;
        };
        if starts != is_reversal { Order::AsListed } else { Order::Swapped }
    }

    /// Each seat's score, from a result such as `2-1`.
    pub fn goals(&mut self) -> Option<[f64; 2]> {
        let goals = words::goals(self.row.optional(self.seats.result))?;
        if self.seats.names.is_reversed() {
            self.doubt = Some(Reason::GoalsInOrder);
            return Some([goals[1], goals[0]]);
        }
        Some(goals)
    }

    /// What `result` and `winner` say; None if the game is unfinished.
    #[inline]
    pub fn points(&mut self) -> Result<Option<f64>> {
        if self.row.is_set(self.seats.draws) {
            return Ok(Some(DRAW));
        }
        match (self.seats.result, self.seats.winner) {
            (Some(result), None) => self.result(self.row.cell(result)),
            (None, Some(winner)) => self.winner(self.row.cell(winner)),
            (Some(result), Some(winner)) => self.agreed(result, winner),
            (None, None) => Ok(None),
        }
    }

    /// Either column may hold something else, such as `checkmate`. But they must not disagree.
    fn agreed(&mut self, result: usize, winner: usize) -> Result<Option<f64>> {
        match (self.result(self.row.cell(result)), self.winner(self.row.cell(winner))) {
            (Ok(Some(one)), Ok(Some(other))) if one != other => bail!(
                "{} and {} disagree; choose with {} or {}",
                self.headings.shown(result),
                self.headings.shown(winner),
                self.headings.flag("result", result),
                self.headings.flag("winner", winner)
            ),
            (Err(_), Ok(Some(points))) => Ok(Some(points)),
            (result, _) => result,
        }
    }

    #[inline]
    fn result(&mut self, cell: &str) -> Result<Option<f64>> {
        let Notation { signed, go, for_second, .. } = *self.notation;
        let number = if signed || go { words::number(cell) } else { None };
        let stated = match number {
            Some(0.0) => Some(DRAW),
            Some(-1.0) => Some(LOSS),
            Some(0.5) if signed => None,
            _ => words::points(cell).or_else(|| words::truth(cell)),
        };
        let Some(stated) = stated else { return self.unusual_result(cell) };
        if stated == DRAW {
            return Ok(Some(DRAW));
        }
        let is_word = cell.starts_with(char::is_alphabetic);
        let points = match self.order {
            _ if is_word && words::winning_seat(cell).is_some() => self.by_side(cell, stated)?,
            _ if for_second => WIN - stated,
            Order::AsListed => stated,
            _ => self.whose(cell, stated)?,
        };
        if is_word && self.seat_named(cell).is_some_and(|seat| points_of(seat) != points) {
            bail!("the result {} is also a player's name; write 1, 0.5 or 0", shown(cell));
        }
        if self.notation.colours && self.seats.names.is_reversed() && self.names_no_colour(cell) {
            self.doubt = Some(Reason::TakenAsWhites);
        }
        Ok(Some(points))
    }

    /// Whether a result that is taken as White's could be Black's, who moves first in Go.
    fn names_no_colour(&self, cell: &str) -> bool {
        const PLAIN: &[&str] =
            &["1", "0", "-1", "1.0", "0.0", "win", "won", "loss", "lose", "lost"];
        is_any(cell, PLAIN) && !self.headings.is_given("result") && !self.headings.is_given("first")
    }

    /// A result where the second column's player may have moved first.
    fn whose(&self, cell: &str, stated: f64) -> Result<f64> {
        let starter = self.seats.starter.unwrap_or_default();
        let is_opposed = self.headings.keys[self.seats.names.columns[1]] == "opponent";
        let names_colour = is_any(&self.headings.keys[starter], &["white", "black", "whiteplayer"]);
        if is_opposed && cell.starts_with(char::is_alphabetic) {
            return Ok(stated);
        }
        if names_colour && self.order == Order::Swapped && words::goals(cell).is_some() {
            return Ok(WIN - stated);
        }
        Err(self.unsettled_order(cell))
    }

    fn unsettled_order(&self, cell: &str) -> Error {
        Error::new(format!(
            "with a {} column, the result {} could be that of {} or of whoever moved first; if it \
             is the former's, pass --column starter=, and else put the names under `first` and \
             `second`",
            self.headings.shown(self.seats.starter.unwrap_or_default()),
            shown(cell),
            self.headings.shown(self.seats.names.columns[0])
        ))
    }

    /// Points from a word such as `white` or `second`, for which the first mover has `stated`.
    fn by_side(&self, word: &str, stated: f64) -> Result<f64> {
        let side = word.split([' ', '_']).next().unwrap_or(word);
        match (self.seat_headed(side), self.order) {
            _ if stated == DRAW => Ok(DRAW),
            (Some(seat), _) => Ok(points_of(seat)),
            (None, Order::AsListed) => Ok(stated),
            (None, Order::Swapped) => Ok(WIN - stated),
            (None, Order::Unknown) => Err(self.unsettled_order(word)),
        }
    }

    fn unusual_result(&mut self, cell: &str) -> Result<Option<f64>> {
        if let Some(colour) = words::go_winner(cell) {
            if !self.notation.colours && self.seats.starter.is_none() {
                bail!(
                    "the result {} names a colour, but no column does; head the players' columns \
                     `black` and `white`",
                    shown(cell)
                );
            }
            return self.by_side(colour, f64::from(colour == "white")).map(Some);
        }
        if let Some(goals) = words::goals(cell) {
            // In chess, `0-0` is a game that neither player came to.
            let is_unplayed =
                goals == [0.0; 2] && (self.notation.colours || self.notation.has_draws);
            if goals[0] == goals[1] {
                return Ok((!is_unplayed).then_some(DRAW));
            }
            if !self.seats.names.is_reversed() && self.order == Order::AsListed {
                return Ok(Some(points(goals)));
            }
        }
        if words::is_date(cell) {
            bail!(
                "the result {} looks like a date, which a spreadsheet makes of `1-0` or `1/2`; \
                 write 1, 0.5 or 0 instead",
                shown(cell)
            );
        }
        // Among players called 1 and 2, a `1` would be points and a `2` a name.
        if words::number(cell).is_some() {
            bail!(
                "can't read the result {}; give the first seat's as 1, 0.5 or 0, or pass {} if \
                 the column names the winner",
                shown(cell),
                self.headings.flag("winner", self.seats.result.unwrap_or_default())
            );
        }
        if words::is_missing(cell) {
            return Ok(None);
        }
        self.winner(cell).map_err(|_| {
            Error::new(format!(
                "can't read the result {}; give the first seat's as 1, 0.5 or 0, as 1-0, 1/2-1/2 \
                 or 0-1, or as win, draw or loss",
                shown(cell)
            ))
        })
    }

    fn winner(&mut self, cell: &str) -> Result<Option<f64>> {
        let word = words::without_remark(cell);
        if self.seat_named(cell).is_none()
            && let Some(stated) = words::winning_seat(word)
        {
            return self.by_side(word, stated).map(Some);
        }
        Ok(self.winning_seat(cell)?.map(|seat| seat.map_or(DRAW, points_of)))
    }

    /// The seat that a `winner` cell names, or none for a draw. None if the game is unfinished.
    pub fn winning_seat(&mut self, cell: &str) -> Result<Option<Option<usize>>> {
        let word = words::without_remark(cell);
        let number = words::number(word);
        if let Some(seat) = self.seat_named(cell).or_else(|| self.seat_named(word)) {
            return Ok(Some(Some(seat)));
        }
        if words::winning_seat(word) == Some(DRAW) {
            return Ok(Some(None));
        }
        let is_spare_number = match self.notation.first_number {
            Some(first) => number == Some(first as f64 - 1.0) || number == Some(-1.0),
            None => false,
        };
        if is_spare_number || is_any(word, NOBODY) && !self.notation.has_draws {
            self.doubt = Some(Reason::TakenAsDraws);
            return Ok(Some(None));
        }
        if words::is_missing(word) {
            self.doubt = (!self.notation.has_draws).then_some(Reason::NoWinner);
            return Ok(None);
        }
        // A number could count seats from 0 or from 1.
        let is_clear = number.is_none() || self.notation.first_number.is_some();
        match self.seat_headed(word.strip_suffix(".0").unwrap_or(word)).filter(|_| is_clear) {
            Some(seat) => Ok(Some(Some(seat))),
            None if number.is_some() => bail!(
                "the winner {} is neither player; give a name, or pass {} if 1 means that the \
                 first seat won",
                shown(cell),
                self.headings.flag("result", self.seats.winner.unwrap_or_default())
            ),
            None => bail!(
                "the winner {} is neither player; give a name, `first`, `second` or `draw`",
                shown(cell)
            ),
        }
    }

    fn seat_named(&self, name: &str) -> Option<usize> {
        let names = self.seats.names.columns.iter().map(|&column| self.row.cell(column));
        let exact = names.clone().position(|cell| cell == name && !cell.is_empty());
        exact.or_else(|| names.clone().position(|cell| !cell.is_empty() && alike(cell, name)))
    }

    /// The seat that a word such as `model_a`, `a` or `W` stands for.
    fn seat_headed(&self, word: &str) -> Option<usize> {
        let word = match key(word).as_str() {
            "w" if self.notation.colours => "white".to_owned(),
            "b" if self.notation.colours => "black".to_owned(),
            key => key.to_owned(),
        };
        let names = &self.seats.names;
        let by_heading = names.columns.iter().position(|&at| self.headings.keys[at] == word);
        by_heading.or_else(|| names.sides.iter().position(|side| *side == word))
    }

    /// A number from each of `columns`, unless one is missing.
    #[inline]
    pub fn numbers(
        &self,
        columns: impl Iterator<Item = usize>,
        numbers: &mut Numbers,
    ) -> Result<Option<crate::model::BySeat<f64>>> {
        columns.map(|column| numbers.read(self.row.cell(column))).collect()
    }
}

fn points_of(winning_seat: usize) -> f64 {
    if winning_seat == 0 { WIN } else { LOSS }
}
