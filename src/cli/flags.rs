//! The flags that override a config, one for each of its keys. They stay text until the config reads
//! them, so that a flag and a key accept the same values.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::base::error::Result;
use crate::base::format::clip;
use crate::base::limits::GAMES_IN_A_RUN;
use crate::base::paths::publishable;
use crate::base::secrets;
use crate::config::{Config, Entrant, FlagShape, KEYS, Key, Node, Place, RULES_KEYS, whole_number};
use crate::store::Manifest;
use crate::store::suite::{self, SuiteIndex};

const HEADING: &str = "Tournament (each overrides the config)";

/// The values that flags gave, by the config's key.
#[derive(Clone, Debug, Default)]
pub struct ConfigFlags(BTreeMap<&'static str, Vec<String>>);

fn argument(key: &'static Key) -> Option<Arg> {
    let shape = key.flag_shape();
    let help = match (&shape, key.default()) {
        (FlagShape::Repeated(_), _) => format!("{}; repeat for more", key.help()),
        (FlagShape::Value(_), Some(default)) => format!("{} [default: {default}]", key.help()),
        _ => key.help().into(),
    };
    // clap keeps names for as long as the program runs.
    let keep = |text: String| &*text.leak();
    let conflicts =
        RULES_KEYS.into_iter().filter(|&other| RULES_KEYS.contains(&key.name) && other != key.name);
    let flag = Arg::new(key.name).long(keep(key.flag())).help(help).help_heading(HEADING);
    let flag = flag.conflicts_with_all(conflicts);
    // An agent's name may begin with a dash, and a clock that does should get its own error.
    let takes_dashes = ["agents", "gauntlet", "clock"].contains(&key.name);
    let valued = |flag: Arg, name| {
        flag.value_name(keep(name)).allow_negative_numbers(true).allow_hyphen_values(takes_dashes)
    };
    Some(match shape {
        FlagShape::Switch => flag.action(ArgAction::Set).num_args(0).default_missing_value("true"),
        FlagShape::Value(name) => valued(flag, name),
        FlagShape::OptionalValue(name) => {
            valued(flag, name).num_args(0..=1).default_missing_value("true")
        }
        FlagShape::Repeated(name) => valued(flag, name).action(ArgAction::Append),
        FlagShape::NoFlag => return None,
    })
}

impl clap::Args for ConfigFlags {
    fn augment_args(command: Command) -> Command {
        command.args(KEYS.iter().filter_map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ConfigFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |key: &Key| Some((key.name, matches.try_get_many(key.name).ok()??.cloned().collect()));
        Ok(Self(KEYS.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}

/// Keeps a flag whose value is optional from taking the path after it, as in `--resign match.toml`.
pub fn keep_paths_apart(arguments: &mut [OsString]) {
    let optional =
        KEYS.iter().filter(|key| matches!(key.flag_shape(), FlagShape::OptionalValue(_)));
    let flags: Vec<OsString> = optional.map(|key| format!("--{}", key.flag()).into()).collect();
    for place in 1..arguments.len() {
        let next = arguments[place].to_string_lossy();
        let is_settings = ["true", "false"].contains(&&*next) || next.contains('=');
        let is_path = Path::new(&*next).is_file() || !is_settings && next.contains(['.', '/']);
        if is_path && flags.contains(&arguments[place - 1]) {
            arguments[place - 1].push("=true");
        }
    }
}

impl ConfigFlags {
    /// These flags, with these values for a key.
    pub fn with(mut self, key: &'static str, values: impl IntoIterator<Item = String>) -> Self {
        self.0.insert(key, values.into_iter().collect());
        self
    }

    /// What the flag of a config's key gave.
    pub fn values(&self, key: &str) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, key: &str) -> bool {
        !self.values(key).is_empty()
    }

    /// Removes a flag, and returns its values.
    pub fn take(&mut self, key: &str) -> Vec<String> {
        self.0.remove(key).unwrap_or_default()
    }

    /// The flags as they could be typed again.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for key in KEYS {
            for value in self.values(key.name) {
                words.push(format!("--{}", key.flag()));
                words.extend((key.flag_shape() != FlagShape::Switch).then(|| value.clone()));
            }
        }
        words
    }

    pub fn names_a_game(&self) -> bool {
        RULES_KEYS.iter().any(|key| self.has(key))
    }

    /// The config of a file, if one is given, with the flags applied. The file may be a `run.json`.
    pub fn config(&self, path: Option<&Path>) -> Result<Config> {
        self.apply(match path {
            None => Config::default(),
            Some(path) if is_index(path) => return self.amend(SuiteIndex::read_file(path)?.config),
            Some(path) if is_manifest(path) => {
                return self.amend(Manifest::read_file(path)?.config.to_config());
            }
            Some(path) => Config::load(path)?,
        })
    }

    /// Applies the flags to a stored config, where an agent takes the place of one of its name. So
    /// the command that added it can be given again.
    fn amend(&self, mut config: Config) -> Result<Config> {
        let mut order: Vec<_> = config.agents.iter().map(|agent| agent.name.clone()).collect();
        for spec in self.values("agents") {
            let name = agent("--agent", spec)?.name;
            if let Some(stored) = config
                .agents
                .iter()
                .position(|stored| publishable(&stored.name) == publishable(&name))
            {
                config.agents.remove(stored);
            }
            order.push(name);
        }
        let mut config = self.apply(config)?;
        config.agents.sort_by_cached_key(|agent| order.iter().position(|name| *name == agent.name));
        Ok(config)
    }

    pub fn apply(&self, mut config: Config) -> Result<Config> {
        for key in KEYS.iter().filter(|key| self.has(key.name)) {
            let (flag, values) = (format!("--{}", key.flag()), self.values(key.name));
            let item = |text: &String| Node::of_text(key.name, text, place_of(&flag, text));
            config.take(&match key.flag_shape() {
                FlagShape::Repeated(_) => {
                    Node::of_list(key.name, values.iter().map(item).collect(), Place::named(&flag))
                }
                _ => Node::of_text(key.name, &values[0], Place::named(&flag)),
            })?;
        }
        Ok(config)
    }
}

pub fn is_index(path: &Path) -> bool {
    path.ends_with(suite::FILE)
}

pub fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The agent of a flag's spec.
pub fn agent(flag: &str, spec: &str) -> Result<Entrant> {
    Entrant::parse(spec, place_of(flag, spec))
}

fn place_of(flag: &str, spec: &str) -> Place {
    Place::named(format!("{flag} {}", clip(&secrets::mask(spec), 80)))
}

pub fn budget(text: &str) -> Result<u64> {
    whole_number("--budget", text, 1, GAMES_IN_A_RUN)
}

pub fn threads(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|threads| (1..=4096).contains(threads))
        .ok_or("use a whole number from 1 to 4096".into())
}

#[test]
fn every_flag_reaches_its_key() {
    use clap::{Args, FromArgMatches};

    for key in KEYS.iter().filter(|key| key.flag_shape() != FlagShape::NoFlag) {
        let value = (key.flag_shape() != FlagShape::Switch).then(|| "7".to_owned());
        let words = Vec::from_iter([format!("--{}", key.flag())].into_iter().chain(value));
        let command = ConfigFlags::augment_args(Command::new("run").no_binary_name(true));
        let flags = ConfigFlags::from_arg_matches(&command.get_matches_from(&words)).unwrap();
        assert_eq!(flags.words(), words);
    }
}
