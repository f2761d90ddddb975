//! Testing each proposed role against its column, and against other columns that claim it.

use super::*;
use crate::base::limits::{AGENTS_IN_A_FILE, TASKS};

impl<'a> Reading<'a> {
    /// Gives each role to the column whose cells bear it out, or asks.
    pub(super) fn settle_roles(&mut self) -> Asked<()> {
        self.refuse_other_shapes()?;
        for column in self.roles.concat() {
            let differs = |twin: &&TextColumn| {
                self.unequal(column, twin).is_some()
                    && (twin.is_numeric()
                        || column.is_numeric()
                        || self.crossing(column, twin).is_some())
            };
            if self.open(|own| own.key == column.key && own != column).iter().any(differs) {
                return Err(question!("two columns are headed {column}; rename one"));
            }
        }
        for role in [Agent, Score, Deal, Task, Run, Step, Status, Games] {
            if !self.is_given(role) && !self.candidates(role).is_empty() && self.one(role).is_some()
            {
                self.choose(role)?;
            }
        }
        if let Some(result) = self.one(Result) {
            let others = those(&self.candidates(Result), |other| other != result);
            self.check_rivals(Result, &[vec![result], others].concat())?;
        }
        if !self.is_complete() {
            self.widen()?;
        }
        self.check_players()?;
        // Players' ranks in the world are no places in a game, and a fraction is no status.
        let seats = if self.is_seated() { self[Agent].len() } else { self.largest_match() };
        let has_other_ranks = self[Rank].iter().any(|own| own.numbers().any(|n| n > seats as f64));
        if has_other_ranks && !self.are_given(Rank) && (self.is_seated() || self.has(Score)) {
            self[Rank].clear();
        }
        self.check_seat_numbers()?;
        if !self.are_given(Status)
            && self[Status].len() > 1
            && self[Status].iter().any(|own| own.is_metric(f64::MAX))
        {
            self[Status].clear();
        }
        // A spreadsheet saves merged cells with the task only at the top of its rows.
        let task = self.one(Task).filter(|task| task.varies());
        match task.and_then(|task| self.table.rows().find(|&row| task.code(row) == 0)) {
            Some(row) => Err(question!("this row has no task; name the task in each").on([row])),
            None => Ok(()),
        }
    }

    fn largest_match(&self) -> usize {
        self.one(Rank).and_then(|_| self.groups(&[Match, Task, Step]).sizes().pop()).unwrap_or(0)
    }

    /// The first row in which two columns have different values, however those are written.
    fn unequal(&self, one: &TextColumn, other: &TextColumn) -> Option<usize> {
        self.table.rows().find(|&row| {
            let cells = [one.cell(row), other.cell(row)];
            cells[0] != cells[1]
                && !cells.into_iter().all(words::is_missing)
                && one.number(row).is_none_or(|own| Some(own) != other.number(row))
        })
    }

    /// Two rows which show that two columns group the rows in different ways.
    fn crossing(&self, one: &TextColumn, other: &TextColumn) -> Option<[usize; 2]> {
        self.table.groups(&[one]).contrast(other).max(self.table.groups(&[other]).contrast(one))
    }

    fn choose(&mut self, role: Role) -> Asked<()> {
        let mut all = self.candidates(role);
        if role == Score && !self.is_seated() {
            // `step1.reward` is from a list of the game's details.
            let is_detail =
                |own: &TextColumn| own.name.contains('.') && own.key.contains(char::is_numeric);
            all.extend(those(&self.unused(), |own| {
                words::is_score(&own.key) && own.varies() && !is_detail(own) && !all.contains(&own)
            }));
        }
        all.retain(|&column| match role {
            Task if column.is("game") && column.is_counter() => false,
            // With opponents, a map that is new for each game or pair is luck, as a deal is.
            Task => {
                !self.is_seated() || column.texts().len() <= 10.max(self.table.len() / 3).min(TASKS)
            }
            Score | Step => column.is_numeric() || self[Score] == [column],
            Status => !column.is_metric(1.0),
            _ => true,
        });
        all.sort_by_key(|column| (role == Score && !column.is_numeric(), !column.varies()));
        self.set(role, all.first().copied());
        if role == Status { Ok(()) } else { self.check_rivals(role, &all) }
    }

    /// Asks if the first of the columns that claim a role disagrees with another.
    fn check_rivals(&self, role: Role, all: &[&TextColumn]) -> Asked<()> {
        let Some((&chosen, others)) = all.split_first() else { return Ok(()) };
        for &other in others {
            let rows = match role {
                Result => self.other_result(chosen, other).map(|row| [row; 2]),
                Score | Games => self.unequal(chosen, other).map(|row| [row; 2]),
                _ if chosen.is("agent") => self.table.groups(&[chosen]).contrast(other),
                _ => self.crossing(chosen, other).filter(|_| other.varies()),
            };
            let Some(rows) = rows else { continue };
            let is_label = matches!(role, Agent | Deal | Task | Run);
            let both = is_label.then(|| Answer::column(role, &joined(&[chosen, other], "+")));
            let question = question!("{} disagree, and could each be the {role}", listed(all));
            return Err(question.on(rows).or(all.iter().map(|own| own.flag(role))).or(both));
        }
        Ok(())
    }

    /// The first row in which two columns give other results, as a PGN game's tag and moves may.
    fn other_result(&self, one: &TextColumn, other: &TextColumn) -> Option<usize> {
        let said = |cell: &str| words::points(cell).or((cell == "*").then_some(f64::MAX));
        let (one, other) = (one.parsed(said), other.parsed(said));
        self.table.rows().find(|&row| one(row).zip(other(row)).is_some_and(|(a, b)| a != b))
    }

    /// Asks if the ranks or scores that decide the games are contradicted by other such columns.
    fn check_seat_numbers(&self) -> Asked<()> {
        let role = if self.has(Rank) { Rank } else { Score };
        let is_stated = self.has_any(&[Result, Wins]) || self.names_winner();
        let is_settled = is_stated || self.are_given(role) || self.is_own();
        if is_settled || !self.is_duel() || !self.has(role) {
            return Ok(());
        }
        let lead = |set: &Columns, row| Some(set[0].number(row)? - set[1].number(row)?);
        let is_lowest_best = role == Rank && self.measure() == Measure::Score;
        let row_against = |other: &Columns| {
            let leads = |row| Some(lead(&self[role], row)? * lead(other, row)?);
            let is_against = |product: f64| product != 0.0 && (product > 0.0) == is_lowest_best;
            self.table.rows().find(|&row| leads(row).is_some_and(is_against))
        };
        // A game's own ranks, as in a referee's JSON, overrule its scores. A table's ranks that stay
        // with the players may be their places in a league.
        let is_fixed = |seat: usize| {
            self.table.groups(&[self[Agent][seat]]).contrast(self[Rank][seat]).is_none()
        };
        let is_rival = |rest: &str, _: &str| is_among(rest, Score.nouns());
        let rivals = match role {
            Rank if self.table.format != FileFormat::Json && is_fixed(0) && is_fixed(1) => {
                vec![self[Score].clone()]
            }
            Rank => Vec::new(),
            _ => self.sets(is_rival),
        };
        for other in rivals.iter().filter(|set| set.len() == 2 && !set.contains(&self[role][0])) {
            let Some(row) = row_against(other) else { continue };
            let without = Answer::all(self[role].iter().map(|own| own.ignore()));
            let question = question!("{} disagree with {}", listed(&self[role]), listed(other));
            return Err(question.on([row]).or([Answer::columns(role, &self[role]), without]));
        }
        Ok(())
    }

    /// Asks if the players' columns hold scores, or if other columns name other players.
    fn check_players(&self) -> Asked<()> {
        let (names, table) = (&self[Agent], self.table);
        let are_certain = self.are_given(Agent) || self.is_own() || self.is_pgn();
        if names.len() > SEATS {
            return Err(question!(
                "there are more seats than the limit of 16; remove some columns"
            ));
        } else if are_certain || !self.is_seated() || !self.is_complete() {
            return Ok(());
        }
        let is_rival = |other: &SeatColumns| {
            let are_same =
                |row| other.names.iter().all(|name| self.seat_named(row, name.cell(row)).is_some());
            let differs = |(name, own): (&&TextColumn, &&TextColumn)| {
                name.varies() && self.crossing(name, own).is_some()
            };
            let has_names = !other.has_side("winner") && !other.names[0].is_numeric();
            other.names != *names
                && has_names
                && !table.rows().all(are_same)
                && other.names.iter().zip(names).any(differs)
        };
        let count = names[0].texts().len();
        let are_many = count > 8.max(table.len() / 2).min(AGENTS_IN_A_FILE)
            || count > 4 && names[0].is_metric(f64::MAX);
        let other = match self.possible_seats().into_iter().find(is_rival) {
            Some(other) => Answer::columns(Agent, &other.names),
            None if are_many && names[0].is_numeric() => {
                Answer::column("first", "").means("they are scores").and(Answer::row_is_game())
            }
            None => return Ok(()),
        };
        let question = question!("{} may not be the players' names", listed(names));
        Err(question.or([Answer::columns(Agent, names), other]))
    }

    /// Refuses a table whose headings are among its cells.
    fn refuse_other_shapes(&self) -> Asked<()> {
        let (table, headings) =
            (self.table, FxHashSet::from_iter(self.table.columns.iter().map(|own| &*own.name)));
        let is_name =
            |(cell, _): &(&str, _)| headings.contains(cell) && words::number(cell).is_none();
        let names =
            |column: &TextColumn| column.counts().filter(is_name).map(|own| own.1).sum::<usize>();
        let may_be = table.len() > 1 && !self.is_seated() && table.format != FileFormat::Json;
        let has_own_heading = |own: &TextColumn| own.texts().any(|cell| cell == own.name);
        if may_be && !self.is_complete() && table.columns.iter().any(has_own_heading) {
            let fix = "add a first line such as agent,seed,score or first,second,result";
            return Err(question!("the file has no headings; {fix}").on_line(table.heading_line));
        } else if may_be && table.columns.iter().take(2).any(|own| 3 * names(own) > 2 * table.len())
        {
            return Err(Question::new(
                "this is a cross table, which doesn't say how many games a cell stands for; write a \
                 row for each pair, under the headings first,second,wins,draws,losses",
            ));
        }
        Ok(())
    }
}
