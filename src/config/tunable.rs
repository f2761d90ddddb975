//! An agent's config table with ranges to tune. Filling in values gives an ordinary table, so every
//! kind of agent can be tuned.

use std::path::PathBuf;

use super::{Node, Range};
use crate::base::error::Result;
use crate::base::secrets;

/// The tables in an agent's table that hold values. Any other table is a range.
const GROUPS: [&str; 2] = ["params", "options"];
const ENVIRONMENT: &str = "env";

#[derive(Clone, Debug)]
pub struct Tunable {
    pub ranges: Vec<Range>,
    pub(super) table: Node,
    pub(super) base: PathBuf,
    /// Which agent of the table this is, if the table has lists too.
    pub(super) combination: usize,
}

impl Tunable {
    pub(super) fn read(table: &Node, base: PathBuf) -> Result<Self> {
        let mut table = table.clone();
        let ranges = ranges_in(&mut table).into_iter().map(|node| Range::read(node));
        Ok(Self { ranges: ranges.collect::<Result<_>>()?, table, base, combination: 0 })
    }

    pub(super) fn start(&self) -> Vec<f64> {
        self.ranges.iter().map(|range| range.start).collect()
    }

    /// The table with a value in place of each range.
    pub(super) fn filled(&self, values: &[f64]) -> Node {
        let mut table = self.table.clone();
        for (range, value) in ranges_in(&mut table).into_iter().zip(values) {
            range.set_text(value.to_string());
        }
        table
    }

    /// The agent's line in a config, with these values, and with masks for its `env` and its secrets.
    pub fn config_line(&self, values: &[f64]) -> String {
        let mut table = self.filled(values);
        let env = table.entries_mut().iter_mut().filter(|entry| entry.key == ENVIRONMENT);
        for variable in env.flat_map(Node::entries_mut) {
            let has_param =
                |text: &str| self.params().any(|name| text.contains(&format!("{{{name}}}")));
            if !variable.text().is_ok_and(has_param) {
                variable.set_text(secrets::MASK.into());
            }
        }
        let line = toml::Table::from_iter([(table.key.clone(), table.to_toml())]);
        let inline = toml::Value::Table(line).to_string();
        secrets::mask(inline[1..inline.len() - 1].trim())
    }

    fn params(&self) -> impl Iterator<Item = &str> {
        let entries = self.table.table("").unwrap_or_default().iter();
        let params = entries.filter(|entry| entry.key == "params");
        params
            .flat_map(|params| params.table("").unwrap_or_default())
            .map(|param| param.key.as_str())
    }
}

fn ranges_in(table: &mut Node) -> Vec<&mut Node> {
    let mut values = Vec::new();
    for entry in table.entries_mut().iter_mut().filter(|entry| entry.key != ENVIRONMENT) {
        if GROUPS.contains(&entry.key.as_str()) {
            values.extend(entry.entries_mut());
        } else {
            values.push(entry);
        }
    }
    values.retain(|value| value.is_table());
    values
}
