//! Training steps. A log is ranked at one step, since a mean over all of training rewards a quick
//! start and not a good end.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::words::{is_among, key};
use super::{Answer, Asked, GameLabels, ImportOptions, Role, question};
use crate::model::{AgentId, BySeat, GameResult, Roster};

/// How far a run's step may be from the ranked one, as a share of it.
const SLACK: f64 = 0.05;

/// The step at which each task is ranked, and for each of its games whether it counts. The games
/// are sorted by task.
pub fn select(
    games: &[(GameResult, GameLabels)],
    options: &ImportOptions,
    roster: &Roster,
) -> Asked<Vec<(Option<f64>, Vec<bool>)>> {
    let tasks = games.chunk_by(|a, b| a.1.task == b.1.task);
    let mut end = f64::MAX;
    let selections = Vec::from_iter(tasks.map(|own| in_task(own, options, roster, &mut end)));
    let answer = Answer::new("--at", end, "the runs are to be compared where all have results");
    selections.into_iter().collect::<Asked<_>>().map_err(|question| question.or([answer]))
}

/// A task is ranked at `--at`, or else the last step that all agents reached. Runs are seldom evaluated at just
/// the same steps, so each counts with the games that are nearest. An agent with one step or none
/// is a fixed baseline, and always counts. `end` is lowered to the last step that all runs reached.
fn in_task(
    games: &[(GameResult, GameLabels)],
    options: &ImportOptions,
    roster: &Roster,
    end: &mut f64,
) -> Asked<(Option<f64>, Vec<bool>)> {
    let at = options.at;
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
    let series = |game: &GameResult, labels: &GameLabels| {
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
    *end = end.min(common.unwrap_or(target));
    let mut nearest = FxHashMap::default();
    for (series, own) in &steps {
        let Some(step) = near(own, target) else {
            let (agent, first, last) = (roster.name(series.0[0]), own[0], own[own.len() - 1]);
            return Err(question!(
                "a run of `{agent}` has results from step {first} to {last}, and none near step \
                 {target}; test all runs at the same steps, or if it failed, add a row for that \
                 step with the score NaN"
            ));
        };
        nearest.insert(series.clone(), window(own, step, options));
    }
    let counts = |(game, labels): &(GameResult, GameLabels)| {
        let window = nearest.get(&series(game, labels));
        window.zip(labels.step).is_none_or(|(window, step)| window.contains(&step))
    };
    Ok((Some(target), games.iter().map(counts).collect()))
}

/// The steps that count for a run that is ranked at `last`. Tests come at even intervals, and count
/// alone. A log of episodes has no such plan, and one episode says little, so its last few count.
fn window(steps: &[f64], last: f64, options: &ImportOptions) -> RangeInclusive<f64> {
    let recent = last - SLACK * last.abs()..=last;
    let steps = Vec::from_iter(steps.iter().filter(|step| recent.contains(step)));
    let is_even = |own: &[&f64]| (own[2] - 2.0 * own[1] + own[0]).abs() <= 0.1 * (own[2] - own[1]);
    let heading = options.mapping.0.get(&(Role::Step, None));
    let counts_episodes = heading.is_some_and(|own| is_among(&key(own), "row episode ep"));
    if counts_episodes || !steps.windows(3).all(is_even) { recent } else { last..=last }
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
