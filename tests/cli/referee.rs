//! Games that another program plays out.

use std::fs;

use crate::mock;
use crate::support::Scratch;

pub const SOLO: &str = "agent={agent} deal={deal}";
pub const DUEL: &str = "first={first} second={second} deal={deal}";

/// A run into `out` with agents of strength 2 and 5. Without `seed=`, those are their scores.
pub fn run(seats: &str, options: &str, flags: &str) -> String {
    let referee = mock::referee(&format!("{seats} {options}"));
    let out = if flags.contains("--out") { "" } else { "--out out" };
    format!(
        r#"run --referee "{referee}" --agent "low=exec:p 2" --agent "high=exec:p 5" {out} {flags}"#
    )
}

#[test]
fn each_form_of_result_ranks_the_agents_whichever_way_is_better() {
    let scratch = Scratch::new();
    for (seats, form, column, expected) in [
        (DUEL, "scores", "result", ["0", "1"]),
        (DUEL, "ranks", "result", ["0", "1"]),
        (DUEL, "integers", "result", ["0", "1"]),
        (SOLO, "scores", "score", ["2", "5"]),
        (SOLO, "integers", "score", ["2", "5"]),
        (SOLO, "stdout", "score", ["2", "5"]),
        (SOLO, "stderr", "score", ["2", "5"]),
    ] {
        let arguments = run(seats, &format!("as={form}"), "--games 2 --overwrite --json");
        let best = |flag| {
            scratch.topseed(&format!("{arguments} {flag}")).exits(0).json()["standings"][0]["agent"]
                .clone()
        };
        assert_eq!(best(""), "high");
        assert_eq!(scratch.column("out/results.csv", column)[..2], expected);
        let row = &scratch.rows("out/results.csv")[0];
        assert_eq!([&row["moves"], &row["end"], &row["trace"]], ["", "over", ""]);
        assert_eq!(best("--lower-is-better"), if form == "ranks" { "high" } else { "low" });
    }
}

#[test]
fn a_fault_that_the_referee_reports_is_a_forfeit() {
    for (form, cause) in [("scores", "timeout"), ("ranks", "crash"), ("integers", "crash")] {
        let scratch = Scratch::new();
        let flags = "--agent 'bad=exec:p -1' --gauntlet bad --games 2 --lower-is-better";
        scratch.topseed(&run(DUEL, &format!("as={form} do=chatter"), flags)).exits(0);
        assert_eq!(scratch.column("out/results.csv", "fault"), [cause; 4]);
        assert_eq!(scratch.column("out/results.csv", "result"), ["1", "0", "1", "0"]);
        let note = &scratch.column("out/forfeits.csv", "note")[0];
        assert!(note.starts_with("bad forfeited") && note.ends_with("about to chatter"), "{note}");
    }
}

#[test]
fn both_games_of_a_deal_share_a_seed_and_arguments_meet_no_shell() {
    let scratch = Scratch::new();
    let flags =
        r#"--agent "odd=exec:p '$(touch x); {seed}' 3" --gauntlet odd --games 4 --threads 1"#;
    scratch.topseed(&run(DUEL, "seed={seed} diary=diary", flags)).exits(0);
    let diary = scratch.read("diary");
    let calls = diary.lines().filter_map(|line| line.split_once(" arguments "));
    let calls: Vec<Vec<String>> =
        calls.map(|(_, words)| serde_json::from_str(words).unwrap()).collect();
    assert_eq!(calls[0][..3], ["first=p 2", "second=p '$(touch x); {seed}' 3", "deal=0"]);
    assert_eq!(calls[1][1], "second=p 2");
    let seeds: Vec<i32> =
        calls.iter().map(|call| call[3]["seed=".len()..].parse().unwrap()).collect();
    assert_eq!(seeds, [[seeds[0]; 4], [seeds[4]; 4]].concat());
    assert!(seeds[0] != seeds[4] && seeds[0] > 0 && !scratch.path("x").exists());
}

#[test]
fn metrics_are_columns_in_the_same_bytes_however_late_they_appear() {
    let scratch = Scratch::new();
    let play = |flags: &str| scratch.topseed(&run(SOLO, "seed={seed} as=metrics", flags)).exits(0);
    play("--games 12 --threads 1 --out whole");
    let results = scratch.read("whole/results.csv");
    assert!(results.lines().next().unwrap().ends_with("trace,'=early,depth,late,metric_score"));
    assert!(results.lines().nth(1).unwrap().ends_with(",,0,,") && results.ends_with(",1,11,,7\n"));
    play("--games 12 --threads 7 --out threads");
    play("--games 2 --out grown");
    play("--games 12 --out grown --resume");
    for n in 1..=5 {
        play(&format!("--games 12 --shard {n}/5 --out parts/{n}"));
    }
    scratch.topseed("merge parts --out merged").exits(0);
    for other in ["threads", "grown", "merged"] {
        scratch.expect_same_games("whole", other);
    }
}

#[test]
fn input_is_fed_to_the_referee_and_relative_ranks_by_shares() {
    let scratch = Scratch::new();
    let referee = mock::referee(&format!("{SOLO} as=stderr"));
    let keys = "input = 'in/{deal:04}.txt'\nrelative = true\ngames = 2";
    let agents = "[agents]\nlow = 'exec:p 2'\nhigh = 'exec:p 5'";
    scratch.write("my contest/a.toml", format!("referee = {referee:?}\n{keys}\n{agents}"));
    scratch.write("my contest/in/0000.txt", "1");
    let arguments = "run 'my contest/a.toml' --out out --json";
    scratch.topseed(arguments).exits(2).says("a.toml:2").says("0001.txt");
    scratch.write("my contest/in/0001.txt", "1000");
    let summary = scratch.topseed(arguments).exits(0).json();
    assert_eq!(scratch.column("out/results.csv", "score"), ["2", "5", "2000", "5000"]);
    let [best, other] = [0, 1].map(|rank| summary["standings"][rank]["mean"].as_f64().unwrap());
    assert!(best <= 100.0 && (other / best - 0.4).abs() < 1e-9, "{best} {other}");
    let command = scratch.topseed("replay out 3").exits(0).stdout;
    if cfg!(unix) {
        let mut shell = std::process::Command::new("sh");
        let pasted = shell.args(["-c", &command]).current_dir(scratch.path("")).output().unwrap();
        assert_eq!(pasted.stderr, b"Score = 5000\n", "{command}");
    }
    scratch.topseed("replay out 4").exits(2).says("no game 4");
}

#[test]
fn a_testers_cost_of_zero_is_a_wrong_answer_unless_it_is_real() {
    let arguments = run(SOLO, "as=stderr", "--agent 'wrong=exec:p 0' --games 2 --lower-is-better");
    let failed = Scratch::new().topseed(&format!("{arguments} --json")).exits(0).json();
    let last = &failed["standings"][2];
    assert!(last["agent"] == "wrong" && last["faults"] == 2, "{failed}");
    let real = Scratch::new().topseed(&format!("{arguments} --zero-is-real --json")).exits(0);
    assert_eq!(real.json()["standings"][0]["agent"], "wrong");
    let relative = Scratch::new().topseed(&format!("{arguments} --relative --json")).exits(0);
    assert_eq!(relative.json()["standings"][2]["agent"], "wrong");
}

#[test]
fn a_file_that_a_flag_names_is_found_from_the_folder_of_the_config() {
    let scratch = Scratch::new();
    let referee = mock::referee(SOLO);
    scratch.write("contest/a.toml", format!("referee = {referee:?}\nagents = ['exec:./old 2']"));
    scratch.write("new", "");
    scratch.topseed("run contest/a.toml --agent 'exec:./new 5' --games 1 --out out").exits(0);
    scratch.topseed("run --resume --out out --games 2").exits(0);
    scratch.topseed("replay out 2").exits(0).prints("agent=./old 2");
    let moved = format!("..{}new", std::path::MAIN_SEPARATOR);
    scratch.topseed("replay out 3").exits(0).prints(&moved);
    scratch.write("new", "changed");
    scratch.topseed("run --resume --out out --games 3").exits(2).says(&moved);
}

#[test]
fn a_failed_game_is_tried_again_then_left_missing_until_resumed() {
    for (fault, cause, limit) in [
        ("crash", "it failed", "1m"),
        ("quit", "printed no result", "1m"),
        ("hang", "past `game_limit`", "1s"),
        ("ramble", "past `game_limit`", "1s"),
    ] {
        let scratch = Scratch::new();
        // A folder, since a file that the command names must not change.
        fs::create_dir(scratch.path("broken")).unwrap();
        let options = format!("do={fault} at=1 while=broken roll=roll");
        let arguments = run(DUEL, &options, &format!("--games 6 --threads 2 --game-limit {limit}"));
        scratch.topseed(&arguments).exits(3).says(cause).says("--resume");
        assert_eq!(scratch.column("out/results.csv", "id"), ["0", "1", "4", "5"]);
        assert_eq!(scratch.column("out/results.csv", "end"), ["over"; 4]);
        assert_eq!(scratch.count("out/logs/referee.failures.log", &format!("about to {fault}")), 2);
        assert_eq!(mock::roll_call(&scratch.path("roll")).len(), 8);
        scratch.expect_no_survivor(8);
        fs::remove_dir(scratch.path("broken")).unwrap();
        scratch.topseed("run --resume --out out --game-limit 1m").exits(0).says("4 of 6");
        scratch.topseed(&run(DUEL, "", "--games 6 --out whole")).exits(0);
        scratch.expect_same_games("whole", "out");
    }
}

#[test]
fn a_single_failure_costs_nothing() {
    let scratch = Scratch::new();
    scratch.topseed(&run(DUEL, "do=crash once=mark", "--games 2")).exits(0);
    assert!(scratch.path("mark").exists());
}

#[test]
fn one_bad_first_deal_does_not_stop_a_run() {
    let flags = "--agent 'c=exec:p 1' --games 4 --threads 1";
    Scratch::new().topseed(&run(DUEL, "do=crash at=0", flags)).exits(3);
}

#[test]
fn a_referee_that_always_fails_stops_the_run_and_can_then_be_mended() {
    let scratch = Scratch::new();
    let stopped = scratch.topseed(&run(DUEL, "do=crash", "--games 100000 --threads 1")).exits(2);
    stopped
        .says("first games all failed")
        .says("'first=p 5' 'second=p 2' deal=1")
        .says("about to crash");
    scratch.topseed(&run(DUEL, "", "--games 2 --resume")).exits(0);
    scratch.topseed(&run(DUEL, "as=ranks", "--games 2 --resume")).exits(2).says("`referee`");
    let missing = "run --referee './missing {agent}' --agent exec:p";
    scratch.topseed(missing).exits(2).says("can't start `./missing`");
}

#[test]
fn a_referee_whose_file_changed_is_refused() {
    let (scratch, arguments) = (Scratch::new(), run(SOLO, "rules", "--games 1 --resume"));
    scratch.write("rules", "1");
    scratch.topseed(&arguments).exits(0);
    scratch.write("rules", "2");
    scratch.topseed(&arguments).exits(2).says("file rules has changed");
}

#[test]
fn nothing_that_a_referee_starts_outlives_the_run() {
    let scratch = Scratch::new();
    scratch.topseed(&run(DUEL, "children=yes roll=roll", "--games 2")).exits(0);
    scratch.expect_no_survivor(6);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_referee_and_records_no_failure() {
    let scratch = Scratch::new();
    let run = scratch.start(&run(DUEL, "do=hang children=yes roll=roll diary=diary", ""));
    mock::watch::wait_until("the referee hangs", || scratch.count("diary", "misbehaves") > 0);
    run.signal(rustix::process::Signal::TERM);
    run.outcome().exits(130);
    scratch.expect_no_survivor(3);
    assert!(scratch.rows("out/results.csv").is_empty() && !scratch.path("out/logs").exists());
}

#[test]
fn mistakes_in_a_refereed_config_are_named() {
    for (arguments, mistake) in [
        (run(SOLO, "{sede}", ""), "unknown placeholder {sede}"),
        (run(SOLO, "{first}", ""), "{first} and {second}"),
        (run(SOLO, "", "--agent mcts"), "`mcts` isn't an external program"),
        (run(DUEL, "", "--relative"), "`relative` is for solo games"),
        (run(DUEL, "", "--openings 2"), "`openings` is up to the referee"),
        ("run --game 2048 --input in.txt".into(), "needs a `referee`"),
    ] {
        Scratch::new().topseed(&arguments).exits(2).says(mistake);
    }
}
