//! Training steps. A log is ranked at one step, since a mean over all of training rewards a quick
//! start and not a good end.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::labels::Labels;
use super::question::{Asked, Flag, Question};
use crate::model::{AgentId, BySeat, GameResult, Roster};

/// How far a run's step may be from the ranked one, as a share of it.
const SLACK: f64 = 0.05;

/// A run that has no results near the step to rank at.
struct Shortfall {
    doubt: String,
    /// The last step that all runs of its task reached.
    end: f64,
}

/// A task's step, and for each of its games whether it counts.
type Selection = (Option<f64>, Vec<bool>);

/// The selection in each task, of games that are sorted by task.
pub fn select(
    games: &[(GameResult, Labels)],
    at: Option<f64>,
    roster: &Roster,
) -> Asked<Vec<Selection>> {
    let tasks =
        |at| games.chunk_by(|a, b| a.1.task == b.1.task).map(move |own| in_task(own, at, roster));
    tasks(at).collect::<Result<_, _>>().map_err(|shortfall| {
        let ends = tasks(at).filter_map(|task| task.map_or_else(|own| Some(own.end), |own| own.0));
        let end = ends.fold(f64::MAX, f64::min);
        let works = at.is_none() && tasks(Some(end)).all(|task| task.is_ok());
        let flag = Flag::new("--at", end, "the runs are to be compared where all have results");
        Question::new(shortfall.doubt).or(works.then_some(flag))
    })
}

/// The step at which a task's games are ranked, and for each game whether it counts.
///
/// That is `at`, or else the last step that all agents reached. Runs are seldom evaluated at just
/// the same steps, so each counts with the games that are nearest. An agent with one step or none
/// is a fixed baseline, and always counts.
fn in_task(
    games: &[(GameResult, Labels)],
    at: Option<f64>,
    roster: &Roster,
) -> Result<Selection, Shortfall> {
    let stepped = || games.iter().filter_map(|(game, labels)| Some((game, labels, labels.step?)));
    let mut spans = FxHashMap::<AgentId, [f64; 2]>::default();
    let mut deal_steps = FxHashMap::default();
    let mut deals_recur = false;
    for (game, labels, step) in stepped() {
        for agent in game.agents() {
            let [first, last] = spans.entry(agent).or_insert([step; 2]);
            (*first, *last) = (first.min(step), last.max(step));
        }
        deals_recur |=
            *deal_steps.entry((players(game), labels.run, game.deal)).or_insert(step) != step;
    }
    spans.retain(|_, [first, last]| first < last);
    let Some(target) = at.or(spans.values().map(|span| span[1]).reduce(f64::min)) else {
        return Ok((None, vec![true; games.len()]));
    };
    // A seed that comes again at each step is a run of its own.
    let series = |game: &GameResult, labels: &Labels| {
        (players(game), labels.run, game.deal.filter(|_| deals_recur))
    };
    let mut steps = BTreeMap::<_, Vec<f64>>::new();
    stepped()
        .for_each(|(game, labels, step)| steps.entry(series(game, labels)).or_default().push(step));
    steps.retain(|(agents, ..), _| agents.iter().any(|agent| spans.contains_key(agent)));
    steps.values_mut().for_each(|own| own.sort_by(f64::total_cmp));
    steps.values_mut().for_each(Vec::dedup);
    let is_common = |&step: &f64| steps.values().all(|own| near(own, step).is_some());
    let some = steps.values().next().into_iter().flatten().rev().copied();
    let common = [target].into_iter().chain(some.filter(|&step| step < target)).find(is_common);
    // Runs that are tested at other intervals meet a little earlier. But a run that died must not
    // count with the score that it had then.
    let all_got_there = steps.values().all(|own| own[own.len() - 1] >= target * (1.0 - SLACK));
    let target = common
        .filter(|&step| at.is_none() && all_got_there && 2.0 * step >= target)
        .unwrap_or(target);
    let mut nearest = FxHashMap::default();
    for (series, own) in &steps {
        let Some(step) = near(own, target) else {
            let (agent, first, last) = (roster.name(series.0[0]), own[0], own[own.len() - 1]);
            let doubt = format!(
                "a run of `{agent}` has results from step {first} to {last}, and none near step \
                 {target}; test all runs at the same steps, or if it failed, add a row for that \
                 step with the score NaN"
            );
            return Err(Shortfall { doubt, end: common.unwrap_or(target) });
        };
        nearest.insert(series.clone(), Some(step));
    }
    let counts = |(game, labels): &(GameResult, Labels)| {
        labels.step.is_none()
            || nearest.get(&series(game, labels)).is_none_or(|step| *step == labels.step)
    };
    Ok((Some(target), games.iter().map(counts).collect()))
}

/// The nearest of some sorted steps, if it is near enough.
fn near(steps: &[f64], target: f64) -> Option<f64> {
    let after = steps.partition_point(|&step| step < target);
    let distance = |step: &f64| (step - target).abs();
    let both = steps[after.saturating_sub(1)..].iter().copied().take(2);
    let nearest = both.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|step| distance(step) <= SLACK * target.abs())
}

fn players(game: &GameResult) -> BySeat<AgentId> {
    let mut players = BySeat::from_iter(game.agents());
    players.sort_unstable();
    players
}
