//! An agent's identity: the settings that must match for stored games to count as this agent's. It
//! excludes passwords and API keys, so it is safe to store and show.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use siphasher::sip::SipHasher13;

use super::{EXEC, Entrant, HOSTED, UCI};
use crate::base::notice::Refusal;
use crate::base::secrets::{self, MASK};
use crate::base::shell::command_line;

type SpecOptions = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AgentSpec {
    /// An agent of the registry.
    BuiltIn {
        kind: String,
        options: SpecOptions,
    },
    Bot(Launch),
    Engine(Launch),
    Hosted {
        text: String,
    },
}

/// How another program is started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    command: Vec<String>,
    options: SpecOptions,
    dir: Option<String>,
    env_hashes: SpecOptions,
    commit: Option<String>,
}

impl AgentSpec {
    pub fn of(agent: &Entrant) -> Self {
        let options = masked(&agent.options);
        let launch = || Launch {
            command: secrets::mask_words(&agent.command),
            options: options.clone(),
            dir: agent.dir.clone(),
            env_hashes: env_hashes(agent),
            commit: agent.version.as_ref().map(|version| version.commit.clone()),
        };
        match agent.kind.as_str() {
            EXEC => Self::Bot(launch()),
            UCI => Self::Engine(launch()),
            HOSTED => Self::Hosted { text: secrets::mask(&agent.text) },
            kind => Self::BuiltIn { kind: kind.into(), options },
        }
    }

    /// How it differs from what it `was`, in words.
    pub fn change_from(&self, was: &Self) -> Option<String> {
        let (then, now) = (was.to_string(), self.to_string());
        match (was, self) {
            _ if then != now => Some(format!("it was {then} and is now {now}")),
            (Self::Bot(was) | Self::Engine(was), Self::Bot(is) | Self::Engine(is)) if was != is => {
                let key = if was.dir == is.dir { "env" } else { "dir" };
                Some(format!("its `{key}` is another"))
            }
            _ => None,
        }
    }
}

impl Display for AgentSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::BuiltIn { kind, options } => spec_text(kind, &[], options),
            Self::Bot(launch) => spec_text(EXEC, &launch.command, &launch.options),
            Self::Engine(launch) => spec_text(UCI, &launch.command, &launch.options),
            Self::Hosted { text } => format!("{HOSTED}:{text}"),
        })?;
        match self {
            Self::Bot(launch) | Self::Engine(launch) => {
                launch.commit.iter().try_for_each(|commit| write!(f, " at commit {commit:.10}"))
            }
            _ => Ok(()),
        }
    }
}

/// `KIND[:COMMAND,key=value,...]`.
fn spec_text(kind: &str, command: &[String], options: &SpecOptions) -> String {
    let command = (!command.is_empty()).then(|| command_line(command));
    let options = options.iter().map(|(key, value)| format!("{key}={value}"));
    let rest = command.into_iter().chain(options).collect::<Vec<_>>().join(",");
    if rest.is_empty() { kind.into() } else { format!("{kind}:{rest}") }
}

/// Options or variables without their secrets.
pub fn masked(values: &SpecOptions) -> SpecOptions {
    values.iter().map(|(name, value)| (name.clone(), secrets::mask_value(name, value))).collect()
}

/// What is stored of `env`: enough to notice a changed setting, and nothing of a secret.
pub fn env_hashes(agent: &Entrant) -> SpecOptions {
    if agent.env.is_empty() {
        return agent.env_hashes.clone();
    }
    let hash = |value: String| match value.as_str() {
        MASK => value,
        _ => format!("h{:08x}", SipHasher13::new().hash(value.as_bytes()) as u32),
    };
    masked(&agent.env).into_iter().map(|(name, value)| (name, hash(value))).collect()
}

impl Entrant {
    /// The agent as a spec, without its name. It has the secrets, which [`AgentSpec`] lacks.
    pub fn spec(&self) -> String {
        match self.is_hosted() {
            true => format!("{HOSTED}:{}", self.text),
            false => spec_text(&self.kind, &self.command, &self.options),
        }
    }

    /// How this agent differs from the one that played stored games, its files included.
    pub fn change_from(&self, was: &Self) -> Option<String> {
        let file = changed_file(&was.files, &self.files);
        let change = AgentSpec::of(self).change_from(&AgentSpec::of(was));
        change.or_else(|| Some(Refusal::ChangedAgentFile { file: file? }.to_string()))
    }

    /// Whether two stored runs have the same agent. File hashes are compared only where both have
    /// them, since a baseline has none for its candidate.
    pub fn is_same_as(&self, other: &Self) -> bool {
        AgentSpec::of(self) == AgentSpec::of(other)
            && differing_file(&self.files, &other.files).is_none()
    }
}

/// A file that has changed or gone. One that didn't exist at first is the program's own output.
pub fn changed_file<'a>(was: &'a SpecOptions, is: &SpecOptions) -> Option<&'a str> {
    was.iter().find(|(file, hash)| is.get(*file) != Some(hash)).map(|(file, _)| file.as_str())
}

/// A file that both have, with other contents.
pub fn differing_file<'a>(one: &'a SpecOptions, other: &SpecOptions) -> Option<&'a str> {
    let differs =
        |(file, hash): &(&String, &String)| other.get(*file).is_some_and(|own| own != *hash);
    one.iter().find(differs).map(|(file, _)| file.as_str())
}
