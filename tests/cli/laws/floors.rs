//! The laws for counts, and for the floors that hold an agent to its own figures.

use serde_json::Value;

use crate::mock::bot;
use crate::support::{Outcome, Scratch};

/// The bot counts 100 tokens for each of its three moves in a game, unless it has a `fault`.
fn with_floor(floor: &str, fault: &str) -> Scratch {
    let scratch = Scratch::new();
    let agent = bot(&format!("'say=`counts`:{{`tokens`:100}}' {fault}"));
    let table = format!("[[check]]\nagent = 'a'\n{floor}");
    let game = "game = '2048'\ngames = 40\nmax_moves = 3";
    scratch.write("c.toml", format!("{game}\n[agents]\na = \"{agent}\"\n{table}"));
    scratch
}

fn check(scratch: &Scratch) -> Outcome {
    scratch.topseed("check c.toml --forfeits count --json")
}

/// The mean and the ends of its interval, in the sentence of a floor on a mean.
fn figures(verdict: &Value) -> [f64; 3] {
    let words = verdict["checks"][0]["sentence"].as_str().unwrap().split([' ', ')']);
    let mut numbers = words.filter_map(|word| word.parse().ok());
    [(); 3].map(|()| numbers.next().unwrap())
}

#[test]
fn laws_1_and_6_a_floor_has_the_count_of_the_standings_and_an_interval_with_width() {
    let scratch = with_floor("max_count = { tokens = 400 }", "");
    let summary = scratch.topseed("run c.toml --formats none --json").exits(0).json();
    let [mean, low, high] = figures(&check(&scratch).exits(0).json());
    assert_eq!(summary["standings"][0]["counts"]["tokens"], mean);
    assert!(low < mean && mean < high, "{low} to {high}");
}

#[test]
fn law_2_giving_up_keeps_no_agent_within_a_floor() {
    for floor in [
        "max_count = { tokens = 200 }",
        "min_count = { tokens = 400 }",
        "max_rate = { moves = 3, rate = 0.5 }",
        "min_mean = 100",
    ] {
        check(&with_floor(floor, "")).exits(1);
        let verdict = check(&with_floor(floor, "do=crash at=1")).json();
        assert_ne!(verdict["verdict"], "pass", "{verdict}");
    }
}

#[test]
fn law_2_a_forfeit_lowers_no_count() {
    let scratch = with_floor("max_count = { tokens = 400 }", "do=crash at=1 once=crashed");
    let verdict = check(&scratch).exits(0).json();
    assert_eq!((figures(&verdict)[0], verdict["checks"][0]["forfeits"].as_u64()), (300.0, Some(1)));
}
