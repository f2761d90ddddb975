//! What stops the reading of a file: a doubt, with the flags for each reading that would settle it.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::path::Path;

use super::words::shown;
use super::{FileFormat, Role, TextColumn, TextTable};
use crate::base::error::Error;
use crate::base::format::{clip, list, one_line};
use crate::base::invocation;
use crate::base::shell::command_line;

/// With no answers, the doubt has to say what to change in the file.
#[derive(Clone, Default)]
pub struct Question {
    pub doubt: String,
    file: Option<String>,
    /// The rows of the table at hand that show it, until they are quoted as `lines`. It is at the first.
    rows: Vec<usize>,
    pub lines: Vec<(u64, String)>,
    pub answers: Vec<Answer>,
}

pub type Asked<T> = Result<T, Question>;

/// A [`Question`] with a formatted doubt.
macro_rules! question {
    ($($doubt:tt)+) => { $crate::import::Question::new(format!($($doubt)+)) };
}
pub(super) use question;

/// One possible reading.
#[derive(Clone, Default)]
pub struct Answer {
    /// Each with its value. A pattern that replaces the paths has no name.
    pub flags: Vec<(&'static str, String)>,
    /// What is true if it is the right one.
    meanings: Vec<String>,
}

impl Answer {
    pub fn new(flag: &'static str, value: impl Display, meaning: impl Display) -> Self {
        Self { flags: vec![(flag, value.to_string())], meanings: vec![meaning.to_string()] }
    }

    pub fn column(role: impl Display, heading: &str) -> Self {
        let column = if heading.is_empty() { "no column".into() } else { shown(heading) };
        let meaning = match &*role.to_string() {
            "games" => "counts a row's games".into(),
            "status" => "says that a game was forfeited or cut short".into(),
            "starter" => "says who moved first, or the first column's colour".into(),
            "perspective" => "says whose result it is".into(),
            role => format!("is the {role}"),
        };
        Self::new("--column", format!("{role}={heading}"), format!("{column} {meaning}"))
    }

    /// Gives a role a column for each seat.
    pub fn columns(role: Role, columns: &[&TextColumn]) -> Self {
        let flags = columns.iter().zip(0..).map(|(own, seat)| own.flag(role.name(Some(seat))));
        Self::all(flags).means(format!("{} are each seat's {role}", listed(columns)))
    }

    pub fn row_is_game() -> Self {
        Self::column("match", "row").means("each row is a game or match of its own")
    }

    pub fn lowest_wins() -> Self {
        Self::new("--lower-is-better", "", "the lowest score wins")
    }

    pub fn means(self, meaning: impl Display) -> Self {
        Self { meanings: vec![meaning.to_string()], ..self }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.flags.extend(other.flags);
        self.meanings.extend(other.meanings);
        self
    }

    pub fn all(answers: impl IntoIterator<Item = Self>) -> Self {
        answers.into_iter().fold(Self::default(), Self::and)
    }

    /// The command that was typed, with these flags. In a script's call, the flags alone.
    fn command(&self, paths: &[&Path]) -> String {
        let typed = invocation::arguments().into_iter().filter(|_| !invocation::is_call());
        let mut words = Vec::from_iter(typed.map(|word| word.to_string_lossy().into_owned()));
        if self.flags.iter().any(|(name, _)| name.is_empty()) {
            words.retain(|word| !paths.contains(&Path::new(word)));
        }
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        let added = self.flags.iter().flat_map(|(name, value)| [name.to_string(), value.clone()]);
        words.splice(end..end, added.filter(|word| !word.is_empty()));
        command_line(words)
    }
}

impl Question {
    #[cold]
    pub fn new(doubt: impl Display) -> Self {
        Self { doubt: doubt.to_string(), ..Self::default() }
    }

    /// Points to the first of these rows, unless it points to some already.
    pub fn on(mut self, rows: impl IntoIterator<Item = usize>) -> Self {
        if self.rows.is_empty() && self.lines.is_empty() {
            self.rows.extend(rows.into_iter().take(3));
        }
        self
    }

    /// An error in decoding has its place already.
    pub fn in_file(self, file: String) -> Self {
        Self { file: (!self.doubt.starts_with(&format!("{file}:"))).then_some(file), ..self }
    }

    pub fn on_line(self, line: u64) -> Self {
        Self { lines: vec![(line, String::new())], ..self }
    }

    /// Takes the text of its rows from their table.
    pub fn quote(mut self, table: &TextTable) -> Self {
        let separator = if let FileFormat::Csv(own) = table.format { own } else { ',' };
        for row in std::mem::take(&mut self.rows) {
            let text = Vec::from_iter(table.cells(row)).join(&separator.to_string());
            self.lines.push((table.rows[row].line, one_line(&clip(&text, 120))));
        }
        self
    }

    pub fn or(mut self, answers: impl IntoIterator<Item = Answer>) -> Self {
        self.answers.extend(answers);
        self
    }

    /// The message, where these `paths` were typed.
    pub fn error(&self, paths: &[&Path]) -> Error {
        let line = self.lines.first().map(|(line, _)| format!(":{line}")).unwrap_or_default();
        let place = self.file.as_ref().map(|file| format!("{file}{line}: "));
        let mut text = place.unwrap_or_default() + &self.doubt;
        for (line, row) in BTreeSet::from_iter(self.lines.iter().filter(|own| !own.1.is_empty())) {
            _ = write!(text, "\n  line {line}: {row}");
        }
        for answer in &self.answers {
            _ = write!(text, "\nIf {}:\n  {}", list(&answer.meanings), answer.command(paths));
        }
        Error::new(text)
    }
}

impl From<Error> for Question {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

/// These columns' headings, for a message.
pub fn listed(columns: &[&TextColumn]) -> String {
    list(columns.iter().map(ToString::to_string))
}

/// These columns' headings, for a flag.
pub fn joined(columns: &[&TextColumn], separator: &str) -> String {
    Vec::from_iter(columns.iter().map(|column| &*column.name)).join(separator)
}
