//! Who beat whom, over all the tasks that have opponents.

use std::collections::BTreeMap;

use crate::report::Summary;
use crate::report::document::{Importance, Section, TableBuilder};
use crate::report::standings::tables::{MOST_PAIRS, MOST_RECORD_ROWS, record_columns};
use crate::stats::Record;

#[derive(Default)]
pub struct SuiteRecords {
    /// By agent and opponent, from both sides.
    all: BTreeMap<String, BTreeMap<String, Record>>,
    seats: usize,
}

impl SuiteRecords {
    pub fn add(&mut self, task: &Summary) {
        self.seats = self.seats.max(task.seats);
        for pair in task.pairs.iter().filter(|pair| pair.record().games() > 0) {
            for side in [pair.clone(), pair.reversed()] {
                let record = side.record();
                *self.all.entry(side.a).or_default().entry(side.b).or_default() += record;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn between(&self, agent: &str, opponent: &str) -> Option<Record> {
        self.all.get(agent)?.get(opponent).copied()
    }

    /// The pairs that met, and each agent's record. The `agents` are in the standings' order.
    pub fn section(&self, agents: &[&str]) -> Option<Section> {
        let agents: Vec<_> =
            agents.iter().copied().filter(|&agent| self.all.contains_key(agent)).collect();
        let rows = |place: usize, opponents: &[&'_ str]| -> Vec<(String, String, Record)> {
            let agent = agents[place];
            let row =
                |&other: &&str| Some((agent.into(), other.into(), self.between(agent, other)?));
            opponents.iter().filter_map(row).collect()
        };
        let table = |most: usize, rows: &[(String, String, Record)]| {
            let mut table = TableBuilder::first(most, rows);
            table.text("Agent", |row| &row.0);
            table.text("Against", |row| &row.1);
            record_columns(&mut table, self.seats, |row| row.2);
            table.finish("Head to head", "Their games on all the tasks together.")
        };
        let pairs: Vec<_> =
            (0..agents.len()).flat_map(|place| rows(place, &agents[place + 1..])).collect();
        pairs.first()?;
        let with_records = 0..agents.len().min(MOST_RECORD_ROWS / agents.len());
        let records = with_records
            .map(|place| (agents[place].into(), table(usize::MAX, &rows(place, &agents))));
        Some(Section {
            level: Importance::Detail,
            table: table(MOST_PAIRS, &pairs),
            records: records.collect(),
            agents: agents.len(),
        })
    }
}
