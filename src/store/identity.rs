//! The columns that identify a game: its deal and its agents.

use csv::ByteRecord;

use super::cells::{CsvReader, number, text_of};
use crate::base::error::Result;
use crate::base::spreadsheet::to_cell;
use crate::model::schedule::Fixture;
use crate::model::{GameResult, Roster};

pub fn headings(seats: usize) -> Vec<String> {
    let agents = match seats {
        1 => vec!["agent".into()],
        2 => vec!["first".into(), "second".into()],
        _ => (1..=seats).map(|seat| format!("seat{seat}")).collect(),
    };
    [vec!["deal".into()], agents].concat()
}

pub struct IdentityWriter {
    /// Each agent's cell.
    agents: Vec<String>,
}

impl IdentityWriter {
    pub fn new(roster: &Roster) -> Self {
        Self { agents: roster.agents().iter().map(|name| to_cell(name).into()).collect() }
    }

    #[inline]
    pub fn write(&self, result: &GameResult, line: &mut ByteRecord) {
        line.push_field(itoa::Buffer::new().format(result.deal.unwrap_or(0)).as_bytes());
        for agent in result.agents() {
            line.push_field(self.agents[usize::from(agent)].as_bytes());
        }
    }
}

pub struct IdentityReader {
    deal: usize,
    agents: Vec<usize>,
}

impl IdentityReader {
    pub fn find(seats: usize, file: &CsvReader) -> Result<Self> {
        let columns = headings(seats).into_iter().map(|heading| file.column(&heading));
        let mut columns = columns.collect::<Result<Vec<_>>>()?;
        Ok(Self { deal: columns.remove(0), agents: columns })
    }

    /// For a file that starts with these columns.
    pub fn leading(seats: usize) -> Self {
        Self { deal: 0, agents: (1..=seats).collect() }
    }

    /// The line's game, without its id. None if it has no deal, or an agent not in `roster`.
    #[inline]
    pub fn read(&self, line: &ByteRecord, roster: &Roster) -> Option<Fixture> {
        let agents = self.agents.iter().map(|&column| roster.find(text_of(line.get(column)?)));
        Some(Fixture {
            id: 0,
            deal: number(line.get(self.deal)?)?,
            agents: agents.collect::<Option<_>>()?,
        })
    }
}
