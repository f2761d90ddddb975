//! Agents' names: validating them, shortening them, and making file names of them.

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

/// Shortens a name to at most so many characters. It keeps both ends, since names often differ only
/// at the end.
pub fn shorten(name: &str, characters: usize) -> String {
    let length = name.chars().count();
    if length <= characters {
        return name.to_owned();
    }
    let head = name.chars().take(characters.div_ceil(2));
    head.chain(['…']).chain(name.chars().skip(length - characters / 2)).collect()
}

#[cfg(test)]
pub const AWKWARD: [&str; 10] =
    ["=1+1", "'=1", "''@a", " -x", "'plain", "../x", "a,\"b\"", "🐙", "it's $(x)", "A"];

#[test]
fn file_stems_stay_in_their_folder_and_differ_even_where_case_does_not() {
    let stems = AWKWARD.iter().chain(&["a"]).map(|name| to_file_stem(name).to_lowercase());
    let stems: std::collections::BTreeSet<_> = stems.collect();
    assert_eq!(stems.len(), AWKWARD.len() + 1);
    assert!(stems.iter().all(|stem| !stem.contains(['/', '\\']) && !stem.starts_with('.')));
}
