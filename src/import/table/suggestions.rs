//! For a table whose headings don't say enough: what is missing, and the columns that could hold it.

use super::columns::GAME_IDS;
use super::{Columns, SampleRows, seats};
use crate::import::Role::{self, *};
use crate::import::{Answer, Question, question};

pub const STANDINGS: &str = "these are standings: the opponent is missing, and totals need \
                             opponents; write a row for each game, or for each pair under the \
                             headings first,second,wins,draws,losses";
const TOTALS: &str = "totals need two agents' names in each row, and counts of games, not rates; \
                      write them under the headings first,second,wins,draws,losses";

/// The columns that are tried for one role.
const TRIED: usize = 4;
const OUTCOMES: &str =
    "result outcome win won victor score reward return point pts mean value cost success";
const COSTS: &str = "cost loss error penalty regret time length distance gap";

/// Each answer supplies one missing part. Those that lead to no reading are dropped later.
pub fn ask(columns: &Columns, sample: SampleRows) -> Question {
    let mut unused = columns.unused();
    unused.retain(|&at| sample.cells(at).next().is_some());
    unused.sort_by_key(|&at| (!sample.varies(at), columns.is_measure(at)));
    let (numbers, texts): (Vec<_>, Vec<_>) = unused.iter().partition(|&&at| sample.is_numeric(at));
    // Where some headings speak of an outcome, the other columns are not offered as one.
    let hinted =
        Vec::from_iter(unused.iter().copied().filter(|&at| columns.mentions(at, OUTCOMES)));
    let outcomes = |all: &[usize]| if hinted.is_empty() { all.to_vec() } else { hinted.clone() };
    let each = |role: Role, all: Vec<usize>| {
        all.into_iter().take(TRIED).map(move |at| columns.flag(role, at))
    };
    let all = columns.shown(&Vec::from_iter(0..columns.width));
    let are_totals = numbers.iter().filter(|&&at| columns.mentions(at, "win")).count() > 1;
    let ask = |missing: &str| {
        let missing = if are_totals && columns[Agent].len() != 1 { TOTALS } else { missing };
        question!("can't find results under the headings {all}: {missing}")
    };
    let totals = [(Wins, "w won"), (Losses, "l lost"), (Draws, "d drew")];
    let totals = totals.map(|(role, keys)| Some(columns.flag(role, columns.keyed(keys)?)));
    if columns.is_seated() && totals[..2].iter().all(Option::is_some) {
        return ask("the result is missing").or([Answer::all(totals.into_iter().flatten())]);
    } else if columns.is_seated() {
        let answer = |set: &Vec<usize>| {
            let roles = [(Wins, "win won"), (Rank, "rank place pos")];
            let role = roles.into_iter().find(|(_, words)| columns.mentions(set[0], words));
            columns.flags(role.map_or(Score, |own| own.0), set)
        };
        // A share of the games says nothing without their count.
        let mut results = outcomes(&unused);
        results.retain(|&at| columns.has(Games) || !columns.mentions(at, "rate pct percent"));
        let question = ask("the result is missing; name it with --column result=HEADING");
        let question =
            question.or(sets_of_numbers(columns, &numbers).iter().take(TRIED).map(answer));
        return question.or(each(if columns[Agent].len() > 2 { Winner } else { Result }, results));
    }
    let pairs = pairs_of_names(columns, &texts, sample);
    let pairs = Vec::from_iter(pairs.iter().take(TRIED).map(|pair| columns.flags(Agent, pair)));
    let has_agent = columns.has(Agent) || columns.is_given(Agent);
    if has_agent && columns.keyed("wins").is_some() {
        return ask(STANDINGS).or(pairs);
    } else if has_agent {
        let id = columns.keyed(GAME_IDS).or(columns.keyed("game round id episode seed"));
        let id = id.filter(|_| !columns.candidates(Rank).is_empty());
        let mut scores = outcomes(&numbers);
        scores
            .retain(|&at| !columns.is(at, "episode game rank place round index") && Some(at) != id);
        let question = ask("the score is missing; name it with --column score=HEADING").or(pairs);
        let as_cost = |&at: &usize| {
            let answer = columns.flag(Score, at).and(Answer::lowest_wins());
            columns.mentions(at, COSTS).then_some(answer)
        };
        let costs = Vec::from_iter(scores.iter().take(TRIED).filter_map(as_cost));
        return question.or(id.map(|id| columns.flag(Match, id))).or(costs).or(each(Score, scores));
    }
    let question = ask("the agents are missing; name them with --column agent=HEADING");
    if !pairs.is_empty() {
        return question.or(pairs);
    }
    let is_name = |&at: &usize| !columns.is_measure(at) && (sample.varies(at) || texts.len() == 1);
    let mut question = question.or(each(Agent, texts.iter().copied().filter(is_name).collect()));
    // A wide table is read once a flag says what its rows are.
    let label = [Deal, Task, Run, Step]
        .into_iter()
        .find_map(|role| Some(columns.flag(role, columns.one(role)?)));
    let agents = numbers.iter().filter(|&&at| !columns.is_measure(at)).count();
    if !columns.has(Score) && agents > 1 && !numbers.iter().any(|at| hinted.contains(at)) {
        let (is_text, is_blank) = (!sample.is_numeric(0), columns.keys[0].is_empty());
        let deal = (is_text || is_blank || agents > 2).then(|| columns.flag(Deal, 0));
        let others = [
            deal,
            is_text.then(|| columns.flag(Task, 0)),
            (!is_text && !is_blank).then(|| Answer::column(Deal, "row")),
        ];
        let labels = if label.is_some() { &[label.clone()][..] } else { &others };
        let wide = Answer::default().means("each column of numbers is an agent");
        question =
            question.or(labels.iter().flatten().map(|label| wide.clone().and(label.clone())));
    }
    // It may have a column for each agent's score, among others for its time or its spread.
    let is_score = |&at: &usize| {
        columns.mentions(at, "score reward return") && !columns.mentions(at, "min max std")
    };
    let (scores, others): (Vec<_>, Vec<_>) = numbers.iter().partition(|at| is_score(at));
    let ignored = Answer::all(others.into_iter().map(|at| columns.ignore(at)));
    let meaning = columns.shown(&scores) + " are agents";
    question = question
        .or(label.filter(|_| scores.len() > 1).map(|label| ignored.and(label).means(meaning)));
    let is_one = columns.has(Score)
        || !hinted.is_empty() && !are_totals
        || texts.is_empty() && (numbers.len() == 1 || columns.has(Deal));
    question.or(is_one.then(|| Answer::column(Agent, "").means("the file holds one agent")))
}

/// Sets of columns with a number for each seat.
fn sets_of_numbers(columns: &Columns, numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = seats::sets(columns, |_, _| true);
    // `candidate_total` beside `candidate`.
    let own = |&name: &usize| {
        numbers.iter().copied().find(|&at| columns.keys[at].contains(&columns.keys[name]))
    };
    sets.extend(columns[Agent].iter().map(own).collect::<Option<Vec<_>>>());
    sets.extend(
        sets.is_empty().then(|| (0..columns.width).filter(|at| numbers.contains(at)).collect()),
    );
    sets.retain(|set| {
        set.len() == columns[Agent].len() && set.iter().all(|at| numbers.contains(at))
    });
    sets.sort_by_key(|set| !columns.mentions(set[0], OUTCOMES));
    sets.dedup();
    sets
}

/// Columns of text that could name opponents: their headings match, or a name is in both.
fn pairs_of_names(columns: &Columns, texts: &[usize], sample: SampleRows) -> Vec<Vec<usize>> {
    let is_text = |at: &usize| texts.contains(at) || columns[Agent] == [*at];
    let texts = (0..columns.width).filter(|&at| is_text(&at) && !columns.mentions(at, OUTCOMES));
    let texts = Vec::from_iter(texts.take(20).map(|at| (at, sample.values(&[at]))));
    let mut pairs = seats::sets(columns, |_, _| true);
    pairs.retain(|set| set.iter().all(is_text));
    let has_result = (0..columns.width).any(|at| columns.mentions(at, "win won result outcome"));
    let is_only = texts.len() == 2 && !columns.has(Agent) && has_result;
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
