//! Hashes of the files that a command names, so that a run notices a changed bot.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use siphasher::sip::SipHasher13;

use super::sources::is_script;
use crate::base::secrets;

/// A hash for each word of a command, or value of a `--flag=value`, that is a file in `folder`.
///
/// A program that is found on PATH is left out: an interpreter differs from machine to machine.
/// So is a file that is given as a secret, since a key may be rotated.
pub fn fingerprint(words: &[String], folder: &Path) -> BTreeMap<String, String> {
    let words = secrets::mask_words(words);
    let paths = words
        .iter()
        .flat_map(|word| [Some(word.as_str()), word.split_once('=').map(|flag| flag.1)]);
    paths
        .flatten()
        .filter_map(|path| Some((path.to_owned(), hash_file(&folder.join(path), u64::MAX)?)))
        .collect()
}

/// Of a file's first `bytes`.
pub fn hash_file(path: &Path, bytes: u64) -> Option<String> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?.take(bytes);
    let mut hasher = SipHasher13::new();
    let mut chunk = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut chunk).ok()? {
        hasher.write(&chunk[..count]);
    }
    Some(digits(&hasher))
}

fn digits(hasher: &SipHasher13) -> String {
    format!("{:016x}", hasher.finish())
}

/// A file whose hash is known. It is read again only when its size or its time has changed.
pub struct WatchedFile {
    path: PathBuf,
    hash: String,
    stamp: FileStamp,
    /// Whether it has come through a game unchanged.
    is_steady: bool,
    /// Whether it went in the first game, as a lock file does. It is watched in case it comes back.
    was_removed: bool,
    change: Option<FileChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange {
    /// It is the program's own, such as a log.
    Written,
    Replaced,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct FileStamp {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self { bytes: file.len(), modified: file.modified().ok() })
    }
}

impl WatchedFile {
    /// None if there is no such file.
    pub fn new(path: PathBuf, hash: String) -> Option<Self> {
        Some(Self {
            stamp: FileStamp::of(&path)?,
            path,
            hash,
            is_steady: false,
            was_removed: false,
            change: None,
        })
    }

    /// How the file has changed, if it has. Call it after each game. A change is reported from then
    /// on, even if it is undone.
    pub fn change(&mut self) -> Option<FileChange> {
        self.was_removed |= !self.is_steady && !self.path.exists();
        let is_gone = self.was_removed && !self.path.exists();
        if !is_gone {
            self.change = self.change.or_else(|| self.look());
        }
        self.is_steady = true;
        self.change.or(is_gone.then_some(FileChange::Written))
    }

    fn look(&mut self) -> Option<FileChange> {
        let stamp = FileStamp::of(&self.path);
        if stamp == Some(self.stamp) {
            return None;
        }
        let begins_alike =
            hash_file(&self.path, self.stamp.bytes).is_some_and(|own| own == self.hash);
        match stamp {
            // A rebuild may give the same bytes.
            Some(stamp) if begins_alike && stamp.bytes == self.stamp.bytes => {
                self.stamp = stamp;
                None
            }
            _ if self.is_log(begins_alike || self.has_gained_lines()) => Some(FileChange::Written),
            _ => Some(FileChange::Replaced),
        }
    }

    /// Whether its first lines are the file that was hashed. A host is started between the hash and the
    /// stamp, and may have added to it by then.
    fn has_gained_lines(&self) -> bool {
        let Ok(file) = File::open(&self.path) else { return false };
        let mut hasher = SipHasher13::new();
        BufReader::new(file).split(b'\n').map_while(Result::ok).any(|line| {
            let is_same = digits(&hasher) == self.hash;
            hasher.write(&line);
            hasher.write(b"\n");
            is_same
        })
    }

    /// A changed file counts as a log on two of three signs. Any one of them also fits an edit.
    fn is_log(&self, has_only_grown: bool) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named_so = name.split(|it: char| !it.is_alphabetic()).any(|word| word == "log");
        let signs = [has_only_grown, !self.is_steady, is_named_so];
        !is_script(&self.path) && signs.into_iter().filter(|&sign| sign).count() >= 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(name: &str, has_played: bool, edit: impl Fn(&Path)) -> Option<FileChange> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "one").unwrap();
        File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        let mut file = WatchedFile::new(path.clone(), hash_file(&path, u64::MAX).unwrap()).unwrap();
        assert!(!has_played || file.change().is_none());
        edit(&path);
        file.change()
    }

    #[test]
    fn a_file_may_go_in_the_first_game_but_not_come_back_changed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("net");
        fs::write(&path, "one").unwrap();
        let mut file = WatchedFile::new(path.clone(), hash_file(&path, u64::MAX).unwrap()).unwrap();
        fs::remove_file(&path).unwrap();
        assert_eq!([file.change(), file.change()], [Some(FileChange::Written); 2]);
        fs::write(&path, "other").unwrap();
        assert_eq!(file.change(), Some(FileChange::Replaced));
    }

    #[test]
    fn only_a_log_may_change() {
        let write = |text: &'static str| move |path: &Path| fs::write(path, text).unwrap();
        let remove = |path: &Path| fs::remove_file(path).unwrap();
        assert_eq!(change("bot", true, write("one")), None);
        assert_eq!(change("bot", true, remove), Some(FileChange::Replaced));
        for (name, has_played, text, expected) in [
            ("bot", true, "two", FileChange::Replaced),
            ("net.bin", false, "two", FileChange::Replaced),
            ("settings", true, "one more", FileChange::Replaced),
            ("bot.py", false, "one more", FileChange::Replaced),
            ("logistic.bin", false, "two", FileChange::Replaced),
            ("diary", false, "one more", FileChange::Written),
            ("bot.log", false, "two", FileChange::Written),
            ("log.txt", true, "one more", FileChange::Written),
        ] {
            assert_eq!(change(name, has_played, write(text)), Some(expected), "{name}");
        }
    }
}
