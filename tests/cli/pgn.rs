//! A chess run's `games.pgn`.

use crate::mock::{bot, engine};
use crate::support::Scratch;

#[test]
fn a_game_has_its_tags_and_its_moves_in_san() {
    let scratch = Scratch::new();
    let fen = "rnbqkbnr/pppppppp/8/8/8/5P2/PPPPP1PP/RNBQKBNR b KQkq - 0 1";
    scratch.write("book.epd", fen);
    let engine = engine("line=e7e5/g2g4/d8h4 score=-25");
    let agents = format!(r#"--agent "a \"1\"={engine}" --agent "b={engine}""#);
    let flags = "--book book.epd --clock 60+0.5 --games 2 --out run";
    scratch.topseed(&format!("run --formats none --game chess {agents} {flags}")).exits(0);
    let expected = format!(
        r#"[Event "topseed"]
[Site "?"]
[Date "????.??.??"]
[Round "1"]
[White "a \"1\""]
[Black "b"]
[Result "0-1"]
[SetUp "1"]
[FEN "{fen}"]
[Deal "0"]
[PlyCount "3"]
[Termination "normal"]
[TimeControl "60+0.5"]

1... e5 {{-0.25/1 }} 2. g4 {{-0.25/1 }} Qh4# {{-0.25/1 }} {{White is mated}} 0-1

[Event "#
    );
    let pgn = scratch.read("run/games.pgn").replace("\n{", " {");
    let parts =
        pgn.split("s}").map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    assert_eq!(Vec::from_iter(parts).join("}")[..expected.len()], expected);
}

#[test]
fn it_grows_while_the_run_goes_on() {
    let scratch = Scratch::new();
    // The bot waits in its second game for as long as this folder exists.
    std::fs::create_dir(scratch.path("hold")).unwrap();
    let agents = format!(r#"--agent "a={}" --agent random"#, bot("do=wait while=hold seat=1"));
    let flags = "--games 2 --threads 1 --max-moves 4 --move-limit 1m --out run";
    let mut run = scratch
        .command(&format!("run --formats none --game chess {agents} {flags}"))
        .spawn()
        .unwrap();
    let games = || {
        std::fs::read_to_string(scratch.path("run/games.pgn"))
            .unwrap_or_default()
            .matches("[Result ")
            .count()
    };
    while games() == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(games(), 1);
    std::fs::remove_dir(scratch.path("hold")).unwrap();
    assert!(run.wait().unwrap().success());
    assert_eq!(games(), 2);
}

#[test]
fn it_has_every_game_after_a_resume_and_reads_back_to_the_same_standings() {
    let scratch = Scratch::new();
    let crasher = bot("do=crash at=9 seat=1");
    let agents = format!(r#"--agent random --agent greedy --agent "crasher={crasher}""#);
    let run = format!("run --formats none --game chess {agents} --openings 2 --max-moves 150");
    scratch.topseed(&format!("{run} --games 50 --out whole")).exits(0);
    scratch.topseed(&format!("{run} --games 4 --out grown")).exits(0);
    scratch.topseed("run --formats none --resume --games 50 --out grown").exits(0);
    let pgn = scratch.read("whole/games.pgn");
    assert_eq!(pgn, scratch.read("grown/games.pgn"));
    assert!(pgn.lines().all(|line| line.len() < 80) && !pgn.contains("not recorded"));

    scratch.topseed("report whole/games.pgn --formats none --out read").exits(0);
    let [played, read] = ["whole", "read"].map(|run| scratch.json(&format!("{run}/summary.json")));
    for key in ["agent", "elo", "low", "high", "games", "wins", "draws", "losses", "faults"] {
        for place in 0..3 {
            assert!(played["standings"][place].get(key).is_some(), "{key}");
            assert_eq!(played["standings"][place][key], read["standings"][place][key], "{key}");
        }
    }
}

#[test]
fn it_serves_as_a_book() {
    let scratch = Scratch::new();
    let run = "run --formats none --game chess:chess960=true --agent a=random --agent b=random --max-moves 30";
    scratch.topseed(&format!("{run} --games 6 --out first")).exits(0);
    let book = "--book first/games.pgn --book-order sequential --seed 2";
    scratch.topseed(&format!("{run} {book} --games 12 --out second")).exits(0);
    let moves = |run: &str| -> Vec<String> {
        let games = scratch.column(&format!("{run}/moves.csv"), "moves");
        games.iter().map(|game| game.split_once(' ').unwrap().1.into()).collect()
    };
    assert_eq!(moves("first"), moves("second").into_iter().step_by(2).collect::<Vec<_>>());
}

#[test]
fn another_tools_file_is_left_alone_and_ours_goes_with_its_run() {
    let scratch = Scratch::new();
    let run = "run --formats none --agent random --agent greedy --games 2 --overwrite";
    scratch.write("theirs/games.pgn", "[Event \"?\"]\n");
    scratch.topseed(&format!("{run} --game chess --out theirs")).exits(2).says("won't replace");
    assert_eq!(scratch.read("theirs/games.pgn"), "[Event \"?\"]\n");
    scratch.topseed(&format!("{run} --game chess --out ours")).exits(0);
    scratch.topseed(&format!("{run} --game connect4 --out ours")).exits(0);
    assert!(!scratch.path("ours/games.pgn").exists());
}
