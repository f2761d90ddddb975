//! Rewriting the flags in a message as Python keywords, such as `--max-games` as `max_games`.

use clap::{Arg, Command};

/// A flag of a command, as a keyword argument.
pub struct Keyword {
    /// With underscores, as in `max_games`.
    pub name: String,
    /// How the help shows its value, such as `TIME` or `wins|score`. Empty for a switch.
    pub value_name: String,
}

impl Keyword {
    fn of(flag: &Arg) -> Option<Self> {
        let value_name = flag.get_value_names().filter(|_| flag.get_action().takes_values());
        Some(Self {
            name: flag.get_long()?.replace('-', "_"),
            value_name: value_name.map(|names| names.join(",")).unwrap_or_default(),
        })
    }

    /// Whether a word after the flag is its value, and not the rest of the sentence.
    fn takes(&self, word: &str) -> bool {
        word.starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase() || "-'".contains(c))
            || word.contains('=')
            || self.value_name.split('|').any(|choice| choice == word)
    }

    fn with_value(&self, value: &str) -> String {
        let (name, value) = (&self.name, value.trim_matches('\''));
        match value.split_once('=').filter(|_| name == "column") {
            Some((role, heading)) => format!("{name}={{{role:?}: {heading:?}}}"),
            None if value == "N" || value.parse::<f64>().is_ok() => format!("{name}={value}"),
            None => format!("{name}={value:?}"),
        }
    }
}

/// The keywords of the commands that Python calls.
pub struct Keywords(Vec<(String, Vec<Keyword>)>);

impl Keywords {
    pub fn new(program: &Command) -> Self {
        let commands = ["run", "check", "report"].map(|name| program.find_subcommand(name));
        let keywords = |command: &Command| {
            let flags = command.get_arguments().filter_map(Keyword::of);
            (command.get_name().to_owned(), flags.collect())
        };
        Self(commands.into_iter().flatten().map(keywords).collect())
    }

    pub fn of(&self, command: &str) -> &[Keyword] {
        self.0.iter().find(|(name, _)| name == command).map_or(&[], |(_, keywords)| keywords)
    }

    /// A message with keywords in place of its flags. Quoted output and commands stay as they are.
    pub fn translate(&self, message: &str) -> String {
        let line = |line: &str| match line.starts_with("    ") || line.starts_with("  command:") {
            true => line.to_owned(),
            false => self.translate_line(line),
        };
        message.split_inclusive('\n').map(line).collect()
    }

    fn translate_line(&self, mut rest: &str) -> String {
        let mut done = String::new();
        let mut is_command = false;
        while let Some(start) = rest.find("--") {
            done += &rest[..start];
            let flag = &rest[start + 2..];
            let end = flag.find(|c: char| !c.is_ascii_lowercase() && c != '-');
            let (flag, after) = flag.split_at(end.unwrap_or(flag.len()));
            rest = after;
            let begins_a_word = done.is_empty() || done.ends_with([' ', '`', '(']);
            let Some(keyword) = self.find(flag).filter(|_| begins_a_word) else {
                done += &format!("--{flag}");
                continue;
            };
            let name = if flag == "agent" { "agents" } else { &keyword.name };
            if done.is_empty() && after.starts_with(": ") && after.contains(&format!("`{name}`")) {
                rest = &after[2..];
                continue;
            }
            if done.ends_with("`run ") {
                done.truncate(done.len() - "run ".len());
            } else if done.ends_with("topseed run ") {
                done.truncate(done.len() - "topseed run ".len());
                is_command = true;
            } else if is_command && done.ends_with(' ') {
                done.insert(done.len() - 1, ',');
            }
            let is_code = done.matches('`').count() % 2 == 1;
            let word = after.strip_prefix([' ', '=']).map_or("", first_word);
            let is_value = is_code || is_command || after.starts_with('=') || keyword.takes(word);
            done += &if keyword.value_name.is_empty() {
                format!("{name}=True")
            } else if is_value && !word.is_empty() && !word.starts_with("--") && flag != "agent" {
                rest = &after[1 + word.len()..];
                keyword.with_value(word)
            } else if is_code {
                name.to_owned()
            } else {
                format!("`{name}`")
            };
        }
        done + rest
    }

    fn find(&self, flag: &str) -> Option<&Keyword> {
        let name = flag.replace('-', "_");
        self.0.iter().flat_map(|(_, keywords)| keywords).find(|keyword| keyword.name == name)
    }
}

/// The first word, or the first text in single quotes, without the punctuation that follows it.
fn first_word(text: &str) -> &str {
    if let Some(length) = text.strip_prefix('\'').and_then(|quoted| quoted.find('\'')) {
        return &text[..length + 2];
    }
    let word = text.split([' ', '`', '\n']).next().unwrap_or_default();
    word.trim_end_matches([',', '.', ';', ':', ')'])
}

#[cfg(test)]
mod tests {
    use crate::cli::KEYWORDS;

    #[test]
    fn flags_become_keywords_and_other_text_stays() {
        for (message, expected) in [
            ("add --resume, or lower --max-games.", "add resume=True, or lower `max_games`."),
            ("try --rank-by score or --openings 4.", r#"try rank_by="score" or openings=4."#),
            ("--only leaves one out", "`only` leaves one out"),
            ("(`run --redo 'my net'` plays)", r#"(`redo="my net"` plays)"#),
            ("with: topseed run --resume --out mine", r#"with: resume=True, out="mine""#),
            ("give --column agent=bot", r#"give column={"agent": "bot"}"#),
            ("use --bounds=0,5;", r#"use bounds="0,5";"#),
            ("--games: `games` can't be `0`", "`games` can't be `0`"),
            (
                "a--seed, --nonsense é --\n    ./bot --seed 1",
                "a--seed, --nonsense é --\n    ./bot --seed 1",
            ),
        ] {
            assert_eq!(KEYWORDS.translate(message), expected);
        }
    }
}
