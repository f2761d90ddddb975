//! A config's `[agents]` table, in which a list sweeps.

use std::sync::Arc;

use super::schema::{BotTable, EngineTable, HostedTable, keys};
use super::{Config, ENGINE_OPTION, Entrant, Node, Place, Places, Sweep, Tunable};
use crate::base::error::Result;
use crate::base::limits::AGENTS_IN_A_RUN;
use crate::base::names;

const EXAMPLE: &str = r#"{ kind = "mcts", simulations = [100, 1000] }"#;

pub fn read(agents: &Node, config: &mut Config) -> Result<()> {
    // A plain list of specs, as flags give them.
    if let Some(specs) = agents.list() {
        return specs
            .iter()
            .try_for_each(|spec| add(config, Entrant::parse(spec.text()?, spec.place.clone())?));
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
    if (setting || is_path || node.key == "game") && keys::<Config>().contains(&node.key) {
        let message =
            format!("`{}` is below [agents], so it names an agent; move it above", node.key);
        return Err(node.place.error(message));
    }
    Ok(())
}

/// A value of an agent's table, which sweeps if it is a list.
struct Axis<'a> {
    node: &'a Node,
    /// The option that it sets. None if it fills a placeholder.
    option: Option<String>,
}

impl<'a> Axis<'a> {
    fn option(node: &'a Node) -> Self {
        Self { node, option: Some(node.key.clone()) }
    }

    fn engine_option(node: &'a Node) -> Self {
        Self { node, option: Some(format!("{ENGINE_OPTION}{}", node.key)) }
    }

    fn placeholder(node: &'a Node) -> Self {
        Self { node, option: None }
    }
}

/// One entrant for each combination of the table's lists.
pub(super) fn sweep(node: &Node) -> Result<Vec<Entrant>> {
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
    let axes = if template.is_external() {
        read_command(others, &mut template)?
    } else if template.is_hosted() {
        read_text(others, &mut template)?
    } else {
        others.map(Axis::option).collect()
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
        for Axis { node: axis, option } in &axes {
            stride /= axis.items().len();
            let value = axis.items()[index / stride % axis.items().len()].text()?;
            match option {
                Some(option) => drop(entrant.options.insert(option.clone(), value.to_owned())),
                None => fill(&mut entrant, axis, value)?,
            }
            if axis.list().is_some() {
                entrant.name += &format!("-{value}");
                swept.push((axis.key.clone(), value.to_owned()));
            }
        }
        names::check(&entrant.name).map_err(|error| node.place.blame(error))?;
        entrant.sweep =
            (!swept.is_empty()).then(|| Sweep { name: node.key.clone(), values: swept });
        Ok(entrant)
    };
    (0..count).map(combination).collect()
}

/// Reads the keys of a bot or an engine, and returns its options and then its `params`.
fn read_command<'a>(
    entries: impl Iterator<Item = &'a Node>,
    bot: &mut Entrant,
) -> Result<Vec<Axis<'a>>> {
    let mut axes = Vec::new();
    let mut params = Vec::new();
    let known = if bot.is_engine() { keys::<EngineTable>() } else { keys::<BotTable>() };
    for entry in entries {
        entry.expect_key(&known)?;
        match entry.key.as_str() {
            "command" => bot.command = entry.command()?,
            "dir" => bot.dir = Some(entry.text()?.into()),
            "params" => params.extend(entry.table("params = { width = [2, 4] }")?),
            "options" => {
                axes.extend(
                    entry.table("options = { Hash = 16 }")?.iter().map(Axis::engine_option),
                );
            }
            "env" => {
                for variable in entry.table(r#"env = { LEVEL = "3" }"#)? {
                    bot.env.insert(variable.key.clone(), variable.text()?.into());
                }
            }
            _ => axes.push(Axis::option(entry)),
        }
    }
    if bot.command.is_empty() {
        return Err(bot
            .places
            .whole()
            .error(r#"this bot has no `command`; add command = "./bot""#));
    }
    check_placeholders(&bot.command, &params, bot.places.of("command"))?;
    axes.extend(params.into_iter().map(Axis::placeholder));
    Ok(axes)
}

/// Reads a hosted agent's keys, and returns its `params`.
fn read_text<'a>(
    entries: impl Iterator<Item = &'a Node>,
    agent: &mut Entrant,
) -> Result<Vec<Axis<'a>>> {
    let mut params = Vec::new();
    let mut text = None;
    for entry in entries {
        entry.expect_key(&keys::<HostedTable>())?;
        match entry.key.as_str() {
            "text" => text = Some(entry.text()?),
            _ => params.extend(entry.table("params = { step = [100, 200] }")?),
        }
    }
    let missing = r#"this agent has no `text`; add what the host is told, as in text = "new.npz""#;
    agent.text = text.ok_or_else(|| agent.places.whole().error(missing))?.into();
    check_placeholders(std::slice::from_ref(&agent.text), &params, agent.places.of("text"))?;
    Ok(params.into_iter().map(Axis::placeholder).collect())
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
    let values = values.chain([&mut entrant.text]);
    for text in entrant.command.iter_mut().chain(&mut entrant.dir).chain(values) {
        used |= text.contains(&placeholder);
        *text = text.replace(&placeholder, value);
    }
    if used {
        return Ok(());
    }
    Err(axis.place.error(format!("`{}` is never used; write {placeholder} in the {key}", axis.key)))
}
