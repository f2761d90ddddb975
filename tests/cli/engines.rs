//! UCI engines, played by mocks that know no chess: two of them draw by repetition in eight moves.

use crate::mock::{self, engine};
use crate::support::{Outcome, Scratch};

const FOOLS_MATE: &str = "line=f2f3/e7e5/g2g4/d8h4";

/// Plays the engine `a`, which keeps a diary, against `b`.
fn duel(scratch: &Scratch, a: &str, b: &str, flags: &str) -> Outcome {
    let [a, b] = [engine(&format!("diary=diary {a}")), engine(b)];
    let _ = std::fs::remove_file(scratch.path("diary"));
    scratch.topseed(&format!(
        r#"run --formats none --game chess --agent "a={a}" --agent "b={b}" --threads 1 --out run --overwrite {flags}"#
    ))
}

/// What `a` was told.
fn told(scratch: &Scratch) -> Vec<String> {
    let diary = scratch.read("diary");
    let lines = diary.lines().map(|line| line.split_once(' ').unwrap().1.to_owned());
    lines
        .filter(|line| !line.starts_with("arguments") && !line.starts_with("environment"))
        .collect()
}

fn starts(scratch: &Scratch) -> usize {
    told(scratch).iter().filter(|line| *line == "uci").count()
}

#[test]
fn an_engine_is_set_up_once_and_plays_game_after_game() {
    let scratch = Scratch::new();
    let options = "option.hash=8,option.Threads=2,option.Eval File=a b,depth=3";
    duel(&scratch, &format!("{FOOLS_MATE},{options}"), FOOLS_MATE, "--games 2").exits(0);
    let expected = "uci|setoption name Threads value 2|setoption name Eval File value a b|\
        setoption name Hash value 8|isready|ucinewgame|isready|ucinewgame|isready|\
        position startpos|go depth 3|position startpos moves f2f3 e7e5|go depth 3|ucinewgame|isready|\
        position startpos moves f2f3|go depth 3|position startpos moves f2f3 e7e5 g2g4|go depth 3|quit";
    assert_eq!(told(&scratch).join("|"), expected);
    assert_eq!(scratch.column("run/results.csv", "result"), ["0", "0"]);
}

#[test]
fn go_has_the_engines_own_limit_or_else_the_clock() {
    let scratch = Scratch::new();
    for (limit, flags, go) in [
        ("", "", "go movetime 100"),
        ("", "--move-time 2s", "go movetime 2000"),
        (",nodes=500", "--move-time 2s", "go nodes 500"),
        (",move_time=30ms", "--clock 60", "go movetime 30"),
        ("", "--clock 60+0.5", "go wtime 60500 btime 60500 winc 500 binc 500"),
        (",depth=2", "--clock 40/60", "go depth 2 wtime 60000 btime 60000 movestogo 40"),
    ] {
        duel(&scratch, limit, "", &format!("--games 2 {flags}")).exits(0);
        assert_eq!(told(&scratch).iter().find(|line| line.starts_with("go")).unwrap(), go);
    }
}

#[test]
fn options_and_limits_sweep() {
    let scratch = Scratch::new();
    let command = format!("['{}', 'engine', 'diary=diary']", mock::program().display());
    let agent =
        format!("kind = 'uci', command = {command}, depth = [1, 2], options = {{ Hash = [4, 8] }}");
    scratch.write("c.toml", format!("game = 'chess'\ngames = 2\n[agents]\ne = {{ {agent} }}"));
    scratch.topseed("run --formats none c.toml --out run").exits(0);
    let mut agents = scratch.column("run/standings.csv", "agent");
    agents.sort();
    assert_eq!(agents, ["e-1-4", "e-1-8", "e-2-4", "e-2-8"]);
    assert!(told(&scratch).contains(&"setoption name Hash value 4".into()));
    scratch.write("c.toml", scratch.read("c.toml").replace("depth", "nodes"));
    scratch.topseed("run --formats none c.toml --out run --resume").exits(2).says("has changed");
}

#[test]
fn a_mistake_stops_the_run_before_its_first_game() {
    let scratch = Scratch::new();
    for (a, flags, message) in [
        (",option.Hush=8", "", "it has no option `Hush`; did you mean `Hash`"),
        (",option.Hash=65", "", "use a number from 1 to 64"),
        (",dept=3", "", "did you mean `depth`"),
        (",depth=0", "", "use 1 or more"),
        ("do=crash at=uci", "", "it never said `uciok`"),
        ("", "--resign move=3", "did you mean `moves`"),
    ] {
        duel(&scratch, a, "", flags).exits(2).says(message);
        assert!(!scratch.path("run/results.csv").exists());
    }
    scratch
        .topseed("run --formats none --game connect4 --agent uci:x --agent random")
        .exits(2)
        .says("only chess");
    scratch
        .topseed("run --formats none --game connect4 --draw")
        .exits(2)
        .says("`draw` is for chess");
    let shuffled = format!(
        r#"run --formats none --game chess:chess960=true --agent "{}" --agent random"#,
        engine("")
    );
    scratch.topseed(&shuffled).exits(2).says("no option `UCI_Chess960`");
}

#[test]
fn a_fault_forfeits_one_game_and_the_next_gets_a_new_engine() {
    let scratch = Scratch::new();
    for (a, fault, note) in [
        ("do=crash at=1", "crash", "last words: about to crash"),
        ("do=hang at=1", "timeout", "no answer within 1s"),
        ("do=repeat", "protocol", "unasked"),
        ("line=e2e5", "illegal", "it played `e2e5`"),
    ] {
        duel(&scratch, a, "", "--games 2 --move-limit 1s").exits(0);
        assert_eq!(scratch.column("run/results.csv", "fault"), [fault, fault]);
        assert_eq!(scratch.column("run/results.csv", "result"), ["0", "1"]);
        assert!(scratch.read("run/forfeits.csv").contains(note), "{a}");
        assert_eq!(starts(&scratch), 2);
    }
}

#[test]
fn an_engine_that_loses_on_time_is_stopped_and_kept() {
    let scratch = Scratch::new();
    duel(&scratch, "do=ponder", "", "--games 2 --clock 0.7").exits(0);
    assert_eq!(scratch.column("run/results.csv", "fault"), ["timeout", "timeout"]);
    assert!(scratch.read("run/forfeits.csv").contains("a forfeited by timeout: its clock ran out"));
    assert_eq!(starts(&scratch), 1);
}

#[test]
fn an_engine_that_is_told_its_time_for_a_move_has_no_clock() {
    let scratch = Scratch::new();
    for (a, b, flags) in [(",move_time=30s", ",move_time=30s", ""), ("", "", "--move-time 30s")] {
        duel(&scratch, a, b, &format!("--games 2 --clock 0.000001 {flags}")).exits(0);
        assert_eq!(scratch.column("run/results.csv", "end"), ["over", "over"]);
    }
}

#[test]
fn an_engine_may_have_a_clock_of_its_own() {
    let scratch = Scratch::new();
    duel(&scratch, ",clock=120+2", "", "--games 2 --clock 60+1").exits(0);
    let first = told(&scratch).into_iter().find(|line| line.starts_with("go")).unwrap();
    assert_eq!(first, "go wtime 122000 btime 61000 winc 2000 binc 1000");
    duel(&scratch, "do=ponder,clock=0.01", "", "--games 2").exits(0);
    assert_eq!(scratch.column("run/results.csv", "result"), ["0", "1"]);
    assert!(!scratch.read("run/forfeits.csv").contains("flush"));
    duel(&scratch, ",clock=1,move_time=1s", "", "").exits(2);
}

#[test]
fn a_loss_on_time_against_a_lone_king_is_a_draw() {
    let scratch = Scratch::new();
    for (mover, result, fault) in [("w", "0.5", ""), ("b", "1", "timeout")] {
        scratch.write("book.epd", format!("6k1/8/8/8/8/8/3Q4/K7 {mover} - - 0 1"));
        duel(&scratch, "do=ponder", "do=ponder", "--games 2 --clock 0.01 --book book.epd").exits(0);
        assert_eq!(scratch.column("run/results.csv", "result"), [result; 2]);
        assert_eq!(scratch.column("run/results.csv", "fault"), [fault; 2]);
    }
}

#[test]
fn a_config_may_follow_a_flag_whose_value_is_optional() {
    let scratch = Scratch::new();
    scratch
        .write("m.toml", "game = 'chess'\ngames = 2\nmax_moves = 2\nagents = ['random', 'greedy']");
    scratch.topseed("run --formats none --out run --resign m.toml").exits(0);
    assert_eq!(scratch.json("run/run.json")["config"]["resign"]["score"], 600);
    scratch.topseed("run m.toml --agent gtp:gnugo").exits(2).says("unknown agent `gtp`");
}

#[test]
fn scores_adjudicate_but_the_rules_come_first() {
    let scratch = Scratch::new();
    let ends = |a: &str, b: &str, flags: &str| {
        duel(&scratch, a, b, &format!("--games 2 {flags}")).exits(0);
        let rows = scratch.rows("run/results.csv");
        rows.iter().map(|row| format!("{} in {}", row["result"], row["moves"])).collect::<Vec<_>>()
    };
    assert_eq!(ends("score=-600", "", "--resign"), ["0 in 5", "1 in 6"]);
    scratch.topseed("replay run 0").exits(0).prints("b wins after 5 moves, by adjudication");
    assert_eq!(ends("score=-600", "", "--resign both=true"), ["0.5 in 8"; 2]);
    assert_eq!(ends("score=-600", "", "--resign moves=4"), ["0 in 7", "0.5 in 8"]);
    assert_eq!(ends("", "", "--draw after=2,moves=1"), ["0.5 in 4"; 2]);
    assert_eq!(ends("", "score=21", "--draw after=2,moves=1"), ["0.5 in 8"; 2]);
}

#[test]
fn an_engine_is_told_the_books_position_and_black_may_move_first() {
    let scratch = Scratch::new();
    let position = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";
    scratch.write("book.epd", format!("{position} id \"e4\";\r\n"));
    let line = "line=g8f6/g1f3/f6g8/f3g1";
    duel(&scratch, line, line, "--games 2 --book book.epd").exits(0);
    assert!(told(&scratch).contains(&format!("position fen {position} 0 1 moves g8f6")));
    assert_eq!(scratch.column("run/results.csv", "moves"), ["8", "8"]);
    scratch.topseed("replay run 0").exits(0).prints("from the book").prints("1. b plays g8f6");
}

#[test]
fn probe_tries_an_engine() {
    let scratch = Scratch::new();
    let probe = |options: &str| scratch.topseed(&format!(r#"probe "{}""#, engine(options)));
    probe("line=e2e5").exits(1).prints("illegal");
    probe("do=crash at=uci").exits(1).prints("about to crash");
}
