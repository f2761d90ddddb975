//! The flags that `report` and `check --results` share, for how results are read.

use super::output;
use crate::base::error::{Error, Result};
use crate::import::{ColumnMapping, Condition, ImportOptions};

#[derive(clap::Args, Clone, Debug)]
pub struct ReadingFlags {
    /// A file's column for agent, first, second, result, winner, score, deal, task, run, step or
    /// status; an empty
    /// heading means none. Repeat for more
    #[arg(long = "column", value_name = "ROLE=HEADING")]
    columns: Vec<String>,
    /// Use only the games that match, as in 'moves >= 20' or 'map = maze'; repeat for more
    #[arg(long = "where", value_name = "COLUMN OP VALUE")]
    pub conditions: Vec<String>,
    /// Ignore this column of a file, and rank all its values together. Repeat for more
    #[arg(long = "ignore", value_name = "HEADING", allow_hyphen_values = true)]
    ignored: Vec<String>,
    /// Where a JSON file keeps its games, if it has several lists
    #[arg(long, value_name = "KEY")]
    records: Option<String>,
    /// The training step to rank at [default: the last that all agents reached]
    #[arg(long, value_name = "STEP", value_parser = step)]
    at: Option<f64>,
}

fn step(text: &str) -> Result<f64> {
    let step = text.replace([',', '_'], "").parse().ok().filter(|step: &f64| step.is_finite());
    step.ok_or_else(|| Error::new("write a number, such as 500000 or 5e5"))
}

impl ReadingFlags {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
            && self.conditions.is_empty()
            && self.ignored.is_empty()
            && self.records.is_none()
            && self.at.is_none()
    }

    pub fn reading(&self) -> Result<ImportOptions> {
        let conditions = self.conditions.iter().map(|text| Condition::parse(text));
        Ok(ImportOptions {
            mapping: ColumnMapping::parse(&self.columns)?,
            conditions: conditions.collect::<Result<_>>()?,
            ignored: self.ignored.clone(),
            records: self.records.clone(),
            at: self.at,
            announce: Some(|line| output::note(line)),
            ..ImportOptions::default()
        })
    }
}
