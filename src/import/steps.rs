//! Training steps. A log is ranked at one step, since a mean over all of training rewards a quick
//! start and not a good end.

use rustc_hash::FxHashMap;

use super::labels::Labels;
use crate::base::error::{Result, bail};
use crate::model::{AgentId, BySeat, GameResult, Roster};

/// The step at which a task's games are ranked, and for each game whether it counts.
///
/// That is `at`, or else the last step that all agents reached. Runs are seldom evaluated at just
/// the same steps, so each counts with its latest games up to there. An agent with one step or none
/// is a fixed baseline, and always counts.
pub fn select(
    games: &[(GameResult, Labels)],
    at: Option<f64>,
    roster: &Roster,
) -> Result<(Option<f64>, Vec<bool>)> {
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
    let outside = spans.iter().filter(|(_, [first, last])| !(first..=last).contains(&&target));
    if let Some((&agent, [first, last])) = outside.min_by_key(|&(&agent, _)| agent) {
        bail!(
            "`{}` has results from step {first} to {last}, and so none at step {target}; choose a \
             step with --at, or leave it out with --where",
            roster.name(agent)
        );
    }
    // A seed that comes again at each step is a run of its own.
    let series = |game: &GameResult, labels: &Labels| {
        (players(game), labels.run, game.deal.filter(|_| deals_recur))
    };
    let mut latest = FxHashMap::default();
    for (game, labels, step) in stepped().filter(|&(_, _, step)| step <= target) {
        let latest = latest.entry(series(game, labels)).or_insert(step);
        *latest = step.max(*latest);
    }
    let counts = |(game, labels): &(GameResult, Labels)| {
        labels.step.is_none()
            || game.agents().all(|agent| !spans.contains_key(&agent))
            || labels.step == latest.get(&series(game, labels)).copied()
    };
    Ok((Some(target), games.iter().map(counts).collect()))
}

fn players(game: &GameResult) -> BySeat<AgentId> {
    let mut players = BySeat::from_iter(game.agents());
    players.sort_unstable();
    players
}
