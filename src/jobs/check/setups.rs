//! The tournaments that checks play: a duel of two agents, or one agent's part of a larger one.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::format::clip;
use crate::base::limits::{GAMES_IN_A_RUN, NAME_CHARACTERS};
use crate::config::{AgentReference, Config, Entrant, Place};
use crate::jobs::Setup;
use crate::play::registry::Registry;
use crate::versions;

/// The agents that `agent` meets in a tournament.
pub fn opponents(setup: &Setup, agent: usize) -> Vec<usize> {
    let config = setup.config();
    let runs_gauntlet = |agent: usize| config.gauntlet.contains(&config.agents[agent].name);
    let meets = |&other: &usize| match config.gauntlet.is_empty() {
        true => other != agent && setup.manifest.seats > 1,
        false => runs_gauntlet(other) != runs_gauntlet(agent),
    };
    (0..config.agents.len()).filter(meets).collect()
}

/// The part of a tournament in which `agent` plays these opponents, or plays alone. The games are
/// those of the whole, since no seed depends on who else is there.
pub fn gauntlet(whole: &Config, agent: usize, opponents: &[usize]) -> Config {
    let agents = [agent].into_iter().chain(opponents.iter().copied());
    let agents: Vec<_> = agents.map(|agent| whole.agents[agent].clone()).collect();
    let gauntlet = opponents.first().map(|_| agents[0].name.clone()).into_iter().collect();
    Config { agents, gauntlet, check: Vec::new(), ..whole.clone() }
}

/// Schedules these many deals, or as many as fit into `max_games`.
pub fn limit(setup: &mut Setup, deals: u64, max_games: Option<u64>) -> Result<()> {
    let affordable = max_games.unwrap_or(GAMES_IN_A_RUN) / setup.schedule.games_per_deal();
    let games = setup.schedule.games_for(deals.min(affordable).max(1));
    setup.manifest.config = setup.manifest.config.with_games(games);
    setup.schedule = Arc::new(setup.manifest.schedule()?);
    Ok(())
}

/// Up to so many games of a candidate against a baseline, in the config's game.
pub fn duel_setup(
    registry: &Registry,
    config: &Config,
    mut agents: [Entrant; 2],
    most_games: u64,
) -> Result<Setup> {
    if agents[0].name == agents[1].name {
        for (agent, role) in agents.iter_mut().zip(["candidate", "baseline"]) {
            agent.name = format!("{} ({role})", clip(&agent.name, NAME_CHARACTERS - 20));
        }
    }
    let candidate = agents[0].name.clone();
    let duel =
        Config { agents: agents.into(), gauntlet: Vec::new(), check: Vec::new(), ..config.clone() };
    let mut setup = Setup::new(registry, duel)?;
    if setup.manifest.seats > 2 {
        // The candidate takes one seat, and the baseline all the others.
        setup.manifest.config = setup.manifest.config.with_gauntlet(&candidate);
        setup.schedule = Arc::new(setup.manifest.schedule()?);
    }
    // A referee that reads its deals from files has only as many as `games` says.
    let deals = if config.input.is_some() { setup.schedule.deals() } else { u64::MAX };
    limit(&mut setup, deals, Some(most_games))?;
    Ok(setup)
}

/// The config's agent of this name, or else the agent of this spec.
pub fn entrant(
    registry: &Registry,
    config: &Config,
    named: &AgentReference,
    role: &str,
) -> Result<Entrant> {
    let AgentReference { text, place } = named;
    let pinned = |mut agent| versions::pin(&mut agent, config).map(|()| agent);
    let is_kind = || {
        let rules = registry.rules_of(config);
        rules.is_ok_and(|rules| rules.agents().iter().any(|(kind, _)| kind == text))
    };
    let is_spec = || config.agents.is_empty() || text.contains([':', '=', '@']) || is_kind();
    if config.agent_index(text).is_some() || !is_spec() {
        return pinned(config.agents[config.require_agent(text, place)?].clone());
    }
    let entrant = match Entrant::parse(text, place.clone()) {
        Err(_) if text.chars().count() > NAME_CHARACTERS => {
            Entrant::named(role, text, place.clone())
        }
        parsed => parsed,
    };
    let base = if matches!(place, Place::Line(..)) { config.base.clone() } else { PathBuf::new() };
    pinned(Entrant { base, ..entrant? })
}
