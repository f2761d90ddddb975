//! `topseed tune`.

use crate::mock::watch::wait_until;
use crate::support::Scratch;

const TUNE: &str = "tune tune.toml --agent uct";

fn with_option(option: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "tune.toml",
        format!("game = 'connect4'\n[agents]\nuct = {{ kind = 'mcts', {option} }}"),
    );
    scratch
}

#[test]
fn it_finds_that_more_simulations_are_stronger_and_prints_a_line_that_runs() {
    let scratch = with_option("simulations = { min = 2, max = 60, log = true, start = 4 }");
    let outcome =
        scratch.topseed(&format!("{TUNE} --budget 1000 --out out --json")).exits(0).json();
    let best = outcome["best"]["simulations"].as_u64().unwrap();
    assert!(best > 15 && outcome["low"].as_f64() > Some(0.0), "{outcome}");
    assert_eq!(outcome["games"], 1000);
    assert_eq!(outcome["config"], format!(r#"uct = {{ kind = "mcts", simulations = {best} }}"#));
    assert_eq!(scratch.rows("out/results.csv").len(), 200);
    assert_eq!(scratch.column("out/path.csv", "simulations")[0], "4.0");
    assert_eq!(scratch.path("out/charts/path-1.svg").exists(), cfg!(feature = "charts"));
}

#[test]
fn it_ends_at_the_same_values_on_any_threads_and_after_a_kill() {
    let scratch = with_option("simulations = 10, exploration = { min = 0.1, max = 3.0 }");
    let command = format!("{TUNE} --budget 1500 --resume");
    let whole = scratch.topseed(&format!("{command} --out whole --threads 1")).exits(0);
    let doomed = scratch.start(&format!("{command} --out out --threads 3"));
    wait_until("it has taken some steps", || scratch.count("out/tune.json", "differences") > 5);
    drop(doomed);
    scratch.topseed(&format!("{command} --out out --threads 3")).exits(0).prints(&whole.stdout);
    assert_eq!(scratch.read("whole/path.csv"), scratch.read("out/path.csv"));
    scratch.expect_same_games("whole", "out");
    scratch
        .topseed(&format!("{TUNE} --budget 900 --resume --out out"))
        .exits(2)
        .says("--budget of 1500");
    scratch.topseed(&format!("{TUNE} --budget 900 --out out")).exits(2).says("already holds");
}

#[test]
fn run_plays_a_range_at_its_start() {
    let scratch = with_option(
        "simulations = { min = 1, max = 9 }, exploration = { min = 0.0, max = 9.0, start = 2 }",
    );
    scratch.topseed("run tune.toml --agent random --games 2 --out out").exits(0);
    let options = &scratch.json("out/run.json")["config"]["agents"][0]["options"];
    assert_eq!(*options, serde_json::json!({"simulations": "5", "exploration": "2.0"}));
}

#[test]
fn a_range_that_cannot_be_searched_is_refused_at_its_line() {
    for (option, cause) in [
        ("simulations = 5", "has no range"),
        ("exploration = { min = 1.0 }", "needs both ends"),
        ("exploration = { min = 2.0, max = 1.0 }", "is empty"),
        ("exploration = { min = 0.0, max = 1.0, log = true }", "can't reach 0"),
        ("exploration = { min = 0.0, max = 1.0, start = 2.0 }", "doesn't hold its `start`"),
        ("exploration = { min = 0.0, max = inf }", "`max`"),
        ("exploration = { min = 0.0, most = 1.0 }", "unknown key `most`"),
        ("simulations = { min = 0, max = 9 }", "simulations"),
    ] {
        with_option(option)
            .topseed(&format!("{TUNE} --budget 500"))
            .exits(2)
            .says("tune.toml:3")
            .says(cause);
    }
    let scratch = with_option("simulations = { min = 1, max = 9 }");
    scratch.topseed(&format!("{TUNE} --budget 5")).exits(2).says("too few");
}
