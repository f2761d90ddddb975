//! JSON: finding which of a file's objects are its games.

use std::collections::BTreeSet;

use serde_json::Value;

use super::json_rows::{self, has_role, singular};
use super::words::{is_among, is_score, key, mentions, shown};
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
    let mut finder = RecordFinder { wanted: wanted.clone(), ..RecordFinder::default() };
    json_objects::read(&file.path, text, is_chosen, |found, line| finder.take(found, line, rows))?;
    finder.first.take().map_or(Ok(()), |(object, line)| finder.take_top(object, line, rows))?;
    match wanted.filter(|key| !finder.keys.contains(key)) {
        Some(key) => Err(question!("--records: there is no list under {}; check it", shown(&key))),
        None => Ok(()),
    }
}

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
    /// The first object and its line. It may hold a list of games only if no other follows it.
    first: Option<(Object, u64)>,
}

impl RecordFinder {
    fn take(&mut self, found: Found, line: u64, rows: &mut TableWriter) -> Asked<()> {
        self.first.take().map_or(Ok(()), |(record, line)| self.add(record, line, rows))?;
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
                self.add(record, line, rows)?;
            }
            Found::Top(object) if may_wait => self.first = Some((object, line)),
            Found::Top(object) => self.take_top(object, line, rows)?,
        }
        Ok(())
    }

    /// An object at the top is a record, unless it holds a list of them.
    fn take_top(&mut self, object: Object, line: u64, rows: &mut TableWriter) -> Asked<()> {
        let (mut others, headings) = (lists("", &object), &rows.table.columns);
        let is_known = |key: &String| headings.iter().any(|heading| heading.name == *key);
        let is_alike = |record: &Object| record.len() > 1 && record.keys().all(is_known);
        others.retain(|(key, items)| match &self.wanted {
            _ if !items[0].is_object() => false,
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
            self.add(object, line, rows)?;
        } else {
            self.check_late(&object).map_err(|question| question.on_line(line))?;
        }
        (self.list, self.has_list) = (None, false);
        Ok(())
    }

    /// A list is read as it comes, so no label that follows it can tell it from an earlier list.
    fn check_late(&self, object: &Object) -> Asked<()> {
        use Role::{Agent, Deal, Run, Step, Task};
        let Some((list, _)) = self.list.as_ref().filter(|_| self.lists > 1) else { return Ok(()) };
        let is_label =
            |key: &&String| matches!(Role::headed(key), Some(Agent | Task | Run | Deal | Step));
        let Some(key) = object.keys().skip_while(|&key| key != list).find(is_label) else {
            return Ok(());
        };
        let [key, list] = [key, list].map(|own| shown(own));
        Err(question!("{key} follows the games that it is for; put it before {list}"))
    }

    /// Writes a record's rows, or those of the records within it.
    fn add(&mut self, record: Object, line: u64, rows: &mut TableWriter) -> Asked<()> {
        let mut inner = json_rows::unpack(&record).map_err(|question| question.on_line(line))?;
        if inner.is_none() {
            let games = self.own_games(&record, rows).map_err(|question| question.on_line(line))?;
            inner = games.map(|games| with_their_labels(games, &record));
        }
        match inner {
            Some(records) => records.into_iter().try_for_each(|own| self.add(own, line, rows)),
            None => json_rows::write(record, line, rows),
        }
    }

    /// A record's own list of games. Asks if the record may be a game itself.
    fn own_games<'a>(
        &mut self,
        record: &'a Object,
        rows: &mut TableWriter,
    ) -> Asked<Option<&'a [Value]>> {
        let is_agents = || has_role(record, Role::Agent) && !has_outcome(record);
        for (key, items) in lists("", record) {
            let options = &rows.table.options;
            if self.wanted.as_ref() == Some(&key) {
                self.keys.insert(key);
                return Ok(Some(items));
            } else if items[0].is_object() && is_among(&key, LIST_KEYS) && is_agents() {
                return Ok(Some(items));
            } else if options.ignored.contains(&key) {
                rows.set_headed(&key, "");
            } else if has_results(&key, items) || has_scores(record, &key, items, options) {
                let each = Answer::new("--ignore", &key, "each record is one game");
                let question = question!("a record lists results under {}", shown(&key));
                return Err(question.or([games_under(&key), each]));
            }
        }
        Ok(None)
    }
}

/// Whether a list's objects have results, and are not a game's seats or moves.
fn has_results(list: &str, items: &[Value]) -> bool {
    items[0].as_object().is_some_and(|first| has_outcome(first) && !has_role(first, Role::Agent))
        && !list.split('.').any(|key| is_among(key, SEAT_KEYS) || is_among(key, MOVE_KEYS))
}

/// Whether a list of scores, beside the record's own, may be of games. Those of one game's moves add
/// up to its score, and a game with a seed has no reason to give their mean.
fn has_scores(record: &Object, list: &str, items: &[Value], options: &ImportOptions) -> bool {
    if items.len() < 3 {
        return false;
    }
    let is_told = options.mapping.given().any(|(_, heading)| record.contains_key(heading));
    let is_open = is_score(&key(singular(list))) && !is_told && !json_rows::has_seats(record);
    let Some(score) = is_open.then(|| json_rows::own_score(record)).flatten() else { return false };
    let (count, sum) = (items.len() as f64, items.iter().filter_map(Value::as_f64).sum());
    let is_about = |total: f64| (total - score).abs() <= 0.01 * total.abs();
    let is_one_game = is_about(sum) || has_role(record, Role::Deal) && !is_about(sum / count);
    mentions(&key(list), "episode game") || !is_one_game
}

/// The games that a record lists, as objects or as bare scores, each with the record's labels.
fn with_their_labels(games: &[Value], record: &Object) -> Vec<Object> {
    let mut shared = labels(record);
    // A match's record names its players for all its games.
    let is_name = |(key, own): &(&String, &Value)| own.is_string() && Role::headed(key).is_none();
    let names = record.iter().filter(is_name).filter(|_| !has_role(record, Role::Agent));
    shared.extend(names.map(|(key, name)| (key.clone(), name.clone())));
    let game = |item: &Value| match item {
        Value::Object(game) => with_labels(game.clone(), &shared),
        score => with_labels(Object::from_iter([("score".into(), score.clone())]), &shared),
    };
    games.iter().map(game).collect()
}

fn has_outcome(object: &Object) -> bool {
    [Role::Score, Role::Result, Role::Winner].iter().any(|&role| has_role(object, role))
}

fn games_under(key: &str) -> Answer {
    Answer::new("--records", key, shown(key) + " holds the games")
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

/// Each list in an object that is not empty, under its dotted key.
fn lists<'a>(prefix: &str, object: &'a Object) -> Vec<(String, &'a [Value])> {
    let mut found = Vec::new();
    for (key, value) in object {
        match value {
            Value::Array(items) if !items.is_empty() => {
                found.push((format!("{prefix}{key}"), &items[..]))
            }
            Value::Object(inner) => found.extend(lists(&format!("{prefix}{key}."), inner)),
            _ => {}
        }
    }
    found
}
