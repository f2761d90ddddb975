//! Clocks, in games other than chess.

use crate::mock::bot;
use crate::support::Scratch;

#[test]
fn a_bot_is_told_its_time_and_a_share_of_it_to_think() {
    let scratch = Scratch::new();
    let bot = bot("diary=diary");
    scratch
        .topseed(&format!(
            r#"run --formats none --game tictactoe --agent "{bot}" --agent random --games 2 --threads 1 --clock 41+1 --out run"#
        ))
        .exits(0);
    let first =
        r#""time_ms":2500,"time_left_ms":42000,"increment_ms":1000,"clocks_ms":[42000,42000]}"#;
    assert!(scratch.read("diary").contains(first), "{}", scratch.read("diary"));
    scratch
        .topseed("run --formats none --out run --resume --clock 41")
        .exits(2)
        .says("`clock` is 41+1");
}

#[test]
fn a_clock_takes_the_place_of_the_usual_move_limit() {
    let scratch = Scratch::new();
    let run = |flags: &str| {
        let bot = bot("do=hang");
        let flags = format!("--games 1 --out run --overwrite {flags}");
        scratch
            .topseed(&format!(r#"run --formats none --game 2048 --agent "{bot}" {flags}"#))
            .exits(0);
        scratch.read("run/forfeits.csv")
    };
    assert!(run("--clock 0.1").contains("its clock ran out: no answer within 100ms"));
    assert!(run("--clock 0.1 --time-margin 50ms").contains("within 150ms"));
    assert!(run("--clock 60 --move-limit 70ms").contains("timeout: no answer within 70ms"));
}

#[test]
fn a_built_in_search_is_held_to_the_clock_and_to_a_move_limit() {
    let scratch = Scratch::new();
    for flag in ["--clock 0.02", "--move-limit 20ms"] {
        let agents = "--agent mcts:time=1h";
        scratch
            .topseed(&format!(
                "run --formats none --game 2048 {agents} --games 1 {flag} --out run --overwrite"
            ))
            .exits(0);
        assert_eq!(scratch.column("run/results.csv", "fault"), ["timeout"]);
    }
}

#[test]
fn a_clock_that_is_ample_changes_no_game() {
    let scratch = Scratch::new();
    let run =
        "run --formats none --game connect4 --agent random --agent mcts:simulations=20 --games 6";
    scratch.topseed(&format!("{run} --out free")).exits(0);
    scratch.topseed(&format!("{run} --out timed --clock 600")).exits(0);
    assert_eq!(scratch.read("free/results.csv"), scratch.read("timed/results.csv"));
    scratch.topseed(&format!("{run} --clock 10s")).exits(2).says("as in 10+0.1");
    scratch.topseed(&format!("{run} --time-margin 1s")).exits(2).says("needs a `clock`");
}
