//! Small inputs that once got a wrong ranking.

use serde_json::Value;

use crate::mock::referee;
use crate::support::{Outcome, Scratch, project};

fn report(path: &str, flags: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("r.csv", std::fs::read(project(&format!("tests/data/{path}.csv"))).unwrap());
    scratch.topseed(&format!("report r.csv {flags} --json"))
}

fn summary(path: &str, flags: &str) -> Value {
    report(path, flags).exits(0).json()
}

fn column(summary: &Value, key: &str) -> Value {
    summary["standings"].as_array().unwrap().iter().map(|standing| standing[key].clone()).collect()
}

/// The first pair's leader, its rounded difference, and whether they are separated.
fn first_pair(summary: &Value) -> (&str, f64, bool) {
    let pair = &summary["pairs"][0];
    let [difference, p] = ["difference", "p_holm"].map(|key| pair[key].as_f64().unwrap());
    (pair["a"].as_str().unwrap(), difference.round(), p < 0.05)
}

#[test]
fn sitting_first_more_often_is_no_strength() {
    assert_eq!(first_pair(&summary("checks/seat-advantage", "")), ("old", 12.0, false));
    assert_eq!(first_pair(&summary("checks/seat-advantage", "--seats-alike")), ("new", 61.0, true));
}

#[test]
fn easy_deals_are_no_strength_and_different_deals_get_a_test() {
    assert_eq!(first_pair(&summary("ranks/unequal-deals", "")), ("slow", 97.0, true));
    assert_eq!(first_pair(&summary("ranks/unpaired-called-tied", "")), ("big", 986.0, true));
}

#[test]
fn one_draw_against_the_leader_earns_no_place() {
    let summary = summary("ranks/one-draw-outranks", "");
    assert_eq!(summary["standings"][0]["agent"], "pro");
    assert_eq!(column(&summary, "unplaced"), serde_json::json!([false, false, true, true]));
    // White won every game between the two, and ten games as Black leave as much open as ten draws.
    assert!(summary["pairs"][0]["high"].as_f64() > Some(45.0));
}

#[test]
fn a_heavy_tail_widens_the_upper_end() {
    let standing = &summary("ranks/heavy-tail", "")["standings"][0];
    assert_eq!(["low", "high"].map(|end| standing[end].as_f64().unwrap().round()), [190.0, 1181.0]);
}

#[test]
fn a_cost_of_zero_asks_what_it_means() {
    report("checks/zero-cost", "--lower-is-better")
        .exits(2)
        .says("--failure-score=0")
        .says("--zero-is-real");
    let failed = summary("checks/zero-cost", "--lower-is-better --failure-score 0");
    assert_eq!(column(&failed, "agent"), serde_json::json!(["good", "broken"]));
}

#[test]
fn a_gauntlet_agent_is_level_with_its_twin() {
    let agents = "--agent mid=greedy --agent twin=greedy --agent r1=random --agent r2=random";
    let run = format!("run --game kuhn {agents} --gauntlet mid --games 400 --formats none --json");
    let summary = Scratch::new().topseed(&run).exits(0).json();
    let means = column(&summary, "mean");
    let [first, second, third] = [0, 1, 2].map(|row| means[row].as_f64().unwrap());
    assert!((first - second).abs() < 1e-6 && second > third, "{summary}");
}

#[test]
fn searches_that_would_play_for_the_highest_cost_are_refused() {
    let run = "run --game 2048:size=3 --lower-is-better --games 2 --formats none --agent random";
    Scratch::new().topseed(&format!("{run} --agent mcts")).exits(2).says("`mcts`");
    Scratch::new().topseed(run).exits(0);
    let check = "check --game 2048:size=3 --lower-is-better --candidate greedy --baseline random";
    Scratch::new().topseed(check).exits(2).says("`greedy`");
}

#[test]
fn a_released_run_of_such_searches_resumes_but_takes_no_new_one() {
    let scratch = Scratch::new();
    let run = "run --game 2048:size=3 --agent random --agent greedy --formats none";
    scratch.topseed(&format!("{run} --games 6 --out whole")).exits(0);
    scratch.copy(&project("tests/data/costs-format-1"), "out");
    let resume = "run --resume --out out --formats none";
    scratch.topseed(&format!("{resume} --agent mcts")).exits(2).says("`mcts`");
    scratch.topseed(&format!("{resume} --games 6")).exits(0).says("8 of 12");
    assert_eq!(scratch.read("out/results.csv"), scratch.read("whole/results.csv"));
}

#[test]
fn the_results_file_of_a_run_of_costs_tells_the_story_of_its_folder() {
    let scratch = Scratch::new();
    scratch.copy(&project("tests/data/costs-format-1"), "out");
    let summary = scratch.topseed("report out/results.csv --json").exits(0).json();
    assert_eq!(column(&summary, "agent"), serde_json::json!(["random", "greedy"]));
    let check = "check --results out/results.csv --candidate greedy --baseline random";
    scratch.topseed(check).prints("lower is better");
    scratch.topseed("report out/results.csv --column score=moves").exits(0);
}

#[test]
fn a_crash_at_0_sets_no_range_of_negative_scores_and_alone_earns_no_mean() {
    let scratch = Scratch::new();
    let game = |task, deal: i32| {
        format!("crash,{task},{deal},0,forfeit,crash\nok,{task},{deal},{},over,\n", -100 - deal)
    };
    let games =
        String::from_iter((0..10).map(|game_number| game(game_number / 5, game_number % 5)));
    scratch.write("r.csv", format!("agent,task,deal,score,end,fault\n{games}"));
    let means = |flags: &str| {
        column(&scratch.topseed(&format!("report r.csv --json {flags}")).exits(0).json(), "mean")
    };
    assert_eq!(means(""), serde_json::json!([0.5, 0.0]));
    assert_eq!(means("--only crash"), serde_json::json!([null]));
}

#[test]
fn a_suites_gap_in_shares_never_passes_the_whole() {
    let scratch = Scratch::new();
    let game = |deal: u32| format!("a,b,{},{},{deal}\nb,a,0,{1},{deal}\n", deal.min(1), deal % 2);
    let games = String::from_iter((0..12).map(game));
    scratch.write("r.csv", format!("first,second,result,task,deal\n{games}"));
    let summary = scratch.topseed("report r.csv --json").exits(0).json();
    assert_eq!(summary["pairs"][0]["difference_high"], 1.0);
}

#[test]
fn a_run_or_a_tuning_with_a_cost_of_zero_stops_with_its_games_saved() {
    let scratch = Scratch::new();
    let referee = format!(r#"--referee "{}" --lower-is-better"#, referee("agent={agent}"));
    let run =
        format!("run {referee} --agent 'a=exec:p 0' --agent 'b=exec:p 5' --games 6 --out out");
    scratch.topseed(&run).exits(2).says("--zero-is-real");
    assert_eq!(scratch.rows("out/results.csv").len(), 12);
    let resumed = scratch.topseed("run --resume --out out --failure-score=0 --formats none --json");
    assert_eq!(column(&resumed.exits(0).json(), "agent"), serde_json::json!(["b", "a"]));

    // The mock's cost is the number that it is given, so 0 would be the best.
    scratch.write(
        "t.toml",
        "[agents]\na = { kind = 'exec', command = 'p {n}', params = { n = { min = 0, max = 3 } } }",
    );
    let tune = format!("tune t.toml {referee} --agent a --budget 200");
    scratch.topseed(&tune).exits(2).says("--zero-is-real");
}

#[test]
fn an_agent_that_would_lead_on_the_guessed_price_of_its_crashes_has_no_place() {
    let row = |deal| match deal % 2 {
        0 => format!("{deal},sound,100,over,\n{deal},crasher,0,forfeit,crash\n"),
        _ => format!("{deal},sound,101,over,\n{deal},crasher,90,over,\n"),
    };
    let scratch = Scratch::new();
    scratch.write(
        "r.csv",
        format!("deal,agent,score,end,fault\n{}", String::from_iter((0..20).map(row))),
    );
    let summary = scratch.topseed("report r.csv --lower-is-better --json").exits(0).json();
    assert_eq!(column(&summary, "agent"), serde_json::json!(["sound", "crasher"]));
    assert_eq!(column(&summary, "unplaced"), serde_json::json!([false, true]));
}

#[test]
fn a_ring_is_level_by_nash_which_a_default_report_shows_beside_the_ratings() {
    for flags in ["", "--rank-by nash"] {
        let summary = summary("ranks/non-transitive", flags);
        assert_eq!(column(&summary, "nash"), serde_json::json!([0.5, 0.5, 0.5]));
        assert!(!summary["findings"].to_string().contains("rock is ahead of every"));
    }
    let summary = summary("ranks/non-transitive", "--rank-by nash");
    assert_eq!(column(&summary, "ties"), serde_json::json!(["a", "a", "a"]));
    assert!(
        summary["standings"].as_array().unwrap().iter().all(|own| own["low"].as_f64() < Some(0.5))
    );
    let read: topseed::Summary = serde_json::from_value(summary.clone()).unwrap();
    assert_eq!(serde_json::to_value(read).unwrap(), summary);
}

#[test]
fn one_draw_on_each_task_of_a_suite_earns_no_figures_and_moves_no_others() {
    let game =
        |task, deal| format!("pro,mid,1,{task},{deal}\nmid,pro,{},{task},{deal}\n", deal % 2);
    let games = String::from_iter((0..40).map(|deal| game(deal / 20, deal)));
    for flags in ["", "--rank-by nash"] {
        let [without, with] = ["", "amy,pro,0.5,0,0\namy,pro,0.5,1,20\n"].map(|draws| {
            let scratch = Scratch::new();
            scratch.write("r.csv", format!("first,second,result,task,deal\n{games}{draws}"));
            scratch.topseed(&format!("report r.csv {flags} --json")).exits(0).json()
        });
        let amy = &with["standings"][2];
        assert!(amy["agent"] == "amy" && amy["rank"].is_null() && amy["low"].is_null(), "{amy}");
        assert_eq!(amy["ties"], "");
        let [without, with] =
            [without, with].map(|all| all["standings"][1]["mean"].as_f64().unwrap());
        assert!((with - without).abs() < 1e-6, "{with} for {without}");
    }
}

#[test]
fn a_check_passes_an_agent_that_clearly_beats_the_leader_of_a_ring() {
    let scratch = Scratch::new();
    scratch.write("r.csv", std::fs::read(project("tests/data/ranks/non-transitive.csv")).unwrap());
    scratch.topseed("check --results r.csv --candidate scissors --baseline paper").exits(0);
    let check = "check --results r.csv --candidate paper --baseline rock --tolerance 200";
    scratch.topseed(check).exits(0).prints("the standings of `report` have it at -34");
}

#[test]
fn pairs_that_never_meet_refuse_a_nash_gauntlet_at_once_and_leave_a_league_its_ratings() {
    let agents = String::from_iter((0..8).map(|agent| format!(" --agent r{agent}=random")));
    let run = format!("run --game tictactoe{agents} --rank-by nash --formats none --out out");
    let scratch = Scratch::new();
    scratch.topseed(&format!("{run} --gauntlet r0")).exits(2).says("`gauntlet`");
    assert!(!scratch.path("out").exists());
    let summary = scratch.topseed(&format!("{run} --budget 32 --json")).exits(0).json();
    assert_eq!(summary["rank_by"], "wins");
    assert!(summary["warnings"].as_array().unwrap().iter().any(|own| own["code"] == "not-by-nash"));
}
