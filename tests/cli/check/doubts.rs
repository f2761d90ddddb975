//! What a verdict must not rest on.

use std::fmt::Write;

use crate::mock::{bot, referee};
use crate::support::{Outcome, Scratch};

/// Checks a file in which `b` scores about 1,000 on each deal. `own` gives the cell of `a` from
/// that, or leaves out its row.
fn check_scores(deals: u32, own: impl Fn(u32, f64) -> Option<f64>, flags: &str) -> Outcome {
    let scratch = Scratch::new();
    let mut file = String::from("agent,deal,score\n");
    for deal in 0..deals {
        let score = f64::from(700 + deal * 389 % 600);
        writeln!(file, "b,{deal},{score}").unwrap();
        if let Some(own) = own(deal, score) {
            writeln!(file, "a,{deal},{own}").unwrap();
        }
    }
    scratch.write("r.csv", file);
    scratch.topseed(&format!("check --results r.csv --candidate a --baseline b {flags}"))
}

#[test]
fn a_candidate_without_a_score_on_some_deals_does_not_pass() {
    let own = |gap| move |deal, score| if deal % 5 < 2 { gap } else { Some(score) };
    check_scores(1000, own(None), "--inconclusive pass").exits(3).prints("no score on 400 deals");
    check_scores(1000, own(Some(f64::NAN)), "--inconclusive pass").exits(1).prints("400 forfeits");
    let scratch = Scratch::new();
    let check = |file: String| {
        scratch.write("r.csv", file);
        scratch.topseed("check --results r.csv --candidate a --baseline b")
    };
    let undealt = "a,10\nb,10\na,NaN\n".repeat(300);
    check(format!("agent,score\n{undealt}")).exits(1).prints("300 forfeits");
    let matches = format!("first,second,result\n{}", "a,b,1\nb,a,1\n".repeat(300));
    check(matches.clone() + "a,b,*\nb,a,*\n").exits(0);
    check(matches + &"a,b,*\nb,a,*\n".repeat(50)).exits(3).prints("no result in 100 games");
}

#[test]
fn a_cost_of_nothing_decides_nothing_unless_it_is_real() {
    let free =
        |flags: &str| check_scores(200, |_, _| Some(0.0), &format!("--lower-is-better {flags}"));
    free("--inconclusive pass").exits(2).says("a scored 0 in 200 games").says("--zero-is-real");
    free("--zero-is-real").exits(0);
    free("--failure-score 0").exits(1).prints("200 forfeits");

    let scratch = Scratch::new();
    let referee = referee("agent={agent}");
    let check = |candidate: u8, baseline: u8, flags: &str| {
        let agents = format!("--candidate 'a=exec:p {candidate}' --baseline 'b=exec:p {baseline}'");
        scratch.topseed(&format!(
            r#"check --referee "{referee}" --lower-is-better --tolerance 2 {agents} {flags}"#
        ))
    };
    check(0, 5, "--inconclusive pass").exits(2).says("a scored 0").says("--resume");
    check(5, 0, "").exits(2).says("b scored 0");
    check(0, 5, "--zero-is-real").exits(0);
    check(0, 5, "--failure-score 0").exits(1).prints("a wrong answer");
}

#[test]
fn a_verdict_names_the_deals_that_scored_a_testers_mark() {
    for mark in [0.0, -1.0] {
        let own = |deal, score| Some(if deal == 3 || deal == 8 { mark } else { score });
        check_scores(900, own, "")
            .exits(0)
            .prints(&format!("a scored {mark} in 2 games (deals 3 and 8)"));
        check_scores(900, own, &format!("--failure-score={mark} --forfeits fail")).exits(1);
    }
}

#[test]
fn a_steady_loss_fails_and_a_steady_gain_passes_on_200_inputs() {
    let shifted = |by: f64| {
        move |deal: u32, score: f64| Some(score * (by + f64::from(deal * 37 % 91) / 1000.0 - 0.045))
    };
    check_scores(200, shifted(0.957), "--tolerance 1%").exits(1).prints("clear cases");
    check_scores(200, shifted(1.043), "--tolerance 1%").exits(0);
    check_scores(200, shifted(1.043), "--tolerance 1% --lower-is-better").exits(1);
    for bounds in ["0,2%", "0%,2%", "0,20"] {
        let flags = format!("--bounds={bounds}");
        check_scores(900, shifted(1.043), &flags).exits(0).prints("is better than 0");
        check_scores(900, shifted(1.0), &flags).exits(1).prints("falls short of +2");
    }
}

#[test]
fn a_verdict_warns_of_a_heavy_tail() {
    let own = |deal, score: f64| Some(score * (f64::from(deal % 100) / 30.0).powi(2).exp());
    check_scores(100, own, "").prints("The scores of a have a heavy tail");
}

#[test]
fn games_that_repeat_move_for_move_count_once() {
    let scratch = Scratch::new();
    let check = |lines: u32| {
        let mut file = String::new();
        for round in 0..120 {
            let moves = format!("1. {}e4", "Nf3 Nf6 Ng1 Ng8 ".repeat((round % lines) as usize));
            for (white, black, result) in [("a", "b", "1-0"), ("b", "a", "1/2-1/2")] {
                let tags = format!("[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]");
                writeln!(file, "{tags}\n[Result \"{result}\"]\n\n{moves} {{{round}s}} {result}\n")
                    .unwrap();
            }
        }
        scratch.write("g.pgn", file);
        scratch.topseed("check --results g.pgn --candidate a --baseline b")
    };
    check(1).exits(3).prints("1 distinct deal in 120");
    check(20).exits(3).prints("20 distinct deals in 120");
    check(120).exits(0);
}

#[test]
fn deterministic_bots_get_no_verdict_from_a_few_openings_and_stop_early() {
    let scratch = Scratch::new();
    let agents =
        format!(r#"--candidate "a={}" --baseline "b={}""#, bot("play=first"), bot("play=last"));
    let checked = scratch.topseed(&format!("check --game connect4 {agents} --openings 1 --json"));
    let check = &checked.exits(3).prints("7 distinct deals").json()["checks"][0];
    assert!(check["games"].as_u64().unwrap() < 400, "{check}");
}

#[test]
fn a_changed_opponent_or_referee_is_never_put_down_to_the_candidate() {
    let scratch = Scratch::new();
    let config = |strength: u8| {
        let referee = referee("first={first} second={second} seed={seed} rules=rules.txt");
        let agents = format!("mine = 'exec:p mine.txt {strength}'\nrival = 'exec:p rival.txt 20'");
        scratch.write(
            "c.toml",
            format!("referee = {referee:?}\ngames = 80\ngauntlet = 'mine'\n[agents]\n{agents}"),
        );
    };
    let check = || scratch.topseed("check c.toml --against base --tolerance 200");
    let files = ["mine.txt", "rival.txt", "rules.txt"];
    files.iter().for_each(|file| scratch.write(file, "old"));
    config(20);
    scratch.topseed("check c.toml --against base --update").exits(0);
    files.iter().for_each(|file| scratch.write(file, "rebuilt"));
    check().exits(0).prints("unchanged");
    config(30);
    check().exits(2).says("the opponent `rival` has changed, in its file rival.txt");
    scratch.write("rival.txt", "old");
    check().exits(2).says("rules.txt has changed");
    scratch.write("rules.txt", "old");
    check().exits(0).prints("no weaker");
}

#[test]
fn scores_on_other_input_files_are_not_compared_with_the_stored_ones() {
    let scratch = Scratch::new();
    let referee = referee("agent={agent}");
    let game = format!(r#"--referee "{referee}" --input in/{{deal}}.txt --games 30"#);
    let command = format!("check {game} --agent 'a=exec:p 20' --against base");
    (0..30).for_each(|deal| scratch.write(&format!("in/{deal}.txt"), "2"));
    scratch.topseed(&format!("{command} --update")).exits(0);
    scratch.topseed(&command).exits(0).prints("unchanged");
    scratch.write("in/17.txt", "3");
    scratch.topseed(&command).exits(2).says("`input` file in/");
}

#[test]
fn without_games_every_input_is_played_and_a_check_asks_for_inputs() {
    let scratch = Scratch::new();
    let game = format!(r#"--referee "{}" --input in/{{deal}}.txt"#, referee("agent={agent}"));
    (0..104).for_each(|deal| scratch.write(&format!("in/{deal}.txt"), "2"));
    let run = format!("run {game} --agent 'a=exec:p 20' --formats none --json");
    assert_eq!(scratch.topseed(&run).exits(0).json()["games"], 104);
    let agents = "--candidate 'a=exec:p 20' --baseline 'b=exec:p 20' --lower-is-better";
    let checked = scratch.topseed(&format!("check {game} {agents} --json")).exits(3);
    let check = &checked.prints("more inputs").json()["checks"][0];
    assert_eq!((check["games"].as_u64(), check["more_games"].as_u64()), (Some(208), None));
    assert!(super::codes(check).contains(&"played-alike"));
    std::fs::remove_file(scratch.path("in/101.txt")).unwrap();
    scratch.topseed(&run).exits(2).says("101.txt");
}

#[cfg(unix)]
#[test]
fn a_module_that_an_opponent_or_referee_loads_is_watched_and_the_candidates_own_is_not() {
    let scratch = Scratch::new();
    let agents = "[agents]\nmine = 'exec:sh mine.sh'\nrival = 'exec:sh rival.sh'";
    let game = "referee = 'sh referee.sh {first} {second}'\ngames = 4\ngauntlet = 'mine'";
    scratch.write("c.toml", format!("{game}\n{agents}"));
    scratch.write("referee.sh", ". ./rules.sh; echo $(($($1) + EDGE)); $2");
    scratch.write("mine.sh", "sh own.sh");
    scratch.write("rival.sh", "sh lib/outer.sh");
    scratch.write("lib/outer.sh", "sh lib/inner.sh");
    let modules = [
        ("own.sh", "echo 5", "echo 7"),
        ("lib/inner.sh", "echo 6", "echo 4"),
        ("rules.sh", "EDGE=0", "EDGE=3"),
    ];
    modules.iter().for_each(|(file, old, _)| scratch.write(file, old));
    scratch.topseed("check c.toml --against base --update").exits(0);
    scratch.topseed("run c.toml --out whole --formats none").exits(0);
    for (file, old, new) in modules {
        scratch.write(file, new);
        for stored in ["base", "whole"] {
            let checked = scratch.topseed(&format!("check c.toml --against {stored}"));
            if file == "own.sh" {
                checked.exits(3)
            } else {
                checked.exits(2).says(file)
            };
        }
        scratch.write(file, old);
    }
}
