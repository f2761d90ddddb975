//! A table as CSV, in which no text can be taken for a formula.

use std::io::{self, Write};

use crate::base::spreadsheet::to_cell;
use crate::report::document::Table;

pub fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(table.columns.iter().map(|column| to_cell(&column.heading).into_owned()))?;
    for row in 0..table.rows() {
        csv.write_record(table.row(row).map(|(column, cell)| match column.is_text() {
            true => to_cell(&cell.text).into_owned(),
            false => cell.text.clone(),
        }))?;
    }
    csv.flush()
}
