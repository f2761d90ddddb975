//! Reading a config file.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use topseed_games::suggest;

use super::place::Source;
use super::{Config, Place, Places, agents, schema, split_command};
use crate::base::error::Result;
use crate::base::limits::CONFIG_BYTES;
use crate::base::text;

/// A TOML value that knows its line.
#[derive(Clone, Debug)]
pub struct Node {
    pub key: String,
    pub place: Place,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    /// Any single value, as it would be written on the command line.
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

impl Node {
    fn new(key: &str, value: &Spanned<DeValue>, source: &Arc<Source>) -> Self {
        let place = Place::Line(source.clone(), value.span().start);
        let value = match value.get_ref() {
            DeValue::Table(table) => Value::Table(Self::entries(table, source)),
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| Self::new(key, item, source)).collect())
            }
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(integer) => Value::Text(
                i128::from_str_radix(integer.as_str(), integer.radix())
                    .map_or_else(|_| integer.to_string(), |number| number.to_string()),
            ),
            DeValue::Float(float) => Value::Text(float.as_str().to_owned()),
            DeValue::Boolean(flag) => Value::Text(flag.to_string()),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
        };
        Self { key: key.to_owned(), place, value }
    }

    fn entries(table: &DeTable, source: &Arc<Source>) -> Vec<Self> {
        table.iter().map(|(key, value)| Self::new(key.get_ref(), value, source)).collect()
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self
                .place
                .error(format!("`{}` takes one value, not a list or a table", self.key))),
        }
    }

    pub(super) fn set_text(&mut self, text: String) {
        self.value = Value::Text(text);
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    /// A table's entries. Any other value has none.
    pub(super) fn entries_mut(&mut self) -> &mut [Self] {
        if let Value::Table(entries) = &mut self.value { entries } else { &mut [] }
    }

    /// A value that reads back as this one.
    pub(super) fn to_toml(&self) -> toml::Value {
        use toml::Value::{Boolean, Float, Integer};

        match &self.value {
            Value::Text(text) => match text.parse::<toml::Value>() {
                Ok(plain @ (Integer(_) | Float(_) | Boolean(_))) if plain.to_string() == *text => {
                    plain
                }
                _ => text.as_str().into(),
            },
            Value::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            Value::Table(entries) => toml::Value::Table(
                entries.iter().map(|entry| (entry.key.clone(), entry.to_toml())).collect(),
            ),
        }
    }

    /// A table as `key=value,...`, or a single value as it is.
    fn spec(&self) -> Result<String> {
        let Value::Table(entries) = &self.value else { return self.text().map(String::from) };
        let pairs = entries.iter().map(|entry| Ok(format!("{}={}", entry.key, entry.text()?)));
        Ok(pairs.collect::<Result<Vec<_>>>()?.join(","))
    }

    /// The items, if this is a list.
    pub fn list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// The items of a list, or this value alone.
    pub fn items(&self) -> &[Self] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// The entries of a table, in the order written. `example` shows a valid one.
    pub fn table(&self, example: &str) -> Result<&[Self]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.place.error(format!("`{}` must be a table, as in {example}", self.key))),
        }
    }

    /// A command, written as one line or as a list of words.
    pub fn command(&self) -> Result<Vec<String>> {
        match self.list() {
            Some(words @ [_, ..]) => {
                words.iter().map(|word| word.text().map(String::from)).collect()
            }
            Some([]) => Err(self.place.error("the command is empty; list its words")),
            None => split_command(self.text()?).map_err(|error| self.place.blame(error)),
        }
    }

    /// Refuses a key that isn't among `known`.
    pub fn expect_key(&self, known: &[impl AsRef<str>]) -> Result<()> {
        if known.iter().any(|key| key.as_ref() == self.key) {
            return Ok(());
        }
        Err(self.place.error(format!("unknown key `{}`; {}", self.key, suggest(&self.key, known))))
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(text::read(path, CONFIG_BYTES, "a config")?, path)
    }

    /// Reads the text of the config file at `path`.
    pub fn parse(text: String, path: &Path) -> Result<Self> {
        let source = Arc::new(Source { name: path.display().to_string(), text });
        let table = DeTable::parse(&source.text).map_err(|error| {
            let place = Place::Line(source.clone(), error.span().map_or(0, |span| span.start));
            place.error(format!(
                "{}; {}",
                error.message().trim(),
                syntax_fix(error.message(), place.line().1)
            ))
        })?;
        let mut config = Self {
            base: path.parent().unwrap_or(Path::new("")).to_owned(),
            places: Places::new(Place::named(&source.name)),
            ..Self::default()
        };
        let keys = schema::keys::<Self>();
        for node in Node::entries(table.get_ref(), &source) {
            node.expect_key(&keys)?;
            config.take(node)?;
        }
        Ok(config)
    }

    fn take(&mut self, node: Node) -> Result<()> {
        match node.key.as_str() {
            "game" | "referee" | "host" if self.game.is_some() || self.is_refereed() => {
                let message = "a `host` or a `referee` stands in place of `game`; keep one";
                return Err(node.place.error(message));
            }
            "game" => {
                let games = node.items().iter().map(|game| game.text().map(String::from));
                return self.set_games(&games.collect::<Result<Vec<_>>>()?, node.place);
            }
            "referee" => self.referee = Some(node.command()?),
            "host" => self.host = Some(node.command()?),
            "agents" => agents::read(&node, self)?,
            "book" => self.book = Some(self.base.join(node.text()?)),
            "resign" | "draw" => return self.set(&node.key, &node.spec()?, node.place.clone()),
            "check" => self.checks = node.items().to_vec(),
            "gauntlet" => {
                let names = node.items().iter().map(|name| name.text().map(String::from));
                self.gauntlet = names.collect::<Result<_>>()?;
            }
            key => return self.set(key, node.text()?, node.place.clone()),
        }
        self.places.set(&node.key, node.place);
        Ok(())
    }
}

fn syntax_fix(cause: &str, line: &str) -> &'static str {
    if cause.contains("duplicate") {
        "rename or remove one of the two"
    } else if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") in place of curly ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if cause.contains("escape") {
        "put a path with backslashes in single quotes"
    } else {
        "a config is TOML: write key = value, with text and times in double quotes"
    }
}
