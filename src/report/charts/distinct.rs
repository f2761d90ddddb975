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

/// Shortens each name with `fit`, and keeps them distinct. Long names that start with the same word
/// lose their common options, or else all but the values. Names that still look alike are numbered.
pub fn shorten_apart(names: &[&str], fit: impl Fn(&str) -> String) -> Vec<String> {
    let mut short: Vec<_> = names.iter().map(|name| fit(name)).collect();
    let clashing = clashes(names, &short);
    let mut families = BTreeMap::<_, Vec<usize>>::new();
    for place in (0..names.len()).filter(|&place| short[place] != names[place]) {
        families.entry(words(names[place]).into_iter().next()).or_default().push(place);
    }
    for family in families.into_values() {
        let own: Vec<_> = family.iter().map(|&place| names[place]).collect();
        if own.iter().all(|name| *name == own[0]) {
            continue;
        }
        let forms = [options, words].into_iter().map(|split| differences(&own, split, 1));
        let mut fitting = forms.filter(|forms| forms.iter().all(|form| fit(form) == *form));
        let must_change = family.iter().any(|place| clashing.contains(place));
        let forms = fitting.next().or_else(|| must_change.then(|| differences(&own, words, 0)));
        for (&place, form) in family.iter().zip(forms.unwrap_or_default()) {
            short[place] = fit(&form);
        }
    }
    for (number, place) in (1..).zip(clashes(names, &short)) {
        short[place] = fit(&format!("{} #{number}", names[place]));
    }
    short
}

/// The names with an ellipsis for each run of pieces that they all share, but for the first `kept`.
fn differences(names: &[&str], split: fn(&str) -> Vec<String>, kept: usize) -> Vec<String> {
    let all: Vec<_> = names.iter().map(|name| split(name)).collect();
    let shorten = |own: &Vec<String>| {
        // A word that stands alone, as in `a over b`, is no part of a name.
        let is_space = |at: usize| own.get(at).is_some_and(|piece| piece == " ");
        let stands_alone = |at| is_space(at) || at > 0 && is_space(at - 1) && is_space(at + 1);
        let is_shared = |at: usize| all.iter().all(|other| other.get(at) == own.get(at));
        let pieces = own.iter().enumerate();
        let pieces: Vec<_> = pieces
            .map(|(at, piece)| (at >= kept && !stands_alone(at) && is_shared(at), piece))
            .collect();
        let runs = pieces.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let text = String::from_iter(run.iter().map(|(_, piece)| piece.as_str()));
            if run[0].0 && text.chars().count() > 1 { "…".into() } else { text }
        });
        runs.collect()
    };
    all.iter().map(shorten).collect()
}

/// The places of the names whose `short` form is also that of a different name.
fn clashes(names: &[&str], short: &[String]) -> BTreeSet<usize> {
    let mut meanings = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, short) in names.iter().zip(short) {
        meanings.entry(short).or_default().insert(name);
    }
    (0..names.len()).filter(|&place| meanings[&short[place]].len() > 1).collect()
}

/// Pieces such as `depth=2,`, and spaces.
fn options(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.chars().collect();
    let pieces = characters.chunk_by(|a, b| !":,_/ ".contains(*a) && *b != ' ');
    pieces.map(String::from_iter).collect()
}

/// Runs of letters, numbers such as `2.5e-4`, and single other characters.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.chars().collect();
    let is_in_number = |at: usize| match characters[..=at] {
        [.., '0'..='9' | '.'] => true,
        [.., '0'..='9', 'e'] => characters.get(at + 1) == Some(&'-'),
        [.., '0'..='9', 'e', '-'] => true,
        _ => false,
    };
    let is_letter = |at: usize| characters[at].is_alphabetic() && !is_in_number(at);
    let places = Vec::from_iter(0..characters.len());
    let words = places
        .chunk_by(|&a, &b| is_letter(a) && is_letter(b) || is_in_number(a) && is_in_number(b));
    words.map(|word| word.iter().map(|&at| characters[at]).collect()).collect()
}

#[test]
fn names_that_differ_in_their_middles_stay_apart() {
    let fit = |characters| move |name: &str| shorten(name, characters);
    let names =
        ["mcts:simulations=10,exploration=1.4", "mcts:simulations=200,exploration=1.4", "random"];
    assert_eq!(shorten_apart(&names, fit(14)), ["mcts…10…", "mcts…200…", "random"]);
    assert_eq!(shorten_apart(&["aaaaaxaaaaa", "aaaaayaaaaa"], fit(6)), ["aaa… #1", "aaa… #2"]);
}

#[test]
fn shortened_names_keep_whole_options_or_else_whole_values() {
    let fit = |characters| move |name: &str| shorten(name, characters);
    let names = ["ppo_lr=1e-2_clip=0.1_entropy=0.01", "ppo_lr=1e-3_clip=0.2_entropy=0.01"];
    assert_eq!(shorten_apart(&names, fit(24))[1], "ppo_lr=1e-3_clip=0.2_…");
    assert_eq!(shorten_apart(&names, fit(16))[1], "ppo…1e-3…0.2…");
}
