//! Training runs. A run is one observation whatever deals lie inside it, so it becomes the deal.

use std::collections::{BTreeMap, BTreeSet};

use super::deals::Deals;
use super::labels::{Label, LabelTexts, Labels};
use crate::base::error::{Result, bail};
use crate::model::{AgentId, GameResult};

/// A run's name, and whose it is. A run of games with several seats is everybody's.
type Run<'a> = (Option<AgentId>, &'a str);

/// Agents that share fewer than one deal in so many have met on them by chance.
const DEALS_FOR_A_CHANCE_MATCH: usize = 10;

/// A run's mean is of whichever deals it had, so the agent with the easier ones would lead. Where
/// agents with runs share some deals but not all, this takes the others out of those that `count`.
/// Returns how many games that leaves out. The games are sorted by task.
pub fn keep_shared_deals(
    games: &[(GameResult, Labels)],
    count: &mut [bool],
    texts: &LabelTexts,
) -> Result<u64> {
    let (mut left_out, mut rest) = (0, count);
    for games in games.chunk_by(|a, b| a.1.task == b.1.task) {
        let count;
        (count, rest) = rest.split_at_mut(games.len());
        if !games[0].0.is_solo() || runs_in(games, texts).is_none() {
            continue;
        }
        let mut played = BTreeMap::<AgentId, BTreeSet<u32>>::new();
        for ((game, _), _) in games.iter().zip(&*count).filter(|(_, counts)| **counts) {
            if let Some(deal) = game.deal {
                played.entry(game.seats[0].agent).or_default().insert(deal);
            }
        }
        let mut players = BTreeMap::<u32, usize>::new();
        played.values().flatten().for_each(|&deal| *players.entry(deal).or_default() += 1);
        let fewest = played.values().map(BTreeSet::len).min().unwrap_or(0);
        let are_shared_by = |agents: usize| {
            DEALS_FOR_A_CHANCE_MATCH * players.values().filter(|&&own| own >= agents).count()
                >= fewest
        };
        if !are_shared_by(2) {
            continue;
        }
        if !are_shared_by(played.len()) {
            bail!(
                "the agents' runs were measured on different deals, and hardly any is common to all; \
                 compare fewer agents with --where, or ignore the runs with --column run="
            );
        }
        for ((game, _), counts) in games.iter().zip(count).filter(|(_, counts)| **counts) {
            *counts = game.deal.is_none_or(|deal| players[&deal] == played.len());
            left_out += u64::from(!*counts);
        }
    }
    Ok(left_out)
}

/// The runs of a task, if some agent has several.
fn runs_in<'a>(games: &[(GameResult, Labels)], texts: &'a LabelTexts) -> Option<BTreeSet<Run<'a>>> {
    let runs: BTreeSet<_> =
        games.iter().map(|(game, labels)| run_of(game, labels.run, texts)).collect();
    let owners: BTreeSet<_> = runs.iter().map(|&(owner, _)| owner).collect();
    (runs.len() > owners.len() && !deals_say_as_much(games, runs.len())).then_some(runs)
}

/// Gives each run's games one deal, in the tasks that have several runs, which it returns. The games
/// are sorted by task.
pub fn make_deals(
    games: &mut [(GameResult, Labels)],
    texts: &LabelTexts,
    deals: &mut Deals,
) -> Result<Vec<Label>> {
    let mut tasks = Vec::new();
    for games in games.chunk_by_mut(|a, b| a.1.task == b.1.task) {
        let Some(runs) = runs_in(games, texts) else { continue };
        let numbers = numbers(&runs);
        let invented: Vec<_> = runs.iter().map(|_| deals.invent()).collect::<Result<_>>()?;
        tasks.push(games[0].1.task);
        for (game, labels) in games {
            game.deal = Some(invented[numbers[&run_of(game, labels.run, texts)]]);
        }
    }
    Ok(tasks)
}

fn run_of<'a>(game: &GameResult, run: Label, texts: &'a LabelTexts) -> Run<'a> {
    (game.is_solo().then(|| game.seats[0].agent), texts.text(run))
}

/// Whether the runs only count the games, as a spreadsheet's `run` often does.
fn deals_say_as_much(games: &[(GameResult, Labels)], runs: usize) -> bool {
    let deals = games.iter().filter_map(|(game, _)| Some((game.seats[0].agent, game.deal?)));
    let is_solo = games[0].0.is_solo();
    runs == games.len() && (!is_solo || BTreeSet::from_iter(deals).len() == runs)
}

/// Runs with one number are compared with each other. They are matched by name if all agents have
/// the same ones, and in order if each has as many of its own. Otherwise none is matched.
fn numbers<'a>(runs: &BTreeSet<Run<'a>>) -> BTreeMap<Run<'a>, usize> {
    let names = BTreeSet::from_iter(runs.iter().map(|&(_, name)| name)).len();
    let runs = Vec::from_iter(runs.iter().copied());
    let by_owner = || runs.chunk_by(|a, b| a.0 == b.0);
    let owners = by_owner().count();
    let is_even = by_owner().all(|own| own.len() * owners == runs.len());
    if is_even && (names == runs.len() || names * owners == runs.len()) {
        return by_owner().flat_map(|own| own.iter().copied().zip(0..)).collect();
    }
    runs.iter().copied().zip(0..).collect()
}
