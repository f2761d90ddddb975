//! Who won a game, and who moved first, from the cells of its row. Seats are in the order of the
//! columns of names.

use super::columns::Columns;
use super::row::Row;
use super::sample::Sample;
use super::seats::Seats;
use crate::import::question::{Asked, Question};
use crate::import::role::{Role, key, mentions};
use crate::import::spellings::alike;
use crate::import::words::{self, is_any, shown};
use crate::model::Seating;
use crate::model::scoring::{DRAW, LOSS, WIN};

/// Python's `None` and its like, under `winner`.
const NOBODY: &[&str] = &["none", "null", "nobody", "neither", "no winner"];
/// Words that a heading may put beside a seat.
const RESULT_NOUNS: &str = "result outcome wins winner won win score points reward";
const STARTER_NOUNS: &str =
    "color colour side mark symbol seat iswhite isblack isfirst white black first starts started";

/// How a table writes its results, as its first rows show.
#[derive(Default)]
pub struct Notation {
    /// `1`, `0` and `-1`, or `B+R`, where 0 is a draw.
    zero_is_draw: bool,
    /// Each seat's score, as in `2-1`.
    has_goals: bool,
    /// `W` is White, and no win.
    has_initials: bool,
    /// Whether the table has a way to write a draw, other than by naming no winner or no goals.
    has_draws: bool,
    /// Whether `1-0` is White's wherever White's column is.
    is_chess: bool,
    /// The number that `winner` gives the first seat, and whether its numbers are names.
    first_number: Option<f64>,
    has_numbered_names: bool,
    /// The seats that the result's heading and the starter's name, as `black_won` and `p2_color` do.
    owner: Option<usize>,
    starter_seat: usize,
    starter_has_colours: bool,
    starter_has_zero: bool,
    /// Whether the second column's player ever moved first.
    has_swaps: bool,
}

impl Notation {
    /// Also takes the starter's role from a column that doesn't tell one.
    pub fn new(columns: &mut Columns, sample: Sample) -> Self {
        let Some(seats) = &columns.seats else { return Self::default() };
        let (result, winner, starter) =
            (columns.result(), columns.winner(), columns[Role::Starter]);
        let [results, winners, starters] = [result, winner, starter].map(|at| sample.values(at));
        let key_of = |column: Option<usize>| column.map_or("", |column| &columns.keys[column]);
        let has = |number| winners.iter().any(|cell| words::number(cell) == Some(number as f64));
        let is_signed =
            |cell: &&str| words::number(cell) == Some(-1.0) || go_winner(cell).is_some();
        let is_draw = |cell: &&str| words::points(cell) == Some(DRAW);
        let is_named = |row: &Row| {
            let cell = row.optional(winner);
            words::number(cell).is_none() || seats.names.iter().any(|&at| row.cell(at) == cell)
        };
        let mut this = Self {
            zero_is_draw: results.iter().any(is_signed),
            has_goals: results
                .iter()
                .filter_map(|cell| words::goals(cell))
                .any(|[a, b]| a + b > 1.0),
            has_initials: results.iter().any(|cell| is_any(cell, &["b"])),
            has_draws: results.iter().chain(&winners).any(is_draw)
                || columns[Role::Draws].is_some(),
            is_chess: results.contains("1/2-1/2")
                || columns.keyed("eco fen pgn whiteelo").is_some(),
            first_number: match (seats.sides[0].as_str(), has(seats.names.len())) {
                _ if columns[Role::WinnerFrom0].is_some() => Some(0.0),
                _ if columns[Role::WinnerFrom1].is_some() => Some(1.0),
                ("0", has_top) => (!has_top).then_some(0.0),
                (side, true) if side == "1" || !has(0) || columns.is_given("winner") => Some(1.0),
                _ => None,
            },
            has_numbered_names: columns[Role::Winner].is_some() && sample.rows().all(is_named),
            owner: seats
                .seat_beside(key_of(result), RESULT_NOUNS)
                .filter(|_| key_of(result) != "result"),
            starter_seat: seats.seat_beside(key_of(starter), STARTER_NOUNS).unwrap_or(0).min(1),
            starter_has_colours: mentions(key_of(starter), "white black")
                || starters.iter().any(|cell| words::colour(cell).is_some()),
            starter_has_zero: starters.contains("0"),
            has_swaps: false,
        };
        let stated = sample.rows().filter(|row| !words::is_missing(row.optional(starter)));
        let read = |row| Outcome { columns, seats, notation: &this, row }.starter();
        let starters = Vec::from_iter(stated.map(read));
        if 2 * starters.iter().flatten().count() < starters.len() {
            columns[Role::Starter] = None;
            return Self::new(columns, sample);
        }
        this.has_swaps = starters.contains(&Some(1));
        this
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

#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Seat(usize),
    Nobody,
    Unfinished,
}

impl Outcome<'_> {
    /// The seat that moved first, or had White. None if the row doesn't say.
    pub fn starter(&self) -> Option<usize> {
        let Self { columns, seats, notation, row } = *self;
        let column = columns[Role::Starter]?;
        let (cell, about) = (row.cell(column), notation.starter_seat);
        let seat_if = |starts: bool| about ^ usize::from(!starts);
        let counts_from_0 = || {
            notation.starter_has_zero
                && columns.mentions(column, "player move starter seat side colo")
        };
        let number = words::number(cell).filter(|number| [-1.0, 0.0, 1.0, 2.0].contains(number));
        let yes = words::truth(cell).or(number.map(|number| number == f64::from(!counts_from_0())));
        let seat = match (self.seat_named(cell), words::colour(cell), seats.seat_called(cell)) {
            (None, Some(is_first), called) if called.is_none() || about > 0 => {
                return Some(seat_if(is_first));
            }
            (named, _, called) => named.or(yes.map(seat_if)).or(called).filter(|&seat| seat < 2)?,
        };
        Some(seat ^ usize::from(columns.mentions(column, "black swap revers")))
    }

    /// What `result` and `winner` say. None if the table has neither.
    #[inline]
    pub fn winner(&self) -> Asked<Option<Winner>> {
        let Self { columns, seats, row, .. } = *self;
        let result = columns.result().filter(|_| seats.names.len() == 2);
        let has_draw = row.is_set(columns[Role::Draws]) && columns[Role::Draws] != columns.winner();
        Ok(Some(match (result, columns.winner()) {
            _ if has_draw => Winner::Nobody,
            _ if let Some(seat) = seats.sides.iter().position(|side| side == "winner") => {
                let is_draw = words::points(row.optional(result)) == Some(DRAW);
                if is_draw { Winner::Nobody } else { Winner::Seat(seat) }
            }
            (Some(result), None) => self.result(result)?,
            (None, Some(winner)) => self.named_winner(winner)?,
            (None, None) => return Ok(None),
            // Either column may hold something else, such as `checkmate`.
            (Some(result), Some(winner)) => {
                match (self.result(result), self.named_winner(winner)) {
                    (Err(_) | Ok(Winner::Unfinished), Ok(other)) => other,
                    (Ok(one), Ok(other)) if one != other && other != Winner::Unfinished => {
                        let flags =
                            [columns.flag("winner", winner), columns.flag("result", result)];
                        return Err(
                            Question::new(columns.shown(&[result, winner]) + " disagree").or(flags)
                        );
                    }
                    (one, _) => one?,
                }
            }
        }))
    }

    /// Both seats' scores, from a result such as `2-1`.
    pub fn goals(&self) -> Asked<Option<[f64; 2]>> {
        let Self { columns, seats, notation, row } = *self;
        let column = columns.result().filter(|_| notation.has_goals && columns.winner().is_none());
        let goals = column.zip(words::goals(row.optional(column)));
        let Some((column, [one, other])) = goals.filter(|_| !seats.has_side("winner")) else {
            return Ok(None);
        };
        let is_in_columns = seats.is_reversed() && !notation.is_chess && !columns.is_given("first");
        Ok(Some(if is_in_columns || self.owner(column)? == 1 {
            [other, one]
        } else {
            [one, other]
        }))
    }

    #[inline]
    fn result(&self, column: usize) -> Asked<Winner> {
        let Self { columns, notation, row, .. } = *self;
        let cell = row.cell(column);
        let points = match notation.zero_is_draw.then(|| words::number(cell)).flatten() {
            Some(0.0) => Some(DRAW),
            Some(-1.0) => Some(LOSS),
            Some(0.5) => None,
            _ if notation.has_initials && cell.eq_ignore_ascii_case("w") => None,
            _ => words::points(cell).or_else(|| words::truth(cell).map(f64::from)),
        };
        let winner = match points {
            Some(DRAW) => Winner::Nobody,
            Some(points) => Winner::Seat(self.owner(column)? ^ usize::from(points != WIN)),
            None => self.unusual_result(column)?,
        };
        if cell.starts_with(char::is_alphabetic)
            && let Some(seat) = self.seat_named(cell)
            && (winner != Winner::Seat(seat)
                || matches!(self.seat_coloured(cell, column), Ok(Some(other)) if other != seat))
        {
            let doubt =
                format!("the result {} is also a player's name; write 1, 0.5 or 0", shown(cell));
            return Err(Question::new(doubt).or([columns.flag(Role::Winner, column)]));
        }
        Ok(winner)
    }

    /// The seat whose result a `1` or a `win` is.
    #[inline]
    fn owner(&self, column: usize) -> Asked<usize> {
        let Self { columns, seats, notation, row } = *self;
        let is_plain = !notation.has_swaps && !seats.is_reversed();
        if is_plain || notation.owner.is_some() || columns[Role::FirstResult].is_some() {
            return Ok(notation.owner.unwrap_or(0).min(1));
        }
        let is_pair = words::goals(row.cell(column)).is_some();
        let question =
            || Question::new(format!("can't tell whose result {} is", columns.shown(&[column])));
        let Some(starter) = columns[Role::Starter].filter(|_| notation.has_swaps) else {
            let is_clear = notation.is_chess && is_pair || columns.is_given("first");
            let is_clear = is_clear || !seats.has_side("white home x red");
            return is_clear.then_some(0).ok_or_else(|| self.either_first(question(), "it is for"));
        };
        let is_whites = is_pair && columns.is(starter, "white black whiteplayer");
        match self.starter() {
            Some(seat) if is_whites || columns[Role::StarterResult].is_some() => Ok(seat),
            _ if seats.is_opposed() && row.cell(column).starts_with(char::is_alphabetic) => Ok(0),
            _ => Err(question().or([
                columns
                    .flag(Role::FirstResult, column)
                    .means(format!("it is for {}", columns.shown(&seats.names[..1]))),
                columns
                    .flag(Role::StarterResult, column)
                    .means("it is for White, or whoever moved first"),
            ])),
        }
    }

    /// Adds an answer for each of the two columns as the first seat.
    fn either_first(&self, question: Question, meaning: &str) -> Question {
        let (columns, names) = (self.columns, &self.seats.names);
        let flags = |first: usize, second| {
            let meaning = format!("{meaning} {}", columns.shown(&[first]));
            [columns.flag("first", first).means(meaning), columns.flag("second", second).means("")]
        };
        let (left, right) = (names[0].min(names[1]), names[0].max(names[1]));
        question.or_all(flags(left, right)).or_all(flags(right, left))
    }

    fn unusual_result(&self, column: usize) -> Asked<Winner> {
        let Self { columns, seats, notation, row } = *self;
        let cell = row.cell(column);
        let cause = if words::is_date(cell) { ", which looks like a date" } else { "" };
        let question = || {
            let fix = "write 1, 0.5 or 0, or 1-0, 1/2-1/2 or 0-1, or win, draw or loss";
            Question::new(format!("can't read the result {}{cause}; {fix}", shown(cell)))
        };
        match words::goals(cell) {
            // In chess, `0-0` is a game that neither player came to.
            Some([0.0, 0.0]) if seats.has_side("white") || notation.has_draws => {
                Ok(Winner::Unfinished)
            }
            Some([one, other]) if one == other => Ok(Winner::Nobody),
            Some([one, other]) => Ok(Winner::Seat(self.owner(column)? ^ usize::from(one < other))),
            None if words::is_missing(cell) => Ok(Winner::Unfinished),
            None if words::number(cell).is_some() => {
                let task = seats.is_opposed().then(|| columns.flag(Role::Task, seats.names[1]));
                Err(self.or_seat_numbers(question(), Role::Winner, column).or(task))
            }
            None => {
                self.by_word(column)?.ok_or_else(|| question().or([columns.leave_out(row, column)]))
            }
        }
    }

    fn or_seat_numbers(&self, question: Question, from_one: Role, column: usize) -> Question {
        let first = self.columns.shown(&self.seats.names[..1]);
        question.or([(from_one, 1), (Role::WinnerFrom0, 0)].map(|(role, number)| {
            self.columns.flag(role, column).means(format!("{number} means that {first} won"))
        }))
    }

    fn named_winner(&self, column: usize) -> Asked<Winner> {
        let Self { columns, notation, seats, row } = *self;
        let (cell, count) = (row.cell(column), seats.names.len() as f64);
        let number = words::number(cell);
        let question = || {
            let fix = "give a name, `first`, `second` or `draw`, or `*` for an unfinished game";
            Question::new(format!("the winner {} is neither player; {fix}", shown(cell)))
        };
        let scores = || seats.scores.iter().map(|&score| words::number(row.cell(score)));
        let is_level = || {
            scores().count() > 0
                && scores().all(|own| own.is_some() && Some(own) == scores().next())
        };
        match (self.seat_named(cell), number.zip(notation.first_number)) {
            (Some(seat), _) if number.is_none() || notation.has_numbered_names => {
                Ok(Winner::Seat(seat))
            }
            (_, Some((own, first)))
                if own.fract() == 0.0 && (first..first + count).contains(&own) =>
            {
                Ok(Winner::Seat((own - first) as usize))
            }
            (_, Some((own, _))) if [-1.0, 0.0, 0.5, count].contains(&own) => Ok(Winner::Nobody),
            _ if number.is_some() => {
                let result =
                    columns.flag(Role::Result, column).means("it is the first seat's points");
                Err(self.or_seat_numbers(question(), Role::WinnerFrom1, column).or([result]))
            }
            _ if !words::is_missing(cell) && !is_any(cell, NOBODY) => {
                self.by_word(column)?.ok_or_else(|| question().or([columns.leave_out(row, column)]))
            }
            _ if columns[Role::Draws] == Some(column) => Ok(Winner::Nobody),
            _ if notation.has_draws || words::is_unfinished(cell) => Ok(Winner::Unfinished),
            _ if is_any(cell, NOBODY) || is_level() => Ok(Winner::Nobody),
            _ => {
                let keep = columns[Role::Winner].filter(|_| !columns.is_given(Role::Winner));
                let keep = keep.map(|winner| columns.flag(Role::Winner, winner).means(""));
                let draws = columns.flag(Role::Draws, column).means("such games are draws");
                Err(question()
                    .or_all(keep.into_iter().chain([draws]))
                    .or([columns.leave_out(row, column)]))
            }
        }
    }

    /// The winner in words such as `oak`, `x_win`, `White wins`, `B+R` or `tie (both bad)`.
    fn by_word(&self, column: usize) -> Asked<Option<Winner>> {
        let cell = self.row.cell(column);
        let word = go_winner(cell).unwrap_or(words::trim(cell.split('(').next().unwrap_or(cell)));
        let without = |verb: &str| {
            let (who, end) = word.split_at_checked(word.len().checked_sub(verb.len())?)?;
            end.eq_ignore_ascii_case(verb).then(|| who.trim_end_matches([' ', '_', '-']))
        };
        let word = ["wins", "win", "won"].into_iter().find_map(without).unwrap_or(word);
        // Beside a column of colours, `B` is Black even where the seats are `a` and `b`.
        let is_black = self.notation.starter_has_colours && is_any(word, &["b"]);
        let called = || self.seats.seat_called(word).filter(|_| !is_black);
        match self.seat_named(cell).or_else(|| self.seat_named(word)).or_else(called) {
            Some(seat) => Ok(Some(Winner::Seat(seat))),
            None if words::is_draw(word) => Ok(Some(Winner::Nobody)),
            None => Ok(self.seat_coloured(word, column)?.map(Winner::Seat)),
        }
    }

    /// The seat that had a colour or a mark, or that a letter such as `H` for `home` stands for.
    fn seat_coloured(&self, word: &str, column: usize) -> Asked<Option<usize>> {
        let Self { columns, seats, notation, row } = *self;
        let has_initial =
            |side: &String| words::colour(side).is_some() && side.get(..1) == Some(&key(word));
        let initial = seats.sides.iter().position(has_initial);
        let colour = words::colour(word).filter(|_| seats.names.len() == 2 && initial.is_none());
        let Some(is_first) = colour else { return Ok(initial) };
        // Black moves first in Go, so with its results the first seat may not be White's.
        let is_usual = seats.seating() == Seating::InOrder && go_winner(row.cell(column)).is_none();
        let is_told = notation.starter_has_colours || columns.is_given("first");
        if let Some(starter) =
            columns[Role::Starter].filter(|_| notation.has_swaps && self.starter().is_none())
        {
            let doubt = format!(
                "can't tell from {} who played as {}; correct it",
                shown(row.cell(starter)),
                shown(word)
            );
            return Err(Question::new(doubt).or([columns.leave_out(row, starter)]));
        }
        if is_told || is_usual && !notation.has_swaps || is_any(word, &["first", "second"]) {
            return Ok(Some(self.starter().unwrap_or(0) ^ usize::from(!is_first)));
        }
        let doubt = format!("no column says who played as {}", shown(word));
        Err(self.either_first(Question::new(doubt), "White, X or the home side is always"))
    }

    pub fn seat_named(&self, name: &str) -> Option<usize> {
        let names = self.seats.names.iter().map(|&column| self.row.cell(column));
        let exact = names.clone().position(|cell| cell == name && !cell.is_empty());
        let alike = || names.clone().position(|cell| !cell.is_empty() && alike(cell, name));
        // A player of `p1+p1_depth` still goes by its `p1`.
        let is_start =
            |cell: &str| cell.strip_prefix(name).is_some_and(|rest| rest.starts_with(' '));
        let is_joined = self.seats.names.iter().any(|&column| column >= self.columns.width);
        let is_one = || is_joined && names.clone().filter(|cell| is_start(cell)).count() == 1;
        exact.or_else(alike).or_else(|| names.clone().position(is_start).filter(|_| is_one()))
    }
}
