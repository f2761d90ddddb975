//! The types of config values. Each says how a value is parsed, printed, given as a flag and
//! described in the schema.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantNames;
use topseed_games::{OptionError, Options};

use super::values::choice;
use super::{
    Node, RecordedDeals, TimeControl, WrittenDuration, relocate, schema, value, whole_number,
};
use crate::base::error::Result;
use crate::base::shell::command_line;
use crate::model::schedule::Teams;

const MOST_COLUMNS: usize = 20;

pub trait Form<T> {
    /// `base` is the config's folder.
    fn read(&self, node: &Node, base: &Path) -> Result<T>;
    /// The value as a flag would give it. None if it is not set.
    fn show(&self, value: &T) -> Option<String>;
    fn flag(&self) -> FlagShape;
    fn schema(&self) -> Value;
}

/// What a key's flag takes, with the value's name in the help.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagShape {
    Switch,
    Value(String),
    /// A value that may be left out, and is then `true`.
    OptionalValue(String),
    Repeated(String),
    /// The key is only for config files.
    NoFlag,
}

/// Another form, for a key that has no default.
pub struct OptionalForm<F>(pub F);

impl<T, F: Form<T>> Form<Option<T>> for OptionalForm<F> {
    fn read(&self, node: &Node, base: &Path) -> Result<Option<T>> {
        self.0.read(node, base).map(Some)
    }

    fn show(&self, value: &Option<T>) -> Option<String> {
        self.0.show(value.as_ref()?)
    }

    fn flag(&self) -> FlagShape {
        self.0.flag()
    }

    fn schema(&self) -> Value {
        self.0.schema()
    }
}

/// A form that is a single piece of text, whatever gives it.
pub struct Scalar<T> {
    /// The value's name in the help. A switch has none.
    name: Option<&'static str>,
    /// Takes the key and the text.
    read: fn(&str, &str) -> Result<T>,
    show: fn(&T) -> String,
    schema: fn() -> Value,
}

impl<T> Form<T> for Scalar<T> {
    fn read(&self, node: &Node, _base: &Path) -> Result<T> {
        node.parse(self.read)
    }

    fn show(&self, value: &T) -> Option<String> {
        Some((self.show)(value))
    }

    fn flag(&self) -> FlagShape {
        self.name.map_or(FlagShape::Switch, |name| FlagShape::Value(name.into()))
    }

    fn schema(&self) -> Value {
        (self.schema)()
    }
}

pub const SWITCH: Scalar<bool> =
    Scalar { name: None, read: value, show: bool::to_string, schema: schema::switch };

pub const SCORE: Scalar<f64> =
    Scalar { name: Some("SCORE"), read: value, show: f64::to_string, schema: schema::number };

/// A path with placeholders, which the referee's command is relative to as well.
pub const PATH_PATTERN: Scalar<String> =
    Scalar { name: Some("PATH"), read: value, show: String::clone, schema: schema::text };

pub const TIME: Scalar<WrittenDuration> = Scalar {
    name: Some("TIME"),
    read: |key, text| value(key, text).map(WrittenDuration),
    show: |&time| time.into(),
    schema: schema::time,
};

pub const CLOCK: Scalar<TimeControl> = Scalar {
    name: Some("BASE+INCREMENT"),
    read: |_, text| text.to_owned().try_into(),
    show: |&control| control.into(),
    schema: || json!({ "type": ["string", "number"] }),
};

pub const COUNT_OR_ALL: Scalar<RecordedDeals> = Scalar {
    name: Some("N|all"),
    read: |_, text| text.to_owned().try_into(),
    show: |record| record.0.to_string(),
    schema: || schema::any_of([schema::count(), json!({ "const": "all" })]),
};

/// A whole number from the first of these to the second.
pub struct WholeForm<T>(pub T, pub T);

impl<T: Copy + Display + Into<u64> + TryFrom<u64>> Form<T> for WholeForm<T> {
    fn read(&self, node: &Node, _base: &Path) -> Result<T> {
        let number =
            node.parse(|key, text| whole_number(key, text, self.0.into(), self.1.into()))?;
        Ok(number.try_into().unwrap_or(self.1))
    }

    fn show(&self, value: &T) -> Option<String> {
        Some(value.to_string())
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Value("N".into())
    }

    fn schema(&self) -> Value {
        json!({ "type": "integer", "minimum": self.0.into(), "maximum": self.1.into() })
    }
}

/// One of the variants of an enum.
pub struct ChoiceForm<T>(std::marker::PhantomData<T>);

impl<T> ChoiceForm<T> {
    pub const ANY: Self = Self(std::marker::PhantomData);
}

impl<T: Display + FromStr + VariantNames> Form<T> for ChoiceForm<T> {
    fn read(&self, node: &Node, _base: &Path) -> Result<T> {
        node.parse(choice)
    }

    fn show(&self, value: &T) -> Option<String> {
        Some(value.to_string())
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Value(T::VARIANTS.join("|"))
    }

    fn schema(&self) -> Value {
        schema::choice::<T>()
    }
}

/// A path: relative to the config in a file, and to the current folder in a flag.
pub struct FileForm;

impl Form<PathBuf> for FileForm {
    fn read(&self, node: &Node, base: &Path) -> Result<PathBuf> {
        let path = node.text()?;
        Ok(if node.is_from_file() { base.join(path) } else { path.trim().into() })
    }

    fn show(&self, path: &PathBuf) -> Option<String> {
        Some(path.display().to_string())
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Value("PATH".into())
    }

    fn schema(&self) -> Value {
        schema::text()
    }
}

/// A command, which runs in the config's folder wherever it was typed.
pub struct CommandForm;

impl Form<Vec<String>> for CommandForm {
    fn read(&self, node: &Node, base: &Path) -> Result<Vec<String>> {
        let mut words = node.command()?;
        if !node.is_from_file() {
            relocate(&mut words, Path::new(""), base);
        }
        Ok(words)
    }

    fn show(&self, words: &Vec<String>) -> Option<String> {
        Some(command_line(words))
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Value("COMMAND".into())
    }

    fn schema(&self) -> Value {
        schema::command()
    }
}

/// One name, or a list of them.
pub struct NamesForm;

impl Form<Vec<String>> for NamesForm {
    fn read(&self, node: &Node, _base: &Path) -> Result<Vec<String>> {
        node.texts()
    }

    fn show(&self, names: &Vec<String>) -> Option<String> {
        (!names.is_empty()).then(|| names.join(","))
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Repeated("NAME".into())
    }

    fn schema(&self) -> Value {
        schema::one_or_list(schema::text())
    }
}

/// Headings for new columns: a list, or one text with commas.
pub struct ColumnsForm;

impl Form<Vec<String>> for ColumnsForm {
    fn read(&self, node: &Node, _base: &Path) -> Result<Vec<String>> {
        let texts = node.texts()?;
        let names: Vec<String> =
            texts.iter().flat_map(|text| text.split(',')).map(|name| name.trim().into()).collect();
        let is_bad = |&(place, name): &(usize, &String)| {
            name.is_empty() || name.contains(char::is_control) || names[..place].contains(name)
        };
        match names.iter().enumerate().find(is_bad) {
            _ if names.len() > MOST_COLUMNS => Err(node.place.error(format!(
                "`{}` is past the limit of {MOST_COLUMNS} names; use fewer",
                node.key
            ))),
            Some((_, name)) => Err(node.place.error(format!(
                "`{}` can't have {name:?} there; give each a name of its own",
                node.key
            ))),
            None => Ok(names),
        }
    }

    fn show(&self, names: &Vec<String>) -> Option<String> {
        NamesForm.show(names)
    }

    fn flag(&self) -> FlagShape {
        NamesForm.flag()
    }

    fn schema(&self) -> Value {
        NamesForm.schema()
    }
}

/// Lists of seats, or the same as text, such as `0,2/1,3`.
pub struct SeatGroups;

impl Form<Teams> for SeatGroups {
    fn read(&self, node: &Node, _base: &Path) -> Result<Teams> {
        let Some(teams) = node.list() else { return node.parse(|_, text| text.parse()) };
        // A flat list is not read as seats that each play alone, which would look like one team.
        let team = |team: &Node| {
            Ok(if team.list().is_some() { team.texts()?.join(",") } else { String::new() })
        };
        let text = teams.iter().map(team).collect::<Result<Vec<_>>>()?.join("/");
        text.parse().map_err(|error| node.place.blame(error))
    }

    fn show(&self, teams: &Teams) -> Option<String> {
        Some(teams.to_string())
    }

    fn flag(&self) -> FlagShape {
        FlagShape::Value("SEATS/SEATS".into())
    }

    fn schema(&self) -> Value {
        let seat = json!({ "type": "integer", "minimum": 0 });
        schema::any_of([schema::list_of(schema::list_of(seat)), schema::text()])
    }
}

/// `true` for the usual settings, `false` for none, or the settings that this function reads.
pub struct SwitchOr<T>(pub fn(&mut Options) -> Result<T, OptionError>);

impl<T: Serialize> Form<Option<T>> for SwitchOr<T> {
    fn read(&self, node: &Node, _base: &Path) -> Result<Option<T>> {
        let spec = node.spec()?;
        let settings = match spec.trim() {
            "false" => return Ok(None),
            "true" => "",
            settings => settings,
        };
        let built = Options::parse(settings).and_then(|mut options| {
            let built = self.0(&mut options)?;
            options.finish().map(|()| Some(built))
        });
        built.map_err(|error| node.place.error(format!("{}: {error}", node.key)))
    }

    fn show(&self, settings: &Option<T>) -> Option<String> {
        let settings = serde_json::to_value(settings).ok()?;
        let pairs = settings.as_object()?.iter().map(|(key, value)| format!("{key}={value}"));
        Some(Vec::from_iter(pairs).join(","))
    }

    fn flag(&self) -> FlagShape {
        FlagShape::OptionalValue("SETTINGS".into())
    }

    fn schema(&self) -> Value {
        let mut options = Options::default();
        // Only what it declares is wanted.
        let _ = self.0(&mut options);
        let keys = options.declared().iter().map(|key| {
            let kind = if key.default.is_boolean() { schema::switch() } else { schema::count() };
            (
                key.name,
                schema::with(json!({ "description": key.about, "default": key.default }), kind),
            )
        });
        schema::any_of([schema::switch(), schema::table(keys, &[])])
    }
}

/// Tables that are kept as written, and read once the game is known.
pub struct TablesForm(pub fn() -> Value);

impl Form<Vec<Node>> for TablesForm {
    fn read(&self, node: &Node, _base: &Path) -> Result<Vec<Node>> {
        Ok(node.items().to_vec())
    }

    fn show(&self, _tables: &Vec<Node>) -> Option<String> {
        None
    }

    fn flag(&self) -> FlagShape {
        FlagShape::NoFlag
    }

    fn schema(&self) -> Value {
        self.0()
    }
}
