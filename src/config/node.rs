//! An unparsed value, from a config file or a flag.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use topseed_games::suggest;

use super::command::split_command;
use super::place::{ConfigFile, Place};
use crate::base::error::Result;

/// The value of a key, with the place where it was written.
#[derive(Clone, Debug)]
pub struct Node {
    pub key: String,
    pub place: Place,
    value: NodeValue,
}

#[derive(Clone, Debug)]
enum NodeValue {
    /// Any single value, as it would be written on the command line.
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

impl Node {
    /// A value from a flag or from code.
    pub fn of_text(key: &str, text: &str, place: Place) -> Self {
        Self { key: key.into(), place, value: NodeValue::Text(text.into()) }
    }

    /// The values of a repeated flag.
    pub fn of_list(key: &str, items: Vec<Self>, place: Place) -> Self {
        Self { key: key.into(), place, value: NodeValue::List(items) }
    }

    fn of_toml(key: &str, value: &Spanned<DeValue>, source: &Arc<ConfigFile>) -> Self {
        let place = Place::Line(source.clone(), value.span().start);
        let value = match value.get_ref() {
            DeValue::Table(table) => NodeValue::Table(Self::entries(table, source)),
            DeValue::Array(items) => {
                NodeValue::List(items.iter().map(|item| Self::of_toml(key, item, source)).collect())
            }
            DeValue::String(text) => NodeValue::Text(text.to_string()),
            DeValue::Integer(integer) => NodeValue::Text(
                i128::from_str_radix(integer.as_str(), integer.radix())
                    .map_or_else(|_| integer.to_string(), |number| number.to_string()),
            ),
            DeValue::Float(float) => NodeValue::Text(float.as_str().to_owned()),
            DeValue::Boolean(flag) => NodeValue::Text(flag.to_string()),
            DeValue::Datetime(date) => NodeValue::Text(date.to_string()),
        };
        Self { key: key.to_owned(), place, value }
    }

    pub(super) fn entries(table: &DeTable, source: &Arc<ConfigFile>) -> Vec<Self> {
        table.iter().map(|(key, value)| Self::of_toml(key.get_ref(), value, source)).collect()
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            NodeValue::Text(text) => Ok(text),
            _ => Err(self
                .place
                .error(format!("`{}` takes one value, not a list or a table", self.key))),
        }
    }

    /// Reads a single value with `read`, which is given the key and the text.
    pub fn parse<T>(&self, read: impl FnOnce(&str, &str) -> Result<T>) -> Result<T> {
        read(&self.key, self.text()?.trim()).map_err(|error| self.place.blame(error))
    }

    /// The texts of a list, or this value's alone.
    pub fn texts(&self) -> Result<Vec<String>> {
        self.items().iter().map(|item| item.text().map(String::from)).collect()
    }

    /// Whether it is from a config file, whose paths are relative to that file.
    pub fn is_from_file(&self) -> bool {
        matches!(self.place, Place::Line(..))
    }

    pub(super) fn set_text(&mut self, text: String) {
        self.value = NodeValue::Text(text);
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self.value, NodeValue::Table(_))
    }

    /// A table's entries. Any other value has none.
    pub(super) fn entries_mut(&mut self) -> &mut [Self] {
        if let NodeValue::Table(entries) = &mut self.value { entries } else { &mut [] }
    }

    /// A value that reads back as this one.
    pub(super) fn to_toml(&self) -> toml::Value {
        use toml::Value::{Boolean, Float, Integer};

        match &self.value {
            NodeValue::Text(text) => match text.parse::<toml::Value>() {
                Ok(plain @ (Integer(_) | Float(_) | Boolean(_))) if plain.to_string() == *text => {
                    plain
                }
                _ => text.as_str().into(),
            },
            NodeValue::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            NodeValue::Table(entries) => toml::Value::Table(
                entries.iter().map(|entry| (entry.key.clone(), entry.to_toml())).collect(),
            ),
        }
    }

    /// A table as `key=value,...`, or a single value as it is.
    pub(super) fn spec(&self) -> Result<String> {
        let NodeValue::Table(entries) = &self.value else { return self.text().map(String::from) };
        let pairs = entries.iter().map(|entry| Ok(format!("{}={}", entry.key, entry.text()?)));
        Ok(pairs.collect::<Result<Vec<_>>>()?.join(","))
    }

    /// The items, if this is a list.
    pub fn list(&self) -> Option<&[Self]> {
        if let NodeValue::List(items) = &self.value { Some(items) } else { None }
    }

    /// The items of a list, or this value alone.
    pub fn items(&self) -> &[Self] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// The entries of a table, in the order written. `example` shows a valid one.
    pub fn table(&self, example: &str) -> Result<&[Self]> {
        match &self.value {
            NodeValue::Table(entries) => Ok(entries),
            _ => Err(self.place.error(format!("`{}` must be a table, as in {example}", self.key))),
        }
    }

    /// A command, written as one line or as a list of words.
    pub fn command(&self) -> Result<Vec<String>> {
        match self.list() {
            Some([_, ..]) => self.texts(),
            Some([]) => Err(self.place.error("the command is empty; list its words")),
            None => split_command(self.text()?).map_err(|error| self.place.blame(error)),
        }
    }

    /// The one of the `known` keys that this is a value of.
    pub fn key_among<'k, K>(
        &self,
        known: impl IntoIterator<Item = &'k K, IntoIter: Clone>,
        name: fn(&K) -> &str,
    ) -> Result<&'k K> {
        let known = known.into_iter();
        known.clone().find(|key| name(key) == self.key).ok_or_else(|| {
            let fix = suggest(&self.key, &Vec::from_iter(known.map(name)));
            self.place.error(format!("unknown key `{}`; {fix}", self.key))
        })
    }
}
