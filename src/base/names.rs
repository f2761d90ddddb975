//! Agents' names, which are users' text and must stay text wherever they go.

use std::borrow::Cow;

use crate::base::error::{Result, bail};
use crate::base::limits::NAME_CHARACTERS;

/// Refuses a name that is empty, too long or holds a control character.
pub fn check(name: &str) -> Result<()> {
    if name.trim().is_empty() {
        bail!("an agent's name is empty; give it one");
    }
    if name.chars().count() > NAME_CHARACTERS {
        let start: String = name.chars().take(30).collect();
        bail!(
            "the name {start:?}... is past the limit of {NAME_CHARACTERS} characters; shorten it"
        );
    }
    if name.contains(char::is_control) {
        bail!("the name {name:?} holds a control character; remove it");
    }
    Ok(())
}

fn looks_like_a_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@'])
}

/// Text as a CSV cell: behind an apostrophe if a spreadsheet would take it for a formula.
pub fn to_cell(text: &str) -> Cow<'_, str> {
    if looks_like_a_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`to_cell`].
pub fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_a_formula(text)).unwrap_or(cell)
}

/// A name as part of a file name: safe on every platform, and different for different names.
pub fn to_file_stem(name: &str) -> String {
    let safe = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    let plain = |c: char| if safe(c) { c } else { '_' };
    let stem: String = name.to_lowercase().chars().map(plain).take(40).collect();
    if stem == name && !stem.starts_with('-') {
        return stem;
    }
    let hash = siphasher::sip::SipHasher13::new().hash(name.as_bytes());
    format!("{}.{:08x}", stem.replace('-', "_"), hash as u32)
}

/// A command line that this platform's shells split back into `words`.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = words.into_iter().map(|word| quote(word.as_ref(), cfg!(windows)));
    quoted.collect::<Vec<_>>().join(" ")
}

/// Only what needs quotes gets them, since some referees split an agent's command at spaces alone.
fn quote(word: &str, windows: bool) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=,@%+".contains(c) || windows && c == '\\';
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(plain) {
        word.to_owned()
    } else if windows && !word.contains(['"', '$', '`']) && !word.ends_with('\\') {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Text on one line, with nothing that a terminal would act on or XML would refuse.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// At most so many characters of `text`.
pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// At most so many characters of a name, from both its ends, since names often differ at the last.
pub fn shorten(name: &str, characters: usize) -> String {
    let length = name.chars().count();
    if length <= characters {
        return name.to_owned();
    }
    let head = name.chars().take(characters.div_ceil(2));
    head.chain(['…']).chain(name.chars().skip(length - characters / 2)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: [&str; 10] =
        ["=1+1", "'=1", "''@a", " -x", "'plain", "../x", "a,\"b\"", "🐙", "it's $(x)", "A"];

    #[test]
    fn a_cell_is_never_a_formula_and_reads_back_unchanged() {
        for name in AWKWARD {
            let cell = to_cell(name);
            assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
            assert_eq!(from_cell(&cell), name);
        }
    }

    #[test]
    fn file_stems_stay_in_their_folder_and_differ_even_where_case_does_not() {
        let stems = AWKWARD.iter().chain(&["a"]).map(|name| to_file_stem(name).to_lowercase());
        let stems: std::collections::BTreeSet<_> = stems.collect();
        assert_eq!(stems.len(), AWKWARD.len() + 1);
        assert!(stems.iter().all(|stem| !stem.contains(['/', '\\']) && !stem.starts_with('.')));
    }

    #[test]
    fn a_command_line_splits_back_into_its_words() {
        assert_eq!(shell_words::split(&command_line(AWKWARD)).unwrap(), AWKWARD);
    }

    #[test]
    fn a_path_gets_only_the_quotes_that_its_platform_needs() {
        let paths = [r"bots\v1.exe", r"my bots\v1.exe", "./bøt"];
        assert_eq!(paths.map(|path| quote(path, true)), [paths[0], r#""my bots\v1.exe""#, "./bøt"]);
        assert_eq!(quote(paths[0], false), r"'bots\v1.exe'");
    }
}
