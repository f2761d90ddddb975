//! The config of a job, from a file, from flags or from code.
//!
//! `keys` defines each key once. Every source goes through that table, so they all accept the same
//! values and give the same errors.

mod adjudication;
mod agent_spec;
mod agents;
mod book;
mod checks;
mod clock;
mod command;
mod criteria;
mod entrant;
mod file;
mod forms;
mod keys;
mod margin;
mod node;
mod place;
mod range;
mod schedule;
mod schema;
mod spec;
mod stored;
mod suite;
mod tunable;
mod values;
mod version;

use std::time::Duration;

use topseed_games::suggest;

pub use self::adjudication::{DrawRule, ResignRule};
pub use self::agent_spec::{AgentSpec, changed_file, differing_file, masked};
pub use self::checks::{AgentReference, CheckReader, CheckTable, Floor, FloorLimit};
pub use self::clock::TimeControl;
pub use self::command::{relocate, split_command};
pub use self::criteria::{Criteria, EloModel, ForfeitRule};
pub use self::entrant::{CLOCK_OPTION, ENGINE_OPTION, EXEC, Entrant, HOSTED, Sweep, UCI};
pub use self::forms::FlagShape;
pub use self::keys::{Config, KEYS, Key, KeyEffect, KeyRequirement, RULES_KEYS, json_schema};
pub use self::margin::{Margin, MarginSize};
pub use self::node::Node;
pub use self::place::{Place, Places};
pub use self::range::Range;
pub use self::spec::{Rules, RunSpec};
pub use self::stored::SECRETS_VARIABLE;
pub use self::tunable::Tunable;
pub use self::values::{
    BookContents, BookOrder, RecordedDeals, SourceHashes, Stream, WrittenDuration, rank_by, value,
    whole_number,
};
pub use self::version::{CargoProgram, Checkout, Version};
use crate::base::error::{Error, Result};
use crate::base::limits::AGENTS_IN_A_RUN;
use crate::base::paths::publishable;
use crate::model::{Objective, RankBy, Scoring, VarietySource};

impl Config {
    /// Sets a key to one value, written as on the command line.
    pub fn set(&mut self, key: &str, text: &str, place: Place) -> Result<()> {
        self.take(&Node::of_text(key, text, place))
    }

    /// Sets the key that `node` is a value of.
    pub fn take(&mut self, node: &Node) -> Result<()> {
        node.key_among(KEYS, |key| key.name)?.read(node, self)?;
        self.places.set(&node.key, node.place.clone());
        Ok(())
    }

    /// Whether a referee or a host runs the games.
    pub fn is_refereed(&self) -> bool {
        self.referee.is_some() || self.host.is_some()
    }

    /// The keys that apply only where topseed or a host asks for the moves, and whether each is
    /// given.
    pub fn move_rules(&self) -> Vec<(&'static str, bool)> {
        let keys = KEYS
            .iter()
            .filter(|key| matches!(key.needs, KeyRequirement::Moves | KeyRequirement::Chess));
        keys.map(|key| (key.name, key.is_given(self))).collect()
    }

    /// Refuses the first key that is given though what it needs `is_missing`.
    pub fn refuse_keys(
        &self,
        cause: &str,
        is_missing: impl Fn(KeyRequirement) -> bool,
    ) -> Result<()> {
        let refused = KEYS.iter().find(|key| is_missing(key.needs) && key.is_given(self));
        refused.map_or(Ok(()), |key| Err(self.refusal(key.name, cause)))
    }

    /// Refuses a key that only modifies another one, which is not given.
    pub fn refuse_lone_keys(&self) -> Result<()> {
        let is_given = |key: &Key| key.is_given(self) || key.name == "clock" && self.has_clocks();
        KEYS.iter().filter(|key| !is_given(key)).try_for_each(|key| {
            let cause = format!("needs a `{}`", key.name);
            self.refuse_keys(&cause, |needs| needs == KeyRequirement::Key(key.name))
        })
    }

    /// The error for a key that can't apply.
    pub fn refusal(&self, key: &str, cause: &str) -> Error {
        self.places.of(key).error(format!("`{key}` {cause}; remove it"))
    }

    pub fn add_agent(&mut self, entrant: Entrant) -> Result<()> {
        let Entrant { name, places, .. } = &entrant;
        if self.agents.len() == AGENTS_IN_A_RUN {
            return Err(places
                .whole()
                .error("there are more agents than the limit of 1,000; split the run"));
        }
        if self.agent_index(name).is_some() {
            return Err(places.whole().error(format!(
                "two agents are named `{name}`; give one another name, as in other={}",
                entrant.kind
            )));
        }
        self.agents.push(entrant);
        Ok(())
    }

    /// An agent without a name of its own is also found by its spec, as that was typed.
    pub fn agent_index(&self, name: &str) -> Option<usize> {
        let find = |name: &str| self.agents.iter().position(|agent| agent.name == name);
        find(name).or_else(|| name.contains(':').then(|| find(&publishable(name)))?)
    }

    pub fn agent(&self, name: &str) -> Option<&Entrant> {
        self.agent_index(name).map(|index| &self.agents[index])
    }

    pub fn agent_names(&self) -> Vec<&str> {
        self.agents.iter().map(|agent| agent.name.as_str()).collect()
    }

    /// The index of an agent that a user named at `place`.
    pub fn require_agent(&self, name: &str, place: &Place) -> Result<usize> {
        let unknown =
            || format!("no agent is named `{name}`; {}", suggest(name, &self.agent_names()));
        self.agent_index(name).ok_or_else(|| place.error(unknown()))
    }

    /// What a game of so many sides is worth.
    pub fn objective(&self, sides: usize) -> Objective {
        Objective::new(sides, self.rank_by, self.scoring())
    }

    pub fn scoring(&self) -> Scoring {
        Scoring {
            lower_is_better: self.lower_is_better,
            relative: self.relative,
            failure_score: self.failure_score,
            zero_is_real: self.zero_is_real,
        }
    }

    /// What makes the deals of a game with this many `seats` differ from each other.
    pub fn luck(&self, seats: usize) -> VarietySource {
        let is_solo_game = seats == 1 && self.game.is_some();
        let has_stakes = seats > 1 && self.rank_by == Some(RankBy::Score);
        if self.has_chance || self.openings == 0 && (is_solo_game || has_stakes) {
            VarietySource::Chance
        } else {
            VarietySource::Positions
        }
    }

    /// Whether the config or any agent has a `clock`.
    pub fn has_clocks(&self) -> bool {
        self.clock.is_some() || self.agents.iter().any(|agent| agent.clock.is_some())
    }

    /// Each of a deal's `features`, with its value.
    pub fn features_of(&self, deal: u32) -> impl Iterator<Item = (&String, f64)> {
        let values = self.deal_features.get(deal as usize).into_iter().flatten();
        self.features.iter().zip(values.copied())
    }

    pub fn move_time(&self) -> Option<Duration> {
        self.move_time.map(|time| time.0)
    }

    /// The time after which an external bot forfeits.
    pub fn move_limit(&self) -> Duration {
        self.move_limit_for(self.move_time())
    }

    /// The same, for one that is told to think for this time.
    pub fn move_limit_for(&self, move_time: Option<Duration>) -> Duration {
        let usual = move_time.map_or(Duration::from_secs(10), |time| time + Duration::from_secs(1));
        self.move_limit.map_or(usual, |limit| limit.0)
    }

    pub fn game_limit(&self) -> Duration {
        self.game_limit.map_or(Duration::from_secs(600), |limit| limit.0)
    }
}
