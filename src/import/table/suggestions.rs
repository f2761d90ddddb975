//! For a table whose headings don't say enough: what is missing, and the columns that could hold it.

use super::columns::Columns;
use super::noise::GAME_IDS;
use super::sample::Sample;
use super::seats::{self, Seats};
use crate::base::format::list;
use crate::import::question::{Flag, Question};
use crate::import::role::{Role, SeatRole, is_among, mentions};

pub const STANDINGS: &str = "these are standings: the opponent is missing, and totals need opponents; \
                             write a row for each game, or for each pair under the headings \
                             first,second,wins,draws,losses";

/// The columns that are tried for one role.
const TRIED: usize = 4;
const OUTCOMES: &str =
    "result outcome win won victor score reward return point mean avg value cost";

/// Each answer supplies one missing part. Those that lead to no reading are dropped later.
pub fn ask(columns: &Columns, sample: Sample) -> Question {
    let headings = &columns.headings;
    let mut unused = columns.unused();
    unused.retain(|&column| sample.cells(column).next().is_some());
    unused.sort_by_key(|&column| {
        (
            !mentions(&headings.keys[column], OUTCOMES),
            !sample.varies(column),
            headings.is_measure(column),
        )
    });
    let (numbers, texts): (Vec<_>, Vec<_>) =
        unused.iter().partition(|&&column| sample.is_numeric(column));
    let has = |key| headings.keyed(key).is_some();
    let missing = match columns.seats() {
        Some(seats) if seats.names.len() > 2 => {
            "one result can't place three seats; give each a rank or a score, or name the winner"
        }
        Some(_) => {
            "the result is missing; name it with --column result=HEADING, or winner=, or score1= and score2="
        }
        None if has("wins") && columns[Role::Agent].is_some() => STANDINGS,
        None if columns[Role::Agent].is_some() || headings.is_given(Role::Agent) => {
            "the score is missing; name it with --column score=HEADING"
        }
        None => {
            "the agents are missing; name them with --column agent=HEADING, or first= and second="
        }
    };
    let named = list((0..headings.width).map(|column| headings.shown(column)));
    let found = columns
        .roles()
        .into_iter()
        .map(|(role, column)| format!("{role} in {}", headings.shown(column)));
    let found = Some(list(found)).filter(|found| !found.is_empty()).unwrap_or("no role".into());
    let mut question = Question::new(format!(
        "can't find results under the headings {named}: found {found}, but {missing}"
    ));
    let one = |question: Question, role: Role, column: usize, meaning: &str| {
        question
            .or(format!("{} is {meaning}", headings.shown(column)), [headings.flag(role, column)])
    };
    let several = |question: Question, role: SeatRole, set: &[usize], meaning: &str| {
        let flags =
            set.iter().enumerate().map(|(seat, &column)| headings.flag(role.name(seat), column));
        question.or(
            format!("{} are {meaning}", list(set.iter().map(|&column| headings.shown(column)))),
            flags,
        )
    };
    if let Some(seats) = columns.seats() {
        for set in sets_of_numbers(columns, seats, &numbers).iter().take(TRIED) {
            let key = &headings.keys[set[0]];
            question = match () {
                () if mentions(key, "win won") => {
                    several(question, SeatRole::Wins, set, "the seats' wins")
                }
                () if mentions(key, "rank place pos") => {
                    several(question, SeatRole::Rank, set, "the seats' places in the game")
                }
                () => several(question, SeatRole::Score, set, "the seats' scores"),
            };
        }
        for &column in unused.iter().take(2 * TRIED) {
            question = one(question, Role::Result, column, "the result");
            if texts.contains(&column) && !question.answers.is_empty() {
                question
                    .answers
                    .last_mut()
                    .into_iter()
                    .for_each(|answer| answer.meaning += ", or the winner");
            }
            if seats.names.len() > 2 {
                question = one(question, Role::Winner, column, "the winner");
            }
        }
        return question;
    }
    let pairs = pairs_of_names(columns, &texts, sample);
    for pair in pairs.iter().take(TRIED) {
        question = several(question, SeatRole::Seat, pair, "the players");
    }
    if missing == STANDINGS {
        return question;
    }
    if columns[Role::Agent].is_some() || headings.is_given(Role::Agent) {
        if !headings.candidates(Role::Rank).is_empty() {
            let ids = headings
                .open(|key| is_among(key, GAME_IDS) || is_among(key, "game round id episode seed"));
            question = ids.fold(question, |question, id| {
                one(question, Role::Match, id, "the game that agents played together")
            });
        }
        let outcomes = texts.iter().filter(|&&column| {
            mentions(&headings.keys[column], "result outcome won win success solved")
        });
        let scores = outcomes.chain(&numbers).filter(|&&column| {
            !is_among(&headings.keys[column], "episode game rank place round index")
        });
        return scores
            .take(TRIED)
            .fold(question, |question, &score| one(question, Role::Score, score, "the score"));
    }
    if !pairs.is_empty() {
        return question;
    }
    let names = Vec::from_iter(texts.iter().filter(|&&column| {
        !headings.is_measure(column) && (sample.varies(column) || texts.len() == 1)
    }));
    for &&agent in names.iter().take(TRIED) {
        question = one(question, Role::Agent, agent, "the agent");
    }
    let scores = numbers.iter().filter(|&&column| !headings.is_measure(column)).count();
    if columns[Role::Score].is_none() && scores >= 2 {
        let label = (headings.keys[0].is_empty() || !headings.is_measure(0)).then_some(0);
        let counts = label.filter(|&first| {
            !sample.is_numeric(first) || headings.keys[first].is_empty() || scores > 2
        });
        let wide = "each column of numbers is an agent";
        let labelled = [Role::Deal, Role::Task, Role::Run]
            .into_iter()
            .find_map(|role| Some((role, columns[role]?)));
        question = match (labelled, counts) {
            (Some((role, column)), _) => question.or(wide, [headings.flag(role, column)]),
            (None, Some(first)) if sample.is_numeric(first) => question.or(
                format!("{wide}, after {}", headings.shown(first)),
                [headings.flag(Role::Deal, first)],
            ),
            (None, Some(first)) => question
                .or(
                    format!("{wide}, and {} the deal", headings.shown(first)),
                    [headings.flag(Role::Deal, first)],
                )
                .or(
                    format!("{wide}, and {} the task", headings.shown(first)),
                    [headings.flag(Role::Task, first)],
                ),
            (None, None) => question,
        };
        if labelled.is_none() && !headings.keys[0].is_empty() && sample.is_numeric(0) {
            question = question.or(wide, [Flag::column(Role::Deal, "row")]);
        }
    }
    if columns[Role::Score].is_some()
        || numbers.iter().any(|&column| {
            mentions(&headings.keys[column], OUTCOMES) || headings.keys[column] == "r"
        })
        || numbers.len() == 1 && names.is_empty()
    {
        question = question.or("the file holds one agent", [Flag::column(Role::Agent, "")]);
    }
    question
}

/// Sets of columns with a number for each seat.
fn sets_of_numbers(columns: &Columns, seats: &Seats, numbers: &[usize]) -> Vec<Vec<usize>> {
    let headings = &columns.headings;
    let mut sets = Vec::from_iter(seats::sets(headings, |_| true).into_iter().map(|(set, _)| set));
    // `candidate_total` beside `candidate`.
    let own = |&name: &usize| {
        numbers.iter().copied().find(|&at| headings.keys[at].contains(&headings.keys[name]))
    };
    sets.extend(seats.names.iter().map(own).collect::<Option<Vec<_>>>());
    if sets.is_empty() && numbers.len() == seats.names.len() {
        sets.push(numbers.to_vec());
        sets[0].sort_unstable();
    }
    sets.retain(|set| {
        set.len() == seats.names.len() && set.iter().all(|column| numbers.contains(column))
    });
    sets.sort_by_key(|set| !mentions(&headings.keys[set[0]], OUTCOMES));
    sets.dedup();
    sets
}

/// Columns of text that could name opponents: their headings match, or a name is in both.
fn pairs_of_names(columns: &Columns, texts: &[usize], sample: Sample) -> Vec<Vec<usize>> {
    let headings = &columns.headings;
    let mut texts = Vec::from_iter(texts.iter().copied().chain(columns[Role::Agent]).take(20));
    texts.retain(|&column| !mentions(&headings.keys[column], "win won victor result"));
    texts.sort_unstable();
    let mut pairs = Vec::from_iter(seats::sets(headings, |_| true).into_iter().map(|(set, _)| set));
    pairs.retain(|set| set.iter().all(|column| texts.contains(column)));
    let values = Vec::from_iter(texts.iter().map(|&column| sample.values(Some(column))));
    let has_result =
        headings.candidates(Role::Result).len() + headings.candidates(Role::Winner).len() > 0;
    for one in 0..texts.len() {
        for other in one + 1..texts.len() {
            let pair = vec![texts[one], texts[other]];
            let overlap = values[one].intersection(&values[other]).any(|name| !name.is_empty());
            let is_same = sample.0.iter().all(|row| row.cell(pair[0]) == row.cell(pair[1]));
            let is_only = texts.len() == 2
                && columns[Role::Agent].is_none()
                && (has_result
                    || columns.unused().iter().any(|&at| mentions(&headings.keys[at], "win won")));
            if (overlap || is_only) && !is_same && !pairs.iter().any(|set| set.contains(&pair[0])) {
                pairs.push(pair);
            }
        }
    }
    pairs
}
