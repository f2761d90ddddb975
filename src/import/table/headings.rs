//! A table's headings, and which of them a user has given a role.

use std::borrow::Cow;
use std::fmt::Display;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::row::Row;
use crate::base::format::list;
use crate::import::condition::Fields;
use crate::import::paths::InputFile;
use crate::import::question::Flag;
use crate::import::reading::{Mapping, Reading};
use crate::import::role::{Role, is_among, is_role, key, mentions};
use crate::import::words::shown;

/// Words, and parts of words, for what is measured in a game or says when it was played.
const MEASURES: &str = "len std sd se sem var min max mean avg elo ms sec secs done won win loss \
                        steps cost date host hour note notes error";
const MEASURE_PARTS: &str = "time length duration second elapsed move plies turns node memory \
                             rating score reward return success solved truncated terminated stdev \
                             stderr comment remark description unnamed";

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
enum Added {
    /// A part of the path, or all of it as `file`.
    Text(String),
    /// `row`.
    Number,
    /// `algo+lr`.
    Joined(Vec<usize>),
}

#[derive(Default)]
pub struct Headings {
    pub names: Vec<String>,
    /// The headings as they are compared.
    pub keys: Vec<String>,
    /// The count of the file's own columns. Those after them are added.
    pub width: usize,
    pub mapping: Mapping,
    /// Whether each of the file's columns may still take a role.
    open: Vec<bool>,
    added: Vec<Added>,
    /// The cells that failed games take from their deals, by [`Row::number`].
    pub borrowed: FxHashMap<u64, Vec<(usize, String)>>,
}

impl Headings {
    pub fn new(head: &TableHead, reading: &Reading) -> Self {
        let (width, mapping) = (head.row.len(), reading.mapping.clone());
        let mut this = Self { width, mapping, ..Self::default() };
        for (cell, number) in head.row.cells().zip(1..) {
            this.names.push(if cell.is_empty() { format!("column{number}") } else { cell.into() });
            this.keys.push(key(cell));
            // `--column task=` settles the columns that are headed as tasks.
            let mut emptied = Role::iter().filter(|&role| this.mapping.heading(role) == Some(""));
            let is_settled = emptied.any(|role| is_among(&key(cell), role.keys()));
            this.open.push(!key(cell).is_empty() && !is_settled);
        }
        for (name, text) in &head.file.fields {
            let (heading, role) = (format!("{{{name}}}"), Role::headed(name));
            let role = is_role(name).then(|| name.clone()).or(role.map(|role| role.to_string()));
            role.iter().for_each(|role| this.mapping.fall_back(role, &heading));
            this.add(&heading, Added::Text(text.clone()));
        }
        if head.monitor.is_some() {
            this.mapping.fall_back(Role::Agent, "");
            this.mapping.fall_back(Role::Score, "r");
        }
        reading.columns().for_each(|heading| _ = this.provide(heading, &head.file, false));
        for heading in this.mapping.clone().given().map(|given| given.1).chain(&reading.ignored) {
            this.provide(heading, &head.file, true);
        }
        // In topseed's own files, the metrics follow the trace, and may have any name.
        let own_end = this.keys.windows(3).position(|keys| keys == ["end", "fault", "trace"]);
        for column in own_end.filter(|&end| end >= 4).map_or(0..0, |end| end + 3..width) {
            this.open[column] &= this.is(column, "score1 score2");
        }
        this
    }

    /// The column that a user means by `heading`, which is added if it can be. One that is `taken`
    /// gets no other role.
    fn provide(&mut self, heading: &str, file: &InputFile, taken: bool) -> Option<usize> {
        let own = self.headed(heading).filter(|&column| column < self.width);
        own.into_iter().for_each(|column| self.open[column] &= !taken);
        let added = match heading {
            _ if own.is_some() => return own,
            "row" => Added::Number,
            "file" => Added::Text(file.path.display().to_string()),
            _ if heading.contains('+') => {
                let parts = heading.split('+').map(|part| self.provide(part.trim(), file, taken));
                Added::Joined(parts.collect::<Option<_>>()?)
            }
            _ => return self.headed(heading),
        };
        self.headed(heading).or_else(|| Some(self.add(heading, added)))
    }

    fn add(&mut self, heading: &str, added: Added) -> usize {
        self.names.push(heading.into());
        self.keys.push(key(heading));
        self.added.push(added);
        self.names.len() - 1
    }

    /// Gives a row its cells of the added columns.
    #[inline]
    pub fn complete(&self, row: &mut Row) {
        row.added.clear();
        row.added.extend(self.borrowed.get(&row.number).into_iter().flatten().cloned());
        for (column, added) in (self.width..).zip(&self.added) {
            let cell = match added {
                Added::Text(text) => text.clone(),
                Added::Number => row.number.to_string(),
                Added::Joined(parts) => {
                    Vec::from_iter(parts.iter().map(|&at| row.cell(at))).join(" ")
                }
            };
            row.added.push((column, cell.trim().into()));
        }
    }

    /// The column that a user means by `heading`. `size` will do for `test_data.size`.
    pub fn headed(&self, heading: &str) -> Option<usize> {
        self.names.iter().position(|name| name == heading).or_else(|| {
            let wanted =
                Some(key(heading)).filter(|key| !key.is_empty() && !heading.contains('+'))?;
            let nested = self.names.iter().map(|name| key(name.rsplit('.').next().unwrap_or("")));
            self.keys
                .iter()
                .position(|key| *key == wanted)
                .or({ nested }.position(|key| key == wanted))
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
    pub fn open(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.width).filter(|&at| self.open[at] && fits(&self.keys[at])).collect()
    }

    /// The first such column whose key is one of these.
    pub fn keyed(&self, keys: &str) -> Option<usize> {
        (0..self.width).find(|&at| self.open[at] && self.is(at, keys))
    }

    /// Every column that could have a role, the likeliest first.
    pub fn candidates(&self, role: Role) -> Vec<usize> {
        if self.is_given(role) {
            return Vec::from_iter(self.given(role));
        }
        role.keys().split_ascii_whitespace().flat_map(|own| self.open(|key| key == own)).collect()
    }

    pub fn is(&self, column: usize, keys: &str) -> bool {
        is_among(&self.keys[column], keys)
    }

    pub fn mentions(&self, column: usize, words: &str) -> bool {
        mentions(&self.keys[column], words)
    }

    pub fn is_measure(&self, column: usize) -> bool {
        let mut words = self.names[column].split(|c: char| !c.is_alphanumeric());
        words.any(|word| is_among(&key(word), MEASURES))
            || self.is(column, "l t")
            || self.mentions(column, MEASURE_PARTS)
    }

    /// These columns' headings, for a message.
    pub fn shown(&self, columns: &[usize]) -> String {
        list(columns.iter().map(|&column| shown(&self.names[column])))
    }

    /// The flag that gives a column a role.
    pub fn flag(&self, role: impl Display, column: usize) -> Flag {
        Flag::column(role, &self.names[column])
    }

    pub fn ignore(&self, column: usize) -> Flag {
        Flag::new("--ignore", &self.names[column], self.shown(&[column]) + " changes nothing")
    }

    /// The flag that leaves out the rows with this cell.
    pub fn leave_out(&self, row: &Row, column: usize) -> Flag {
        let condition = format!("{} != {}", self.names[column], row.cell(column));
        Flag::new("--where", condition.trim_end(), "such rows don't count")
    }
}

pub struct HeadedRow<'a>(pub &'a Headings, pub &'a Row);

impl Fields for HeadedRow<'_> {
    fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let cell = |name: &str| self.0.headed(name).map(|column| self.1.cell(column));
        // A JSON list such as `players` is a column for each item, and stands for their count.
        cell(name).map(Cow::from).or_else(|| {
            let stem = name.strip_suffix('s').filter(|stem| cell(&format!("{stem}1")).is_some())?;
            let items = (1..).map_while(|number| cell(&format!("{stem}{number}")));
            Some(items.filter(|item| !item.is_empty()).count().to_string().into())
        })
    }
}
