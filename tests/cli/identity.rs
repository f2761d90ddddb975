//! Whether a stored run has the same game and the same agents, and what it keeps of their secrets.

use std::fs;
use std::path::Path;

use crate::mock::{self, bot, host, referee};
use crate::support::{Outcome, Scratch};

const KEY: &str = "sesame-1234";

fn config(scratch: &Scratch, env: &str, arguments: &str) {
    let command = format!("'{}' bot diary=../diary {arguments}", mock::program().display());
    let agent = format!(r#"{{ kind = "exec", command = "{command}", env = {{ {env} }} }}"#);
    let text = format!("game = '2048:size=2'\ngames = 2\n[agents]\na = {agent}\nb = 'random'");
    scratch.write("project/c.toml", text);
}

/// The files below a folder that hold `text`.
fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files_with(&path, text));
        } else if String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(text) {
            found.push(path.display().to_string());
        }
    }
    found
}

#[test]
fn a_resumed_run_takes_its_secrets_from_the_config_and_a_rotated_key_changes_nothing() {
    let scratch = Scratch::new();
    let resume = |games| {
        scratch.topseed(&format!("run --formats none --resume --out out/run --games {games}"))
    };
    config(&scratch, &format!("API_KEY = '{KEY}', LEVEL = 'steep'"), &format!("--token {KEY}"));
    scratch.topseed("run --formats none project/c.toml --out out/run").exits(0);
    scratch.topseed("check project/c.toml --against out/baseline --update").exits(0);
    assert_eq!([KEY, "steep"].map(|text| files_with(&scratch.path("out"), text)), [[""; 0]; 2]);

    config(&scratch, "API_KEY = 'rotated-1', LEVEL = 'steep'", "--token rotated-2");
    resume(3).exits(0);
    assert!(["rotated-1", "rotated-2"].iter().all(|key| scratch.read("diary").contains(key)));
    scratch.topseed("check project/c.toml --against out/baseline").exits(0);

    config(&scratch, "API_KEY = 'rotated-1', LEVEL = 'flat'", "--token rotated-2");
    resume(4).exits(2);
    scratch.topseed("run project/c.toml --resume --out out/run --games 4").exits(2).says("`env`");
    assert!(!scratch.read("diary").contains("***"));
    assert_eq!(scratch.rows("out/run/results.csv").len(), 6);
}

#[test]
fn no_job_publishes_a_secret_or_the_way_to_the_project() {
    let scratch = Scratch::new();
    let root = scratch.path("").canonicalize().unwrap().display().to_string();
    // The bot prints its key as it crashes.
    let agent =
        bot(&format!("--api-key {KEY} url=https://me:{KEY}@host --data {root}/net do=blab at=1"));
    let solo = format!(r#"--game 2048:size=2 --agent "{agent}" --games 2"#);
    let outlets = format!("--history {root}/out/history.csv --label v1");
    let duel = format!(r#"--game tictactoe --candidate "{agent}" --baseline random"#);
    let judge = referee(&format!("agent={{agent}} --password={KEY} do=crash at=1 deal={{deal}}"));
    for job in [
        format!("run {solo} {outlets} --formats svg --out {root}/out/run"),
        format!("run {solo} --game 2048:size=3 --formats svg --out {root}/out/suite"),
        format!("run {solo} --agent random --budget 6 --formats svg --out {root}/out/league"),
        format!(
            "check {duel} {outlets} --junit out/j.xml --markdown out/m.md --out {root}/out/check"
        ),
        format!(
            r#"run --referee "{judge}" --agent "exec:a --secret {KEY} 1" --games 2 {outlets} --formats svg --out out/judged"#
        ),
        format!("report {root}/out/run --formats svg --out {root}/out/report"),
    ] {
        let outcome = scratch.topseed(&job);
        assert_ne!(outcome.code, Some(2), "{job}: {}", outcome.stderr);
        assert!(!(outcome.stdout + &outcome.stderr).contains(KEY), "{job}");
    }
    assert_eq!(files_with(&scratch.path("out"), KEY), [""; 0]);
    let mut with_paths = files_with(&scratch.path("out"), &root);
    with_paths
        .retain(|file| !["run.json", "suite.json", ".log"].iter().any(|end| file.ends_with(end)));
    assert_eq!(with_paths, [""; 0]);
    scratch.topseed("run --resume --out out/run --games 3").exits(2).says("--agent again");
    scratch.topseed(&format!(r#"run --resume --out out/run --games 3 --agent "{agent}""#)).exits(0);
}

#[test]
fn an_agent_that_does_not_repeat_is_judged_by_the_files_in_its_folder() {
    for (agent, flags, code) in [("", "", 0), ("play=unseeded", "", 2), ("", "--move-time 5s", 2)] {
        let scratch = Scratch::new();
        let run = format!(
            r#"run --formats none --game connect4 --agent "a={}" --agent b=random --out run --resume {flags}"#,
            bot(agent)
        );
        scratch.write("lib/helper.py", "DEPTH = 3");
        scratch.write("README.md", "A bot");
        scratch.topseed(&format!("{run} --games 4")).exits(0);
        scratch.write("README.md", "A good bot");
        scratch.write("lib/new.py", "");
        scratch.topseed(&format!("{run} --games 6")).exits(0);
        scratch.write("lib/helper.py", "DEPTH = 1");
        let outcome = scratch.topseed(&format!("{run} --games 8")).exits(code);
        assert_eq!(outcome.stderr.contains("lib/helper.py"), code == 2);
        scratch.topseed(&format!("{run} --games 8 --redo a")).exits(0);
    }
}

#[test]
fn a_changed_input_file_is_another_deal() {
    let scratch = Scratch::new();
    (0..30).for_each(|deal| scratch.write(&format!("in/{deal}"), "1"));
    let game = format!(
        r#"--referee "{}" --input in/{{deal}} --agent "a=exec:a 5""#,
        referee("agent={agent}")
    );
    let run = format!("run --formats none {game} --out run --resume");
    scratch.topseed(&format!("{run} --games 20")).exits(0);
    scratch.write("in/25", "2");
    scratch.topseed(&format!("{run} --games 30")).exits(0);
    scratch.write("in/25", "3");
    scratch.topseed(&format!("{run} --games 30")).exits(2).says("in/25");
    scratch.topseed(&format!("check {game} --games 2 --against run")).exits(2).says("in/25");
}

#[test]
fn a_move_limit_counts_for_built_in_agents_too() {
    let scratch = Scratch::new();
    let run =
        "run --formats none --game tictactoe --agent random --agent greedy --out run --resume";
    scratch.topseed(&format!("{run} --games 2 --move-limit 20s")).exits(0);
    for flags in ["", "--move-limit 30s", "--move-limit 10s --redo random"] {
        scratch.topseed(&format!("{run} --games 4 {flags}")).exits(2).says("`move_limit`");
    }
    scratch.topseed(&format!("{run} --games 4 --move-limit 30s --redo random")).exits(0);
}

#[test]
fn changed_games_are_not_put_down_to_the_candidate_once_the_host_has_changed() {
    let scratch = Scratch::new();
    let check = |strength: u32, flags: &str| {
        let agents = format!("--agent new=hosted:{strength} --agent old=hosted:3 --gauntlet new");
        let host = host("rules.txt");
        scratch.topseed(&format!(
            r#"check --host "{host}" {agents} --games 20 --against base {flags}"#
        ))
    };
    scratch.write("rules.txt", "one");
    check(3, "--update").exits(0);
    scratch.write("rules.txt", "two");
    assert_ne!(check(3, "").code, Some(2));
    check(9, "").exits(2).says("rules.txt");
}

#[test]
fn the_command_of_a_run_that_has_grown_twice_plays_the_same_games() {
    let scratch = Scratch::new();
    scratch
        .topseed("run --formats none --game 2048:size=2 --agent random --games 1 --out run")
        .exits(0);
    for games in [2, 3] {
        scratch.topseed(&format!("run --formats none --resume --out run --games {games}")).exits(0);
    }
    let command: Vec<String> =
        serde_json::from_value(scratch.json("run/run.json")["command"].take()).unwrap();
    scratch.topseed(&format!("{} --formats none --out again", command[1..].join(" "))).exits(0);
    assert_eq!(scratch.read("again/results.csv"), scratch.read("run/results.csv"));
}

#[test]
fn a_swept_secret_is_in_no_name_and_a_baseline_has_no_home_folder() {
    let scratch = Scratch::new();
    let home = scratch.path("home").display().to_string();
    let command =
        format!("'{}' bot --api-key {{key}} --data {home}/net", mock::program().display());
    let agent = format!(
        r#"{{ kind = "exec", command = "{command}", params = {{ key = ["{KEY}a", "{KEY}b"] }} }}"#
    );
    scratch.write("c.toml", format!("game = '2048:size=2'\ngames = 2\n[agents]\na = {agent}"));
    for flags in ["--update", ""] {
        let mut check = scratch.command(&format!("check c.toml --against base {flags}"));
        Outcome::from(check.env("HOME", &home).output().unwrap()).exits(0);
    }
    assert_eq!(scratch.column("base/results.csv", "agent"), ["a-1", "a-2", "a-1", "a-2"]);
    assert_eq!([KEY, &home].map(|text| files_with(&scratch.path("base"), text)), [[""; 0]; 2]);
}

#[test]
fn shards_from_before_and_after_a_change_to_a_module_are_not_merged_unchecked() {
    let scratch = Scratch::new();
    let run = format!(r#"run --formats none --game 2048:size=2 --agent "a={}" --games 4"#, bot(""));
    for shard in [1, 2] {
        scratch.write("helper.py", format!("DEPTH = {shard}"));
        scratch.topseed(&format!("{run} --shard {shard}/2 --out s{shard}")).exits(0);
    }
    scratch.topseed("merge s1 s2 --out whole").exits(2).says("helper.py");
    // Its games are played again, and show that the change is harmless.
    scratch.topseed("run --formats none --resume --out s1").exits(0);
    scratch.topseed("merge s1 s2 --out whole").exits(0);
}

#[test]
fn a_key_with_no_name_is_masked_if_its_prefix_or_the_environment_gives_it_away() {
    let scratch = Scratch::new();
    let [issued, exported] = ["sk-Sesame0123456789abcdefgh", "Barley0123456789abcdefgh"];
    config(&scratch, "", &format!("{issued} {exported}"));
    for flags in ["project/c.toml", "--resume --games 3"] {
        let mut run = scratch.command(&format!("run {flags} --formats none --out out"));
        Outcome::from(run.env("MODEL_API_KEY", exported).output().unwrap()).exits(0);
    }
    assert_eq!([issued, exported].map(|key| files_with(&scratch.path("out"), key)), [[""; 0]; 2]);
    assert!(!scratch.read("diary").contains("***"));
}
