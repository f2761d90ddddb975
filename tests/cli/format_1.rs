//! What release 0.1.0 stored still opens. Never regenerate `tests/data/format-1`.

use std::fs;

use crate::mock;
use crate::support::{Scratch, project};

const RUNS: [&str; 2] = ["solo", "versus"];

/// A scratch folder with a copy of the stored files.
fn stored() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/format-1"), ".");
    scratch
}

#[test]
fn stored_runs_give_the_standings_that_they_gave() {
    for run in RUNS {
        let scratch = stored();
        let before = scratch.json(&format!("{run}/summary.json"));
        let now = scratch.topseed(&format!("report {run} --json")).exits(0).json();
        assert_eq!(
            (&now["games"], now["standings"].as_array().unwrap().len()),
            (&before["games"], 3)
        );
        for (was, is) in
            before["standings"].as_array().unwrap().iter().zip(now["standings"].as_array().unwrap())
        {
            for (key, value) in
                was.as_object().unwrap().iter().filter(|(_, value)| !value.is_array())
            {
                let close =
                    value.as_f64().zip(is[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-6);
                assert!(close || *value == is[key], "{run}: {key} was {value}, and is {}", is[key]);
            }
        }
    }
}

#[test]
fn stored_runs_replay_and_grow() {
    for run in RUNS {
        let scratch = stored();
        scratch.topseed(&format!("replay {run} 0")).exits(0).prints("1. ");
        scratch.topseed(&format!("replay {run} 40")).exits(0).says("its trace agrees");
        scratch.topseed(&format!("run {run}/run.json --games 30 --out fresh")).exits(0);
        scratch
            .topseed(&format!("run --resume --out {run} --games 30"))
            .exits(0)
            .says("already played");
        assert_eq!(scratch.read(&format!("{run}/results.csv")), scratch.read("fresh/results.csv"));
    }
}

#[test]
fn stored_runs_and_baselines_can_be_checked_against() {
    for (config, against) in [("solo", "solo"), ("versus", "versus"), ("solo", "baseline")] {
        stored()
            .topseed(&format!("check {config}/run.json --against {against}"))
            .exits(0)
            .prints("unchanged");
    }
}

#[test]
fn stored_configs_run_and_pass_their_checks() {
    let scratch = stored();
    fs::create_dir(scratch.path("bin")).unwrap();
    let mock = scratch.path("bin").join(mock::program().file_name().unwrap());
    // A copy could be held open for writing by another test's fork, and then can't be run.
    #[cfg(unix)]
    std::os::unix::fs::symlink(mock::program(), mock).unwrap();
    #[cfg(not(unix))]
    fs::copy(mock::program(), mock).unwrap();
    for (config, games) in [("every-key.toml", 7 * 30), ("every-referee-key.toml", 30)] {
        assert_eq!(
            scratch.topseed(&format!("run {config} --json")).exits(0).json()["games"],
            games
        );
        scratch.topseed(&format!("check {config}")).exits(0);
    }
}
