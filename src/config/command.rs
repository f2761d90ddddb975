//! Commands as users write them: splitting a line into words, and moving it to another folder.

use std::path::Path;

use crate::base::error::{Result, bail};
use crate::base::{files, secrets};

/// Splits a command line as a shell would. It is never given to one.
pub fn split_command(line: &str) -> Result<Vec<String>> {
    let words =
        if cfg!(windows) { split_with_plain_backslashes(line) } else { shell_words::split(line) };
    match words {
        Ok(words) if !words.is_empty() => Ok(words),
        Ok(_) => bail!("the command is empty; write one, as in exec:python3 bot.py"),
        Err(_) => bail!(
            "the command `{}` has a quote that is never closed; close it",
            secrets::mask(line)
        ),
    }
}

/// Makes a command that was written in the folder `from` name the same files when it runs in `to`.
pub fn relocate(words: &mut [String], from: &Path, to: &Path) {
    let way = files::relative(from, to);
    if from == to || way.as_os_str().is_empty() {
        return;
    }
    for (place, word) in words.iter_mut().enumerate() {
        let is_on_path = place == 0 && Path::new(word).components().count() == 1;
        if !is_on_path && from.join(&word).is_file() {
            *word = way.join(word.trim_start_matches("./")).display().to_string();
        }
    }
}

/// On Windows a backslash separates folders. It is hidden from the splitter as NUL, which no
/// command can hold.
fn split_with_plain_backslashes(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    let words = shell_words::split(&line.replace('\\', "\0"))?;
    Ok(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[test]
fn windows_paths_keep_their_backslashes() {
    let words = split_with_plain_backslashes(r#"C:\py\python.exe "my bots\a.py""#).unwrap();
    assert_eq!(words, [r"C:\py\python.exe", r"my bots\a.py"]);
}
