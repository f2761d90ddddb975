//! `timings.csv`: each agent's totals, which add up across resumes and shards.

use std::path::Path;

use csv::ByteRecord;

use super::cells::{CsvReader, number, text_of};
use crate::base::error::Result;
use crate::base::files;
use crate::base::spreadsheet::to_cell;
use crate::model::{Effort, Roster};

pub const FILE: &str = "timings.csv";

/// Adds a folder's totals to `totals`, which has an entry for each agent of `roster`.
pub fn add(folder: &Path, roster: &Roster, totals: &mut [Effort]) -> Result<()> {
    let mut file = CsvReader::open(&folder.join(FILE))?;
    let agent = file.column("agent")?;
    let figures = [file.column("moves")?, file.column("micros")?, file.column("work")?];
    let mut line = ByteRecord::new();
    while file.next(&mut line)? {
        let [moves, micros, work] = figures.map(|column| number::<u64>(&line[column]).unwrap_or(0));
        if let Some(agent) = roster.find(text_of(&line[agent])) {
            totals[usize::from(agent)] +=
                Effort { moves, nanos: micros.saturating_mul(1000), work };
        }
    }
    Ok(())
}

pub fn write(folder: &Path, roster: &Roster, totals: &[Effort]) -> Result<()> {
    files::replace_with(&folder.join(FILE), |out| {
        let mut file = csv::Writer::from_writer(out);
        file.write_record(["agent", "moves", "micros", "work"])?;
        for (name, effort) in roster.agents().iter().zip(totals) {
            file.serialize((
                to_cell(name),
                effort.moves,
                effort.nanos.div_ceil(1000),
                effort.work,
            ))?;
        }
        file.flush()
    })
}
