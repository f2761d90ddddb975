//! Stopping, resuming and growing a run.

use std::fs;

use topseed::Rng;

use crate::mock;
use crate::mock::watch::wait_until;
use crate::support::Scratch;

const DUEL: &str = "run --game tictactoe --agent a=random --agent b=heuristic";

/// A solo run whose bot stays in its first game for as long as the folder `hold` exists.
pub fn held(flags: &str) -> String {
    let bot = mock::bot("do=wait while=hold");
    format!(
        r#"run --game 2048 --agent random --agent "bot={bot}" --games 3 --move-limit 1h {flags}"#
    )
}

#[test]
fn a_run_killed_at_twenty_random_moments_ends_as_the_same_bytes() {
    let scratch = Scratch::new();
    let run = "run --game connect4 --agent a=random --agent b=mcts:simulations=12 --games 6000 --record all --threads 3";
    scratch.topseed(&format!("{run} --out whole")).exits(0);
    let size =
        |run| fs::metadata(scratch.path(run).join("results.csv")).map_or(0, |file| file.len());
    let (mut rng, mut unfinished) = (Rng::keyed([8, 0, 0, 0]), 0);
    for round in 0..20 {
        let mut doomed = scratch.start(&format!("{run} --out out --resume"));
        if round % 2 == 0 {
            // While it starts, and rewrites the folder.
            std::thread::sleep(std::time::Duration::from_micros(rng.word() % 30_000));
        } else {
            let target = size("whole") * (round * 50 + rng.word() % 50) / 1000;
            wait_until("it has got that far", || size("out") >= target || doomed.has_ended());
        }
        drop(doomed);
        unfinished += u32::from((1..size("whole")).contains(&size("out")));
    }
    assert!(unfinished > 0);
    scratch.topseed(&format!("{run} --out out --resume")).exits(0);
    scratch.expect_same_games("whole", "out");
    let expected = scratch.snapshot("whole");
    assert!(
        scratch
            .snapshot("out")
            .keys()
            .all(|file| expected.contains_key(&file.replacen("out", "whole", 1)))
    );
}

#[cfg(unix)]
#[test]
fn a_signal_saves_finished_games_reports_them_and_prints_the_command_that_resumes() {
    use rustix::process::Signal;

    for signal in [Signal::INT, Signal::TERM] {
        let scratch = Scratch::new();
        scratch.topseed(&held("--out whole")).exits(0);
        fs::create_dir(scratch.path("hold")).unwrap();
        let run = scratch.start(&held("--out 'my run' --threads 2"));
        wait_until("a game behind the long one is saved", || {
            scratch.count("my run/results.csv", "\n") == 3
        });
        run.signal(signal);
        let stopped = run.outcome().exits(130).prints("random");
        assert_eq!(scratch.column("my run/results.csv", "id"), ["0", "2"]);
        assert_eq!(scratch.json("my run/run.json")["complete"], false);
        assert_eq!(scratch.json("my run/summary.json")["warnings"][0]["code"], "incomplete");
        assert!(scratch.read("my run/report.html").contains("incomplete"));
        fs::remove_dir(scratch.path("hold")).unwrap();
        let command = shell_words::split(stopped.stderr.lines().last().unwrap()).unwrap();
        scratch.topseed(&shell_words::join(&command[1..])).exits(0).says("2 of 6 games");
        scratch.expect_same_games("whole", "my run");
    }
}

/// The command, run by a shell that has first done `preparation`.
#[cfg(unix)]
pub fn after(preparation: &str, scratch: &Scratch, arguments: &str) -> std::process::Command {
    let mut command = std::process::Command::new("sh");
    let script = format!("{preparation}; exec '{}' {arguments}", crate::support::TOPSEED);
    command
        .args(["-c", &script])
        .current_dir(scratch.path(""))
        .env("TOPSEED_CACHE", scratch.path("cache"));
    command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    command
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_survives_a_hangup() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("hold")).unwrap();
    let run = mock::watch::Background::start(after("trap '' HUP", &scratch, &held("--out out")));
    wait_until("it plays", || scratch.count("out/results.csv", "random") > 0);
    run.signal(rustix::process::Signal::HUP);
    fs::remove_dir(scratch.path("hold")).unwrap();
    run.outcome().exits(0);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_loses_no_saved_game() {
    let (scratch, run) = (Scratch::new(), format!("{DUEL} --games 4000 --resume"));
    scratch.topseed(&format!("{run} --out whole")).exits(0);
    let fail = |blocks: u32| {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        let output = after(&limit, &scratch, &format!("{run} --out out")).output().unwrap();
        crate::support::Outcome::from(output).exits(2).says("results.csv: can't write")
    };
    fail(64).says("--resume");
    let saved = scratch.snapshot("out");
    assert!(scratch.count("out/results.csv", "\n") > 500);
    // Now even the rewrite at the start fails.
    fail(8);
    assert!(scratch.snapshot("out") == saved);
    scratch.topseed(&format!("{run} --out out")).exits(0).says("Resuming");
    scratch.expect_same_games("whole", "out");
}

#[test]
fn a_torn_line_is_never_a_result_wherever_the_file_is_cut() {
    let (scratch, run) = (Scratch::new(), "run --game 2048 --agent random --games 4 --resume");
    scratch.topseed(&format!("{run} --out whole")).exits(0);
    scratch.topseed(&format!("{run} --out out")).exits(0);
    let whole = scratch.read("whole/results.csv");
    // Cutting a digit off the last cell leaves a line that looks whole.
    for (length, games) in
        [(whole.len() - 1, 3), (whole.len() - 2, 3), (whole.len() - 30, 3), (20, 0), (0, 0)]
    {
        scratch.write("out/results.csv", &whole[..length]);
        let summary = scratch.topseed("report out --json").exits(0).json();
        assert_eq!(
            (&summary["games"], &summary["warnings"][0]["code"]),
            (&games.into(), &"incomplete".into())
        );
        scratch.topseed(&format!("{run} --out out")).exits(0);
        scratch.expect_same_games("whole", "out");
    }
}

#[test]
fn a_damaged_line_is_named_and_its_game_can_be_played_again() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{DUEL} --games 6 --out out")).exits(0);
    let whole = scratch.read("out/results.csv");
    let line = format!("{}\n", whole.lines().nth(2).unwrap());
    for damage in
        ["1,0,b\n", "1,0,b,a,7,5,over,,\n", "1,0,b,z,1,5,over,,\n", "1,9,b,a,1,5,over,,\n"]
    {
        scratch.write("out/results.csv", whole.replace(&line, damage));
        scratch.topseed("run --resume --out out").exits(2).says("results.csv:3:");
        assert!(scratch.read("out/results.csv").contains(damage));
    }
    scratch.write("out/results.csv", whole.replace(&line, ""));
    scratch.topseed("run --resume --out out").exits(0).says("5 of 6");
    assert_eq!(scratch.read("out/results.csv"), whole);
}

#[test]
fn a_run_grows_by_games_and_by_agents_and_plays_only_a_few_games_twice() {
    let scratch = Scratch::new();
    let bot = format!(r#"--agent "bot={}""#, mock::bot("diary=diary"));
    let grown =
        format!("run --game tictactoe --agent new=random {bot} --agent a=random --games 10");
    scratch.topseed(&format!("{grown} --out whole")).exits(0);
    fs::remove_file(scratch.path("diary")).unwrap();
    scratch
        .topseed(&format!(
            "run --game tictactoe --agent a=random {bot} --games 4 --out out --resume"
        ))
        .exits(0);
    scratch.topseed("run --resume --out out --games 10").exits(0).says("4 of 10");
    scratch.topseed(&format!("{grown} --resume --out out")).exits(0).says("10 of 30");
    scratch.expect_same_games("whole", "out");
    assert_eq!(scratch.count("diary", r#""end""#), 20 + 2 * 4);
    assert_eq!(
        scratch.column("out/timings.csv", "moves"),
        scratch.column("whole/timings.csv", "moves")
    );
}

#[test]
fn another_tournament_is_refused_with_the_difference_named() {
    let scratch = Scratch::new();
    let run = format!("{DUEL} --agent c=random --games 4 --out out --resume");
    scratch.topseed(&run).exits(0);
    let before = scratch.snapshot("out");
    for (changed, difference) in [
        (run.replace("tictactoe", "tictactoe:battle=true"), "battle=true"),
        (format!("{run} --seed 2"), "`seed` is 1 in the stored run, but 2 here"),
        (format!("{run} --openings 1"), "`openings`"),
        (format!("{run} --max-moves 3"), "`max_moves`"),
        (format!("{run} --move-time 1ms"), "`move_time`"),
        (run.replace("--games 4", "--games 2"), "`games` is 4"),
        (format!("{run} --shard 1/2"), "--shard"),
        (format!("{run} --redo d"), "no agent is named `d`"),
        (run.replace("c=random", "c=mcts"), "it was random and is now mcts"),
        (run.replace("--agent c=random", ""), "`c` is in the stored run"),
        (run.replace("--resume", ""), "already holds a run"),
    ] {
        scratch.topseed(&changed).exits(2).says(difference);
        assert!(scratch.snapshot("out") == before, "{changed}");
    }
}

#[test]
fn a_bot_whose_file_changed_is_refused_and_redo_replays_only_its_games() {
    let scratch = Scratch::new();
    scratch.write("weights", "1");
    let run = |options: &str, flags: &str| {
        let (bot, other) = (mock::bot(&format!("net=weights {options}")), mock::bot(""));
        scratch.topseed(&format!(
            r#"{DUEL} --agent "bot={bot}" --agent "other={other}" --games 4 {flags}"#
        ))
    };
    run("", "--out out").exits(0);
    scratch.write("weights", "2");
    run("", "--out out --resume").exits(2).says("weights is not the same").says("--redo bot");
    run("", "--out out --redo other").exits(2).says("--redo bot");
    run("play=last", "--out out --redo bot").exits(0).says("12 of 24");
    run("play=last", "--out whole").exits(0);
    scratch.expect_same_games("whole", "out");
    run("play=last", "--out out --resume").exits(0).says("24 of 24");
}

#[test]
fn a_run_resumes_from_another_folder_after_moving_with_its_bots() {
    let scratch = Scratch::new();
    let bot = mock::bot("net=weights diary=diary");
    scratch.write("old/weights", "1");
    scratch.write("old/a.toml", format!("game = '2048'\ngames = 1\n[agents]\nbot = {bot:?}"));
    scratch.topseed("run old/a.toml --out old/out").exits(0);
    fs::rename(scratch.path("old"), scratch.path("new")).unwrap();
    scratch.topseed("run --resume --out new/out --games 2").exits(0);
    assert_eq!(scratch.count("new/diary", r#""end""#), 2 + 1);
}

#[test]
fn two_runs_cannot_write_to_one_folder() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("hold")).unwrap();
    let first = scratch.start(&held("--out out"));
    wait_until("it plays", || scratch.count("out/results.csv", "random") > 0);
    for flag in ["--resume", "--overwrite"] {
        scratch.topseed(&held(&format!("--out out {flag}"))).exits(2).says("another topseed");
    }
    fs::remove_dir(scratch.path("hold")).unwrap();
    first.outcome().exits(0);
    assert_eq!(scratch.rows("out/results.csv").len(), 6);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let scratch = Scratch::new();
    scratch.write("out/run.json", r#"{"format":3}"#);
    scratch.write("out/results.csv", "new");
    scratch.topseed(&format!("{DUEL} --games 2 --out part")).exits(0);
    let before = scratch.snapshot("out");
    for command in [
        &format!("{DUEL} --out out --resume"),
        &format!("{DUEL} --out out --overwrite"),
        &format!("submit{} --shards 2 --out out", &DUEL[3..]),
        "report out",
        "replay out 0",
        "merge out --out merged",
        "merge part --out out --overwrite",
    ] {
        scratch.topseed(command).exits(2);
        assert!(scratch.snapshot("out") == before, "{command}");
    }
    scratch.topseed("run --resume --out out").exits(2).says("format 3").says("upgrade");
}

#[test]
fn overwrite_removes_only_what_topseed_wrote() {
    let (scratch, bot) = (Scratch::new(), mock::bot("do=crash"));
    scratch.topseed(&format!(r#"{DUEL} --agent "bot={bot}" --games 2 --out out"#)).exits(0);
    let own = ["out/notes.md", "out/logs/mine.log", "out/charts/mine.svg", "out/data/results.csv"];
    own.iter().for_each(|file| scratch.write(file, "mine"));
    for out in ["out --overwrite", "fresh"] {
        scratch.topseed(&format!("run --game 2048 --agent random --games 2 --out {out}")).exits(0);
    }
    scratch.expect_same_games("fresh", "out");
    assert!(own.iter().all(|file| scratch.read(file) == "mine"));
    assert_eq!(scratch.snapshot("out").len(), scratch.snapshot("fresh").len() + own.len());
}

#[test]
fn a_file_of_the_user_with_one_of_our_names_is_never_replaced() {
    for file in ["results.csv", "report.md"] {
        let scratch = Scratch::new();
        scratch.write(&format!("out/{file}"), "mine");
        scratch.topseed(&format!("{DUEL} --out out --overwrite")).exits(2).says(file);
        assert_eq!(scratch.snapshot("out").into_values().collect::<Vec<_>>(), [b"mine"]);
    }
}

#[cfg(unix)]
#[test]
fn the_printed_command_of_a_run_with_a_secret_resumes_once_that_is_filled_in() {
    let (scratch, secret) = (Scratch::new(), "hunter2222");
    let bot = mock::bot(&format!("do=wait while=hold diary=diary --api-key {secret}"));
    fs::create_dir(scratch.path("hold")).unwrap();
    let flags = "--games 2 --move-limit 1h --formats none --out out --overwrite";
    let run = scratch.start(&format!(r#"{DUEL} --agent "bot={bot}" {flags}"#));
    wait_until("it plays", || scratch.count("diary", "misbehaves") > 0);
    run.signal(rustix::process::Signal::INT);
    let stopped = run.outcome().exits(130);
    assert!(!stopped.stderr.contains(secret));
    fs::remove_dir(scratch.path("hold")).unwrap();
    let command = stopped.stderr.lines().last().unwrap().replace("***", secret);
    scratch.topseed(command.trim().split_once(' ').unwrap().1).exits(0);
    assert_eq!(scratch.rows("out/results.csv").len(), 6);
}
