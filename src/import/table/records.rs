//! JSON records, as the table whose headings are their keys.

use std::io::Read;

use serde_json::{Map, Value};

use super::columns::Columns;
use super::headings::{Headings, key};
use super::row::Row;
use super::{STUDIED_ROWS, Table};
use crate::base::error::Result;
use crate::base::limits::{LINE_BYTES, METRICS_IN_A_FILE, SEATS};
use crate::import::intake::Intake;
use crate::import::json;
use crate::import::skips::Reason;

/// A record's cells, by heading.
type Cells = Map<String, Value>;

pub fn read(text: Box<dyn Read + '_>, layout: json::Layout, intake: &mut Intake) -> Result<()> {
    let mut reader = Reader::default();
    let path = intake.path;
    let torn =
        json::read(path, text, layout, &mut |record, line| reader.add(record, line, intake))?;
    if let Some(line) = torn {
        intake.skip(Reason::Torn, line);
    }
    if !reader.sample.is_empty() {
        reader.start_table(intake)?;
    }
    reader.table.map_or(Ok(()), |table| table.finish(intake))
}

#[derive(Default)]
struct Reader {
    /// The first records and their lines, which wait until the headings are known.
    sample: Vec<(Cells, u64)>,
    sample_bytes: usize,
    headings: Vec<String>,
    table: Option<Table>,
}

impl Reader {
    fn add(&mut self, record: Map<String, Value>, line: u64, intake: &mut Intake) -> Result<()> {
        let mut cells = Cells::new();
        for (key, value) in record {
            flatten(key, value, &mut cells);
        }
        if let Some(table) = &mut self.table {
            return table.add(&row(&self.headings, &cells, line), intake);
        }
        for (heading, value) in &cells {
            self.sample_bytes += heading.len() + json::cell(value).len();
            if self.headings.len() < METRICS_IN_A_FILE && !self.headings.contains(heading) {
                self.headings.push(heading.clone());
            }
        }
        self.sample.push((cells, line));
        if self.sample.len() == STUDIED_ROWS || self.sample_bytes > LINE_BYTES {
            self.start_table(intake)?;
        }
        Ok(())
    }

    fn start_table(&mut self, intake: &mut Intake) -> Result<()> {
        let first_line = self.sample[0].1;
        let headings =
            Headings::new(Row::of(&self.headings, first_line), &intake.reading().mapping);
        let columns = Columns::under(headings.clone())
            .or_else(|| Columns::wide_under(headings.clone()))
            .ok_or_else(|| headings.refusal().at(intake.path.display()))?;
        let sample = self.sample.drain(..).map(|(cells, line)| row(&self.headings, &cells, line));
        let sample: Vec<_> = sample.collect();
        let table = self.table.insert(Table::new(columns, &sample, b',', intake)?);
        sample.iter().try_for_each(|row| table.add(row, intake))
    }
}

/// `{"a": {"b": 1}}` has the heading `a.b`, and `{"scores": [3, 4]}` has `score1` and `score2`.
fn flatten(heading: String, value: Value, cells: &mut Cells) {
    match value {
        Value::Object(fields) => {
            for (field, value) in fields {
                flatten(format!("{heading}.{field}"), value, cells);
            }
        }
        Value::Array(items) if items.len() <= SEATS => {
            let singular = heading.strip_suffix('s').unwrap_or(&heading);
            for (value, number) in items.into_iter().zip(1..) {
                flatten(format!("{singular}{number}"), value, cells);
            }
        }
        Value::Array(_) => {}
        Value::Null if key(&heading) == "winner" => drop(cells.insert(heading, "None".into())),
        value => drop(cells.insert(heading, value)),
    }
}

fn row(headings: &[String], cells: &Cells, line: u64) -> Row {
    let values = headings.iter().map(|heading| cells.get(heading));
    Row::of(values.map(|value| value.map(json::cell).unwrap_or_default()), line)
}
