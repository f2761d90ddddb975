//! Hashes of the files that a command names, so that a resumed run notices a changed bot.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::Read;
use std::path::Path;

use siphasher::sip::SipHasher13;

/// A hash for each word of a command, or value of a `--flag=value`, that is a file in `folder`.
///
/// A program that is found on PATH is left out: an interpreter differs from machine to machine.
pub fn fingerprint(words: &[String], folder: &Path) -> BTreeMap<String, String> {
    let paths = words
        .iter()
        .flat_map(|word| [Some(word.as_str()), word.split_once('=').map(|flag| flag.1)]);
    paths.flatten().filter_map(|path| Some((path.to_owned(), hash(&folder.join(path))?))).collect()
}

fn hash(path: &Path) -> Option<String> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut hasher = SipHasher13::new();
    let mut chunk = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut chunk).ok()? {
        hasher.write(&chunk[..count]);
    }
    Some(format!("{:016x}", hasher.finish()))
}
