//! What agents say about their moves: evals, notes and counts.

use serde_json::{Value, json};

use crate::mock::bot;
use crate::support::{Scratch, TOPSEED};

const SAYS: &str = "'say=`eval`:0.4,`depth`:3,`note`:`=blocks <b>`,`counts`:{`tokens`:812}'";

fn notes(scratch: &Scratch, run: &str, id: u32) -> Vec<Value> {
    scratch.topseed(&format!("replay {run} {id} --json")).exits(0).json()["notes"]
        .as_array()
        .unwrap()
        .clone()
}

fn duel(scratch: &Scratch, says: &str, flags: &str) {
    let _ = std::fs::remove_file(scratch.path("diary"));
    let agents = format!(r#"--agent "a={}" --agent "b={}""#, bot(says), bot("diary=diary"));
    scratch
        .topseed(&format!("run --formats none --game tictactoe {agents} --openings 1 {flags}"))
        .exits(0);
}

#[test]
fn a_bots_notes_are_kept_beside_games_that_they_do_not_change() {
    let scratch = Scratch::new();
    duel(&scratch, "", "--games 4 --out silent");
    duel(&scratch, SAYS, "--games 2 --record 1 --out run");
    duel(&scratch, SAYS, "--games 4 --record 1 --out run --resume");
    assert_eq!(scratch.read("run/results.csv"), scratch.read("silent/results.csv"));
    assert!(!scratch.read("diary").contains("blocks"));
    // The second is played again.
    for id in [0, 2] {
        let mut notes = notes(&scratch, "run", id);
        assert_eq!(
            notes.len().to_string(),
            scratch.column("run/results.csv", "moves")[id as usize]
        );
        assert!(
            notes[1..].iter_mut().all(|note| note.as_object_mut().unwrap().remove("ms").is_some())
        );
        let said = json!({ "seat": 0, "eval": 0.4, "depth": 3, "note": "=blocks <b>", "counts": { "tokens": 812.0 } });
        assert_eq!(notes[..3], [json!({ "seat": 0 }), json!({ "seat": 1 }), said]);
    }
    scratch.topseed("replay run 0").exits(0).prints("=blocks <b>");
    let said =
        (0..4).flat_map(|id| notes(&scratch, "run", id)).filter(|note| note["note"].is_string());
    let per_game = json!({ "tokens": 812.0 * said.count() as f64 / 4.0 });
    scratch.topseed("report run --formats none --out again").exits(0);
    for folder in ["run", "again"] {
        let summary = scratch.json(&format!("{folder}/summary.json"));
        for standing in summary["standings"].as_array().unwrap() {
            assert_eq!(
                standing["counts"],
                if standing["agent"] == "a" { per_game.clone() } else { Value::Null }
            );
        }
    }
}

#[test]
fn a_search_gives_its_evals_in_process_and_when_it_is_served() {
    let scratch = Scratch::new();
    for agent in ["minimax:depth=9", &format!("exec:'{TOPSEED}' agent minimax:depth=9")] {
        let run = "run --formats none --game tictactoe --games 2 --out run --overwrite";
        scratch.topseed(&format!(r#"{run} --agent "a={agent}" --agent random"#)).exits(0);
        let game = scratch.topseed("replay run 0 --json").json();
        let evals: Vec<_> = game["notes"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|note| note["eval"].as_f64())
            .collect();
        assert_eq!((&game["score"], &game["notes"][0]["depth"]), (&json!(1.0), &json!(9)));
        assert!(evals.is_sorted() && evals.first() < evals.last(), "{evals:?}");
        let turn = game["largest_swing"].as_u64().unwrap() as usize;
        assert!(game["notes"][turn]["eval"].as_f64() > evals.first().copied());
    }
}

#[test]
fn a_count_has_a_floor_and_one_that_is_never_given_passes_nothing() {
    let scratch = Scratch::new();
    let check = |floor: &str| {
        let agent = format!("a = \"{}\"", bot(SAYS));
        let table = format!("[[check]]\nagent = 'a'\n{floor}");
        scratch.write(
            "c.toml",
            format!("game = '2048'\ngames = 40\nmax_moves = 2\n[agents]\n{agent}\n{table}"),
        );
        scratch.topseed("check c.toml")
    };
    check("max_count = { tokens = 2500 }").exits(0);
    check("max_count = { tokens = 1000 }").exits(1);
    check("min_count = { tokens = 2500 }").exits(1);
    check("max_count = { tokns = 2500 }").exits(2);
}

#[test]
fn counts_past_32_names_are_added_up_with_a_warning_and_meet_no_floor() {
    let scratch = Scratch::new();
    let counts = Vec::from_iter((10..45).map(|name| format!("`n{name}`:1"))).join(",");
    let agent = format!("a = \"{}\"", bot(&format!("'say=`counts`:{{{counts}}}'")));
    let table = "[[check]]\nagent = 'a'\nmax_count = { n10 = 5 }";
    let config = format!("game = '2048'\ngames = 2\nmax_moves = 2\n[agents]\n{agent}\n{table}");
    scratch.write("c.toml", config);
    let summary = scratch.topseed("run c.toml --formats none --out run --json").exits(0).json();
    let counts = &summary["standings"][0]["counts"];
    assert_eq!([&counts["n41"], &counts["(other counts)"]], [2.0, 6.0]);
    let warnings = summary["warnings"].as_array().unwrap();
    assert!(warnings.iter().any(|warning| warning["code"] == "too-many-counts"));
    scratch.topseed("check c.toml").exits(2);
}

#[test]
fn a_checks_worst_games_have_their_notes() {
    let scratch = Scratch::new();
    let check = "check --game connect4 --candidate greedy --baseline minimax:depth=3 --openings 6 --record 0 --out c --json";
    let verdict = scratch.topseed(check).exits(1).json();
    let worst = verdict["checks"][0]["exhibits"][0]["id"].as_u64().unwrap();
    assert!(notes(&scratch, "c", worst as u32).iter().any(|note| note["eval"].is_number()));
}

#[test]
fn a_slice_and_a_selection_have_the_counts_of_their_own_games() {
    let scratch = Scratch::new();
    let run = format!(r#"run --game 2048:size=3 --agent "a={}" --games 12"#, bot(SAYS));
    scratch.topseed(&format!("{run} --formats none --out run")).exits(0);
    let rows = scratch.rows("run/results.csv");
    let report = |flags: &str| {
        scratch
            .topseed(&format!("report run {flags} --formats none --json --out part"))
            .exits(0)
            .json()
    };
    let sliced = report("--by max_tile");
    let slices = sliced["slices"].as_array().unwrap();
    assert!(slices.len() > 1);
    for slice in slices {
        let tile = slice["value"].as_str().unwrap();
        let own = rows.iter().filter(|row| row["max_tile"] == tile);
        let moves = Vec::from_iter(own.map(|row| row["moves"].parse::<f64>().unwrap()));
        let expected = 812.0 * moves.iter().sum::<f64>() / moves.len() as f64;
        for summary in [slice, &report(&format!("--where max_tile={tile}"))] {
            let tokens = summary["standings"][0]["counts"]["tokens"].as_f64().unwrap();
            assert!((tokens - expected).abs() < 0.01, "{tokens} for {expected}");
        }
    }
}
