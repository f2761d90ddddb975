//! A range that `tune` searches, in place of an option's value: `{ min = 0.1, max = 5.0 }`.

use std::fmt;

use serde_json::{Value, json};

use super::schema::{self, TableKey};
use super::{Node, value};
use crate::base::error::Result;
use crate::base::format::decimals_for;

const EXAMPLE: &str = "{ min = 0.1, max = 5.0 }";
/// Whole numbers are exact up to here, and spans stay finite.
const LARGEST: f64 = 1e15;

const KEYS: &[TableKey<()>] = &[
    TableKey::new("min", "The least value", schema::number, ()),
    TableKey::new("max", "The greatest value", schema::number, ()),
    TableKey::new("log", "Search by ratios", schema::switch, ()),
    TableKey::new(
        "start",
        "Where the search begins, and what `run` and `check` play. By default the middle",
        schema::number,
        (),
    ),
];

#[derive(Clone, Debug)]
pub struct Range {
    /// The option or parameter.
    pub name: String,
    pub min: f64,
    pub max: f64,
    pub is_log: bool,
    pub is_whole: bool,
    /// What `run` and `check` play.
    pub start: f64,
}

impl Range {
    pub(super) fn schema() -> Value {
        let help = "What `topseed tune` searches. Whole-number ends make a whole-number range";
        let table = schema::table(KEYS.iter().map(TableKey::property), &["min", "max"]);
        schema::with(table, json!({ "description": help }))
    }

    pub(super) fn read(node: &Node) -> Result<Self> {
        let entries = node.table(EXAMPLE)?;
        entries.iter().try_for_each(|entry| entry.key_among(KEYS, |key| key.name).map(drop))?;
        let find = |key: &str| entries.iter().find(|entry| entry.key == key);
        let name = &node.key;
        let (Some(min), Some(max)) = (find("min"), find("max")) else {
            return Err(node
                .place
                .error(format!("the range of `{name}` needs both ends, as in {EXAMPLE}")));
        };
        let is_log = find("log").map(|log| log.parse(value));
        let mut range = Self {
            name: name.clone(),
            min: number(min)?,
            max: number(max)?,
            is_log: is_log.transpose()?.unwrap_or(false),
            is_whole: [min.text()?, max.text()?].iter().all(|end| end.parse::<i64>().is_ok()),
            start: 0.0,
        };
        let start = find("start").map(number).transpose()?;
        if let Some(cause) = range.mistake(start) {
            return Err(node.place.error(format!("the range of `{name}` {cause}")));
        }
        range.start = start.unwrap_or_else(|| range.value_at(0.5));
        Ok(range)
    }

    fn mistake(&self, start: Option<f64>) -> Option<&'static str> {
        if self.min >= self.max {
            Some("is empty; put `min` below `max`")
        } else if self.is_log && self.min <= 0.0 {
            Some("is logarithmic, so it can't reach 0; raise `min`, or remove `log`")
        } else if start.is_some_and(|start| !(self.min..=self.max).contains(&start)) {
            Some("doesn't hold its `start`; move that between `min` and `max`")
        } else if self.is_whole && start.is_some_and(|start| start.fract() != 0.0) {
            Some(
                "has whole numbers, but its `start` isn't one; write the ends with a point, as in 1.0",
            )
        } else {
            None
        }
    }

    /// Where `start` is, from 0 at `min` to 1 at `max`.
    pub fn start_position(&self) -> f64 {
        let start = self.start;
        if self.is_log {
            (start / self.min).ln() / (self.max / self.min).ln()
        } else {
            (start - self.min) / (self.max - self.min)
        }
    }

    fn exact_value_at(&self, position: f64) -> f64 {
        if self.is_log {
            self.min * (self.max / self.min).powf(position)
        } else {
            self.min + position * (self.max - self.min)
        }
    }

    /// How fast the value changes with the position.
    fn slope_at(&self, position: f64) -> f64 {
        if self.is_log {
            self.exact_value_at(position) * (self.max / self.min).ln()
        } else {
            self.max - self.min
        }
    }

    /// The value as an agent is given it: whole, or with no more digits than could matter.
    pub fn value_at(&self, position: f64) -> f64 {
        let decimals =
            if self.is_whole { 0 } else { decimals_for(self.slope_at(position) / 100.0) };
        let rounded =
            format!("{:.decimals$}", self.exact_value_at(position)).parse().unwrap_or(self.min);
        rounded.clamp(self.min, self.max) + 0.0
    }

    /// The smallest step to either side of a position that changes the value.
    pub fn least_distance(&self, position: f64) -> f64 {
        if self.is_whole { 0.6 / self.slope_at(position) } else { 0.0 }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, min, max, start, .. } = self;
        let whole = if self.is_whole { " in whole numbers" } else { "" };
        let log = if self.is_log { " by ratios" } else { "" };
        write!(f, "{name} from {min} to {max}{whole}{log}, starting at {start}")
    }
}

fn number(entry: &Node) -> Result<f64> {
    let number: f64 = entry.parse(value)?;
    if number.abs() > LARGEST || (number != 0.0 && number.abs() < LARGEST.recip()) {
        return Err(entry.place.error(format!(
            "`{}` is past the limits of 1e-15 to 1e15 in size; rescale it",
            entry.key
        )));
    }
    Ok(number)
}
