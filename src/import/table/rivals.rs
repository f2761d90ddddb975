//! Testing each proposed role against its column, and against other columns that claim it.

use super::columns::Columns;
use super::row::Row;
use super::sample::Sample;
use super::seats::{self, Seats};
use crate::base::limits::SEATS;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::{Role, SeatRole, is_among, key};
use crate::import::words::{self, is_summary};

/// Gives each role to the column whose cells bear it out, or asks.
pub fn settle(columns: &mut Columns, sample: Sample) -> Asked<()> {
    use Role::{Agent, Deal, Games, Run, Score, Status, Step, Task};
    for (_, column) in columns.roles() {
        let twins = columns.open(|key| key == columns.keys[column]);
        let differs = |&twin: &usize| {
            sample.differs(column, twin) || sample.numbers(column) != sample.numbers(twin)
        };
        if twins.iter().any(differs) {
            let heading = columns.shown(&[column]);
            return Err(Question::new(format!("two columns are headed {heading}; rename one")));
        }
    }
    for role in [Agent, Score, Deal, Task, Run, Step, Status, Games] {
        if columns[role].is_some() && !columns.is_given(role) {
            columns[role] = choose(columns, role, sample)?;
        }
    }
    if !columns.is_complete() {
        widen(columns, sample)?;
    }
    check_players(columns, sample)?;
    let are_told = columns.is_given("rank1");
    if let Some(seats) = &mut columns.seats {
        // Players' ranks in the world are no places in a game.
        let most = seats.names.len() as f64;
        if seats.ranks.iter().flat_map(|&rank| sample.numbers(rank)).any(|rank| rank > most)
            && !are_told
        {
            seats.ranks.clear();
        }
        if seats.statuses.iter().any(|&status| is_metric(sample, status, f64::MAX)) {
            seats.statuses.clear();
        }
    }
    Ok(())
}

/// Whether a column holds a measurement, and no count up to `most`.
fn is_metric(sample: Sample, column: usize, most: f64) -> bool {
    sample.numbers(column).iter().any(|&value| value.fract() != 0.0 || value > most)
}

/// Whether a column numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
fn is_counter(sample: Sample, column: usize) -> bool {
    let stem = |cell: &str| key(cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
    sample.cells(column).map(stem).all(|stem| stem.is_empty() || is_among(&stem, "g game match"))
}

fn choose(columns: &Columns, role: Role, sample: Sample) -> Asked<Option<usize>> {
    let mut all = columns.candidates(role);
    all.retain(|&at| match role {
        Role::Task if columns.is(at, "game") && is_counter(sample, at) => false,
        // With opponents, a map that is new for each game or pair is luck, as a deal is.
        Role::Task => columns.seats.is_none() || sample.distinct(&[at]) <= 10.max(sample.len() / 3),
        Role::Score | Role::Step => sample.is_numeric(at) || Some(at) == columns[Role::Score],
        Role::Status => !is_metric(sample, at, 1.0),
        _ => true,
    });
    all.sort_by_key(|&at| (role == Role::Score && !sample.is_numeric(at), !sample.varies(at)));
    let Some((&chosen, others)) = all.split_first() else { return Ok(None) };
    let disagrees = |&&other: &&usize| match role {
        Role::Status => false,
        Role::Score | Role::Games => sample.numbers(other) != sample.numbers(chosen),
        _ if columns.is(chosen, "agent") => !sample.contrast(&[chosen], other).is_empty(),
        _ => sample.varies(other) && sample.differs(chosen, other),
    };
    let Some(&other) = others.iter().find(disagrees) else { return Ok(Some(chosen)) };
    let both = Flag::column(role, &format!("{}+{}", columns.names[chosen], columns.names[other]));
    let doubt = format!("{} could each be the {role}, and they disagree", columns.shown(&all));
    let question = Question::new(doubt).or(all.iter().map(|&at| columns.flag(role, at)));
    Err(question.or((!matches!(role, Role::Score | Role::Step | Role::Games)).then_some(both)))
}

/// Reads a table with no column of agents or scores as one with a column for each agent.
fn widen(columns: &mut Columns, sample: Sample) -> Asked<()> {
    const ODD: &str = "n best diff delta episode trial index rank";
    let counter = columns.keyed("game").filter(|&game| is_counter(sample, game));
    let roles = [Role::Deal, Role::Task, Role::Run, Role::Step, Role::Match];
    let labels = [columns.of(&roles), Vec::from_iter(counter)].concat();
    let is_long =
        columns[Role::Agent].or(columns[Role::Score]).is_some() || columns.is_given("agent");
    let mut others =
        columns.open(|key| !is_summary(key) && !key.starts_with("unnamed") && key != "id");
    others.retain(|column| !labels.contains(column));
    let is_odd = |&at: &usize| {
        columns.is_measure(at) || columns.is(at, ODD) || columns.mentions(at, "size width height")
    };
    let is_odd = |&at: &usize| is_odd(&at) || Role::headed(&columns.names[at]).is_some();
    let (agents, texts): (Vec<_>, Vec<_>) = others.iter().partition(|&&at| sample.is_numeric(at));
    let has_names = texts.iter().any(|&at| sample.varies(at) && !is_odd(&at));
    let odd = Vec::from_iter(agents.iter().copied().filter(is_odd));
    let told = roles.iter().filter_map(|&role| columns.given(role));
    let is_told = { told }.any(|at| !columns.names[at].starts_with('{'));
    let is_likely = is_told && agents.len() > 1 || !has_names && agents.len() > odd.len() + 1;
    if is_long || labels.is_empty() || columns.given("first").is_some() || !is_likely {
        return Ok(());
    }
    if !odd.is_empty() && !is_told {
        let doubt =
            format!("each column of numbers is an agent, except perhaps {}", columns.shown(&odd));
        let role = roles.into_iter().find(|&role| columns[role].is_some()).unwrap_or(Role::Deal);
        let question = Question::new(doubt).or_all(odd.iter().map(|&at| columns.ignore(at)));
        return Err(question.or([columns.flag(role, labels[0]).means("all are agents")]));
    }
    columns.unseat();
    columns[Role::Deal] = columns[Role::Deal].or(counter);
    (columns[Role::Moves], columns[Role::Status], columns.agents) = (None, None, agents);
    Ok(())
}

/// Asks if the players' columns hold scores, or if other columns name other players.
fn check_players(columns: &Columns, sample: Sample) -> Asked<()> {
    let names = columns.players();
    if names.len() > SEATS {
        return Err(Question::new(
            "there are more seats than the limit of 16; remove some columns",
        ));
    }
    if names.len() < 2 || columns.is_given("first") || columns.is_own() || !columns.is_complete() {
        return Ok(());
    }
    let is_rival = |other: &Seats| {
        let is_known = |row: &Row, name| names.iter().any(|&own| row.cell(own) == row.cell(name));
        let are_same = |row| other.names.iter().all(|&name| is_known(row, name));
        let differs = |(&name, &own)| sample.varies(name) && sample.differs(name, own);
        let has_names = !other.has_side("winner") && !sample.is_numeric(other.names[0]);
        has_names && !sample.rows().all(are_same) && other.names.iter().zip(names).any(differs)
    };
    let count = sample.distinct(&names[..1]);
    let are_many =
        count > 8.max(sample.len() / 2) || count > 4 && is_metric(sample, names[0], f64::MAX);
    let scores = Flag::column("first", "").means("they are scores");
    let other = match Seats::candidates(columns).into_iter().find(is_rival) {
        Some(other) => seats::flags(columns, SeatRole::Seat, &other.names),
        None if are_many && sample.is_numeric(names[0]) => vec![scores, Flag::row_is_game()],
        None => return Ok(()),
    };
    let question = Question::new(format!("{} may not be the players' names", columns.shown(names)));
    Err(question.or_all(seats::flags(columns, SeatRole::Seat, names)).or_all(other))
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
            let doubt = format!("a second table starts at line {}; remove it", row.line);
            return Err(Question::new(doubt).on([row.line]));
        }
    }
    let is_name = |cell: &str| is_heading(cell) && words::number(cell).is_none();
    let has_names =
        |&at: &usize| 3 * sample.cells(at).filter(|cell| is_name(cell)).count() > 2 * sample.len();
    if sample.len() > 1 && columns.seats.is_none() && [0, 1].iter().any(has_names) {
        return Err(Question::new(
            "this is a cross table, which doesn't say how many games a cell stands for; write a \
             row for each pair, under the headings first,second,wins,draws,losses",
        ));
    }
    Ok(())
}
