//! Testing each proposed role against its column, and against other columns that claim it.

use super::columns::{Columns, Layout};
use super::numbers;
use super::sample::Sample;
use super::seats::Seats;
use crate::base::format::list;
use crate::base::limits::SEATS;
use crate::import::question::{Asked, Flag, Question};
use crate::import::role::{Role, SeatRole, is_among, key};
use crate::import::words::{self, is_summary};

/// Gives each role to the column whose cells bear it out, or asks.
pub fn settle(columns: &mut Columns, sample: Sample) -> Asked<()> {
    refuse_cross_table(columns, sample)?;
    let headings = &columns.headings;
    for (_, column) in columns.roles() {
        if headings.open(|key| key == headings.keys[column]).count() > 1 {
            let doubt = format!("two columns are headed {}; rename one", headings.shown(column));
            return Err(Question::new(doubt));
        }
    }
    for role in [
        Role::Agent,
        Role::Score,
        Role::Deal,
        Role::Task,
        Role::Run,
        Role::Step,
        Role::Status,
        Role::Games,
    ] {
        if columns[role].is_some() && !columns.headings.is_given(role) {
            columns[role] = choose(columns, role, sample)?;
        }
    }
    if !columns.is_complete() {
        widen(columns, sample)?;
    }
    if let Some(seats) = columns.seats() {
        check_names(columns, seats, sample)?;
    }
    if let Layout::Seats(seats) = &mut columns.layout {
        // Players' ranks in the world are no places in a game.
        let is_place = |cell: &str| {
            words::number(cell).is_some_and(|rank| (0.0..=seats.names.len() as f64).contains(&rank))
        };
        let has_winner = |row: &&super::row::Row| {
            seats
                .ranks
                .iter()
                .any(|&rank| words::number(row.cell(rank)).is_none_or(|rank| rank <= 1.0))
        };
        let are_places = seats.ranks.iter().all(|&rank| sample.cells(rank).all(is_place))
            && sample.0.iter().all(has_winner);
        if !are_places && !columns.headings.is_given("rank1") {
            seats.ranks.clear();
        }
        if seats.statuses.iter().any(|&status| is_metric(sample, status, f64::MAX)) {
            seats.statuses.clear();
        }
    }
    Ok(())
}

/// Whether a column that is headed like a fault holds a measurement, as `error` may.
fn is_metric(sample: Sample, column: usize, most: f64) -> bool {
    sample.cells(column).filter_map(words::number).any(|value| value.fract() != 0.0 || value > most)
}

/// Whether a column numbers the games: `1`, `2`, `3`, or `game 1`, `game 2`.
fn is_counter(sample: Sample, column: usize) -> bool {
    let stem = |cell: &str| key(cell.trim_end_matches(|c: char| c.is_numeric() || c == '.'));
    sample.cells(column).map(stem).all(|stem| stem.is_empty() || is_among(&stem, "g game match"))
}

fn choose(columns: &Columns, role: Role, sample: Sample) -> Asked<Option<usize>> {
    let headings = &columns.headings;
    let mut candidates = headings.candidates(role);
    let first = candidates[0];
    candidates.retain(|&column| match role {
        Role::Task if headings.keys[column] == "game" && is_counter(sample, column) => false,
        // With opponents, a map that is new for each game or pair is luck, as a deal is.
        Role::Task => {
            columns.seats().is_none() || sample.distinct(&[column]) <= (sample.len() / 3).max(10)
        }
        Role::Score => column == first || sample.is_numeric(column),
        Role::Step => sample.is_numeric(column),
        Role::Status => !is_metric(sample, column, 1.0),
        _ => true,
    });
    candidates.sort_by_key(|&column| {
        (role == Role::Score && !sample.is_numeric(column), !sample.varies(column))
    });
    let Some((&chosen, others)) = candidates.split_first() else { return Ok(None) };
    let disagrees = |&other: &usize| match role {
        Role::Status => false,
        Role::Score | Role::Games => {
            !sample.cells(other).map(words::number).eq(sample.cells(chosen).map(words::number))
        }
        Role::Agent if headings.keys[chosen] == "agent" => {
            sample.distinct(&[chosen, other]) > sample.distinct(&[chosen])
        }
        _ => sample.varies(other) && sample.differs(chosen, other),
    };
    let Some(other) = others.iter().copied().find(disagrees) else { return Ok(Some(chosen)) };
    let all = list(candidates.iter().map(|&column| headings.shown(column)));
    let mut question = Question::new(format!("{all} could each be the {role}, and they disagree"))
        .on(sample.lines());
    for &column in &candidates {
        question = question
            .or(format!("{} is the {role}", headings.shown(column)), [headings.flag(role, column)]);
    }
    if matches!(role, Role::Agent | Role::Task | Role::Deal | Role::Run) {
        let both = format!("{}+{}", headings.names[chosen], headings.names[other]);
        question = question.or(format!("the {role} is both together"), [Flag::column(role, &both)]);
    }
    Err(question)
}

/// Reads a table with no column of agents or scores as one with a column for each agent.
fn widen(columns: &mut Columns, sample: Sample) -> Asked<()> {
    let headings = &columns.headings;
    let counter = headings
        .keyed("game")
        .filter(|&game| columns[Role::Deal].is_none() && is_counter(sample, game));
    let labels = [Role::Deal, Role::Task, Role::Run, Role::Step, Role::Match];
    let is_long =
        columns[Role::Agent].or(columns[Role::Score]).is_some() || headings.is_given(Role::Agent);
    if is_long
        || headings.given("first").is_some()
        || counter.is_none() && labels.iter().all(|&role| columns[role].is_none())
    {
        return Ok(());
    }
    let is_label = |column| {
        counter == Some(column)
            || labels.iter().chain(&[Role::Id]).any(|&role| columns[role] == Some(column))
    };
    let is_remark = |key: &str| {
        is_summary(key) || key.starts_with("unnamed") || is_among(key, "date time timestamp")
    };
    let agents = headings
        .open(|key| !is_remark(key))
        .filter(|&column| !is_label(column) && sample.is_numeric(column));
    let agents = Vec::from_iter(agents);
    let is_odd = |&column: &usize| {
        headings.is_measure(column)
            || Role::headed(&headings.names[column]).is_some()
            || is_among(
                &headings.keys[column],
                "n size width height best diff delta episode trial index rank",
            )
    };
    let odd = Vec::from_iter(agents.iter().copied().filter(is_odd));
    let has_names = headings.open(|_| true).any(|column| {
        !is_label(column)
            && sample.varies(column)
            && !sample.is_numeric(column)
            && !headings.is_measure(column)
            && Role::headed(&headings.names[column]).is_none()
    });
    let is_told = labels.iter().any(|&role| {
        headings.given(role).is_some_and(|column| column < headings.width)
            || role == Role::Match && columns[role].is_some()
    });
    if agents.len() < 2 || !is_told && (has_names || agents.len() < odd.len() + 2) {
        return Ok(());
    }
    if !odd.is_empty() && agents.len() >= odd.len() + 2 && !is_told {
        let odd_ones = list(odd.iter().map(|&column| headings.shown(column)));
        let label = labels.into_iter().find_map(|role| Some(headings.flag(role, columns[role]?)));
        return Err(Question::new(format!(
            "each column of numbers seems to be an agent, but {odd_ones} may be none"
        ))
        .on(sample.lines())
        .or("only the others are agents", odd.iter().map(|&column| headings.ignore(column)))
        .or("all are agents", label.or(counter.map(|game| headings.flag(Role::Deal, game)))));
    }
    columns[Role::Deal] = columns[Role::Deal].or(counter);
    columns[Role::Moves] = None;
    columns.widen(agents);
    Ok(())
}

fn refuse_cross_table(columns: &Columns, sample: Sample) -> Asked<()> {
    let headings = &columns.headings;
    let is_heading = |name: &str| {
        headings.names.iter().any(|heading| heading == name) && !numbers::is_number(name)
    };
    let has_names = |&column: &usize| {
        sample.0.iter().all(|row| is_heading(row.cell(column)))
            && sample.distinct(&[column]) == sample.len()
    };
    if sample.len() > 1
        && columns.seats().is_none()
        && [0, 1].iter().any(has_names)
        && columns[Role::Score].is_none_or(|_| sample.len() > 2)
    {
        let doubt = "this is a cross table, with the same names across and down, which doesn't say \
                     how many games a cell stands for; write a row for each pair, under the \
                     headings first,second,wins,draws,losses";
        return Err(Question::new(doubt).on(sample.lines()));
    }
    Ok(())
}

/// Asks if the players' columns hold scores, or if other columns name other players.
fn check_names(columns: &Columns, seats: &Seats, sample: Sample) -> Asked<()> {
    let headings = &columns.headings;
    if seats.names.len() > SEATS {
        return Err(Question::new(format!(
            "there are more seats than the limit of {SEATS}; remove some columns"
        )));
    }
    if headings.is_given("first") || columns.is_own() {
        return Ok(());
    }
    let named = |seats: &Seats| list(seats.names.iter().map(|&name| headings.shown(name)));
    let flags = |seats: &Seats| {
        Vec::from_iter(
            seats
                .names
                .iter()
                .enumerate()
                .map(|(seat, &name)| headings.flag(SeatRole::Seat.name(seat), name)),
        )
    };
    let first = seats.names[0];
    let are_scores = sample.is_numeric(first)
        && (is_metric(sample, first, f64::MAX) && sample.distinct(&[first]) > 4
            || sample.distinct(&[first]) > (sample.len() / 2).max(8));
    let mut others = Seats::candidates(headings).into_iter().filter(|other| {
        let same_players = |row: &&super::row::Row| {
            other
                .names
                .iter()
                .all(|&name| seats.names.iter().any(|&own| row.cell(own) == row.cell(name)))
        };
        !other.has_side("winner")
            && !sample.is_numeric(other.names[0])
            && !sample.0.iter().all(same_players)
            && other.names.iter().any(|&name| sample.varies(name))
            && other.names.iter().zip(&seats.names).any(|(&name, &own)| sample.differs(name, own))
    });
    let question = match others.next() {
        Some(other) => Question::new(format!(
            "{} could be the players, and so could {}",
            named(seats),
            named(&other)
        ))
        .or(format!("{} are the players", named(&other)), flags(&other)),
        None if are_scores && columns.is_complete() => {
            Question::new(format!("{} hold numbers that may be scores, not names", named(seats)))
                .or(
                    "they are agents' scores in one game",
                    [Flag::column("first", ""), Flag::column(Role::Match, "row")],
                )
        }
        None => return Ok(()),
    };
    Err(question.or(format!("{} are the players", named(seats)), flags(seats)).on(sample.lines()))
}
