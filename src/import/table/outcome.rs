//! Who won a game, and who moved first, from the cells of its row. Seats are in the order of the
//! columns of names.

use super::{RowReader, SampleRows, TableRow};
use crate::import::Role::{self, *};
use crate::import::spellings::alike;
use crate::import::words::{self, go_winner, is_among, is_any, key, mentions, shown};
use crate::import::{Answer, Asked, Question, question};
use crate::model::Seating;
use crate::model::scoring::{DRAW, LOSS, WIN};

/// Python's `None` and its like, under `winner`.
const NOBODY: &[&str] = &["none", "null", "nobody", "neither", "no winner"];
/// Headings of results that say who lost.
const LOSERS: &str = "loser lost";
/// Words that a heading may put beside a seat.
const RESULT_NOUNS: &str =
    "result outcome wins winner won win winrate winpct score points pts reward";
const STARTER_NOUNS: &str =
    "color colour side mark symbol seat iswhite isblack isfirst white black first starts started";

#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Seat(usize),
    Nobody,
    Unfinished,
}

/// How a table writes its results.
#[derive(Default)]
pub struct ResultNotation {
    /// `1`, `0` and `-1`, or `B+R`, where 0 is a draw.
    zero_is_draw: bool,
    /// The column of results, if it decides games by each seat's score, as in `2-1`.
    goals: Option<usize>,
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
    /// The seat whose column is headed `winner`.
    winner: Option<usize>,
    /// The seats that the result's heading and the starter's name, as `black_won` and `p2_color` do.
    owner: Option<usize>,
    starter_seat: usize,
    starter_has_colours: bool,
    starter_counts_from_0: bool,
    /// Whether the second column's player ever moved first.
    has_swaps: bool,
    /// Whether a column may say so, in words that are not known.
    has_odd_starter: bool,
    plain_result: Option<usize>,
}

impl RowReader {
    /// Also takes the starter's role from a column that doesn't tell one.
    pub fn learn_notation(&mut self, sample: SampleRows) {
        let (columns, seats) = (&self.columns, &self.columns.seats);
        let Some(side) = seats.sides.first() else { return };
        let roles = [Role::Result, Role::Winner, Starter];
        let [results, winners, starters] = roles.map(|role| sample.values(&columns[role]));
        let [result, _, starter] =
            roles.map(|role| columns.one(role).map_or("", |at| &columns.names[at]));
        let (is_rate, result, starter) = (result.contains('%'), key(result), key(starter));
        let numbers = Vec::from_iter(results.iter().filter_map(|cell| words::number(cell)));
        let has = |number| winners.iter().any(|cell| words::number(cell) == Some(number as f64));
        let is_named = |row: &TableRow| {
            let cell = row.of(&columns[Role::Winner]);
            words::number(cell).is_none() || self.seat_named(row, cell).is_some()
        };
        let is_rate = is_rate || mentions(&result, "rate pct percent");
        let is_large = numbers.iter().any(|&number| number > 1.0);
        let is_each = numbers.iter().all(|number| [-1.0, 0.0, 0.5, 1.0].contains(number))
            && results.iter().any(|cell| words::number(cell) != Some(0.5));
        let is_percent = is_large && is_rate || results.iter().any(|cell| cell.ends_with('%'));
        let mut goals = results.iter().filter_map(|cell| words::goals(cell));
        let has_goals = !columns.is_pgn && goals.any(|[one, other]| one + other > 1.0);
        let has_winner = columns.has(Role::Winner) || seats.has_side("winner");
        let whole_share = (!is_large && (is_rate || !is_each)).then_some(1.0);
        self.notation = ResultNotation {
            zero_is_draw: numbers.contains(&-1.0)
                || results.iter().any(|cell| go_winner(cell).is_some()),
            goals: columns.one(Role::Result).filter(|_| has_goals && !has_winner),
            has_initials: results.iter().any(|cell| is_any(cell, &["b"])),
            has_draws: columns.has(Draws)
                || results.union(&winners).any(|cell| words::points(cell) == Some(DRAW)),
            is_chess: results.contains("1/2-1/2")
                || columns.keyed("eco fen pgn whiteelo").is_some(),
            has_match_points: is_large,
            whole_share: is_percent.then_some(100.0).or(whole_share),
            first_number: match (side.as_str(), has(seats.names.len())) {
                _ if columns.has(WinnerFrom0) => Some(0.0),
                _ if columns.has(WinnerFrom1) => Some(1.0),
                ("0", has_top) => (!has_top).then_some(0.0),
                (side, true) if side == "1" || !has(0) || columns.is_given(Role::Winner) => {
                    Some(1.0)
                }
                _ => None,
            },
            has_numbered_names: columns.of(&[WinnerFrom0, WinnerFrom1]).is_empty()
                && sample.rows().all(is_named),
            winner: seats.sides.iter().position(|side| side == "winner"),
            owner: seats.seat_beside(&result, RESULT_NOUNS).filter(|_| result != "result"),
            starter_seat: seats.seat_beside(&starter, STARTER_NOUNS).unwrap_or(0).min(1),
            starter_has_colours: mentions(&starter, "white black")
                || starters.iter().any(|cell| words::colour(cell).is_some()),
            starter_counts_from_0: starters.contains("0")
                && mentions(&starter, "player move starter seat side colo"),
            ..ResultNotation::default()
        };
        let others = [Score, Rank, Wins, Status, Starter, Games, Draws, Ending, Perspective];
        let is_odd = has_goals || has_winner || seats.is_reversed() || is_among(&result, LOSERS);
        let is_plain = !is_odd && !self.notation.zero_is_draw && self.notation.owner.is_none();
        if is_plain && columns.of(&others).is_empty() && seats.names.len() == 2 {
            self.notation.plain_result = columns.one(Role::Result);
        }
        let stated = sample.rows().filter(|row| !words::is_missing(row.of(&columns[Starter])));
        let starters = Vec::from_iter(stated.map(|row| self.starter(row)));
        self.notation.has_swaps = starters.contains(&Some(1));
        if 2 * starters.iter().flatten().count() < starters.len() {
            let varies = sample.distinct(&self.columns[Starter]) > 1;
            self.columns[Starter].clear();
            self.learn_notation(sample);
            self.notation.has_odd_starter = varies;
        }
    }

    /// The seat that moved first, or had White. None if the row doesn't say.
    #[inline]
    pub fn starter(&self, row: &TableRow) -> Option<usize> {
        let Self { columns, notation, .. } = self;
        let column = columns.one(Starter)?;
        let (cell, about) = (row.cell(column), notation.starter_seat);
        let seat_if = |starts: bool| about ^ usize::from(!starts);
        let number = words::number(cell).filter(|number| [-1.0, 0.0, 1.0, 2.0].contains(number));
        let yes = words::truth(cell)
            .or(number.map(|own| own == f64::from(!notation.starter_counts_from_0)));
        let called = || columns.seats.seat_called(cell);
        let seat = match (self.seat_named(row, cell), words::colour(cell)) {
            (None, Some(is_first)) if about > 0 || called().is_none() => {
                return Some(seat_if(is_first));
            }
            (named, _) => named.or(yes.map(seat_if)).or_else(called).filter(|&seat| seat < 2)?,
        };
        Some(seat ^ usize::from(columns.mentions(column, "black swap revers")))
    }

    /// The short way to the first seat's points, where a usual result is all that a row says.
    #[inline]
    pub fn plain_result(&self, row: &TableRow) -> Option<f64> {
        words::usual_points(row.cell(self.notation.plain_result?))
    }

    /// What `result` and `winner` say. None if the table has neither.
    #[inline]
    pub fn winner(&self, row: &TableRow) -> Asked<Option<Winner>> {
        let columns = &self.columns;
        let result = columns.one(Role::Result).filter(|_| columns[Agent].len() == 2);
        let is_drawn = |at| words::is_yes(row.cell(at)) && columns[Role::Winner] != [at];
        if columns.one(Draws).is_some_and(is_drawn) {
            return Ok(Some(Winner::Nobody));
        } else if let Some(seat) = self.notation.winner {
            let is_draw = words::points(row.of(result.as_slice())) == Some(DRAW);
            return Ok(Some(if is_draw { Winner::Nobody } else { Winner::Seat(seat) }));
        }
        let Some(winner) = columns.one(Role::Winner) else {
            return result.map(|at| self.by_result(row, at)).transpose();
        };
        // Either column may hold something else, such as `checkmate`.
        match (result.map(|at| (at, self.by_result(row, at))), self.by_winner(row, winner)) {
            (Some((result, Ok(one))), Ok(other))
                if one != other && ![one, other].contains(&Winner::Unfinished) =>
            {
                let answers =
                    [columns.flag(Role::Winner, winner), columns.flag(Role::Result, result)];
                Err(question!("{} disagree", columns.shown(&[result, winner])).or(answers))
            }
            (None, named) | (Some((_, Err(_) | Ok(Winner::Unfinished))), named @ Ok(_)) => {
                named.map(Some)
            }
            (Some((_, stated)), _) => stated.map(Some),
        }
    }

    /// Both seats' scores, from a result such as `2-1`.
    #[inline]
    pub fn goals(&self, row: &TableRow) -> Asked<Option<[f64; 2]>> {
        let Self { columns, notation, .. } = self;
        let Some(column) = notation.goals else { return Ok(None) };
        let Some([one, other]) = words::goals(row.cell(column)) else { return Ok(None) };
        let is_in_columns =
            columns.seats.is_reversed() && !notation.is_chess && !columns.are_given(Agent);
        let is_turned = is_in_columns || self.owner(row, column)? == 1;
        Ok(Some(if is_turned { [other, one] } else { [one, other] }))
    }

    #[inline]
    fn by_result(&self, row: &TableRow, column: usize) -> Asked<Winner> {
        let Self { columns, notation, .. } = self;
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
            Some(points) => Winner::Seat(self.owner(row, column)? ^ usize::from(points != WIN)),
            None => self.by_unusual_result(row, column)?,
        };
        if cell.starts_with(char::is_alphabetic)
            && let Some(seat) = self.seat_named(row, cell)
            && (winner != Winner::Seat(seat)
                || matches!(self.seat_coloured(row, cell, column), Ok(Some(other)) if other != seat))
        {
            let question =
                question!("the result {} is also a player's name; write 1, 0.5 or 0", shown(cell));
            return Err(question.or([columns.flag(Role::Winner, column)]));
        }
        Ok(match winner {
            Winner::Seat(seat) if columns.is(column, LOSERS) => Winner::Seat(seat ^ 1),
            _ => winner,
        })
    }

    /// The seat whose result a `1` or a `win` is.
    #[inline]
    pub fn owner(&self, row: &TableRow, column: usize) -> Asked<usize> {
        let (Self { columns, notation, .. }, seats) = (self, &self.columns.seats);
        let question = || question!("can't tell whose result {} is", columns.shown(&[column]));
        if let Some(at) = columns.one(Perspective) {
            return self.side(row, at).ok_or_else(question);
        } else if !notation.has_swaps && !seats.is_reversed()
            || notation.owner.is_some()
            || columns.has(FirstResult)
        {
            return Ok(notation.owner.unwrap_or(0).min(1));
        }
        let is_pair = words::goals(row.cell(column)).is_some();
        let Some(starter) = columns.one(Starter).filter(|_| notation.has_swaps) else {
            let is_clear = notation.is_chess && is_pair || columns.are_given(Agent);
            let is_clear = is_clear || !seats.has_side("white home x red");
            return is_clear
                .then_some(0)
                .ok_or_else(|| question().or(self.either_first("it is for")));
        };
        let is_whites = is_pair && columns.is(starter, "white black whiteplayer");
        match self.starter(row) {
            Some(seat) if is_whites || columns.has(Role::StarterResult) => Ok(seat),
            _ if seats.is_opposed() && row.cell(column).starts_with(char::is_alphabetic) => Ok(0),
            _ => {
                let first = format!("it is for {}", columns.shown(&seats.names[..1]));
                let white = "it is for White, or whoever moved first";
                let first = columns.flag(FirstResult, column).means(first);
                Err(question().or([first, columns.flag(Role::StarterResult, column).means(white)]))
            }
        }
    }

    /// The one of two seats that a cell stands for: by a name, a heading or a colour.
    pub fn side(&self, row: &TableRow, column: usize) -> Option<usize> {
        let cell = row.cell(column);
        let seat = self.seat_named(row, cell).or_else(|| self.columns.seats.seat_called(cell));
        seat.or_else(|| self.seat_coloured(row, cell, column).ok()?).filter(|&seat| seat < 2)
    }

    /// An answer for each of the two columns as the first seat.
    fn either_first(&self, meaning: &str) -> [Answer; 2] {
        let (columns, names) = (&self.columns, &self.columns[Agent]);
        let (left, right) = (names[0].min(names[1]), names[0].max(names[1]));
        let meaning = |first| format!("{meaning} {}", columns.shown(&[first]));
        [[left, right], [right, left]].map(|own| columns.flags(Agent, &own).means(meaning(own[0])))
    }

    /// The answers that a column numbers the winner's seat from 1, by this role, or from 0.
    pub fn seat_numbers(&self, from_one: Role, column: usize) -> [Answer; 2] {
        let first = self.columns.shown(&self.columns[Agent][..1]);
        let meaning = |number| format!("{number} means that {first} won");
        [(from_one, 1), (WinnerFrom0, 0)]
            .map(|(role, n)| self.columns.flag(role, column).means(meaning(n)))
    }

    fn by_unusual_result(&self, row: &TableRow, column: usize) -> Asked<Winner> {
        let (columns, seats, cell) = (&self.columns, &self.columns.seats, row.cell(column));
        let question = || {
            let is_date =
                mentions(&key(cell), "jan feb") || cell.matches(['-', '/', '.']).count() == 2;
            let cause = if is_date { ", which looks like a date" } else { "" };
            let fix = "write 1, 0.5 or 0, or 1-0, 1/2-1/2 or 0-1, or win, draw or loss";
            question!("can't read the result {}{cause}; {fix}", shown(cell))
        };
        match words::goals(cell).filter(|_| !columns.is_pgn) {
            // In chess, `0-0` is a game that neither player came to.
            Some([0.0, 0.0]) if seats.has_side("white") || self.notation.has_draws => {
                Ok(Winner::Unfinished)
            }
            Some([one, other]) if one == other => Ok(Winner::Nobody),
            Some([one, other]) => {
                Ok(Winner::Seat(self.owner(row, column)? ^ usize::from(one < other)))
            }
            None if words::is_missing(cell) => Ok(Winner::Unfinished),
            None if words::number(cell).is_some() => {
                let task = seats.is_opposed().then(|| columns.flag(Role::Task, seats.names[1]));
                Err(question().or(self.seat_numbers(Role::Winner, column)).or(task))
            }
            None => self.by_word(row, column, question),
        }
    }

    #[inline]
    fn by_winner(&self, row: &TableRow, column: usize) -> Asked<Winner> {
        let Self { columns, notation, .. } = self;
        let (cell, count) = (row.cell(column), columns[Agent].len() as f64);
        let number = words::number(cell);
        let question = || {
            let fix = "give a name, `first`, `second` or `draw`, or `*` for an unfinished game";
            question!("the winner {} is neither player; {fix}", shown(cell))
        };
        let is_level = |&at: &usize| {
            row.number(at).is_some_and(|own| Some(own) == row.number(columns[Score][0]))
        };
        match (self.seat_named(row, cell), number.zip(notation.first_number)) {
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
                Err(question().or(self.seat_numbers(WinnerFrom1, column)).or([result]))
            }
            _ if !words::is_missing(cell) && !is_any(cell, NOBODY) => {
                self.by_word(row, column, question)
            }
            _ if columns[Draws] == [column] => Ok(Winner::Nobody),
            _ if notation.has_draws || words::is_unfinished(cell) => Ok(Winner::Unfinished),
            _ if is_any(cell, NOBODY)
                || columns.has(Score) && columns[Score].iter().all(is_level) =>
            {
                Ok(Winner::Nobody)
            }
            _ => {
                let keep =
                    (!columns.is_given(Role::Winner)).then(|| columns.flag(Role::Winner, column));
                let draws = keep.unwrap_or_default().and(columns.flag(Draws, column));
                Err(question()
                    .or([draws.means("such games are draws"), columns.leave_out(row, column)]))
            }
        }
    }

    /// The winner in words such as `oak`, `x_win`, `White wins`, `B+R` or `tie (both bad)`.
    fn by_word(
        &self,
        row: &TableRow,
        column: usize,
        question: impl Fn() -> Question,
    ) -> Asked<Winner> {
        let cell = row.cell(column);
        let word = go_winner(cell).unwrap_or(words::trim(cell.split('(').next().unwrap_or(cell)));
        let without = |verb: &str| {
            let (who, end) = word.split_at_checked(word.len().checked_sub(verb.len())?)?;
            end.eq_ignore_ascii_case(verb).then(|| who.trim_end_matches([' ', '_', '-']))
        };
        let word = ["wins", "win", "won"].into_iter().find_map(without).unwrap_or(word);
        // Beside a column of colours, `B` is Black even where the seats are `a` and `b`.
        let is_black = self.notation.starter_has_colours && is_any(word, &["b"]);
        let called = || self.columns.seats.seat_called(word).filter(|_| !is_black);
        let named = [cell, word].into_iter().find_map(|name| self.seat_named(row, name));
        let seat = match named.or_else(called) {
            None if words::is_draw(word) => return Ok(Winner::Nobody),
            None => self.seat_coloured(row, word, column)?,
            seat => seat,
        };
        seat.map(Winner::Seat).ok_or_else(|| question().or([self.columns.leave_out(row, column)]))
    }

    /// The seat that had a colour or a mark, or that a letter such as `H` for `home` stands for.
    fn seat_coloured(&self, row: &TableRow, word: &str, column: usize) -> Asked<Option<usize>> {
        let (Self { columns, notation, .. }, seats) = (self, &self.columns.seats);
        let has_initial =
            |side: &String| words::colour(side).is_some() && side.get(..1) == Some(&key(word));
        let initial = seats.sides.iter().position(has_initial);
        let colour = words::colour(word).filter(|_| seats.names.len() == 2 && initial.is_none());
        let Some(is_first) = colour else { return Ok(initial) };
        // Black moves first in Go, so with its results the first seat may not be White's.
        let is_usual = seats.seating() == Seating::InOrder && go_winner(row.cell(column)).is_none();
        let is_told = notation.starter_has_colours || columns.are_given(Agent);
        if let Some(at) =
            columns.one(Starter).filter(|_| notation.has_swaps && self.starter(row).is_none())
        {
            let [starter, word] = [row.cell(at), word].map(shown);
            let question = question!("can't tell from {starter} who played as {word}; correct it");
            Err(question.or([columns.leave_out(row, at)]))
        } else if is_told
            || is_usual && !notation.has_swaps && !notation.has_odd_starter
            || is_any(word, &["first", "second"])
        {
            Ok(Some(self.starter(row).unwrap_or(0) ^ usize::from(!is_first)))
        } else {
            let question = question!("no column says who played as {}", shown(word));
            Err(question.or(self.either_first("White, X or the home side is always")))
        }
    }

    #[inline]
    pub fn seat_named(&self, row: &TableRow, name: &str) -> Option<usize> {
        let names = || self.columns[Agent].iter().map(|&column| row.cell(column));
        // A player of `p1+p1_depth` still goes by its `p1`.
        let is_start =
            |cell: &str| cell.strip_prefix(name).is_some_and(|rest| rest.starts_with(' '));
        let is_joined = self.columns[Agent].iter().any(|&column| column >= self.columns.width);
        let is_one = || is_joined && names().filter(|cell| is_start(cell)).count() == 1;
        let seat = names().position(|cell| cell == name);
        let seat = seat.or_else(|| names().position(|cell| alike(cell, name)));
        seat.or_else(|| names().position(is_start).filter(|_| is_one()))
            .filter(|_| !name.is_empty())
    }
}
