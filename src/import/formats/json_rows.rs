//! A JSON record, as the rows of a table whose headings are its keys.

use std::collections::BTreeSet;

use serde_json::Value;

use super::words::{is_among, is_score, key, mentions};
use super::*;
use crate::base::json_objects::Object;
use crate::base::limits::SEATS;

/// The records in an object that is a whole table, in pandas' "index" or "split" layout.
pub fn unpack(object: &Object) -> Asked<Option<Vec<Object>>> {
    let is_row = |(name, value): (&String, &Value)| {
        let stem = name.trim_end_matches(char::is_numeric);
        let is_counted = || stem.is_empty() || is_among(&key(stem), "game match episode");
        value.is_object() && stem != name && is_counted()
    };
    if object.iter().all(is_row) && !object.is_empty() {
        return Ok(Some(object.values().filter_map(Value::as_object).cloned().collect()));
    } else if object.len() == 1 && object.values().all(|value| value[0].is_array()) {
        return Err(Question::new(LIST_OF_LISTS));
    }
    let list = |key| object.get(key)?.as_array();
    let Some((headings, lines)) = list("columns").zip(list("data")) else { return Ok(None) };
    let headings = headings.iter().map(|own| own.as_str().map_or(own.to_string(), String::from));
    if BTreeSet::from_iter(headings.clone()).len() < headings.len() {
        return Err(question!("two columns have one heading; rename one"));
    }
    let record = |cells: &Vec<Value>| headings.clone().zip(cells.clone()).collect();
    Ok(Some(lines.iter().filter_map(Value::as_array).map(record).collect()))
}

/// Writes one row, or several if the record's lists are columns.
pub fn write(mut record: Object, line: u64, rows: &mut TableWriter) -> Asked<()> {
    let Some(length) = column_length(&mut record) else {
        record.iter().for_each(|(key, value)| flatten(key, value, rows));
        return rows.end_record(line);
    };
    let is_told = rows.table.options.mapping.0.contains_key(&(Role::Score, None));
    let has_steps = record.keys().any(|key| Role::headed(singular(key)) == Some(Role::Step));
    if record.contains_key("rewards") && has_role(&record, Role::Deal) && !is_told && !has_steps {
        let question =
            question!("`rewards` may be of one game's moves; if so, add their sum as `score`");
        let each = Answer::column(Role::Score, "reward").means("each is a whole game's");
        return Err(question.on_line(line).or([each]));
    }
    for at in 0..length {
        for (key, value) in &record {
            let is_plural = Role::headed(key).is_none() && Role::headed(singular(key)).is_some();
            match value.as_array() {
                None => flatten(key, value, rows),
                Some(items) if items.len() != length => {}
                Some(items) => {
                    flatten(if is_plural { singular(key) } else { key }, &items[at], rows)
                }
            }
        }
        rows.end_record(line)?;
    }
    Ok(())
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
        let is_heading = |key: &String| singular(key) == key || Role::headed(key).is_some();
        return (first > SEATS || record.keys().all(is_heading)).then_some(first);
    } else if has_seats(record) || !has_role(record, Role::Agent) || own_score(record).is_some() {
        return None;
    }
    let is_scores = |key| Role::headed(singular(key)) == Some(Role::Score);
    record.iter().find_map(|(key, value)| length(value).filter(|_| is_scores(key)))
}

/// `{"a": {"b": 1}}` has the heading `a.b`, and `{"scores": [3, 4]}` has `score1` and `score2`.
fn flatten(heading: &str, value: &Value, rows: &mut TableWriter) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, own)| flatten(&format!("{heading}.{key}"), own, rows));
        }
        Value::Array(items) => {
            for (value, number) in items.iter().filter(|_| items.len() <= SEATS).zip(1..) {
                flatten(&format!("{}{number}", singular(heading)), value, rows);
            }
        }
        Value::Null if key(heading) == "winner" => rows.set_headed(heading, "None"),
        Value::Null => {
            rows.set_headed(heading, "");
            rows.table.nulls.insert(heading.into());
        }
        Value::String(text) => rows.set_headed(heading, text),
        other => rows.set_headed(heading, &other.to_string()),
    }
}

pub fn has_role(object: &Object, role: Role) -> bool {
    object.iter().any(|(key, value)| !value.is_array() && Role::headed(key) == Some(role))
}

pub fn has_seats(record: &Object) -> bool {
    record.values().any(|value| value[0].is_string()) || record.contains_key("opponent")
}

/// A record's score, unless that says it is a mean.
pub fn own_score(record: &Object) -> Option<f64> {
    let is_own = |key: String| is_score(&key) && !mentions(&key, "mean avg average");
    record.iter().find_map(|(name, value)| value.as_f64().filter(|_| is_own(key(name))))
}

pub fn singular(plural: &str) -> &str {
    let stem = plural.strip_suffix("es").filter(|stem| stem.ends_with("us"));
    stem.or(plural.strip_suffix('s').filter(|stem| !stem.ends_with('u'))).unwrap_or(plural)
}
