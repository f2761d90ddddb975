//! Who won a game, and who moved first, from the cells of its row. Seats are in the order of the
//! columns of names.

use super::words::{go_winner, mentions};
use super::*;
use crate::import::spellings::alike;
use crate::model::scoring::{self, DRAW, LOSS, WIN};

/// Python's `None` and its like, under `winner`.
const NOBODY: &[&str] = &["none", "null", "nobody", "neither", "no winner"];
/// Words that a heading may put beside a seat.
const RESULT_NOUNS: &str =
    "result resultfor outcome wins winner won win winrate winpct score points pts reward";
const STARTER_NOUNS: &str =
    "color colour side mark symbol seat iswhite isblack isfirst white black first starts started";

#[derive(Clone, Copy, PartialEq)]
pub enum Victor {
    Seat(usize),
    Nobody,
    Unfinished,
}

/// How a table writes its results.
#[derive(Default)]
pub struct ResultNotation {
    /// `1`, `0` and `-1`, or `B+R`, where 0 is a draw.
    zero_is_draw: bool,
    /// Whether results are each seat's score, as in `2-1`.
    has_goals: bool,
    /// `W` is White, and no win.
    has_initials: bool,
    /// Whether the table has a way to write a draw, other than by naming no winner or no goals.
    has_draws: bool,
    /// Whether `1-0` is White's wherever White's column is.
    is_chess: bool,
    /// In a row of several games, whether a result is their points, or else a share out of this.
    pub has_match_points: bool,
    pub whole_share: Option<f64>,
    /// The number that `winner` gives the first seat, and whether its numbers are names.
    first_number: Option<f64>,
    has_numbered_names: bool,
    /// The seats that the result's heading and the starter's name, as `black_won` and `p2_color` do.
    owner: Option<usize>,
    starter_seat: usize,
    starter_has_colours: bool,
    starter_counts_from_0: bool,
    /// Whether the second column's player ever moved first.
    has_swaps: bool,
    /// Whether a column may say so, in words that are not known.
    has_odd_starter: bool,
}

impl Reading<'_> {
    /// Also takes the starter's role from a column that doesn't tell one.
    pub(super) fn learn_notation(&mut self) {
        let (seats, blank) = (&self.seats, TextColumn::default());
        let Some(&side) = seats.sides.first() else { return };
        let [result, winner, starter] =
            [Result, Winner, Starter].map(|role| self.one(role).unwrap_or(&blank));
        let has = |number: usize| winner.numbers().any(|own| own == number as f64);
        let is_named =
            |row| winner.number(row).is_none() || self.seat_named(row, winner.cell(row)).is_some();
        let is_rate = result.name.contains('%') || result.mentions("rate pct percent");
        let is_large = result.numbers().any(|number| number > 1.0);
        let is_each = result.numbers().all(|number| [-1.0, 0.0, 0.5, 1.0].contains(&number))
            && result.texts().any(|cell| words::number(cell) != Some(0.5));
        let is_percent = is_large && is_rate || result.texts().any(|cell| cell.ends_with('%'));
        let has_goals =
            result.texts().filter_map(words::goals).any(|[one, other]| one + other > 1.0);
        // In `result (black)`, the brackets hold no unit.
        let heading = key(&result.name.replace(['(', '['], ""));
        self.notation = ResultNotation {
            zero_is_draw: result
                .texts()
                .any(|own| words::number(own) == Some(-1.0) || go_winner(own).is_some()),
            has_goals: has_goals && !self.is_pgn() && !self.names_winner(),
            has_initials: result.texts().any(|cell| is_any(cell, &["b"])),
            has_draws: self.has(Draws)
                || result.texts().chain(winner.texts()).any(|own| words::points(own) == Some(DRAW)),
            is_chess: result.texts().any(|own| own == "1/2-1/2")
                || self.keyed("eco fen pgn whiteelo").is_some(),
            has_match_points: is_large,
            whole_share: is_percent
                .then_some(100.0)
                .or((!is_large && (is_rate || !is_each)).then_some(1.0)),
            first_number: match (side, has(seats.names.len())) {
                _ if self.has(WinnerFrom0) => Some(0.0),
                _ if self.has(WinnerFrom1) => Some(1.0),
                ("0", has_top) => (!has_top).then_some(0.0),
                (_, has_top) => {
                    (has_top && (side == "1" || !has(0) || self.is_given(Winner))).then_some(1.0)
                }
            },
            has_numbered_names: winner.numbers().next().is_some()
                && !self.has_any(&[WinnerFrom0, WinnerFrom1])
                && self.table.rows().all(is_named),
            owner: seats.seat_beside(&heading, RESULT_NOUNS).filter(|_| heading != "result"),
            starter_seat: seats.seat_beside(&starter.key, STARTER_NOUNS).unwrap_or(0).min(1),
            starter_has_colours: starter.mentions("white black")
                || starter.texts().any(|own| words::colour(own).is_some()),
            starter_counts_from_0: starter.texts().any(|own| own == "0")
                && starter.mentions("player move starter seat side colo"),
            ..ResultNotation::default()
        };
        let Some(starter) = self.one(Starter) else { return };
        let stated = self.table.rows().filter(|&row| !words::is_missing(starter.cell(row)));
        let starters = Vec::from_iter(stated.map(|row| self.starter(row)));
        self.notation.has_swaps = starters.contains(&Some(1));
        if 2 * starters.iter().flatten().count() < starters.len() {
            self[Starter].clear();
            self.learn_notation();
            self.notation.has_odd_starter = starter.varies();
        }
    }

    /// Asks if `0` may be the winner's seat, or is a draw only for a stray `-1` or two.
    pub(super) fn doubt_of_notation(&self) -> Option<Question> {
        let result = self.one(Result).filter(|_| self.is_duel())?;
        let is_told = self.is_given(Result) || self.has_any(&[FirstResult, Score, Winner]);
        if self.seats.has_side("0") && !is_told && result.values().all(|own| is_among(own, "0 1")) {
            let question = question!("the result could be points, or the winner's seat");
            return Some(question.or(self.seat_numbers(FirstResult, result)));
        }
        let number = &self.notation.zero_is_draw.then(|| result.parsed(words::number))?;
        let rows = |value| self.table.rows().filter(move |&row| number(row) == Some(value));
        let (row, strays) = (rows(-1.0).next()?, rows(-1.0).count());
        let question = question!("this row changes what `0` means; write win, draw or loss");
        (1_000 * strays < rows(0.0).count()).then(|| question.on([row]).or([result.leave_out(row)]))
    }

    /// The seat that moved first, or had White. None if the row doesn't say.
    pub(super) fn starter(&self, row: usize) -> Option<usize> {
        let (column, notation) = (self.one(Starter)?, &self.notation);
        let (cell, about) = (column.cell(row), notation.starter_seat);
        let seat_if = |starts: bool| about ^ usize::from(!starts);
        let number = words::number(cell).filter(|number| [-1.0, 0.0, 1.0, 2.0].contains(number));
        let yes =
            words::truth(cell).or(number.map(|n| n == f64::from(!notation.starter_counts_from_0)));
        let called = || self.seats.seat_called(cell);
        let seat = match (self.seat_named(row, cell), words::colour(cell)) {
            (None, Some(is_first)) if about > 0 || called().is_none() => {
                return Some(seat_if(is_first));
            }
            (named, _) => named.or(yes.map(seat_if)).or_else(called).filter(|&seat| seat < 2)?,
        };
        Some(seat ^ usize::from(column.mentions("black swap flip revers")))
    }

    /// What `result` and `winner` say. None if the table has neither.
    pub(super) fn victor(&self, row: usize) -> Asked<Option<Victor>> {
        let result = self.one(Result).filter(|_| self.is_duel());
        if self[Draws] != self[Winner] && words::is_yes(self.cell(Draws, row)) {
            return Ok(Some(Victor::Nobody));
        } else if let Some(seat) = self.seats.sides.iter().position(|&side| side == "winner") {
            let is_draw = words::points(self.cell(Result, row)) == Some(DRAW);
            return Ok(Some(if is_draw { Victor::Nobody } else { Victor::Seat(seat) }));
        }
        let Some(winner) = self.one(Winner) else {
            return result.map(|own| self.by_result(own, row)).transpose();
        };
        // Either column may hold something else, such as `checkmate`.
        match (result.map(|own| (own, self.by_result(own, row))), self.by_winner(winner, row)) {
            (None, named) | (Some((_, Err(_) | Ok(Victor::Unfinished))), named @ Ok(_)) => named,
            (Some((result, Ok(one))), Ok(other)) if one != other && other != Victor::Unfinished => {
                let answers = [winner.flag(Winner), result.flag(Result)];
                Err(question!("{result} and {winner} disagree").or(answers))
            }
            (Some((_, stated)), _) => stated,
        }
        .map(Some)
    }

    /// Both seats' scores, from a result such as `2-1`.
    pub(super) fn goals(&self, row: usize) -> Asked<Option<[f64; 2]>> {
        let result = self.one(Result).filter(|_| self.notation.has_goals);
        let Some((result, [one, other])) =
            result.and_then(|own| Some((own, words::goals(own.cell(row))?)))
        else {
            return Ok(None);
        };
        let is_in_columns =
            self.seats.is_reversed() && !self.notation.is_chess && !self.are_given(Agent);
        Ok(Some(if is_in_columns || self.owner(result, row)? == 1 {
            [other, one]
        } else {
            [one, other]
        }))
    }

    fn by_result(&self, column: &TextColumn, row: usize) -> Asked<Victor> {
        let (cell, notation) = (column.cell(row), &self.notation);
        let question = || {
            let is_date =
                mentions(&key(cell), "jan feb") || cell.matches(['-', '/', '.']).count() == 2;
            let cause = if is_date { ", which looks like a date" } else { "" };
            let fix = "write 1, 0.5 or 0, or 1-0, 1/2-1/2 or 0-1, or win, draw or loss";
            question!("can't read the result {}{cause}; {fix}", shown(cell))
        };
        let points =
            match (words::number(cell).filter(|_| notation.zero_is_draw), words::goals(cell)) {
                (Some(0.0), _) => Some(DRAW),
                (Some(-1.0), _) => Some(LOSS),
                (Some(0.5), _) => None,
                // In chess, `0-0` is a game that neither player came to.
                (_, Some([0.0, 0.0])) if self.seats.has_side("white") || notation.has_draws => None,
                (_, Some(goals)) if !self.is_pgn() => Some(scoring::points(goals)),
                _ if notation.has_initials && cell.eq_ignore_ascii_case("w") => None,
                _ => words::points(cell).or_else(|| words::truth(cell).map(f64::from)),
            };
        let victor = match points {
            Some(DRAW) => Victor::Nobody,
            Some(points) => Victor::Seat(self.owner(column, row)? ^ usize::from(points != WIN)),
            None if words::is_missing(cell) || words::goals(cell) == Some([0.0; 2]) => {
                Victor::Unfinished
            }
            None if words::number(cell).is_some() => {
                let task = self.seats.is_opposed().then(|| self[Agent][1].flag(Task));
                return Err(question().or(self.seat_numbers(Winner, column)).or(task));
            }
            None => self.by_word(column, row, question)?,
        };
        if let Some(seat) =
            self.seat_named(row, cell).filter(|_| cell.starts_with(char::is_alphabetic))
            && (victor != Victor::Seat(seat)
                || matches!(self.seat_coloured(column, row, cell), Ok(Some(own)) if own != seat))
        {
            let question =
                question!("the result {} is also a player's name; write 1, 0.5 or 0", shown(cell));
            return Err(question.or([column.flag(Winner)]));
        }
        Ok(match victor {
            Victor::Seat(seat) if column.is("loser lost") => Victor::Seat(seat ^ 1),
            _ => victor,
        })
    }

    /// The seat whose result a `1` or a `win` is.
    pub(super) fn owner(&self, result: &TextColumn, row: usize) -> Asked<usize> {
        let (Self { seats, notation, .. }, cell) = (self, result.cell(row));
        let question = || question!("can't tell whose result {result} is");
        let is_plain = !notation.has_swaps && !seats.is_reversed();
        if let Some(perspective) = self.one(Perspective) {
            return self.side(perspective, row).ok_or_else(question);
        } else if is_plain || notation.owner.is_some() || self.has(FirstResult) {
            return Ok(notation.owner.unwrap_or(0).min(1));
        }
        let is_pair = words::goals(cell).is_some();
        let Some(starter) = self.one(Starter).filter(|_| notation.has_swaps) else {
            let is_clear = notation.is_chess && is_pair || self.are_given(Agent);
            let is_clear = is_clear || !seats.has_side("white home x red");
            return is_clear
                .then_some(0)
                .ok_or_else(|| question().or(self.either_first("it is for")));
        };
        match self.starter(row) {
            Some(seat)
                if self.has(StarterResult) || is_pair && starter.is("white black whiteplayer") =>
            {
                Ok(seat)
            }
            _ if seats.is_opposed() && cell.starts_with(char::is_alphabetic) => Ok(0),
            _ => Err(question().or([
                result.flag(FirstResult).means(format!("it is for {}", seats.names[0])),
                result.flag(StarterResult).means("it is for White, or whoever moved first"),
            ])),
        }
    }

    /// The one of two seats that a cell stands for: by a name, a heading or a colour.
    pub(super) fn side(&self, column: &TextColumn, row: usize) -> Option<usize> {
        let cell = column.cell(row);
        let seat = self.seat_named(row, cell).or_else(|| self.seats.seat_called(cell));
        seat.or_else(|| self.seat_coloured(column, row, cell).ok()?).filter(|&seat| seat < 2)
    }

    /// An answer for each of the two columns as the first seat, the left one first.
    fn either_first(&self, meaning: &str) -> [Answer; 2] {
        let left = usize::from(self.seats.is_reversed());
        let orders = [[left, 1 - left], [1 - left, left]].map(|own| own.map(|at| self[Agent][at]));
        orders.map(|own| Answer::columns(Agent, &own).means(format!("{meaning} {}", own[0])))
    }

    /// The answers that a column numbers the winner's seat from 1, by this role, or from 0.
    pub(super) fn seat_numbers(&self, from_one: Role, column: &TextColumn) -> [Answer; 2] {
        let meaning = |number: u8| {
            let [first, second] = [0, 1].map(|seat| self[Agent][seat]);
            format!("{number} means that {first} won, {} {second}, and -1 nobody", number + 1)
        };
        [(from_one, 1), (WinnerFrom0, 0)].map(|(role, n)| column.flag(role).means(meaning(n)))
    }

    fn by_winner(&self, column: &TextColumn, row: usize) -> Asked<Victor> {
        let (cell, number, notation) = (column.cell(row), column.number(row), &self.notation);
        let (count, is_nobody) = (self[Agent].len() as f64, is_any(cell, NOBODY));
        let question = || {
            let fix = "give a name, `first`, `second` or `draw`, or `*` for an unfinished game";
            question!("the winner {} is neither player; {fix}", shown(cell))
        };
        let is_level = |own: &&TextColumn| {
            own.number(row).is_some_and(|n| Some(n) == self[Score][0].number(row))
        };
        Ok(match (self.seat_named(row, cell), number.zip(notation.first_number)) {
            (Some(seat), _) if number.is_none() || notation.has_numbered_names => {
                Victor::Seat(seat)
            }
            (_, Some((own, first)))
                if own.fract() == 0.0 && (0.0..count).contains(&(own - first)) =>
            {
                Victor::Seat((own - first) as usize)
            }
            (_, Some((own, _))) if [-1.0, 0.0, 0.5, count].contains(&own) => Victor::Nobody,
            _ if number.is_some() => {
                let result = column.flag(Result).means("it is the first seat's points");
                return Err(question().or(self.seat_numbers(WinnerFrom1, column)).or([result]));
            }
            _ if !words::is_missing(cell) && !is_nobody => self.by_word(column, row, question)?,
            _ if self[Draws] == [column] => Victor::Nobody,
            _ if notation.has_draws || words::is_unfinished(cell) => Victor::Unfinished,
            _ if is_nobody || self.has(Score) && self[Score].iter().all(is_level) => Victor::Nobody,
            _ => {
                let keep =
                    if self.is_given(Winner) { Answer::default() } else { column.flag(Winner) };
                let draws = keep.and(column.flag(Draws)).means("such games are draws");
                return Err(question().or([draws, column.leave_out(row)]));
            }
        })
    }

    /// The winner in words such as `oak`, `x_win`, `White wins`, `B+R` or `tie (both bad)`.
    fn by_word(
        &self,
        column: &TextColumn,
        row: usize,
        ask: impl Fn() -> Question,
    ) -> Asked<Victor> {
        let cell = column.cell(row);
        let word = go_winner(cell).unwrap_or(words::trim(cell.split('(').next().unwrap_or(cell)));
        let without = |verb: &str| {
            let (who, end) = word.split_at_checked(word.len().checked_sub(verb.len())?)?;
            end.eq_ignore_ascii_case(verb).then(|| who.trim_end_matches([' ', '_', '-']))
        };
        let word = ["wins", "win", "won"].into_iter().find_map(without).unwrap_or(word);
        // Beside a column of colours, `B` is Black even where the seats are `a` and `b`.
        let is_black = self.notation.starter_has_colours && is_any(word, &["b"]);
        let named = [cell, word].into_iter().find_map(|name| self.seat_named(row, name));
        let seat = match named.or_else(|| self.seats.seat_called(word).filter(|_| !is_black)) {
            None if words::is_draw(word) => return Ok(Victor::Nobody),
            None => self.seat_coloured(column, row, word)?,
            seat => seat,
        };
        seat.map(Victor::Seat).ok_or_else(|| ask().or([column.leave_out(row)]))
    }

    /// The seat that had a colour or a mark, or that a letter such as `H` for `home` stands for.
    fn seat_coloured(&self, column: &TextColumn, row: usize, word: &str) -> Asked<Option<usize>> {
        let (Self { seats, notation, .. }, starter) = (self, self.starter(row));
        let has_initial = |side: &&str| words::colour(side).is_some() && side[..1] == key(word);
        let initial = seats.sides.iter().position(has_initial);
        let colour = words::colour(word).filter(|_| self.is_duel() && initial.is_none());
        let Some(is_first) = colour else { return Ok(initial) };
        // Black moves first in Go and Othello, so `player1` may not be White.
        let is_chess = seats.has_side("first") && go_winner(column.cell(row)).is_none();
        let is_usual = seats.seating() == Seating::InOrder
            && (is_chess || !is_any(word, &["white", "black", "w", "b"]));
        let is_usual = is_usual && !notation.has_swaps && !notation.has_odd_starter;
        let is_told = notation.starter_has_colours || self.are_given(Agent);
        if let Some(own) = self.one(Starter).filter(|_| notation.has_swaps && starter.is_none()) {
            let [cell, word] = [own.cell(row), word].map(shown);
            Err(question!("can't tell from {cell} who played as {word}; correct it")
                .or([own.leave_out(row)]))
        } else if is_told || is_usual || is_any(word, &["first", "second"]) {
            Ok(Some(starter.unwrap_or(0) ^ usize::from(!is_first)))
        } else {
            let question = question!("no column says who played as {}", shown(word));
            Err(question.or(self.either_first("White, X or the home side is always")))
        }
    }

    pub(super) fn seat_named(&self, row: usize, name: &str) -> Option<usize> {
        let names = || self[Agent].iter().map(|column| column.cell(row));
        // A player of `p1+p1_depth` still goes by its `p1`.
        let is_start = |cell: &str| cell.strip_prefix(name).is_some_and(|own| own.starts_with(' '));
        let is_joined = self[Agent].iter().any(|column| column.place.is_none());
        let is_one = || is_joined && names().filter(|cell| is_start(cell)).count() == 1;
        let seat = names().position(|cell| cell == name);
        let seat = seat.or_else(|| names().position(|cell| alike(cell, name)));
        seat.or_else(|| names().position(is_start).filter(|_| is_one()))
            .filter(|_| !name.is_empty())
    }
}
