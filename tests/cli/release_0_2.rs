//! What release 0.2.0 stored still opens and resumes. Never regenerate `tests/data/release-0.2.0`.

use serde_json::{Value, json};

use crate::support::{Scratch, project};

fn stored() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/release-0.2.0"), ".");
    scratch
}

/// The figures of a summary that come straight from its games.
fn totals(summary: &Value) -> Value {
    let keys = ["agent", "games", "wins", "draws", "losses", "mean", "counts"];
    let standings = summary["standings"].as_array().unwrap().iter();
    let mut rows = Vec::from_iter(standings.map(|row| keys.map(|key| &row[key])));
    rows.sort_by_key(|[agent, ..]| agent.as_str());
    json!([rows, summary["games"], summary["workers"]])
}

/// Reports on a folder, and then resumes it with `more`, to so many `games` in all.
#[track_caller]
fn opens_and_grows(folder: &str, run: &str, more: &str, games: u64) -> Scratch {
    let scratch = stored();
    let summary = scratch.json(&format!("{folder}/summary.json"));
    let results = scratch.read(&format!("{run}/results.csv"));
    let today = scratch.topseed(&format!("report {folder} --formats none --json")).exits(0).json();
    assert_eq!(totals(&today), totals(&summary));
    scratch.topseed(&format!("replay {run} 3")).exits(0);
    let resume = format!("run --resume --out {folder} {more} --formats none --json");
    assert_eq!(scratch.topseed(&resume).exits(0).json()["games"], games);
    assert!(scratch.read(&format!("{run}/results.csv")).starts_with(&results));
    scratch
}

#[test]
fn a_run_a_suite_a_league_and_teams_open_and_grow() {
    opens_and_grows("run", "run", "--games 6", 18);
    opens_and_grows("suite", "suite/tasks/connect4", "--games 6", 18);
    opens_and_grows("league", "league", "--budget 10", 30);
    opens_and_grows("teams", "teams", "--games 6", 6);
}

#[test]
fn a_run_of_workers_keeps_their_totals() {
    let scratch = opens_and_grows("workers", "workers", "--games 10", 10);
    assert_eq!(scratch.read("workers/workers.csv"), stored().read("workers/workers.csv"));
}

#[test]
fn a_run_of_workers_keeps_who_played_each_game() {
    let scratch = opens_and_grows("played-by", "played-by", "--games 10", 10);
    assert_eq!(scratch.read("played-by/played-by.csv"), stored().read("played-by/played-by.csv"));
}

#[test]
#[cfg(unix)]
fn notes_and_counts_on_moves_are_kept() {
    let scratch = opens_and_grows("notes", "notes", "--games 6", 6);
    let note = &scratch.topseed("replay notes 1 --json").exits(0).json()["notes"][0];
    let said = ["eval", "depth", "note", "counts"].map(|key| &note[key]);
    assert_eq!(json!(said), json!([0.5, 2, "first, <b>", { "tokens": 3.0 }]));
    assert!(scratch.read("notes/counts.csv").starts_with(&stored().read("notes/counts.csv")));
}

#[test]
#[cfg(unix)]
fn a_contest_keeps_its_features_and_outputs_and_notices_a_changed_input() {
    let scratch = opens_and_grows("inputs", "inputs", "--games 6", 12);
    assert_eq!(scratch.read("inputs/outputs/low/0000.txt"), "13\n");
    let sliced = scratch.topseed("report inputs --by N --formats none --json").exits(0).json();
    assert_eq!(sliced["slices"].as_array().unwrap().len(), 2);

    let scratch = stored();
    scratch.write("contest/in/1.txt", "9 9\n");
    scratch.topseed("run --resume --out inputs --games 6").exits(2).says("in/1.txt");
}

#[test]
#[cfg(unix)]
fn cross_play_opens_and_grows() {
    let scratch = opens_and_grows("cross-play", "cross-play", "--games 6", 12);
    assert_eq!(scratch.json("cross-play/summary.json")["cross_play"][1]["games"], 6);
}

#[test]
fn a_tuning_ends_where_it_did() {
    let scratch = stored();
    let files = || ["tuning/path.csv", "tuning/results.csv"].map(|file| scratch.read(file));
    let before = files();
    scratch.topseed("tune tune.toml --agent uct --budget 60 --out tuning --resume").exits(0);
    assert_eq!(files(), before);
}

#[test]
fn a_baseline_is_unchanged_and_an_inconclusive_check_continues() {
    let scratch = stored();
    let verdict = scratch.topseed("check gate.toml --against baseline --json").exits(0).json();
    assert_eq!(verdict["checks"][0]["unchanged"], true);

    let results = scratch.read("check/results.csv");
    let agents = "--candidate mcts:simulations=20 --baseline random";
    scratch.topseed(&format!("check --game connect4 {agents} --out check --resume")).exits(0);
    assert!(scratch.read("check/results.csv").starts_with(&results));
}

#[test]
fn a_history_shows_its_drop_and_its_series_continues() {
    let scratch = stored();
    let agents = "--agent dev=mcts:simulations=2 --agent fixed=mcts:simulations=20";
    let run = format!("run --game connect4 {agents} --games 20 --formats none");
    scratch.topseed(&format!("{run} --history history.csv --label v3")).exits(0);
    let summary = scratch.topseed("report history.csv --only dev --json").exits(0).json();
    assert_eq!(summary["series"][0]["points"].as_array().unwrap().len(), 3);
    assert_eq!(summary["drops"][0]["to"], "v2");
}

#[test]
fn a_bisection_continues_from_its_games_and_finds_the_commit() {
    let scratch = stored();
    let configs = ["0.0", "0.01", "0.9"].map(|error| {
        format!("game = \"tictactoe\"\nrecord = 0\nagents = [\"mine=heuristic:error={error}\"]\n")
    });
    scratch.commit_versions("topseed.toml", &configs.each_ref().map(String::as_str));
    let weaker = scratch.json("bisection/bisect.json")["commits"][1]["commit"].clone();
    let file = format!("bisection/{}/results.csv", &weaker.as_str().unwrap()[..10]);
    let results = scratch.read(&file);
    let bisect = "bisect topseed.toml --agent mine main~2..main --tolerance 200 --json";
    let found = scratch.topseed(&format!("{bisect} --out bisection --resume")).exits(1).json();
    assert_eq!(found["commit"], weaker);
    assert!(scratch.read(&file).starts_with(&results));
}
