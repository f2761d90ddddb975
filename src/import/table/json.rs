//! JSON records, as the table whose headings are their keys. They may be a line each, or in a list
//! of any length, which may be under a key.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::mem;

use rustc_hash::FxHashMap;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::feed::Table;
use super::headings::TableHead;
use super::row::Row;
use crate::base::error::{Error, Result, bail};
use crate::base::format::list;
use crate::base::limits::{LINE_BYTES, METRICS_IN_A_FILE, SEATS};
use crate::base::lines::Lines;
use crate::base::notice::SkipReason;
use crate::import::intake::Intake;
use crate::import::question::{Flag, Question};
use crate::import::role::{Role, is_among, key, mentions};
use crate::import::words::{self, shown};

/// Keys under which an object may hold its games.
const LIST_KEYS: &str = "games results records matches episodes rows data cases";

type Record = Map<String, Value>;

/// Whether JSON starts on this line.
pub fn starts(line: &str) -> bool {
    let inside = words::trim(line).strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['"', '{', '[', ']']))
}

/// Reads a file whose JSON has so many lines `above` it.
pub fn read(
    text: Box<dyn Read + '_>,
    start: &str,
    above: usize,
    intake: &mut Intake,
) -> Result<()> {
    let table = Table::new(TableHead { file: intake.file.clone(), ..TableHead::default() });
    let mut records = Records {
        table,
        columns: FxHashMap::default(),
        cells: Vec::new(),
        shared: Record::new(),
        list: None,
        intake,
    };
    let mut lines = start.lines().skip(above).filter(|line| !words::trim(line).is_empty());
    let first = lines.next().and_then(|line| parse_line(words::trim(line)).ok());
    let holds_lists = |record: &Record| {
        record.iter().any(|(name, value)| records.is_list_key(name) && value[0].is_object())
    };
    if first.is_some_and(|record| !holds_lists(&record)) && lines.next().is_some() {
        records.read_lines(text, above)?;
    } else {
        records.read_document(text)?;
    }
    if let (Some(wanted), None) = (&records.intake.reading.records, &records.list) {
        bail!(
            "{}: --records: there is no list under {}; name a key that has one",
            records.intake.path.display(),
            shown(wanted)
        );
    }
    records.table.finish(records.intake)
}

fn parse_line(line: &str) -> serde_json::Result<Record> {
    let progress = Progress::default();
    serde_json::from_str(line)
        .or_else(|_| serde_json::from_reader(Scanner::new(line.as_bytes(), &progress)))
}

struct Records<'a, 'b> {
    intake: &'a mut Intake<'b>,
    table: Table,
    columns: FxHashMap<String, usize>,
    /// The cells of the record at hand.
    cells: Vec<String>,
    /// What an object says of all the games in its list, such as their `agent`.
    shared: Record,
    /// The key of the list that was read.
    list: Option<String>,
}

impl Records<'_, '_> {
    fn is_list_key(&self, name: &str) -> bool {
        self.intake
            .reading
            .records
            .as_ref()
            .map_or_else(|| is_among(name, LIST_KEYS), |wanted| wanted == name)
    }

    fn read_lines(&mut self, text: Box<dyn Read + '_>, above: usize) -> Result<()> {
        let mut lines = Lines::new(self.intake.path, text);
        while let Some(line) = lines.next()? {
            let text = words::trim(line.text);
            let is_remark = ["#", "//", "```"].iter().any(|remark| text.starts_with(remark));
            if text.is_empty() || is_remark || line.number <= above as u64 {
                continue;
            }
            match parse_line(text) {
                Ok(record) => self.add(record, line.number)?,
                Err(error) if error.is_eof() && !line.ended => {
                    self.intake.skip(SkipReason::Torn, line.number)
                }
                Err(error) => return Err(self.malformed(line.number, &error)),
            }
        }
        Ok(())
    }

    fn read_document(&mut self, text: Box<dyn Read + '_>) -> Result<()> {
        let progress = Progress::default();
        let mut parser =
            serde_json::Deserializer::from_reader(Scanner::new(BufReader::new(text), &progress));
        let mut walk = Walk { records: self, progress: &progress, refusal: None, key: None };
        while parser.end().is_err() {
            if let Err(error) = (&mut walk).deserialize(&mut parser) {
                return Err(walk
                    .refusal
                    .take()
                    .unwrap_or_else(|| walk.records.malformed(progress.line(), &error)));
            }
        }
        Ok(())
    }

    fn malformed(&self, line: u64, error: &serde_json::Error) -> Error {
        // The parser may have seen one line, so its own line number would mislead.
        let cause =
            error.to_string().replace(&format!(" at line {} column", error.line()), " at column");
        self.intake.at(
            line,
            Error::new(format!(
                "{cause}; write an object for each game, a line each or in an array"
            )),
        )
    }

    /// Reads what is left of an object at the top, once any list under a usual key has been read.
    fn add_rest(&mut self, object: Record, line: u64) -> Result<()> {
        let mut lists = Vec::new();
        find_lists("", &object, &mut lists);
        if let Some(wanted) = &self.intake.reading.records {
            lists.retain(|(name, _)| name == wanted);
        } else if let Some(read) = &self.list {
            let is_alike = |record: &Record| {
                record.keys().filter(|&name| self.columns.contains_key(name)).count() * 3
                    > record.len() * 2
                    && record.len() > 1
            };
            lists.retain(|(name, records)| {
                is_among(name, LIST_KEYS) || records[0].as_object().is_some_and(is_alike)
            });
            lists.insert(0, (read.clone(), &[]));
        } else {
            // The seats of one game are no list of games.
            lists.retain(|(name, records)| {
                !is_among(name, "players agents teams seats") || records.len() > SEATS
            });
        }
        match &lists[..] {
            [] if self.list.is_none() && self.intake.reading.records.is_none() => {
                self.add(object, line)
            }
            [] => Ok(()),
            [(name, records)] => {
                self.list = Some(name.clone());
                records
                    .iter()
                    .filter_map(Value::as_object)
                    .try_for_each(|record| self.add(record.clone(), line))
            }
            _ => {
                let doubt = format!(
                    "{} are all lists of records",
                    list(lists.iter().map(|(name, _)| shown(name)))
                );
                let or = |question: Question, (name, _): &(String, _)| {
                    question.or(
                        format!("{} holds the games", shown(name)),
                        [Flag::Records(name.clone())],
                    )
                };
                Err(lists
                    .iter()
                    .take(10)
                    .fold(Question::new(doubt), or)
                    .error(self.intake.path.display(), |_| None))
            }
        }
    }

    fn add(&mut self, mut record: Record, line: u64) -> Result<()> {
        self.shared
            .iter()
            .for_each(|(name, value)| _ = record.entry(name).or_insert_with(|| value.clone()));
        let Some(length) = column_length(&mut record) else { return self.add_row(&record, line) };
        (0..length).try_for_each(|at| {
            let cell = |(name, value): (&String, &Value)| match value
                .as_array()
                .filter(|items| items.len() == length)
            {
                Some(items) => (
                    Role::headed(singular(name)).map_or(name.as_str(), |_| singular(name)).into(),
                    items[at].clone(),
                ),
                None => (name.clone(), if value.is_array() { Value::Null } else { value.clone() }),
            };
            self.add_row(&record.iter().map(cell).collect(), line)
        })
    }

    fn add_row(&mut self, record: &Record, line: u64) -> Result<()> {
        self.cells.iter_mut().for_each(String::clear);
        for (name, value) in record {
            self.flatten(name, value, line)?;
        }
        self.table.head.row.line =
            if self.table.head.row.line == 0 { line } else { self.table.head.row.line };
        self.table.add(&mut Row::of(&self.cells, line), self.intake)
    }

    /// `{"a": {"b": 1}}` has the heading `a.b`, and `{"scores": [3, 4]}` has `score1` and `score2`.
    fn flatten(&mut self, heading: &str, value: &Value, line: u64) -> Result<()> {
        let cell = match value {
            Value::Object(fields) => {
                return fields.iter().try_for_each(|(name, value)| {
                    self.flatten(&format!("{heading}.{name}"), value, line)
                });
            }
            Value::Array(items) => {
                let mut items = items.iter().filter(|_| items.len() <= SEATS).zip(1..);
                return items.try_for_each(|(value, number)| {
                    self.flatten(&format!("{}{number}", singular(heading)), value, line)
                });
            }
            Value::Null if key(heading) == "winner" => "None".into(),
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        if let Some(&column) = self.columns.get(heading) {
            self.cells[column] = cell;
        } else if !self.table.is_settled() && self.cells.len() < METRICS_IN_A_FILE {
            self.columns.insert(heading.into(), self.cells.len());
            self.table.head.row.record.push_field(heading);
            self.cells.push(cell);
        } else if self.table.is_settled()
            && mentions(&key(heading), "player agent status error")
            && !cell.is_empty()
        {
            let cause = format!(
                "no record near the top has the key {}; move this one there",
                shown(heading)
            );
            return Err(self.intake.at(line, Error::new(cause)));
        }
        Ok(())
    }
}

fn singular(plural: &str) -> &str {
    let stem = plural.strip_suffix("es").filter(|stem| stem.ends_with("us"));
    stem.or(plural.strip_suffix('s').filter(|stem| !stem.ends_with('u'))).unwrap_or(plural)
}

/// How many rows a record holds, if its lists are columns and not seats: one agent's `scores`, or a
/// whole table as pandas writes it.
fn column_length(record: &mut Record) -> Option<usize> {
    if record.values().all(|value| value.get("0").is_some()) {
        for value in record.values_mut() {
            *value = value
                .as_object_mut()
                .map(mem::take)
                .unwrap_or_default()
                .into_iter()
                .map(|(_, cell)| cell)
                .collect();
        }
    }
    let has = |role, name: &str| Role::headed(name) == Some(role);
    let (_, first) = record.iter().find(|(_, value)| value.is_array())?;
    let length = |value: &Value| value.as_array().map(Vec::len);
    if record.values().all(|value| length(value) == length(first)) {
        let is_table =
            length(first) > Some(SEATS) || record.keys().all(|name| singular(name) == name);
        return length(first).filter(|_| is_table);
    }
    let has_agent = || {
        record.iter().any(|(name, value)| value.is_string() && has(Role::Agent, name))
            && !record.contains_key("opponent")
    };
    let has_names =
        || record.values().any(|value| value[0].is_string() && length(value) <= Some(SEATS));
    let scores =
        record.iter().find(|(name, value)| value.is_array() && has(Role::Score, singular(name)));
    length(scores?.1).filter(|_| has_agent() && !has_names())
}

/// Each list of objects in an object, under its dotted key.
fn find_lists<'a>(prefix: &str, object: &'a Record, lists: &mut Vec<(String, &'a [Value])>) {
    for (name, value) in object {
        match value {
            Value::Array(items) if value[0].is_object() => {
                lists.push((format!("{prefix}{name}"), items))
            }
            Value::Object(inner) => find_lists(&format!("{prefix}{name}."), inner, lists),
            _ => {}
        }
    }
}

/// Visits a list of records, or an object that holds one or is one, without keeping the list.
struct Walk<'a, 'b, 'c> {
    records: &'a mut Records<'b, 'c>,
    progress: &'a Progress,
    /// An error of the table's, which serde could only pass on as text.
    refusal: Option<Error>,
    /// The key whose value is being visited.
    key: Option<String>,
}

impl Walk<'_, '_, '_> {
    fn pass_on<E: de::Error>(&mut self, result: Result<()>) -> Result<(), E> {
        self.progress.bytes_of_record.set(0);
        self.refusal = result.err();
        self.refusal.as_ref().map_or(Ok(()), |refusal| Err(E::custom(refusal)))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_, '_, '_> {
    /// The value, unless it was records.
    type Value = Option<Value>;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("records")
    }

    fn visit_u64<E>(self, count: u64) -> Result<Self::Value, E> {
        Ok(Some(count.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut others = Vec::new();
        while let Some(item) = array.next_element()? {
            match item {
                Value::Object(record) => {
                    self.records.list = self.key.clone().or(self.records.list.take());
                    let added = self.records.add(record, self.progress.line());
                    self.pass_on(added)?;
                }
                other if self.key.is_some() => others.push(other),
                _ => return Err(de::Error::custom("this list holds no objects")),
            }
        }
        Ok((!others.is_empty()).then(|| others.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let is_inner = self.key.take().is_some();
        let mut rest = Record::new();
        let earlier = self.records.list.clone();
        while let Some(name) = object.next_key::<String>()? {
            let is_list = !is_inner
                && self.records.is_list_key(&name)
                && self.records.list.as_ref().is_none_or(|read| *read == name);
            self.key = is_list.then(|| name.clone());
            let value = if is_list {
                object.next_value_seed(&mut *self)?
            } else {
                Some(object.next_value()?)
            };
            let is_label =
                matches!(Role::headed(&name), Some(Role::Agent | Role::Task | Role::Run));
            if let Some(text) =
                value.as_ref().filter(|value| is_label && !is_inner && value.is_string())
            {
                self.records.shared.insert(name.clone(), text.clone());
            }
            rest.extend(value.map(|value| (name, value)));
        }
        self.key = None;
        if is_inner {
            return Ok(Some(rest.into()));
        }
        self.records.list = self.records.list.take().or(earlier);
        let added = self.records.add_rest(rest, self.progress.line());
        self.records.shared.clear();
        self.pass_on(added).map(|()| None)
    }
}

#[derive(Default)]
struct Progress {
    lines: Cell<u64>,
    bytes_of_record: Cell<usize>,
}

impl Progress {
    fn line(&self) -> u64 {
        self.lines.get() + 1
    }
}

/// Hands JSON to the parser a byte at a time, and so knows where it is. It puts quotes round
/// Python's `NaN` and `Infinity`, which are not JSON.
struct Scanner<'a, R> {
    text: R,
    progress: &'a Progress,
    in_string: bool,
    is_escaped: bool,
    in_word: bool,
}

impl<'a, R> Scanner<'a, R> {
    fn new(text: R, progress: &'a Progress) -> Self {
        Self { text, progress, in_string: false, is_escaped: false, in_word: false }
    }
}

impl<R: BufRead> Read for Scanner<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { lines, bytes_of_record } = self.progress;
        if bytes_of_record.replace(bytes_of_record.get() + 1) > 16 * LINE_BYTES {
            return Err(io::Error::other("a record is past the limit of 16 MB"));
        }
        let ahead = self.text.fill_buf()?;
        let (Some(&byte), Some(out)) = (ahead.first(), buffer.first_mut()) else { return Ok(0) };
        let starts_word = !self.in_string
            && !self.in_word
            && (matches!(byte, b'N' | b'I') || ahead.starts_with(b"-I"));
        if starts_word || self.in_word && !byte.is_ascii_alphabetic() && byte != b'-' {
            (self.in_word, *out) = (starts_word, b'"');
            return Ok(1);
        }
        self.in_string ^= byte == b'"' && !self.is_escaped;
        self.is_escaped = byte == b'\\' && !self.is_escaped;
        lines.set(lines.get() + u64::from(byte == b'\n'));
        *out = byte;
        self.text.consume(1);
        Ok(1)
    }
}
