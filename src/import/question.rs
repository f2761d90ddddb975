//! What stops the reading of a file: a doubt, with the flags for each reading that would settle it.

use std::fmt::{Display, Write};

use super::condition::Condition;
use super::reading::Reading;
use crate::base::error::Error;
use crate::base::invocation;
use crate::base::shell::command_line;

/// With no answers, the doubt has to say what to change in the file.
pub struct Question {
    pub doubt: String,
    /// The lines that show it.
    pub lines: Vec<u64>,
    pub answers: Vec<Answer>,
}

pub type Asked<T> = Result<T, Question>;

/// One possible reading.
#[derive(Clone)]
pub struct Answer {
    /// What is true if this is the right one.
    pub meaning: String,
    pub flags: Vec<Flag>,
}

#[derive(Clone)]
pub enum Flag {
    /// `ROLE=HEADING`.
    Column(String),
    Ignore(String),
    Where(String),
    Records(String),
    LowerIsBetter,
    /// A pattern, in place of the paths that were given.
    Path {
        pattern: String,
        replaces: Vec<String>,
    },
}

impl Flag {
    pub fn column(role: impl Display, heading: &str) -> Self {
        Self::Column(format!("{role}={heading}"))
    }
}

impl Question {
    pub fn new(doubt: impl Into<String>) -> Self {
        Self { doubt: doubt.into(), lines: Vec::new(), answers: Vec::new() }
    }

    pub fn on(mut self, lines: impl IntoIterator<Item = u64>) -> Self {
        self.lines.extend(lines.into_iter().take(3));
        self
    }

    pub fn or(mut self, meaning: impl Into<String>, flags: impl IntoIterator<Item = Flag>) -> Self {
        self.answers.push(Answer { meaning: meaning.into(), flags: Vec::from_iter(flags) });
        self
    }

    /// The message. `row` gives the text of a line.
    pub fn error(&self, file: impl Display, row: impl Fn(u64) -> Option<String>) -> Error {
        let line = self.lines.first().map(|line| format!(":{line}")).unwrap_or_default();
        let mut text = format!("{file}{line}: {}", self.doubt);
        for &line in &self.lines {
            row(line).iter().for_each(|row| _ = write!(text, "\n  line {line}: {row}"));
        }
        for answer in &self.answers {
            _ = write!(text, "\nIf {}:\n  {}", answer.meaning, answer.command());
        }
        Error::new(text)
    }
}

impl From<Error> for Question {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

impl Answer {
    /// The reading with these flags too. None if they can't be added to it.
    pub fn applied_to(&self, reading: &Reading) -> Option<Reading> {
        let mut reading = reading.clone();
        for flag in &self.flags {
            match flag {
                Flag::Column(column) => reading.mapping.add(column).ok()?,
                Flag::Ignore(heading) if reading.ignored.contains(heading) => return None,
                Flag::Ignore(heading) => reading.ignored.push(heading.clone()),
                Flag::Where(condition) => {
                    reading.conditions.push(Condition::parse(condition).ok()?)
                }
                Flag::LowerIsBetter => reading.lower_is_better = true,
                Flag::Records(_) | Flag::Path { .. } => {}
            }
        }
        Some(reading)
    }

    /// The command that was typed, with these flags. In a script's call, the flags alone.
    fn command(&self) -> String {
        let typed = invocation::arguments().into_iter().filter(|_| !invocation::is_call());
        let mut words = Vec::from_iter(typed.map(|word| word.to_string_lossy().into_owned()));
        let paths =
            words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        let mut words = [words, paths];
        for flag in &self.flags {
            let (name, value) = match flag {
                Flag::Column(column) => ("--column", column),
                Flag::Ignore(heading) => ("--ignore", heading),
                Flag::Where(condition) => ("--where", condition),
                Flag::Records(key) => ("--records", key),
                Flag::LowerIsBetter => {
                    words[0].push("--lower-is-better".into());
                    continue;
                }
                Flag::Path { pattern, replaces } => {
                    words
                        .iter_mut()
                        .for_each(|words| words.retain(|word| !replaces.contains(word)));
                    words[1].push(pattern.clone());
                    continue;
                }
            };
            words[0].extend([name.into(), value.clone()]);
        }
        command_line(words.concat())
    }
}
