//! The tables of `--by`, and the grid that a suite's tasks share with them.

use std::collections::BTreeSet;

use super::units::FigureFormat;
use crate::base::format::one_line;
use crate::report::SubsetRanking;
use crate::report::charts::short_names;
use crate::report::document::{CellLink, ColumnKind, Table, TableBuilder, TableCell, shown_of};

/// With more agents than this, they are the grid's rows, if that makes it narrower.
const FEW_AGENTS: usize = 10;
const MOST_COLUMNS: usize = 50;
const LONGEST_HEADING: usize = 24;
/// The slices that have a table of their own.
const MOST_TABLES: usize = 20;
const MOST_STANDINGS: usize = 30;

/// Each slice's standings, and then all side by side.
pub fn tables(slices: &[SubsetRanking], column: Option<&str>) -> Vec<Table> {
    let Some(column) = column.map(one_line).filter(|_| !slices.is_empty()) else {
        return Vec::new();
    };
    let heading = format!("By {column}:");
    let own = slices.iter().filter(|_| slices.len() <= MOST_TABLES);
    let mut tables: Vec<_> = own.flat_map(|slice| slice.tables(&heading, MOST_STANDINGS)).collect();
    let mut seen = BTreeSet::new();
    let standings = slices.iter().flat_map(|slice| &slice.summary.standings);
    let agents: Vec<_> =
        standings.map(|s| s.agent.as_str()).filter(|&agent| seen.insert(agent)).collect();
    let column = if slices[0].task.is_some() { format!("Task and {column}") } else { column };
    tables.push(grid(&column, &heading, &Vec::from_iter(slices), &agents));
    tables
}

/// Each agent's mean or rating in each part, with the margin of its 95% interval. The titles of
/// the parts' own tables start with `heading`.
pub fn grid(column: &str, heading: &str, parts: &[&SubsetRanking], agents: &[&str]) -> Table {
    let parts: Vec<_> = parts.iter().map(|&part| (part, FigureFormat::of(&part.summary))).collect();
    let title = format!("Agents by {}", column.to_lowercase());
    let measures = BTreeSet::from_iter(parts.iter().map(|(_, units)| units.heading()));
    let common = measures.first().filter(|_| measures.len() == 1);
    let key = key(common.copied(), &parts);
    if agents.len() > FEW_AGENTS && parts.len() <= FEW_AGENTS {
        let mut table = TableBuilder::new(agents);
        table.text("Agent", |agent| agent);
        for &(part, units) in &parts {
            let measure =
                if common.is_some() { "".into() } else { format!(" ({})", units.heading()) };
            let heading = part.name() + &measure;
            let cell = |agent: &&str| cell(part, units, agent);
            table.column(&heading, ColumnKind::HighIsBest, cell).low_is_best(units.are_costs);
        }
        return table.finish(title, key);
    }
    let mut table = TableBuilder::new(&parts);
    table.column(column, ColumnKind::Text, |(part, _)| {
        let own_table = CellLink::Section(format!("{heading} {}", part.name()));
        let links = part.folder.clone().map(CellLink::Run).into_iter().chain([own_table]);
        TableCell { links: links.collect(), ..TableCell::text(part.name()) }
    });
    table.text("Measure", |(_, units)| if common.is_some() { "" } else { units.heading() });
    let shown: Vec<_> = agents.iter().take(MOST_COLUMNS).map(|&agent| agent.to_owned()).collect();
    for (agent, heading) in shown.iter().zip(short_names(&shown, LONGEST_HEADING)) {
        table.column(&heading, ColumnKind::HighIsBest, |&(part, units)| cell(part, units, agent));
    }
    table.count("Games", |(part, _)| part.summary.games);
    table.finish(title, format!("{key} {}", shown_of(MOST_COLUMNS, agents.len(), "agents")))
}

/// How to read the cells, which are all of the same `measure` if one is given.
fn key(measure: Option<&str>, parts: &[(&SubsetRanking, FigureFormat)]) -> String {
    let mut standings = parts.iter().flat_map(|(part, _)| &part.summary.standings);
    let mut key =
        format!("{} ± the wider side of its 95% interval.", measure.unwrap_or("The measure"));
    if standings.any(|standing| standing.bound.is_some()) {
        key += " After > or < is a 95% bound.";
    }
    key
}

fn cell(part: &SubsetRanking, units: FigureFormat, agent: &str) -> TableCell {
    let Some(standing) = part.summary.standing(agent) else { return TableCell::default() };
    let strength = standing.strength();
    let margin = strength.zip(standing.interval()).map(|(centre, interval)| {
        format!(" ± {}", units.size(f64::max(centre - interval.low, interval.high - centre)))
    });
    TableCell {
        key: strength,
        ..TableCell::text(units.strength(standing) + &margin.unwrap_or_default())
    }
}
