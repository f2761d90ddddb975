//! The JSON Schema of a config file, which is also the list of the keys that it takes.
//!
//! It is derived from [`Config`], with the fields' comments as descriptions. The types here are
//! the forms that a file may write where `Config` holds something else, such as a sweep.

#![expect(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::{Config, EXEC, HOSTED, UCI};

/// The schema as `topseed schema` prints it.
pub fn text() -> String {
    format!("{:#}\n", schema_of::<Config>().as_value())
}

/// The keys of a table, in the order of its type's fields.
pub fn keys<T: JsonSchema>() -> Vec<String> {
    let schema = schema_of::<T>();
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.into_iter().flat_map(|properties| properties.keys().cloned()).collect()
}

fn schema_of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(fit_to_toml))
        .into_generator()
        .into_root_schema_for::<T>()
}

/// TOML has no null, and no sizes of numbers.
fn fit_to_toml(schema: &mut Schema) {
    schema.remove("format");
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Scalar {
    Text(String),
    Number(f64),
    Switch(bool),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum SwitchOr<T> {
    /// `true` gives the usual settings
    Switch(bool),
    Settings(T),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Clock {
    Control(String),
    Seconds(f64),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Command {
    Line(String),
    Words(#[schemars(length(min = 1))] Vec<Scalar>),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Sweep {
    Fixed(Scalar),
    /// One agent for each value
    List(#[schemars(length(min = 1))] Vec<Scalar>),
    Range(Range),
}

/// What `topseed tune` searches. Whole-number ends make a whole-number range
#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    min: f64,
    max: f64,
    /// Search by ratios
    log: Option<bool>,
    /// Where the search begins, and what `run` and `check` play. By default the middle
    start: Option<f64>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum CountOrAll {
    Count(u64),
    All(#[schemars(extend("const" = "all"))] String),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Agents {
    Specs(Vec<String>),
    ByName(BTreeMap<String, Agent>),
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Agent {
    /// KIND[:key=value,...], exec:COMMAND, uci:COMMAND or hosted:TEXT
    Spec(String),
    Bot(BotTable),
    Engine(EngineTable),
    Hosted(HostedTable),
    Other(AgentTable),
}

#[derive(JsonSchema)]
pub struct AgentTable {
    /// `topseed list` shows the kinds and their options
    #[schemars(extend("not" = { "enum": [EXEC, HOSTED, UCI] }))]
    kind: String,
    #[serde(flatten)]
    options: BTreeMap<String, Sweep>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BotTable {
    #[schemars(extend("const" = EXEC))]
    kind: String,
    command: Command,
    /// Where it runs, relative to the config
    dir: Option<String>,
    env: Option<BTreeMap<String, Scalar>>,
    /// Values for the {placeholders} of the command
    params: Option<BTreeMap<String, Sweep>>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EngineTable {
    #[schemars(extend("const" = UCI))]
    kind: String,
    command: Command,
    /// Where it runs, relative to the config
    dir: Option<String>,
    env: Option<BTreeMap<String, Scalar>>,
    /// Values for the {placeholders} of the command and the options
    params: Option<BTreeMap<String, Sweep>>,
    /// The engine's own options, such as Hash
    options: Option<BTreeMap<String, Sweep>>,
    /// Half-moves to search
    depth: Option<Sweep>,
    /// Nodes to search
    nodes: Option<Sweep>,
    /// Time per move, in place of the clock's
    move_time: Option<Sweep>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HostedTable {
    #[schemars(extend("const" = HOSTED))]
    kind: String,
    /// What the host is told of this agent
    text: String,
    /// Values for the {placeholders} of the text
    params: Option<BTreeMap<String, Sweep>>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Check {
    Comparison(ComparisonTable),
    Floors(FloorsTable),
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ComparisonTable {
    /// An agent's name, or a spec
    candidate: String,
    /// An agent's name, or a spec
    baseline: String,
    /// The drop that must not pass: Elo, points, or a share such as "5%"
    tolerance: Option<Scalar>,
    /// The difference that should fail, and the one that should pass
    bounds: Option<OneOrList<Scalar>>,
    /// What `tolerance` and `bounds` are in, with two seats
    #[schemars(extend("enum" = ["logistic", "normalized"]))]
    elo_model: Option<String>,
    /// The rate of false passes. By default 0.05
    alpha: Option<f64>,
    /// The rate of false fails. By default 0.05
    beta: Option<f64>,
    /// With `count`, a forfeit is a lost game like any other
    #[schemars(extend("enum" = ["fail", "count"]))]
    forfeits: Option<String>,
    /// The games after which it is inconclusive
    max_games: Option<u64>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FloorsTable {
    agent: String,
    min_mean: Option<f64>,
    max_mean: Option<f64>,
    min_rate: Option<Rate>,
    max_rate: Option<Rate>,
    max_losses: Option<u64>,
    /// Such as "15ms"
    max_time_per_move: Option<String>,
}

/// How often a metric reaches a level, as in { max_tile = 2048, rate = 0.75 }
#[derive(JsonSchema)]
#[schemars(extend("minProperties" = 2, "maxProperties" = 2))]
pub struct Rate {
    #[schemars(range(min = 0, max = 1))]
    rate: f64,
    #[serde(flatten)]
    level: BTreeMap<String, f64>,
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_config_takes_every_key_of_its_schema() {
        for key in keys::<Config>() {
            let refusal = Config::parse(format!("{key} = '?'"), Path::new("c")).err();
            assert!(!format!("{refusal:?}").contains("unknown key"), "{key}");
        }
    }

    #[test]
    fn the_schema_has_defaults_and_no_field_that_only_a_run_stores() {
        let schema: Value = serde_json::from_str(&text()).unwrap();
        assert_eq!(schema["properties"]["games"]["default"], 100);
        assert_eq!(schema["additionalProperties"], false);
        assert!(!keys::<Config>().iter().any(|key| ["files", "base", "places"].contains(&&**key)));
    }
}
