//! When bots' processes start and end.

use std::collections::BTreeSet;

use super::{duel, messages};
use crate::mock::watch::wait_until;
use crate::mock::{self, roll_call};
use crate::support::Scratch;

#[test]
fn a_process_is_reused_and_replaced_only_after_a_fault() {
    for (options, expected) in [("", 1), ("do=cheat once=mark", 2)] {
        let scratch = Scratch::new();
        scratch
            .topseed(&duel(&format!("diary=diary {options}"), "--games 10 --threads 1"))
            .exits(0);
        let messages = messages(&scratch);
        assert_eq!(BTreeSet::from_iter(messages.iter().map(|(id, _)| id)).len(), expected);
        assert_eq!(messages.iter().filter(|(_, message)| message["type"] == "start").count(), 10);
    }
}

#[test]
fn forty_bots_play_in_their_own_folders_without_all_running_at_once() {
    let scratch = Scratch::new();
    let mut config = "game = \"2048\"\ngames = 1\nmove_limit = \"1m\"\n[agents]\n".to_owned();
    for student in 0..40 {
        let command = &mock::bot("roll=../../roll diary=diary do=wait while=hold")["exec:".len()..];
        config += &format!(
            "s{student} = {{ kind = 'exec', command = {command:?}, dir = 's{student}' }}\n"
        );
        scratch.write(&format!("class/s{student}/readme"), "");
    }
    scratch.write("class/class.toml", config);
    scratch.write("class/s39/hold", "");
    let run = scratch.start("run class/class.toml --threads 1 --out out");
    wait_until("the last bot plays", || scratch.count("class/s39/diary", "misbehaves") > 0);
    let running = roll_call(&scratch.path("roll")).into_iter().filter(|&alive| alive).count();
    let most_idle = 12 + 2 * std::thread::available_parallelism().unwrap().get();
    assert!((1..=most_idle + 1).contains(&running), "{running} are running");
    std::fs::remove_file(scratch.path("class/s39/hold")).unwrap();
    run.outcome().exits(0);
    assert_eq!(scratch.column("out/results.csv", "end"), ["over"; 40]);
    assert!((0..40).all(|n| scratch.count(&format!("class/s{n}/diary"), r#""end""#) == 1));
    scratch.expect_no_survivor(40);
}

#[test]
fn nothing_outlives_a_forfeit() {
    let scratch = Scratch::new();
    scratch.write("hold", "");
    let (cheat, slow) =
        (mock::bot("do=cheat children=yes roll=roll"), mock::bot("do=wait while=hold diary=diary"));
    let mut run = scratch.start(&format!(
        r#"run --game 2048 --agent "a={cheat}" --agent "b={slow}" --games 1 --threads 1 --move-limit 2m"#
    ));
    wait_until("the next game is on", || scratch.count("diary", "misbehaves") > 0);
    scratch.expect_no_survivor(3);
    assert!(!run.has_ended());
    std::fs::remove_file(scratch.path("hold")).unwrap();
    run.outcome().exits(0);
}

#[test]
fn nothing_outlives_a_run_even_a_bot_that_refuses_to_exit() {
    let scratch = Scratch::new();
    scratch.topseed(&duel("do=hang at=exit children=yes roll=roll", "--games 4")).exits(0);
    scratch.expect_no_survivor(3);
}

#[cfg(unix)]
#[test]
fn nothing_outlives_a_signal_and_the_game_in_flight_is_no_forfeit() {
    use rustix::process::Signal;

    let in_a_game = [Signal::INT, Signal::QUIT, Signal::TERM].map(|signal| (signal, "0"));
    for (signal, moment) in in_a_game.into_iter().chain([(Signal::TERM, "start")]) {
        let scratch = Scratch::new();
        let options = format!("do=hang at={moment} children=yes roll=roll diary=diary");
        let run = scratch.start(&duel(&options, "--move-limit 1h"));
        wait_until("the bot hangs", || scratch.count("diary", "misbehaves") > 0);
        run.signal(signal);
        run.outcome().exits(130);
        scratch.expect_no_survivor(3);
        assert_eq!(scratch.count("out/results.csv", "forfeit"), 0);
    }
}

#[test]
fn a_slow_starter_loads_once_however_many_there_are() {
    let scratch = Scratch::new();
    let bots = 14 + 2 * std::thread::available_parallelism().unwrap().get().min(4);
    let bot = mock::bot("load=260 diary=diary");
    let agents: String = (0..bots).map(|n| format!(r#" --agent "b{n}={bot}""#)).collect();
    scratch
        .topseed(&format!("run --game 2048 --max-moves 1 --games 3 --threads 1{agents}"))
        .exits(0);
    assert_eq!(scratch.count("diary", "arguments"), bots);
}

#[test]
fn a_round_robin_of_slow_starters_loads_each_about_once_for_each_thread() {
    let scratch = Scratch::new();
    let bot = mock::bot("load=260 diary=diary");
    let agents: String = (0..12).map(|n| format!(r#" --agent "b{n}={bot}""#)).collect();
    scratch.topseed(&format!("run --game tictactoe --games 6 --threads 2{agents}")).exits(0);
    // The process that was tried before the run is kept for its own game, and may be a third.
    let starts = scratch.count("diary", "arguments");
    assert!(starts <= 3 * 12, "{starts}");
}
