//! What a user has said of how to read results.

use std::collections::BTreeMap;

use topseed_games::suggest;

use super::Condition;
use super::role::{Role, RoleAndSeat};
use crate::base::error::{Result, bail};
use crate::base::format::list;

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub mapping: ColumnMapping,
    /// Only the games that meet all of these are read.
    pub conditions: Vec<Condition>,
    /// The headings of columns that change nothing.
    pub ignored: Vec<String>,
    /// The key of a JSON file's list of games.
    pub records: Option<String>,
    /// The training step to rank at, if not the last.
    pub at: Option<f64>,
    /// The column whose value is a game's slice.
    pub by: Option<String>,
    /// Of several seats' scores, the lowest wins.
    pub lower_is_better: bool,
    /// Games of several seats will be ranked by score, so their scores count and not who won.
    pub by_score: bool,
    /// Solo scores will be compared deal by deal.
    pub relative: bool,
    /// Takes the line that says how a file was read.
    pub announce: Option<fn(&str)>,
}

impl ImportOptions {
    /// The columns that a user has named, and that every file must have.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        let conditions = self.conditions.iter().flat_map(Condition::columns);
        conditions.chain(&self.by).chain(self.mapping.given().map(|(_, heading)| heading))
    }

    /// Whether the user has given a column a role, as only a file's can be.
    pub fn has_roles(&self) -> bool {
        self.mapping.given().next().is_some()
    }

    /// Refuses a selection that has left no game.
    pub fn check_matched(&self, games: usize) -> Result<()> {
        if games == 0 && !self.conditions.is_empty() {
            let conditions = list(self.conditions.iter().map(|condition| format!("`{condition}`")));
            bail!("--where: no game has {conditions}; loosen it");
        }
        Ok(())
    }
}

/// `--column ROLE=HEADING`: headings by role. An empty one says that no column has the role.
#[derive(Clone, Debug, Default)]
pub struct ColumnMapping(pub(super) BTreeMap<RoleAndSeat, String>);

impl ColumnMapping {
    pub fn parse(flags: &[String]) -> Result<Self> {
        let mut mapping = Self::default();
        for flag in flags {
            mapping.add(flag).map_err(|error| error.at(format_args!("--column {flag}")))?;
        }
        Ok(mapping)
    }

    pub(super) fn add(&mut self, flag: &str) -> Result<()> {
        let Some((role, heading)) = flag.split_once('=') else {
            bail!("write a role and a heading, as in --column score=reward");
        };
        let role = match role.trim() {
            "seat1" => "first",
            "seat2" => "second",
            role => role,
        };
        let Some(slot) = Role::named(role) else {
            let mut known = Vec::from_iter(Role::public().map(|role| role.to_string()));
            known.extend(["first", "second", "score1"].map(String::from));
            bail!("unknown role `{role}`; {}", suggest(role, &known));
        };
        if self.0.insert(slot, heading.trim().to_owned()).is_some() {
            bail!("`{role}` is given twice; keep one");
        }
        Ok(())
    }

    /// The name of each role that was given a column, with its heading.
    pub(super) fn given(&self) -> impl Iterator<Item = (String, &String)> {
        let given = self.0.iter().filter(|(_, heading)| !heading.is_empty());
        given.map(|(&(role, seat), heading)| (role.name(seat), heading))
    }
}
