//! `--column ROLE=HEADING`: which column holds what, where a user says so.

use std::collections::BTreeMap;

use topseed_games::suggest;

use crate::base::error::{Result, bail};
use crate::base::limits::SEATS;

const ROLES: [&str; 14] = [
    "agent", "first", "second", "result", "winner", "score", "deal", "task", "run", "starter",
    "games", "wins", "draws", "losses",
];

/// Headings by role. An empty one says that no column has the role.
#[derive(Clone, Debug, Default)]
pub struct Mapping(BTreeMap<String, String>);

impl Mapping {
    /// Reads the values of `--column`.
    pub fn parse(flags: &[String]) -> Result<Self> {
        let mut mapping = Self::default();
        for flag in flags {
            mapping.add(flag).map_err(|error| error.at(format_args!("--column {flag}")))?;
        }
        Ok(mapping)
    }

    fn add(&mut self, flag: &str) -> Result<()> {
        let Some((role, heading)) = flag.split_once('=') else {
            bail!("write a role and a heading, as in --column score=reward");
        };
        let role = match role.trim() {
            "seat1" => "first",
            "seat2" => "second",
            role => role,
        };
        if !ROLES.contains(&role) && !is_one_seats(role) {
            bail!("unknown role `{role}`; {}", suggest(role, &ROLES));
        }
        if self.0.insert(role.to_owned(), heading.trim().to_owned()).is_some() {
            bail!("`{role}` is given twice; keep one");
        }
        Ok(())
    }

    pub fn heading(&self, role: &str) -> Option<&str> {
        self.0.get(role).map(String::as_str)
    }

    /// Each role that was given a column, with its heading.
    pub fn given(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(_, heading)| !heading.is_empty())
    }

    /// The same, with a heading for `role` unless it has one.
    pub fn or(mut self, role: &str, heading: &str) -> Self {
        self.0.entry(role.to_owned()).or_insert_with(|| heading.to_owned());
        self
    }
}

/// Whether a role is like `seat3`, `score1` or `rank2`.
fn is_one_seats(role: &str) -> bool {
    let number = ["seat", "score", "rank"].iter().find_map(|noun| role.strip_prefix(noun));
    (1..=SEATS).any(|seat| number == Some(&seat.to_string()))
}
