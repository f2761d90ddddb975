//! A suite and a history as they were first written. Never write these fixtures again.

use std::fs;
use std::path::Path;

use crate::support::{Scratch, project};

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

#[test]
fn a_stored_suite_gives_the_figures_that_it_gave_and_grows() {
    let scratch = Scratch::new();
    copy(&project("tests/data/format-2/suite"), &scratch.path("suite"));
    let stored = scratch.json("suite/summary.json");
    let today = scratch.topseed("report suite --formats none --json").exits(0).json();
    assert_eq!([&today["standings"], &today["pairs"]], [&stored["standings"], &stored["pairs"]]);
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
