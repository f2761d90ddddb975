//! `topseed list`.

use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;
use topseed_games::DeclaredOption;

use super::{Exit, output};
use crate::base::error::Result;
use crate::chess::uci::EngineSettings;
use crate::config::{EXEC, Place, UCI};
use crate::play::registry::{AnyGame, Registry, plain};

/// List the games, agents and evaluators, with their options and defaults
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  topseed list\n  topseed list 2048 --json")]
pub struct ListArgs {
    /// Only this game, with its own defaults for the agents
    game: Option<String>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    games: Vec<GameItem>,
    agents: Vec<AgentItem>,
}

#[derive(Serialize)]
struct GameItem {
    name: String,
    about: String,
    seats: usize,
    options: Vec<OptionItem>,
    /// The default first.
    evaluators: Vec<EvaluatorItem>,
    lineup: Vec<String>,
}

#[derive(Serialize)]
struct EvaluatorItem {
    name: String,
    about: String,
    options: Vec<OptionItem>,
}

#[derive(Serialize)]
struct AgentItem {
    name: String,
    about: String,
    games: Vec<String>,
    options: Vec<OptionItem>,
}

#[derive(Serialize)]
struct OptionItem {
    name: &'static str,
    about: String,
    default: Value,
    /// Whether other games have other defaults.
    depends_on_game: bool,
}

impl From<&DeclaredOption> for OptionItem {
    fn from(option: &DeclaredOption) -> Self {
        Self {
            name: option.name,
            about: option.about.clone(),
            default: option.default.clone(),
            depends_on_game: false,
        }
    }
}

impl ListArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        registry.verify()?;
        let games = match &self.game {
            Some(spec) => vec![registry.rules(spec, &Place::Unknown)?],
            // A game that insists on an option is listed when it is named with one.
            None => registry
                .games
                .iter()
                .filter_map(|game| registry.rules(&game.name, &Place::Unknown).ok())
                .collect(),
        };
        let listing = Listing {
            games: games.iter().map(|game| game_item(registry, game.as_ref())).collect(),
            agents: agent_items(registry, &games),
        };
        if self.json {
            output::print_json(&listing)?
        } else {
            output::print(listing.text())?
        }
        Ok(Exit::Done)
    }
}

fn game_item(registry: &Registry, game: &dyn AnyGame) -> GameItem {
    let evaluators = game.evaluators().into_iter().map(|evaluator| EvaluatorItem {
        name: evaluator.name,
        about: evaluator.about,
        options: evaluator.options.iter().map(OptionItem::from).collect(),
    });
    GameItem {
        name: game.name().into(),
        about: registry
            .games
            .iter()
            .find(|entry| entry.name == game.name())
            .map(|entry| entry.about.clone())
            .unwrap_or_default(),
        seats: game.seats(),
        options: game.options().iter().map(OptionItem::from).collect(),
        evaluators: evaluators.collect(),
        lineup: game.lineup().to_vec(),
    }
}

fn agent_items(registry: &Registry, games: &[Box<dyn AnyGame>]) -> Vec<AgentItem> {
    let mut items: Vec<AgentItem> = Vec::new();
    for game in games {
        for (name, options) in game.agents() {
            let place = items.iter().position(|item| item.name == name).unwrap_or_else(|| {
                let about = registry
                    .agents
                    .iter()
                    .find(|entry| entry.name == name)
                    .map(|entry| entry.about.clone());
                let options = options.iter().map(OptionItem::from).collect();
                items.push(AgentItem {
                    name,
                    about: about.unwrap_or_default(),
                    games: Vec::new(),
                    options,
                });
                items.len() - 1
            });
            items[place].games.push(game.name().into());
            for (listed, option) in items[place].options.iter_mut().zip(&options) {
                listed.depends_on_game |= listed.default != option.default;
            }
        }
    }
    if games.iter().any(|game| game.name() == "chess") {
        items.push(AgentItem {
            name: UCI.into(),
            about: "A chess engine: uci:COMMAND[,key=value,option.NAME=value,...]".into(),
            games: vec!["chess".into()],
            options: EngineSettings::declared().iter().map(OptionItem::from).collect(),
        });
    }
    let about = "Any program that speaks the bot protocol: exec:COMMAND".into();
    let games = games.iter().map(|game| game.name().into()).collect();
    items.push(AgentItem { name: EXEC.into(), about, games, options: Vec::new() });
    items
}

impl Listing {
    fn text(&self) -> String {
        let mut text = String::from("Games, as NAME[:key=value,...]\n");
        for game in &self.games {
            let seats =
                if game.seats == 1 { "solo".into() } else { format!("{} seats", game.seats) };
            let _ = writeln!(text, "\n  {:<25}{} ({seats})", game.name, game.about);
            write_options(&mut text, 4, &game.options);
            for EvaluatorItem { name, about, options } in &game.evaluators {
                let _ = writeln!(text, "    {:<23}{about}", format!("evaluator {name}"));
                write_options(&mut text, 6, options);
            }
            let _ = writeln!(text, "    {:<23}{}", "default line-up", game.lineup.join("  "));
        }
        text += "\nAgents, as [NAME=]KIND[:key=value,...]\n";
        for agent in &self.agents {
            let only = (agent.games.len() < self.games.len())
                .then(|| format!(" ({} only)", agent.games.join(", ")));
            let _ =
                writeln!(text, "\n  {:<25}{}{}", agent.name, agent.about, only.unwrap_or_default());
            write_options(&mut text, 4, &agent.options);
        }
        text
    }
}

fn write_options(text: &mut String, indent: usize, options: &[OptionItem]) {
    for OptionItem { name, about, default, depends_on_game } in options {
        let setting = if default.is_null() || *depends_on_game {
            name.to_string()
        } else {
            format!("{name}={}", plain(default))
        };
        let hint = if *depends_on_game { " (`list GAME` shows the default)" } else { "" };
        let padding = " ".repeat(
            (26 - indent).saturating_sub(unicode_width::UnicodeWidthStr::width(setting.as_str())),
        );
        let _ = writeln!(text, "{:indent$}{setting}{padding} {about}{hint}", "");
    }
}
