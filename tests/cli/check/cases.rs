//! Results files whose right verdict is known.

use std::fmt::Write;

use serde_json::Value;

use super::codes;
use crate::support::{Scratch, project};

const NEW_AND_OLD: &str = "--candidate new --baseline old";

/// The one check of a file, which must end with this exit `code`.
#[track_caller]
fn check_text(text: &str, flags: &str, code: i32) -> Value {
    let scratch = Scratch::new();
    scratch.write("r.csv", text);
    scratch.topseed(&format!("check --results r.csv {flags} --json")).exits(code).json()["checks"]
        [0]
    .take()
}

fn case(name: &str) -> String {
    std::fs::read_to_string(project(&format!("tests/data/checks/{name}.csv"))).unwrap()
}

fn figure(check: &Value, key: &str) -> f64 {
    check[key].as_f64().unwrap_or_else(|| panic!("no {key} in {check}"))
}

#[test]
fn sitting_first_more_often_is_no_strength() {
    let flags = format!("{NEW_AND_OLD} --bounds=0,10");
    let check = check_text(&case("seat-advantage"), &flags, 3);
    assert_eq!(figure(&check, "difference").round(), -12.0);
    assert!(codes(&check).contains(&"uneven-seats"));
    let alike = check_text(&case("seat-advantage"), &format!("{flags} --seats-alike"), 0);
    assert_eq!(figure(&alike, "difference").round(), 61.0);
}

#[test]
fn agents_that_never_changed_seats_neither_pass_nor_fail() {
    for (games, code_if_alike) in [("new,old", 0), ("old,new", 1)] {
        let games = format!("{games},1\n{games},1\n{games},0\n").repeat(200);
        let file = format!("white,black,result\n{games}");
        let check = check_text(&file, &format!("{NEW_AND_OLD} --inconclusive pass"), 3);
        assert_eq!(codes(&check), ["seats-confounded"]);
        check_text(&file, &format!("{NEW_AND_OLD} --seats-alike"), code_if_alike);
    }
}

#[test]
fn training_runs_with_uneven_seats_show_no_gain_of_the_seat() {
    let mut file = String::from("run,white,black,result\n");
    for run in 0..5 {
        for game in 0..400 {
            let agents = if game % 10 == 0 { "old,new" } else { "new,old" };
            writeln!(
                file,
                "{run},{agents},{}",
                u8::from((game / 10 + run) % 4 > 0 || game == 10 * run + 1)
            )
            .unwrap();
        }
    }
    let check = check_text(&file, &format!("{NEW_AND_OLD} --bounds=0,10"), 1);
    assert!(figure(&check, "difference").abs() < 2.0, "{check}");
}

#[test]
fn training_runs_on_easier_deals_are_no_better() {
    let mut file = String::from("agent,run,seed,score\n");
    for (run, seed) in (0..5).flat_map(|run| (0..20).map(move |seed| (run, seed))) {
        let score = if seed < 6 { 1000 } else { 100 } + run * seed % 5;
        writeln!(file, "old,{run},{seed},{score}").unwrap();
        if seed < 8 {
            writeln!(file, "new,{run},{seed},{}", score - 90 - run).unwrap();
        }
    }
    assert_eq!(figure(&check_text(&file, NEW_AND_OLD, 1), "difference").round(), -92.0);
}

#[test]
fn files_that_record_no_seats_can_pass() {
    for name in ["totals-fail-seat-rule", "winner-column-as-seat"] {
        check_text(&case(name), "--candidate birch --baseline cedar", 0);
        check_text(&case(name), "--candidate cedar --baseline birch", 1);
    }
}

#[test]
fn a_forfeit_has_one_price_in_a_report_and_a_check() {
    let scratch = Scratch::new();
    scratch.write("r.csv", case("forfeit-price"));
    let summary = scratch.topseed("report r.csv --rank-by score --formats none --json").json();
    let mean = |name: &str| {
        let mut standings = summary["standings"].as_array().unwrap().iter();
        figure(standings.find(|standing| standing["agent"] == name).unwrap(), "mean")
    };
    let check = check_text(&case("forfeit-price"), &format!("{NEW_AND_OLD} --rank-by score"), 3);
    assert!((figure(&check, "difference") - (mean("new") - mean("old"))).abs() < 1e-9, "{summary}");
}

#[test]
fn a_check_of_a_file_gives_the_interval_of_its_report() {
    for (name, flags) in
        [("seat-advantage", ""), ("forfeit-price", "--rank-by score"), ("five-runs", "")]
    {
        let scratch = Scratch::new();
        scratch.write("r.csv", case(name));
        let pair =
            scratch.topseed(&format!("report r.csv {flags} --formats none --json")).json()["pairs"]
                [0]
            .take();
        let agents = format!("--candidate {} --baseline {}", pair["a"], pair["b"]);
        let check =
            scratch.topseed(&format!("check --results r.csv {agents} {flags} --json")).json();
        for key in ["low", "high"] {
            assert!(
                (figure(&check["checks"][0], key) - figure(&pair, key)).abs() < 1e-6,
                "{pair}, {check}"
            );
        }
    }
}

#[test]
fn a_few_successes_pass_nobody_and_leave_an_interval() {
    let check = check_text(&case("sparse-gate"), NEW_AND_OLD, 3);
    assert!((figure(&check, "high") - 3.0 / 350.0).abs() < 1e-9);
    assert_eq!(codes(&check), ["rare-failures-open", "needs-more"]);
}

#[test]
fn a_pass_says_how_rare_a_failure_it_leaves_open() {
    let check = check_text(&case("rare-costs"), &format!("{NEW_AND_OLD} --lower-is-better"), 0);
    assert_eq!(codes(&check), ["rare-failures"]);
    assert!(check["notices"][0]["message"].as_str().unwrap().contains("1 deal in 86"));
}

#[test]
fn a_few_training_runs_are_enough_for_a_clear_gap() {
    check_text(&case("five-runs"), NEW_AND_OLD, 1);
    check_text(&case("five-runs"), "--candidate old --baseline new", 0);
    // Called seeds, they are deals: too few to rule out rare failures, but enough to fail.
    let deals = case("five-runs").replace("run", "seed");
    check_text(&deals, NEW_AND_OLD, 1);
    check_text(&deals, "--candidate old --baseline new", 3);
}

#[test]
fn training_runs_that_are_too_few_ask_for_runs() {
    let file = |runs: &[(u32, u32)]| {
        let mut file = String::from("agent,run,score\n");
        for (run, (new, old)) in runs.iter().enumerate() {
            for episode in 0..20 {
                writeln!(file, "new,{run},{}\nold,{run},{}", new + episode, old + episode).unwrap();
            }
        }
        file
    };
    let runs = [(100, 90), (80, 110), (120, 95)];
    for runs in [&runs[..2], &runs] {
        let check = check_text(&file(runs), NEW_AND_OLD, 3);
        let advice = check["notices"].as_array().unwrap().last().unwrap();
        assert!(advice["message"].as_str().unwrap().contains("more training run"), "{check}");
        assert!(check["more_games"].is_null());
    }
}

#[test]
fn scores_without_common_deals_all_count() {
    let mut file = String::from("agent,seed,score\n");
    for seed in 0..500 {
        let (agent, level) = if seed < 100 { ("new", 120) } else { ("old", 100) };
        writeln!(file, "{agent},{seed},{}", level + seed % 10).unwrap();
    }
    let check = check_text(&file, NEW_AND_OLD, 0);
    assert_eq!((figure(&check, "difference"), figure(&check, "games")), (20.0, 500.0));
}

#[test]
fn a_solution_that_is_never_worse_passes_or_is_told_how_many_inputs_it_takes() {
    let file = |inputs: u32| {
        let mut file = String::from("agent,seed,score\n");
        for input in 0..inputs {
            let cost = 1000 + input * 37 % 200;
            writeln!(file, "old,in/{input}.txt,{cost}\nnew,in/{input}.txt,{}", cost - input % 8)
                .unwrap();
        }
        file
    };
    let flags = format!("{NEW_AND_OLD} --lower-is-better");
    check_text(&file(200), &flags, 0);
    let check = check_text(&file(100), &flags, 3);
    assert_eq!(codes(&check), ["rare-failures-open", "needs-more"]);
    let advice = check["notices"][1]["message"].as_str().unwrap();
    assert!(advice.contains("more inputs, 180 in all"), "{advice}");
    check_text(&file(180), &flags, 0);
}

#[test]
fn a_forfeit_does_not_save_a_candidate_that_fails_without_it() {
    let file = |crashes: bool| {
        let mut file = String::from("deal,agent,score,end,fault\n");
        for deal in 0..200 {
            let cost = if deal == 0 { 5000.0 } else { f64::from(1000 + deal * 37 % 200) };
            let end = if crashes && deal % 50 == 7 { "forfeit,crash" } else { "over," };
            writeln!(file, "{deal},old,{cost},over,\n{deal},new,{},{end}", 1.05 * cost).unwrap();
        }
        file
    };
    for crashes in [false, true] {
        check_text(&file(crashes), &format!("{NEW_AND_OLD} --lower-is-better --tolerance 1%"), 1);
    }
}

#[test]
fn sixty_games_at_minus_300_elo_fail_unless_bounds_ask_for_the_llr_alone() {
    let game = |game: usize| {
        let new_is_first = game.is_multiple_of(2);
        let points = u8::from((game % 20 < 3) == new_is_first);
        format!("{},{points}\n", if new_is_first { "new,old" } else { "old,new" })
    };
    let file = format!("first,second,result\n{}", String::from_iter((0..60).map(game)));
    check_text(&file, NEW_AND_OLD, 1);
    check_text(&file, &format!("{NEW_AND_OLD} --bounds=-20,0"), 3);
}

#[test]
fn partners_that_share_every_score_are_not_judged() {
    let games = (0..200)
        .map(|game| format!("{},{1},{1}\n", ["new,old", "old,new"][game % 2], game * 7 % 23));
    let file = format!("first,second,score1,score2\n{}", String::from_iter(games));
    assert!(codes(&check_text(&file, NEW_AND_OLD, 3)).contains(&"shared-scores"));
}

#[test]
fn a_crash_does_not_escape_a_selection_of_a_runs_games() {
    let scratch = Scratch::new();
    let referee = crate::mock::referee("agent={agent} as=metrics");
    let agents = "--agent 'new=exec:p 5' --agent 'old=exec:p 5'";
    scratch
        .topseed(&format!(r#"run --referee "{referee}" {agents} --games 4 --formats none --out r"#))
        .exits(0);
    let mut rows = scratch.rows("r/results.csv");
    let crashed = rows.iter_mut().find(|row| row["agent"] == "new").unwrap();
    crashed.extend(
        [("end", "forfeit"), ("fault", "crash"), ("depth", "")]
            .map(|(key, value)| (key.into(), value.into())),
    );
    let text = scratch.read("r/results.csv");
    let headings = text.lines().next().unwrap();
    let lines = rows
        .iter()
        .map(|row| Vec::from_iter(headings.split(',').map(|key| &*row[key])).join(",") + "\n");
    scratch.write("r/results.csv", format!("{headings}\n{}", String::from_iter(lines)));
    let checked =
        scratch.topseed(&format!("check --results r {NEW_AND_OLD} --where 'depth < 9' --json"));
    assert_eq!(checked.json()["checks"][0]["forfeits"], 1);
}

#[test]
fn a_cost_of_0_among_positive_ones_is_asked_about() {
    let scratch = Scratch::new();
    scratch.write("r.csv", case("zero-cost"));
    let names: Vec<_> =
        scratch.rows("r.csv").into_iter().map(|row| row["solver"].clone()).collect();
    let other = names.iter().find(|name| *name != "good").unwrap();
    let command =
        format!("check --results r.csv --lower-is-better --candidate {other} --baseline good");
    scratch.topseed(&command).exits(2).says("--failure-score").says("--zero-is-real");
    assert_ne!(scratch.topseed(&format!("{command} --failure-score=0")).code, Some(0));
}
