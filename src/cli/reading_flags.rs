//! The flags that `report` and `check --results` share, for how results are read.

use crate::base::error::Result;
use crate::import::{Condition, Mapping, Reading};

#[derive(clap::Args, Clone, Debug)]
pub struct ReadingFlags {
    /// A file's column for agent, first, second, result, winner, score, deal, task or run; an empty
    /// heading means none. Repeat for more
    #[arg(long = "column", value_name = "ROLE=HEADING")]
    columns: Vec<String>,
    /// Use only the games that match, as in 'moves >= 20' or 'map = maze'; repeat for more
    #[arg(long = "where", value_name = "COLUMN OP VALUE")]
    conditions: Vec<String>,
}

impl ReadingFlags {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.conditions.is_empty()
    }

    pub fn reading(&self) -> Result<Reading> {
        let conditions = self.conditions.iter().map(|text| Condition::parse(text));
        Ok(Reading {
            mapping: Mapping::parse(&self.columns)?,
            conditions: conditions.collect::<Result<_>>()?,
            ..Reading::default()
        })
    }
}
