//! For a table whose headings don't say enough: what is missing, and the columns that could hold it.

use super::columns::Columns;
use super::noise::GAME_IDS;
use super::sample::Sample;
use super::seats;
use crate::import::question::{Flag, Question};
use crate::import::role::{Role, SeatRole};

pub const STANDINGS: &str = "these are standings: the opponent is missing, and totals need \
                             opponents; write a row for each game, or for each pair under the \
                             headings first,second,wins,draws,losses";

/// The columns that are tried for one role.
const TRIED: usize = 4;
const OUTCOMES: &str =
    "result outcome win won victor score reward return point pts mean value cost success";

/// Each answer supplies one missing part. Those that lead to no reading are dropped later.
pub fn ask(columns: &Columns, sample: Sample) -> Question {
    let mut unused = columns.unused();
    unused.retain(|&at| sample.cells(at).next().is_some());
    unused.sort_by_key(|&at| (!sample.varies(at), columns.is_measure(at)));
    let (numbers, texts): (Vec<_>, Vec<_>) = unused.iter().partition(|&&at| sample.is_numeric(at));
    // Where some headings speak of an outcome, the other columns are not offered as one.
    let hinted =
        Vec::from_iter(unused.iter().copied().filter(|&at| columns.mentions(at, OUTCOMES)));
    let outcomes = |all: &[usize]| {
        Vec::from_iter(if hinted.is_empty() { all } else { &hinted }.iter().copied())
    };
    let flags = |role: Role, all: &[usize]| {
        Vec::from_iter(all.iter().take(TRIED).map(|&at| columns.flag(role, at)))
    };
    let ask = |missing: &str| {
        let all = columns.shown(&Vec::from_iter(0..columns.width));
        Question::new(format!("can't find results under the headings {all}: {missing}"))
    };
    if let Some(seats) = &columns.seats {
        let mut question = ask(
            "the result is missing; name it with --column result=HEADING, or winner=, or score1= and score2=",
        );
        for set in sets_of_numbers(columns, &numbers).iter().take(TRIED) {
            let roles = [(SeatRole::Wins, "win won"), (SeatRole::Rank, "rank place pos")];
            let role = roles.into_iter().find(|(_, words)| columns.mentions(set[0], words));
            question = question.or_all(seats::flags(
                columns,
                role.map_or(SeatRole::Score, |own| own.0),
                set,
            ));
        }
        let role = if seats.names.len() > 2 { Role::Winner } else { Role::Result };
        let mut results = outcomes(&unused);
        // A share of the games says nothing without their count.
        results.retain(|&at| {
            columns[Role::Games].is_some() || !columns.mentions(at, "rate pct percent")
        });
        return question.or(flags(role, &results));
    }
    let has_agent = columns[Role::Agent].is_some() || columns.is_given(Role::Agent);
    let is_standings = has_agent && columns.keyed("wins").is_some();
    let mut question = ask(match () {
        () if is_standings => STANDINGS,
        () if has_agent => "the score is missing; name it with --column score=HEADING",
        () => {
            "the agents are missing; name them with --column agent=HEADING, or first= and second="
        }
    });
    for pair in pairs_of_names(columns, &texts, sample).iter().take(TRIED) {
        question = question.or_all(seats::flags(columns, SeatRole::Seat, pair));
    }
    if is_standings || !has_agent && !question.answers.is_empty() {
        return question;
    } else if has_agent {
        let id = columns.keyed(GAME_IDS).or(columns.keyed("game round id episode seed"));
        let id = id.filter(|_| !columns.candidates(Role::Rank).is_empty());
        let mut scores = outcomes(&numbers);
        scores
            .retain(|&at| !columns.is(at, "episode game rank place round index") && Some(at) != id);
        return question.or(flags(Role::Match, id.as_slice())).or(flags(Role::Score, &scores));
    }
    let is_name = |&at: &usize| !columns.is_measure(at) && (sample.varies(at) || texts.len() == 1);
    question =
        question.or(flags(Role::Agent, &Vec::from_iter(texts.iter().copied().filter(is_name))));
    let agents = numbers.iter().filter(|&&at| !columns.is_measure(at)).count();
    if columns[Role::Score].is_none() && agents > 1 && !numbers.iter().any(|at| hinted.contains(at))
    {
        let has_label = !sample.is_numeric(0) || columns.keys[0].is_empty() || agents > 2;
        let label = [Role::Deal, Role::Task, Role::Run]
            .into_iter()
            .find_map(|role| Some(columns.flag(role, columns[role]?)));
        let row = (sample.is_numeric(0) && !columns.keys[0].is_empty())
            .then(|| Flag::column(Role::Deal, "row"));
        let first =
            [Role::Deal, Role::Task].into_iter().take(if sample.is_numeric(0) { 1 } else { 2 });
        let others = first.filter(|_| has_label).map(|role| columns.flag(role, 0)).chain(row);
        for label in label.map_or(Vec::from_iter(others), |label| vec![label]) {
            question = question.or_all([Flag::remark("each column of numbers is an agent"), label]);
        }
    }
    // A column for each agent's score, among others for its time or its spread.
    let is_score = |&at: &usize| {
        columns.mentions(at, "score reward return") && !columns.mentions(at, "min max std")
    };
    let (scores, others): (Vec<_>, Vec<_>) = numbers.iter().partition(|at| is_score(at));
    let label = [Role::Deal, Role::Step]
        .into_iter()
        .find_map(|role| Some(columns.flag(role, columns[role]?)));
    if let Some(label) = label.filter(|_| scores.len() > 1) {
        let ignored = others.into_iter().map(|at| columns.ignore(at).means(""));
        question =
            question.or_all(ignored.chain([label.means(columns.shown(&scores) + " are agents")]));
    }
    let is_one = columns[Role::Score].is_some()
        || !hinted.is_empty()
        || numbers.len() == 1 && texts.is_empty();
    question.or(is_one.then(|| Flag::column(Role::Agent, "").means("the file holds one agent")))
}

/// Sets of columns with a number for each seat.
fn sets_of_numbers(columns: &Columns, numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = seats::sets(columns, |_, _| true);
    // `candidate_total` beside `candidate`.
    let own = |&name: &usize| {
        numbers.iter().copied().find(|&at| columns.keys[at].contains(&columns.keys[name]))
    };
    sets.extend(columns.players().iter().map(own).collect::<Option<Vec<_>>>());
    sets.extend(
        sets.is_empty().then(|| (0..columns.width).filter(|at| numbers.contains(at)).collect()),
    );
    sets.retain(|set| {
        set.len() == columns.players().len() && set.iter().all(|at| numbers.contains(at))
    });
    sets.sort_by_key(|set| !columns.mentions(set[0], OUTCOMES));
    sets.dedup();
    sets
}

/// Columns of text that could name opponents: their headings match, or a name is in both.
fn pairs_of_names(columns: &Columns, texts: &[usize], sample: Sample) -> Vec<Vec<usize>> {
    let is_text = |at: &usize| texts.contains(at) || columns[Role::Agent] == Some(*at);
    let texts = (0..columns.width).filter(|&at| is_text(&at) && !columns.mentions(at, OUTCOMES));
    let texts = Vec::from_iter(texts.take(20).map(|at| (at, sample.values(Some(at)))));
    let mut pairs = seats::sets(columns, |_, _| true);
    pairs.retain(|set| set.iter().all(is_text));
    let has_result = (0..columns.width).any(|at| columns.mentions(at, "win won result outcome"));
    let is_only = texts.len() == 2 && columns[Role::Agent].is_none() && has_result;
    for (place, (one, names)) in texts.iter().enumerate() {
        for (other, others) in &texts[place + 1..] {
            let is_pair = is_only || names.intersection(others).any(|name| !name.is_empty());
            if is_pair && !pairs.iter().any(|set| set.contains(one)) {
                pairs.push(vec![*one, *other]);
            }
        }
    }
    pairs
}
