//! The names of the agents and metrics that a [`GameResult`](super::GameResult) refers to by
//! number.

use rustc_hash::FxHashMap;

use super::AgentId;
use crate::base::error::{Result, bail};
use crate::base::limits::AGENTS_IN_A_FILE;
use crate::base::names;

/// The agents and metrics that a set of rows refers to. It grows as rows are read.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    agents: Vec<String>,
    ids: FxHashMap<String, AgentId>,
    /// The names of [`GameResult::metrics`](super::GameResult::metrics).
    pub metrics: Vec<String>,
}

impl Roster {
    /// The names, by [`AgentId`].
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    pub fn name(&self, agent: AgentId) -> &str {
        &self.agents[usize::from(agent)]
    }

    pub fn find(&self, name: &str) -> Option<AgentId> {
        self.ids.get(name).copied()
    }

    /// The number of the agent with this name, who is added if new.
    pub fn enter(&mut self, name: &str) -> Result<AgentId> {
        if let Some(id) = self.find(name) {
            return Ok(id);
        }
        names::check(name)?;
        if self.agents.len() == AGENTS_IN_A_FILE {
            bail!("there are more agents than the limit of 5,000; split the results");
        }
        let id = self.agents.len() as AgentId;
        self.agents.push(name.to_owned());
        self.ids.insert(name.to_owned(), id);
        Ok(id)
    }
}
