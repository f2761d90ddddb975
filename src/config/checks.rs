//! A config's `[[check]]` tables.

use std::time::Duration;

use topseed_games::suggest;

use super::schema::{ComparisonTable, FloorsTable, keys};
use super::{Config, Criteria, Node, Place, value, whole_number};
use crate::base::error::Result;
use crate::model::RankBy;

const RATE: &str = "{ max_tile = 2048, rate = 0.75 }";

pub enum CheckTable {
    Comparison { agents: [Named; 2], criteria: Criteria },
    Floors { agent: usize, floors: Vec<Floor> },
}

/// An agent's name or spec, as a user wrote it.
#[derive(Clone, Debug)]
pub struct Named {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Floor {
    Mean(Limit),
    /// Of the games in which a metric, the score or the moves reach a level.
    Rate {
        metric: String,
        level: f64,
        limit: Limit,
        place: Place,
    },
    Losses(u64),
    TimePerMove(Duration),
}

#[derive(Clone, Copy, Debug)]
pub enum Limit {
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
        self.config.checks.iter().map(|table| self.table(table)).collect()
    }

    fn table(&self, table: &Node) -> Result<CheckTable> {
        let entries = table.table("[[check]]")?;
        let known = [keys::<ComparisonTable>(), keys::<FloorsTable>()].concat();
        entries.iter().try_for_each(|entry| entry.expect_key(&known))?;
        match find(entries, "agent") {
            Some(agent) => self.floors(agent, entries),
            None => comparison(table, entries),
        }
    }

    fn floors(&self, agent: &Node, entries: &[Node]) -> Result<CheckTable> {
        if let Some(Node { key, place, .. }) = stray(entries, &keys::<FloorsTable>()) {
            let fix = "move it to a [[check]] with `candidate` and `baseline`";
            return Err(place.error(format!("`{key}` doesn't go with `agent`; {fix}")));
        }
        let floors = entries.iter().filter(|entry| entry.key != "agent");
        let floors: Vec<_> = floors.map(|entry| self.floor(entry)).collect::<Result<_>>()?;
        if floors.is_empty() {
            let keys = keys::<FloorsTable>()[1..].join(", ");
            return Err(agent.place.error(format!("this check has no floor; add one of: {keys}")));
        }
        let agent = self.config.require_agent(agent.text()?, &agent.place)?;
        Ok(CheckTable::Floors { agent, floors })
    }

    fn floor(&self, entry: &Node) -> Result<Floor> {
        let limit = if entry.key.starts_with("min") { Limit::AtLeast } else { Limit::AtMost };
        let has_scores = self.seats == 1 || self.config.rank_by == Some(RankBy::Score);
        let refusal = match entry.key.as_str() {
            "min_mean" | "max_mean" => match parse(entry, value::<f64>)? {
                mean if has_scores || (0.0..=1.0).contains(&mean) => {
                    return Ok(Floor::Mean(limit(mean)));
                }
                _ => {
                    "by wins the mean is points per game; use a number from 0 to 1, or rank by score"
                }
            },
            "max_losses" if self.seats == 1 => {
                "a solo game has no losses; use min_rate = { score = 100, rate = 1 }"
            }
            "max_losses" => {
                return parse(entry, |key, text| whole_number(key, text, 0, u64::MAX))
                    .map(Floor::Losses);
            }
            "max_time_per_move" if self.config.referee.is_some() => {
                "a referee doesn't report the time of moves; remove `max_time_per_move`"
            }
            "max_time_per_move" => return parse(entry, value).map(Floor::TimePerMove),
            _ => return self.rate(entry, limit),
        };
        Err(entry.place.error(refusal))
    }

    fn rate(&self, entry: &Node, limit: fn(f64) -> Limit) -> Result<Floor> {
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
        let level = parse(metric, value)?;
        let rate = parse(rate, value)?;
        if !(0.0..=1.0).contains(&rate) {
            return Err(place.error("`rate` is a share of the games; use a number from 0 to 1"));
        }
        Ok(Floor::Rate { metric: metric.key.clone(), level, limit: limit(rate), place })
    }
}

fn comparison(table: &Node, entries: &[Node]) -> Result<CheckTable> {
    if let Some(Node { key, place, .. }) = stray(entries, &keys::<ComparisonTable>()) {
        return Err(place.error(format!("`{key}` is a floor; put it in a [[check]] with `agent`")));
    }
    let criteria = criteria(entries)?;
    let agents = [named(table, entries, "candidate")?, named(table, entries, "baseline")?];
    Ok(CheckTable::Comparison { agents, criteria })
}

fn named(table: &Node, entries: &[Node], key: &str) -> Result<Named> {
    let Some(entry) = find(entries, key) else {
        let fix = "give `candidate` and `baseline`, or `agent` and its floors";
        return Err(table.place.error(format!("this check has no `{key}`; {fix}")));
    };
    Ok(Named { text: entry.text()?.into(), place: entry.place.clone() })
}

fn criteria(entries: &[Node]) -> Result<Criteria> {
    if let (Some(_), Some(entry)) = (find(entries, "tolerance"), find(entries, "bounds")) {
        return Err(entry.place.error("`bounds` stands in place of `tolerance`; keep one"));
    }
    let mut criteria = Criteria::default();
    for entry in entries.iter().filter(|entry| Criteria::KEYS.contains(&entry.key.as_str())) {
        let parts: Vec<_> = entry.items().iter().map(Node::text).collect::<Result<_>>()?;
        criteria.set(&entry.key, &parts.join(","), entry.place.clone())?;
    }
    Ok(criteria)
}

fn find<'a>(entries: &'a [Node], key: &str) -> Option<&'a Node> {
    entries.iter().find(|entry| entry.key == key)
}

/// An entry that belongs to the other kind of table.
fn stray<'a>(entries: &'a [Node], keys: &[String]) -> Option<&'a Node> {
    entries.iter().find(|entry| !keys.contains(&entry.key))
}

fn parse<T>(entry: &Node, read: impl Fn(&str, &str) -> Result<T>) -> Result<T> {
    read(&entry.key, entry.text()?).map_err(|error| entry.place.blame(error))
}
