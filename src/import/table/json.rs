//! JSON records, as the table whose headings are their keys.

use std::io::Read;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::feed::Table;
use super::row::Row;
use crate::base::error::{Error, Result, bail};
use crate::base::json_objects::{self, Found, Object};
use crate::base::limits::{METRICS_IN_A_FILE, SEATS};
use crate::base::notice::SkipReason;
use crate::import::intake::Intake;
use crate::import::question::{Flag, Question};
use crate::import::role::{Role, is_among, key, mentions};
use crate::import::words::{self, shown};

/// Keys under which an object may hold its games.
const LIST_KEYS: &str = "games results records matches episodes rows data cases";

/// Whether JSON starts on this line.
pub fn starts(line: &str) -> bool {
    let inside = words::trim(line).strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['"', '{', '[', ']']))
}

pub fn read(text: impl Read, intake: &mut Intake) -> Result<()> {
    let (path, wanted) = (intake.path, intake.reading.records.as_deref());
    let mut records = Records::default();
    records.table.head.file = intake.file.clone();
    let is_chosen = |key: &str| wanted.map_or(is_among(key, LIST_KEYS), |wanted| wanted == key);
    json_objects::read(path, text, is_chosen, |found, line| records.take(found, line, intake))?;
    if let Some((object, line)) = records.first.take() {
        records.take_top(object, line, intake)?;
    }
    if let Some(wanted) = wanted.filter(|_| records.lists.is_empty()) {
        bail!("{}: --records: there is no list under {}; check it", path.display(), shown(wanted));
    }
    records.table.finish(intake)
}

#[derive(Default)]
struct Records {
    table: Table,
    columns: FxHashMap<String, usize>,
    /// The cells of the record at hand.
    cells: Vec<String>,
    /// The key of the list at hand, and what its object says of all its games, such as their `agent`.
    list: Option<(String, Object)>,
    /// The keys of the lists that hold games, and whether the object at hand has one.
    lists: Vec<String>,
    has_list: bool,
    /// The first object and its line. It may hold a list of games only if no other follows it.
    first: Option<(Object, u64)>,
}

impl Records {
    fn take(&mut self, found: Found, line: u64, intake: &mut Intake) -> Result<()> {
        if let Some((record, line)) = self.first.take() {
            self.add(record, line, intake)?;
        }
        let may_wait = self.cells.is_empty() && !self.has_list && intake.reading.records.is_none();
        match found {
            Found::Torn => intake.skip(SkipReason::Torn, line),
            Found::List(key, before) => self.list = Some((key, labels(&before))),
            Found::Item(mut record) => {
                if let Some((key, shared)) = &self.list {
                    self.lists.extend((!self.lists.contains(key)).then(|| key.clone()));
                    shared
                        .iter()
                        .for_each(|(key, value)| _ = record.entry(key).or_insert(value.clone()));
                    self.has_list = true;
                }
                self.add(record, line, intake)?;
            }
            Found::Top(object) if may_wait => self.first = Some((object, line)),
            Found::Top(object) => self.take_top(object, line, intake)?,
        }
        Ok(())
    }

    /// An object at the top is a record, unless it holds a list of them.
    fn take_top(&mut self, object: Object, line: u64, intake: &mut Intake) -> Result<()> {
        let mut others = Vec::new();
        find_lists("", &object, &mut others);
        let is_alike = |record: &Object| {
            record.len() > 1 && record.keys().all(|key| self.columns.contains_key(key))
        };
        let is_seats = |key: &str| is_among(key, "players agents teams player_data");
        others.retain(|(key, items)| match &intake.reading.records {
            Some(wanted) => key == wanted,
            None if self.has_list => items[0].as_object().is_some_and(is_alike),
            // The seats of one game are no list of games, and nor is a list in each of many records.
            None => self.cells.is_empty() && (!is_seats(key) || items.len() > SEATS),
        });
        let new = Vec::from_iter(
            others.iter().map(|own| own.0.clone()).filter(|key| !self.lists.contains(key)),
        );
        self.lists.extend(new);
        if self.lists.len() > 1 {
            let flags = self
                .lists
                .iter()
                .take(10)
                .map(|key| Flag::new("--records", key, shown(key) + " holds the games"));
            let question = Question::new("there are several lists of records").or(flags);
            return Err(question.error(intake.path.display(), |_| None));
        }
        if let [(key, items)] = &others[..] {
            self.list = Some((key.clone(), labels(&object)));
            for record in items.iter().filter_map(Value::as_object) {
                self.take(Found::Item(record.clone()), line, intake)?;
            }
        } else if !self.has_list {
            self.add(object, line, intake)?;
        }
        (self.list, self.has_list) = (None, false);
        Ok(())
    }

    fn add(&mut self, mut record: Object, line: u64, intake: &mut Intake) -> Result<()> {
        let Some(length) = column_length(&mut record) else {
            return self.add_row(&record, line, intake);
        };
        (0..length).try_for_each(|at| {
            let cell = |(key, value): (&String, &Value)| match value.as_array() {
                Some(items) if items.len() != length => None,
                Some(items) if Role::headed(singular(key)).is_some() => {
                    Some((singular(key).into(), items[at].clone()))
                }
                items => Some((key.clone(), items.map_or(value, |items| &items[at]).clone())),
            };
            self.add_row(&record.iter().filter_map(cell).collect(), line, intake)
        })
    }

    fn add_row(&mut self, record: &Object, line: u64, intake: &mut Intake) -> Result<()> {
        self.cells.iter_mut().for_each(String::clear);
        let flattened = record.iter().try_for_each(|(key, value)| self.flatten(key, value));
        flattened.map_err(|error| intake.at(line, error))?;
        let first = &mut self.table.head.row.line;
        *first = if *first == 0 { line } else { *first };
        self.table.add(&mut Row::of(&self.cells, line), intake)
    }

    /// `{"a": {"b": 1}}` has the heading `a.b`, and `{"scores": [3, 4]}` has `score1` and `score2`.
    fn flatten(&mut self, heading: &str, value: &Value) -> Result<()> {
        let cell = match value {
            Value::Object(fields) => {
                return fields
                    .iter()
                    .try_for_each(|(key, value)| self.flatten(&format!("{heading}.{key}"), value));
            }
            Value::Array(items) => {
                let (mut items, stem) =
                    (items.iter().filter(|_| items.len() <= SEATS).zip(1..), singular(heading));
                return items.try_for_each(|(value, number)| {
                    self.flatten(&format!("{stem}{number}"), value)
                });
            }
            Value::Null => if key(heading) == "winner" { "None" } else { "" }.into(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        if let Some(&column) = self.columns.get(heading) {
            self.cells[column] = cell;
        } else if self.table.plan.is_none() && self.cells.len() < METRICS_IN_A_FILE {
            self.columns.insert(heading.into(), self.cells.len());
            self.table.head.row.record.push_field(heading);
            self.cells.push(cell);
        } else if self.table.plan.is_some()
            && !cell.is_empty()
            && mentions(heading, "player agent status error")
        {
            return Err(Error::new(format!(
                "no record near the top has {}; move this one there",
                shown(heading)
            )));
        }
        Ok(())
    }
}

/// What an object says of the agent, the task and the run.
fn labels(object: &Object) -> Object {
    let is_label = |key| matches!(Role::headed(key), Some(Role::Agent | Role::Task | Role::Run));
    let labels = object.iter().filter(|(key, value)| value.is_string() && is_label(key));
    labels.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn singular(plural: &str) -> &str {
    let stem = plural.strip_suffix("es").filter(|stem| stem.ends_with("us"));
    stem.or(plural.strip_suffix('s').filter(|stem| !stem.ends_with('u'))).unwrap_or(plural)
}

/// How many rows a record holds, if its lists are columns and not seats: one agent's `scores`, or a
/// whole table as pandas writes it.
fn column_length(record: &mut Object) -> Option<usize> {
    if record.values().all(|value| value.get("0").is_some()) {
        let cells = |value: &Value| {
            value.as_object().into_iter().flat_map(Object::values).cloned().collect()
        };
        record.values_mut().for_each(|value| *value = cells(value));
    }
    let length = |value: &Value| value.as_array().map(Vec::len);
    let first = record.values().find_map(length)?;
    if record.values().all(|value| length(value) == Some(first)) {
        return (first > SEATS || record.keys().all(|key| singular(key) == key)).then_some(first);
    }
    let has_names =
        record.values().any(|value| value[0].is_string()) || record.contains_key("opponent");
    let scores = record
        .iter()
        .filter(|(key, _)| !has_names && Role::headed(singular(key)) == Some(Role::Score));
    let length = { scores }.find_map(|(_, value)| length(value))?;
    labels(record).keys().any(|key| Role::headed(key) == Some(Role::Agent)).then_some(length)
}

/// Each list of objects in an object, under its dotted key.
fn find_lists<'a>(prefix: &str, object: &'a Object, lists: &mut Vec<(String, &'a [Value])>) {
    for (key, value) in object {
        match value {
            Value::Array(items) if value[0].is_object() => {
                lists.push((format!("{prefix}{key}"), items))
            }
            Value::Object(inner) => find_lists(&format!("{prefix}{key}."), inner, lists),
            _ => {}
        }
    }
}
