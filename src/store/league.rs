//! A league's stored state: its part of `run.json`, and `choices.csv`, which lists its games.

use std::path::Path;

use csv::ByteRecord;
use serde::{Deserialize, Serialize};

use super::cells::{CsvReader, number};
use super::identity::{self, IdentityReader, IdentityWriter};
use super::results;
use crate::base::error::{Result, bail};
use crate::base::files;
use crate::model::Roster;
use crate::model::schedule::GameList;

pub const FILE: &str = "choices.csv";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct League {
    /// The agents that play no more.
    pub retired: Vec<String>,
    /// The budget is kept until every task has spent it and the reports are written, so that an
    /// interrupted command can be repeated.
    pub budget: Option<LeagueBudget>,
    /// The commands that have played it, in order.
    pub commands: Vec<String>,
    #[serde(skip)]
    pub games: GameList,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeagueBudget {
    pub games: u64,
    pub focus: Option<String>,
    /// The games that the league had when it was given.
    pub after: u64,
}

/// What a command asks of each task of a run, beyond playing its config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LeagueOptions {
    /// The agents whose games are played again.
    pub redo: Vec<String>,
    pub retire: Vec<String>,
    pub unretire: Vec<String>,
    pub budget: Option<u64>,
    pub focus: Option<String>,
}

impl LeagueOptions {
    /// Adds the options of an earlier command, unless this one overrides them.
    pub fn add_earlier(&mut self, earlier: Self) {
        let is_open = |name: &String| {
            [&self.redo, &self.retire, &self.unretire].iter().all(|names| !names.contains(name))
        };
        let [retire, unretire] = [earlier.retire, earlier.unretire]
            .map(|names| Vec::from_iter(names.into_iter().filter(is_open)));
        self.retire.extend(retire);
        self.unretire.extend(unretire);
        self.redo.extend(earlier.redo);
        if self.budget.is_none() {
            (self.budget, self.focus) = (earlier.budget, earlier.focus);
        }
    }
}

impl LeagueBudget {
    /// Whether the same flags gave both.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.games, &self.focus) == (other.games, &other.focus)
    }

    /// The number of games that the league has once this budget is spent on whole tables.
    pub fn until(&self, seats: usize) -> u64 {
        self.after.saturating_add(self.games - self.games % seats as u64)
    }
}

impl League {
    /// Reads the list of games.
    pub(super) fn load(&self, folder: &Path, roster: &Roster, seats: usize) -> Result<()> {
        let path = folder.join(FILE);
        match (path.exists(), folder.join(results::FILE).exists()) {
            (false, false) => return Ok(()),
            (false, true) => {
                bail!("{}: this list of the league's games is missing; restore it", path.display())
            }
            (true, _) => {}
        }
        let mut file = CsvReader::open(&path)?;
        let identity = IdentityReader::find(seats, &file)?;
        let round = file.column("round")?;
        let mut line = ByteRecord::new();
        while file.next(&mut line)? {
            // A kill can leave games of a newcomer that never reached `run.json`.
            if let Some(game) = identity.read(&line, roster) {
                self.games.add(number(&line[round]).unwrap_or(0), game.deal, game.agents)?;
            }
        }
        Ok(())
    }

    /// Replaces the list, so that a kill never leaves half a round in it.
    pub fn save(&self, folder: &Path, roster: &Roster, seats: usize) -> Result<()> {
        let identity = IdentityWriter::new(roster);
        files::replace_with(&folder.join(FILE), |out| {
            let mut file = csv::Writer::from_writer(out);
            file.write_record([vec!["round".into()], identity::headings(seats)].concat())?;
            for (round, game) in self.games.since(0) {
                let mut line = ByteRecord::from(vec![round.to_string()]);
                identity.write(&game.result(), &mut line);
                file.write_byte_record(&line)?;
            }
            file.flush()
        })
    }
}
