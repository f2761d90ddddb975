//! Games that a long-lived program plays out.

use std::collections::BTreeSet;

use crate::mock::{host, roll_call};
use crate::support::{Outcome, Scratch};

const AGENTS: &str = "--agent strong=hosted:6 --agent weak=hosted:0";

fn run(scratch: &Scratch, options: &str, rest: &str) -> Outcome {
    scratch.topseed(&format!(r#"run --host "{}" {rest}"#, host(options)))
}

/// The lines that the hosts were sent, each with its process.
fn heard(scratch: &Scratch, kind: &str) -> Vec<(String, serde_json::Value)> {
    let diary = scratch.read("diary");
    let lines = diary.lines().filter_map(|line| line.split_once(' '));
    let messages = lines.filter(|(_, line)| line.starts_with(&format!(r#"{{"type":"{kind}""#)));
    messages.map(|(id, line)| (id.into(), serde_json::from_str(line).unwrap())).collect()
}

#[test]
fn one_host_for_each_thread_plays_the_same_games_as_one_alone() {
    let scratch = Scratch::new();
    run(&scratch, "diary=diary roll=roll", &format!("{AGENTS} --threads 3 --out three")).exits(0);
    run(&scratch, "", &format!("{AGENTS} --threads 1 --out one")).exits(0);
    assert_eq!(scratch.read("one/results.csv"), scratch.read("three/results.csv"));
    assert_eq!(scratch.json("one/summary.json")["standings"][0]["agent"], "strong");

    let starts = heard(&scratch, "start");
    let expected = r#"{"type":"start","protocol":1,"agents":{"strong":"6","weak":"0"}}"#;
    assert!(starts.len() <= 3);
    assert_eq!(scratch.read("diary").matches(expected).count(), starts.len());
    assert_eq!(roll_call(&scratch.path("roll")), vec![false; starts.len()]);
    let games = heard(&scratch, "game");
    let seeds: BTreeSet<_> = games.iter().map(|(_, game)| game["seed"].as_u64()).collect();
    assert_eq!((games.len(), seeds.len()), (100, 50));
}

#[test]
fn times_and_records_reach_the_report_and_the_replay() {
    let scratch = Scratch::new();
    run(&scratch, "", &format!("{AGENTS} --games 10 --record 1 --out run")).exits(0);
    let timings = scratch.rows("run/timings.csv");
    assert_eq!([&timings[0]["moves"], &timings[0]["micros"]], ["20", "1000"]);
    assert_eq!(scratch.rows("run/moves.csv").len(), 2);
    assert!(scratch.read("run/report.html").contains(r"the \u003cboard>"));
    scratch.topseed("replay run 1").exits(0).prints("weak plays up\nthe <board>\n\nstrong plays 7");
    scratch.topseed("replay run 2").exits(0).prints(r#""agents":["strong","weak"]"#);
}

#[test]
fn the_host_says_how_many_seats_there_are_and_what_to_rank_by() {
    let scratch = Scratch::new();
    let three = format!("{AGENTS} --agent fair=hosted:3 --games 30");
    run(&scratch, "seats=3 payoffs=yes", &format!("{three} --out score")).exits(0);
    let summary = scratch.json("score/summary.json");
    assert_eq!((&summary["seats"], &summary["rank_by"]), (&3.into(), &"score".into()));
    run(&scratch, "seats=3 payoffs=yes", &format!("{three} --rank-by wins --out wins")).exits(0);
    assert_eq!(scratch.json("wins/summary.json")["rank_by"], "wins");
    run(&scratch, "seats=1", &format!("{three} --out solo")).exits(0);
    assert_eq!(scratch.json("solo/summary.json")["kind"], "solo");
}

#[test]
fn a_hosts_tasks_are_a_suite() {
    let scratch = Scratch::new();
    let rest = format!("{AGENTS} --tasks 1 --tasks 2 --games 4 --formats none --out run");
    run(&scratch, "seats={task}", &rest).exits(0);
    assert_eq!(scratch.json("run/summary.json")["tasks"][1]["task"], "2");
    assert_eq!(
        [1, 2].map(|task| scratch.json(&format!("run/tasks/{task}/run.json"))["seats"] == task),
        [true; 2]
    );
    scratch.topseed("run --resume --out run --games 6 --formats none").exits(0);
    assert_eq!(scratch.rows("run/tasks/2/results.csv").len(), 6);
    run(&scratch, "", &rest).exits(2).says("{task}");
}

#[test]
fn params_sweep_a_hosted_agents_text() {
    let scratch = Scratch::new();
    let agent = r#"net = { kind = "hosted", text = "{step}", params = { step = [1, 9] } }"#;
    scratch.write("c.toml", format!("host = {:?}\n[agents]\n{agent}", host("diary=diary")));
    scratch.topseed("run c.toml --games 20 --out run").exits(0);
    assert_eq!(heard(&scratch, "start")[0].1["agents"].to_string(), r#"{"net-1":"1","net-9":"9"}"#);
    assert_eq!(scratch.json("run/summary.json")["standings"][0]["agent"], "net-9");
}

#[test]
fn a_host_that_dies_or_hangs_is_restarted_and_its_game_tried_again() {
    for fault in ["crash", "hang", "chatter"] {
        let scratch = Scratch::new();
        let rest = format!("{AGENTS} --games 10 --threads 1 --game-limit 1s");
        run(
            &scratch,
            &format!("do={fault} at=3 once=once roll=roll"),
            &format!("{rest} --out hurt"),
        )
        .exits(0);
        run(&scratch, "", &format!("{rest} --out whole")).exits(0);
        assert_eq!(scratch.read("hurt/results.csv"), scratch.read("whole/results.csv"), "{fault}");
        assert_eq!(roll_call(&scratch.path("roll")), [false, false], "{fault}");
    }
}

#[test]
fn a_hosts_second_answer_is_never_taken_for_another_games_result() {
    let scratch = Scratch::new();
    let rest = format!("{AGENTS} --games 10 --threads 1 --overwrite");
    run(&scratch, "", &format!("{rest} --out whole")).exits(0);
    let without_ids = ["twice=0", "twice=40"].into_iter().filter(|_| cfg!(target_os = "linux"));
    for options in without_ids.chain(["ids=yes twice=0", "ids=yes twice=40"]) {
        run(&scratch, options, &format!("{rest} --out twice")).exits(0);
        assert_eq!(
            scratch.read("twice/results.csv"),
            scratch.read("whole/results.csv"),
            "{options}"
        );
    }
}

#[test]
fn games_in_flight_give_the_same_results_in_any_order_and_after_any_mishap() {
    let scratch = Scratch::new();
    let rest = format!("{AGENTS} --games 60 --game-limit 1s --formats none");
    run(&scratch, "", &format!("{rest} --out whole")).exits(0);
    let mishaps = ["", "twice=0", "do=crash at=5", "do=chatter at=5", "do=hang at=5 once=once"];
    for (number, mishap) in mishaps.into_iter().enumerate() {
        let options = format!("ids=yes flight=16 diary=diary {mishap}");
        run(&scratch, &options, &format!("{rest} --threads 2 --out {number}")).exits(0);
        let results = scratch.read(&format!("{number}/results.csv"));
        assert_eq!(results, scratch.read("whole/results.csv"), "{mishap}");
        if number == 0 {
            assert_eq!(heard(&scratch, "game").len(), 60);
        }
    }
    run(&scratch, "flight=16", &format!("{rest} --out none")).exits(2).says("no `id`");
}

#[test]
fn a_check_with_games_in_flight_stops_at_the_same_game() {
    let scratch = Scratch::new();
    let check = |options| {
        let agents = "--candidate hosted:2 --baseline hosted:0 --json";
        let verdict = scratch.topseed(&format!(r#"check --host "{}" {agents}"#, host(options)));
        verdict.exits(0).json()["checks"][0]["sentence"].clone()
    };
    assert_eq!(check("ids=yes flight=5000"), check(""));
}

#[test]
fn games_that_fail_twice_are_left_for_resume() {
    let scratch = Scratch::new();
    // A folder, since a file that the command names is taken for its code.
    std::fs::create_dir(scratch.path("broken")).unwrap();
    let rest = format!("{AGENTS} --agent cursed=hosted:13 --games 4");
    run(&scratch, "do=crash with=13 while=broken", &format!("{rest} --out run")).says("no result");
    assert_eq!(scratch.rows("run/results.csv").len(), 4);
    assert!(scratch.read("run/logs/host.log").contains("about to crash"));
    std::fs::remove_dir(scratch.path("broken")).unwrap();
    scratch.topseed("run --resume --out run").exits(0);
    run(&scratch, "", &format!("{rest} --out whole")).exits(0);
    assert_eq!(scratch.read("run/results.csv"), scratch.read("whole/results.csv"));
}

#[test]
fn an_error_that_the_host_reports_is_no_agents_fault_and_costs_no_restart() {
    let scratch = Scratch::new();
    let rest = "--agent fine=hosted:1 --agent unlucky=hosted:13 --games 3 --threads 1 --out run";
    run(&scratch, "seats=1 error=yes with=13 roll=roll", rest).says("the board caught fire");
    assert_eq!(scratch.rows("run/results.csv").len(), 3);
    assert!(scratch.rows("run/forfeits.csv").is_empty());
    assert_eq!(roll_call(&scratch.path("roll")).len(), 1);
}

#[test]
fn shards_merge_into_the_whole_run_and_a_changed_agent_is_not_resumed() {
    let scratch = Scratch::new();
    for (shard, out) in [("--shard 1/2", "a"), ("--shard 2/2", "b"), ("", "whole")] {
        run(&scratch, "", &format!("{AGENTS} --games 20 {shard} --out {out}")).exits(0);
    }
    scratch.topseed("merge a b --out merged").exits(0);
    assert_eq!(scratch.read("merged/results.csv"), scratch.read("whole/results.csv"));
    run(&scratch, "", "--agent strong=hosted:7 --agent weak=hosted:0 --resume --out whole")
        .exits(2)
        .says("it was hosted:6 and is now hosted:7");
}

#[test]
fn a_check_gives_one_host_each_new_set_of_agents() {
    let scratch = Scratch::new();
    let config = format!(
        r#"host = {:?}
        agents = {{ a = "hosted:9", b = "hosted:5", c = "hosted:0" }}
        check = [{{ candidate = "a", baseline = "b" }}, {{ candidate = "c", baseline = "a" }}]"#,
        host("diary=diary")
    );
    scratch.write("c.toml", config);
    let verdict = scratch.topseed("check c.toml --threads 1 --json").exits(1).json();
    assert_eq!([0, 1].map(|check| verdict["checks"][check]["verdict"].clone()), ["pass", "fail"]);
    let processes: BTreeSet<_> = heard(&scratch, "start").into_iter().map(|(id, _)| id).collect();
    assert_eq!(processes.len(), 1);
}

#[test]
fn a_floor_on_time_never_passes_for_want_of_times() {
    let scratch = Scratch::new();
    for (options, limit, code) in [("", "1ms", 0), ("", "10us", 1), ("timeless=yes", "1ms", 3)] {
        let check = format!(r#"check = [{{ agent = "a", max_time_per_move = "{limit}" }}]"#);
        let host = host(&format!("seats=1 {options}"));
        scratch.write("c.toml", format!("host = {host:?}\nagents = ['a=hosted:1']\n{check}"));
        scratch.topseed("check c.toml").exits(code);
    }
}

#[test]
fn mistakes_are_named_before_any_game() {
    let scratch = Scratch::new();
    for (options, rest, message) in [
        ("", "--agent random", "write hosted:TEXT"),
        ("", "--max-moves 9", "`max_moves` is up to the host"),
        ("", "--input in.txt", "`input` needs a `referee`"),
        ("seats=17", "", "use 1 to 16 seats"),
        ("do=crash at=start", "", "about to crash"),
        ("do=chatter at=start", "", "send debug prints to standard error"),
    ] {
        run(&scratch, options, &format!("{AGENTS} {rest} --out run")).exits(2).says(message);
    }
    run(&scratch, "", "").exits(2).says("the host has no agents");
    scratch
        .topseed("run --game pig --agent hosted:1 --agent random")
        .exits(2)
        .says("needs a `host`");
    run(&scratch, "diary=diary", &format!("{AGENTS} --openings 2 --games 2 --out run")).exits(0);
    assert_eq!(heard(&scratch, "start")[0].1["openings"], 2);
}

#[test]
fn probe_passes_a_good_host_and_names_a_bad_ones_fault() {
    let scratch = Scratch::new();
    let probe = |options| scratch.topseed(&format!(r#"probe hosted:1 --host "{}""#, host(options)));
    probe("").exits(0).prints("it plays the same games").prints("The host follows the protocol.");
    probe("do=crash at=1").exits(1).prints("about to crash");
    probe("stubborn=yes").exits(1).prints("a second `start` must replace its agents");
}

#[test]
fn a_tuning_loads_the_host_once() {
    let scratch = Scratch::new();
    let range = "{ min = 0, max = 9, start = 1 }";
    let agent =
        format!(r#"net = {{ kind = "hosted", text = "{{n}}", params = {{ n = {range} }} }}"#);
    scratch.write("c.toml", format!("host = {:?}\n[agents]\n{agent}", host("roll=roll")));
    let tuned =
        scratch.topseed("tune c.toml --agent net --budget 2000 --threads 1 --json").exits(0);
    assert!(tuned.json()["best"]["n"].as_f64() > Some(5.0));
    assert_eq!(roll_call(&scratch.path("roll")), [false]);
}
