//! The tables of `--by`, and the grid that a suite's tasks share with them.

use super::Part;
use super::tables::{Builder, Table};
use super::units::Units;
use crate::base::names::one_line;

const MOST_AGENTS_IN_A_GRID: usize = 10;
const MOST_ROWS: usize = 200;
/// The slices that have a table of their own.
const MOST_TABLES: usize = 20;
const MOST_STANDINGS: usize = 30;

/// Each slice's standings, and then all side by side.
pub fn tables(slices: &[Part], column: Option<&str>) -> Vec<Table> {
    let Some(column) = column.map(one_line).filter(|_| !slices.is_empty()) else {
        return Vec::new();
    };
    let heading = format!("By {column}:");
    let own = slices.iter().filter(|_| slices.len() <= MOST_TABLES);
    let mut tables: Vec<_> = own.flat_map(|slice| slice.tables(&heading, MOST_STANDINGS)).collect();
    let mut agents = Vec::new();
    for standing in slices.iter().flat_map(|slice| &slice.summary.standings) {
        if agents.len() <= MOST_AGENTS_IN_A_GRID && !agents.contains(&standing.agent.as_str()) {
            agents.push(&standing.agent);
        }
    }
    tables.push(grid(&column, &Vec::from_iter(slices), &agents));
    tables
}

/// A row for each part, with each agent's mean or rating in it.
pub fn grid(heading: &str, parts: &[&Part], agents: &[&str]) -> Table {
    let rows: Vec<_> = parts.iter().take(MOST_ROWS).map(|&part| (part.name(), part)).collect();
    let mut table = Builder::new(&rows);
    table.text(heading, |(name, _)| name);
    table.text("Measure", |(_, part)| Units::of(&part.summary).heading());
    for agent in agents.iter().take(MOST_AGENTS_IN_A_GRID) {
        table.keyed(agent, |(_, part)| {
            let standing = part.summary.standing(agent)?;
            Some((standing.strength()?, Units::of(&part.summary).strength(standing)))
        });
    }
    table.count("Games", |(_, part)| part.summary.games);
    let is_cut = parts.len() > MOST_ROWS || agents.len() > MOST_AGENTS_IN_A_GRID;
    let note = if is_cut { "summary.json has the rest." } else { "" };
    table.finish(format!("Agents by {}", heading.to_lowercase()), note)
}
