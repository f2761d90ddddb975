//! The source location of a config value, so that a later error can point at it.

use std::fmt::Display;
use std::sync::Arc;

use crate::base::error::Error;
use crate::base::invocation;
use crate::base::secrets;

/// A config file's name and text.
#[derive(Debug)]
pub struct ConfigFile {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub enum Place {
    #[default]
    Unknown,
    /// A flag with its value, or a file as a whole.
    Named(String),
    /// A byte offset in a config file.
    Line(Arc<ConfigFile>, usize),
}

impl Place {
    pub fn named(name: impl Display) -> Self {
        Self::Named(secrets::mask(&name.to_string()))
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.blame(Error::new(message.to_string()))
    }

    /// Prefixes an error with this location, and shows the source line if there is one.
    pub fn blame(&self, error: Error) -> Error {
        match self {
            Self::Unknown => error,
            Self::Named(name) => error.at(name),
            // A script's call makes its config, which nobody wrote or can look at.
            Self::Line(..) if invocation::is_call() => error,
            Self::Line(source, _) => {
                let (number, line) = self.line();
                let shown: String =
                    secrets::mask(line).chars().filter(|c| !c.is_control()).take(160).collect();
                Error::new(format!("{}:{number}: {error}\n  {number} | {shown}", source.name))
            }
        }
    }

    /// The line's number, from 1, and its text.
    pub fn line(&self) -> (usize, &str) {
        let Self::Line(source, offset) = self else { return (0, "") };
        let before = source.text.bytes().take(*offset).filter(|&byte| byte == b'\n').count();
        (before + 1, source.text.lines().nth(before).unwrap_or(""))
    }
}

/// The place of a config or an agent, and of each of its keys.
#[derive(Clone, Debug, Default)]
pub struct Places {
    whole: Place,
    keys: Vec<(String, Place)>,
}

impl Places {
    pub fn new(whole: Place) -> Self {
        Self { whole, keys: Vec::new() }
    }

    pub fn set(&mut self, key: &str, place: Place) {
        self.keys.push((key.to_owned(), place));
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|(known, _)| known == key)
    }

    pub fn whole(&self) -> &Place {
        &self.whole
    }

    pub fn of(&self, key: &str) -> &Place {
        self.keys.iter().rfind(|(known, _)| known == key).map_or(&self.whole, |(_, place)| place)
    }
}
