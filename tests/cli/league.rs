//! Runs that choose their own games.

use std::collections::BTreeMap;

use crate::mock;
use crate::mock::watch::wait_until;
use crate::support::Scratch;

const FOUNDERS: &str = "run --game connect4 --agent v1=random --agent v2=mcts:simulations=8 --agent v3=mcts:simulations=30";
const NEWCOMER: &str = "run --resume --agent v4=mcts:simulations=60 --focus v4";

/// The games of each pairing, such as `v1 v2`, from a row on.
fn pairings(scratch: &Scratch, from: usize) -> BTreeMap<String, usize> {
    let mut games = BTreeMap::new();
    for row in &scratch.rows("out/results.csv")[from..] {
        let mut agents = [&*row["first"], &*row["second"]];
        agents.sort_unstable();
        *games.entry(agents.join(" ")).or_default() += 1;
    }
    games
}

#[test]
fn a_newcomer_plays_its_budget_mostly_against_its_rivals_and_is_told_where_it_stands() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{FOUNDERS} --games 30 --out out")).exits(0);
    let before = scratch.read("out/results.csv");
    scratch
        .topseed(&format!("{NEWCOMER} --budget 100 --out out"))
        .exits(0)
        .prints("v4 stands at rank 1 of 4, after 100 games.");
    assert!(scratch.read("out/results.csv").starts_with(&before));
    let games = pairings(&scratch, 90);
    assert!(games.keys().all(|pairing| pairing.ends_with("v4")), "{games:?}");
    assert!(games["v3 v4"] > 60, "{games:?}");
    assert_eq!(scratch.rows("out/choices.csv").len(), 190);
    assert_eq!(scratch.json("out/run.json")["format"], 2);
    assert!(scratch.read("out/report.md").contains("--focus v4 --budget 100"));
    scratch.topseed("replay out 189").exits(0).prints("v4");
    assert_eq!(scratch.topseed("report out --json").exits(0).json()["games"], 190);
}

#[test]
fn the_same_commands_give_the_same_bytes_on_any_threads_and_after_kills() {
    let scratch = Scratch::new();
    for (folder, threads) in [("one", 1), ("out", 3)] {
        scratch
            .topseed(&format!("{FOUNDERS} --budget 40 --out {folder} --threads {threads}"))
            .exits(0);
    }
    scratch.expect_same_games("one", "out");
    scratch.topseed(&format!("{NEWCOMER} --budget 600 --out one --threads 1")).exits(0);
    let first = format!("{NEWCOMER} --budget 600 --out out --threads 3");
    let again = "run --resume --out out --threads 2";
    for (command, rows) in [(&*first, 50), (again, 150), (again, 300)] {
        let _doomed = scratch.start(command);
        wait_until("it has got that far", || scratch.count("out/results.csv", "\n") > rows);
    }
    scratch.topseed(again).exits(0);
    scratch.expect_same_games("one", "out");
    assert_eq!(scratch.read("one/choices.csv"), scratch.read("out/choices.csv"));
}

#[test]
fn repeating_a_killed_command_spends_only_the_rest_of_its_budget() {
    let scratch = Scratch::new();
    let bot = mock::bot("do=wait while=hold");
    let command =
        format!(r#"{FOUNDERS} --agent "bot={bot}" --move-limit 1h --budget 40 --resume --out out"#);
    std::fs::create_dir(scratch.path("hold")).unwrap();
    let doomed = scratch.start(&command);
    wait_until("it has chosen games", || scratch.count("out/choices.csv", "bot") > 0);
    drop(doomed);
    std::fs::remove_dir(scratch.path("hold")).unwrap();
    for games in [40, 80] {
        scratch.topseed(&command).exits(0);
        assert_eq!(scratch.rows("out/results.csv").len(), games);
    }
}

#[test]
fn a_retired_bot_keeps_its_games_and_needs_no_files() {
    let scratch = Scratch::new();
    scratch.write("weights", "1");
    let bot = mock::bot("net=weights");
    scratch.topseed(&format!(r#"{FOUNDERS} --agent "v0={bot}" --games 4 --out out"#)).exits(0);
    std::fs::remove_file(scratch.path("weights")).unwrap();
    scratch.topseed("run --resume --out out --retire v0").exits(0).prints("v0");
    assert_eq!(scratch.rows("out/results.csv").len(), 24);
    scratch.topseed("run --resume --out out --budget 20").exits(0);
    scratch.topseed("run --resume --out out --agent v4=greedy").exits(0);
    let games = pairings(&scratch, 24);
    assert!(games.keys().all(|pairing| !pairing.contains("v0")), "{games:?}");
    assert_eq!(games.values().sum::<usize>(), 20 + 3 * 4);
    scratch.topseed("run --resume --out out --budget 20 --focus v0").exits(2).says("is retired");
}

#[test]
fn another_gauntlet_keeps_the_stored_games_and_adds_its_own() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{FOUNDERS} --gauntlet v1 --games 4 --out out")).exits(0);
    scratch.topseed("run --resume --out out --gauntlet v3").exits(0);
    let expected = ["v1 v2", "v1 v3", "v2 v3"].map(|pairing| (pairing.to_owned(), 4));
    assert_eq!(pairings(&scratch, 0), expected.into());
}

#[test]
fn solo_games_and_larger_tables_have_leagues_too() {
    let scratch = Scratch::new();
    let solo = "run --game 2048 --agent a=random --agent b=random --agent c=expectimax:depth=1";
    scratch.topseed(&format!("{solo} --budget 150 --out solo")).exits(0);
    assert_eq!(scratch.rows("solo/results.csv").len(), 150);
    assert!(scratch.count("solo/results.csv", ",c,") < 40);
    let four = "run --game pig:seats=4 --agent a=random --agent b=random --agent c=greedy";
    scratch.topseed(&format!("{four} --budget 42 --out four")).exits(0);
    scratch.topseed("run --resume --out four --agent d=random --focus d --budget 16").exits(0);
    assert_eq!(scratch.rows("four/results.csv").len(), 56);
}

#[test]
fn a_league_is_a_baseline_with_no_warning_about_its_number_of_games() {
    let scratch = Scratch::new();
    let league = "--game tictactoe --agent random --agent greedy";
    scratch.topseed(&format!("run {league} --budget 20 --formats none --out base")).exits(0);
    let check = format!("check {league} --against base --json");
    assert_eq!(scratch.topseed(&check).exits(0).json()["warnings"], serde_json::json!([]));
    scratch.topseed(&format!("{check} --games 10")).exits(0).prints("`games` is 100");
}

#[test]
fn a_league_that_cannot_be_played_is_refused() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--budget 1", "give at least 2"),
        ("--budget 2000000", "limit of 1,000,000 games"),
        ("--budget 10 --focus v9", "no agent is named `v9`"),
        ("--retire v9", "no agent is named `v9`"),
        ("--budget 10 --retire v1 --retire v2", "no game to play"),
        ("--budget 10 --shard 1/2", "can't be played in shards"),
    ] {
        scratch.topseed(&format!("{FOUNDERS} {flags} --out out")).exits(2).says(cause);
    }
}

#[test]
fn a_retired_agent_comes_back_with_its_games_or_plays_them_again() {
    let scratch = Scratch::new();
    let run =
        |flags: &str| scratch.topseed(&format!("run --resume --out out --formats none {flags}"));
    scratch.topseed(&format!("{FOUNDERS} --games 4 --out out")).exits(0);
    run("--retire v1 --retire v2 --agent v4=greedy").exits(0).says("12 of 16");
    run("--unretire v1").exits(0).says("16 of 20");
    run("--redo v2 --agent v2=mcts:simulations=9").exits(0).says("12 of 24");
    assert_eq!(Vec::from_iter(pairings(&scratch, 0).into_values()), [4; 6]);
    let manifest = scratch.json("out/run.json");
    assert_eq!(manifest["league"]["retired"], serde_json::json!([]));
    assert!(manifest["config"].to_string().contains('9'));
    run("--retire v1 --unretire v1").exits(2);
    run("--unretire v9").exits(2);
}

#[cfg(unix)]
#[test]
fn an_interrupted_suite_goes_on_with_its_budget_or_its_redo_by_either_command() {
    let bot = mock::bot("do=wait while=hold diary=diary");
    let suite = "run --game tictactoe --game connect4 --agent a=random --agent b=random --games 2";
    let common = "--move-limit 1h --formats none --resume";
    for flags in
        [format!(r#"--agent "c={bot}" --budget 16"#), format!(r#"--agent "b={bot}" --redo b"#)]
    {
        for is_repeated in [false, true] {
            let scratch = Scratch::new();
            let command = |out: &str| format!("run {flags} {common} --out {out}");
            for out in ["whole", "out"] {
                scratch.topseed(&format!("{suite} {common} --out {out}")).exits(0);
            }
            scratch.topseed(&command("whole")).exits(0);
            std::fs::remove_file(scratch.path("diary")).unwrap();
            std::fs::create_dir(scratch.path("hold")).unwrap();
            let run = scratch.start(&command("out"));
            wait_until("it plays", || scratch.count("diary", "misbehaves") > 0);
            run.signal(rustix::process::Signal::INT);
            run.outcome().exits(130).says("run --resume --out out");
            std::fs::remove_dir(scratch.path("hold")).unwrap();
            let next = if is_repeated { command("out") } else { "run --resume --out out".into() };
            scratch.topseed(&next).exits(0);
            for task in ["tasks/tictactoe", "tasks/connect4"] {
                scratch.expect_same_games(&format!("whole/{task}"), &format!("out/{task}"));
            }
        }
    }
}

#[test]
fn a_task_that_a_killed_suite_never_reached_plays_only_its_budget() {
    let scratch = Scratch::new();
    let bot = mock::bot("do=wait while=hold diary=diary");
    let suite =
        "run --game tictactoe --game connect4 --agent random --move-limit 1h --formats none";
    std::fs::create_dir(scratch.path("hold")).unwrap();
    let doomed = scratch.start(&format!(r#"{suite} --agent "b={bot}" --budget 8 --out out"#));
    wait_until("it plays", || scratch.count("diary", "misbehaves") > 0);
    drop(doomed);
    std::fs::remove_dir(scratch.path("hold")).unwrap();
    scratch.topseed("run --resume --out out --formats none").exits(0);
    for task in ["tictactoe", "connect4"] {
        assert_eq!(scratch.rows(&format!("out/tasks/{task}/results.csv")).len(), 8);
    }
}
