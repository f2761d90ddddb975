//! A table's headings, and which of them a user has given a role.

use std::borrow::Cow;

use strum::IntoEnumIterator;

use super::row::Row;
use crate::import::condition::Fields;
use crate::import::paths::InputFile;
use crate::import::question::Flag;
use crate::import::reading::{Mapping, Reading};
use crate::import::role::{Role, is_among, is_role, key, mentions};
use crate::import::words::shown;

/// What is known of a table, apart from its rows.
#[derive(Clone, Default)]
pub struct TableHead {
    pub file: InputFile,
    pub row: Row,
    /// None in JSON.
    pub separator: Option<u8>,
    /// The environment, if the file is a log of Stable-Baselines3's `Monitor`.
    pub monitor: Option<String>,
}

/// A column that the file doesn't have.
#[derive(Clone)]
enum Added {
    /// A part of the path, or all of it as `file`.
    Text(String),
    /// `row`.
    Number,
    /// `algo+lr`.
    Joined(Vec<usize>),
}

#[derive(Clone)]
pub struct Headings {
    pub names: Vec<String>,
    /// The headings as they are compared.
    pub keys: Vec<String>,
    /// The count of the file's own columns. Those after them are added.
    pub width: usize,
    pub mapping: Mapping,
    /// Whether a column may still take a role.
    open: Vec<bool>,
    added: Vec<Added>,
}

impl Headings {
    pub fn new(head: &TableHead, reading: &Reading) -> Self {
        let name = |(cell, number): (&str, usize)| match cell {
            "" => format!("column{number}"),
            cell => cell.to_owned(),
        };
        let names = Vec::from_iter(head.row.cells().zip(1..).map(name));
        let keys = Vec::from_iter(head.row.cells().map(key));
        let open = keys.iter().map(|key| !key.is_empty()).collect();
        let mapping = reading.mapping.clone();
        let mut headings =
            Self { width: names.len(), names, keys, mapping, open, added: Vec::new() };
        for (name, text) in &head.file.fields {
            let heading = format!("{{{name}}}");
            let role = is_role(name)
                .then(|| name.clone())
                .or(Role::headed(name).map(|role| role.to_string()));
            role.iter().for_each(|role| headings.mapping.fall_back(role, &heading));
            headings.add(&heading, Added::Text(text.clone()));
        }
        if head.monitor.is_some() {
            headings.mapping.fall_back(Role::Agent, "");
            headings.mapping.fall_back(Role::Score, "r");
        }
        for heading in reading.columns().chain(&reading.ignored) {
            headings.provide(heading, &head.file);
        }
        let given = headings.mapping.given().map(|(_, heading)| heading).chain(&reading.ignored);
        for column in Vec::from_iter(given.filter_map(|heading| headings.headed(heading))) {
            headings.open[column] = false;
            if let Some(Added::Joined(parts)) =
                column.checked_sub(headings.width).map(|at| &headings.added[at])
            {
                parts.iter().for_each(|&part| headings.open[part] = false);
            }
        }
        // `--column task=` settles the columns that are headed as tasks.
        for role in Role::iter().filter(|&role| reading.mapping.heading(role) == Some("")) {
            for column in 0..headings.width {
                headings.open[column] &= !is_among(&headings.keys[column], role.keys());
            }
        }
        // In topseed's own files, the metrics follow the trace, and may have any name.
        let own_end = headings.keys.windows(3).position(|keys| keys == ["end", "fault", "trace"]);
        for column in own_end.filter(|&end| end >= 4).map_or(0..0, |end| end + 3..headings.width) {
            headings.open[column] &= is_among(&headings.keys[column], "score1 score2");
        }
        headings
    }

    /// The column that a user means by `heading`, which is added if it can be.
    fn provide(&mut self, heading: &str, file: &InputFile) -> Option<usize> {
        if let Some(column) = self.headed(heading) {
            return Some(column);
        }
        let added = match heading {
            "row" => Added::Number,
            "file" => Added::Text(file.path.display().to_string()),
            _ if heading.contains('+') => Added::Joined(
                heading
                    .split('+')
                    .map(|part| self.provide(part.trim(), file))
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        };
        self.add(heading, added);
        Some(self.names.len() - 1)
    }

    fn add(&mut self, heading: &str, added: Added) {
        self.names.push(heading.into());
        self.keys.push(key(heading));
        self.open.push(false);
        self.added.push(added);
    }

    pub fn has_added(&self) -> bool {
        !self.added.is_empty()
    }

    /// Gives a row its cells of the added columns.
    #[inline]
    pub fn complete(&self, row: &mut Row) {
        row.added.clear();
        for (column, added) in (self.width..).zip(&self.added) {
            let cell = match added {
                Added::Text(text) => text.clone(),
                Added::Number => row.number.to_string(),
                Added::Joined(parts) => {
                    let cells = parts.iter().map(|&part| row.cell(part));
                    Vec::from_iter(cells.filter(|cell| !cell.is_empty())).join(" ")
                }
            };
            row.added.push((column, cell));
        }
    }

    /// The column that a user means by `heading`. `size` will do for `test_data.size`.
    pub fn headed(&self, heading: &str) -> Option<usize> {
        self.names.iter().position(|name| name == heading).or_else(|| {
            let wanted =
                Some(key(heading)).filter(|key| !key.is_empty() && !heading.contains('+'))?;
            let is_nested =
                |name: &String| name.rsplit_once('.').is_some_and(|(_, last)| key(last) == wanted);
            self.keys
                .iter()
                .position(|key| *key == wanted)
                .or_else(|| self.names.iter().position(is_nested))
        })
    }

    /// Whether `--column` or the path says which column has a role, or that none has.
    pub fn is_given(&self, role: impl ToString) -> bool {
        self.mapping.heading(role).is_some()
    }

    pub fn given(&self, role: impl ToString) -> Option<usize> {
        self.headed(self.mapping.heading(role).filter(|heading| !heading.is_empty())?)
    }

    /// The columns that may still take a role, and whose key `fits`.
    pub fn open(&self, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.width).filter(move |&at| self.open[at] && fits(&self.keys[at]))
    }

    pub fn keyed(&self, wanted: &str) -> Option<usize> {
        self.open(|key| key == wanted).next()
    }

    /// Every column that could have a role, the likeliest first.
    pub fn candidates(&self, role: Role) -> Vec<usize> {
        if self.is_given(role) {
            return Vec::from_iter(self.given(role));
        }
        role.keys()
            .split_ascii_whitespace()
            .flat_map(|own| self.open(move |key| key == own))
            .collect()
    }

    /// Whether a heading names something that is measured in a game, or says when it was played.
    pub fn is_measure(&self, column: usize) -> bool {
        const WORDS: &str = "l t len std sd se sem var min max mean avg elo ms sec secs done won win \
                             loss steps cost date host note notes error";
        const PARTS: &str = "time length duration second elapsed move plies turns node memory rating \
                             score reward return success solved truncated terminated stdev stderr \
                             comment remark description unnamed";
        let name = self.names[column].to_lowercase();
        name.split(|c: char| !c.is_alphanumeric())
            .any(|word| is_among(word, WORDS) && (word.len() > 1 || word == name))
            || mentions(&self.keys[column], PARTS)
    }

    /// A column's heading, for a message.
    pub fn shown(&self, column: usize) -> String {
        shown(&self.names[column])
    }

    /// The flag that gives a column a role.
    pub fn flag(&self, role: impl std::fmt::Display, column: usize) -> Flag {
        Flag::column(role, &self.names[column])
    }

    pub fn ignore(&self, column: usize) -> Flag {
        Flag::Ignore(self.names[column].clone())
    }
}

pub struct HeadedRow<'a>(pub &'a Headings, pub &'a Row);

impl Fields for HeadedRow<'_> {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let Self(headings, row) = self;
        let cell = |name: &str| headings.headed(name).map(|column| row.cell(column));
        // A JSON list such as `players` is a column for each item, and stands for their count.
        cell(name).map(Cow::from).or_else(|| {
            let stem = name.strip_suffix('s')?;
            let items = Vec::from_iter((1..).map_while(|number| cell(&format!("{stem}{number}"))));
            let count = items.iter().filter(|item| !item.is_empty()).count();
            (!items.is_empty()).then(|| count.to_string().into())
        })
    }
}
