//! Jobs whose games are played by workers. The launchers here are `env`, `sh` and a mock `srun`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::mock;
use crate::mock::watch::{Background, wait_until};
use crate::referee::{DUEL, run};
use crate::support::{Scratch, TOPSEED};

const TWO: &str = "--worker 'env BOX=a' --worker 'env BOX=b' --threads 2";
const NEW_AND_OLD: &str = "--agent new=exec:new --agent old=exec:old --formats none";
const QUICK: &str =
    "run --game connect4 --agent a=random --agent b=mcts:simulations=8 --formats none";

/// A flag for a worker that a shell starts once it has run `script`.
fn after(scratch: &Scratch, name: &str, script: &str) -> String {
    scratch.write(name, format!("echo $$ > {name}.pid\n{script}\nexec \"$@\"\n"));
    format!("--worker 'sh {name}'")
}

fn pid_of(scratch: &Scratch, name: &str) -> Pid {
    wait_until("it has started", || scratch.count(&format!("{name}.pid"), "\n") > 0);
    Pid::from_raw(scratch.read(&format!("{name}.pid")).trim().parse().unwrap()).unwrap()
}

fn games_by_worker(scratch: &Scratch) -> BTreeMap<String, u64> {
    let rows = scratch.rows("out/workers.csv").into_iter();
    rows.map(|row| (row["worker"].clone(), row["games"].parse().unwrap())).collect()
}

#[test]
fn every_kind_of_game_and_job_gives_the_bytes_that_one_machine_gives() {
    let bot = mock::bot("do=cheat at=2 seat=1");
    let solo = mock::referee("agent={agent} seed={seed}");
    for command in [
        format!(r#"{QUICK} --agent "bot={bot}" --games 8 --record all"#),
        format!("{QUICK} --agent c=greedy --budget 60"),
        "run --game 2048:size=3 --agent random --agent greedy --games 20 --formats none".into(),
        "run --game pig:seats=3 --agent random --agent greedy --games 9 --formats none".into(),
        format!(r#"run --referee "{solo}" --agent "x=exec:p 2" --games 6 --formats none"#),
        format!(
            r#"run --host "{}" --agent a=hosted:1 --agent b=hosted:2 --games 6 --formats none"#,
            mock::host("")
        ),
        "tune t.toml --agent uct --budget 200".into(),
    ] {
        let scratch = Scratch::new();
        let uct = "{ kind = 'mcts', simulations = 4, exploration = { min = 0.1, max = 3.0 } }";
        scratch.write("t.toml", format!("game = 'tictactoe'\n[agents]\nuct = {uct}"));
        scratch.topseed(&format!("{command} --out whole")).exits(0);
        scratch.topseed(&format!("{command} --out out {TWO}")).exits(0);
        scratch.expect_same_games("whole", "out");
        assert_eq!(scratch.read("out/forfeits.csv"), scratch.read("whole/forfeits.csv"));
        let games = scratch.rows("out/results.csv").len() as u64;
        assert_eq!(games_by_worker(&scratch).values().sum::<u64>(), games, "{command}");
        let workers = scratch.topseed("report out --json --formats none").json()["workers"].clone();
        assert_eq!(workers.as_array().unwrap().len(), games_by_worker(&scratch).len());
        assert!(scratch.read("out/report.md").contains("env BOX="));
    }
}

#[test]
fn a_check_gives_the_verdict_that_one_machine_gives() {
    let check = "check --game connect4 --candidate mcts:simulations=6 --baseline mcts:simulations=12 --json --out c";
    let [here, there] =
        ["", TWO].map(|flags| Scratch::new().topseed(&format!("{check} {flags}")).exits(1));
    assert_eq!(here.stdout, there.stdout);
    there.says("env BOX=");
    let check = check.replace("=6", "=60") + " --tolerance 100";
    let [here, there] =
        ["", TWO].map(|flags| Scratch::new().topseed(&format!("{check} {flags}")).exits(0));
    assert_eq!(here.stdout, there.stdout);
}

#[test]
fn all_games_of_a_deal_go_to_one_worker() {
    let scratch = Scratch::new();
    let flags = format!("--agent 'mid=exec:p 3' --games 60 --formats none {TWO}");
    scratch.topseed(&run(DUEL, "diary=diary", &flags)).exits(0);
    let diary = scratch.read("diary");
    let after =
        |text: &str, mark: &str| text.split(mark).nth(1)?.split('"').next().map(String::from);
    let (mut deals, mut boxes) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (process, line) in diary.lines().filter_map(|line| line.split_once(' ')) {
        if line.starts_with("arguments") {
            deals.insert(process, after(line, "deal=").unwrap());
        } else if let Some(name) = after(line, r#""BOX", ""#) {
            boxes.entry(deals[process].clone()).or_default().insert(name);
        }
    }
    assert_eq!(boxes.len(), 30);
    assert!(boxes.values().all(|names| names.len() == 1), "{boxes:?}");
    assert_eq!(BTreeSet::from_iter(boxes.values()).len(), 2);
}

/// A run whose bot stays in its first move for as long as the path in `$HOLD` exists.
fn held(scratch: &Scratch, flags: &str) -> String {
    let bot = mock::bot("do=wait while=${HOLD:-nothing} diary=diary roll=roll");
    scratch.write("bot", format!("exec {}", bot.strip_prefix("exec:").unwrap()));
    format!("{QUICK} --agent 'bot=exec:sh bot' --games 8 --move-limit 1h --threads 1 {flags}")
}

#[test]
fn a_worker_that_is_killed_stopped_or_preempted_costs_no_game_and_blames_nobody() {
    for signal in [Signal::KILL, Signal::TERM, Signal::STOP] {
        let scratch = Scratch::new();
        scratch.topseed(&held(&scratch, "--out whole")).exits(0);
        let doomed = after(&scratch, "doomed", "export HOLD=doomed");
        let late = after(&scratch, "late", "until [ -e go ]; do sleep 0.01; done");
        let running = scratch.start(&held(&scratch, &format!("--out out {doomed} {late}")));
        wait_until("it plays", || scratch.count("diary", "misbehaves") > 0);
        kill_process(pid_of(&scratch, "doomed"), signal).unwrap();
        scratch.write("go", "");
        running.outcome().exits(0).says("`sh doomed`");
        scratch.expect_same_games("whole", "out");
        #[cfg(target_os = "linux")]
        scratch.expect_no_survivor(3);
    }
}

#[test]
fn with_no_worker_left_the_games_are_saved_and_the_launchers_words_are_shown() {
    let scratch = Scratch::new();
    scratch.topseed(&held(&scratch, "--out whole")).exits(0);
    let broken = after(&scratch, "broken", "echo no route to box >&2; exit 255");
    let start = held(&scratch, &format!("--out out {broken} --worker ./missing"));
    scratch.topseed(&start).exits(2).says("no route to box").says("./missing");
    assert!(!scratch.path("out").exists());

    let only = after(&scratch, "only", "export HOLD=only; echo Welcome");
    let running = scratch.start(&held(&scratch, &format!("--out out {only}")));
    wait_until("it plays", || {
        scratch.count("out/results.csv", "\n") > 2 && scratch.count("diary", "misbehaves") > 0
    });
    kill_process(pid_of(&scratch, "only"), Signal::KILL).unwrap();
    running.outcome().exits(2).says("`sh only`").says("--resume");
    scratch.topseed(&held(&scratch, "--out out --resume --worker env")).exits(0).says("2 of 24");
    scratch.expect_same_games("whole", "out");
}

#[test]
fn a_worker_with_another_topseed_or_other_files_is_refused_by_name() {
    let scratch = Scratch::new();
    let command = format!(r#"{QUICK} --agent "bot={}" --games 2 --out out"#, mock::bot("net=net"));
    scratch.write("net", "1");
    let stale = after(&scratch, "stale", "echo 2 > net");
    scratch.topseed(&format!("{command} {stale}")).exits(2).says("`sh stale`").says("net");
    let script = format!("cp '{TOPSEED}' other; echo >> other; set -- ./other worker");
    let other = after(&scratch, "old", &script);
    scratch.topseed(&format!("{command} {other}")).exits(2).says("`sh old`").says("its topseed");
    scratch.topseed(&format!("{command} {other} --worker env")).exits(0);
    assert_eq!(games_by_worker(&scratch), [("env".into(), 6)].into());
}

#[test]
fn env_values_reach_a_bot_by_the_pipe_alone_and_its_log_comes_back() {
    let scratch = Scratch::new();
    let command = mock::bot("diary=diary do=chatter at=exit");
    let bot = format!(
        "{{ kind = 'exec', command = {:?}, env = {{ API_KEY = 'hunter2222' }} }}",
        &command[5..]
    );
    scratch.write("c.toml", format!("game = 'tictactoe'\n[agents]\na = 'random'\nbot = {bot}"));
    let worker = after(&scratch, "box", "echo \"$@\" > seen; env >> seen; cd /");
    scratch.topseed(&format!("run c.toml --games 2 --formats none --out out {worker}")).exits(0);
    assert!(scratch.read("diary").contains("hunter2222"));
    assert!(!scratch.read("seen").contains("hunter2222"));
    assert!(scratch.read("out/logs/bot.log").contains("about to chatter"));
}

/// A referee that gives no result on one worker until the other has a game too.
fn odd_referee(scratch: &Scratch, script: &str) {
    let both = "until [ -z \"$BOX\" ] || [ -e box-a -a -e box-b ]; do sleep 0.01; done";
    scratch.write("referee", format!(": > box-$BOX; {both}; {script}"));
}

#[test]
fn no_check_is_too_short_to_show_the_worker_that_passed_it() {
    for (score, limit) in [
        ("1000 + $2 % 7", ""),
        ("1000 + $2 % 7", "--max-games 44"),
        ("1000 + $2 * 7919 % 500", ""),
        ("1000 + $$ % 7", ""),
    ] {
        let scratch = Scratch::new();
        let gain = "case $1$BOX in newb) gain=900 ;; new*) gain=-150 ;; esac";
        odd_referee(&scratch, &format!("{gain}; echo $(({score} + gain))"));
        let check = format!(
            "check --referee 'sh referee {{agent}} {{deal}}' --candidate new=exec:new --baseline old=exec:old {limit}"
        );
        scratch.topseed(&check).exits(1);
        let outcome = scratch.topseed(&format!("{check} {TWO}"));
        assert!(matches!(outcome.code, Some(1 | 3)), "{outcome:?}");
    }
}

#[test]
fn the_luck_of_the_deals_hides_no_odd_worker_in_a_check_against_stored_games() {
    let scratch = Scratch::new();
    let gain = "case $(cat state)$BOX in newb) gain=300 ;; new*) gain=-150 ;; esac";
    odd_referee(&scratch, &format!("{gain}; echo $((1000 + $2 * $2 * 7919 % 10007 + gain))"));
    let check = "check --referee 'sh referee {agent} {deal}' --agent exec:mine --games 200 --against base --tolerance 50";
    scratch.write("state", "old");
    scratch.topseed(&format!("{check} --update")).exits(0);
    scratch.write("state", "new");
    scratch.topseed(check).exits(1);
    let outcome = scratch.topseed(&format!("{check} --json {TWO}"));
    assert!(outcome.code == Some(1) || outcome.stdout.contains("odd-worker"), "{outcome:?}");
}

#[test]
fn equal_workers_that_take_turns_are_not_told_apart_by_a_pattern_in_the_deals() {
    let scratch = Scratch::new();
    odd_referee(&scratch, "sleep 0.03; echo $((5 + $2 % 2 * 100))");
    let run = "run --referee 'sh referee {agent} {deal}' --agent exec:a --games 160 --formats none";
    let workers = TWO.replace("--threads 2", "--threads 1");
    let summary = scratch.topseed(&format!("{run} --json {workers}")).exits(0).stdout;
    assert!(!summary.contains("odd-worker"), "{summary}");
}

#[test]
fn a_launcher_that_hangs_is_given_up_unless_another_worker_plays() {
    let scratch = Scratch::new();
    let hung = after(&scratch, "hung", "echo Connecting >&2; sleep 1000");
    let run = format!("{QUICK} --games 2 --out out {hung}");
    scratch
        .topseed(&format!("{run} --worker-wait 1s"))
        .exits(2)
        .says("`sh hung`")
        .says("Connecting");
    assert!(!scratch.path("out").exists());
    scratch.topseed(&format!("{run} --worker env")).exits(0);
}

#[test]
fn a_lost_worker_is_started_again_while_another_is_left() {
    let scratch = Scratch::new();
    scratch.topseed(&held(&scratch, "--out whole")).exits(0);
    let once = after(&scratch, "once", "mkdir started && export HOLD=once");
    let never = after(&scratch, "never", "sleep 1000");
    let flags = format!("--out out {once} {never} --worker-wait 1h");
    let running = scratch.start(&held(&scratch, &flags));
    wait_until("it plays", || {
        scratch.count("out/results.csv", "\n") > 2 && scratch.count("diary", "misbehaves") > 0
    });
    kill_process(pid_of(&scratch, "once"), Signal::KILL).unwrap();
    running.outcome().exits(0);
    scratch.expect_same_games("whole", "out");
}

#[test]
fn a_worker_whose_results_stand_out_withholds_a_pass_a_baseline_and_a_point_of_history() {
    let scratch = Scratch::new();
    odd_referee(&scratch, "case $1$BOX in newb) echo 90 ;; *) echo $((10 + $2 % 7)) ;; esac");
    let check = "check --referee 'sh referee {agent} {deal}' --candidate new=exec:new --baseline old=exec:old --max-games 2000 --json";
    scratch.topseed(check).exits(0);
    for _ in 0..2 {
        let verdict = scratch.topseed(&format!("{check} {TWO} --out c --resume")).exits(3).json();
        assert!(verdict["checks"][0]["notices"].to_string().contains("odd-worker"), "{verdict}");
    }
    let game = "--referee 'sh referee {agent} {deal}' --agent exec:new --games 200";
    let update = scratch.topseed(&format!("check {game} --against base --update {TWO}"));
    update.exits(2).says("`env BOX=a`").says("`env BOX=b`");
    assert!(!scratch.path("base").exists());
    let history = format!("--history h.csv --label v1 {TWO}");
    scratch.topseed(&format!("run {game} --formats none --out odd {history}")).exits(0);
    scratch.topseed(&format!("check {game} --against odd")).exits(2).says("`env BOX=b`");
    scratch.topseed(&format!("{check} {history}")).exits(3);
    assert!(!scratch.path("h.csv").exists());
}

#[test]
fn an_odd_worker_from_before_a_resume_is_compared_with_whoever_plays_on() {
    let referee = "--referee 'sh referee {agent} {deal}'";
    let check = format!("check {referee} --candidate new=exec:new --baseline old=exec:old --json");
    let run = format!("run {referee} --agent exec:new --formats none --json");
    for later in ["--worker 'env BOX=a'", ""] {
        let scratch = Scratch::new();
        let gain = "case $1$BOX in newb) gain=900 ;; new*) gain=-30 ;; esac";
        // The luck is seeded. The decimals differ each time, so playing a stored game again shows nothing.
        let score =
            "set -- $(echo $1 $2 | cksum); echo Score = $((1000 + $1 % 97 + gain)).0$(($$ % 997))";
        scratch.write("referee", format!("{gain}; {score}"));
        let odd = "--worker 'env BOX=b'";
        scratch.topseed(&format!("{check} --out c --max-games 20 {odd}")).exits(3);
        let verdict = scratch.topseed(&format!("{check} --out c --resume {later}")).exits(3).json();
        assert!(verdict["checks"][0]["notices"].to_string().contains("odd-worker"), "{verdict}");

        let first = scratch.topseed(&format!("{run} --out r --games 40 {odd}")).exits(0);
        assert!(!first.stdout.contains("odd-worker"));
        let both = scratch.topseed(&format!("{run} --out r --games 80 --resume {later}")).exits(0);
        assert!(both.stdout.contains("odd-worker") && both.stdout.contains("env BOX=b"));
    }
}

#[test]
fn a_referee_that_gets_harder_with_the_deal_makes_no_worker_odd_after_a_resume() {
    let referee = "--referee 'sh referee {agent} {deal}'";
    let check = format!("check {referee} --candidate new=exec:new --baseline old=exec:old --json");
    let run = format!("run {referee} --agent exec:new --formats none --json");
    let [early, late] = ["--worker 'env BOX=a'", "--resume --worker 'env BOX=b'"];
    for (gain, code) in [(0, 0), (150, 3)] {
        let scratch = Scratch::new();
        let gain = format!("case $1$BOX in newa) gain={gain} ;; esac");
        scratch.write("referee", format!("{gain}; echo $((9000 - 30 * $2 + $$ % 7 + gain))"));
        scratch.topseed(&format!("{check} --out c --max-games 56 {early}")).exits(3);
        let verdict = scratch.topseed(&format!("{check} --out c {late}")).exits(code);
        assert_eq!(verdict.stdout.contains("odd-worker"), code == 3);
        assert_eq!(scratch.read("c/run.json").contains("odd-worker"), code == 3);
        if code == 0 {
            scratch.topseed(&format!("{run} --out r --games 100 {early}")).exits(0);
            let both = scratch.topseed(&format!("{run} --out r --games 200 {late}")).exits(0);
            assert!(!both.stdout.contains("odd-worker"), "{}", both.stdout);
        }
    }
}

#[test]
fn the_inputs_of_a_worker_that_has_left_are_played_again_before_a_pass() {
    for (odd_gain, usual_gain, code) in [(150, 93, 3), (150, 150, 0)] {
        let scratch = Scratch::new();
        (0..200).for_each(|deal| scratch.write(&format!("{deal}.in"), format!("{deal}\n")));
        let gain =
            format!("case $1$BOX in newb) gain={odd_gain} ;; new*) gain={usual_gain} ;; esac");
        let score = "echo $(((200 + size) * gain + $$ % 97))";
        scratch.write("referee", format!("read size; gain=100; {gain}; {score}"));
        let check = "check --referee 'sh referee {agent}' --input '{deal}.in' --out c --json";
        let check = format!("{check} --candidate new=exec:new --baseline old=exec:old");
        scratch.topseed(&format!("{check} --max-games 56 --worker 'env BOX=b'")).exits(3);
        let verdict =
            scratch.topseed(&format!("{check} --resume --worker 'env BOX=a'")).exits(code);
        assert_eq!(verdict.stdout.contains("odd-worker"), code == 3);
    }
}

#[test]
fn shards_of_unlike_workers_are_compared_when_they_are_merged() {
    let scratch = Scratch::new();
    scratch.write("referee", "case $BOX in b) echo 90 ;; *) echo $((10 + $2 % 7)) ;; esac");
    let run =
        "run --referee 'sh referee {agent} {deal}' --agent exec:new --games 80 --formats none";
    for (shard, name) in [(1, "a"), (2, "b")] {
        let flags = format!("--shard {shard}/2 --out {name} --worker 'env BOX={name}'");
        scratch.topseed(&format!("{run} {flags}")).exits(0);
    }
    scratch.topseed("merge a b --out whole").exits(0);
    assert!(scratch.read("whole/summary.json").contains("odd-worker"));
    scratch.topseed("report a b --formats none --json").exits(0).prints("odd-worker");
}

#[test]
fn shards_of_sorted_inputs_pass_only_if_their_workers_agree() {
    for (second, code) in [("b", 3), ("c", 0)] {
        let scratch = Scratch::new();
        (0..120).for_each(|deal| scratch.write(&format!("{deal}.in"), format!("{deal}\n")));
        let gain = "case $1$BOX in newb) gain=15 ;; *) gain=10 ;; esac";
        scratch.write("referee", format!("read size; {gain}; echo $(((100 + size) * gain))"));
        let run =
            format!("run --referee 'sh referee {{agent}}' --input '{{deal}}.in' {NEW_AND_OLD}");
        for (shard, name) in [(1, "a"), (2, second)] {
            let flags = format!("--shard {shard}/2 --out {name} --worker 'env BOX={name}'");
            scratch.topseed(&format!("{run} {flags}")).exits(0);
        }
        scratch.topseed(&format!("merge a {second} --out whole")).exits(0);
        scratch.topseed("check --results whole --candidate new --baseline old").exits(code);
    }
}

#[test]
fn an_odd_worker_shows_in_the_results_file_and_after_a_kill_until_its_games_are_redone() {
    let scratch = Scratch::new();
    let stall = "echo >> n$BOX; [ -z \"$BOX\" ] || [ $(wc -l < nb) -lt 80 ] || sleep 100";
    // Games that never repeat, so that playing a stored one again shows nothing.
    let score = "case $1$BOX in newb) gain=8000 ;; esac; echo $((1000 + $$ % 97 + gain))";
    scratch.write("referee", format!("{stall}; {score}"));
    let run = format!("run --referee 'sh referee {{agent}} {{deal}}' {NEW_AND_OLD} --out out");
    scratch.topseed(&format!("{run} --games 30")).exits(0);
    let running = scratch.start(&format!("{run} --games 90 --resume --worker 'env BOX=b'"));
    wait_until("it stalls", || scratch.count("out/results.csv", "\n") > 120);
    drop(running);
    for path in ["out", "out/results.csv"] {
        let check = format!("check --results {path} --candidate new --baseline old --json");
        scratch.topseed(&check).exits(3).prints("odd-worker");
    }
    scratch.topseed("report out --formats none --json").exits(0).prints("odd-worker");
    scratch.topseed(&format!("{run} --games 90 --resume --redo new")).exits(0);
    assert!(!scratch.read("out/run.json").contains("odd-worker"));
}

/// topseed with a mock `srun` first on its path. Only the first task starts, and the rest wait.
fn with_srun(scratch: &Scratch, arguments: &str) -> Background {
    let script = r#"#!/bin/sh
        trap 'rm queue/$$; exit 1' TERM
        echo "$@" > queue/$$
        while [ "${1#--}" != "$1" ]; do shift; done
        if mkdir started 2> /dev/null; then mv queue/$$ asked; HOLD=hold exec "$@"; fi
        while :; do sleep 0.02; done"#;
    scratch.write("bin/srun", script);
    fs::set_permissions(scratch.path("bin/srun"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(scratch.path("queue")).unwrap();
    let mut command = scratch.command(arguments);
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path);
    Background::start(command)
}

#[test]
fn play_starts_while_tasks_wait_and_no_ending_leaves_one_in_the_queue() {
    let kill = cfg!(target_os = "linux").then_some(Some(Signal::KILL));
    for signal in [None, Some(Signal::INT)].into_iter().chain(kill) {
        let scratch = Scratch::new();
        scratch.write("hold", "");
        let flags = "--out out --slurm 3 --partition cpu --time 5 --history h.csv --label v1";
        let running = with_srun(&scratch, &held(&scratch, flags));
        let queued = || fs::read_dir(scratch.path("queue")).unwrap().count();
        wait_until("one plays and two wait", || {
            scratch.count("diary", "misbehaves") > 0 && queued() == 2
        });
        assert!(scratch.read("asked").contains("--cpus-per-task=1 --partition=cpu --time=5"));
        match signal {
            None => fs::remove_file(scratch.path("hold")).unwrap(),
            Some(signal) => running.signal(signal),
        }
        let outcome = running.outcome();
        match signal {
            None => assert_eq!((outcome.code, queued()), (Some(0), 0)),
            Some(Signal::INT) => drop(
                outcome.exits(130).says("--out out --slurm 3").says("--history=h.csv --label=v1"),
            ),
            Some(_) => {}
        }
        wait_until("the queue is empty", || queued() == 0);
        scratch.expect_no_survivor(1);
    }
}

#[test]
fn more_workers_than_the_open_files_allow_are_refused_before_any_starts() {
    let scratch = Scratch::new();
    let run = format!("{QUICK} {}", "--worker false ".repeat(17));
    scratch.topseed_under("-n 64", &run).exits(2).says("only 16 of the 17").says("ulimit -n");
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let scratch = Scratch::new();
    for flags in [
        "--partition cpu",
        "--worker-wait 1s",
        "--slurm 0",
        "--worker ''",
        "--worker env --skip-broken",
    ] {
        scratch.topseed(&format!("{QUICK} {flags}")).exits(2);
    }
}

#[test]
fn a_suite_under_a_clock_is_played_whole_and_its_time_losses_are_counted() {
    let scratch = Scratch::new();
    let agents =
        format!(r#"--agent a=mcts:time=1ms --agent "bot={}""#, mock::bot("do=hang seat=1"));
    let suite = "run --game tictactoe --game connect4 --games 4 --move-limit 500ms --formats none";
    scratch.topseed(&format!("{suite} {agents} --out out {TWO}")).exits(0);
    for task in ["tictactoe", "connect4"] {
        let timeouts = scratch.count(&format!("out/tasks/{task}/results.csv"), "timeout");
        let total = |heading| -> usize {
            let cells = scratch.column(&format!("out/tasks/{task}/workers.csv"), heading);
            cells.iter().map(|cell| cell.parse::<usize>().unwrap()).sum()
        };
        assert!(timeouts >= 2);
        assert_eq!([total("games"), total("time_losses")], [4, timeouts]);
    }
}
