//! Shortening names so that they can still be told apart.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::names::shorten;

/// Names of at most about so many `characters`, to be parts of longer labels.
pub fn short_names<'a>(
    names: impl IntoIterator<Item = &'a String>,
    characters: usize,
) -> Vec<String> {
    let names: Vec<_> = names.into_iter().map(String::as_str).collect();
    shorten_apart(&names, |name| shorten(name, characters))
}

/// Each name as `fit` shortens it. Where that makes two alike, the names of their family lose what
/// they have in common instead, and as a last resort are numbered.
pub fn shorten_apart(names: &[&str], fit: impl Fn(&str) -> String) -> Vec<String> {
    let mut short: Vec<_> = names.iter().map(|name| fit(name)).collect();
    let words: Vec<_> = names.iter().map(|name| words(name)).collect();
    let mut families = BTreeMap::<_, Vec<usize>>::new();
    for (place, own) in words.iter().enumerate().filter(|&(place, _)| short[place] != names[place])
    {
        families.entry(own.first()).or_default().push(place);
    }
    let clashing = clashes(names, &short);
    for family in families
        .into_values()
        .filter(|family| family.len() > 1 && family.iter().any(|place| clashing.contains(place)))
    {
        let first = &words[family[0]];
        // A word that stands alone, as in `a over b`, is no part of a name.
        let is_space = |at: usize| first.get(at).is_some_and(|word| word == " ");
        let stands_alone =
            |at: usize| is_space(at) || at > 0 && is_space(at - 1) && is_space(at + 1);
        let is_shared = |at: usize| {
            !stands_alone(at) && family.iter().all(|&other| words[other].get(at) == first.get(at))
        };
        for &place in &family {
            let with_head = without(&words[place], |at| at > 0 && is_shared(at));
            let bare = without(&words[place], is_shared);
            short[place] = if fit(&with_head) == with_head { with_head } else { fit(&bare) };
        }
    }
    for (number, place) in (1..).zip(clashes(names, &short)) {
        short[place] = fit(&format!("{} #{number}", names[place]));
    }
    short
}

/// The places of the names whose `short` form is also that of a different name.
fn clashes(names: &[&str], short: &[String]) -> BTreeSet<usize> {
    let mut meanings = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, short) in names.iter().zip(short) {
        meanings.entry(short).or_default().insert(name);
    }
    (0..names.len()).filter(|&place| meanings[&short[place]].len() > 1).collect()
}

/// Runs of letters, numbers, and single other characters.
fn words(name: &str) -> Vec<String> {
    let is_number = |c: &char| c.is_ascii_digit() || *c == '.';
    let characters: Vec<_> = name.chars().collect();
    let words = characters
        .chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() || is_number(a) && is_number(b));
    words.map(String::from_iter).collect()
}

/// The words, with an ellipsis for each run of those that are dropped.
fn without(words: &[String], is_dropped: impl Fn(usize) -> bool) -> String {
    let kept = words.iter().enumerate().map(|(at, word)| if is_dropped(at) { "…" } else { word });
    let mut kept: Vec<_> = kept.collect();
    kept.dedup_by(|a, b| *a == "…" && *b == "…");
    kept.concat()
}

#[test]
fn names_that_differ_in_their_middles_stay_apart() {
    let fit = |characters| move |name: &str| shorten(name, characters);
    let names =
        ["mcts:simulations=10,exploration=1.4", "mcts:simulations=200,exploration=1.4", "random"];
    assert_eq!(shorten_apart(&names, fit(14)), ["mcts…10…", "mcts…200…", "random"]);
    assert_eq!(shorten_apart(&["aaaaaxaaaaa", "aaaaayaaaaa"], fit(6)), ["aaa… #1", "aaa… #2"]);
}
