//! `topseed train`, and the agents that use what it learns.

use std::fs;

use crate::support::{Scratch, project};

const STORED: &str = "tests/data/format-2/one-game.weights";

fn mean(summary: &serde_json::Value, agent: &str) -> f64 {
    let mut standings = summary["standings"].as_array().unwrap().iter();
    standings.find(|standing| standing["agent"] == agent).unwrap()["mean"].as_f64().unwrap()
}

#[test]
fn a_network_learns_its_checkpoints_are_ranked_and_every_search_uses_it() {
    let scratch = Scratch::new();
    scratch
        .topseed("train 2048 --games 600 --checkpoints 2 --threads 1 --out nets/a.weights")
        .exits(0)
        .prints("topseed run nets/a-checkpoints.toml");
    let ranked =
        scratch.topseed("run nets/a-checkpoints.toml --games 100 --formats none --json").exits(0);
    let standings = &ranked.json()["standings"];
    assert!(standings[0]["agent"].as_str().unwrap().contains("a.weights"), "{standings}");
    assert!(standings[1]["agent"].as_str().unwrap().contains("a-300.weights"), "{standings}");

    let net = "eval=ntuple,weights=nets/a.weights";
    let agents = format!(
        "--agent lines=greedy --agent one=greedy:{net} --agent two=expectimax:depth=2,{net} \
         --agent tree=mcts:simulations=10,{net}"
    );
    let run = format!("run --game 2048 {agents} --games 12 --formats none --json");
    let summary = scratch.topseed(&run).exits(0).json();
    assert!(mean(&summary, "one") > 1.5 * mean(&summary, "lines"), "{summary}");
    assert!(mean(&summary, "tree") > mean(&summary, "lines"), "{summary}");
    assert!(mean(&summary, "two") > 1.2 * mean(&summary, "one"), "{summary}");
}

#[test]
fn one_thread_repeats_the_stored_weights_whatever_the_checkpoints() {
    let scratch = Scratch::new();
    let train = |flags: &str| {
        scratch.topseed(&format!("train 2048 --threads 1 --out w --overwrite {flags}")).exits(0);
        fs::read(scratch.path("w")).unwrap()
    };
    let whole = train("--games 150");
    assert!(whole == train("--games 150 --checkpoints 3"));
    assert!(train("--games 1") == fs::read(project(STORED)).unwrap());
    assert!(whole != train("--games 150 --seed 2"));
}

#[test]
fn weights_that_are_damaged_or_of_another_size_are_refused() {
    let scratch = Scratch::new();
    let sound = fs::read(project(STORED)).unwrap();
    let changed = |place: usize, byte: u8| [&sound[..place], &[byte], &sound[place + 1..]].concat();
    let last = sound.len() - 1;
    let inspect = |game: &str, bytes: &[u8]| {
        scratch.write("w", bytes);
        let agent = "greedy:eval=ntuple,weights=w";
        scratch.topseed(&format!("inspect {game} --moves '2@0 2@1' --agent {agent}"))
    };
    inspect("2048", &sound).exits(0);
    inspect("2048:size=5", &sound).exits(2).says("board of size 4, not 5");
    for (bytes, cause) in [
        (Vec::new(), "not a weights file"),
        (changed(16, 7), "format 7"),
        (changed(20, 5), "another size"),
        (changed(26, 9), "another size"),
        (changed(35, 255), "don't fit"),
        (changed(last, !sound[last]), "checksum"),
        (sound[..last].to_vec(), "ends too soon"),
        ([&sound[..], b"\n"].concat(), "after its end"),
    ] {
        inspect("2048", &bytes).exits(2).says(cause);
    }
    scratch.topseed("run --game 2048 --agent greedy:eval=ntuple").exits(2).says("weights=FILE");
}

#[test]
fn mistakes_are_found_before_the_training() {
    let scratch = Scratch::new();
    scratch.write("taken", "mine");
    for (arguments, cause) in [
        ("tetris --out w", "can't be trained"),
        ("2048:size=5 --out w", "can't be trained"),
        ("2048 --out taken", "--overwrite"),
        ("2048 --out taken/w", "taken"),
        ("2048 --out nets/", "name a file"),
    ] {
        scratch.topseed(&format!("train {arguments} --games 1000000000")).exits(2).says(cause);
    }
    assert_eq!(scratch.read("taken"), "mine");
}

#[cfg(unix)]
#[test]
fn a_signal_keeps_what_has_been_learnt() {
    let scratch = Scratch::new();
    let train = scratch.start("train 2048 --games 200000 --checkpoints 1000 --threads 2 --out w");
    crate::mock::watch::wait_until("a checkpoint is saved", || scratch.path("w-200").exists());
    train.signal(rustix::process::Signal::INT);
    train.outcome().exits(130).says("w-interrupted");
    let agent = "greedy:eval=ntuple,weights=w-interrupted";
    scratch.topseed(&format!("inspect 2048 --moves '2@0 2@1' --agent {agent}")).exits(0);
}

#[test]
fn restarts_learn_more_from_as_many_games_and_repeat_on_one_thread() {
    let scratch = Scratch::new();
    for (name, restarts) in [("plain", 0), ("restarted", 10), ("again", 10)] {
        let train =
            format!("train 2048 --games 300 --threads 1 --restarts {restarts} --out {name}");
        scratch.topseed(&train).exits(0).prints("300 games");
    }
    let [restarted, again] =
        ["restarted", "again"].map(|name| fs::read(scratch.path(name)).unwrap());
    assert!(restarted == again);
    let agents = ["plain", "restarted"]
        .map(|name| format!("--agent {name}=greedy:eval=ntuple,weights={name}"));
    let run = format!("run --game 2048 --games 100 --formats none --json {}", agents.join(" "));
    let summary = scratch.topseed(&run).exits(0).json();
    assert!(mean(&summary, "restarted") > 1.2 * mean(&summary, "plain"), "{summary}");
}
