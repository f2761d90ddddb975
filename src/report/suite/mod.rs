//! The report of a suite: each task's own standings, and figures over all the tasks.

mod charts;
mod page;
mod scale;
mod warnings;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

pub use self::scale::Normalize;
use self::scale::Scale;
use super::{About, Observations, Overview, Part};
use crate::base::error::{Result, bail};
use crate::stats::suite::{self, Cells, Figure};

/// Past this many agents, only pairs with the leader or of neighbours are listed.
const ALL_PAIRS_UP_TO: usize = 20;

/// What a suite's report is made of.
pub struct Suite {
    pub tasks: Vec<(Part, Observations)>,
    pub slices: Vec<Part>,
    /// The tasks of which no game has been played.
    pub unplayed: Vec<String>,
    pub normalize: Normalize,
    pub about: About,
}

/// One agent's cells, by the number of the task.
#[derive(Default)]
struct Agent {
    name: String,
    games: u64,
    cells: BTreeMap<usize, Vec<f64>>,
    /// Its mean on each task, between the task's worst and best cell.
    grid: BTreeMap<usize, f64>,
    /// Over the tasks that the standings rest on, if it played them.
    iqm: Option<Figure>,
}

#[derive(Serialize)]
struct Standing {
    rank: Option<usize>,
    agent: String,
    iqm: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
    mean: Option<f64>,
    median: Option<f64>,
    tasks: usize,
    games: u64,
}

#[derive(Serialize)]
struct Pair {
    a: String,
    b: String,
    p_improve: f64,
    low: Option<f64>,
    high: Option<f64>,
    /// How many both played.
    tasks: usize,
}

/// A suite with its figures.
struct Ranked {
    suite: Suite,
    /// Best first.
    agents: Vec<Agent>,
    /// The tasks that the standings rest on.
    common: Vec<usize>,
    /// Whether the cells are costs that were not normalised.
    are_costs: bool,
    pairs: Vec<Pair>,
}

impl Suite {
    pub fn report(self) -> Result<Overview> {
        let are_costs = self.has_raw_costs()?;
        let mut agents = self.agents()?;
        let common = common_tasks(&agents);
        agents.par_iter_mut().for_each(|agent| {
            agent.iqm = agent.on(&common).map(|tasks| suite::iqm(&tasks));
        });
        let sign = if are_costs { 1.0 } else { -1.0 };
        let cost = |agent: &Agent| agent.iqm.map_or(f64::INFINITY, |iqm| sign * iqm.value);
        agents.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        let pairs = pairs(&agents, are_costs);
        Ok(Ranked { suite: self, agents, common, are_costs, pairs }.overview())
    }

    fn has_raw_costs(&self) -> Result<bool> {
        let costs = self.tasks.iter().filter(|(task, _)| task.summary.ascending()).count();
        let is_raw = matches!(self.normalize, Normalize::None);
        if is_raw && (1..self.tasks.len()).contains(&costs) {
            bail!("--normalize none: only some of the tasks' scores are costs; use `range`");
        }
        Ok(is_raw && costs > 0)
    }

    /// In the order of their names.
    fn agents(&self) -> Result<Vec<Agent>> {
        let mut agents = BTreeMap::<&str, Agent>::new();
        for (number, (task, observations)) in self.tasks.iter().enumerate() {
            let are_costs = task.summary.ascending();
            let range = Scale::of(observations.iter().flatten().map(|cell| cell.value), are_costs);
            let name = task.task.as_deref().unwrap_or_default();
            let scale = self.normalize.scale(name, range, are_costs)?;
            for (standing, scores) in task.summary.standings.iter().zip(observations) {
                if scores.is_empty() {
                    continue;
                }
                let mut cells: Vec<_> = scores.iter().map(|score| score.value).collect();
                let agent = agents.entry(&standing.agent).or_default();
                agent.games += standing.games;
                agent.grid.insert(number, range.apply(suite::mean(&cells)));
                cells.iter_mut().for_each(|cell| *cell = scale.apply(*cell));
                if !suite::mean(&cells).is_finite() {
                    bail!("{name}: its scores are too large to add up; scale them down");
                }
                cells.sort_by(f64::total_cmp);
                agent.cells.insert(number, cells);
            }
        }
        Ok(agents.into_iter().map(|(name, agent)| Agent { name: name.into(), ..agent }).collect())
    }
}

impl Agent {
    /// Its cells on these tasks, if it played them all.
    fn on(&self, tasks: &[usize]) -> Option<Vec<Cells<'_>>> {
        tasks.iter().map(|task| self.cells.get(task).map(Vec::as_slice)).collect()
    }
}

/// The tasks that all agents played. If there is none, those of the agent that played most.
fn common_tasks(agents: &[Agent]) -> Vec<usize> {
    let busiest = agents.iter().rev().max_by_key(|agent| agent.cells.len());
    let most: Vec<_> = busiest.into_iter().flat_map(|agent| agent.cells.keys().copied()).collect();
    let mut common = most.clone();
    common.retain(|task| agents.iter().all(|agent| agent.cells.contains_key(task)));
    if common.is_empty() { most } else { common }
}

fn pairs(agents: &[Agent], are_costs: bool) -> Vec<Pair> {
    let all = (0..agents.len()).flat_map(|a| (a + 1..agents.len()).map(move |b| (a, b)));
    let listed = all.filter(|&(a, b)| agents.len() <= ALL_PAIRS_UP_TO || a == 0 || a + 1 == b);
    let listed: Vec<_> = listed.collect();
    listed.into_par_iter().filter_map(|(a, b)| pair(&agents[a], &agents[b], are_costs)).collect()
}

/// None if they have no task in common.
fn pair(a: &Agent, b: &Agent, are_costs: bool) -> Option<Pair> {
    let shared: Vec<_> =
        a.cells.keys().copied().filter(|task| b.cells.contains_key(task)).collect();
    shared.first()?;
    let [higher, lower] = if are_costs { [b, a] } else { [a, b] };
    let chance = suite::probability_of_improvement(&higher.on(&shared)?, &lower.on(&shared)?);
    Some(Pair {
        a: a.name.clone(),
        b: b.name.clone(),
        p_improve: chance.value,
        low: chance.interval.map(|interval| interval.low),
        high: chance.interval.map(|interval| interval.high),
        tasks: shared.len(),
    })
}

impl Ranked {
    fn tasks(&self) -> impl ExactSizeIterator<Item = &Part> + Clone {
        self.suite.tasks.iter().map(|(task, _)| task)
    }

    fn games(&self) -> u64 {
        self.tasks().map(|task| task.summary.games).sum()
    }

    fn standings(&self) -> Vec<Standing> {
        let standings = self.agents.iter().zip(1..).map(|(agent, rank)| {
            let interval = agent.iqm.and_then(|iqm| iqm.interval);
            let centres = agent.on(&self.common).map(|tasks| suite::mean_and_median(&tasks));
            Standing {
                rank: agent.iqm.map(|_| rank),
                agent: agent.name.clone(),
                iqm: agent.iqm.map(|iqm| iqm.value),
                low: interval.map(|interval| interval.low),
                high: interval.map(|interval| interval.high),
                mean: centres.map(|[mean, _]| mean),
                median: centres.map(|[_, median]| median),
                tasks: agent.cells.len(),
                games: agent.games,
            }
        });
        standings.collect()
    }
}
