//! Tuning: searching the ranges of one agent, and then testing the result on fresh deals.
//!
//! The test is an ordinary run of two agents in the same folder, so it has the usual reports.

mod gain;
mod plan;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::gain::Gain;
use self::plan::TuningPlan;
use self::search::TuningScheduler;
use super::{Setup, recheck};
use crate::base::error::Result;
use crate::base::limits::RANGES_OF_AN_AGENT;
use crate::base::threads::all_cores;
use crate::config::{Config, Entrant, Place, Range, Tunable};
use crate::model::RankBy;
use crate::play::driver::{self, DriverEnd, DriverSettings, Sink};
use crate::play::registry::Registry;
use crate::play::{Arena, SwitchingArena};
use crate::report::tuning;
use crate::stats::adaptive::Spsa;
use crate::store::{TunedValue, TuningLog, Workspace, cant_resume, own_files};

/// The names of the test's two agents.
const TUNED: &str = "tuned";
const START: &str = "start";

pub struct Tuning<'a> {
    registry: &'a Registry,
    /// With its defaults filled in. Its agents are the start and then the opponents.
    config: Config,
    tunable: Tunable,
    budget: u64,
    plan: TuningPlan,
    /// While one arena lives, the others use its host's processes.
    _first_arena: Arc<dyn Arena>,
}

/// The values that a finished search found.
pub struct FinishedSearch {
    /// By range, as the agent is given them.
    pub values: Vec<f64>,
}

impl<'a> Tuning<'a> {
    /// Finds every mistake that can be found before the first game.
    pub fn new(
        registry: &'a Registry,
        mut config: Config,
        agent: &str,
        budget: u64,
    ) -> Result<Self> {
        let place = Place::named("--agent");
        let start = config.agents.remove(config.require_agent(agent, &place)?);
        let Some(tunable) = start.tunable.as_deref().cloned() else {
            return Err(start.places.whole().error(format!(
                "`{agent}` has no range to search; write one in place of a value, as in exploration = {{ min = 0.1, max = 5.0 }}"
            )));
        };
        if tunable.ranges.len() > RANGES_OF_AN_AGENT {
            return Err(start.places.whole().error(format!(
                "`{agent}` has more ranges than the limit of {RANGES_OF_AN_AGENT}; fix some of them"
            )));
        }
        config.gauntlet.clear();
        config.cross_play = false;
        // Of two agents, a Nash ranking says no more than who won.
        config.rank_by =
            config.rank_by.map(|own| if own == RankBy::Nash { RankBy::Wins } else { own });
        let dimensions = tunable.ranges.len();
        let ends = [("lowest", 0.0), ("highest", 1.0)]
            .map(|(name, end)| candidate(&tunable, name, &vec![end; dimensions]));
        let ends = Setup::unstored(
            registry,
            Config { agents: ends.into_iter().collect::<Result<_>>()?, ..config.clone() },
        )?;
        let seats = ends.manifest.seats;
        let inputs = config.input.is_some().then(|| ends.schedule.deals());
        let has_opponents = seats > 1 && !config.agents.is_empty();
        let plan = TuningPlan::new(budget, seats, Spsa::pairs(dimensions), has_opponents, inputs)?;
        config.agents.retain(|_| has_opponents);
        config.agents.insert(0, start);
        config.rank_by = ends.config().rank_by;
        Ok(Self { registry, config, tunable, budget, plan, _first_arena: ends.arena })
    }

    pub fn ranges(&self) -> &[Range] {
        &self.tunable.ranges
    }

    /// The agent's line in a config, with these values in place of its ranges.
    pub fn config_line(&self, values: &[f64]) -> String {
        self.tunable.config_line(values)
    }

    pub fn search_games(&self) -> u64 {
        self.plan.games_before(self.plan.steps())
    }

    fn least_distances(&self, position: &[f64]) -> Vec<f64> {
        self.ranges().iter().zip(position).map(|(range, &at)| range.least_distance(at)).collect()
    }

    fn setup(&self, agents: Vec<Entrant>) -> Result<Setup> {
        Setup::unstored(self.registry, Config { agents, ..self.config.clone() })
    }

    /// The candidates at these positions, and one of the opponents, each in its turn.
    fn step_setup(&self, step: usize, positions: &[Vec<f64>]) -> Result<Setup> {
        let mut agents = Vec::new();
        for (position, number) in positions.iter().zip(1..) {
            agents.push(candidate(&self.tunable, &format!("candidate {number}"), position)?);
        }
        agents.extend(self.opponent_of(step).map(|agent| self.config.agents[agent].clone()));
        self.setup(agents)
    }

    fn opponent_of(&self, step: usize) -> Option<usize> {
        Some(1 + self.plan.opponents_before(step).checked_rem(self.config.agents.len() - 1)?)
    }

    /// Refuses a log whose games now go another way.
    /// Returns whether the games have shown that no agent has changed.
    fn recheck(&self, log: &TuningLog, threads: Option<usize>) -> Result<bool> {
        let mut spsa = self.new_spsa();
        let mut is_unchanged = log.steps().is_empty() || !log.samples().is_empty();
        for (step, observation) in log.steps().iter().enumerate() {
            if let Some(games) = log.samples().get(&step) {
                let unchanged = recheck::replay(&self.next_step_setup(&spsa)?, games, threads)?;
                let mut agents = games.iter().flat_map(|game| &game.agents);
                is_unchanged &= !games.is_empty() && agents.all(|agent| unchanged.contains(agent));
            }
            spsa.step(&self.least_distances(spsa.centre()), observation);
        }
        Ok(is_unchanged)
    }

    /// The candidates of the step that `spsa` is to take next.
    fn next_step_setup(&self, spsa: &Spsa) -> Result<Setup> {
        let mut positions = spsa.probes(&self.least_distances(spsa.centre())).concat();
        positions.push(spsa.centre().to_vec());
        self.step_setup(spsa.steps_taken(), &positions)
    }

    fn new_spsa(&self) -> Spsa {
        let start = self.ranges().iter().map(|range| range.start_position()).collect();
        Spsa::new(start, self.plan.steps(), self.config.seed)
    }

    /// Finds every reason not to start, and then opens the log of the search in the workspace.
    pub fn begin(
        &mut self,
        workspace: &mut Workspace,
        threads: Option<usize>,
    ) -> Result<TuningLog> {
        let twin = Entrant { name: "its twin".into(), ..self.config.agents[0].clone() };
        let agents = [self.config.agents.clone(), vec![twin]].concat();
        let setup = Setup::new(self.registry, Config { agents, ..self.config.clone() })?;
        setup.require_bots()?;
        let (folder, _) = workspace.task("")?;
        let spsa = self.new_spsa();
        let first_step = self.next_step_setup(&spsa)?;
        for config in [first_step.config(), setup.config()] {
            folder.check_room(own_files::logs(config))?;
        }
        folder.check_room_for(&self.test_of(&values_at(&self.tunable, spsa.centre()))?.manifest)?;
        folder.check_room(tuning::files(self.ranges().len()))?;
        let ranges = self.ranges().iter().map(ToString::to_string).collect();
        let mut log = TuningLog::new(folder.clone(), ranges, self.budget)?;
        let earlier = if workspace.is_resumed() { log.resume(&setup.manifest)? } else { None };
        self.plan.takes_opponents_by_step = log.takes_opponents_by_step();
        if let Some(earlier) = earlier {
            let checked = self.recheck(&log, threads).and_then(|is_unchanged| {
                let doubted = setup.config().agent_names().into_iter().filter(|_| !is_unchanged);
                recheck::check_sources(&setup.manifest.config, &earlier.config, doubted)
            });
            checked.map_err(|cause| cant_resume(folder.path(), &cause))?;
        } else {
            setup.refuse_searches_for_costs(None)?;
        }
        if workspace.replaces_a_job() {
            recheck::rehearse(&setup, threads)?;
        }
        workspace.begin()?;
        log.begin(&setup.manifest)?;
        Ok(log)
    }

    /// The games of the steps in a log.
    pub fn games_in(&self, log: &TuningLog) -> u64 {
        self.plan.games_before(log.steps().len().min(self.plan.steps()))
    }

    /// Plays the steps that the log lacks, if there is one. None if it was interrupted.
    pub fn search(
        &self,
        log: Option<TuningLog>,
        threads: Option<usize>,
        sink: &mut dyn Sink,
    ) -> Result<Option<FinishedSearch>> {
        let first =
            self.step_setup(0, &[vec![0.0; self.ranges().len()], vec![1.0; self.ranges().len()]])?;
        let settings = DriverSettings {
            threads: threads.unwrap_or_else(all_cores),
            ..first.settings(threads)
        };
        let arena = Arc::new(SwitchingArena::new(first.arena));
        let mut search = TuningScheduler::new(self, arena.clone(), log);
        if driver::run(&mut search, &(arena as Arc<dyn Arena>), &mut [sink], settings)?
            == DriverEnd::Interrupted
        {
            return Ok(None);
        }
        let values = values_at(&self.tunable, &search.spsa.best());
        if let Some(log) = &mut search.log {
            let found = self.describe(&values, search.spsa.path());
            tuning::write_path(log.folder(), &found)?;
            log.conclude(found)?;
        }
        Ok(Some(FinishedSearch { values }))
    }

    /// Each range with its value, and the `path` of positions that led to it.
    fn describe(&self, values: &[f64], path: &[Vec<f64>]) -> Vec<TunedValue> {
        let ranges = self.ranges().iter().zip(values).enumerate();
        let described = ranges.map(|(index, (range, &found))| {
            let Range { min, max, is_log, start, .. } = *range;
            let steps = path.iter().enumerate();
            let path =
                steps.map(|(step, at)| (self.plan.games_before(step), range.value_at(at[index])));
            TunedValue {
                name: range.name.clone(),
                min,
                max,
                is_log,
                start,
                found,
                path: path.collect(),
            }
        });
        described.collect()
    }

    /// The final test: the tuned values against the starting ones, on deals that the search never
    /// saw.
    pub fn test(&self, found: &FinishedSearch) -> Result<Setup> {
        self.test_of(&found.values)
    }

    fn test_of(&self, values: &[f64]) -> Result<Setup> {
        let start = Entrant { name: START.into(), sweep: None, ..self.config.agents[0].clone() };
        let agents = vec![self.tunable.with_values(TUNED, values)?, start];
        let games = self.plan.test_deals * self.plan.seats as u64;
        Setup::new(self.registry, Config { agents, games, ..self.config.clone() })
    }
}

fn values_at(tunable: &Tunable, position: &[f64]) -> Vec<f64> {
    tunable.ranges.iter().zip(position).map(|(range, &at)| range.value_at(at)).collect()
}

fn candidate(tunable: &Tunable, name: &str, position: &[f64]) -> Result<Entrant> {
    tunable.with_values(name, &values_at(tunable, position))
}
