//! What stops the reading of a file: a doubt, with the flags for each reading that would settle it.

use std::fmt::{Display, Write};

use super::condition::Condition;
use super::reading::Reading;
use super::words::shown;
use crate::base::error::Error;
use crate::base::format::list;
use crate::base::invocation;
use crate::base::shell::command_line;

/// With no answers, the doubt has to say what to change in the file.
#[derive(Default)]
pub struct Question {
    pub doubt: String,
    /// The lines that show it.
    pub lines: Vec<u64>,
    /// The flags for each possible reading.
    pub answers: Vec<Vec<Flag>>,
    /// The words of the command that an answer's pattern replaces.
    pub paths: Vec<String>,
}

pub type Asked<T> = Result<T, Question>;

#[derive(Clone)]
pub struct Flag {
    /// Empty for a path.
    name: &'static str,
    value: String,
    /// What is true if it is the right one.
    meaning: String,
}

impl Flag {
    pub fn new(name: &'static str, value: impl Display, meaning: impl Display) -> Self {
        Self { name, value: value.to_string(), meaning: meaning.to_string() }
    }

    pub fn column(role: impl Display, heading: &str) -> Self {
        let column = if heading.is_empty() { "no column".into() } else { shown(heading) };
        Self::new("--column", format!("{role}={heading}"), format!("{column} is the {role}"))
    }

    pub fn row_is_game() -> Self {
        Self::column("match", "row").means("each row is a game or match of its own")
    }

    /// Words that explain the flags beside it.
    pub fn remark(meaning: &str) -> Self {
        Self::new("", "", meaning)
    }

    pub fn means(self, meaning: impl Display) -> Self {
        Self { meaning: meaning.to_string(), ..self }
    }

    pub fn leaves_rows_out(&self) -> bool {
        self.name == "--where" && self.value.contains("!=")
    }

    /// Adds it to a reading, unless that has it already.
    pub fn apply(&self, reading: &mut Reading) -> Option<()> {
        match self.name {
            "--column" => reading.mapping.add(&self.value).ok()?,
            "--ignore" if reading.ignored.contains(&self.value) => return None,
            "--ignore" => reading.ignored.push(self.value.clone()),
            "--where" => reading.conditions.push(Condition::parse(&self.value).ok()?),
            "--lower-is-better" if !reading.lower_is_better => reading.lower_is_better = true,
            "" => {}
            _ => return None,
        }
        Some(())
    }
}

impl Question {
    pub fn new(doubt: impl Display) -> Self {
        Self { doubt: doubt.to_string(), ..Self::default() }
    }

    /// `names` are the headings of the two players.
    pub fn of_both_sides(names: [&str; 2]) -> Self {
        let once = Flag::new("--where", names.join(" < "), "each game is listed twice");
        let question = Self::new("every game seems to be listed twice, once from each side");
        question.or([once, Flag::row_is_game()])
    }

    pub fn on(mut self, lines: impl IntoIterator<Item = u64>) -> Self {
        self.lines.extend(lines.into_iter().take(3));
        self
    }

    /// Adds an answer of several flags.
    pub fn or_all(mut self, flags: impl IntoIterator<Item = Flag>) -> Self {
        self.answers.push(Vec::from_iter(flags));
        self
    }

    /// Adds an answer for each flag.
    pub fn or(self, flags: impl IntoIterator<Item = Flag>) -> Self {
        flags.into_iter().fold(self, |question, flag| question.or_all([flag]))
    }

    /// The message. `row` gives the text of a line.
    pub fn error(&self, file: impl Display, row: impl Fn(u64) -> Option<String>) -> Error {
        let line = self.lines.first().map(|line| format!(":{line}")).unwrap_or_default();
        let mut text = format!("{file}{line}: {}", self.doubt);
        for &line in &self.lines {
            row(line).iter().for_each(|row| _ = write!(text, "\n  line {line}: {row}"));
        }
        for flags in &self.answers {
            let meanings = flags.iter().map(|flag| &flag.meaning).filter(|text| !text.is_empty());
            _ = write!(text, "\nIf {}:\n  {}", list(meanings), self.command(flags));
        }
        Error::new(text)
    }

    /// The command that was typed, with these flags. In a script's call, the flags alone.
    fn command(&self, flags: &[Flag]) -> String {
        let typed = invocation::arguments().into_iter().filter(|_| !invocation::is_call());
        let mut words = Vec::from_iter(typed.map(|word| word.to_string_lossy().into_owned()));
        words.retain(|word| !self.paths.contains(word) || !flags[0].name.is_empty());
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let added = flags.iter().flat_map(|flag| [flag.name.to_owned(), flag.value.clone()]);
        words.splice(end..end, added.filter(|word| !word.is_empty()));
        command_line(words)
    }
}

impl From<Error> for Question {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
