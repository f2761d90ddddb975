//! JSON records, as the table whose headings are their keys.

use std::collections::BTreeSet;

use serde_json::Value;

use super::words::{is_among, is_score, key, shown};
use super::*;
use crate::base::json_objects::{self, Found, Object};
use crate::base::limits::SEATS;
use crate::import::table::LIST_NUMBER;

/// Keys under which an object may hold its games.
const LIST_KEYS: &str = "games results records matches episodes rows data cases";
/// Keys under which a game may list its seats, and its moves.
const SEAT_KEYS: &str = "players agents teams player_data";
const MOVE_KEYS: &str = "moves steps turns plies actions trajectory history log";

/// Whether JSON starts on this line.
pub fn starts(line: &str) -> bool {
    let inside = words::trim(line).strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['"', '{', '[', ']']))
}

pub fn read(text: impl Read, rows: &mut TableWriter) -> Asked<()> {
    let (file, wanted) = (rows.table.file.clone(), rows.table.options.records.clone());
    let is_chosen = |key: &str| wanted.as_ref().map_or(is_among(key, LIST_KEYS), |own| own == key);
    let mut lists = RecordFinder { wanted: wanted.clone(), ..RecordFinder::default() };
    json_objects::read(&file.path, text, is_chosen, |found, line| lists.take(found, line, rows))?;
    lists.first.take().map_or(Ok(()), |(object, line)| lists.take_top(object, line, rows))?;
    match wanted.filter(|_| lists.keys.is_empty() && !rows.table.has_records) {
        Some(key) => Err(question!("--records: there is no list under {}; check it", shown(&key))),
        None => Ok(()),
    }
}

/// Finds which of a file's objects are its records.
#[derive(Default)]
struct RecordFinder {
    /// The key of `--records`.
    wanted: Option<String>,
    /// The key of the list at hand, and what its object says of all its games, such as their `agent`.
    list: Option<(String, Object)>,
    /// The keys of the lists that hold games, and whether the object at hand has one.
    keys: BTreeSet<String>,
    has_list: bool,
    /// How many lists have begun.
    lists: u64,
    /// What the first object with such a list said of its games only after them.
    late: Option<Object>,
    /// The first object and its line. It may hold a list of games only if no other follows it.
    first: Option<(Object, u64)>,
}

impl RecordFinder {
    fn take(&mut self, found: Found, line: u64, rows: &mut TableWriter) -> Asked<()> {
        self.first.take().map_or(Ok(()), |(record, line)| add(record, line, rows))?;
        let may_wait = rows.table.columns.is_empty() && !self.has_list && self.wanted.is_none();
        match found {
            Found::Torn => rows.table.skip(SkipReason::Torn, line),
            Found::List(key, before) => {
                (self.list, self.lists) = (Some((key, labels(&before))), self.lists + 1);
            }
            Found::Item(mut record) => {
                if let Some((key, shared)) = &self.list {
                    // Such a list may be the seats of one game.
                    if has_role(&record, Role::Agent) && has_role(&record, Role::Score) {
                        record.insert(LIST_NUMBER.into(), self.lists.into());
                    }
                    record = with_labels(record, shared);
                    self.keys.extend((!self.keys.contains(key)).then(|| key.clone()));
                    self.has_list = true;
                }
                add(record, line, rows)?;
            }
            Found::Top(object) if may_wait => self.first = Some((object, line)),
            Found::Top(object) => self.take_top(object, line, rows)?,
        }
        Ok(())
    }

    /// An object at the top is a record, unless it holds a list of them.
    fn take_top(&mut self, object: Object, line: u64, rows: &mut TableWriter) -> Asked<()> {
        let (mut others, headings) = (Vec::new(), &rows.table.columns);
        find_lists("", &object, &mut others);
        let is_known = |key: &String| headings.iter().any(|heading| heading.name == *key);
        let is_alike = |record: &Object| record.len() > 1 && record.keys().all(is_known);
        others.retain(|(key, items)| match &self.wanted {
            Some(wanted) => key == wanted,
            None if is_among(key, MOVE_KEYS) && has_outcome(&object) => false,
            None if self.has_list => items[0].as_object().is_some_and(is_alike),
            // The seats of one game are no list of games, and nor is a list in each of many records.
            None => headings.is_empty() && (!is_among(key, SEAT_KEYS) || items.len() > SEATS),
        });
        self.keys.extend(others.iter().map(|(key, _)| key.clone()));
        if self.keys.len() > 1 {
            let answers = self.keys.iter().map(|key| games_under(key));
            return Err(question!("there are several lists of records").or(answers));
        } else if let [(key, items)] = &others[..] {
            self.list = Some((key.clone(), labels(&object)));
            for record in items.iter().filter_map(Value::as_object) {
                self.take(Found::Item(record.clone()), line, rows)?;
            }
        } else if !self.has_list {
            add(object, line, rows)?;
        } else {
            self.check_late(object).map_err(|question| question.on_line(line))?;
        }
        (self.list, self.has_list) = (None, false);
        Ok(())
    }

    /// A list is read as it comes, so its games can't take a label that follows it.
    fn check_late(&mut self, object: Object) -> Asked<()> {
        use Role::{Agent, Deal, Run, Step, Task};
        let Some((list, _)) = &self.list else { return Ok(()) };
        let is_label =
            |key: &str| matches!(Role::headed(key), Some(Agent | Task | Run | Deal | Step));
        let after = object.into_iter().skip_while(|(key, _)| key != list);
        let object = Object::from_iter(after.filter(|(key, _)| is_label(key)));
        let first = self.late.get_or_insert_with(|| object.clone());
        let Some((key, _)) = object.iter().find(|&(key, own)| first.get(key) != Some(own)) else {
            return Ok(());
        };
        let [key, list] = [key, list].map(|own| shown(own));
        Err(question!("{key} follows the games that it is for; put it before {list}"))
    }
}

fn add(mut record: Object, line: u64, rows: &mut TableWriter) -> Asked<()> {
    if let Some(key) = inner_games(&record, rows).map_err(|question| question.on_line(line))? {
        let mut shared = labels(&record);
        // A match's record names its players for all its games.
        let is_name = |(key, own): &(String, Value)| own.is_string() && Role::headed(key).is_none();
        if !has_role(&record, Role::Agent) {
            shared.extend(record.clone().into_iter().filter(is_name));
        }
        let games = record[key].as_array().into_iter().flatten().filter_map(Value::as_object);
        return { games }.try_for_each(|game| add(with_labels(game.clone(), &shared), line, rows));
    }
    let is_number = |own: &str| {
        let stem = own.trim_end_matches(char::is_numeric);
        stem != own && (stem.is_empty() || is_among(&key(stem), "game match episode"))
    };
    let is_row = |(key, value): (&String, &Value)| value.is_object() && is_number(key);
    if record.iter().all(is_row) && !record.is_empty() {
        // The keys number the games, as in pandas' "index" layout.
        let mut records = record.values().filter_map(Value::as_object);
        return records.try_for_each(|own| add(own.clone(), line, rows));
    } else if record.len() == 1 && record.values().all(|value| value[0].is_array()) {
        return Err(Question::new(LIST_OF_LISTS).on_line(line));
    } else if let [Some(headings), Some(lines)] =
        ["columns", "data"].map(|key| record.get(key)?.as_array())
    {
        // This is pandas' "split" layout.
        let headings =
            || headings.iter().map(|own| own.as_str().map_or(own.to_string(), String::from));
        if BTreeSet::from_iter(headings()).len() < headings().len() {
            return Err(question!("two columns have one heading; rename one").on_line(line));
        }
        let mut lines = lines.iter().filter_map(Value::as_array);
        return lines.try_for_each(|own| add(headings().zip(own.clone()).collect(), line, rows));
    }
    let (length, is_role) = (column_length(&mut record), |key| Role::headed(key).is_some());
    let is_told = rows.table.options.mapping.0.contains_key(&(Role::Score, None));
    let is_episode = record.contains_key("rewards") && has_role(&record, Role::Deal);
    let has_steps = || record.keys().any(|key| Role::headed(singular(key)) == Some(Role::Step));
    if length.is_some() && is_episode && !is_told && !has_steps() {
        let question =
            question!("`rewards` may be of one game's moves; if so, add their sum as `score`");
        let each = Answer::column(Role::Score, "reward").means("each is a whole game's");
        return Err(question.on_line(line).or([each]));
    }
    for at in 0..length.unwrap_or(1) {
        for (key, value) in &record {
            match value.as_array().zip(length) {
                None => flatten(key, value, rows),
                Some((items, length)) if items.len() != length => {}
                Some(_) if is_role(key) || !is_role(singular(key)) => {
                    flatten(key, &value[at], rows)
                }
                Some(_) => flatten(singular(key), &value[at], rows),
            }
        }
        rows.end_record(line)?;
    }
    Ok(())
}

/// The key of a record's own list of games. Asks if the record may be a game itself.
fn inner_games<'a>(record: &'a Object, rows: &mut TableWriter) -> Asked<Option<&'a String>> {
    use Role::Agent;
    for (key, value) in record {
        let (Some(first), options) = (value[0].as_object(), &rows.table.options) else { continue };
        let is_plain = is_among(key, LIST_KEYS) && has_role(record, Agent) && !has_outcome(record);
        if is_plain || options.records.as_ref() == Some(key) {
            rows.table.has_records = true;
            return Ok(Some(key));
        } else if options.ignored.contains(key) {
            rows.set_headed(key, "");
        } else if has_outcome(first)
            && !(has_role(first, Agent) || is_among(key, SEAT_KEYS) || is_among(key, MOVE_KEYS))
        {
            let each = Answer::new("--ignore", key, "each record is one game");
            let question = question!("a record lists results under {}", shown(key));
            return Err(question.or([games_under(key), each]));
        }
    }
    Ok(None)
}

fn has_outcome(object: &Object) -> bool {
    [Role::Score, Role::Result, Role::Winner].iter().any(|&role| has_role(object, role))
}

fn games_under(key: &str) -> Answer {
    Answer::new("--records", key, shown(key) + " holds the games")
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
        Value::Null => rows.set_headed(heading, if key(heading) == "winner" { "None" } else { "" }),
        Value::String(text) => rows.set_headed(heading, text),
        other => rows.set_headed(heading, &other.to_string()),
    }
}

fn has_role(object: &Object, role: Role) -> bool {
    object.iter().any(|(key, value)| !value.is_array() && Role::headed(key) == Some(role))
}

/// What an object says of all its games: the agent, the task and the run. Its other values may tell
/// an agent's runs apart, and so are columns with no role, such as `outer.seed`.
fn labels(object: &Object) -> Object {
    let has_agent = has_role(object, Role::Agent);
    let label = |(key, value): (&String, &Value)| match Role::headed(key) {
        _ if value.is_array() || value.is_object() => None,
        Some(Role::Agent | Role::Task | Role::Run) if value.is_string() => Some(key.clone()),
        _ => has_agent.then(|| format!("outer.{key}")),
    };
    object.iter().filter_map(|field| Some((label(field)?, field.1.clone()))).collect()
}

fn with_labels(mut record: Object, shared: &Object) -> Object {
    shared.iter().for_each(|(key, value)| _ = record.entry(key).or_insert(value.clone()));
    record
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
        let is_heading = |key: &String| singular(key) == key || Role::headed(key).is_some();
        return (first > SEATS || record.keys().all(is_heading)).then_some(first);
    }
    let has_names =
        record.values().any(|value| value[0].is_string()) || record.contains_key("opponent");
    let scores = record
        .iter()
        .filter(|(key, _)| !has_names && Role::headed(singular(key)) == Some(Role::Score));
    let length = { scores }.find_map(|(_, value)| length(value))?;
    // Beside the record's own score, such a list is that game's details.
    let is_own = |key: String| is_score(&key) && !words::mentions(&key, "mean avg average");
    let has_score = record.iter().any(|(own, value)| value.is_number() && is_own(key(own)));
    (has_role(record, Role::Agent) && !has_score).then_some(length)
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
