//! Reasons to refuse a job that are worded in one way for a command, and in another for a Python call.

use std::fmt::{self, Display};

use crate::base::invocation;

/// What the Python package's hash of an agent or a game covers.
const FINGERPRINTED: &str = "its code, its values, or a file that they name, even a log";

pub enum Refusal<'a> {
    /// Each bot's name, and why it can't start.
    BrokenBots {
        bots: &'a [(String, String)],
        can_skip: bool,
    },
    /// Follows the statement that an agent has changed.
    ChangedAgentFile {
        file: &'a str,
    },
    ChangedOpponentFile {
        name: &'a str,
        file: &'a str,
    },
    /// The `owner` is a referee or a host.
    ChangedRulesFile {
        owner: &'a str,
        file: &'a str,
    },
}

impl Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BrokenBots { bots, can_skip } => {
                for (name, reason) in bots {
                    writeln!(f, "the bot `{name}` can't play: {reason}")?;
                }
                let advice = match invocation::is_call() {
                    true => "Find the cause with debug=True",
                    false => "Try it with `topseed probe`",
                };
                let other = if can_skip { ", or add --skip-broken to rank the others" } else { "" };
                write!(f, "{advice}{other}.")
            }
            Self::ChangedAgentFile { file } if invocation::is_file_of_call(file) => {
                f.write_str(FINGERPRINTED)
            }
            Self::ChangedAgentFile { file } => write!(f, "its file {file} is not the same"),
            Self::ChangedOpponentFile { name, file } if invocation::is_file_of_call(file) => {
                write!(f, "the opponent `{name}` has changed ({FINGERPRINTED})")
            }
            Self::ChangedOpponentFile { name, file } => {
                write!(f, "the opponent `{name}` has changed, in its file {file}")
            }
            Self::ChangedRulesFile { file, .. } if invocation::is_file_of_call(file) => {
                write!(f, "the game has changed: {FINGERPRINTED}")
            }
            Self::ChangedRulesFile { owner, file } => {
                write!(f, "the {owner}'s file {file} has changed")
            }
        }
    }
}
