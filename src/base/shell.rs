//! Commands that can be pasted into a shell.

/// A command line that this platform's shells split back into `words`.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = words.into_iter().map(|word| quote(word.as_ref(), cfg!(windows)));
    quoted.collect::<Vec<_>>().join(" ")
}

/// A command line that is run in a folder, and leaves the shell where it was.
pub fn in_folder(folder: &str, line: String) -> String {
    match folder {
        "" | "." => line,
        folder => format!("(cd {} && {line})", command_line([folder])),
    }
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

#[test]
fn a_command_line_splits_back_into_its_words() {
    use super::names::AWKWARD;

    assert_eq!(shell_words::split(&command_line(AWKWARD)).unwrap(), AWKWARD);
}

#[test]
fn a_path_gets_only_the_quotes_that_its_platform_needs() {
    let paths = [r"bots\v1.exe", r"my bots\v1.exe", "./bøt"];
    assert_eq!(paths.map(|path| quote(path, true)), [paths[0], r#""my bots\v1.exe""#, "./bøt"]);
    assert_eq!(quote(paths[0], false), r"'bots\v1.exe'");
}
