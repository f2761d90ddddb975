//! Suites: imported tasks, run folders of different games, and `game = [...]`.

mod curves;

use serde_json::Value;

use crate::support::{Scratch, project};

const RUN: &str =
    "run --game 2048:size=3 --game tictactoe --agent random --agent greedy --games 12";
const TASKS: &str = "agent,level,run,score\n\
    a,one,1,10\na,one,2,20\nb,one,1,0\nb,one,2,10\n\
    a,two,1,100\na,two,2,300\nb,two,1,400\nb,two,2,500\n";

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[key]).collect()
}

/// What doesn't depend on how fast the games were played.
fn figures(summary: &Value) -> [&Value; 3] {
    [&summary["games"], &summary["standings"], &summary["pairs"]]
}

/// A figure with the ends of its interval at the bootstrap's plain percentiles.
fn unstretched(figure: &Value, centre: &str, stretch: &str) -> Value {
    let (centre, stretch) = (figure[centre].as_f64().unwrap(), stretch.parse::<f64>().unwrap());
    let mut plain = figure.clone();
    for end in ["low", "high"] {
        plain[end] = (centre + (figure[end].as_f64().unwrap() - centre) / stretch).into();
    }
    plain
}

/// The expected figures are rliable 1.2.0's, with 8,000 and 1,500 resamples for the intervals, which
/// are compared without the `stretch` that docs/methods.md gives them.
#[test]
fn the_iqm_and_the_probability_of_improvement_agree_with_rliable() {
    let scratch = Scratch::new();
    for file in ["suite.csv", "suite-expected.csv", "suite-pairs-expected.csv"] {
        scratch.write(file, std::fs::read(project("tests/data").join(file)).unwrap());
    }
    let summary = scratch.topseed("report suite.csv --json").exits(0).json();
    assert_eq!(summary["tasks"].as_array().unwrap().len(), 7);
    for (file, list, names, resampling) in [
        ("suite-expected.csv", "standings", &["agent"][..], 0.004),
        ("suite-pairs-expected.csv", "pairs", &["a", "b"], 0.015),
    ] {
        assert_eq!(scratch.rows(file).len(), 3);
        for mut expected in scratch.rows(file) {
            let mut rows = summary[list].as_array().unwrap().iter();
            let ours = rows.find(|row| names.iter().all(|&key| row[key] == expected[key])).unwrap();
            expected.retain(|key, _| !names.contains(&key.as_str()));
            let stretch = expected.remove("stretch").unwrap();
            let centre = if list == "pairs" { "p_improve" } else { "iqm" };
            let ours = unstretched(ours, centre, &stretch);
            for (key, value) in expected {
                let allowed = if key == "low" || key == "high" { resampling } else { 1e-9 };
                let error = ours[&key].as_f64().unwrap() - value.parse::<f64>().unwrap();
                assert!(error.abs() < allowed, "{key} of {ours} should be {value}");
            }
        }
    }
}

#[test]
fn tasks_are_put_on_one_scale_by_their_range_or_a_file_or_not_at_all() {
    let scratch = Scratch::new();
    scratch.write("f.csv", TASKS);
    scratch.write("scales.csv", "task,low,high\none,0,10\ntwo,0,1000\n");
    for (flags, leader, iqms) in [
        ("", "b", [0.625, 0.5]),
        ("--normalize none", "b", [205.0, 60.0]),
        ("--normalize scales.csv", "a", [0.65, 0.45]),
        ("--lower-is-better --zero-is-real", "a", [0.5, 0.375]),
        ("--lower-is-better --zero-is-real --normalize none", "a", [60.0, 205.0]),
    ] {
        let summary = scratch.topseed(&format!("report f.csv --json {flags}")).exits(0).json();
        assert_eq!(summary["standings"][0]["agent"], leader, "{flags}");
        for (found, iqm) in column(&summary["standings"], "iqm").into_iter().zip(iqms) {
            assert!((found.as_f64().unwrap() - iqm).abs() < 1e-9, "{flags}: {found}");
        }
    }
    scratch.write("short.csv", "task,low,high\none,0,10\n");
    scratch.topseed("report f.csv --normalize short.csv").exits(2).says("`two` is missing");
    scratch.write("flat.csv", "task,low,high\none,3,3\n");
    scratch.topseed("report f.csv --normalize flat.csv").exits(2).says("flat.csv:2");
    scratch.topseed("report f.csv --normalize rang").exits(2).says("`range`");
    scratch.write("f.csv", format!("{TASKS}a,two,3,1e308\na,two,3,1e308\n"));
    scratch.topseed("report f.csv").exits(2).says("too large");
}

#[test]
fn a_task_with_opponents_scores_the_share_of_points() {
    let scratch = Scratch::new();
    let games = "a,b,1,x\nb,a,0,x\na,b,0.5,x\nb,a,1,x\na,b,1,y\nb,a,0,y\n";
    scratch.write("f.csv", format!("first,second,result,map\n{games}"));
    let summary = scratch.topseed("report f.csv --json --normalize none").exits(0).json();
    assert_eq!(column(&summary["standings"], "mean"), [0.8125, 0.1875]);
}

#[test]
#[cfg(feature = "charts")]
fn charts_speak_of_a_range_only_for_tasks_that_are_scaled_by_it() {
    for (games, has_range) in [
        ("--game 2048:size=2 --game tictactoe", true),
        ("--game connect4 --game tictactoe", false),
        ("--game 2048:size=2 --game 2048:size=3 --relative", false),
    ] {
        let scratch = Scratch::new();
        let flags = "--agent random --agent greedy --games 8 --formats svg --out out";
        scratch.topseed(&format!("run {games} {flags}")).exits(0);
        for chart in ["tasks", "iqm"] {
            let chart = scratch.read(&format!("out/charts/{chart}.svg"));
            assert_eq!(chart.contains("worst"), has_range, "{games}: {chart}");
        }
    }
}

#[test]
fn a_suite_has_pages_and_charts_in_which_names_stay_text() {
    let scratch = Scratch::new();
    scratch.write("f.csv", TASKS.replace("two", "<b>|two"));
    scratch
        .topseed("report f.csv --out out --formats svg")
        .exits(0)
        .prints("Probability of improvement");
    assert!(!scratch.read("out/report.html").contains("<b>|two"));
    assert!(!scratch.read("out/report.md").contains("<b>"));
    assert_eq!(scratch.rows("out/standings.csv")[0]["iqm"], "0.625");
    for chart in ["iqm", "profile", "improvement", "tasks"] {
        let path = scratch.path(&format!("out/charts/{chart}.svg"));
        assert_eq!(path.exists(), cfg!(feature = "charts"), "{chart}");
    }
}

#[test]
fn a_played_suite_equals_its_games_played_apart_resumed_or_in_shards() {
    let scratch = Scratch::new();
    let summary = |command: &str| scratch.topseed(&format!("{command} --json")).exits(0).json();
    let run = format!("{RUN} --formats none");
    let whole = summary(&format!("{run} --out whole"));
    assert_eq!(whole["kind"], "suite");
    assert_eq!(column(&whole["tasks"], "task"), ["2048:size=3", "tictactoe"]);
    assert_eq!(figures(&scratch.json("whole/summary.json")), figures(&whole));
    assert_eq!(figures(&summary("report whole --formats none")), figures(&whole));

    summary(&format!("{} --out one", run.replace("--game tictactoe", "")));
    summary(&format!("{} --out two", run.replace("--game 2048:size=3", "")));
    assert_eq!(figures(&summary("report one two")), figures(&whole));

    summary(&format!("{} --out grown", run.replace("12", "6")));
    let grown = summary("run --resume --out grown --games 12 --formats none");
    assert_eq!(figures(&grown), figures(&whole));

    for shard in 1..=2 {
        summary(&format!("{run} --shard {shard}/2 --out shards/{shard}"));
    }
    assert_eq!(figures(&summary("merge shards --out merged")), figures(&whole));
    scratch.topseed("merge shards/1 --out half").exits(3).says("--shard 2/2");
}

#[test]
fn a_suite_is_checked_before_any_game_and_never_replaced_unasked() {
    let scratch = Scratch::new();
    let run = format!("{RUN} --formats none --out out");
    scratch.topseed(&format!("{run} --game tetriss")).exits(2).says("tetris");
    scratch.topseed(&format!("{run} --game tictactoe")).exits(2).says("twice");
    assert!(!scratch.path("out").exists());
    scratch.topseed(&run).exits(0);
    scratch.topseed(&run).exits(2).says("--resume");
    scratch.topseed(&format!("{run} --resume --seed 2")).exits(2).says("`seed`");
    let other = run.replace("tictactoe", "connect4");
    scratch.topseed(&format!("{other} --resume")).exits(2).says("tictactoe");
    scratch.topseed("run --resume --out out --formats none").exits(0);
    scratch.topseed(&format!("{other} --overwrite")).exits(0);
    assert!(!scratch.path("out/tasks/tictactoe").exists());
}

#[test]
fn a_config_lists_its_games_and_a_task_that_never_began_is_resumed() {
    let scratch = Scratch::new();
    scratch.write(
        "suite.toml",
        "game = [\"connect4\", \"tictactoe\"]\ngames = 4\nagents = [\"random\", \"greedy\"]\n",
    );
    let whole = scratch.topseed("run suite.toml --out out --json --formats none").exits(0).json();
    std::fs::remove_dir_all(scratch.path("out/tasks/tictactoe")).unwrap();
    scratch.topseed("report out --formats none").exits(0).says("no game of tictactoe");
    let resumed = scratch.topseed("run --resume --out out --json --formats none").exits(0).json();
    assert_eq!(figures(&resumed), figures(&whole));
    let one = scratch.topseed("run suite.toml --game connect4 --json --formats none").exits(0);
    assert_eq!(one.json()["kind"], "versus");
}

fn case(name: &str, flags: &str) -> Value {
    let scratch = Scratch::new();
    scratch
        .write("f.csv", std::fs::read(project(&format!("tests/data/suites/{name}.csv"))).unwrap());
    scratch.topseed(&format!("report f.csv --json {flags}")).exits(0).json()
}

#[test]
fn without_runs_the_agent_that_leads_every_task_is_first() {
    for name in ["iqm-zero", "of-wins", "map-column", "wrong-leader"] {
        let summary = case(name, "");
        let leader = &summary["standings"][0];
        assert_eq!(summary["rank_by"], "mean");
        for task in summary["tasks"].as_array().unwrap() {
            assert_eq!(task["standings"][0]["agent"], leader["agent"], "{name}");
        }
        let [low, mean, high] = ["low", "mean", "high"].map(|key| leader[key].as_f64().unwrap());
        assert!(low < mean && mean < high, "{name}");
        let top = &summary["pairs"][0];
        assert!(
            top["p_improve"].as_f64() > Some(0.5) && top["difference"].as_f64() > Some(0.0),
            "{name}"
        );
        assert_eq!(top["p_holm"].as_f64() < Some(0.05), name != "map-column", "{name}");
    }
}

#[test]
fn with_no_task_in_common_there_is_no_overall_rank() {
    let summary = case("no-common-task", "");
    for key in ["rank", "iqm", "mean", "low"] {
        assert_eq!(column(&summary["standings"], key), [&Value::Null; 2]);
    }
}

#[test]
fn two_runs_give_wide_intervals_and_no_warning() {
    let summary = case("few-runs", "");
    let leader = &summary["standings"][0];
    assert_eq!(summary["rank_by"], "iqm");
    // The bootstrap's percentiles are 0.37 apart.
    assert!(leader["high"].as_f64().unwrap() - leader["low"].as_f64().unwrap() > 0.6);
    assert!(!column(&summary["warnings"], "code").contains(&&"few-runs".into()));
}

#[test]
fn latex_has_the_ranked_figure_and_a_column_for_an_agent_of_any_name() {
    let scratch = Scratch::new();
    scratch.write("f.csv", TASKS.replace("\na,", "\nMax,"));
    scratch.topseed("report f.csv --out out --formats none").exits(0);
    let tex = scratch.read("out/standings.tex");
    for part in ["Agent & IQM & 95\\% interval", "Task & b & Max & Games", "$\\pm$"] {
        assert!(tex.contains(part), "no {part} in {tex}");
    }
}

#[test]
fn a_played_suite_links_to_its_tasks_and_they_link_back() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --formats none --out out")).exits(0);
    let page = scratch.read("out/report.html");
    assert!(page.contains("href=\"tasks/tictactoe/report.html\"") && page.contains("Head to head"));
    assert!(scratch.read("out/tasks/tictactoe/report.html").contains("href=\"../../report.html\""));

    // The tasks' pages are of all the games, so a selection says what it is and has no such link.
    scratch
        .topseed("report out --where deal<2 --formats none --out some")
        .exits(0)
        .prints("games where deal<2");
    assert!(!scratch.read("some/report.html").contains("/report.html"));
}

#[test]
fn many_slices_of_many_agents_list_only_neighbours_and_pairs_with_the_leader() {
    let scratch = Scratch::new();
    let rows =
        (0..80 * 20 * 2).map(|n| format!("a{},{},{},{}\n", n % 80, n / 80, n / 160, n * n % 97));
    scratch.write("f.csv", format!("agent,seed,size,score\n{}", String::from_iter(rows)));
    let summary = scratch.topseed("report f.csv --by size --json").exits(0).json();
    assert_eq!(summary["slices"].as_array().unwrap().len(), 20);
    assert_eq!(summary["slices"][0]["pairs"].as_array().unwrap().len(), 79 + 78);
}

#[test]
fn runs_that_diverged_count_as_failures() {
    let summary = case("diverged-runs", "--column run=seed");
    assert_eq!(column(&summary["standings"], "agent"), ["stable", "diverges"]);
    assert_eq!(summary["tasks"][0]["standings"][1]["faults"], 3);
}

#[test]
fn a_lead_that_may_be_the_seats_is_not_tested() {
    let scratch = Scratch::new();
    let games = (0..200).map(|game| format!("a,b,{},m{}\n", u8::from(game % 5 > 0), game % 2));
    scratch.write("f.csv", format!("white,black,result,map\n{}", String::from_iter(games)));
    let p = |flags| {
        scratch.topseed(&format!("report f.csv --json {flags}")).exits(0).json()["pairs"][0]["p_holm"].as_f64()
    };
    assert_eq!(p(""), None);
    let summary = scratch.topseed("report f.csv --json").exits(0).json();
    assert_eq!(column(&summary["standings"], "low"), [&Value::Null; 2]);
    assert_eq!(column(&summary["warnings"], "code"), ["seats-confounded"]);
    assert!(p("--seats-alike").unwrap() < 0.001);
}

#[test]
fn a_command_for_one_run_names_a_run_within_the_suite() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{RUN} --out suite --formats csv")).exits(0);
    scratch.topseed("replay suite 0").exits(2).says("name one within it, such as suite");
}

#[test]
#[cfg(unix)]
fn a_suite_raises_a_limit_on_open_files_that_is_too_low_for_its_locks() {
    let scratch = Scratch::new();
    let games = String::from_iter((1..=12).map(|target| format!("--game pig:target={target} ")));
    let run = format!("run {games} --agent a=random --agent b=random --games 2 --formats none");
    scratch.topseed_under("-n 16", &format!("{run} --out hard")).exits(2).says("ulimit -n");
    scratch.topseed_under("-S -n 16", &format!("{run} --out soft")).exits(0);
}
