//! The parts that a config's JSON Schema is built from.

use serde_json::{Map, Value, json};
use strum::VariantNames;

/// A key of a table within a config, such as an agent's or a check's.
pub struct TableKey<Read> {
    pub name: &'static str,
    help: &'static str,
    schema: fn() -> Value,
    pub read: Read,
}

impl<Read> TableKey<Read> {
    pub const fn new(
        name: &'static str,
        help: &'static str,
        schema: fn() -> Value,
        read: Read,
    ) -> Self {
        Self { name, help, schema, read }
    }

    pub fn property(&self) -> (&'static str, Value) {
        (self.name, with(json!({ "description": self.help }), (self.schema)()))
    }
}

/// The keywords of two schemas together.
pub fn with(mut schema: Value, more: Value) -> Value {
    if let (Value::Object(schema), Value::Object(more)) = (&mut schema, more) {
        schema.extend(more);
    }
    schema
}

/// A table with these keys, and no others.
pub fn table<'a>(keys: impl Iterator<Item = (&'a str, Value)>, required: &[&str]) -> Value {
    let keys: Map<_, _> = keys.map(|(name, schema)| (name.into(), schema)).collect();
    json!({ "type": "object", "properties": keys, "required": required, "additionalProperties": false })
}

pub fn any_of(schemas: impl IntoIterator<Item = Value>) -> Value {
    json!({ "anyOf": Vec::from_iter(schemas) })
}

pub fn map_of(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

/// A list that isn't empty.
pub fn list_of(item: Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": 1 })
}

pub fn one_or_list(item: Value) -> Value {
    any_of([item.clone(), json!({ "type": "array", "items": item })])
}

pub fn text() -> Value {
    json!({ "type": "string" })
}

pub fn number() -> Value {
    json!({ "type": "number" })
}

pub fn count() -> Value {
    json!({ "type": "integer", "minimum": 0 })
}

pub fn switch() -> Value {
    json!({ "type": "boolean" })
}

pub fn scalar() -> Value {
    json!({ "type": ["string", "number", "boolean"] })
}

pub fn time() -> Value {
    json!({ "type": "string", "pattern": r"^\s*[0-9.]+\s*[a-zµ]", "examples": ["15ms", "2s"] })
}

pub fn command() -> Value {
    any_of([text(), list_of(scalar())])
}

pub fn choice<T: VariantNames>() -> Value {
    json!({ "type": "string", "enum": T::VARIANTS })
}
