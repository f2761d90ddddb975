//! How to go on with a check or a bisection that was interrupted.

use std::path::Path;

use super::output;
use crate::base::shell::command_line;
use crate::base::{invocation, secrets};
use crate::jobs::publish;

pub fn print(folder: &Path) {
    let saved = format!("The games are in {}.", folder.display());
    output::note(match invocation::is_call() {
        true => format!("{saved} To go on, give that as --out, with --resume."),
        false => format!("{saved} To go on: {}", secrets::mask(&command(folder))),
    });
}

/// The command as it was typed, changed to go on with the games in `folder`.
fn command(folder: &Path) -> String {
    let typed = invocation::arguments().into_iter().skip(1);
    let mut words = Vec::from_iter(typed.map(|word| word.to_string_lossy().into_owned()));
    words.retain(|word| word != "--overwrite" && word != "--resume");
    if !words.iter().any(|word| word == "--out" || word.starts_with("--out=")) {
        words.extend(["--out".into(), folder.display().to_string()]);
    }
    command_line([publish::program()].into_iter().chain(words).chain(["--resume".into()]))
}
