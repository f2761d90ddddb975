//! `topseed report`: several runs together, and where it may write.

use crate::support::Scratch;

const RUN: &str = "run --game 2048 --agent random --agent greedy";

#[test]
fn a_game_that_two_runs_hold_counts_once() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --games 6 --out short")).exits(0);
    let long = scratch.topseed(&format!("{RUN} --games 10 --out long --json")).exits(0).json();
    let both = scratch.topseed("report short long --json").exits(0).says("12 games").json();
    assert_eq!(both["games"], 20);
    assert_eq!(both["standings"][0]["low"], long["standings"][0]["low"]);
    assert_eq!(both["warnings"][0]["code"], "skipped-rows");
    let twice = scratch.topseed("report long/results.csv ./long/results.csv --json").exits(0);
    assert_eq!(twice.json()["games"], 20);
}

#[test]
fn runs_on_other_seeds_are_more_deals_in_whatever_order_they_are_named() {
    let scratch = Scratch::new();
    for seed in 1..=3 {
        scratch.topseed(&format!("{RUN} --games {} --seed {seed} --out {seed}", 2 * seed)).exits(0);
    }
    let [one, other] = ["1 2 3", "3 1 2"]
        .map(|runs| scratch.topseed(&format!("report {runs} --json")).exits(0).json());
    assert_eq!((&one["games"], &one["pairs"]), (&24.into(), &other["pairs"]));
    // Two seeds on one deal's number would be averaged, and move the paired difference.
    let mean = |rank: usize| one["standings"][rank]["mean"].as_f64().unwrap();
    let difference = one["pairs"][0]["difference"].as_f64().unwrap();
    assert!((difference - (mean(0) - mean(1))).abs() < 1e-6);
}

#[test]
fn runs_of_other_settings_and_a_lone_two_seat_agent_are_refused() {
    let scratch = Scratch::new();
    for (game, out) in [("tictactoe", "plain"), ("tictactoe --openings 2", "opened")] {
        let run = format!("run --game {game} --agent random --agent greedy --games 2 --out {out}");
        scratch.topseed(&run).exits(0);
    }
    scratch.topseed("report plain opened").exits(2).says("report them apart");
    scratch.topseed("report plain --only greedy").exits(2).says("name at least two");
}

#[test]
fn reports_replace_earlier_reports_and_no_file_of_the_user() {
    let scratch = Scratch::new();
    let games = "first,second,result\na,b,1\nb,a,1\n";
    scratch.write("games.csv", games);
    for _ in 0..2 {
        scratch.topseed("report games.csv --out ours").exits(0);
    }
    for (folder, file) in [("a", "standings.csv"), ("b", "charts/tiles.png"), ("c", "summary.json")]
    {
        let path = format!("{folder}/{file}");
        scratch.write(&path, games);
        scratch
            .topseed(&format!("report games.csv --out {folder}"))
            .exits(2)
            .says("another folder");
        assert_eq!(scratch.read(&path), games);
    }
}

#[test]
fn a_report_gives_the_flags_that_decided_its_ranking() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --games 2 --out a")).exits(0);
    scratch.topseed("report a --relative").exits(0);
    assert!(scratch.read("a/report.md").contains("--games 2\ntopseed report a --relative\n"));
}

#[test]
fn pairings_that_share_under_ten_deals_are_warned_of() {
    let warned = |flags: &str| {
        let run = format!("run --game connect4 --agent a=random --agent b=random {flags} --json");
        Scratch::new().topseed(&run).exits(0).stdout.contains("few-deals")
    };
    let flags = ["--games 18 --agent c=random", "--games 20 --agent c=random", "--games 18"];
    assert_eq!(flags.map(warned), [true, false, false]);
}
