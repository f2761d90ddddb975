//! `--history`, and the report of its file.

use serde_json::Value;

use crate::support::Scratch;

const HEADINGS: &str =
    "time,label,agent,game,measure,estimate,low,high,games,against,build,opponents,settings\n";

/// The lines of an agent whose rating is known to ±20, one for each commit.
fn lines(ratings: impl IntoIterator<Item = i32>) -> Vec<String> {
    let line = |(commit, elo): (usize, i32)| {
        let ends = format!("{},{}", elo - 20, elo + 20);
        format!(
            "2025-01-01T00:{commit:02}:00Z,c{commit},dev,connect4,elo,{elo},{ends},900,old,b,o,s\n"
        )
    };
    ratings.into_iter().enumerate().map(line).collect()
}

fn report(lines: &[String]) -> Value {
    let scratch = Scratch::new();
    scratch.write("history.csv", format!("{HEADINGS}{}", lines.concat()));
    scratch.topseed("report history.csv --json").exits(0).json()
}

fn lengths(summary: &Value) -> [usize; 3] {
    ["series", "drops", "drifts"].map(|key| summary[key].as_array().unwrap().len())
}

#[cfg(unix)]
#[test]
fn failing_on_the_costly_deals_is_no_improvement() {
    for (sign, flag) in [("", "--lower-is-better"), ("-", "")] {
        let scratch = Scratch::new();
        let cost = "case $1$(($2 % 2)) in fails0) cost=0 ;; *0) cost=1000 ;; *) cost=$((100 + $2)) ;; esac";
        scratch.write("referee", format!("{cost}; echo $(({sign}cost))"));
        let run = format!("run --referee 'sh referee {{agent}} {{deal}}' {flag} --failure-score 0");
        let run = format!("{run} --games 20 --formats none --history h.csv");
        scratch.topseed(&format!("{run} --agent dev=exec:solves --label v1")).exits(0);
        let failing = scratch.topseed(&format!("{run} --agent dev=exec:fails --label v2"));
        failing.exits(0).says("no point for dev");
        assert_eq!(scratch.rows("h.csv").len(), 1);
    }
}

#[test]
fn a_drop_and_a_drift_are_found_and_a_flat_history_has_neither() {
    assert_eq!(lengths(&report(&lines((0..20).map(|commit| commit % 3 * 8)))), [1, 0, 0]);
    let drift = report(&lines((0..20).map(|commit| -5 * commit)));
    assert_eq!(lengths(&drift), [1, 0, 1]);
    assert_eq!(drift["warnings"][0]["code"], "drift");
    let drop = report(&lines([0, 5, -100, -95]));
    assert_eq!(lengths(&drop), [1, 1, 0]);
    assert_eq!(drop["drops"][0]["to"], "c2");
}

#[test]
fn points_against_other_opponents_are_never_compared() {
    let mut lines = lines([0, 5, -100, -95]);
    lines[2..].iter_mut().for_each(|line| *line = line.replace(",o,", ",p,"));
    let summary = report(&lines);
    assert_eq!(lengths(&summary), [2, 0, 0]);
    assert_eq!(summary["warnings"][0]["code"], "not-comparable");
}

#[test]
fn checks_against_the_version_before_add_up_to_a_drift() {
    let chained = lines([-10; 20]).into_iter().enumerate().map(|(commit, line)| {
        line.replace(",elo,", ",elo_gap,").replace(",b,o,", &format!(",h{},h{commit},", commit + 1))
    });
    let summary = report(&Vec::from_iter(chained));
    assert_eq!(lengths(&summary), [20, 0, 1]);
    assert_eq!(summary["drifts"][0]["size"], 200.0);
}

#[test]
fn a_merge_in_git_leaves_the_history_as_it_was() {
    let plain = lines([0, 5, -100, -95]);
    let mut merged = plain.clone();
    merged.swap(1, 3);
    merged.splice(1..1, ["<<<<<<< HEAD\n", "=======\n", HEADINGS, &plain[0]].map(String::from));
    assert_eq!(report(&merged), report(&plain));
}

#[test]
fn runs_are_joined_while_the_opponents_and_settings_stay() {
    let scratch = Scratch::new();
    let run = "run --game connect4 --games 20 --formats none --history h.csv --agent old=random";
    for (label, flags) in [
        ("v1", "--agent dev=mcts:simulations=2"),
        ("v2", "--agent dev=mcts:simulations=3 --seed 2"),
        ("=v3", "--agent dev=mcts:simulations=3 --openings 2"),
    ] {
        scratch.topseed(&format!("{run} {flags} --label {label}")).exits(0);
    }
    assert_eq!(scratch.rows("h.csv")[5]["label"], "'=v3");
    let summary = scratch.topseed("report h.csv --json --out page --formats svg").exits(0).json();
    let series = summary["series"].as_array().unwrap().iter();
    let lengths = series.map(|series| series["points"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(lengths), [2, 1, 1, 1, 1]);
    assert_eq!(scratch.path("page/charts/history-1.svg").exists(), cfg!(feature = "charts"));
}

#[test]
fn a_history_that_cannot_be_kept_is_refused_before_any_game() {
    let scratch = Scratch::new();
    scratch.write("mine.csv", "a,b\n1,2\n");
    let run = "run --game 2048 --agent random --games 2 --out run";
    scratch.topseed(&format!("{run} --history mine.csv --label x")).exits(2).says("not a history");
    scratch.topseed(&format!("{run} --history h.csv")).exits(2).says("--label");
    assert_eq!(scratch.read("mine.csv"), "a,b\n1,2\n");
    assert!(!scratch.path("run").exists());
}

#[test]
fn a_check_adds_its_estimate_and_shows_the_trend_in_its_markdown() {
    let scratch = Scratch::new();
    let check = "check --results games.csv --candidate dev --baseline old --history h.csv --markdown job.md";
    for (label, wins) in [("v1", 800), ("v2", 600)] {
        let games = (0..1000).map(|game| match (game % 2, game * 7 % 1000 < wins) {
            (0, won) => format!("dev,old,{}\n", u8::from(won)),
            (_, won) => format!("old,dev,{}\n", u8::from(!won)),
        });
        scratch.write("games.csv", format!("first,second,result\n{}", games.collect::<String>()));
        let outcome = scratch.topseed(&format!("{check} --label {label}")).exits(0);
        assert_eq!(outcome.stderr.contains("dev dropped by 170"), label == "v2", "{outcome:?}");
    }
    let job = scratch.read("job.md");
    let trend = job.rsplit("## Trend").next().unwrap();
    assert!(trend.contains("| v1 | 241 |") && trend.contains("dropped"), "{trend}");
}

#[test]
fn a_played_checks_baseline_is_known_for_the_candidate_before() {
    let scratch = Scratch::new();
    for (label, old, new) in [("v1", 9, 6), ("v2", 6, 3)] {
        let agents =
            format!("--candidate dev=mcts:simulations={new} --baseline old=mcts:simulations={old}");
        scratch.topseed(&format!(
            "check --game connect4 {agents} --max-games 40 --history h.csv --label {label}"
        ));
    }
    let rows = scratch.rows("h.csv");
    assert_eq!(
        [&rows[1]["opponents"], &rows[1]["settings"]],
        [&rows[0]["build"], &rows[0]["settings"]]
    );
    assert_ne!(rows[0]["opponents"], rows[1]["opponents"]);
}

#[test]
fn a_history_of_too_many_lines_is_refused_at_the_first_one_too_many() {
    let scratch = Scratch::new();
    let headings =
        "time,label,agent,game,measure,estimate,low,high,games,against,build,opponents,settings\n";
    let line = "2020-01-01T00:00:00Z,v,a,g,elo,1,0,2,9,b,h,h,h\n";
    scratch.write("h.csv", headings.to_owned() + &line.repeat(150_001));
    scratch.topseed("report h.csv").exits(2).says("h.csv:150002").says("limit of 150,000");
}

#[test]
fn checks_against_a_stored_run_stay_one_series_when_it_is_stored_anew() {
    let scratch = Scratch::new();
    let check = "check --game 2048:size=3 --games 300 --against base";
    scratch.topseed(&format!("{check} --agent dev=greedy --update")).exits(0);
    scratch.topseed(&format!("{check} --agent dev=greedy --history h.csv --label v1")).exits(0);
    let worse = format!("{check} --agent dev=random");
    scratch.topseed(&format!("{worse} --history h.csv --label v2")).exits(1).says("dev dropped");
    scratch.topseed(&format!("{worse} --update")).exits(0);
    scratch.topseed(&format!("{worse} --history h.csv --label v3")).exits(0);
    assert_eq!(lengths(&scratch.topseed("report h.csv --json").exits(0).json()), [1, 1, 0]);
    let [_, v2, v3] = &scratch.rows("h.csv")[..] else { panic!("three checks, three lines") };
    let [low, level, high] =
        [&v2["low"], &v3["estimate"], &v2["high"]].map(|cell| cell.parse::<f64>().unwrap());
    assert!(low < level && level < high);
}
