//! Hashes of the files that a command names, so that a run notices a changed bot.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use siphasher::sip::SipHasher13;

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
        .filter_map(|path| Some((path.to_owned(), hash(&folder.join(path), u64::MAX)?)))
        .collect()
}

/// Of a file's first `bytes`.
pub(super) fn hash(path: &Path, bytes: u64) -> Option<String> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?.take(bytes);
    let mut hasher = SipHasher13::new();
    let mut chunk = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut chunk).ok()? {
        hasher.write(&chunk[..count]);
    }
    Some(format!("{:016x}", hasher.finish()))
}

/// A file whose hash is known. It is read again only when its size or its time has changed.
pub struct WatchedFile {
    path: PathBuf,
    hash: String,
    stamp: Stamp,
    /// Whether it has come through a game unchanged.
    is_steady: bool,
    change: Option<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It changed in the first game or has only grown, like a file that the program writes.
    Written,
    Replaced,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self { bytes: file.len(), modified: file.modified().ok() })
    }
}

impl WatchedFile {
    /// None if there is no such file.
    pub fn new(path: PathBuf, hash: String) -> Option<Self> {
        Some(Self { stamp: Stamp::of(&path)?, path, hash, is_steady: false, change: None })
    }

    /// To be asked after each game. Once a file has changed, the answer stays.
    pub fn change(&mut self) -> Option<Change> {
        self.change = self.change.or_else(|| self.look());
        self.is_steady = true;
        self.change
    }

    fn look(&mut self) -> Option<Change> {
        let stamp = Stamp::of(&self.path);
        if stamp == Some(self.stamp) {
            return None;
        }
        let begins_alike = hash(&self.path, self.stamp.bytes).is_some_and(|own| own == self.hash);
        match stamp {
            // A rebuild may give the same bytes.
            Some(stamp) if begins_alike && stamp.bytes == self.stamp.bytes => {
                self.stamp = stamp;
                None
            }
            _ if begins_alike || !self.is_steady => Some(Change::Written),
            _ => Some(Change::Replaced),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(has_played: bool, edit: impl Fn(&Path)) -> Option<Change> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bot");
        fs::write(&path, "one").unwrap();
        File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        let mut file = WatchedFile::new(path.clone(), hash(&path, u64::MAX).unwrap()).unwrap();
        assert!(!has_played || file.change().is_none());
        edit(&path);
        file.change()
    }

    #[test]
    fn only_new_content_in_a_file_that_was_steady_counts_as_replaced() {
        let write = |text: &'static str| move |path: &Path| fs::write(path, text).unwrap();
        assert_eq!(change(true, write("one")), None);
        assert_eq!(change(true, write("two")), Some(Change::Replaced));
        assert_eq!(change(true, |path| fs::remove_file(path).unwrap()), Some(Change::Replaced));
        assert_eq!(change(true, write("one more")), Some(Change::Written));
        assert_eq!(change(false, write("two")), Some(Change::Written));
    }
}
