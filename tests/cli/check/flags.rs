//! The flags that shape a test, and going on with one.

use std::fmt::Write;

use super::WEAKER;
use crate::mock::bot;
use crate::support::Scratch;

/// A file of pairs in which `a` took 0 to 2 points so often.
pub fn pairs(counts: [usize; 5]) -> String {
    let results = [(0.0, 1.0), (0.5, 1.0), (1.0, 1.0), (1.0, 0.5), (1.0, 0.0)];
    let pairs = results.iter().zip(counts).flat_map(|(pair, count)| vec![pair; count]);
    let mut file = String::from("deal,first,second,result\n");
    for (deal, (home, away)) in pairs.enumerate() {
        writeln!(file, "{},a,b,{home}\n{0},b,a,{away}", 7 * deal).unwrap();
    }
    file
}

const RESULTS: &str = "check --results r.csv --candidate a --baseline b";

#[test]
fn every_verdict_names_its_elo_model_and_the_normalized_llr_is_fishtests() {
    let scratch = Scratch::new();
    scratch.write("r.csv", pairs([380, 932, 3197, 1073, 418]));
    let command = format!("{RESULTS} --bounds=0,5");
    scratch.topseed(&command).prints("Elo (logistic)");
    let normalized = format!("{command} --elo-model normalized");
    scratch
        .topseed(&normalized)
        .exits(0)
        .prints("Elo (normalized)")
        .prints("In normalized Elo: +9.6");
    let check = &scratch.topseed(&format!("{normalized} --json")).json()["checks"][0];
    assert!((check["llr"].as_f64().unwrap() - 3.500833).abs() < 1e-4, "{check}");
    assert_eq!(check["elo_model"], "normalized");
    scratch.topseed(&format!("{RESULTS} --elo-model bayes")).exits(2).says("--elo-model");
    scratch
        .topseed(&format!("{RESULTS} --elo-model normalized --tolerance 500"))
        .exits(2)
        .says("limit");
}

#[test]
fn alpha_and_beta_move_the_bounds_as_in_fastchess() {
    let scratch = Scratch::new();
    scratch.write("r.csv", pairs([0, 0, 45, 0, 0]));
    scratch.topseed(RESULTS).exits(3).prints("LLR +2.66");
    let passed = scratch.topseed(&format!("{RESULTS} --alpha 0.1 --beta 0.01")).exits(0);
    passed.prints("passes at +2.29 and fails at -4.50");
    for bad in ["--alpha 0", "--alpha 0.5", "--beta -1", "--beta nan"] {
        scratch.topseed(&format!("{RESULTS} {bad}")).exits(2).says("use a rate");
    }
}

#[test]
fn level_pairs_between_even_bounds_promise_no_verdict() {
    let scratch = Scratch::new();
    scratch.write("r.csv", pairs([0, 0, 45, 0, 0]));
    let command = format!("{RESULTS} --bounds=-5,5");
    scratch.topseed(&command).exits(3).prints("would decide nothing");
    assert!(
        scratch.topseed(&format!("{command} --json")).json()["checks"][0]["more_games"].is_null()
    );
}

#[test]
fn several_comparisons_share_the_risk_of_a_false_fail_and_no_junit_name() {
    let scratch = Scratch::new();
    let table = "[[check]]\ncandidate = 'random'\nbaseline = 'minimax'\n";
    let floors = "[[check]]\nagent = 'random'\nmax_losses = 0\n";
    scratch
        .write("c.toml", format!("game = 'tictactoe'\n{}", (table.to_owned() + floors).repeat(2)));
    scratch.topseed("check c.toml --junit j.xml").exits(1).prints("fails at -3.64");
    let xml = scratch.read("j.xml");
    let names = xml.split("<testcase name=\"").skip(1).map(|case| case.split('"').next());
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 4, "{xml}");
}

#[test]
fn a_counted_forfeit_is_one_lost_game() {
    let scratch = Scratch::new();
    let check = |options: &str, flags: &str| {
        let candidate = bot(&format!("do=crash {options}"));
        scratch.topseed(&format!(
            r#"check --candidate "a={candidate}" --baseline "b={}" {flags}"#,
            bot("")
        ))
    };
    check("once=first", "--game connect4").exits(1).prints("--forfeits count");
    let counted = check("once=second", "--game connect4 --forfeits count").exits(0);
    counted.prints("Counted as lost: 1 forfeit, 1 of them by a.");
    let always = check("", "--game connect4 --forfeits count --json").json();
    assert_ne!(always["verdict"], "pass");
    assert_eq!(always["checks"][0]["forfeits"], always["checks"][0]["games"]);
    let cheap =
        "--game 2048:size=3 --lower-is-better --forfeits count --inconclusive pass --max-games 80";
    assert_ne!(check("", cheap).code, Some(0));
}

#[test]
fn a_resumed_check_ends_as_one_that_never_stopped() {
    let scratch = Scratch::new();
    let whole = scratch.topseed(&format!("{WEAKER} --out whole --json")).exits(1).json();
    scratch.topseed(&format!("{WEAKER} --out parts --max-games 20")).exits(3);
    scratch.topseed(&format!("{WEAKER} --out parts")).exits(2).says("--resume");
    scratch
        .topseed(&format!("{WEAKER} --out parts --resume --seed 2"))
        .exits(2)
        .says("`seed` is 1");
    scratch.topseed(&format!("{WEAKER} --out parts --resume --max-games 8")).exits(2).says("raise");
    // As if the process had been killed with a slow game still in play.
    let stored = scratch.read("parts/results.csv");
    let kept = stored.lines().filter(|line| !line.starts_with("17,"));
    scratch.write("parts/results.csv", Vec::from_iter(kept).join("\n") + "\n");
    for _ in 0..2 {
        let resumed = scratch.topseed(&format!("{WEAKER} --out parts --resume --json")).exits(1);
        assert_eq!(resumed.json()["checks"][0]["llr"], whole["checks"][0]["llr"]);
        assert_eq!(scratch.read("parts/results.csv"), scratch.read("whole/results.csv"));
    }
}

#[test]
fn a_resumed_check_plays_only_the_missing_games() {
    let scratch = Scratch::new();
    let command = format!(
        r#"check --game connect4 --candidate "a={}" --baseline random --out r"#,
        bot("diary=diary")
    );
    let games = || scratch.read("diary").matches(r#""type":"end""#).count();
    scratch.topseed(&format!("{command} --max-games 20")).exits(3);
    let before = games();
    scratch.topseed(&format!("{command} --max-games 24 --resume")).exits(3).prints("over 24 games");
    // Four are new, and four stored ones show that the agents have not changed.
    assert!(games() - before < 12, "{before}, then {}", games());
}
