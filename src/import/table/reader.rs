//! Turning rows into games, once it is settled what each column holds.

use smallvec::SmallVec;

use super::columns::Columns;
use super::headings::TableHead;
use super::numbers::Numbers;
use super::outcome::{Notation, Outcome, Winner};
use super::row::Row;
use super::sample::{Sample, group};
use super::status;
use super::totals::{self, MatchResult};
use crate::base::limits::SEATS;
use crate::base::notice::SkipReason;
use crate::base::spreadsheet::from_cell;
use crate::import::question::{Asked, Question};
use crate::import::reading::Reading;
use crate::import::role::Role;
use crate::import::words::{self, is_any, shown};
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{BySeat, Cause, End, GameResult, Measure, Seating, Trace};

/// A game that a row holds, so many times.
#[derive(Default)]
pub struct RowGame<'a> {
    /// In seat order. None if it has too few seats or too many.
    pub names: BySeat<&'a str>,
    /// None if it is unfinished.
    pub result: Option<GameResult>,
    pub times: u64,
    /// Whether the second column's player has the first seat.
    pub is_swapped: bool,
    pub remark: Option<SkipReason>,
}

pub type RowGames<'a> = SmallVec<[RowGame<'a>; 1]>;

pub struct Reader {
    pub columns: Columns,
    pub numbers: Numbers,
    /// Each metric's column and name.
    pub metrics: Vec<(usize, String)>,
    notation: Notation,
    match_result: MatchResult,
    seating: Seating,
    measure: Measure,
    by_score: bool,
    is_json: bool,
    /// The agent of a file with no column for it, or those of a wide table.
    agents: Vec<String>,
}

impl Reader {
    pub fn new(mut columns: Columns, head: &TableHead, sample: Sample, reading: &Reading) -> Self {
        let notation = Notation::new(&mut columns, sample);
        let scores = columns.seats.iter().flat_map(|seats| &seats.scores).chain(&columns.agents);
        let mut numeric =
            [Vec::from_iter(scores.copied()), columns.of(&[Role::Score, Role::Step])].concat();
        let metric = |at: usize| {
            let is_own =
                columns.trace.is_some_and(|trace| at > trace) && !columns.keys[at].is_empty();
            let own = is_own.then(|| from_cell(head.row.exact_cell(at)));
            let name = columns.is(at, "maxtile").then_some("max_tile").or(own)?;
            let has_numbers = sample.is_numeric(at) || sample.cells(at).next().is_none();
            (has_numbers && !numeric.contains(&at)).then(|| (at, name.to_owned()))
        };
        let metrics = Vec::from_iter((0..columns.width).filter_map(metric));
        numeric.extend(metrics.iter().map(|metric| metric.0).chain(columns.result()));
        // `scores.oak` is oak's.
        let names = Vec::from_iter(columns.agents.iter().map(|&at| from_cell(&columns.names[at])));
        let nested: Option<Vec<_>> =
            names.iter().map(|name| name.strip_prefix("scores.")).collect();
        let agents = nested.unwrap_or(names).into_iter().chain([head.file.agent.as_str()]);
        let seating = columns.seats.as_ref().map_or(Seating::Unrecorded, |seats| seats.seating());
        Self {
            numbers: Numbers::new(head.separator, numeric.iter().flat_map(|&at| sample.cells(at))),
            match_result: MatchResult::new(&columns, sample),
            seating: columns[Role::Starter].map_or(seating, |_| Seating::InOrder),
            measure: if reading.lower_is_better { Measure::Cost } else { Measure::Score },
            by_score: reading.by_score,
            is_json: head.separator.is_none(),
            agents: agents.map(String::from).collect(),
            metrics,
            notation,
            columns,
        }
    }

    /// What the rows of one game share, where each row is one of its seats.
    #[inline]
    pub fn match_of(&self, row: &Row) -> Option<u64> {
        self.columns[Role::Match].filter(|_| self.columns.is_long())?;
        Some(group(row, &self.columns.of(&[Role::Match, Role::Task, Role::Step])))
    }

    /// The step and the games in one row, or in the rows of one [match](Self::match_of).
    #[inline]
    pub fn read<'a>(&'a self, rows: &[&'a Row]) -> Asked<(Option<f64>, RowGames<'a>)> {
        let (mut step, mut games) = (None, RowGames::new());
        for row in rows {
            step = self.read_row(row, &mut games).map_err(|question| question.on([row.line]))?;
        }
        if self.columns[Role::Match].is_some() && self.columns.seats.is_none() {
            games = [self.join(&games, rows)].into();
        }
        Ok((step, games))
    }

    #[inline]
    fn read_row<'a>(&'a self, row: &'a Row, games: &mut RowGames<'a>) -> Asked<Option<f64>> {
        let columns = &self.columns;
        // A separator within a name or a number, as in `0,5`, moves the cells after it along.
        let headed = || columns.keys[..columns.width].iter().rposition(|key| !key.is_empty());
        if row.len() > columns.width
            && let Some(extra) =
                row.cells().skip(headed().unwrap_or(0) + 1).find(|cell| !cell.is_empty())
        {
            let (cells, width, extra) = (row.len(), columns.width, shown(extra));
            return Err(Question::new(format!(
                "the row has {cells} cells under {width} headings, with {extra} left over; put \
                 quotes around a name or number that holds the separator"
            )));
        }
        if let Some(seats) = &columns.seats {
            self.seated(Outcome { columns, seats, notation: &self.notation, row }, games)?;
        } else if let Some(score) =
            columns[Role::Score].or(columns[Role::Rank]).filter(|_| columns.is_long())
        {
            let name =
                columns[Role::Agent].map_or(Ok(&*self.agents[0]), |at| self.name(row, at))?;
            games.extend(self.solo(name, row, score)?);
        }
        for (&column, name) in columns.agents.iter().zip(&self.agents) {
            if !words::is_missing(row.cell(column)) || is_any(row.cell(column), &["nan", "-nan"]) {
                games.extend(self.solo(name, row, column)?);
            }
        }
        if let Some(result) = games.last_mut().and_then(|game| game.result.as_mut()) {
            result.moves = row.whole_number(columns[Role::Moves]);
            result.trace = columns.trace.and_then(|at| Trace::from_cell(row.cell(at).as_bytes()));
        }
        Ok(columns[Role::Step].map(|step| self.numbers.read(row.cell(step))).transpose()?.flatten())
    }

    #[inline]
    fn name<'a>(&self, row: &'a Row, column: usize) -> Asked<&'a str> {
        let name = if self.columns.is_own() { row.exact_cell(column) } else { row.cell(column) };
        let doubt = "an agent's name is missing; fill it in, or remove the row";
        let missing = || Question::new(doubt).or([self.columns.leave_out(row, column)]);
        Some(from_cell(name)).filter(|name| !name.is_empty()).ok_or_else(missing)
    }

    #[inline]
    fn game<'a>(&self, names: BySeat<&'a str>, row: &Row) -> Asked<RowGame<'a>> {
        let times = self.columns[Role::Games].map(|games| totals::count(row, games, &self.numbers));
        Ok(RowGame { names, times: times.unwrap_or(Ok(1.0))? as u64, ..RowGame::default() })
    }

    /// A score, which is NaN where it is missing or a word for a fault stands in its place.
    #[inline]
    fn score(&self, cell: &str, fault: &mut Option<Cause>) -> Asked<f64> {
        match self.numbers.read(cell) {
            Ok(score) => Ok(score.unwrap_or(f64::NAN)),
            Err(_) if let Some(points) = words::points(cell) => Ok(points),
            Err(_) if let Some(yes) = words::truth(cell) => Ok(f64::from(yes)),
            Err(error) => {
                *fault = Some(words::fault(cell).ok_or(error)?);
                Ok(f64::NAN)
            }
        }
    }

    /// A solo game with no score has failed. In a log, a row with no score is a step with no test.
    #[inline]
    fn solo<'a>(&self, name: &'a str, row: &Row, column: usize) -> Asked<Option<RowGame<'a>>> {
        let (columns, cell, status) = (&self.columns, row.cell(column), self.columns[Role::Status]);
        let mut fault = status.map_or(Ok(None), |status| status::fault(columns, row, status))?;
        let score = self.score(cell, &mut fault)?;
        let mut game = self.game(BySeat::from_elem(name, 1), row)?;
        if score.is_nan() && words::is_unfinished(cell)
            || self.is_unfinished(row, status.as_slice())
        {
            return Ok(Some(game));
        } else if cell.is_empty() && fault.is_none() && columns[Role::Step].is_some() {
            return Ok(None);
        } else if score.is_nan() && fault.is_none() {
            (fault, game.remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
        }
        let end = fault.map_or(status::own_end(columns, row, &mut [])?, End::Forfeit);
        Ok(Some(RowGame { result: Some(GameResult::stated([0], score, end)), ..game }))
    }

    fn is_unfinished(&self, row: &Row, statuses: &[usize]) -> bool {
        statuses.iter().any(|&status| words::is_unfinished(row.cell(status)))
    }

    /// Makes one game of the solo games of its seats.
    fn join<'a>(&self, solos: &[RowGame<'a>], rows: &[&Row]) -> RowGame<'a> {
        let columns = &self.columns;
        let names =
            solos.iter().map(|solo| solo.names[0]).filter(|_| (2..=SEATS).contains(&solos.len()));
        let seats = solos.iter().map(|solo| Some(solo.result.as_ref()?.seats[0]));
        let result = seats.collect::<Option<Vec<_>>>().map(|seats| {
            let has_scores = columns[Role::Score].is_some() || !columns.is_long();
            let scores = Vec::from_iter(seats.iter().map(|seat| seat.score).filter(|_| has_scores));
            let ranks =
                columns[Role::Rank].map(|rank| Sample(rows).numbers(rank)).unwrap_or_default();
            let are_places = !has_scores || ranks.iter().all(|&rank| rank <= seats.len() as f64);
            let mut result =
                GameResult::with_faults(seats.iter().map(|seat| seat.fault), self.measure);
            result.place(if are_places { &ranks } else { &[] }, &scores, self.by_score);
            GameResult { seating: self.seating, ..result }
        });
        RowGame { names: names.collect(), result, times: 1, ..RowGame::default() }
    }

    #[inline]
    fn seated<'a>(&self, outcome: Outcome<'a>, games: &mut RowGames<'a>) -> Asked<()> {
        let Outcome { columns, seats, row, .. } = outcome;
        let is_bye = |name: &str| {
            is_any(name, &["bye"]) && !columns.is_own() || name.is_empty() && self.is_json
        };
        if seats.names[..2].iter().any(|&name| is_bye(row.cell(name))) {
            games.push(RowGame::default());
            return Ok(());
        }
        // Tables may differ in size.
        let is_taken = |&seat: &usize| seat < 2 || !words::is_missing(row.cell(seats.names[seat]));
        let taken = BySeat::from_iter((0..seats.names.len()).filter(is_taken));
        let names = taken.iter().map(|&seat| self.name(row, seats.names[seat]));
        let mut game = self.game(names.collect::<Asked<_>>()?, row)?;
        if seats.names.len() == 2
            && let Some(totals) = totals::totals(outcome, self.match_result, &self.numbers)?
        {
            let has_seats = seats.has_side("white x") || totals.iter().sum::<u64>() == 1;
            let seating = if has_seats { seats.seating() } else { Seating::Unrecorded };
            for (points, times) in [WIN, DRAW, LOSS].into_iter().zip(totals) {
                let result =
                    Some(GameResult { seating, ..GameResult::stated([0, 1], points, End::Over) });
                games.push(RowGame {
                    names: game.names.clone(),
                    result,
                    times,
                    ..RowGame::default()
                });
            }
            return Ok(());
        }
        game.result = self.result(outcome, &taken, &mut game.remark)?;
        game.is_swapped = taken.len() == 2 && outcome.starter() == Some(1);
        if game.is_swapped {
            game.names.reverse();
            game.result.iter_mut().for_each(|result| result.seats.reverse());
        }
        games.push(game);
        Ok(())
    }

    /// A stated winner comes first, and then ranks decide, or else scores. A fault overrules them.
    #[inline]
    fn result(
        &self,
        outcome: Outcome,
        taken: &[usize],
        remark: &mut Option<SkipReason>,
    ) -> Asked<Option<GameResult>> {
        let Outcome { columns, seats, row, .. } = outcome;
        let own_fault = |&seat: &usize| {
            seats.statuses.get(seat).map_or(Ok(None), |&at| status::fault(columns, row, at))
        };
        let mut faults: BySeat<_> = taken.iter().map(own_fault).collect::<Asked<_>>()?;
        let culprit = columns[Role::Status].and_then(|at| outcome.seat_named(row.cell(at)));
        faults
            .iter_mut()
            .zip(taken)
            .filter(|own| Some(*own.1) == culprit)
            .for_each(|own| *own.0 = Some(Cause::Crash));
        let end = status::own_end(columns, row, &mut faults)?;
        let goals = outcome.goals()?;
        let winner = if goals.is_some() { Ok(None) } else { outcome.winner() };
        let mut numbers = |all: &[usize]| -> Asked<BySeat<f64>> {
            let cells = taken.iter().filter_map(|&seat| all.get(seat)).zip(&mut faults);
            let numbers = cells.map(|(&at, fault)| self.score(row.cell(at), fault));
            numbers
                .map(|own| if matches!(winner, Ok(None)) { own } else { own.or(Ok(f64::NAN)) })
                .collect()
        };
        let (scores, mut ranks) =
            (goals.map_or(numbers(&seats.scores)?, BySeat::from), numbers(&seats.ranks)?);
        let has_faults = faults.iter().any(Option::is_some);
        let (shared, winner) = self.shared_fault(outcome, winner, has_faults, taken.len())?;
        let has_numbers = |numbers: &[f64]| numbers.iter().any(|number| !number.is_nan());
        if let Some(winner) = winner.filter(|&winner| winner != Winner::Unfinished) {
            let sign = if self.measure == Measure::Cost { 1.0 } else { -1.0 };
            let order =
                |at: usize| ranks.get(at).copied().or(scores.get(at).map(|score| sign * score));
            let orders =
                Vec::from_iter((0..taken.len()).filter(|_| taken.len() > 2).filter_map(order));
            let rank =
                |(at, &seat): (usize, &usize)| match orders.get(at).filter(|order| !order.is_nan())
                {
                    _ if winner == Winner::Seat(seat) => 0.0,
                    Some(own) => 1.0 + orders.iter().filter(|&other| other < own).count() as f64,
                    None => SEATS as f64,
                };
            ranks = taken.iter().enumerate().map(rank).collect();
        }
        let deciding = if has_numbers(&ranks) { &ranks } else { &scores };
        let is_open = winner == Some(Winner::Unfinished) || !has_numbers(deciding);
        let statuses = if seats.statuses.is_empty() {
            columns[Role::Status].as_slice()
        } else {
            &seats.statuses
        };
        if is_open && !has_faults || self.is_unfinished(row, statuses) {
            return Ok(None);
        }
        let stated = shared.or(if let End::Forfeit(cause) = end { Some(cause) } else { None });
        for (at, fault) in faults.iter_mut().enumerate().filter(|(_, fault)| fault.is_none()) {
            if !is_open && deciding[at].is_nan() && has_numbers(&ranks) {
                return Err(Question::new("a player has no rank; give each one"));
            } else if !is_open && deciding[at].is_nan() {
                (*fault, *remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
            } else if seats.names.len() == 2 && winner.is_some_and(|own| own != Winner::Seat(at)) {
                *fault = stated;
            }
        }
        let mut result = GameResult::with_faults(faults, self.measure);
        (result.capped, result.seating) = (end == End::Cap, self.seating);
        result.place(&ranks, &scores, self.by_score);
        Ok(Some(result))
    }

    /// The fault in a status that names no seat, which is the loser's; and the winner beside it.
    #[inline]
    fn shared_fault(
        &self,
        outcome: Outcome,
        winner: Asked<Option<Winner>>,
        has_faults: bool,
        seats: usize,
    ) -> Asked<(Option<Cause>, Option<Winner>)> {
        let Outcome { columns, row, .. } = outcome;
        let fault =
            columns[Role::Status].and_then(|at| Some((at, status::fault(columns, row, at).ok()??)));
        match (fault, winner) {
            (_, winner) if has_faults => Ok((None, winner.unwrap_or(Some(Winner::Unfinished)))),
            (None, winner) => Ok((
                words::is_walkover(row.optional(columns.result())).then_some(Cause::Crash),
                winner?,
            )),
            (Some((_, cause)), Ok(winner @ Some(Winner::Seat(_)))) if seats == 2 => {
                Ok((Some(cause), winner))
            }
            // A draw after a flag fell is nobody's loss.
            (Some((_, Cause::Timeout)), Ok(winner @ Some(Winner::Nobody))) => Ok((None, winner)),
            (Some((at, _)), _) => {
                let doubt = format!(
                    "can't tell whose fault {} is; give each seat a status",
                    shown(row.cell(at))
                );
                Err(Question::new(doubt).or([columns.leave_out(row, at), columns.ignore(at)]))
            }
        }
    }
}
