//! What each worker has played. The totals in `workers.csv` add up across resumes and shards.

use std::io::{self, Write};
use std::path::Path;

use csv::ByteRecord;

use super::cells::{CsvReader, number, text_of};
use crate::base::error::Result;
use crate::base::spreadsheet::to_cell;
use crate::model::WorkerTotals;

pub const FILE: &str = "workers.csv";
const HEADINGS: [&str; 3] = ["worker", "games", "time_losses"];

pub fn add(folder: &Path, totals: &mut WorkerTotals) -> Result<()> {
    let mut file = CsvReader::open(&folder.join(FILE))?;
    // A file of the user's may have this name, in a run that had no workers.
    if file.headings != HEADINGS {
        return Ok(());
    }
    let mut line = ByteRecord::new();
    while file.next(&mut line)? {
        let [games, time_losses] = [1, 2].map(|column| number(&line[column]).unwrap_or(0));
        totals.add(text_of(&line[0]), games, time_losses);
    }
    Ok(())
}

pub fn write(totals: &WorkerTotals, out: &mut dyn Write) -> io::Result<()> {
    let mut file = csv::Writer::from_writer(out);
    file.write_record(HEADINGS)?;
    for row in totals.rows() {
        file.serialize((to_cell(&row.worker), row.games, row.time_losses))?;
    }
    file.flush()
}
