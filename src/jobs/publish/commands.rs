//! The commands that reports and messages print.

use std::fmt::Display;
use std::path::Path;

use crate::base::invocation;
use crate::base::notice::HowToFinish;
use crate::base::paths::publishable;
use crate::base::shell::command_line;

/// This program's name, for the commands in reports. A user's own binary has its own.
pub fn program() -> String {
    let path = invocation::program();
    Path::new(&path).file_stem().map_or("topseed".into(), |name| name.to_string_lossy().into())
}

/// The command that started this process, unless it was a call from Python.
pub fn as_typed() -> Option<String> {
    let arguments = invocation::arguments().into_iter().skip(1);
    let arguments = arguments.map(|word| word.to_string_lossy().into_owned());
    (!invocation::is_call())
        .then(|| publishable(&command_line([program()].into_iter().chain(arguments))))
}

/// The command that shows a game of a run, unless the run's folder is about to be removed.
pub fn replay_command(folder: &Path, game: impl Display) -> Option<String> {
    let name = folder.display().to_string();
    let name = if name.starts_with('-') { format!("./{name}") } else { name };
    (!invocation::is_temporary(folder))
        .then(|| publishable(&command_line([program(), "replay".into(), name, game.to_string()])))
}

pub fn how_to_finish(folder: &Path) -> HowToFinish {
    match invocation::is_temporary(folder) {
        true => HowToFinish::NeedsFolder,
        false => HowToFinish::Command(publishable(&command_line(resume_command(folder)))),
    }
}

pub fn resume_command(folder: &Path) -> [String; 5] {
    [program(), "run".into(), "--resume".into(), "--out".into(), folder.display().to_string()]
}
