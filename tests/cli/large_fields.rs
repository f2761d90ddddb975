//! Ratings of more agents than a run may have.

use std::fmt::Write;

use topseed_games::Rng;

use crate::support::Scratch;

#[test]
fn a_large_field_has_honest_intervals_and_a_short_list_of_pairs() {
    const AGENTS: usize = 1_100;
    let mut rng = Rng::new(1);
    let strength = |agent: usize| 200.0 * (agent as f64 / (AGENTS - 1) as f64 - 0.5);
    let mut games = String::from("first,second,result\n");
    for game in 0..25 * AGENTS {
        let [a, b] = [game % AGENTS, (game + 1 + rng.below(AGENTS - 1)) % AGENTS];
        let chance = 1.0 / (1.0 + 10_f64.powf((strength(b) - strength(a)) / 400.0));
        writeln!(games, "{a},{b},{}", u8::from(rng.fraction() < chance)).unwrap();
    }
    let scratch = Scratch::new();
    scratch.write("games.csv", games);
    let summary = scratch.topseed("report games.csv --json").exits(0).json();
    let covered = summary["standings"].as_array().unwrap().iter().filter(|standing| {
        let truth = strength(standing["agent"].as_str().unwrap().parse().unwrap());
        (standing["low"].as_f64().unwrap()..standing["high"].as_f64().unwrap()).contains(&truth)
    });
    let covered = covered.count() as f64 / AGENTS as f64;
    assert!((0.93..0.97).contains(&covered), "{covered}");
    assert!((100..2_000).contains(&summary["pairs"].as_array().unwrap().len()));
}
