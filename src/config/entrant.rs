//! One agent of a tournament, as a user describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use topseed_games::{OptionError, Options};

use super::values::is_here;
use super::{Checkout, Place, Places, TimeControl, Tunable, Version, split_command};
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::paths::publishable;

/// The kind of an external bot.
pub const EXEC: &str = "exec";
/// The kind of a chess engine.
pub const UCI: &str = "uci";
/// The prefix of the keys that are an engine's UCI options.
pub const ENGINE_OPTION: &str = "option.";
/// The option that gives an agent of any kind a clock of its own.
pub const CLOCK_OPTION: &str = "clock";
/// The kind of an agent that a host runs.
pub const HOSTED: &str = "hosted";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entrant {
    pub name: String,
    pub kind: String,
    /// Only those that the user gave.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// What a host is told of its agent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// What a run stores in place of `env`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env_hashes: BTreeMap<String, String>,
    /// What `dir` and files are relative to: the config's folder, or the current one for a flag.
    #[serde(skip_serializing_if = "is_here")]
    pub base: PathBuf,
    /// A hash of each file that the command or an option names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    /// Its option `clock`, once that has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeControl>,
    /// If it was named as `NAME@REV`. `base` then finds its repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    /// Where that version runs, once it is built.
    #[serde(skip)]
    pub checkout: Option<Arc<Checkout>>,
    /// The shell commands that build it in the working tree. A stored run plays what is there.
    #[serde(skip)]
    pub build: Vec<String>,
    /// Whether they have run for this config, or for a copy of it.
    #[serde(skip)]
    pub is_built: Arc<AtomicBool>,
    /// Whether its name is made from its spec.
    #[serde(skip)]
    pub is_unnamed: bool,
    /// Why its options can't be parsed. This is reported only if its kind exists.
    #[serde(skip)]
    pub unreadable: Option<OptionError>,
    #[serde(skip)]
    pub tunable: Option<Arc<Tunable>>,
    #[serde(skip)]
    pub places: Places,
}

/// An agent's place in a sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sweep {
    pub name: String,
    /// Each swept option with this agent's value, in the order written.
    pub values: Vec<(String, String)>,
}

impl Entrant {
    /// Reads `[NAME=]KIND[:key=value,...]`.
    pub fn parse(spec: &str, place: Place) -> Result<Self> {
        let head = spec.split(':').next().unwrap_or(spec);
        match head.rfind('=') {
            Some(equals) => Self::named(&spec[..equals], &spec[equals + 1..], place),
            None => {
                let agent = Self::named(&publishable(spec.trim()), spec, place)?;
                Ok(Self { is_unnamed: true, ..agent })
            }
        }
    }

    /// Reads `KIND[:key=value,...]`.
    pub fn named(name: &str, spec: &str, place: Place) -> Result<Self> {
        let (kind, rest) = spec.split_once(':').unwrap_or((spec, ""));
        let read = || {
            let mut entrant =
                Self { name: name.into(), kind: kind.trim().into(), ..Self::default() };
            let (command, options) = match entrant.kind.as_str() {
                EXEC => split_bot(rest),
                UCI => split_engine(rest),
                HOSTED => {
                    entrant.text = rest.into();
                    (None, "")
                }
                _ => (None, rest),
            };
            entrant.command = command.map(split_command).transpose()?.unwrap_or_default();
            match Options::parse(options) {
                Ok(options) => entrant.options = options.given().iter().cloned().collect(),
                Err(error) if entrant.is_external() => return Err(Error::new(error.message)),
                Err(error) => entrant.unreadable = Some(error),
            }
            names::check(name)?;
            Ok(Self { places: Places::new(place.clone()), ..entrant })
        };
        read().map_err(|error| place.blame(error))
    }

    pub fn is_external(&self) -> bool {
        self.kind == EXEC || self.is_engine()
    }

    pub fn is_engine(&self) -> bool {
        self.kind == UCI
    }

    /// The words of an external agent that may name files: its command, and an engine's options.
    pub fn words(&self) -> Vec<String> {
        self.command.iter().chain(self.options.values()).cloned().collect()
    }

    pub fn is_hosted(&self) -> bool {
        self.kind == HOSTED
    }

    /// Where an external bot runs.
    pub fn folder(&self) -> PathBuf {
        let base = self.checkout.as_ref().map_or(&self.base, |checkout| &checkout.base);
        base.join(self.dir.as_deref().unwrap_or(""))
    }

    /// Its command for a referee, which starts it in the referee's own folder.
    pub fn launch_words(&self) -> Vec<String> {
        let launcher = self.checkout.iter().map(|checkout| checkout.launcher.display().to_string());
        launcher.chain(self.command.iter().cloned()).collect()
    }
}

/// Splits `COMMAND[,clock=CONTROL]`. Any other comma is part of the command.
fn split_bot(text: &str) -> (Option<&str>, &str) {
    let is_clock = |option: &str| {
        let control = option.split_once('=').filter(|(key, _)| *key == CLOCK_OPTION);
        control.is_some_and(|(_, control)| TimeControl::try_from(control.to_owned()).is_ok())
    };
    let split = text.rsplit_once(',').filter(|(_, option)| is_clock(option));
    split.map_or((Some(text), ""), |(command, option)| (Some(command), option))
}

/// Splits `COMMAND[,key=value,...]`.
fn split_engine(text: &str) -> (Option<&str>, &str) {
    let is_key = |key: &str| {
        key.starts_with(ENGINE_OPTION) || key.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let mut splits = text.match_indices(',').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let split =
        splits.find(|(_, rest)| rest.split_once('=').is_some_and(|(key, _)| is_key(key.trim())));
    split.map_or((Some(text), ""), |(command, options)| (Some(command), options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_the_last_equals_sign_before_the_options() {
        for (spec, name, rest) in [
            ("random", "random", "random"),
            ("mcts:simulations=5", "mcts:simulations=5", "mcts:simulations=5"),
            ("sf=uci:./sf -a,b,depth=3,option.A B=1", "sf", "uci:./sf -a,b,depth=3,option.A B=1"),
            ("=1+1=mcts:time=1s", "=1+1", "mcts:time=1s"),
            ("mine=exec:python3 'my bot.py' --a=b", "mine", "exec:python3 'my bot.py' --a=b"),
        ] {
            let entrant = Entrant::parse(spec, Place::Unknown).unwrap();
            assert_eq!((entrant.name.as_str(), entrant.spec().as_str()), (name, rest));
        }
    }
}
