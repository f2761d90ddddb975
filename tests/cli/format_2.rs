//! What the second release stored still opens. Never regenerate `tests/data/format-2`.

use std::fs;

use crate::support::{Scratch, project};

#[test]
fn a_stored_run_of_four_seats_and_a_league_give_their_figures_replay_and_grow() {
    for (run, more, games) in [("four-seats", "--games 12", 12), ("league", "--budget 10", 42)] {
        let scratch = Scratch::new();
        scratch.copy(&project("tests/data/format-2").join(run), "run");
        let stored = scratch.json("run/summary.json");
        let results = scratch.read("run/results.csv");
        let today = scratch.topseed("report run --formats none --json").exits(0).json();
        assert_eq!(
            [&today["standings"], &today["pairs"]],
            [&stored["standings"], &stored["pairs"]]
        );
        scratch.topseed("replay run 7").exits(0);
        let grown =
            scratch.topseed(&format!("run --resume --out run {more} --formats none --json"));
        assert_eq!(grown.exits(0).json()["games"], games);
        assert!(scratch.read("run/results.csv").starts_with(&results));
    }
}

#[test]
fn a_stored_suite_gives_the_ranks_and_means_that_it_gave_and_grows() {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/format-2/suite"), "suite");
    let stored = scratch.json("suite/summary.json");
    let today = scratch.topseed("report suite --formats none --json").exits(0).json();
    // With no runs, the IQM was of single deals, and the intervals were that IQM's.
    for row in 0..2 {
        for key in ["rank", "agent", "mean", "median", "tasks", "games"] {
            assert_eq!(today["standings"][row][key], stored["standings"][row][key], "{key}");
        }
        for place in 0..2 {
            let [today, stored] =
                [&today, &stored].map(|all| &all["tasks"][row]["standings"][place]);
            // A heavy tail's interval reaches higher than it did.
            assert!(today["high"].as_f64() >= stored["high"].as_f64());
            for (key, value) in stored.as_object().unwrap().iter().filter(|(key, _)| *key != "high")
            {
                assert_eq!(today[key], *value, "{key}");
            }
        }
    }
    for key in ["a", "b", "p_improve", "tasks"] {
        assert_eq!(today["pairs"][0][key], stored["pairs"][0][key], "{key}");
    }
    let grown = scratch.topseed("run --resume --out suite --games 12 --formats none --json");
    assert_eq!(grown.exits(0).json()["games"], 36);
}

#[test]
fn a_stored_history_shows_its_drop_and_its_series_goes_on() {
    let scratch = Scratch::new();
    scratch.write("h.csv", fs::read(project("tests/data/format-2/history.csv")).unwrap());
    let agents = "--agent dev=mcts:simulations=3 --agent fixed=mcts:simulations=20";
    let run = format!("run --game connect4 {agents} --games 20 --formats none");
    scratch.topseed(&format!("{run} --history h.csv --label v3")).exits(0);
    let summary = scratch.topseed("report h.csv --only dev --json").exits(0).json();
    assert_eq!(summary["series"][0]["points"].as_array().unwrap().len(), 4);
    assert_eq!(summary["drops"][0]["to"], "v2");
}

#[test]
fn a_stored_tuning_ends_where_it_did_and_can_be_replaced() {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/tuning-format-1"), ".");
    let files = ["out/path.csv", "out/results.csv"];
    let stored = files.map(|file| scratch.read(file));
    for flag in ["--resume", "--overwrite"] {
        scratch
            .topseed(&format!("tune tune.toml --agent uct --budget 60 --out out {flag}"))
            .exits(0);
        assert_eq!(files.map(|file| scratch.read(file)), stored);
    }
}

/// The release wrote `path.csv` and the whole search, of which the first steps are kept.
#[test]
fn a_stored_tuning_takes_its_two_opponents_in_the_order_that_it_began_with() {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/tuning-format-1/opponents"), ".");
    let mut log = scratch.json("out/tune.json");
    log["steps"].as_array_mut().unwrap().truncate(3);
    scratch.write("out/tune.json", log.to_string());
    let tune = "tune tune.toml --agent uct --budget 300 --resume --out";
    scratch.topseed(&format!("{tune} out")).exits(0);
    assert_eq!(scratch.read("out/path.csv"), scratch.read("path.csv"));
    scratch.topseed(&format!("{tune} fresh")).exits(0);
    assert_ne!(scratch.read("fresh/path.csv"), scratch.read("path.csv"));
}
