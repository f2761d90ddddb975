//! Testing each proposed role against its column, and against other columns that claim it.

use super::{Columns, Row, Sample, Seats};
use crate::base::limits::SEATS;
use crate::import::Role::{self, *};
use crate::import::words::{self, is_among, is_summary, key};
use crate::import::{Answer, Asked, Question, question};

/// Gives each role to the column whose cells bear it out, or asks.
pub fn settle(columns: &mut Columns, sample: Sample) -> Asked<()> {
    for column in columns.roles.concat() {
        let differs = |&twin: &usize| {
            twin != column
                && (sample.differs(column, twin) || sample.numbers(column) != sample.numbers(twin))
        };
        if columns.open(|key| key == columns.keys[column]).iter().any(differs) {
            return Err(question!(
                "two columns are headed {}; rename one",
                columns.shown(&[column])
            ));
        }
    }
    for role in [Agent, Score, Deal, Task, Run, Step, Status, Games] {
        if columns.one(role).is_some()
            && !columns.is_given(role)
            && !columns.candidates(role).is_empty()
        {
            columns.set(role, choose(columns, role, sample)?);
        }
    }
    if !columns.is_complete() {
        widen(columns, sample)?;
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

/// Whether a column numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
fn is_counter(sample: Sample, column: usize) -> bool {
    let stem = |cell: &str| key(cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
    sample.cells(column).map(stem).all(|stem| stem.is_empty() || is_among(&stem, "g game match"))
}

fn choose(columns: &Columns, role: Role, sample: Sample) -> Asked<Option<usize>> {
    let mut all = columns.candidates(role);
    all.retain(|&at| match role {
        Task if columns.is(at, "game") && is_counter(sample, at) => false,
        // With opponents, a map that is new for each game or pair is luck, as a deal is.
        Task => !columns.is_seated() || sample.distinct(&[at]) <= 10.max(sample.len() / 3),
        Score | Step => sample.is_numeric(at) || columns[Score] == [at],
        Status => !sample.is_metric(at, 1.0),
        _ => true,
    });
    all.sort_by_key(|&at| (role == Score && !sample.is_numeric(at), !sample.varies(at)));
    let Some((&chosen, others)) = all.split_first() else { return Ok(None) };
    let disagrees = |&&other: &&usize| match role {
        Status => false,
        Score | Games => sample.numbers(other) != sample.numbers(chosen),
        _ if columns.is(chosen, "agent") => !sample.contrast(&[chosen], other).is_empty(),
        _ => sample.varies(other) && sample.differs(chosen, other),
    };
    let Some(&other) = others.iter().find(disagrees) else { return Ok(Some(chosen)) };
    let both = Answer::column(role, &format!("{}+{}", columns.names[chosen], columns.names[other]));
    let question = question!("{} could each be the {role}, and they disagree", columns.shown(&all));
    let question = question
        .on(sample.contrast(&[chosen], other))
        .or(all.iter().map(|&at| columns.flag(role, at)));
    Err(question.or((!matches!(role, Score | Step | Games)).then_some(both)))
}

/// Reads a table with no column of agents or scores as one with a column for each agent.
fn widen(columns: &mut Columns, sample: Sample) -> Asked<()> {
    const ODD: &str =
        "n best diff delta episode trial index rank level combo depth accuracy damage";
    let counter = columns.keyed("game").filter(|&game| is_counter(sample, game));
    let roles = [Deal, Task, Run, Step, Match];
    let labels = [columns.of(&roles), Vec::from_iter(counter)].concat();
    let is_long = columns.one(Agent).or(columns.one(Score)).is_some() || columns.is_given(Agent);
    let mut others =
        columns.open(|key| !is_summary(key) && !key.starts_with("unnamed") && key != "id");
    others.retain(|column| !labels.contains(column));
    let is_odd = |&at: &usize| {
        let is_size = columns.mentions(at, "size width height tile count")
            || words::is_plural(columns.names[at].trim_start_matches("scores."));
        is_size
            || columns.is_measure(at)
            || columns.is(at, ODD)
            || Role::headed(&columns.names[at]).is_some()
    };
    let (agents, texts): (Vec<_>, Vec<_>) = others.iter().partition(|&&at| sample.is_numeric(at));
    let has_names = texts.iter().any(|&at| sample.varies(at) && !is_odd(&at));
    let odd = Vec::from_iter(agents.iter().copied().filter(is_odd));
    let is_told = roles
        .iter()
        .filter_map(|&role| columns.given(role, None))
        .any(|at| !columns.names[at].starts_with('{'));
    let is_likely = is_told && agents.len() > 1 || !has_names && agents.len() > odd.len() + 1;
    if is_long || labels.is_empty() || columns.given(Agent, Some(0)).is_some() || !is_likely {
        return Ok(());
    } else if !odd.is_empty() && !is_told {
        let role = roles.into_iter().find(|&role| columns.has(role)).unwrap_or(Deal);
        let ignored = Answer::all(odd.iter().map(|&at| columns.ignore(at)));
        let question =
            question!("each column of numbers is an agent, except perhaps {}", columns.shown(&odd));
        return Err(question.or([ignored, columns.flag(role, labels[0]).means("all are agents")]));
    }
    columns.unseat();
    columns.clear(&[Agent, Moves, Status]);
    columns.set(Deal, columns.one(Deal).or(counter));
    columns[Score] = agents;
    Ok(())
}

/// Asks if the players' columns hold scores, or if other columns name other players.
fn check_players(columns: &Columns, sample: Sample) -> Asked<()> {
    let names = &columns[Agent];
    if names.len() > SEATS {
        return Err(question!("there are more seats than the limit of 16; remove some columns"));
    } else if names.len() < 2
        || columns.are_given(Agent)
        || columns.is_own()
        || columns.is_pgn
        || !columns.is_complete()
    {
        return Ok(());
    }
    let is_rival = |other: &Seats| {
        let is_known = |row: &Row, name| names.iter().any(|&own| row.cell(own) == row.cell(name));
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
    let other = match Seats::candidates(columns).into_iter().find(is_rival) {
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
pub fn refuse_other_tables(columns: &Columns, sample: Sample) -> Asked<()> {
    let has_numbers = |row: &Row| row.cells().any(|cell| words::number(cell).is_some());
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
            return Err(
                question!("a second table starts at line {}; remove it", row.line).on([*row])
            );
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
