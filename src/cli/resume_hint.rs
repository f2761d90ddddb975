//! The command that resumes an interrupted job.

use std::path::Path;

use super::output;
use crate::base::shell::command_line;
use crate::base::{invocation, secrets};
use crate::jobs::publish;

pub const FILL_IN: &str = ", fill in each *** of this command, since no secret is stored";

pub fn print(folder: &Path) {
    let saved = format!("The games are in {}.", folder.display());
    output::note(match invocation::is_call() {
        true => format!("{saved} To continue, give that folder as --out, with --resume."),
        false => match with_secrets_masked(folder) {
            Some(command) => format!("{saved} To go on{FILL_IN}: {command}"),
            None => format!("{saved} To go on: {}", command(folder)),
        },
    });
}

/// The command that resumes the job, if the typed one had secrets. The folder doesn't store those,
/// so the user must give them again.
pub fn with_secrets_masked(folder: &Path) -> Option<String> {
    let command = command(folder);
    Some(secrets::mask(&command)).filter(|masked| *masked != command && !invocation::is_call())
}

/// The command as it was typed, changed to go on with the games in `folder`.
fn command(folder: &Path) -> String {
    let typed = invocation::arguments().into_iter().skip(1);
    let mut words = Vec::from_iter(typed.map(|word| word.to_string_lossy().into_owned()));
    // The folder has taken these in already.
    while let Some(flag) = words.iter().position(|word| word == "--redo") {
        words.drain(flag..words.len().min(flag + 2));
    }
    words
        .retain(|word| word != "--overwrite" && word != "--resume" && !word.starts_with("--redo="));
    if !words.iter().any(|word| word == "--out" || word.starts_with("--out=")) {
        words.extend(["--out".into(), folder.display().to_string()]);
    }
    command_line([publish::program()].into_iter().chain(words).chain(["--resume".into()]))
}
