//! Playing a few trial games before a job changes its folder.
//!
//! No hash covers all that an agent depends on, such as a module that it imports. So a resumed job
//! plays some stored games again, and refuses to go on if they differ. For an agent that isn't
//! reproducible, the files in its folder are compared instead.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use super::Setup;
use crate::base::error::{Result, bail};
use crate::base::format::{clip, list};
use crate::base::shell::command_line;
use crate::config::RunSpec;
use crate::model::schedule::{Fixture, OneRound};
use crate::model::{AgentId, Cause, GameResult};
use crate::play::Played;
use crate::play::driver::{self, DriverEnd, DriverSettings, Sink};
use crate::store::{SampleGame, StoredRun, cant_resume};

/// Each agent has up to so many games played again, and at least one however large the field is.
const GAMES_OF_AN_AGENT: usize = 4;
const GAMES_IN_ALL: usize = 48;
/// Agents count as repeating themselves once so many further games of theirs have done so.
const STEADY_GAMES: usize = 10;

/// Refuses a stored run whose agents, apart from those in `redo`, now play other games.
pub fn recheck(
    setup: &Setup,
    earlier: &StoredRun,
    redo: &[String],
    threads: Option<usize>,
) -> Result<()> {
    let number = |name: &String| {
        let agent = setup.config().agent_index(name)?;
        (!redo.contains(name) && !setup.is_retired(agent)).then_some(agent as AgentId)
    };
    let numbers: Vec<_> = earlier.roster.agents().iter().map(number).collect();
    let mut sampler = Sampler::new(setup);
    let mut players = BTreeSet::new();
    earlier.rows(|game| {
        if let Some(game) = game.renumbered(|agent| numbers[usize::from(agent)]) {
            players.extend(game.agents());
            sampler.see(&game);
        }
    })?;
    let unchanged = replay(setup, &sampler.games(), threads);
    let checked = unchanged.and_then(|unchanged| {
        let names =
            players.difference(&unchanged).map(|&id| &*setup.config().agents[usize::from(id)].name);
        check_sources(&setup.manifest.config, &earlier.manifest.config, names)
    });
    checked.map_err(|cause| cant_resume(&earlier.path, &cause))
}

pub fn check_sources<'a>(
    wanted: &RunSpec,
    stored: &RunSpec,
    mut agents: impl Iterator<Item = &'a str>,
) -> Result<()> {
    agents.try_for_each(|name| wanted.check_sources(stored, name))
}

/// Chooses each agent's games to play again.
pub struct Sampler {
    /// By agent, its best games by their preference. None for one that plays by the clock.
    chosen: Vec<Option<BTreeMap<(bool, u64), SampleGame>>>,
    each: usize,
}

impl Sampler {
    pub fn new(setup: &Setup) -> Self {
        let agents = setup.config().agents.len();
        let chosen = (0..agents).map(|agent| (!setup.arena.is_timed(agent)).then(BTreeMap::new));
        Self { chosen: chosen.collect(), each: (GAMES_IN_ALL / agents).clamp(1, GAMES_OF_AN_AGENT) }
    }

    pub fn see(&mut self, game: &GameResult) {
        let has = |wanted| game.faults().any(|(_, cause)| cause == wanted);
        if has(Cause::Timeout) || game.agents().any(|id| self.chosen[usize::from(id)].is_none()) {
            return;
        }
        // A crash may have been the machine's doing, so any other game is preferred.
        let preference = (has(Cause::Crash), rustc_hash::FxBuildHasher.hash_one(game.id));
        for agent in game.agents() {
            let Some(chosen) = &mut self.chosen[usize::from(agent)] else { continue };
            if chosen.len() < self.each || chosen.keys().next_back() > Some(&preference) {
                chosen.insert(preference, sample(game));
            }
            if chosen.len() > self.each {
                chosen.pop_last();
            }
        }
    }

    pub fn games(self) -> Vec<SampleGame> {
        let mut games = BTreeMap::new();
        for chosen in self.chosen.into_iter().flatten() {
            let only_crashes = chosen.keys().all(|&(is_crash, _)| is_crash);
            let chosen = chosen.into_iter().filter(|((is_crash, _), _)| only_crashes || !is_crash);
            games.extend(chosen.map(|(_, game)| (game.id, game)));
        }
        games.into_values().collect()
    }
}

fn sample(game: &GameResult) -> SampleGame {
    // A stored cost may have either sign.
    let scores = game.seats.iter().map(|seat| seat.score.abs());
    let has_scores = game.has_telling_scores() && !game.is_forfeit();
    let values = (0..game.seats.len()).map(|seat| game.value(seat));
    SampleGame {
        id: game.id,
        deal: game.deal.unwrap_or(0),
        agents: game.agents().collect(),
        trace: game.trace.map(|trace| trace.0),
        values: values.filter(|_| !game.is_forfeit()).collect(),
        scores: scores.filter(|_| has_scores).collect(),
        is_forfeit: game.is_forfeit(),
    }
}

/// Whether two plays of a game agree in all that is known of both. None is a game with no result.
fn agree(one: Option<&SampleGame>, other: Option<&SampleGame>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return one.is_none() == other.is_none() };
    // A spreadsheet rounds the numbers of a file that it saves.
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * a.abs().max(1.0);
    one.is_forfeit == other.is_forfeit
        && one.trace.zip(other.trace).is_none_or(|(a, b)| a == b)
        && one.values.iter().zip(&other.values).all(is_close)
        && one.scores.iter().zip(&other.scores).all(is_close)
}

/// Plays these games again. A different result counts only if its agents are reproducible. Returns
/// the agents whose games were unchanged.
pub fn replay(
    setup: &Setup,
    stored: &[SampleGame],
    threads: Option<usize>,
) -> Result<BTreeSet<AgentId>> {
    let play_again = |games: &[&SampleGame]| {
        let fixtures = games.iter().map(|game| Fixture {
            id: game.id,
            deal: game.deal,
            agents: game.agents.iter().copied().collect(),
        });
        play(setup, fixtures.collect(), threads)
    };
    let outcome = |game: &Played| game.failure().is_none().then(|| sample(&game.result));
    let played = play_again(&Vec::from_iter(stored))?;
    let mut tables = BTreeMap::<BTreeSet<AgentId>, Vec<_>>::new();
    for (was, is) in stored.iter().zip(&played) {
        tables.entry(was.agents.iter().copied().collect()).or_default().push((was, is));
    }
    let differs = |(was, is): &&(&SampleGame, &Played)| !agree(Some(was), outcome(is).as_ref());
    let same = tables.iter().filter(|(_, games)| games.iter().find(differs).is_none());
    let unchanged: BTreeSet<_> = same.flat_map(|(agents, _)| agents).copied().collect();
    'tables: for (agents, games) in &tables {
        let Some((was, is)) = games.iter().find(differs) else { continue };
        let again: Vec<_> = games.iter().map(|(was, _)| *was).collect();
        for _ in 0..STEADY_GAMES.div_ceil(games.len()) {
            for ((_, first), next) in games.iter().zip(play_again(&again)?) {
                if !agree(outcome(first).as_ref(), outcome(&next).as_ref()) {
                    continue 'tables;
                }
            }
        }
        if let Some(failure) = is.failure() {
            bail!("the stored game {} now gives no result: {}", was.id, clip(failure, 700));
        }
        let suspects = suspects(setup, agents, |agent| unchanged.contains(agent));
        let redo = suspects.iter().flat_map(|name| ["--redo", name]);
        let names = list(suspects.iter().map(|name| format!("`{name}`")));
        bail!(
            "the stored game {} now plays out differently, so the game or the code of {names} has changed (in a run, `{}` plays those games again)",
            was.id,
            command_line(redo)
        );
    }
    // Without traces, a few results may well agree by chance.
    let is_telling = |game: &SampleGame| {
        game.trace.is_some() || !game.scores.is_empty() || game.agents.len() == 1
    };
    Ok(if stored.iter().any(is_telling) { unchanged } else { BTreeSet::new() })
}

/// The agents of a table that are likeliest to have changed.
fn suspects<'a>(
    setup: &'a Setup,
    table: &BTreeSet<AgentId>,
    is_unchanged: impl Fn(&AgentId) -> bool,
) -> Vec<&'a str> {
    let agent = |id: &AgentId| &setup.config().agents[usize::from(*id)];
    let suspicion = |id| (!is_unchanged(id), agent(id).is_external() || agent(id).is_hosted());
    let most = table.iter().map(suspicion).max();
    table.iter().filter(|id| Some(suspicion(id)) == most).map(|id| &*agent(id).name).collect()
}

/// Fails unless each agent gets through a game. Only that shows whether a referee or a host can
/// start them, which must be known before stored games are removed.
pub fn rehearse(setup: &Setup, threads: Option<usize>) -> Result<()> {
    if !setup.config().is_refereed() {
        return Ok(());
    }
    let agents = 0..setup.config().agents.len();
    let mut untried: BTreeSet<_> = agents.filter(|&agent| !setup.is_retired(agent)).collect();
    let mut troubles = BTreeMap::new();
    for deal in 0..setup.schedule.deals().min(3) {
        let mut unseated = untried.clone();
        let fixtures = setup.schedule.fixtures_of(deal).filter(|fixture| {
            !fixture.agents().any(|agent| setup.is_retired(agent))
                && fixture.agents().filter(|agent| unseated.remove(agent)).count() > 0
        });
        for game in play(setup, fixtures.collect(), threads)? {
            for seat in &game.result.seats {
                let crash = game.note().filter(|_| seat.fault == Some(Cause::Crash));
                match game.failure().or(crash) {
                    Some(trouble) => drop(troubles.insert(seat.agent.into(), clip(trouble, 2000))),
                    None => drop(untried.remove(&seat.agent.into())),
                }
            }
        }
    }
    match troubles.iter().find(|(agent, _)| untried.contains(*agent)) {
        Some((&agent, trouble)) => bail!(
            "`{}` finished none of its trial games, so the stored games were kept; fix it, or use another folder\n{trouble}",
            setup.config().agents[agent].name
        ),
        None => Ok(()),
    }
}

/// Plays games that are kept nowhere, and returns them in order.
fn play(setup: &Setup, fixtures: Vec<Fixture>, threads: Option<usize>) -> Result<Vec<Played>> {
    let mut games = InOrder(Vec::new());
    let threads = setup.settings(threads).threads.min(fixtures.len());
    let settings = DriverSettings { threads, trial_games: 0, ..setup.settings(None) };
    let mut round = OneRound::of(fixtures.into_iter());
    match driver::run(&mut round, &setup.arena, &mut [&mut games], settings)? {
        DriverEnd::Interrupted => bail!("interrupted before the first game"),
        _ => Ok(games.0),
    }
}

struct InOrder(Vec<Played>);

impl Sink for InOrder {
    fn take(&mut self, game: &Played) -> Result<()> {
        self.0.push(game.clone());
        Ok(())
    }

    fn needs_order(&self) -> bool {
        true
    }
}
