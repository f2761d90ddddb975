//! A table of texts, from a file of any format. One that would take too much memory comes in parts.

mod column;
mod groups;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use topseed_games::suggest;

pub use self::column::TextColumn;
pub use self::groups::Groups;
use super::words::{key, shown, trim};
use super::{Asked, ImportOptions, InputFile, Role, question};
use crate::base::limits::{MEGABYTE, METRICS_IN_A_FILE};
use crate::base::notice::SkipReason;

/// Unit tests have small parts, so that a short file shows how a long one is read.
const PART_BYTES: usize = if cfg!(test) { MEGABYTE / 4 } else { 12 * MEGABYTE };
/// The heading of a column that says which of a JSON file's lists a row is from.
pub const LIST_NUMBER: &str = "list_number";
const FEW_TEXTS: usize = 50;
const LINES_NAMED: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FileFormat {
    /// With its separator.
    Csv(char),
    #[default]
    Json,
    Pgn,
}

#[derive(Clone, Copy)]
pub struct RowPlace {
    /// Where it starts.
    pub line: u64,
    /// Its number among the rows, and how many more cells it has than there are headings.
    pub number: u32,
    pub surplus: i32,
}

#[derive(Default)]
pub struct TextTable {
    pub file: InputFile,
    /// With the roles that the file's path gives.
    pub options: ImportOptions,
    pub format: FileFormat,
    pub heading_line: u64,
    pub columns: Vec<TextColumn>,
    /// The columns that are not in the file, such as those from its path.
    pub added: Vec<TextColumn>,
    pub rows: Vec<RowPlace>,
    /// Whether the file ends in this part, and whether its last row has no line end.
    pub is_last: bool,
    pub is_unended: bool,
    /// The headings under which a JSON record has had `null`.
    pub nulls: BTreeSet<String>,
    /// For each reason, a count of rows and the first of their lines.
    pub skips: RefCell<BTreeMap<SkipReason, (u64, Vec<u64>)>>,
}

impl TextTable {
    pub fn new(file: &InputFile, options: &ImportOptions) -> Self {
        let mut options = options.clone();
        for (name, _) in &file.fields {
            let slot = Role::named(name).or(Role::headed(name).map(|role| (role, None)));
            let heading = slot.map(|slot| options.mapping.0.entry(slot).or_default());
            if let Some(heading) = heading.filter(|own| own.is_empty()) {
                *heading = format!("{{{name}}}");
            }
        }
        Self { file: file.clone(), options, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.len()
    }

    /// A row's cells in the file's own columns.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(move |column| column.cell(row))
    }

    pub fn groups(&self, columns: &[&TextColumn]) -> Groups {
        columns.iter().fold(Groups(vec![0; self.len()]), |groups, column| groups.by(column))
    }

    /// The groups of rows that are alike in every cell.
    pub fn copies(&self) -> Groups {
        self.groups(&Vec::from_iter(&self.columns))
    }

    /// Counts a row that is no game, or is worth a second look.
    pub fn skip(&self, reason: SkipReason, line: u64) {
        let mut skips = self.skips.borrow_mut();
        let (count, lines) = skips.entry(reason).or_default();
        *count += 1;
        lines.extend((lines.len() < LINES_NAMED).then_some(line));
    }

    /// The first row with each text of the columns that have few, but at `most` so many.
    pub fn examples(&self, most: usize) -> Vec<usize> {
        let columns = self.columns.iter().filter(|column| column.texts().len() <= FEW_TEXTS);
        let firsts = |own: &TextColumn| {
            FxHashMap::from_iter(self.rows().rev().map(|row| (own.code(row), row))).into_values()
        };
        BTreeSet::from_iter(columns.flat_map(firsts)).into_iter().take(most).collect()
    }

    /// Drops all other rows.
    pub fn keep(&mut self, rows: &[usize]) {
        if rows.len() < self.len() {
            for column in self.columns.iter_mut().chain(&mut self.added) {
                *column = column.with(rows.iter().map(|&row| column.cell(row)));
            }
            self.rows = rows.iter().map(|&row| self.rows[row]).collect();
        }
    }

    /// The column that a user means by `heading`. `size` will do for `test_data.size`.
    pub fn headed(&self, heading: &str) -> Option<&TextColumn> {
        let all = || self.columns.iter().chain(&self.added);
        all().find(|own| own.name == heading).or_else(|| {
            let wanted =
                Some(key(heading)).filter(|key| !key.is_empty() && !heading.contains('+'))?;
            let is_nested =
                |own: &&TextColumn| own.name.rsplit('.').next().map(key) == Some(wanted.clone());
            all().find(|own| own.key == wanted).or_else(|| all().find(is_nested))
        })
    }

    /// Refuses a heading that a user has named, and that the table doesn't have.
    pub fn check_headed<'a>(&self, mut names: impl Iterator<Item = &'a String>) -> Asked<()> {
        let Some(name) = names.find(|name| self.headed(name).is_none()) else { return Ok(()) };
        let known = Vec::from_iter(self.columns.iter().chain(&self.added).map(|own| &*own.name));
        Err(question!("no column is headed {}; {}", shown(name), suggest(name, &known)))
    }

    /// Once the rows are in, adds the columns of the path and those that a user has named.
    pub fn complete(&mut self) {
        let rows = self.len();
        self.columns.iter_mut().for_each(|column| column.pad(rows));
        self.added.clear();
        for (name, text) in &self.file.fields {
            let column = TextColumn::new(&format!("{{{name}}}"), None);
            self.added.push(column.with(self.rows().map(|_| text)));
        }
        let options = self.options.clone();
        options.columns().chain(&options.ignored).for_each(|heading| _ = self.provide(heading));
    }

    /// Adds the column of a heading, if that is `row`, `file`, `algo+lr`, or `players` for the
    /// length of that JSON list.
    fn provide(&mut self, heading: &str) -> Option<()> {
        let (column, rows) = (TextColumn::new(heading, None), self.rows());
        let column = match heading {
            _ if self.headed(heading).is_some() => return Some(()),
            "row" => column.with(self.rows.iter().map(|row| row.number.to_string())),
            "file" => column.with(std::iter::repeat_n(self.file.name(), self.len())),
            _ if heading.contains('+') => {
                heading.split('+').try_for_each(|part| self.provide(part.trim()))?;
                let parts =
                    Vec::from_iter(heading.split('+').flat_map(|own| self.headed(own.trim())));
                let cells = |row| Vec::from_iter(parts.iter().map(|part| part.cell(row)));
                // It stands in for its first part, so `p1+depth` is still the seat `p1`.
                let mut joined =
                    column.with(rows.map(|row| cells(row).join(" ").trim().to_owned()));
                joined.key.clone_from(&parts.first()?.key);
                joined
            }
            _ => {
                let stem = heading.strip_suffix('s')?;
                let items = Vec::from_iter((1..).map_while(|n| self.headed(&format!("{stem}{n}"))));
                items.first()?;
                let length = |row| items.iter().filter(|item| item.code(row) > 0).count();
                column.with(rows.map(|row| length(row).to_string()))
            }
        };
        self.added.push(column);
        Some(())
    }
}

/// Where a format's parser writes its rows. `take` gets each part, and may leave some rows in it.
pub struct TableWriter<'a> {
    pub table: TextTable,
    take: &'a mut dyn FnMut(&mut TextTable) -> Asked<()>,
    places: FxHashMap<String, usize>,
    rows: u32,
    bytes: usize,
}

impl<'a> TableWriter<'a> {
    pub fn new(table: TextTable, take: &'a mut dyn FnMut(&mut TextTable) -> Asked<()>) -> Self {
        Self { table, take, places: FxHashMap::default(), rows: 0, bytes: 0 }
    }

    /// Where a row names its own columns, writes a cell in one that may be new, within the limit.
    pub fn set_headed(&mut self, heading: &str, text: &str) {
        let columns = &mut self.table.columns;
        let place = self.places.get(heading).copied().unwrap_or(columns.len());
        if place == METRICS_IN_A_FILE {
            return;
        } else if place == columns.len() {
            self.places.insert(heading.into(), place);
            columns.push(TextColumn::new(trim(heading), Some(place)));
        }
        self.set(place, trim(text));
    }

    /// Ends a row that names its own columns. The first stands for the headings.
    #[inline]
    pub fn end_record(&mut self, line: u64) -> Asked<()> {
        if self.rows == 0 {
            self.table.heading_line = line;
        }
        self.end_row(line, 0)
    }

    #[inline]
    pub fn set(&mut self, column: usize, text: &str) {
        self.bytes += self.table.columns[column].set(self.table.rows.len(), text);
    }

    #[inline]
    pub fn end_row(&mut self, line: u64, surplus: i32) -> Asked<()> {
        self.rows = self.rows.wrapping_add(u32::from(line >= self.table.heading_line));
        self.table.rows.push(RowPlace { line, number: self.rows, surplus });
        self.bytes += size_of::<RowPlace>() + 4 * self.table.columns.len();
        if self.bytes > PART_BYTES && !self.table.is_unended { self.hand_on(false) } else { Ok(()) }
    }

    pub fn hand_on(&mut self, is_last: bool) -> Asked<()> {
        (self.table.is_last, self.bytes) = (is_last, 0);
        self.table.complete();
        (self.take)(&mut self.table).map_err(|question| question.quote(&self.table))
    }
}
