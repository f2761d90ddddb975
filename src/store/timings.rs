//! `timings.csv`: each agent's totals, which add up across resumes and shards.

use std::path::Path;

use csv::ByteRecord;

use super::ledger::{Lines, cell, number, text_of};
use crate::base::error::Result;
use crate::base::files;
use crate::model::{Effort, Roster};

pub const FILE: &str = "timings.csv";

/// Adds a folder's totals to `totals`, which has an entry for each agent of `roster`.
pub fn add(folder: &Path, roster: &Roster, totals: &mut [Effort]) -> Result<()> {
    let (mut lines, mut record) = (Lines::open(&folder.join(FILE))?, ByteRecord::new());
    let [agent, moves, micros, work] =
        ["agent", "moves", "micros", "work"].map(|heading| lines.column(heading));
    let (agent, figures) = (agent?, [moves?, micros?, work?]);
    while lines.next(&mut record)? {
        let [moves, micros, work] =
            figures.map(|column| number::<u64>(&record[column]).unwrap_or(0));
        if let Some(agent) = roster.find(text_of(&record[agent])) {
            totals[usize::from(agent)] +=
                Effort { moves, nanos: micros.saturating_mul(1000), work };
        }
    }
    Ok(())
}

pub fn write(folder: &Path, roster: &Roster, totals: &[Effort]) -> Result<()> {
    files::replace_with(&folder.join(FILE), |out| {
        writeln!(out, "agent,moves,micros,work")?;
        roster.agents().iter().zip(totals).try_for_each(|(name, Effort { moves, nanos, work })| {
            writeln!(out, "{},{moves},{},{work}", cell(name), nanos.div_ceil(1000))
        })
    })
}
