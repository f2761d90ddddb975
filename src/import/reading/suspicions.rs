//! Tests of single columns. Each finds one that could change the results, if it had another role.

use super::counts::{adds_to_totals, counts_up, may_count, sums_up};
use super::pooling::{KINDS, VERSIONS, is_no_log, is_reached, splits, sways};
use super::*;

const VOID: &str = "void voided discarded excluded aborted cancelled unfinished incomplete";
const WINNERS: &str = "win won los victor";
const POOLED: &str = "tells apart games that would be pooled";
const MAY_COUNT: &str = "may or may not say how many games a row stands for";

/// The role that a column was given for its heading, if any; a test of its cells; the doubt; and the
/// roles that it may have instead.
type Suspicion = (Option<Role>, fn(&Reading, &TextColumn) -> bool, &'static str, &'static [Role]);

const SUSPICIONS: &[Suspicion] = &[
    (Some(Step), is_no_log, "could be the training step, or a game's number or length", &[Step]),
    (Some(Task), is_reached, "could be the task, or how far a game got", &[Task]),
    (Some(Games), counts_up, MAY_COUNT, &[Games]),
    (None, sums_up, "says that a row sums up many games; write a row for each game", &[]),
    (None, may_count, MAY_COUNT, &[Games]),
    (None, adds_to_totals, "may count games that are neither wins nor losses", &[Draws, Games]),
    (None, names_opponents, "seems to name the opponent", &[Match, Task]),
    (None, has_caps, "seems to say that games were cut short, which lowers their cost", &[Status]),
    (None, names_seats, "names a player, a side or a colour", &[Starter, Perspective, Status]),
    (None, has_draws, "seems to say that games were drawn", &[Result]),
    (None, splits, POOLED, &[Run, Agent, Task, Step]),
    (None, sways, POOLED, &[Agent, Starter, Task, Step]),
];

impl<'a> Reading<'a> {
    pub(super) fn doubt_of_columns(&self) -> Option<Question> {
        let unused = self.unused();
        let of_kind = |&(role, test, doubt, roles): &Suspicion| {
            let mut columns = role.map_or(&unused, |role| &self[role]).iter();
            let column = columns.find(|own| self.open.contains(own) && test(self, own))?;
            Some(self.ask(column, doubt, roles))
        };
        let failure = unused.iter().find_map(|column| self.failure(column));
        failure.or_else(|| SUSPICIONS.iter().find_map(of_kind)).or_else(|| self.trend())
    }

    /// Asks whether a column has one of these roles, the likeliest first, or changes nothing.
    pub(super) fn ask(&self, column: &TextColumn, doubt: &str, roles: &[Role]) -> Question {
        let mut roles = Vec::from(roles);
        roles.retain(|&role| !self.is_seated() || role != Run);
        let hints = [(Agent, VERSIONS), (Task, KINDS), (Step, "step iter gen")];
        roles.sort_by_key(|&role| !hints.iter().any(|own| own.0 == role && column.mentions(own.1)));
        let contrast = |roles| self.groups(roles).contrast(column);
        let rows = contrast(&[Agent, Task, Run, Step, Deal]).or_else(|| contrast(&[]));
        let mut answers = Vec::from_iter(roles.iter().filter_map(|&role| self.offer(role, column)));
        answers.insert(answers.len().min(2), column.ignore());
        // Of a few agents or tasks, perhaps only one is wanted.
        if roles.contains(&Agent) && column.texts().len() <= 3 {
            answers.extend(column.texts().map(|kind| column.only(kind)));
        }
        question!("{column} {doubt}").on(rows.into_iter().flatten()).or(answers)
    }

    /// The answer that gives a column a role, and its like to the other seats.
    fn offer(&self, role: Role, column: &TextColumn) -> Option<Answer> {
        let set = self.sets(|_, _| true).into_iter().find(|set| set.contains(&column));
        match (role, set.filter(|_| self.is_seated())) {
            (Status, Some(set)) => Some(Answer::columns(Status, &set)),
            (Agent, set) if !self.is_long() => {
                let mut parts = Vec::from_iter(self[Agent].iter().map(|&name| vec![name]));
                for own in set.unwrap_or(vec![column]) {
                    parts.get_mut(self.seats.owner(own).unwrap_or(0))?.push(own);
                }
                let flag = |(own, seat): (&Columns, _)| {
                    Answer::column(Agent.name(Some(seat)), &joined(own, "+"))
                };
                Some(Answer::all(parts.iter().zip(0..).map(flag)))
            }
            // The row's agent and this one had a match.
            (Match, _) => Some(Answer::columns(Agent, &[self.one(Agent)?, column])),
            (Starter, _) if column.texts().len() > 2 && self.side(column, 0).is_none() => None,
            (Agent | Task | Run, _) if self[role] != [column] => {
                Some(self.join(role, &column.name))
            }
            (Step | Starter, _) if self.one(role).is_some_and(|own| own != column) => None,
            _ => Some(column.flag(role)),
        }
    }

    /// Asks if a column says that a game failed, which was read as if it had not.
    fn failure(&self, column: &TextColumn) -> Option<Question> {
        // What is the same in every row is a setting, unless its heading leaves no room for that.
        let (is_void, is_validity) = (column.is(VOID), words::is_validity(&column.key));
        let is_telling = is_void || is_validity || column.is("timedout crashed failed");
        ((is_telling || column.varies()) && !self.is_given(Status)).then_some(())?;
        let is_flag =
            column.numbers().all(|n| n == 0.0 || n == 1.0) || column.is("exitcode returncode");
        let has_failed = column.parsed(|cell| {
            let may_tell = match () {
                () if is_void => return words::is_yes(cell),
                () if !is_flag && words::number(cell).is_some() => false,
                () if is_validity => true,
                () if self.is_long() => column.texts().len() <= 20 || words::is_word(cell),
                () => words::is_yes(cell) || words::fault(cell).is_some(),
            };
            may_tell && matches!(self.fault(column, cell), Ok(Some(_)))
        });
        // A stated result has taken account of a fault, but a game with none would be left out.
        let is_stated = self.has_any(&[Result, Winner]) && !is_void && !is_validity;
        let is_missed = |game: &RowGame| match &game.result {
            Some(result) => !result.is_forfeit() && !is_stated,
            None => game.remark.is_none() && is_stated,
        };
        let mut failed = self.table.rows().filter(|&row| has_failed(row));
        let row = failed.find(|&row| self.games(row).iter().any(is_missed))?;
        let question = question!("{column} seems to say that games failed").on([row]);
        let status = self.offer(Status, column).filter(|_| !is_void);
        Some(question.or(status).or([column.leave_out(row), column.ignore()]))
    }
}

/// Whether it holds the names of other agents than the row's own.
fn names_opponents(reading: &Reading, column: &TextColumn) -> bool {
    let Some(agent) = reading.one(Agent).filter(|_| !reading.has(Match)) else { return false };
    let names = FxHashSet::from_iter(agent.texts());
    (!column.is_numeric() && column.values().any(|cell| names.contains(cell)))
        && column.varies()
        && reading.table.rows().all(|row| column.cell(row) != agent.cell(row))
}

fn has_caps(reading: &Reading, column: &TextColumn) -> bool {
    reading.is_long() && column.texts().any(|cell| reading.is_capped(column, cell))
}

/// Whether it picks one seat in some rows and not in others, and is not the starter over again.
fn names_seats(reading: &Reading, column: &TextColumn) -> bool {
    let is_fault = words::fault(&column.key).is_some();
    let is_one_sided = |result: &TextColumn| !result.texts().any(|own| words::goals(own).is_some());
    let is_viewer = column.is("perspective pov") || reading.one(Result).is_some_and(is_one_sided);
    let may_pick = is_fault || is_viewer || column.varies();
    let is_settled = reading.is_given(Starter) && reading.may_be_starter(column);
    let is_other = is_settled || column.is_numeric() || column.mentions(WINNERS);
    if !reading.is_seated() || !may_pick || is_other {
        return false;
    }
    let side =
        |row| reading.seat_named(row, column.cell(row)).or_else(|| reading.side(column, row));
    let is_plain = column.parsed(|cell| words::is_missing(cell) || words::colour(cell).is_some());
    let is_starter = || column.is("black") || reading.groups(&[Starter]).contrast(column).is_none();
    reading.table.rows().all(|row| is_plain(row) || side(row).is_some())
        && column.values().next().is_some()
        && (is_fault || reading.table.rows().any(|row| side(row) != Some(0)))
        && !(reading.has(Starter) && is_starter())
}

fn has_draws(reading: &Reading, column: &TextColumn) -> bool {
    reading.seats.has_side("winner") && column.texts().any(words::is_draw)
}
