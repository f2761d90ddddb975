//! The flags that say how `run` and `report` show their results.

use std::fs;

use crate::support::Scratch;

const DUEL: &str = "run --game tictactoe --agent random --agent greedy --games 20";

#[cfg(feature = "charts")]
#[test]
fn a_run_takes_an_anchor_a_title_a_size_and_formats() {
    let scratch = Scratch::new();
    let flags = "--anchor random --title Duel --size 640x400 --theme dark --formats svg,pdf,csv";
    scratch.topseed(&format!("{DUEL} {flags} --out run")).exits(0).prints("Duel: tictactoe");
    let summary = scratch.json("run/summary.json");
    assert_eq!(summary["standings"][1]["elo"], 0.0);
    let svg = scratch.read("run/charts/ratings.svg");
    assert!(svg.contains(r#"width="640" height="400""#) && svg.contains("<title>Duel</title>"));
    assert!(fs::read(scratch.path("run/charts/ratings.pdf")).unwrap().starts_with(b"%PDF"));
    let rows = scratch.rows("run/charts/ratings.csv");
    assert_eq!(rows[0]["Elo rating"], summary["standings"][0]["elo"].to_string());
    assert!(!scratch.path("run/charts/ratings.png").exists());

    scratch.topseed("report run --formats none").exits(0);
    assert_eq!(fs::read_dir(scratch.path("run/charts")).unwrap().count(), 0);
    assert!(!scratch.read("run/report.md").contains("charts/"));
}

#[test]
fn a_wrong_flag_is_refused_before_any_game_is_played() {
    let scratch = Scratch::new();
    for (flags, advice) in [
        ("--anchor rnadom", "did you mean `random`?"),
        ("--anchor random --rank-by score", "no ratings to anchor"),
        ("--formats svg,gif", "`gif` is not a format"),
        ("--size 50x50", "100 to 8000"),
    ] {
        scratch.topseed(&format!("{DUEL} {flags} --out run")).exits(2).says(advice);
        assert!(!scratch.path("run/results.csv").exists());
    }
}

#[test]
fn the_summary_has_each_agents_swept_values() {
    let scratch = Scratch::new();
    let agents = "[agents]\nplain = 'random'\nm = { kind = 'mcts', simulations = [2, 30] }";
    scratch.write("sweep.toml", format!("game = 'tictactoe'\ngames = 2\n{agents}"));
    let summary = scratch.topseed("run sweep.toml --formats none --json").exits(0).json();
    let standings = summary["standings"].as_array().unwrap().iter();
    let mut swept: Vec<_> = standings.map(|standing| standing["sweep"].to_string()).collect();
    swept.sort();
    assert_eq!(swept, [r#"{"simulations":2}"#, r#"{"simulations":30}"#, "{}"]);
}

#[test]
fn the_page_has_the_true_best_and_worst_game_though_they_were_not_recorded() {
    let scratch = Scratch::new();
    let run = "run --game 2048:size=3 --agent random --games 60 --record 1 --formats none";
    let summary = scratch.topseed(&format!("{run} --out run --json")).exits(0).json();
    let page = scratch.read("run/report.html").replace(',', "");
    for (which, key) in [("Best", "max"), ("Worst", "min")] {
        let score = summary["standings"][0][key].as_f64().unwrap();
        assert!(page.contains(&format!("{which} of random: {score} (game")), "{which}");
    }
}

#[cfg(unix)]
#[test]
fn the_replay_hint_names_the_program_that_was_run() {
    use std::os::unix::process::CommandExt;

    let scratch = Scratch::new();
    let mut command = scratch.command(&format!("{DUEL} --formats none --out run"));
    assert!(command.arg0("target/release/nim").output().unwrap().status.success());
    assert!(scratch.read("run/report.html").contains("\"nim replay run 0\""));
}

#[test]
fn moves_from_a_book_or_by_chance_are_no_agents_own() {
    let scratch = Scratch::new();
    scratch.write("book.txt", "4 0\n");
    scratch
        .topseed(&format!("{DUEL} --book book.txt --openings 1 --formats none --out run"))
        .exits(0);
    let replay = scratch.topseed("replay run 0").exits(0).prints("2. book opening: 0");
    replay.prints("3. random opening: ").prints("4. greedy plays ");
    assert!(scratch.read("run/report.html").contains(r#""openings":{"book":2,"random":1}"#));
}
