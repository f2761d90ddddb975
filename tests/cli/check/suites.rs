//! Checks of several tasks.

use std::fmt::Write;

use crate::support::Scratch;

const GAMES: &str = "--game tictactoe --game 2048:size=3";

#[test]
fn a_suite_names_the_task_that_regressed() {
    let scratch = Scratch::new();
    let command = format!("check {GAMES} --candidate a=random --baseline b=greedy --json");
    let verdict = scratch.topseed(&command).exits(1).json();
    assert_eq!(verdict["checks"][0]["task"], "tictactoe");
    assert_eq!(verdict["checks"][1]["name"], "2048:size=3: a against b");
    let same = format!("check {GAMES} --candidate a=random --baseline b=random");
    scratch.topseed(&same).exits(0).prints("The 2 comparisons share a 5% risk");

    let mut file = String::from("task,deal,agent,score\n");
    for deal in 0..300 {
        let score = 100 + deal % 7;
        writeln!(file, "cave,{deal},a,{score}\ncave,{deal},b,{score}").unwrap();
        writeln!(file, "maze,{deal},a,{}\nmaze,{deal},b,{score}", score - 10).unwrap();
    }
    scratch.write("r.csv", &file);
    let results = "check --results r.csv --candidate a --baseline b";
    scratch.topseed(results).exits(1).prints("It failed on maze.");
    scratch.write("r.csv", file.replace("maze,", "dune,").replace(",a,9", ",c,9"));
    scratch.topseed(results).exits(3).prints("Inconclusive: on dune, a can't be judged");
}

#[test]
#[cfg(feature = "charts")]
fn the_chart_of_a_task_names_it_and_explains_a_verdict_between_the_bounds() {
    let scratch = Scratch::new();
    let command = format!("check {GAMES} --candidate greedy --baseline random --out out --json");
    let check = &scratch.topseed(&command).exits(0).json()["checks"][1];
    assert!(check["llr"].as_f64().unwrap() < 2.9);
    let chart = scratch.read("out/2/charts/llr.svg");
    assert!(chart.contains("2048:size=3: greedy against random"), "{chart}");
    assert!(chart.contains("second"), "{chart}");
}

#[test]
fn a_stored_suite_is_checked_task_by_task() {
    let scratch = Scratch::new();
    let games = "--game 2048:size=3 --game 2048:size=2 --games 200";
    scratch
        .topseed(&format!("check {games} --agent a=greedy --against base"))
        .exits(2)
        .says("--update");
    scratch.topseed(&format!("check {games} --agent a=greedy --against base --update")).exits(0);
    scratch.topseed("check --against base").exits(0).prints("on 2048:size=2, a is unchanged");
    let worse = scratch.topseed(&format!("check {games} --agent a=random --against base"));
    worse.exits(1).prints("Failed: on 2048:size=3, a is weaker");
    let grown = format!("check {games} --game 2048 --agent a=greedy --against base");
    scratch.topseed(&grown).exits(3).prints("on 2048, nothing is stored");
    let one = "check --game 2048:size=3 --games 200 --agent a=greedy --against base";
    scratch.topseed(one).exits(0).prints("unchanged");
    scratch.topseed(&format!("{one} --update")).exits(2).says("holds a suite");
}

#[test]
fn a_suites_folder_is_judged_task_by_task() {
    let scratch = Scratch::new();
    let agents = "--agent a=random --agent b=greedy";
    scratch.topseed(&format!("run {GAMES} {agents} --games 300 --formats none --out s")).exits(0);
    let checked = scratch.topseed("check --results s --candidate a --baseline b");
    checked.exits(1).prints("Failed: on 2048:size=3, a is weaker").prints("replay s/tasks/");
}
