//! Reading a config's `[agents]` table. A list of values makes a sweep: one agent for each value.

use std::sync::Arc;

use serde_json::{Value, json};

use super::schema::{self, TableKey};
use super::{
    Config, ENGINE_OPTION, EXEC, Entrant, HOSTED, KEYS, Node, Place, Places, Range, Sweep, Tunable,
    UCI,
};
use crate::base::error::Result;
use crate::base::limits::AGENTS_IN_A_RUN;
use crate::base::{names, secrets};

const EXAMPLE: &str = r#"{ kind = "mcts", simulations = [100, 1000] }"#;

/// What the table of a bot, an engine or a hosted agent has given so far.
struct AgentTable<'a> {
    agent: Entrant,
    options: Vec<SweepAxis<'a>>,
    params: Vec<&'a Node>,
}

type ReadAgentKey = for<'a> fn(&'a Node, &mut AgentTable<'a>) -> Result<()>;

/// The keys of the tables of agents that are not built in, each after the kinds that have it.
const AGENT_KEYS: &[(&[&str], TableKey<ReadAgentKey>)] = &[
    (
        &[EXEC, UCI],
        TableKey::new("command", "One line, or a list of words", schema::command, |node, table| {
            node.command().map(|words| table.agent.command = words)
        }),
    ),
    (
        &[EXEC, UCI],
        TableKey::new(
            "build",
            "A shell command that builds it in `dir`, or a list of them",
            || schema::one_or_list(schema::text()),
            |node, table| node.texts().map(|commands| table.agent.build = commands),
        ),
    ),
    (
        &[EXEC, UCI],
        TableKey::new(
            "dir",
            "Where it runs, relative to the config",
            schema::text,
            |node, table| node.text().map(|dir| table.agent.dir = Some(dir.into())),
        ),
    ),
    (
        &[EXEC, UCI],
        TableKey::new(
            "env",
            "Environment variables. Their values are never stored",
            || schema::map_of(schema::scalar()),
            |node, table| {
                for variable in node.table(r#"env = { LEVEL = "3" }"#)? {
                    table.agent.env.insert(variable.key.clone(), variable.text()?.into());
                }
                Ok(())
            },
        ),
    ),
    (
        &[HOSTED],
        TableKey::new(
            "text",
            "What the host is told of this agent",
            schema::text,
            |node, table| node.text().map(|text| table.agent.text = text.into()),
        ),
    ),
    (
        &[EXEC, UCI, HOSTED],
        TableKey::new("params", "Values for its {placeholders}", sweeps_schema, |node, table| {
            node.table("params = { width = [2, 4] }").map(|params| table.params.extend(params))
        }),
    ),
    (
        &[UCI],
        TableKey::new("options", "The engine's own options", sweeps_schema, |node, table| {
            let options = node.table("options = { Hash = 16 }")?;
            table.options.extend(options.iter().map(SweepAxis::engine_option));
            Ok(())
        }),
    ),
    (
        &[EXEC, UCI],
        TableKey::new("clock", "A clock of its own, for time odds", sweep_schema, read_option),
    ),
    (&[UCI], TableKey::new("depth", "Half-moves to search", sweep_schema, read_option)),
    (&[UCI], TableKey::new("nodes", "Nodes to search", sweep_schema, read_option)),
    (
        &[UCI],
        TableKey::new("move_time", "Time per move, in place of a clock", sweep_schema, read_option),
    ),
];

fn keys_of(kind: &str) -> impl Iterator<Item = &'static TableKey<ReadAgentKey>> + Clone {
    AGENT_KEYS.iter().filter(move |(kinds, _)| kinds.contains(&kind)).map(|(_, key)| key)
}

fn read_option<'a>(node: &'a Node, table: &mut AgentTable<'a>) -> Result<()> {
    table.options.push(SweepAxis::option(node));
    Ok(())
}

/// One value, a list with an agent for each value, or a range to tune.
fn sweep_schema() -> Value {
    schema::any_of([schema::scalar(), schema::list_of(schema::scalar()), Range::schema()])
}

fn sweeps_schema() -> Value {
    schema::map_of(sweep_schema())
}

pub(super) fn schema() -> Value {
    let table = |kind: &str, required: &str| {
        let keys = keys_of(kind).map(TableKey::property);
        schema::table(
            [("kind", json!({ "const": kind }))].into_iter().chain(keys),
            &["kind", required],
        )
    };
    let kind = json!({
        "description": "`topseed list` shows the kinds and their options",
        "type": "string",
        "not": { "enum": [EXEC, HOSTED, UCI] },
    });
    let built_in = json!({ "properties": { "kind": kind }, "required": ["kind"] });
    let spec = json!({
        "description": "KIND[:key=value,...], exec:COMMAND, uci:COMMAND or hosted:TEXT",
        "type": "string",
    });
    let agent = schema::any_of([
        spec.clone(),
        table(EXEC, "command"),
        table(UCI, "command"),
        table(HOSTED, "text"),
        schema::with(sweeps_schema(), built_in),
    ]);
    schema::any_of([json!({ "type": "array", "items": spec }), schema::map_of(agent)])
}

pub(super) fn read(agents: &Node, config: &mut Config) -> Result<()> {
    // A plain list of specs, as flags give them.
    if let Some(specs) = agents.list() {
        return specs.iter().try_for_each(|spec| {
            let entrant = Entrant::parse(spec.text()?, spec.place.clone())?;
            if spec.is_from_file() { add(config, entrant) } else { config.add_agent(entrant) }
        });
    }
    for node in agents.table("[agents] with a line for each: name = \"mcts\"")? {
        if let Ok(spec) = node.text() {
            refuse_misplaced_key(node, spec)?;
            add(config, Entrant::named(&node.key, spec, node.place.clone())?)?;
        } else {
            add_table(config, node)?;
        }
    }
    Ok(())
}

/// A range is played at its start.
fn add_table(config: &mut Config, table: &Node) -> Result<()> {
    let tunable = Tunable::read(table, config.base.clone())?;
    for (combination, mut entrant) in
        sweep(&tunable.filled(&tunable.start()))?.into_iter().enumerate()
    {
        if !tunable.ranges.is_empty() {
            entrant.tunable = Some(Arc::new(Tunable { combination, ..tunable.clone() }));
        }
        add(config, entrant)?;
    }
    Ok(())
}

fn add(config: &mut Config, entrant: Entrant) -> Result<()> {
    config.add_agent(Entrant { base: config.base.clone(), ..entrant })
}

/// In TOML, a key below `[agents]` belongs to that table, however far down it is.
fn refuse_misplaced_key(node: &Node, value: &str) -> Result<()> {
    let setting = value.starts_with(|c: char| c.is_ascii_digit())
        || ["true", "false", "all"].contains(&value);
    let is_path = node.key == "book" && value.contains('.') && !value.contains(':');
    if (setting || is_path || node.key == "game") && KEYS.iter().any(|key| key.name == node.key) {
        let message =
            format!("`{}` is below [agents], so it names an agent; move it above", node.key);
        return Err(node.place.error(message));
    }
    Ok(())
}

/// A value of an agent's table, which sweeps if it is a list.
struct SweepAxis<'a> {
    node: &'a Node,
    /// The option that it sets. None if it fills a placeholder.
    option: Option<String>,
}

impl<'a> SweepAxis<'a> {
    fn option(node: &'a Node) -> Self {
        Self { node, option: Some(node.key.clone()) }
    }

    fn engine_option(node: &'a Node) -> Self {
        Self { node, option: Some(format!("{ENGINE_OPTION}{}", node.key)) }
    }

    fn placeholder(node: &'a Node) -> Self {
        Self { node, option: None }
    }

    fn set(&self, entrant: &mut Entrant, value: &str) -> Result<()> {
        let Some(option) = &self.option else { return fill(entrant, self.node, value) };
        entrant.options.insert(option.clone(), value.into());
        Ok(())
    }

    /// Whether this value would be masked, and so must stay out of the agent's name.
    fn gives_a_secret(&self, entrant: &Entrant, value: &str) -> Result<bool> {
        let [given, masked] = [value, secrets::MASK].map(|value| {
            let mut entrant = entrant.clone();
            self.set(&mut entrant, value).map(|()| secrets::mask_words(&entrant.settings()))
        });
        Ok(given? == masked? || secrets::mask(value) != value)
    }
}

/// One entrant for each combination of the table's lists.
fn sweep(node: &Node) -> Result<Vec<Entrant>> {
    let table = node.table(EXAMPLE)?;
    let Some(kind) = table.iter().find(|entry| entry.key == "kind") else {
        let name = &node.key;
        return Err(node.place.error(match table.first() {
            Some(Node { key, place, .. }) if place.line().1.contains(&format!("{name}.{key}")) => {
                format!(
                    "a dot in `{name}.{key}` starts a table; write the name as \"{name}.{key}\""
                )
            }
            _ => format!("`{name}` has no `kind`; add one, as in {EXAMPLE}"),
        }));
    };
    let mut template = Entrant {
        kind: kind.text()?.into(),
        places: Places::new(node.place.clone()),
        ..Entrant::default()
    };
    table.iter().for_each(|entry| template.places.set(&entry.key, entry.place.clone()));
    let others = table.iter().filter(|entry| entry.key != "kind");
    let axes = if template.is_external() || template.is_hosted() {
        read_keys(others, &mut template)?
    } else {
        others.map(SweepAxis::option).collect()
    };

    let count =
        axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.node.items().len()));
    if let Some(empty) = axes.iter().map(|axis| axis.node).find(|axis| axis.items().is_empty()) {
        return Err(empty
            .place
            .error(format!("`{}` is an empty list; give it a value", empty.key)));
    }
    if count > AGENTS_IN_A_RUN {
        return Err(node
            .place
            .error("this sweep is past the limit of 1,000 agents; shorten its lists"));
    }
    let combination = |index: usize| {
        let (mut entrant, mut swept, mut stride) = (template.clone(), Vec::new(), count);
        entrant.name = node.key.clone();
        entrant.is_built = Arc::default();
        for axis in &axes {
            let values = axis.node.items();
            stride /= values.len();
            let place = index / stride % values.len();
            let value = values[place].text()?;
            if axis.node.list().is_some() {
                let is_secret = axis.gives_a_secret(&entrant, value)?;
                let label = if is_secret { (place + 1).to_string() } else { value.into() };
                entrant.name += &format!("-{label}");
                swept.push((axis.node.key.clone(), label));
            }
            axis.set(&mut entrant, value)?;
        }
        names::check(&entrant.name).map_err(|error| node.place.blame(error))?;
        entrant.sweep =
            (!swept.is_empty()).then(|| Sweep { name: node.key.clone(), values: swept });
        Ok(entrant)
    };
    (0..count).map(combination).collect()
}

/// Reads the keys of a bot, an engine or a hosted agent, and returns its options and then its `params`.
fn read_keys<'a>(
    entries: impl Iterator<Item = &'a Node>,
    template: &mut Entrant,
) -> Result<Vec<SweepAxis<'a>>> {
    let mut table = AgentTable { agent: template.clone(), options: Vec::new(), params: Vec::new() };
    for entry in entries {
        (entry.key_among(keys_of(&template.kind), |key| key.name)?.read)(entry, &mut table)?;
    }
    let AgentTable { agent, mut options, params } = table;
    let (key, words, example) = match agent.is_hosted() {
        true => ("text", std::slice::from_ref(&agent.text), "new.npz"),
        false => ("command", &agent.command[..], "./bot"),
    };
    if !agent.places.has(key) {
        let message = format!(r#"this agent has no `{key}`; add one, as in {key} = "{example}""#);
        return Err(agent.places.whole().error(message));
    }
    check_placeholders(words, &params, agent.places.of(key))?;
    options.extend(params.into_iter().map(SweepAxis::placeholder));
    *template = agent;
    Ok(options)
}

fn check_placeholders(words: &[String], params: &[&Node], place: &Place) -> Result<()> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let placeholders = words.iter().flat_map(|word| word.split('{').skip(1));
    let mut placeholders =
        placeholders.filter_map(|rest| Some(rest.split_once('}')?.0)).filter(is_name);
    // Without `params`, braces are plain text: the command may be a line of code.
    if let Some(unknown) = placeholders.find(|&name| params.iter().all(|param| param.key != name))
        && !params.is_empty()
    {
        return Err(place.error(format!("nothing fills {{{unknown}}}; add it to `params`")));
    }
    Ok(())
}

fn fill(entrant: &mut Entrant, axis: &Node, value: &str) -> Result<()> {
    let key = if entrant.is_hosted() { "text" } else { "command" };
    let (placeholder, mut used) = (format!("{{{}}}", axis.key), false);
    let values = entrant.env.values_mut().chain(entrant.options.values_mut());
    let values = values.chain([&mut entrant.text]).chain(&mut entrant.build);
    for text in entrant.command.iter_mut().chain(&mut entrant.dir).chain(values) {
        used |= text.contains(&placeholder);
        *text = text.replace(&placeholder, value);
    }
    if used {
        return Ok(());
    }
    Err(axis.place.error(format!("`{}` is never used; write {placeholder} in the {key}", axis.key)))
}

impl Tunable {
    /// The agent with these values in place of its ranges.
    pub fn with_values(&self, name: &str, values: &[f64]) -> Result<Entrant> {
        let entrant = sweep(&self.filled(values))?.swap_remove(self.combination);
        Ok(Entrant { name: name.into(), base: self.base.clone(), sweep: None, ..entrant })
    }
}
