//! Turning rows into games, once it is settled what each column holds.

use smallvec::SmallVec;

use super::columns::{Columns, Layout};
use super::headings::TableHead;
use super::numbers::Numbers;
use super::outcome::{Notation, Outcome, Winner};
use super::row::Row;
use super::sample::{Sample, group};
use super::seats::Seats;
use super::totals::{self, MatchResult};
use crate::base::limits::SEATS;
use crate::base::notice::SkipReason;
use crate::base::spreadsheet::from_cell;
use crate::import::question::{Asked, Flag, Question};
use crate::import::reading::Reading;
use crate::import::role::{Role, is_among};
use crate::import::words::{self, shown};
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{BySeat, Cause, End, GameResult, Measure, Seating, Trace};

/// A game that a row holds, so many times.
pub struct RowGame<'a> {
    /// In seat order.
    pub names: BySeat<&'a str>,
    /// None if it is unfinished.
    pub result: Option<GameResult>,
    pub times: u64,
    /// Whether the second column's player has the first seat.
    pub is_swapped: bool,
    /// What to tell of it. With no names, it is left out for that reason.
    pub remark: Option<SkipReason>,
}

pub type RowGames<'a> = SmallVec<[RowGame<'a>; 1]>;

impl<'a> RowGame<'a> {
    #[inline]
    fn new(names: BySeat<&'a str>, result: Option<GameResult>) -> Self {
        Self { names, result, times: 1, is_swapped: false, remark: None }
    }

    fn left_out(reason: SkipReason) -> Self {
        Self { remark: Some(reason), ..Self::new(BySeat::new(), None) }
    }
}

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
    /// The agent of a file with no column for it.
    agent: String,
}

impl Reader {
    pub fn new(mut columns: Columns, head: &TableHead, sample: Sample, reading: &Reading) -> Self {
        let notation_of = |columns: &Columns| {
            columns.seats().map(|seats| Notation::new(columns, seats, sample)).unwrap_or_default()
        };
        let mut notation = notation_of(&columns);
        let mut seating = columns.seats().map_or(Seating::Unrecorded, Seats::seating);
        if let (Some(seats), Some(starter)) = (columns.seats(), columns[Role::Starter]) {
            let is_read = |&row: &&Row| {
                words::is_missing(row.cell(starter))
                    || Outcome { columns: &columns, seats, notation: &notation, row }
                        .starter()
                        .is_some()
            };
            if sample.0.iter().all(is_read) {
                let starter =
                    |row| Outcome { columns: &columns, seats, notation: &notation, row }.starter();
                notation.has_swaps = sample.0.iter().any(|row| starter(row) == Some(1));
                seating = Seating::InOrder;
            } else {
                columns[Role::Starter] = None;
                notation = notation_of(&columns);
            }
        }
        let metrics = Vec::from_iter((0..columns.headings.width).filter_map(|column| {
            let heading = head.row.exact_cell(column);
            let is_own = columns.trace.is_some_and(|trace| column > trace) && !heading.is_empty();
            let name = if columns.headings.keys[column] == "maxtile" {
                "max_tile"
            } else {
                is_own.then(|| from_cell(heading))?
            };
            let has_numbers = sample.is_numeric(column) || sample.cells(column).next().is_none();
            let has_role = columns.seats().is_some_and(|seats| seats.scores.contains(&column))
                || columns[Role::Score] == Some(column);
            (has_numbers && !has_role).then(|| (column, name.to_owned()))
        }));
        let scores = match &columns.layout {
            Layout::Solo => columns[Role::Score].as_slice(),
            Layout::Wide(agents) => agents,
            Layout::Seats(seats) => &seats.scores,
        };
        let numeric = scores
            .iter()
            .copied()
            .chain(metrics.iter().map(|metric| metric.0))
            .chain(columns.result())
            .chain(columns[Role::Step]);
        Self {
            numbers: Numbers::new(head.separator, numeric.flat_map(|column| sample.cells(column))),
            match_result: MatchResult::new(&columns, sample),
            measure: if reading.lower_is_better { Measure::Cost } else { Measure::Score },
            by_score: reading.by_score,
            is_json: head.separator.is_none(),
            agent: head.file.agent.clone(),
            metrics,
            notation,
            seating,
            columns,
        }
    }

    /// What the rows of one game share, where each row is one of its seats.
    #[inline]
    pub fn match_of(&self, row: &Row) -> Option<u64> {
        self.columns[Role::Match].filter(|_| matches!(self.columns.layout, Layout::Solo))?;
        let labels = [Role::Match, Role::Task, Role::Step].map(|role| self.columns[role]);
        Some(group(row, &Vec::from_iter(labels.into_iter().flatten())))
    }

    #[inline]
    pub fn step(&self, row: &Row) -> Asked<Option<f64>> {
        let step =
            self.columns[Role::Step].map(|step| self.numbers.read(row.cell(step))).transpose();
        Ok(step.map_err(|error| Question::from(error).on([row.line]))?.flatten())
    }

    /// The games in one row, or the game in the rows of one [match](Self::match_of).
    #[inline]
    pub fn read<'a>(&'a self, rows: &[&'a Row]) -> Asked<RowGames<'a>> {
        let mut games = RowGames::new();
        for row in rows {
            self.read_row(row, &mut games).map_err(|question| question.on([row.line]))?;
        }
        if self.columns[Role::Match].is_some() && self.columns.seats().is_none() {
            return Ok([self.join(games, rows)].into());
        }
        Ok(games)
    }

    #[inline]
    fn read_row<'a>(&'a self, row: &'a Row, games: &mut RowGames<'a>) -> Asked<()> {
        let columns = &self.columns;
        self.check_width(row)?;
        match &columns.layout {
            Layout::Solo => {
                let name = columns[Role::Agent]
                    .map_or(Ok(self.agent.as_str()), |agent| self.name(row, agent))?;
                games.extend(self.solo(
                    name,
                    row,
                    columns[Role::Score].or(columns[Role::Rank]).unwrap_or(0),
                )?);
            }
            Layout::Wide(agents) => {
                // `scores.oak` is oak's.
                let prefix = columns.headings.names[agents[0]]
                    .split_inclusive('.')
                    .next()
                    .filter(|_| self.is_json)
                    .unwrap_or("");
                for &agent in agents.iter().filter(|&&agent| {
                    !words::is_missing(row.cell(agent)) || is_nan(row.cell(agent))
                }) {
                    let name = from_cell(&columns.headings.names[agent]);
                    let is_shared = prefix.ends_with('.')
                        && agents
                            .iter()
                            .all(|&other| columns.headings.names[other].starts_with(prefix));
                    games.extend(self.solo(
                        &name[if is_shared { prefix.len().min(name.len()) } else { 0 }..],
                        row,
                        agent,
                    )?);
                }
            }
            Layout::Seats(seats) => {
                self.seated(Outcome { columns, seats, notation: &self.notation, row }, row, games)?
            }
        }
        if let Some(result) = games.last_mut().and_then(|game| game.result.as_mut()) {
            result.moves = row.whole_number(columns[Role::Moves]);
            result.trace = columns.trace.and_then(|at| Trace::from_cell(row.cell(at).as_bytes()));
        }
        Ok(())
    }

    /// A separator within a name or a number, as in `0,5`, moves the cells after it along.
    #[inline]
    fn check_width(&self, row: &Row) -> Asked<()> {
        let headings = &self.columns.headings;
        if row.len() <= headings.width {
            return Ok(());
        }
        let headed = headings.keys[..headings.width]
            .iter()
            .rposition(|key| !key.is_empty())
            .map_or(0, |last| last + 1);
        let Some(extra) = row.cells().skip(headed).find(|cell| !cell.is_empty()) else {
            return Ok(());
        };
        Err(Question::new(format!(
            "the row has {} cells under {} headings, with {} left over; put quotes around a name or \
             number that holds the separator",
            row.len(),
            headings.width,
            shown(extra)
        )))
    }

    #[inline]
    fn name<'a>(&self, row: &'a Row, column: usize) -> Asked<&'a str> {
        let name = if self.columns.is_own() { row.exact_cell(column) } else { row.cell(column) };
        if name.is_empty() {
            let condition = Flag::Where(format!("{} !=", self.columns.headings.names[column]));
            return Err(Question::new("an agent's name is missing; fill it in, or remove the row")
                .or("such rows don't count", [condition]));
        }
        Ok(from_cell(name))
    }

    /// A solo game with no score has failed. In a log, a row with no score is a step with no test.
    #[inline]
    fn solo<'a>(&self, name: &'a str, row: &Row, column: usize) -> Asked<Option<RowGame<'a>>> {
        let (cell, status) = (row.cell(column), self.columns[Role::Status]);
        let mut fault = self.fault(row, status, true)?;
        let score = match self.numbers.read(cell) {
            Ok(score) => score,
            Err(_)
                if let Some(points) = words::points(cell).or(words::truth(cell).map(f64::from)) =>
            {
                Some(points)
            }
            Err(_) if let Some(cause) = words::fault(cell) => fault.replace(cause).and(None),
            Err(error) => return Err(error.into()),
        };
        let mut game = RowGame::new([name].into_iter().collect(), None);
        if score.is_none() && fault.is_none() {
            if cell.is_empty() && self.columns[Role::Step].is_some() {
                return Ok(None);
            }
            (fault, game.remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
        }
        if score.is_none() && words::is_unfinished(cell)
            || status.is_some() && words::is_unfinished(row.optional(status))
        {
            return Ok(Some(RowGame { remark: None, ..game }));
        }
        let end = fault.map_or_else(
            || self.own_end(row, row.optional(self.columns.fault)),
            |cause| Ok(End::Forfeit(cause)),
        )?;
        game.result = Some(GameResult::stated([0], score.unwrap_or(f64::NAN), end));
        if let Some(games) = self.columns[Role::Games] {
            game.times = totals::count(row, games, &self.numbers)? as u64;
        }
        Ok(Some(game))
    }

    /// The fault that a status names. If it is one seat's, a word that is unknown is a doubt.
    #[inline]
    fn fault(&self, row: &Row, column: Option<usize>, is_one_seats: bool) -> Asked<Option<Cause>> {
        let Some(column) = column else { return Ok(None) };
        let (cell, headings) = (row.cell(column), &self.columns.headings);
        let headed = words::fault(&headings.keys[column]);
        let yes = words::truth(cell).or(words::number(cell).map(|count| count != 0.0));
        match (yes, headed) {
            (Some(yes), Some(cause)) => Ok(yes.then_some(cause)),
            (Some(yes), None) if is_among(&headings.keys[column], "valid ok legal accepted") => {
                Ok((!yes).then_some(Cause::Illegal))
            }
            _ if words::is_fine(cell) && yes != Some(true) => Ok(None),
            _ if let Some(cause) = words::fault(cell).or(headed) => Ok(Some(cause)),
            _ if !is_one_seats => Ok(None),
            _ => Err(Question::new(format!(
                "can't tell whether the status {} is a fault; write OK, ERROR, TIMEOUT or INVALID",
                shown(cell)
            ))
            .or("the scores stand, whatever the status", [headings.ignore(column)])),
        }
    }

    /// How a game in one of topseed's own files ended.
    #[inline]
    fn own_end(&self, row: &Row, fault: &str) -> Asked<End> {
        let end = row.optional(self.columns.end);
        let of = |end: &str, fault: &str| End::from_cells(end.as_bytes(), fault.as_bytes());
        if end.is_empty() && (fault.is_empty() || !self.columns.is_own()) {
            return Ok(End::Over);
        }
        of(end, fault).or_else(|| of(&end.to_lowercase(), &fault.to_lowercase())).ok_or_else(|| {
            Question::new(match end.eq_ignore_ascii_case("forfeit") {
                true => format!(
                    "this forfeit's `fault` is {}; use one of: {}",
                    shown(fault),
                    Cause::ALL.map(Cause::name).join(", ")
                ),
                false => format!("unknown `end` {}; use one of: over, cap, forfeit", shown(end)),
            })
        })
    }

    /// Makes one game of the solo games of its seats.
    fn join<'a>(&self, mut seats: RowGames<'a>, rows: &[&Row]) -> RowGame<'a> {
        if !(2..=SEATS).contains(&seats.len()) {
            return RowGame::left_out(SkipReason::TableSize);
        }
        let numbers = |role| {
            self.columns[role].map(|at| {
                Vec::from_iter(
                    rows.iter().map(|row| words::number(row.cell(at)).unwrap_or(f64::NAN)),
                )
            })
        };
        let solos: Option<BySeat<_>> =
            seats.iter_mut().map(|seat| Some(seat.result.take()?.seats[0])).collect();
        let mut game = RowGame::new(seats.iter().map(|seat| seat.names[0]).collect(), None);
        let Some(solos) = solos else { return game };
        let scores =
            Vec::from_iter(solos.iter().map(|seat| seat.score).filter(|_| {
                self.columns[Role::Score].is_some() || self.columns[Role::Rank].is_none()
            }));
        let are_places = |ranks: &Vec<f64>| {
            scores.is_empty() || !ranks.iter().any(|&rank| rank > ranks.len() as f64)
        };
        let mut result = GameResult::with_faults(solos.iter().map(|seat| seat.fault), self.measure);
        result.place(
            &numbers(Role::Rank).filter(are_places).unwrap_or_default(),
            &scores,
            self.by_score,
        );
        let place = |row: &&Row| {
            let cell = row.optional(self.columns[Role::Starter]);
            words::number(cell)
                .map(|seat| seat as i64)
                .or(words::colour(cell).map(|is_first| i64::from(!is_first)))
        };
        result.seating = Seating::Unrecorded;
        if let Some(places) = rows
            .iter()
            .map(place)
            .collect::<Option<Vec<_>>>()
            .filter(|places| places.len() == solos.len())
        {
            let mut order = Vec::from_iter(0..places.len());
            order.sort_by_key(|&seat| places[seat]);
            result.seats = order.iter().map(|&seat| result.seats[seat]).collect();
            game.names = order.iter().map(|&seat| game.names[seat]).collect();
            result.seating = Seating::InOrder;
        }
        RowGame { result: Some(result), ..game }
    }

    #[inline]
    fn seated<'a>(&self, outcome: Outcome, row: &'a Row, games: &mut RowGames<'a>) -> Asked<()> {
        let Outcome { columns, seats, .. } = outcome;
        // Tables may differ in size.
        let is_taken = |&seat: &usize| seat < 2 || !words::is_missing(row.cell(seats.names[seat]));
        let taken = BySeat::from_iter((0..seats.names.len()).filter(is_taken));
        let is_bye = |name: &str| {
            name.eq_ignore_ascii_case("bye") && !columns.is_own() || name.is_empty() && self.is_json
        };
        if seats.names[..2].iter().any(|&name| is_bye(row.cell(name))) {
            games.push(RowGame::left_out(SkipReason::TableSize));
            return Ok(());
        }
        let mut game = RowGame::new(
            taken.iter().map(|&seat| self.name(row, seats.names[seat])).collect::<Asked<_>>()?,
            None,
        );
        let has_totals =
            seats.names.len() == 2 && (columns[Role::Games].is_some() || !seats.wins.is_empty());
        if let Some(totals) = has_totals
            .then(|| totals::totals(outcome, self.match_result, &self.numbers))
            .transpose()?
            .flatten()
        {
            let has_seats = seats.has_side("white x") || totals.iter().sum::<u64>() == 1;
            let seating = if has_seats { seats.seating() } else { Seating::Unrecorded };
            for (points, times) in [WIN, DRAW, LOSS].into_iter().zip(totals) {
                let result =
                    GameResult { seating, ..GameResult::stated([0, 1], points, End::Over) };
                games.push(RowGame { times, ..RowGame::new(game.names.clone(), Some(result)) });
            }
            return Ok(());
        }
        game.result = self.result(outcome, &taken, &mut game.remark)?;
        if let Some(games) = columns[Role::Games] {
            game.times = totals::count(row, games, &self.numbers)? as u64;
        }
        game.result.iter_mut().for_each(|result| result.seating = self.seating);
        if columns[Role::Starter].is_some() && taken.len() == 2 && outcome.starter() == Some(1) {
            game.is_swapped = true;
            game.names.reverse();
            game.result.iter_mut().for_each(|result| result.seats.reverse());
        }
        games.push(game);
        Ok(())
    }

    /// A stated result decides, or else ranks, or else scores. A seat's fault overrules them.
    #[inline]
    fn result(
        &self,
        outcome: Outcome,
        taken: &[usize],
        remark: &mut Option<SkipReason>,
    ) -> Asked<Option<GameResult>> {
        let Outcome { columns, seats, row, .. } = outcome;
        let mut faults: BySeat<_> = taken
            .iter()
            .map(|&seat| self.fault(row, seats.statuses.get(seat).copied(), true))
            .collect::<Asked<_>>()?;
        let own_fault = row.optional(columns.fault.filter(|_| columns.is_own()));
        let names_seats = seats.names.len() > 2 && !own_fault.is_empty();
        let end = self.own_end(row, if names_seats { "crash" } else { own_fault })?;
        if names_seats {
            blame_seats(own_fault, &mut faults)?;
        }
        let is_stated =
            columns.winner().or(columns.result().filter(|_| seats.names.len() == 2)).is_some()
                || seats.has_side("winner");
        let read = |all: &[usize]| -> Asked<BySeat<f64>> {
            let cells =
                taken.iter().filter_map(|&seat| all.get(seat)).map(|&column| row.cell(column));
            let lenient = |cell| is_stated || words::fault(cell).is_some();
            cells
                .map(|cell| {
                    Ok(self
                        .numbers
                        .read(cell)
                        .or_else(|error| if lenient(cell) { Ok(None) } else { Err(error) })?
                        .unwrap_or(f64::NAN))
                })
                .collect()
        };
        let (mut scores, mut ranks) = (read(&seats.scores)?, read(&seats.ranks)?);
        let shared_fault = self
            .fault(row, columns[Role::Status], false)?
            .or(words::is_walkover(row.optional(columns.result())).then_some(Cause::Crash));
        let whose = |column: usize| {
            let doubt = format!(
                "can't tell whose fault {} is; give each seat a status, or write the result",
                shown(row.cell(column))
            );
            outcome.or_leave_out(Question::new(doubt), column)
        };
        let has_faults = faults.iter().any(Option::is_some);
        let winner = match outcome.goals()? {
            Some(goals) if columns.winner().is_none() => {
                (scores, ranks) = (goals.into(), BySeat::new());
                None
            }
            _ if !is_stated => None,
            _ if has_faults => outcome.winner().ok(),
            _ if let (Some(_), Some(status)) = (shared_fault, columns[Role::Status]) => {
                Some(outcome.winner().map_err(|_| whose(status))?)
            }
            _ => Some(outcome.winner()?),
        };
        if let (Some(cause), Some(status)) = (shared_fault, columns[Role::Status])
            && !(matches!(winner, Some(Winner::Seat(_))) && taken.len() == 2
                || winner == Some(Winner::Nobody) && cause == Cause::Timeout)
        {
            return Err(whose(status)
                .or("the results stand, whatever the status", [columns.headings.ignore(status)]));
        }
        let has_numbers = |numbers: &[f64]| numbers.iter().any(|number| !number.is_nan());
        match winner {
            Some(Winner::Unfinished) if !has_faults => return Ok(None),
            Some(Winner::Seat(seat))
                if taken.len() > 2 && (has_numbers(&ranks) || has_numbers(&scores)) =>
            {
                let mut by_numbers = GameResult::with_faults(faults.clone(), self.measure);
                by_numbers.place(&ranks, &scores, false);
                let own = by_numbers.value(taken.iter().position(|&own| own == seat).unwrap_or(0));
                if !has_faults && (0..taken.len()).any(|other| by_numbers.value(other) > own) {
                    return Err(Question::new("the winner is not the seat with the best score")
                        .or("the lowest score wins", [Flag::LowerIsBetter])
                        .or(
                            "only the winner counts",
                            ["score1", "rank1"].map(|role| Flag::column(role, "")),
                        )
                        .or("only the scores count", [Flag::column(Role::Winner, "")]));
                }
            }
            Some(Winner::Nobody)
                if taken.len() > 2 && (has_numbers(&ranks) || has_numbers(&scores)) => {}
            Some(winner) => {
                ranks = taken.iter().map(|&seat| f64::from(winner != Winner::Seat(seat))).collect()
            }
            None => {}
        }
        let deciding = if has_numbers(&ranks) { &ranks } else { &scores };
        let is_unfinished = columns[Role::Status]
            .iter()
            .chain(&seats.statuses)
            .any(|&status| words::is_unfinished(row.cell(status)));
        if !has_faults && !has_numbers(deciding) || is_unfinished {
            return Ok(None);
        }
        if !has_faults
            && winner.is_none()
            && has_numbers(&ranks)
            && taken.iter().any(|&seat| row.cell(seats.ranks[seat]).is_empty())
        {
            return Err(Question::new("a player has no rank; give each one"));
        }
        for (fault, number) in faults.iter_mut().zip(deciding) {
            if fault.is_none() && number.is_nan() && has_numbers(deciding) {
                (*fault, *remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
            }
        }
        if let (Some(cause), 2) = (
            shared_fault.or(if let End::Forfeit(cause) = end { Some(cause) } else { None }),
            seats.names.len(),
        ) {
            let is_both = winner == Some(Winner::Nobody) && shared_fault.is_none();
            (0..2)
                .filter(|&seat| is_both || winner == Some(Winner::Seat(1 - seat)))
                .for_each(|seat| faults[seat] = Some(cause));
        }
        let mut result =
            GameResult { capped: end == End::Cap, ..GameResult::with_faults(faults, self.measure) };
        result.place(&ranks, &scores, self.by_score);
        Ok(Some(result))
    }
}

fn is_nan(cell: &str) -> bool {
    cell.trim_start_matches('-').eq_ignore_ascii_case("nan")
}

/// Reads a `fault` cell such as `seat1:crash seat3:illegal`.
fn blame_seats(cell: &str, faults: &mut [Option<Cause>]) -> Asked<()> {
    for fault in cell.to_ascii_lowercase().split_whitespace() {
        let (seat, cause) = fault.trim_start_matches("seat").split_once(':').unwrap_or_default();
        let index = seat.parse::<usize>().ok().and_then(|seat| seat.checked_sub(1));
        match (index.and_then(|index| faults.get_mut(index)), Cause::named(cause.as_bytes())) {
            (Some(seat), Some(cause)) => *seat = Some(cause),
            _ => {
                return Err(Question::new(format!(
                    "can't read the fault {}; name its seat, as in seat2:timeout",
                    shown(fault)
                )));
            }
        }
    }
    Ok(())
}
