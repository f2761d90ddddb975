//! Wide tables, which have a column for each agent. A column for each thing that was measured in one
//! agent's games looks the same, so both the headings and the numbers have to be those of agents.

use super::numbers::NumberFormat;
use super::{Columns, SampleRows};
use crate::import::Role::{self, *};
use crate::import::words::{is_among, is_summary};
use crate::import::{Answer, Asked, question};

const AGENTS: &str = "ours theirs yours mine old new baseline candidate reference champion random \
                      greedy heuristic human agent bot mcts ismcts minimax ppo dqn sac";
const QUANTITIES: &str = "n best diff delta gain change gap margin ratio rate trial index combo \
                          damage speed energy health hp mana xp gold food fuel ammo money profit \
                          kill death hit miss life survival progress coverage area weight value \
                          regret penalty recall entropy kl epsilon lr fps nps cpu ram throughput \
                          optimum bound budget limit target";
const QUANTITY_ENDINGS: [&str; 9] =
    ["ness", "ity", "acy", "tion", "sion", "ance", "ence", "ency", "ment"];
/// With fewer rows, agents' scores may well look unlike by chance.
const ROWS_COMPARED: usize = 8;

/// Reads a table with no column of agents or scores as a wide one, or asks.
pub fn widen(columns: &mut Columns, sample: SampleRows) -> Asked<()> {
    let counter = columns.keyed("game").filter(|&game| sample.is_counter(game));
    let roles = [Deal, Task, Run, Step, Match];
    let labels = [columns.of(&roles), Vec::from_iter(counter)].concat();
    let is_long = columns.one(Agent).or(columns.one(Score)).is_some() || columns.is_given(Agent);
    if is_long || labels.is_empty() || columns.given(Agent, Some(0)).is_some() {
        return Ok(());
    }
    let mut others =
        columns.open(|key| !is_summary(key) && !key.starts_with("unnamed") && key != "id");
    others.retain(|column| !labels.contains(column));
    let (agents, texts): (Vec<_>, Vec<_>) = others.iter().partition(|&&at| sample.is_numeric(at));
    let has_names = texts.iter().any(|&at| sample.varies(at) && !is_quantity(columns, at));
    let odd = Vec::from_iter(agents.iter().copied().filter(|&at| is_quantity(columns, at)));
    let likely = Vec::from_iter(agents.iter().copied().filter(|at| !odd.contains(at)));
    let are_agents = likely.iter().any(|&at| is_agent(columns, at)) || are_alike(&likely, sample);
    let mut given = roles.iter().filter_map(|&role| columns.given(role, None));
    let is_told = given.any(|at| !columns.names[at].starts_with('{'));
    if !(is_told && agents.len() > 1 || !has_names && likely.len() > 1 && are_agents) {
        return Ok(());
    } else if !odd.is_empty() && !is_told {
        let role = roles.into_iter().find(|&role| columns.has(role)).unwrap_or(Deal);
        let ignored = Answer::all(odd.iter().map(|&at| columns.ignore(at)));
        let question =
            question!("each column of numbers is an agent, except perhaps {}", columns.shown(&odd));
        return Err(question.or([ignored, columns.flag(role, labels[0]).means("all are agents")]));
    }
    columns.unseat();
    columns.clear(&[Agent, Moves]);
    columns.set(Status, columns.given(Status, None));
    columns.set(Deal, columns.one(Deal).or(counter));
    columns[Score] = agents;
    Ok(())
}

fn has_word(columns: &Columns, column: usize, fits: impl Fn(&str) -> bool) -> bool {
    let heading = columns.names[column].trim_start_matches("scores.").to_lowercase();
    heading.split([' ', '_', '.', '-']).any(fits)
}

/// Whether a heading is a usual name for an agent, or has a version.
fn is_agent(columns: &Columns, column: usize) -> bool {
    has_word(columns, column, |word| is_among(word, AGENTS) || word.contains(char::is_numeric))
}

/// Whether a heading names what is measured or counted, as `fitness` and `holes` do.
fn is_quantity(columns: &Columns, column: usize) -> bool {
    let fits = |word: &str| {
        let stem = word.strip_suffix('s').filter(|stem| stem.len() > 3);
        stem.is_some_and(|stem| !stem.ends_with(['a', 'i', 'o', 'u', 's']))
            || QUANTITY_ENDINGS.iter().any(|end| word.ends_with(end) && word.len() > 6)
            || is_among(word, QUANTITIES)
    };
    has_word(columns, column, fits) && !is_agent(columns, column)
        || columns.mentions(column, "size width height tile count")
        || columns.is(column, "episode depth")
        || columns.is_measure(column)
        || Role::headed(&columns.names[column]).is_some()
}

/// Whether columns could be scores of one game: all whole numbers or none, and of about one size.
fn are_alike(columns: &[usize], sample: SampleRows) -> bool {
    let separator = sample.rows().next().and_then(|row| row.separator);
    let format = &NumberFormat::new(separator, columns.iter().flat_map(|&at| sample.cells(at)));
    let scores = |at: usize| sample.cells(at).filter_map(|cell| format.read(cell).ok().flatten());
    let size = |at: usize| scores(at).map(f64::abs).fold(0.0, f64::max);
    // Points may come in halves and quarters.
    let is_whole = |at: usize| scores(at).all(|score| (4.0 * score).fract() == 0.0);
    let is_like = |one, other| is_whole(one) == is_whole(other) && size(one) <= 10.0 * size(other);
    let is_like_first = |&at: &usize| is_like(at, columns[0]) && is_like(columns[0], at);
    sample.len() < ROWS_COMPARED || columns.iter().all(is_like_first)
}
