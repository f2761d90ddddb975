//! Training runs. A run is one observation whatever deals lie inside it, so it becomes the deal.

use std::collections::{BTreeMap, BTreeSet};

use super::deals::DealNumbers;
use super::{GameLabels, LabelTexts};
use crate::base::error::{Result, bail};
use crate::model::{AgentId, GameResult};

/// A run's name, and whose it is. A run of games with several seats is everybody's.
type RunName<'a> = (Option<AgentId>, &'a str);

/// Agents that share fewer than one deal in so many have met on them by chance.
const DEALS_FOR_A_CHANCE_MATCH: usize = 10;

/// Gives each run of a task one deal, if some agent has several. Returns how many games were then
/// left out of those that `count`.
pub fn make_deals(
    games: &mut [(GameResult, GameLabels)],
    count: &mut [bool],
    texts: &LabelTexts,
    deals: &mut DealNumbers,
) -> Result<Option<u64>> {
    let run_of = |(game, labels): &(GameResult, GameLabels)| {
        (game.is_solo().then(|| game.seats[0].agent), texts.text(labels.run))
    };
    let runs = BTreeSet::from_iter(games.iter().map(run_of));
    let owners = BTreeSet::from_iter(runs.iter().map(|&(owner, _)| owner));
    if runs.len() == owners.len() || deals_say_as_much(games, runs.len()) {
        return Ok(None);
    }
    let left_out = if games[0].0.is_solo() { keep_shared_deals(games, count)? } else { 0 };
    let numbers = numbers(&runs);
    let invented: Vec<_> = runs.iter().map(|_| deals.invent()).collect::<Result<_>>()?;
    games.iter_mut().for_each(|game| game.0.deal = Some(invented[numbers[&run_of(game)]]));
    Ok(Some(left_out))
}

/// A run's mean is of whichever deals it had, so the agent with the easier ones would lead. Where
/// agents share some deals but not all, this takes the others out of those that `count`.
fn keep_shared_deals(games: &[(GameResult, GameLabels)], count: &mut [bool]) -> Result<u64> {
    let mut played = BTreeMap::<AgentId, BTreeSet<u32>>::new();
    for ((game, _), _) in games.iter().zip(&*count).filter(|(_, counts)| **counts) {
        game.deal.inspect(|&deal| _ = played.entry(game.seats[0].agent).or_default().insert(deal));
    }
    let mut players = BTreeMap::<u32, usize>::new();
    played.values().flatten().for_each(|&deal| *players.entry(deal).or_default() += 1);
    let fewest = played.values().map(BTreeSet::len).min().unwrap_or(0);
    let are_shared_by = |agents: usize| {
        DEALS_FOR_A_CHANCE_MATCH * players.values().filter(|&&own| own >= agents).count() >= fewest
    };
    if !are_shared_by(2) {
        return Ok(0);
    } else if !are_shared_by(played.len()) {
        bail!(
            "the agents' runs were measured on different deals, and hardly any is common to all; \
             compare fewer agents with --where, or ignore the runs with --column run="
        );
    }
    let mut left_out = 0;
    for ((game, _), counts) in games.iter().zip(count).filter(|(_, counts)| **counts) {
        *counts = game.deal.is_none_or(|deal| players[&deal] == played.len());
        left_out += u64::from(!*counts);
    }
    Ok(left_out)
}

/// Whether the runs only count the games, as a spreadsheet's `run` often does.
fn deals_say_as_much(games: &[(GameResult, GameLabels)], runs: usize) -> bool {
    let deals = games.iter().filter_map(|(game, _)| Some((game.seats[0].agent, game.deal?)));
    let is_solo = games[0].0.is_solo();
    runs == games.len() && (!is_solo || BTreeSet::from_iter(deals).len() == runs)
}

/// Runs with one number are compared with each other. They are matched by name if all agents have
/// the same ones, and in order if each has as many of its own. Otherwise none is matched.
fn numbers<'a>(runs: &BTreeSet<RunName<'a>>) -> BTreeMap<RunName<'a>, usize> {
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
