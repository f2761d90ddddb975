//! The machine's troubles are never charged to a bot.
#![cfg(unix)]

use rustix::process::{Pid, Signal, kill_process};

use super::{duel, messages};
use crate::mock::watch::wait_until;
use crate::support::Scratch;

#[test]
fn a_suspend_longer_than_the_move_limit_forfeits_nobody() {
    let scratch = Scratch::new();
    scratch.write("hold", "");
    let flags = "--games 2 --threads 1 --move-limit 2s";
    let run = scratch.start(&duel("do=wait while=hold diary=diary", flags));
    wait_until("the bot thinks", || scratch.count("diary", "misbehaves") > 0);
    let bot = Pid::from_raw(messages(&scratch)[0].0.parse().unwrap()).unwrap();
    run.signal(Signal::STOP);
    kill_process(bot, Signal::STOP).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    // topseed wakes first, and finds no answer.
    run.signal(Signal::CONT);
    std::thread::sleep(std::time::Duration::from_millis(100));
    let _ = kill_process(bot, Signal::CONT);
    std::fs::remove_file(scratch.path("hold")).unwrap();
    run.outcome().exits(0);
    assert_eq!(scratch.column("out/results.csv", "end"), ["over"; 2]);
}

#[test]
fn a_timeout_among_more_bots_than_cores_names_the_threads() {
    let scratch = Scratch::new();
    let threads = 2 * std::thread::available_parallelism().unwrap().get() + 2;
    let flags = format!("--games {threads} --threads {threads} --move-limit 1s");
    scratch.topseed(&duel("do=spin", &flags)).exits(0);
    assert!(scratch.count("out/forfeits.csv", "try fewer --threads") > 0);
    if cfg!(target_os = "linux") {
        assert_eq!(scratch.count("out/forfeits.csv", "flush"), 0);
    }
}

#[test]
fn a_lack_of_descriptors_ends_the_run_and_forfeits_nobody() {
    let scratch = Scratch::new();
    let arguments = duel("do=dawdle", "--games 40 --threads 40 --move-limit 1m");
    scratch.topseed_under("-n 48", &arguments).exits(2).says("fewer --threads").says("ulimit -n");
    assert_eq!(scratch.count("out/results.csv", "forfeit"), 0);
}
