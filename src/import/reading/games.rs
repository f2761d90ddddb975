//! Turning rows into games, once it is settled what each column holds.

use super::outcome::Victor;
use super::*;
use crate::import::spellings::plain_form;
use crate::model::scoring::{DRAW, LOSS, WIN};
use crate::model::{BySeat, GameResult};

/// Where a player's cells are: in a row, and in the columns at this place among those of each role.
#[derive(Clone, Copy)]
pub struct RowSeat {
    pub row: usize,
    pub place: usize,
}

/// A game that a table holds, so many times.
#[derive(Clone, Default)]
pub struct RowGame {
    /// In the order of play.
    pub seats: BySeat<RowSeat>,
    /// Without agents or a deal. None if it is unfinished.
    pub result: Option<GameResult>,
    pub times: u64,
    pub remark: Option<SkipReason>,
}

impl<'a> Reading<'a> {
    pub(super) fn measure(&self) -> Measure {
        if self.table.options.lower_is_better { Measure::Cost } else { Measure::Score }
    }

    /// The name in a seat's cell, or else the heading in a wide table, or else the file's.
    pub fn name(&self, RowSeat { row, place }: RowSeat) -> &'a str {
        from_cell(match self[Agent].get(place) {
            Some(column) => column.cell(row),
            None if self.is_long() => &self.table.file.agent,
            // `scores.oak` is oak's.
            None => self[Score][place].name.trim_start_matches("scores."),
        })
    }

    /// Groups of rows that hold the same games but for the players, and so need be read only once.
    pub fn kinds(&self) -> Groups {
        let initial = |text| plain_form(from_cell(text)).chars().next();
        let texts = |roles| self.of(roles).into_iter().flat_map(TextColumn::texts);
        let initials = FxHashSet::from_iter(texts(&[Agent]).map(initial));
        let may_name = |cell| initials.contains(&initial(cell));
        let is_gap =
            |(name, count)| count > 0 && (words::is_missing(name) || is_any(name, &["bye"]));
        let do_names_matter = texts(&[Result, Winner, Starter, Perspective, Status]).any(may_name)
            || self[Agent].iter().flat_map(|column| column.counts()).any(is_gap);
        let roles = Role::iter()
            .filter(|role| ![Match, Deal, Task, Run, Step, Id, Moves, Trace].contains(role));
        self.groups(&Vec::from_iter(roles.filter(|&role| role != Agent || do_names_matter)))
    }

    /// The games of a row, if it can be read by itself.
    pub fn games(&self, row: usize) -> Vec<RowGame> {
        let mut games = Vec::new();
        _ = self.read(&[row], &mut games);
        games
    }

    /// All that a row says, to compare two readings by.
    pub fn digest(&self, row: usize) -> String {
        let game = |own: RowGame| {
            (Vec::from_iter(own.seats.iter().map(|&own| self.name(own))), own.result, own.times)
        };
        let labels = [Deal, Task, Run, Step].map(|role| self.cell(role, row));
        format!("{labels:?} {:?}", Vec::from_iter(self.games(row).into_iter().map(game)))
    }

    /// Makes `games` those in one row, or in the rows of one match.
    pub fn read(&self, rows: &[usize], games: &mut Vec<RowGame>) -> Asked<()> {
        games.clear();
        let mut game = RowGame { times: 1, ..RowGame::default() };
        let places = self[Agent].len().max(self[Score].len()).max(1);
        for &row in rows {
            for seat in (0..places).map(|place| RowSeat { row, place }) {
                match (self.name(seat), self.is_seated()) {
                    // Tables may differ in size.
                    (name, true) if seat.place > 1 && words::is_missing(name) => {}
                    ("" | "?", _) if self.is_pgn() => game.remark = Some(SkipReason::Nameless),
                    ("", true) if self.table.format == FileFormat::Json => {
                        game.remark = Some(SkipReason::TableSize)
                    }
                    (name, true) if is_any(name, &["bye"]) && !self.is_own() => {
                        game.remark = Some(SkipReason::TableSize)
                    }
                    ("", _) => {
                        let question =
                            question!("an agent's name is missing; fill it in, or remove the row");
                        return Err(
                            question.or(self[Agent].get(seat.place).map(|own| own.leave_out(row)))
                        );
                    }
                    (_, false) if !self.has_played(seat) => {}
                    (_, false) if !self.has(Match) => games.push(self.solo(seat)?),
                    _ => game.seats.push(seat),
                }
            }
        }
        if !self.is_seated() && !self.has(Match) {
            return Ok(());
        } else if game.remark.is_some() || !(2..=SEATS).contains(&game.seats.len()) {
            games.push(RowGame {
                remark: game.remark.or(Some(SkipReason::TableSize)),
                ..RowGame::default()
            });
            return Ok(());
        }
        let (row, count) = (rows[0], self.count_in(self.one(Games), rows[0])?);
        if self.is_duel()
            && let Some(totals) = self.totals(row, count)?
        {
            let has_seats = self.seats.has_side("white x") || totals.iter().sum::<f64>() == 1.0;
            let seating = if has_seats { self.seats.seating() } else { Seating::Unrecorded };
            for (points, times) in [WIN, DRAW, LOSS].into_iter().zip(totals) {
                let result =
                    GameResult { seating, ..GameResult::stated([0, 1], points, End::Over) };
                games.push(RowGame { result: Some(result), times: times as u64, ..game.clone() });
            }
            return Ok(());
        }
        (game.result, game.times) = (self.result(&game.seats, &mut game.remark)?, count as u64);
        if self.is_seated() && game.seats.len() == 2 && self.starter(row) == Some(1) {
            game.seats.reverse();
            game.result.iter_mut().for_each(|result| result.seats.reverse());
        }
        games.push(game);
        Ok(())
    }

    /// A count of games, where `true` is one and `6-4` is ten. With no column, a row is one game.
    fn count_in(&self, column: Option<&TextColumn>, row: usize) -> Asked<f64> {
        let Some(column) = column else { return Ok(1.0) };
        let (cell, gap) = (column.cell(row), if column.place.is_none() { "-" } else { "" });
        let points = self.is_given(Games).then(|| words::goals(&cell.replace(' ', gap))).flatten();
        let count = points.map(|[one, other]| one + other).or(words::truth(cell).map(f64::from));
        let count = count.map_or(self.numbers.read(cell), |count| Ok(Some(count)))?;
        let question =
            || question!("{} is not a count of games; write a whole number", shown(cell));
        count.filter(|count| *count >= 0.0 && count.fract() == 0.0).ok_or_else(question)
    }

    /// A seat's cell of a role that has a column for each.
    fn seat_cell(&self, role: Role, seat: RowSeat) -> Option<&'a str> {
        self[role].get(seat.place).map(|column| column.cell(seat.row))
    }

    /// A score, which is NaN where it is missing or a word for a fault stands in its place.
    fn score(&self, cell: &str, fault: &mut Option<Cause>) -> Asked<f64> {
        self.numbers.read(cell).map(|score| score.unwrap_or(f64::NAN)).or_else(|error| {
            *fault = words::fault(cell).or(*fault);
            let score = words::points(cell).or(words::truth(cell).map(f64::from));
            Ok(score.or(words::fault(cell).map(|_| f64::NAN)).ok_or(error)?)
        })
    }

    /// The fault in a seat's own status, or in one that names its player.
    fn seat_fault(&self, RowSeat { row, place }: RowSeat) -> Asked<Option<Cause>> {
        match self.one(Status).or(self[Status].get(place).copied()) {
            Some(shared) if self.is_seated() && self[Status].len() == 1 => {
                Ok((self.seat_named(row, shared.cell(row)) == Some(place)).then_some(Cause::Crash))
            }
            own => own.map_or(Ok(None), |own| self.fault(own, own.cell(row))),
        }
    }

    /// No score is a failure. But in a log it is a step with no test, and in a wide table a deal
    /// that was not played, unless `--column status=` has said that `null` is a failure.
    fn has_played(&self, seat: RowSeat) -> bool {
        let has_nulls = || self.table.nulls.contains(&self[Score][seat.place].name);
        let is_gap = |cell: &str| match self.is_long() {
            true => cell.is_empty() && self.has(Step),
            false if self.is_given(Status) && !self.has(Status) && has_nulls() => false,
            false => words::is_missing(cell) && !is_any(cell, &["nan", "-nan"]),
        };
        !self.seat_cell(Score, seat).is_some_and(is_gap)
            || !matches!(self.seat_fault(seat), Ok(None))
    }

    fn is_unfinished(&self, seat: &RowSeat) -> bool {
        let is_void = |cell: &str| words::is_unfinished(cell) || is_any(cell, &["void"]);
        self[Status].iter().any(|status| is_void(status.cell(seat.row)))
            || !self.is_seated() && self.seat_cell(Score, *seat).is_some_and(words::is_unfinished)
    }

    fn solo(&self, seat: RowSeat) -> Asked<RowGame> {
        let (row, mut fault) = (seat.row, self.seat_fault(seat)?);
        let score = self.score(self.seat_cell(Score, seat).unwrap_or(""), &mut fault)?;
        let times = self.count_in(self.one(Games), row)? as u64;
        let mut game = RowGame { seats: BySeat::from_elem(seat, 1), times, ..RowGame::default() };
        if (score.is_nan() || self.has(Status)) && self.is_unfinished(&seat) {
            return Ok(game);
        } else if score.is_nan() && fault.is_none() {
            (fault, game.remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
        }
        let is_capped = self.one(Status).is_some_and(|own| self.is_capped(own, own.cell(row)));
        let end = if is_capped { End::Cap } else { self.own_end(row, &mut [])? };
        game.result = Some(GameResult::stated([0], score, fault.map_or(end, End::Forfeit)));
        Ok(game)
    }

    /// The first seat's wins, draws and losses, if the row is the totals of a match.
    fn totals(&self, row: usize, games: f64) -> Asked<Option<[f64; 3]>> {
        let number = |column: &TextColumn| self.numbers.read(column.cell(row)).ok().flatten();
        let count = |column| self.count_in(Some(column), row);
        let draws =
            self.one(Draws).map(|own| if own.code(row) == 0 { Ok(0.0) } else { count(own) });
        let [first, second] = match (&self[Wins][..], &self[Score][..], self.one(Result)) {
            (&[first, second], ..) => [count(first)?, count(second)?],
            (&[wins], ..) => {
                [count(wins)?, games - count(wins)? - draws.clone().unwrap_or(Ok(0.0))?]
            }
            _ if games <= 1.0 => return Ok(None),
            (_, &[first, second], _) => [first, second].map(|own| number(own).unwrap_or(f64::NAN)),
            _ if let Some(goals) = self.goals(row)? => goals,
            (.., None) => return Ok(None),
            (.., Some(result)) => {
                let points = match (number(result), self.notation.whole_share) {
                    (Some(share), Some(whole)) => (2.0 * share / whole * games).round() / 2.0,
                    (Some(points), None) if self.notation.has_match_points => points,
                    _ => return Ok(None),
                };
                let points = [points, games - points][self.owner(result, row)?];
                [points, games - points]
            }
        };
        let draws = draws.transpose()?;
        let played = if self.has(Games) { games } else { first + second + draws.unwrap_or(0.0) };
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
    fn result(
        &self,
        seats: &[RowSeat],
        remark: &mut Option<SkipReason>,
    ) -> Asked<Option<GameResult>> {
        let row = seats[0].row;
        let mut faults: BySeat<_> =
            seats.iter().map(|&own| self.seat_fault(own)).collect::<Asked<_>>()?;
        let (end, goals) = (self.own_end(row, &mut faults)?, self.goals(row)?);
        let victor = if goals.is_some() { Ok(None) } else { self.victor(row) };
        let (mut scores, mut ranks) = (BySeat::new(), BySeat::new());
        for (numbers, role) in [(&mut scores, Score), (&mut ranks, Rank)] {
            for (fault, cell) in
                faults.iter_mut().zip(seats.iter().map_while(|&own| self.seat_cell(role, own)))
            {
                let number = self.score(cell, fault);
                numbers.push(if matches!(victor, Ok(None)) {
                    number?
                } else {
                    number.unwrap_or(f64::NAN)
                });
            }
        }
        let (scores, has_faults) =
            (goals.map_or(scores, BySeat::from), faults.iter().any(Option::is_some));
        let (victor, shared) = match has_faults || !self.is_seated() {
            true => (victor.unwrap_or(Some(Victor::Unfinished)), None),
            false => {
                let shared = self.shared_fault(row, victor.clone().ok().flatten(), seats.len())?;
                (victor?, shared)
            }
        };
        if let Some(victor) = victor.filter(|&victor| victor != Victor::Unfinished) {
            // The other seats keep their order behind the winner.
            let sign = if self.measure() == Measure::Cost { 1.0 } else { -1.0 };
            let order = |at: usize| ranks.get(at).copied().or(scores.get(at).map(|own| sign * own));
            let rank = |at: usize| match order(at).filter(|own| !own.is_nan() && seats.len() > 2) {
                _ if victor == Victor::Seat(seats[at].place) => f64::MIN,
                own => own.unwrap_or(f64::MAX),
            };
            let place =
                |at| (0..seats.len()).filter(|&other| rank(other) < rank(at)).count() as f64;
            ranks = (0..seats.len()).map(place).collect();
        }
        let has_numbers = |numbers: &[f64]| numbers.iter().any(|number| !number.is_nan());
        let deciding = if has_numbers(&ranks) { &ranks } else { &scores };
        let is_open = victor == Some(Victor::Unfinished) || !has_numbers(deciding);
        if is_open && !has_faults || seats.iter().any(|seat| self.is_unfinished(seat)) {
            return Ok(None);
        }
        for (at, fault) in faults.iter_mut().enumerate().filter(|(_, fault)| fault.is_none()) {
            if !is_open && deciding[at].is_nan() && has_numbers(&ranks) && self.is_seated() {
                return Err(question!("a player has no rank; give each one"));
            } else if !is_open && deciding[at].is_nan() {
                (*fault, *remark) = (Some(Cause::Crash), Some(SkipReason::NoScore));
            } else if let End::Forfeit(cause) = shared.map_or(end, End::Forfeit)
                && self.is_duel()
                && victor.is_some_and(|own| own != Victor::Seat(at))
            {
                *fault = Some(cause);
            }
        }
        let mut result = GameResult::with_faults(faults, self.measure());
        result.capped = end == End::Cap;
        result.seating = if self.has(Starter) { Seating::InOrder } else { self.seats.seating() };
        result.place(&ranks, &scores, self.table.options.by_score);
        Ok(Some(result))
    }
}
