//! What a user has said of how to read results.

use std::borrow::Cow;
use std::collections::BTreeMap;

use strum::IntoEnumIterator;
use topseed_games::suggest;

use super::condition::{Condition, Fields};
use super::role::{Role, is_role};
use crate::base::error::{Result, bail};
use crate::base::format::list;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub mapping: Mapping,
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

impl Reading {
    /// The columns that a user has named, and that every file must have.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        let conditions = self.conditions.iter().flat_map(Condition::columns);
        conditions.chain(&self.by).chain(self.mapping.given().map(|(_, heading)| heading))
    }

    #[inline]
    pub(super) fn wants(&self, game: &dyn Fields) -> bool {
        self.conditions.iter().all(|condition| condition.admits(game))
    }

    #[inline]
    pub(super) fn slice_of<'a>(&self, game: &'a dyn Fields) -> Cow<'a, str> {
        self.by.as_ref().and_then(|column| game.field(column)).unwrap_or_default()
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
pub struct Mapping(BTreeMap<String, String>);

impl Mapping {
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
        if !is_role(role) {
            let mut known = Vec::from_iter(Role::iter().map(|role| role.to_string()));
            known.extend(["first", "second", "score1"].map(String::from));
            bail!("unknown role `{role}`; {}", suggest(role, &known));
        }
        if self.0.insert(role.to_owned(), heading.trim().to_owned()).is_some() {
            bail!("`{role}` is given twice; keep one");
        }
        Ok(())
    }

    pub(super) fn heading(&self, role: impl ToString) -> Option<&str> {
        self.0.get(&role.to_string()).map(String::as_str)
    }

    /// Each role that was given a column, with its heading.
    pub(super) fn given(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(_, heading)| !heading.is_empty())
    }

    /// Gives `role` a heading, unless it has one.
    pub(super) fn fall_back(&mut self, role: impl ToString, heading: &str) {
        self.0.entry(role.to_string()).or_insert_with(|| heading.to_owned());
    }
}
