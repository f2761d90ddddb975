//! What a check writes, and what it must leave alone.

use std::process::Command;

use super::WEAKER;
use crate::support::Scratch;

#[test]
fn exports_replace_no_file_of_the_users_and_are_refused_before_any_game() {
    let scratch = Scratch::new();
    let config = "game = 'tictactoe'";
    scratch.write("c.toml", config);
    scratch.write("other.xml", "<testsuites name=\"pytest\"/>");
    for flags in
        ["--junit c.toml", "--markdown c.toml", "--junit other.xml", "--junit c.toml/j.xml"]
    {
        scratch.topseed(&format!("{WEAKER} {flags} --out games")).exits(2);
    }
    assert_eq!(scratch.read("c.toml"), config);
    assert!(!scratch.path("games").exists());
    for _ in 0..2 {
        scratch.topseed(&format!("{WEAKER} --junit j.xml --max-games 4")).exits(3);
    }
}

#[test]
fn the_chart_of_a_files_check_replaces_only_its_own() {
    let scratch = Scratch::new();
    scratch.write("r.csv", super::flags::pairs([0, 0, 60, 0, 0]));
    scratch.write("mine/charts/llr.svg", "precious");
    let command = "check --results r.csv --candidate a --baseline b --out";
    scratch.topseed(&format!("{command} mine")).exits(2);
    assert_eq!(scratch.read("mine/charts/llr.svg"), "precious");
    for _ in 0..2 {
        scratch.topseed(&format!("{command} new")).exits(0);
    }
}

#[test]
fn the_games_of_an_early_pass_pass_again_as_results() {
    let scratch = Scratch::new();
    scratch.write("book.txt", "I\nO\nT\n");
    scratch.write("book.toml", "game='tetris:height=6'\nbook='book.txt'\nbook_order='sequential'");
    let test = |command: &str| {
        let verdict = scratch.topseed(&format!("check {command} --json")).exits(0).json();
        let llr = verdict["checks"][0]["llr"].as_f64().unwrap();
        assert!(llr < 2.9, "the test for clear cases must decide");
        (verdict["checks"][0]["games"].as_u64().unwrap(), (llr * 1e6).round())
    };
    let agents = "--candidate greedy --baseline random";
    let played = test(&format!("book.toml --seed 17 {agents} --out book"));
    assert_eq!(test(&format!("--results book {agents}")), played);

    let played = test(&format!("--game kuhn --seed 3 {agents}"));
    let run = "run --game kuhn --seed 3 --agent greedy --agent random --rank-by score";
    scratch.topseed(&format!("{run} --games {} --formats none --out run", played.0)).exits(0);
    assert_eq!(test(&format!("--results run {agents}")), played);
}

#[test]
fn a_verdict_is_given_where_its_games_cannot_be_saved() {
    let scratch = Scratch::new();
    scratch.write("reports", "a file in the way");
    let checked = scratch.topseed(&format!("{WEAKER} --json")).exits(1).json();
    assert_eq!(checked["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn uncommitted_changes_are_another_point_of_a_history() {
    let scratch = Scratch::new();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        assert!(
            git.args(arguments.split(' '))
                .current_dir(scratch.path(""))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let label = || {
        scratch.topseed(&format!("{WEAKER} --max-games 20 --history h.csv")).exits(3);
        scratch.rows("h.csv").pop().unwrap().remove("label").unwrap()
    };
    scratch.write("bot.txt", "one");
    scratch.write("h.csv", "");
    ["init -q", "add .", "commit -qm first"].into_iter().for_each(git);
    let committed = label();
    assert_eq!(label(), committed);
    scratch.write("bot.txt", "two");
    let changed = label();
    scratch.write("bot.txt", "three");
    assert!(changed != committed && label() != changed);
}

#[cfg(unix)]
#[test]
fn an_interrupted_check_saves_its_games_and_prints_a_command_that_goes_on() {
    use rustix::process::{Pid, Signal, kill_process};

    let scratch = Scratch::new();
    let bot = crate::mock::bot("diary=diary");
    let command = format!(
        r#"check --game connect4 --candidate "a={bot}" --baseline random --tolerance 0.01 --max-games 1000000 --threads 1"#
    );
    let child = scratch.command(&command).spawn().unwrap();
    let games = || {
        std::fs::read_to_string(scratch.path("diary"))
            .unwrap_or_default()
            .matches(r#""type":"end""#)
            .count()
    };
    while games() < 40 {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let stopped = crate::support::Outcome::from(child.wait_with_output().unwrap()).exits(130);
    let (_, resume) = stopped.stderr.trim().rsplit_once("topseed ").unwrap();
    let folder = resume.split(' ').rev().nth(1).unwrap();
    let saved = scratch.rows(&format!("{folder}/results.csv")).len();
    assert!(saved > 0, "{}", stopped.stderr);
    let resumed = scratch
        .topseed(&format!("{} --json", resume.replace("1000000", &(saved + 10).to_string())));
    assert_eq!(resumed.exits(3).json()["checks"][0]["games"], saved + 10);
}
