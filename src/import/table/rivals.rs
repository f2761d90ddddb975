//! Testing each proposed role against its column, and against other columns that claim it.

use super::{Columns, SampleRows, SeatColumns, TableRow, wide};
use crate::base::limits::SEATS;
use crate::import::Role::{self, *};
use crate::import::words;
use crate::import::{Answer, Asked, Question, question};

/// Gives each role to the column whose cells bear it out, or asks.
pub fn settle(columns: &mut Columns, sample: SampleRows) -> Asked<()> {
    for column in columns.roles.concat() {
        let differs = |&twin: &usize| {
            let has_numbers = sample.is_numeric(twin) || sample.is_numeric(column);
            sample.unequal(column, twin).next().is_some()
                && (has_numbers || sample.differs(column, twin))
        };
        if columns.open(|key| key == columns.keys[column]).iter().any(differs) {
            let heading = columns.shown(&[column]);
            return Err(question!("two columns are headed {heading}; rename one"));
        }
    }
    for role in [Agent, Score, Deal, Task, Run, Step, Status, Games] {
        let is_headed = !columns.is_given(role) && !columns.candidates(role).is_empty();
        if is_headed && columns.one(role).is_some() {
            choose(columns, role, sample)?;
        }
    }
    check_results(columns, sample)?;
    if !columns.is_complete() {
        wide::widen(columns, sample)?;
    }
    check_players(columns, sample)?;
    // Players' ranks in the world are no places in a game, and a fraction is no status.
    for (role, most) in [(Rank, columns[Agent].len() as f64), (Status, f64::MAX)] {
        let is_other = |&at: &usize| {
            sample.numbers(at).iter().any(|&n| n > most || role == Status && n.fract() != 0.0)
        };
        if columns[role].len() > 1 && !columns.are_given(role) && columns[role].iter().any(is_other)
        {
            columns[role].clear();
        }
    }
    // A spreadsheet saves merged cells with the task only at the top of its rows.
    let task = columns.one(Task).filter(|&task| sample.varies(task));
    match task.and_then(|task| sample.rows().find(|row| row.cell(task).is_empty())) {
        Some(row) => Err(question!("this row has no task; name the task in each").on([row])),
        None => Ok(()),
    }
}

fn choose(columns: &mut Columns, role: Role, sample: SampleRows) -> Asked<()> {
    let mut all = columns.candidates(role);
    all.retain(|&at| match role {
        Task if columns.is(at, "game") && sample.is_counter(at) => false,
        // With opponents, a map that is new for each game or pair is luck, as a deal is.
        Task => !columns.is_seated() || sample.distinct(&[at]) <= 10.max(sample.len() / 3),
        Score | Step => sample.is_numeric(at) || columns[Score] == [at],
        Status => !sample.is_metric(at, 1.0),
        _ => true,
    });
    all.sort_by_key(|&at| (role == Score && !sample.is_numeric(at), !sample.varies(at)));
    columns.set(role, all.first().copied());
    let Some((&chosen, others)) = all.split_first() else { return Ok(()) };
    columns.has_rivals |= role != Status && others.iter().any(|&other| sample.varies(other));
    let disagrees = |&&other: &&usize| match role {
        Status => false,
        Score | Games => sample.unequal(chosen, other).next().is_some(),
        _ if columns.is(chosen, "agent") => !sample.contrast(&[chosen], other).is_empty(),
        _ => sample.varies(other) && sample.differs(chosen, other),
    };
    let Some(&other) = others.iter().find(disagrees) else { return Ok(()) };
    let both = Answer::column(role, &columns.headings(&[chosen, other], "+"));
    let question = question!("{} could each be the {role}, and they disagree", columns.shown(&all));
    let is_number = matches!(role, Score | Step | Games);
    let unlike = sample.unequal(chosen, other).filter(|_| is_number);
    let question = question.on(unlike).on(sample.contrast(&[chosen], other));
    let question = question.on(sample.contrast(&[other], chosen));
    Err(question.or(all.iter().map(|&at| columns.flag(role, at))).or((!is_number).then_some(both)))
}

/// Asks if another column, such as the end of a PGN game's moves, gives a game another result.
fn check_results(columns: &mut Columns, sample: SampleRows) -> Asked<()> {
    let Some(result) = columns.one(Result) else { return Ok(()) };
    let said = |cell: &str| words::points(cell).or((cell == "*").then_some(f64::MAX));
    for other in columns.candidates(Result).into_iter().filter(|&other| other != result) {
        let both = |row: &TableRow| said(row.cell(result)).zip(said(row.cell(other)));
        columns.has_rivals |= sample.rows().any(|row| both(row).is_some());
        if let Some(row) = sample.rows().find(|row| both(row).is_some_and(|(a, b)| a != b)) {
            let answers = [result, other].map(|at| columns.flag(Result, at));
            let question = question!("{} disagree", columns.shown(&[result, other]));
            return Err(question.on([row]).or(answers));
        }
    }
    Ok(())
}

/// Asks if the players' columns hold scores, or if other columns name other players.
fn check_players(columns: &Columns, sample: SampleRows) -> Asked<()> {
    let names = &columns[Agent];
    let are_certain = columns.are_given(Agent) || columns.is_own() || columns.is_pgn;
    if names.len() > SEATS {
        return Err(question!("there are more seats than the limit of 16; remove some columns"));
    } else if are_certain || !columns.is_seated() || !columns.is_complete() {
        return Ok(());
    }
    let is_rival = |other: &SeatColumns| {
        let is_known =
            |row: &TableRow, name| names.iter().any(|&own| row.cell(own) == row.cell(name));
        let are_same = |row| other.names.iter().all(|&name| is_known(row, name));
        let differs = |(&name, &own)| sample.varies(name) && sample.differs(name, own);
        let has_names = other.names != *names
            && !other.has_side("winner")
            && !sample.is_numeric(other.names[0]);
        has_names && !sample.rows().all(are_same) && other.names.iter().zip(names).any(differs)
    };
    let are_many = |count| {
        count > 8.max(sample.len() / 2) || count > 4 && sample.is_metric(names[0], f64::MAX)
    };
    let other = match SeatColumns::candidates(columns).into_iter().find(is_rival) {
        Some(other) => columns.flags(Agent, &other.names),
        None if sample.is_numeric(names[0]) && are_many(sample.distinct(&names[..1])) => {
            Answer::column("first", "").means("they are scores").and(Answer::row_is_game())
        }
        None => return Ok(()),
    };
    let question = question!("{} may not be the players' names", columns.shown(names));
    Err(question.or([columns.flags(Agent, names), other]))
}

/// Refuses the shapes that hold no games.
pub fn refuse_other_tables(columns: &Columns, sample: SampleRows) -> Asked<()> {
    let has_numbers = |row: &TableRow| row.cells().any(|cell| words::number(cell).is_some());
    let is_heading = |cell: &str| columns.names.iter().any(|name| name == cell);
    let is_known = |cell: &str| Role::headed(cell).is_some() || is_heading(cell);
    for [above, row, below] in sample.0.array_windows() {
        let follows_gap =
            row.line > above.line + 1 && !above.has_quotes || row.len() != above.len();
        if (follows_gap || row.cell(0) == columns.names[0])
            && row.filled().nth(1).is_some()
            && (row.filled().all(is_known) || row.filled().any(is_known) && has_numbers(below))
            && !has_numbers(row)
        {
            let question = question!("a second table starts at line {}; remove it", row.line);
            return Err(question.on([*row]));
        }
    }
    let is_name = |cell: &str| is_heading(cell) && words::number(cell).is_none();
    let has_names =
        |&at: &usize| 3 * sample.cells(at).filter(|cell| is_name(cell)).count() > 2 * sample.len();
    if sample.len() > 1 && !columns.is_seated() && [0, 1].iter().any(has_names) {
        return Err(Question::new(
            "this is a cross table, which doesn't say how many games a cell stands for; write a \
             row for each pair, under the headings first,second,wins,draws,losses",
        ));
    }
    Ok(())
}
