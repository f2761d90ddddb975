//! Turning rows into games, once it is settled what each column holds.

use super::filter::RowFilter;
use super::numbers::NumberFormat;
use super::outcome::{ResultNotation, Winner};
use super::{Columns, SampleRows, TableRow};
use crate::base::limits::SEATS;
use crate::base::notice::SkipReason;
use crate::base::spreadsheet::from_cell;
use crate::import::Role::{self, Agent, Games, Match, Rank, Score, Status, Step};
use crate::import::words::{self, is_any, shown};
use crate::import::{Answer, Asked, Question, question};
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{BySeat, Cause, End, GameResult, Measure, Seating};

/// A game that a row holds, so many times.
#[derive(Default)]
pub struct RowGame<'a> {
    /// In seat order.
    pub names: BySeat<&'a str>,
    /// None if it is unfinished.
    pub result: Option<GameResult>,
    pub times: u64,
    /// Whether the second column's player has the first seat.
    pub is_swapped: bool,
    pub remark: Option<SkipReason>,
}

#[derive(Default)]
pub struct RowReader {
    pub columns: Columns,
    pub numbers: NumberFormat,
    pub filter: RowFilter,
    pub notation: ResultNotation,
    /// Each metric's column, and its place in the roster.
    pub metrics: Vec<(usize, usize)>,
    /// Whether names that differ only in letter case or spacing are different agents.
    pub exact_names: bool,
    /// What the rows of one game share, where each is one of its seats.
    pub match_columns: Option<Vec<usize>>,
    /// What a game shares with its copy from the other side, if it may have one.
    pub mirror_columns: Option<Vec<usize>>,
    /// The columns in which a new value could raise a new doubt.
    pub watched: Vec<usize>,
    /// The agent of a file with no column for it, or those of a wide table.
    pub agents: Vec<String>,
    pub seating: Seating,
    pub measure: Measure,
    pub by_score: bool,
}

impl RowReader {
    /// The games of a row, if it can be read by itself.
    pub fn games<'a>(&'a self, row: &'a TableRow) -> Vec<RowGame<'a>> {
        let mut games = Vec::new();
        _ = self.read(&[row], |game| {
            games.push(std::mem::take(game));
            Ok(())
        });
        games
    }

    /// Hands `take` each game in one row, or in the rows of one match.
    #[inline]
    pub fn read<'a>(
        &'a self,
        rows: &[&'a TableRow],
        mut take: impl FnMut(&mut RowGame<'a>) -> Asked<()>,
    ) -> Asked<()> {
        let (columns, mut solos) = (&self.columns, Vec::new());
        for row in rows {
            // A separator within a name or a number, as in `0,5`, moves the cells after it along.
            let headed = || columns.keys[..columns.width].iter().rposition(|key| !key.is_empty());
            if row.len() > columns.width
                && let Some(extra) =
                    row.cells().skip(headed().unwrap_or(0) + 1).find(|cell| !cell.is_empty())
            {
                let (cells, width, extra) = (row.len(), columns.width, shown(extra));
                return Err(question!(
                    "the row has {cells} cells under {width} headings, with {extra} left over; put \
                     quotes around a name or number that holds the separator"
                ));
            } else if columns.is_seated() {
                return self.seated(row, take);
            }
            let scores = if columns.has(Score) { &columns[Score] } else { &columns[Rank] };
            for (&column, agent) in scores.iter().zip(&self.agents) {
                let name = columns.one(Agent).map_or(Ok(&**agent), |at| self.name(row, at))?;
                let Some(mut game) = self.solo(name, row, column)? else { continue };
                if columns.has(Match) { solos.push(game) } else { take(&mut game)? }
            }
        }
        if columns.has(Match) { take(&mut self.join(&solos, rows)) } else { Ok(()) }
    }

    #[inline]
    fn name<'a>(&self, row: &'a TableRow, column: usize) -> Asked<&'a str> {
        let name = if self.columns.is_own() { row.exact_cell(column) } else { row.cell(column) };
        let doubt = "an agent's name is missing; fill it in, or remove the row";
        let missing = || Question::new(doubt).or([self.columns.leave_out(row, column)]);
        Some(from_cell(name)).filter(|name| !name.is_empty()).ok_or_else(missing)
    }

    /// A count of games, where `true` is one and `6-4` is ten. With no column, a row is one game.
    #[inline]
    fn count(&self, row: &TableRow, column: Option<usize>) -> Asked<f64> {
        let Some(column) = column else { return Ok(1.0) };
        let (cell, is_joined) = (row.cell(column), column >= self.columns.width);
        let points = || words::goals(&cell.replace(' ', if is_joined { "-" } else { "" }));
        let points = self.columns.is_given(Games).then(points).flatten();
        let count = points.map(|[one, other]| one + other).or(words::truth(cell).map(f64::from));
        let count = count.map_or(self.numbers.read(cell), |count| Ok(Some(count)))?;
        let question =
            || question!("{} is not a count of games; write a whole number", shown(cell));
        count.filter(|count| *count >= 0.0 && count.fract() == 0.0).ok_or_else(question)
    }

    /// A score, which is NaN where it is missing or a word for a fault stands in its place.
    #[inline]
    fn score(&self, cell: &str, fault: &mut Option<Cause>) -> Asked<f64> {
        self.numbers.read(cell).map(|score| score.unwrap_or(f64::NAN)).or_else(|error| {
            *fault = words::fault(cell).or(*fault);
            let score = words::points(cell).or(words::truth(cell).map(f64::from));
            Ok(score.or(words::fault(cell).map(|_| f64::NAN)).ok_or(error)?)
        })
    }

    /// A solo game with no score has failed. But in a log that is a step with no test, and in a wide
    /// table a deal that was not played.
    #[inline]
    fn solo<'a>(&self, name: &'a str, row: &TableRow, column: usize) -> Asked<Option<RowGame<'a>>> {
        let (columns, cell) = (&self.columns, row.cell(column));
        let mut fault = columns.one(Status).map_or(Ok(None), |status| self.fault(row, status))?;
        let (score, times) =
            (self.score(cell, &mut fault)?, self.count(row, columns.one(Games))? as u64);
        let mut game = RowGame { names: BySeat::from_elem(name, 1), times, ..RowGame::default() };
        let is_missing = score.is_nan() && fault.is_none();
        if is_missing && !columns.is_long() && !is_any(cell, &["nan", "-nan"])
            || is_missing && cell.is_empty() && columns.has(Step)
        {
            return Ok(None);
        } else if score.is_nan() && words::is_unfinished(cell) || self.is_unfinished(row) {
            return Ok(Some(game));
        } else if is_missing {
            (fault, game.remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
        }
        let is_capped = columns.one(Status).is_some_and(|status| self.is_capped(row, status));
        let end = if is_capped { End::Cap } else { self.own_end(row, &mut [])? };
        let end = fault.map_or(end, End::Forfeit);
        Ok(Some(RowGame { result: Some(GameResult::stated([0], score, end)), ..game }))
    }

    #[inline]
    fn is_unfinished(&self, row: &TableRow) -> bool {
        self.columns[Status].iter().any(|&status| words::is_unfinished(row.cell(status)))
    }

    /// Makes one game of the solo games of its seats.
    fn join<'a>(&self, solos: &[RowGame<'a>], rows: &[&TableRow]) -> RowGame<'a> {
        if !(2..=SEATS).contains(&solos.len()) {
            return RowGame { remark: Some(SkipReason::TableSize), ..RowGame::default() };
        }
        let seats = solos.iter().map(|solo| Some(solo.result.as_ref()?.seats[0]));
        let result = seats.collect::<Option<Vec<_>>>().map(|seats| {
            let has_scores = self.columns.has(Score);
            let scores = Vec::from_iter(seats.iter().map(|seat| seat.score).filter(|_| has_scores));
            let ranks =
                self.columns.one(Rank).map_or(Vec::new(), |at| SampleRows(rows).numbers(at));
            let are_places = !has_scores || ranks.iter().all(|&rank| rank <= seats.len() as f64);
            let mut result =
                GameResult::with_faults(seats.iter().map(|seat| seat.fault), self.measure);
            result.place(if are_places { &ranks } else { &[] }, &scores, self.by_score);
            GameResult { seating: self.seating, ..result }
        });
        let names = solos.iter().map(|solo| solo.names[0]).collect();
        RowGame { names, result, times: 1, ..RowGame::default() }
    }

    #[inline]
    fn seated<'a>(
        &self,
        row: &'a TableRow,
        mut take: impl FnMut(&mut RowGame<'a>) -> Asked<()>,
    ) -> Asked<()> {
        let (columns, mut game, mut seats) = (&self.columns, RowGame::default(), BySeat::new());
        for (seat, &column) in columns[Agent].iter().enumerate() {
            let skip = match row.cell(column) {
                // Tables may differ in size.
                name if seat > 1 && words::is_missing(name) => continue,
                "" | "?" if columns.is_pgn => SkipReason::Nameless,
                "" if row.separator.is_none() => SkipReason::TableSize,
                name if is_any(name, &["bye"]) && !columns.is_own() => SkipReason::TableSize,
                _ => {
                    game.names.push(self.name(row, column)?);
                    seats.push(seat);
                    continue;
                }
            };
            return take(&mut RowGame { remark: Some(skip), ..RowGame::default() });
        }
        let stated = |points, seating| GameResult {
            seating,
            ..GameResult::stated([0, 1], points, End::Over)
        };
        if let Some(points) = self.plain_result(row) {
            (game.result, game.times) = (Some(stated(points, self.seating)), 1);
            return take(&mut game);
        }
        let games = self.count(row, columns.one(Games))?;
        if columns[Agent].len() == 2
            && let Some(totals) = self.totals(row, games)?
        {
            let has_seats = columns.seats.has_side("white x") || totals.iter().sum::<f64>() == 1.0;
            let seating = if has_seats { columns.seats.seating() } else { Seating::Unrecorded };
            return [WIN, DRAW, LOSS].into_iter().zip(totals).try_for_each(|(points, times)| {
                let (names, result) = (game.names.clone(), Some(stated(points, seating)));
                take(&mut RowGame { names, result, times: times as u64, ..game })
            });
        }
        (game.result, game.times) = (self.result(row, &seats, &mut game.remark)?, games as u64);
        game.is_swapped = seats.len() == 2 && self.starter(row) == Some(1);
        if game.is_swapped {
            game.names.reverse();
            game.result.iter_mut().for_each(|result| result.seats.reverse());
        }
        take(&mut game)
    }

    /// The first seat's wins, draws and losses, if the row is the totals of a match.
    #[inline]
    fn totals(&self, row: &TableRow, games: f64) -> Asked<Option<[f64; 3]>> {
        let Self { columns, notation, .. } = self;
        let number = |at: &usize| self.numbers.read(row.cell(*at)).ok().flatten();
        let [first, second] = match (&columns[Role::Wins][..], &columns[Score][..]) {
            (&[first, second], _) => {
                [self.count(row, Some(first))?, self.count(row, Some(second))?]
            }
            _ if games <= 1.0 => return Ok(None),
            (_, [first, second]) => [first, second].map(|at| number(at).unwrap_or(f64::NAN)),
            _ if let Some(goals) = self.goals(row)? => goals,
            _ => {
                let Some(result) = columns.one(Role::Result) else { return Ok(None) };
                let points = match (number(&result), notation.whole_share) {
                    (Some(share), Some(whole)) => (2.0 * share / whole * games).round() / 2.0,
                    (Some(points), None) if notation.has_match_points => points,
                    _ => return Ok(None),
                };
                let points = [points, games - points][self.owner(row, result)?];
                [points, games - points]
            }
        };
        let draws = |at| if row.cell(at).is_empty() { Ok(0.0) } else { self.count(row, Some(at)) };
        let draws = columns.one(Role::Draws).map(draws).transpose()?;
        let played = if columns.has(Games) { games } else { first + second + draws.unwrap_or(0.0) };
        // Points add up to the games, and wins fall short of them by the draws.
        let are_points = first + second == played;
        let draws =
            draws.unwrap_or(if are_points { 2.0 * first.fract() } else { played - first - second });
        let halves = if are_points { draws / 2.0 } else { 0.0 };
        let totals = [first - halves, draws, second - halves];
        if totals.iter().all(|&n| n >= 0.0 && n.fract() == 0.0)
            && totals.iter().sum::<f64>() == played
        {
            return Ok(Some(totals));
        }
        let question = question!(
            "this row is the totals of {played} games, but {first} and {second} are not their wins \
             or points; give `wins`, `draws` and `losses`"
        );
        Err(question.or([Answer::column(Games, "").means("no column counts games")]))
    }

    /// A stated winner comes first, and then ranks decide, or else scores. A fault overrules them.
    #[inline]
    fn result(
        &self,
        row: &TableRow,
        seats: &[usize],
        remark: &mut Option<SkipReason>,
    ) -> Asked<Option<GameResult>> {
        let (columns, mut faults) = (&self.columns, BySeat::from_elem(None, seats.len()));
        let culprit = columns.one(Status).and_then(|at| self.seat_named(row, row.cell(at)));
        for (fault, &seat) in faults.iter_mut().zip(seats).filter(|_| columns.has(Status)) {
            *fault = match columns.one(Status) {
                Some(_) => (culprit == Some(seat)).then_some(Cause::Crash),
                None => self.fault(row, columns[Status][seat])?,
            };
        }
        let (end, goals) = (self.own_end(row, &mut faults)?, self.goals(row)?);
        let winner = if goals.is_some() { Ok(None) } else { self.winner(row) };
        let has_winner = !matches!(winner, Ok(None));
        let (mut scores, mut ranks) = (BySeat::new(), BySeat::new());
        for (numbers, own) in [(&mut scores, &columns[Score]), (&mut ranks, &columns[Rank])] {
            for (fault, &at) in faults.iter_mut().zip(seats.iter().map_while(|&seat| own.get(seat)))
            {
                let number = self.score(row.cell(at), fault);
                numbers.push(if has_winner { number.unwrap_or(f64::NAN) } else { number? });
            }
        }
        let scores = goals.map_or(scores, BySeat::from);
        let has_faults = faults.iter().any(Option::is_some);
        let winner = if has_faults { winner.or(Ok(Some(Winner::Unfinished))) } else { winner };
        let shared = if has_faults { None } else { self.shared_fault(row, &winner, seats.len())? };
        let (winner, end) = (winner?, shared.map_or(end, End::Forfeit));
        if self.is_unfinished(row) || winner == Some(Winner::Unfinished) && !has_faults {
            return Ok(None);
        } else if let Some(winner) = winner.filter(|&winner| winner != Winner::Unfinished) {
            // The other seats keep their order behind the winner.
            let sign = if self.measure == Measure::Cost { 1.0 } else { -1.0 };
            let order = |at: usize| ranks.get(at).copied().or(scores.get(at).map(|own| sign * own));
            let rank = |at: usize| match order(at).filter(|own| !own.is_nan() && seats.len() > 2) {
                _ if winner == Winner::Seat(seats[at]) => f64::MIN,
                own => own.unwrap_or(f64::MAX),
            };
            let place =
                |at| (0..seats.len()).filter(|&other| rank(other) < rank(at)).count() as f64;
            ranks = (0..seats.len()).map(place).collect();
        }
        let has_numbers = |numbers: &[f64]| numbers.iter().any(|number| !number.is_nan());
        let deciding = if has_numbers(&ranks) { &ranks } else { &scores };
        let is_open = winner == Some(Winner::Unfinished) || !has_numbers(deciding);
        for (at, fault) in faults.iter_mut().enumerate().filter(|(_, fault)| fault.is_none()) {
            if !is_open && deciding[at].is_nan() && has_numbers(&ranks) {
                return Err(question!("a player has no rank; give each one"));
            } else if !is_open && deciding[at].is_nan() {
                (*fault, *remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
            } else if let End::Forfeit(cause) = end
                && columns[Agent].len() == 2
                && winner.is_some_and(|own| own != Winner::Seat(at))
            {
                *fault = Some(cause);
            }
        }
        let mut result = GameResult::with_faults(faults, self.measure);
        (result.capped, result.seating) = (end == End::Cap, self.seating);
        result.place(&ranks, &scores, self.by_score);
        Ok((!is_open || has_faults).then_some(result))
    }
}
