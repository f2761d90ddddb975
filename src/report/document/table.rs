//! Tables with typed columns, so that no renderer depends on a heading's text.

use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::base::format::count;

#[derive(Clone, Default)]
pub struct Table {
    /// Empty for the standings of one game, which need none.
    pub title: String,
    pub columns: Vec<Column>,
    /// The run folder whose page has more on it.
    pub run: Option<PathBuf>,
    /// How to read it.
    note: String,
    /// The rows that there would be with no limit.
    all_rows: usize,
}

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    pub content: ColumnKind,
    /// Whether it is left out where room is short, as in a paper.
    pub is_minor: bool,
    pub cells: Vec<TableCell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    /// Numbers, of which the highest is the best.
    HighIsBest,
    LowIsBest,
}

#[derive(Clone, Default)]
pub struct TableCell {
    pub text: String,
    /// What follows the text where there is room, such as its 95% interval.
    pub aside: String,
    /// What a column of numbers sorts by.
    pub key: Option<f64>,
    /// Whether it is marked as the best of its row.
    pub is_best: bool,
    /// A page follows the first that leads anywhere.
    pub links: Vec<CellLink>,
}

/// Where a cell of a page leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CellLink {
    /// The section with this title.
    Section(String),
    /// The page in this run folder.
    Run(PathBuf),
    /// A game that this agent forfeited, in the viewer.
    ForfeitOf(String),
}

impl Table {
    /// These fields of JSON objects, unrounded.
    pub fn of_objects(fields: &[&str], objects: &[Map<String, Value>]) -> Self {
        let column = |&field: &&str| {
            let values = objects.iter().map(|object| object.get(field).unwrap_or(&Value::Null));
            let is_text = values.clone().any(Value::is_string);
            let cells = values.map(|value| match value {
                Value::Null => TableCell::default(),
                Value::String(text) => TableCell::text(text),
                other => TableCell::text(other.to_string()),
            });
            let content = if is_text { ColumnKind::Text } else { ColumnKind::HighIsBest };
            Column { heading: field.into(), content, is_minor: false, cells: cells.collect() }
        };
        let columns = fields.iter().map(column).collect();
        Self { columns, all_rows: objects.len(), ..Self::default() }
    }

    /// Its title in a page.
    pub fn heading(&self) -> &str {
        if self.title.is_empty() { "Standings" } else { &self.title }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&Column, &TableCell)> {
        self.columns.iter().map(move |column| (column, &column.cells[row]))
    }

    /// The same table, with at most so many rows.
    pub fn first(&self, rows: usize) -> Self {
        let columns = self.columns.iter().map(|column| Column {
            heading: column.heading.clone(),
            cells: column.cells.iter().take(rows).cloned().collect(),
            ..*column
        });
        let [title, note] = [&self.title, &self.note].map(String::clone);
        Self { title, columns: columns.collect(), run: self.run.clone(), note, ..*self }
    }

    /// The columns' indices in groups that fit in `room`, for a format that can't scroll. Each group
    /// starts with the columns that name the rows. A column of no `width` is left out.
    pub fn column_groups(&self, room: usize, width: impl Fn(&Column) -> usize) -> Vec<Vec<usize>> {
        let widths: Vec<_> = self.columns.iter().map(width).collect();
        let first = self.columns.iter().position(Column::is_text).unwrap_or(0);
        let names =
            first + self.columns[first..].iter().take(2).take_while(|own| own.is_text()).count();
        // However long the names are, the figures get some room.
        let room = room.saturating_sub(widths[..names].iter().sum()).max(room / 3);
        let mut groups = Vec::new();
        let mut group = Vec::from_iter(0..names);
        let mut used = 0;
        for (place, &width) in
            widths.iter().enumerate().skip(names).filter(|(_, width)| **width > 0)
        {
            if used > 0 && used + width > room {
                groups.push(std::mem::replace(&mut group, Vec::from_iter(0..names)));
                used = 0;
            }
            group.push(place);
            used += width;
        }
        groups.push(group);
        groups
    }

    pub fn add_note(&mut self, sentence: &str) {
        self.note = format!("{} {sentence}", self.note).trim().into();
    }

    /// How to read it, and how many rows are left out.
    pub fn note(&self) -> String {
        format!("{} {}", self.note, shown_of(self.rows(), self.all_rows, "rows")).trim().into()
    }
}

/// A sentence that says how many of the `things` are shown. Empty if all are.
pub fn shown_of(most: usize, all: usize, things: &str) -> String {
    if all <= most {
        return String::new();
    }
    format!("The first {} of {} {things} are shown.", count(most as u64), count(all as u64))
}

impl Column {
    pub fn is_text(&self) -> bool {
        self.content == ColumnKind::Text
    }

    /// The characters of its longest cell.
    pub fn longest(&self) -> usize {
        self.cells.iter().map(|cell| cell.in_full().chars().count()).max().unwrap_or(0)
    }

    pub fn low_is_best(&mut self, is_so: bool) -> &mut Self {
        self.content = if is_so { ColumnKind::LowIsBest } else { ColumnKind::HighIsBest };
        self
    }

    pub fn minor(&mut self) -> &mut Self {
        self.is_minor = true;
        self
    }
}

impl TableCell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The text with what follows it.
    pub fn in_full(&self) -> String {
        if self.aside.is_empty() {
            self.text.clone()
        } else {
            format!("{} {}", self.text, self.aside)
        }
    }

    pub fn number(key: f64, text: String) -> Self {
        Self { text, key: Some(key), ..Self::default() }
    }
}

/// Builds a table with a row for each item. A column with nothing in it is left out.
pub struct TableBuilder<'a, T> {
    items: &'a [T],
    table: Table,
}

impl<'a, T> TableBuilder<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        Self::first(usize::MAX, items)
    }

    /// With rows for the first items only. The table's note says so.
    pub fn first(most: usize, items: &'a [T]) -> Self {
        let table = Table { all_rows: items.len(), ..Table::default() };
        Self { items: &items[..most.min(items.len())], table }
    }

    /// The items that get a row.
    pub fn items(&self) -> &'a [T] {
        self.items
    }

    pub fn column(
        &mut self,
        heading: &str,
        content: ColumnKind,
        cell: impl Fn(&T) -> TableCell,
    ) -> &mut Column {
        let cells = self.items.iter().map(cell).collect();
        let place = self.table.columns.len();
        self.table.columns.push(Column {
            heading: heading.into(),
            content,
            is_minor: false,
            cells,
        });
        &mut self.table.columns[place]
    }

    pub fn text(&mut self, heading: &str, text: impl Fn(&T) -> &str) -> &mut Column {
        self.column(heading, ColumnKind::Text, |item| TableCell::text(text(item)))
    }

    /// Numbers, each as what it sorts by and its text.
    pub fn keyed(
        &mut self,
        heading: &str,
        cell: impl Fn(&T) -> Option<(f64, String)>,
    ) -> &mut Column {
        self.column(heading, ColumnKind::HighIsBest, |item| {
            cell(item).map(|(key, text)| TableCell::number(key, text)).unwrap_or_default()
        })
    }

    pub fn number(
        &mut self,
        heading: &str,
        value: impl Fn(&T) -> Option<f64>,
        show: impl Fn(f64) -> String,
    ) -> &mut Column {
        self.keyed(heading, |item| value(item).map(|value| (value, show(value))))
    }

    /// The 95% intervals of the column before.
    pub fn interval(
        &mut self,
        ends: impl Fn(&T) -> Option<(f64, f64)>,
        show: impl Fn(f64) -> String,
    ) -> &mut Column {
        let low_is_best =
            self.table.columns.last().map(|own| own.content) == Some(ColumnKind::LowIsBest);
        let cell = |(low, high)| (low, format!("{} to {}", show(low), show(high)));
        self.keyed("95% interval", |item| ends(item).map(cell)).low_is_best(low_is_best)
    }

    pub fn count(&mut self, heading: &str, value: impl Fn(&T) -> u64) -> &mut Column {
        self.keyed(heading, |item| Some((value(item) as f64, count(value(item)))))
    }

    pub fn finish(mut self, title: impl Into<String>, note: impl Into<String>) -> Table {
        self.table.columns.retain(|column| column.cells.iter().any(|cell| !cell.text.is_empty()));
        Table { title: title.into(), note: note.into(), ..self.table }
    }
}
