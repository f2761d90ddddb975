//! Paths as reports show them: relative to the project, and without the user's home folder.

use std::path::{Component, Path, PathBuf};

use crate::base::{files, secrets};

/// Text that is safe to publish: without secrets, and without the absolute paths of the current and
/// the home folder.
pub fn publishable(text: &str) -> String {
    without_home(&shorten(text, std::env::current_dir().ok(), "."))
}

/// A path from the current folder, however it was given.
pub fn from_here(path: &Path) -> String {
    let path = if path.is_absolute() { files::relative(path, Path::new(".")) } else { path.into() };
    if path.as_os_str().is_empty() { ".".into() } else { path.display().to_string() }
}

/// Like [`publishable`], for a command that runs in another folder.
pub fn without_home(text: &str) -> String {
    shorten(&secrets::scrub(&secrets::mask(text)), std::env::home_dir(), "~")
}

/// What stands for the home folder in a baseline, which is there to be committed.
const HOME: &str = "<home>";

/// JSON text with a mark in place of the home folder.
pub fn hide_home(json: &str) -> String {
    home_in_json().map_or_else(|| json.into(), |home| replace_folder(json, &home, HOME))
}

/// Undoes [`hide_home`], with the home folder of whoever reads it.
pub fn restore_home(json: String) -> String {
    home_in_json()
        .filter(|_| json.contains(HOME))
        .map(|home| json.replace(HOME, &home))
        .unwrap_or(json)
}

fn home_in_json() -> Option<String> {
    let home = std::env::home_dir().filter(|home| home.parent().is_some())?;
    Some(serde_json::to_string(home.to_str()?.trim_end_matches('/')).ok()?.trim_matches('"').into())
}

fn shorten(text: &str, folder: Option<PathBuf>, short: &str) -> String {
    match folder.filter(|folder| folder.parent().is_some()) {
        Some(folder) => replace_folder(text, folder.to_string_lossy().trim_end_matches('/'), short),
        None => text.into(),
    }
}

/// Replaces `folder` wherever a path begins with it.
fn replace_folder(text: &str, folder: &str, short: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_.~".contains(c);
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(folder) {
        let end = at + folder.len();
        if !text[..at].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
            result = result + &text[done..at] + short;
            done = end;
        }
    }
    result + &text[done..]
}

/// Whether a relative path stays within the folder that it starts from.
pub fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

#[test]
fn only_a_path_that_begins_with_the_folder_is_shortened() {
    let text = "/home/al/bot --net=/home/al/a /home/alice /mnt/home/al /home/al";
    assert_eq!(replace_folder(text, "/home/al", "~"), "~/bot --net=~/a /home/alice /mnt/home/al ~");
}
