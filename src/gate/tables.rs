//! A config's `[[check]]` tables.

use topseed_games::suggest;

use super::judges::{Floor, Limit};
use super::{Margin, Named, Request, budget};
use crate::base::error::Result;
use crate::config::{Node, value, whole_number};
use crate::play::registry::Registry;
use crate::tournament::Setup;

const COMPARISON: [&str; 5] = ["candidate", "baseline", "tolerance", "bounds", "max_games"];
const FLOORS: [&str; 7] =
    ["agent", "min_mean", "max_mean", "min_rate", "max_rate", "max_losses", "max_time_per_move"];
const RATE: &str = "{ max_tile = 2048, rate = 0.75 }";

pub enum Table {
    Comparison { agents: [Named; 2], margin: Margin, max_games: Option<u64> },
    Floors { agent: usize, floors: Vec<Floor> },
}

/// Refuses a tournament whose `[[check]]` tables could not be run.
pub fn validate(registry: &Registry, setup: &Setup) -> Result<()> {
    Request::default().table_trials(registry, setup).map(drop)
}

impl Table {
    pub fn read(node: &Node, setup: &Setup) -> Result<Self> {
        let entries = node.table("[[check]]")?;
        let known = [&COMPARISON[..], &FLOORS[..]].concat();
        entries.iter().try_for_each(|entry| entry.expect_key(&known))?;
        let find = |key: &str| entries.iter().find(|entry| entry.key == key);
        let stray = |own: &[&str]| entries.iter().find(|entry| !own.contains(&entry.key.as_str()));
        if let Some(agent) = find("agent") {
            if let Some(Node { key, place, .. }) = stray(&FLOORS) {
                let fix = "move it to a [[check]] with `candidate` and `baseline`";
                return Err(place.error(format!("`{key}` doesn't go with `agent`; {fix}")));
            }
            let floors = entries.iter().filter(|entry| entry.key != "agent");
            let floors: Vec<_> = floors.map(|entry| floor(entry, setup)).collect::<Result<_>>()?;
            if floors.is_empty() {
                let keys = FLOORS[1..].join(", ");
                return Err(agent
                    .place
                    .error(format!("this check has no floor; add one of: {keys}")));
            }
            let agent = setup.config().require_agent(agent.text()?, &agent.place)?;
            return Ok(Self::Floors { agent, floors });
        }
        if let Some(Node { key, place, .. }) = stray(&COMPARISON) {
            return Err(
                place.error(format!("`{key}` is a floor; put it in a [[check]] with `agent`"))
            );
        }
        let named = |key: &str| {
            let fix = "give `candidate` and `baseline`, or `agent` and its floors";
            let entry = find(key)
                .ok_or_else(|| node.place.error(format!("this check has no `{key}`; {fix}")))?;
            Ok(Named { text: entry.text()?.into(), place: entry.place.clone() })
        };
        let margin = match (find("tolerance"), find("bounds")) {
            (None, None) => Margin::default(),
            (Some(entry), None) => Margin::tolerance(entry.text()?, entry.place.clone())?,
            (None, Some(entry)) => {
                let ends: Vec<_> = entry.items().iter().map(Node::text).collect::<Result<_>>()?;
                Margin::bounds(&ends.join(","), entry.place.clone())?
            }
            (_, Some(entry)) => {
                return Err(entry.place.error("`bounds` stands in place of `tolerance`; keep one"));
            }
        };
        let max_games =
            find("max_games").map(|entry| parse(entry, |_, text| budget(text))).transpose()?;
        Ok(Self::Comparison {
            agents: [named("candidate")?, named("baseline")?],
            margin,
            max_games,
        })
    }
}

fn parse<T>(entry: &Node, read: impl Fn(&str, &str) -> Result<T>) -> Result<T> {
    read(&entry.key, entry.text()?).map_err(|error| entry.place.blame(error))
}

fn floor(entry: &Node, setup: &Setup) -> Result<Floor> {
    let limit = if entry.key.starts_with("min") { Limit::AtLeast } else { Limit::AtMost };
    let (solo, refereed) = (setup.manifest.seats == 1, setup.config().referee.is_some());
    let refuse = |message: &str| Err(entry.place.error(message));
    match entry.key.as_str() {
        "min_mean" | "max_mean" => match parse(entry, value::<f64>)? {
            mean if solo || (0.0..=1.0).contains(&mean) => Ok(Floor::Mean(limit(mean))),
            _ => refuse("with two seats the mean is points per game; use a number from 0 to 1"),
        },
        "max_losses" if solo => {
            refuse("a solo game has no losses; use min_rate = { score = 100, rate = 1 }")
        }
        "max_losses" => {
            parse(entry, |key, text| whole_number(key, text, 0, u64::MAX)).map(Floor::Losses)
        }
        "max_time_per_move" if refereed => {
            refuse("a referee doesn't report the time of moves; remove `max_time_per_move`")
        }
        "max_time_per_move" => parse(entry, value).map(Floor::TimePerMove),
        _ => {
            let (rate, metric) = match entry.table(RATE)? {
                [rate, metric] | [metric, rate] if rate.key == "rate" => (rate, metric),
                _ => {
                    return refuse(&format!(
                        "`{}` takes a metric and a rate, as in {RATE}",
                        entry.key
                    ));
                }
            };
            let known = [setup.arena.metrics(), vec!["score".into(), "moves".into()]].concat();
            if !refereed && !known.contains(&metric.key) {
                return refuse(&format!(
                    "unknown metric `{}`; {}",
                    metric.key,
                    suggest(&metric.key, &known)
                ));
            }
            let (level, rate) = (parse(metric, value)?, parse(rate, value)?);
            if !(0.0..=1.0).contains(&rate) {
                return refuse("`rate` is a share of the games; use a number from 0 to 1");
            }
            let (metric, place) = (metric.key.clone(), entry.place.clone());
            Ok(Floor::Rate { metric, level, limit: limit(rate), place })
        }
    }
}
