//! What a user asks of the gate, and the trials that answer it.

use std::path::PathBuf;
use std::sync::Arc;

use super::archive::{self, Shelves};
use super::judges::{Comparison, Duel, Floor, Floors};
use super::tables::Table;
use super::trial::Trial;
use super::{Archive, Margin, Verdict, Watcher};
use crate::base::error::{Result, bail};
use crate::base::interrupt;
use crate::base::limits::{GAMES_IN_A_RUN, NAME_CHARACTERS};
use crate::base::names::clip;
use crate::config::{Config, Entrant, Place, whole_number};
use crate::play::registry::Registry;
use crate::tournament::Setup;

const USUAL_BUDGET: u64 = 20_000;

/// An agent's name or spec, as a user wrote it.
#[derive(Clone, Debug)]
pub struct Named {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The candidate and the baseline, to be compared in place of the config's own checks.
    pub agents: Option<[Named; 2]>,
    /// A stored run.
    pub against: Option<PathBuf>,
    pub margin: Margin,
    /// For each check.
    pub max_games: Option<u64>,
    pub threads: Option<usize>,
    pub archive: Archive,
}

/// Reads a number of games that a check may play.
pub fn budget(text: &str) -> Result<u64> {
    whole_number("max_games", text, 2, GAMES_IN_A_RUN)
}

impl Request {
    /// Plays every check. Mistakes in any of them are reported before the first game.
    pub fn run(
        &self,
        registry: &Registry,
        config: Config,
        watcher: &mut dyn Watcher,
    ) -> Result<Verdict> {
        let (mut trials, mut unplayed, mut warnings) = Default::default();
        if let Some(agents) = &self.agents {
            trials = vec![duel(registry, &config, agents, &self.margin, self.max_games)?];
        } else {
            let setup = Setup::new(registry, config)?;
            if let Some(path) = &self.against {
                (trials, unplayed) = self.rematches(registry, &setup, path, &mut warnings)?;
            }
            trials.extend(self.table_trials(registry, &setup)?);
            if trials.is_empty() {
                return Err(setup.config().places.whole().error(
                    "there is nothing to check; give --candidate and --baseline, or --against, or a config with a [[check]] table",
                ));
            }
        }
        if let (Archive::In(out, _), Some(against)) = (&self.archive, &self.against)
            && out.canonicalize().ok() == against.canonicalize().ok()
        {
            bail!("{}: this is the stored run; save the games in another folder", out.display());
        }
        let (mut shelves, mut checks) = (Shelves::new(&self.archive, trials.len())?, Vec::new());
        for (index, mut trial) in trials.into_iter().enumerate() {
            let _deferral = interrupt::defer();
            let keep = !matches!(self.archive, Archive::Nowhere);
            let mut hearing = trial.play(self.threads, keep, watcher)?;
            let finding =
                (!hearing.interrupted).then(|| trial.conclude(&mut hearing)).transpose()?;
            let has_exhibits = finding.as_ref().is_some_and(|finding| !finding.exhibits.is_empty());
            let folder = shelves.folder(index, has_exhibits)?;
            if let Some(folder) = &folder {
                archive::save(registry, &trial.setup, &mut hearing.games, folder)?;
            }
            let Some(mut finding) = finding else { bail!("interrupted before a verdict") };
            if let Some(folder) = &folder {
                archive::add_replays(&mut finding, folder.path());
                archive::add_chart(&mut finding, folder.path())?;
            }
            checks.push(finding);
        }
        Ok(Verdict::new([checks, unplayed].concat(), warnings))
    }

    pub(super) fn table_trials(&self, registry: &Registry, setup: &Setup) -> Result<Vec<Trial>> {
        let trial = |node| match Table::read(node, setup)? {
            Table::Comparison { agents, margin, max_games } => {
                let (margin, max_games) = (self.margin.or(&margin), self.max_games.or(max_games));
                duel(registry, setup.config(), &agents, margin, max_games)
            }
            Table::Floors { agent, floors } => self.floors(registry, setup, agent, &floors),
        };
        setup.config().checks.iter().map(trial).collect()
    }

    fn floors(
        &self,
        registry: &Registry,
        whole: &Setup,
        agent: usize,
        floors: &[Floor],
    ) -> Result<Trial> {
        let config = gauntlet(whole.config(), agent, &opponents(whole, agent));
        let mut setup = Setup::new(registry, config)?;
        let name = &whole.config().agents[agent].name;
        let judge = Floors::new(name, floors, setup.arena.metrics(), setup.schedule.games());
        let deals = setup.schedule.deals();
        limit(&mut setup, deals, self.max_games)?;
        Ok(Trial::new(setup, judge))
    }
}

/// The agents that `agent` meets in a tournament.
pub(super) fn opponents(setup: &Setup, agent: usize) -> Vec<usize> {
    let fixtures = (0..setup.schedule.games_per_deal()).map(|id| setup.schedule.fixture(id));
    let own = fixtures.filter(|fixture| usize::from(fixture.agents[0]) == agent);
    own.filter_map(|fixture| fixture.agents().nth(1)).collect()
}

/// The part of a tournament in which `agent` plays these opponents, or plays alone. The games are
/// those of the whole, since no seed depends on who else is there.
pub(super) fn gauntlet(whole: &Config, agent: usize, opponents: &[usize]) -> Config {
    let agents = [agent].into_iter().chain(opponents.iter().copied());
    let agents: Vec<_> = agents.map(|agent| whole.agents[agent].clone()).collect();
    let gauntlet = opponents.first().map(|_| agents[0].name.clone()).into_iter().collect();
    Config { agents, gauntlet, ..whole.clone() }
}

/// Schedules these many deals, or as many as fit into `max_games`.
pub(super) fn limit(setup: &mut Setup, deals: u64, max_games: Option<u64>) -> Result<()> {
    let affordable = max_games.map_or(deals, |games| games / setup.schedule.games_per_deal());
    setup.manifest.config.games = deals.min(affordable).max(1) * setup.manifest.seats as u64;
    setup.schedule = Arc::new(setup.manifest.schedule()?);
    Ok(())
}

fn duel(
    registry: &Registry,
    config: &Config,
    [candidate, baseline]: &[Named; 2],
    margin: &Margin,
    max_games: Option<u64>,
) -> Result<Trial> {
    let mut agents = vec![
        entrant(registry, config, candidate, "candidate")?,
        entrant(registry, config, baseline, "baseline")?,
    ];
    if agents[0].name == agents[1].name {
        for (agent, role) in agents.iter_mut().zip(["candidate", "baseline"]) {
            agent.name = format!("{} ({role})", clip(&agent.name, NAME_CHARACTERS - 20));
        }
    }
    let names = [0, 1].map(|index| agents[index].name.clone());
    let mut setup =
        Setup::new(registry, Config { agents, gauntlet: Vec::new(), ..config.clone() })?;
    // A referee that reads its deals from files has only as many as `games` says.
    let deals = if config.input.is_some() { setup.schedule.deals() } else { u64::MAX };
    limit(&mut setup, deals, max_games.or(Some(USUAL_BUDGET)))?;
    let comparison = match setup.manifest.seats {
        1 => Comparison::solo(names, margin, config.scoring())?,
        _ => Comparison::versus(names, margin)?,
    };
    Ok(Trial::new(setup, Duel(comparison)))
}

/// The config's agent of this name, or else the agent of this spec.
fn entrant(registry: &Registry, config: &Config, named: &Named, role: &str) -> Result<Entrant> {
    let Named { text, place } = named;
    let is_kind = || {
        let rules = config.game.as_ref().and_then(|game| registry.rules(game, place).ok());
        rules.is_some_and(|rules| rules.agents().iter().any(|(kind, _)| kind == text))
    };
    let is_spec = || config.agents.is_empty() || text.contains([':', '=']) || is_kind();
    if config.agent_index(text).is_some() || !is_spec() {
        return Ok(config.agents[config.require_agent(text, place)?].clone());
    }
    let entrant = match Entrant::parse(text, place.clone()) {
        Err(_) if text.chars().count() > NAME_CHARACTERS => {
            Entrant::named(role, text, place.clone())
        }
        parsed => parsed,
    };
    let base = if matches!(place, Place::Line(..)) { config.base.clone() } else { PathBuf::new() };
    Ok(Entrant { base, ..entrant? })
}
