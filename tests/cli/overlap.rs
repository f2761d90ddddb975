//! `report` on run folders that share names, games or inputs, or lack a shard.

use serde_json::Value;

use crate::referee::{DUEL, SOLO, run};
use crate::support::Scratch;

fn agents(summary: &Value) -> Vec<&str> {
    let standings = summary["standings"].as_array().unwrap().iter();
    let mut names: Vec<_> = standings.map(|standing| standing["agent"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn different_agents_of_one_name_are_ranked_apart() {
    let scratch = Scratch::new();
    for (seed, kind, out) in [(1, "random", "a"), (2, "minimax", "b"), (3, "random", "c")] {
        let flags = format!("--agent x={kind} --agent greedy --games 2 --seed {seed} --out {out}");
        scratch.topseed(&format!("run --game tictactoe {flags}")).exits(0);
    }
    let all = scratch.topseed("report a b c --json").exits(0).says("different agents (x)").json();
    assert_eq!(agents(&all), ["greedy", "x (a)", "x (b)"]);
    assert_eq!(agents(&scratch.topseed("report a c --json").exits(0).json()), ["greedy", "x"]);
}

#[test]
fn a_bot_whose_file_differs_between_runs_is_two_agents() {
    let scratch = Scratch::new();
    for out in ["a", "b"] {
        scratch.write("net", out);
        let flags = format!("--agent 'x=exec:p net 3' --games 2 --out {out}");
        scratch.topseed(&run(SOLO, "", &flags)).exits(0);
    }
    let both = scratch.topseed("report a b --json").exits(0).json();
    assert_eq!(agents(&both), ["high", "low", "x (a)", "x (b)"]);
}

#[cfg(unix)]
#[test]
fn so_is_one_whose_module_differs_but_not_its_rival_in_the_same_folder() {
    let scratch = Scratch::new();
    scratch.write("x.sh", ". ./strength.sh");
    scratch.write("y.sh", "echo 5");
    for (seed, out) in [(1, "a"), (2, "b")] {
        scratch.write("strength.sh", format!("echo {seed}"));
        scratch.write("train.sh", out);
        let agents = "--agent 'x=exec:sh x.sh' --agent 'y=exec:sh y.sh' --formats none --games 2";
        let run = format!("run --referee 'sh -c {{agent}}' {agents} --seed {seed} --out {out}");
        scratch.topseed(&run).exits(0);
    }
    let both = scratch.topseed("report a b --json").exits(0).json();
    assert_eq!(agents(&both), ["x (a)", "x (b)", "y"]);
}

#[test]
fn a_missing_shard_is_named_and_counted() {
    let scratch = Scratch::new();
    for shard in 1..=3 {
        let flags = format!("--games 12 --shard {shard}/3 --out {shard}");
        scratch
            .topseed(&format!("run --game tictactoe --agent a=random --agent b=random {flags}"))
            .exits(0);
    }
    scratch.topseed("report 1 2").exits(0).says("3/3 of the run in 1").says("4 games missing");
    assert!(!scratch.topseed("report 1 2 3").exits(0).stderr.contains("missing"));
}

#[test]
fn a_copied_folder_with_no_traces_adds_no_games() {
    let scratch = Scratch::new();
    let once = scratch.topseed(&run(DUEL, "seed={seed}", "--games 8 --json")).exits(0).json();
    scratch.topseed("merge out --out copy").exits(0);
    let twice = scratch.topseed("report out copy --json").exits(0).says("Left out 8 games").json();
    assert_eq!(twice["standings"], once["standings"]);
}

#[test]
fn the_same_inputs_under_other_seeds_are_the_same_deals() {
    let scratch = Scratch::new();
    for (deal, scale) in ["10", "400", "90", "2000"].into_iter().enumerate() {
        scratch.write(&format!("in/{deal}"), scale);
    }
    for seed in 1..=3 {
        let flags = format!("--input in/{{deal}} --games 4 --seed {seed} --out {seed}");
        scratch.topseed(&run(SOLO, "", &flags)).exits(0);
    }
    let [one, all] = ["1", "1 2 3"]
        .map(|runs| scratch.topseed(&format!("report {runs} --json")).exits(0).json());
    assert_eq!(all["standings"][0]["low"], one["standings"][0]["low"]);
}
