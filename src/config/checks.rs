//! A config's `[[check]]` tables.

use std::time::Duration;

use serde_json::{Value, json};
use topseed_games::suggest;

use super::schema::{self, TableKey};
use super::{Config, Criteria, Node, Place, criteria, value, whole_number};
use crate::base::error::Result;
use crate::base::limits::CHECKS_IN_A_CONFIG;
use crate::model::RankBy;

const RATE: &str = "{ max_tile = 2048, rate = 0.75 }";

const ROLES: [&str; 2] = ["candidate", "baseline"];

type ReadFloor = fn(&CheckReader, &Node) -> Result<Vec<Floor>>;

/// The keys that go with `agent`.
const FLOORS: &[TableKey<ReadFloor>] = &[
    TableKey::new("min_mean", "The least mean score", schema::number, |reader, node| {
        reader.mean(node, FloorLimit::AtLeast).map(|floor| vec![floor])
    }),
    TableKey::new("max_mean", "The greatest mean score", schema::number, |reader, node| {
        reader.mean(node, FloorLimit::AtMost).map(|floor| vec![floor])
    }),
    TableKey::new(
        "min_rate",
        "How often a metric must reach a level",
        rate_schema,
        |reader, node| reader.rate(node, FloorLimit::AtLeast).map(|floor| vec![floor]),
    ),
    TableKey::new(
        "max_rate",
        "How often a metric may reach a level",
        rate_schema,
        |reader, node| reader.rate(node, FloorLimit::AtMost).map(|floor| vec![floor]),
    ),
    TableKey::new("max_losses", "The games that it may lose", schema::count, |reader, node| {
        reader.losses(node).map(|floor| vec![floor])
    }),
    TableKey::new("max_time_per_move", "Its longest mean time", schema::time, |reader, node| {
        reader.time_per_move(node).map(|floor| vec![floor])
    }),
    TableKey::new(
        "min_count",
        "The least mean of each count for a game",
        counts_schema,
        |_, node| counts(node, FloorLimit::AtLeast),
    ),
    TableKey::new(
        "max_count",
        "The greatest mean of each count for a game",
        counts_schema,
        |_, node| counts(node, FloorLimit::AtMost),
    ),
];

fn counts_schema() -> Value {
    schema::map_of(schema::number())
}

fn counts(entry: &Node, limit: fn(f64) -> FloorLimit) -> Result<Vec<Floor>> {
    let floor = |count: &Node| {
        Ok(Floor::Count {
            name: count.key.clone(),
            limit: limit(count.parse(value)?),
            place: count.place.clone(),
        })
    };
    entry.table("{ tokens = 5000 }")?.iter().map(floor).collect()
}

fn rate_schema() -> Value {
    let rate = json!({ "type": "number", "minimum": 0, "maximum": 1 });
    let shape = json!({
        "properties": { "rate": rate },
        "required": ["rate"],
        "minProperties": 2,
        "maxProperties": 2,
    });
    schema::with(schema::map_of(schema::number()), shape)
}

pub(super) fn schema() -> Value {
    let agent = json!({ "description": "An agent's name, or a spec", "type": "string" });
    let roles = ROLES.into_iter().map(|role| (role, agent.clone()));
    let comparison = roles.chain(criteria::KEYS.iter().map(TableKey::property));
    let floors =
        [("agent", schema::text())].into_iter().chain(FLOORS.iter().map(TableKey::property));
    let tables = [schema::table(comparison, &ROLES), schema::table(floors, &["agent"])];
    json!({ "type": "array", "items": schema::any_of(tables) })
}

fn comparison_keys() -> Vec<&'static str> {
    ROLES.into_iter().chain(criteria::KEYS.iter().map(|key| key.name)).collect()
}

fn floor_keys() -> Vec<&'static str> {
    ["agent"].into_iter().chain(FLOORS.iter().map(|key| key.name)).collect()
}

pub enum CheckTable {
    Comparison { agents: [AgentReference; 2], criteria: Criteria },
    Floors { agent: usize, floors: Vec<Floor> },
}

/// An agent's name or spec, as a user wrote it.
#[derive(Clone, Debug)]
pub struct AgentReference {
    pub text: String,
    pub place: Place,
}

/// A limit on one agent's own figures, such as `min_mean`.
#[derive(Clone, Debug)]
pub enum Floor {
    Mean(FloorLimit),
    /// Of the games in which a metric, the score or the moves reach a level.
    Rate {
        metric: String,
        level: f64,
        limit: FloorLimit,
        place: Place,
    },
    /// Of a count's mean for a game.
    Count {
        name: String,
        limit: FloorLimit,
        place: Place,
    },
    Losses(u64),
    TimePerMove(Duration),
}

#[derive(Clone, Copy, Debug)]
pub enum FloorLimit {
    AtLeast(f64),
    AtMost(f64),
}

/// Reads the tables, once the game is known.
pub struct CheckReader<'a> {
    pub config: &'a Config,
    pub seats: usize,
    /// Those that every game has.
    pub metrics: Vec<String>,
}

impl CheckReader<'_> {
    pub fn tables(&self) -> Result<Vec<CheckTable>> {
        if let Some(table) = self.config.check.get(CHECKS_IN_A_CONFIG) {
            let message =
                "there are more [[check]] tables than the limit of 1,000; split the config";
            return Err(table.place.error(message));
        }
        self.config.check.iter().map(|table| self.table(table)).collect()
    }

    fn table(&self, table: &Node) -> Result<CheckTable> {
        let entries = table.table("[[check]]")?;
        let known = [comparison_keys(), floor_keys()].concat();
        entries.iter().try_for_each(|entry| entry.key_among(&known, |key| key).map(drop))?;
        match find(entries, "agent") {
            Some(agent) => self.floors(agent, entries),
            None => comparison(table, entries),
        }
    }

    fn floors(&self, agent: &Node, entries: &[Node]) -> Result<CheckTable> {
        if let Some(Node { key, place, .. }) = stray(entries, &floor_keys()) {
            let fix = "move it to a [[check]] with `candidate` and `baseline`";
            return Err(place.error(format!("`{key}` doesn't go with `agent`; {fix}")));
        }
        let floors = entries.iter().filter(|entry| entry.key != "agent");
        let floor = |entry: &Node| (entry.key_among(FLOORS, |key| key.name)?.read)(self, entry);
        let floors = floors.map(floor).collect::<Result<Vec<_>>>()?.concat();
        if floors.is_empty() {
            let keys = floor_keys()[1..].join(", ");
            return Err(agent.place.error(format!("this check has no floor; add one of: {keys}")));
        }
        let agent = self.config.require_agent(agent.text()?, &agent.place)?;
        Ok(CheckTable::Floors { agent, floors })
    }

    fn mean(&self, entry: &Node, limit: fn(f64) -> FloorLimit) -> Result<Floor> {
        let has_scores = self.seats == 1 || self.config.rank_by == Some(RankBy::Score);
        let mean = entry.parse(value)?;
        if !has_scores && !(0.0..=1.0).contains(&mean) {
            let fix = "use a number from 0 to 1, or rank by score";
            return Err(entry.place.error(format!("by wins the mean is points per game; {fix}")));
        }
        Ok(Floor::Mean(limit(mean)))
    }

    fn losses(&self, entry: &Node) -> Result<Floor> {
        if self.seats == 1 {
            let fix = "use min_rate = { score = 100, rate = 1 }";
            return Err(entry.place.error(format!("a solo game has no losses; {fix}")));
        }
        entry.parse(|key, text| whole_number(key, text, 0, u64::MAX)).map(Floor::Losses)
    }

    fn time_per_move(&self, entry: &Node) -> Result<Floor> {
        if self.config.referee.is_some() {
            let message = "a referee doesn't report the time of moves; remove `max_time_per_move`";
            return Err(entry.place.error(message));
        }
        entry.parse(value).map(Floor::TimePerMove)
    }

    fn rate(&self, entry: &Node, limit: fn(f64) -> FloorLimit) -> Result<Floor> {
        let place = entry.place.clone();
        let (rate, metric) = match entry.table(RATE)? {
            [rate, metric] | [metric, rate] if rate.key == "rate" => (rate, metric),
            _ => {
                return Err(
                    place.error(format!("`{}` takes a metric and a rate, as in {RATE}", entry.key))
                );
            }
        };
        let known = [self.metrics.clone(), vec!["score".into(), "moves".into()]].concat();
        if !self.config.is_refereed() && !known.contains(&metric.key) {
            let fix = suggest(&metric.key, &known);
            return Err(place.error(format!("unknown metric `{}`; {fix}", metric.key)));
        }
        let level = metric.parse(value)?;
        let rate = rate.parse(value)?;
        if !(0.0..=1.0).contains(&rate) {
            return Err(place.error("`rate` is a share of the games; use a number from 0 to 1"));
        }
        Ok(Floor::Rate { metric: metric.key.clone(), level, limit: limit(rate), place })
    }
}

fn comparison(table: &Node, entries: &[Node]) -> Result<CheckTable> {
    if let Some(Node { key, place, .. }) = stray(entries, &comparison_keys()) {
        return Err(place.error(format!("`{key}` is a floor; put it in a [[check]] with `agent`")));
    }
    let criteria = criteria(entries)?;
    let agents = [named(table, entries, "candidate")?, named(table, entries, "baseline")?];
    Ok(CheckTable::Comparison { agents, criteria })
}

fn named(table: &Node, entries: &[Node], key: &str) -> Result<AgentReference> {
    let Some(entry) = find(entries, key) else {
        let fix = "give `candidate` and `baseline`, or `agent` and its floors";
        return Err(table.place.error(format!("this check has no `{key}`; {fix}")));
    };
    Ok(AgentReference { text: entry.text()?.into(), place: entry.place.clone() })
}

fn criteria(entries: &[Node]) -> Result<Criteria> {
    if let (Some(_), Some(entry)) = (find(entries, "tolerance"), find(entries, "bounds")) {
        return Err(entry.place.error("`bounds` and `tolerance` can't be combined; keep one"));
    }
    let mut criteria = Criteria::default();
    for entry in entries.iter().filter(|entry| Criteria::has_key(&entry.key)) {
        criteria.take(entry)?;
    }
    Ok(criteria)
}

fn find<'a>(entries: &'a [Node], key: &str) -> Option<&'a Node> {
    entries.iter().find(|entry| entry.key == key)
}

/// An entry that belongs to the other kind of table.
fn stray<'a>(entries: &'a [Node], keys: &[&str]) -> Option<&'a Node> {
    entries.iter().find(|entry| !keys.contains(&entry.key.as_str()))
}
