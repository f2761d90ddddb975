//! What may happen to a run's folder and files, while it is played and afterwards.

use std::fs;

use crate::mock;
use crate::mock::watch::wait_until;
use crate::referee::{SOLO, run};
use crate::resume::held;
use crate::support::Scratch;

const DUEL: &str = "run --game tictactoe --agent a=random --agent b=heuristic";

#[cfg(unix)]
#[test]
fn a_run_whose_folder_is_deleted_stops_and_leaves_the_next_run_there_alone() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("hold")).unwrap();
    let first = scratch.start(&held("--out out"));
    wait_until("it plays", || scratch.count("out/results.csv", "random") > 0);
    first.signal(rustix::process::Signal::STOP);
    fs::remove_dir_all(scratch.path("out")).unwrap();
    scratch.topseed(&format!("{DUEL} --games 2 --out out")).exits(0);
    let before = scratch.snapshot("out");
    fs::remove_dir(scratch.path("hold")).unwrap();
    first.signal(rustix::process::Signal::CONT);
    let outcome = first.outcome().exits(2).says("deleted, moved or replaced");
    assert!(!outcome.stderr.contains("are saved"), "{}", outcome.stderr);
    let mut after = scratch.snapshot("out");
    after.retain(|file, _| !file.starts_with("out/logs"));
    assert!(after == before);
}

#[test]
fn a_run_whose_results_are_deleted_stops_at_once_and_claims_nothing() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("hold")).unwrap();
    let first = scratch.start(&held("--out out"));
    wait_until("it plays", || scratch.count("out/results.csv", "random") > 0);
    fs::remove_file(scratch.path("out/results.csv")).unwrap();
    assert!(!first.outcome().exits(2).says("deleted").stderr.contains("are saved"));
}

#[test]
fn a_file_that_is_replaced_during_a_run_stops_it_before_a_game_is_mixed_in() {
    for (options, flags, owner) in
        [("net", "", "the referee or host"), ("", "--agent 'x=exec:p net 3'", "`x`")]
    {
        let scratch = Scratch::new();
        scratch.write("net", "1");
        fs::create_dir(scratch.path("hold")).unwrap();
        let options = format!("{options} do=wait while=hold at=1 diary=diary");
        let running =
            scratch.start(&run(SOLO, &options, &format!("{flags} --games 3 --threads 1")));
        wait_until("the second deal is on", || scratch.count("diary", "misbehaves") > 0);
        scratch.write("net", "22");
        fs::remove_dir(scratch.path("hold")).unwrap();
        running.outcome().exits(2).says(&format!("the file net of {owner} was changed"));
        let rows = scratch.rows("out/results.csv");
        let mut affected = rows.iter().filter(|row| flags.is_empty() || row["agent"] == "x");
        assert!(!rows.is_empty() && affected.all(|row| row["deal"] == "0"));
    }
}

#[test]
fn a_file_that_a_bot_writes_itself_stops_nothing_but_is_not_called_reproducible() {
    let scratch = Scratch::new();
    let bot = mock::bot("diary=diary");
    let play = |flags| scratch.topseed(&format!(r#"{DUEL} --agent "x={bot}" {flags}"#)).exits(0);
    play("--games 2 --out first");
    play("--games 4 --out first --resume");
    assert_eq!(scratch.json("first/run.json")["reproducible"], true);
    play("--games 2 --out second").says("The file diary of `x` changed during the run");
    assert_eq!(scratch.json("second/run.json")["reproducible"], false);
}

#[test]
fn the_command_that_added_an_agent_can_be_given_again() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{DUEL} --games 2 --out out")).exits(0);
    let grow = "run --resume --out out --agent c=random --agent d=random";
    scratch.topseed(grow).exits(0);
    let command = scratch.json("out/run.json")["command"].clone();
    scratch.topseed(grow).exits(0).says("12 of 12");
    assert_eq!(scratch.json("out/run.json")["command"], command);
    scratch.topseed("run --resume --out out --agent c=greedy").exits(2).says("--redo c");
    scratch.topseed("run --redo c --out out --agent c=greedy").exits(0).says("6 of 12");
    scratch
        .topseed(&format!("{DUEL} --agent c=greedy --agent d=random --games 2 --out whole"))
        .exits(0);
    scratch.expect_same_games("whole", "out");
    scratch.topseed(&format!("{grow} --agent d=greedy")).exits(2).says("two agents are named");
}

/// topseed with so little memory for its data.
#[cfg(target_os = "linux")]
fn within_megabytes(limit: u32, scratch: &Scratch, arguments: &str) -> crate::support::Outcome {
    scratch.topseed_under(&format!("-d {}", limit * 1024), arguments)
}

#[cfg(target_os = "linux")]
#[test]
fn a_tiny_shard_of_a_vast_run_merges_in_little_memory() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{DUEL} --games 2 --shard 1/1000000 --out part")).exits(0);
    let vast = scratch.read("part/run.json").replace(r#""games": 2"#, r#""games": 1000000000"#);
    scratch.write("part/run.json", vast);
    scratch.write(
        "part/results.csv",
        scratch.read("part/results.csv").replace("\n1,0,", "\n1,499999999,"),
    );
    let merged = within_megabytes(100, &scratch, "merge part --out merged").exits(3);
    merged.says("--shard 2/1000000").says("and perhaps more");
    assert_eq!(scratch.rows("merged/results.csv").len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_game_of_a_million_moves_is_replayed_as_json_in_little_memory() {
    let scratch = Scratch::new();
    scratch.topseed("run --game 2048 --agent random --games 1 --out out").exits(0);
    scratch.write(
        "out/moves.csv",
        format!("deal,agent,moves\n0,random,{}\n", "up ".repeat(1_000_000)),
    );
    let replayed = within_megabytes(60, &scratch, "replay out 0 --json").exits(0);
    assert_eq!(replayed.stdout.matches(r#""up""#).count(), 1_000_000);
}

#[test]
fn overwrite_keeps_the_games_if_the_new_referee_gives_no_result() {
    let scratch = Scratch::new();
    scratch.topseed(&run(SOLO, "", "--games 2")).exits(0);
    let before = scratch.snapshot("out");
    scratch.topseed(&run(SOLO, "do=crash", "--games 2 --overwrite")).exits(2);
    assert!(scratch.snapshot("out") == before);
}

#[test]
fn a_folder_without_a_list_of_its_files_resumes_and_is_replaced_whole() {
    let (scratch, bot) = (Scratch::new(), mock::bot("do=chatter at=exit"));
    let command = format!(r#"{DUEL} --agent "bot={bot}" --games 2 --formats svg --out out"#);
    let mine = ["out/logs/a.log", "out/logs/host.log", "out/charts/mine.svg", "out/choices.csv"];
    scratch.topseed(&command).exits(0);
    mine.iter().for_each(|file| scratch.write(file, "mine"));
    let list = scratch.read("out/topseed-files.txt");
    for flag in ["--resume", "--overwrite"] {
        // Earlier releases wrote none of these.
        for file in ["topseed-files.txt", "move-notes.csv", "counts.csv"] {
            fs::remove_file(scratch.path(&format!("out/{file}"))).unwrap();
        }
        scratch.topseed(&format!("{command} {flag}")).exits(0);
        assert_eq!(scratch.read("out/topseed-files.txt"), list);
        assert!(mine.iter().all(|file| scratch.read(file) == "mine"));
    }
}

#[test]
fn the_stored_command_of_a_grown_run_plays_it_again() {
    let scratch = Scratch::new();
    scratch.topseed(&format!("{DUEL} --games 2 --formats none --out out")).exits(0);
    scratch.topseed("run --resume --out out --games 4 --agent c=random --formats none").exits(0);
    let words: Vec<String> =
        serde_json::from_value(scratch.json("out/run.json")["command"].clone()).unwrap();
    scratch
        .topseed(&format!("{} --formats none --out again", shell_words::join(&words[1..])))
        .exits(0);
    scratch.expect_same_games("out", "again");
}
