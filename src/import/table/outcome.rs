//! Who won a game, and who moved first, from the cells of its row. Points are for the player of the
//! first column of names.

use super::columns::Columns;
use super::row::Row;
use super::sample::Sample;
use super::seats::Seats;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::{Role, is_among, key, mentions};
use crate::import::spellings::alike;
use crate::import::words::{self, is_any, shown};
use crate::model::Seating;
use crate::model::scoring::{DRAW, LOSS, WIN};

/// Python's `None` and its like, under `winner`.
const NOBODY: &[&str] = &["none", "null", "nobody", "neither", "no winner"];

/// How a table writes its results, as its first rows show.
#[derive(Default)]
pub struct Notation {
    /// `1`, `0` and `-1`, or `B+R`, where 0 is a draw.
    zero_is_draw: bool,
    /// Each seat's score, as in `2-1`.
    pub goals: bool,
    /// `W` is White, and no win.
    has_initials: bool,
    /// Whether the table has a way to write a draw, other than by naming no winner or no goals.
    has_draws: bool,
    /// Whether `1-0` is White's wherever White's column is.
    is_chess: bool,
    /// The number that `winner` gives the first seat, and whether it gives numbers as names.
    first_number: Option<f64>,
    has_numbered_names: bool,
    /// The seat that the result's heading names, as `black_won` does.
    owner: Option<usize>,
    /// Whether the starter's column ever names the second player, whether it tells colours, and whether it has a 0.
    pub has_swaps: bool,
    starter_has_colours: bool,
    starter_has_zero: bool,
    /// The seat that the starter's heading names, as `p2_color` does.
    starter_seat: usize,
}

impl Notation {
    pub fn new(columns: &Columns, seats: &Seats, sample: Sample) -> Self {
        let headings = &columns.headings;
        let [results, winners, starters] =
            [columns.result(), columns.winner(), columns[Role::Starter]]
                .map(|at| sample.values(at));
        let key_of =
            |column: Option<usize>| column.map_or("", |column| headings.keys[column].as_str());
        let has_winner =
            |number: usize| winners.iter().any(|cell| words::number(cell) == Some(number as f64));
        let is_named = |row: &&Row| {
            let winner = row.optional(columns.winner());
            words::number(winner).is_none()
                || seats.names.iter().any(|&name| row.cell(name) == winner)
        };
        let has_top = has_winner(seats.names.len());
        Self {
            zero_is_draw: results.iter().any(|cell| words::number(cell) == Some(-1.0) || go_winner(cell).is_some()),
            goals: results.iter().any(|cell| words::goals(cell).is_some_and(|[a, b]| a + b > 1.0)),
            has_initials: results.iter().any(|cell| is_any(cell, &["b"])),
            has_draws: results.iter().chain(&winners).any(|cell| words::points(cell) == Some(DRAW)) || columns[Role::Draws].is_some(),
            is_chess: results.contains("1/2-1/2") || results.contains("½-½") || headings.keys.iter().any(|key| is_among(key, "eco fen pgn whiteelo plycount")),
            first_number: match seats.sides[0].as_str() {
                _ if columns[Role::WinnerFrom0].is_some() => Some(0.0),
                _ if columns[Role::WinnerFrom1].is_some() => Some(1.0),
                "0" if !has_top => Some(0.0),
                "0" => None,
                side if has_top && (side == "1" || !has_winner(0) || headings.is_given(Role::Winner)) => Some(1.0),
                _ => None,
            },
            has_numbered_names: columns[Role::Winner].is_some() && sample.0.iter().all(is_named),
            owner: seats.seat_beside(key_of(columns.result()), "result outcome wins winner won win score points reward"),
            has_swaps: false,
            starter_has_colours: mentions(key_of(columns[Role::Starter]), "white black")
                || starters.iter().any(|cell| words::colour(cell).is_some()),
            starter_has_zero: starters.contains("0"),
            starter_seat: seats
                .seat_beside(key_of(columns[Role::Starter]), "color colour side mark symbol seat iswhite isblack isfirst white black first starts started")
                .unwrap_or(0),
        }
    }
}

/// The colour that won, from a result such as `B+R` or `W+3.5`.
fn go_winner(result: &str) -> Option<&'static str> {
    let (colour, _) = result.split_once('+')?;
    ["white", "black"].into_iter().find(|name| is_any(colour, &[name, &name[..1]]))
}

/// One row, being read.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub columns: &'a Columns,
    pub seats: &'a Seats,
    pub notation: &'a Notation,
    pub row: &'a Row,
}

/// Who finished first.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Seat(usize),
    Nobody,
    Unfinished,
}

impl Outcome<'_> {
    /// The seat that moved first, or had White. None if the row doesn't say.
    pub fn starter(&self) -> Option<usize> {
        let column = self.columns[Role::Starter]?;
        let (cell, heading) = (self.row.cell(column), &self.columns.headings.keys[column]);
        let about = self.notation.starter_seat;
        let seat_if = |starts: bool| if starts { about } else { 1 - about };
        let number = words::number(cell);
        let is_yes_or_no = !mentions(heading, "player mover move starter seat side colo");
        let seat = match (self.seat_named(cell), words::colour(cell), words::truth(cell), number) {
            (Some(seat), ..) => seat,
            (_, Some(is_first), ..) if self.seats.seat_called(cell).is_none() || about > 0 => {
                return Some(seat_if(is_first));
            }
            (_, _, Some(yes), _) => seat_if(yes),
            (.., Some(number)) if ![-1.0, 0.0, 1.0, 2.0].contains(&number) => return None,
            (.., Some(number)) => {
                seat_if(number == f64::from(is_yes_or_no || !self.notation.starter_has_zero))
            }
            _ => self.seats.seat_called(cell)?,
        };
        (seat < 2).then(|| if mentions(heading, "black swap revers") { 1 - seat } else { seat })
    }

    /// What `result` and `winner` say.
    #[inline]
    pub fn winner(&self) -> Asked<Winner> {
        let Self { columns, row, .. } = *self;
        if row.is_set(columns[Role::Draws]) && columns[Role::Draws] != columns.winner() {
            return Ok(Winner::Nobody);
        }
        let result = columns.result().filter(|_| self.seats.names.len() == 2);
        match (result, columns.winner()) {
            _ if self.seats.has_side("winner") => {
                let is_draw = words::points(row.optional(result)) == Some(DRAW);
                let seat = self.seats.sides.iter().position(|side| side == "winner");
                Ok(seat.filter(|_| !is_draw).map_or(Winner::Nobody, Winner::Seat))
            }
            (Some(result), None) => self.result(result),
            (None, Some(winner)) => self.named_winner(winner),
            (None, None) => Ok(Winner::Unfinished),
            // Either column may hold something else, such as `checkmate`.
            (Some(result), Some(winner)) => {
                match (self.result(result), self.named_winner(winner)) {
                    (Ok(one), Ok(other))
                        if one != other && ![one, other].contains(&Winner::Unfinished) =>
                    {
                        let headings = &columns.headings;
                        let [one, other] = [result, winner].map(|column| headings.shown(column));
                        Err(Question::new(format!("{one} and {other} disagree"))
                            .or(format!("{other} is right"), [headings.flag(Role::Winner, winner)])
                            .or(format!("{one} is right"), [headings.flag(Role::Result, result)]))
                    }
                    (Err(_) | Ok(Winner::Unfinished), Ok(other)) => Ok(other),
                    (one, _) => one,
                }
            }
        }
    }

    /// Both seats' scores, from a result such as `2-1`.
    pub fn goals(&self) -> Asked<Option<[f64; 2]>> {
        let Some(column) = self.columns.result().filter(|_| self.notation.goals) else {
            return Ok(None);
        };
        let Some([one, other]) = words::goals(self.row.cell(column)) else { return Ok(None) };
        let is_in_columns = self.seats.is_reversed()
            && !self.notation.is_chess
            && !self.columns.headings.is_given("first");
        let owner = if is_in_columns { 1 } else { self.owner(column)? };
        Ok(Some(if owner == 0 { [one, other] } else { [other, one] }))
    }

    #[inline]
    fn result(&self, column: usize) -> Asked<Winner> {
        let cell = self.row.cell(column);
        let number = if self.notation.zero_is_draw { words::number(cell) } else { None };
        let points = match number {
            Some(0.0) => Some(DRAW),
            Some(-1.0) => Some(LOSS),
            Some(0.5) => None,
            _ if self.notation.has_initials && cell.eq_ignore_ascii_case("w") => None,
            _ => words::points(cell).or_else(|| words::truth(cell).map(f64::from)),
        };
        let winner = match points {
            Some(DRAW) => Winner::Nobody,
            Some(points) => Winner::Seat(self.owner(column)? ^ usize::from(points != WIN)),
            None => self.unusual_result(column)?,
        };
        let named = cell.starts_with(char::is_alphabetic).then(|| self.seat_named(cell)).flatten();
        let colour =
            words::colour(cell).and_then(|_| self.seat_coloured(cell, column).ok().flatten());
        if named.is_some_and(|seat| {
            winner != Winner::Seat(seat) || colour.is_some_and(|other| other != seat)
        }) {
            return Err(Question::new(format!(
                "the result {} is also a player's name; write 1, 0.5 or 0",
                shown(cell)
            ))
            .or(
                "the column names the winner",
                [self.columns.headings.flag(Role::Winner, column)],
            ));
        }
        Ok(winner)
    }

    /// The seat whose result a `1` or a `win` is.
    #[inline]
    fn owner(&self, column: usize) -> Asked<usize> {
        let Self { columns, seats, notation, row } = *self;
        let headings = &columns.headings;
        if let Some(owner) =
            notation.owner.filter(|_| !seats.is_opposed() || headings.keys[column] != "result")
        {
            return Ok(owner.min(1));
        }
        if !notation.has_swaps && !seats.is_reversed() || columns[Role::FirstResult].is_some() {
            return Ok(0);
        }
        let cell = row.cell(column);
        let is_pair = words::goals(cell).is_some();
        let whose = format!("can't tell whose result {} is", headings.shown(column));
        let names = |seat: usize| format!("it is for {}", headings.shown(seats.names[seat]));
        if let Some(starter) = columns[Role::Starter].filter(|_| notation.has_swaps) {
            let is_whites = is_pair && is_among(&headings.keys[starter], "white black whiteplayer");
            return match self.starter() {
                Some(seat) if is_whites || columns[Role::StarterResult].is_some() => Ok(seat),
                _ if seats.is_opposed() && cell.starts_with(char::is_alphabetic) => Ok(0),
                _ => Err(Question::new(format!(
                    "{whose}, since {} says who moved first",
                    headings.shown(starter)
                ))
                .or(names(0), [headings.flag(Role::FirstResult, column)])
                .or(
                    "it is for whoever moved first, or had White",
                    [headings.flag(Role::StarterResult, column)],
                )),
            };
        }
        if !seats.has_side("white home x red")
            || notation.is_chess && is_pair
            || headings.is_given("first")
        {
            return Ok(0);
        }
        Err(self.first_or_second(Question::new(whose), names))
    }

    /// Adds an answer for each of the two columns as the first seat.
    fn first_or_second(&self, question: Question, meaning: impl Fn(usize) -> String) -> Question {
        let flag = |role, seat: usize| self.columns.headings.flag(role, self.seats.names[seat]);
        let left = usize::from(self.seats.is_reversed());
        let or = |question: Question, seat| {
            question.or(meaning(seat), [flag("first", seat), flag("second", 1 - seat)])
        };
        [left, 1 - left].into_iter().fold(question, or)
    }

    fn unusual_result(&self, column: usize) -> Asked<Winner> {
        let cell = self.row.cell(column);
        if let Some([one, other]) = words::goals(cell) {
            // In chess, `0-0` is a game that neither player came to.
            return Ok(match one == other {
                true if one == 0.0 && (self.seats.has_side("white") || self.notation.has_draws) => {
                    Winner::Unfinished
                }
                true => Winner::Nobody,
                false => Winner::Seat(self.owner(column)? ^ usize::from(one < other)),
            });
        }
        if words::is_missing(cell) {
            return Ok(Winner::Unfinished);
        }
        if words::number(cell).is_none()
            && let Some(winner) = self.by_word(cell, column)?
        {
            return Ok(winner);
        }
        let headings = &self.columns.headings;
        let cause = if words::is_date(cell) {
            ", which looks like a date that a spreadsheet made"
        } else {
            ""
        };
        let question = Question::new(format!(
            "can't read the result {}{cause}; give the first seat's as 1, 0.5 or 0, as 1-0, 1/2-1/2 or 0-1, or as win, draw or loss",
            shown(cell)
        ));
        if words::number(cell).is_none() {
            return Err(self.or_leave_out(question, column));
        }
        let question = self.or_seat_numbers(question, column);
        Err(match self.seats.is_opposed() {
            true => question.or(
                format!("it is a score, and each {} a task", headings.shown(self.seats.names[1])),
                [headings.flag(Role::Task, self.seats.names[1])],
            ),
            false => question,
        })
    }

    fn or_seat_numbers(&self, question: Question, column: usize) -> Question {
        let headings = &self.columns.headings;
        let first = headings.shown(self.seats.names[0]);
        let from_one = if self.columns[Role::Winner] == Some(column) {
            Role::WinnerFrom1
        } else {
            Role::Winner
        };
        question
            .or(
                format!("it is the winner's seat, and {first} is 1"),
                [headings.flag(from_one, column)],
            )
            .or(
                format!("it is the winner's seat, and {first} is 0"),
                [headings.flag(Role::WinnerFrom0, column)],
            )
    }

    /// Adds the answer that leaves out the rows like this one.
    pub fn or_leave_out(&self, question: Question, column: usize) -> Question {
        let condition =
            format!("{} != {}", self.columns.headings.names[column], self.row.cell(column));
        question.or("such games don't count", [Flag::Where(condition.trim_end().into())])
    }

    fn named_winner(&self, column: usize) -> Asked<Winner> {
        let Self { columns, notation, seats, row } = *self;
        let (cell, headings) = (row.cell(column), &columns.headings);
        let number = words::number(cell);
        if let Some(seat) =
            self.seat_named(cell).filter(|_| number.is_none() || notation.has_numbered_names)
        {
            return Ok(Winner::Seat(seat));
        }
        if words::is_missing(cell) || is_any(cell, NOBODY) {
            let scores =
                Vec::from_iter(seats.scores.iter().map(|&score| words::number(row.cell(score))));
            let is_level = matches!(scores[..], [Some(one), Some(other)] if one == other);
            return match () {
                () if columns[Role::Draws] == Some(column) => Ok(Winner::Nobody),
                () if notation.has_draws || words::is_unfinished(cell) => Ok(Winner::Unfinished),
                () if is_any(cell, NOBODY) || is_level => Ok(Winner::Nobody),
                () => {
                    let question = Question::new(
                        "a game with no winner could be drawn or unfinished; write `draw` or `*`",
                    );
                    let flags = [Role::Winner, Role::Draws].into_iter().filter(|&role| {
                        role == Role::Draws || columns[role].is_some() && !headings.is_given(role)
                    });
                    Err(self.or_leave_out(
                        question
                            .or("they are draws", flags.map(|role| headings.flag(role, column))),
                        column,
                    ))
                }
            };
        }
        let count = seats.names.len() as f64;
        let question = || {
            Question::new(format!(
                "the winner {} is neither player; give a name, `first`, `second` or `draw`",
                shown(cell)
            ))
        };
        match (number, notation.first_number) {
            (Some(number), Some(first))
                if number.fract() == 0.0 && (first..first + count).contains(&number) =>
            {
                Ok(Winner::Seat((number - first) as usize))
            }
            (Some(number), Some(first))
                if [-1.0, 0.0, 0.5, count * (1.0 - first)].contains(&number) =>
            {
                Ok(Winner::Nobody)
            }
            (Some(_), _) => Err(self.or_seat_numbers(question(), column).or(
                format!("1 is a win for {}", headings.shown(seats.names[0])),
                [headings.flag(Role::Result, column)],
            )),
            (None, _) => {
                self.by_word(cell, column)?.ok_or_else(|| self.or_leave_out(question(), column))
            }
        }
    }

    /// The winner in words such as `oak`, `x_win`, `White wins`, `B+R` or `tie (both bad)`.
    fn by_word(&self, cell: &str, column: usize) -> Asked<Option<Winner>> {
        if let Some(seat) = self.seat_named(cell) {
            return Ok(Some(Winner::Seat(seat)));
        }
        let word = go_winner(cell).unwrap_or(words::trim(cell.split('(').next().unwrap_or(cell)));
        let verb = |verb: &str| {
            let (who, end) = word.split_at_checked(word.len().checked_sub(verb.len())?)?;
            end.eq_ignore_ascii_case(verb).then(|| who.trim_end_matches([' ', '_', '-']))
        };
        let word = ["wins", "win", "won"].into_iter().find_map(verb).unwrap_or(word);
        if words::is_draw(word) {
            return Ok(Some(Winner::Nobody));
        }
        let is_mark = self.notation.starter_has_colours
            && words::colour(word).is_some()
            && !is_any(word, &["first", "second"]);
        let seat = self.seat_named(word).or_else(|| {
            self.seats.seat_called(word).filter(|_| !is_mark || !self.seats.has_side("a"))
        });
        Ok(seat
            .map_or_else(|| self.seat_coloured(word, column), |seat| Ok(Some(seat)))?
            .map(Winner::Seat))
    }

    /// The seat that had a colour or a mark, or that a letter such as `H` for `home` stands for.
    fn seat_coloured(&self, word: &str, column: usize) -> Asked<Option<usize>> {
        let Self { columns, seats, .. } = *self;
        let has_initial = |side: &String| {
            word.len() == 1 && words::colour(side).is_some() && side.starts_with(&key(word))
        };
        if let Some(seat) =
            seats.sides.iter().position(has_initial).filter(|_| !key(word).is_empty())
        {
            return Ok(Some(seat));
        }
        let Some(is_first) = words::colour(word).filter(|_| seats.names.len() == 2) else {
            return Ok(None);
        };
        let is_known = is_any(word, &["first", "second"])
            || self.notation.starter_has_colours && self.starter().is_some()
            || columns.headings.is_given("first")
            // Black moves first in Go, and these are its results.
            || seats.seating() == Seating::InOrder && !self.notation.has_swaps && go_winner(self.row.cell(column)).is_none();
        if is_known {
            return Ok(Some(self.starter().unwrap_or(0) ^ usize::from(!is_first)));
        }
        let doubt = format!(
            "{} names a colour or a side, but no column says who had it",
            shown(self.row.cell(column))
        );
        let meaning = |seat: usize| {
            format!("{} is White, X or at home", columns.headings.shown(seats.names[seat]))
        };
        Err(self.first_or_second(Question::new(doubt), meaning))
    }

    fn seat_named(&self, name: &str) -> Option<usize> {
        let names = self.seats.names.iter().map(|&column| self.row.cell(column));
        let exact = names.clone().position(|cell| cell == name && !cell.is_empty());
        exact.or_else(|| names.clone().position(|cell| !cell.is_empty() && alike(cell, name)))
    }
}
