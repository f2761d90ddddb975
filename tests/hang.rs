//! A signal ends a run whose Rust agent hangs. That takes a binary with such an agent, so this one
//! has no test harness: given that agent, it is topseed, and otherwise it is the test.

use std::process::ExitCode;
use std::time::Duration;

use topseed::games::twenty48::{Direction, State, Twenty48};
use topseed::{Agent, Context, Fault, Registry};

/// Never moves, and never asks whether it should stop.
#[derive(Clone)]
struct Stuck;

impl Agent<Twenty48> for Stuck {
    fn choose(&mut self, _: &Twenty48, _: &State, _: &mut Context) -> Result<Direction, Fault> {
        loop {
            std::thread::sleep(Duration::from_secs(3600));
        }
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    if arguments.iter().any(|argument| argument == "stuck") {
        return Registry::new().agent("stuck", "", |_, _| Ok(Stuck)).main();
    }
    #[cfg(unix)]
    if !arguments.iter().any(|argument| argument == "--list") {
        a_signal_ends_a_run_whose_agent_hangs_and_keeps_the_finished_games();
        println!("test a_signal_ends_a_run_whose_agent_hangs_and_keeps_the_finished_games ... ok");
    }
    ExitCode::SUCCESS
}

#[cfg(unix)]
fn a_signal_ends_a_run_whose_agent_hangs_and_keeps_the_finished_games() {
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    let folder = tempfile::tempdir().unwrap();
    let mut run = Command::new(std::env::current_exe().unwrap())
        .args("run --game 2048 --agent random --agent stuck --threads 2 --out".split(' '))
        .arg(folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let ids = || -> Vec<String> {
        let results = std::fs::read_to_string(folder.path().join("results.csv"));
        let results = results.unwrap_or_default();
        results.lines().skip(1).map(|line| line.split(',').next().unwrap().into()).collect()
    };
    let is_saved = comes_true(|| ids() == ["0", "2"]);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let has_ended = comes_true(|| run.try_wait().unwrap().is_some());
    let _ = run.kill();
    assert!(is_saved, "the game behind the hung one never reached the disk");
    assert!(has_ended, "the signal didn't end the run");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(ids(), ["0", "2"]);
    assert!(folder.path().join("report.html").exists());
}

/// The limit of a minute only guards against a hang.
#[cfg(unix)]
fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}
